//! The battery, storage, the clipboard, notifications and the app in front.

use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{Call, Outcome};

use super::{Android, dumps, number, text, unreadable};
use crate::device::android::adb::shell;
use crate::device::android::companion;
use crate::device::android::input::by_companion;
use crate::device::android::place::Place;
use crate::device::android::termux_api::{QUICK, TermuxApi};
use crate::device::permit::SendCheck;

impl Android {
    pub async fn read_battery(&self) -> Result<GetBatteryResponse> {
        let adb =
            async { dumps::battery(&self.ask_adb("dumpsys battery").await?).ok_or_else(|| unreadable("battery")) };
        let termux = async {
            let battery = self.ask_termux(&["termux-battery-status"], QUICK).await?;
            let words = |name| text(&battery[name]).trim_start_matches("PLUGGED_").to_lowercase().replace('_', " ");
            Ok(GetBatteryResponse {
                percent: number(&battery["percentage"]),
                status: words("status"),
                plugged: words("plugged"),
                health: words("health"),
                celsius: number(&battery["temperature"]).map(|celsius: f64| (celsius * 10.0).round() / 10.0),
                owner_messages: Vec::new(),
            })
        };
        self.either(adb, termux).await
    }

    pub async fn read_storage(&self) -> Result<GetStorageResponse> {
        // Shared storage and every app's home are on the one data partition.
        let said = match (&self.termux, self.adb.current()) {
            (Some(home), None) => Place::Termux(home.path.clone()).ask("df -k .; cat /proc/meminfo").await?.text(),
            _ => self.ask_adb("df -k /data; cat /proc/meminfo").await?,
        };
        dumps::storage(&said).ok_or_else(|| unreadable("sizes"))
    }

    pub async fn read_clipboard(&self) -> Result<String> {
        Ok(match self.service().await {
            Ok(Some(service)) => match service.ask(Call::GetClipboard {}).await? {
                Outcome::Text { text } => text,
                _ => return Err(companion::unexpected()),
            },
            absent => {
                let text = self.clipboard_api(absent.err())?.run(&["termux-clipboard-get"], "", QUICK).await?;
                if text.is_empty() {
                    let message = "the clipboard is empty, or Android hid it from Termux, which is in the background";
                    return Err(Error { message: message.to_owned(), ..companion_required() });
                }
                text
            }
        })
    }

    pub async fn set_clipboard(&self, check: &SendCheck, text: &str) -> Result<()> {
        match self.service().await {
            Ok(Some(service)) => {
                let call = Call::SetClipboard { text: text.to_owned() };
                by_companion(&service, check, call, false, companion::accept).await.map(drop)
            }
            absent => self.clipboard_api(absent.err())?.under(check).act(&["termux-clipboard-set"], text, QUICK).await,
        }
    }

    fn clipboard_api(&self, companion: Option<Error>) -> Result<TermuxApi> {
        self.termux_api("the clipboard").map_err(|_| companion.unwrap_or_else(companion_required))
    }

    pub async fn read_notifications(&self) -> Result<Vec<Notification>> {
        let adb = async {
            let dump = self.ask_adb("dumpsys notification --noredact").await?;
            Ok(dumps::notifications(&dump))
        };
        let termux = self.list_termux(&["termux-notification-list"], |shown| Notification {
            package: text(&shown["packageName"]),
            title: text(&shown["title"]),
            text: text(&shown["content"]),
            ..Notification::default()
        });
        self.either(adb, termux).await
    }

    pub async fn read_foreground(&self) -> Result<GetForegroundResponse> {
        let around = self.surroundings().await?;
        let front = GetForegroundResponse {
            screen_on: Some(!around.screen_off),
            locked: Some(around.locked),
            ..Default::default()
        };
        let Some(link) = self.adb.current() else { return Ok(front) };
        let Some((package, activity)) = dumps::front_activity(&link.run("dumpsys window displays").await?.text())
        else {
            return Ok(front);
        };
        let line = format!("dumpsys package {} | grep versionName=", shell::quote(&package)?);
        let version = dumps::after(&link.run(&line).await?.text(), "versionName=", &[]).unwrap_or_default().into();
        let app = App { label: self.companion.label(&package).await, package, ..App::default() };
        Ok(GetForegroundResponse { app: Some(app), activity, version, ..front })
    }
}

fn companion_required() -> Error {
    let message = "Android gives the adb shell no clipboard";
    Error::new(Reason::CompanionRequired, message, "install the companion with `phonectl setup`")
}
