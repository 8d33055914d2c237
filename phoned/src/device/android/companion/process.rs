//! Runs the companion's code as adb's shell user, and connects to it. The shell reader and the display process start so.

use std::sync::Arc;

use phoned_proto::Result;
use phoned_wire::frame::ReaderGreeting;
use tokio::sync::mpsc;

use super::Companion;
use super::connection::Connection;
use crate::device::Chunk;
use crate::device::android::adb::{Link, shell};

const MAX_LINE_BYTES: usize = 16 << 10;

pub fn line_to_run(apk: &str, class: &str) -> Result<String> {
    Ok(format!("CLASSPATH={} app_process / {class}", shell::quote(apk)?))
}

/// What such a process prints. It is hung up on when this is dropped.
pub struct Printed {
    chunks: mpsc::Receiver<Chunk>,
    unread: Vec<u8>,
}

impl Printed {
    pub fn new(chunks: mpsc::Receiver<Chunk>) -> Self {
        Self { chunks, unread: Vec::new() }
    }

    /// The next line that `parse` takes, since some makers' runtimes print warnings too. `None` once the process or
    /// the link has ended.
    pub async fn next<T>(&mut self, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<_> = self.unread.drain(..=end).collect();
                if let Some(parsed) = parse(&String::from_utf8_lossy(&line)) {
                    return Some(parsed);
                }
            }
            self.unread.truncate(MAX_LINE_BYTES);
            self.unread.extend(self.chunks.recv().await?.into_bytes()?);
        }
    }

    pub async fn end(&mut self) {
        self.next(|_| None::<()>).await;
    }
}

impl Companion {
    /// Straight to the phone's loopback where the service is reached so, and otherwise through adb.
    pub async fn connect_to_process(&self, link: &Link, greeting: &ReaderGreeting) -> Option<Arc<Connection>> {
        let ReaderGreeting { port, token } = greeting;
        if let Some((host, _)) = self.direct.as_ref().and_then(|address| address.rsplit_once(':'))
            && let Ok(connection) = Connection::dial(&format!("{host}:{port}"), token, &self.introduction).await
        {
            return Some(connection);
        }
        Connection::open(link.tunnel(*port).await.ok()??, token, &self.introduction).await.ok()
    }
}
