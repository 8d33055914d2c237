//! The loop's own tools, called by the assistant one at a time.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use phoned_proto::client::Client;
use phoned_proto::text::clipped;
use phoned_proto::v1::Screen;
use phoned_proto::{Error, Reason, Result};
use serde_json::Value;

use super::call::McpCall;
use super::lease::AssistantLease;
use super::{PhoneTools, catalog};
use crate::config::Mode;
use crate::event::Event;
use crate::operator::{Operator, OperatorQuestion};
use crate::screen;
use crate::tools::{Context, Effect, Tool, ToolOutput, Toolbox};

/// For `recall`.
const MAX_RESULTS: usize = 100;
/// Tools that show nothing of the app in front.
const APPLESS: [&str; 5] = ["device", "diagnose", "find_tools", "recall", "remember"];

/// The last screen that the assistant was given, and the lease that it held then.
#[derive(Default)]
pub struct LastScreen(Mutex<Option<(Screen, String)>>);

impl LastScreen {
    /// Between leases the phone is others', and a label, a point or a key would land on whatever they left on it.
    async fn check(&self, context: &Context, tool: &Tool, arguments: &Value, lease: &AssistantLease) -> Result<()> {
        let is_key = tool.name == "press" && arguments["key"] != "home" && arguments["key"] != "wake";
        let aims =
            is_key || ["target", "points", "steps"].iter().any(|key| tool.schema()["properties"].get(key).is_some());
        let last_screen = self.0.lock().clone().filter(|(_, lease)| *lease != context.lease);
        let Some((before, _)) = last_screen.filter(|_| aims && tool.effect == Effect::Act) else { return Ok(()) };
        // The daemon itself refuses a ref that is stale.
        if arguments["target"].as_str().is_some_and(|target| screen::by_ref(&before, target).is_some()) {
            return Ok(());
        }
        let now = context.look().await?;
        lease.keep(now.words);
        if now.screen.as_ref().map(screen::fingerprint) == Some(screen::fingerprint(&before)) {
            return Ok(());
        }
        let message = "the screen changed while the phone was not yours, so nothing was done";
        Err(Error::new(Reason::ScreenChanged, message, "the phone is yours now; look, then choose again"))
    }
}

/// The assistant is the operator, and a tool cannot ask it anything.
struct NoOperator;

impl Operator for NoOperator {
    fn show(&self, _: &Event) {}

    fn ask<'a>(&'a self, _: &'a OperatorQuestion) -> BoxFuture<'a, Option<String>> {
        Box::pin(async { None })
    }
}

impl PhoneTools {
    /// Connects at the first need, so that the tools can be listed while the phone is away.
    pub(super) async fn context(&self) -> Result<&Context> {
        let connect = || async {
            let options = &self.options;
            let client = Client::connect_or_start(&options.address, &options.agent).await?;
            let toolbox = Toolbox::new(&options.settings.packs, self.mode == Mode::Readonly)?;
            Ok(Context {
                asks_on_banner: true,
                borrows_lease: false,
                ..Context::new(client, options.home.clone(), Arc::new(NoOperator), toolbox)
            })
        };
        self.context.get_or_try_init(connect).await
    }

    pub(super) async fn direct(&self, name: &str, arguments: &Value, call: &McpCall) -> Result<ToolOutput> {
        let tool = Tool::named(name)?;
        if catalog::UNAVAILABLE.contains(&tool.name) {
            return Err(Error::invalid("the list of tools is fixed here", "call any tool through phone_tool"));
        }
        if self.mode == Mode::Readonly && matches!(tool.effect, Effect::Act | Effect::Ask) {
            let message = format!("{} would drive the phone, and this server is read-only", tool.name);
            return Err(Error::new(Reason::Forbidden, message, "answer from what can be read"));
        }
        if catalog::ENDINGS.contains(&tool.name) {
            self.lease.guard().await.release().await;
            return Ok(ToolOutput::text("[the phone is given back]"));
        }
        let arguments = tool.conform(arguments)?;
        self.lease.touch();
        let called = tokio::select! {
            biased;
            () = call.cancelled.cancelled() => None,
            called = self.perform(tool, arguments, call) => Some(called),
        };
        let Some(called) = called else {
            self.lease.leave_queue().await;
            return Ok(ToolOutput::text("[cancelled]"));
        };
        called
    }

    async fn perform(&self, tool: &Tool, mut arguments: Value, call: &McpCall) -> Result<ToolOutput> {
        let mut context = self.context().await?.clone();
        let needs_lease = match tool.effect {
            Effect::Act | Effect::Ask => true,
            // It is the lease that keeps reads to the apps of `--app`.
            Effect::Read | Effect::Local => !self.options.grants.apps.is_empty() && !APPLESS.contains(&tool.name),
        };
        let note = format!("{} · {}", clipped(&call.assistant.replace(char::is_control, " "), 60), tool.name);
        let mut guard =
            if needs_lease { Some(self.lease.acquire(&context.client, note.clone(), call).await?) } else { None };
        context.lease = self.lease.id();
        self.last_screen.check(&context, tool, &arguments, &self.lease).await?;

        if tool.name == "wait" && arguments["seconds"].as_u64().is_some_and(|asked| asked > call.seconds_left().into())
        {
            arguments["seconds"] = call.seconds_left().into();
        }
        let mut called = match tool.name {
            "ask" => ask_owner(&context, arguments["question"].as_str().unwrap_or_default(), call).await,
            _ => tool.call(&context, &arguments).await,
        };
        // A private read needs the lease only so that the owner can be asked, and queues like any other call.
        if !needs_lease && called.as_ref().is_err_and(|error| error.reason == Reason::LeaseRequired) {
            let guard = guard.insert(self.lease.acquire(&context.client, note, call).await?);
            context.lease = self.lease.id();
            called = tool.call(&context, &arguments).await;
            if guard.is_first {
                guard.release().await;
            }
        }
        // A tool of several steps reports a refusal in its text, with the words beside it.
        let is_spoken_to = |output: &ToolOutput| needs_lease && !output.words.is_empty();
        if called.as_ref().map_or_else(|error| error.reason == Reason::OwnerSpoke, is_spoken_to) {
            self.lease.note_heeded();
        }
        if called.as_ref().is_err_and(|error| error.reason == Reason::LeaseLost) {
            drop(guard);
            let mut guard = self.lease.guard().await;
            if self.lease.id() == context.lease {
                guard.release().await;
            }
        }
        called.inspect(|output| self.remember(&context, output))
    }

    fn remember(&self, context: &Context, output: &ToolOutput) {
        if let Some(screen) = &output.screen {
            *self.last_screen.0.lock() = Some((screen.clone(), context.lease.clone()));
        }
        let mut results = context.results.lock();
        let step = results.last_key_value().map_or(1, |(last, _)| last.saturating_add(1));
        results.insert(step, output.text.clone());
        if results.len() > MAX_RESULTS {
            results.pop_first();
        }
    }
}

/// The loop's `ask` waits for longer than a client would.
async fn ask_owner(context: &Context, question: &str, call: &McpCall) -> Result<ToolOutput> {
    if question.trim().is_empty() {
        return Err(Error::invalid("the question is empty", "say what you want to know"));
    }
    let mut words = context.tell_owner(question, call.seconds_left()).await?;
    if words.is_empty() {
        return Ok(ToolOutput::text("[no answer yet; the question stays up, and an answer comes with a later result]"));
    }
    words.extend(context.tell_owner("", 0).await.unwrap_or_default());
    Ok(ToolOutput { words, ..ToolOutput::text("[answered]") })
}
