//! Commands as the daemon's own user, for a daemon that runs in Termux.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use futures_util::StreamExt;
use phoned_proto::{Error, Reason, Result};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::adb::Chunk;
use super::place::{Chunks, Feed};

pub(super) async fn run(home: &Path, line: &str, stdin: Option<Feed>, chunks: &Chunks) -> Result<()> {
    let failed = |error| Error::new(Reason::PhoneFailed, format!("cannot run sh in Termux: {error}"), "check its home");
    let mut command = tokio::process::Command::new("sh");
    command.args(["-c", line]).current_dir(home).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failed)?;
    let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    let (mut input, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());

    let feeding = async {
        if let (Some(mut stdin), Some(input)) = (stdin, input.as_mut()) {
            while let Some(bytes) = stdin.next().await.transpose()? {
                if input.write_all(&bytes).await.is_err() {
                    break;
                }
            }
        }
        input = None;
        std::future::pending().await
    };
    let running = async {
        tokio::join!(relay(stdout, Chunk::Stdout, chunks), relay(stderr, Chunk::Stderr, chunks));
        child.wait().await.map_err(failed)
    };
    let ended = tokio::select! {
        ended = running => ended.map(Some),
        cut = feeding => cut,
        () = chunks.closed() => Ok(None),
    };
    if let Ok(Some(status)) = ended {
        let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
        let _ = chunks.send(Chunk::Exit(code as u8)).await;
    } else if let Some(group) = group {
        let _ = kill_process_group(group, Signal::KILL);
        let _ = child.wait().await;
    }
    ended.map(drop)
}

async fn relay(stream: Option<impl AsyncRead + Unpin>, wrap: fn(Vec<u8>) -> Chunk, chunks: &Chunks) {
    let Some(mut stream) = stream else { return };
    loop {
        let mut bytes = Vec::with_capacity(64 << 10);
        if !matches!(stream.read_buf(&mut bytes).await, Ok(1..)) || chunks.send(wrap(bytes)).await.is_err() {
            return;
        }
    }
}
