//! A phone in memory, on tokio's clock. It shows rows of text and buttons, logs what lands, and can stall its link.

mod background;
mod notifications;
mod screen;
mod system;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::{Mutex, MutexGuard};
use phoned_proto::v1::App;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Rect;
use phoned_wire::owner::{Overlay, OwnerAct, OwnerEvent};
use tokio::sync::{Notify, watch};
use tokio::time::Instant;

use super::permit::{SendCheck, expired, window_changed};
use super::{Device, Display, DisplayId, Keys, OverlayLink, PhoneTime, Sealed};

pub const PACKAGE: &str = "com.example.app";

#[derive(Default)]
pub struct FakeState {
    /// Top to bottom, 200 pixels each. A row in square brackets is a button, and one in braces is the focused field.
    pub rows: Vec<String>,
    /// The field's.
    pub hint: &'static str,
    pub window: i32,
    /// Where a row is, by its number, if not in its usual place.
    pub places: BTreeMap<usize, Rect>,
    /// The rows are in a list that scrolls.
    pub is_list: bool,
    /// Where the owner's controls are.
    pub overlay_bounds: Vec<Rect>,
    pub camera: Camera,
    /// Each change that reached the phone, in words.
    pub landed: Vec<String>,
    pub files: BTreeMap<String, Vec<u8>>,
    pub overlay: Overlay,
    /// A finger is on the overlay.
    pub owner_active: bool,
    /// Runs once, when the next change lands.
    pub after_next: Option<fn(&mut FakeState)>,
    /// The owner's acts that the daemon has not acknowledged.
    pub outbox: Vec<OwnerEvent>,
    pub is_paused: bool,
    /// What the listener finds showing when it is first followed.
    pub notifications: Vec<phoned_wire::notifications::Notification>,
    pub follower: Option<tokio::sync::mpsc::Sender<Sealed<phoned_wire::notifications::News>>>,
    /// While this is set, following fails and is counted.
    pub failed_follows: Option<u32>,
    pub is_locked: bool,
    /// These three are for the fake that is another's background display.
    pub display_id: u32,
    pub host: background::Host,
    pub way: Option<phoned_wire::background::Way>,
    undelivered: Vec<OwnerEvent>,
}

/// What screenshots show, and how they go.
#[derive(Default)]
pub struct Camera {
    /// Grey areas on white. The tree has nothing of them.
    pub painted: Vec<Rect>,
    pub is_black: bool,
    pub fails: bool,
    pub delay: Duration,
    pub taken: u32,
}

/// Where the link is stalled.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stall {
    #[default]
    Nowhere,
    /// Changes wait on their way to the phone.
    Changes,
    /// Reads are made, and their answers wait.
    Answers,
}

pub struct Fake {
    state: Arc<Mutex<FakeState>>,
    booted: Instant,
    stall: watch::Sender<Stall>,
    /// Something has run into the stall.
    held: Arc<Notify>,
    changes: watch::Sender<()>,
    event: Arc<Notify>,
    background: OnceLock<Arc<Self>>,
}

pub fn time() -> PhoneTime {
    PhoneTime::received_now(1)
}

impl Fake {
    pub fn new() -> Arc<Self> {
        let (state, stall, held, changes, event, background) = Default::default();
        Arc::new(Self { state, booted: Instant::now(), stall, held, changes, event, background })
    }

    /// As for a daemon that has just started.
    pub fn connect(self: &Arc<Self>) -> (Arc<dyn Device>, Keys) {
        (self.clone(), Keys::new())
    }

    pub fn state(&self) -> MutexGuard<'_, FakeState> {
        self.state.lock()
    }

    /// Opens a new window.
    pub fn show(&self, rows: &[&str]) {
        let mut state = self.state();
        (state.rows, state.window) = (rows.iter().map(|row| (*row).to_owned()).collect(), state.window + 1);
        self.changes.send_replace(());
    }

    /// Changes what the window shows, and sends an event.
    pub fn edit(&self, change: impl FnOnce(&mut FakeState)) {
        change(&mut self.state());
        self.changes.send_replace(());
    }

    pub fn owner(&self, act: OwnerAct) {
        let mut state = self.state();
        state.is_paused = (state.is_paused || act == OwnerAct::Pause {}) && act != OwnerAct::Resume {};
        let event = OwnerEvent { id: crate::store::random_hex(8), act };
        state.outbox.push(event.clone());
        state.undelivered.push(event);
        self.event.notify_one();
    }

    pub fn stall(&self, stall: Stall) {
        self.stall.send_replace(stall);
    }

    /// Ends once something is waiting in the stalled link.
    pub async fn holds_something(&self) {
        self.held.notified().await;
    }

    async fn pass(&self, place: Stall) {
        if *self.stall.borrow() == place {
            self.held.notify_one();
            let _ = self.stall.subscribe().wait_for(|stall| *stall != place).await;
        }
    }

    fn uptime_ms(&self) -> u64 {
        1000 + self.booted.elapsed().as_millis() as u64
    }

    /// Makes a change as a phone does: only if it is still in time, and in the window that it was meant for.
    async fn land<T>(&self, check: &SendCheck, change: impl FnOnce(&mut FakeState) -> (String, T)) -> Result<T> {
        let time =
            check.screen.as_ref().map_or_else(|| PhoneTime::received_now(self.uptime_ms()), |screen| screen.time);
        let landing =
            async {
                let deadline = time.deadline_ms();
                self.pass(Stall::Changes).await;
                let mut state = self.state();
                if self.uptime_ms() >= deadline {
                    return Err(expired());
                } else if check.screen.as_ref().is_some_and(|screen| {
                    (screen.display, screen.focused_window) != (state.display_id, Some(state.window))
                }) {
                    return Err(window_changed());
                }
                let (words, output) = change(&mut state);
                state.landed.push(words);
                state.after_next.take().inspect(|after| after(&mut state));
                Ok(output)
            };
        check.send(landing).await
    }
}

fn lacks<T>() -> Result<T> {
    Err(Error::new(Reason::PhoneFailed, "the fake phone has no such thing", "test it against simphone"))
}

#[async_trait]
impl Device for Fake {
    fn display(self: Arc<Self>, id: DisplayId) -> Arc<dyn Display> {
        if id == DisplayId::MAIN { self } else { self.background() }
    }

    fn overlay(&self) -> Option<Arc<dyn OverlayLink>> {
        Some(Arc::new(screen::Controls { state: self.state.clone(), event: self.event.clone() }))
    }

    async fn connect_overlay(&self) -> Result<()> {
        Ok(())
    }

    async fn apps(&self) -> Result<Sealed<Vec<App>>> {
        Ok(Sealed(vec![App { package: PACKAGE.to_owned(), label: "App".to_owned(), ..App::default() }]))
    }

    async fn has_package(&self, package: &str) -> Result<Sealed<bool>> {
        Ok(Sealed(package == PACKAGE))
    }

    async fn is_first_activity(&self, _: &str, _: &str) -> Result<Sealed<bool>> {
        lacks()
    }

    fn app_for_link(&self, _: &str) -> Result<Option<&'static str>> {
        Ok(None)
    }

    fn is_essential(&self, _: &str) -> bool {
        false
    }
}
