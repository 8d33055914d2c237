//! The one way to change the phone. Every [`Operation`] takes the same steps:
//!
//! request id > plan > lease, Pause and Talk > rules and approval > plan again > permit > last check > journal
//!
//! An operation on the screen reads, judges and asks in the same way before each of its inputs; see [`Driver`].

mod aim;
mod approval;
mod background;
mod canvas;
mod driver;
mod judge;
mod last_check;
mod loss;
mod operation;
mod private;
mod receipt;
mod request_ids;
mod run;
mod self_test;
mod stage;
mod step;
mod view_action;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use aim::{Aim, Aimed};
use approval::Given;
pub use driver::{Done, Driver, Reply, ScreenAction, WAKE_PATIENCE, is_awake};
use futures_util::future::{BoxFuture, FutureExt};
pub use judge::{Text, describe_app, describe_link, focus_on, leaves_screen, press_verb};
pub use loss::LONG_TEXT_CHARS;
use loss::OwnTexts;
pub use operation::{Needs, OffScreen, Operation, Outcome, Plan};
use parking_lot::Mutex;
use phoned_policy::Rule;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::EntryKind;
use phoned_proto::{Error, Reason, Result};
use request_ids::RequestIds;
pub use request_ids::reused_id;
pub use run::Run;
pub use self_test::PauseTest;
pub use step::{FirstRead, Step};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
pub use view_action::{address_of, links_in};

use crate::device::{Device, DisplayId, PermitKey};
use crate::owner::{Control, OverlayKeeper};
use crate::privacy::{Privacy, View};
use crate::store::{Agent, AllowedControls, OwnFiles, Principal, Record, RequestLog, Spending};

/// Who asks for an operation, and under what.
#[derive(Clone)]
pub struct Request {
    pub view: View,
    pub lease: String,
    /// May be empty.
    pub id: String,
    /// A hash of what is asked, by which a reused id is told from a repeat.
    pub digest: u64,
    /// What the caller says that an action on the screen will do.
    pub effect: Option<Rule>,
    /// The rules that are granted in advance and that it may use with no lease. A lease has its own.
    pub allow: BTreeSet<Rule>,
    /// When the caller stops waiting for the owner's approval. `None` if it waits for as long as the question is up.
    pub approval_deadline: Option<Instant>,
}

impl Request {
    /// For an operation that takes no request id.
    pub fn once(view: View, lease: String) -> Self {
        Self {
            view,
            lease,
            id: String::new(),
            digest: 0,
            effect: None,
            allow: BTreeSet::new(),
            approval_deadline: None,
        }
    }
}

/// Held for a whole action on one display, so that two never interleave. tokio's lock is first come, first served.
/// It keeps the approval of a message that has been typed and not yet sent.
type SerialLock = Arc<tokio::sync::Mutex<Option<Given>>>;

pub struct Gate {
    key: PermitKey,
    device: Arc<dyn Device>,
    privacy: Arc<Privacy>,
    control: Arc<Control>,
    overlay: Arc<OverlayKeeper>,
    request_ids: RequestIds,
    pub allowed_controls: AllowedControls,
    pub spending: Spending,
    own_files: OwnFiles,
    own_texts: OwnTexts,
    serial_locks: Mutex<BTreeMap<DisplayId, SerialLock>>,
}

/// What the gate keeps on disk.
pub struct Stores {
    pub requests: RequestLog,
    pub allowed_controls: AllowedControls,
    pub spending: Spending,
    pub own_files: OwnFiles,
}

impl Gate {
    pub fn new(
        (device, key): (Arc<dyn Device>, PermitKey),
        privacy: Arc<Privacy>,
        control: Arc<Control>,
        overlay: Arc<OverlayKeeper>,
        Stores { requests, allowed_controls, spending, own_files }: Stores,
    ) -> Arc<Self> {
        let (request_ids, own_texts, serial_locks) = (RequestIds::new(requests), OwnTexts::default(), Mutex::default());
        Arc::new(Self {
            key,
            device,
            privacy,
            control,
            overlay,
            request_ids,
            allowed_controls,
            spending,
            own_files,
            own_texts,
            serial_locks,
        })
    }

