//! Window ids. As on Android, they come from one counter and none is used twice.

use std::sync::atomic::{AtomicI32, Ordering};

/// The system's windows are hidden and shown, but never made anew.
pub const STATUS_BAR: i32 = 1;
/// The lock screen is drawn in this window too.
pub const SHADE: i32 = 2;
pub const KEYBOARD: i32 = 3;
pub const DIVIDER: i32 = 4;

static NEXT: AtomicI32 = AtomicI32::new(DIVIDER + 1);

pub fn next() -> i32 {
    NEXT.fetch_add(1, Ordering::Relaxed)
}
