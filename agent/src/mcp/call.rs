//! What the server knows of one `tools/call` request, beside its tool and arguments.

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::progress::ProgressSender;

pub struct McpCall {
    pub arrived: Instant,
    pub deadline: Instant,
    pub progress: ProgressSender,
    pub cancelled: CancellationToken,
    /// The assistant's own name, for the banner.
    pub assistant: String,
}

impl McpCall {
    pub fn seconds_left(&self) -> u32 {
        let seconds = self.deadline.saturating_duration_since(Instant::now()).as_secs();
        seconds.clamp(1, 600).try_into().unwrap_or(1)
    }
}
