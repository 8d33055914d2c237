//! One step: record the intent, clear it with people, call the tool, record what came of it.

use std::hash::{DefaultHasher, Hash, Hasher};

use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{Checkpoint, Element, Role, Screen, State};
use phoned_proto::{Named, Reason, Result};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::conversation::Observation;
use super::ending::{EndReason, is_fatal};
use super::owner::POLL;
use super::runner::Runner;
use crate::config::Mode;
use crate::event::{Candidate, Choice, Event, HIDDEN, Step, StepResult};
use crate::model::AssistantMessage;
use crate::operator::OperatorQuestion;
use crate::record::screen_after;
use crate::screen;
use crate::tools::{Effect, Tool, ToolOutput};
use crate::usage::Usage;

pub struct ToolCall {
    /// An error if there is no such tool for this caller.
    pub tool: Result<&'static Tool>,
    pub name: String,
    pub arguments: Value,
    pub thought: String,
    pub said: Option<AssistantMessage>,
    pub usage: Usage,
}

impl ToolCall {
    /// A call that no model made.
    pub fn scripted(name: &str, arguments: Value) -> Self {
        let (tool, name) = (Tool::named(name), name.to_owned());
        Self { tool, name, arguments, thought: String::new(), said: None, usage: Usage::default() }
    }
}

pub struct PerformedStep {
    /// As in [`Step::verdict`].
    pub verdict: String,
    pub capsule: String,
    pub changed: bool,
    /// Someone said something, which only a model can act on.
    pub was_spoken_to: bool,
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
}

impl Runner {
    pub async fn perform(&mut self, call: ToolCall) -> Result<PerformedStep, EndReason> {
        let checked = call.tool.and_then(|tool| Ok((tool, tool.conform(&call.arguments)?)));
        let (name, arguments) =
            checked.as_ref().map_or((&*call.name, &call.arguments), |(tool, given)| (tool.name, given));
        let arguments = without_password(name, arguments, self.last_known_screen());
        let summary = describe(name, &arguments, self.screen(), 60);
        let choice = Choice { tool: name.to_owned(), arguments, summary, thought: self.recordable(call.thought) };
        let step = self.begin_step(&choice)?;

        let CallResult { verdict, mut output, mut ending } = match checked {
            Ok((tool, arguments)) => self.attempt(tool, &arguments, &choice).await?,
            Err(error) => CallResult::new(error.reason_name(), ToolOutput::of_error(&error)),
        };
        ending = ending.or(output.end.map(|outcome| EndReason::new(outcome, &output.text)));
        let (capsule, checkpoint) = (output.capsule(), output.checkpoint());
        let mut hasher = DefaultHasher::new();
        let result = output.screen.as_ref().map(screen::fingerprint).ok_or((&output.text, &output.png));
        (describe(&choice.tool, &choice.arguments, self.screen(), usize::MAX), &verdict, result).hash(&mut hasher);
        // Such a step is like no other.
        output.may_have_changed_unseen(self.screen()).then_some(step).hash(&mut hasher);

        if !self.is_setting_up {
            self.context.results.lock().insert(step, output.text.clone());
            let thought = Some(&choice.thought).filter(|thought| !thought.is_empty());
            let thought = thought.map(|thought| format!(" (you thought: {})", one_line(&clipped(thought, 100))));
            self.conversation.add(Observation {
                heading: format!("{step}. {}", if output.is_note { &choice.tool } else { &choice.summary }),
                text: output.text.clone(),
                capsule: format!("{capsule}{}", thought.unwrap_or_default()),
                png: output.png.take(),
                is_screen: output.screen.is_some(),
                is_note: output.is_note,
                said: call.said,
            });
        }
        let ToolOutput { text, screen, found, target, point, changed, words, .. } = output;
        let outcome = StepResult { text, capsule: capsule.clone(), screen, found, target, point, changed };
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
            fingerprint: hasher.finish(),
        })
    }

    fn last_known_screen(&self) -> Option<&Screen> {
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
        self.steps += u32::from(!self.is_setting_up);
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
        let doing = if tool.effect == Effect::Act && tool.name != "type" { &choice.summary } else { tool.name };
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
            if let Err(error) = self.heed().await {
                return Ok(self.refusal(error, false).await);
            }
            if std::mem::take(&mut needs_yes) {
                match self.confirm(describe(tool.name, &choice.arguments, self.screen(), usize::MAX)).await? {
                    Some(declined) => return Ok(CallResult::new(Step::DECLINED, declined)),
                    None => continue,
                }
            }
            let since = Instant::now();
            let called = tool.call(&self.context, arguments);
            let result = if tool.effect == Effect::Ask { called.await } else { self.budget.in_time(called).await? };
            if tool.effect == Effect::Ask {
                self.budget.exclude_wait(since);
            }
            match result {
                Ok(output) => return Ok(CallResult::new(Step::ALLOWED, output)),
                // Nothing was sent, and the owner's finger or Pause will lift.
                Err(error) if matches!(error.reason, Reason::Paused | Reason::OwnerActive) && !error.sent_input() => {
                    sleep(POLL).await;
                }
                Err(error) => return Ok(self.refusal(error, tool.effect == Effect::Act || tool.name == "wait").await),
            }
        }
    }

    /// `None` for a yes.
    async fn confirm(&mut self, action: String) -> Result<Option<ToolOutput>> {
        let since = Instant::now();
        let mut words = self.context.ask(OperatorQuestion::Confirm(action)).await?;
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

    async fn refusal(&self, error: phoned_proto::Error, wants_screen: bool) -> CallResult {
        let mut output = ToolOutput::of_error(&error);
        if is_fatal(&error) {
            return CallResult { verdict: error.reason_name().to_owned(), output, ending: Some(error.into()) };
        }
        output.checkpoint =
            error.facts.get("checkpoint").and_then(|name| Checkpoint::from_name(name)).unwrap_or_default();
        let was_too_late = error.reason == Reason::OwnerSpoke && !error.sent_input();
        let verdict = if was_too_late { Step::NOT_RUN } else { error.reason_name() };
        CallResult::new(verdict, if wants_screen { self.with_screen(output).await } else { output })
    }

    /// Saves the model the turn that it would spend looking.
    async fn with_screen(&self, mut output: ToolOutput) -> ToolOutput {
        if let Ok(read) = self.context.look().await {
            output.text = format!("{}\n{}", output.text, read.text);
            output.screen = read.screen;
            output.words.extend(read.words);
        }
        output
    }
}

