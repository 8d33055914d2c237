//! Writes a file straight through adbd.
//!
//! Not by adb_client's `push`: from Android 14, adbd answers a write with an OKAY for each part of it that the service
//! takes, and `push` fails on the extra ones. Its `exec` ignores them, but then never waits for the phone. So the file
//! goes in pieces, each to a command that takes just that many bytes, and the next piece waits for it to end.

use futures_util::StreamExt;
use phoned_proto::{Error, Reason, Result};

use super::link::{Transport, cut, take_exit_code};
use super::{Link, Output, shell};
use crate::device::Feed;
use crate::store::random_hex;

/// The most that waits in adbd's memory, and that another command waits behind.
const PIECE_BYTES: usize = 1 << 20;

pub async fn store(link: &Link, path: &str, mut contents: Feed) -> Result<()> {
    let (mut pending, mut redirect) = (Vec::new(), ">");
    while let Some(bytes) = contents.next().await.transpose()? {
        for part in bytes.chunks(PIECE_BYTES) {
            if pending.len() + part.len() > PIECE_BYTES {
                write(link, std::mem::replace(&mut redirect, ">>"), path, std::mem::take(&mut pending)).await?;
            }
            pending.extend_from_slice(part);
        }
    }
    write(link, redirect, path, pending).await
}

async fn write(link: &Link, redirect: &str, path: &str, piece: Vec<u8>) -> Result<()> {
    let Transport::Direct(device) = &link.transport else { return Err(cut()) };
    // Some versions of `head` take a count of zero for no count, and would wait for ten lines.
    let reader = if piece.is_empty() { "true".to_owned() } else { format!("head -c {}", piece.len()) };
    let marker = random_hex(8);
    let line = format!("{reader} {redirect} {}; echo {marker}$?", shell::quote(path)?);
    let mut output = Output { stdout: link.transfer(device.feed(line, piece)).await?, ..Output::default() };
    take_exit_code(&mut output, &marker).ok_or_else(cut)?;
    check_written(&output)
}

/// The verdict on a command that wrote a file.
pub fn check_written(output: &Output) -> Result<()> {
    let hint = match output.code {
        0 => return Ok(()),
        _ if output.text().contains("No space left") => "free some space on the phone",
        _ => "check the folder, and that it may be written to",
    };
    Err(Error::new(Reason::PhoneFailed, format!("cannot copy to the phone: {}", output.excerpt()), hint))
}
