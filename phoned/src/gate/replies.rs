//! The outcomes of actions that had a request id. A refusal is not kept, so its id can be used again.

use std::collections::VecDeque;

use phoned_proto::{Error, Result};

use super::{Order, Reply};

const KEPT: usize = 1000;
/// Screens are large, and only a prompt retry has any use for one.
const KEPT_WITH_SCREEN: usize = 8;

struct Entry {
    principal: String,
    agent: String,
    request_id: String,
    digest: u64,
    outcome: Result<Reply>,
}

/// Newest first.
#[derive(Default)]
pub struct Replies(VecDeque<Entry>);

impl Replies {
    pub fn earlier(&self, order: &Order) -> Option<Result<Reply>> {
        let caller = &order.caller.agent;
        let is_same = |entry: &&Entry| {
            entry.request_id == order.request_id && entry.principal == caller.principal && entry.agent == caller.name
        };
        let entry = self.0.iter().find(is_same)?;
        Some(if entry.digest == order.digest {
            entry.outcome.clone()
        } else {
            Err(Error::invalid("this request id was used for another action", "give each action an id of its own"))
        })
    }

    pub fn remember(&mut self, order: &Order, outcome: &Result<Reply>) {
        if order.request_id.is_empty() {
            return;
        }
        self.0.push_front(Entry {
            principal: order.caller.agent.principal.clone(),
            agent: order.caller.agent.name.clone(),
            request_id: order.request_id.clone(),
            digest: order.digest,
            outcome: outcome.clone(),
        });
        self.0.truncate(KEPT);
        if let Some(Entry { outcome: Ok(Reply { result, .. }), .. }) = self.0.get_mut(KEPT_WITH_SCREEN) {
            result.screen = None;
            "this repeats an old request, whose screen was not kept".clone_into(&mut result.screen_error);
        }
    }
}
