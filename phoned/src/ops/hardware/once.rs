//! Request ids for what must not happen twice: a text message, a call.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use phoned_proto::{Error, Reason, Result};

use crate::gate::Order;
use crate::store::{RequestIds, RequestKey};

const REMEMBERED: usize = 1024;

struct Sent {
    principal: String,
    request_id: String,
    digest: u64,
    outcome: Result<()>,
}

impl Sent {
    fn is(&self, order: &Order) -> bool {
        self.principal == order.caller.agent.principal && self.request_id == order.request_id
    }

    fn replay(&self, order: &Order) -> Result<()> {
        if self.digest != order.digest {
            return Err(Error::invalid("that request id was used for another request", "use a new id"));
        }
        self.outcome.clone()
    }
}

pub struct Once {
    sent: Mutex<VecDeque<Sent>>,
    request_ids: Arc<RequestIds>,
}

impl Once {
    pub fn new(request_ids: Arc<RequestIds>) -> Self {
        Self { sent: Mutex::default(), request_ids }
    }

    pub fn earlier(&self, order: &Order) -> Option<Result<()>> {
        let before_restart = self.request_ids.check(key(order).as_ref()).err().map(Err);
        before_restart.or_else(|| self.sent.lock().iter().find(|sent| sent.is(order)).map(|sent| sent.replay(order)))
    }

    /// The id is taken before `work` starts, so a call that is dropped or still running is not repeated either.
    pub async fn run(&self, order: &Order, work: impl Future<Output = Result<()>>) -> Result<()> {
        if !order.request_id.is_empty() {
            let mut all = self.sent.lock();
            if let Some(sent) = all.iter().find(|sent| sent.is(order)) {
                return sent.replay(order);
            }
            self.request_ids.spend(key(order).as_ref())?;
            let (principal, request_id) = (order.caller.agent.principal.clone(), order.request_id.clone());
            let outcome = Err(unknown("the first request with this id did not finish"));
            all.truncate(REMEMBERED - 1);
            all.push_front(Sent { principal, request_id, digest: order.digest, outcome });
        }
        let outcome = work.await.map_err(doubted);
        self.sent.lock().iter_mut().filter(|sent| sent.is(order)).for_each(|sent| sent.outcome = outcome.clone());
        outcome
    }
}

fn key(order: &Order) -> Option<RequestKey> {
    RequestKey::new(&[&order.caller.agent.principal], &order.request_id)
}

/// A send that was cut, killed or paused midway must not read as one to try again.
pub fn doubted(error: Error) -> Error {
    let was_cut = error.reason == Reason::PhoneUnresponsive
        || ["killed", "input_sent"].iter().any(|fact| error.facts.contains_key(*fact));
    if was_cut && error.reason != Reason::OutcomeUnknown { unknown(&error.message) } else { error }
}

fn unknown(why: &str) -> Error {
    let hint = "look in the sent messages or the call log before trying again, and check that Termux:API is installed";
    Error::new(Reason::OutcomeUnknown, format!("{why}, so it may or may not have gone out"), hint)
        .with("input_sent", true)
}
