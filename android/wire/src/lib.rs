//! What crosses the wire between phoned and a phone.
//!
//! Invariants: this crate does no I/O, and no input makes it panic or recurse.

pub mod background;
pub mod doctor;
pub mod dump;
pub mod frame;
mod geometry;
mod handshake;
pub mod notifications;
pub mod owner;
#[cfg(test)]
mod tests;
mod tree;

pub use geometry::{Point, Rect};
pub use tree::{Edges, Flags, MAX_DEPTH, MAX_NODES, NamedAction, Node, Range, Toast, Tree, Window, WindowKind};
