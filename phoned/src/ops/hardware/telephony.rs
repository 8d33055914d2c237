//! Text messages, calls and contacts.

use std::cmp::Reverse;
use std::time::Duration;

use chrono::{DateTime, FixedOffset};
use phoned_policy::shell::{Source, judge};
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{CallRecord, Contact, Sms};
use phoned_proto::{Error, Result};
use serde_json::Value;

use super::dumps::coded;
use super::{Hardware, Way, bounded, content, text, unreadable};
use crate::observe::Viewer;
use crate::ops::shell::privacy;
use crate::phone::adb::{apps, shell};
use crate::phone::termux_api::{QUICK, TermuxApi};

pub const SMS: &str = "content://sms";
pub const CALLS: &str = "content://call_log/calls";
pub const CONTACTS: &str = "content://com.android.contacts/data/phones";
/// Termux:API has no "all", and its filter differs between versions.
const TERMUX_ROWS: usize = 5000;
const TERMUX_ROWS_DEADLINE: Duration = Duration::from_secs(45);
const EMERGENCY: [&str; 13] =
    ["000", "100", "101", "102", "108", "110", "111", "112", "118", "119", "190", "911", "999"];

/// Withholds a provider from whoever the shell would withhold it from.
pub fn check_provider(viewer: &Viewer, uri: &str) -> Result<()> {
    let steps = judge(&format!("content query --uri {uri}")).steps.map_err(Error::internal)?;
    steps.iter().try_for_each(|step| match &step.source {
        Source::Run(run) => privacy::check(viewer, run),
        _ => Ok(()),
    })
}

/// One number, without its spacing. A comma would add a recipient, and `*` or `#` would make it a service code.
pub fn dialable(given: &str) -> Result<String> {
    let number = given.trim().replace([' ', '-', '(', ')', '.'], "");
    let digits = number.strip_prefix('+').unwrap_or(&number);
    if !(3..=20).contains(&digits.len()) || !digits.bytes().all(|c| c.is_ascii_digit()) {
        let hint = "give one number in digits, such as +15550100; contacts lists them by name";
        return Err(Error::invalid(format!("{} is not a phone number", quoted(&clipped(given, 40))), hint));
    } else if EMERGENCY.contains(&digits) {
        return Err(Error::invalid(format!("{number} is an emergency number"), "a person must dial it"));
    }
    Ok(number)
}

pub struct History<T> {
    /// Newest first.
    pub entries: Vec<T>,
    /// How many were read, if there may be older ones. Otherwise 0.
    pub only_newest: u32,
}

impl<T> History<T> {
    fn whole(entries: Vec<T>) -> Self {
        Self { entries, only_newest: 0 }
    }
}

impl Hardware {
    pub async fn messages(&self) -> Result<History<Sms>> {
        let adb = async {
            let columns = ["_id", "date", "type", "read", "address", "body"];
            // A message that arrives between the two queries makes them disagree.
            for _ in 0..2 {
                let (heads, all) = (self.query(SMS, &columns[..2]).await?, self.query(SMS, &columns).await?);
                let Some(mut rows) = content::guarded_rows(&all, &heads, columns) else { continue };
                rows.sort_by_key(|row| Reverse(row[1].parse::<i64>().ok()));
                let zone = self.zone().await?;
                let read = |[_, date, kind, read, number, body]: [String; 6]| Sms {
                    number,
                    folder: coded(&kind, &["inbox", "sent", "draft", "outbox", "failed", "queued"]),
                    time: local(&date, zone),
                    unread: read == "0",
                    text: bounded(&body),
                };
                return Ok(History::whole(rows.into_iter().map(read).collect()));
            }
            Err(unreadable("steady list of messages"))
        };
        let termux = self.termux_history(&["termux-sms-list", "-t", "all"], |sms| Sms {
            number: text(sms.get("number").unwrap_or(&sms["address"])),
            folder: text(&sms["type"]),
            time: text(&sms["received"]),
            unread: sms["read"] == false,
            text: text(&sms["body"]),
        });
        let mut messages = self.either(adb, termux).await?;
        messages.entries.sort_by(|a, b| b.time.cmp(&a.time));
        Ok(messages)
    }

