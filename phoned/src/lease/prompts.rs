//! What the machine puts to the owner during a lease: the banner, and the question before a risky action.

use std::time::Duration;

use phoned_policy::Rule;
use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::EntryKind;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Rect;
use phoned_wire::owner::{self, Answer};
use tokio::time::Instant;

use super::machine::Machine;
use super::task_grant::Extent;
use super::{Claim, Grantor, Place};
use crate::store::{Agent, Record};

pub const APPROVAL_TIMEOUT: Duration = Duration::from_secs(120);
/// How long after a question's time is up its answer can still be collected.
const ANSWER_KEPT: Duration = Duration::from_secs(60);
const PARTING_SHOWN: Duration = Duration::from_secs(20);
/// Longer, since the page that needs the owner goes with the display.
const BACKGROUND_PARTING_SHOWN: Duration = Duration::from_secs(120);

/// What the owner is asked to approve.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// A hash of all that an approval would cover and of where its target is, by which the same action is known when it comes again.
    pub digest: u64,
    /// Those that the lease lacks, the gravest first.
    pub rules: Vec<Rule>,
    /// Without this, "Allow for this task" counts as "Allow once".
    pub offers_task: bool,
    pub text: String,
    pub facts: Vec<String>,
    /// What limits "Allow for this task".
    pub extent: Extent,
    pub target: Option<Rect>,
    pub offers_always: bool,
}

#[derive(Debug)]
pub struct OpenQuestion {
    pub id: u64,
    pub asked: Question,
    pub ends: Instant,
    pub answer: Option<Approval>,
    /// No call waits for the answer. It is kept for one that comes again.
    pub is_left: bool,
}

impl OpenQuestion {
    pub fn new(now: Instant, id: u64, asked: Question) -> Self {
        Self { id, asked, ends: now + APPROVAL_TIMEOUT, answer: None, is_left: false }
    }

    pub fn is_about(&self, asked: &Question) -> bool {
        (self.asked.digest, &self.asked.rules) == (asked.digest, &asked.rules)
    }

    /// When it is forgotten, answered or not.
    pub fn kept_until(&self) -> Instant {
        self.ends + self.answer.as_ref().map_or(Duration::ZERO, |_| ANSWER_KEPT)
    }

    /// Gives the journal's line.
    pub fn take_answer(&mut self, answer: Answer, place: &Place) -> Record {
        let (asked, given) = (&self.asked, Approval::Given(place.clone()));
        let (approval, verdict) = match answer {
            Answer::AllowAlways if asked.offers_always => (Approval::GivenAlways(place.clone()), "allowed always"),
            Answer::AllowForTask if asked.offers_task => (given, "allowed for the task"),
            Answer::AllowOnce | Answer::AllowAlways | Answer::AllowForTask => (given, "allowed once"),
            Answer::Deny => (Approval::Denied, "denied"),
        };
        self.answer = Some(approval);
        place.record(format!("{verdict} {place}: {}", asked.text))
    }

    pub fn abandoned_by(&self, agent: Option<&Agent>) -> Record {
        Record::new(EntryKind::Refusal, agent, format!("abandoned the approval: {}", self.asked.text))
    }

    pub fn for_overlay(&self, now: Instant) -> owner::Approval {
        owner::Approval {
            id: self.id,
            question: self.asked.text.clone(),
            facts: self.asked.facts.clone(),
            remaining_ms: remaining_ms(now, self.ends),
            target: self.asked.target,
            offers_always: self.asked.offers_always,
            is_for_once: !self.asked.offers_task,
            display: 0,
        }
    }
}

/// What an agent that has handed the phone back has to say to the owner.
#[derive(Debug)]
pub struct Parting {
    pub id: String,
    pub tenancy: String,
    pub agent: Agent,
    pub banner: owner::Banner,
    pub ends: Instant,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Approval {
    Given(Place),
    /// For this control, from now on.
    GivenAlways(Place),
    Denied,
    Unanswered,
    /// The call has stopped waiting, and the question is still up.
    Pending,
}

impl Machine {
    /// The owner has answered question `id`. Only the first answer counts.
    pub fn answer(&mut self, id: u64, answer: Answer, place: &Place) {
        let Some(question) = self.question.as_mut().filter(|open| open.id == id && open.answer.is_none()) else {
            return;
        };
        self.records.push(question.take_answer(answer, place));
        let asked = &question.asked;
        if let (Answer::AllowForTask, true, Some(holder)) = (answer, asked.offers_task, &mut self.holder) {
            for rule in &asked.rules {
                holder.allowed.insert(*rule, Grantor::ForTask(place.clone()));
                holder.limits.raise(*rule, &asked.extent);
            }
        }
        self.revision += 1;
    }

    pub(super) fn open_question(&self) -> Option<&OpenQuestion> {
        self.question.as_ref().filter(|question| question.answer.is_none())
    }

    pub fn is_asking(&self) -> bool {
        self.open_question().is_some()
    }

    pub fn banner_of(&self, claim: &Claim) -> owner::Banner {
        owner::Banner {
            agent: shown_name(&claim.agent),
            note: claim.note.clone(),
            doing: claim.notices.doing.clone(),
            waiting: u32::try_from(self.queue.iter().filter(|waiter| waiter.id != claim.id).count())
                .unwrap_or(u32::MAX),
            message: claim.notices.message.clone(),
            needs_owner: claim.notices.needs_owner.clone(),
            ..owner::Banner::default()
        }
    }

