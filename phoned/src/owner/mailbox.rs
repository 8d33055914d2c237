//! The owner's Talk messages. Each stays until a driving call has been refused with it, since any other reply may
//! never be read.

use phoned_proto::v1::OwnerMessage;
use phoned_proto::{Error, Reason};

use crate::store::{Agent, StoredMessage};

/// Only messages to agents that never came back are ever this many.
const MAX_MESSAGES: usize = 200;

#[derive(Debug, Default)]
pub struct Mailbox {
    pub messages: Vec<StoredMessage>,
    last_id: u64,
    /// How often messages have been heeded. A call that began before was chosen without them.
    pub times_heeded: u64,
    /// Who heeded last, and what.
    last_heeded: Option<(Agent, Vec<OwnerMessage>)>,
}

impl Mailbox {
    pub fn new(messages: Vec<StoredMessage>, first_id: u64) -> Self {
        let last_id = messages.iter().map(|message| message.id).fold(first_id, u64::max);
        Self { messages, last_id, ..Self::default() }
    }

    /// A message with no addressee waits for whoever drives next.
    pub fn post(&mut self, to: Option<Agent>, text: String, is_passed_on: bool) {
        self.messages.drain(..self.messages.len().saturating_sub(MAX_MESSAGES));
        self.last_id += 1;
        self.messages.push(StoredMessage { id: self.last_id, to, text, is_passed_on, is_copy: false, was_cut: false });
    }

    /// Gives `holder` what waits for whoever drives next, and a copy of what an earlier holder never heeded: that agent
    /// may be dead, and the owner's word may matter to this one. The copy goes on from holder to holder until one heeds it.
    pub fn pass_on(&mut self, holder: &Agent, is_driving: impl Fn(&Agent) -> bool) {
        let is_left = |message: &mut StoredMessage| message.is_copy && !message.to.as_ref().is_some_and(&is_driving);
        let mut copies: Vec<_> = self.messages.extract_if(.., is_left).map(|copy| copy.text).collect();
        for message in self.messages.iter_mut().filter(|message| !message.is_passed_on) {
            let addressee = message.to.get_or_insert_with(|| holder.clone());
            if !is_driving(addressee) {
                message.is_passed_on = true;
                copies.push(format!("(to {}, who had the phone and did not read it) {}", addressee.name, message.text));
            }
        }
        for copy in copies {
            self.post(Some(holder.clone()), copy, true);
            self.messages.last_mut().into_iter().for_each(|posted| posted.is_copy = true);
        }
    }

    pub fn waiting_for(&self, agent: &Agent) -> Vec<OwnerMessage> {
        let own = self.messages.iter().filter(|message| message.to.as_ref() == Some(agent));
        own.map(|message| OwnerMessage { id: message.id, text: message.text.clone() }).collect()
    }

    /// As [`Self::waiting_for`], for a reply that carries them whole, which is all that a cut one still waits for.
    pub fn for_reply(&mut self, agent: &Agent) -> Vec<OwnerMessage> {
        let waiting = self.waiting_for(agent);
        self.messages.retain(|message| !(message.was_cut && message.to.as_ref() == Some(agent)));
        waiting
    }

    /// Refuses a call of `agent` that began when messages had been heeded `times_heeded` times, if there is any that
    /// it was chosen without.
    pub fn check(&self, agent: &Agent, times_heeded: u64) -> Result<(), Error> {
        let is_waiting = self.messages.iter().any(|message| message.to.as_ref() == Some(agent));
        let is_outdated =
            self.last_heeded.as_ref().is_some_and(|(by, _)| by == agent) && times_heeded != self.times_heeded;
        if is_waiting || is_outdated {
            let hint = "do as the owner says; the next call is not refused for this";
            return Err(Error::new(Reason::OwnerSpoke, "the owner has spoken, so this was not done", hint));
        }
        Ok(())
    }

    /// Removes the agent's messages up to `id`.
    pub fn heed(&mut self, agent: &Agent, id: u64) {
        let mut heeded = self.waiting_for(agent);
        heeded.retain(|message| message.id <= id);
        if !heeded.is_empty() {
            self.messages.retain(|message| message.to.as_ref() != Some(agent) || message.id > id);
            (self.last_heeded, self.times_heeded) = (Some((agent.clone(), heeded)), self.times_heeded + 1);
        }
    }

    /// Quotes the agent's messages in `error`. If the call was refused for them, they are heeded by that; but an error
    /// has little room, and those that it cuts stay until a reply has carried them whole.
    pub fn attach(&mut self, agent: &Agent, error: Error) -> Error {
        let (mut messages, is_for_them) = (self.waiting_for(agent), error.reason == Reason::OwnerSpoke);
        if let (true, Some((by, heeded))) = (is_for_them && messages.is_empty(), &self.last_heeded) {
            messages.extend(heeded.iter().filter(|_| by == agent).cloned());
        }
        let mut error = error.quoting(&messages);
        if is_for_them {
            // As the caller will have it, cut to fit.
            let whole = Error::from(tonic::Status::from(error.clone())).owner_messages();
            self.heed(agent, whole.last().map_or(0, |message| message.id));
            for cut in self.messages.iter_mut().filter(|message| message.to.as_ref() == Some(agent)) {
                cut.was_cut = true;
                "read the screen, whose reply has all that the owner said, and do as they say"
                    .clone_into(&mut error.hint);
            }
        }
        error
    }
}
