//! Carries out one task, from taking the phone to closing the record. It knows nothing of terminals.
//!
//! Invariants: however a run ends, the phone is given back and the record gets its end and its verdict; and every
//! call, a model's or a macro's, goes through [`Runner::perform`].

mod background;
mod briefing;
mod budget;
mod conversation;
mod ending;
mod model_loop;
mod owner;
mod perform;
mod prompt;
mod replay;
mod request;
mod runner;
mod shown;
mod shrunk;
mod stall;
mod stuck;
mod surprise;
mod turn;
mod waits;

use std::sync::Arc;
use std::time::Duration;

pub use background::BRIEFING as BACKGROUND_BRIEFING;
use ending::EndReason;
use phoned_proto::client::Client;
use phoned_proto::v1::{AcquireLeaseRequest, Notification};
use phoned_proto::{Error, Home, Result};
use runner::Runner;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::config::{Mode, Settings};
use crate::event::{End, Event, Start};
use crate::macros::MacroStep;
use crate::model::Model;
use crate::operator::Operator;
use crate::outcome::RunOutcome;
use crate::record::{self, Recorder, RunRecord};
use crate::task::TaskSpec;
use crate::tools::{Context, Toolbox, mask_secrets};

/// For each of the last calls to a daemon that may be the reason why the run is ending.
const PARTING_DEADLINE: Duration = Duration::from_secs(10);

pub struct Job {
    /// From [`record::new_id`].
    pub id: String,
    pub task: TaskSpec,
    pub settings: Settings,
    /// A macro's steps. If there is a model too, the model takes over where the steps stop matching.
    pub steps: Option<Vec<MacroStep>>,
    pub model: Option<Model>,
    /// An earlier run, whose steps the model is told of.
    pub resumes: Option<RunRecord>,
    /// For a delegated task, the name of the agent that started it.
    pub started_by: Option<String>,
    /// Set if a schedule started it, with the notifications that set it off.
    pub causes: Option<Vec<Notification>>,
}

impl Job {
    /// With neither steps nor a model.
    pub fn new(task: TaskSpec, settings: Settings) -> Self {
        let (steps, model, resumes, started_by, causes) = Default::default();
        Self { id: record::new_id(), task, settings, steps, model, resumes, started_by, causes }
    }

    pub fn with_model(task: TaskSpec, settings: Settings) -> Result<Self> {
        Ok(Self { model: Some(Model::new(&settings)?), ..Self::new(task, settings) })
    }

    /// Finds what is wrong with the job before anything is asked of the phone.
    pub fn validate(&self) -> Result<()> {
        self.task.validate()?;
        self.toolbox()?;
        if self.settings.mode() != Mode::Readonly {
            return Ok(());
        }
        if self.task.background {
            let message = "a read-only run cannot launch an app, so a background display would stay empty";
            return Err(Error::invalid(message, "use --mode auto or --mode ask"));
        }
        if self.steps.is_some() || !self.task.setup.is_empty() {
            return Err(Error::invalid("a read-only run cannot replay steps", "use --mode auto or --mode ask"));
        }
        if !self.task.allow.is_empty() || !self.task.apps.is_empty() {
            let message = "--allow and --app are for driving, and a read-only run does not drive";
            return Err(Error::invalid(message, "leave them out; a token can limit which apps are read"));
        }
        Ok(())
    }

    fn toolbox(&self) -> Result<Toolbox> {
        Toolbox::new(&self.settings.packs, self.settings.mode() == Mode::Readonly)
    }

