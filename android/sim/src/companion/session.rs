//! A conversation after the welcome: requests in, replies and change events out.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use phoned_wire::frame::{self, Call, Failure, FromCompanion, MAX_REQUEST_BYTES, Outcome, ToCompanion};
use phoned_wire::owner::OwnerEvent;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::calls::{self, failed};
use super::read_frame;
use crate::device::Device;
use crate::phone::{Changes, clock};

const SILENCE_LIMIT: Duration = Duration::from_secs(20);
/// Android's apps hold content events back for up to 100 ms.
const CONTENT_EVENT_DELAY: Duration = Duration::from_millis(90);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Service,
    Reader,
}

enum Outgoing {
    Reply(u64, Outcome),
    Screen(u64),
    Changed,
    Owner(OwnerEvent),
    HangUp,
}

/// Returns when either side ends the conversation.
pub async fn run(
    device: &Arc<Device>,
    stream: impl AsyncRead + AsyncWrite,
    role: Role,
    changes: watch::Receiver<Changes>,
) -> io::Result<()> {
    let (reader, writer) = tokio::io::split(stream);
    let (outbox, outgoing) = mpsc::channel(64);
    let earlier_events = device.phone().controls.events_made;
    tokio::select! {
        biased;
        result = answer_requests(device, reader, role, &outbox) => result,
        _ = announce_owner(device, earlier_events, &outbox), if role == Role::Service => Ok(()),
        _ = announce_changes(device, changes, &outbox) => Ok(()),
        result = send_all(device, writer, role, outgoing) => result,
    }
}

async fn answer_requests(
    device: &Arc<Device>,
    mut reader: impl AsyncRead + Unpin,
    role: Role,
    outbox: &mpsc::Sender<Outgoing>,
) -> io::Result<()> {
    let mut gestures = JoinSet::new();
    loop {
        let body = timeout(SILENCE_LIMIT, read_frame(&mut reader, MAX_REQUEST_BYTES)).await??;
        // What reaches a frozen process waits in its socket, and is done when it thaws.
        device.until(|phone| !phone.faults.companion_frozen).await;
        let reply = match serde_json::from_slice(&body) {
            Ok(ToCompanion::Request { id, call }) => match call {
                Call::Read { skip_windows: true } => {
                    Outgoing::Reply(id, device.scene().read_without_windows(role == Role::Service))
                }
                Call::Read { .. } => Outgoing::Screen(id),
                Call::Ping {} => Outgoing::Reply(id, Outcome::Done {}),
                _ if role == Role::Reader => {
                    Outgoing::Reply(id, failed(Failure::Unsupported, "the shell reader only reads"))
                }
                Call::Gesture { .. } => {
                    let (device, outbox) = (device.clone(), outbox.clone());
                    while gestures.try_join_next().is_some() {}
                    gestures.spawn(async move { outbox.send(perform(&device, id, call).await).await.is_ok() });
                    continue;
                }
                _ => perform(device, id, call).await,
            },
            other => {
                let message: serde_json::Value = serde_json::from_slice(&body)?;
                let id = message["request"]["id"].as_u64().ok_or(io::ErrorKind::InvalidData)?;
                let problem = other.err().map(|error| error.to_string()).unwrap_or_default();
                let name = message["request"]["call"].as_object().and_then(|call| call.keys().next());
                let is_unknown = name.is_some_and(|name| problem.starts_with(&format!("unknown variant `{name}`")));
                Outgoing::Reply(
                    id,
                    failed(if is_unknown { Failure::Unsupported } else { Failure::BadRequest }, &problem),
                )
            }
        };
        let _ = outbox.send(reply).await;
    }
}

async fn perform(device: &Arc<Device>, id: u64, call: Call) -> Outgoing {
    let is_input = calls::is_input(&call);
    let outcome = calls::perform(device, call).await;
    let was_refused =
        matches!(outcome, Outcome::Failed { code: Failure::Paused | Failure::OwnerActive | Failure::OnOverlay, .. });
    if is_input && !was_refused && device.drops_link_after_input() {
        Outgoing::HangUp
    } else {
        Outgoing::Reply(id, outcome)
    }
}

/// Events from before the connection are left for `Sync`.
async fn announce_owner(device: &Device, mut announced: u64, outbox: &mpsc::Sender<Outgoing>) -> Option<()> {
    loop {
        device.until(|phone| phone.controls.events_made > announced && !phone.faults.companion_frozen).await;
        let fresh: Vec<_> = {
            let controls = &device.phone().controls;
            let since = std::mem::replace(&mut announced, controls.events_made);
            controls.outbox.iter().filter(|(place, _)| *place > since).map(|(_, event)| event.clone()).collect()
        };
        for event in fresh {
            outbox.send(Outgoing::Owner(event)).await.ok()?;
        }
    }
}

async fn announce_changes(
    device: &Device,
    mut changes: watch::Receiver<Changes>,
    outbox: &mpsc::Sender<Outgoing>,
) -> Option<()> {
    let mut announced = *changes.borrow();
    loop {
        changes.wait_for(|now| *now != announced).await.ok()?;
        let silent = device.phone().faults.silent_changes;
        if !silent {
            // A change of windows is reported at once.
            let _ = timeout(CONTENT_EVENT_DELAY, changes.wait_for(|now| now.windows != announced.windows)).await;
        }
        announced = *changes.borrow();
        if !silent && !device.phone().faults.companion_frozen {
            outbox.send(Outgoing::Changed).await.ok()?;
        }
    }
}

async fn send_all(
    device: &Device,
    mut writer: impl AsyncWrite + Unpin,
    role: Role,
    mut outgoing: mpsc::Receiver<Outgoing>,
) -> io::Result<()> {
    while let Some(message) = outgoing.recv().await {
        let bytes = match message {
            Outgoing::Reply(id, outcome) => frame::encode(&FromCompanion::Reply { id, outcome })?,
            Outgoing::Screen(id) => screen_frame(device, id, role),
            Outgoing::Changed => {
                device.phone().last_event_unix_us = clock::unix_us();
                frame::encode(&FromCompanion::Changed {})?
            }
            Outgoing::Owner(event) => frame::encode(&FromCompanion::Owner(event))?,
            Outgoing::HangUp => break,
        };
        writer.write_all(&bytes).await?;
    }
    Ok(())
}

/// Put together by hand around the scene's ready-made JSON.
fn screen_frame(device: &Device, id: u64, role: Role) -> Vec<u8> {
    match role {
        Role::Service => device.phone().counters.companion_reads += 1,
        Role::Reader => device.phone().counters.reader_reads += 1,
    }
    let scene = device.scene();
    let (head, outcome, tail) =
        (format!(r#"{{"reply":{{"id":{id},"outcome":"#), scene.read_json(role == Role::Service), "}}");
    let length = (head.len() + outcome.len() + tail.len()) as u32;
    [&length.to_be_bytes(), head.as_bytes(), outcome.as_bytes(), tail.as_bytes()].concat()
}