/// Such as `type "hello" target="Message" submit=true`. A ref means nothing later, so its label stands for it.
fn describe(name: &str, arguments: &Value, screen: Option<&Screen>, limit: usize) -> String {
    let mut words = vec![one_line(&clipped(name, 64))];
    for (key, value) in arguments.as_object().into_iter().flatten() {
        let aimed = value.as_str().filter(|_| key == "target" || key == "to");
        let value = match (aimed.zip(screen).and_then(|(word, screen)| screen::by_ref(screen, word)), value) {
            (Some(element), _) => screen::name(element),
            (None, Value::String(text)) => quoted(&clipped(text, limit)),
            (None, value) => one_line(&clipped(&value.to_string(), limit)),
        };
        let is_plain = words.len() == 1 && !["until", "step", "seconds", "to"].contains(&key.as_str());
        words.push(if is_plain { value } else { format!("{}={value}", one_line(&clipped(key, 64))) });
    }
    words.join(" ")
}

/// The arguments as they may be shown and recorded. The daemon masks stored secrets, and knows no others.
fn without_password(name: &str, arguments: &Value, screen: Option<&Screen>) -> Value {
    let mut shown = arguments.clone();
    let (Some(text), Some(screen), "type") = (arguments.get("text"), screen, name) else { return shown };
    let text = text.as_str().unwrap_or_default();
    let word = arguments["target"].as_str().unwrap_or_default();
    let fields = || screen.elements.iter().filter(|element| element.role() == Role::Field);
    let is_meant = |field: &&Element| match word {
        "" => screen::has(field, State::Focused),
        _ => {
            word.trim() == field.r#ref.to_string()
                || word == format!("#{}", field.id)
                || screen::has_words(&field.label, word)
        }
    };
    // Where it is not plain which field is meant, it may be any of them.
    let is_plain = fields().any(|field| is_meant(&field));
    let may_be_password =
        fields().filter(|field| !is_plain || is_meant(field)).any(|field| screen::has(field, State::Password));
    if may_be_password && !(text.starts_with("{{secret:") && text.ends_with("}}")) {
        shown["text"] = HIDDEN.into();
    }
    shown
}
