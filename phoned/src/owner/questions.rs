//! Agents' own questions to the owner, and Talk, which answers them. Pure, as the lease machine is.

use phoned_proto::text::one_line;
use phoned_proto::v1::{self, Answer, ApprovalKind};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::owner::Banner;
use tokio::time::Instant;

use super::ControlState;
use super::requests::banner_without_lease;
use crate::device::DisplayId;
use crate::lease::{Claim, Machine, Place, Waiting};
use crate::store::Agent;

/// As many as a token may have tasks. Only those with no lease need a limit: a lease has one question.
const MAX_WITHOUT_LEASE: usize = 16;

#[derive(Debug)]
pub struct Asked {
    pub agent: Agent,
    /// Empty if it has none, and then the phone shows the question only if it `is_scheduled`.
    pub lease: String,
    /// Nobody stands behind its agent but the owner.
    pub is_scheduled: bool,
    pub text: String,
    /// Its agent lets others have the phone meanwhile.
    pub yields: bool,
    /// Random. It sets this question's id apart from any on another phone.
    pub salt: String,
}

#[derive(Debug)]
struct Question {
    number: u64,
    asked: Asked,
    /// It is kept, unshown, so that an agent that asks the same again gets that answer.
    is_answered: bool,
}

#[derive(Debug, Default)]
pub struct Questions {
    all: Vec<Question>,
    last_number: u64,
    pub revision: u64,
}

impl Questions {
    pub fn new(first_number: u64) -> Self {
        Self { last_number: first_number, ..Self::default() }
    }

    pub fn has(&self, number: u64) -> bool {
        self.all.iter().any(|question| question.number == number)
    }

    fn open(&self) -> impl Iterator<Item = &Question> {
        self.all.iter().filter(|question| !question.is_answered)
    }

    pub fn note_answered(&mut self, agent: &Agent) {
        for question in self.all.iter_mut().filter(|question| question.asked.agent == *agent && !question.is_answered) {
            (question.is_answered, self.revision) = (true, self.revision + 1);
        }
    }
}

impl ControlState {
    /// Gives the question's number. A new one is refused while messages wait, since they would pass for its answer.
    pub fn ask(&mut self, now: Instant, asked: Asked) -> Result<u64> {
        let unheeded = self.mailbox.check(&asked.agent, self.mailbox.times_heeded);
        let is_same = |known: &&Question| {
            !asked.yields
                && (&known.asked.lease, &known.asked.text, known.asked.yields) == (&asked.lease, &asked.text, false)
                && (!known.is_answered || unheeded.is_err())
        };
        if let Some(known) = self.questions.all.iter().find(is_same) {
            return Ok(known.number);
        }
        unheeded?;
        let is_alike =
            |known: &&Question| known.asked.lease.is_empty() && known.asked.agent.principal == asked.agent.principal;
        if asked.lease.is_empty() && self.questions.all.iter().filter(is_alike).count() >= MAX_WITHOUT_LEASE {
            let message = format!("this token has {MAX_WITHOUT_LEASE} questions open already");
            return Err(Error::new(Reason::Overloaded, message, "wait for an answer"));
        }
        self.withdraw_question_of(now, &asked.agent, &asked.lease);
        self.displays.values_mut().for_each(|machine| machine.set_awaiting_answer(now, &asked.lease, asked.yields));
        let questions = &mut self.questions;
        (questions.last_number, questions.revision) = (questions.last_number + 1, questions.revision + 1);
        questions.all.push(Question { number: questions.last_number, asked, is_answered: false });
        Ok(questions.last_number)
    }

    pub fn withdraw_question_of(&mut self, now: Instant, agent: &Agent, lease: &str) {
        self.withdraw_questions(now, |question| question.asked.agent == *agent && question.asked.lease == lease);
    }

    pub fn withdraw_question(&mut self, now: Instant, number: u64) {
        self.withdraw_questions(now, |question| question.number == number);
    }

    /// A question ends with its lease.
    pub(super) fn expire_questions(&mut self) {
        let (count, displays) = (self.questions.all.len(), &self.displays);
        let is_in_force = |lease: &str| displays.values().flat_map(Machine::claims).any(|claim| claim.id == lease);
        self.questions.all.retain(|Question { asked, .. }| asked.lease.is_empty() || is_in_force(&asked.lease));
        self.questions.revision += u64::from(self.questions.all.len() < count);
    }

    fn withdraw_questions(&mut self, now: Instant, is_meant: impl Fn(&Question) -> bool) {
        for Question { asked, .. } in self.questions.all.extract_if(.., |question| is_meant(question)) {
            self.displays.values_mut().for_each(|machine| machine.set_awaiting_answer(now, &asked.lease, false));
            self.questions.revision += 1;
        }
    }