    pub async fn calls(&self) -> Result<History<CallRecord>> {
        let adb = async {
            let columns = ["date", "type", "duration", "number", "name"];
            let (rows, zone) = (content::rows(&self.query(CALLS, &columns).await?, columns), self.zone().await?);
            let read = |[date, kind, duration, number, name]: [String; 5]| CallRecord {
                number,
                name: bounded(&name),
                kind: coded(&kind, &["incoming", "outgoing", "missed", "voicemail", "rejected", "blocked"]),
                time: local(&date, zone),
                seconds: duration.parse().unwrap_or_default(),
            };
            Ok(History::whole(rows.into_iter().map(read).collect()))
        };
        let add = |sum: u32, part: &str| sum.saturating_mul(60).saturating_add(part.parse().unwrap_or_default());
        let termux = self.termux_history(&["termux-call-log"], |call| CallRecord {
            number: text(&call["phone_number"]),
            name: text(&call["name"]).replace("UNKNOWN_CALLER", ""),
            kind: text(&call["type"]).to_lowercase(),
            time: text(&call["date"]),
            seconds: text(&call["duration"]).split(':').fold(0, add),
        });
        let mut calls = self.either(adb, termux).await?;
        calls.entries.sort_by(|a, b| b.time.cmp(&a.time));
        Ok(calls)
    }

    pub async fn contacts(&self) -> Result<Vec<Contact>> {
        let adb = async {
            // The name goes last, where no comma in it can pass for a number.
            let columns = ["data1", "display_name"];
            let rows = content::rows(&self.query(CONTACTS, &columns).await?, columns);
            Ok(rows.iter().map(|[number, name]| Contact { name: bounded(name), number: bounded(number) }).collect())
        };
        let termux = self.list_termux(&["termux-contact-list"], |contact| Contact {
            name: text(&contact["name"]),
            number: text(&contact["number"]),
        });
        let mut contacts = self.either(adb, termux).await?;
        contacts.sort_by_cached_key(|contact| (contact.name.to_lowercase(), contact.number.clone()));
        contacts.dedup();
        Ok(contacts)
    }

    async fn termux_history<T>(&self, words: &[&str], entry: impl Fn(&Value) -> T) -> Result<History<T>> {
        let limit = TERMUX_ROWS.to_string();
        let entries = self.list_termux_within(&[words, &["-l", &limit]].concat(), TERMUX_ROWS_DEADLINE, entry).await?;
        Ok(History { only_newest: if entries.len() < TERMUX_ROWS { 0 } else { TERMUX_ROWS as u32 }, entries })
    }

    async fn query(&self, uri: &str, columns: &[&str]) -> Result<String> {
        let rows = self.ask_adb(&format!("content query --uri {uri} --projection {}", columns.join(":"))).await?;
        if rows.starts_with("Row: ") || rows.starts_with("No result found") { Ok(rows) } else { Err(unreadable(uri)) }
    }

    async fn zone(&self) -> Result<FixedOffset> {
        self.ask_adb("date +%z").await?.trim().parse().map_err(|_| unreadable("time zone"))
    }
}

fn local(unix_ms: &str, zone: FixedOffset) -> String {
    let time = unix_ms.parse().ok().and_then(DateTime::from_timestamp_millis);
    time.map(|time| time.with_timezone(&zone).format("%Y-%m-%d %H:%M:%S").to_string()).unwrap_or_default()
}

/// The shell's own way, `service call isms`, takes a code that differs between Android builds, so it is never used.
pub async fn send(api: &TermuxApi, number: &str, text: &str, sim: Option<u32>) -> Result<()> {
    let slot = sim.map(|slot| slot.to_string());
    let mut words = vec!["termux-sms-send", "-n", number];
    words.extend(slot.iter().flat_map(|slot| ["-s", slot]));
    api.act(&words, text, QUICK).await
}

pub async fn dial(way: &Way, number: &str) -> Result<()> {
    match way {
        Way::Adb(link) => {
            let words = ["am", "start", "-a", "android.intent.action.CALL", "-d", &format!("tel:{number}")];
            apps::run_am(link, &shell::line(words)?).await
        }
        Way::Termux(api) => api.act(&["termux-telephony-call", number], "", QUICK).await,
    }
}
