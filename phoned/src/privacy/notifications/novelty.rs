//! Tells news from the rest. Apps post a notification again for many reasons, among them a reply that was sent through it,
//! and a trigger that took that for news would answer itself for ever. Pure: time comes in as an argument.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use phoned_wire::notifications::{Message, Notification};
use tokio::time::Instant;

const MAX_KNOWN_MESSAGES: usize = 4096;
const MAX_DEEDS: usize = 32;
/// What an app makes of a notification this soon after it was used is its "Sent" or its "Archived".
const ECHO: Duration = Duration::from_secs(5);
/// A reply may wait this long for a network before its app shows it.
const LATE_ECHO: Duration = Duration::from_secs(3600);
/// Agents post their own notifications through these.
const AGENTS_APPS: [&str; 2] = ["com.android.shell", "com.termux.api"];

/// When a piece of news first came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrival {
    /// The number of its event. Zero if it was there before the phone was followed.
    pub sequence: u64,
    pub posted_ms: u64,
}

/// One for each message, or for the one text where there are none. `None` for what is no news.
pub type Arrivals = Vec<Option<Arrival>>;

/// Something that an agent did to a notification.
struct Deed {
    at: Instant,
    /// Android's.
    key: String,
    package: String,
    title: String,
    /// Empty unless it was a reply, and once that has been seen in the conversation.
    text: String,
    /// Those who had written in the conversation by then.
    senders: Vec<String>,
}

impl Deed {
    fn is_recent(&self, now: Instant) -> bool {
        now < self.at + ECHO
    }

    /// An app may go on to use the same notification for someone else.
    fn is_in(&self, posted: &Notification) -> bool {
        let has_sender = || posted.messages.iter().any(|message| self.senders.contains(&message.sender));
        self.key == posted.key && (self.title == posted.title || has_sender())
    }
}

#[derive(Default)]
pub struct Novelty {
    /// By a hash of the message. `None` if an agent sent it.
    known: HashMap<u64, Option<Arrival>>,
    order: VecDeque<u64>,
    hasher: RandomState,
    /// Oldest first.
    deeds: VecDeque<Deed>,
}

impl Novelty {
    /// Comes before `posted` is used, since its app may answer before the phone does.
    pub fn note_use(&mut self, at: Instant, posted: &Notification, reply: &str) {
        let Notification { key, package, title, messages, .. } = posted.clone();
        let senders = messages.into_iter().filter(|it| !it.is_own).map(|it| it.sender).collect();
        self.deeds.push_back(Deed { at, key, package, title, text: reply.trim().to_owned(), senders });
        self.deeds.drain(..self.deeds.len().saturating_sub(MAX_DEEDS));
    }

    /// Also marks as this phone's own the messages that agents sent, which some apps give a sender such as "You".
    pub fn arrivals(
        &mut self,
        (now, sequence): (Instant, u64),
        posted: &mut Notification,
        before: Option<(&Notification, &Arrivals)>,
    ) -> Arrivals {
        self.deeds.retain(|deed| now < deed.at + LATE_ECHO);
        let arrival = Arrival { sequence, posted_ms: posted.posted_ms };
        if posted.is_ongoing || posted.is_summary || AGENTS_APPS.contains(&&*posted.package) {
            return Arrivals::new();
        }
        if posted.messages.is_empty() {
            let is_same = |(old, _): &(&Notification, _)| {
                (&old.title, &old.text, old.is_ongoing) == (&posted.title, &posted.text, false)
            };
            let fresh = || vec![Some(arrival).filter(|_| !self.is_echo(now, posted))];
            return before.filter(is_same).map_or_else(fresh, |(_, arrivals)| arrivals.clone());
        }
        let mut arrivals = Arrivals::new();
        for message in &posted.messages {
            let hash = self.hasher.hash_one((&posted.package, &message.sender, &message.text, message.time_ms));
            let known = self.known.get(&hash).copied();
            arrivals.push(known.unwrap_or_else(|| {
                let first = Some(arrival).filter(|_| !self.claim(now, posted, message));
                self.remember(hash, first);
                first
            }));
        }
        posted.messages.iter_mut().zip(&arrivals).for_each(|(message, first)| message.is_own |= first.is_none());
        let answered = posted.messages.iter().rposition(|message| message.is_own).map_or(0, |last| last + 1);
        arrivals[..answered].fill(None);
        arrivals
    }

    /// For a notification that is no conversation.
    fn is_echo(&self, now: Instant, posted: &Notification) -> bool {
        let quotes = |reply: &str| {
            let lead = posted.text.trim().strip_suffix(reply).filter(|_| !reply.is_empty());
            lead.is_some_and(|lead| lead.is_empty() || lead.ends_with('\n') || lead.trim_end().ends_with(':'))
        };
        self.deeds.iter().filter(|deed| deed.package == posted.package).any(|deed| {
            deed.key == posted.key && deed.is_recent(now) || deed.title == posted.title && quotes(&deed.text)
        })
    }

    /// Whether a message that is new is an agent's reply. Each reply is found once, since the other side may well say the
    /// same "OK".
    fn claim(&mut self, now: Instant, posted: &Notification, message: &Message) -> bool {
        let is_it = |deed: &&mut Deed| {
            let may_be_from_here = message.is_own || deed.is_recent(now) || !deed.senders.contains(&message.sender);
            !deed.text.is_empty() && deed.text == message.text.trim() && deed.is_in(posted) && may_be_from_here
        };
        self.deeds.iter_mut().find(is_it).map(|deed| deed.text.clear()).is_some()
    }

    fn remember(&mut self, hash: u64, first: Option<Arrival>) {
        if self.order.len() >= MAX_KNOWN_MESSAGES {
            self.order.pop_front().map(|oldest| self.known.remove(&oldest));
        }
        self.order.push_back(hash);
        self.known.insert(hash, first);
    }
}
