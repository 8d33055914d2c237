//! The adbd of the phone that the daemon runs on. Its port changes, and any app can listen on loopback in its place.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::ops::RangeInclusive;
use std::time::Duration;

use phoned_proto::{Error, Home, Reason, Result};
use tokio::time::Instant;

use super::Link;
use crate::device::Upkeep;
use crate::store::{self, random_hex};

/// The usual port of `adb tcpip`. No other is tried without TLS, where an impostor could have the key sign the real
/// adbd's challenge.
const TCPIP_PORT: u16 = 5555;
/// Wireless debugging takes a port from the kernel's range, which makers move within this.
const WIRELESS_PORTS: RangeInclusive<u16> = 30_000..=u16::MAX;
const PROBE_TIMEOUT: Duration = Duration::from_millis(300);
const FIRST_GAP: Duration = Duration::from_millis(500);
const LAST_GAP: Duration = Duration::from_secs(30);

/// An app may neither list sockets nor read the property that names the port, so it has to try each one.
#[derive(Default)]
pub struct Search {
    /// When the next search may begin, and how long after the last. A search costs about a second of a core.
    next: Option<(Instant, Duration)>,
}

impl Search {
    /// The ports that look like wireless debugging's. None unless somebody wants adb now.
    pub async fn ports(&mut self, is_wanted: bool) -> Vec<u16> {
        if !is_wanted || self.next.is_some_and(|(at, _)| Instant::now() < at) {
            return Vec::new();
        }
        let found = tokio::task::spawn_blocking(|| WIRELESS_PORTS.filter(|port| offers_tls(*port)).collect()).await;
        let gap = self.next.map_or(FIRST_GAP, |(_, gap)| (gap * 2).min(LAST_GAP));
        self.next = Some((Instant::now() + gap, gap));
        found.unwrap_or_default()
    }

    pub fn start_afresh(&mut self) {
        self.next = None;
    }
}

pub fn address(port: Option<u16>) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port.unwrap_or(TCPIP_PORT)).into()
}

/// Whether it answers adb's greeting as wireless debugging does.
fn offers_tls(port: u16) -> bool {
    const BANNER: &[u8] = b"host::\0";
    let asking = || {
        let mut stream = TcpStream::connect_timeout(&address(Some(port)), PROBE_TIMEOUT)?;
        let (command, checksum) = (u32::from_le_bytes(*b"CNXN"), BANNER.iter().copied().map(u32::from).sum());
        let header = [command, 0x0100_0001, 4096, BANNER.len() as u32, checksum, !command].map(u32::to_le_bytes);
        stream.set_read_timeout(Some(PROBE_TIMEOUT))?;
        stream.write_all(&[header.as_flattened(), BANNER].concat())?;
        let mut answer = [0; 4];
        stream.read_exact(&mut answer).map(|()| answer)
    };
    asking().is_ok_and(|answer| &answer == b"STLS")
}

/// The first link leaves a secret where only the adb shell can read it, and each later one must read it back.
/// Otherwise an app could feed the daemon false screens.
pub async fn prove(link: &Link, _: &Upkeep, home: &Home) -> Result<()> {
    let path = home.state("adb-proof");
    let known = store::read_if_present(&path).map_err(Error::internal)?.unwrap_or_default();
    let known = String::from_utf8_lossy(&known);
    let is_hex = |word: &&str| word.chars().all(|c| c.is_ascii_hexdigit());
    let stored =
        known.trim().strip_prefix("v1 ").and_then(|rest| rest.split_once(' ')).filter(|(name, _)| is_hex(name));
    let fresh = (random_hex(4), random_hex(24));
    let (name, secret) = stored.unwrap_or((&fresh.0, &fresh.1));
    let file = format!("/data/local/tmp/phoned.proof-{name}");
    // The adb shell's umask lets everyone read a new file.
    let leave = if known.is_empty() {
        format!("touch {file} && chmod 600 {file} && echo {secret} > {file}; ")
    } else {
        String::new()
    };
    if link.run(&format!("{leave}cat {file}")).await?.text().trim() != secret {
        return Err(Error::new(
            Reason::NoPhone,
            format!("{} cannot prove that it is this phone's own", link.description),
            format!("stop the app that has taken that port; if /data/local/tmp was emptied, delete {}", path.display()),
        ));
    }
    if known.is_empty() {
        phoned_proto::atomic::write_private(&path, format!("v1 {name} {secret}\n").as_bytes())
            .map_err(Error::internal)?;
    }
    Ok(())
}

pub fn is_off() -> Error {
    Error::new(
        Reason::NoPhone,
        "adb is off on this phone",
        "turn on Wireless debugging in Developer options; if it is on, pair with `phoned-bootstrap`",
    )
}
