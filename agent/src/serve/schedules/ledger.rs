//! What is stored of one schedule: its plan, how far it has got, and what it has used. Pure.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use phoned_proto::v1::schedule_plan::When;
use phoned_proto::v1::{MissedRuns, SchedulePlan, ScheduledRun, TaskResult};
use phoned_proto::{Error, Result};
use serde::{Deserialize, Serialize};

use super::timing::{self, Timing};
use crate::files;

const RUNS_PER_HOUR: u32 = 12;
const MAX_RUNS_PER_HOUR: u32 = 60;
const COST_PER_DAY: f64 = 2.0;
const TOKENS_PER_DAY: u32 = 2_000_000;
/// Half a minute short, so that a line with just as many runs as the limit is not held up by how late each began.
const HOUR: SignedDuration = SignedDuration::from_secs(3570);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// How many of a line's times are looked at to see how often it runs.
const SAMPLED_TIMES: usize = 200;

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
        if left.cost <= 0.0 {
            let why = format!("it has used its ${} for 24 hours", plan.max_cost_per_day());
            Err(hold(self.within(now, DAY).find(|used| used.cost > 0.0), DAY, why))
        } else if left.tokens == 0 {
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
            (used.tokens, used.cost) = (result.tokens, result.cost.unwrap_or_default());
        }
    }

    /// A clock that was far ahead for a while must not put every later run off until then.
    pub fn forget_the_future(&mut self, now: Timestamp) {
        let is_far_ahead = |time: Timestamp| time.duration_since(now) > DAY;
        // A single time that has been run stays so.
        if is_far_ahead(self.handled_until) && !matches!(self.plan.when, Some(When::At(_))) {
            self.handled_until = now;
        }
        self.heard_until = self.heard_until.map(|time| if is_far_ahead(time) { now } else { time });
        self.recent.iter_mut().filter(|used| is_far_ahead(used.time)).for_each(|used| used.time = now);
    }
}
