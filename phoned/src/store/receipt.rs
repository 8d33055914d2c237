//! The journal's record of an input that pays, sends, calls or deletes.

use phoned_policy::Rule;
use phoned_proto::v1;
use serde::{Deserialize, Serialize};

use super::rules_to_proto;

/// It never has a message's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// The gravest first.
    pub rules: Vec<Rule>,
    pub amount: String,
    pub recipient: String,
    pub app: String,
    pub allowed_by: String,
}

impl Receipt {
    pub(super) fn to_text(&self) -> String {
        let part = |before: &str, text: &str| if text.is_empty() { String::new() } else { format!("{before}{text}") };
        let rules = Vec::from_iter(self.rules.iter().map(|rule| rule.name())).join(" and ");
        let is_unread = self.amount.is_empty() && self.rules.contains(&Rule::Pay);
        let amount = part(" ", if is_unread { "a sum that could not be read" } else { &self.amount });
        let (recipient, app) = (part(" to ", &self.recipient), part(" in ", &self.app));
        format!("receipt: {rules}{amount}{recipient}{app}, allowed by {}", self.allowed_by)
    }

    pub(super) fn into_proto(self) -> v1::Receipt {
        let Self { rules, amount, recipient, app, allowed_by } = self;
        v1::Receipt { rules: rules_to_proto(&rules), amount, recipient, app, allowed_by }
    }
}
