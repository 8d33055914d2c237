//! Streams what a line prints, within its limit, and keeps a short output for a repeat of the request.

use phoned_proto::Result;
use phoned_proto::v1::RunShellResponse;
use tokio::sync::mpsc;

use crate::gate::Outcome;

const MESSAGE_BYTES: usize = 512 << 10;
const KEPT_BYTES: usize = 64 << 10;

#[derive(Clone, Default)]
pub struct Ended {
    pub status: u8,
    /// The line was killed at its limit of output.
    pub truncated: bool,
    /// The standard output and the standard error, unless they were too long to keep.
    kept: Option<[Vec<u8>; 2]>,
}

impl Outcome for Ended {
    fn shrink(&mut self) {
        self.kept.take_if(|kept| kept.iter().any(|stream| !stream.is_empty()));
    }
}

pub struct Printer {
    responses: mpsc::Sender<Result<RunShellResponse>>,
    /// How much more may be printed.
    room: u64,
    pub ended: Ended,
}

impl Printer {
    pub fn new(responses: mpsc::Sender<Result<RunShellResponse>>, room: u64) -> Self {
        Self { responses, room, ended: Ended { kept: Some(Default::default()), ..Ended::default() } }
    }

    pub async fn print(&mut self, bytes: &[u8], is_error: bool) {
        let fitting = &bytes[..bytes.len().min(self.room.try_into().unwrap_or(usize::MAX))];
        self.room -= fitting.len() as u64;
        self.ended.truncated |= fitting.len() < bytes.len();
        self.ended.kept.take_if(|[stdout, stderr]| stdout.len() + stderr.len() + fitting.len() > KEPT_BYTES);
        self.ended.kept.iter_mut().for_each(|kept| kept[usize::from(is_error)].extend(fitting));
        for piece in fitting.chunks(MESSAGE_BYTES) {
            let (stdout, stderr) = if is_error { (Vec::new(), piece.to_vec()) } else { (piece.to_vec(), Vec::new()) };
            self.send(RunShellResponse { stdout, stderr, ..RunShellResponse::default() }).await;
        }
    }

    /// Prints again what an earlier run of the line did.
    pub async fn repeat(&mut self, first: &Ended) {
        let lost = || [Vec::new(), b"phoned: this repeats an earlier request, whose output was not kept\n".to_vec()];
        let [stdout, stderr] = first.kept.clone().unwrap_or_else(lost);
        self.print(&stdout, false).await;
        self.print(&stderr, true).await;
    }

    pub async fn send(&self, response: RunShellResponse) {
        let _ = self.responses.send(Ok(response)).await;
    }
}
