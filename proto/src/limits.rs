//! A token's limits in words.

use crate::v1::GrantLimits;

impl GrantLimits {
    /// A phrase for each limit that is set.
    pub fn terms(&self) -> Vec<String> {
        let listed =
            |word: &str, items: &[String]| (!items.is_empty()).then(|| format!("only {word} {}", items.join(", ")));
        let sum = (!self.max_amount.is_empty()).then(|| format!("up to {} a day", self.max_amount));
        [sum, listed("to", &self.recipients), listed("in", &self.apps)].into_iter().flatten().collect()
    }
}
