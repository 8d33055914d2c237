//! What the gate needs to know of anything that it runs.

use std::any::Any;
use std::collections::BTreeSet;

use async_trait::async_trait;
use phoned_policy::{Fact, FactKind, Rule};
use phoned_proto::{Error, Result};

use super::Run;
use crate::device::Permit;

#[async_trait]
pub trait Operation: Send + Sync + 'static {
    /// What the permit is for.
    type Change: Send;
    type Output: Outcome + Clone;

    /// Completes "tried to ..." in the journal, so it has no typed text in it.
    fn intent(&self) -> String;

    /// Checks the preconditions, and says what is to be changed and what that needs. It is called again after the
    /// owner's approval, which holds only if the needs come out the same.
    async fn plan(&self, run: &Run) -> Result<Plan<Self::Change>>;

    /// It is dropped at Pause, when the lease ends and when the caller goes away, so dropping it must stop what it does
    /// on the phone. What must not stop halfway goes in [`Run::uninterrupted`].
    async fn run(&self, permit: Permit<Self::Change>, run: &Run) -> Result<Self::Output>;

    /// The answer to a request whose id has had the outcome `first`.
    async fn repeat(&self, first: Self::Output) -> Result<Self::Output> {
        Ok(first)
    }

    /// Has the last word on a failure.
    fn explain(&self, error: Error) -> Error {
        error
    }
}

/// What an operation gives back, and is kept for a repeat of its request id.
pub trait Outcome: Any + Send {
    /// Drops what is large. Only a prompt repeat has any use for that.
    fn shrink(&mut self) {}
}

impl Outcome for () {}

pub struct Plan<C> {
    pub change: C,
    pub needs: Needs,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OffScreen {
    Read,
    Change,
}

#[derive(Default)]
pub struct Needs {
    /// It needs the lease whatever has been granted. Otherwise it does only for a rule that the owner must be asked for.
    pub drives: bool,
    /// An operation with no lease goes on through a Pause, unless this is set.
    pub stops_at_pause: bool,
    pub rules: BTreeSet<Rule>,
    /// Completes "NAME wants to ...". It goes on the banner and into the journal, so it has no typed text. It is empty for
    /// an operation that journals its own steps.
    pub doing: String,
    /// Why it needs the rules, where their names do not say.
    pub why: String,
    /// What the owner is shown when asked, and so what their approval is for. Never journalled.
    pub facts: Vec<String>,
    /// Whom it reaches, with what text and for what sum. The owner is shown these too, the token's limits are held to
    /// them, and its receipt has the recipient and the sum.
    pub stakes: Vec<Fact>,
    /// The app that it is done in, and what in that app, to which an approval is tied though it is not shown.
    pub place: Option<(String, String)>,
    /// A caller that holds no lease needs none for this, and the owner is asked all the same.
    pub off_screen: Option<OffScreen>,
    /// It is no input, but brings an app to the front.
    pub takes_screen: bool,
    /// It is no input, but may cover the main screen, take its focus or close an app there.
    pub disturbs_screen: bool,
    /// The `shell` rule stands in for `delete`, and the receipt is due all the same.
    pub deletes_by_shell: bool,
}

impl Needs {
    /// For a change that meets `rule`, or that needs only the lease.
    pub fn to_change(rule: impl Into<Option<Rule>>, doing: impl Into<String>) -> Self {
        Self { drives: true, rules: rule.into().into_iter().collect(), doing: doing.into(), ..Self::default() }
    }

    pub fn with_facts(self, facts: impl IntoIterator<Item = String>) -> Self {
        Self { facts: facts.into_iter().collect(), ..self }
    }

    pub fn disturbing_screen(self) -> Self {
        Self { disturbs_screen: true, ..self }
    }

    pub fn reaching(self, recipient: &str) -> Self {
        Self { stakes: vec![Fact { kind: FactKind::Recipient, text: recipient.to_owned() }], ..self }
    }

    pub fn of<C>(self, change: C) -> Result<Plan<C>> {
        Ok(Plan { change, needs: self })
    }
}
