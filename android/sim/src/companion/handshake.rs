//! Hello, challenge, proof, welcome. A peer that fails any step is told nothing.

use std::io;
use std::time::Duration;

use phoned_wire::frame::{self, FromCompanion, Handshake, MAX_HANDSHAKE_BYTES, Prover, ToCompanion, Welcome};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};

use super::read_frame;
use crate::device::Device;
use crate::phone::DENSITY_DPI;
use crate::phone::companion::built_version;
use crate::phone::companion::random_hex;

const DEADLINE: Duration = Duration::from_secs(2);
/// Short enough that a welcome which names the daemon fits a handshake frame.
const MAX_NAME_CHARACTERS: usize = 80;

/// A daemon that has shown that it knows the token.
pub struct Proven {
    pub daemon_id: String,
    pub daemon_name: String,
    protocol: u32,
    welcome: Welcome,
}

impl Proven {
    pub fn is_compatible(&self) -> bool {
        self.protocol == self.welcome.protocol
    }

    pub async fn welcome(&self, stream: &mut (impl AsyncWrite + Unpin), busy_with: Option<String>) -> io::Result<()> {
        stream.write_all(&frame::encode(&FromCompanion::Welcome(Welcome { busy_with, ..self.welcome.clone() }))?).await
    }
}

pub async fn challenge(
    device: &Device,
    stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
    token: &str,
) -> Option<Proven> {
    tokio::time::timeout(DEADLINE, exchange(device, stream, token)).await.ok()?
}

async fn exchange(device: &Device, stream: &mut (impl AsyncRead + AsyncWrite + Unpin), token: &str) -> Option<Proven> {
    let ToCompanion::Hello { nonce: daemon_nonce } = receive(stream).await? else { return None };
    if daemon_nonce.len() != 64 || !daemon_nonce.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')) {
        return None;
    }
    device.until(|phone| !phone.faults.companion_frozen).await;
    let nonce = random_hex();
    stream.write_all(&frame::encode(&FromCompanion::Challenge { nonce: nonce.clone() }).ok()?).await.ok()?;

    let ToCompanion::Proof { mac, protocol, daemon_id, daemon_name } = receive(stream).await? else { return None };
    let handshake = Handshake { token, daemon_nonce: &daemon_nonce, companion_nonce: &nonce };
    if !handshake.verify(Prover::Daemon, &mac) {
        return None;
    }
    let phone = device.phone();
    let welcome = Welcome {
        mac: handshake.prove(Prover::Companion),
        protocol: phone.faults.companion_protocol.unwrap_or(frame::PROTOCOL),
        busy_with: None,
        app_version: phone.companion_version().unwrap_or_else(built_version),
        api_level: phone.identity.api,
        android_release: phone.identity.release().to_owned(),
        manufacturer: phone.faults.maker().to_owned(),
        model: phone.identity.model.clone(),
        density_dpi: DENSITY_DPI,
    };
    Some(Proven { daemon_id, daemon_name: daemon_name.chars().take(MAX_NAME_CHARACTERS).collect(), protocol, welcome })
}

async fn receive(stream: &mut (impl AsyncRead + Unpin)) -> Option<ToCompanion> {
    serde_json::from_slice(&read_frame(stream, MAX_HANDSHAKE_BYTES).await.ok()?).ok()
}
