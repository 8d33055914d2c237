//! Termux:API's commands. They hang when the add-on app is missing, and report failure on stdout with exit code 0.

use std::path::PathBuf;
use std::time::Duration;

use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result};
use serde_json::Value;

use super::adb::shell;
use super::place::Place;
use crate::device::feed_of;
use crate::device::permit::SendCheck;

/// For a command that has nothing to wait for but the add-on's cold start.
pub const QUICK: Duration = Duration::from_secs(10);
const INSTALL: &str = "in Termux run `pkg install termux-api`, and install the Termux:API app from where Termux came";
const NOT_FOUND: u8 = 127;

#[derive(Clone)]
pub struct TermuxApi {
    pub home: PathBuf,
    check: SendCheck,
    /// The error of a command that does not answer. Its message goes before the usual one.
    on_silence: Error,
}

impl TermuxApi {
    /// `home` is Termux's, if the daemon runs there.
    pub fn find(home: Option<PathBuf>, purpose: &str) -> Result<Self> {
        let Some(home) = home else {
            let message = format!("{purpose} needs Termux:API, and this daemon does not run in Termux");
            return Err(Error::new(Reason::TermuxApiRequired, message, format!("run phoned on the phone; {INSTALL}")));
        };
        let path = std::env::var_os("PATH").unwrap_or_default();
        if !std::env::split_paths(&path).any(|folder| folder.join("termux-battery-status").is_file()) {
            let message = format!("{purpose} needs Termux:API, which is not installed");
            return Err(Error::new(Reason::TermuxApiRequired, message, INSTALL));
        }
        let hint = "install the Termux:API app from where Termux came, open it once, and grant its permissions";
        Ok(Self { home, check: SendCheck::READ, on_silence: Error::new(Reason::TermuxApiRequired, "", hint) })
    }

    /// For commands that change something.
    pub fn under(&self, check: &SendCheck) -> Self {
        Self { check: check.clone(), ..self.clone() }
    }

    /// For a text message or a call, which may have gone out although its command never ended.
    pub fn doubting_silence(self) -> Self {
        Self { on_silence: Error { reason: Reason::OutcomeUnknown, ..self.on_silence }, ..self }
    }

    /// For a command that may well wait for ever although the app is there.
    pub fn explaining_silence(self, on_silence: Error) -> Self {
        Self { on_silence, ..self }
    }

    /// Free text belongs in `input`: some of the scripts pass their arguments through `echo`.
    pub async fn run(&self, words: &[&str], input: &str, deadline: Duration) -> Result<String> {
        let (name, line) = (words.first().unwrap_or(&""), format!("exec {}", shell::line(words.iter().copied())?));
        let process = Place::Termux(self.home.clone()).start(&self.check, &line, Some(feed_of(input.into())))?;
        let output = tokio::time::timeout(deadline, process.collect()).await.map_err(|_| {
            let killed = format!("{name} did not answer in {} s, and was killed", deadline.as_secs());
            let message = match self.on_silence.message.as_str() {
                "" => killed,
                cause => format!("{cause}: {killed}"),
            };
            Error { message, ..self.on_silence.clone() }
        })??;
        match output.code {
            0 => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            NOT_FOUND => Err(Error::new(Reason::TermuxApiRequired, format!("{name} is not installed"), INSTALL)),
            _ => Err(failed(name, &output.excerpt())),
        }
    }

    /// For a command that prints nothing when it works.
    pub async fn act(&self, words: &[&str], input: &str, deadline: Duration) -> Result<()> {
        let (name, said) = (words.first().unwrap_or(&""), self.run(words, input, deadline).await?);
        check(name, &said)?;
        if said.trim().is_empty() { Ok(()) } else { Err(failed(name, &said)) }
    }

    /// The first of the JSON values that it prints.
    pub async fn json(&self, words: &[&str], deadline: Duration) -> Result<Value> {
        let (name, said) = (words.first().unwrap_or(&""), self.run(words, "", deadline).await?);
        check(name, &said)?;
        first_value(&said).ok_or_else(|| failed(name, "what it printed is not JSON"))
    }

    /// Ends something that goes on in the add-on app after its command has been killed.
    pub fn on_drop(&self, words: &'static [&'static str]) -> Cleanup {
        // It undoes the change, so it must run even during a Pause.
        Cleanup(Some((self.under(&SendCheck::READ), words)))
    }
}

pub struct Cleanup(Option<(TermuxApi, &'static [&'static str])>);

impl Cleanup {
    pub async fn run(self) -> Result<()> {
        if let Some((api, words)) = &self.0 {
            api.run(words, "", QUICK).await?;
        }
        self.forget();
        Ok(())
    }

    pub fn forget(mut self) {
        self.0 = None;
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        if let Some((api, words)) = self.0.take() {
            tokio::spawn(async move { api.run(words, "", QUICK).await });
        }
    }
}

fn first_value(said: &str) -> Option<Value> {
    serde_json::Deserializer::from_str(said).into_iter().next()?.ok()
}

/// Fails if `said` is one of the add-on's error objects.
pub fn check(name: &str, said: &str) -> Result<()> {
    let value = first_value(said).unwrap_or_default();
    match value["error"].as_str().or(value["API_ERROR"].as_str()) {
        Some(error) if error.contains("permission") => {
            let hint = "grant it on the phone, or with the grant_termux_api tool";
            Err(Error { reason: Reason::TermuxApiRequired, hint: hint.to_owned(), ..failed(name, error) })
        }
        Some(error) => Err(failed(name, error)),
        None => Ok(()),
    }
}

pub fn failed(name: &str, said: &str) -> Error {
    let message = format!("{name} failed: {}", one_line(&clipped(said.trim(), 300)));
    Error::new(Reason::PhoneFailed, message, "check the phone's settings for this, and Termux:API's permissions")
}
