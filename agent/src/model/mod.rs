//! Asks a model for its next call, whoever serves it.
//!
//! Invariants: a call whose arguments are broken is never returned, so it is neither run nor sent back; and a key goes
//! only to the endpoint that it was chosen for.

mod anthropic;
mod endpoint;
mod failure;
#[cfg(test)]
mod fuzz;
mod http;
mod json_mode;
mod openai;
#[cfg(target_env = "musl")]
mod resolver;
mod stream;

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use endpoint::Endpoint;
use failure::{FailureKind, ModelFailure};
use parking_lot::Mutex;
use phoned_proto::{Error, Reason, Result};
use serde_json::{Value, json};

use crate::config::{Provider, Settings, ToolMode};
use crate::usage::Usage;

pub enum Message {
    User(String),
    Image(Vec<u8>),
    /// As the provider sent it.
    Assistant(Value),
    Result {
        id: String,
        text: String,
    },
}

pub struct Prompt {
    pub system: &'static str,
    /// In the chat completions format.
    pub tools: Vec<Value>,
    pub messages: Vec<Message>,
}

/// An assistant's message, and the ids of its calls, each of which must get a result.
#[derive(Clone)]
pub struct AssistantMessage {
    pub raw: Value,
    pub ids: Vec<String>,
}

pub enum ModelReply {
    Call {
        name: String,
        arguments: Value,
        /// What the model wrote beside the call.
        thought: String,
        said: AssistantMessage,
    },
    Garbled {
        text: String,
        correction: String,
        /// Only plain prose is safe to send back.
        said: Option<AssistantMessage>,
    },
    /// The prompt does not fit.
    Overflow(Error),
    /// The model lacks something, and the prompt must be built again without it.
    Adapted(&'static str),
}

/// A reply in either format, before it is judged.
struct RawReply {
    raw: Value,
    text: String,
    /// Id, name and arguments.
    calls: Vec<(String, Value, Value)>,
    was_cut: bool,
}

pub struct Model {
    endpoint: Endpoint,
    http: http::Http,
    retries: u32,
    reply_tokens: u32,
    streams: bool,
    prices: Option<(f64, f64)>,
    /// Native calls have not been seen to work, and JSON mode may take over.
    is_on_trial: bool,
    was_probed: bool,
    uses_json: bool,
    sees: bool,
    wants_completion_tokens: bool,
    takes_parallel_switch: bool,
    takes_response_format: bool,
    spent: Mutex<Usage>,
}

/// A supervised service has no shell to get a key from, so the Termux bootstrap keeps it in a file.
fn kept_key(variable: &str) -> Option<String> {
    std::fs::read_to_string(phoned_proto::Home::from_env().ok()?.state("keys").join(variable)).ok()
}

impl Model {
    pub fn new(settings: &Settings) -> Result<Self> {
        let endpoint = Endpoint::choose(settings, |name| std::env::var(name).ok().or_else(|| kept_key(name)))?;
        let tool_mode = settings.tool_mode.unwrap_or_default();
        let is_priced = settings.input_price.or(settings.output_price).is_some();
        Ok(Self {
            http: http::Http::new(&endpoint, settings.request_deadline())?,
            retries: settings.retries.unwrap_or(4),
            reply_tokens: settings.reply_tokens.unwrap_or(4096),
            streams: settings.stream.unwrap_or_default(),
            prices: is_priced.then(|| (settings.input_price.unwrap_or(0.0), settings.output_price.unwrap_or(0.0))),
            is_on_trial: tool_mode == ToolMode::Auto,
            was_probed: endpoint.provider != Provider::Compatible,
            uses_json: tool_mode == ToolMode::Json,
            sees: settings.vision.unwrap_or(true),
            wants_completion_tokens: endpoint.provider == Provider::Openai,
            // OpenRouter would rule out every provider that does not list it.
            takes_parallel_switch: endpoint.provider != Provider::Openrouter,
            takes_response_format: true,
            spent: Mutex::default(),
            endpoint,
        })
    }

    pub fn name(&self) -> &str {
        &self.endpoint.model
    }

    pub fn sees(&self) -> bool {
        self.sees
    }

    /// What was used since this was last called, failed attempts included.
    pub fn take_usage(&mut self) -> Usage {
        std::mem::take(self.spent.get_mut())
    }

    /// Changes to JSON mode, if that is still open.
    pub fn fall_back_to_json(&mut self) -> bool {
        let was_on_trial = std::mem::take(&mut self.is_on_trial);
        self.uses_json |= was_on_trial;
        was_on_trial
    }

    pub async fn reply(&mut self, prompt: &Prompt, on_retry: &(dyn Fn(String) + Sync)) -> Result<ModelReply> {
        let should_probe = self.is_on_trial && !std::mem::replace(&mut self.was_probed, true);
        if should_probe && self.http.is_known_to_drop_tools(&self.endpoint).await && self.fall_back_to_json() {
            return Ok(ModelReply::Adapted("the server's chat template has no tools; using JSON mode"));
        }
        loop {
            let failure = match self.exchange(prompt, on_retry).await {
                Ok(received) => return Ok(self.judge(received)),
                Err(failure) => failure,
            };
            // Each switch moves one way only, so this ends.
            match failure.kind {
                FailureKind::MaxTokens if !self.wants_completion_tokens => self.wants_completion_tokens = true,
                FailureKind::ParallelCalls if self.takes_parallel_switch => self.takes_parallel_switch = false,
                FailureKind::ResponseFormat | FailureKind::Tools if self.uses_json && self.takes_response_format => {
                    self.takes_response_format = false;
                }
                FailureKind::Tools if self.is_on_trial => {
                    self.fall_back_to_json();
                    return Ok(ModelReply::Adapted("the model refuses tools; using JSON mode"));
                }
                FailureKind::Images if prompt.messages.iter().any(|message| matches!(message, Message::Image(_))) => {
                    self.sees = false;
                    return Ok(ModelReply::Adapted("the model refuses pictures; going on without them"));
                }
                FailureKind::Overflow => return Ok(ModelReply::Overflow(self.explain(&failure))),
                _ => return Err(self.explain(&failure)),
            }
        }
    }

