//! The lease and its queue, as a pure state machine: time comes in as an argument, and records go out in a list.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use phoned_policy::Rule;
use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::EntryKind;
use phoned_proto::{Error, Reason, Result, v1};
use tokio::time::Instant;

use super::card::{COMING_BACK, Card};
use super::claim::{Claim, Grant, LeaseRequest, TURN_KEPT, seconds};
use super::prompts::{OpenQuestion, Parting};
use crate::store::{Agent, Record};

/// How long a holder may keep the phone once someone else waits for it.
pub const MAX_TENURE: Duration = Duration::from_secs(300);
/// How long a waiter's place is kept after its call has ended.
pub const PLACE_KEPT: Duration = Duration::from_secs(120);
/// How long a holder keeps its lease through a Pause.
pub const PAUSED_HOLD: Duration = Duration::from_secs(600);
const MAX_WAITERS: usize = 1000;
const REMEMBERED_ENDINGS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ending {
    Released,
    Lapsed,
    TenureOver,
    PausedTooLong,
    MadeWay,
    Stopped,
    Evicted,
    Revoked,
    /// The background display has gone, or could not be made.
    WithDisplay(Error),
}

impl Ending {
    fn describe(&self) -> &str {
        match self {
            Self::Released => "the lease was released",
            Self::Lapsed => "the lease lapsed, unused",
            Self::TenureOver => "the lease ended, because others had waited five minutes",
            Self::PausedTooLong => "the lease ended after ten minutes of Pause",
            Self::MadeWay => "the lease made way for another, while its agent waited for an answer",
            Self::Evicted => "the owner took the phone from this agent",
            Self::Stopped => "the owner pressed Stop",
            Self::Revoked => "the lease ended with its token",
            Self::WithDisplay(why) => &why.message,
        }
    }

    /// What a call under the lease then fails with.
    pub(super) fn error(&self) -> Error {
        if let Self::WithDisplay(why) = self { why.clone() } else { lost(self.describe()) }
    }
}

#[derive(Debug)]
pub(super) struct Ended {
    pub id: String,
    pub agent: Agent,
    pub on_behalf_of: Agent,
    /// Until then, it may have the phone again with no countdown, if it has no standing rules but these.
    pub may_return_until: Option<Instant>,
    pub standing: BTreeSet<Rule>,
    pub session: String,
    pub how: Ending,
    /// How many inputs the phone had had by then; the most there can be once its agent has let go.
    inputs: u64,
    apps: Vec<v1::AppFilter>,
}

/// Who drives one display, and who waits for it.
#[derive(Debug, Default)]
pub struct Machine {
    /// Its display is made for each lease, and ends with it.
    pub is_background: bool,
    /// `None` when unattended: nothing is asked of the owner.
    pub(super) countdown: Option<Duration>,
    pub holder: Option<Claim>,
    /// A lease shared by name, set aside while a session of that name is the holder.
    pub(super) lender: Option<Claim>,
    pub(super) queue: VecDeque<Claim>,
    /// Since when the phone has been paused, which stops this display's clocks.
    pub(super) paused_since: Option<Instant>,
    /// Until then, a free phone passes to a waiter with no new countdown.
    pub(super) handover_until: Option<Instant>,
    /// When "Don't ask for an hour" ends.
    pub(super) no_countdown_until: Option<Instant>,
    pub(super) card: Option<Card>,
    pub(super) question: Option<OpenQuestion>,
    pub(super) parting: Option<Parting>,
    /// Numbers cards and questions.
    pub(super) last_id: u64,
    /// Rises whenever a waiter, the timer or the overlay should look again.
    pub revision: u64,
    pub records: Vec<Record>,
    pub(super) ended: VecDeque<Ended>,
    pub inputs: u64,
}

impl Machine {
    /// `first_id` lies past any card or question that the phone may still answer.
    pub fn new(countdown: Option<Duration>, first_id: u64) -> Self {
        Self { countdown, last_id: first_id, ..Self::default() }
    }

