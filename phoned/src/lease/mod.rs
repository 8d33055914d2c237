//! Who may drive one display. Pure: time comes in as an argument, and nothing here waits or does I/O.

mod card;
mod claim;
mod machine;
mod place;
mod prompts;
mod steering;
mod task_grant;
mod tenant;
mod waiting;

pub use claim::{Claim, Grant, Grantor, LeaseRequest, Notices, seconds};
pub use machine::{Machine, paused};
pub use place::Place;
pub use prompts::{Approval, OpenQuestion, Question, name_rules, shown_name};
pub use task_grant::{Extent, task_scope};
pub use waiting::Waiting;
#[cfg(test)]
pub use {
    card::{COMING_BACK, NO_COUNTDOWN},
    claim::DEFAULT_TTL,
    machine::{MAX_TENURE, PAUSED_HOLD, PLACE_KEPT},
    prompts::APPROVAL_TIMEOUT,
};
