//! What agents ask for, each as steps through the gate.

mod action;
pub mod apps;
pub mod device;
pub mod doctor;
pub mod files;
mod fill;
pub mod hardware;
mod keys;
pub mod scroll;
pub mod self_test;
pub mod setup;
pub mod shell;
pub mod touch;
pub mod typing;

pub use action::Action;