    pub fn banner(&self) -> Option<owner::Banner> {
        let banner = self.holder.as_ref().map(|holder| self.banner_of(holder));
        banner.or_else(|| self.parting.as_ref().map(|parting| parting.banner.clone()))
    }

    pub fn approval(&self, now: Instant) -> Option<owner::Approval> {
        self.open_question().map(|question| question.for_overlay(now))
    }

    pub(super) fn asking(&self) -> String {
        match (self.shown_card(), self.open_question()) {
            (Some((card, _)), _) if card.needs_unlock => "to unlock the phone".to_owned(),
            (Some((_, waiter)), _) => format!("whether {} may take {}", one_line(&waiter.agent.name), self.place()),
            (None, Some(question)) => format!("to approve an action under {}", name_rules(&question.asked.rules)),
            _ => String::new(),
        }
    }

    pub fn put_question(&mut self, now: Instant, principal: &str, lease: &str, asked: Question) -> Result<u64> {
        self.check(principal, lease)?;
        match &mut self.question {
            Some(open) if !open.is_left => {
                let message = "the owner is being asked about another action";
                return Err(Error::new(Reason::Overloaded, message, "wait for that answer"));
            }
            Some(open) if open.is_about(&asked) => {
                open.is_left = false;
                return Ok(open.id);
            }
            _ => self.drop_left_question(),
        }
        self.last_id += 1;
        self.question = Some(OpenQuestion::new(now, self.last_id, asked));
        self.revision += 1;
        Ok(self.last_id)
    }

    /// `None` while it is open. A question that a Pause or the lease's end took down is unanswered.
    pub fn answer_to(&self, id: u64) -> Option<Approval> {
        self.question
            .as_ref()
            .filter(|question| question.id == id)
            .map_or(Some(Approval::Unanswered), |question| question.answer.clone())
    }

    pub fn withdraw_question(&mut self, id: u64) {
        self.revision += u64::from(self.question.take_if(|question| question.id == id).is_some());
    }

    /// Keeps question `id` up with no call waiting, unless it has just been decided.
    pub fn leave_question(&mut self, id: u64) -> Approval {
        self.answer_to(id).unwrap_or_else(|| {
            self.question.iter_mut().for_each(|question| question.is_left = true);
            Approval::Pending
        })
    }

    /// Voids a question that no call waits for, answered or not. This must come before any input: one could press the
    /// question's own button, or change what the owner has agreed to in a way that the screen does not show.
    pub fn drop_left_question(&mut self) {
        let Some(left) = self.question.take_if(|question| question.is_left) else { return };
        self.records.push(left.abandoned_by(self.holder.as_ref().map(|holder| &holder.agent)));
        self.revision += 1;
    }

    /// Journals why the holder of lease `id`, which is about to end, hands the phone back, and keeps that on the banner.
    pub fn part(&mut self, now: Instant, principal: &str, id: &str, reason: &str) {
        let Ok(holder) = self.held(principal, id) else { return };
        let (agent, note, tenancy) = (holder.agent.clone(), holder.note.clone(), holder.tenancy.clone());
        let text = format!("handed the phone back: {}", quoted(reason));
        self.records.push(Record::new(EntryKind::Lease, Some(&agent), text));
        let (name, message) = (shown_name(&agent), reason.to_owned());
        // A companion that does not know the flag still shows this line.
        let doing = "Has handed the phone back".to_owned();
        let banner = owner::Banner { agent: name, note, doing, message, handed_back: true, ..owner::Banner::default() };
        let ends = now + if self.is_background { BACKGROUND_PARTING_SHOWN } else { PARTING_SHOWN };
        self.parting = Some(Parting { id: id.to_owned(), tenancy, agent, banner, ends });
    }

    pub(super) fn expire_prompts(&mut self, now: Instant) {
        let is_wanted =
            self.holder.is_some() || !self.is_background && (self.card.is_some() || self.paused_since.is_some());
        self.revision += u64::from(self.parting.take_if(|parting| is_wanted || now >= parting.ends).is_some());
        if self.question.as_ref().is_some_and(|it| now >= it.kept_until()) {
            self.drop_left_question();
        }
        self.revision +=
            u64::from(self.question.take_if(|question| question.answer.is_none() && now >= question.ends).is_some());
    }
}

pub(super) fn remaining_ms(now: Instant, ends: Instant) -> u64 {
    u64::try_from(ends.saturating_duration_since(now).as_millis()).unwrap_or(u64::MAX)
}

/// An agent chooses its own name, so a remote one is shown with the name that the owner gave its token.
pub fn shown_name(agent: &Agent) -> String {
    if agent.name.is_empty() {
        agent.principal.clone()
    } else if agent.is_local() {
        agent.name.clone()
    } else {
        format!("{}: {}", agent.principal, agent.name)
    }
}

/// "the pay rule", or "the files and delete rules".
pub fn name_rules(rules: &[Rule]) -> String {
    let names: Vec<_> = rules.iter().map(|rule| rule.name()).collect();
    format!("the {} rule{}", names.join(" and "), if names.len() > 1 { "s" } else { "" })
}
