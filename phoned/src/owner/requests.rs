//! The approvals that agents ask for with no lease, as for a reply to a notification. Pure, as the lease machine is.

use phoned_proto::{Error, Reason, Result, v1};
use phoned_wire::owner::{self, Answer};
use tokio::time::Instant;

use crate::lease::{Approval, OpenQuestion, Place, Question, Waiting, shown_name};
use crate::store::{Agent, Record};

/// The owner sees one at a time, and each runs out after two minutes.
const MAX_PER_TOKEN: usize = 4;

struct Request {
    agent: Agent,
    /// Random. It sets this request's id apart from any on another phone.
    salt: String,
    question: OpenQuestion,
}

#[derive(Default)]
pub struct Requests {
    /// Oldest first.
    all: Vec<Request>,
    last_id: u64,
    pub revision: u64,
    pub records: Vec<Record>,
}

impl Requests {
    pub fn new(first_id: u64) -> Self {
        Self { last_id: first_id, ..Self::default() }
    }

    /// Gives its id. An agent has one at a time, so one that no call waits for gives way, unless it is the same.
    pub fn put(&mut self, now: Instant, agent: &Agent, asked: Question, salt: String) -> Result<u64> {
        let is_own_left = |it: &Request| it.agent == *agent && it.question.is_left;
        if let Some(same) = self.all.iter_mut().find(|it| is_own_left(it) && it.question.is_about(&asked)) {
            same.question.is_left = false;
            return Ok(same.question.id);
        }
        self.drop_left(agent);
        let of_token = self.all.iter().filter(|it| it.agent.principal == agent.principal);
        if of_token.clone().any(|it| it.agent == *agent) || of_token.count() >= MAX_PER_TOKEN {
            let message = "the owner is being asked about another action";
            return Err(Error::new(Reason::Overloaded, message, "wait for that answer"));
        }
        (self.last_id, self.revision) = (self.last_id + 1, self.revision + 1);
        self.all.push(Request { agent: agent.clone(), salt, question: OpenQuestion::new(now, self.last_id, asked) });
        Ok(self.last_id)
    }

    /// Only the first answer counts.
    pub fn answer(&mut self, id: u64, answer: Answer, place: &Place) {
        if let Some(open) = self.all.iter_mut().find(|it| it.question.id == id && it.question.answer.is_none()) {
            self.records.push(open.question.take_answer(answer, place));
            self.revision += 1;
        }
    }

    /// `None` while it is open. One that was taken down is unanswered.
    pub fn answer_to(&self, id: u64) -> Option<Approval> {
        let found = self.all.iter().find(|it| it.question.id == id);
        found.map_or(Some(Approval::Unanswered), |it| it.question.answer.clone())
    }

    /// Keeps it up with no call waiting, unless it has just been decided.
    pub fn leave(&mut self, id: u64) -> Approval {
        self.answer_to(id).unwrap_or_else(|| {
            self.all.iter_mut().filter(|it| it.question.id == id).for_each(|it| it.question.is_left = true);
            Approval::Pending
        })
    }

    /// With `is_abandoned`, its call has gone without an outcome.
    pub fn withdraw(&mut self, id: u64, is_abandoned: bool) {
        self.all.iter_mut().filter(|it| it.question.id == id).for_each(|it| it.question.is_left = is_abandoned);
        self.remove(|it| it.question.id == id);
    }

    /// Takes down those of the agents that are meant, with any Allow that has not been acted on.
    pub fn void(&mut self, is_meant: impl Fn(&Agent) -> bool) {
        self.remove(|it| is_meant(&it.agent));
    }

    pub fn drop_left(&mut self, agent: &Agent) {
        self.remove(|it| it.agent == *agent && it.question.is_left);
    }

    /// The agent whose request the owner has before them, or has just answered.
    pub fn first_asker(&self) -> Option<&Agent> {
        self.all.iter().find(|it| !it.question.is_left).or(self.all.first()).map(|it| &it.agent)
    }

    pub fn advance(&mut self, now: Instant) {
        self.remove(|it| now >= it.question.kept_until());
    }

    fn remove(&mut self, is_meant: impl Fn(&Request) -> bool) {
        for Request { agent, question, .. } in self.all.extract_if(.., |it| is_meant(it)) {
            self.records.extend(question.is_left.then(|| question.abandoned_by(Some(&agent))));
            self.revision += 1;
        }
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.all.iter().map(|it| it.question.kept_until()).min()
    }

    fn open(&self) -> impl Iterator<Item = &Request> {
        self.all.iter().filter(|it| it.question.answer.is_none())
    }

    /// The first is the one that the phone shows.
    pub fn askers(&self) -> impl Iterator<Item = &Agent> {
        self.open().map(|it| &it.agent)
    }

    pub fn to_proto(&self) -> Vec<v1::Driver> {
        let driver =
            |it: &Agent| v1::Driver { agent: it.name.clone(), token: it.principal.clone(), ..Default::default() };
        self.askers().map(driver).collect()
    }

    pub fn waiting(&self, now: Instant) -> impl Iterator<Item = Waiting> {
        self.open().map(move |it| it.question.for_afar(now, &it.salt, &it.agent, ""))
    }

    /// With a banner, so that the owner has Pause, Talk and Stop against an agent that keeps asking.
    pub fn overlay(&self, now: Instant) -> owner::Overlay {
        let Some(Request { agent, question, .. }) = self.open().next() else { return owner::Overlay::default() };
        let (banner, approval) = (Some(banner_without_lease(agent)), Some(question.for_overlay(now)));
        owner::Overlay { banner, approval, ..owner::Overlay::default() }
    }
}

pub fn banner_without_lease(agent: &Agent) -> owner::Banner {
    owner::Banner { agent: shown_name(agent), is_off_screen: true, ..owner::Banner::default() }
}
