//! A run's dealings with the phone's owner: the lease, Pause, Talk and checkpoints.

use std::time::Duration;

use phoned_proto::client::Session;
use phoned_proto::text::clipped;
use phoned_proto::v1::{AcquireLeaseRequest, Checkpoint, GetStatusRequest, Lease, OwnerMessage, Rule};
use phoned_proto::{Error, Named, Reason, Result};
use tokio::time::{Instant, sleep, timeout_at};

use super::ending::{EndReason, waited_in_vain};
use super::runner::Runner;
use super::waits::{self, paused};
use crate::event::Event;
use crate::outcome::RunOutcome;
use crate::speaker::Words;
use crate::task::MAX_NOTE_CHARS;

pub const POLL: Duration = Duration::from_millis(400);
const CHECKPOINT_PATIENCE: Duration = Duration::from_secs(600);

impl Runner {
    async fn queue(&mut self, request: AcquireLeaseRequest, deadline: Instant) -> Result<Lease> {
        let operator = self.context.operator.clone();
        // Kept before it is granted, so that a run that ends in the queue gives up its place.
        let session = self.session.get_or_insert_with(|| Session::exclusive(&self.context.client, request));
        let (recorder, mut obstacle) = (&self.recorder, Error::new(Reason::Queued, "it is in use", ""));
        let on_queued = |queued: &Error| {
            obstacle = queued.clone();
            let event = Event::Notice { text: format!("waiting: {queued}") };
            let _ = recorder.write(&event);
            operator.show(&event);
        };
        match timeout_at(deadline, session.acquire(None, on_queued)).await {
            Ok(acquired) => {
                // Under a name that `phonectl lock` has put in the background, the run is there without having asked.
                self.context.client = session.client().clone();
                acquired.map(|()| session.lease().clone())
            }
            Err(_) => Err(waited_in_vain(obstacle, self.patience())),
        }
    }

    /// Ends the time in which the run has left the screen alone.
    pub async fn take_screen(&mut self) -> Result<()> {
        if let Some(request) = self.deferred_lease.take() {
            self.take_phone(request).await?;
        }
        self.context.leaves_screen = false;
        Ok(())
    }

    pub async fn take_phone(&mut self, request: AcquireLeaseRequest) -> Result<()> {
        let (since, wanted) = (Instant::now(), request.allow.clone());
        let mut has_said_locked = false;
        let lease = loop {
            match self.queue(request.clone(), since + self.patience()).await {
                Err(error) if self.is_locked_out(&error) => {
                    if !std::mem::replace(&mut has_said_locked, true) {
                        self.notice(format!("waiting: {error}"));
                    }
                    if since.elapsed() >= self.patience() {
                        return Err(waited_in_vain(error, self.patience()));
                    }
                    sleep(waits::POLL).await;
                }
                Err(error) => self.outlast(error).await?,
                Ok(lease) => break lease,
            }
        };
        for rule in wanted.into_iter().filter(|rule| !lease.allowed.contains(rule)) {
            let name = Rule::try_from(rule).map(Named::name).unwrap_or_default();
            self.notice(format!("the owner has not granted the {name} rule"));
        }
        self.context.lease = lease.id;
        self.budget.exclude_wait(since);
        Ok(())
    }

    /// After a question, during which a task on the main screen lets others have it. Whether one of them did.
    pub async fn take_phone_back(&mut self) -> Result<bool> {
        let makes_way = self.context.is_task && !self.is_in_background();
        let Some(session) = self.session.as_ref().filter(|_| makes_way) else { return Ok(false) };
        if session.is_held().await? {
            return Ok(false);
        }
        let request = session.request.clone();
        self.notice("another agent had the phone meanwhile; asking for it back");
        self.take_phone(request).await.map(|()| true)
    }

    /// A `reason` that is not empty tells the owner why they must take over.
    pub async fn release(&mut self, reason: &str) -> Result<()> {
        let Some(session) = self.session.take() else { return Ok(()) };
        self.hear(Words::of_owner(session.hand_back(reason).await?))
    }

    /// Tells the daemon that the next action was chosen with all that the owner has said so far.
    pub async fn heed(&mut self) -> Result<()> {
        while let Some(session) = self.session.as_ref().filter(|_| self.heeded < self.heard.up_to) {
            match session.heed(self.heard.up_to).await {
                Err(error) => self.outlast(error).await?,
                Ok(()) => self.heeded = self.heard.up_to,
            }
        }
        Ok(())
    }

