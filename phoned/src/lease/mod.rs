//! Who may drive one display. Pure: time comes in as an argument, and nothing here waits or does I/O.

mod claim;
mod machine;
mod prompts;
mod task_grant;

pub use claim::{Claim, Grant, LeaseRequest, Notices, rules_to_proto, seconds};
pub use machine::{Machine, paused};
pub use prompts::{Approval, Question, name_rules, shown_name};
pub use task_grant::{Extent, task_scope};
#[cfg(test)]
pub use {
    claim::DEFAULT_TTL,
    machine::{MAX_TENURE, PAUSED_HOLD, PLACE_KEPT},
    prompts::APPROVAL_TIMEOUT,
};
