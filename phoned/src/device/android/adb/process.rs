//! A command of any length of life, with its own streams and exit code, and killed for certain, on either route.

use std::sync::Arc;

use phoned_proto::{Error, Result};
use tokio::sync::mpsc;

use super::link::{Transport, take_pid, without_terminal};
use super::{Chunk, Link, expiry, shell, upload};
use crate::device::android::leftovers::{Leftover, scratch_path};
use crate::device::android::place::Place;
use crate::device::permit::{SendCheck, expired};
use crate::device::shell::{Feed, cut_short};
use crate::store::random_hex;

/// A request to the adb server has four hex digits of length.
const MAX_SERVICE_BYTES: usize = 60_000;
const PID_PATIENCE: std::time::Duration = std::time::Duration::from_secs(10);

pub async fn run(
    link: &Arc<Link>,
    check: &SendCheck,
    line: &str,
    mut stdin: Option<Feed>,
    chunks: &mpsc::Sender<Chunk>,
) -> Result<()> {
    let command = shell::line(["sh", "-c", line])?;
    if command.len() > MAX_SERVICE_BYTES {
        return Err(Error::invalid("the line has too many quotes to be sent", "push it as a script"));
    }
    let place = Place::Adb(link.clone());
    let (mut spool, mut errors, mut marker) = (None, None, None);
    // adb_client has one stream, no exit code and no way to end an input, so files and a marker stand in.
    let command = if link.is_direct() {
        let mut input = "/dev/null";
        if let Some(stdin) = stdin.take() {
            input = &spool.insert(Leftover::new(&place, scratch_path("in"))).path;
            tokio::select! {
                biased;
                () = chunks.closed() => return Ok(()),
                pushed = upload::store(link, input, stdin) => pushed?,
            }
        }
        let errors = &errors.insert(Leftover::new(&place, scratch_path("err"))).path;
        let marker = marker.insert(format!("@{}", random_hex(8)));
        without_terminal(&format!("{command} <{input} 2>{errors}; echo {marker}$?; cat {errors}; rm -f {errors}"))
    } else {
        command
    };
    let time = if check.is_read() { None } else { Some(expiry::time_for(link, check).await?) };
    if chunks.is_closed() {
        return Ok(());
    }
    let starting = async {
        // adbd makes each shell the leader of a group. Hanging up alone would leave its children running.
        let line = format!("{}echo $$; {command}", time.map(expiry::guard).unwrap_or_default());
        let (mut raw, feeding) = match &link.transport {
            Transport::Server(device) => device.session(&line, stdin).await?,
            Transport::Direct(device) => (device.shell(line)?, Box::pin(std::future::pending()) as _),
        };
        first_line(&mut raw).await.map(|(pid, first)| (raw, feeding, pid, first))
    };
    let (mut raw, feeding, pid, first) =
        check.send(async { tokio::time::timeout(PID_PATIENCE, starting).await.map_err(|_| cut_short())? }).await?;
    let relaying = async {
        let mut framing = marker.map(Framing::new);
        let mut next = Some(Chunk::Stdout(first));
        loop {
            let chunk = match next.take() {
                Some(chunk) => chunk,
                None => raw.recv().await.ok_or_else(cut_short)?,
            };
            let decoded = match &mut framing {
                Some(framing) => framing.decode(chunk)?,
                None => vec![chunk],
            };
            for chunk in decoded {
                match chunk {
                    Chunk::Exit(code) => return Ok(Some(code)),
                    Chunk::Stdout(bytes) | Chunk::Stderr(bytes) if bytes.is_empty() => {}
                    chunk => drop(chunks.send(chunk).await),
                }
            }
        }
    };
    let ended = tokio::select! {
        ended = relaying => ended,
        error = feeding => Err(error),
        () = link.lost() => Err(cut_short()),
        () = chunks.closed() => Ok(None),
    };
    if let Ok(Some(code)) = ended {
        errors.into_iter().for_each(Leftover::forget);
        let _ = chunks.send(Chunk::Exit(code)).await;
    } else {
        let _ = link.run(&format!("kill -9 -- -{pid} {pid}")).await;
    }
    ended.map(drop)
}

/// The number on the first line, and what came after it.
async fn first_line(raw: &mut mpsc::Receiver<Chunk>) -> Result<(u32, Vec<u8>)> {
    let mut bytes = Vec::new();
    while !bytes.contains(&b'\n') {
        bytes.extend(raw.recv().await.and_then(Chunk::into_bytes).ok_or_else(cut_short)?);
    }
    if expiry::was_late(&bytes) {
        return Err(expired());
    }
    Ok((take_pid(&mut bytes).ok_or_else(cut_short)?, bytes))
}

/// Takes apart one stream that has the output, a marker with the exit code on a line, and then the errors.
struct Framing {
    marker: String,
    held: Vec<u8>,
    is_past_marker: bool,
    code: Option<u8>,
    finder: regex::bytes::Regex,
}

impl Framing {
    fn new(marker: String) -> Self {
        let finder = regex::bytes::Regex::new(&marker).expect("an at sign and hex digits are a valid pattern");
        Self { marker, held: Vec::new(), is_past_marker: false, code: None, finder }
    }

    fn decode(&mut self, chunk: Chunk) -> Result<Vec<Chunk>> {
        let Some(bytes) = chunk.into_bytes() else { return Ok(vec![Chunk::Exit(self.code.ok_or_else(cut_short)?)]) };
        self.held.extend_from_slice(&bytes);
        let mut decoded = Vec::new();
        if !self.is_past_marker {
            let found = self.finder.find(&self.held).map(|found| found.start());
            let begins_marker = |length: &usize| self.held.ends_with(&self.marker.as_bytes()[..*length]);
            let end =
                found.unwrap_or_else(|| self.held.len() - (0..self.marker.len()).rfind(begins_marker).unwrap_or(0));
            let rest = self.held.split_off(end);
            decoded.push(Chunk::Stdout(std::mem::replace(&mut self.held, rest)));
            self.is_past_marker = found.is_some();
        }
        if let (true, None) = (self.is_past_marker, self.code)
            && let Some(end) = self.held.iter().position(|byte| *byte == b'\n')
        {
            let code = String::from_utf8_lossy(&self.held[self.marker.len()..end]).trim().parse();
            self.code = Some(code.map_err(|_| cut_short())?);
            self.held.drain(..=end);
        }
        if self.code.is_some() {
            decoded.push(Chunk::Stderr(std::mem::take(&mut self.held)));
        }
        Ok(decoded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_streams_come_apart_wherever_the_bytes_are_cut() {
        let whole = b"a@1@12\xff@12ab42\nerr\n";
        for size in 1..=whole.len() {
            let (mut framing, mut streams) = (Framing::new("@12ab".into()), [Vec::new(), Vec::new()]);
            for chunk in whole.chunks(size).flat_map(|piece| framing.decode(Chunk::Stdout(piece.to_vec())).unwrap()) {
                streams[usize::from(matches!(chunk, Chunk::Stderr(_)))].extend(chunk.into_bytes().unwrap());
            }
            assert_eq!(streams, [&b"a@1@12\xff"[..], b"err\n"]);
            assert!(matches!(framing.decode(Chunk::Exit(0)).unwrap()[..], [Chunk::Exit(42)]));
        }
        assert!(Framing::new("@12ab".into()).decode(Chunk::Exit(0)).is_err());
    }
}
