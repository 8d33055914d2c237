//! Tells news from the rest. Apps post a notification again for many reasons, among them a reply that was sent through it,
//! and a trigger that took that for news would answer itself for ever. Pure: time comes in as an argument.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use phoned_wire::notifications::{Message, Notification};
use tokio::time::Instant;

const MAX_KNOWN_MESSAGES: usize = 4096;
const MAX_DEEDS: usize = 32;
/// Where there is no conversation, what an app posts this soon after it was used is its "Sent" or its "Archived".
const ECHO: Duration = Duration::from_secs(5);
/// A reply may wait this long for a network before its app shows it.
const LATE_ECHO: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, Default)]
pub struct Arrivals {
    /// For each message, or for the one text where there are none: when it was first posted, if it is news.
    pub times_ms: Vec<Option<u64>>,
    /// Some of it came with this very post.
    pub has_new: bool,
}

/// Something that an agent did to a notification.
struct Deed {
    at: Instant,
    package: String,
    /// Empty unless it was a reply.
    text: String,
    /// Those who had written in the conversation by then.
    senders: Vec<String>,
}

#[derive(Default)]
pub struct Novelty {
    /// By a hash of the message: when it was first posted, or `None` if an agent sent it.
    known: HashMap<u64, Option<u64>>,
    order: VecDeque<u64>,
    hasher: RandomState,
    deeds: VecDeque<Deed>,
}

impl Novelty {
    /// Comes before `posted` is used, since its app may answer before the phone does.
    pub fn note_use(&mut self, now: Instant, posted: &Notification, reply: &str) {
        let senders = posted.messages.iter().filter(|it| !it.is_own).map(|it| it.sender.clone()).collect();
        self.deeds.push_front(Deed {
            at: now,
            package: posted.package.clone(),
            text: reply.trim().to_owned(),
            senders,
        });
        self.deeds.truncate(MAX_DEEDS);
    }

    /// Also marks as this phone's own the messages that agents sent, which some apps give a sender such as "You".
    pub fn arrivals(
        &mut self,
        now: Instant,
        posted: &mut Notification,
        before: Option<(&Notification, &Arrivals)>,
    ) -> Arrivals {
        self.deeds.retain(|deed| now < deed.at + LATE_ECHO);
        if posted.is_ongoing || posted.is_summary {
            return Arrivals::default();
        }
        if posted.messages.is_empty() {
            return self.of_text(now, posted, before);
        }
        let (mut times_ms, mut is_new) = (Vec::new(), Vec::new());
        for message in &mut posted.messages {
            let hash = self.hasher.hash_one((&posted.package, &message.sender, &message.text, message.time_ms));
            is_new.push(!self.known.contains_key(&hash));
            let first = (!self.is_agents(&posted.package, message)).then_some(posted.posted_ms);
            let time = self.remember(hash, first);
            message.is_own |= time.is_none();
            times_ms.push(time);
        }
        let answered = posted.messages.iter().rposition(|message| message.is_own).map_or(0, |last| last + 1);
        times_ms[..answered].fill(None);
        Arrivals { times_ms, has_new: is_new[answered..].contains(&true) }
    }

    fn of_text(&self, now: Instant, posted: &Notification, before: Option<(&Notification, &Arrivals)>) -> Arrivals {
        let is_same = |(old, _): &(&Notification, _)| {
            (&old.title, &old.text, old.is_ongoing) == (&posted.title, &posted.text, false)
        };
        if let Some((_, arrivals)) = before.filter(is_same) {
            return Arrivals { has_new: false, ..arrivals.clone() };
        }
        let text = posted.text.trim();
        let quotes = |reply: &str| {
            let lead = text.strip_suffix(reply).filter(|_| !reply.is_empty());
            lead.is_some_and(|lead| lead.is_empty() || lead.ends_with('\n') || lead.trim_end().ends_with(':'))
        };
        let is_echo = |deed: &Deed| deed.package == posted.package && (now < deed.at + ECHO || quotes(&deed.text));
        let has_new = !self.deeds.iter().any(is_echo);
        Arrivals { times_ms: vec![has_new.then_some(posted.posted_ms)], has_new }
    }

    /// The other side may well say the same "OK", so that counts only from a sender who is new.
    fn is_agents(&self, package: &str, message: &Message) -> bool {
        let is_it = |deed: &Deed| deed.text == message.text.trim() && !deed.senders.contains(&message.sender);
        self.deeds.iter().any(|deed| deed.package == package && !deed.text.is_empty() && is_it(deed))
    }

    fn remember(&mut self, hash: u64, first: Option<u64>) -> Option<u64> {
        if let Some(known) = self.known.get(&hash) {
            return *known;
        }
        if self.order.len() >= MAX_KNOWN_MESSAGES {
            self.order.pop_front().map(|oldest| self.known.remove(&oldest));
        }
        self.order.push_back(hash);
        *self.known.entry(hash).or_insert(first)
    }
}
