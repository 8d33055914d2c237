//! The rule files, and the index that says what a text means.

mod file;
mod lexicon;
mod link;
mod topic;

pub use file::{OwnerRule, RulesError, load_built_in, load_owner};
pub use lexicon::{Finding, Lexicon, Meaning, Source, Strength};
pub use link::Link;
pub use topic::{Cue, Topics};
