//! `uiautomator dump` XML, in and out.

mod read;
mod write;

pub use read::{DumpError, MAX_DUMP_BYTES, parse};
pub use write::write;

use crate::Flags;

/// The boolean attributes, in the order in which Android writes them.
const FLAG_ATTRIBUTES: [(&str, Flags); 10] = [
    ("checkable", Flags::CHECKABLE),
    ("checked", Flags::CHECKED),
    ("clickable", Flags::CLICKABLE),
    ("enabled", Flags::ENABLED),
    ("focusable", Flags::FOCUSABLE),
    ("focused", Flags::FOCUSED),
    ("scrollable", Flags::SCROLLABLE),
    ("long-clickable", Flags::LONG_CLICKABLE),
    ("password", Flags::PASSWORD),
    ("selected", Flags::SELECTED),
];

#[cfg(test)]
mod tests;
