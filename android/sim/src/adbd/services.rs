//! What a stream can be opened to.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use phoned_wire::frame;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::packet::MAX_PAYLOAD;
use super::sync;
use crate::companion;
use crate::device::Device;
use crate::shell::{Pipe, Shell, Sink, Source};

/// Frame ids of the v2 shell protocol.
const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;
/// How long a command outlives its stream, so that `exec-in` can finish what it was sent.
const HANGUP_GRACE: Duration = Duration::from_millis(20);
/// How long it may take over input that was still queued when its stream closed.
const BACKLOG_GRACE: Duration = Duration::from_secs(2);

const RESTART_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
struct ShellMode {
    /// The v2 protocol, which keeps stderr apart and carries the exit code.
    framed: bool,
    /// Whether `/dev/tty` exists.
    terminal: bool,
}

/// None if the destination is another service.
pub fn shell_line(destination: &str) -> Option<&str> {
    let (name, line) = destination.split_once(':')?;
    matches!(name.split(',').next()?, "shell" | "exec").then_some(line)
}

/// Starts the service, and returns the far end of its pipe. None if there is no such service, or nothing listens.
pub fn open(device: &Arc<Device>, destination: &str, closed: CancellationToken) -> Option<DuplexStream> {
    let (name, argument) = destination.split_once(':')?;
    let options: Vec<&str> = name.split(',').collect();
    let (near, far) = tokio::io::duplex(MAX_PAYLOAD);
    let device = device.clone();
    match *options.first()? {
        "shell" | "exec" => {
            // Without the v2 protocol, adbd needs a terminal in order to hang up on the command.
            let framed = options.contains(&"v2");
            let mode = ShellMode { framed, terminal: !framed || options.contains(&"pty") };
            tokio::spawn(run_shell(device, argument.to_owned(), mode, near, closed));
        }
        "tcpip" => _ = tokio::spawn(restart(device, format!("TCP mode port: {argument}"), near)),
        "usb" => _ = tokio::spawn(restart(device, "USB mode".to_owned(), near)),
        "sync" => _ = tokio::spawn(sync::serve(device, near)),
        "tcp" => match argument.parse().ok()? {
            frame::PORT if device.phone().companion_bound() => _ = tokio::spawn(companion::serve(device, near)),
            port => {
                device.shell_listeners.lock().get(&port)?.try_send(near).ok()?;
            }
        },
        _ => return None,
    }
    Some(far)
}

/// The port stays the one that simphone was started with.
async fn restart(device: Arc<Device>, mode: String, mut pipe: DuplexStream) {
    let _ = pipe.write_all(format!("restarting in {mode}\n").as_bytes()).await;
    drop(pipe);
    tokio::time::sleep(RESTART_DELAY).await;
    device.phone().faults.tcpip_off = mode.starts_with("USB");
    device.stop_adbd();
}

/// Dropping it hangs up on the line.
struct Process {
    task: JoinSet<u8>,
    ignores_hangup: Arc<AtomicBool>,
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.ignores_hangup.load(Ordering::Relaxed) {
            self.task.detach_all();
        }
    }
}

async fn run_shell(
    device: Arc<Device>,
    line: String,
    mode: ShellMode,
    pipe: DuplexStream,
    closed: CancellationToken,
) -> io::Result<()> {
    let (mut from_client, mut to_client) = tokio::io::split(pipe);
    let (typed, stdin) = Pipe::open();
    let (printed, mut output) = Pipe::open();
    let (stdout, stderr) = (Sink::Pipe(STDOUT, printed.clone()), Sink::Pipe(STDERR, printed));
    let shell = Shell::new(device, Source::streaming(stdin), stdout, stderr, mode.terminal);

    // A task of its own, so that a busy command cannot keep the hang-up from being noticed.
    let mut process = Process { task: JoinSet::new(), ignores_hangup: shell.ignores_hangup.clone() };
    process.task.spawn(shell.run_process(line));
    let relay = async {
        while let Some(printed) = output.recv().await {
            if mode.framed {
                // adb's client reads each frame into a buffer of limited size.
                for chunk in printed.bytes.chunks(32 << 10) {
                    to_client.write_all(&framed(printed.stream, chunk)).await?;
                }
            } else {
                to_client.write_all(&printed.bytes).await?;
            }
        }
        io::Result::Ok(())
    };
    let hangup = async {
        let _ = forward_stdin(&mut from_client, typed, mode.framed).await;
        tokio::time::sleep(HANGUP_GRACE).await;
    };
    let abandoned = async {
        closed.cancelled().await;
        tokio::time::sleep(BACKLOG_GRACE).await;
    };
    let status = tokio::select! {
        (status, _) = async { tokio::join!(process.task.join_next(), relay) } => status.and_then(Result::ok).unwrap_or(1),
        () = abandoned => return Ok(()),
        () = hangup => return Ok(()),
    };
    if mode.framed {
        to_client.write_all(&framed(EXIT, &[status])).await?;
    }
    Ok(())
}

fn framed(id: u8, bytes: &[u8]) -> Vec<u8> {
    [&[id], &(bytes.len() as u32).to_le_bytes()[..], bytes].concat()
}

/// Returns when the client hangs up.
async fn forward_stdin(client: &mut (impl AsyncRead + Unpin), typed: Pipe, framed: bool) -> io::Result<()> {
    let mut typed = Some(typed);
    loop {
        let mut bytes = Vec::with_capacity(32 << 10);
        let id = if framed {
            let (id, length) = (client.read_u8().await?, client.read_u32_le().await?);
            (&mut *client).take(u64::from(length).min(MAX_PAYLOAD as u64)).read_to_end(&mut bytes).await?;
            id
        } else if client.read_buf(&mut bytes).await? == 0 {
            return Ok(());
        } else {
            STDIN
        };
        match (id, &typed) {
            (STDIN, Some(typed)) => _ = typed.send(STDIN, bytes).await,
            (CLOSE_STDIN, _) => typed = None,
            _ => {}
        }
    }
}
