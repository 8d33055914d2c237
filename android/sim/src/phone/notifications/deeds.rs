//! Replying to, pressing, opening and dismissing a notification, and what its app does then.

use phoned_wire::frame::{Failure, PACKAGE};
use phoned_wire::notifications::{Deed, Message, Notification, Use};
use serde::Serialize;

use super::{MESSAGES, Record};
use crate::phone::log::Via;
use crate::phone::{Phone, clock};

type Refusal = (Failure, &'static str);

const CHANGED: Refusal = (Failure::WindowChanged, "the notification has changed");

#[derive(Serialize)]
pub struct Used {
    package: String,
    tag: String,
    did: &'static str,
    /// The reply, or the title of the action that was pressed.
    text: String,
}

/// What a deed that may be done asks of the phone.
struct Needs {
    screen: bool,
    unlock: bool,
}

impl Phone {
    pub fn use_notification(&mut self, asked: &Use) -> Result<(), Refusal> {
        if !self.is_listener_bound() {
            return Err((Failure::Unsupported, "the notification listener is off"));
        }
        let is_it = |record: &&Record| record.content.key == asked.key && record.content.package != PACKAGE;
        let record = self.notifications.showing.iter().find(is_it).cloned();
        let record = record.ok_or((Failure::NotFound, "the notification has gone"))?;
        let needs = check(&record.content, asked)?;
        if self.locked && (needs.screen || needs.unlock) {
            return Err((Failure::Locked, "that needs the phone unlocked"));
        }

        let (package, tag) = (record.content.package.clone(), record.tag.clone());
        let (did, text) = match &asked.deed {
            Deed::Reply { text, .. } => ("reply", text.as_str()),
            Deed::Press { action, .. } => ("press", action.as_str()),
            Deed::Open {} => ("open", ""),
            Deed::Dismiss {} => ("dismiss", ""),
        };
        self.log.notification(did, &tag, text, &package);
        match asked.deed {
            Deed::Reply { .. } => self.take_reply(record, text),
            _ => _ = self.cancel_notification(&package, &tag),
        }
        let app = self.launchable().find(|spec| spec.package == package);
        if let Some(app) = app.filter(|_| needs.screen && !self.drops_launch(Via::Companion)) {
            self.bring_up_in_time(app, None);
        }
        self.notifications.used.push(Used { package, tag, did, text: text.into() });
        Ok(())
    }

    /// An app posts its notification again to show that the reply was taken.
    fn take_reply(&mut self, mut record: Record, text: &str) {
        let content = &mut record.content;
        let messages = self.apps.iter_mut().find(|app| app.spec.package == MESSAGES);
        if let Some(app) = messages.filter(|_| content.package == MESSAGES) {
            let chat = if content.conversation.is_empty() { &content.title } else { &content.conversation };
            for key in ["sent".to_owned(), format!("sent_{chat}")] {
                app.set(&key, [app.entries(&key), vec![text.to_owned()]].concat());
            }
        }
        if content.messages.is_empty() {
            content.text = format!("You: {text}");
        } else {
            content.text = text.into();
            let time_ms = clock::unix_us() / 1000;
            content.messages.push(Message { sender: String::new(), text: text.into(), time_ms, is_own: true });
        }
        self.post_notification(record);
    }
}

fn check(shown: &Notification, asked: &Use) -> Result<Needs, Refusal> {
    if (shown.posted_ms, &shown.title) != (asked.posted_ms, &asked.title) {
        return Err(CHANGED);
    }
    let rejected = |why| Err((Failure::Rejected, why));
    match &asked.deed {
        Deed::Open {} if !shown.can_open => rejected("a tap on it does nothing"),
        Deed::Open {} => Ok(Needs { screen: true, unlock: true }),
        Deed::Dismiss {} if !shown.can_dismiss => rejected("it cannot be dismissed"),
        Deed::Dismiss {} => Ok(Needs { screen: false, unlock: false }),
        Deed::Reply { index, action, may_take_screen, .. } | Deed::Press { index, action, may_take_screen } => {
            let offered =
                shown.actions.get(*index as usize).filter(|offered| offered.title == *action).ok_or(CHANGED)?;
            match (offered.takes_text, matches!(asked.deed, Deed::Reply { .. })) {
                (true, false) => rejected("the action takes text"),
                (false, true) => rejected("the action takes no text"),
                _ if offered.takes_screen && !may_take_screen => rejected("the action takes the screen"),
                _ => Ok(Needs { screen: offered.takes_screen, unlock: offered.needs_unlock }),
            }
        }
    }
}
