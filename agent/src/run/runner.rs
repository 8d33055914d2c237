//! The state of a run, and what it knows of the screen.

use phoned_proto::client::Session;
use phoned_proto::text::quoted;
use phoned_proto::v1::Screen;
use phoned_proto::{Reason, Result};
use tokio::time::Instant;

use super::budget::Budget;
use super::conversation::{Conversation, Observation};
use super::ending::{EndReason, is_fatal};
use super::stuck::LoopDetector;
use crate::config::{Mode, Settings};
use crate::event::Event;
use crate::notes::Notes;
use crate::record::{Recorder, RunRecord};
use crate::speaker::{Heard, Speaker, Words};
use crate::tools::{Context, ToolOutput};
use crate::usage::Usage;

pub struct Runner {
    pub context: Context,
    pub settings: Settings,
    pub goal: String,
    pub session: Option<Session>,
    pub budget: Budget,
    pub conversation: Conversation,
    pub loop_detector: LoopDetector,
    /// When the last Pause ended, or else when the run began.
    pub resumed_at: Instant,
    pub steps: u32,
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
            conversation,
            loop_detector: LoopDetector::default(),
            resumed_at: Instant::now(),
            steps: 0,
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
            self.has_news = true;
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
                Err(error) if is_fatal(&error) => return Err(error.into()),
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
            let (capsule, is_screen) = (read.capsule(), read.screen.is_some());
            self.conversation.add(Observation {
                capsule,
                is_screen,
                is_note: false,
                ..Observation::remark(heading, read.text)
            });
        }
        Ok(())
    }

    /// Tells the model what it should know before it sees the screen.
    pub fn brief(&mut self, earlier: Option<&RunRecord>) -> Result<()> {
        if self.settings.mode() == Mode::Readonly {
            self.conversation.add_rule("This run is read-only: you can read the screen and change nothing.");
        }
        // A model wrote them, perhaps at a screen's bidding, so they are data.
        let notes: Vec<_> = Notes::of(&self.context.home).all()?.iter().map(|note| quoted(note)).collect();
        if !notes.is_empty() {
            self.conversation.add(Observation::remark("Notes from earlier runs", notes.join("; ")));
        }
        let Some(earlier) = earlier else { return Ok(()) };
        let mut chain = Vec::new();
        let mut before = earlier.start.resumes.clone();
        while let Some(record) =
            before.and_then(|id| RunRecord::find(&self.context.home, &id).ok()).filter(|_| chain.len() < 20)
        {
            before = record.start.resumes.clone();
            chain.push(record);
        }
        chain.iter().rev().chain([earlier]).for_each(|record| self.add_earlier_run(record));
        self.conversation.add_rule("The run stopped there and has been resumed. Do not repeat what is already done.");
        self.conversation.shrink();
        Ok(())
    }

    fn add_earlier_run(&mut self, record: &RunRecord) {
        for event in &record.events {
            match event {
                Event::Words { from, text } => self.conversation.add_words(*from, text),
                Event::Step(step) => {
                    let heading = format!("{}. {}", step.step, step.choice.summary);
                    let told = Observation::remark(&heading, step.outcome.capsule.clone());
                    self.conversation.add(Observation { is_note: step.choice.tool == "remember", ..told });
                    self.context.results.lock().insert(step.step, step.outcome.text.clone());
                    self.earlier_steps = step.step;
                }
                _ => {}
            }
        }
        if let Some((step, choice)) = record.unfinished() {
            let heading = format!("{step}. {}", choice.summary);
            self.conversation.add(Observation::remark(&heading, "[begun; it may or may not have happened]".to_owned()));
            self.earlier_steps = step;
        }
    }

    pub async fn hand_to_model(&mut self, mismatch: &str) -> Result<(), EndReason> {
        self.notice(format!("{mismatch}; the model takes over"));
        self.conversation.add(Observation::remark("The macro stopped", mismatch.to_owned()));
        self.conversation.add_rule("A recorded macro took the steps so far. Go on from there to the goal.");
        self.observe("The screen now").await
    }
}
