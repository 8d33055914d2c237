//! What is asked of the phone: `shell`, `exec` and `abb` become RunShell, and `sync` the file calls.

use std::cell::Cell;
use std::io;
use std::time::Duration;

use phoned_proto::Error;
use phoned_proto::v1::{RunShellRequest, RunShellResponse};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{Notify, mpsc};

use super::wire::{self, OKAY, Socket};
use super::{Guard, sync};
use crate::driver::{self, Exchange, PIECE_BYTES};
use crate::output::exit_code;

pub const TUNNELS: &str = "what goes through a tunnel would skip the lease and Pause";
const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;
/// adb has no deadline of its own, so this is the most that the daemon allows.
const DEADLINE_SECONDS: u32 = 86_400;
const HANG_UP_CHECK: Duration = Duration::from_millis(500);

pub async fn serve(guard: &Guard, mut client: Socket, request: &str) -> io::Result<()> {
    let (name, argument) = request.split_once(':').unwrap_or((request, ""));
    let options: Vec<_> = name.split(',').collect();
    let is_framed = options.contains(&"v2");
    let (what, why) = match options[0] {
        // `adb shell < script`
        "shell" if argument.is_empty() && is_framed && options.contains(&"raw") => {
            return run(guard, client, shell_line("sh"), true).await;
        }
        "shell" | "exec" if argument.trim().is_empty() => {
            ("an interactive shell", "each line must be judged, so give it as `adb shell LINE`")
        }
        "shell" => return run(guard, client, shell_line(argument), is_framed).await,
        // `adb exec-out cat FILE > COPY`
        "exec" => return run(guard, client, RunShellRequest { exact: true, ..shell_line(argument) }, is_framed).await,
        service @ ("abb" | "abb_exec") => {
            let line = shlex::try_join(["cmd"].into_iter().chain(argument.trim_end_matches('\0').split('\0')));
            return run(guard, client, shell_line(&line.map_err(io::Error::other)?), service == "abb").await;
        }
        "sync" => return sync::serve(guard, client).await,
        "reverse" if argument == "list-forward" => return wire::answer(&mut client, "").await,
        "reverse" | "tcp" | "local" | "localabstract" | "localreserved" | "localfilesystem" | "jdwp" | "dev"
        | "dev-raw" => ("forwards and raw sockets", TUNNELS),
        "reboot" | "root" | "unroot" | "tcpip" | "usb" | "remount" => {
            (options[0], "it would take the phone from its owner, and end the daemon's link")
        }
        "framebuffer" => ("the framebuffer", "it cannot be masked; use `adb exec-out screencap -p`"),
        _ => ("this service", "the daemon could not tell what it does"),
    };
    wire::fail(&mut client, &wire::refusal(what, why)).await
}

fn shell_line(line: &str) -> RunShellRequest {
    let line = line.to_owned();
    RunShellRequest { line, timeout_seconds: DEADLINE_SECONDS, max_output_bytes: u64::MAX, ..Default::default() }
}

/// `is_framed` is the second shell protocol, which keeps the streams apart and has an exit code.
async fn run(guard: &Guard, client: Socket, request: RunShellRequest, is_framed: bool) -> io::Result<()> {
    let (mut from_client, to_client) = tokio::io::split(client);
    let mut printer = Printer { guard, to_client, is_framed, has_accepted: false };
    // The first protocol can tell a failure only by refusing the request, so there the answer waits for the daemon's.
    if is_framed {
        printer.accept().await?;
    }
    let (wants_stdin, has_stdin, (pieces, mut stdin)) = (Notify::new(), Cell::new(false), mpsc::channel(1));
    let listening = async {
        let hung_up = read_stdin(&mut from_client, pieces, is_framed, &has_stdin).await;
        // `adb exec-in` ends its input by hanging up, and expects the command to finish.
        if hung_up.is_ok() && !is_framed && has_stdin.get() {
            std::future::pending::<()>().await;
        }
    };
    let running = async {
        let Exchange { requests, mut responses } = match guard.driver.shell(request).await {
            Ok(exchange) => exchange,
            Err(error) => return printer.fail(error).await,
        };
        let feeding = async {
            wants_stdin.notified().await;
            while let Some(stdin) = stdin.recv().await {
                let _ = requests.send(RunShellRequest { stdin, ..Default::default() }).await;
            }
            drop(requests);
            std::future::pending().await
        };
        let printing = async {
            loop {
                let next = tokio::select! {
                    next = responses.message() => next,
                    // Behind input that the command does not read, a hang-up shows only as a failed write.
                    () = tokio::time::sleep(HANG_UP_CHECK), if is_framed => {
                        if has_stdin.get() {
                            printer.to_client.write_all(&[STDOUT, 0, 0, 0, 0]).await?;
                        }
                        continue;
                    }
                };
                match next.map_err(Error::from).and_then(|piece| piece.ok_or_else(driver::unfinished)) {
                    Ok(piece) if piece.exit_code.is_some() => return printer.print(&piece).await,
                    Ok(piece) => {
                        if piece.reads_stdin {
                            wants_stdin.notify_one();
                        }
                        printer.print(&piece).await?;
                    }
                    Err(error) => return printer.fail(error).await,
                }
            }
        };
        tokio::select! {
            printed = printing => printed,
            never = feeding => never,
        }
    };
    tokio::select! {
        ran = running => ran?,
        () = listening => return Ok(()),
    }
    // Closing with input unread would reset the connection, and could take the last of the output with it.
    printer.to_client.shutdown().await?;
    let _ =
        tokio::time::timeout(Duration::from_secs(2), tokio::io::copy(&mut from_client, &mut tokio::io::sink())).await;
    Ok(())
}

