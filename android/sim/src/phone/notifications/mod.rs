//! The one list of notifications, which the shade, the shell and the companion's listener all read.

mod deeds;
mod draft;
mod listener;
mod own;

use std::collections::BTreeSet;

use phoned_wire::notifications::{MAX_ACTIONS, MAX_MESSAGES, MAX_TEXT_CHARS, News, Notification};
use serde_json::json;

use self::deeds::Used;
pub use self::draft::Draft;
pub use self::listener::Unsent;
pub use self::own::POST_PERMISSION;
use super::catalog::SYSTEM_UI;
use super::{Phone, clock};

pub const MESSAGES: &str = "com.example.messages";
pub const SHELL: &str = "com.android.shell";
const BANK: &str = "com.example.bank";
/// The state key of System UI that stands for Bank's untagged notification.
const BANK_ALERT: &str = "bank_alert";
const MAX_PER_APP: usize = 50;

#[derive(Default)]
pub struct Notifications {
    /// Oldest first.
    pub showing: Vec<Record>,
    /// What the companion has done to them.
    pub used: Vec<Used>,
    last_posted_ms: u64,
    /// The components that Android lets listen. The setting is only a copy of this.
    listeners: BTreeSet<String>,
    /// Whether the companion's listener was bound when that was last announced.
    was_bound: bool,
    /// The value of that state key when it was last acted on.
    bank_alert: String,
}

#[derive(Clone)]
pub struct Record {
    /// Empty where Android has null.
    pub tag: String,
    pub content: Notification,
    /// Set for a report of the companion's.
    is_failure: Option<bool>,
}

impl Record {
    pub fn plain(package: &str, tag: &str, title: &str, text: &str) -> Self {
        let (id, uid) = id_and_uid(package);
        let content = Notification {
            key: format!("0|{package}|{id}|{}|{uid}", or_null(tag)),
            package: package.into(),
            title: title.into(),
            text: text.into(),
            can_dismiss: true,
            ..Notification::default()
        };
        Self { tag: tag.into(), content, is_failure: None }
    }

    /// How `dumpsys notification` begins it.
    pub fn heading(&self) -> String {
        let Notification { package, key, .. } = &self.content;
        let ((id, _), tag) = (id_and_uid(package), or_null(&self.tag));
        format!("pkg={package} user=UserHandle{{0}} id={id} tag={tag} importance=4 key={key}")
    }

    fn is(&self, package: &str, tag: &str) -> bool {
        self.content.package == package && self.tag == tag
    }
}

fn id_and_uid(package: &str) -> (u32, u32) {
    if package == SHELL { (2020, 2000) } else { (1, 10104) }
}

fn or_null(tag: &str) -> &str {
    if tag.is_empty() { "null" } else { tag }
}

impl Notifications {
    fn find(&self, package: &str, tag: &str) -> Option<&Record> {
        self.showing.iter().find(|record| record.is(package, tag))
    }
}

impl Phone {
    pub(super) fn post_first_notification(&mut self) {
        self.post_draft(&Draft::untagged(MESSAGES, "Ada", "Lunch at noon?"));
    }

    /// It replaces the one with its package and tag.
    pub fn post_notification(&mut self, mut record: Record) {
        let (content, list) = (&mut record.content, &mut self.notifications);
        let app = self.apps.iter().map(|app| app.spec).find(|spec| spec.package == content.package);
        content.app_label = app.map(|spec| spec.label.clone()).unwrap_or_default();
        content.can_open = app.is_some_and(|spec| !spec.unlisted);
        // Two posts in one millisecond must still be told apart.
        list.last_posted_ms = (clock::unix_us() / 1000).max(list.last_posted_ms + 1);
        content.posted_ms = list.last_posted_ms;
        cut_to_limits(content);

        let package = content.package.clone();
        list.showing.retain(|old| !old.is(&package, &record.tag));
        let of_app = || list.showing.iter().filter(|old| old.content.package == package);
        if let Some(oldest) = of_app().next().filter(|_| of_app().count() >= MAX_PER_APP).map(|old| old.tag.clone()) {
            self.cancel_notification(&package, &oldest);
        }
        self.tell_of(&package, News::Posted(record.content.clone()));
        self.notifications.showing.push(record);
    }

    /// None if it is not showing.
    pub fn cancel_notification(&mut self, package: &str, tag: &str) -> Option<()> {
        let showing = &mut self.notifications.showing;
        let record = showing.remove(showing.iter().position(|record| record.is(package, tag))?);
        if record.is(BANK, "") {
            self.apps[SYSTEM_UI].set(BANK_ALERT, "");
        }
        self.tell_of(package, News::Removed { key: record.content.key });
        Some(())
    }

    /// Brings up to date the notifications that stand for other state, and all that is derived from the list.
    pub(super) fn reconcile_notifications(&mut self) {
        self.reconcile_listener();
        self.reconcile_listeners_notice();
        let alert = self.apps[SYSTEM_UI].text(BANK_ALERT);
        if alert != self.notifications.bank_alert {
            match alert.as_str() {
                "" => _ = self.cancel_notification(BANK, ""),
                text => self.post_notification(Record::plain(BANK, "", "Account alert", text)),
            }
            self.notifications.bank_alert = alert;
        }
        // Only while it is open, so that a post costs no more than it must.
        let rows = self.notifications.showing.iter().filter(|_| self.screen.shade_open).map(
            |Record { content, .. }| json!({"title": content.title, "text": content.text, "app": content.app_label}),
        );
        self.apps[SYSTEM_UI].set("shade", Vec::from_iter(rows));
    }
}

fn cut_to_limits(content: &mut Notification) {
    content.messages.drain(..content.messages.len().saturating_sub(MAX_MESSAGES));
    content.actions.truncate(MAX_ACTIONS);
    let messages = content.messages.iter_mut().flat_map(|message| [&mut message.sender, &mut message.text]);
    let actions = content.actions.iter_mut().map(|action| &mut action.title);
    for text in
        [&mut content.title, &mut content.text, &mut content.conversation].into_iter().chain(messages).chain(actions)
    {
        if let Some((end, _)) = text.char_indices().nth(MAX_TEXT_CHARS) {
            text.truncate(end);
        }
    }
}
