//! What the companion writes to its daemon, and in which order.

use std::io;

use phoned_wire::frame::{self, FromCompanion, Outcome};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;

use super::calls::no_display;
use super::session::Role;
use crate::device::Device;
use crate::phone::scene::Scene;
use crate::phone::{Phone, clock};

pub enum Outgoing {
    Reply(u64, Outcome),
    /// The reply to a read, which is made as it is written.
    Screen {
        id: u64,
        display: u32,
        skip_windows: bool,
    },
    Changed {
        background: bool,
    },
    HangUp,
}

/// The owner's events and the news of notifications go ahead of every other frame, so a daemon that has a reply has
/// heard all that came before it. The first `events_sent` events are left for `Sync`.
pub async fn send_all(
    device: &Device,
    mut writer: impl AsyncWrite + Unpin,
    role: Role,
    mut events_sent: u64,
    mut outgoing: mpsc::Receiver<Outgoing>,
) -> io::Result<()> {
    loop {
        let message = tokio::select! {
            biased;
            message = outgoing.recv() => Some(message.unwrap_or(Outgoing::HangUp)),
            () = device.until(|phone| phone.controls.events_made > events_sent || phone.has_news()),
                if role == Role::Service => None,
        };
        device.until(|phone| !phone.faults.companion_frozen).await;
        let hangs_up = matches!(message, Some(Outgoing::HangUp));
        let frames = {
            let phone = &mut *device.phone();
            let events = if role == Role::Service { event_frames(phone, &mut events_sent)? } else { Vec::new() };
            [events, message.map_or(Ok(Vec::new()), |message| encode(phone, role, message))?]
        };
        for bytes in frames {
            writer.write_all(&bytes).await?;
        }
        if hangs_up {
            return Ok(());
        }
    }
}

fn event_frames(phone: &mut Phone, events_sent: &mut u64) -> serde_json::Result<Vec<u8>> {
    let since = std::mem::replace(events_sent, phone.controls.events_made);
    let news = phone.take_news().into_iter().map(FromCompanion::Notification);
    let fresh = phone.controls.outbox.iter().filter(|(place, _)| *place > since);
    let frames = fresh.map(|(_, event)| FromCompanion::Owner(event.clone())).chain(news).map(|it| frame::encode(&it));
    Ok(frames.collect::<Result<Vec<_>, _>>()?.concat())
}

fn encode(phone: &mut Phone, role: Role, message: Outgoing) -> serde_json::Result<Vec<u8>> {
    match message {
        Outgoing::Reply(id, outcome) => frame::encode(&FromCompanion::Reply { id, outcome }),
        Outgoing::Screen { id, display, skip_windows } => {
            let outcome = match phone.scene_of(display) {
                Some(scene) if skip_windows => scene.read_without_windows(role == Role::Service, phone.uptime_ms()),
                Some(scene) => return Ok(screen_frame(phone, &scene, id, role)),
                None => no_display(),
            };
            frame::encode(&FromCompanion::Reply { id, outcome })
        }
        Outgoing::Changed { background } => {
            if !background {
                phone.last_event_unix_us = clock::unix_us();
            }
            frame::encode(&FromCompanion::Changed { background })
        }
        Outgoing::HangUp => Ok(Vec::new()),
    }
}

/// Put together by hand around the scene's ready-made JSON.
fn screen_frame(phone: &mut Phone, scene: &Scene, id: u64, role: Role) -> Vec<u8> {
    match role {
        Role::Service => phone.counters.companion_reads += 1,
        _ => phone.counters.reader_reads += 1,
    }
    let outcome = scene.read_json(role == Role::Service, phone.uptime_ms());
    let (head, tail) = (format!(r#"{{"reply":{{"id":{id},"outcome":"#), "}}");
    let length = (head.len() + outcome.len() + tail.len()) as u32;
    [&length.to_be_bytes(), head.as_bytes(), outcome.as_bytes(), tail.as_bytes()].concat()
}
