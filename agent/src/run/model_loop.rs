//! The loop in which a model chooses each step.

use phoned_proto::text::clipped;
use serde_json::Value;

use super::ending::EndReason;
use super::perform::ToolCall;
use super::prompt;
use super::runner::Runner;
use super::stuck::LoopStatus;
use crate::event::{Choice, Step, StepResult};
use crate::model::{Message, Model, ModelReply, Prompt};
use crate::outcome::RunOutcome;
use crate::usage::Usage;

const MAX_GARBLED: u32 = 4;
/// A server can drop the tools without a word, and the model then only talks.
const GARBLED_BEFORE_JSON: u32 = 2;
/// Prompts here run to about four bytes a token. These bound that from either side.
const FEWEST_BYTES_PER_TOKEN: usize = 3;
const MOST_BYTES_PER_TOKEN: usize = 8;

impl Runner {
    pub async fn follow_model(&mut self, model: &mut Model) -> Result<EndReason, EndReason> {
        let (mut turns, mut garbled, mut offered, mut warnings) = (0, 0, None, UsageWarnings::default());
        loop {
            self.budget.check(turns, &self.used)?;
            let (was_paused, words) = self.check_in("").await?;
            self.hear(words)?;
            if was_paused {
                self.observe("The screen after the owner's pause").await?;
            }
            if self.budget.is_last_turn(turns) {
                self.conversation.add_notice("This is your last step. Call finish with what you have.");
            }
            self.has_news = false;
            let (reply, usage) = self.ask_model(model, &mut offered, &mut warnings).await?;
            turns += 1;
            match reply {
                ModelChoice::Call(call) => {
                    garbled = 0;
                    let performed = self.perform(ToolCall { usage, ..*call }).await?;
                    if performed.verdict != Step::NOT_RUN {
                        self.check_for_loop(performed.fingerprint)?;
                    }
                }
                ModelChoice::Nothing { text, correction } => {
                    garbled += 1;
                    self.record_garbled(text, correction, usage)?;
                    if garbled == GARBLED_BEFORE_JSON && model.fall_back_to_json() {
                        self.notice("the model makes no tool calls; using JSON mode");
                        self.conversation.shrink();
                    } else if garbled >= MAX_GARBLED {
                        return Err(EndReason::new(
                            RunOutcome::Stuck,
                            format!("{garbled} replies in a row held no valid call"),
                        )
                        .hint("try --tool-mode json, a higher --reply-tokens, or another model"));
                    }
                }
            }
        }
    }

    /// Asks until there is a reply to act on, changing the prompt for a model that cannot take it as it is.
    async fn ask_model(
        &mut self,
        model: &mut Model,
        offered: &mut Option<Vec<Value>>,
        warnings: &mut UsageWarnings,
    ) -> Result<(ModelChoice, Usage), EndReason> {
        let tools: Vec<_> = self.context.toolbox.lock().offered().iter().map(|tool| tool.definition()).collect();
        // Reasoning can be bound to the tools that came before it, and the cache is lost anyway.
        if offered.replace(tools.clone()).is_some_and(|before| before != tools) {
            self.conversation.shrink();
        }
        self.conversation.shrink_if_due();
        // Shrinking drops old results, and with them the briefing on the app, so the next screen brings it again.
        if self.conversation.is_just_shrunk() {
            self.context.briefed.lock().clear();
        }
        loop {
            let messages = self.conversation.messages(model.sees());
            let prompt = Prompt { system: prompt::SYSTEM, tools: tools.clone(), messages };
            let bytes = size(&prompt);
            let room = self.settings.context_tokens.map(|tokens| tokens as usize * FEWEST_BYTES_PER_TOKEN);
            if room.is_some_and(|room| bytes > room) && self.conversation.tighten() {
                continue;
            }
            let chosen = match self.budget.in_time(model.reply(&prompt, &|text| self.notice(text))).await?? {
                ModelReply::Adapted(why) => {
                    self.notice(why);
                    self.conversation.shrink();
                    continue;
                }
                ModelReply::Overflow(_) if self.conversation.tighten() => {
                    self.notice("the prompt is too long for the model; shrinking it");
                    continue;
                }
                ModelReply::Overflow(error) => return Err(error.into()),
                ModelReply::Call { name, arguments, thought, said } => {
                    let tool = self.context.toolbox.lock().get(&name);
                    ModelChoice::Call(Box::new(ToolCall {
                        tool,
                        name,
                        arguments,
                        thought,
                        said: Some(said),
                        usage: Usage::default(),
                    }))
                }
                ModelReply::Garbled { text, correction, said } => {
                    said.into_iter().for_each(|said| self.conversation.add_prose(said));
                    self.conversation.add_notice(&correction);
                    ModelChoice::Nothing { text, correction }
                }
            };
            let usage = model.take_usage();
            self.used.add(usage);
            self.warn_of_usage(&usage, bytes, warnings);
            return Ok((chosen, usage));
        }
    }

