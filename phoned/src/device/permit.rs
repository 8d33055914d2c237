//! The proof that a change has passed the gate, and how long that proof lasts.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::Validity;
use phoned_wire::{Point, Tree};
use tokio::time::Instant;

/// How long after the gate's last check the phone still takes an input.
const LIFETIME: Duration = Duration::from_secs(1);
/// How much of the time between a read and the last check is added to that, for judging and for moving the banner.
const MOST_JUDGING: Duration = Duration::from_secs(1);

/// One change, as it was judged. The device takes the change from here, so a permit serves for nothing else.
pub struct Permit<T> {
    pub(super) change: T,
    pub(super) check: SendCheck,
}

/// Makes permits.
pub struct PermitKey(pub(super) ());

/// The permit for what the daemon does of its own accord: the overlay, the background display, its claim
/// on the phone, and tidying up.
#[derive(Clone)]
pub struct Upkeep(pub(super) ());

/// The gate's part in each send.
#[async_trait]
pub trait LastCheck: Send + Sync {
    /// Waits until the owner sees what they should, and has been heard.
    async fn prepare(&self) -> Result<()>;
    /// The last check. With `counts`, the request has sent something from here on, unless [`Self::end`] says not.
    fn begin(&self, counts: bool) -> Result<()>;
    /// Whether the phone took a send that counts. `None` if it did not say.
    fn end(&self, was_sent: Option<bool>);
}

/// A reading of the phone's clock, and when that reached the daemon.
#[derive(Clone, Copy, Debug)]
pub struct PhoneTime {
    pub(super) uptime_ms: u64,
    received: Instant,
}

/// The screen that an input was judged on.
#[derive(Clone, Debug)]
pub struct JudgedScreen {
    /// The phone's own id of its display. The input goes to no other.
    pub(super) display: u32,
    pub(super) time: PhoneTime,
    pub(super) package: String,
    pub(super) rotation: u8,
    pub(super) short_side: Option<i32>,
    pub(super) focused_window: Option<i32>,
    pub(super) touched_window: Option<i32>,
}

/// What a permit asks of each send. Device code passes it down to where the bytes leave.
#[derive(Clone)]
pub(super) struct SendCheck {
    /// `None` for a command that only reads.
    gate: Option<Arc<dyn LastCheck>>,
    counts: bool,
    pub screen: Option<JudgedScreen>,
}

impl PermitKey {
    pub fn permit<T>(&self, change: T, screen: Option<JudgedScreen>, gate: Arc<dyn LastCheck>) -> Permit<T> {
        Permit { change, check: SendCheck { gate: Some(gate), counts: true, screen } }
    }
}

impl<T> Permit<T> {
    pub fn change(&self) -> &T {
        &self.change
    }

    /// The permit for one step of a change that was judged as a whole, such as one command of a shell line.
    pub fn for_step<S>(&self, step: S) -> Permit<S> {
        Permit { change: step, check: self.check.clone() }
    }

    /// As [`Self::for_step`], for a step that was judged to change nothing.
    pub fn for_reading_step<S>(&self, step: S) -> Permit<S> {
        Permit { change: step, check: SendCheck::READ }
    }
}

impl PhoneTime {
    pub(super) fn received_now(uptime_ms: u64) -> Self {
        Self { uptime_ms, received: Instant::now() }
    }

    /// When an input that is sent now expires, on the phone's clock. Time that the reading spent in a stalled link is
    /// not added, so an input that was judged on an old screen has expired before it leaves.
    pub(super) fn deadline_ms(self) -> u64 {
        self.uptime_ms.saturating_add((self.received.elapsed().min(MOST_JUDGING) + LIFETIME).as_millis() as u64)
    }
}

impl JudgedScreen {
    /// `touch` is where a gesture begins.
    pub fn new(tree: &Tree, time: PhoneTime, package: &str, touch: Option<Point>) -> Self {
        let (focused_window, touched_window) = (tree.focused_window(), touch.and_then(|point| tree.window_at(point)));
        // A screen that could not be read is given as a square, and a dump has no size.
        let short_side = (tree.width != tree.height && focused_window.is_some()).then(|| tree.width.min(tree.height));
        let (display, package, rotation) = (tree.display_id, package.to_owned(), tree.rotation);
        Self { display, time, package, rotation, short_side, focused_window, touched_window }
    }

    /// What the phone is to check of an input that is sent now.
    pub(super) fn validity(&self, depends_on_window: bool) -> Validity {
        let Self { time, rotation, short_side, focused_window, touched_window, .. } = *self;
        let until_ms = time.deadline_ms();
        match depends_on_window {
            true => Validity { until_ms, rotation: Some(rotation), short_side, focused_window, touched_window },
            false => Validity { until_ms, ..Validity::default() },
        }
    }
}

impl SendCheck {
    pub const READ: Self = Self { gate: None, counts: false, screen: None };

    pub fn is_read(&self) -> bool {
        self.gate.is_none()
    }

    /// The display that the change was judged on. One that follows no read is for the main one.
    pub fn display(&self) -> u32 {
        self.screen.as_ref().map_or(0, |screen| screen.display)
    }

    /// For work ahead of the change, which is checked in the same way but leaves the request free to be repeated.
    pub fn uncounted(&self) -> Self {
        Self { counts: false, ..self.clone() }
    }

    /// Runs `sending` if the gate still allows it. It must fail as `PHONE_UNRESPONSIVE` when the phone may have acted,
    /// and in any other way only when the phone did nothing.
    pub async fn send<T>(&self, sending: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(gate) = &self.gate else { return sending.await };
        gate.prepare().await?;
        gate.begin(self.counts)?;
        let (was_sent, outcome) = match sending.await {
            uncounted if !self.counts => return uncounted,
            Ok(done) => (Some(true), Ok(done)),
            Err(error) if error.reason == Reason::PhoneUnresponsive => {
                let message = format!("{error}, so the input may or may not have reached the app");
                let hint = "read the screen before trying again; do not repeat it blindly";
                (None, Err(Error::new(Reason::OutcomeUnknown, message, hint)))
            }
            Err(error) => (Some(false), Err(error)),
        };
        gate.end(was_sent);
        outcome
    }
}

pub(super) fn expired() -> Error {
    let message = "the input was held up on its way, so the phone dropped it";
    Error::new(
        Reason::InputExpired,
        message,
        "read the screen, and choose again; if it goes on, check the link to the phone",
    )
}

pub(super) fn window_changed() -> Error {
    let message = "another window came up before the input landed, so the phone dropped it";
    Error::new(Reason::ScreenChanged, message, "read the screen, and choose again")
}
