//! Where a command's input comes from and its output goes.

use std::sync::Arc;

use tokio::sync::{Mutex, mpsc};

use crate::device::Device;
use crate::phone::files::MAX_FILE_BYTES;

#[derive(Clone)]
pub enum Sink {
    /// The adb client, with the stream's number.
    Client(u8, mpsc::UnboundedSender<(u8, Vec<u8>)>),
    Capture(Capture),
    File(String),
    Null,
}

impl Sink {
    pub fn write(&self, device: &Device, bytes: &[u8]) {
        match self {
            Self::Client(id, client) => _ = client.send((*id, bytes.to_vec())),
            Self::Capture(Capture(buffer)) => {
                let mut buffer = buffer.lock();
                if buffer.len() < MAX_FILE_BYTES {
                    buffer.extend_from_slice(bytes);
                }
            }
            Self::File(path) => _ = device.phone().files.append(path, bytes),
            Self::Null => {}
        }
    }
}

/// Collects output for a pipe or a substitution.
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
    buffer: Vec<u8>,
    more: Option<mpsc::Receiver<Vec<u8>>>,
}

impl Source {
    pub fn of(buffer: Vec<u8>) -> Self {
        Self(Arc::new(Mutex::new(Pending { buffer, more: None })))
    }

    pub fn streaming(more: mpsc::Receiver<Vec<u8>>) -> Self {
        Self(Arc::new(Mutex::new(Pending { buffer: Vec::new(), more: Some(more) })))
    }

    pub async fn read_all(&self) -> Vec<u8> {
        self.read(MAX_FILE_BYTES).await
    }

    /// Shorter than `count` only at the end.
    pub async fn read(&self, count: usize) -> Vec<u8> {
        self.read_until(|buffer| (buffer.len() >= count).then_some(count)).await
    }

    /// With its line break. Empty at the end.
    pub async fn read_line(&self) -> Vec<u8> {
        self.read_until(|buffer| buffer.iter().position(|byte| *byte == b'\n').map(|at| at + 1)).await
    }

    async fn read_until(&self, enough: impl Fn(&[u8]) -> Option<usize>) -> Vec<u8> {
        let Pending { buffer, more } = &mut *self.0.lock().await;
        while enough(buffer).is_none()
            && buffer.len() < MAX_FILE_BYTES
            && let Some(receiver) = more
            && let Some(bytes) = receiver.recv().await
        {
            buffer.extend(bytes);
        }
        let rest = buffer.split_off(enough(buffer).unwrap_or(buffer.len()));
        std::mem::replace(buffer, rest)
    }
}
