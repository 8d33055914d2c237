//! What agents ask for, each as an operation that the gate runs.

mod action;
mod app_names;
pub mod apps;
pub mod files;
mod fill;
pub mod hardware;
mod keyboard;
mod keys;
mod lists;
pub mod maintenance;
pub mod private_read;
pub mod read_files;
pub mod scroll;
pub mod self_test;
pub mod shell;
mod swipe_path;
pub mod telephony;
pub mod touch;
pub mod typing;
pub mod upload;

pub use action::Action;
