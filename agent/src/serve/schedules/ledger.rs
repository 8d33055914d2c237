//! What is stored of one schedule: its plan, how far it has got, and what it has used. Pure.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use phoned_proto::v1::schedule_plan::When;
use phoned_proto::v1::{
    MissedRuns, ReportRunRequest, SchedulePlan, ScheduledRun, TaskOutcome, TaskResult, TaskVerdict,
};
use phoned_proto::{Error, Result};
use serde::{Deserialize, Serialize};

use super::timing::{self, Timing};
use crate::files;
use crate::serve::view;

const RUNS_PER_HOUR: u32 = 12;
const MAX_RUNS_PER_HOUR: u32 = 60;
const COST_PER_DAY: f64 = 2.0;
const TOKENS_PER_DAY: u32 = 2_000_000;
/// Half a minute short, so that a line with just as many runs as the limit is not held up by how late each began.
const HOUR: SignedDuration = SignedDuration::from_secs(3570);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// How many of a line's times are looked at to see how often it runs.
const SAMPLED_TIMES: usize = 200;
const MAX_KNOWN_MESSAGES: usize = 256;
/// With less than this part of a day's budget, a run would be cut off after its first steps.
const LEAST_LEFT: f64 = 0.02;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub version: u32,
    pub id: String,
    /// The identity of the token that added it.
    pub caller: String,
    pub created: Timestamp,
    /// With its defaults filled in, so that a later release's cannot change it.
    pub plan: SchedulePlan,
    /// The plan's, or the phone's as last heard.
    pub zone: String,
    /// Each of its times up to this one has been run or skipped.
    pub handled_until: Timestamp,
    /// The same for notifications, on the phone's clock. `None` until it has first listened.
    pub heard_until: Option<Timestamp>,
    /// The runs of the last day, oldest first.
    pub recent: Vec<Used>,
    pub last_run: Option<ScheduledRun>,
    /// Hashes of the latest messages that it has dealt with. After a reboot, apps post the unread ones again.
    pub known_messages: Vec<String>,
    /// What the owner has yet to be shown: the latest result, and the latest notice.
    pub unreported: Vec<ReportRunRequest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Used {
    pub time: Timestamp,
    pub tokens: u64,
    pub cost: f64,
}

/// What is left of the day's budgets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Left {
    pub tokens: u32,
    pub cost: f64,
}

/// A limit that has been reached.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    pub until: Timestamp,
    pub why: String,
}

impl Ledger {
    /// Checks `plan`, but for its task. `zone` is the plan's own or the phone's.
    pub fn new(id: String, caller: String, mut plan: SchedulePlan, zone: String, now: Timestamp) -> Result<Self> {
        let rules = timing::zone(&zone)?;
        if let Some(When::At(time)) = &mut plan.when {
            *time = timing::shown(timing::absolute(time, now, &rules)?, &rules);
        }
        if plan.missed() == MissedRuns::Unspecified {
            plan.set_missed(MissedRuns::Once);
        }
        let runs = *plan.max_runs_per_hour.get_or_insert(RUNS_PER_HOUR);
        let (cost, tokens) = (
            *plan.max_cost_per_day.get_or_insert(COST_PER_DAY),
            *plan.max_tokens_per_day.get_or_insert(TOKENS_PER_DAY),
        );
        if !(1..=MAX_RUNS_PER_HOUR).contains(&runs) {
            return Err(Error::invalid(
                format!("max_runs_per_hour is {runs}"),
                format!("give 1 to {MAX_RUNS_PER_HOUR}"),
            ));
        } else if !(cost.is_finite() && cost > 0.0) || tokens == 0 {
            return Err(Error::invalid("a day's budget leaves room for no run", "give more than 0, or leave it out"));
        }
        let timing = Timing::of(plan.when.as_ref())?;
        let times = std::iter::successors(timing.next(now, &rules), |time| timing.next(*time, &rules));
        let times = Vec::from_iter(times.take(SAMPLED_TIMES));
        if times.is_empty() && !matches!(timing, Timing::Never) {
            return Err(Error::invalid("that time never comes", "check the day and the month"));
        } else if times.windows(runs as usize + 1).any(|some| some[runs as usize].duration_since(some[0]) < HOUR) {
            let message = format!("that line runs more often than the limit of {runs} an hour");
            return Err(Error::invalid(message, "run it less often, or raise --max-runs-per-hour"));
        }
        let (version, recent) = (files::VERSION, Vec::new());
        Ok(Self {
            version,
            id,
            caller,
            created: now,
            plan,
            zone,
            handled_until: now,
            heard_until: None,
            recent,
            last_run: None,
            known_messages: Vec::new(),
            unreported: Vec::new(),
        })
    }

