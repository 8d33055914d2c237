//! Starts one schedule's runs when they are due, one at a time.
//!
//! Invariants: a run is in the file before it starts, so no restart repeats it; and what is due stays due in the file
//! until it is run or skipped, so no restart loses it.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use jiff::{SignedDuration, Timestamp};
use phoned_proto::Result;
use phoned_proto::v1::schedule_plan::When;
use phoned_proto::v1::watch_notifications_response::Event;
use phoned_proto::v1::*;

use super::book::Book;
use super::ledger::{Hold, Left};
use super::timing::{self, Timing};

/// A run that starts within this of its time has not been missed.
const GRACE: SignedDuration = SignedDuration::from_mins(2);
/// A timer stands still while the machine sleeps, and the wall clock may be set.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);
const ZONE_KEPT: SignedDuration = SignedDuration::from_mins(15);
/// The newest are kept. All go to one run.
const MAX_CAUSES: usize = 8;

/// All that a keeper touches besides its book.
pub trait World {
    fn now(&self) -> Timestamp;
    /// `None` if the phone does not say.
    async fn phones_zone(&self) -> Option<String>;
    /// It never ends: a broken stream is an interruption.
    fn listen(&self, filter: NotificationFilter) -> BoxStream<'static, WatchNotificationsResponse>;
    /// Gives the task's id.
    fn start(&self, task: StartTaskRequest, left: Left, causes: Vec<Notification>) -> Result<String>;
    async fn result_of(&self, task_id: &str) -> TaskResult;
    /// Ends once the owner has it, or never will.
    async fn report(&self, report: ReportRunRequest);
}

/// A notification that no run has been given yet.
struct Cause {
    shown: Notification,
    came: Timestamp,
}

struct Keeper<'a, W> {
    book: &'a Book,
    world: &'a W,
    causes: Vec<Cause>,
    /// Since the last run began. A flood is worth one notice.
    has_dropped_causes: bool,
    /// The latest time on any notification that it has been told of.
    told_until: Option<Timestamp>,
    zone_heard: Option<Timestamp>,
}

/// Goes on until it is dropped.
pub async fn keep(book: &Book, world: &impl World) {
    tokio::join!(start_runs(book, world), deliver_reports(book, world));
}

async fn deliver_reports(book: &Book, world: &impl World) {
    let mut changes = book.changes();
    loop {
        while let Some(report) = book.ledger().unreported.first() {
            world.report(report.clone()).await;
            book.note(|ledger| ledger.unreported.retain(|waiting| waiting != report));
        }
        let _ = changes.changed().await;
    }
}

async fn start_runs(book: &Book, world: &impl World) {
    let mut events = match book.ledger().plan.when {
        Some(When::Notification(filter)) => world.listen(filter),
        _ => futures_util::stream::pending().boxed(),
    };
    let mut keeper =
        Keeper { book, world, causes: Vec::new(), has_dropped_causes: false, told_until: None, zone_heard: None };
    loop {
        keeper.follow_zone().await;
        let wake = keeper.start_what_is_due();
        let pause = wake.map(|wake| wake.duration_since(world.now()).max(SignedDuration::ZERO).unsigned_abs());
        let running = book.ledger().last_run.filter(|run| run.result.is_none()).map(|run| run.task_id);
        tokio::select! {
            biased;
            result = world.result_of(running.as_deref().unwrap_or_default()), if running.is_some() => keeper.end_run(result),
            Some(told) = events.next() => keeper.hear(told),
            () = tokio::time::sleep(pause.unwrap_or_default().min(LONGEST_SLEEP)), if pause.is_some() => {}
        }
    }
}

