//! What would be lost by writing over a file or a field: all but what the caller put there itself.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use parking_lot::Mutex;
use phoned_policy::shell::is_scratch;
use phoned_proto::v1::{FileInfo, FileKind};

use super::Run;
use super::approval::squeeze;
use crate::store::Principal;

/// A shorter text is a name, an address or a search, which forms are there to have replaced.
pub const LONG_TEXT_CHARS: usize = 100;
const REMEMBERED_TEXTS: usize = 1000;

/// Hashes of the long texts that callers have typed.
#[derive(Default)]
pub(super) struct OwnTexts {
    hasher: RandomState,
    typed: Mutex<VecDeque<u64>>,
}

impl OwnTexts {
    /// A field may trim a text, or change its line breaks.
    fn hash(&self, token: &Principal, text: &str) -> u64 {
        self.hasher.hash_one((token.identity(), squeeze(text)))
    }
}

fn is_long(text: &str) -> bool {
    text.trim().chars().nth(LONG_TEXT_CHARS - 1).is_some()
}

impl Run {
    /// Whether it holds something that the caller did not put there.
    pub fn is_owners_file(&self, file: &FileInfo) -> bool {
        let is_empty = file.kind() == FileKind::File && file.size == 0;
        !is_scratch(&file.path) && !is_empty && !self.gate.own_files.has(&self.view().token, file)
    }

    /// For a file that holds nothing but what the caller has just put there.
    pub fn note_own_file(&self, file: &FileInfo) {
        if !is_scratch(&file.path) {
            self.gate.own_files.add(&self.view().token, file);
        }
    }

    /// Whether a field's text is long, and not one that the caller typed.
    pub(super) fn is_owners_text(&self, text: &str) -> bool {
        let texts = &self.gate.own_texts;
        is_long(text) && !texts.typed.lock().contains(&texts.hash(&self.view().token, text))
    }

    pub(super) fn note_own_text(&self, text: &str) {
        if is_long(text) {
            let texts = &self.gate.own_texts;
            let mut typed = texts.typed.lock();
            typed.push_front(texts.hash(&self.view().token, text));
            typed.truncate(REMEMBERED_TEXTS);
        }
    }
}
