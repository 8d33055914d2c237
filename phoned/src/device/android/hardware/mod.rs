//! The phone as a phone: messages, sensors, radios and outputs.
//!
//! A read tries adb and Termux:API in turn. An act picks one of them first and never tries the other, which could do
//! it twice.

mod capture;
mod change;
mod content;
mod controls;
mod dumps;
mod grant;
mod listen;
mod radios;
mod senses;
mod sim_slots;
mod system;
mod telephony;
#[cfg(test)]
mod tests;

use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use serde_json::Value;

use super::Android;
use super::place::Place;
use super::termux_api::{self, TermuxApi};
use crate::device::{Hardware, HardwareChange, HardwareOutcome, Output, Permit, Records, Sealed};

/// A content provider starts a Java VM, and prints every row.
const ADB_DEADLINE: Duration = Duration::from_secs(30);

#[async_trait]
impl Hardware for Android {
    async fn battery(&self) -> Result<Sealed<GetBatteryResponse>> {
        self.read_battery().await.map(Sealed)
    }

    async fn storage(&self) -> Result<Sealed<GetStorageResponse>> {
        self.read_storage().await.map(Sealed)
    }

    async fn network(&self) -> Result<Sealed<GetNetworkResponse>> {
        self.read_network().await.map(Sealed)
    }

    async fn wifi(&self, scans: bool) -> Result<Sealed<GetWifiResponse>> {
        self.read_wifi(scans).await.map(Sealed)
    }

    async fn cellular(&self) -> Result<Sealed<GetCellularResponse>> {
        self.read_cellular().await.map(Sealed)
    }

    async fn location(&self, gps: bool) -> Result<Sealed<GetLocationResponse>> {
        self.read_location(gps).await.map(Sealed)
    }

    async fn cameras(&self) -> Result<Sealed<Vec<Camera>>> {
        self.read_cameras().await.map(Sealed)
    }

    async fn sensors(&self, name: &str) -> Result<Sealed<Vec<Sensor>>> {
        self.read_sensors(name).await.map(Sealed)
    }

    async fn volumes(&self) -> Result<Sealed<Vec<Volume>>> {
        self.read_volumes().await.map(Sealed)
    }

    async fn clipboard(&self) -> Result<Sealed<String>> {
        self.read_clipboard().await.map(Sealed)
    }

    async fn notifications(&self) -> Result<Sealed<Vec<Notification>>> {
        self.read_notifications().await.map(Sealed)
    }

    async fn foreground(&self) -> Result<Sealed<GetForegroundResponse>> {
        self.read_foreground().await.map(Sealed)
    }

    async fn messages(&self) -> Result<Sealed<Records<Sms>>> {
        self.read_messages().await.map(Sealed)
    }

    async fn calls(&self) -> Result<Sealed<Records<CallRecord>>> {
        self.read_calls().await.map(Sealed)
    }

    async fn contacts(&self) -> Result<Sealed<Records<Contact>>> {
        self.read_contacts().await.map(Sealed)
    }

    async fn check_hardware(&self, change: &HardwareChange) -> Result<()> {
        self.check_route(change).await
    }

    async fn change_hardware(&self, permit: Permit<HardwareChange>) -> Result<Sealed<HardwareOutcome>> {
        self.make_change(permit).await.map(Sealed)
    }
}

impl Android {
    pub(super) fn termux_api(&self, purpose: &str) -> Result<TermuxApi> {
        TermuxApi::find(self.termux.as_ref().map(|termux| termux.path.clone()), purpose)
    }

    /// What a fixed line prints.
    async fn ask_adb(&self, line: &str) -> Result<String> {
        let place = Place::Adb(self.adb_for("this").await?);
        let output =
            tokio::time::timeout(ADB_DEADLINE, place.start_reading(line)?.collect()).await.map_err(|_| {
                Error::new(Reason::PhoneUnresponsive, "the phone did not answer in time", "check its cable or Wi-Fi")
            })??;
        // `content` and `dumpsys` exit 0 when they are refused.
        if output.stdout.trim_ascii().is_empty() && !output.stderr.is_empty() {
            return Err(refused(&output));
        }
        Ok(String::from_utf8_lossy(&output.stdout).replace("\r\n", "\n"))
    }

    async fn ask_termux(&self, words: &[&str], deadline: Duration) -> Result<Value> {
        self.termux_api("this")?.json(words, deadline).await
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
        match self.termux_api("the other way") {
            Ok(_) if self.adb.current().is_none() => termux.await,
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
        match (self.termux_api("the other way"), self.adb.current()) {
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
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

fn number<T: std::str::FromStr>(value: &Value) -> Option<T> {
    text(value).parse().ok()
}
