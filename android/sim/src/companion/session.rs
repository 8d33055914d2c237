//! A conversation after the welcome: requests in, replies and change events out.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use phoned_wire::frame::{Call, Failure, MAX_REQUEST_BYTES, Outcome};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::calls::{self, failed};
use super::outgoing::{self, Outgoing};
use super::read_frame;
use super::request::{Kind, Lane, Request};
use crate::device::Device;
use crate::phone::Changes;
use crate::phone::Stall;

const SILENCE_LIMIT: Duration = Duration::from_secs(20);
const MAX_QUEUED_INPUTS: usize = 16;
/// Android's apps hold content events back for up to 100 ms.
const CONTENT_EVENT_DELAY: Duration = Duration::from_millis(90);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Service,
    Reader,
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
    let (inputs, queued_inputs) = mpsc::channel(MAX_QUEUED_INPUTS);
    let earlier_events = device.phone().controls.events_made;
    tokio::select! {
        biased;
        result = answer_requests(device, reader, role, &inputs, &outbox) => result,
        _ = run_input_lane(device, queued_inputs, &outbox) => Ok(()),
        _ = announce_changes(device, changes, &outbox) => Ok(()),
        result = outgoing::send_all(device, writer, role, earlier_events, outgoing) => result,
    }
}

async fn answer_requests(
    device: &Arc<Device>,
    mut reader: impl AsyncRead + Unpin,
    role: Role,
    inputs: &mpsc::Sender<Request>,
    outbox: &mpsc::Sender<Outgoing>,
) -> io::Result<()> {
    loop {
        let body = timeout(SILENCE_LIMIT, read_frame(&mut reader, MAX_REQUEST_BYTES)).await??;
        let request = Request::parse(&body).ok_or(io::ErrorKind::InvalidData)?;
        let is_input = role == Role::Service && request.kind == Kind::Input;
        if is_input && std::mem::take(&mut device.phone().faults.stall_next_input) {
            let stall = Stall::now(&String::from_utf8_lossy(&body));
            device.update(|phone| (phone.faults.companion_frozen, phone.last_stall) = (true, Some(stall)));
        }
        // What reaches a frozen process waits in its socket, and is done when it thaws.
        device.until(|phone| !phone.faults.companion_frozen).await;
        if role == Role::Service && request.lane == Lane::Inputs {
            let _ = inputs.send(request).await;
            // On a phone the input's thread may start it before a hang-up behind it is read. Here it always does.
            tokio::task::yield_now().await;
        } else {
            let _ = outbox.send(answer(device, role, request).await).await;
        }
    }
}

/// One call at a time. When the connection ends, the running one goes on and the queued ones are dropped.
async fn run_input_lane(
    device: &Arc<Device>,
    mut queue: mpsc::Receiver<Request>,
    outbox: &mpsc::Sender<Outgoing>,
) -> Option<()> {
    loop {
        let request = queue.recv().await?;
        let turn = device.input_lane.clone().lock_owned().await;
        device.until(|phone| !phone.faults.companion_frozen).await;
        let device = device.clone();
        let running = tokio::spawn(async move {
            let _turn = turn;
            answer(&device, Role::Service, request).await
        });
        outbox.send(running.await.ok()?).await.ok()?;
    }
}

async fn answer(device: &Arc<Device>, role: Role, request: Request) -> Outgoing {
    let id = request.id;
    let only_reads = || Outgoing::Reply(id, failed(Failure::Unsupported, "the shell reader only reads"));
    if role == Role::Reader && request.kind != Kind::Read {
        return only_reads();
    }
    let admitted = request.admit(&mut device.phone());
    match admitted {
        Err((code, message)) => Outgoing::Reply(id, Outcome::Failed { code, message }),
        Ok(Call::Read { skip_windows }) => Outgoing::Screen { id, skip_windows },
        Ok(Call::Ping {}) => Outgoing::Reply(id, Outcome::Done {}),
        Ok(_) if role == Role::Reader => only_reads(),
        Ok(call) => perform(device, id, call).await,
    }
}

async fn perform(device: &Arc<Device>, id: u64, call: Call) -> Outgoing {
    let reaches_an_app = calls::reaches_an_app(&call);
    let outcome = calls::perform(device, call).await;
    let was_refused = matches!(outcome, Outcome::Failed { code: Failure::OnOverlay, .. });
    if reaches_an_app && !was_refused && device.drops_link_after_input() {
        Outgoing::HangUp
    } else {
        Outgoing::Reply(id, outcome)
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
