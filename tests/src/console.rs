//! `phonectl console`, and a client that asks it what its page would.

use std::process::Command;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

use crate::{Running, http_client, wait_for};

pub struct Console {
    pub process: Running,
    /// Such as `http://127.0.0.1:4000`.
    pub origin: String,
    /// The one that it printed as it started.
    pub link: String,
    http: Client,
}

impl Console {
    /// `phonectl` is the program, with what it needs to find its phones.
    pub fn start(phonectl: &mut Command, flags: &[&str]) -> Self {
        let mut process = Running::start(phonectl.args(["console", "--json"]).args(flags));
        let link = link_in(&process.line_with("url"));
        Self { origin: link.split_once("/?").unwrap().0.to_owned(), link, process, http: http_client() }
    }

    /// Presses Enter.
    pub fn new_link(&mut self) -> String {
        let printed = self.process.stdout().lines().count();
        self.process.write("\n");
        wait_for("a link", || self.process.stdout().lines().nth(printed).map(link_in))
    }

    /// Opens a link, and takes the key from the page. It is empty if the link gives none.
    pub fn key_from(&self, link: &str) -> String {
        let page = self.http.get(link).send().unwrap().text().unwrap();
        page.split_once(r#"name="key" content=""#).unwrap().1.split_once('"').unwrap().0.to_owned()
    }

    pub fn request(&self, method: Method, path: &str, key: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.origin)).header("console-key", key)
    }
}

fn link_in(line: &str) -> String {
    serde_json::from_str::<Value>(line).unwrap()["url"].as_str().unwrap().to_owned()
}
