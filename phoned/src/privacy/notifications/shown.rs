//! One notification as a caller gets it: of an app that it may see, with secrets masked and codes withheld.

use jiff::Timestamp;
use phoned_proto::text::clipped;
use phoned_proto::v1::{Notification, NotificationAction, NotificationMessage};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame;
use phoned_wire::notifications::{Action, Message};

use super::feed::Entry;
use super::{Matcher, codes};
use crate::privacy::redact::MAX_TEXT_CHARS;
use crate::privacy::{Redact, View};

impl Redact for Notification {
    fn redact(mut self, view: &View) -> Result<Self> {
        view.check_app(&self.package)?;
        // The listener leaves these out too.
        if self.package == frame::PACKAGE {
            return Err(Error::new(
                Reason::AppDenied,
                "the companion's notifications are the owner's",
                "leave it alone",
            ));
        }
        let Self { title, text, recipient, app_label, messages, actions, .. } = &mut self;
        let (mut names, mut texts) = (vec![app_label], vec![text]);
        // A sender may be a short number, which is no code. Anything else that a title says may be one.
        for given in [title, recipient] {
            if messages.iter().any(|message| message.sender == *given) { names.push(given) } else { texts.push(given) }
        }
        for NotificationMessage { sender, text, .. } in messages {
            names.push(sender);
            texts.push(text);
        }
        // "Copy 482913" is a common button.
        texts.extend(actions.iter_mut().map(|action| &mut action.title));
        // Secrets first, or one with digits in it would no longer be found whole.
        names.iter_mut().chain(&mut texts).for_each(|text| _ = view.secrets().mask(text));
        let is_about_a_code = codes::is_about_a_code(texts.iter().map(|text| &**text));
        texts.iter_mut().for_each(|text| **text = codes::withhold(text, is_about_a_code));
        names.into_iter().chain(texts).for_each(|text| *text = clipped(text, MAX_TEXT_CHARS).into_owned());
        Ok(self)
    }
}

impl View {
    /// `None` unless the caller may see it, and some part of it passes all of `matchers`. They are tried on what is
    /// shown, so that no pattern can spell out what is withheld.
    pub(super) fn shown(&self, entry: &Entry, matchers: &[&Matcher]) -> Option<Notification> {
        if !matchers.iter().all(|matcher| matcher.takes_app(&entry.posted.package)) {
            return None;
        }
        let shown = to_proto(entry).redact(self).ok()?;
        let verdicts = Vec::from_iter(matchers.iter().map(|matcher| matcher.parts_of(&shown)));
        let passes = |part: &usize| verdicts.iter().all(|parts| parts[*part]);
        let parts = Vec::from_iter((0..shown.messages.len().max(1)).filter(passes));
        let latest = parts.iter().filter_map(|part| *entry.arrivals.get(*part)?).max();
        let (news_time, news_sequence) = latest.map(|news| (time(news.posted_ms), news.sequence)).unwrap_or_default();
        (!parts.is_empty()).then_some(Notification { news_time, news_sequence, ..shown })
    }
}

fn time(unix_ms: u64) -> String {
    let time = i64::try_from(unix_ms).ok().filter(|ms| *ms > 0).and_then(|ms| Timestamp::from_millisecond(ms).ok());
    time.map(|time| format!("{time:.3}")).unwrap_or_default()
}

fn to_proto(Entry { key, posted, recipient, .. }: &Entry) -> Notification {
    let message = |Message { sender, text, time_ms, is_own }| NotificationMessage {
        sender,
        text,
        time: time(time_ms),
        own: is_own,
    };
    let action = |Action { title, takes_text, takes_screen, needs_unlock, .. }| NotificationAction {
        title,
        takes_text,
        takes_screen,
        needs_unlock,
    };
    let posted = posted.clone();
    Notification {
        key: key.clone(),
        time: time(posted.posted_ms),
        package: posted.package,
        app_label: posted.app_label,
        title: if posted.conversation.is_empty() { posted.title } else { posted.conversation },
        text: posted.text,
        recipient: recipient.clone(),
        messages: posted.messages.into_iter().map(message).collect(),
        actions: posted.actions.into_iter().map(action).collect(),
        ongoing: posted.is_ongoing,
        summary: posted.is_summary,
        ..Notification::default()
    }
}
