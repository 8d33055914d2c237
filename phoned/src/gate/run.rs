//! One request on its way through the gate: its lease, and what it has sent.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use phoned_policy::Rule;
use phoned_proto::v1::EntryKind;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::approval::Approvals;
use super::last_check::Check;
use super::receipt::Due;
use super::{Gate, Needs, OffScreen, Request, shown};
use crate::device::{Device, JudgedScreen, Permit};
use crate::lease;
use crate::owner::{LeasedCall, UnleasedCall};
use crate::privacy::View;
use crate::store::{Access, Record};

pub struct Run {
    pub(super) gate: Arc<Gate>,
    pub(super) request: Request,
    /// Or why the caller has no lease.
    call: Result<LeasedCall>,
    unleased: UnleasedCall,
    pub(super) approvals: Mutex<Approvals>,
    progress: Mutex<Progress>,
    pub(super) caller_gone: CancellationToken,
    is_interruptible: watch::Sender<bool>,
    this: Weak<Self>,
}

#[derive(Default)]
struct Progress {
    /// The operation needs the lease, and has it.
    is_leased: bool,
    /// It changes something, or needs a rule, and goes without a lease.
    is_unleased: bool,
    /// How many sends have reached the phone, or may have. This alone decides whether a failure says `input_sent`.
    sent: u32,
    /// How many there had been when the latest action on the screen began.
    sent_before_action: u32,
    /// Completes "tried to ..." in the journal.
    doing: String,
    /// How far an operation of several steps has got.
    reached: String,
    is_over: bool,
}

/// What kind of send a permit is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sending {
    /// An input that was judged on a fresh read.
    Input,
    /// Waking the phone or hiding the keyboard, which is no part of what was asked for and does no harm twice.
    Preparation,
    /// Any other change. One under the `shell` rule may change the screen.
    Change { may_change_screen: bool },
    /// What the self-test sends during its own Pause, to see it ignored.
    DuringPause,
}

impl Run {
    pub(super) fn new(gate: Arc<Gate>, request: Request, doing: String, caller_gone: CancellationToken) -> Arc<Self> {
        let call = request
            .view
            .token
            .check(Access::Drive)
            .and_then(|()| gate.control.enter(&request.view.standing, &request.lease));
        let unleased = gate.control.enter_unleased(&request.view.standing.agent);
        Arc::new_cyclic(|this| Self {
            gate,
            request,
            call,
            unleased,
            approvals: Mutex::default(),
            progress: Mutex::new(Progress { doing, ..Progress::default() }),
            caller_gone,
            is_interruptible: watch::Sender::new(true),
            this: this.clone(),
        })
    }

    pub fn view(&self) -> &View {
        &self.request.view
    }

    pub fn device(&self) -> &dyn Device {
        &*self.gate.device
    }

    pub fn is_paused(&self) -> bool {
        self.gate.control.is_paused()
    }

    pub fn lease_allows(&self, rule: Rule) -> bool {
        self.call.as_ref().is_ok_and(|call| call.is_allowed(rule))
    }

    pub(super) fn call(&self) -> Result<&LeasedCall> {
        self.call.as_ref().map_err(Error::clone)
    }

    pub(super) fn unleased(&self) -> Option<&UnleasedCall> {
        self.progress.lock().is_unleased.then_some(&self.unleased)
    }

    pub(super) fn is_leased(&self) -> bool {
        self.progress.lock().is_leased
    }

    /// How many sends have reached the phone, or may have.
    pub fn sent(&self) -> u32 {
        self.progress.lock().sent
    }

    pub(super) fn begin_action(&self) {
        let mut progress = self.progress.lock();
        progress.sent_before_action = progress.sent;
    }

    pub(super) fn has_sent(&self) -> bool {
        self.sent() > 0
    }

    /// Fails once the caller has gone, for an operation to stop between two of its steps.
    pub fn check_caller(&self) -> Result<()> {
        if self.caller_gone.is_cancelled() { Err(caller_gone()) } else { Ok(()) }
    }

