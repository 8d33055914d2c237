//! Masks secrets in a stream of text. A binary stream is left as it is, since a chance match would corrupt it.

use std::ops::Range;
use std::sync::Arc;

use super::Observer;

/// Above the longest secret.
pub const OVERLAP_BYTES: usize = 4096;
const MAX_HELD_BYTES: usize = 64 << 10;

pub struct Masker {
    observer: Arc<Observer>,
    companion_token: Option<String>,
    /// Known from the first piece.
    is_text: Option<bool>,
    held: Vec<u8>,
    pub has_masked: bool,
}

impl Observer {
    pub fn file_masker(self: &Arc<Self>) -> Masker {
        let is_text = self.secrets.is_empty().then_some(false);
        Masker { observer: self.clone(), companion_token: None, is_text, held: Vec::new(), has_masked: false }
    }

    pub fn shell_masker(self: &Arc<Self>) -> Masker {
        let companion_token = self.state.get().companion_token.filter(|token| !token.is_empty());
        Masker { companion_token, is_text: None, ..self.file_masker() }
    }
}

impl Masker {
    /// What can be passed on so far. The end of an unfinished line may be the start of a secret, and is held.
    pub fn push(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        if bytes.is_empty() || !*self.is_text.get_or_insert_with(|| is_text(&bytes)) {
            return bytes;
        }
        self.held.extend_from_slice(&bytes);
        let end = match self.held.iter().rposition(|byte| *byte == b'\n') {
            Some(newline) => newline + 1,
            None if self.held.len() > MAX_HELD_BYTES => self.harmless_cut(),
            None => return Vec::new(),
        };
        let rest = self.held.split_off(end);
        let ready = self.finish();
        self.held = rest;
        ready
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// All that is held.
    pub fn finish(&mut self) -> Vec<u8> {
        let held = std::mem::take(&mut self.held);
        let masked = self.mask(&held);
        self.has_masked |= masked != held;
        masked
    }

    /// The secret that a cut at `at` would split, or else the empty range there.
    pub fn secret_around(&self, bytes: &[u8], at: usize) -> Range<usize> {
        if at >= bytes.len() || !is_text(bytes) {
            return at..at;
        }
        let whole = self.mask(bytes);
        let is_harmless = |at: &usize| [self.mask(&bytes[..*at]), self.mask(&bytes[*at..])].concat() == whole;
        (0..=at).rev().find(is_harmless).unwrap_or(0)..(at..).find(is_harmless).unwrap_or(bytes.len())
    }

    /// A place near the end that is not inside a secret.
    fn harmless_cut(&self) -> usize {
        let from = self.held.len() - 2 * OVERLAP_BYTES;
        from + self.secret_around(&self.held[from..], OVERLAP_BYTES).start
    }

    fn mask(&self, bytes: &[u8]) -> Vec<u8> {
        let mask = |text: &str| {
            let text = self.observer.secrets.mask(text.to_owned());
            match self.companion_token.as_deref().filter(|token| text.contains(token)) {
                Some(token) => text.replace(token, "{{the companion's token}}").into_bytes(),
                None => text.into_bytes(),
            }
        };
        match str::from_utf8(bytes) {
            Ok(text) => mask(text),
            Err(_) => bytes.utf8_chunks().flat_map(|chunk| [&mask(chunk.valid()), chunk.invalid()].concat()).collect(),
        }
    }
}

/// Judged by its start, which may be cut from a longer text in the middle of a character, at either end.
fn is_text(bytes: &[u8]) -> bool {
    let cut_off = bytes.iter().take(3).take_while(|byte| **byte & 0xc0 == 0x80).count();
    let start = &bytes[cut_off..bytes.len().min(OVERLAP_BYTES)];
    !start.contains(&0) && str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none())
}
