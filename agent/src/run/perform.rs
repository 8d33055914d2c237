//! One step: record the intent, clear it with people, call the tool, record what came of it.

use std::hash::{DefaultHasher, Hash, Hasher};

use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::{Checkpoint, Element, Screen, State};
use phoned_proto::{NEEDS_UNLOCK, Named, Reason, Result};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::conversation::{Kind, Observation};
use super::ending::{EndReason, is_fatal};
use super::owner::POLL;
use super::runner::Runner;
use super::shown::{describe, hides_unknown_text, without_password, without_passwords};
use super::surprise;
use crate::config::Mode;
use crate::event::{Candidate, Choice, Event, Step, StepResult};
use crate::operator::OperatorQuestion;
use crate::record::screen_after;
use crate::screen;
use crate::tools::{Effect, PLAN, Tool, ToolOutput, steps};
use crate::usage::Usage;

pub struct ToolCall {
    /// An error if there is no such tool for this caller.
    pub tool: Result<&'static Tool>,
    pub name: String,
    pub arguments: Value,
    pub thought: String,
    /// The id that its result must have.
    pub call_id: Option<String>,
    pub usage: Usage,
}

impl ToolCall {
    /// A call that no model made.
    pub fn scripted(name: &str, arguments: Value) -> Self {
        let (tool, name) = (Tool::named(name), name.to_owned());
        Self { tool, name, arguments, thought: String::new(), call_id: None, usage: Usage::default() }
    }
}

pub struct PerformedStep {
    /// As in [`Step::verdict`].
    pub verdict: String,
    pub capsule: String,
    pub changed: bool,
    /// Someone said something, which only a model can act on.
    pub was_spoken_to: bool,
    /// Why a call that was chosen together with this one should not follow it.
    pub surprise: Option<&'static str>,
    /// Equal for two steps with the same call and the same result.
    pub fingerprint: u64,
}

struct CallResult {
    verdict: String,
    output: ToolOutput,
    ending: Option<EndReason>,
}

impl CallResult {
    fn new(verdict: &str, output: ToolOutput) -> Self {
        Self { verdict: verdict.to_owned(), output, ending: None }
    }

    fn ending(error: phoned_proto::Error) -> Self {
        let refused = Self::new(error.reason_name(), ToolOutput::of_error(&error));
        Self { ending: Some(error.into()), ..refused }
    }
}