    /// `None` means that the agent waits, until [`Self::decision`] says otherwise; then [`Self::stop_waiting`] is due.
    pub fn ask(&mut self, now: Instant, agent: &Agent, request: LeaseRequest, new_id: String) -> Result<Option<Grant>> {
        self.revision += 1;
        let session = request.session.clone();
        let is_own = |claim: &&mut Claim| claim.is_of(agent, &session);
        if let Some(claim) = self.holder.iter_mut().chain(&mut self.lender).find(is_own) {
            let (purpose, allowed) = (claim.purpose_number, claim.rules());
            claim.update(request)?;
            claim.last_call_ended = now;
            if !claim.rules().is_superset(&allowed) {
                let text =
                    format!("kept the phone for another purpose, and so lost its rules: {}", quoted(&claim.note));
                self.records.push(Record::new(EntryKind::Lease, Some(agent), text));
            }
            if let Some(added) = listed(claim.rules().difference(&allowed)) {
                let text = format!("asked for more of what is granted in advance, and is now allowed to {added}");
                self.records.push(Record::new(EntryKind::Lease, Some(agent), text));
            }
            if claim.purpose_number != purpose && self.lender.is_none() {
                self.question = None;
            }
            return self.decision(agent, &session).transpose();
        }
        if let Some(waiter) = self.queue.iter_mut().find(is_own) {
            waiter.update(request)?;
            waiter.calls += 1;
            return Ok(None);
        }
        if self.queue.len() >= MAX_WAITERS {
            return Err(Error::new(
                Reason::Overloaded,
                format!("{MAX_WAITERS} agents are waiting already"),
                "try later",
            ));
        }
        let places = self.queue.iter().filter(|waiter| waiter.agent.principal == agent.principal).count();
        if request.max_places.is_some_and(|most| places >= most) {
            let message = format!("{places} agents of this token are waiting already");
            return Err(Error::new(Reason::Overloaded, message, "try later"));
        }
        let mut waiter = Claim::new(new_id, agent.clone(), session, now);
        waiter.is_background = self.is_background;
        // A lapse must not widen what the agent had confined itself to.
        let lapsed = self.last_lease_of(&waiter).filter(|last| last.how == Ending::Lapsed && last.inputs != u64::MAX);
        waiter.apps = lapsed.map(|last| last.apps.clone()).unwrap_or_default();
        waiter.update(request)?;
        waiter.calls = 1;
        self.queue.push_back(waiter);
        Ok(None)
    }

    /// `None` while the agent still waits.
    pub fn decision(&mut self, agent: &Agent, session: &str) -> Option<Result<Grant>> {
        if let Some(holder) = self.holder.as_mut().filter(|holder| holder.is_of(agent, session)) {
            return Some(Ok(holder.tell()));
        }
        let is_waiting = self.queue.iter().chain(&self.lender).any(|claim| claim.is_of(agent, session));
        // A display that cannot be made may end the lease before its agent has heard that it had one.
        let last = || self.ended.iter().rfind(|last| (&last.agent, last.session.as_str()) == (agent, session));
        (!is_waiting).then(|| match last().map(|last| &last.how) {
            Some(Ending::WithDisplay(why)) => Err(why.clone()),
            _ => Err(Error::new(Reason::LeaseLost, "this agent left the queue", "ask again")),
        })
    }

    pub fn stop_waiting(&mut self, now: Instant, agent: &Agent, session: &str, answered: bool) {
        if let Some(waiter) = self.queue.iter_mut().find(|waiter| waiter.is_of(agent, session)) {
            (waiter.calls, waiter.last_call_ended, waiter.will_return) =
                (waiter.calls.saturating_sub(1), now, answered);
            self.revision += 1;
        }
    }

    /// Whether the queue stands still until the owner acts.
    pub fn is_obstructed(&self) -> bool {
        self.paused_since.is_some() || self.card.as_ref().is_some_and(|card| card.needs_unlock)
    }

    /// Why a waiter is still waiting.
    pub fn obstacle(&self, agent: &Agent, session: &str) -> Error {
        let position = self.queue.iter().position(|waiter| waiter.is_of(agent, session)).unwrap_or_default() + 1;
        let place = self.place();
        let (reason, why) = match (&self.holder, &self.card) {
            _ if self.paused_since.is_some() => (Reason::Paused, "the owner has paused the phone".to_owned()),
            (_, Some(card)) if card.needs_unlock => {
                (Reason::PhoneLocked, "the phone is locked, and asks its owner to unlock it".to_owned())
            }
            (_, Some(_)) => (Reason::Queued, "the phone is counting down for its owner".to_owned()),
            (Some(holder), _) if holder.note.is_empty() => {
                (Reason::Queued, format!("{} has {place}", one_line(&holder.agent.name)))
            }
            (Some(holder), _) => {
                (Reason::Queued, format!("{} has {place} ({})", one_line(&holder.agent.name), quoted(&holder.note)))
            }
            (None, None) if self.is_background && self.parting.is_some() => {
                (Reason::Queued, "the background display has a page that waits for the owner".to_owned())
            }
            (None, None) => (Reason::Queued, "the phone is changing hands".to_owned()),
        };
        let hint = "ask again under the same agent name within two minutes to keep your place";
        Error::new(reason, format!("{why}; you are number {position} in the queue"), hint)
            .with("position", position)
            .with("agent", &agent.name)
    }

