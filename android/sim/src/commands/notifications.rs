//! `cmd notification` and `dumpsys notification`. The service prints its errors on stdout, and most of them exit 0.

use phoned_wire::frame::PACKAGE;

use super::users;
use crate::phone::Phone;
use crate::phone::notifications::{Record, SHELL};
use crate::shell::{Shell, Status};

pub fn run(shell: &Shell, arguments: &[&str]) -> Status {
    match arguments {
        ["post", "-t" | "--title", title, tag, text] => post(shell, title, tag, text),
        ["post", tag, text] if !tag.starts_with('-') => post(shell, "", tag, text),
        ["post", ..] => shell.say("usage: cmd notification post [-t TITLE] TAG TEXT"),
        ["list"] => {
            let keys =
                Vec::from_iter(shell.device.phone().notifications.showing.iter().map(|it| it.content.key.clone()));
            keys.iter().fold(0, |_, key| shell.say(key))
        }
        [verb @ ("allow_listener" | "disallow_listener"), rest @ ..] => switch_listener(shell, verb, rest),
        _ => shell.fail(255, "Unknown command"),
    }
}

fn post(shell: &Shell, title: &str, tag: &str, text: &str) -> Status {
    shell.device.update(|phone| {
        phone.hardware.posted.push([title.to_owned(), text.to_owned()]);
        phone.post_notification(Record::plain(SHELL, tag, title, text));
    });
    shell.say("posting:\n  Notification(channel=shell_cmd)")
}

/// It says nothing when it works, and nothing of a component that does not exist.
fn switch_listener(shell: &Shell, verb: &str, arguments: &[&str]) -> Status {
    let thrown = |message: String| shell.say(format_args!("Error occurred. Check logcat for details. {message}"));
    let [component, rest @ ..] = arguments else { return thrown(format!("Argument expected after \"{verb}\"")) };
    let Some((package, class)) = component.split_once('/').filter(|(_, class)| !class.is_empty()) else {
        shell.say("Invalid listener - must be a ComponentName");
        return 255;
    };
    if let Some(user) = rest.first() {
        match user.parse::<i32>() {
            Err(_) => return thrown(format!("For input string: \"{user}\"")),
            // What is changed for another user does not show here.
            Ok(user) if u32::try_from(user) != Ok(users::current(shell)) => return 0,
            Ok(_) => {}
        }
    }
    let in_full = format!("{package}/{}{class}", if class.starts_with('.') { package } else { "" });
    let is_allowed = verb == "allow_listener";
    shell.device.update(|phone| {
        phone.allow_listener(&in_full, is_allowed);
        if is_allowed && package != PACKAGE {
            phone.hardware.granted.push((*component).to_owned());
        }
    });
    0
}

pub fn dump(phone: &Phone, redacted: bool) -> String {
    let record = |record: &Record| {
        let [title, text] = [&record.content.title, &record.content.text]
            .map(|text| if redacted { format!("[length={}]", text.len()) } else { format!("({text})") });
        format!(
            "    NotificationRecord(0x0a1b2c3d: {})\n      extras={{\n        android.title=String {title}\n        \
             android.text=String {text}\n      }}\n",
            record.heading()
        )
    };
    let records: String = phone.notifications.showing.iter().map(record).collect();
    format!("Current Notification Manager state:\n  Notification List:\n{records}  mScreenOn={}", phone.screen_on)
}