    /// Says how far the operation has got. A failure after it has sent something tells the caller.
    pub fn reach(&self, place: String) {
        self.progress.lock().reached = place;
    }

    /// Gives back what was being done before.
    pub(super) fn set_doing(&self, doing: String) -> String {
        std::mem::replace(&mut self.progress.lock().doing, doing)
    }

    /// `text` must have no typed text in it.
    pub fn journal(&self, text: &str) {
        self.journal_as(EntryKind::Action, text);
    }

    pub fn journal_as(&self, kind: EntryKind, text: &str) {
        self.gate.control.journal.write(Record::new(kind, Some(&self.view().standing.agent), text));
    }

    /// Checks the lease, Pause and Talk, and then the rules.
    pub(super) async fn clear(&self, needs: &Needs) -> Result<Option<Due>> {
        if !needs.doing.is_empty() {
            self.set_doing(needs.doing.clone());
        }
        // Nobody can tell which display a line under the `shell` rule acts on.
        if needs.takes_screen || needs.disturbs_screen || needs.rules.contains(&Rule::Shell) {
            self.view().check_not_background(&format!("to {}", shown(self.view(), &self.progress.lock().doing)))?;
        }
        let changes = needs.drives || needs.off_screen == Some(OffScreen::Change);
        let needs_lease = changes || needs.rules.iter().any(|rule| *rule != Rule::Private || !self.may_read_private());
        if needs_lease {
            self.view().token.check(Access::Drive).map_err(|error| match changes {
                true => error,
                false => {
                    let message = format!(
                        "to {} needs the private rule, which this token lacks",
                        shown(self.view(), &needs.doing)
                    );
                    Error::new(error.reason, message, "ask the owner for a token that has it")
                        .with("rule", Rule::Private)
                }
            })?;
        }
        // Before the lease, so that nobody queues for one only to hear this.
        if ((needs_lease && self.request.lease.is_empty()) || needs.stops_at_pause) && self.is_paused() {
            return Err(lease::paused());
        }
        if !needs_lease {
            return Ok(None);
        }
        if needs.off_screen.is_some() && self.request.lease.is_empty() && self.view().standing.lease.is_none() {
            self.progress.lock().is_unleased = true;
            self.unleased.check()?;
            self.gate.overlay.check_can_ask().await?;
            return self.require_rules(needs);
        }
        let call = self.call()?;
        self.progress.lock().is_leased = true;
        call.check()?;
        self.gate.overlay.confirm().await?;
        self.require_rules(needs)
    }

    /// Tells the owner what begins, and gives the permit for it.
    pub(super) fn begin<C>(&self, change: C, needs: &Needs, due: Option<Due>) -> Permit<C> {
        if !needs.doing.is_empty() {
            let (doing, rules) =
                (shown(self.view(), &needs.doing), Vec::from_iter(needs.rules.iter().map(|rule| rule.name())));
            let rules = if rules.is_empty() { String::new() } else { format!(" ({})", rules.join(", ")) };
            self.journal_as(
                if needs.drives || needs.off_screen == Some(OffScreen::Change) {
                    EntryKind::Action
                } else {
                    EntryKind::Read
                },
                &format!("began to {doing}{rules}"),
            );
            if let (Ok(call), true) = (&self.call, self.is_leased()) {
                call.notice(|notices| (notices.doing, notices.target) = (doing, None));
            }
        }
        let may_change_screen = needs.takes_screen || needs.rules.contains(&Rule::Shell);
        self.permit(change, None, Sending::Change { may_change_screen }, due)
    }

    pub(super) fn permit<C>(
        &self,
        change: C,
        screen: Option<JudgedScreen>,
        sending: Sending,
        due: Option<Due>,
    ) -> Permit<C> {
        self.gate.key.permit(change, screen, Arc::new(Check::new(self.this.clone(), self.gate.clone(), sending, due)))
    }