    pub fn renew(&mut self, now: Instant, principal: &str, id: &str, note: &str) -> Result<v1::Lease> {
        self.revision += 1;
        let claim = match self.lender.as_mut().filter(|lender| lender.id == id && lender.agent.principal == principal) {
            Some(lender) => lender,
            None => return self.held(principal, id).map(|holder| holder.renew(now, note)),
        };
        Ok(claim.renew(now, note))
    }

    /// Gives up the lease `id` or, if that is empty, what the agent holds or waits for in that session.
    pub fn release(&mut self, now: Instant, agent: &Agent, id: &str, session: &str) -> bool {
        let is_any_session = session.is_empty() && !self.claims().any(|claim| claim.is_of(agent, ""));
        let is_meant = |its_id: &str, its_agent: &Agent, its_session: &str| match id {
            "" => its_agent == agent && (is_any_session || its_session == session),
            _ => its_id == id && its_agent.principal == agent.principal,
        };
        // Whoever lets go on purpose expects nothing of the screen next time.
        for ended in self.ended.iter_mut().filter(|ended| is_meant(&ended.id, &ended.agent, &ended.session)) {
            ended.inputs = u64::MAX;
        }
        self.remove(now, |claim| is_meant(&claim.id, &claim.agent, &claim.session), Ending::Released)
    }

    pub fn revoke(&mut self, now: Instant, principal: &str) {
        self.remove(now, |claim| claim.agent.principal == principal, Ending::Revoked);
    }

    /// Applies an edit of the config to the leases that are held or asked for.
    pub fn reconfigure(&mut self, countdown: Option<Duration>, granted: &BTreeSet<Rule>) {
        self.holder
            .iter_mut()
            .chain(&mut self.lender)
            .chain(&mut self.queue)
            .for_each(|claim| claim.keep_only(granted));
        (self.countdown, self.revision) = (countdown, self.revision + 1);
    }

    pub fn set_paused(&mut self, now: Instant, is_paused: bool) {
        if is_paused {
            (self.paused_since, self.handover_until, self.question) = (Some(now), None, None);
            self.ask_again();
        } else if let (Some(_), Some(holder)) = (self.paused_since.take(), &mut self.holder) {
            (holder.since, holder.last_call_ended) = (now, now);
        }
        self.revision += 1;
    }

    /// Ends the lease, and turns every waiter away.
    pub fn stop(&mut self, now: Instant) {
        self.parting = None;
        self.remove(now, |_| true, Ending::Stopped);
        self.ask_again();
    }

    pub fn end_call(&mut self, now: Instant, id: &str) {
        if let Some(holder) = self.holder.as_mut().filter(|holder| holder.id == id) {
            (holder.calls, holder.last_call_ended) = (holder.calls.saturating_sub(1), now);
            self.revision += 1;
        }
    }

    /// Whether that lease may drive at this moment.
    pub fn check(&mut self, principal: &str, id: &str) -> Result<&mut Claim> {
        let is_paused = self.paused_since.is_some();
        let holder = self.held(principal, id)?;
        if is_paused { Err(paused()) } else { Ok(holder) }
    }

    pub fn start_input(&mut self, principal: &str, id: &str) -> Result<()> {
        self.check(principal, id)?.has_driven = true;
        self.drop_left_question();
        self.inputs += 1;
        Ok(())
    }

