//! What a daemon that runs in Termux can do as its own user.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use futures_util::StreamExt;
use phoned_proto::{Error, Reason, Result, unix};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use crate::device::permit::SendCheck;
use crate::device::{Chunk, Feed};

type Chunks = tokio::sync::mpsc::Sender<Chunk>;

pub(super) async fn run(
    home: &Path,
    check: &SendCheck,
    line: &str,
    stdin: Option<Feed>,
    chunks: &Chunks,
) -> Result<()> {
    let failed = |error| Error::new(Reason::PhoneFailed, format!("cannot run sh in Termux: {error}"), "check its home");
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(home).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // No link lies between the last check and the command, so it needs no deadline.
    let mut child = check.send(async { command.spawn().map_err(failed) }).await?;
    let mut input = child.stdin.take().and_then(|pipe| ChildStdin::from_std(pipe).ok());
    let stdout = child.stdout.take().and_then(|pipe| ChildStdout::from_std(pipe).ok());
    let stderr = child.stderr.take().and_then(|pipe| ChildStderr::from_std(pipe).ok());
    let (group, ending) = (Pid::from_child(&child), unix::exit_code(child));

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
        ending.await.map_err(failed)
    };
    let ended = tokio::select! {
        ended = running => ended.map(Some),
        cut = feeding => cut,
        () = chunks.closed() => Ok(None),
    };
    if let Ok(Some(code)) = ended {
        let _ = chunks.send(Chunk::Exit(code)).await;
    } else {
        let _ = kill_process_group(group, Signal::KILL);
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
