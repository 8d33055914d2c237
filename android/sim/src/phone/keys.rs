//! Key presses and typed text.

use super::log::Via;
use super::{MAIN_DISPLAY, Phone};

const MAX_VOLUME: u8 = 15;
/// Digits and letters are left out: their codes run on from `0` and from `A`.
const NAMED_KEYS: [(u32, &str); 39] = [
    (3, "HOME"),
    (4, "BACK"),
    (5, "CALL"),
    (6, "ENDCALL"),
    (19, "DPAD_UP"),
    (20, "DPAD_DOWN"),
    (21, "DPAD_LEFT"),
    (22, "DPAD_RIGHT"),
    (23, "DPAD_CENTER"),
    (24, "VOLUME_UP"),
    (25, "VOLUME_DOWN"),
    (26, "POWER"),
    (27, "CAMERA"),
    (59, "SHIFT_LEFT"),
    (61, "TAB"),
    (62, "SPACE"),
    (66, "ENTER"),
    (67, "DEL"),
    (82, "MENU"),
    (83, "NOTIFICATION"),
    (84, "SEARCH"),
    (85, "MEDIA_PLAY_PAUSE"),
    (86, "MEDIA_STOP"),
    (87, "MEDIA_NEXT"),
    (88, "MEDIA_PREVIOUS"),
    (92, "PAGE_UP"),
    (93, "PAGE_DOWN"),
    (111, "ESCAPE"),
    (112, "FORWARD_DEL"),
    (113, "CTRL_LEFT"),
    (114, "CTRL_RIGHT"),
    (122, "MOVE_HOME"),
    (123, "MOVE_END"),
    (160, "NUMPAD_ENTER"),
    (164, "VOLUME_MUTE"),
    (187, "APP_SWITCH"),
    (223, "SLEEP"),
    (224, "WAKEUP"),
    (279, "PASTE"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    /// Android's name without `KEYCODE_`.
    Named(&'static str),
    /// A digit or a capital letter.
    Character(char),
}

impl Key {
    /// Takes a code, or a name with or without `KEYCODE_`. As on Android, a bare `7` is the code and not the digit.
    pub fn parse(word: &str) -> Option<Self> {
        let characters = (7..).zip('0'..='9').chain((29..).zip('A'..='Z'));
        let named = NAMED_KEYS.into_iter().map(|(code, name)| (code, Self::Named(name)));
        let mut keys = named.chain(characters.map(|(code, character)| (code, Self::Character(character))));
        let name = word.strip_prefix("KEYCODE_").unwrap_or(word);
        let found = match word.parse::<u32>() {
            Ok(number) => keys.find(|(code, _)| *code == number),
            Err(_) => keys.find(|(_, key)| key.name() == name),
        };
        found.map(|(_, key)| key)
    }

    /// The system takes these before any window, and acts on the main display whichever one they were sent to.
    fn is_global(self) -> bool {
        let Self::Named(name) = self else { return false };
        ["HOME", "APP_SWITCH", "NOTIFICATION", "POWER", "SLEEP", "WAKEUP"].contains(&name) || name.starts_with("VOLUME")
    }

    pub(super) fn name(self) -> String {
        match self {
            Self::Named(name) => name.to_owned(),
            Self::Character(character) => character.to_string(),
        }
    }
}

/// Whether the virtual key map has all of `text`.
pub fn has_keys_for(text: &str) -> bool {
    text.chars().all(|character| matches!(character, ' '..='~' | '\n' | '\t'))
}

impl Phone {
    /// Whether keys get through to the app in front.
    fn app_takes_keys(&self) -> bool {
        !self.locked && !self.screen.shade_open && self.screen.replay.is_none()
    }

    fn key_target(&self) -> String {
        self.screen.scene.active_window().map(|window| window.package.clone()).unwrap_or_default()
    }

    fn log_key(&mut self, name: &str, via: Via) {
        let package = self.key_target();
        self.log.key(name, &package, via);
    }

    pub fn press(&mut self, key: Key, via: Via) {
        if key.is_global() && !self.screen.is_main() {
            self.on(MAIN_DISPLAY, |phone| phone.press(key, via));
        } else if !self.is_blank() && !self.press_in_talk(key, via) {
            self.log_key(&key.name(), via);
            self.apply_key(key);
        }
    }

    /// Before Android 13 a combination carries no modifier state, so Ctrl+A types an `a`.
    pub fn press_together(&mut self, keys: &[Key], via: Via) {
        let name = keys.iter().map(|key| key.name()).collect::<Vec<_>>().join("+");
        if self.is_blank() {
            return;
        }
        if self.talk_draft().is_some() {
            return self.log.overlay_text("key", &name, via);
        }
        self.log_key(&name, via);
        match keys {
            [Key::Named("CTRL_LEFT" | "CTRL_RIGHT"), key] if self.identity.api >= 33 => match key {
                Key::Character('A') if self.app_takes_keys() => self.app_mut().select_all(),
                Key::Named("MOVE_END") => self.apply_key(*key),
                Key::Character('V') => self.apply_key(Key::Named("PASTE")),
                _ => {}
            },
            _ => {
                for key in keys {
                    let display = if key.is_global() { MAIN_DISPLAY } else { self.screen.id };
                    self.on(display, |phone| phone.apply_key(*key));
                }
            }
        }
    }

    /// Types at the cursor. With no field in focus the text reaches the app and is lost.
    pub fn type_text(&mut self, text: &str, via: Via) {
        self.timers.note_activity();
        if self.is_blank() || self.type_in_talk(text, via) {
            return;
        }
        let package = self.key_target();
        self.log.text(text, &package, via);
        match via {
            _ if !self.app_takes_keys() => {}
            Via::Companion => self.app_mut().insert(text),
            // Keys come one at a time, so focus can move between them.
            Via::Adb | Via::Finger => text.chars().for_each(|key| self.app_mut().insert(&key.to_string())),
        }
    }

    /// Injects the keys that type `text`. A line break and a tab arrive as the Enter and Tab keys.
    pub fn type_keys(&mut self, text: &str) {
        for run in text.split_inclusive(['\n', '\t']) {
            let plain = run.trim_end_matches(['\n', '\t']);
            if !plain.is_empty() {
                self.type_text(plain, Via::Adb);
            }
            if plain != run {
                self.press(Key::Named(if run.ends_with('\n') { "ENTER" } else { "TAB" }), Via::Adb);
            }
        }
    }

    /// Replaces the focused field's text, or adds to its end.
    pub fn set_text(&mut self, text: &str, append: bool, via: Via) {
        self.app_mut().select(if append { usize::MAX } else { 0 }..usize::MAX);
        self.type_text(text, via);
    }

    pub(super) fn apply_key(&mut self, key: Key) {
        self.timers.note_activity();
        match key {
            Key::Named("SLEEP") => self.sleep(),
            Key::Named("POWER") if self.screen_on => self.sleep(),
            Key::Named("POWER" | "WAKEUP") => self.wake(),
            Key::Named("VOLUME_UP") => self.volume = MAX_VOLUME.min(self.volume + 1),
            Key::Named("VOLUME_DOWN") => self.volume = self.volume.saturating_sub(1),
            Key::Named("VOLUME_MUTE") => self.volume = 0,
            _ if self.locked || self.screen.replay.is_some() => {}
            Key::Named("HOME") => self.go_home(),
            Key::Named("BACK") => self.go_back(),
            Key::Named("APP_SWITCH") => self.show_recents(),
            Key::Named("NOTIFICATION") => self.set_shade(true),
            Key::Named("ESCAPE")
                if self.screen.shade_open || self.screen.keyboard_up || self.app().dialog.is_some() =>
            {
                self.go_back()
            }
            _ if self.screen.shade_open => {}
            Key::Named("ENTER" | "NUMPAD_ENTER")
                if self.app().focus.as_ref().is_some_and(|focus| focus.field.multi_line) =>
            {
                self.app_mut().insert("\n");
            }
            Key::Named("ENTER" | "NUMPAD_ENTER") if self.app().focus.is_some() => {
                self.screen.keyboard_due = None;
                self.app_mut().count("editor_actions");
                let effects = self.app().focus.as_ref().map_or(&[][..], |focus| &focus.field.enter);
                self.screen.keyboard_up &= !effects.is_empty();
                self.run_effects(self.screen.foreground, effects, "");
            }
            _ => self.edit_with(key),
        }
    }

    fn edit_with(&mut self, key: Key) {
        let app = &mut self.apps[self.screen.foreground];
        match key {
            Key::Character(character) => app.insert(&character.to_lowercase().to_string()),
            Key::Named("SPACE") => app.insert(" "),
            Key::Named("PASTE") => app.insert(&self.clipboard),
            Key::Named("DEL") => app.delete(false),
            Key::Named("FORWARD_DEL") => app.delete(true),
            Key::Named("DPAD_LEFT") => app.move_cursor(-1),
            Key::Named("DPAD_RIGHT") => app.move_cursor(1),
            Key::Named("MOVE_HOME") => app.move_cursor(isize::MIN),
            Key::Named("MOVE_END") => app.move_cursor(isize::MAX),
            Key::Named("TAB") if app.dialog.is_none() => app.focus_next(),
            Key::Named(_) => {}
        }
    }
}