    /// The last check. With `counts`, the request has sent something from here on.
    pub(super) fn begin_send(&self, sending: Sending, counts: bool) -> Result<()> {
        let mut progress = self.progress.lock();
        // An action that has begun is finished for a caller who has gone, since half of one may be worse.
        if progress.is_over || (progress.sent == progress.sent_before_action && self.caller_gone.is_cancelled()) {
            return Err(caller_gone());
        }
        // The timer that ends a token stands still while the phone sleeps.
        if self.view().token.has_expired() {
            return Err(self.view().token.ended());
        }
        match sending {
            _ if progress.is_unleased => self.unleased.start_change()?,
            _ if !progress.is_leased => {}
            Sending::DuringPause => self.call()?.check_held()?,
            Sending::Change { may_change_screen: false } => self.call()?.start_change()?,
            Sending::Input | Sending::Preparation | Sending::Change { .. } => self.call()?.start_input()?,
        }
        if counts && sending != Sending::Preparation {
            if progress.sent == 0 {
                self.gate.request_ids.store(&self.request)?;
            }
            progress.sent += 1;
        }
        Ok(())
    }

    /// The phone says that it did nothing.
    pub(super) fn note_unsent(&self) {
        self.progress.lock().sent -= 1;
    }

    /// Runs `work` to its end. Each send in it still meets the last check.
    pub async fn uninterrupted<T>(&self, work: impl Future<Output = T>) -> T {
        self.is_interruptible.send_replace(false);
        let outcome = work.await;
        self.is_interruptible.send_replace(true);
        outcome
    }

    /// Ends once `cause` has, at a moment when the operation may be dropped.
    pub async fn when_interruptible<T, F: Future<Output = T>>(&self, cause: impl Fn() -> F) -> T {
        loop {
            let _ = self.is_interruptible.subscribe().wait_for(|may| *may).await;
            let why = cause().await;
            if *self.is_interruptible.borrow() {
                return why;
            }
        }
    }

    /// Ends when the operation is to be dropped, with the reason.
    pub(super) async fn interruption(&self) -> Error {
        let stopped = async || match &self.call {
            Ok(call) if self.is_leased() => Err::<(), _>(call.interruption().await),
            _ => std::future::pending().await,
        };
        self.when_interruptible(|| self.unless_caller_goes(stopped())).await.err().unwrap_or_else(caller_gone)
    }

    pub(super) async fn unless_caller_goes<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.caller_gone.run_until_cancelled(work).await.unwrap_or_else(|| Err(caller_gone()))
    }

    /// Nothing is sent after this, so what a failure says of that is final.
    pub(super) fn finish<T>(&self, outcome: Result<T>) -> Result<T> {
        let mut progress = self.progress.lock();
        progress.is_over = true;
        let outcome = match outcome {
            // Only a repeat is left to hear this, and to that caller the daemon is not out of reach.
            Err(error) if progress.sent > 0 && error == caller_gone() => {
                Err(Error { reason: Reason::OutcomeUnknown, ..error })
            }
            outcome => outcome,
        };
        outcome.map_err(|error| match (progress.sent, progress.reached.as_str()) {
            (0, _) => error,
            (_, "") => error.after_input(),
            (_, reached) => Error { message: format!("{reached}: {error}"), ..error }.after_input(),
        })
    }

    pub(super) fn note_failure(&self, error: &Error) {
        let (view, doing) = (self.view(), self.progress.lock().doing.clone());
        // A holder, or a caller who asks whether its id has an outcome, is only being told to name its lease.
        let is_formality =
            error.reason == Reason::LeaseRequired && (view.standing.lease.is_some() || !self.request.id.is_empty());
        if self.is_leased() || self.unleased().is_some() {
            self.gate.note_failure(view, &doing, error);
        } else if !is_formality {
            self.gate.note_refusal(view, &doing, error);
        }
    }
}

pub(super) fn caller_gone() -> Error {
    Error::new(
        Reason::DaemonUnreachable,
        "the caller went away before this ended",
        "look at the phone to see how far it got",
    )
}
