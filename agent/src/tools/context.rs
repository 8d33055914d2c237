//! What a tool's handler may reach.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::client::{Client, Session};
use phoned_proto::text::clipped;
use phoned_proto::v1::{AcquireLeaseRequest, MaskSecretsRequest, ReadScreenRequest, TellOwnerRequest};
use phoned_proto::{Error, Home, Reason, Result};
use tokio::time::{Instant, timeout};

use super::knowledge::briefing;
use super::{ToolOutput, Toolbox};
use crate::operator::{Operator, OperatorQuestion};
use crate::speaker::{Speaker, Words};

const ANSWER_SECONDS: u32 = 300;
/// How long a task's caller has to confirm a step alone. One that keeps up spares the owner a question at each step.
const CALLERS_TURN: Duration = Duration::from_secs(10);
/// For a question's call to end once the question has been taken down.
const WITHDRAWAL: Duration = Duration::from_secs(2);
const MAX_BANNER_CHARS: usize = 500;

#[derive(Clone)]
pub struct Context {
    pub client: Client,
    pub home: Home,
    /// Empty without a lease.
    pub lease: String,
    /// Empty unless the call may have to be sent again.
    pub request_id: String,
    /// When a tool that takes long should return what it has, since its caller will soon stop listening.
    pub deadline: Option<Instant>,
    /// With no lease, a read that the owner must approve takes one for itself.
    pub borrows_lease: bool,
    /// The run has not needed the screen yet, so it has no lease and reads nothing of it.
    pub leaves_screen: bool,
    /// The rules that a call with no lease asks for.
    pub allow: Vec<i32>,
    /// The number of the last notification event that a tool has told of, so that a wait misses none since.
    pub last_event: Arc<AtomicU64>,
    pub operator: Arc<dyn Operator>,
    pub asks_on_banner: bool,
    /// It is a delegated task's. Its questions go to the owner as well, and others may have the phone meanwhile.
    pub is_task: bool,
    pub toolbox: Arc<Mutex<Toolbox>>,
    /// The full result of each step, for `recall`.
    pub results: Arc<Mutex<BTreeMap<u32, String>>>,
    /// The app that was in front in the last screen that a model was given.
    pub briefed: Arc<Mutex<String>>,
}

impl Context {
    pub fn new(client: Client, home: Home, operator: Arc<dyn Operator>, toolbox: Toolbox) -> Self {
        let (toolbox, results) = (Arc::new(Mutex::new(toolbox)), Arc::default());
        Self {
            client,
            home,
            lease: String::new(),
            request_id: String::new(),
            deadline: None,
            borrows_lease: true,
            leaves_screen: false,
            allow: Vec::new(),
            last_event: Arc::default(),
            operator,
            asks_on_banner: false,
            is_task: false,
            toolbox,
            results,
            briefed: Arc::default(),
        }
    }

