//! What is being bought. A checkout also shows offers and past orders, so lines count only if they add up to its total.

use super::page::{Page, same_row};
use crate::NodeId;
use crate::text::{Folded, Sum, clean};
use crate::words::Cue;

/// Most priced lines that are tried, on each side of the total.
const MAX_LINES: usize = 24;

struct Line {
    text: String,
    /// In hundredths, and below zero for a discount.
    value: i128,
}

impl Page<'_> {
    /// The lines, each with its price, that make the `total` at `caption`. Empty if none do.
    pub(super) fn items_making(&self, caption: NodeId, total: &str) -> Vec<String> {
        let Some(total) = Sum::parse(total).map(|sum| sum.hundredths) else { return Vec::new() };
        let is_total = |id: &NodeId| same_row(self.bounds(*id), self.bounds(caption));
        let priced = self.priced().iter().filter(|(id, _)| !is_total(id));
        let (before, after): (Vec<_>, Vec<_>) = priced.partition(|(id, _)| *id < caption);
        let lines = |priced: &[&(NodeId, Vec<String>)]| -> Vec<Line> {
            let lines = priced.iter().filter_map(|(id, sums)| self.line(*id, sums.last()?));
            lines.filter(|line| !self.meaning(&line.text, Cue::Total).has(Cue::Total)).collect()
        };
        let before = lines(&before[before.len().saturating_sub(MAX_LINES)..]);
        let after = lines(&after[..after.len().min(MAX_LINES)]);
        // Runs of lines that touch the total: those before it, longest first, then those after it, shortest first.
        let runs = (1..=before.len()).rev().map(|length| &before[before.len() - length..]);
        let mut runs = runs.chain((1..=after.len()).map(|length| &after[..length]));
        runs.find_map(|run| adding_up(run, total, false).or_else(|| adding_up(run, total, true))).unwrap_or_default()
    }

    /// A price that stands alone is named by the words just before it.
    fn line(&self, id: NodeId, sum: &str) -> Option<Line> {
        let own = clean(self.says(id));
        let is_discount = own.split(sum).next().is_some_and(|before| before.ends_with(['-', '−']));
        let value = Sum::parse(sum)?.hundredths * if is_discount { -1 } else { 1 };
        if Folded::new(&own).words() > 0 {
            return Some(Line { text: own, value });
        }
        let before = self.texts_before(id).iter().rev().take(3).map(|id| (*id, Folded::new(self.says(*id))));
        let names: Vec<_> =
            before.take_while(|(_, text)| !text.has_amount).filter(|(_, text)| text.words() > 0).collect();
        let row = self.outline.parent(id).filter(|row| self.texts_in(*row).len() <= 4);
        let in_row = names.iter().rfind(|(name, _)| row.is_some_and(|row| self.outline.is_within(*name, row)));
        let (name, _) = in_row.or(names.first())?;
        Some(Line { text: format!("{} {own}", clean(self.says(*name))), value })
    }
}

/// A line that repeats the sum of those before it may be a subtotal, or a second thing at the same price.
fn adding_up(lines: &[Line], total: i128, has_subtotal: bool) -> Option<Vec<String>> {
    let (mut sum, mut texts) = (0, Vec::new());
    for line in lines {
        if !(has_subtotal && line.value == sum) {
            sum += line.value;
            texts.push(line.text.clone());
        }
    }
    (sum == total).then_some(texts)
}
