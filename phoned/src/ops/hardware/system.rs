//! The battery, storage, the clipboard, notifications, the app in front, and which ways to the phone work.

use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{Call, Outcome};

use super::{Hardware, dumps, number, text, unreadable};
use crate::observe::Viewer;
use crate::ops::device;
use crate::phone::adb::shell;
use crate::phone::companion;
use crate::phone::place::Place;
use crate::phone::termux_api::{QUICK, TermuxApi};
use crate::screen;

impl Hardware {
    pub async fn battery(&self) -> Result<GetBatteryResponse> {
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

    pub async fn storage(&self) -> Result<GetStorageResponse> {
        // Shared storage and every app's home are on the one data partition.
        let said = match (&self.termux_home, self.observer.phone.adb.current()) {
            (Some(home), None) => Place::Termux(home.clone()).ask("df -k .; cat /proc/meminfo").await?.text(),
            _ => self.ask_adb("df -k /data; cat /proc/meminfo").await?,
        };
        dumps::storage(&said).ok_or_else(|| unreadable("sizes"))
    }

    pub async fn clipboard(&self) -> Result<String> {
        let text = match self.observer.phone.service().await {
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
        };
        Ok(self.observer.secrets.mask(text))
    }

    pub async fn set_clipboard(&self, text: &str) -> Result<()> {
        match self.observer.phone.service().await {
            Ok(Some(service)) => service.ask(Call::SetClipboard { text: text.to_owned() }).await.map(drop),
            absent => self.clipboard_api(absent.err())?.act(&["termux-clipboard-set"], text, QUICK).await,
        }
    }

    fn clipboard_api(&self, companion: Option<Error>) -> Result<TermuxApi> {
        self.termux("the clipboard").map_err(|_| companion.unwrap_or_else(companion_required))
    }

    pub async fn notifications(&self, viewer: &Viewer) -> Result<Vec<Notification>> {
        let adb = async {
            let dump = self.ask_adb("dumpsys notification --noredact").await?;
            Ok(dumps::notifications(&dump))
        };
        let termux = self.list_termux(&["termux-notification-list"], |shown| Notification {
            package: text(&shown["packageName"]),
            title: text(&shown["title"]),
            text: text(&shown["content"]),
        });
        let mut all = self.either(adb, termux).await?;
        all.retain(|notification| !viewer.denies(&notification.package));
        Ok(all)
    }

    pub async fn foreground(&self, viewer: &Viewer) -> Result<GetForegroundResponse> {
        let phone = &self.observer.phone;
        let around = phone.surroundings().await?;
        let mut front = GetForegroundResponse {
            screen_on: Some(!around.screen_off),
            locked: Some(around.locked),
            ..Default::default()
        };
        let link = phone.adb.current();
        let activity = match &link {
            Some(link) => dumps::front_activity(&link.run("dumpsys window displays").await?.text()),
            None => None,
        };
        let (package, class) = match activity {
            Some(activity) => activity,
            None if around.screen_off => return Ok(front),
            None => {
                let snapshot = self.observer.fresh_or_blind().await?;
                let window = screen::front_window(snapshot.screen.tree());
                (window.map(|window| window.package.clone()).unwrap_or_default(), String::new())
            }
        };
        if package.is_empty() || viewer.denies(&package) {
            return Ok(GetForegroundResponse { app_denied: !package.is_empty(), ..front });
        }
        if let Some(link) = link {
            let line = format!("dumpsys package {} | grep versionName=", shell::quote(&package)?);
            front.version =
                dumps::after(&link.run(&line).await?.text(), "versionName=", &[]).unwrap_or_default().into();
        }
        let app = App { label: phone.companion.label(&package).await, package };
        Ok(GetForegroundResponse { app: Some(app), activity: class, ..front })
    }

    pub async fn channels(&self) -> Vec<Capability> {
        let probe = async { self.termux("some hardware")?.json(&["termux-battery-status"], QUICK).await };
        let ((adb, companion), probed) = tokio::join!(device::links(&self.observer.phone), probe);
        let link = |connected, detail: &str, hint: &str| Link {
            connected,
            detail: detail.into(),
            hint: hint.into(),
            ..Link::default()
        };
        let termux = match self.termux_home {
            Some(_) => link(true, "the daemon runs there", ""),
            None => link(false, "the daemon runs elsewhere", "run phoned on the phone to reach Termux's home"),
        };
        let api =
            probed.map_or_else(|error| link(false, &error.message, &error.hint), |_| link(true, "it answers", ""));
        [("adb", adb), ("companion", companion), ("termux", termux), ("termux-api", api)]
            .map(|(name, link)| Capability {
                name: name.into(),
                works: Some(link.connected),
                detail: link.detail,
                hint: link.hint,
            })
            .into()
    }
}

fn companion_required() -> Error {
    let message = "Android gives the adb shell no clipboard";
    Error::new(Reason::CompanionRequired, message, "install the companion with `phonectl setup`")
}