impl<W: World> Keeper<'_, W> {
    /// Asking wakes the phone, so it is done now and then, and before each run.
    async fn follow_zone(&mut self) {
        let (ledger, now) = (self.book.ledger(), self.world.now());
        let due = self.book.timing.next(ledger.handled_until, &ledger.zone()).filter(|due| *due <= now);
        let is_stale =
            |heard: Timestamp| now.duration_since(heard).abs() >= ZONE_KEPT || due.is_some_and(|due| heard < due);
        if !ledger.plan.zone.is_empty()
            || !matches!(self.book.timing, Timing::Cron { .. })
            || !self.zone_heard.is_none_or(is_stale)
        {
            return;
        }
        self.zone_heard = Some(now);
        let Some(name) = self.world.phones_zone().await.filter(|name| *name != ledger.zone) else { return };
        // The clock on the wall goes back or on, and the day's 07:00 is still one run.
        let on_the_wall = ledger.zone().to_datetime(ledger.handled_until);
        let moved = timing::zone(&name).ok().and_then(|zone| timing::first_reached(on_the_wall, &zone));
        let moved = moved.filter(|_| matches!(self.book.timing, Timing::Cron { is_hourly: false, .. }));
        self.book
            .note(|ledger| (ledger.zone, ledger.handled_until) = (name.clone(), moved.unwrap_or(ledger.handled_until)));
    }

    /// Gives the time at which to look again.
    fn start_what_is_due(&mut self) -> Option<Timestamp> {
        let now = self.world.now();
        if self.book.ledger().is_running() {
            return None;
        }
        if self.book.ledger().plan.missed() == MissedRuns::Skip {
            self.skip_what_is_late(now);
        }
        let ledger = self.book.ledger();
        let next = self.book.timing.next(ledger.handled_until, &ledger.zone());
        if let Some(hold) = next.and_then(|_| ledger.is_ahead_of_clock(now)) {
            return self.hold(now, hold);
        }
        if self.causes.is_empty() && next.is_none_or(|next| next > now) {
            self.book.stand(|standing| standing.hold = None);
            return next;
        }
        match ledger.room(now) {
            Ok(left) => self.start_run(now, left),
            Err(hold) => self.hold(now, hold),
        }
    }

    fn hold(&self, now: Timestamp, hold: Hold) -> Option<Timestamp> {
        let Hold { until, why } = hold.clone();
        if self.book.stand(|standing| standing.hold = Some(hold)) && until.duration_since(now) > GRACE {
            let time = self.book.ledger().zone().to_datetime(until).strftime("%F %R");
            self.book.note(|ledger| ledger.give_notice("held", &format!("{why}, so nothing runs before {time}")));
        }
        Some(until)
    }

    fn skip_what_is_late(&mut self, now: Timestamp) {
        let (ledger, late) = (self.book.ledger(), now.checked_sub(GRACE).unwrap_or(now));
        let zone = ledger.zone();
        let by_clock = self.book.timing.next(ledger.handled_until, &zone).filter(|due| *due <= late);
        let stale = Vec::from_iter(self.causes.extract_if(.., |cause| cause.came <= late));
        let Some(due) = by_clock.or(stale.first().map(|cause| cause.came)) else { return };
        let answer =
            format!("the run that was due at {} could not start in time", zone.to_datetime(due).strftime("%F %R"));
        let result = TaskResult { outcome: TaskOutcome::Skipped.into(), answer, ..TaskResult::default() };
        let skipped =
            ScheduledRun { time: timing::shown(due, &zone), task_id: String::new(), result: Some(result.clone()) };
        let heard = stale.iter().filter_map(|cause| time(&cause.shown.news_time)).max();
        self.book.note(|ledger| {
            (ledger.handled_until, ledger.heard_until) =
                (ledger.handled_until.max(late), ledger.heard_until.max(heard));
            ledger.know(stale.iter().filter_map(|cause| last_message(&cause.shown)));
            let last = ledger.last_run.replace(skipped.clone()).and_then(|run| run.result);
            if last.is_none_or(|last| last.outcome() != TaskOutcome::Skipped) {
                ledger.give_notice("skipped", &result.answer);
            }
        });
    }

    fn start_run(&mut self, now: Timestamp, left: Left) -> Option<Timestamp> {
        let begun = self.book.change(|ledger| {
            (ledger.handled_until, ledger.heard_until) =
                (ledger.handled_until.max(now), ledger.heard_until.max(self.told_until));
            ledger.know(self.causes.iter().filter_map(|cause| last_message(&cause.shown)));
            ledger.begin_run(now);
        });
        let trouble = begun.as_ref().err().map(|error| format!("no run starts, since it could not be noted: {error}"));
        self.book.stand(|standing| (standing.hold, standing.trouble) = (None, trouble.unwrap_or_default()));
        if begun.is_err() {
            return now.checked_add(LONGEST_SLEEP).ok();
        }
        let causes = self.causes.drain(..).map(|cause| cause.shown).collect();
        self.has_dropped_causes = false;
        match self.world.start(self.book.ledger().plan.task.unwrap_or_default(), left, causes) {
            Ok(id) => self.book.note(|ledger| ledger.last_run.iter_mut().for_each(|run| run.task_id.clone_from(&id))),
            Err(error) => {
                let answer = format!("{error} ({})", error.reason_name());
                self.end_run(TaskResult {
                    outcome: TaskOutcome::Error.into(),
                    answer,
                    hint: error.hint,
                    ..TaskResult::default()
                });
            }
        }
        Some(now)
    }

    fn end_run(&self, result: TaskResult) {
        self.book.note(|ledger| ledger.end_run(&result));
    }

    fn hear(&mut self, told: WatchNotificationsResponse) {
        let heard_until = self.book.ledger().heard_until;
        match told.event {
            Some(Event::Showing(ShowingNotifications { notifications })) => {
                self.book.stand(|standing| standing.trouble.clear());
                // What shows when it first listens came before the schedule did.
                self.told_until.get_or_insert(Timestamp::UNIX_EPOCH);
                if heard_until.is_none() {
                    self.book.note(|ledger| ledger.know(notifications.iter().filter_map(last_message)));
                }
                for shown in notifications {
                    let missed = time(&shown.news_time).filter(|came| heard_until.is_some_and(|until| *came > until));
                    self.take(shown, missed);
                }
            }
            Some(Event::Posted(shown) | Event::Changed(shown)) => self.take(shown, told.news.then(|| self.world.now())),
            Some(Event::Interruption(NotificationInterruption { reason, message })) => {
                let text = format!("it hears no notifications: {message}");
                // The owner knows of their own Pause, and a broken link mends itself.
                if self.book.stand(|standing| standing.trouble.clone_from(&text))
                    && ["LISTENER_OFF", "POLICY_DENIED"].contains(&&*reason)
                {
                    self.book.note(|ledger| ledger.give_notice("held", &text));
                }
            }
            // A message that the owner has read needs no run. What a run did may take it away unread.
            Some(Event::Removed(key)) if !self.book.ledger().is_running() => {
                self.causes.retain(|cause| cause.shown.key != key || cause.shown.recipient.is_empty());
            }
            Some(Event::Removed(_)) | None => {}
        }
        // Or the echo of its own reply would pass for news after a restart, when the daemon no longer knows of that reply.
        if self.causes.is_empty() {
            self.book.note(|ledger| ledger.heard_until = ledger.heard_until.max(self.told_until));
        }
    }

    /// `came` is set if it is news. One that waits already is brought up to date either way.
    fn take(&mut self, shown: Notification, came: Option<Timestamp>) {
        // One that is under way may be posted many times a second, and is never news.
        self.told_until = self.told_until.max(time(&shown.time).filter(|_| !shown.ongoing));
        let ledger = self.book.ledger();
        let came = came.filter(|_| last_message(&shown).is_none_or(|hash| !ledger.known_messages.contains(&hash)));
        // The owner has answered it themselves. A run's own reply may have crossed it.
        let is_answered = shown.news_time.is_empty() && !ledger.is_running();
        let earlier = self.causes.extract_if(.., |cause| cause.shown.key == shown.key).last().filter(|_| !is_answered);
        self.causes.extend(came.or(earlier.map(|cause| cause.came)).map(|came| Cause { shown, came }));
        let dropped = self.causes.drain(..self.causes.len().saturating_sub(MAX_CAUSES)).count();
        if dropped > 0 && !std::mem::replace(&mut self.has_dropped_causes, true) {
            let text = format!("more than {MAX_CAUSES} notifications are waiting, and no run will get the older ones");
            self.book.note(|ledger| ledger.give_notice("skipped", &text));
        }
    }
}

fn time(text: &str) -> Option<Timestamp> {
    text.parse().ok()
}

/// A hash of the last message that came in, if it has a time to tell it from the same words said again.
fn last_message(shown: &Notification) -> Option<String> {
    let last = shown.messages.iter().rfind(|message| !message.own).filter(|last| !last.time.is_empty())?;
    let all = serde_json::to_vec(&[&shown.package, &last.sender, &last.time, &last.text]).ok()?;
    Some(hex::encode(&ring::digest::digest(&ring::digest::SHA256, &all).as_ref()[..8]))
}
