//! Screen text made comparable, and the patterns that are compared with it.

mod amount;
mod fold;
mod money;
mod pattern;
mod sentence;
mod sum;

pub use amount::{amounts, has_clock, without_clocks};
pub use fold::{Folded, clean, id_words, is_invisible, is_unspaced};
pub use money::Money;
pub use pattern::{Fit, Key, Pattern};
pub use sentence::sentences;
pub use sum::Sum;

/// The end of an error message about `wrong`: the nearest of `names`, or all of them if none is near.
pub fn suggest(wrong: &str, names: &[&str]) -> String {
    let wrong = wrong.to_lowercase();
    let scored = names.iter().map(|name| (strsim::normalized_damerau_levenshtein(&wrong, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness >= 0.5 => format!("did you mean `{name}`?"),
        _ => format!("use one of {}", names.join(", ")),
    }
}
