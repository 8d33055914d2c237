//! Chromium without a window, driven as a person would drive it.

use std::process::Command;

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Running, block_on, have, http_client, wait_for, wait_until};

const STARTED: &str = "started successfully on port";

pub struct Browser {
    client: Client,
    /// For what only Chromium's own protocol can do.
    devtools: String,
    _driver: Running,
    _home: TempDir,
}

impl Browser {
    pub fn start() -> Option<Self> {
        if !have("chromedriver") {
            return None;
        }
        let home = tempfile::tempdir().unwrap();
        // It takes a free IPv6 port, and exits if another test holds the same number on IPv4.
        let mut driver = wait_for("a port for chromedriver", || {
            let mut driver = Running::start(Command::new("chromedriver").arg("--port=0").env("HOME", home.path()));
            wait_until("chromedriver", || driver.has_ended() || driver.stdout().contains(STARTED));
            let said = driver.stdout() + &driver.stderr();
            (!said.contains("port not available")).then_some(driver)
        });
        let started = driver.line_with(STARTED);
        let address = format!("http://127.0.0.1:{}", started.trim_end_matches('.').rsplit(' ').next().unwrap());
        // No name resolves, so the browser reaches nothing but loopback. Its sandbox cannot start for root.
        let mut flags = vec!["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server"];
        flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let wishes = json!({ "goog:chromeOptions": { "args": flags } });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = block_on(builder.capabilities(wishes.as_object().unwrap().clone()).connect(&address)).unwrap();
        let session = block_on(client.session_id()).unwrap().unwrap();
        let devtools = format!("{address}/session/{session}/goog/cdp/execute");
        let browser = Self { client, devtools, _driver: driver, _home: home };
        browser.show_as(1440, 1000, "light");
        Some(browser)
    }

    pub fn open(&self, url: &str) {
        block_on(self.client.goto(url)).unwrap();
    }

    #[track_caller]
    pub fn devtools(&self, command: &str, parameters: Value) {
        let request = http_client().post(&self.devtools).json(&json!({ "cmd": command, "params": parameters }));
        let response = request.send().unwrap();
        assert!(response.status().is_success(), "{}", response.text().unwrap());
    }

    pub fn show_as(&self, width: u32, height: u32, scheme: &str) {
        let size = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        let wishes = [("prefers-color-scheme", scheme), ("prefers-reduced-motion", "reduce")];
        let features = wishes.map(|(name, value)| json!({ "name": name, "value": value }));
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": features }));
    }

    /// The value of a JavaScript expression, which may be a promise.
    #[track_caller]
    pub fn value(&self, expression: &str) -> Value {
        block_on(self.client.execute(&format!("return {expression}"), Vec::new())).unwrap()
    }

    /// What a person sees in all that the selector finds.
    pub fn text(&self, selector: &str) -> String {
        let shown = format!("[...document.querySelectorAll({})].filter(it => it.checkVisibility())", json!(selector));
        self.value(&format!("{shown}.map(it => it.innerText).join('\\n')")).as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn wait_for_text(&self, selector: &str, wanted: &str) -> String {
        let what = format!("{wanted:?} in {selector}");
        wait_for(&what, || Some(self.text(selector)).filter(|text| text.contains(wanted)))
    }

    /// Clicks what the XPath finds, as soon as it can be clicked.
    #[track_caller]
    pub fn click(&self, path: &str) {
        let armed = format!("{path}[not(ancestor-or-self::*[@aria-disabled = 'true'])]");
        wait_for(path, || block_on(async { self.client.find(Locator::XPath(&armed)).await?.click().await }).ok());
    }

    /// Presses each key, wherever the focus is.
    pub fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]);
        block_on(self.client.perform_actions(strokes.fold(KeyActions::new("keys".to_owned()), KeyActions::then)))
            .unwrap();
    }

    pub fn picture(&self) -> Vec<u8> {
        block_on(self.client.screenshot()).unwrap()
    }
}

impl Drop for Browser {
    /// Chromium would outlive a driver that is killed.
    fn drop(&mut self) {
        if std::thread::panicking() {
            let shown = block_on(self.client.execute("return document.body.innerText", Vec::new()));
            eprintln!("--- the page showed:\n{}", shown.unwrap_or_default().as_str().unwrap_or_default());
        }
        let _ = block_on(self.client.clone().close());
    }
}
