//! Finds what a touch would hit, on the raw tree.
//!
//! Invariants: no I/O, no async and no clocks, and no tree makes it panic or recurse.

mod hit;
mod outline;

pub use hit::{Hit, Obstacle, takes_touches};
pub use outline::{NodeId, Outline};
