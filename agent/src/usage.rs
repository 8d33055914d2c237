//! The tokens and money that requests to a model have used.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Prompt tokens, cached ones included.
    pub input: u64,
    pub cached: u64,
    /// Reply tokens, reasoning included.
    pub output: u64,
    pub reasoning: u64,
    /// Dollars. `None` if the provider reports no cost and no price is set.
    pub cost: Option<f64>,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    pub fn add(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.cached = self.cached.saturating_add(more.cached);
        self.output = self.output.saturating_add(more.output);
        self.reasoning = self.reasoning.saturating_add(more.reasoning);
        self.cost = more.cost.map(|cost| cost.max(0.0) + self.cost.unwrap_or_default()).or(self.cost);
    }

    pub fn cost_text(&self) -> String {
        self.cost.map_or_else(|| "unknown".to_owned(), |cost| format!("${cost:.4}"))
    }
}
