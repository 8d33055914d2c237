//! Who gets nothing.

use phoned_tests::*;
use reqwest::{Method, StatusCode};
use serde_json::json;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::desk::*;

#[test]
fn another_origin_can_neither_read_nor_act_nor_frame_even_with_the_key() {
    let Some(desk) = Desk::new() else { return };
    let (browser, origin) = (&desk.browser, &desk.console.origin);
    desk.open();
    assert_eq!(browser.value("location.href"), format!("{origin}/"));
    let key = browser.value("Object.values(localStorage)[0]");
    let site = block_on(async {
        let site = MockServer::builder().start().await;
        let page = ResponseTemplate::new(200).set_body_raw("<body>Another site</body>", "text/html");
        Mock::given(any()).respond_with(page).mount(&site).await;
        site
    });
    let pause = format!(
        "fetch('{origin}/api/phones/pixel/Pause', {{ method: 'POST', body: '{{}}', headers: {{ 'console-key': {key} }}"
    );
    let load = |tag: &str, path: &str| {
        let made = format!(
            "Object.assign(document.createElement('{tag}'), {{ src: '{origin}{path}', onload: done, onerror: done }})"
        );
        browser.value(&format!("new Promise(done => document.body.append({made})).then(event => event.type)"))
    };
    // The same host on another port, and another host.
    for place in [site.uri(), site.uri().replace("127.0.0.1", "localhost")] {
        browser.open(&place);
        assert_eq!(browser.value("localStorage.length + document.cookie.length"), 0);
        for asked in [format!("{pause} }})"), format!("fetch('{origin}/')")] {
            assert_eq!(browser.value(&format!("{asked}.then(it => it.text(), error => error.name)")), "TypeError");
        }
        browser.value(&format!("{pause}, mode: 'no-cors' }}).catch(() => {{}}).then(() => null)"));
        assert_eq!([load("img", "/icon.svg"), load("script", "/words.js")], [json!("error"), json!("error")]);
    }
    let is_paused = || desk.pixel.ctl("status --json").json()["sharing"]["paused"] == true;
    assert!(!is_paused());

    // Not even the page itself may frame it, and there the outcome can be seen. The same call does work from there.
    browser.open(&format!("{origin}/"));
    load("iframe", "/");
    assert_eq!(browser.value("document.querySelector('iframe').contentDocument"), json!(null));
    browser.value(&format!("{pause} }}).then(() => null)"));
    assert!(is_paused());
}

#[test]
fn a_link_works_once_and_a_page_without_one_shows_nothing() {
    let Some(mut desk) = Desk::new() else { return };
    assert!(!desk.console.key_from(&desk.console.link).is_empty());
    desk.browser.open(&desk.console.link);
    desk.browser.wait_for_text("#locked", "needs a new link");
    assert!(!desk.browser.text("body").contains("pixel"));

    let (replaced, latest) = (desk.console.new_link(), desk.console.new_link());
    assert_eq!(desk.console.key_from(&replaced), "");
    desk.browser.open(&latest);
    desk.browser.wait_for_text("#phones", "pixel");
    desk.browser.open(&desk.console.origin);
    desk.browser.wait_for_text("#phones", "pixel");
}

#[test]
fn the_console_checks_host_origin_and_key_and_relays_only_the_owners_calls() {
    let rig = Rig::attended();
    let console = Console::start(&mut rig.as_owner(""), &["--port=0"]);
    let key = console.key_from(&console.link);
    let call =
        |name: &str, key: &str| console.request(Method::POST, &format!("/api/phones/phone/{name}"), key).body("{}");
    let status = |request: reqwest::blocking::RequestBuilder| request.send().unwrap().status();
    let port = console.origin.rsplit(':').next().unwrap();

    for (name, value) in [
        ("host", format!("rebound.example:{port}")),
        ("origin", "null".to_owned()),
        ("origin", "http://127.0.0.1:1".to_owned()),
    ] {
        assert_eq!(status(call("ListTokens", &key).header(name, &value)), StatusCode::FORBIDDEN, "{value}");
        assert_eq!(status(console.request(Method::GET, "/", &key).header(name, &value)), StatusCode::FORBIDDEN);
    }
    for wrong in ["", &key[1..]] {
        assert_eq!(status(call("ListTokens", wrong)), StatusCode::UNAUTHORIZED);
        assert_eq!(status(console.request(Method::GET, "/api/events", wrong)), StatusCode::UNAUTHORIZED);
    }
    for name in ["CreateToken", "Tap", "RunShell"] {
        has(call(name, &key).send().unwrap().text().unwrap(), "does not make that call");
    }
    let answer = call("ListTokens", &key).send().unwrap();
    assert_eq!(answer.status(), StatusCode::OK);
    has(answer.headers()["content-security-policy"].to_str().unwrap(), "frame-ancestors 'none'");

    Ran::of(&mut rig.with_token(&rig.token("driver"), "console")).refused("owner");
    rig.ctl("console").refused("terminal");
}