    /// Says, once each, where the provider's figures show that something is not as the operator thinks.
    fn warn_of_usage(&self, usage: &Usage, bytes: usize, warnings: &mut UsageWarnings) {
        let first = |flag: &mut bool| !std::mem::replace(flag, true);
        // Ollama cuts a prompt to its context and answers as if it had not. The count then stops following the size.
        let (last_bytes, last_input) = std::mem::replace(&mut warnings.last_prompt, (bytes, usage.input));
        let has_stalled = bytes > last_bytes + 400 && usage.input == last_input;
        let is_short = usage.input < (bytes / MOST_BYTES_PER_TOKEN) as u64;
        if usage.input > 0 && (has_stalled || is_short) && first(&mut warnings.of_shortening) {
            self.notice(format!(
                "the server counted only {} tokens, so it may be cutting the prompt; raise its context \
                 (OLLAMA_CONTEXT_LENGTH for Ollama), or set --context-tokens",
                usage.input
            ));
        }
        if self.settings.max_cost.is_some() && usage.cost.is_none() && first(&mut warnings.of_cost) {
            self.notice(
                "the provider reports no cost, so --max-cost cannot hold; set --input-price and --output-price",
            );
        }
    }

    fn record_garbled(&mut self, text: String, correction: String, usage: Usage) -> Result<(), EndReason> {
        let thought = self.recordable(clipped(&text, 2000).into_owned());
        let choice = Choice { summary: "(no valid call)".to_owned(), thought, ..Choice::default() };
        let step = self.begin_step(&choice)?;
        let outcome = StepResult { capsule: correction.clone(), text: correction, ..StepResult::default() };
        Ok(self.end_step(Step {
            step,
            choice,
            verdict: Step::GARBLED.to_owned(),
            outcome,
            usage,
            ..Step::default()
        })?)
    }

    fn check_for_loop(&mut self, fingerprint: u64) -> Result<(), EndReason> {
        match self.loop_detector.add(fingerprint) {
            LoopStatus::Moving => {}
            LoopStatus::Circling => {
                self.notice("the model is repeating itself, and has been warned");
                self.conversation.add_notice(
                    "Warning: you are repeating the same calls with the same results. Do something else, or finish. \
                     If you go on repeating, the run ends.",
                );
            }
            LoopStatus::Stuck => {
                return Err(EndReason::new(
                    RunOutcome::Stuck,
                    "the model kept repeating the same calls with the same results",
                )
                .hint("see where with `phone-agent runs show latest`; reword the goal or try another model"));
            }
        }
        Ok(())
    }
}

enum ModelChoice {
    Call(Box<ToolCall>),
    Nothing { text: String, correction: String },
}

#[derive(Default)]
struct UsageWarnings {
    of_shortening: bool,
    of_cost: bool,
    /// The last prompt's bytes, and the tokens that the server counted.
    last_prompt: (usize, u64),
}

/// In bytes of text.
fn size(prompt: &Prompt) -> usize {
    let messages = prompt.messages.iter().map(|message| match message {
        Message::User(text) | Message::Result { text, .. } => text.len(),
        Message::Assistant(raw) => raw["content"].as_str().map_or(0, str::len),
        Message::Image(_) => 0,
    });
    prompt.system.len()
        + prompt.tools.iter().map(|tool| tool.to_string().len()).sum::<usize>()
        + messages.sum::<usize>()
}