    pub(super) fn claim(&self, lease: &str) -> Option<(&Machine, &Claim)> {
        let mut machines = self.displays.values();
        machines.find_map(|machine| Some((machine, machine.claims().find(|claim| claim.id == lease)?)))
    }

    fn is_in_background(&self, asked: &Asked) -> bool {
        self.claim(&asked.lease).is_some_and(|(machine, _)| machine.is_background)
    }

    /// The driver's question or, while nobody has the main screen or is about to, that of an agent that has made way.
    fn question_on_banner(&self, display: DisplayId) -> Option<&Question> {
        let is_free = || !self.is_hidden() && self.displays.values().all(|machine| machine.card_id().is_none());
        self.questions.open().find(|Question { asked, .. }| match self.holder(display) {
            Some(holder) => asked.lease == holder.id,
            None if display != DisplayId::MAIN || self.is_in_background(asked) => false,
            None => (!asked.lease.is_empty() || asked.is_scheduled) && is_free(),
        })
    }

    pub(super) fn banner_with_question(&self, display: DisplayId) -> Option<Banner> {
        let Question { number, asked, .. } = self.question_on_banner(display)?;
        let of_claim = self.claim(&asked.lease).map(|(machine, claim)| machine.banner_of(claim));
        let banner = of_claim.unwrap_or_else(|| banner_without_lease(&asked.agent));
        Some(Banner { message: asked.text.clone(), question: Some(*number), ..banner })
    }

    pub(super) fn waiting_questions(&self) -> impl Iterator<Item = Waiting> {
        self.questions.open().map(|Question { number, asked, .. }| {
            let shown = v1::Approval {
                kind: ApprovalKind::Question.into(),
                note: self.claim(&asked.lease).map(|(_, claim)| claim.note.clone()).unwrap_or_default(),
                text: asked.text.clone(),
                answers: vec![Answer::Reply.into()],
                background: self.is_in_background(asked),
                ..v1::Approval::default()
            };
            Waiting::new(&asked.salt, *number, &asked.agent, shown)
        })
    }

    /// Sends `text` to the agent that asked `question`, or else to the driver of `display`, or else to one that waits
    /// for an approval with no lease. Gives that agent, or `None` if the message waits for the main screen's next
    /// driver, as one does that the phone sends again after a restart.
    pub fn talk(
        &mut self,
        mut text: String,
        question: Option<u64>,
        display: DisplayId,
        place: &Place,
    ) -> Option<Agent> {
        let meant = question.map(|number| self.questions.open().find(|question| question.number == number));
        if matches!(meant, Some(None)) {
            // A bare "yes" must not answer the next question, or another agent's.
            text = format!("(in reply to an earlier question, which is no longer open) {text}");
        }
        let is_background = display == DisplayId::BACKGROUND;
        let driver = match is_background {
            // Its lease may have ended while the owner typed, and nobody else is meant.
            true => self.displays.get(&display).and_then(Machine::latest_driver).cloned(),
            false => self.holder(display).map(|holder| holder.agent.clone()),
        };
        if is_background && driver.is_none() {
            text = format!("(to an agent that worked in the background) {text}");
        }
        let asker = meant.flatten().map(|question| question.asked.agent.clone());
        let requester = self.requests.first_asker().filter(|_| meant.is_none() && !is_background).cloned();
        let to = asker.or_else(|| driver.clone()).or_else(|| requester.clone());
        // Its approval shows under the driver's banner, so the words may be for either.
        if let Some(requester) = requester.as_ref().filter(|it| Some(*it) != to.as_ref()) {
            self.mailbox.post(Some(requester.clone()), text.clone(), true);
        }
        self.requests.void(|agent| [&to, &requester].iter().any(|it| it.as_ref() == Some(agent)));
        // What they say may take back an Allow that has not been acted on.
        let is_spoken_to = |machine: &&mut Machine| machine.holder.as_ref().map(|it| &it.agent) == to.as_ref();
        self.displays.values_mut().filter(is_spoken_to).for_each(Machine::drop_left_question);
        // An answer to an agent that is not driving is no business of the one that is.
        self.mailbox.post(to.clone(), text, to != driver || is_background && to.is_some());
        to.iter().for_each(|agent| self.questions.note_answered(agent));
        let name = to.as_ref().map_or_else(|| "the next driver".to_owned(), |agent| one_line(&agent.name));
        self.records.push(place.record(format!("talked to {name} {place}")));
        to
    }
}
