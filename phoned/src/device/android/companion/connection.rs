//! One authenticated connection to the companion or its shell reader.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use parking_lot::Mutex;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{
    self, Call, Failure, FromCompanion, Handshake, Outcome, Prover, ToCompanion, Undecoded, Validity, Welcome,
};
use phoned_wire::notifications::News;
use phoned_wire::owner::OwnerEvent;
use phoned_wire::{MAX_DEPTH, MAX_NODES, Tree};
use tokio::io::{AsyncWriteExt, ReadHalf, WriteHalf};
use tokio::net::TcpStream;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::time::{sleep, timeout};
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};
use tokio_util::sync::CancellationToken;

use crate::device::android::adb::{Stream, Tunnel};
use crate::device::{Sealed, listener_off, permit};
use crate::store::random_hex;

const DIAL_TIMEOUT: Duration = Duration::from_secs(2);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(3);
/// Android waits 5 s for an app that does not answer, and the companion then returns what it has.
const CALL_TIMEOUT: Duration = Duration::from_secs(12);
/// The companion drops a daemon that has been silent for 20 s.
const PING_INTERVAL: Duration = Duration::from_secs(5);

const QUEUED_FRAMES: usize = 1024;

type Frames = FramedRead<ReadHalf<Box<dyn Stream>>, LengthDelimitedCodec>;
type Writer = WriteHalf<Box<dyn Stream>>;

/// Who the daemon says it is, and where the companion's news goes.
#[derive(Clone)]
pub struct Introduction {
    pub daemon_id: String,
    pub daemon_name: String,
    pub changes: watch::Sender<()>,
    pub background_changes: watch::Sender<()>,
}

pub enum DialError {
    Unreachable,
    WrongToken,
    Refused(Error),
}

pub struct Connection {
    pub welcome: Welcome,
    outgoing: mpsc::Sender<Vec<u8>>,
    pending: Mutex<HashMap<u64, oneshot::Sender<Result<Outcome>>>>,
    next_id: AtomicU64,
    closed: CancellationToken,
    is_retired: AtomicBool,
    changed: watch::Sender<()>,
    /// Put here before any later reply is passed on, and taken by the overlay's keeper.
    pub(super) owner_events: Mutex<Vec<OwnerEvent>>,
    pub(super) event_arrived: Notify,
    follower: Mutex<Option<mpsc::Sender<Sealed<News>>>>,
    /// What the latest news said of the listener: `Err` if it is off, with whether it is allowed.
    listener: Mutex<Result<(), bool>>,
}

impl Connection {
    /// Connects with no adb in between.
    pub(super) async fn dial(address: &str, token: &str, introduction: &Introduction) -> Result<Arc<Self>, DialError> {
        let stream = timeout(DIAL_TIMEOUT, TcpStream::connect(address)).await.ok().and_then(Result::ok);
        let stream = stream.filter(|stream| stream.set_nodelay(true).is_ok()).ok_or(DialError::Unreachable)?;
        Self::open(Tunnel { stream: Box::new(stream), forward: None }, token, introduction).await
    }

    pub(super) async fn open(tunnel: Tunnel, token: &str, introduction: &Introduction) -> Result<Arc<Self>, DialError> {
        let (reader, mut writer) = tokio::io::split(tunnel.stream);
        let mut frames = LengthDelimitedCodec::builder().max_frame_length(frame::MAX_HANDSHAKE_BYTES).new_read(reader);
        let welcome = timeout(HANDSHAKE_TIMEOUT, shake_hands(&mut frames, &mut writer, token, introduction)).await;
        drop(tunnel.forward);
        let welcome = welcome.map_err(|_| DialError::Unreachable)??;
        frames.decoder_mut().set_max_frame_length(frame::MAX_REPLY_BYTES);

        let (outgoing, queued) = mpsc::channel(QUEUED_FRAMES);
        let closed = CancellationToken::new();
        let connection = Arc::new(Self {
            welcome,
            outgoing,
            pending: Mutex::default(),
            next_id: AtomicU64::new(1),
            closed,
            is_retired: AtomicBool::new(false),
            changed: watch::Sender::new(()),
            owner_events: Mutex::default(),
            event_arrived: Notify::new(),
            follower: Mutex::default(),
            listener: Mutex::new(Err(false)),
        });
        let (served, own) = (connection.clone(), introduction.clone());
        tokio::spawn(async move {
            tokio::select! {
                () = served.receive(frames, &own) => {}
                () = send_queued(writer, queued) => {}
                () = served.keep_alive() => {}
                () = served.closed() => {}
            }
            served.close();
            served.follower.lock().take();
            for changes in [own.changes, own.background_changes] {
                changes.send_if_modified(|()| !served.is_retired.load(Ordering::SeqCst));
            }
        });
        Ok(connection)
    }

    /// Signalled when this connection, and no other, says that the screen changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }

