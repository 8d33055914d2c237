//! `input`: touches, keys and text.

use std::sync::atomic::Ordering;
use std::time::Duration;

use phoned_wire::Point;
use tokio::time::Instant;

use super::{Arguments, api, exception};
use crate::gesture::Stroke;
use crate::phone::keys::{Key, has_keys_for};
use crate::phone::log::Via;
use crate::phone::touch::LONG_PRESS;
use crate::phone::{MAIN_DISPLAY, Phone};
use crate::shell::{Shell, Status};

const SOURCES: [&str; 7] = ["touchscreen", "touchpad", "keyboard", "mouse", "stylus", "dpad", "gamepad"];
const DEFAULT_SWIPE: Duration = Duration::from_millis(300);
const NULL_EVENTS: &str = "java.lang.NullPointerException: Attempt to get length of null array";

pub async fn run(shell: &Shell, mut arguments: &[&str]) -> Status {
    if let [source, rest @ ..] = arguments
        && SOURCES.contains(source)
    {
        arguments = rest;
    }
    let mut display = MAIN_DISPLAY;
    if let ["-d", id, rest @ ..] = arguments {
        // Android drops what is sent to a display that is not there.
        (display, arguments) = (id.parse().unwrap_or(u32::MAX), rest);
    }
    let api = api(shell);
    let (command, arguments) = match arguments {
        [command @ ("tap" | "swipe" | "draganddrop" | "motionevent" | "keyevent" | "text"), rest @ ..] => {
            (*command, rest)
        }
        ["keycombination", rest @ ..] if api >= 31 => ("keycombination", rest),
        [unknown, ..] => return shell.say(format_args!("Unknown command: {unknown}")),
        [] => return shell.say("Usage: input [<source>] [-d DISPLAY_ID] <command> [<arg>...]"),
    };
    let blocked = shell.device.phone().faults.inject_blocked;
    let result = if blocked { Err(injection_denied(api)) } else { inject(shell, display, command, arguments).await };
    match result {
        Ok(()) if shell.device.drops_link_after_input() && !shell.ignores_hangup.load(Ordering::Relaxed) => {
            std::future::pending().await
        }
        Ok(()) => 0,
        // On Android 11 `input` is a Java program of its own.
        Err(thrown) if api == 30 => {
            shell.fail(1, format_args!("{thrown}\n\tat com.android.commands.input.Input.main(Input.java:71)"))
        }
        Err(thrown) => exception(shell, command, thrown),
    }
}

fn injection_denied(api: u32) -> String {
    let reason = match api {
        ..34 => "Injecting to another application requires INJECT_EVENTS permission",
        _ => "Injecting input events requires the caller to have the INJECT_EVENTS permission.",
    };
    format!("java.lang.SecurityException: {reason}")
}

/// An error is the exception that Android throws.
async fn inject(shell: &Shell, display: u32, command: &str, arguments: &[&str]) -> Result<(), String> {
    let device = &shell.device;
    let invalid = || format!("java.lang.IllegalArgumentException: Invalid arguments for command: {command}");
    match (command, arguments) {
        ("tap", [x, y, ..]) => {
            _ = device.stroke(display, Stroke::tap(point(x, y).ok_or_else(invalid)?), Via::Adb).await
        }
        ("swipe" | "draganddrop", [x1, y1, x2, y2, rest @ ..]) => {
            let (from, to) = point(x1, y1).zip(point(x2, y2)).ok_or_else(invalid)?;
            let millis = rest.first().map(|text| text.parse::<i32>()).transpose().map_err(|_| invalid())?;
            let total =
                millis.and_then(|millis| u64::try_from(millis).ok()).map_or(DEFAULT_SWIPE, Duration::from_millis);
            let hold = if command == "draganddrop" { LONG_PRESS } else { Duration::ZERO };
            device.stroke(display, Stroke::straight(from, to, hold, total.saturating_sub(hold)), Via::Adb).await;
        }
        ("motionevent", [action, x, y, ..]) => {
            let point = point(x, y).ok_or_else(invalid)?;
            let sent = device.update_on(display, |phone| motion_event(phone, &action.to_uppercase(), point));
            sent.unwrap_or(Some(())).ok_or_else(invalid)?;
        }
        ("keyevent", [_, ..]) => {
            for key in Arguments::parse(arguments, &["--duration"]).operands.into_iter().filter_map(Key::parse) {
                device.update_on(display, |phone| phone.press(key, Via::Adb));
            }
        }
        ("keycombination", _) => {
            let keys: Option<Vec<_>> =
                Arguments::parse(arguments, &["-t"]).operands.into_iter().map(Key::parse).collect();
            let keys = keys.filter(|keys| keys.len() >= 2).ok_or_else(invalid)?;
            device.update_on(display, |phone| phone.press_together(&keys, Via::Adb));
        }
        // Only the first argument is typed, and only if the virtual key map has all of it.
        ("text", [text, ..]) => {
            if !has_keys_for(text) {
                return Err(NULL_EVENTS.to_owned());
            }
            device.update_on(display, |phone| phone.type_keys(&text.replace("%s", " ")));
        }
        _ => return Err(invalid()),
    }
    Ok(())
}

fn motion_event(phone: &mut Phone, action: &str, point: Point) -> Option<()> {
    let at = phone.touch_landed().map(|landed| landed.elapsed()).unwrap_or_default();
    match action {
        "DOWN" => phone.touch_down(point, Via::Adb, Instant::now()),
        "MOVE" => phone.touch_move(point, at),
        "UP" => phone.touch_up(point, at),
        "CANCEL" if phone.identity.api >= 31 => phone.cancel_touch(),
        _ => return None,
    }
    Some(())
}

fn point(x: &str, y: &str) -> Option<Point> {
    let coordinate = |text: &str| text.parse::<f32>().ok().map(|value| value.clamp(-1e6, 1e6).floor() as i32);
    Some(Point::new(coordinate(x)?, coordinate(y)?))
}
