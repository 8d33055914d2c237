//! Photos, recordings and speaking, which only Termux:API reaches.

use std::os::unix::fs::DirBuilderExt;
use std::time::{Duration, SystemTime};

use phoned_proto::{Error, Reason, Result};

use super::Android;
use crate::device::HardwareOutcome;
use crate::device::android::termux_api::{self, QUICK, TermuxApi};
use crate::device::android::termux_home::TermuxHome;
use crate::store::random_hex;

const PHOTO_DEADLINE: Duration = Duration::from_secs(30);
/// Slower than any voice reads.
const SPEECH_PER_CHARACTER: Duration = Duration::from_millis(200);
const RECORDER: &str = "termux-microphone-record";
pub const OPEN_TERMUX: &str = "ask the owner to open Termux once; it may then stay in the background";

impl Android {
    /// Android keeps the camera and the microphone from an app that was started in the background, until it has been on
    /// the screen. It gives a recorder silence and no error, so this has to be known beforehand.
    pub fn check_capture(&self) -> Result<()> {
        if !self.termux.as_ref().is_some_and(TermuxHome::is_unopened_since_boot) {
            return Ok(());
        }
        let message = "Termux was started at boot and not opened since, so Android denies it the camera and microphone";
        Err(Error::new(Reason::BlockedByPhone, message, OPEN_TERMUX))
    }

    pub async fn photo(&self, api: &TermuxApi, camera: u32) -> Result<HardwareOutcome> {
        let path = new_path(api, "photo", "jpg")?;
        api.act(&["termux-camera-photo", "-c", &camera.to_string(), &path], "", PHOTO_DEADLINE).await?;
        captured("termux-camera-photo", path)
    }

    pub async fn record(&self, api: &TermuxApi, seconds: u32) -> Result<HardwareOutcome> {
        let path = new_path(api, "audio", "m4a")?;
        // The command returns at once and the app records on, so Pause has to stop it by another.
        let stop = api.on_drop(&[RECORDER, "-q"]);
        let said = api.run(&[RECORDER, "-f", &path, "-l", &seconds.to_string()], "", QUICK).await?;
        if !said.contains("Recording started") {
            // Any recording that is under way is somebody else's.
            stop.forget();
            return termux_api::check(RECORDER, &said).and(Err(termux_api::failed(RECORDER, &said)));
        }
        tokio::time::sleep(Duration::from_secs(seconds.into())).await;
        stop.run().await?;
        captured(RECORDER, path)
    }

    pub async fn speak(&self, api: &TermuxApi, text: &str, language: &str) -> Result<()> {
        let mut words = vec!["termux-tts-speak"];
        let mut parts = language.split(['-', '_']).filter(|part| !part.is_empty());
        words.extend(["-l", "-n"].into_iter().zip(&mut parts).flat_map(<[&str; 2]>::from));
        api.act(&words, text, QUICK + SPEECH_PER_CHARACTER * text.chars().count() as u32).await
    }
}

/// In Termux's home, which other apps cannot read.
fn new_path(api: &TermuxApi, kind: &str, extension: &str) -> Result<String> {
    let folder = api.home.join("captures");
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(Error::internal)?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    Ok(format!("{}/{kind}-{now}-{}.{extension}", folder.display(), random_hex(2)))
}

/// A camera that is denied, busy or absent leaves no file, and Termux:API says nothing.
fn captured(name: &str, path: String) -> Result<HardwareOutcome> {
    match std::fs::metadata(&path).map(|file| file.len()) {
        Ok(size @ 1..) => Ok(HardwareOutcome { path, size, ..HardwareOutcome::default() }),
        _ => {
            let _ = std::fs::remove_file(&path);
            let why = "it saved nothing: Android denies this to a Termux that was started in the background, \
                or the device is absent, switched off or in use";
            Err(Error { hint: OPEN_TERMUX.to_owned(), ..termux_api::failed(name, why) })
        }
    }
}