impl Runner {
    pub async fn perform(&mut self, call: ToolCall) -> Result<PerformedStep, EndReason> {
        let checked = call.tool.and_then(|tool| Ok((tool, tool.conform(&call.arguments)?)));
        // In steps that cannot be read, a password cannot be told from the rest.
        let is_steps = Tool::named(&call.name).is_ok_and(|tool| tool.name == steps::NAME);
        let unread = if is_steps { &Value::Null } else { &call.arguments };
        let (name, arguments) = checked.as_ref().map_or((&*call.name, unread), |(tool, given)| (tool.name, given));
        let mut choice = self.choice(name, arguments, &call.thought, &[]);
        let step = self.begin_step(&choice)?;

        let CallResult { verdict, mut output, mut ending } = match &checked {
            Ok((tool, arguments)) => self.attempt(tool, arguments, &choice).await?,
            Err(error) => CallResult::new(error.reason_name(), ToolOutput::of_error(error)),
        };
        if !output.steps_done.is_empty() {
            choice = self.choice(name, arguments, &call.thought, &output.steps_done);
        }
        ending = ending.or(output.end.map(|outcome| EndReason::new(outcome, &output.text)));
        let (capsule, checkpoint) = (output.capsule(), output.checkpoint());
        let surprise = match checked.as_ref().ok().filter(|_| verdict == Step::ALLOWED) {
            Some((tool, arguments)) => surprise::of(tool, arguments, self.last_known_screen(), &output),
            None => Some("the call before it did not succeed"),
        };
        let mut hasher = DefaultHasher::new();
        let result = output.screen.as_ref().map(screen::fingerprint).ok_or((&output.text, &output.png));
        (describe(&choice.tool, &choice.arguments, self.screen(), usize::MAX), &verdict, result).hash(&mut hasher);
        // Such a step is like no other.
        output.may_have_changed_unseen(self.screen()).then_some(step).hash(&mut hasher);

        if !self.is_setting_up {
            self.context.results.lock().insert(step, output.text.clone());
            self.shown_refs.extend(output.refs());
            self.has_plain_picture |= output.png.is_some();
            let thought = Some(&choice.thought).filter(|thought| !thought.is_empty());
            let thought = thought.map(|thought| format!(" (you thought: {})", one_line(&clipped(thought, 100))));
            self.conversation.add(Observation {
                heading: format!("{step}. {}", if output.is_note { &choice.tool } else { &choice.summary }),
                text: output.text.clone(),
                capsule: format!("{capsule}{}", thought.unwrap_or_default()),
                png: output.png.take(),
                kind: match (output.is_note, &output.screen) {
                    (true, _) if choice.tool == PLAN => Kind::Plan,
                    (true, _) => Kind::Note,
                    (_, Some(_)) => Kind::Screen,
                    _ => Kind::Other,
                },
                call_id: call.call_id,
            });
        }
        let ToolOutput { text, screen, found, target, point, steps_done, changed, words, .. } = output;
        let outcome = StepResult { text, capsule: capsule.clone(), screen, found, target, point, steps_done, changed };
        self.end_step(Step { step, choice, verdict: verdict.clone(), outcome, usage: call.usage, ..Step::default() })?;
        self.hear(words)?;
        if let Some(ending) = ending {
            return Err(ending);
        }
        if !self.is_setting_up {
            self.meet_checkpoint(checkpoint).await?;
        }
        let was_spoken_to = std::mem::take(&mut self.has_news);
        Ok(PerformedStep {
            verdict,
            capsule,
            changed: changed == Some(true),
            was_spoken_to,
            surprise: was_spoken_to.then_some("someone has spoken; decide again").or(surprise),
            fingerprint: hasher.finish(),
        })
    }

    fn choice(&self, name: &str, given: &Value, thought: &str, steps_done: &[Option<Element>]) -> Choice {
        let arguments = match name {
            steps::NAME => without_passwords(given, self.last_known_screen(), steps_done),
            _ => without_password(name, given, self.last_known_screen()),
        };
        let thought = if arguments == *given { self.recordable(thought.to_owned()) } else { String::new() };
        Choice { tool: name.to_owned(), summary: describe(name, &arguments, self.screen(), 60), arguments, thought }
    }

    pub fn last_known_screen(&self) -> Option<&Screen> {
        self.screen().or(self.earlier_screen.as_ref())
    }

    /// A model's prose may spell out the password that it is about to type.
    pub fn recordable(&self, prose: String) -> String {
        let has_password_field = self
            .last_known_screen()
            .into_iter()
            .flat_map(|screen| &screen.elements)
            .any(|field| screen::has(field, State::Password));
        if has_password_field { String::new() } else { prose }
    }

    pub fn begin_step(&mut self, choice: &Choice) -> Result<u32> {
        (self.steps, self.stalls) = (self.steps + u32::from(!self.is_setting_up), 0);
        let step = self.earlier_steps.saturating_add(self.steps);
        self.emit(Event::Intent { step, choice: choice.clone() })?;
        Ok(step)
    }