/// Ends when the client hangs up.
async fn read_stdin(
    client: &mut (impl AsyncRead + Unpin),
    pieces: mpsc::Sender<Vec<u8>>,
    is_framed: bool,
    has_stdin: &Cell<bool>,
) -> io::Result<()> {
    let mut pieces = Some(pieces);
    loop {
        let mut bytes = Vec::with_capacity(PIECE_BYTES);
        let kind = if is_framed {
            let (kind, length) = (client.read_u8().await?, client.read_u32_le().await?);
            if length > 1 << 20 {
                return Err(io::ErrorKind::InvalidData.into());
            }
            bytes.resize(length as usize, 0);
            client.read_exact(&mut bytes).await.map(|_| kind)?
        } else if client.read_buf(&mut bytes).await? == 0 {
            return Ok(());
        } else {
            STDIN
        };
        match (kind, &pieces) {
            (STDIN, Some(pieces)) => {
                has_stdin.set(true);
                for piece in bytes.chunks(PIECE_BYTES) {
                    let _ = pieces.send(piece.to_vec()).await;
                }
            }
            (CLOSE_STDIN, _) => pieces = None,
            _ => {}
        }
    }
}

struct Printer<'a, W> {
    guard: &'a Guard,
    to_client: W,
    is_framed: bool,
    has_accepted: bool,
}

impl<W: AsyncWrite + Unpin> Printer<'_, W> {
    async fn accept(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.has_accepted, true) { Ok(()) } else { self.to_client.write_all(OKAY).await }
    }

    async fn write(&mut self, kind: u8, bytes: &[u8]) -> io::Result<()> {
        if !self.is_framed {
            return if kind == EXIT { Ok(()) } else { self.to_client.write_all(bytes).await };
        }
        for piece in bytes.chunks(32 << 10) {
            self.to_client.write_all(&[&[kind], &(piece.len() as u32).to_le_bytes()[..], piece].concat()).await?;
        }
        Ok(())
    }

    async fn print(&mut self, piece: &RunShellResponse) -> io::Result<()> {
        self.guard.driver.hear(&piece.owner_messages);
        self.accept().await?;
        self.write(STDOUT, &piece.stdout).await?;
        self.write(STDERR, &piece.stderr).await?;
        let Some(code) = piece.exit_code else { return Ok(()) };
        // With one stream they would corrupt the output, so there they go to the guard's own.
        for message in if self.is_framed { self.guard.driver.take_messages() } else { Vec::new() } {
            self.write(STDERR, format!("{}\n", phoned_proto::text::printable(&message.to_text())).as_bytes()).await?;
        }
        self.write(EXIT, &[code as u8]).await
    }

    async fn fail(&mut self, error: Error) -> io::Result<()> {
        let error = self.guard.driver.failure(error);
        if !self.has_accepted {
            return wire::fail(&mut self.to_client, &wire::describe(&error)).await;
        }
        self.write(STDERR, format!("{}\n", wire::describe(&error)).as_bytes()).await?;
        self.write(EXIT, &[exit_code(&error)]).await
    }
}