    /// Closes one that has lain unused. That is no news of the screen, and a watcher that took it for some would read,
    /// and so open it again.
    pub fn retire(&self) {
        self.is_retired.store(true, Ordering::SeqCst);
        self.close();
    }

    pub fn close(&self) {
        self.closed.cancel();
    }

    pub async fn read(&self) -> Result<Tree> {
        self.tree(0, false).await
    }

    /// All but the windows, which costs the app in front nothing.
    pub async fn surroundings(&self) -> Result<Tree> {
        self.tree(0, true).await
    }

    pub async fn follow_notifications(&self, follower: mpsc::Sender<Sealed<News>>) -> Result<()> {
        *self.follower.lock() = Some(follower);
        self.ask_for_news().await.inspect_err(|_| *self.follower.lock() = None)
    }

    /// `Err` if the listener is not bound, with whether the owner has allowed it.
    pub async fn listener_state(&self) -> Result<Result<(), bool>> {
        // Asking again would be a gap for every watcher.
        if self.follower.lock().is_none() || self.listener.lock().is_err() {
            self.ask_for_news().await?;
        }
        Ok(*self.listener.lock())
    }

    async fn ask_for_news(&self) -> Result<()> {
        match self.call(Call::FollowNotifications {}, None).await? {
            // A companion from before it had a listener. Setup updates it.
            Outcome::Failed { code: Failure::Unsupported, .. } => Err(listener_off(false)),
            outcome => accept(outcome).map(drop),
        }
    }

    async fn pass_on(&self, news: News) {
        *self.listener.lock() = if let News::Off { is_allowed } = news { Err(is_allowed) } else { Ok(()) };
        let follower = self.follower.lock().clone();
        if let Some(follower) = follower {
            let _ = follower.send(Sealed(news)).await;
        }
    }

    /// Never that of another display than was asked for, whatever the companion's version.
    pub async fn tree(&self, display: u32, skip_windows: bool) -> Result<Tree> {
        match accept(self.call_on(display, Call::Read { skip_windows }, None).await?)? {
            Outcome::Screen(tree) if tree.display_id == display => Ok(tree),
            _ => Err(unexpected()),
        }
    }

    /// As [`Self::call`], with the companion's own failures as errors. The companion takes no input this way.
    pub async fn ask(&self, call: Call) -> Result<Outcome> {
        accept(self.call(call, None).await?)
    }

    /// `COMPANION_UNAVAILABLE` means that nothing was sent. After `PHONE_UNRESPONSIVE` it may have been done.
    pub async fn call(&self, call: Call, valid: Option<Validity>) -> Result<Outcome> {
        self.call_on(0, call, valid).await
    }

    /// As [`Self::call`], for the display with that id.
    pub async fn call_on(&self, display: u32, call: Call, valid: Option<Validity>) -> Result<Outcome> {
        let is_ping = call == Call::Ping {};
        let deadline = match call {
            Call::Gesture { hold_ms, move_ms, .. } => {
                CALL_TIMEOUT + Duration::from_millis(u64::from(hold_ms + move_ms))
            }
            Call::Strokes { ref strokes } => {
                let ends = strokes.iter().map(|stroke| u64::from(stroke.start_ms) + u64::from(stroke.duration_ms));
                CALL_TIMEOUT + Duration::from_millis(ends.max().unwrap_or_default())
            }
            Call::Ping {} => PING_INTERVAL,
            _ => CALL_TIMEOUT,
        };
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let request = frame::encode(&ToCompanion::Request { id, call, valid, display }).map_err(Error::internal)?;
        let (answer, answered) = oneshot::channel();
        self.pending.lock().insert(id, answer);
        if self.is_closed() || self.outgoing.try_send(request).is_err() {
            self.pending.lock().remove(&id);
            return Err(super::unavailable());
        }
        tokio::select! {
            biased;
            Ok(outcome) = answered => return outcome,
            () = self.closed() => {}
            // One slow call says nothing of the others. Only a ping decides that the connection is dead.
            () = sleep(deadline) => if is_ping { self.close() },
        }
        self.pending.lock().remove(&id);
        Err(Error::new(
            Reason::PhoneUnresponsive,
            "the companion stopped answering",
            "the daemon reconnects by itself; try again",
        ))
    }

