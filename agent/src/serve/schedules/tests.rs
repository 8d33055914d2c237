//! A keeper on tokio's paused clock, with its real file.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use jiff::Timestamp;
use phoned_proto::Result;
use phoned_proto::v1::schedule_plan::When;
use phoned_proto::v1::watch_notifications_response::Event;
use phoned_proto::v1::*;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::book::Book;
use super::keeper::{World, keep};
use super::ledger::{Ledger, Left};
use super::timing;

const BERLIN: &str = "Europe/Berlin";
const MINUTE: Duration = Duration::from_secs(60);

struct Started {
    time: Timestamp,
    ends: Instant,
    causes: Vec<String>,
    left: Left,
}

struct Stage {
    folder: tempfile::TempDir,
    /// What the wall clock said at an instant.
    clock: Cell<(Timestamp, Instant)>,
    zone: Cell<&'static str>,
    run_length: Cell<Duration>,
    run_cost: Cell<f64>,
    is_away: Cell<bool>,
    runs: RefCell<Vec<Started>>,
    reports: RefCell<Vec<String>>,
    listener: RefCell<Option<mpsc::UnboundedSender<WatchNotificationsResponse>>>,
    showing: RefCell<Vec<Notification>>,
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

fn cron(line: &str) -> SchedulePlan {
    SchedulePlan { when: Some(When::Cron(line.into())), ..Default::default() }
}

fn trigger() -> SchedulePlan {
    SchedulePlan { when: Some(When::Notification(NotificationFilter::default())), ..Default::default() }
}

fn skipping(plan: SchedulePlan) -> SchedulePlan {
    SchedulePlan { missed: MissedRuns::Skip.into(), ..plan }
}

fn ledger(plan: SchedulePlan, now: &str) -> Result<Ledger> {
    Ledger::new("a".into(), "local".into(), plan, BERLIN.into(), time(now))
}

impl World for Stage {
    fn now(&self) -> Timestamp {
        let (then, when) = self.clock.get();
        then.checked_add(when.elapsed()).unwrap()
    }

    async fn phones_zone(&self) -> Option<String> {
        Some(self.zone.get().to_owned())
    }

    fn listen(&self, _: NotificationFilter) -> BoxStream<'static, WatchNotificationsResponse> {
        let (sender, events) = mpsc::unbounded_channel();
        let event = Some(Event::Showing(ShowingNotifications { notifications: self.showing.borrow().clone() }));
        sender.send(WatchNotificationsResponse { event, ..Default::default() }).unwrap();
        self.listener.replace(Some(sender));
        UnboundedReceiverStream::new(events).boxed()
    }

    fn start(&self, _: StartTaskRequest, left: Left, causes: Vec<Notification>) -> Result<String> {
        let mut runs = self.runs.borrow_mut();
        assert!(runs.last().is_none_or(|last| last.ends <= Instant::now()), "two runs overlap");
        let causes = causes.into_iter().map(|cause| cause.text).collect();
        runs.push(Started { time: self.now(), ends: Instant::now() + self.run_length.get(), causes, left });
        Ok((runs.len() - 1).to_string())
    }

    async fn result_of(&self, task_id: &str) -> TaskResult {
        let ends = self.runs.borrow()[task_id.parse::<usize>().unwrap()].ends;
        sleep_until(ends).await;
        TaskResult {
            outcome: TaskOutcome::Done.into(),
            tokens: 1000,
            cost: Some(self.run_cost.get()),
            ..Default::default()
        }
    }

    async fn report(&self, report: ReportRunRequest) {
        if self.is_away.get() {
            std::future::pending::<()>().await;
        }
        self.reports.borrow_mut().push(report.outcome);
    }
}

impl Stage {
    fn new(plan: SchedulePlan, now: &str) -> Self {
        let (folder, ledger) = (tempfile::tempdir().unwrap(), ledger(plan, now).unwrap());
        Book::new(folder.path(), ledger.clone(), watch::Sender::new(())).unwrap().save(&ledger).unwrap();
        let (run_cost, is_away, runs, reports, listener, showing) = Default::default();
        let (clock, zone, run_length) =
            (Cell::new((time(now), Instant::now())), BERLIN.into(), Duration::from_secs(10).into());
        Self { folder, clock, zone, run_length, run_cost, is_away, runs, reports, listener, showing }
    }

    fn book(&self) -> Book {
        Book::open(&self.folder.path().join("a.json"), watch::Sender::new(())).unwrap()
    }

    async fn wait_until(&self, until: &str) {
        tokio::time::sleep(time(until).duration_since(self.now()).try_into().unwrap()).await;
    }

