//! Input as lines for Android's `input` command.

use std::time::Duration;

use phoned_proto::v1::Key;
use phoned_proto::{Error, Reason, Result};

use super::{Link, Output, expiry, shell};
use crate::device::Gesture;
use crate::device::permit::SendCheck;

pub(super) const DEADLINE: Duration = Duration::from_secs(25);
/// Short enough that a lapse or a Pause stops a long text soon.
const TEXT_CHUNK_CHARS: usize = 60;
const KEYS_PER_LINE: usize = 100;

pub async fn send(link: &Link, check: &SendCheck, line: &str) -> Result<()> {
    expiry::send(link, check, line, DEADLINE, verdict).await
}

/// `input` says nothing when it works.
pub(super) fn verdict(output: Output) -> Result<()> {
    let said = output.text();
    if said.contains("INJECT_EVENTS") {
        return Err(Error::new(
            Reason::BlockedByPhone,
            "the phone does not let adb inject input (INJECT_EVENTS)",
            "in Developer options turn on \"USB debugging (Security settings)\", then reboot the phone",
        ));
    }
    if output.code != 0 || said.contains("Exception") || said.contains("Error:") {
        let message = format!("the phone refused the input: {}", output.excerpt());
        return Err(Error::new(Reason::PhoneFailed, message, "read the screen before trying again"));
    }
    Ok(())
}

pub fn gesture(gesture: Gesture) -> String {
    let Gesture { from, to, hold, travel } = gesture;
    let path = format!("{} {} {} {}", from.x, from.y, to.x, to.y);
    match (from == to, hold > Gesture::TAP_HOLD) {
        (true, false) => format!("input tap {} {}", from.x, from.y),
        (true, true) => format!("input swipe {path} {}", hold.as_millis()),
        (false, false) => format!("input swipe {path} {}", travel.as_millis()),
        // Its own long press counts against the duration.
        (false, true) => format!("input draganddrop {path} {}", (hold + travel).as_millis()),
    }
}

pub fn key(key: Key) -> String {
    let code = match key {
        Key::Notifications => return "cmd statusbar expand-notifications".to_owned(),
        Key::QuickSettings => return "cmd statusbar expand-settings".to_owned(),
        // On a secure lock this only brings up the prompt.
        Key::Wake => return "input keyevent KEYCODE_WAKEUP; wm dismiss-keyguard".to_owned(),
        Key::Unspecified => "UNKNOWN",
        Key::Back | Key::HideKeyboard => "BACK",
        Key::Home => "HOME",
        Key::Recents => "APP_SWITCH",
        Key::Enter => "ENTER",
        Key::Lock => "SLEEP",
        Key::Tab => "TAB",
        Key::Backspace => "DEL",
        Key::Escape => "ESCAPE",
        Key::Up => "DPAD_UP",
        Key::Down => "DPAD_DOWN",
        Key::Left => "DPAD_LEFT",
        Key::Right => "DPAD_RIGHT",
        Key::VolumeUp => "VOLUME_UP",
        Key::VolumeDown => "VOLUME_DOWN",
        Key::VolumeMute => "VOLUME_MUTE",
        Key::PlayPause => "MEDIA_PLAY_PAUSE",
        Key::NextTrack => "MEDIA_NEXT",
        Key::PreviousTrack => "MEDIA_PREVIOUS",
        Key::Menu => "MENU",
    };
    format!("input keyevent KEYCODE_{code}")
}

/// `input text` fails on most other characters, and types a line break as Enter, which may send a message.
pub fn check_typable(text: &str) -> Result<()> {
    match text.chars().position(|character| !matches!(character, ' '..='~')) {
        None => Ok(()),
        Some(index) => Err(Error::new(
            Reason::CompanionRequired,
            format!("adb can type only printable ASCII, and character {} is not; nothing was typed", index + 1),
            "install the companion with `phonectl setup`",
        )),
    }
}

/// `input text` turns `%s` into a space and has no escape for it, so the text is split between those two.
pub fn text(text: &str) -> Result<Vec<String>> {
    check_typable(text)?;
    let mut chunks: Vec<String> = Vec::new();
    for character in text.chars() {
        match chunks.last_mut() {
            Some(chunk) if chunk.len() < TEXT_CHUNK_CHARS && !(character == 's' && chunk.ends_with('%')) => {
                chunk.push(character)
            }
            _ => chunks.push(character.into()),
        }
    }
    chunks.iter().map(|chunk| shell::line(["input", "text", chunk])).collect()
}

/// Ctrl takes effect only from Android 13. Before that, End reaches only the end of the cursor's line.
pub fn move_to_end(api_level: u32, lines: usize) -> String {
    if api_level >= 33 && lines > 1 {
        "input keycombination KEYCODE_CTRL_LEFT KEYCODE_MOVE_END".to_owned()
    } else {
        "input keyevent KEYCODE_MOVE_END".to_owned()
    }
}

/// Empties a field that holds `characters`, wherever its cursor is.
pub fn clear(api_level: u32, characters: usize) -> Vec<String> {
    if characters == 0 {
        return Vec::new();
    }
    if api_level >= 33 {
        return vec!["input keycombination KEYCODE_CTRL_LEFT KEYCODE_A".to_owned(), key(Key::Backspace)];
    }
    let keys = [vec!["KEYCODE_FORWARD_DEL"; characters], vec!["KEYCODE_DEL"; characters]].concat();
    keys.chunks(KEYS_PER_LINE).map(|keys| format!("input keyevent {}", keys.join(" "))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percent_s_is_split_and_a_line_break_is_refused() {
        assert_eq!(text("100%s").unwrap(), ["input text '100%'", "input text s"]);
        assert_eq!(text("a\nb").unwrap_err().reason, Reason::CompanionRequired);
        assert_eq!(text("").unwrap(), [""; 0]);
    }
}
