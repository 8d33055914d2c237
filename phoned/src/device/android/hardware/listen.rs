//! Speech to text. Termux:API prints nothing both for silence and for a failure, and tells them apart only in its log.

use std::time::{Duration, SystemTime};

use phoned_proto::{Error, Result};

use super::capture::OPEN_TERMUX;
use crate::device::android::termux_api::{self, QUICK, TermuxApi};

const NAME: &str = "termux-speech-to-text";
const DEADLINE: Duration = Duration::from_secs(60);

/// Empty if nobody spoke.
pub async fn listen(api: &TermuxApi) -> Result<String> {
    let began = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let said = api.run(&[NAME], "", DEADLINE).await?;
    termux_api::check(NAME, &said)?;
    if let Some(heard) = said.lines().map(str::trim).rfind(|line| !line.is_empty()) {
        return Ok(heard.to_owned());
    }
    // `SpeechRecognizer`'s codes. Termux:API logs four of them by name.
    let (why, hint) = match logged_error(api, began).await.as_deref() {
        Some("7" | "ERROR_SPEECH_TIMEOUT") => return Ok(String::new()),
        Some("1" | "2" | "4" | "11") => {
            ("the recogniser cannot reach its server over the network", "check the connection")
        }
        Some("3" | "ERROR_INSUFFICIENT_PERMISSIONS") => ("the recogniser was denied the microphone", OPEN_TERMUX),
        Some("10" | "ERROR_RECOGNIZER_BUSY") => ("the recogniser is busy", "try again shortly"),
        Some(code) => (&*format!("the recogniser gave error {code}"), "check the phone's voice input in Settings"),
        None => ("no words came, and it does not say whether the recogniser worked", "try again, or use record_audio"),
    };
    Err(Error { hint: hint.to_owned(), ..termux_api::failed(NAME, why) })
}

/// An app may read the log of its own user id, which Termux shares with Termux:API.
async fn logged_error(api: &TermuxApi, since: Duration) -> Option<String> {
    let since = format!("{}.{:03}", since.as_secs(), since.subsec_millis());
    let log = api.run(&["logcat", "-d", "-T", &since, "-e", "RecognitionListener#onError"], "", QUICK).await.ok()?;
    Some(log.rsplit_once("RecognitionListener#onError(")?.1.split_once(')')?.0.to_owned())
}
