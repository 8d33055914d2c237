//! The display process: it holds the background display, starts apps on it and injects into it, as the shell user.

use std::sync::Arc;
use std::time::Duration;

use phoned_wire::background::{DisplayKey, FROM_API, Keystroke, Said};
use phoned_wire::frame::{Call, Failure, Outcome, ReaderGreeting};

use super::calls::{self, DONE, done_or_failed, failed};
use super::session::Role;
use super::shell_process::Listener;
use crate::device::Device;
use crate::phone::Phone;
use crate::phone::keys::{Key, has_keys_for};
use crate::phone::log::Via;
use crate::shell::{Shell, Status};

const MAX_KEYS: usize = 256;
const KILLED: Status = 137;
/// How long an earlier process, whose daemon has hung up, is given to notice that.
const HANDOVER_PATIENCE: Duration = Duration::from_secs(2);

/// A signal drops the process's future, and with it this, which takes the display as a death does.
struct HeldDisplay<'a>(&'a Device, u32);

impl Drop for HeldDisplay<'_> {
    fn drop(&mut self) {
        self.0.update(|phone| phone.has_background(self.1) && phone.kill_display());
    }
}

pub async fn run(shell: &Shell) -> Status {
    let device = &shell.device;
    let say = |said: Said| shell.write(said.line().as_bytes());
    let refuse = |why: &str| {
        say(Said::Refused { why: why.to_owned() });
        1
    };
    if let Some(why) = obstacle(&device.phone()) {
        return refuse(why);
    }
    let Ok(listener) = Listener::bind(device).await else { return refuse("it cannot listen") };
    let _ = tokio::time::timeout(HANDOVER_PATIENCE, device.until(|phone| phone.background.is_none())).await;
    let Some((display, end)) = device.update(Phone::create_display) else {
        return refuse("another process holds a background display");
    };
    let _held = HeldDisplay(device, display);
    let ReaderGreeting { port, token } = listener.greeting.clone();
    say(Said::Ready { port, token, display });
    tokio::select! {
        biased;
        end = end => end.map_or(KILLED, |last_words| {
            last_words.into_iter().for_each(say);
            0
        }),
        () = listener.serve_one(Role::Display(display)) => {
            device.update(|phone| phone.close_display(None));
            0
        }
    }
}

fn obstacle(phone: &Phone) -> Option<&'static str> {
    if phone.identity.api < FROM_API {
        Some("before Android 14 a second display takes the owner's focus and keyboard")
    } else if phone.faults.trusted_display_denied {
        Some("the shell user lacks the permission ADD_TRUSTED_DISPLAY")
    } else if phone.faults.display_drops_no_steal {
        Some("Android dropped the flag STEAL_TOP_FOCUS_DISABLED, so the display would take the owner's focus")
    } else {
        None
    }
}

/// The call has been admitted.
pub async fn perform(device: &Arc<Device>, display: u32, call: Call) -> Outcome {
    match call {
        Call::Gesture { from, to, hold_ms, move_ms } => {
            calls::straight_gesture(device, display, [from, to], [hold_ms, move_ms], Via::Adb).await
        }
        Call::PlanStart(destination) => {
            device.phone().plan_start(&destination).map_or_else(|(code, why)| failed(code, why), Outcome::Plan)
        }
        Call::Start { destination, may_borrow } => {
            done_or_failed(device.update(|phone| phone.start_in_background(&destination, may_borrow)))
        }
        Call::CloseApp { package } => {
            device.update(|phone| phone.close_in_background(&package));
            DONE
        }
        Call::OpenTestScreen {} => {
            device.update(Phone::open_background_test_screen);
            DONE
        }
        Call::Keys { keys } => {
            let can_press = |key: &Keystroke| !matches!(key, Keystroke::Text(text) if !has_keys_for(text));
            if keys.len() > MAX_KEYS || !keys.iter().all(can_press) {
                return failed(Failure::BadRequest, "it takes up to 256 keys, and text that the key map has");
            }
            for key in &keys {
                device.update_on(display, |phone| press(phone, key));
            }
            DONE
        }
        Call::HandOver {} => done_or_failed(device.update(Phone::hand_over)),
        _ => failed(Failure::Unsupported, "the display process does not serve this call"),
    }
}

fn press(phone: &mut Phone, keystroke: &Keystroke) {
    const CTRL: Key = Key::Named("CTRL_LEFT");
    let name = match keystroke {
        Keystroke::Text(text) => return phone.type_keys(text),
        Keystroke::Key(key) => match key {
            DisplayKey::SelectAll => return phone.press_together(&[CTRL, Key::Character('A')], Via::Adb),
            DisplayKey::MoveToEnd => return phone.press_together(&[CTRL, Key::Named("MOVE_END")], Via::Adb),
            DisplayKey::Back => "BACK",
            DisplayKey::Enter => "ENTER",
            DisplayKey::Tab => "TAB",
            DisplayKey::Backspace => "DEL",
            DisplayKey::Up => "DPAD_UP",
            DisplayKey::Down => "DPAD_DOWN",
            DisplayKey::Left => "DPAD_LEFT",
            DisplayKey::Right => "DPAD_RIGHT",
            DisplayKey::Menu => "MENU",
        },
    };
    phone.press(Key::Named(name), Via::Adb);
}
