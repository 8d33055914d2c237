//! The companion's side of its protocol, as the accessibility service, the shell reader and the display process.

mod calls;
mod display_process;
mod handshake;
mod outgoing;
mod reader;
mod request;
mod session;
mod shell_process;

#[cfg(test)]
mod background_tests;
#[cfg(test)]
mod control_tests;
#[cfg(test)]
mod mark_tests;
#[cfg(test)]
mod notification_tests;
#[cfg(test)]
mod overlay_tests;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod validity_tests;

use std::io;
use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, BufReader};

use self::session::Role;
pub use self::shell_process::app_process;
use crate::device::Device;
use crate::phone::Phone;
use crate::phone::companion::Client;

/// Serves one connection to the service's port.
pub async fn serve(device: Arc<Device>, stream: impl AsyncRead + AsyncWrite + Unpin) {
    let mut stream = BufReader::new(stream);
    let token = {
        let phone = device.phone();
        phone.companion.token.clone().filter(|_| phone.companion_bound())
    };
    let Some(token) = token else { return };
    let Some(proven) = handshake::challenge(&device, &mut stream, &token).await else { return };

    let connection = rand::random();
    let busy_with = device.update(|phone| {
        let other = phone.companion.client.as_ref().filter(|client| client.daemon_id != proven.daemon_id);
        let busy_with = other.map(|client| client.daemon_name.clone());
        if busy_with.is_none() && proven.is_compatible() {
            let (daemon_id, daemon_name) = (proven.daemon_id.clone(), proven.daemon_name.clone());
            phone.take_overlay_down();
            phone.companion.client = Some(Client { connection, daemon_id, daemon_name, unsent: None });
        }
        busy_with
    });
    let is_served =
        |phone: &Phone| phone.companion.client.as_ref().is_some_and(|client| client.connection == connection);
    // Subscribed before the welcome, so that no change after it goes unreported.
    let changes = device.subscribe();
    if proven.welcome(&mut stream, busy_with).await.is_ok() {
        tokio::select! {
            biased;
            () = device.until(|phone| !is_served(phone)) => {}
            _ = session::run(&device, stream, Role::Service, changes) => {}
        }
    }
    device.update(|phone| {
        if is_served(phone) {
            phone.companion.client = None;
        }
    });
}

async fn read_frame(stream: &mut (impl AsyncRead + Unpin), limit: usize) -> io::Result<Vec<u8>> {
    let length = stream.read_u32().await? as usize;
    if length > limit {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length];
    stream.read_exact(&mut body).await?;
    Ok(body)
}
