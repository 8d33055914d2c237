//! adbd: one authenticated connection, carrying many streams.

mod keys;
mod packet;
mod pairing;
mod services;
mod stream;
mod sync;
pub mod wireless;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedWriteHalf;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

pub use self::keys::{KeyPolicy, Keys};
use self::packet::{MAX_PAYLOAD, Packet};
use self::stream::{Sizes, Stream};
use crate::device::Device;
use crate::phone::Stall;

const VERSION_WITHOUT_CHECKSUMS: u32 = 0x0100_0001;
/// From this API level, adbd acknowledges each part of a write as the service's socket takes it, not the whole.
const API_WITH_PARTIAL_OKAYS: u32 = 34;
const SOCKET_BUFFER_BYTES: usize = 256 << 10;
const AUTH_TOKEN: u32 = 1;
const AUTH_SIGNATURE: u32 = 2;
const AUTH_PUBLIC_KEY: u32 = 3;

pub async fn serve(device: Arc<Device>, keys: Arc<Keys>, socket: TcpStream) {
    let link = device.adb_link();
    if device.phone().faults.refuses_plain_adb() {
        return;
    }
    let (reader, writer) = socket.into_split();
    let connection = Connection::new(device, reader);
    tokio::select! {
        biased;
        () = link.cancelled() => {}
        _ = connection.run(&keys, writer) => {}
    }
}

struct Connection<R> {
    device: Arc<Device>,
    reader: BufReader<R>,
}

impl<R: AsyncRead + Unpin> Connection<R> {
    fn new(device: Arc<Device>, reader: R) -> Self {
        Self { device, reader: BufReader::new(reader) }
    }

    async fn run(mut self, keys: &Keys, mut writer: OwnedWriteHalf) -> io::Result<()> {
        let hello = self.receive().await?;
        if &hello.command != b"CNXN" {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.authenticate(keys, &mut writer).await?;
        self.carry(&hello, writer).await
    }

    /// Serves a client that has proved who it is.
    async fn carry(mut self, hello: &Packet, mut writer: impl AsyncWrite + Unpin) -> io::Result<()> {
        let version = hello.arg0.min(VERSION_WITHOUT_CHECKSUMS);
        let max_payload = (hello.arg1 as usize).clamp(1, MAX_PAYLOAD);
        let model = self.device.phone().identity.model.replace([';', ':', '='], "_");
        let banner = format!(
            "device::ro.product.name=simphone;ro.product.model={model};ro.product.device=simphone;features=shell_v2,cmd"
        );
        writer.write_all(&Packet::new(b"CNXN", version, max_payload as u32, banner.as_bytes()).encode(true)).await?;

        let (outbox, mut outgoing) = mpsc::channel::<Packet>(64);
        let device = self.device.clone();
        let send_all = async {
            while let Some(packet) = outgoing.recv().await {
                device.until(|phone| !phone.faults.freeze).await;
                writer.write_all(&packet.encode(version < VERSION_WITHOUT_CHECKSUMS)).await?;
                writer.flush().await?;
            }
            Ok(())
        };
        tokio::select! {
            result = self.dispatch(outbox, max_payload) => result,
            result = send_all => result,
        }
    }

    async fn receive(&mut self) -> io::Result<Packet> {
        let packet = Packet::read(&mut self.reader).await?;
        self.device.until(|phone| !phone.faults.freeze).await;
        Ok(packet)
    }

    /// The client signs a fresh token with each key it has, and if none is known, offers one for the owner to allow.
    async fn authenticate(&mut self, keys: &Keys, writer: &mut OwnedWriteHalf) -> io::Result<()> {
        loop {
            let token: [u8; 20] = rand::random();
            writer.write_all(&Packet::new(b"AUTH", AUTH_TOKEN, 0, &token).encode(true)).await?;
            let answer = self.receive().await?;
            match (&answer.command, answer.arg0) {
                (b"AUTH", AUTH_SIGNATURE) if keys.accepts(&token, &answer.payload) => return Ok(()),
                (b"AUTH", AUTH_SIGNATURE) | (b"CNXN", _) => {}
                (b"AUTH", AUTH_PUBLIC_KEY) => {
                    let key = keys::parse_public_key(&answer.text()).ok_or(io::ErrorKind::InvalidData)?;
                    return tokio::select! {
                        biased;
                        () = keys.ask(key) => Ok(()),
                        _ = self.receive() => Err(io::ErrorKind::ConnectionAborted.into()),
                    };
                }
                _ => return Err(io::ErrorKind::PermissionDenied.into()),
            }
        }
    }

    async fn dispatch(&mut self, outbox: mpsc::Sender<Packet>, max_payload: usize) -> io::Result<()> {
        let mut streams: HashMap<u32, Stream> = HashMap::new();
        let mut last_id = 0_u32;
        let is_partial = self.device.phone().identity.api >= API_WITH_PARTIAL_OKAYS;
        let sizes =
            Sizes { max_payload, acknowledged_bytes: if is_partial { SOCKET_BUFFER_BYTES } else { MAX_PAYLOAD } };
        loop {
            let packet = self.receive().await?;
            let (their_id, our_id) = (packet.arg0, packet.arg1);
            match (&packet.command, streams.get(&our_id)) {
                (b"OPEN", _) => {
                    stall_if_asked(&self.device, &packet.text()).await;
                    streams.retain(|_, stream| stream.is_open());
                    last_id = last_id.checked_add(1).ok_or(io::ErrorKind::QuotaExceeded)?;
                    let closed = CancellationToken::new();
                    match services::open(&self.device, &packet.text(), closed.clone()) {
                        Some(pipe) => {
                            let stream = Stream::start(pipe, closed.drop_guard(), last_id, their_id, sizes, &outbox);
                            streams.insert(last_id, stream);
                        }
                        None => _ = outbox.send(Packet::new(b"CLSE", 0, their_id, &[])).await,
                    }
                }
                (b"WRTE", Some(stream)) => stream.deliver(packet.payload).await,
                (b"OKAY", Some(stream)) => stream.acknowledge(),
                (b"CLSE", _) => _ = streams.remove(&our_id),
                _ => {}
            }
        }
    }
}

/// The line waits, with all that follows it, as if it were still on its way.
async fn stall_if_asked(device: &Device, destination: &str) {
    if let Some(line) = services::shell_line(destination).filter(|line| device.phone().faults.take_stall(line)) {
        device.update(|phone| (phone.faults.freeze, phone.last_stall) = (true, Some(Stall::now(line))));
        device.until(|phone| !phone.faults.freeze).await;
    }
}
