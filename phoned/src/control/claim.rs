//! One request for the phone, from the queue until its lease ends.

use std::collections::BTreeSet;
use std::time::Duration;

use phoned_policy::Rule;
use phoned_proto::{Named, v1};
use tokio::time::Instant;

pub use crate::store::Agent;

pub const DEFAULT_TTL: Duration = Duration::from_secs(60);
/// How long a free phone is kept for a waiter who has just been told to ask again.
pub const TURN_KEPT: Duration = Duration::from_secs(2);
const MAX_APP_FILTERS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Wish {
    pub note: String,
    pub ttl: Option<Duration>,
    /// Rules that are asked for and that the owner granted in advance.
    pub granted: BTreeSet<Rule>,
    /// Rules that are asked for and need the owner's finger.
    pub wanted: BTreeSet<Rule>,
    pub apps: Option<v1::AppFilter>,
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub lease: v1::Lease,
    pub already_held: bool,
    pub others_drove: bool,
}

/// What the banner says of a holder, besides its name and note.
#[derive(Debug, Default)]
pub struct Notices {
    pub doing: String,
    pub message: String,
    pub needs_owner: String,
}

#[derive(Debug)]
pub struct Claim {
    pub id: String,
    pub agent: Agent,
    pub note: String,
    pub ttl: Duration,
    pub allowed: BTreeSet<Rule>,
    pub wanted: BTreeSet<Rule>,
    pub apps: Vec<v1::AppFilter>,
    /// When it began to wait, or to hold.
    pub since: Instant,
    /// Its calls that are in flight.
    pub calls: u32,
    pub last_call_ended: Instant,
    /// Its last call got an answer, so it will be back. A killed one will not.
    pub will_return: bool,
    /// Its agent has been told that it holds the lease.
    pub is_told: bool,
    pub others_drove: bool,
    pub has_driven: bool,
    pub notices: Notices,
}

impl Claim {
    pub fn new(id: String, agent: Agent, now: Instant) -> Self {
        Self {
            id,
            agent,
            note: String::new(),
            ttl: DEFAULT_TTL,
            allowed: BTreeSet::new(),
            wanted: BTreeSet::new(),
            apps: Vec::new(),
            since: now,
            calls: 0,
            last_call_ended: now,
            will_return: false,
            is_told: false,
            others_drove: false,
            has_driven: false,
            notices: Notices::default(),
        }
    }

    pub fn take(&mut self, wish: Wish) {
        if !wish.note.is_empty() {
            self.note = wish.note;
        }
        self.ttl = wish.ttl.unwrap_or(self.ttl);
        self.allowed.extend(wish.granted);
        self.wanted.extend(wish.wanted);
        let is_new = |filter: &v1::AppFilter| *filter != v1::AppFilter::default() && !self.apps.contains(filter);
        if let Some(filter) = wish.apps.filter(is_new).filter(|_| self.apps.len() < MAX_APP_FILTERS) {
            self.apps.push(filter);
        }
    }

    pub fn is_present(&self, now: Instant) -> bool {
        self.calls > 0 || (self.will_return && now < self.last_call_ended + TURN_KEPT)
    }

    pub fn tell(&mut self) -> Grant {
        let already_held = std::mem::replace(&mut self.is_told, true);
        Grant { lease: self.lease(), already_held, others_drove: self.others_drove && !already_held }
    }

    pub fn lease(&self) -> v1::Lease {
        let (id, agent, note) = (self.id.clone(), self.agent.name.clone(), self.note.clone());
        v1::Lease { id, agent, note, ttl_seconds: seconds(self.ttl), allowed: rules_to_proto(&self.allowed) }
    }

    pub fn driver(&self, now: Instant) -> v1::Driver {
        v1::Driver { agent: self.agent.name.clone(), note: self.note.clone(), seconds: seconds(now - self.since) }
    }
}

pub fn rules_to_proto(rules: &BTreeSet<Rule>) -> Vec<i32> {
    rules.iter().filter_map(|rule| v1::Rule::from_name(rule.name())).map(i32::from).collect()
}

pub fn seconds(duration: Duration) -> u32 {
    u32::try_from(duration.as_secs()).unwrap_or(u32::MAX)
}
