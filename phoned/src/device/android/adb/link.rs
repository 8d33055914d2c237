//! One connection to one phone, whichever way it goes.

use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::text::one_line;
use phoned_proto::{Error, Reason, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Notify, mpsc};
use tokio_util::sync::CancellationToken;

use super::{Chunk, Output, direct, server, upload};
use crate::device::feed_of;
use crate::store::random_hex;

/// Above the largest dump and the largest screenshot.
const MAX_OUTPUT_BYTES: usize = 48 << 20;
const QUICK: Duration = Duration::from_secs(10);
const HEARTBEAT: Duration = Duration::from_secs(15);
const TRANSFER: Duration = Duration::from_secs(60);

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// A connection to a port on the phone.
pub struct Tunnel {
    pub stream: Box<dyn Stream>,
    /// A local port that leads there too. Drop it once the far side has answered.
    pub forward: Option<direct::Forward>,
}

pub enum Transport {
    Server(server::Transport),
    Direct(direct::Transport),
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub serial: String,
    pub manufacturer: String,
    pub model: String,
    pub android_release: String,
    pub api_level: u32,
}

pub struct Link {
    pub(super) transport: Transport,
    pub facts: Facts,
    /// How the phone is reached, for people.
    pub description: String,
    lost: CancellationToken,
    /// Signalled when a command has missed its deadline, which may be its own fault or the link's.
    doubt: Notify,
    /// The shells of such commands, which are still to be killed.
    overdue: Mutex<Vec<u32>>,
}

impl Link {
    pub(super) async fn open(transport: Transport, description: String) -> Result<Self> {
        const PROPERTIES: [&str; 5] =
            ["serialno", "product.manufacturer", "product.model", "build.version.release", "build.version.sdk"];
        let (facts, lost, doubt, overdue) = Default::default();
        let mut link = Self { transport, facts, description, lost, doubt, overdue };
        let line = PROPERTIES.map(|name| format!("getprop ro.{name}")).join("; ");
        let text = link.run(&line).await?.text();
        let mut values = text.lines().map(|value| one_line(value.trim()));
        let mut next = || values.next().unwrap_or_default();
        let (serial, manufacturer, model, android_release) = (next(), next(), next(), next());
        link.facts = Facts { serial, manufacturer, model, android_release, api_level: next().parse().unwrap_or(0) };
        Ok(link)
    }

    pub fn is_direct(&self) -> bool {
        matches!(self.transport, Transport::Direct(_))
    }

    pub fn is_lost(&self) -> bool {
        self.lost.is_cancelled()
    }

    pub(super) async fn lost(&self) {
        self.lost.cancelled().await;
    }

    pub(super) fn give_up(&self) {
        self.lost.cancel();
    }

    pub async fn run(&self, line: &str) -> Result<Output> {
        self.run_for(line, QUICK).await
    }

    /// `NO_PHONE` means that the command never started. After `PHONE_UNRESPONSIVE` it may have run.
    pub async fn run_for(&self, line: &str, deadline: Duration) -> Result<Output> {
        let mut output = Output::default();
        let ran = self.guarded(deadline, self.exchange(line, &mut output)).await;
        match (ran, take_pid(&mut output.stdout)) {
            (Ok(()), _) => Ok(output),
            (Err(error), pid) => {
                self.overdue.lock().extend(pid);
                self.doubt.notify_one();
                Err(error)
            }
        }
    }

    /// As [`Self::run_for`], for a line that ends by itself and must never be killed halfway.
    pub async fn run_to_its_end(&self, line: &str, deadline: Duration) -> Result<Output> {
        let mut output = Output::default();
        self.guarded(deadline, self.exchange(line, &mut output)).await.inspect_err(|_| self.doubt.notify_one())?;
        take_pid(&mut output.stdout);
        Ok(output)
    }

    /// The output begins with the shell's process id, by which a command that is overdue can be killed.
    async fn exchange(&self, line: &str, output: &mut Output) -> Result<()> {
        match &self.transport {
            Transport::Server(device) => collect(device.shell(&format!("echo $$; {line}"), None).await?, output).await,
            Transport::Direct(device) => {
                // This route has no exit codes, and a cut link can look like the end of the output.
                let marker = random_hex(8);
                // The space keeps a line that begins with a bracket from being read as arithmetic.
                let line = without_terminal(&format!("( {line}); echo {marker}$?"));
                collect(device.shell(format!("echo $$; {line}"))?, output).await?;
                take_exit_code(output, &marker).ok_or_else(cut)
            }
        }
    }

    /// Ends when the link is lost. Only this and [`Self::guarded`] decide that, and only if a command that does nothing
    /// fails, so one command that is slow or is killed takes no other with it.
    pub(super) async fn watch_over(&self) {
        // An adb server says by itself when a phone goes.
        let has_heartbeat = self.is_direct();
        while !self.is_lost() {
            tokio::select! {
                () = self.lost() => {}
                () = self.doubt.notified() => self.probe().await,
                () = tokio::time::sleep(HEARTBEAT), if has_heartbeat => self.probe().await,
            }
        }
    }

