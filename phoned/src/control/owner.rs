//! The owner's side of the machine: the countdown, Pause, "I'm busy", Talk and approvals.

use std::collections::BTreeSet;
use std::time::Duration;

use phoned_policy::Rule;
use phoned_proto::text::one_line;
use phoned_proto::v1::{EntryKind, OwnerMessage};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::owner::{self, Answer, Overlay, OwnerAct};
use tokio::time::Instant;

use super::claim::{Agent, seconds};
use super::machine::{Ending, Machine};
use crate::store::{Letter, Record};

/// How long no card appears after "I'm busy" or Stop.
pub const BUSY: Duration = Duration::from_secs(300);
pub const APPROVAL_TIMEOUT: Duration = Duration::from_secs(120);
/// Only messages to agents that never came back are ever this many.
const MAX_LETTERS: usize = 200;

#[derive(Debug)]
pub struct Card {
    id: u64,
    claim: String,
    grants: BTreeSet<Rule>,
    /// The countdown runs only while the card is known to be on an unlocked screen.
    pub ends: Option<Instant>,
    pub needs_unlock: bool,
}

/// What the owner is asked to approve.
#[derive(Clone, Debug)]
pub struct Request {
    pub rule: Rule,
    pub question: String,
    pub facts: Vec<String>,
}

#[derive(Debug)]
pub struct Question {
    id: u64,
    request: Request,
    pub ends: Instant,
    answer: Option<Approval>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Approval {
    Given,
    Denied,
    Unanswered,
}

/// What outlasts a restart. Leases do not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Durable {
    pub paused: bool,
    pub busy_until: Option<Instant>,
    pub letters: Vec<Letter>,
}

impl Machine {
    /// `first_id` lies past any card or question that the phone may still answer.
    pub fn new(now: Instant, countdown: Option<Duration>, durable: Durable, first_id: u64) -> Self {
        let mut machine = Self::default();
        machine.countdown = countdown;
        machine.paused_since = durable.paused.then_some(now);
        machine.busy_until = durable.busy_until.map(|until| until.min(now + BUSY));
        machine.last_id = durable.letters.iter().map(|letter| letter.id).fold(first_id, u64::max);
        machine.letters = durable.letters;
        machine
    }

    pub fn durable(&self) -> Durable {
        Durable { paused: self.paused_since.is_some(), busy_until: self.busy_until, letters: self.letters.clone() }
    }

    pub fn owner_did(&mut self, now: Instant, act: OwnerAct) {
        self.revision += 1;
        let text = match act {
            OwnerAct::Pause {} => return self.pause(now, None),
            OwnerAct::Resume {} if self.paused_since.is_some() => {
                self.paused_since = None;
                if let Some(holder) = &mut self.holder {
                    (holder.since, holder.last_call_ended) = (now, now);
                }
                "resumed".to_owned()
            }
            OwnerAct::Resume {} => return,
            // The countdown may have run out just as the finger landed, so "I'm busy" ends a lease too.
            OwnerAct::Busy {} | OwnerAct::Stop {} => {
                self.queue.clear();
                self.busy_until = Some(now + BUSY);
                self.end(now, Ending::Stopped);
                if act == (OwnerAct::Stop {}) { "pressed Stop" } else { "said \"I'm busy\"" }.to_owned()
            }
            OwnerAct::Go { card } => {
                let Some(card) = self.card.take_if(|shown| shown.id == card && !shown.needs_unlock) else { return };
                let Some(position) = self.queue.iter().position(|waiter| waiter.id == card.claim) else { return };
                self.queue[position].allowed.extend(card.grants);
                self.records.push(Record::new(EntryKind::Owner, None, "said \"Go ahead\""));
                return self.grant(now, position);
            }
            OwnerAct::Talk { text } => self.post(text),
            OwnerAct::Answer { approval, answer } => {
                let Some(question) =
                    self.question.as_mut().filter(|asked| asked.id == approval && asked.answer.is_none())
                else {
                    return;
                };
                question.answer = Some(if answer == Answer::Deny { Approval::Denied } else { Approval::Given });
                if let (Answer::AllowForTask, Some(holder)) = (answer, &mut self.holder) {
                    holder.allowed.insert(question.request.rule);
                }
                let verdict = match answer {
                    Answer::AllowOnce => "allowed once",
                    Answer::AllowForTask => "allowed for the task",
                    Answer::Deny => "denied",
                };
                format!("{verdict}: {}", question.request.question)
            }
        };
        self.records.push(Record::new(EntryKind::Owner, None, text));
    }

