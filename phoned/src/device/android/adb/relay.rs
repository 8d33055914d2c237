//! Keeps Nagle's algorithm from holding up adb_client, whose sockets cannot be configured.
//!
//! With it on, a small write waits until the one before is acknowledged, and the other end delays that by 40 ms. So
//! adb_client talks to a loopback socket that acknowledges at once, and this passes the bytes on without delay.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

const BUFFER_BYTES: usize = 64 << 10;

/// A loopback port that leads to adbd until this is dropped. Connections made through it stay. Whoever else finds it
/// gains nothing, since adbd asks each connection for a key.
pub struct Relay {
    pub address: SocketAddr,
    _accepting: AbortOnDropHandle<()>,
}

impl Relay {
    pub async fn to(adbd: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let accepting = tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(carry(near, adbd));
            }
        });
        Ok(Self { address, _accepting: AbortOnDropHandle::new(accepting) })
    }
}

/// adb has no use for a half-closed connection, so the end of either direction ends both.
async fn carry(mut near: TcpStream, adbd: SocketAddr) -> io::Result<()> {
    let mut far = TcpStream::connect(adbd).await?;
    near.set_nodelay(true)?;
    far.set_nodelay(true)?;
    let ((mut from_near, mut to_near), (from_far, mut to_far)) = (near.split(), far.split());
    let outward = async {
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            let count = from_near.read(&mut buffer).await?;
            if count == 0 {
                return Ok(());
            }
            // The option does not last: it sends the acknowledgement that is pending.
            #[cfg(any(target_os = "linux", target_os = "android"))]
            from_near.as_ref().set_quickack(true)?;
            to_far.write_all(&buffer[..count]).await?;
        }
    };
    let mut from_far = tokio::io::BufReader::with_capacity(BUFFER_BYTES, from_far);
    tokio::select! {
        ended = outward => ended,
        ended = tokio::io::copy_buf(&mut from_far, &mut to_near) => ended.map(drop),
    }
}
