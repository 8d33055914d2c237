//! Where a command runs: as the adb shell user, or as the daemon's own user in Termux.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::BoxStream;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::{Semaphore, mpsc};

use super::adb::{Chunk, Link, Output, process, shell};
use super::termux;

/// Half of the threads that adb_client may have, so that reads and inputs always find one.
const MAX_PROCESSES: usize = 24;
const MAX_COLLECTED_BYTES: usize = 16 << 20;
const QUICK: Duration = Duration::from_secs(15);

static PROCESSES: Semaphore = Semaphore::const_new(MAX_PROCESSES);

/// A standard input. An error means that it was cut, which is not its end.
pub type Feed = BoxStream<'static, Result<Vec<u8>>>;
pub(super) type Chunks = mpsc::Sender<Chunk>;

pub fn feed_of(bytes: Vec<u8>) -> Feed {
    Box::pin(futures_util::stream::iter([Ok(bytes)]))
}

#[derive(Clone)]
pub enum Place {
    Adb(Arc<Link>),
    /// With its home.
    Termux(PathBuf),
}

/// A running command. Dropping this kills it, with all that it started.
pub struct Process {
    chunks: mpsc::Receiver<Chunk>,
    driver: tokio::task::JoinHandle<Result<()>>,
}

impl Process {
    /// Not to be called again after `Exit` or an error.
    pub async fn next(&mut self) -> Result<Chunk> {
        match self.chunks.recv().await {
            Some(chunk) => Ok(chunk),
            None => (&mut self.driver).await.map_err(Error::internal)?.and(Err(process::cut_short())),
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
        let message = format!("the command printed more than the {} MiB that can be held", MAX_COLLECTED_BYTES >> 20);
        Err(Error::invalid(message, "ask for less, or run it with no pipe"))
    }
}

impl Place {
    pub fn start(&self, line: &str, stdin: Option<Feed>) -> Result<Process> {
        let slot = PROCESSES.try_acquire().map_err(|_| {
            Error::new(Reason::Overloaded, format!("{MAX_PROCESSES} commands are running already"), "try again shortly")
        })?;
        let (place, line, (sender, chunks)) = (self.clone(), line.to_owned(), mpsc::channel(2));
        // A task of its own, which outlives the `Process` for long enough to do the killing.
        let driver = tokio::spawn(async move {
            let _slot = slot;
            match place {
                Self::Adb(link) => process::run(&link, &line, stdin, &sender).await,
                Self::Termux(home) => termux::run(&home, &line, stdin, &sender).await,
            }
        });
        Ok(Process { chunks, driver })
    }

    /// For a command that answers at once.
    pub async fn ask(&self, line: &str) -> Result<Output> {
        match self {
            Self::Adb(link) => link.run_for(line, QUICK).await,
            Self::Termux(_) => tokio::time::timeout(QUICK, self.start(line, None)?.collect()).await.map_err(|_| {
                Error::new(Reason::PhoneUnresponsive, "a command in Termux did not end", "check its storage")
            })?,
        }
    }

    /// Whether a command can start before its input has ended.
    pub fn streams_stdin(&self) -> bool {
        !matches!(self, Self::Adb(link) if link.is_direct())
    }

    /// Writes `contents` to a new file.
    pub async fn store(&self, path: &str, contents: Feed) -> Result<()> {
        if let (Self::Adb(link), false) = (self, self.streams_stdin()) {
            return process::push(link, path, contents).await;
        }
        let output = self.start(&format!("cat > {}", shell::quote(path)?), Some(contents))?.collect().await?;
        let failed = || Error::new(Reason::PhoneFailed, output.excerpt(), "check the folder, and the free space");
        if output.code == 0 { Ok(()) } else { Err(failed()) }
    }
}

/// A temporary file, removed when this is dropped.
pub struct Leftover {
    place: Place,
    pub path: String,
}

impl Leftover {
    pub fn new(place: &Place, path: String) -> Self {
        Self { place: place.clone(), path }
    }

    /// It has been moved or removed already.
    pub fn forget(mut self) {
        self.path.clear();
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        let (place, path) = (self.place.clone(), std::mem::take(&mut self.path));
        if let (false, Ok(line)) = (path.is_empty(), shell::line(["rm", "-f", &path])) {
            tokio::spawn(async move {
                // Twice, since a writer that is being stopped may not have made the file yet.
                let _ = place.ask(&line).await;
                tokio::time::sleep(Duration::from_millis(500)).await;
                let _ = place.ask(&line).await;
            });
        }
    }
}
