//! The state of a run, and what it knows of the screen.

use std::collections::HashSet;

use phoned_proto::client::Session;
use phoned_proto::v1::{AcquireLeaseRequest, Screen};
use phoned_proto::{Reason, Result};
use tokio::time::Instant;

use super::budget::Budget;
use super::conversation::{Conversation, Kind, Observation};
use super::ending::{EndReason, is_fatal};
use super::stuck::LoopDetector;
use crate::config::Settings;
use crate::event::Event;
use crate::record::Recorder;
use crate::speaker::{Heard, Speaker, Words};
use crate::tools::{Context, ToolOutput};
use crate::usage::Usage;

pub struct Runner {
    pub context: Context,
    pub settings: Settings,
    pub goal: String,
    pub session: Option<Session>,
    /// What it will ask for when a tool first needs the screen.
    pub deferred_lease: Option<AcquireLeaseRequest>,
    pub budget: Budget,
    pub conversation: Conversation,
    pub loop_detector: LoopDetector,
    /// When the last Pause ended, or else when the run began.
    pub resumed_at: Instant,
    pub steps: u32,
    /// The model's replies, each of which may be several steps.
    pub turns: u32,
    /// How often the daemon has gone silent in this step.
    pub stalls: u32,
    /// How often a background display was lost, and another asked for.
    pub new_displays: u32,
    /// The model has been sent back once to check its goal.
    pub has_checked: bool,
    /// How many of the latest turns in a row did nothing but plan.
    pub planning_turns: u32,
    /// A screenshot has been taken since the owner last spoke or paused, so their controls are not in the latest one.
    pub has_plain_picture: bool,
    /// What the phone's clock said, and when.
    pub clock: Option<(jiff::civil::DateTime, Instant)>,
    /// Of every control that a result has had.
    pub shown_refs: HashSet<u32>,
    /// The last step of the run that this one resumes, from which the numbers go on.
    pub earlier_steps: u32,
    pub used: Usage,
    /// Someone has spoken since the model, or the macro, last had the chance to hear.
    pub has_news: bool,
    pub heard: Heard,
    /// The newest Talk message that the daemon knows this run to have heeded.
    pub heeded: u64,
    /// A task's setup is running, whose steps are neither the model's work nor evidence.
    pub is_setting_up: bool,
    pub screen: Option<Screen>,
    /// The screen before a step that returned none. It may be out of date, but still tells where a password may go.
    pub earlier_screen: Option<Screen>,
    pub recorder: Recorder,
}

impl Runner {
    pub fn new(context: Context, recorder: Recorder, settings: Settings, goal: &str) -> Self {
        let mut conversation = Conversation::default();
        conversation.add_words(Speaker::Operator, goal);
        Self {
            budget: Budget::new(&settings),
            context,
            settings,
            goal: goal.to_owned(),
            session: None,
            deferred_lease: None,
            conversation,
            loop_detector: LoopDetector::default(),
            resumed_at: Instant::now(),
            steps: 0,
            turns: 0,
            stalls: 0,
            new_displays: 0,
            has_checked: false,
            planning_turns: 0,
            has_plain_picture: false,
            clock: None,
            shown_refs: HashSet::new(),
            earlier_steps: 0,
            used: Usage::default(),
            has_news: false,
            heard: Heard::default(),
            heeded: 0,
            is_setting_up: false,
            screen: None,
            earlier_screen: None,
            recorder,
        }
    }

    /// As last read. `None` if that failed.
    pub fn screen(&self) -> Option<&Screen> {
        self.screen.as_ref()
    }

    pub fn emit(&self, event: Event) -> Result<()> {
        let event = match event {
            Event::Intent { choice, .. } if self.is_setting_up => {
                Event::Notice { text: format!("setup: {}", choice.summary) }
            }
            Event::Step(_) | Event::Seen { .. } if self.is_setting_up => return Ok(()),
            event => event,
        };
        self.recorder.write(&event)?;
        self.context.operator.show(&event);
        Ok(())
    }

    /// A record that cannot be written stops the run at its next intent, before any action.
    pub fn notice(&self, text: impl Into<String>) {
        let _ = self.emit(Event::Notice { text: text.into() });
    }

    pub fn hear(&mut self, words: Vec<Words>) -> Result<()> {
        for Words { from, text, .. } in self.heard.only_new(words) {
            self.conversation.add_words(from, &text);
            self.loop_detector.forget();
            (self.has_news, self.has_plain_picture) = (true, false);
            self.emit(Event::Words { from, text })?;
        }
        Ok(())
    }

    /// Reads the screen for the record. A screen that cannot be read is a result too, which the model can act on.
    pub async fn refresh(&mut self) -> Result<ToolOutput, EndReason> {
        let mut read = loop {
            match self.context.look().await {
                Err(error) if error.reason == Reason::Paused => {
                    let (_, said) = self.check_in("").await?;
                    self.hear(said)?;
                }
                Err(error) if self.is_locked_out(&error) => {
                    self.notice(format!("waiting: {error}"));
                    self.wait_for_unlock(error, Instant::now()).await?;
                }
                Err(error) if is_fatal(&error) => self.outlast(error).await?,
                read => break read.unwrap_or_else(|error| ToolOutput::of_error(&error)),
            }
        };
        if let Some(screen) = read.screen.as_ref().filter(|screen| self.screen.as_ref() != Some(screen)) {
            self.emit(Event::Seen { screen: Box::new(screen.clone()) })?;
        }
        self.screen = read.screen.clone();
        self.hear(std::mem::take(&mut read.words))?;
        Ok(read)
    }

    /// Reads the screen for the model too.
    pub async fn observe(&mut self, heading: &str) -> Result<(), EndReason> {
        let read = self.refresh().await?;
        let read = if self.is_setting_up { read } else { self.context.brief(read) };
        if !self.is_setting_up {
            self.shown_refs.extend(read.refs());
            let (capsule, kind) = (read.capsule(), if read.screen.is_some() { Kind::Screen } else { Kind::Other });
            self.conversation.add(Observation { capsule, kind, ..Observation::remark(heading, read.text) });
        }
        Ok(())
    }

    pub async fn hand_to_model(&mut self, mismatch: &str) -> Result<(), EndReason> {
        self.notice(format!("{mismatch}; the model takes over"));
        self.conversation.add(Observation::remark("The macro stopped", mismatch.to_owned()));
        self.conversation.add_rule("A recorded macro took the steps so far. Go on from there to the goal.");
        self.observe("The screen now").await
    }
}
