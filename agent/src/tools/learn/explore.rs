//! Tools for a screen that is not known yet.

use phoned_proto::Result;
use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::{ScrollRequest, TapRequest, View};
use schemars::JsonSchema;
use serde::Deserialize;

use super::field::number;
use super::items::ShownList;
use super::view_tree::{ViewTree, by_id, has_value, shown_id, shown_value};
use crate::tools::arguments::NoArgs;
use crate::tools::core::act::target;
use crate::tools::lines::bounded;
use crate::tools::{Context, ToolOutput};

const SAMPLES: usize = 3;
const MAX_UNNAMED: usize = 30;
const MAX_PROPOSALS: usize = 30;
/// A longer text is no label, and a number in it is not its value.
const MAX_SHORT_CHARS: usize = 30;

pub async fn explore(context: Context, _: NoArgs) -> Result<ToolOutput> {
    let tree = ViewTree::read(&context).await?;
    let mut lines = vec![format!("[{}: {} views]", one_line(tree.package()), tree.views.len())];
    if let Some(list) = ShownList::largest(&tree.views) {
        lines.push(format!(
            "[list {} shows {} items; collect reads them all]",
            shown_id(&list.view.id),
            list.items.len()
        ));
    }
    let groups = by_id(&tree.views);
    lines.extend(groups.iter().map(|(id, views)| {
        let repeats = if views.len() > 1 { format!(" x{}", views.len()) } else { String::new() };
        format!("{}{repeats}: {}", shown_id(id), samples(views, if id.is_empty() { MAX_UNNAMED } else { SAMPLES }))
    }));
    let by_ids = groups.iter().filter(|(id, _)| !id.is_empty());
    let mut proposals: Vec<_> = by_ids.map(|(id, views)| format!("{}=#{id}{}", name_from(id), kind(views))).collect();
    // With no id, a number is known by the label before it.
    let valued: Vec<_> = tree.views.iter().filter(|view| has_value(view)).collect();
    let is_label = |view: &View| view.text.chars().count() <= MAX_SHORT_CHARS && number(&view.text).is_none();
    for pair in valued.windows(2).filter(|pair| pair[1].id.is_empty() && is_label(pair[0]) && !pair[0].text.is_empty())
    {
        let kind = kind(&pair[1..]);
        proposals
            .extend((!kind.is_empty()).then(|| format!("{}=after:{}{kind}", name_from(&pair[0].text), pair[0].text)));
    }
    let listed: Vec<_> = proposals.iter().take(MAX_PROPOSALS).map(|field| quoted(field)).collect();
    lines.push(format!("proposed fields: [{}]{}", listed.join(", "), more(proposals.len(), MAX_PROPOSALS)));
    tree.output(Ok(bounded(lines, "find searches the rest")))
}

fn samples(views: &[&View], count: usize) -> String {
    views.iter().take(count).map(|view| shown_value(view)).collect::<Vec<_>>().join(", ") + &more(views.len(), count)
}

fn more(all: usize, shown: usize) -> String {
    if all > shown { format!(" and {} more", all - shown) } else { String::new() }
}

fn name_from(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "value".to_owned() } else { words.join("_").to_lowercase() }
}

/// What all of `views` can be read as. "Post 7" has a number in it, and is still a text.
fn kind(views: &[&View]) -> &'static str {
    let leads = |text: &str| text.rsplit(": ").next().is_some_and(|value| !value.starts_with(char::is_alphabetic));
    let is_figure = |text: &str| text.chars().count() <= MAX_SHORT_CHARS && leads(text) && !text.contains('/');
    let numbers: Option<Vec<_>> =
        views.iter().map(|view| number(&view.text).filter(|_| is_figure(&view.text))).collect();
    let is_money = views.iter().any(|view| view.text.contains(['$', '€', '£', '¥', '₹']));
    match numbers {
        _ if views.iter().all(|view| view.checked.is_some()) => " as bool",
        Some(numbers) if !is_money && numbers.iter().all(|number| number.fract() == 0.0) => " as int",
        Some(_) => " as number",
        None => "",
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DiffArgs {
    /// A ref, a label, or X,Y
    target: String,
}

pub async fn diff(context: Context, args: DiffArgs) -> Result<ToolOutput> {
    let (mut before, lease, mut input) =
        (ViewTree::read(&context).await?, context.lease.clone(), context.client.input());
    let acted = match target(&args.target) {
        None => input.scroll(ScrollRequest { lease, ..Default::default() }).await.map(|done| done.into_inner().result),
        target => {
            input.tap(TapRequest { lease, target, ..Default::default() }).await.map(|done| done.into_inner().result)
        }
    };
    let result = match acted {
        Ok(result) => result.unwrap_or_default(),
        Err(status) => return before.output(Err(status.into())),
    };
    // The action is done, so a read that fails must not look like its refusal.
    let changes = match ViewTree::read(&context).await {
        Ok(after) => {
            before.messages.extend(after.messages);
            bounded(changes(&before.views, &after.views), "explore shows the new screen")
        }
        Err(error) => format!("[no diff: {}]", one_line(&error.message)),
    };
    let output = ToolOutput::of_action(Some(result));
    Ok(ToolOutput { text: format!("{changes}\n{}", output.text), ..output }.with_messages(before.messages))
}

fn changes(before: &[View], after: &[View]) -> Vec<String> {
    let (before, after, none) = (by_id(before), by_id(after), Vec::new());
    let ids: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let is_among = |view: &View, others: &[&View]| {
        others.iter().any(|other| (&other.text, other.checked) == (&view.text, view.checked))
    };
    let change = |id: &&str| {
        let (old, new) = (before.get(id).unwrap_or(&none), after.get(id).unwrap_or(&none));
        let gone: Vec<_> = old.iter().copied().filter(|view| !is_among(view, new)).collect();
        let come: Vec<_> = new.iter().copied().filter(|view| !is_among(view, old)).collect();
        let (id, was, is) = (shown_id(id), samples(&gone, SAMPLES), samples(&come, SAMPLES));
        match (gone.is_empty(), come.is_empty()) {
            (true, true) => None,
            (true, false) => Some(format!("+ {id}: {is}")),
            (false, true) => Some(format!("- {id}: {was}")),
            (false, false) => Some(format!("~ {id}: {was} -> {is}")),
        }
    };
    let lines: Vec<_> = ids.into_iter().filter_map(change).collect();
    if lines.is_empty() { vec!["[no value changed]".to_owned()] } else { lines }
}
