//! Finds and judges what a touch would hit, on the raw tree.
//!
//! Invariants: no I/O, no async and no clocks, no tree makes it panic or recurse, and its time is linear in the size
//! of the tree.
//!
//! Imports point down this list: `judge` (acts), `read` (controls, fields, dialogs, checkpoints), `words` (the rule
//! files and their index), `classifier` (labels that no pattern knows), `text` (folding, patterns and sums).

mod classifier;
mod hit;
mod judge;
mod outline;
mod read;
mod rule;
mod rules;
pub mod shell;
mod stack;
mod text;
mod verdict;
mod words;

pub use classifier::{is_current, train};
pub use hit::{Hit, Obstacle, may_hold_link, takes_touches};
pub use outline::{NodeId, Outline};
pub use read::{Checkpoint, FieldKind};
pub use rule::{Rule, UnknownRule};
pub use rules::Rules;
pub use text::{Money, Sum};
pub use verdict::{Act, ControlIdentity, Fact, FactKind, Sight, Verdict};
pub use words::RulesError;