    /// Acts with `client`'s token and name. An error means that there is no record; any other failure is an outcome.
    pub async fn run(
        mut self,
        client: Client,
        home: Home,
        operator: Arc<dyn Operator>,
        stop: CancellationToken,
    ) -> Result<RunRecord> {
        self.validate()?;
        // The record must say where the run worked, or a resumed one would take the owner's screen.
        if !self.task.background && self.started_by.is_none() && self.settings.mode() != Mode::Readonly {
            self.task.background = background::is_locked_by(&client).await;
        }
        let client = if self.task.background { client.in_background() } else { client };
        self.mask_secrets(&client).await?;
        let began = Instant::now();
        let recorder = Recorder::create(&home, &self.id)?;
        let path = recorder.path.clone();
        let mut context = Context::new(client, home, operator, self.toolbox()?);
        (context.asks_on_banner, context.is_task) = (self.settings.asks_on_banner(), self.started_by.is_some());
        let mut runner = Runner::new(context, recorder, self.settings.clone(), &self.task.goal);
        runner.emit(Event::Start(Box::new(self.start())))?;

        let mut ending = tokio::select! {
            biased;
            () = stop.cancelled() => EndReason::new(RunOutcome::Interrupted, "the run was interrupted")
                .hint(format!("`phone-agent run --resume {}` goes on from here", self.id)),
            ended = self.work(&mut runner) => ended.unwrap_or_else(|ending| ending),
        };
        if !matches!(
            ending.outcome,
            RunOutcome::Interrupted | RunOutcome::Error | RunOutcome::Stopped | RunOutcome::Unavailable
        ) {
            // The checks judge the screen as it is, which may not be as the model last saw it.
            let _ = timeout(PARTING_DEADLINE, runner.refresh()).await;
        }
        let is_at_checkpoint = runner.screen().is_some_and(|screen| screen.checkpoint != 0);
        if ending.outcome == RunOutcome::Done && is_at_checkpoint && self.settings.mode() != Mode::Readonly {
            ending.outcome = RunOutcome::HumanRequired;
        }
        // On the phone the terminal is hidden, so the banner is where the owner learns that they are needed.
        let reason = if ending.outcome == RunOutcome::HumanRequired { ending.answer.as_str() } else { "" };
        let _ = timeout(PARTING_DEADLINE, runner.release(reason)).await;

        runner.used.add(self.model.as_mut().map(Model::take_usage).unwrap_or_default());
        let EndReason { outcome, answer, hint, .. } = ending;
        let (steps, usage, seconds) = (runner.steps, runner.used, began.elapsed().as_secs_f64());
        let uncounted = self.model.as_ref().map(Model::unreported_usage).filter(|it| it.tokens() > 0);
        runner.emit(Event::End(End {
            outcome,
            answer,
            hint,
            steps,
            turns: runner.turns,
            usage,
            uncounted,
            seconds,
        }))?;
        runner.emit(Event::Verdict(record::judge(&self.task.checks, &RunRecord::events_with_earlier_runs(&path)?)))?;
        drop(runner);
        RunRecord::open(&path)
    }

    /// A stored secret that was spelt out goes on as its placeholder, so neither the record nor the model gets it.
    async fn mask_secrets(&mut self, client: &Client) -> Result<()> {
        let TaskSpec { goal, checks, .. } = &mut self.task;
        mask_secrets(client, [goal].into_iter().chain(checks.lists().into_iter().flatten()).collect()).await
    }

    async fn work(&mut self, runner: &mut Runner) -> Result<EndReason, EndReason> {
        if let Some(model) = self.model.as_ref().filter(|model| !model.has_known_cost()) {
            runner.notice(format!("the price of {} is not known, {}", model.name(), runner.budget.without_cost()));
        }
        if self.causes.is_some() {
            runner.wait_until_welcome().await?;
        }
        let started_by = self.started_by.clone().unwrap_or_default();
        let request = AcquireLeaseRequest { started_by, ..self.task.lease_request()? };
        runner.context.allow.clone_from(&request.allow);
        runner.deferred_lease = (self.settings.mode() != Mode::Readonly).then_some(request);
        // What a schedule starts may never need the screen, and the phone may be in its owner's hand or pocket.
        runner.context.leaves_screen = self.causes.is_some() && self.steps.is_none() && self.task.setup.is_empty();
        if !runner.context.leaves_screen {
            runner.take_screen().await?;
        }
        replay::set_up(runner, &self.task.setup).await?;
        if self.model.is_some() {
            runner.brief(&self.task.apps, self.resumes.as_ref()).await?;
            self.causes.iter().try_for_each(|causes| runner.brief_on_schedule(causes))?;
        }
        runner.observe("The screen at the start").await?;
        if let Some(steps) = &self.steps {
            match replay::replay(runner, steps).await {
                Err(ending) if ending.outcome == RunOutcome::Mismatch && self.model.is_some() => {
                    runner.hand_to_model(&ending.answer).await?;
                }
                replayed => return replayed,
            }
        }
        let Some(model) = &mut self.model else {
            return Err(Error::invalid("there is neither a model nor a macro", "name one of them").into());
        };
        loop {
            match runner.follow_model(model).await {
                Err(ending) => runner.replace_lost_display(ending).await?,
                ended => return ended,
            }
        }
    }

    fn start(&self) -> Start {
        Start {
            version: crate::files::VERSION,
            id: self.id.clone(),
            time: record::timestamp(),
            goal: self.task.goal.clone(),
            model: self.model.as_ref().map(Model::name).unwrap_or_default().to_owned(),
            mode: self.settings.mode(),
            allow: self.task.allow.clone(),
            apps: self.task.apps.clone(),
            checks: self.task.checks.clone(),
            resumes: self.resumes.as_ref().map(|record| record.start.id.clone()),
            background: self.task.background,
        }
    }
}
