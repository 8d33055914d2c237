//! What agents ask for, each as an operation that the gate runs.

mod action;
mod app_names;
pub mod apps;
pub mod double_tap;
pub mod files;
mod fill;
pub mod hardware;
mod keyboard;
mod keys;
mod link;
mod lists;
pub mod maintenance;
mod named_action;
mod narrowing;
pub mod notification_deeds;
pub mod notification_reads;
pub mod private_read;
pub mod read_files;
pub mod scroll;
pub mod self_test;
pub mod set;
pub mod shell;
pub mod steps;
pub mod strokes;
mod swipe_path;
pub mod telephony;
pub mod touch;
pub mod typing;
pub mod upload;

pub use action::Action;
