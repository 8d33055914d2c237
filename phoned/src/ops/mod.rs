//! What agents ask for, each as steps through the gate.

pub mod apps;
pub mod device;
pub mod keys;
pub mod scroll;
pub mod setup;
pub mod touch;
pub mod typing;
