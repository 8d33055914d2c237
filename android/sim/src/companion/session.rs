//! A conversation after the welcome: requests in, replies and change events out.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use phoned_wire::frame::{Call, Failure, MAX_REQUEST_BYTES, Outcome};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Mutex, mpsc, watch};
use tokio::time::timeout;

use super::calls::{self, failed};
use super::outgoing::{self, Outgoing};
use super::request::{Kind, Lane, Request};
use super::{display_process, read_frame};
use crate::device::Device;
use crate::phone::{Changes, MAIN_DISPLAY, Stall};

const SILENCE_LIMIT: Duration = Duration::from_secs(20);
const MAX_QUEUED_INPUTS: usize = 16;
/// Android's apps hold content events back for up to 100 ms.
const CONTENT_EVENT_DELAY: Duration = Duration::from_millis(90);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Service,
    Reader {
        knows_displays: bool,
    },
    /// The process that holds the display with this id.
    Display(u32),
}

impl Role {
    /// An old companion ignores a request's `display`, as it does every key that it does not know.
    fn knows_displays(self, device: &Device) -> bool {
        match self {
            Self::Service => device.phone().companion_knows_displays(),
            Self::Reader { knows_displays } => knows_displays,
            Self::Display(_) => true,
        }
    }

    fn takes_inputs(self) -> bool {
        !matches!(self, Self::Reader { .. })
    }
}

/// Returns when either side ends the conversation.
pub async fn run(
    device: &Arc<Device>,
    stream: impl AsyncRead + AsyncWrite,
    role: Role,
    changes: watch::Receiver<[Changes; 2]>,
) -> io::Result<()> {
    let (reader, writer) = tokio::io::split(stream);
    let (outbox, outgoing) = mpsc::channel(64);
    let (inputs, queued_inputs) = mpsc::channel(MAX_QUEUED_INPUTS);
    let (background_inputs, queued_for_background) = mpsc::channel(MAX_QUEUED_INPUTS);
    let background_lane = if role == Role::Service { device.background_lane.clone() } else { Arc::default() };
    let earlier_events = device.phone().controls.events_made;
    let sees_windows = !matches!(role, Role::Display(_));
    tokio::select! {
        biased;
        result = answer_requests(device, reader, role, [&inputs, &background_inputs], &outbox) => result,
        _ = run_input_lane(device, role, device.input_lane.clone(), queued_inputs, &outbox) => Ok(()),
        _ = run_input_lane(device, role, background_lane, queued_for_background, &outbox) => Ok(()),
        _ = announce_changes(device, role, false, changes.clone(), &outbox), if sees_windows => Ok(()),
        _ = announce_changes(device, role, true, changes, &outbox), if sees_windows => Ok(()),
        result = outgoing::send_all(device, writer, role, earlier_events, outgoing) => result,
    }
}

async fn answer_requests(
    device: &Arc<Device>,
    mut reader: impl AsyncRead + Unpin,
    role: Role,
    [main_inputs, background_inputs]: [&mpsc::Sender<Request>; 2],
    outbox: &mpsc::Sender<Outgoing>,
) -> io::Result<()> {
    loop {
        let body = timeout(SILENCE_LIMIT, read_frame(&mut reader, MAX_REQUEST_BYTES)).await??;
        let request = Request::parse(&body, role.knows_displays(device)).ok_or(io::ErrorKind::InvalidData)?;
        let is_input = role.takes_inputs() && request.kind == Kind::Input;
        if is_input && std::mem::take(&mut device.phone().faults.stall_next_input) {
            let stall = Stall::now(&String::from_utf8_lossy(&body));
            device.update(|phone| (phone.faults.companion_frozen, phone.last_stall) = (true, Some(stall)));
        }
        // What reaches a frozen process waits in its socket, and is done when it thaws.
        device.until(|phone| !phone.faults.companion_frozen).await;
        if role.takes_inputs() && request.lane == Lane::Inputs {
            let is_for_main = role == Role::Service && request.display == MAIN_DISPLAY;
            let inputs = if is_for_main { main_inputs } else { background_inputs };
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
    role: Role,
    lane: Arc<Mutex<()>>,
    mut queue: mpsc::Receiver<Request>,
    outbox: &mpsc::Sender<Outgoing>,
) -> Option<()> {
    loop {
        let request = queue.recv().await?;
        let turn = lane.clone().lock_owned().await;
        device.until(|phone| !phone.faults.companion_frozen).await;
        let device = device.clone();
        let running = tokio::spawn(async move {
            let _turn = turn;
            answer(&device, role, request).await
        });
        outbox.send(running.await.ok()?).await.ok()?;
    }
}

async fn answer(device: &Arc<Device>, role: Role, request: Request) -> Outgoing {
    let (id, display) = (request.id, request.display);
    let only_reads = || Outgoing::Reply(id, failed(Failure::Unsupported, "the shell reader only reads"));
    if !role.takes_inputs() && request.kind != Kind::Read {
        return only_reads();
    }
    let admitted = match role {
        Role::Display(own) => request.admit_to_display(&mut device.phone(), own),
        _ => request.admit(&mut device.phone()),
    };
    match admitted {
        Err((code, message)) => Outgoing::Reply(id, Outcome::Failed { code, message }),
        Ok(Call::Read { skip_windows }) if !matches!(role, Role::Display(_)) => {
            Outgoing::Screen { id, display, skip_windows }
        }
        Ok(Call::Ping {}) => Outgoing::Reply(id, Outcome::Done {}),
        Ok(_) if !role.takes_inputs() => only_reads(),
        Ok(call) => perform(device, role, id, display, call).await,
    }
}

async fn perform(device: &Arc<Device>, role: Role, id: u64, display: u32, call: Call) -> Outgoing {
    let reaches_an_app = calls::reaches_an_app(&call);
    let outcome = match role {
        Role::Display(_) => display_process::perform(device, display, call).await,
        _ => calls::perform(device, display, call).await,
    };
    let was_refused = matches!(outcome, Outcome::Failed { code: Failure::OnOverlay, .. });
    if reaches_an_app && !was_refused && device.drops_link_after_input() {
        Outgoing::HangUp
    } else {
        Outgoing::Reply(id, outcome)
    }
}

async fn announce_changes(
    device: &Device,
    role: Role,
    is_background: bool,
    mut changes: watch::Receiver<[Changes; 2]>,
    outbox: &mpsc::Sender<Outgoing>,
) -> Option<()> {
    let place = usize::from(is_background);
    let mut announced = changes.borrow()[place];
    loop {
        changes.wait_for(|now| now[place] != announced).await.ok()?;
        let silent = device.phone().faults.silent_changes;
        if !silent {
            // A change of windows is reported at once.
            let _ = timeout(CONTENT_EVENT_DELAY, changes.wait_for(|now| now[place].windows != announced.windows)).await;
        }
        announced = changes.borrow()[place];
        if !silent && !device.phone().faults.companion_frozen {
            let background = is_background && role.knows_displays(device);
            outbox.send(Outgoing::Changed { background }).await.ok()?;
        }
    }
}