    /// By an agent, or else by the owner.
    pub fn pause(&mut self, now: Instant, by: Option<&Agent>) {
        if self.paused_since.is_none() {
            (self.paused_since, self.handover_until, self.question) = (Some(now), None, None);
            self.records.push(Record::new(
                if by.is_some() { EntryKind::Lease } else { EntryKind::Owner },
                by,
                "paused",
            ));
            self.revision += 1;
        }
    }

    pub fn end_busy(&mut self) {
        self.busy_until = None;
        self.revision += 1;
    }

    pub(super) fn check_not_busy(&self, now: Instant) -> Result<()> {
        let Some(until) = self.busy_until.filter(|until| now < *until) else { return Ok(()) };
        let wait = seconds(until - now) + 1;
        Err(Error::new(
            Reason::OwnerBusy,
            "the owner is using the phone, and turned agents down",
            format!("try again in {wait} s"),
        )
        .with("retry_after_seconds", wait))
    }

    /// Puts up, keeps or takes down the card, and grants a lease whose time has come.
    pub(super) fn offer(&mut self, now: Instant) {
        let is_free = self.holder.is_none() && self.paused_since.is_none();
        let Some(next) = self.next_in_line(now).filter(|_| is_free) else {
            self.revision += u64::from(self.card.take().is_some());
            return;
        };
        let waiter = &self.queue[next];
        let grants: BTreeSet<_> = waiter.wanted.difference(&waiter.allowed).copied().collect();
        let is_handover = self.handover_until.is_some_and(|until| now <= until) && grants.is_empty();
        match &self.card {
            _ if self.countdown.is_none() || is_handover => {
                if waiter.calls > 0 {
                    self.grant(now, next);
                }
            }
            Some(card) if card.claim == waiter.id && card.grants == grants => {
                if card.ends.is_some_and(|ends| now >= ends) {
                    self.grant(now, next);
                }
            }
            _ => {
                self.last_id += 1;
                self.card =
                    Some(Card { id: self.last_id, claim: waiter.id.clone(), grants, ends: None, needs_unlock: false });
                self.revision += 1;
            }
        }
    }

    /// The agent on the card keeps its turn between calls, so that two who poll cannot restart each other's countdown.
    fn next_in_line(&self, now: Instant) -> Option<usize> {
        let first_present = self.queue.iter().position(|waiter| waiter.is_present(now));
        let Some(card) = &self.card else { return first_present };
        let carded =
            self.queue.iter().position(|waiter| waiter.id == card.claim && (waiter.calls > 0 || waiter.will_return));
        if card.needs_unlock { first_present.or(carded) } else { carded.or(first_present) }
    }

    /// The phone shows card `id`, over a secure lock or not.
    pub fn card_shown(&mut self, now: Instant, id: u64, is_locked: bool) {
        let Some(card) = self.card.as_mut().filter(|card| card.id == id) else { return };
        let ends = card.ends.or(self.countdown.map(|countdown| now + countdown)).filter(|_| !is_locked);
        if (card.ends, card.needs_unlock) != (ends, is_locked) {
            (card.ends, card.needs_unlock) = (ends, is_locked);
            self.revision += 1;
        }
    }

    /// The companion has gone, and the card with it.
    pub fn overlay_lost(&mut self) {
        self.revision += u64::from(self.card.take().is_some());
    }

    pub fn overlay(&self, now: Instant) -> Overlay {
        let remaining =
            |ends: Instant| u64::try_from(ends.saturating_duration_since(now).as_millis()).unwrap_or(u64::MAX);
        let card = self.card.as_ref().and_then(|card| {
            let waiter = self.queue.iter().find(|waiter| waiter.id == card.claim)?;
            Some(owner::Card {
                id: card.id,
                agent: shown_name(&waiter.agent),
                note: waiter.note.clone(),
                remaining_ms: remaining(card.ends.unwrap_or(now + self.countdown?)),
                needs_unlock: card.needs_unlock,
                grants: card.grants.iter().map(|rule| rule.describe().to_owned()).collect(),
            })
        });
        let banner = self.holder.as_ref().map(|holder| owner::Banner {
            agent: shown_name(&holder.agent),
            note: holder.note.clone(),
            doing: holder.notices.doing.clone(),
            waiting: u32::try_from(self.queue.len()).unwrap_or(u32::MAX),
            message: holder.notices.message.clone(),
            needs_owner: holder.notices.needs_owner.clone(),
        });
        let approval =
            self.question.as_ref().filter(|question| question.answer.is_none()).map(|question| owner::Approval {
                id: question.id,
                question: question.request.question.clone(),
                facts: question.request.facts.clone(),
                remaining_ms: remaining(question.ends),
            });
        Overlay { card, banner, approval }
    }