    /// Whether the phone is paused, and what the owner has said.
    async fn ask_daemon(&mut self, note: &str) -> Result<(bool, Vec<OwnerMessage>)> {
        if let Some(session) = &mut self.session {
            return session.check_in(note).await.map(|renewed| (renewed.paused, renewed.owner_messages));
        }
        // Pause hides the screen from a run that only reads, too.
        let status = self.context.client.device().get_status(GetStatusRequest {}).await?.into_inner();
        Ok((status.sharing.is_some_and(|sharing| sharing.paused), Vec::new()))
    }

    /// Puts `doing` on the banner, waits out a Pause, and returns whether there was one, and what the owner has said.
    pub async fn check_in(&mut self, doing: &str) -> Result<(bool, Vec<Words>)> {
        let goal = self.goal.split_whitespace().collect::<Vec<_>>().join(" ");
        let note = match doing {
            "" => String::new(),
            _ => clipped(&format!("{} · {doing}", clipped(&goal, 110)), MAX_NOTE_CHARS).into_owned(),
        };
        let (since, mut was_paused, mut said) = (Instant::now(), false, Vec::new());
        loop {
            let (is_paused, messages) = match self.ask_daemon(&note).await {
                Ok(news) => news,
                Err(error) => {
                    self.outlast(error).await?;
                    continue;
                }
            };
            said.extend(Words::of_owner(messages));
            if !is_paused {
                break;
            }
            if since.elapsed() >= self.patience() {
                return Err(waited_in_vain(paused(), self.patience()));
            }
            if !std::mem::replace(&mut was_paused, true) {
                self.notice("paused by the owner; waiting");
            }
            sleep(POLL).await;
        }
        if was_paused {
            self.budget.exclude_wait(since);
            self.loop_detector.forget();
            (self.resumed_at, self.has_plain_picture) = (Instant::now(), false);
            self.notice("resumed");
        }
        said.retain(|words| !self.heard.has(words));
        Ok((was_paused, said))
    }

    /// Ends the run at a screen that only a person may pass, or waits until one has.
    pub async fn meet_checkpoint(&mut self, checkpoint: Checkpoint) -> Result<(), EndReason> {
        let what = match checkpoint {
            Checkpoint::Unspecified => return Ok(()),
            Checkpoint::SignIn => "a sign-in",
            Checkpoint::Code => "a code",
            Checkpoint::Captcha => "a CAPTCHA",
            Checkpoint::Blocked => "a block on the account",
            Checkpoint::UnusualActivity => "a security check",
        };
        let ending = EndReason::new(RunOutcome::HumanRequired, format!("the phone shows {what}, which needs a person"));
        // The owner can get at it only by bringing it to their screen, which ends the lease.
        if self.is_in_background() {
            let hint = "within two minutes, bring it to your screen on the phone; get past it, leave the app, and run \
                with --resume latest";
            return Err(ending.hint(hint));
        }
        if self.settings.wait_for_owner != Some(true) {
            return Err(ending.hint("get past it and run with --resume latest; or next time use --wait-for-owner"));
        }
        self.notice(format!("waiting for the owner to get past {what}"));
        let since = Instant::now();
        self.tell_owner(&format!("Please get past {what}; I will go on afterwards")).await?;
        loop {
            sleep(POLL * 2).await;
            let (_, said) = self.check_in("").await?;
            self.hear(said)?;
            // Not `refresh`: what a person types into a sign-in page has no place in the record.
            let read = self.context.look().await.unwrap_or_default();
            let is_past = read.screen.is_some() && read.checkpoint() == Checkpoint::Unspecified;
            self.hear(read.words)?;
            if is_past {
                break;
            }
            if since.elapsed() > CHECKPOINT_PATIENCE {
                return Err(ending.hint("nobody came in ten minutes; get past it and run with --resume latest"));
            }
        }
        self.tell_owner("").await?;
        self.budget.exclude_wait(since);
        self.observe("The screen after the owner's help").await
    }

    async fn tell_owner(&mut self, text: &str) -> Result<()> {
        let said = if self.session.is_some() { self.context.tell_owner(text, 0).await? } else { Vec::new() };
        self.hear(said)
    }
}
