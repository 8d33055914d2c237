//! Every tool, defined once with its schema, effect and handler, for the loop, macros and the command line alike.

pub mod arguments;
mod context;
mod core;
mod extras;
mod input;
mod knowledge;
mod learn;
mod lines;
pub mod notifications;
mod output;
mod phone;
mod shell;
pub mod steps;
mod storage;
mod table;
mod toolbox;

use std::sync::LazyLock;

pub use context::{Context, mask_secrets};
use futures_util::future::BoxFuture;
pub use output::ToolOutput;
pub use phone::NEED_TERMUX;
use phoned_proto::v1::step::Action;
use phoned_proto::{Error, Result};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
pub use toolbox::Toolbox;

pub use self::core::act::is_plain_tap;
pub use self::core::memory::PLAN;
use crate::files::suggest;

pub const CORE: &str = "core";

pub static PACKS: LazyLock<Vec<Pack>> = LazyLock::new(|| {
    vec![core::pack(), extras::pack(), phone::phone(), phone::system(), storage::pack(), shell::pack(), learn::pack()]
});

pub struct Pack {
    pub name: &'static str,
    pub description: &'static str,
    pub tools: Vec<Tool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Reads the phone and changes nothing.
    Read,
    /// Changes the phone. It needs the lease unless it is off the screen, is confirmed in `ask` mode and is not offered in `readonly`.
    Act,
    /// Waits for a person, which the time budget does not count.
    Ask,
    /// Touches only the agent's own state.
    Local,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Act => "act",
            Self::Ask => "ask",
            Self::Local => "local",
        }
    }
}

type Handler = Box<dyn Fn(Context, Value) -> BoxFuture<'static, Result<ToolOutput>> + Send + Sync>;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    /// Made at its first use, since a schema that comes from the API's descriptors has to decode them.
    schema: LazyLock<Value, Box<dyn FnOnce() -> Value + Send>>,
    handler: Handler,
    /// Reads its arguments as a step of `do`, if it can be one.
    as_step: Option<fn(Value) -> Result<Action>>,
    /// To call it again with the same [`Context::request_id`] does nothing twice.
    pub is_repeatable: bool,
    /// It neither reads nor drives the screen, so it is tried with no lease.
    pub is_off_screen: bool,
}

impl Tool {
    /// A tool whose schema comes from the type of its handler's arguments.
    pub fn new<A, F>(
        name: &'static str,
        effect: Effect,
        description: &'static str,
        handler: fn(Context, A) -> F,
    ) -> Self
    where
        A: JsonSchema + DeserializeOwned + 'static,
        F: Future<Output = Result<ToolOutput>> + Send + 'static,
    {
        Self::with_schema(name, effect, description, arguments::schema_of::<A>, move |context, given| {
            let called = serde_json::from_value(given).map(|arguments| handler(context, arguments));
            async { called.map_err(|error| Error::invalid(error.to_string(), "correct the arguments"))?.await }
        })
    }

    /// The handler gets arguments that conform to `schema`.
    pub fn with_schema<F: Future<Output = Result<ToolOutput>> + Send + 'static>(
        name: &'static str,
        effect: Effect,
        description: &'static str,
        schema: impl FnOnce() -> Value + Send + 'static,
        handler: impl Fn(Context, Value) -> F + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            description,
            effect,
            schema: LazyLock::new(Box::new(schema)),
            handler: Box::new(move |context, given| Box::pin(handler(context, given))),
            as_step: None,
            is_repeatable: effect != Effect::Act,
            is_off_screen: matches!(effect, Effect::Ask | Effect::Local),
        }
    }

    pub fn off_screen(self) -> Self {
        Self { is_off_screen: true, ..self }
    }

    /// Whether it always needs the lease.
    pub fn drives(&self) -> bool {
        self.effect == Effect::Act && !self.is_off_screen
    }

    /// Whether it touches, types or presses on whatever screen there is.
    pub fn is_input(&self) -> bool {
        self.as_step.is_some() || self.name == steps::NAME
    }

    /// For a tool that is one request, in which its handler puts the context's request id.
    pub fn with_request_id(self) -> Self {
        Self { is_repeatable: true, ..self }
    }

    /// From any pack, loaded or not.
    pub fn named(name: &str) -> Result<&'static Self> {
        let all = || PACKS.iter().flat_map(|pack| &pack.tools);
        let wanted = name.trim().to_lowercase().replace('-', "_");
        all().find(|tool| tool.name == wanted).ok_or_else(|| {
            let hint = suggest(name, all().map(|tool| tool.name));
            Error::invalid(format!("there is no tool {}", arguments::shown(name)), hint)
        })
    }

    pub fn schema(&self) -> &Value {
        &self.schema
    }

    pub fn conform(&self, given: &Value) -> Result<Value> {
        let arguments = arguments::conform(given, self.schema())?;
        if self.name == steps::NAME { steps::conform(arguments) } else { Ok(arguments) }
    }

    pub async fn call(&self, context: &Context, given: &Value) -> Result<ToolOutput> {
        (self.handler)(context.clone(), self.conform(given)?).await.map(|output| context.brief(output))
    }

    /// As a model is sent it.
    pub fn definition(&self) -> Value {
        let function = json!({ "name": self.name, "description": self.description, "parameters": self.schema() });
        json!({ "type": "function", "function": function })
    }

    /// Such as `type(text, target?)`.
    pub fn signature(&self) -> String {
        let is_required =
            |name: &str| self.schema()["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        let names = self.schema()["properties"].as_object().into_iter().flatten();
        let names = names.map(|(name, _)| format!("{name}{}", if is_required(name) { "" } else { "?" }));
        format!("{}({})", self.name, names.collect::<Vec<_>>().join(", "))
    }
}

impl Pack {
    pub fn named(name: &str) -> Result<&'static Self> {
        PACKS.iter().find(|pack| pack.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let names: Vec<_> = PACKS.iter().map(|pack| pack.name).collect();
            let hint = format!("the packs are: {}", names.join(", "));
            Error::invalid(format!("there is no pack {}", arguments::shown(name)), hint)
        })
    }
}
