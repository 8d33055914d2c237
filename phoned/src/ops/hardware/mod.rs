//! The phone as a phone: messages, sensors, radios and outputs.
//!
//! A read tries adb and Termux:API in turn. An act picks one of them first and never tries the other, which could do
//! it twice. The gate is the caller's to pass.

mod capture;
mod content;
mod controls;
mod dumps;
mod grant;
pub mod once;
mod radios;
mod senses;
mod system;
pub mod telephony;

#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use phoned_proto::text::clipped;
use phoned_proto::{Error, Reason, Result};
use serde_json::Value;

use crate::observe::Observer;
use crate::phone::adb::{Link, Output, shell};
use crate::phone::place::Place;
use crate::phone::termux_api::{self, TermuxApi};
use crate::store::RequestIds;

/// A content provider starts a Java VM, and prints every row.
const ADB_DEADLINE: Duration = Duration::from_secs(30);
pub const MAX_TEXT_CHARS: usize = 2000;

pub struct Hardware {
    observer: Arc<Observer>,
    termux_home: Option<PathBuf>,
    pub once: once::Once,
}

/// What will carry an act.
pub enum Way {
    Adb(Arc<Link>),
    Termux(TermuxApi),
}

impl Hardware {
    pub fn new(observer: Arc<Observer>, termux_home: Option<PathBuf>, request_ids: Arc<RequestIds>) -> Arc<Self> {
        Arc::new(Self { observer, termux_home, once: once::Once::new(request_ids) })
    }

    pub fn termux(&self, purpose: &str) -> Result<TermuxApi> {
        TermuxApi::find(self.termux_home.clone(), purpose)
    }

    pub async fn way(&self, purpose: &str) -> Result<Way> {
        match (self.observer.phone.adb.current(), self.termux(purpose)) {
            (Some(link), _) => Ok(Way::Adb(link)),
            (None, Ok(api)) => Ok(Way::Termux(api)),
            (None, Err(missing)) => self.link(purpose).await.map(Way::Adb).map_err(|down| neither(down, missing)),
        }
    }

    async fn link(&self, purpose: &str) -> Result<Arc<Link>> {
        self.observer.phone.adb_for(purpose).await
    }

    /// What a fixed line prints, with the owner's secrets masked.
    async fn ask_adb(&self, line: &str) -> Result<String> {
        let place = Place::Adb(self.link("this").await?);
        let output = tokio::time::timeout(ADB_DEADLINE, place.start(line, None)?.collect()).await.map_err(|_| {
            Error::new(Reason::PhoneUnresponsive, "the phone did not answer in time", "check its cable or Wi-Fi")
        })??;
        // `content` and `dumpsys` exit 0 when they are refused.
        if output.stdout.trim_ascii().is_empty() && !output.stderr.is_empty() {
            return Err(refused(&output));
        }
        Ok(self.observer.secrets.mask(String::from_utf8_lossy(&output.stdout).replace("\r\n", "\n")))
    }

    /// As [`Self::ask_adb`], for Termux:API.
    async fn ask_termux(&self, words: &[&str], deadline: Duration) -> Result<Value> {
        let mut value = self.termux("this")?.json(words, deadline).await?;
        let mut unmasked = vec![&mut value];
        while let Some(value) = unmasked.pop() {
            match value {
                Value::String(text) => *text = self.observer.secrets.mask(std::mem::take(text)),
                Value::Array(items) => unmasked.extend(items),
                Value::Object(fields) => unmasked.extend(fields.values_mut()),
                _ => {}
            }
        }
        Ok(value)
    }

    async fn list_termux<T>(&self, words: &[&str], item: impl Fn(&Value) -> T) -> Result<Vec<T>> {
        self.list_termux_within(words, termux_api::QUICK, item).await
    }

    async fn list_termux_within<T>(
        &self,
        words: &[&str],
        deadline: Duration,
        item: impl Fn(&Value) -> T,
    ) -> Result<Vec<T>> {
        match self.ask_termux(words, deadline).await? {
            Value::Array(items) => Ok(items.iter().map(item).collect()),
            _ => Err(termux_api::failed(words.first().unwrap_or(&""), "it printed no list")),
        }
    }

    /// adb where it is up, since it cannot hang; and Termux:API where it is not, or Android refuses the shell.
    async fn either<T>(
        &self,
        adb: impl Future<Output = Result<T>>,
        termux: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        match self.termux("the other way") {
            Ok(_) if self.observer.phone.adb.current().is_none() => termux.await,
            Ok(_) => match adb.await {
                Err(_) => termux.await,
                read => read,
            },
            Err(missing) => adb.await.map_err(|down| neither(down, missing)),
        }
    }

    /// For what Termux:API does better: it gives a fresh value, where adb has only the last.
    async fn termux_first<T>(
        &self,
        termux: impl Future<Output = Result<T>>,
        adb: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        match (self.termux("the other way"), self.observer.phone.adb.current()) {
            (Ok(_), None) => termux.await,
            (Ok(_), Some(_)) => match termux.await {
                Err(error) => adb.await.or(Err(error)),
                read => read,
            },
            (Err(missing), _) => adb.await.map_err(|down| neither(down, missing)),
        }
    }
}

fn neither(adb: Error, termux: Error) -> Error {
    Error { hint: format!("{}; or use Termux:API: {}", adb.hint, termux.hint), ..adb }
}

/// Runs a command that changes something. Several of them exit 0 after an exception.
async fn command(link: &Link, words: &[&str]) -> Result<Output> {
    let output = link.run_for(&shell::line(words.iter().copied())?, ADB_DEADLINE).await?;
    let threw = output.text().lines().any(|line| line.starts_with("Exception occurred") || line.starts_with("Error"));
    // `cmd notification post` prints the text back, so only an exit code or stderr can speak against it.
    if output.code != 0 || threw && !output.stderr.is_empty() { Err(refused(&output)) } else { Ok(output) }
}

fn refused(output: &Output) -> Error {
    let hint = "some makers restrict the adb shell; look in Developer options";
    Error::new(Reason::PhoneFailed, format!("Android refused: {}", output.excerpt()), hint)
}

fn unreadable(what: &str) -> Error {
    Error::new(Reason::PhoneFailed, format!("the phone gave no {what}"), "this Android may not show it to the shell")
}

/// Every field of Termux:API is optional, and some change type between versions.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => bounded(text),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

fn number<T: std::str::FromStr>(value: &Value) -> Option<T> {
    text(value).parse().ok()
}

fn bounded(text: &str) -> String {
    clipped(text, MAX_TEXT_CHARS).into_owned()
}

/// The part of a list that a caller asked for.
pub struct Page {
    pub query: String,
    pub limit: usize,
    pub offset: usize,
}

impl Page {
    /// Also how many more matched.
    pub fn of<T, const N: usize>(&self, mut all: Vec<T>, texts: fn(&T) -> [&String; N]) -> (Vec<T>, u32) {
        let query = self.query.trim().to_lowercase();
        // A number is found however either side spaces it.
        let digits = |text: &str| text.replace([' ', '-', '(', ')', '+', '.'], "");
        let dialled = Some(digits(&query)).filter(|all| !all.is_empty() && all.bytes().all(|c| c.is_ascii_digit()));
        let matches = |text: &&String| {
            text.to_lowercase().contains(&query) || dialled.as_ref().is_some_and(|wanted| digits(text).contains(wanted))
        };
        all.retain(|item| texts(item).iter().any(matches));
        let omitted = all.len().saturating_sub(self.offset.saturating_add(self.limit));
        (all.into_iter().skip(self.offset).take(self.limit).collect(), omitted as u32)
    }
}
