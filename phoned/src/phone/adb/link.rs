//! One connection to one phone, whichever way it goes.

use std::time::Duration;

use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{direct, server};
use crate::store::random_hex;

/// Above the largest dump and the largest screenshot.
const MAX_OUTPUT_BYTES: usize = 48 << 20;
const QUICK: Duration = Duration::from_secs(10);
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
    Server(server::Device),
    Direct(direct::Device),
}

/// A piece of a running command's output. Straight to adbd, all of it is `Stdout`.
pub enum Chunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(u8),
}

#[derive(Debug, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub code: u8,
}

impl Output {
    /// Both streams. Android's commands choose between them freely, and often exit 0 on failure.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&[self.stdout.as_slice(), &self.stderr].concat()).into_owned()
    }

    /// What the phone said, short enough for a message.
    pub fn excerpt(&self) -> String {
        let text = self.text();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("at "));
        let said = lines.take(3).collect::<Vec<_>>().join(" ");
        if said.is_empty() { format!("exit code {}", self.code) } else { one_line(&clipped(&said, 300)) }
    }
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
}

impl Link {
    pub(super) async fn open(transport: Transport, description: String) -> Result<Self> {
        const PROPERTIES: [&str; 5] =
            ["serialno", "product.manufacturer", "product.model", "build.version.release", "build.version.sdk"];
        let mut link = Self { transport, facts: Facts::default(), description, lost: CancellationToken::new() };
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
        self.guarded(deadline, async {
            match &self.transport {
                Transport::Server(device) => collect(device.shell(line, None).await?).await,
                Transport::Direct(device) => {
                    // This route has no exit codes, and a cut link can look like the end of the output.
                    let marker = random_hex(8);
                    let output = collect(device.shell(format!("{line}; echo {marker}$?"))?).await?;
                    take_exit_code(output, &marker).ok_or_else(cut)
                }
            }
        })
        .await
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
        self.guarded(TRANSFER, async {
            let output = match &self.transport {
                Transport::Server(device) => {
                    collect(device.shell(&format!("cat > {}", super::shell::quote(path)?), Some(contents)).await?)
                        .await?
                }
                Transport::Direct(device) => return device.push(contents, path.to_owned()).await,
            };
            let failed = || Error::new(Reason::PhoneFailed, output.excerpt(), "free some space on the phone");
            if output.code == 0 { Ok(()) } else { Err(failed()) }
        })
        .await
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

    /// Bounds `work`, and has the link made anew if it was cut or silent.
    async fn guarded<T>(&self, deadline: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        if self.is_lost() {
            return Err(Error::new(Reason::NoPhone, "the adb link is down", "try again in a moment"));
        }
        let outcome = tokio::select! {
            biased;
            outcome = work => outcome,
            () = self.lost() => Err(cut()),
            () = tokio::time::sleep(deadline) => Err(Error::new(
                Reason::PhoneUnresponsive,
                format!("the phone did not answer over adb within {} s", deadline.as_secs()),
                "check its cable or Wi-Fi; the daemon reconnects by itself",
            )),
        };
        if outcome.as_ref().is_err_and(|error| matches!(error.reason, Reason::PhoneUnresponsive | Reason::NoPhone)) {
            self.give_up();
        }
        outcome
    }
}

pub(super) fn cut() -> Error {
    Error::new(Reason::PhoneUnresponsive, "the adb link dropped", "the daemon reconnects by itself; try again")
}

async fn collect(mut chunks: mpsc::Receiver<Chunk>) -> Result<Output> {
    let mut output = Output::default();
    loop {
        match chunks.recv().await.ok_or_else(cut)? {
            Chunk::Stdout(bytes) => output.stdout.extend(bytes),
            Chunk::Stderr(bytes) => output.stderr.extend(bytes),
            Chunk::Exit(code) => return Ok(Output { code, ..output }),
        }
        if output.stdout.len() + output.stderr.len() > MAX_OUTPUT_BYTES {
            let message = format!("the phone sent more than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20);
            return Err(Error::new(Reason::PhoneFailed, message, "leave this screen and try again"));
        }
    }
}

fn take_exit_code(mut output: Output, marker: &str) -> Option<Output> {
    let start = output.stdout.windows(marker.len()).rposition(|window| window == marker.as_bytes())?;
    output.code = str::from_utf8(&output.stdout[start + marker.len()..]).ok()?.trim().parse().ok()?;
    output.stdout.truncate(start);
    Some(output)
}

impl Chunk {
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        match self {
            Self::Stdout(bytes) | Self::Stderr(bytes) => Some(bytes),
            Self::Exit(_) => None,
        }
    }
}
