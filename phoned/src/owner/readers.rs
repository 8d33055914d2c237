//! Who reads the screen without driving. Pure: time comes in as an argument, and records go out in a list.
//!
//! A spell of reading begins with a read, and ends when its agent has neither read nor watched for a while. It is on the
//! phone's mark meanwhile, and is one line of the journal.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use phoned_proto::text::one_line;
use phoned_proto::v1::{self, EntryKind};
use phoned_wire::owner;
use tokio::time::Instant;

use crate::lease::{seconds, shown_name};
use crate::store::{Agent, Record};

/// Long enough for the owner to see the mark of a single read.
pub const LINGER: Duration = Duration::from_secs(10);
/// How often a long spell's line is brought up to date, and so the most that a kill takes off its length.
const UPDATE: Duration = Duration::from_secs(60);
/// Callers choose their own names. Past this many, a token's readers go under the token's name alone.
const MAX_NAMES_PER_TOKEN: usize = 32;
/// As many as a line of the journal has room for. With another app, the spell goes on in a new line.
const MAX_APPS: usize = 8;
pub const NAMES_ON_MARK: usize = 8;

struct Spell {
    agent: Agent,
    is_owner: bool,
    since: Instant,
    last: Instant,
    written: Instant,
    apps: BTreeSet<String>,
    line: Record,
}

impl Spell {
    fn record(&mut self, now: Instant) -> Record {
        self.written = now;
        let apps: Vec<_> = self.apps.iter().map(|package| one_line(package)).collect();
        let of_apps = if apps.is_empty() { String::new() } else { format!(": {}", apps.join(", ")) };
        let how = if self.is_owner { "with the owner's token, " } else { "" };
        self.line.clone().saying(format!("{how}read the screen for {} s{of_apps}", seconds(self.last - self.since)))
    }
}

#[derive(Default)]
pub struct Readers {
    /// Oldest first.
    spells: Vec<Spell>,
    /// How many watches each has open.
    watches: HashMap<Agent, u32>,
    /// Rises whenever the mark, the timer or the journal has something new.
    pub revision: u64,
    pub records: Vec<Record>,
}

impl Readers {
    /// Gives the agent under whose name the read is counted.
    pub fn saw<'a>(
        &mut self,
        now: Instant,
        agent: &Agent,
        is_owner: bool,
        apps: impl Iterator<Item = &'a str>,
    ) -> Agent {
        let agent = self.counted_as(agent);
        let apps: Vec<_> = apps.collect();
        let is_full = |spell: &Spell| spell.apps.len() >= MAX_APPS && apps.iter().any(|app| !spell.apps.contains(*app));
        self.end(now, |spell| spell.agent == agent && is_full(spell));
        let known = self.spells.iter().position(|spell| spell.agent == agent);
        let place = known.unwrap_or(self.spells.len());
        if known.is_none() {
            let (agent, line, apps) = (agent.clone(), Record::growing(EntryKind::Read, &agent), BTreeSet::new());
            self.spells.push(Spell { agent, is_owner, since: now, last: now, written: now, apps, line });
        }
        let spell = &mut self.spells[place];
        (spell.last, spell.is_owner) = (now, is_owner);
        if known.is_none() || apps.iter().any(|app| !spell.apps.contains(*app)) {
            spell.apps.extend(apps.into_iter().map(str::to_owned));
            self.records.push(spell.record(now));
            self.revision += 1;
        }
        agent
    }

    fn counted_as(&self, agent: &Agent) -> Agent {
        let of_token = || self.spells.iter().filter(|spell| spell.agent.principal == agent.principal);
        match of_token().any(|spell| spell.agent == *agent) || of_token().count() < MAX_NAMES_PER_TOKEN {
            true => agent.clone(),
            false => Agent { principal: agent.principal.clone(), name: String::new() },
        }
    }

    /// Keeps the agent's spell going, though it is sent nothing, until [`Self::end_watch`].
    pub fn begin_watch(&mut self, agent: &Agent) {
        *self.watches.entry(agent.clone()).or_default() += 1;
    }

    pub fn end_watch(&mut self, now: Instant, agent: &Agent) {
        self.touch_watched(now);
        match self.watches.get_mut(agent) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(self.watches.remove(agent)),
        }
    }

    fn touch_watched(&mut self, now: Instant) {
        self.spells
            .iter_mut()
            .filter(|spell| self.watches.contains_key(&spell.agent))
            .for_each(|spell| spell.last = now);
    }

    /// Ends the spells that are over: by time, because the screen is hidden, or because their agent now drives.
    pub fn advance(&mut self, now: Instant, is_hidden: bool, is_driving: impl Fn(&Agent) -> bool) {
        self.touch_watched(now);
        self.end(now, |spell| now >= spell.last + LINGER || is_hidden && !spell.is_owner || is_driving(&spell.agent));
        for spell in self.spells.iter_mut().filter(|spell| now >= spell.written + UPDATE) {
            self.records.push(spell.record(now));
            self.revision += 1;
        }
    }

    pub fn end_all(&mut self, now: Instant) {
        self.end(now, |_| true);
    }

    fn end(&mut self, now: Instant, is_over: impl Fn(&Spell) -> bool) {
        for mut spell in self.spells.extract_if(.., |spell| is_over(spell)) {
            self.records.extend((spell.last > spell.written).then(|| spell.record(now)));
            self.revision += 1;
        }
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.spells.iter().map(|spell| (spell.last + LINGER).min(spell.written + UPDATE)).min()
    }

    pub fn mark(&self) -> Option<owner::Readers> {
        let names = self.spells.iter().rev().take(NAMES_ON_MARK).map(|spell| shown_name(&spell.agent)).collect();
        (!self.spells.is_empty()).then_some(owner::Readers { names, count: self.spells.len() as u32 })
    }

    pub fn list(&self, now: Instant) -> Vec<v1::Reader> {
        let to_proto = |Spell { agent, since, .. }: &Spell| v1::Reader {
            agent: agent.name.clone(),
            token: agent.principal.clone(),
            seconds: seconds(now - *since),
        };
        self.spells.iter().rev().map(to_proto).collect()
    }
}