    pub(super) fn asking(&self) -> String {
        let carded =
            self.card.as_ref().and_then(|card| Some((card, self.queue.iter().find(|waiter| waiter.id == card.claim)?)));
        match (carded, &self.question) {
            (Some((card, _)), _) if card.needs_unlock => "to unlock the phone".to_owned(),
            (Some((_, waiter)), _) => format!("whether {} may take the phone", one_line(&waiter.agent.name)),
            (None, Some(question)) if question.answer.is_none() => {
                format!("to approve an action under the {} rule", question.request.rule)
            }
            _ => String::new(),
        }
    }

    pub fn put_question(&mut self, now: Instant, principal: &str, lease: &str, request: Request) -> Result<u64> {
        self.check(principal, lease)?;
        if self.question.is_some() {
            return Err(Error::new(
                Reason::Overloaded,
                "the owner is being asked about another action",
                "wait for that answer",
            ));
        }
        self.last_id += 1;
        self.question = Some(Question { id: self.last_id, request, ends: now + APPROVAL_TIMEOUT, answer: None });
        self.revision += 1;
        Ok(self.last_id)
    }

    /// `None` while it is open. A question that a Pause or the lease's end took down is unanswered.
    pub fn answer_to(&self, id: u64) -> Option<Approval> {
        self.question
            .as_ref()
            .filter(|question| question.id == id)
            .map_or(Some(Approval::Unanswered), |question| question.answer)
    }

    pub fn withdraw_question(&mut self, id: u64) {
        self.revision += u64::from(self.question.take_if(|question| question.id == id).is_some());
    }

    pub(super) fn expire_question(&mut self, now: Instant) {
        self.revision +=
            u64::from(self.question.take_if(|question| question.answer.is_none() && now >= question.ends).is_some());
    }

    /// With no holder, as when a message is replayed after a restart, it waits for the next one.
    fn post(&mut self, text: String) -> String {
        self.letters.drain(..self.letters.len().saturating_sub(MAX_LETTERS));
        self.last_id += 1;
        let to = self.holder.as_ref().map(|holder| holder.agent.clone());
        let record = format!(
            "talked to {}",
            to.as_ref().map_or_else(|| "the next driver".to_owned(), |agent| one_line(&agent.name))
        );
        self.letters.push(Letter { id: self.last_id, to, text, is_passed_on: false });
        record
    }

    /// A new holder gets what waits for whoever drives next, and a copy of what the last one never read: that agent
    /// may be dead, and the owner's word may matter to this one.
    pub(super) fn forward_letters(&mut self, holder: &Agent) {
        let mut copies = Vec::new();
        for letter in self.letters.iter_mut().filter(|letter| !letter.is_passed_on) {
            let addressee = letter.to.get_or_insert_with(|| holder.clone());
            if addressee != holder {
                letter.is_passed_on = true;
                self.last_id += 1;
                let text = format!("(to {}, who had the phone and did not read it) {}", addressee.name, letter.text);
                copies.push(Letter { id: self.last_id, to: Some(holder.clone()), text, is_passed_on: true });
            }
        }
        self.letters.extend(copies);
    }

    pub fn messages_for(&self, agent: &Agent) -> Vec<OwnerMessage> {
        let letters = self.letters.iter().filter(|letter| letter.to.as_ref() == Some(agent));
        letters.map(|letter| OwnerMessage { id: letter.id, text: letter.text.clone() }).collect()
    }

    pub fn take_messages(&mut self, agent: &Agent) -> Vec<OwnerMessage> {
        let messages = self.messages_for(agent);
        if !messages.is_empty() {
            self.letters.retain(|letter| letter.to.as_ref() != Some(agent));
            self.revision += 1;
        }
        messages
    }
}

/// An agent chooses its own name, so a remote one is shown with the name that the owner gave its token.
pub fn shown_name(agent: &Agent) -> String {
    if agent.is_local() { agent.name.clone() } else { format!("{}: {}", agent.principal, agent.name) }
}
