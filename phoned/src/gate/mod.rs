//! The one way to the phone's inputs: check the lease, read afresh, find the target, check again, act, settle.

mod aim;
mod permit;
mod replies;
mod turn;

use std::sync::Arc;

pub use aim::{Aim, Aimed};
use futures_util::future::BoxFuture;
pub use permit::Permit;
use phoned_proto::{Error, Result, v1};
use replies::Replies;
pub use turn::{Done, Turn};

use crate::control::{Agent, Control};
use crate::observe::Observer;

const MAX_REQUEST_ID_BYTES: usize = 128;

/// Who asks for an action, and under what.
pub struct Order {
    pub caller: Agent,
    pub lease: String,
    pub request_id: String,
    /// A hash of what is asked, by which a reused request id is told from a repeat.
    pub digest: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub result: v1::ActionResult,
    /// Typed text was read back.
    pub verified: bool,
}

pub struct Gate {
    observer: Arc<Observer>,
    control: Arc<Control>,
    /// Held for a whole action, so that two never interleave. tokio's lock is first come, first served.
    replies: tokio::sync::Mutex<Replies>,
}

impl Gate {
    pub fn new(observer: Arc<Observer>, control: Arc<Control>) -> Arc<Self> {
        Arc::new(Self { observer, control, replies: tokio::sync::Mutex::default() })
    }

    /// Runs `action` in a task of its own, so that a caller who goes away never leaves half a gesture.
    pub async fn drive<A>(self: &Arc<Self>, order: Order, action: A) -> Result<Reply>
    where
        A: for<'a> FnOnce(&'a Turn) -> BoxFuture<'a, Result<Reply>> + Send + 'static,
    {
        if order.request_id.len() > MAX_REQUEST_ID_BYTES {
            return Err(Error::invalid(
                "the request id is too long",
                format!("use up to {MAX_REQUEST_ID_BYTES} bytes"),
            ));
        }
        let call = self.control.enter(&order.caller.principal, &order.lease);
        // With no lease, only a repeat has any business waiting for its turn.
        if let (Err(error), true) = (&call, order.request_id.is_empty()) {
            return Err(error.clone());
        }
        let gate = self.clone();
        let (answer, answered) = tokio::sync::oneshot::channel();
        tokio::spawn(async move {
            let mut replies = gate.replies.lock().await;
            if answer.is_closed() {
                return;
            }
            let outcome = match (replies.earlier(&order), call) {
                (Some(earlier), _) => earlier,
                (None, Err(error)) => Err(error),
                (None, Ok(call)) => {
                    let turn = Turn::new(gate.observer.clone(), call, order.caller.clone());
                    let mut outcome = action(&turn).await;
                    if turn.has_sent_input() {
                        outcome = outcome.map_err(|error| error.with("input_sent", true));
                        replies.remember(&order, &outcome);
                    }
                    outcome
                }
            };
            let _ = answer.send(outcome);
        });
        answered.await.map_err(Error::internal)?
    }
}
