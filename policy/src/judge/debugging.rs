//! Keeps agents from letting another computer's adb in, which would give it a shell outside every rule.
//!
//! It goes by the key's fingerprint, which no language translates.

use crate::read::{Control, Page, says};
use crate::words::Cue;

const FINGERPRINT_BYTES: usize = 16;

/// Such as `0A:1B:...`, the key's MD5 in "Allow USB debugging?".
fn has_fingerprint(text: &str) -> bool {
    let is_byte = |pair: &&str| pair.len() == 2;
    let mut runs = text.split(|c: char| !c.is_ascii_hexdigit() && c != ':');
    runs.any(|run| run.split(':').filter(is_byte).count() == FINGERPRINT_BYTES)
}

pub(super) fn forbids(page: &Page, control: Option<&Control>) -> Option<String> {
    let declines = control.is_some_and(|control| page.name_meaning(control, Cue::Decline).has(Cue::Decline));
    let asks_about_key = || page.texts.iter().any(|id| has_fingerprint(says(page.node(*id))));
    (page.package_has(&["com.android.systemui"]) && !declines && asks_about_key())
        .then(|| "only the owner may accept a key for adb".to_owned())
}
