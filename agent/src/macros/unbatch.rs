//! A call of `do` as the calls that it was made of, so that a replay finds each target afresh.

use phoned_proto::v1::Screen;

use crate::event::{Choice, Step, StepResult};
use crate::screen;
use crate::tools::steps;

/// Each call that was done or may have been, with the screen that it was made on where that is known.
pub fn calls<'a>(step: &Step, before: Option<&'a Screen>) -> Vec<(Step, Option<&'a Screen>)> {
    if step.choice.tool != steps::NAME {
        return vec![(step.clone(), before)];
    }
    let done = &step.outcome.steps_done;
    let call = |(index, (tool, arguments)): (usize, (String, serde_json::Value))| {
        let acted_on = done.get(index).and_then(Option::as_ref);
        // A ref is never given to another control, and goes with its page.
        let word = acted_on.map(|it| it.r#ref.to_string()).or_else(|| Some(arguments["target"].as_str()?.to_owned()));
        let as_shown = before.zip(word).and_then(|(before, word)| screen::by_ref(before, &word));
        let made = Step {
            step: step.step,
            verdict: if index < done.len() { Step::ALLOWED } else { &step.verdict }.to_owned(),
            choice: Choice {
                summary: format!("{tool} {arguments}"),
                tool,
                arguments: arguments.clone(),
                ..Choice::default()
            },
            outcome: StepResult {
                target: as_shown.or(acted_on).cloned(),
                screen: step.outcome.screen.clone(),
                ..StepResult::default()
            },
            ..Step::default()
        };
        let ends_on_it =
            before.zip(arguments["to"].as_str()).is_some_and(|(it, word)| screen::by_ref(it, word).is_some());
        (made, before.filter(|_| index == 0 || as_shown.is_some() || ends_on_it))
    };
    steps::split(&step.choice.arguments).into_iter().take(done.len() + 1).enumerate().map(call).collect()
}
