//! Masks secrets in a stream of text. A binary stream is left as it is, since a chance match would corrupt it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use phoned_proto::Result;

use super::Masking;
use crate::device::{Chunk, Output, Process};

/// Above the longest secret.
pub const OVERLAP_BYTES: usize = 4096;
const MAX_HELD_BYTES: usize = 64 << 10;

/// A prompt has no line break, and is shown once nothing has followed it for this long.
const HOLD: Duration = Duration::from_millis(200);

/// What a running command prints, masked. Dropping this kills the command.
pub struct MaskedOutput {
    process: Process,
    /// For the standard output and the standard error.
    maskers: [Masker; 2],
    /// The command has ended, and what is held comes before its code.
    exit: Option<u8>,
}

impl MaskedOutput {
    pub(super) fn new(process: Process, maskers: [Masker; 2]) -> Self {
        Self { process, maskers, exit: None }
    }

    pub fn has_masked(&self) -> bool {
        self.maskers[0].has_masked
    }

    /// Not to be called again after `Exit` or an error. A piece may be empty.
    pub async fn next(&mut self) -> Result<Chunk> {
        let [stdout, stderr] = &mut self.maskers;
        if self.exit.is_none() {
            let shows_prompt = [&stdout, &stderr].iter().any(|masker| masker.may_prompt && !masker.held.is_empty());
            tokio::select! {
                biased;
                chunk = self.process.next() => match chunk? {
                    Chunk::Stdout(bytes) => return Ok(Chunk::Stdout(stdout.push(bytes))),
                    Chunk::Stderr(bytes) => return Ok(Chunk::Stderr(stderr.push(bytes))),
                    Chunk::Exit(code) => self.exit = Some(code),
                },
                () = tokio::time::sleep(HOLD), if shows_prompt => {}
            }
        }
        Ok(match self.exit {
            _ if !stdout.held.is_empty() => Chunk::Stdout(stdout.finish()),
            Some(code) if stderr.held.is_empty() => Chunk::Exit(code),
            _ => Chunk::Stderr(stderr.finish()),
        })
    }

    /// All of it at once, and whether anything was masked in the standard output.
    pub async fn collect(self) -> Result<(Output, bool)> {
        let (Output { stdout, stderr, code }, [mut out, mut err]) = (self.process.collect().await?, self.maskers);
        let (stdout, stderr) = ([out.push(stdout), out.finish()].concat(), [err.push(stderr), err.finish()].concat());
        Ok((Output { stdout, stderr, code }, out.has_masked))
    }
}

pub struct Masker {
    masking: Arc<Masking>,
    companion_token: Option<String>,
    may_prompt: bool,
    /// Known from the first piece.
    is_text: Option<bool>,
    held: Vec<u8>,
    has_masked: bool,
}

impl Masker {
    pub fn for_file(masking: Arc<Masking>) -> Self {
        let is_text = masking.secrets.is_empty().then_some(false);
        Self { masking, companion_token: None, may_prompt: false, is_text, held: Vec::new(), has_masked: false }
    }

    pub fn for_shell(masking: Arc<Masking>) -> Self {
        let companion_token = masking.state.get().companion_token.filter(|token| !token.is_empty());
        Self { companion_token, may_prompt: true, is_text: None, ..Self::for_file(masking) }
    }

    /// What can be passed on so far. The end of an unfinished line may be the start of a secret, and is held.
    fn push(&mut self, bytes: Vec<u8>) -> Vec<u8> {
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

    /// All that is held.
    fn finish(&mut self) -> Vec<u8> {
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
            let text = self.masking.secrets.masked(text.to_owned());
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
