//! The one way to the phone's inputs: check the lease and Pause, read afresh, find the target, ask the policy, check
//! again, act, settle.

mod aim;
mod drill;
mod errand;
mod judge;
mod permit;
mod presence;
mod replies;
mod turn;

use std::sync::Arc;

pub use aim::{Aim, Aimed};
pub use drill::PauseDrill;
pub use errand::{Errand, Pass};
use futures_util::future::BoxFuture;
pub use judge::Deed;
use judge::{Approvals, Case};
pub use permit::Permit;
use phoned_proto::v1::{self, EntryKind};
use phoned_proto::{Error, Result};
pub use presence::Presence;
use replies::Replies;
use tokio::sync::oneshot;
pub use turn::{Done, Turn, WAKE_PATIENCE, is_awake};

use crate::control::{Approval, Control, LeasedCall};
use crate::observe::{Observer, Viewer};
use crate::store::{Record, RequestIds, RequestKey};

const MAX_REQUEST_ID_BYTES: usize = 128;

/// Something that an agent asks to have done. It is run a second time after an approval, if it had sent nothing.
pub trait Action: Send + Sync + 'static {
    /// For the journal, so with no typed text in it.
    fn intent(&self) -> String;

    fn run<'a>(&'a self, turn: &'a Turn) -> BoxFuture<'a, Result<Reply>>;
}

/// Who asks for an action, and under what.
pub struct Order {
    pub caller: Viewer,
    pub lease: String,
    pub request_id: String,
    /// A hash of what is asked, by which a reused request id is told from a repeat.
    pub digest: u64,
}

impl Order {
    fn request_key(&self) -> Option<RequestKey> {
        RequestKey::new(&[&self.caller.agent.principal, &self.caller.agent.name], &self.request_id)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub result: v1::ActionResult,
    /// Typed text was read back.
    pub verified: bool,
}

#[derive(Default)]
struct Serial {
    replies: Replies,
    /// An approved message that has been typed and not yet sent.
    draft: Option<Case>,
}

pub struct Gate {
    observer: Arc<Observer>,
    control: Arc<Control>,
    pub presence: Arc<Presence>,
    request_ids: Arc<RequestIds>,
    /// Held for a whole action, so that two never interleave. tokio's lock is first come, first served.
    serial: tokio::sync::Mutex<Serial>,
}

type Answer = oneshot::Sender<Result<Reply>>;

impl Gate {
    pub fn new(observer: Arc<Observer>, control: Arc<Control>, request_ids: Arc<RequestIds>) -> Arc<Self> {
        let presence = Presence::start(control.clone(), observer.phone.clone());
        Arc::new(Self { observer, control, presence, request_ids, serial: tokio::sync::Mutex::default() })
    }

    /// Runs `action` in a task of its own, so that a caller who goes away never leaves half a gesture.
    pub async fn drive(self: &Arc<Self>, order: Order, action: impl Action) -> Result<Reply> {
        if order.request_id.len() > MAX_REQUEST_ID_BYTES {
            return Err(Error::invalid(
                "the request id is too long",
                format!("use up to {MAX_REQUEST_ID_BYTES} bytes"),
            ));
        }
        self.request_ids.check(order.request_key().as_ref())?;
        let (gate, (mut answer, answered)) = (self.clone(), oneshot::channel());
        tokio::spawn(async move {
            if let Some(outcome) = gate.carry_out(&order, &action, &mut answer).await {
                let _ = answer.send(outcome);
            }
        });
        answered.await.map_err(Error::internal)?
    }

    /// `None` if the caller went away before anything was sent.
    async fn carry_out(&self, order: &Order, action: &impl Action, answer: &mut Answer) -> Option<Result<Reply>> {
        let call = self.control.enter(&order.caller.agent.principal, &order.lease).map(Arc::new);
        // With no lease, only a repeat has any business waiting for its turn.
        if let (Err(error), true) = (&call, order.request_id.is_empty()) {
            return Some(self.journal(order, action, Err(error.clone())));
        }
        let mut approved: Option<Case> = None;
        loop {
            let mut serial = self.serial.lock().await;
            if answer.is_closed() {
                return None;
            }
            let call = match (serial.replies.earlier(order), &call) {
                (Some(earlier), _) => return Some(earlier),
                (None, Err(error)) => return Some(self.journal(order, action, Err(error.clone()))),
                (None, Ok(call)) => call,
            };
            let was_asked = approved.is_some();
            let given = approved.take().or_else(|| serial.draft.take());
            let (outcome, approvals) = self.take_turn(order, action, call, given).await;
            serial.draft = approvals.given.filter(|given| given.is_draft() && !approvals.is_spent);

            let (mut refusal, case, request) = match (outcome, approvals.needed) {
                (Err(refusal), Some((case, request))) if self.control.is_attended && !has_sent_input(&refusal) => {
                    (refusal, case, request)
                }
                (outcome, _) => {
                    if outcome.as_ref().map_or_else(has_sent_input, |_| true) {
                        serial.replies.remember(order, &outcome);
                    }
                    return Some(self.journal(order, action, outcome));
                }
            };
            // Others may read, and the holder may do other things, while the owner makes up their mind.
            drop(serial);
            let (why, hint) = match was_asked {
                true => {
                    ("it changed after the owner approved it", "read the screen; doing it again asks the owner again")
                }
                false => {
                    match tokio::select! { approval = call.ask_owner(request) => approval, () = answer.closed() => return None }
                    {
                        Ok(Approval::Given) => {
                            approved = Some(case);
                            continue;
                        }
                        Ok(Approval::Denied) => {
                            ("the owner denied it", "do not try another way; tell whoever gave you the task")
                        }
                        Ok(Approval::Unanswered) => ("the owner did not answer", "try again when they are there"),
                        Err(error) => return Some(self.journal(order, action, Err(error))),
                    }
                }
            };
            (refusal.message, refusal.hint) = (format!("{}, and {why}", refusal.message), hint.to_owned());
            return Some(self.journal(order, action, Err(refusal)));
        }
    }

    async fn take_turn(
        &self,
        order: &Order,
        action: &impl Action,
        call: &Arc<LeasedCall>,
        given: Option<Case>,
    ) -> (Result<Reply>, Approvals) {
        let viewer = Viewer {
            agent: order.caller.agent.clone(),
            filters: [order.caller.filters.as_slice(), &call.apps].concat(),
        };
        let turn = Turn::new(self, call.clone(), viewer, order.request_key(), given);
        let outcome = action
            .run(&turn)
            .await
            .map_err(|error| if turn.has_sent_input() { error.with("input_sent", true) } else { error });
        (outcome, turn.approvals.into_inner())
    }

    fn journal(&self, order: &Order, action: &impl Action, outcome: Result<Reply>) -> Result<Reply> {
        let agent = self.control.agent_of(&order.caller.agent, &order.lease);
        self.control.journal.write(match &outcome {
            Ok(reply) => Record::new(EntryKind::Action, Some(&agent), &reply.result.summary),
            Err(error) => {
                let kind = if has_sent_input(error) { EntryKind::Action } else { EntryKind::Refusal };
                let rule = error.facts.get("rule").map(|rule| format!(" ({rule})")).unwrap_or_default();
                Record::new(
                    kind,
                    Some(&agent),
                    format!("tried to {}{rule}", self.observer.secrets.mask(action.intent())),
                )
                .failed(error)
            }
        });
        outcome
    }
}

fn has_sent_input(error: &Error) -> bool {
    error.facts.contains_key("input_sent")
}