    pub fn end_step(&mut self, mut step: Step) -> Result<()> {
        let controls = self.screen.iter().flat_map(|screen| &screen.elements).filter(|element| element.r#ref != 0);
        step.candidates =
            controls.map(|control| Candidate { r#ref: control.r#ref, name: screen::name(control) }).collect();
        let after = screen_after(&step, self.screen()).cloned();
        self.earlier_screen = std::mem::replace(&mut self.screen, after).or(self.earlier_screen.take());
        self.emit(Event::Step(Box::new(step)))
    }

    async fn attempt(&mut self, tool: &Tool, arguments: &Value, choice: &Choice) -> Result<CallResult, EndReason> {
        let mut needs_yes = tool.effect == Effect::Act && self.settings.mode() == Mode::Ask;
        // What is typed stays off the banner, which anyone near the phone can read.
        let may_have_text = ["type", "set", "reply_notification", steps::NAME].contains(&tool.name);
        let doing = if tool.effect == Effect::Act && !may_have_text { &choice.summary } else { tool.name };
        if needs_yes && tool.name == steps::NAME && hides_unknown_text(arguments, self.last_known_screen()) {
            let text = "[not run: a person confirms each change here, and must see what is typed where; type in a call of its own]";
            return Ok(CallResult::new(Step::DECLINED, ToolOutput::text(text)));
        }
        let (mut may_repeat_point, mut locked_since) = (self.has_plain_picture, None);
        loop {
            // The call was chosen before the owner paused or spoke, so it may no longer be what they want.
            let (was_paused, words) = match self.check_in(doing).await {
                Ok(news) => news,
                Err(error) => return Ok(self.refusal(error, false).await),
            };
            if was_paused || !words.is_empty() || self.has_news {
                let why = if was_paused { "paused the phone" } else { "has spoken" };
                let output =
                    ToolOutput { words, ..ToolOutput::text(format!("[not run: the owner {why}; decide again]")) };
                return Ok(CallResult::new(Step::NOT_RUN, self.with_screen(output).await));
            }
            if self.context.leaves_screen && !tool.is_off_screen {
                if let Err(error) = self.take_screen().await {
                    return Ok(CallResult::ending(error));
                }
                if tool.is_input() {
                    let output = ToolOutput::text("[not run: you had not seen the screen; decide again]");
                    return Ok(CallResult::new(Step::NOT_RUN, self.with_screen(output).await));
                }
                continue;
            }
            if let Err(error) = self.heed().await {
                return Ok(self.refusal(error, false).await);
            }
            if std::mem::take(&mut needs_yes) {
                let declined = self.confirm(describe(tool.name, &choice.arguments, self.screen(), usize::MAX)).await?;
                match (declined, self.screen_after_question().await?) {
                    (None, None) => continue,
                    (Some(declined), now) => return Ok(CallResult::new(Step::DECLINED, followed_by(declined, now))),
                    (None, now) => {
                        let output =
                            ToolOutput::text("[not run: it was confirmed for a screen that has gone; decide again]");
                        return Ok(CallResult::new(Step::NOT_RUN, followed_by(output, now)));
                    }
                }
            }
            let since = Instant::now();
            let budget = self.budget;
            let called = self.call_through_stalls(tool, arguments);
            let mut result = if tool.effect == Effect::Ask { called.await } else { budget.in_time(called).await? };
            if tool.effect == Effect::Ask {
                self.budget.exclude_wait(since);
                if !result.as_ref().is_err_and(is_fatal) {
                    let now = self.screen_after_question().await?;
                    result = result.map(|output| followed_by(output, now));
                }
            }
            match result {
                Ok(output) => return Ok(CallResult::new(Step::ALLOWED, output)),
                Err(error) if error.reason == Reason::LeaseRequired && self.context.leaves_screen => {
                    if let Err(error) = self.take_screen().await {
                        return Ok(CallResult::ending(error));
                    }
                }
                Err(error)
                    if (error.facts.contains_key(NEEDS_UNLOCK) || self.is_locked_out(&error))
                        && !error.sent_input() =>
                {
                    let since = *locked_since.get_or_insert_with(|| {
                        self.notice(format!("waiting: {error}"));
                        Instant::now()
                    });
                    if let Err(error) = self.wait_for_unlock(error, since).await {
                        return Ok(CallResult::ending(error));
                    }
                    if tool.is_input() {
                        let output = ToolOutput::text("[not run: the phone was locked meanwhile; decide again]");
                        return Ok(CallResult::new(Step::NOT_RUN, self.with_screen(output).await));
                    }
                }
                // Nothing was sent, and the owner's finger or Pause will lift.
                Err(error) if matches!(error.reason, Reason::Paused | Reason::OwnerActive) && !error.sent_input() => {
                    sleep(POLL).await;
                }
                // On such a screen a screenshot shows the app in the banner's place, so it is the app that was meant.
                Err(error) if error.facts.contains_key("banner_moved") && !error.sent_input() && may_repeat_point => {
                    may_repeat_point = false;
                    self.notice("the banner was over that point, and has moved aside");
                }
                Err(error) => return Ok(self.refusal(error, tool.drives() || tool.name == "wait").await),
            }
        }
    }

    /// `None` for a yes.
    async fn confirm(&mut self, action: String) -> Result<Option<ToolOutput>> {
        let since = Instant::now();
        let mut words = loop {
            match self.context.ask(OperatorQuestion::Confirm(action.clone())).await {
                // What they said before the question is no answer to it.
                Err(error) if error.reason == Reason::OwnerSpoke => return Ok(Some(ToolOutput::of_error(&error))),
                Err(error) => self.outlast(error).await?,
                Ok(words) => break words,
            }
        };
        self.budget.exclude_wait(since);
        let is = |text: &str, answers: &[&str]| answers.contains(&screen::folded(text).trim_end_matches(['.', '!']));
        if !words.is_empty() && words.iter().all(|said| is(&said.text, &["y", "yes", "ok"])) {
            return Ok(None);
        }
        let text = if words.is_empty() { "[not run: nobody confirmed it]" } else { "[not run: it was declined]" };
        // Anything but a plain no tells the model what to do instead.
        words.retain(|said| !is(&said.text, &["", "n", "no"]));
        Ok(Some(ToolOutput { words, ..ToolOutput::text(text) }))
    }

    /// Gets the phone back after a question, and gives the screen if another agent has changed it meanwhile.
    async fn screen_after_question(&mut self) -> Result<Option<ToolOutput>> {
        if !self.take_phone_back().await? {
            return Ok(None);
        }
        let mut read = self.context.look().await.unwrap_or_else(|error| ToolOutput::of_error(&error));
        // Where only a picture shows what is there, the same text says nothing.
        let went_by_picture = std::mem::take(&mut self.has_plain_picture);
        if read.screen.as_ref().is_some_and(|screen| !screen.unreadable && !went_by_picture)
            && read.screen.as_ref().map(screen::fingerprint) == self.screen().map(screen::fingerprint)
        {
            return self.hear(read.words).map(|()| None);
        }
        // Calls that were chosen along with the question were chosen for the old screen.
        self.has_news = true;
        read.text = format!("[another agent had the phone meanwhile, and the screen is now this]\n{}", read.text);
        Ok(Some(read))
    }

    async fn refusal(&self, error: phoned_proto::Error, wants_screen: bool) -> CallResult {
        if is_fatal(&error) {
            return CallResult::ending(error);
        }
        let mut output = ToolOutput::of_error(&error);
        output.checkpoint =
            error.facts.get("checkpoint").and_then(|name| Checkpoint::from_name(name)).unwrap_or_default();
        let was_too_late = error.reason == Reason::OwnerSpoke && !error.sent_input();
        let verdict = if was_too_late { Step::NOT_RUN } else { error.reason_name() };
        CallResult::new(verdict, if wants_screen { self.with_screen(output).await } else { output })
    }

    /// Saves the model the turn that it would spend looking.
    async fn with_screen(&self, output: ToolOutput) -> ToolOutput {
        followed_by(output, self.context.look().await.ok())
    }
}

fn followed_by(mut output: ToolOutput, read: Option<ToolOutput>) -> ToolOutput {
    if let Some(read) = read {
        output.text = format!("{}\n{}", output.text, read.text);
        output.screen = read.screen;
        output.words.extend(read.words);
    }
    output
}
