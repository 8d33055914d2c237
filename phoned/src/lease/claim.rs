//! One request for the phone, from the queue until its lease ends.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use phoned_policy::Rule;
use phoned_proto::{Error, Result, v1};
use phoned_wire::Rect;
use tokio::time::Instant;

use super::Place;
use super::task_grant::TaskLimits;
use crate::store::{Agent, GrantLimits, rules_to_proto};

pub const DEFAULT_TTL: Duration = Duration::from_secs(60);
/// How long a free phone is kept for a waiter who has just been told to ask again.
pub const TURN_KEPT: Duration = Duration::from_secs(2);
const MAX_APP_FILTERS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct LeaseRequest {
    /// Sets the caller apart from others of its name. Empty for a lease that they all share.
    pub session: String,
    pub note: String,
    pub ttl: Option<Duration>,
    /// For a task, the name of the agent that started it.
    pub started_by: String,
    /// Rules that are asked for and that the owner granted in advance.
    pub granted: BTreeMap<Rule, Grantor>,
    /// All that the owner granted it in advance, asked for or not.
    pub standing: BTreeSet<Rule>,
    /// Its token's, for the card.
    pub token_limits: GrantLimits,
    /// The most places in the queue that its token may have. `None` for as many as there are.
    pub max_places: Option<usize>,
    /// Rules that are asked for and need the owner's finger.
    pub wanted: BTreeSet<Rule>,
    pub apps: Option<v1::AppFilter>,
}

/// How a lease came by a rule.
#[derive(Clone, Debug, PartialEq)]
pub enum Grantor {
    Token,
    /// The rule ends when the config no longer grants it.
    Config,
    GoAhead(Place),
    ForTask(Place),
}

impl Grantor {
    /// Completes "allowed by ...".
    pub fn describe(&self) -> String {
        match self {
            Self::Token => "the token's grant".to_owned(),
            Self::Config => "the config's grant".to_owned(),
            Self::GoAhead(place) => format!("the owner's \"Go ahead\" {place}"),
            Self::ForTask(place) => format!("the owner's \"Allow for this task\" {place}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub lease: v1::Lease,
    pub already_held: bool,
    pub others_drove: bool,
}

/// What the banner says of a holder, besides its name and note.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notices {
    pub doing: String,
    /// Where on the screen that is.
    pub target: Option<Rect>,
    pub message: String,
    pub needs_owner: String,
}

#[derive(Debug)]
pub struct Claim {
    pub id: String,
    pub agent: Agent,
    pub session: String,
    pub is_background: bool,
    /// Names its background display: its own id, or that of the lease that it was lent.
    pub tenancy: String,
    /// The agent that it works for: itself, unless it is a task.
    pub on_behalf_of: Agent,
    pub note: String,
    /// The note with which the lease was asked for. Its rules were granted for that purpose, and for no other.
    purpose: String,
    /// Rises when the purpose changes.
    pub purpose_number: u32,
    pub ttl: Duration,
    pub allowed: BTreeMap<Rule, Grantor>,
    pub token_limits: GrantLimits,
    /// What it may have for the asking at any time, and so what its card names.
    pub standing: BTreeSet<Rule>,
    pub limits: TaskLimits,
    pub wanted: BTreeSet<Rule>,
    pub apps: Vec<v1::AppFilter>,
    /// When the agent began to wait, or to hold the lease.
    pub since: Instant,
    /// How many of its calls are in flight.
    pub calls: u32,
    pub last_call_ended: Instant,
    /// The waiter's last call got an answer, so the waiter will be back. A killed waiter will not.
    pub will_return: bool,
    /// Its agent has been told that it holds the lease.
    pub is_told: bool,
    pub others_drove: bool,
    pub has_driven: bool,
    /// Its agent waits for an answer, and lets others have the phone meanwhile.
    pub awaits_answer: bool,
    pub notices: Notices,
}

impl Claim {
    pub fn new(id: String, agent: Agent, session: String, now: Instant) -> Self {
        Self {
            tenancy: id.clone(),
            id,
            on_behalf_of: agent.clone(),
            agent,
            session,
            is_background: false,
            note: String::new(),
            purpose: String::new(),
            purpose_number: 0,
            ttl: DEFAULT_TTL,
            allowed: BTreeMap::new(),
            token_limits: GrantLimits::default(),
            standing: BTreeSet::new(),
            limits: TaskLimits::default(),
            wanted: BTreeSet::new(),
            apps: Vec::new(),
            since: now,
            calls: 0,
            last_call_ended: now,
            will_return: false,
            is_told: false,
            others_drove: false,
            has_driven: false,
            awaits_answer: false,
            notices: Notices::default(),
        }
    }

    pub fn is_of(&self, agent: &Agent, session: &str) -> bool {
        self.agent == *agent && self.session == session
    }

    /// Takes in a request for this lease. If that fails, nothing has changed.
    pub fn update(&mut self, request: LeaseRequest) -> Result<()> {
        let filter = request.apps.filter(|filter| *filter != v1::AppFilter::default() && !self.apps.contains(filter));
        if filter.is_some() && self.apps.len() >= MAX_APP_FILTERS {
            let message = format!("this lease has {MAX_APP_FILTERS} app filters already, and cannot take another");
            return Err(Error::invalid(message, "release it, and ask again with one filter that lists all the apps"));
        }
        self.apps.extend(filter);
        // A session is one run from start to end, whatever its notes say.
        if self.session.is_empty() && !request.note.is_empty() && request.note != self.purpose {
            (self.purpose, self.purpose_number) = (request.note.clone(), self.purpose_number + 1);
            (self.allowed, self.limits, self.wanted) = Default::default();
        }
        if !request.note.is_empty() {
            self.note = request.note;
        }
        self.ttl = request.ttl.unwrap_or(self.ttl);
        if !request.started_by.is_empty() {
            self.on_behalf_of.name = request.started_by;
        }
        request.granted.keys().for_each(|rule| self.limits.lift(*rule));
        self.allowed.extend(request.granted);
        (self.standing, self.token_limits) = (request.standing, request.token_limits);
        self.wanted.extend(request.wanted);
        Ok(())
    }

    /// Takes back the rules that the config gave it, except those that it still grants.
    pub fn keep_only(&mut self, granted: &BTreeSet<Rule>) {
        self.allowed.retain(|rule, grantor| *grantor != Grantor::Config || granted.contains(rule));
    }

    pub fn rules(&self) -> BTreeSet<Rule> {
        self.allowed.keys().copied().collect()
    }

    /// A new note here tells of progress, and is no new purpose.
    pub fn renew(&mut self, now: Instant, note: &str) -> v1::Lease {
        if !note.is_empty() {
            note.clone_into(&mut self.note);
        }
        self.last_call_ended = now;
        self.lease()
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
        let (ttl_seconds, allowed) = (seconds(self.ttl), rules_to_proto(self.allowed.keys()));
        v1::Lease { id, agent, note, ttl_seconds, allowed, background: self.is_background }
    }

    pub fn driver(&self, now: Instant) -> v1::Driver {
        let (Agent { principal: token, name: agent }, note) = (self.agent.clone(), self.note.clone());
        v1::Driver { agent, token, note, seconds: seconds(now - self.since), awaits_answer: self.awaits_answer }
    }
}

pub fn seconds(duration: Duration) -> u32 {
    u32::try_from(duration.as_secs()).unwrap_or(u32::MAX)
}