    async fn exchange(&self, prompt: &Prompt, on_retry: &(dyn Fn(String) + Sync)) -> Result<RawReply, ModelFailure> {
        let is_anthropic = self.endpoint.provider == Provider::Anthropic;
        let request = if is_anthropic { anthropic::request(self, prompt) } else { openai::request(self, prompt) };
        let attempt = || async {
            let body = self.http.post(&self.endpoint, &request).await?;
            self.count(if is_anthropic { anthropic::usage(&body) } else { openai::usage(&body) });
            let received = if is_anthropic { anthropic::read(&body) } else { openai::read(&body) }?;
            if received.calls.is_empty() && received.text.trim().is_empty() && !received.was_cut {
                return Err(ModelFailure::transient("the reply is empty"));
            }
            Ok(received)
        };
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(500))
            .with_max_delay(Duration::from_secs(30))
            .with_max_times(self.retries as usize)
            .with_jitter();
        attempt
            .retry(backoff)
            .when(|failure| failure.kind == FailureKind::Transient)
            .adjust(|failure, planned| planned.map(|planned| failure.retry_after.unwrap_or(planned)))
            .notify(|failure, wait| {
                on_retry(format!("{}; trying again in {:.1} s", failure.message, wait.as_secs_f64()))
            })
            .await
    }

    fn count(&self, mut usage: Usage) {
        let priced = |(input, output)| (usage.input as f64 * input + usage.output as f64 * output) / 1e6;
        usage.cost = usage.cost.or(self.prices.map(priced));
        self.spent.lock().add(usage);
    }

    fn judge(&mut self, received: RawReply) -> ModelReply {
        let RawReply { raw, text, calls, was_cut } = received;
        let garbled =
            |correction: &str, said| ModelReply::Garbled { text: text.clone(), correction: correction.into(), said };
        self.is_on_trial &= calls.is_empty();
        if was_cut {
            return garbled("Your reply was cut off at the length limit, so nothing was done. Be brief.", None);
        }
        let said = AssistantMessage { raw, ids: calls.iter().map(|(id, ..)| id.clone()).collect() };
        let thought = if calls.is_empty() { "" } else { json_mode::without_thinking(&text) }.trim().to_owned();
        let mut calls: Vec<_> = calls.into_iter().map(|(_, name, arguments)| (name, arguments)).collect();
        if calls.is_empty() && self.uses_json {
            calls.extend(json_mode::parse(&text));
        }
        let read: Option<Vec<_>> = calls.iter().map(|(name, arguments)| name.as_str().zip(object(arguments))).collect();
        match read.map(|calls| calls.into_iter().next()) {
            Some(Some((name, arguments))) => ModelReply::Call { name: name.to_owned(), arguments, thought, said },
            None => garbled("Your call was not valid JSON, so nothing was done. Call the tool again.", None),
            Some(None) if self.uses_json => garbled(&json_mode::correction(), None),
            Some(None) if json_mode::has_markup(&text) => {
                garbled("You wrote a tool call as text, so nothing was done. Make a real tool call.", None)
            }
            Some(None) => garbled("Call a tool. If you are done, call finish with your answer.", Some(said)),
        }
    }

    fn system_text(&self, prompt: &Prompt) -> String {
        if self.uses_json {
            format!("{}\n\n{}", prompt.system, json_mode::instructions(&prompt.tools))
        } else {
            prompt.system.to_owned()
        }
    }

    fn explain(&self, failure: &ModelFailure) -> Error {
        let hint = match failure.kind {
            FailureKind::Key => &format!("check the key in {}", self.endpoint.key_variable),
            FailureKind::Credit => "add credit, or raise the spending limit, with the provider",
            FailureKind::Overflow => "give the server a larger context (llama-server -c 8192), or load fewer packs",
            FailureKind::Tools => "try --tool-mode json",
            FailureKind::Transient => "check that the server runs at --base-url, or try again later",
            _ => "check --model, --base-url and --provider",
        };
        let message = format!("the model at {} failed: {}", self.endpoint.origin(), failure.message);
        Error::new(Reason::Unspecified, message, hint).with("reason", "MODEL_FAILED")
    }
}

/// Arguments come as an object, as a string of JSON, now and then encoded twice, or not at all.
fn object(arguments: &Value) -> Option<Value> {
    match arguments {
        Value::Object(_) => Some(arguments.clone()),
        Value::Null => Some(json!({})),
        Value::String(text) if text.trim().is_empty() => Some(json!({})),
        Value::String(text) => object(&serde_json::from_str(text).ok()?),
        _ => None,
    }
}

/// A call's id, which is made up here if the server gave none, or gave one twice.
fn ensure_id(call: &mut Value, earlier: &[(String, Value, Value)]) -> String {
    let given = call["id"].as_str().filter(|id| !id.is_empty() && earlier.iter().all(|(taken, ..)| taken != id));
    // Nine letters and digits, the one form that Mistral's templates take.
    let id = given.map_or_else(|| format!("c{:08x}", rand::random::<u32>()), String::from);
    if let Some(call) = call.as_object_mut() {
        call.insert("id".to_owned(), id.clone().into());
    }
    id
}