    /// `asked`, or as many whole seconds as the deadline leaves, but at least one.
    pub fn seconds_within(&self, asked: u32) -> u32 {
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()).as_secs());
        left.and_then(|left| u32::try_from(left).ok()).map_or(asked, |left| asked.min(left.max(1)))
    }

    /// Adds what has been learned about an app to the first screen of it that `output` gives a model.
    pub fn brief(&self, mut output: ToolOutput) -> ToolOutput {
        if let Some(package) = output.screen.as_ref().map(crate::screen::package)
            && std::mem::replace(&mut *self.briefed.lock(), package.to_owned()) != package
        {
            output.text += &briefing(&self.home, package);
        }
        output
    }

    /// Makes `call` with the lease's id. A private read needs one only so that the owner can be asked, and then
    /// borrows it.
    pub async fn with_lease<F>(&self, call: impl Fn(String) -> F) -> Result<ToolOutput>
    where
        F: Future<Output = Result<ToolOutput>>,
    {
        let may_borrow = self.lease.is_empty() && self.borrows_lease && !self.leaves_screen;
        match call(self.lease.clone()).await {
            Err(error) if error.reason == Reason::LeaseRequired && may_borrow => {
                // With no note, which would end the rules of a lease that `phonectl lock` took.
                let session = Session::start(&self.client, AcquireLeaseRequest::default(), |_| {}).await?;
                let outcome = call(session.lease().id.clone()).await;
                let last_words = session.end_unless_pending(outcome.as_ref().err()).await;
                outcome.map(|output| output.with_messages(last_words))
            }
            outcome => outcome,
        }
    }

    pub async fn look(&self) -> Result<ToolOutput> {
        if self.leaves_screen && self.client.is_in_background() {
            return Ok(ToolOutput::text("[not read: your display is made, empty, when you first need it]"));
        }
        if self.leaves_screen {
            return Ok(ToolOutput::text("[not read: the screen is its owner's until you need it]"));
        }
        let read = self.client.screen().read_screen(ReadScreenRequest::default()).await?.into_inner();
        Ok(ToolOutput::of_screen(read.screen).with_messages(read.owner_messages))
    }

    /// The reply, which is empty if none came in time.
    pub async fn ask(&self, question: OperatorQuestion) -> Result<Vec<Words>> {
        let text = match &question {
            OperatorQuestion::Open(text) => text.clone(),
            OperatorQuestion::Confirm(action) => format!("Reply yes or no. May I {action}?"),
        };
        // The owner must not say yes to more than they can be shown.
        let is_cut = matches!(question, OperatorQuestion::Confirm(_)) && text.chars().count() > MAX_BANNER_CHARS;
        if self.is_task && !is_cut {
            return self.ask_both(&question, &text).await;
        }
        // Only the holder of the lease has a banner.
        if self.is_task || !self.asks_on_banner || self.lease.is_empty() {
            return self.ask_operator(&question).await;
        }
        let reply = self.tell_owner(&text, ANSWER_SECONDS).await?;
        Ok([reply, self.tell_owner("", 0).await?].concat())
    }

    async fn ask_operator(&self, question: &OperatorQuestion) -> Result<Vec<Words>> {
        let patience = Duration::from_secs(ANSWER_SECONDS.into());
        let mut reply = timeout(patience, self.operator.ask(question)).await.ok().flatten();
        mask_secrets(&self.client, reply.iter_mut().collect()).await?;
        Ok(reply.into_iter().map(|text| Words::new(Speaker::Operator, text)).collect())
    }

    /// The first to answer wins.
    async fn ask_both(&self, question: &OperatorQuestion, text: &str) -> Result<Vec<Words>> {
        let (mut operator, mut owner) =
            (pin!(self.ask_operator(question)), pin!(self.tell_owner(text, ANSWER_SECONDS)));
        if let OperatorQuestion::Confirm(_) = question
            && let Ok(reply) = timeout(CALLERS_TURN, &mut operator).await
        {
            return reply;
        }
        tokio::select! {
            biased;
            said = &mut owner => match said {
                Ok(words) if words.is_empty() => operator.await,
                Err(error) if error.reason == Reason::Overloaded => operator.await,
                // It has no lease to lose, and its caller may still answer.
                Err(error) if error.reason == Reason::OwnerBusy && self.lease.is_empty() => operator.await,
                said => said,
            },
            reply = &mut operator => {
                // Not simply dropped: the call may be on its way back with the owner's words, which come only once.
                let since = self.tell_owner("", 0).await?;
                let meanwhile = timeout(WITHDRAWAL, owner).await.unwrap_or(Ok(Vec::new()))?;
                Ok([reply?, meanwhile, since].concat())
            }
        }
    }

    /// Puts `text` on the banner, or with none takes it down, and returns what the owner says meanwhile.
    pub async fn tell_owner(&self, text: &str, wait_seconds: u32) -> Result<Vec<Words>> {
        let text = clipped(text, MAX_BANNER_CHARS).into_owned();
        let request = TellOwnerRequest { lease: self.lease.clone(), text, wait_seconds, yields: self.is_task };
        let messages = self.client.lease().tell_owner(request).await?.into_inner().owner_messages;
        Ok(Words::of_owner(messages))
    }
}

/// Has the daemon put placeholders in place of stored secrets, which only it knows.
pub async fn mask_secrets(client: &Client, mut texts: Vec<&mut String>) -> Result<()> {
    let request = MaskSecretsRequest { texts: texts.iter().map(|text| (*text).clone()).collect() };
    let masked = client.owner().mask_secrets(request).await.map_err(Error::from)?.into_inner().texts;
    texts.iter_mut().zip(masked).for_each(|(text, masked)| **text = masked);
    Ok(())
}