    async fn probe(&self) {
        let kills: String = self.overdue.lock().drain(..).map(|pid| format!("kill -9 -- -{pid} {pid}; ")).collect();
        let answered =
            tokio::time::timeout(QUICK, self.exchange(&format!("{kills}true"), &mut Output::default())).await;
        if !matches!(answered, Ok(Ok(()))) {
            self.give_up();
        }
    }

    /// Starts a command that keeps running. Dropping the receiver lets go of it.
    pub async fn spawn(&self, line: &str) -> Result<mpsc::Receiver<Chunk>> {
        self.guarded(QUICK, async {
            match &self.transport {
                Transport::Server(device) => device.shell(line, None).await,
                Transport::Direct(device) => device.shell(line.to_owned()),
            }
        })
        .await
    }

    pub async fn upload(&self, contents: &'static [u8], path: &str) -> Result<()> {
        let Transport::Server(device) = &self.transport else {
            return upload::store(self, path, feed_of(contents.to_vec())).await;
        };
        let (line, mut output) = (format!("cat > {}", super::shell::quote(path)?), Output::default());
        self.transfer(async { collect(device.shell(&line, Some(contents)).await?, &mut output).await }).await?;
        upload::check_written(&output)
    }

    /// Bounds the sending of a megabyte or so.
    pub(super) async fn transfer<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.guarded(TRANSFER, work).await
    }

    /// `None` if nothing listens there.
    pub async fn tunnel(&self, port: u16) -> Result<Option<Tunnel>> {
        self.guarded(QUICK, async {
            match &self.transport {
                Transport::Server(device) => device.tunnel(port).await,
                Transport::Direct(device) => device.tunnel(port).await.map(Some),
            }
        })
        .await
    }

    /// Bounds `work`. If it was cut, the link has been tested by the time this returns, so a retry finds a live one.
    async fn guarded<T>(&self, deadline: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        if self.is_lost() {
            return Err(Error::new(Reason::NoPhone, "the adb link is down", "try again in a moment"));
        }
        let outcome = tokio::select! {
            biased;
            outcome = work => outcome,
            () = self.lost() => return Err(cut()),
            () = tokio::time::sleep(deadline) => {
                self.doubt.notify_one();
                let message = format!("the phone did not answer over adb within {} s", deadline.as_secs());
                return Err(Error::new(Reason::PhoneUnresponsive, message, "try again; if it goes on, check its cable or Wi-Fi"));
            }
        };
        if outcome.as_ref().is_err_and(|error| matches!(error.reason, Reason::PhoneUnresponsive | Reason::NoPhone)) {
            self.lost.run_until_cancelled(self.probe()).await;
        }
        outcome
    }
}

/// Straight to adbd a line gets a terminal, and programs act otherwise on one: `ls` prints columns and escapes names.
pub(super) fn without_terminal(line: &str) -> String {
    format!("{{ {line}; }} </dev/null 2>&1 | cat")
}

pub(super) fn cut() -> Error {
    Error::new(Reason::PhoneUnresponsive, "the adb link dropped", "the daemon reconnects by itself; try again")
}

async fn collect(mut chunks: mpsc::Receiver<Chunk>, output: &mut Output) -> Result<()> {
    loop {
        match chunks.recv().await.ok_or_else(cut)? {
            Chunk::Stdout(bytes) => output.stdout.extend(bytes),
            Chunk::Stderr(bytes) => output.stderr.extend(bytes),
            Chunk::Exit(code) => {
                output.code = code;
                return Ok(());
            }
        }
        if output.stdout.len() + output.stderr.len() > MAX_OUTPUT_BYTES {
            let message = format!("the phone sent more than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20);
            return Err(Error::new(Reason::PhoneFailed, message, "leave this screen and try again"));
        }
    }
}

/// Takes the first line, if it is whole and is a process id.
pub(super) fn take_pid(stdout: &mut Vec<u8>) -> Option<u32> {
    let end = stdout.iter().position(|byte| *byte == b'\n')?;
    let pid = str::from_utf8(&stdout[..end]).ok()?.trim().parse().ok().filter(|pid| *pid > 1)?;
    stdout.drain(..=end);
    Some(pid)
}

pub(super) fn take_exit_code(output: &mut Output, marker: &str) -> Option<()> {
    let start = output.stdout.windows(marker.len()).rposition(|window| window == marker.as_bytes())?;
    output.code = str::from_utf8(&output.stdout[start + marker.len()..]).ok()?.trim().parse().ok()?;
    output.stdout.truncate(start);
    Some(())
}
