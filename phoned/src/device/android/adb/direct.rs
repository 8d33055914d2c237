//! Straight to adbd, with adb_client. That blocks and has no timeouts, so each call gets a thread of its own, and
//! the number that a dead link can strand is bounded.

use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use adb_client::tcp::ADBTcpDevice;
use adb_client::{ADBDeviceExt, RustADBError};
use phoned_proto::{Error, Reason, Result};
use tokio::net::TcpStream;
use tokio::sync::{Semaphore, mpsc, oneshot};

use super::Chunk;
use super::link::{Tunnel, cut};
use super::relay::Relay;

static THREADS: Semaphore = Semaphore::const_new(48);

pub struct Transport(Option<Arc<ADBTcpDevice>>);

/// A loopback port that leads to the phone, closed when this is dropped. Connections made through it stay.
pub struct Forward {
    device: Arc<ADBTcpDevice>,
    local: String,
}

impl Transport {
    /// While the owner has not accepted the key, this waits 10 s and fails with `PHONE_UNAUTHORIZED`.
    pub async fn connect(address: SocketAddr, key: PathBuf) -> Result<Self> {
        let relay = Relay::to(address).await.map_err(Error::internal)?;
        let near = relay.address;
        let connected = in_thread(move || ADBTcpDevice::new_with_custom_private_key(near, key))?;
        match connected.await.map_err(|_| cut())? {
            Ok(device) => Ok(Self(Some(Arc::new(device)))),
            Err(RustADBError::IOError(error)) if error.kind() == io::ErrorKind::WouldBlock => Err(unauthorized()),
            Err(error) => Err(Error::new(
                Reason::NoPhone,
                format!("no phone: the adb handshake with {address} failed: {error}"),
                "this needs the port of `adb tcpip`; for wireless debugging, use `adb pair` and `adb connect`",
            )),
        }
    }

    pub fn shell(&self, line: String) -> Result<mpsc::Receiver<Chunk>> {
        let (device, (sender, receiver)) = (self.shared()?, mpsc::channel(4));
        drop(in_thread(move || {
            if device.shell_command(&line, Some(&mut ChunkWriter(sender.clone())), None).is_ok() {
                let _ = sender.blocking_send(Chunk::Exit(0));
            }
        })?);
        Ok(receiver)
    }

    /// Runs `line` with `input`, and gives what it printed. The line must stop reading by itself, since this route
    /// cannot end an input. All of `input` is sent at once, and waits in adbd's memory.
    pub async fn feed(&self, line: String, input: Vec<u8>) -> Result<Vec<u8>> {
        let (device, (sender, mut printed)) = (self.shared()?, mpsc::channel(4));
        let (_until_done, done) = std::sync::mpsc::channel();
        let input = Box::new(io::Cursor::new(input).chain(Wait(done)));
        let ran = in_thread(move || device.exec(&line, input, Box::new(ChunkWriter(sender))))?;
        let mut said = Vec::new();
        while let Some(bytes) = printed.recv().await.and_then(Chunk::into_bytes) {
            said.extend(bytes);
        }
        ran.await.map_err(|_| cut())?.map(|()| said).map_err(|_| cut())
    }

    pub async fn tunnel(&self, port: u16) -> Result<Tunnel> {
        let device = self.shared()?;
        let forwarded =
            in_thread(move || device.forward(&format!("tcp:{port}"), "tcp:0").map(|local| Forward { device, local }));
        let forward = forwarded?.await.map_err(|_| cut())?.map_err(|_| cut())?;
        let address = format!("127.0.0.1:{}", forward.local.trim_start_matches("tcp:"));
        let stream = TcpStream::connect(address).await.map_err(|_| cut())?;
        stream.set_nodelay(true).map_err(|_| cut())?;
        Ok(Tunnel { stream: Box::new(stream), forward: Some(forward) })
    }

    fn shared(&self) -> Result<Arc<ADBTcpDevice>> {
        self.0.clone().ok_or_else(cut)
    }
}

/// Closing joins adb_client's threads, which an async task must not wait for.
impl Drop for Transport {
    fn drop(&mut self) {
        let device = self.0.take();
        drop(in_thread(move || drop(device)));
    }
}

impl Drop for Forward {
    fn drop(&mut self) {
        let (device, local) = (self.device.clone(), std::mem::take(&mut self.local));
        drop(in_thread(move || device.forward_remove(&local)));
    }
}

pub fn unauthorized() -> Error {
    Error::new(
        Reason::PhoneUnauthorized,
        "the phone has not accepted this computer's adb key",
        "unlock the phone, and in \"Allow USB debugging?\" tick \"Always allow\" and tap Allow",
    )
}

/// Not tokio's blocking pool, which would wait for a stranded thread at shutdown.
fn in_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<oneshot::Receiver<T>> {
    let exhausted =
        || Error::new(Reason::NoPhone, "too many adb calls are stuck", "restart the phone's adb, or phoned");
    let permit = THREADS.try_acquire().map_err(|_| exhausted())?;
    let (sender, receiver) = oneshot::channel();
    let run = move || {
        let _ = sender.send(work());
        drop(permit);
    };
    std::thread::Builder::new().name("adb".to_owned()).spawn(run).map_err(|_| exhausted())?;
    Ok(receiver)
}

/// An input that ends when its sender is dropped. adb_client hangs up on a command as soon as its input ends.
struct Wait(std::sync::mpsc::Receiver<()>);

impl Read for Wait {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        let _ = self.0.recv();
        Ok(0)
    }
}

struct ChunkWriter(mpsc::Sender<Chunk>);

impl Write for ChunkWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Chunk::Stdout(bytes.to_vec())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
