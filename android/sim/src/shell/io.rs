//! Where a command's input comes from and its output goes.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, mpsc};

use crate::device::Device;
use crate::phone::files::{Bytes, FileError};

pub const CHUNK_BYTES: usize = 64 << 10;
const CHUNKS_IN_A_PIPE: usize = 16;
/// The most that a substitution collects, and the longest line.
const MAX_TEXT_BYTES: usize = 16 << 20;

pub struct Chunk {
    /// The number of the stream that it was written to.
    pub stream: u8,
    pub bytes: Vec<u8>,
    _room: Option<OwnedSemaphorePermit>,
}

#[derive(Clone)]
pub struct Pipe {
    chunks: mpsc::UnboundedSender<Chunk>,
    room: Arc<Semaphore>,
}

impl Pipe {
    pub fn open() -> (Self, mpsc::UnboundedReceiver<Chunk>) {
        let (chunks, receiver) = mpsc::unbounded_channel();
        (Self { chunks, room: Arc::new(Semaphore::new(CHUNKS_IN_A_PIPE)) }, receiver)
    }

    /// Waits while the reader is behind.
    pub async fn send(&self, stream: u8, bytes: Vec<u8>) -> Result<(), FileError> {
        self.push(Chunk { stream, bytes, _room: self.room.clone().acquire_owned().await.ok() })
    }

    fn push(&self, chunk: Chunk) -> Result<(), FileError> {
        self.chunks.send(chunk).map_err(|_| FileError::BrokenPipe)
    }
}

#[derive(Clone)]
pub enum Sink {
    /// To the adb client or the pipeline's next stage, with the stream's number.
    Pipe(u8, Pipe),
    Capture(Capture),
    File(String),
    Null,
}

impl Sink {
    pub fn is_same_pipe(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Pipe(_, one), Self::Pipe(_, other)) if one.chunks.same_channel(&other.chunks))
    }

    /// For output of a modest size: it never waits, and a failure goes unnoticed.
    pub fn write(&self, device: &Device, bytes: &[u8]) {
        let _ = self.try_write(device, bytes);
    }

    /// For output of any size: it keeps to the reader's pace, and lets the rest of the phone run.
    pub async fn stream(&self, device: &Device, bytes: Vec<u8>) -> Result<(), FileError> {
        tokio::task::coop::consume_budget().await;
        match self {
            _ if bytes.is_empty() => Ok(()),
            Self::Pipe(stream, pipe) => pipe.send(*stream, bytes).await,
            _ => self.try_write(device, &bytes),
        }
    }

    fn try_write(&self, device: &Device, bytes: &[u8]) -> Result<(), FileError> {
        match self {
            Self::Pipe(stream, pipe) => pipe.push(Chunk { stream: *stream, bytes: bytes.to_vec(), _room: None }),
            Self::Capture(Capture(buffer)) if buffer.lock().len() >= MAX_TEXT_BYTES => Err(FileError::Full),
            Self::Capture(Capture(buffer)) => {
                buffer.lock().extend_from_slice(bytes);
                Ok(())
            }
            Self::File(path) => device.phone().files.append(path, bytes),
            Self::Null => Ok(()),
        }
    }
}

/// Collects output for a substitution.
#[derive(Clone, Default)]
pub struct Capture(Arc<parking_lot::Mutex<Vec<u8>>>);

impl Capture {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock())
    }
}

/// Clones share one position, as processes share a file descriptor.
#[derive(Clone, Default)]
pub struct Source(Arc<Mutex<Pending>>);

#[derive(Default)]
struct Pending {
    bytes: Bytes,
    position: usize,
    refill: Refill,
}

#[derive(Default)]
enum Refill {
    #[default]
    Never,
    Repeat,
    From(mpsc::UnboundedReceiver<Chunk>),
}

impl Source {
    fn new(bytes: Bytes, refill: Refill) -> Self {
        Self(Arc::new(Mutex::new(Pending { bytes, position: 0, refill })))
    }

    pub fn of(bytes: Bytes) -> Self {
        Self::new(bytes, Refill::Never)
    }

    /// Never ends, unless `bytes` is empty.
    pub fn repeating(bytes: &[u8]) -> Self {
        let Some(times) = CHUNK_BYTES.checked_div(bytes.len()) else { return Self::default() };
        Self::new(Arc::new(bytes.repeat(times.max(1))), Refill::Repeat)
    }

    pub fn streaming(more: mpsc::UnboundedReceiver<Chunk>) -> Self {
        Self::new(Bytes::default(), Refill::From(more))
    }

    /// As many of the bytes at hand as `wanted` says, which must be some. None at the end.
    pub async fn next(&self, wanted: impl FnOnce(&[u8]) -> usize) -> Option<Vec<u8>> {
        let Pending { bytes, position, refill } = &mut *self.0.lock().await;
        while *position == bytes.len() {
            match refill {
                Refill::Never => return None,
                Refill::Repeat => {}
                Refill::From(more) => *bytes = Arc::new(more.recv().await?.bytes),
            }
            *position = 0;
        }
        let at_hand = &bytes[*position..bytes.len().min(*position + CHUNK_BYTES)];
        let taken = &at_hand[..wanted(at_hand).min(at_hand.len())];
        *position += taken.len();
        Some(taken.to_vec())
    }

    pub async fn next_chunk(&self) -> Option<Vec<u8>> {
        self.next(<[u8]>::len).await
    }

    /// Shorter than `count` only at the end.
    pub async fn read(&self, count: usize) -> Vec<u8> {
        let mut read = Vec::new();
        while read.len() < count
            && let Some(more) = self.next(|_| count - read.len()).await
        {
            read.extend(more);
        }
        read
    }

    /// With its line break. Empty at the end.
    pub async fn read_line(&self) -> Vec<u8> {
        self.finish_line(Vec::new()).await
    }

    /// The whole lines that are at hand. None at the end.
    pub async fn next_lines(&self) -> Option<Vec<u8>> {
        Some(self.finish_line(self.next_chunk().await?).await)
    }

    async fn finish_line(&self, mut line: Vec<u8>) -> Vec<u8> {
        while !line.ends_with(b"\n")
            && line.len() < MAX_TEXT_BYTES
            && let Some(more) = self.next(|bytes| length_of_lines(bytes, 1)).await
        {
            line.extend(more);
        }
        line
    }
}

/// How many bytes the first `count` lines take.
pub fn length_of_lines(bytes: &[u8], count: usize) -> usize {
    bytes.split_inclusive(|byte| *byte == b'\n').take(count).map(<[u8]>::len).sum()
}