    pub fn zone(&self) -> TimeZone {
        timing::zone(&self.zone).unwrap_or(TimeZone::UTC)
    }

    pub fn is_running(&self) -> bool {
        self.last_run.as_ref().is_some_and(|run| run.result.is_none())
    }

    fn within(&self, now: Timestamp, span: SignedDuration) -> impl Iterator<Item = &Used> + Clone {
        self.recent.iter().filter(move |used| now.duration_since(used.time) < span)
    }

    /// Tokens and dollars.
    pub fn used_today(&self, now: Timestamp) -> (u64, f64) {
        self.within(now, DAY).fold((0, 0.0), |(tokens, cost), used| (tokens + used.tokens, cost + used.cost))
    }

    /// Whether a run may start.
    pub fn room(&self, now: Timestamp) -> Result<Left, Hold> {
        let (plan, (tokens, cost)) = (&self.plan, self.used_today(now));
        let tokens = plan.max_tokens_per_day().saturating_sub(tokens.try_into().unwrap_or(u32::MAX));
        let left = Left { tokens, cost: plan.max_cost_per_day() - cost };
        let hold = |oldest: Option<&Used>, span, why| Hold {
            until: oldest.and_then(|it| it.time.checked_add(span).ok()).unwrap_or(now),
            why,
        };
        if left.cost <= plan.max_cost_per_day() * LEAST_LEFT {
            let why = format!("it has used its ${} for 24 hours", plan.max_cost_per_day());
            Err(hold(self.within(now, DAY).find(|used| used.cost > 0.0), DAY, why))
        } else if f64::from(left.tokens) <= f64::from(plan.max_tokens_per_day()) * LEAST_LEFT {
            let why = format!("it has used its {} tokens for 24 hours", plan.max_tokens_per_day());
            Err(hold(self.within(now, DAY).find(|used| used.tokens > 0), DAY, why))
        } else if self.within(now, HOUR).count() >= plan.max_runs_per_hour() as usize {
            let why = format!("it has reached its limit of {} an hour", plan.max_runs_per_hour());
            Err(hold(self.within(now, HOUR).next(), HOUR, why))
        } else {
            Ok(left)
        }
    }

    pub fn begin_run(&mut self, now: Timestamp) {
        self.recent.retain(|used| now.duration_since(used.time) < DAY);
        self.recent.push(Used { time: now, tokens: 0, cost: 0.0 });
        self.last_run = Some(ScheduledRun { time: timing::shown(now, &self.zone()), ..ScheduledRun::default() });
    }

    pub fn end_run(&mut self, result: &TaskResult) {
        self.last_run.iter_mut().for_each(|run| run.result = Some(result.clone()));
        if let Some(used) = self.recent.last_mut() {
            used.tokens = result.tokens + result.uncounted_tokens;
            used.cost = result.cost.unwrap_or_default() + result.uncounted_cost;
        }
        let failed = result.outcome() != TaskOutcome::Done || result.verdict() == TaskVerdict::Fail;
        // First, since a long answer is cut.
        let doubts =
            result.findings.iter().filter(|found| found.verdict() != TaskVerdict::Pass).map(|found| &*found.text);
        let text = Vec::from_iter(doubts.chain([&*result.answer])).join("\n");
        self.report(ReportRunRequest { outcome: view::upshot(result), text, failed, notice: false });
    }

    pub fn give_notice(&mut self, outcome: &str, text: &str) {
        self.report(ReportRunRequest {
            outcome: outcome.to_owned(),
            text: text.to_owned(),
            failed: true,
            notice: true,
        });
    }

    fn report(&mut self, report: ReportRunRequest) {
        self.unreported.retain(|earlier| earlier.notice != report.notice);
        self.unreported.push(report);
    }

    pub fn know(&mut self, messages: impl Iterator<Item = String>) {
        let new = Vec::from_iter(messages.filter(|hash| !self.known_messages.contains(hash)));
        self.known_messages.extend(new);
        self.known_messages.drain(..self.known_messages.len().saturating_sub(MAX_KNOWN_MESSAGES));
    }

    /// Either the clock is wrong now or it was then. To guess could repeat a run, so the owner is told.
    pub fn is_ahead_of_clock(&self, now: Timestamp) -> Option<Hold> {
        let why = "the clock is behind the time of its last run (set it, or add the schedule again)".to_owned();
        (self.handled_until.duration_since(now) > DAY).then_some(Hold { until: self.handled_until, why })
    }
}
