//! Where the daemon listens on TCP. Loopback and Tailscale carry a token safely as they are; anything else gets TLS.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::{Error, Home, Result};
use tokio::net::TcpListener;

use super::server::Services;
use crate::device::interfaces;
use crate::store::credentials::{self, Certificate};

const DEFAULT_PORT: u16 = 8765;
const TAILSCALE_POLL: Duration = Duration::from_secs(2);

pub struct Addresses {
    pub main: SocketAddr,
    /// Set when `main` is not loopback.
    pub certificate: Option<Certificate>,
    /// The port to bind whenever the VPN is up.
    tailscale_port: Option<u16>,
    tailscale: Mutex<Option<SocketAddr>>,
}

impl Addresses {
    pub async fn bind(configured: Option<&str>, home: &Home) -> Result<(Self, TcpListener)> {
        let tailscale = configured
            .and_then(|listen| listen.strip_prefix("tailscale"))
            .filter(|rest| rest.is_empty() || rest.starts_with(':'));
        let port = tailscale.and_then(|rest| rest.trim_start_matches(':').parse().ok()).unwrap_or(DEFAULT_PORT);
        let loopback = format!("127.0.0.1:{port}");
        let address = configured.filter(|_| tailscale.is_none()).unwrap_or(&loopback);
        let bound = match TcpListener::bind(address).await {
            // Each phone has a daemon of its own, and only the first can have the usual port.
            Err(error) if configured.is_none() && error.kind() == std::io::ErrorKind::AddrInUse => {
                TcpListener::bind("127.0.0.1:0").await
            }
            bound => bound,
        };
        let (main, listener) = bound.and_then(|listener| Ok((listener.local_addr()?, listener))).map_err(|error| {
            Error::invalid(format!("cannot listen on {address}: {error}"), "choose another address with --listen")
        })?;
        let certificate =
            (!main.ip().is_loopback()).then(|| credentials::certificate(home)).transpose().map_err(Error::internal)?;
        Ok((
            Self { main, certificate, tailscale_port: tailscale.map(|_| main.port()), tailscale: Mutex::default() },
            listener,
        ))
    }

    pub fn all(&self) -> Vec<String> {
        let waiting = || self.tailscale_port.map(|_| "tailscale (down)".to_owned());
        [self.main.to_string()]
            .into_iter()
            .chain(self.tailscale.lock().map(|address| address.to_string()).or_else(waiting))
            .collect()
    }

    /// `None` unless the daemon is set to listen there, and then the address, while the VPN is up.
    pub fn tailnet(&self) -> Option<Option<SocketAddr>> {
        self.tailscale_port.map(|_| *self.tailscale.lock())
    }

    /// The address to give a client, and whether that only works on this machine.
    pub fn furthest_url(&self) -> (String, bool) {
        if let Some(address) = *self.tailscale.lock() {
            return (format!("http://{address}"), false);
        }
        if self.certificate.is_none() {
            return (format!("http://{}", self.main), true);
        }
        let outward = || {
            interfaces().unwrap_or_default().into_iter().map(|(_, ip)| ip).find(|ip| ip.is_ipv4() && !ip.is_loopback())
        };
        let ip =
            Some(self.main.ip()).filter(|ip| !ip.is_unspecified()).or_else(outward).unwrap_or([127, 0, 0, 1].into());
        (format!("https://{}", SocketAddr::new(ip, self.main.port())), ip.is_loopback())
    }

    /// Serves on the tailnet address whenever there is one. Never ends.
    pub async fn follow_tailscale(&self, services: &Services) {
        let Some(port) = self.tailscale_port else { return std::future::pending().await };
        loop {
            let current = tailnet_address(&interfaces().unwrap_or_default());
            if let Some(ip) = current
                && let Ok(listener) = TcpListener::bind((ip, port)).await
            {
                tracing::info!("listening on the tailnet at {ip}:{port}");
                *self.tailscale.lock() = Some(SocketAddr::new(ip, port));
                let vpn_down = async {
                    while tailnet_address(&interfaces().unwrap_or_default()) == current {
                        tokio::time::sleep(TAILSCALE_POLL).await;
                    }
                };
                tokio::select! {
                    _ = services.clone().serve_tcp(listener, None) => {}
                    () = vpn_down => tracing::info!("the tailnet address has gone"),
                }
                *self.tailscale.lock() = None;
            }
            tokio::time::sleep(TAILSCALE_POLL).await;
        }
    }
}

/// Mobile carriers and other VPNs use 100.64.0.0/10 too, so the interface must also have Tailscale's name or its IPv6
/// prefix. On Android it is just `tun0`.
fn tailnet_address(interfaces: &[(String, IpAddr)]) -> Option<IpAddr> {
    let is_in_range =
        |ip: &IpAddr| matches!(ip, IpAddr::V4(ip) if ip.octets()[0] == 100 && ip.octets()[1] & 0xc0 == 64);
    let has_prefix = |ip: &IpAddr| matches!(ip, IpAddr::V6(ip) if ip.segments()[..3] == [0xfd7a, 0x115c, 0xa1e0]);
    let is_tailscale = |name: &String| {
        name.starts_with("tailscale") || interfaces.iter().any(|(other, ip)| other == name && has_prefix(ip))
    };
    interfaces.iter().find(|(name, ip)| is_in_range(ip) && is_tailscale(name)).map(|(_, ip)| *ip)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_carriers_address_is_not_taken_for_the_tailnet() {
        let found = |list: &[(&str, &str)]| {
            let interfaces: Vec<_> = list.iter().map(|(name, ip)| (name.to_string(), ip.parse().unwrap())).collect();
            tailnet_address(&interfaces).map(|ip| ip.to_string())
        };
        let carrier = ("rmnet0", "100.70.0.1");
        assert_eq!(found(&[carrier]), None);
        assert_eq!(found(&[carrier, ("tun0", "100.101.2.3"), ("tun0", "fd7a:115c:a1e0::1")]).unwrap(), "100.101.2.3");
        assert_eq!(found(&[("tailscale0", "100.64.0.9")]).unwrap(), "100.64.0.9");
    }
}