    async fn receive(&self, mut frames: Frames, own: &Introduction) {
        while let Some(Ok(bytes)) = frames.next().await {
            match frame::decode(&bytes) {
                Ok(FromCompanion::Reply { id, outcome }) => self.answer(id, Ok(outcome)),
                Err(Undecoded::TooLarge { id }) => {
                    let message =
                        format!("the screen has more than {MAX_NODES} views, or more than {MAX_DEPTH} levels");
                    self.answer(id, Err(Error::new(Reason::ScreenUnreadable, message, "take a grid screenshot")));
                }
                Ok(FromCompanion::Changed { background: true }) => own.background_changes.send_replace(()),
                Ok(FromCompanion::Changed { background: false }) => {
                    self.changed.send_replace(());
                    own.changes.send_replace(());
                }
                // The companion keeps each until it is acknowledged, so hanging up loses none.
                Ok(FromCompanion::Owner(event)) => {
                    let mut events = self.owner_events.lock();
                    if events.len() >= QUEUED_FRAMES {
                        return;
                    }
                    events.push(event);
                    self.event_arrived.notify_one();
                }
                Ok(FromCompanion::Notification(news)) => self.pass_on(news).await,
                // A newer companion may say things that this daemon has no use for.
                Ok(_) | Err(_) => tracing::debug!("ignored a frame of {} bytes from the companion", bytes.len()),
            }
        }
    }

    fn answer(&self, id: u64, outcome: Result<Outcome>) {
        if let Some(caller) = self.pending.lock().remove(&id) {
            let _ = caller.send(outcome);
        }
    }

    async fn keep_alive(&self) {
        loop {
            sleep(PING_INTERVAL).await;
            if self.call(Call::Ping {}, None).await.is_err() {
                return;
            }
        }
    }
}

async fn send_queued(mut writer: Writer, mut queued: mpsc::Receiver<Vec<u8>>) {
    while let Some(frame) = queued.recv().await
        && writer.write_all(&frame).await.is_ok()
    {}
}

async fn shake_hands(
    frames: &mut Frames,
    writer: &mut Writer,
    token: &str,
    own: &Introduction,
) -> Result<Welcome, DialError> {
    let mut exchange = async |message: ToCompanion| {
        writer.write_all(&frame::encode(&message).ok()?).await.ok()?;
        serde_json::from_slice::<FromCompanion>(&frames.next().await?.ok()?).ok()
    };
    let daemon_nonce = random_hex(32);
    let Some(FromCompanion::Challenge { nonce }) = exchange(ToCompanion::Hello { nonce: daemon_nonce.clone() }).await
    else {
        return Err(DialError::Unreachable);
    };
    let handshake = Handshake { token, daemon_nonce: &daemon_nonce, companion_nonce: &nonce };
    let proof = ToCompanion::Proof {
        mac: handshake.prove(Prover::Daemon),
        protocol: frame::PROTOCOL,
        daemon_id: own.daemon_id.clone(),
        daemon_name: own.daemon_name.clone(),
    };
    match exchange(proof).await {
        Some(FromCompanion::Welcome(welcome)) if handshake.verify(Prover::Companion, &welcome.mac) => {
            check_welcome(welcome).map_err(DialError::Refused)
        }
        _ => Err(DialError::WrongToken),
    }
}

fn check_welcome(welcome: Welcome) -> Result<Welcome> {
    if welcome.protocol != frame::PROTOCOL {
        let hint = if welcome.protocol < frame::PROTOCOL {
            "update the companion with `phonectl setup`"
        } else {
            "update phoned"
        };
        let message =
            format!("the companion speaks protocol {}, and this daemon {}", welcome.protocol, frame::PROTOCOL);
        return Err(Error::new(Reason::VersionMismatch, message, hint));
    }
    match &welcome.busy_with {
        Some(other) => Err(crate::device::android::claimed_by(other)),
        None => Ok(welcome),
    }
}

pub fn accept(outcome: Outcome) -> Result<Outcome> {
    match outcome {
        Outcome::Failed { code, message } => Err(failure(code, &message)),
        outcome => Ok(outcome),
    }
}

fn failure(code: Failure, message: &str) -> Error {
    let message = format!("the companion says: {}", one_line(&clipped(message, 300)));
    let (reason, hint) = match code {
        Failure::Secure => return crate::device::secure_window(),
        Failure::Paused => {
            return Error::new(Reason::Paused, "the owner has paused the phone", "wait until they resume");
        }
        Failure::OwnerActive => return crate::device::owner_active(),
        Failure::OnOverlay => return crate::device::on_banner(),
        Failure::Expired => return permit::expired(),
        Failure::WindowChanged => return permit::window_changed(),
        Failure::Locked => return crate::device::needs_unlock(),
        Failure::InUse => return crate::device::app_in_use(),
        Failure::NotFound => (Reason::AppNotFound, "`phonectl apps` lists what is installed"),
        Failure::NotFocused => (Reason::NoField, "read the screen, and name the field"),
        Failure::Cancelled | Failure::Internal => (Reason::PhoneUnresponsive, "read the screen before trying again"),
        Failure::BadRequest | Failure::Unsupported | Failure::Rejected => {
            (Reason::PhoneFailed, "read the screen, and try another way")
        }
    };
    Error::new(reason, message, hint)
}

pub fn unexpected() -> Error {
    Error::new(Reason::PhoneFailed, "the companion gave an answer of the wrong kind", "update it with `phonectl setup`")
}
