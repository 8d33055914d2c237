//! Progress notifications, for a client that asked for them.

use std::time::Duration;

use phoned_proto::text::one_line;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio::sync::mpsc;

/// Some clients put off their timeout at each notification.
const HEARTBEAT: Duration = Duration::from_secs(10);
const BACKLOG: usize = 256;

pub struct ProgressSender(mpsc::Sender<String>);

pub struct ProgressReporter {
    peer: Peer<RoleServer>,
    token: Option<ProgressToken>,
    lines: mpsc::Receiver<String>,
    sent: u32,
}

impl ProgressSender {
    pub fn new(peer: Peer<RoleServer>, token: Option<ProgressToken>) -> (Self, ProgressReporter) {
        let (sender, lines) = mpsc::channel(BACKLOG);
        (Self(sender), ProgressReporter { peer, token, lines, sent: 0 })
    }

    /// A client that has stopped reading loses progress, and holds up nothing.
    pub fn say(&self, text: &str) {
        let _ = self.0.try_send(one_line(text.trim()));
    }
}

impl ProgressReporter {
    /// Reports while `work` goes on. Every line is sent before its result, after which none is allowed.
    pub async fn beside<T>(mut self, work: impl Future<Output = T>) -> T {
        let (mut work, mut last) = (std::pin::pin!(work), "working".to_owned());
        let done = loop {
            tokio::select! {
                done = &mut work => break done,
                Some(line) = self.lines.recv() => last = line,
                () = tokio::time::sleep(HEARTBEAT) => {}
            }
            self.send(&last).await;
        };
        while let Ok(line) = self.lines.try_recv() {
            self.send(&line).await;
        }
        done
    }

    async fn send(&mut self, line: &str) {
        if let Some(token) = self.token.clone() {
            self.sent += 1;
            let _ = self
                .peer
                .notify_progress(ProgressNotificationParam::new(token, self.sent.into()).with_message(line))
                .await;
        }
    }
}
