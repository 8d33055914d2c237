//! The phone as an MCP server, on stdio or over HTTP, for clients that shake hands and for those that do not.
//!
//! Invariants: stdout carries only the protocol; the tool list never changes; a refusal is a result that the model can
//! read, not a protocol error; no call outlasts its time, and nothing begins on the phone while no call waits for it;
//! and however the assistant leaves, the phone is given back.

mod call;
mod callers;
mod catalog;
mod delegate;
mod direct;
pub mod entry;
mod handler;
pub mod http;
mod lease;
mod limits;
mod progress;
mod reply;
mod router;
pub mod stdio;

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::client::Address;
use phoned_proto::v1::AcquireLeaseRequest;
use phoned_proto::{Error, Home, Result};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::config::{Mode, Settings};
use crate::task::TaskSpec;
use crate::tools::Context;

/// For the last calls to a daemon that may be gone.
const PARTING_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct McpOptions {
    pub home: Home,
    pub address: Address,
    /// The name on the lease.
    pub agent: String,
    /// From flags and the environment.
    pub settings: Settings,
    /// The rules, apps and display of every lease and task. Its goal is empty.
    pub grants: TaskSpec,
    pub idle: Duration,
    /// How long a call may take.
    pub patience: Duration,
}

/// What is the same for every assistant of one server, and has been found valid.
pub struct Terms {
    /// With the gaps filled from `agent.toml`.
    settings: Settings,
    tools: Vec<rmcp::model::Tool>,
    lease_request: AcquireLeaseRequest,
}

impl Terms {
    pub fn of(options: &McpOptions) -> Result<Arc<Self>> {
        let settings = options.settings.clone().over_config(&options.home)?;
        let is_readonly = settings.mode() == Mode::Readonly;
        if is_readonly && !(options.grants.allow.is_empty() && options.grants.apps.is_empty()) {
            let message = "--allow and --app are for driving, and a read-only server does not drive";
            return Err(Error::invalid(message, "leave them out; a token can limit which apps are read"));
        }
        if is_readonly && options.grants.background {
            let message = "a read-only server cannot launch an app, so a background display would stay empty";
            return Err(Error::invalid(message, "leave out --background, or use --mode auto"));
        }
        let tools = catalog::list(&options.settings.packs, is_readonly)?;
        let lease_request = options.grants.lease_request()?;
        Ok(Arc::new(Self { settings, tools, lease_request }))
    }
}

/// Carries out the calls of one assistant.
struct PhoneTools {
    options: McpOptions,
    /// From the flags, or else `agent.toml`.
    mode: Mode,
    context: OnceCell<Context>,
    lease: lease::AssistantLease,
    last_screen: direct::LastScreen,
    router: router::TaskRouter,
    /// The assistant has closed its end, or this process was told to end.
    leaving: CancellationToken,
}

impl PhoneTools {
    fn new(options: McpOptions, terms: &Terms, leaving: CancellationToken) -> Arc<Self> {
        Arc::new(Self {
            mode: terms.settings.mode(),
            context: OnceCell::new(),
            lease: lease::AssistantLease::new(terms.lease_request.clone(), leaving.clone()),
            last_screen: direct::LastScreen::default(),
            router: router::TaskRouter::new(&options, terms.settings.clone()),
            leaving,
            options,
        })
    }

    /// Gives the phone back whenever the assistant is idle while `serving` goes on, and for good when that ends.
    async fn attend<T>(&self, serving: impl Future<Output = T>) -> T {
        let served = tokio::select! {
            served = serving => served,
            never = self.lease.release_when_idle(self.options.idle) => match never {},
        };
        self.leaving.cancel();
        let parting = async { tokio::join!(async { self.lease.guard().await.release().await }, self.router.close()) };
        let _ = tokio::time::timeout(PARTING_DEADLINE, parting).await;
        served
    }
}
