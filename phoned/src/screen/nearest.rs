//! The labels that are most like one that is not on the screen.

use phoned_proto::text::clipped;

use super::label::SEPARATOR;
use super::text::fold;
use super::{Item, Screen};

const COUNT: usize = 3;
/// Comparing takes time by the square of this.
const MAX_CHARS: usize = 48;
const MAX_ELEMENTS: usize = 500;

/// `wanted` is folded. The likest comes first.
pub fn to<'a>(wanted: &str, screen: &'a Screen, eligible: impl Fn(&Item) -> bool) -> Vec<&'a Item> {
    let wanted = clipped(wanted, MAX_CHARS);
    // The first sees through a slip of the finger, and the second through words added or in another order.
    let likeness = |text: &str| {
        let text = fold(&clipped(text, MAX_CHARS));
        strsim::normalized_damerau_levenshtein(&wanted, &text).max(strsim::sorensen_dice(&wanted, &text))
    };
    let named = screen.items().filter(|item| !item.quiet && eligible(item)).take(MAX_ELEMENTS);
    let best =
        |item: &Item| item.element.label.split(SEPARATOR).chain([&*item.beside]).map(likeness).fold(0.0, f64::max);
    let mut scored: Vec<_> = named.map(|item| (best(item), item)).filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(COUNT).map(|(_, item)| item).collect()
}
