//! The loop's own tools, called by the assistant one at a time.

use std::sync::Arc;

use futures_util::future::{BoxFuture, join};
use parking_lot::Mutex;
use phoned_proto::client::{ApprovalWait, Client};
use phoned_proto::v1::Screen;
use phoned_proto::{Error, Reason, Result};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::call::McpCall;
use super::lease::{AssistantLease, LOST};
use super::{PhoneTools, catalog};
use crate::config::Mode;
use crate::event::Event;
use crate::operator::{Operator, OperatorQuestion};
use crate::screen;
use crate::tools::{Context, Effect, Tool, ToolOutput, Toolbox};

/// For `recall`.
const MAX_RESULTS: usize = 100;
/// The daemon waits no longer for a reply.
const MAX_ASK_SECONDS: u32 = 600;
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
            let client = if options.grants.background { client.in_background() } else { client };
            let toolbox = Toolbox::new(&options.settings.packs, self.mode == Mode::Readonly)?;
            Ok(Context {
                asks_on_banner: true,
                borrows_lease: false,
                ..Context::new(client, options.home.clone(), Arc::new(NoOperator), toolbox)
            })
        };
        self.context.get_or_try_init(connect).await
    }

    pub(super) async fn direct(
        &self,
        name: &str,
        arguments: &Value,
        purpose: &str,
        call: &McpCall,
    ) -> Result<ToolOutput> {
        let tool = Tool::named(name)?;
        if catalog::UNAVAILABLE.contains(&tool.name) {
            let message = format!("{} is only for phone-agent's own model: the list of tools is fixed here", tool.name);
            return Err(Error::invalid(message, "call any other tool through phone_tool"));
        }
        if self.mode == Mode::Readonly && matches!(tool.effect, Effect::Act | Effect::Ask) {
            let message = format!("{} would drive the phone, and this server is read-only", tool.name);
            return Err(Error::new(Reason::Forbidden, message, "answer from what can be read"));
        }
        if catalog::ENDINGS.contains(&tool.name) {
            let reason = arguments["reason"].as_str().filter(|_| tool.name == "hand_back").unwrap_or_default().trim();
            let mut guard = self.lease.guard().await;
            let is_unshown = guard.is_first && !reason.is_empty();
            guard.hand_back(reason).await;
            return Ok(ToolOutput::text(match is_unshown {
                true => "[you did not have the phone, so its owner was not shown the reason; tell your user]",
                false if self.options.grants.background && reason.is_empty() => "[your display is closed]",
                false => "[the phone is given back]",
            }));
        }
        let arguments = tool.conform(arguments)?;
        self.lease.touch();
        let called = tokio::select! {
            biased;
            () = call.abandoned() => None,
            called = self.perform(tool, &arguments, purpose, call) => Some(called),
        };
        let Some(called) = called else {
            self.lease.leave_queue().await;
            return Ok(ToolOutput::text("[cancelled; an action that had begun was finished]"));
        };
        called
    }

    async fn perform(&self, tool: &Tool, arguments: &Value, purpose: &str, call: &McpCall) -> Result<ToolOutput> {
        let shared = self.context().await?;
        let client = shared.client.with_approval_wait(ApprovalWait::Until(call.deadline));
        let mut context =
            Context { client, deadline: Some(call.deadline), allow: self.lease.wanted(), ..shared.clone() };
        // It is the lease that keeps a call to the apps of `--app`.
        let is_confined = !self.options.grants.apps.is_empty() && !APPLESS.contains(&tool.name);
        // With no lease there is no background display, or it is another agent's.
        let needs_display = self.options.grants.background && !tool.is_off_screen && !APPLESS.contains(&tool.name);
        let needs_lease = tool.drives() || tool.effect == Effect::Ask || is_confined || needs_display;
        let acquire = || self.lease.acquire(&shared.client, tool.name, purpose, call);
        let mut is_borrowed = self.lease.kept_for.lock().take_if(|read| needs_lease || *read == tool.name).is_some();
        is_borrowed &= !needs_lease;
        let mut guard = if needs_lease || is_borrowed { Some(acquire().await?) } else { None };
        context.lease = self.lease.id();
        self.last_screen.check(&context, tool, arguments, &self.lease).await?;

        let mut called = self.call_tool(tool, &context, arguments, call).await;
        // A private read needs the lease only so that the owner can be asked, and queues like any other call.
        if guard.is_none() && called.as_ref().is_err_and(|error| error.reason == Reason::LeaseRequired) {
            is_borrowed = guard.insert(acquire().await?).is_first;
            context.lease = self.lease.id();
            called = self.call_tool(tool, &context, arguments, call).await;
        }
        if let Some(guard) = guard.as_mut().filter(|_| is_borrowed) {
            match called.as_ref().is_err_and(|error| error.reason == Reason::ApprovalPending) {
                true => *self.lease.kept_for.lock() = Some(tool.name),
                false => guard.release().await,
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
                guard.release_unasked(LOST).await;
            }
        }
        called.inspect(|output| self.remember(&context, output))
    }

    async fn call_tool(&self, tool: &Tool, context: &Context, arguments: &Value, call: &McpCall) -> Result<ToolOutput> {
        if tool.name == "ask" {
            return ask_owner(context, arguments["question"].as_str().unwrap_or_default()).await;
        }
        if tool.effect == Effect::Act {
            call.begin_change("wait a few seconds, and look at the screen before you repeat it");
        }
        let is_asking = CancellationToken::new();
        let on_asked = |asking: &str| {
            is_asking.cancel();
            call.progress.say(&format!("waiting: {asking}"));
        };
        tokio::select! {
            biased;
            called = context.client.noting_approvals(tool.call(context, arguments), on_asked) => called,
            // Calls in flight get some seconds to end, in which an Allow must not act for an assistant that has gone.
            _ = join(is_asking.cancelled(), self.leaving.cancelled()) => {
                Err(Error::new(Reason::OutcomeUnknown, "the server ended while the owner was asked", "look at the screen"))
            }
        }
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
async fn ask_owner(context: &Context, question: &str) -> Result<ToolOutput> {
    if question.trim().is_empty() {
        return Err(Error::invalid("the question is empty", "say what you want to know"));
    }
    let mut words = context.tell_owner(question, context.seconds_within(MAX_ASK_SECONDS)).await?;
    if words.is_empty() {
        return Ok(ToolOutput::text("[no answer yet; the question stays up, and an answer comes with a later result]"));
    }
    words.extend(context.tell_owner("", 0).await.unwrap_or_default());
    Ok(ToolOutput { words, ..ToolOutput::text("[answered]") })
}
