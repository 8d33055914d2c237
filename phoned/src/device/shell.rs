//! Commands on the phone.

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result};
use tokio::sync::mpsc;

use super::{Permit, Sealed};

pub const MAX_COLLECTED_BYTES: usize = 16 << 20;

#[async_trait]
pub trait Shell {
    /// Fails if there is no such user on this phone.
    fn check_user(&self, user: User) -> Result<()>;

    /// Fails if a line that takes over the system's UI automation would take down the owner's controls.
    async fn check_ui_automation(&self) -> Result<()>;

    /// Whether a command can start before its standard input has ended.
    async fn streams_stdin(&self, user: User) -> Result<bool>;

    async fn start(&self, permit: Permit<Command>, stdin: Option<Feed>) -> Result<Sealed<Process>>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum User {
    /// The phone's debugging shell.
    Shell,
    /// The daemon's own user, where it runs on the phone. That is the owner's own access.
    Daemon,
}

#[derive(Debug)]
pub struct Command {
    pub user: User,
    pub line: String,
}

/// A standard input. An error means that it was cut, which is not its end.
pub type Feed = BoxStream<'static, Result<Vec<u8>>>;

pub fn feed_of(bytes: Vec<u8>) -> Feed {
    Box::pin(futures_util::stream::iter([Ok(bytes)]))
}

/// A piece of a running command's output.
pub enum Chunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(u8),
}

impl Chunk {
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        match self {
            Self::Stdout(bytes) | Self::Stderr(bytes) => Some(bytes),
            Self::Exit(_) => None,
        }
    }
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

/// A running command. Dropping this kills it, with all that it started.
pub struct Process {
    chunks: mpsc::Receiver<Chunk>,
    driver: tokio::task::JoinHandle<Result<()>>,
}

impl Process {
    /// `drive` runs in a task of its own, which outlives the `Process` for long enough to do the killing.
    pub(super) fn spawn<F>(drive: impl FnOnce(mpsc::Sender<Chunk>) -> F) -> Self
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (sender, chunks) = mpsc::channel(2);
        Self { chunks, driver: tokio::spawn(drive(sender)) }
    }

    /// One that has ended already.
    pub fn finished(Output { stdout, stderr, code }: Output) -> Self {
        Self::spawn(async move |chunks| {
            for chunk in [Chunk::Stdout(stdout), Chunk::Stderr(stderr), Chunk::Exit(code)] {
                let _ = chunks.send(chunk).await;
            }
            Ok(())
        })
    }

    /// Not to be called again after `Exit` or an error.
    pub async fn next(&mut self) -> Result<Chunk> {
        match self.chunks.recv().await {
            Some(chunk) => Ok(chunk),
            None => (&mut self.driver).await.map_err(Error::internal)?.and(Err(cut_short())),
        }
    }

    pub async fn collect(mut self) -> Result<Output> {
        let mut output = Output::default();
        while output.stdout.len() + output.stderr.len() <= MAX_COLLECTED_BYTES {
            match self.next().await? {
                Chunk::Stdout(bytes) => output.stdout.extend(bytes),
                Chunk::Stderr(bytes) => output.stderr.extend(bytes),
                Chunk::Exit(code) => return Ok(Output { code, ..output }),
            }
        }
        Err(too_much_output())
    }
}

pub fn too_much_output() -> Error {
    let message = format!("the command printed more than the {} MiB that can be held", MAX_COLLECTED_BYTES >> 20);
    Error::invalid(message, "ask for less, or run it with no pipe")
}

pub(super) fn cut_short() -> Error {
    Error::new(Reason::PhoneUnresponsive, "the command was cut short, or the link dropped", "check what it had done")
}
