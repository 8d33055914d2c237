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
}

pub struct Feed {
    /// Oldest first.
    pub showing: Vec<Arc<Entry>>,
    pub sequence: u64,
    /// Those up to `sequence`, with none missing.
    events: VecDeque<Event>,
    event_bytes: usize,
    pub novelty: Novelty,
    /// Random, or a withheld code could be found by trying each against a key.
    salt: String,
}

impl Feed {
    /// `sequence` lies past every number from before a restart.
    pub fn new(sequence: u64, salt: String) -> Self {
        let (showing, events, novelty) = Default::default();
        Self { showing, sequence, events, event_bytes: 0, novelty, salt }
    }

    /// Starts again from all that shows. What came and went before it is lost, so no earlier number can be resumed.
    pub fn reset(&mut self, now: Instant, all: Vec<Notification>) {
        let entries = Vec::from_iter(all.into_iter().take(MAX_SHOWING).map(|posted| self.entry(now, posted)));
        (self.showing, self.sequence, self.event_bytes) = (entries, self.sequence + 1, 0);
        self.events.clear();
    }

    pub fn post(&mut self, now: Instant, posted: Notification) {
        let entry = self.entry(now, posted);
        let what = match self.take(&entry.posted.key) {
            Some(old) if old.key == entry.key => Happening::Changed,
            Some(old) => {
                self.note(Happening::Removed, old);
                Happening::Posted
            }
            None => Happening::Posted,
        };
        if self.showing.len() >= MAX_SHOWING {
            let oldest = self.showing.remove(0);
            self.note(Happening::Removed, oldest);
        }
        self.showing.push(entry.clone());
        self.note(what, entry);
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
        self.events.push_back(Event { sequence: self.sequence, what, entry });
        while (self.events.len() > MAX_EVENTS || self.event_bytes > MAX_EVENT_BYTES)
            && let Some(oldest) = self.events.pop_front()
        {
            self.event_bytes -= size(&oldest.entry.posted);
        }
    }

    fn entry(&mut self, now: Instant, mut posted: Notification) -> Arc<Entry> {
        let before = self.showing.iter().find(|entry| entry.posted.key == posted.key);
        let arrivals = self.novelty.arrivals(now, &mut posted, before.map(|it| (&it.posted, &it.arrivals)));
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
    match senders.next() {
        _ if !posted.actions.iter().any(|action| action.takes_text) => String::new(),
        first if posted.is_group_conversation || senders.any(|other| Some(other) != first) => format!("{name} (group)"),
        Some(sender) if !sender.is_empty() => sender.to_owned(),
        // With only this phone's messages left in it, its title may be the user's own name.
        None if !posted.messages.is_empty() => before.map_or(name, |before| &before.recipient).to_owned(),
        _ => name.to_owned(),
    }
}
