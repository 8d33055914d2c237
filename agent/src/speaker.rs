//! The people whose words a run heeds.

use phoned_proto::v1::OwnerMessage;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    /// The person with the phone.
    Owner,
    /// Whoever started the run.
    Operator,
}

impl Speaker {
    pub fn name(self) -> &'static str {
        match self {
            Self::Owner => "owner",
            Self::Operator => "operator",
        }
    }
}

/// One thing that a person said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Words {
    pub from: Speaker,
    pub text: String,
    /// Set for a Talk message, which the daemon repeats in every reply until it is heeded.
    id: Option<u64>,
}

impl Words {
    pub fn new(from: Speaker, text: String) -> Self {
        Self { from, text, id: None }
    }

    pub fn of_owner(messages: Vec<OwnerMessage>) -> Vec<Self> {
        messages.into_iter().map(|said| Self { from: Speaker::Owner, text: said.text, id: Some(said.id) }).collect()
    }
}

/// Lets each Talk message through once.
#[derive(Default)]
pub struct Heard {
    /// The id of the newest message so far.
    pub up_to: u64,
}

impl Heard {
    pub fn has(&self, words: &Words) -> bool {
        words.id.is_some_and(|id| id <= self.up_to)
    }

    pub fn only_new(&mut self, mut words: Vec<Words>) -> Vec<Words> {
        words.retain(|said| {
            let is_new = !self.has(said);
            self.up_to = self.up_to.max(said.id.unwrap_or_default());
            is_new
        });
        words
    }
}