    pub fn held(&mut self, principal: &str, id: &str) -> Result<&mut Claim> {
        if id.is_empty() {
            let hint = "call LeaseService/AcquireLease, and put the id that it returns in the \"lease\" field";
            return Err(Error::new(Reason::LeaseRequired, "driving the phone needs a lease", hint));
        }
        if self.lender.as_ref().is_some_and(|lender| lender.id == id && lender.agent.principal == principal) {
            return Err(Error::new(
                Reason::Queued,
                "a run under this agent's name has the phone",
                "wait for it to end",
            ));
        }
        let why_not = || {
            let ending = self.ended.iter().rfind(|ended| ended.id == id && ended.agent.principal == principal);
            ending.map_or_else(|| lost("this token holds no such lease"), |ended| ended.how.error())
        };
        self.holder.as_mut().filter(|holder| holder.id == id && holder.agent.principal == principal).ok_or_else(why_not)
    }

    pub(super) fn place(&self) -> &'static str {
        if self.is_background { "the background display" } else { "the phone" }
    }

    /// Whose lease that is, or was.
    pub fn agent_of(&self, principal: &str, id: &str) -> Option<&Agent> {
        let holder = self.holder.iter().chain(&self.lender).map(|holder| (&holder.id, &holder.agent));
        let mut leases = holder.chain(self.ended.iter().map(|ended| (&ended.id, &ended.agent)));
        leases.find(|(id_of, agent)| *id_of == id && agent.principal == principal).map(|(_, agent)| agent)
    }

    /// Ends what is over by `now`, and offers a free phone to the next in line.
    pub fn advance(&mut self, now: Instant) {
        let waiters = self.queue.len();
        self.queue
            .retain(|waiter| waiter.calls > 0 || waiter.awaits_answer || now < waiter.last_call_ended + PLACE_KEPT);
        self.revision += u64::from(self.queue.len() < waiters);
        if let Some((_, how)) = self.holder_deadlines(now).find(|(deadline, _)| now >= *deadline) {
            self.end(now, how);
        }
        self.lend(now);
        self.make_way(now);
        self.offer(now);
        self.expire_prompts(now);
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let absent = self.queue.iter().filter(|waiter| waiter.calls == 0);
        let places = absent.flat_map(|waiter| [TURN_KEPT, PLACE_KEPT].map(|kept| waiter.last_call_ended + kept));
        let owner = [
            self.card.as_ref().and_then(|card| card.ends),
            self.question.as_ref().map(|question| question.ends),
            self.parting.as_ref().map(|parting| parting.ends),
            self.handover_until,
            self.no_countdown_until,
        ];
        let holder = self.holder_deadlines(now).map(|(deadline, _)| deadline);
        places.chain(holder).chain(owner.into_iter().flatten()).filter(|deadline| *deadline > now).min()
    }

    pub fn sharing(&self, now: Instant) -> v1::Sharing {
        v1::Sharing {
            holder: self.holder.as_ref().map(|holder| holder.driver(now)),
            queue: self.queue.iter().map(|waiter| waiter.driver(now)).collect(),
            asking: self.asking(),
            background_left_by: self.parting.as_ref().map(|parting| parting.agent.name.clone()).unwrap_or_default(),
            unattended: self.countdown.is_none(),
            no_countdown_seconds: self.no_countdown_until.map_or(0, |until| seconds(until - now)),
            ..v1::Sharing::default()
        }
    }

    /// A script that holds the phone by name and starts a run under that name would otherwise wait for itself.
    fn lend(&mut self, now: Instant) {
        let may_lend = |holder: &&Claim| holder.session.is_empty() && holder.calls == 0 && self.paused_since.is_none();
        let Some(holder) = self.holder.as_ref().filter(may_lend) else { return };
        if let Some(position) = self.queue.iter().position(|waiter| waiter.agent == holder.agent && waiter.calls > 0) {
            self.queue[position].apps.extend(holder.apps.iter().cloned());
            self.queue[position].tenancy.clone_from(&holder.tenancy);
            self.drop_left_question();
            self.lender = self.holder.take();
            self.grant(now, position);
        }
    }

    fn last_lease_of(&self, claim: &Claim) -> Option<&Ended> {
        self.ended.iter().rfind(|ended| claim.is_of(&ended.agent, &ended.session))
    }

    pub(super) fn grant(&mut self, now: Instant, position: usize) {
        let Some(mut waiter) = self.queue.remove(position) else { return };
        let is_stale = |last: &Ended| last.how != Ending::Released && (self.is_background || last.inputs < self.inputs);
        waiter.others_drove = self.last_lease_of(&waiter).is_some_and(is_stale);
        let mut text = format!("took {}", self.place());
        if !waiter.note.is_empty() {
            text = format!("{text}: {}", quoted(&waiter.note));
        }
        if let Some(rules) = listed(waiter.allowed.keys()) {
            text = format!("{text}, allowed to {rules}");
        }
        self.records.push(Record::new(EntryKind::Lease, Some(&waiter.agent), text));
        // Lending starts no new tenure.
        (waiter.since, waiter.calls, waiter.last_call_ended) =
            (self.lender.as_ref().map_or(now, |lender| lender.since), 0, now);
        self.holder = Some(waiter);
        (self.card, self.handover_until) = (None, None);
        self.revision += 1;
    }

    /// Gives back the lease that has ended.
    pub(super) fn end(&mut self, now: Instant, how: Ending) -> Option<Claim> {
        let holder = self.holder.take()?;
        self.record_end(now, &holder, &how);
        match self.lender.take() {
            Some(mut lender) if matches!(how, Ending::Released | Ending::Lapsed) => {
                lender.last_call_ended = now;
                self.holder = Some(lender);
            }
            lender => {
                lender.iter().for_each(|lender| self.record_end(now, lender, &how));
                let is_awaited = self.paused_since.is_none() && self.queue.iter().any(|waiter| waiter.is_present(now));
                self.handover_until = is_awaited.then_some(now + TURN_KEPT);
            }
        }
        self.question = None;
        self.revision += 1;
        Some(holder)
    }

    fn record_end(&mut self, now: Instant, claim: &Claim, how: &Ending) {
        self.records.push(Record::new(EntryKind::Lease, Some(&claim.agent), how.describe()));
        if self.ended.len() >= REMEMBERED_ENDINGS {
            self.ended.pop_front();
        }
        let is_welcome = self.paused_since.is_none()
            && matches!(how, Ending::Released | Ending::Lapsed | Ending::TenureOver | Ending::MadeWay);
        self.ended.push_back(Ended {
            id: claim.id.clone(),
            agent: claim.agent.clone(),
            on_behalf_of: claim.on_behalf_of.clone(),
            may_return_until: is_welcome.then_some(now + COMING_BACK),
            standing: claim.standing.clone(),
            session: claim.session.clone(),
            how: how.clone(),
            inputs: self.inputs,
            apps: claim.apps.clone(),
        });
    }

    pub(super) fn remove(&mut self, now: Instant, is_meant: impl Fn(&Claim) -> bool, how: Ending) -> bool {
        let was_any = self.claims().any(&is_meant);
        self.queue.retain(|waiter| !is_meant(waiter));
        if let Some(lender) = self.lender.take_if(|lender| is_meant(lender)) {
            self.record_end(now, &lender, &how);
        }
        if self.holder.as_ref().is_some_and(is_meant) {
            self.end(now, how);
        }
        self.revision += 1;
        was_any
    }

    /// A Pause stops the holder's own clocks, since it cannot use the time.
    fn holder_deadlines(&self, now: Instant) -> impl Iterator<Item = (Instant, Ending)> + use<> {
        let deadlines = match (&self.holder, self.paused_since) {
            (None, _) => [None, None],
            (Some(_), Some(paused)) => [Some((paused + PAUSED_HOLD, Ending::PausedTooLong)), None],
            (Some(holder), None) => {
                let waiter = self.queue.iter().find(|waiter| waiter.is_present(now));
                [
                    (holder.calls == 0 && !holder.awaits_answer)
                        .then_some((holder.last_call_ended + holder.ttl, Ending::Lapsed)),
                    waiter.map(|waiter| (holder.since.max(waiter.since) + MAX_TENURE, Ending::TenureOver)),
                ]
            }
        };
        deadlines.into_iter().flatten()
    }
}

/// `None` if there are none.
fn listed<'a>(rules: impl Iterator<Item = &'a Rule>) -> Option<String> {
    Some(rules.map(|rule| rule.name()).collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
}

pub(super) fn lost(why: &str) -> Error {
    Error::new(Reason::LeaseLost, why, "acquire a new lease, and read the screen before going on")
}

pub fn paused() -> Error {
    Error::new(Reason::Paused, "the owner has paused the phone", "wait until they resume; `phonectl status` shows it")
}
