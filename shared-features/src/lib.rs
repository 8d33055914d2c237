//! No code. `cargo install` builds the three programs one after another, and builds a library again, with all that
//! depends on it, whenever the next program wants other features of it. They all depend on this crate, whose manifest
//! asks for the features that any of them wants.
//!
//! A line that is missing there only costs time: a library that an install compiles twice is where to look.
