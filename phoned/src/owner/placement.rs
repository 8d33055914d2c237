//! Which display an agent is on. Pure, as the lease machine is.
//!
//! Invariant: an agent that has asked for the background display is kept to it until it lets go on purpose. A lease
//! that lapses or dies must not put its next tap on the owner's screen.

use phoned_proto::{Error, Reason, Result, v1};
use tokio::time::Instant;

use super::ControlState;
use crate::device::DisplayId;
use crate::lease::Machine;
use crate::store::Agent;

/// Only agents that were killed leave theirs behind.
const MAX_KEPT: usize = 1024;

/// What a caller has to do with a lease.
#[derive(Clone)]
pub struct Standing {
    /// The agent whose lease the caller names, now or in the past; or else the caller.
    pub agent: Agent,
    pub display: DisplayId,
    /// The id of the lease that the caller names or that its name holds, if that lease is in force on `display`.
    pub lease: Option<String>,
    pub apps: Vec<v1::AppFilter>,
    /// Why it has no display, if it is kept to the background one and neither holds that nor waits for it.
    pub lost: Option<Error>,
}

impl Standing {
    pub fn is_background(&self) -> bool {
        self.display == DisplayId::BACKGROUND
    }
}

/// The agents that are kept to the background display, each with its session. Oldest first.
#[derive(Default)]
pub struct KeptToBackground {
    all: Vec<(Agent, String)>,
    pub revision: u64,
}

impl KeptToBackground {
    pub fn new(all: Vec<(Agent, String)>) -> Self {
        Self { all, revision: 0 }
    }

    pub fn to_store(&self) -> Vec<(Agent, String)> {
        self.all.clone()
    }

    pub fn forget(&mut self, is_meant: impl Fn(&Agent, &str) -> bool) {
        self.revision += self.all.extract_if(.., |(agent, session)| is_meant(agent, session)).count() as u64;
    }

    fn add(&mut self, agent: &Agent, session: &str) {
        if self.sessions_of(agent).any(|kept| kept == session) {
            return;
        }
        self.all.drain(..self.all.len().saturating_sub(MAX_KEPT));
        self.all.push((agent.clone(), session.to_owned()));
        self.revision += 1;
    }

    fn sessions_of(&self, agent: &Agent) -> impl Iterator<Item = &str> {
        self.all.iter().filter(move |(other, _)| other == agent).map(|(_, session)| session.as_str())
    }
}

impl ControlState {
    fn is_on(&self, display: DisplayId, agent: &Agent) -> bool {
        self.displays.get(&display).into_iter().flat_map(Machine::claims).any(|claim| claim.agent == *agent)
    }

    fn why_lost(&mut self, now: Instant, agent: &Agent) -> Error {
        let why = self.display(now, DisplayId::BACKGROUND).why_lost(agent);
        let hint = "`phonectl lock --background` gets a new, empty display; until `phonectl unlock`, this name does not \
            go to the main screen";
        if why.reason == Reason::LeaseLost { Error { hint: hint.to_owned(), ..why } } else { why }
    }

    /// The display that a request for a lease is for.
    pub fn place(&mut self, now: Instant, agent: &Agent, session: &str, wants_background: bool) -> Result<DisplayId> {
        let is_kept = self.kept.sessions_of(agent).any(|kept| kept.is_empty() || kept == session);
        let display = if wants_background || is_kept { DisplayId::BACKGROUND } else { DisplayId::MAIN };
        self.check_one_display(agent, display)?;
        if display == DisplayId::MAIN {
            // What a killed run left behind does not hold for the next of its name.
            self.kept.forget(|other, _| other == agent);
        } else if wants_background || self.is_on(display, agent) {
            self.kept.add(agent, session);
        } else {
            return Err(self.why_lost(now, agent));
        }
        Ok(display)
    }

    /// Reads and the owner's messages go by the name alone.
    pub fn check_one_display(&self, agent: &Agent, display: DisplayId) -> Result<()> {
        let (other, name) = match display {
            DisplayId::MAIN => (DisplayId::BACKGROUND, "background display"),
            _ => (DisplayId::MAIN, "main screen"),
        };
        let message =
            format!("this agent name has the {name}, or waits for it, and a name is on one display at a time");
        if self.is_on(other, agent) {
            Err(Error::invalid(message, "release that, or use another name"))
        } else {
            Ok(())
        }
    }

    /// `id` is the lease that the caller names, if any.
    pub fn standing(&mut self, now: Instant, caller: &Agent, id: &str, wants_background: bool) -> Standing {
        let mut machines = self.displays.iter();
        let named = machines.find_map(|(display, machine)| Some((*display, machine.agent_of(&caller.principal, id)?)));
        let agent = named.map_or(caller, |(_, agent)| agent).clone();
        let is_kept = self.kept.sessions_of(&agent).next().is_some();
        let held: Vec<_> = self.holders().filter(|(_, holder)| [&agent, caller].contains(&&holder.agent)).collect();
        let display = match named {
            _ if wants_background || is_kept => DisplayId::BACKGROUND,
            Some((display, _)) => display,
            None => held.first().map_or(DisplayId::MAIN, |(display, _)| *display),
        };
        let lease = held.iter().find(|(on, _)| *on == display).map(|(_, holder)| holder.id.clone());
        let apps = held.iter().flat_map(|(_, holder)| holder.apps.iter().cloned()).collect();
        let lost = (is_kept && !self.is_on(display, &agent)).then(|| self.why_lost(now, &agent));
        Standing { agent, display, lease, apps, lost }
    }

    /// `agent` has released the lease `id` or, if that is empty, what it had in `session`.
    pub fn let_go(&mut self, now: Instant, agent: &Agent, id: &str, session: &str) {
        if self.display(now, DisplayId::MAIN).session_of(id).is_some() {
            return;
        }
        let background = self.display(now, DisplayId::BACKGROUND);
        let own = background.claims().filter(|claim| claim.agent == *agent);
        let in_use: Vec<_> = own.map(|claim| claim.session.clone()).collect();
        // With neither named, or an id from before a restart, it has let go of all that it no longer has.
        let named = if id.is_empty() { Some(session).filter(|it| !it.is_empty()) } else { background.session_of(id) };
        let named = named.map(str::to_owned);
        self.kept.forget(|other, kept| {
            other == agent && named.as_ref().is_none_or(|named| named == kept) && in_use.iter().all(|used| used != kept)
        });
    }
}
