//! The phone as its servers share it: one lock, a signal after each change, and the passing of time.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use phoned_wire::{Point, Rect};
use tokio::io::DuplexStream;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::phone::companion::Automation;
use crate::phone::log::Via;
use crate::phone::scene::Scene;
use crate::phone::{Changes, Phone};

const TOUCH_SAMPLE: Duration = Duration::from_millis(16);

/// A finger lands on `from`, stays for `hold`, moves straight to `to` in `travel`, and lifts.
#[derive(Clone, Copy)]
pub struct Stroke {
    pub from: Point,
    pub to: Point,
    pub hold: Duration,
    pub travel: Duration,
}

impl Stroke {
    pub fn tap(point: Point) -> Self {
        Self { from: point, to: point, hold: Duration::ZERO, travel: Duration::ZERO }
    }

    /// Whether any point of the path lies in `area`. Takes a step for each pixel, so the path must be on the display.
    pub fn crosses(self, area: Rect) -> bool {
        let (across, down) = (self.to.x - self.from.x, self.to.y - self.from.y);
        let steps = across.abs().max(down.abs()).max(1);
        (0..=steps).any(|step| {
            area.contains(Point::new(self.from.x + across * step / steps, self.from.y + down * step / steps))
        })
    }

    fn position(self, at: Duration) -> Point {
        let share = match at.checked_sub(self.hold) {
            _ if at >= self.hold + self.travel => 1.0,
            Some(moving) => moving.div_duration_f64(self.travel),
            None => 0.0,
        };
        // Clamped, so that later sums of coordinates cannot overflow.
        let between = |a: i32, b: i32| (f64::from(a) + (f64::from(b) - f64::from(a)) * share).clamp(-1e6, 1e6) as i32;
        Point::new(between(self.from.x, self.to.x), between(self.from.y, self.to.y))
    }
}

pub struct Device {
    phone: Mutex<Phone>,
    changes: watch::Sender<Changes>,
    /// Cancelled, and replaced, to cut every adb connection.
    adb_links: Mutex<CancellationToken>,
    /// Held by the call that runs on the companion's input thread, which outlives connections.
    pub input_lane: Arc<tokio::sync::Mutex<()>>,
    /// Dropped to close its ports.
    pub wireless_debugging: Mutex<Option<DropGuard>>,
    /// The shell reader's port on the phone's loopback, and its queue of connections.
    pub reader_listener: Mutex<Option<(u16, mpsc::Sender<DuplexStream>)>>,
}

impl Device {
    pub fn start(mut phone: Phone) -> Arc<Self> {
        phone.refresh();
        let device = Arc::new(Self {
            changes: watch::Sender::new(phone.changes),
            phone: Mutex::new(phone),
            adb_links: Mutex::default(),
            input_lane: Arc::default(),
            wireless_debugging: Mutex::default(),
            reader_listener: Mutex::default(),
        });
        tokio::spawn(device.clone().keep_time());
        device
    }

    /// For looking, and for changes that neither the screen nor a waiter depends on.
    pub fn phone(&self) -> MutexGuard<'_, Phone> {
        self.phone.lock()
    }

    pub fn scene(&self) -> Arc<Scene> {
        self.phone().scene.clone()
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Phone) -> T) -> T {
        let mut phone = self.phone();
        let result = change(&mut phone);
        phone.refresh();
        self.changes.send_replace(phone.changes);
        result
    }

    /// Fires after every `update`, whether or not the screen changed.
    pub fn subscribe(&self) -> watch::Receiver<Changes> {
        self.changes.subscribe()
    }

    pub async fn until(&self, condition: impl Fn(&Phone) -> bool) {
        let mut updates = self.subscribe();
        while !condition(&self.phone()) {
            let _ = updates.changed().await;
        }
    }

    async fn keep_time(self: Arc<Self>) {
        let mut updates = self.subscribe();
        loop {
            let deadline = self.phone().next_deadline();
            tokio::select! {
                () = sleep_until(deadline) => self.update(Phone::advance),
                _ = updates.changed() => {}
            }
        }
    }

    /// False if another touch, or Pause, cut it short. Like `input swipe`, it runs on even if the caller goes away.
    pub async fn stroke(self: &Arc<Self>, stroke: Stroke, via: Via) -> bool {
        let (device, epoch) = (self.clone(), self.phone().controls.gesture_epoch);
        tokio::spawn(async move { device.play(stroke, via, epoch).await }).await.unwrap_or(false)
    }

    async fn play(&self, stroke: Stroke, via: Via, epoch: u64) -> bool {
        let is_ended = |phone: &Phone| via == Via::Companion && phone.controls.gesture_epoch != epoch;
        if is_ended(&self.phone()) {
            return false;
        }
        let (began, total) = (Instant::now(), stroke.hold + stroke.travel);
        let touch = self.update(|phone| {
            phone.touch_down(stroke.from, via);
            phone.touch_landed()
        });
        let mut at = Duration::ZERO;
        loop {
            at = total.min(at + TOUCH_SAMPLE);
            if !total.is_zero() {
                sleep_until(began + at).await;
            }
            let displaced = self.update(|phone| {
                match phone.touch_landed() {
                    _ if is_ended(phone) => return true,
                    None => {}
                    other if other != touch => return touch.is_some(),
                    _ if at == total => phone.touch_up(stroke.position(at), at),
                    _ => phone.touch_move(stroke.position(at), at),
                }
                false
            });
            if displaced || at == total {
                return !displaced;
            }
        }
    }

    /// Takes the one UiAutomation, if it is free, until the guard is dropped.
    pub fn claim_automation(&self, holder: Automation) -> Option<AutomationGuard<'_>> {
        let claimed = self.update(|phone| {
            let free = phone.companion.automation.is_none();
            phone.companion.automation.get_or_insert(holder);
            free
        });
        claimed.then(|| AutomationGuard(self))
    }

    pub fn adb_link(&self) -> CancellationToken {
        self.adb_links.lock().clone()
    }

    pub fn cut_adb_links(&self) {
        std::mem::take(&mut *self.adb_links.lock()).cancel();
    }

    /// Both ways to adb end, and no app runs until the first unlock.
    pub fn reboot(&self) {
        *self.wireless_debugging.lock() = None;
        self.update(|phone| {
            (phone.faults.tcpip_off, phone.companion.awaits_first_unlock) = (true, true);
            phone.restart_uptime();
            phone.lock();
        });
        self.cut_adb_links();
    }

    /// Follows each input. True if the `drop_link_after_input` fault fired, in which case no reply may be sent.
    pub fn drops_link_after_input(&self) -> bool {
        let armed = std::mem::take(&mut self.phone().faults.drop_link_after_input);
        if armed {
            self.cut_adb_links();
        }
        armed
    }
}

pub struct AutomationGuard<'a>(&'a Device);

impl Drop for AutomationGuard<'_> {
    fn drop(&mut self) {
        *self.0.reader_listener.lock() = None;
        self.0.update(|phone| phone.companion.automation = None);
    }
}