    pub fn view(&self, token: Arc<Principal>, caller: Agent, lease: &str, wants_background: bool) -> View {
        self.privacy.view(token, caller, lease, wants_background)
    }

    pub async fn perform<O: Operation>(self: &Arc<Self>, request: Request, operation: O) -> Result<O::Output> {
        self.start(request, operation).await?.await
    }

    /// Ends once the operation has been allowed, with the rest of it. The operation runs in a task of its own, so that a
    /// caller who goes away never leaves half a gesture; dropping either future tells it that the caller has gone.
    pub async fn start<O: Operation>(
        self: &Arc<Self>,
        request: Request,
        operation: O,
    ) -> Result<BoxFuture<'static, Result<O::Output>>> {
        let (allowed, caller_gone) = (CancellationToken::new(), CancellationToken::new());
        let (run, waiting) =
            (Run::new(self.clone(), request, operation.intent(), caller_gone.clone()), caller_gone.drop_guard());
        let task = tokio::spawn(carry_out(run, operation, allowed.clone()));
        let mut outcome = Box::pin(async move {
            let _waiting = waiting;
            task.await.map_err(Error::internal)?
        });
        tokio::select! {
            biased;
            () = allowed.cancelled() => Ok(outcome),
            refused = &mut outcome => refused.map(|output| std::future::ready(Ok(output)).boxed()),
        }
    }

    /// Journals the failure of a call that needed no lease, if it was refused and did not merely fail.
    pub fn note_refusal(&self, view: &View, doing: &str, error: &Error) {
        use Reason::{AppDenied, Forbidden, LeaseLost, LeaseRequired, OwnerBusy, Paused, RateLimited};
        if matches!(error.reason, AppDenied | Forbidden | LeaseLost | LeaseRequired | OwnerBusy | Paused | RateLimited)
        {
            self.note_failure(view, doing, error);
        }
    }

    fn note_failure(&self, view: &View, doing: &str, error: &Error) {
        let kind =
            if error.sent_input() && view.standing.lease.is_some() { EntryKind::Action } else { EntryKind::Refusal };
        let rule = error.facts.get("rule").map(|rule| format!(" ({rule})")).unwrap_or_default();
        let text = format!("tried to {}{rule}", shown(view, doing));
        self.control.journal.write(Record::new(kind, Some(&view.standing.agent), text).failed(error));
    }
}

async fn carry_out<O: Operation>(run: Arc<Run>, operation: O, allowed: CancellationToken) -> Result<O::Output> {
    let ids = &run.gate.request_ids;
    let reserved = run.unless_caller_goes(ids.reserve(&run.request)).await?;
    if let Some(first) = ids.earlier::<O::Output>(&run.request) {
        drop(reserved);
        let first = first?;
        allowed.cancel();
        return run.unless_caller_goes(operation.repeat(first)).await;
    }
    let performing = async {
        let change = run.with_approvals(run.request.effect, || async {
            let Plan { change, needs } = run.unless_caller_goes(operation.plan(&run)).await?;
            run.clear(&needs).await.map(|due| (change, needs, due))
        });
        let (change, needs, due) = change.await?;
        allowed.cancel();
        let permit = run.begin(change, &needs, due);
        tokio::select! {
            biased;
            outcome = operation.run(permit, &run) => outcome,
            why = run.interruption() => Err(why),
        }
    };
    let outcome = performing.await;
    let outcome = run.finish(outcome).map_err(|error| operation.explain(error));
    if let Err(error) = &outcome {
        run.note_failure(error);
    }
    // A refusal is not kept, so its id can be used again. Nor is a read, which is simply made again.
    if outcome.as_ref().map_or_else(Error::sent_input, |_| run.is_leased() || run.has_sent()) {
        ids.remember(&run.request, &outcome);
    }
    outcome
}

/// Words for the banner and the journal.
fn shown(view: &View, text: &str) -> String {
    one_line(&clipped(&view.secrets().masked(text.to_owned()), 300))
}
