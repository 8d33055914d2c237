//! Tools that speak to people.

use phoned_proto::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::operator::OperatorQuestion;
use crate::outcome::RunOutcome;
use crate::tools::{Context, Output};

#[derive(Deserialize, JsonSchema)]
pub struct Asking {
    question: String,
}

pub async fn ask(context: Context, asking: Asking) -> Result<Output> {
    let words = context.ask(OperatorQuestion::Open(asking.question)).await?;
    let text =
        if words.is_empty() { "[nobody answered; go on only if that is safe, else hand_back]" } else { "[answered]" };
    Ok(Output { words, ..Output::text(text) })
}

#[derive(Deserialize, JsonSchema)]
pub struct HandingBack {
    /// What they must do
    reason: String,
}

pub async fn hand_back(_: Context, handing: HandingBack) -> Result<Output> {
    Ok(Output { end: Some(RunOutcome::HumanRequired), ..Output::text(handing.reason) })
}

#[derive(Deserialize, JsonSchema)]
pub struct Finishing {
    /// What you found or did, or why you could not
    answer: String,
    /// True if the goal was not met
    #[serde(default)]
    failed: bool,
}

pub async fn finish(_: Context, finishing: Finishing) -> Result<Output> {
    let outcome = if finishing.failed { RunOutcome::GaveUp } else { RunOutcome::Done };
    Ok(Output { end: Some(outcome), ..Output::text(finishing.answer) })
}