    /// The service starts from the file, and is killed when `meanwhile` ends.
    async fn serve_during(&self, meanwhile: impl Future<Output = ()>) -> Schedule {
        let book = self.book();
        tokio::select! {
            biased;
            () = keep(&book, self) => unreachable!(),
            () = meanwhile => book.to_proto(self.now()),
        }
    }

    async fn serve_until(&self, until: &str) -> Schedule {
        self.serve_during(self.wait_until(until)).await
    }

    /// On the phone's wall clock, with its offset.
    fn times(&self) -> Vec<String> {
        let shown = |run: &Started| {
            run.time.to_zoned_datetime(timing::zone(self.zone.get()).unwrap()).strftime("%d %R %z").to_string()
        };
        self.runs.borrow().iter().map(shown).collect()
    }

    fn causes(&self) -> Vec<String> {
        self.runs.borrow().iter().map(|run| run.causes.join("+")).collect()
    }

    /// Posts a notification, and lets a second pass.
    async fn post(&self, key: &str, text: &str, news: bool) {
        let time = self.now().to_string();
        let news_time = if news { time.clone() } else { String::new() };
        let said = text.starts_with("Said").then(|| NotificationMessage {
            text: text.into(),
            time: "noon".into(),
            ..Default::default()
        });
        let shown = Notification {
            key: key.into(),
            text: text.into(),
            time,
            news_time,
            messages: Vec::from_iter(said),
            ..Default::default()
        };
        self.showing.borrow_mut().retain(|old| old.key != key);
        self.showing.borrow_mut().push(shown.clone());
        let told = WatchNotificationsResponse { event: Some(Event::Posted(shown)), news, ..Default::default() };
        self.listener.borrow().iter().for_each(|listener| _ = listener.send(told.clone()));
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_time_that_summer_time_skips_runs_as_the_clocks_jump() {
    let stage = Stage::new(cron("30 2,14 * * *"), "2027-03-27T12:00+01:00");
    let schedule = stage.serve_until("2027-03-29T03:00+02:00").await;
    assert_eq!(stage.times(), ["27 14:30 +0100", "28 03:00 +0200", "28 14:30 +0200", "29 02:30 +0200"]);
    assert_eq!(schedule.next_run, "2027-03-29T14:30:00+02:00");
}

#[tokio::test(start_paused = true)]
async fn a_time_that_comes_twice_runs_once_even_with_a_restart_in_between() {
    for restart in ["02:10+02:00", "02:30:05+02:00", "02:45+02:00", "02:10+01:00", "02:45+01:00"] {
        let stage = Stage::new(cron("30 2,14 * * *"), "2027-10-30T15:00+02:00");
        stage.serve_until(&format!("2027-10-31T{restart}")).await;
        stage.serve_until("2027-11-01T03:00+01:00").await;
        assert_eq!(stage.times(), ["31 02:30 +0200", "31 14:30 +0100", "01 02:30 +0100"], "{restart}");
        assert_eq!(*stage.reports.borrow(), ["done"; 3]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_interval_keeps_its_rhythm_through_both_changes_and_at_its_limit() {
    for (from, until) in [("2027-03-28T00:01Z", "2027-03-28T03:01Z"), ("2027-10-30T23:01Z", "2027-10-31T02:01Z")] {
        let stage = Stage::new(cron("*/5 * * * *"), from);
        stage.serve_until(until).await;
        let runs = stage.runs.borrow();
        assert_eq!(runs.len(), 36);
        assert!(runs.windows(2).all(|pair| pair[1].time.duration_since(pair[0].time).as_secs() == 300));
    }
}

#[tokio::test(start_paused = true)]
async fn runs_that_were_missed_are_run_once_or_skipped() {
    for (plan, times, reports) in [
        (cron("0 7 * * *"), &["01 07:00 +0100", "05 12:00 +0100", "06 07:00 +0100"][..], ["done", "done", "done"]),
        (skipping(cron("0 7 * * *")), &["01 07:00 +0100", "06 07:00 +0100"], ["done", "skipped", "done"]),
    ] {
        let stage = Stage::new(plan, "2027-01-01T00:00+01:00");
        stage.serve_until("2027-01-01T08:00+01:00").await;
        stage.wait_until("2027-01-05T12:00+01:00").await;
        stage.serve_until("2027-01-05T12:01+01:00").await;
        stage.serve_until("2027-01-06T08:00+01:00").await;
        assert_eq!(stage.times(), times);
        assert_eq!(*stage.reports.borrow(), reports);
    }
}

#[tokio::test(start_paused = true)]
async fn a_single_time_runs_once_whatever_becomes_of_the_clock() {
    let stage = Stage::new(
        SchedulePlan { when: Some(When::At("09:30".into())), ..Default::default() },
        "2027-01-01T10:00+01:00",
    );
    assert_eq!(stage.serve_until("2027-01-02T09:29+01:00").await.next_run, "2027-01-02T09:30:00+01:00");
    stage.serve_until("2027-01-03T00:00+01:00").await;
    stage.clock.set((time("2026-12-01T00:00Z"), Instant::now()));
    let schedule = stage.serve_until("2027-01-04T00:00Z").await;
    assert_eq!((stage.times(), schedule.state()), (vec!["02 09:30 +0100".to_owned()], ScheduleState::Ended));
}

#[tokio::test(start_paused = true)]
async fn a_clock_that_jumps_while_the_timer_stands_still_is_noticed() {
    let stage = Stage::new(skipping(cron("0 7 * * *")), "2027-01-01T00:00+01:00");
    let asleep = async {
        stage.wait_until("2027-01-01T01:00:01+01:00").await;
        stage.clock.set((time("2027-01-01T07:00:20+01:00"), Instant::now()));
        stage.wait_until("2027-01-01T07:05+01:00").await;
        stage.clock.set((time("2027-01-01T06:55+01:00"), Instant::now()));
        stage.wait_until("2027-01-01T07:30+01:00").await;
    };
    stage.serve_during(asleep).await;
    assert_eq!(stage.times(), ["01 07:00 +0100"]);
}

#[tokio::test(start_paused = true)]
async fn a_line_for_every_other_hour_is_neither_lost_nor_doubled() {
    let spring = Stage::new(cron("0 */2 * * *"), "2027-03-28T00:30+01:00");
    spring.serve_until("2027-03-28T04:30+02:00").await;
    let autumn = Stage::new(cron("0 */2 * * *"), "2027-10-31T00:30+02:00");
    autumn.serve_until("2027-10-31T04:30+01:00").await;
    assert_eq!(
        [spring.times(), autumn.times()],
        [["28 03:00 +0200", "28 04:00 +0200"], ["31 02:00 +0200", "31 04:00 +0100"]]
    );
}

#[tokio::test(start_paused = true)]
async fn a_flight_west_does_not_double_the_days_run_nor_one_east_lose_it() {
    let stage = Stage::new(cron("0 8 * * *"), "2027-01-01T07:00+01:00");
    stage.serve_until("2027-01-01T09:00+01:00").await;
    stage.zone.set("America/New_York");
    stage.serve_until("2027-01-02T03:00-05:00").await;
    assert_eq!(stage.runs.borrow().len(), 1);
    stage.zone.set(BERLIN);
    stage.serve_until("2027-01-02T20:00+01:00").await;
    assert_eq!(stage.times(), ["01 08:00 +0100", "02 09:00 +0100"]);
}

#[tokio::test(start_paused = true)]
async fn a_boot_with_a_clock_that_is_far_behind_repeats_nothing_and_says_so() {
    let stage = Stage::new(cron("0 8 * * *"), "2027-01-01T07:00+01:00");
    stage.serve_until("2027-01-01T09:00+01:00").await;
    stage.clock.set((time("2020-01-01T00:00Z"), Instant::now()));
    assert!(stage.serve_until("2020-01-01T12:00Z").await.remark.starts_with("the clock is behind"));
    stage.clock.set((time("2027-01-01T10:00+01:00"), Instant::now()));
    assert_eq!(stage.serve_until("2027-01-01T20:00+01:00").await.state(), ScheduleState::Waiting);
    assert_eq!((stage.times().len(), stage.reports.borrow().join(" ")), (1, "done held".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn a_result_reaches_a_phone_that_was_away_even_after_a_restart() {
    let stage = Stage::new(cron("0 8 * * *"), "2027-01-01T07:00+01:00");
    stage.is_away.set(true);
    stage.serve_until("2027-01-01T09:00+01:00").await;
    stage.is_away.set(false);
    stage.serve_until("2027-01-01T10:00+01:00").await;
    stage.serve_until("2027-01-01T11:00+01:00").await;
    assert_eq!(*stage.reports.borrow(), ["done"]);
}

#[tokio::test(start_paused = true)]
async fn an_unread_message_that_is_posted_again_after_a_reboot_is_not_run_again() {
    let stage = Stage::new(trigger(), "2027-01-01T00:00+01:00");
    stage.serve_during(stage.post("ada", "Said at noon", true)).await;
    stage.wait_until("2027-01-01T01:00+01:00").await;
    stage.post("ada", "Said at noon", true).await;
    stage.serve_until("2027-01-01T02:00+01:00").await;
    stage.serve_during(stage.post("ada", "Said at noon", true)).await;
    assert_eq!(stage.causes(), ["Said at noon"]);
}

#[tokio::test(start_paused = true)]
async fn a_message_that_the_owner_answers_while_it_is_held_needs_no_run() {
    let stage = Stage::new(SchedulePlan { max_runs_per_hour: Some(1), ..trigger() }, "2027-01-01T00:00+01:00");
    let messages = async {
        stage.post("ada", "One", true).await;
        stage.wait_until("2027-01-01T00:10+01:00").await;
        stage.post("ada", "Two", true).await;
        stage.post("ada", "The owner's answer", false).await;
        stage.wait_until("2027-01-01T03:00+01:00").await;
    };
    stage.serve_during(messages).await;
    assert_eq!(stage.causes(), ["One"]);
}

#[tokio::test(start_paused = true)]
async fn a_line_follows_the_phone_to_another_zone() {
    let stage = Stage::new(cron("0 7 * * *"), "2027-01-01T08:00+01:00");
    let flight = async {
        stage.wait_until("2027-01-02T06:59+01:00").await;
        stage.zone.set("Europe/London");
        stage.wait_until("2027-01-03T08:00Z").await;
    };
    assert_eq!(stage.serve_during(flight).await.zone, "Europe/London");
    assert_eq!(stage.times(), ["02 07:00 +0000", "03 07:00 +0000"]);
}

#[tokio::test(start_paused = true)]
async fn long_runs_neither_overlap_nor_pile_up() {
    let stage = Stage::new(cron("*/10 * * * *"), "2027-01-01T00:05+01:00");
    stage.run_length.set(45 * MINUTE);
    stage.serve_until("2027-01-01T00:30+01:00").await;
    stage.run_length.set(MINUTE);
    stage.serve_until("2027-01-01T01:05+01:00").await;
    assert_eq!(stage.times(), ["01 00:10 +0100", "01 00:55 +0100", "01 01:00 +0100"]);
}

#[tokio::test(start_paused = true)]
async fn the_days_budget_holds_across_a_restart_and_bounds_each_run() {
    let stage = Stage::new(cron("0 * * * *"), "2027-01-01T00:30+01:00");
    stage.run_cost.set(0.75);
    stage.serve_until("2027-01-01T02:30+01:00").await;
    let schedule = stage.serve_until("2027-01-01T23:00+01:00").await;
    assert_eq!(Vec::from_iter(stage.runs.borrow().iter().map(|run| run.left.cost)), [2.0, 1.25, 0.5]);
    assert_eq!(schedule.remark, "it has used its $2 for 24 hours, until 2027-01-02 01:00");
    assert_eq!((schedule.next_run.as_str(), schedule.cost_today), ("2027-01-02T01:00:00+01:00", 2.25));
    assert_eq!(*stage.reports.borrow(), ["done", "done", "done", "held"]);
    stage.serve_until("2027-01-02T01:30+01:00").await;
    assert_eq!(stage.times()[3..], ["02 01:00 +0100"]);
}

#[tokio::test(start_paused = true)]
async fn news_during_a_run_goes_to_the_next_and_a_flood_meets_the_limit() {
    let stage = Stage::new(SchedulePlan { max_runs_per_hour: Some(3), ..trigger() }, "2027-01-01T00:00+01:00");
    stage.post("old", "From before", true).await;
    let messages = async {
        for (key, text, news) in
            [("ada", "One", true), ("ada", "Two", true), ("sam", "Three", true), ("ada", "Mine", false)]
        {
            stage.post(key, text, news).await;
        }
        stage.wait_until("2027-01-01T00:10+01:00").await;
        for count in 0..100 {
            stage.post(&format!("spam {count}"), &count.to_string(), true).await;
        }
        stage.wait_until("2027-01-01T03:00+01:00").await;
    };
    stage.serve_during(messages).await;
    assert_eq!(stage.causes(), ["One", "Three+Mine", "0", "92+93+94+95+96+97+98+99"]);
    assert_eq!(stage.times()[3], "01 00:59 +0100");
}

#[tokio::test(start_paused = true)]
async fn the_owner_is_told_once_a_run_of_notifications_that_no_run_will_get() {
    for (waiting, reports) in
        [(8, &["done", "done"][..]), (9, &["skipped", "done", "done"]), (30, &["skipped", "done", "done"])]
    {
        let stage = Stage::new(trigger(), "2027-01-01T00:00+01:00");
        stage.run_length.set(MINUTE);
        let floods = async {
            for until in ["2027-01-01T00:10+01:00", "2027-01-01T00:20+01:00"] {
                for count in 0..=waiting {
                    stage.post(&format!("{until} {count}"), "Hello", true).await;
                }
                stage.wait_until(until).await;
            }
        };
        stage.serve_during(floods).await;
        assert_eq!(*stage.reports.borrow(), reports.repeat(2), "{waiting}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_message_that_came_while_it_was_down_is_run_once_or_skipped() {
    for (plan, causes) in [(trigger(), &["One", "Two"][..]), (skipping(trigger()), &["One"])] {
        let stage = Stage::new(plan, "2027-01-01T00:00+01:00");
        stage.serve_during(stage.post("ada", "One", true)).await;
        stage.serve_until("2027-01-01T01:00+01:00").await;
        stage.post("sam", "Two", true).await;
        stage.wait_until("2027-01-01T02:00+01:00").await;
        stage.serve_until("2027-01-01T03:00+01:00").await;
        stage.serve_until("2027-01-01T04:00+01:00").await;
        assert_eq!(stage.causes(), causes);
    }
}

#[tokio::test(start_paused = true)]
async fn its_own_echo_is_no_news_to_a_daemon_that_has_forgotten_the_reply() {
    let stage = Stage::new(trigger(), "2027-01-01T00:00+01:00");
    let answered = async {
        stage.post("shop", "Where?", true).await;
        stage.post("shop", "You: At the door", false).await;
    };
    stage.serve_during(answered).await;
    stage.showing.borrow_mut().iter_mut().for_each(|shown| shown.news_time.clone_from(&shown.time));
    stage.serve_until("2027-01-01T01:00+01:00").await;
    assert_eq!(stage.causes(), ["Where?"]);
}

#[tokio::test(start_paused = true)]
async fn no_run_starts_that_could_not_be_noted() {
    let stage = Stage::new(cron("0 7 * * *"), "2027-01-01T06:00+01:00");
    let path = stage.folder.path().join("a.json");
    let disk = async {
        std::fs::remove_file(&path).unwrap();
        std::fs::create_dir(&path).unwrap();
        stage.wait_until("2027-01-01T07:10:10+01:00").await;
        std::fs::remove_dir(&path).unwrap();
        stage.wait_until("2027-01-01T08:00+01:00").await;
    };
    stage.serve_during(disk).await;
    assert_eq!(stage.times(), ["01 07:10 +0100"]);
}

#[test]
fn a_plan_that_cannot_work_names_the_cause() {
    let at = |time: &str| SchedulePlan { when: Some(When::At(time.into())), ..Default::default() };
    for (plan, cause) in [
        (cron("0 7 * *"), "it has 4 fields"),
        (cron("0 0 7 * * *"), "it has 6 fields"),
        (cron("7 30 * * *"), "its hour cannot be 30"),
        (cron("*/90 * * * *"), "its minute cannot be */90"),
        (cron("0 22-2 * * *"), "its hour cannot be 22-2"),
        (cron("0 7 * * funday"), "its weekday cannot be funday"),
        (cron("@reboot"), "is not a cron line"),
        (cron("0 7 30 feb *"), "never comes"),
        (cron("* 7 * * *"), "more often than the limit of 12 an hour"),
        (at("2026-01-01 09:00"), "has passed"),
        (at("2027-03-01"), "is not a time"),
        (at("12"), "is not a time"),
        (SchedulePlan { max_cost_per_day: Some(f64::NAN), ..trigger() }, "room for no run"),
        (SchedulePlan { max_runs_per_hour: Some(0), ..trigger() }, "max_runs_per_hour is 0"),
        (SchedulePlan::default(), "does not say when"),
    ] {
        let message = ledger(plan.clone(), "2027-01-01T00:00Z").expect_err(cause).message;
        assert!(message.contains(cause), "{plan:?}: {message}");
    }
    for plan in [
        cron(" 30  7 * *\tMON-Fri "),
        cron("@daily"),
        cron("0 7 * * 7"),
        cron("0 0 29 2 *"),
        at("In 2H"),
        at("9:30"),
        at("2027-03-01 9:30"),
        cron("0 7 * * mon-sun"),
        at("2027-03-01T09:30"),
    ] {
        ledger(plan, "2027-01-01T00:00Z").unwrap();
    }
    assert!(["europe/berlin", " UTC ", "+08:00"].iter().all(|name| timing::zone(name).is_ok()));
    assert!(["Berlin", "", "Etc/Unknown", "../etc/passwd"].iter().all(|name| timing::zone(name).is_err()));
}
