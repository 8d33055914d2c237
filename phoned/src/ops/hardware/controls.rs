//! Volume, brightness, vibration and notices.

use phoned_proto::v1::{AudioStream, Volume};
use phoned_proto::{Error, Named, Reason, Result};

use super::{Hardware, Way, command, dumps, number, text, unreadable};
use crate::phone::termux_api::QUICK;
use crate::store::random_hex;

/// From this API level the vibrator's service has another name and other words.
const VIBRATOR_MANAGER_FROM: u32 = 31;

/// Android numbers the streams in the same order, from zero.
fn android_number(stream: AudioStream) -> String {
    (stream as i32 - 1).to_string()
}

impl Hardware {
    pub async fn volumes(&self) -> Result<Vec<Volume>> {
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

    pub async fn set_volume(&self, way: &Way, stream: AudioStream, level: u32) -> Result<Volume> {
        let read = || async {
            let volumes = self.volumes().await?;
            volumes.into_iter().find(|volume| volume.stream() == stream).ok_or_else(|| unreadable("such volume"))
        };
        let (name, wanted, max) = (stream.name(), level.to_string(), read().await?.max);
        if level > max {
            return Err(Error::invalid(
                format!("the {name} volume does not go to {level}"),
                format!("the most is {max}"),
            ));
        }
        match way {
            Way::Adb(link) => {
                let stream = android_number(stream);
                command(link, &["cmd", "media_session", "volume", "--stream", &stream, "--set", &wanted]).await?;
            }
            Way::Termux(api) => api.act(&["termux-volume", &name, &wanted], "", QUICK).await?,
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

    /// `None` is automatic.
    pub async fn set_brightness(&self, way: &Way, level: Option<u32>) -> Result<()> {
        let level = level.map(|level| level.to_string());
        match way {
            Way::Adb(link) => {
                let mode = if level.is_some() { "0" } else { "1" };
                command(link, &["settings", "put", "system", "screen_brightness_mode", mode]).await?;
                if let Some(level) = level {
                    command(link, &["settings", "put", "system", "screen_brightness", &level]).await?;
                }
                Ok(())
            }
            Way::Termux(api) => api.act(&["termux-brightness", level.as_deref().unwrap_or("auto")], "", QUICK).await,
        }
    }

    pub async fn vibrate(&self, way: &Way, milliseconds: u32) -> Result<()> {
        let length = milliseconds.to_string();
        match way {
            Way::Adb(link) if link.facts.api_level >= VIBRATOR_MANAGER_FROM => {
                command(link, &["cmd", "vibrator_manager", "synced", "oneshot", &length]).await.map(drop)
            }
            Way::Adb(link) => command(link, &["cmd", "vibrator", "vibrate", &length]).await.map(drop),
            Way::Termux(api) => api.act(&["termux-vibrate", "-d", &length], "", QUICK).await,
        }
    }

    pub async fn notify(&self, way: &Way, title: &str, text: &str) -> Result<()> {
        let title = if title.is_empty() { "phoned" } else { title };
        match way {
            Way::Adb(link) => {
                // Options end at the tag, and one notification would replace another of the same tag.
                let tag = format!("phoned-{}", random_hex(4));
                command(link, &["cmd", "notification", "post", "-t", title, &tag, text]).await.map(drop)
            }
            // Joined to its option, since others of this command's options run shell code.
            Way::Termux(api) => api.act(&["termux-notification", &format!("--title={title}")], text, QUICK).await,
        }
    }
}
