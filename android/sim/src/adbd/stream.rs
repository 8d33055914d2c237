//! One stream of a connection: moves bytes between packets and a service's pipe, one unacknowledged write at a time.

use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::sync::{Notify, mpsc};
use tokio_util::sync::DropGuard;

use super::packet::Packet;

#[derive(Clone, Copy)]
pub struct Sizes {
    pub max_payload: usize,
    /// How much of a write one OKAY stands for.
    pub acknowledged_bytes: usize,
}

/// Dropping it closes the stream; the service still gets what was sent before.
pub struct Stream {
    inbox: mpsc::Sender<Vec<u8>>,
    acknowledged: Arc<Notify>,
    /// Tells a service that is not reading its pipe.
    _closing: DropGuard,
}

impl Stream {
    pub fn start(
        pipe: DuplexStream,
        closing: DropGuard,
        ours: u32,
        theirs: u32,
        Sizes { max_payload, acknowledged_bytes }: Sizes,
        outbox: &mpsc::Sender<Packet>,
    ) -> Self {
        let (inbox, mut incoming) = mpsc::channel::<Vec<u8>>(16);
        let stream = Self { inbox, acknowledged: Arc::default(), _closing: closing };
        let (acknowledged, outbox) = (stream.acknowledged.clone(), outbox.clone());
        tokio::spawn(async move {
            let send = async |command: [u8; 4], payload: Vec<u8>| {
                let _ = outbox.send(Packet { command, arg0: ours, arg1: theirs, payload }).await;
            };
            let (mut from_service, mut to_service) = tokio::io::split(pipe);
            send(*b"OKAY", Vec::new()).await;
            let inward = async {
                while let Some(bytes) = incoming.recv().await {
                    for part in bytes.chunks(acknowledged_bytes) {
                        // Acknowledged first: adb_client fails if a reply overtakes the acknowledgement of its request.
                        send(*b"OKAY", Vec::new()).await;
                        let _ = to_service.write_all(part).await;
                    }
                }
            };
            let outward = async {
                let mut buffer = vec![0; max_payload];
                acknowledged.notify_one();
                // Like adbd, it closes without waiting for the last write's acknowledgement, which adb_client's
                // `list` never sends.
                while let Ok(length @ 1..) = from_service.read(&mut buffer).await {
                    acknowledged.notified().await;
                    send(*b"WRTE", buffer[..length].to_vec()).await;
                }
            };
            tokio::select! {
                biased;
                () = inward => {}
                () = outward => {}
            }
            send(*b"CLSE", Vec::new()).await;
        });
        stream
    }

    pub fn is_open(&self) -> bool {
        !self.inbox.is_closed()
    }

    pub async fn deliver(&self, bytes: Vec<u8>) {
        let _ = self.inbox.send(bytes).await;
    }

    pub fn acknowledge(&self) {
        self.acknowledged.notify_one();
    }
}
