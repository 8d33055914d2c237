//! Keeps secrets out of a stream of bytes. Every stream is searched, whatever its encoding. Where a placeholder would
//! spoil it, the stream fails instead.

use std::sync::Arc;
use std::time::Duration;

use aho_corasick::AhoCorasick;
use phoned_proto::{Error, Reason, Result};

use super::Masking;
use crate::device::{Chunk, MAX_COLLECTED_BYTES, Output, Process, too_much_output};
use crate::store::{Search, Share, Taken, replaced};

/// A prompt that ends as a secret begins is shown once nothing has followed it for this long.
const HOLD: Duration = Duration::from_millis(200);
/// A search takes several times the memory of what it searches.
const PIECE_BYTES: usize = 64 << 10;
const TOKEN_MASK: &[u8] = b"{{the companion's token}}";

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

    /// For output that is to be kept as a file.
    pub fn exactly(mut self) -> Self {
        if self.maskers[0].on_secret == OnSecret::Mask {
            self.maskers[0].on_secret = OnSecret::Fail;
        }
        self
    }

    /// For a capture, which was masked as it was written. Its numbers and pixels match a short secret only by chance.
    pub fn masked_already(mut self) -> Self {
        self.maskers[0].on_secret = OnSecret::Pass;
        self
    }

    /// Not to be called again after `Exit` or an error. A piece may be empty.
    pub async fn next(&mut self) -> Result<Chunk> {
        let [stdout, stderr] = &mut self.maskers;
        if self.exit.is_none() {
            let shows_prompt = [&stdout, &stderr].iter().any(|masker| masker.may_prompt && !masker.held.is_empty());
            tokio::select! {
                biased;
                chunk = self.process.next() => match chunk? {
                    Chunk::Stdout(bytes) => return stdout.push(bytes).map(Chunk::Stdout),
                    Chunk::Stderr(bytes) => return stderr.push(bytes).map(Chunk::Stderr),
                    Chunk::Exit(code) => self.exit = Some(code),
                },
                () = tokio::time::sleep(HOLD), if shows_prompt => {}
            }
        }
        Ok(match self.exit {
            _ if !stdout.held.is_empty() => Chunk::Stdout(stdout.release(true)?),
            Some(code) if stderr.held.is_empty() => Chunk::Exit(code),
            _ => Chunk::Stderr(stderr.release(true)?),
        })
    }

    /// All of it at once. It counts against `memory` for as long as the second value is kept.
    pub async fn collect(mut self, memory: &Share) -> Result<(Output, Taken)> {
        self.maskers.iter_mut().for_each(|masker| masker.may_prompt = false);
        let (mut output, mut taken) = (Output::default(), Taken::default());
        while output.stdout.len() + output.stderr.len() <= MAX_COLLECTED_BYTES {
            let (stream, bytes) = match self.next().await? {
                Chunk::Stdout(bytes) => (&mut output.stdout, bytes),
                Chunk::Stderr(bytes) => (&mut output.stderr, bytes),
                Chunk::Exit(code) => return Ok((Output { code, ..output }, taken)),
            };
            memory.add_to(&mut taken, bytes.len())?;
            stream.extend(bytes);
        }
        Err(too_much_output())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnSecret {
    Mask,
    Fail,
    /// For the owner's own copy of a file, and for a capture.
    Pass,
}

pub struct Masker {
    masking: Arc<Masking>,
    on_secret: OnSecret,
    companion_token: Option<(String, AhoCorasick)>,
    may_prompt: bool,
    /// What may be the start of a secret.
    held: Vec<u8>,
    has_masked: bool,
}

impl Masker {
    pub fn for_file(masking: Arc<Masking>, on_secret: OnSecret) -> Self {
        Self { masking, on_secret, companion_token: None, may_prompt: false, held: Vec::new(), has_masked: false }
    }

    pub fn for_shell(masking: Arc<Masking>) -> Self {
        let token = masking.state.get().companion_token.filter(|token| !token.is_empty());
        let companion_token = token.and_then(|token| Some((token.clone(), AhoCorasick::new([token]).ok()?)));
        Self { companion_token, may_prompt: true, ..Self::for_file(masking, OnSecret::Mask) }
    }

    /// What can be passed on so far.
    fn push(&mut self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let has_nothing_to_find = self.companion_token.is_none() && self.masking.secrets.is_empty();
        if self.on_secret == OnSecret::Pass || has_nothing_to_find && self.held.is_empty() {
            return Ok(bytes);
        }
        // No text has this byte, and a picture or an archive does not survive a placeholder.
        if bytes.contains(&0) {
            self.on_secret = OnSecret::Fail;
        }
        let mut passed = Vec::with_capacity(bytes.len());
        for piece in bytes.chunks(PIECE_BYTES) {
            self.held.extend_from_slice(piece);
            passed.extend(self.release(false)?);
        }
        Ok(passed)
    }

    fn release(&mut self, is_last: bool) -> Result<Vec<u8>> {
        let Search { mut found, mut settled } = self.masking.secrets.search(&self.held);
        if is_last {
            settled = self.held.len();
        } else if let Some((token, finder)) = &self.companion_token {
            let begun = (1..token.len()).rev().find(|length| self.held.ends_with(&token.as_bytes()[..*length]));
            settled = settled.min(self.held.len() - begun.unwrap_or(0));
            let cut =
                finder.find_iter(&self.held).map(|token| token.range()).chain(found.iter().map(|it| it.place.clone()));
            settled = cut.filter(|place| place.end > settled).map(|place| place.start).fold(settled, usize::min);
        }
        found.retain(|found| found.place.end <= settled);
        if let Some(secret) = found.first().filter(|_| self.on_secret == OnSecret::Fail) {
            return Err(cannot_copy(&secret.name));
        }
        self.has_masked |= !found.is_empty();
        let masked = replaced(&self.held[..settled], &found);
        self.held.drain(..settled);
        Ok(match self.companion_token.as_ref().filter(|(_, finder)| finder.is_match(&masked)) {
            Some((_, finder)) => finder.replace_all_bytes(&masked, &[TOKEN_MASK]),
            None => masked,
        })
    }
}

pub fn cannot_copy(secret: &str) -> Error {
    let message = format!("it has what looks like the secret {secret} in it, and a copy is exact or is not made");
    Error::new(Reason::Forbidden, message, "a text can be read with the secret masked; leave copying it to the owner")
}
