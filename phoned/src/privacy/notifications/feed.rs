//! The notifications that show, and the latest events by number. Pure: time comes in as an argument.

use std::collections::VecDeque;
use std::sync::Arc;

use phoned_wire::notifications::{MAX_SHOWING, Notification};
use tokio::time::Instant;

use super::novelty::{Arrivals, Novelty};
use crate::store::sha256;

const MAX_EVENTS: usize = 1024;
const MAX_EVENT_BYTES: usize = 1 << 20;
const KEY_CHARS: usize = 8;

pub struct Entry {
    /// What callers name it by. Android's own key may have a phone number in it.
    pub key: String,
    pub posted: Notification,
    /// Whom a reply would reach. Empty if it takes none.
    pub recipient: String,
    pub arrivals: Arrivals,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    Posted,
    Changed,
    Removed,
}

#[derive(Clone)]
pub struct Event {
    pub sequence: u64,
    pub what: Happening,
    pub entry: Arc<Entry>,
    /// It came while the owner had hidden the phone from agents.
    pub is_hidden: bool,
}

pub struct Feed {
    /// Oldest first.
    pub showing: Vec<Arc<Entry>>,
    pub sequence: u64,
    /// Those up to `sequence`, with none missing.
    events: VecDeque<Event>,
    event_bytes: usize,
    pub novelty: Novelty,
    /// What comes now is hidden.
    pub is_hidden: bool,
    /// It has had all that shows since the listener was last turned on, so whatever else comes is new.
    has_begun: bool,
    /// Random, or a withheld code could be found by trying each against a key.
    salt: String,
}

impl Feed {
    /// `sequence` lies past every number from before a restart.
    pub fn new(sequence: u64, salt: String) -> Self {
        let (showing, events, novelty) = Default::default();
        Self { showing, sequence, events, event_bytes: 0, novelty, is_hidden: false, has_begun: false, salt }
    }

    /// Starts again from all that shows. What came and went before it is lost, so no earlier number can be resumed.
    pub fn reset(&mut self, now: Instant, all: Vec<Notification>) {
        let sequence = if self.has_begun { self.sequence + 1 } else { 0 };
        let entries =
            Vec::from_iter(all.into_iter().take(MAX_SHOWING).map(|posted| self.entry((now, sequence), posted)));
        self.clear();
        (self.showing, self.has_begun) = (entries, true);
    }

    pub fn clear(&mut self) {
        (self.sequence, self.event_bytes, self.has_begun) = (self.sequence + 1, 0, false);
        self.showing.clear();
        self.events.clear();
    }

    pub fn post(&mut self, now: Instant, posted: Notification) {
        let entry = self.entry((now, self.sequence + 1), posted);
        let old = self.take(&entry.posted.key);
        let what =
            if old.as_ref().is_some_and(|old| old.key == entry.key) { Happening::Changed } else { Happening::Posted };
        let pushed_out = (self.showing.len() >= MAX_SHOWING).then(|| self.showing.remove(0));
        self.showing.push(entry.clone());
        self.note(what, entry);
        old.filter(|_| what == Happening::Posted)
            .into_iter()
            .chain(pushed_out)
            .for_each(|gone| self.note(Happening::Removed, gone));
    }

    pub fn remove(&mut self, androids_key: &str) {
        if let Some(old) = self.take(androids_key) {
            self.note(Happening::Removed, old);
        }
    }

    /// The event after number `after`. `Err` if that is not known, and `Ok(None)` if there is none yet.
    pub fn next_after(&self, after: u64) -> Result<Option<Event>, Gap> {
        let behind = self.sequence.checked_sub(after).and_then(|behind| usize::try_from(behind).ok()).ok_or(Gap)?;
        Ok(self.events.get(self.events.len().checked_sub(behind).ok_or(Gap)?).cloned())
    }

    fn take(&mut self, androids_key: &str) -> Option<Arc<Entry>> {
        self.showing.iter().position(|entry| entry.posted.key == androids_key).map(|place| self.showing.remove(place))
    }

    fn note(&mut self, what: Happening, entry: Arc<Entry>) {
        (self.sequence, self.event_bytes) = (self.sequence + 1, self.event_bytes + size(&entry.posted));
        self.events.push_back(Event { sequence: self.sequence, what, entry, is_hidden: self.is_hidden });
        while (self.events.len() > MAX_EVENTS || self.event_bytes > MAX_EVENT_BYTES)
            && let Some(oldest) = self.events.pop_front()
        {
            self.event_bytes -= size(&oldest.entry.posted);
        }
    }

    fn entry(&mut self, when: (Instant, u64), mut posted: Notification) -> Arc<Entry> {
        let before = self.showing.iter().find(|entry| entry.posted.key == posted.key);
        let arrivals = self.novelty.arrivals(when, &mut posted, before.map(|it| (&it.posted, &it.arrivals)));
        let recipient = recipient(&posted, before.map(|it| &**it));
        // Some apps use one notification for one sender after another. What was chosen for the first must miss the next.
        let is_about_its_words = posted.messages.is_empty() && !posted.actions.is_empty() && !posted.is_ongoing;
        let words = is_about_its_words.then_some((&posted.title, &posted.text));
        let mut key = sha256(&format!("{:?}", (&self.salt, &posted.key, &recipient, words)));
        key.truncate(KEY_CHARS);
        Arc::new(Entry { key, posted, recipient, arrivals })
    }
}

#[derive(Debug)]
pub struct Gap;

fn size(posted: &Notification) -> usize {
    let messages = posted.messages.iter().map(|message| message.sender.len() + message.text.len());
    let actions = posted.actions.iter().map(|action| action.title.len());
    [&posted.key, &posted.title, &posted.text, &posted.conversation]
        .map(String::len)
        .into_iter()
        .chain(messages)
        .chain(actions)
        .sum()
}

/// A group is marked as one, since anybody may name theirs "Ada".
fn recipient(posted: &Notification, before: Option<&Entry>) -> String {
    let mut senders = posted.messages.iter().filter(|message| !message.is_own).map(|message| message.sender.trim());
    let name = if posted.conversation.trim().is_empty() { &posted.title } else { &posted.conversation }.trim();
    let is_named_otherwise = |sender: &str| !posted.conversation.trim().is_empty() && name != sender;
    // With only this phone's messages left in it, its title may be the user's own name.
    let is_as_before = |before: &&Entry| {
        before.posted.title == posted.title || posted.messages.iter().any(|own| own.sender == posted.title)
    };
    match senders.next() {
        _ if !posted.actions.iter().any(|action| action.takes_text) => String::new(),
        first
            if posted.is_group_conversation
                || first.is_some_and(is_named_otherwise)
                || senders.any(|other| Some(other) != first) =>
        {
            format!("{name} (group)")
        }
        Some(sender) if !sender.is_empty() => sender.to_owned(),
        None if !posted.messages.is_empty() => {
            before.filter(is_as_before).map_or(name, |before| &before.recipient).to_owned()
        }
        _ => name.to_owned(),
    }
}
