//! Volume, brightness, vibration and notices.

use phoned_proto::v1::{AudioStream, Volume};
use phoned_proto::{Error, Named, Reason, Result};

use super::change::{AdbRoute, Route};
use super::{Android, dumps, number, text, unreadable};
use crate::device::android::termux_api::QUICK;
use crate::store::random_hex;

/// From this API level the vibrator's service has another name and other words.
const VIBRATOR_MANAGER_FROM: u32 = 31;

/// Android numbers the streams in the same order, from zero.
fn android_number(stream: AudioStream) -> String {
    (stream as i32 - 1).to_string()
}

impl Android {
    pub async fn read_volumes(&self) -> Result<Vec<Volume>> {
        let adb = async {
            let get = |stream| format!("cmd media_session volume --stream {} --get", android_number(stream));
            let lines: Vec<_> = AudioStream::all().map(get).collect();
            let levels = dumps::volumes(&self.ask_adb(&lines.join("; ")).await?);
            if levels.len() != lines.len() {
                return Err(unreadable("volumes"));
            }
            let volume = |(stream, (level, max))| Volume { stream: stream as i32, level: Some(level), max };
            Ok(AudioStream::all().zip(levels).map(volume).collect())
        };
        let termux = self.list_termux(&["termux-volume"], |volume| Volume {
            stream: AudioStream::from_name(&text(&volume["stream"])).unwrap_or_default().into(),
            level: number(&volume["volume"]),
            max: number(&volume["max_volume"]).unwrap_or_default(),
        });
        self.either(adb, termux).await
    }

    pub async fn set_volume(&self, route: &Route, stream: AudioStream, level: u32) -> Result<Volume> {
        let read = || async {
            let volumes = self.read_volumes().await?;
            volumes.into_iter().find(|volume| volume.stream() == stream).ok_or_else(|| unreadable("such volume"))
        };
        let (name, wanted, max) = (stream.name(), level.to_string(), read().await?.max);
        if level > max {
            return Err(Error::invalid(
                format!("the {name} volume does not go to {level}"),
                format!("the most is {max}"),
            ));
        }
        match route {
            Route::Adb(adb) => {
                let stream = android_number(stream);
                adb.command(&["cmd", "media_session", "volume", "--stream", &stream, "--set", &wanted]).await?;
            }
            Route::Termux(api) => api.act(&["termux-volume", &name, &wanted], "", QUICK).await?,
        }
        // Android ignores some changes without a word.
        match read().await? {
            volume if volume.level == Some(level) => Ok(volume),
            volume => Err(Error::new(
                Reason::PhoneFailed,
                format!("Android left the {name} volume at {}", volume.level()),
                "Do not disturb, silent mode or the stream's own minimum may be holding it",
            )),
        }
    }

    pub async fn set_brightness(&self, route: &Route, level: u32) -> Result<()> {
        let level = level.to_string();
        match route {
            Route::Adb(adb) => {
                self.set_automatic_brightness(adb, false).await?;
                adb.command(&["settings", "put", "system", "screen_brightness", &level]).await
            }
            Route::Termux(api) => api.act(&["termux-brightness", &level], "", QUICK).await,
        }
    }

    pub async fn set_automatic_brightness(&self, adb: &AdbRoute, is_on: bool) -> Result<()> {
        adb.command(&["settings", "put", "system", "screen_brightness_mode", if is_on { "1" } else { "0" }]).await
    }

    pub async fn vibrate(&self, route: &Route, milliseconds: u32) -> Result<()> {
        let length = milliseconds.to_string();
        match route {
            Route::Adb(adb) if adb.link.facts.api_level >= VIBRATOR_MANAGER_FROM => {
                adb.command(&["cmd", "vibrator_manager", "synced", "oneshot", &length]).await
            }
            Route::Adb(adb) => adb.command(&["cmd", "vibrator", "vibrate", &length]).await,
            Route::Termux(api) => api.act(&["termux-vibrate", "-d", &length], "", QUICK).await,
        }
    }

    pub async fn notify(&self, route: &Route, title: &str, text: &str) -> Result<()> {
        let title = if title.is_empty() { "phoned" } else { title };
        match route {
            Route::Adb(adb) => {
                // Options end at the tag, and one notification would replace another of the same tag.
                let tag = format!("phoned-{}", random_hex(4));
                adb.command(&["cmd", "notification", "post", "-t", title, &tag, text]).await
            }
            // Joined to its option, since others of this command's options run shell code.
            Route::Termux(api) => api.act(&["termux-notification", &format!("--title={title}")], text, QUICK).await,
        }
    }
}
