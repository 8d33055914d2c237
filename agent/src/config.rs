//! Settings, which come from flags, then the environment, then a task file, then `agent.toml`.

use phoned_proto::{Error, Home, Result};
use serde::{Deserialize, Serialize};

use crate::files;

pub const DEFAULT_MAX_TOKENS: u32 = 500_000;
pub const DEFAULT_MAX_COST: f64 = 1.0;
pub const DEFAULT_MAX_WAIT: u32 = 900;

/// From the freest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Act without asking, within the owner's rules
    #[default]
    Auto,
    /// Confirm each change first
    Ask,
    /// Only read: no lease is taken
    Readonly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum AskOn {
    Terminal,
    Banner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    Openrouter,
    /// The Responses API
    Openai,
    /// The Messages API
    Anthropic,
    /// Any other server of chat completions, such as Ollama or llama.cpp
    Compatible,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ToolMode {
    /// Native, until the model or its server turns out to lack it
    #[default]
    Auto,
    /// The API's own tool calls
    Native,
    /// JSON in the reply's text
    Json,
}

/// How hard a model thinks. No model has every level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[arg(skip)]
    pub version: Option<u32>,
    /// A task service was told to call none.
    #[arg(skip)]
    #[serde(skip)]
    pub no_model: Option<bool>,
    /// The model's name at its endpoint
    #[arg(long, env = "PHONE_AGENT_MODEL", value_name = "NAME", help_heading = "Model")]
    pub model: Option<String>,
    /// The endpoint, such as http://127.0.0.1:8080/v1 [default: the provider's]
    #[arg(long, env = "PHONE_AGENT_BASE_URL", hide_env_values = true, value_name = "URL", help_heading = "Model")]
    pub base_url: Option<String>,
    /// Whose API it speaks [default: told from the endpoint; with none, openrouter]
    #[arg(long, env = "PHONE_AGENT_PROVIDER", help_heading = "Model")]
    pub provider: Option<Provider>,
    /// How the model calls tools [default: auto]
    #[arg(long, env = "PHONE_AGENT_TOOL_MODE", help_heading = "Model")]
    pub tool_mode: Option<ToolMode>,
    /// How hard a reasoning model thinks [default: the model's own]
    #[arg(long, value_name = "LEVEL", ignore_case = true, help_heading = "Model")]
    pub reasoning_effort: Option<Effort>,
    /// Whether the model can see screenshots [default: until it refuses one]
    #[arg(long, value_name = "BOOL", help_heading = "Model")]
    pub vision: Option<bool>,
    /// Ask for streamed replies, for a proxy that cuts idle connections
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[arg(help_heading = "Model")]
    pub stream: Option<bool>,
    /// The deadline of each request [default: 180]
    #[arg(long, value_name = "N", help_heading = "Model")]
    pub request_seconds: Option<u32>,
    /// How often a failed request is repeated [default: 4, and for two minutes at a rate limit]
    #[arg(long, value_name = "N", help_heading = "Model")]
    pub retries: Option<u32>,
    /// The longest reply, reasoning included [default: 4096, and 16384 once thinking has filled that]
    #[arg(long, value_name = "N", help_heading = "Model")]
    pub reply_tokens: Option<u32>,
    /// The model's context size, to shrink prompts to [default: what llama.cpp or Ollama reports]
    #[arg(long, value_name = "N", help_heading = "Model")]
    pub context_tokens: Option<u32>,
    /// Dollars per million prompt tokens, where the provider reports no cost [default: listed, for some models]
    #[arg(long, value_name = "DOLLARS", help_heading = "Model")]
    pub input_price: Option<f64>,
    /// Dollars per million reply tokens
    #[arg(long, value_name = "DOLLARS", help_heading = "Model")]
    pub output_price: Option<f64>,

    /// What it may do unasked [default: auto]
    #[arg(long, env = "PHONE_AGENT_MODE")]
    pub mode: Option<Mode>,
    /// Where questions go [default: the banner when running on the phone, else the terminal]
    #[arg(long, value_name = "PLACE")]
    pub ask_on: Option<AskOn>,
    /// At a sign-in, code or CAPTCHA, wait up to ten minutes for the owner instead of ending
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub wait_for_owner: Option<bool>,
    /// Load a pack of tools from the start
    #[arg(long = "pack", value_name = "NAME", value_delimiter = ',')]
    #[serde(deserialize_with = "files::one_or_many")]
    pub packs: Vec<String>,

    /// The most model turns [default: 40]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    pub max_steps: Option<u32>,
    /// The most time, not counting waits for people [default: 900]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    pub max_seconds: Option<u32>,
    /// The most seconds to wait for a phone that is locked, paused or in use [default: 900]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    pub max_wait: Option<u32>,
    /// The most tokens, prompts and replies together [default: 500000]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    pub max_tokens: Option<u32>,
    /// The most cost [default: 1]
    #[arg(long, value_name = "DOLLARS", help_heading = "Budgets")]
    pub max_cost: Option<f64>,
}

impl Settings {
    /// These settings, with the gaps filled from `agent.toml`.
    pub fn over_config(self, home: &Home) -> Result<Self> {
        let path = home.folder().join("agent.toml");
        let file: Self = if path.exists() { files::read_toml(&path)? } else { Self::default() };
        file.check().map_err(|error| files::within(&path, error))?;
        self.check()?;
        Ok(self.over(file))
    }

    pub fn over(self, under: Self) -> Self {
        macro_rules! merged {
            ($($key:ident)*) => {
                Self {
                    packs: if self.packs.is_empty() { under.packs } else { self.packs },
                    $($key: self.$key.or(under.$key)),*
                }
            };
        }
        merged!(version no_model model base_url provider tool_mode reasoning_effort vision stream request_seconds retries reply_tokens
            context_tokens input_price output_price mode ask_on wait_for_owner max_steps max_seconds max_wait max_tokens max_cost)
    }

    pub fn check(&self) -> Result<()> {
        let counts = [
            ("request_seconds", self.request_seconds),
            ("reply_tokens", self.reply_tokens),
            ("context_tokens", self.context_tokens),
            ("max_steps", self.max_steps),
            ("max_seconds", self.max_seconds),
            ("max_wait", self.max_wait),
            ("max_tokens", self.max_tokens),
        ];
        if let Some((key, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return Err(Error::invalid(format!("{key} is 0"), "give 1 or more, or leave it out for the default"));
        }
        let amounts =
            [("input_price", self.input_price), ("output_price", self.output_price), ("max_cost", self.max_cost)];
        match amounts.iter().find(|(_, amount)| amount.is_some_and(|amount| !amount.is_finite() || amount < 0.0)) {
            Some((key, _)) => Err(Error::invalid(format!("{key} is not an amount"), "give dollars, such as 0.25")),
            None => Ok(()),
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode.unwrap_or_default()
    }

    /// On the phone the terminal is hidden behind the app that is being driven.
    pub fn asks_on_banner(&self) -> bool {
        let is_on_phone = cfg!(target_os = "android") || std::env::var_os("TERMUX_VERSION").is_some();
        self.ask_on.map_or(is_on_phone, |place| place == AskOn::Banner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documented_example_is_valid() {
        let manual = include_str!("../../docs/agent.md");
        let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
        assert_eq!(files::parse_toml::<Settings>(example).unwrap().max_steps, Some(60));
    }
}
