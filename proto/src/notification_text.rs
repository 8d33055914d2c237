//! Notifications as text, for a terminal. All that an app or a sender wrote is quoted, so none of it can pass
//! for a key, another message or a remark.

use jiff::Timestamp;

use crate::text::{one_line, quoted};
use crate::time_zone;
use crate::v1::{Notification, NotificationAction, NotificationFilter};

impl Notification {
    /// Its key, time, app and title on one line, and the rest indented under that.
    pub fn to_text(&self) -> String {
        let time = self.time.parse::<Timestamp>().map(|time| time_zone::local().to_datetime(time).strftime("%F %R"));
        let head = [
            self.key.clone(),
            time.map(|time| time.to_string()).unwrap_or_default(),
            one_line(&self.package),
            quoted(&self.title),
            if self.ongoing { "(ongoing)" } else { "" }.to_owned(),
            if self.summary { "(summary)" } else { "" }.to_owned(),
        ];
        let mut lines = vec![head.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")];
        lines.extend((self.messages.is_empty() && !self.text.is_empty()).then(|| quoted(&self.text)));
        lines.extend(self.messages.iter().map(|message| {
            let sender = if message.own { "this phone".to_owned() } else { quoted(&message.sender) };
            format!("{sender}: {}", quoted(&message.text))
        }));
        let actions = Vec::from_iter(self.actions.iter().map(|action| self.describe(action)));
        lines.extend((!actions.is_empty()).then(|| format!("actions: {}", actions.join(", "))));
        lines.join("\n  ")
    }

    fn describe(&self, action: &NotificationAction) -> String {
        let remarks = [
            action.takes_text.then(|| format!("replies to {}", quoted(&self.recipient))),
            action.takes_screen.then(|| "takes the screen".to_owned()),
            action.needs_unlock.then(|| "needs an unlocked phone".to_owned()),
        ];
        match remarks.into_iter().flatten().collect::<Vec<_>>().join("; ") {
            remarks if remarks.is_empty() => quoted(&action.title),
            remarks => format!("{} ({remarks})", quoted(&action.title)),
        }
    }
}

impl NotificationFilter {
    /// Such as `notifications of com.example.chat from "Ada"`.
    pub fn to_text(&self) -> String {
        let parts = [
            (!self.apps.is_empty()).then(|| format!(" of {}", one_line(&self.apps.join(", ")))),
            (!self.sender.is_empty()).then(|| format!(" from {}", quoted(&self.sender))),
            (!self.pattern.is_empty()).then(|| format!(" that match {}", quoted(&self.pattern))),
        ];
        match parts.into_iter().flatten().collect::<String>() {
            parts if parts.is_empty() => "all notifications".to_owned(),
            parts => format!("notifications{parts}"),
        }
    }
}
