//! The phone as its servers share it: one lock, a signal after each change, and the passing of time.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tokio::io::DuplexStream;
use tokio::sync::{mpsc, watch};
use tokio::time::sleep_until;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::phone::companion::Automation;
use crate::phone::scene::Scene;
use crate::phone::{Changes, Phone};

pub struct Device {
    phone: Mutex<Phone>,
    changes: watch::Sender<[Changes; 2]>,
    /// Cancelled, and replaced, to cut every adb connection.
    adb_links: Mutex<CancellationToken>,
    /// Held by the call that runs on the service's input thread, which outlives connections.
    pub input_lane: Arc<tokio::sync::Mutex<()>>,
    /// The same for its inputs to other displays.
    pub background_lane: Arc<tokio::sync::Mutex<()>>,
    /// Dropped to close its ports.
    pub wireless_debugging: Mutex<Option<DropGuard>>,
    /// The ports that shell processes have on the phone's loopback, each with its queue of connections.
    pub shell_listeners: Mutex<HashMap<u16, mpsc::Sender<DuplexStream>>>,
}

impl Device {
    pub fn start(mut phone: Phone) -> Arc<Self> {
        phone.refresh();
        let device = Arc::new(Self {
            changes: watch::Sender::new([phone.changes, phone.background_changes]),
            phone: Mutex::new(phone),
            adb_links: Mutex::default(),
            input_lane: Arc::default(),
            background_lane: Arc::default(),
            wireless_debugging: Mutex::default(),
            shell_listeners: Mutex::default(),
        });
        tokio::spawn(device.clone().keep_time());
        device
    }

    /// For looking, and for changes that neither the screen nor a waiter depends on.
    pub fn phone(&self) -> MutexGuard<'_, Phone> {
        self.phone.lock()
    }

    pub fn scene(&self) -> Arc<Scene> {
        self.phone().screen.scene.clone()
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Phone) -> T) -> T {
        let mut phone = self.phone();
        let result = change(&mut phone);
        phone.refresh();
        self.changes.send_replace([phone.changes, phone.background_changes]);
        result
    }

    /// None if there is no such display.
    pub fn update_on<T>(&self, display: u32, change: impl FnOnce(&mut Phone) -> T) -> Option<T> {
        self.update(|phone| phone.on(display, change))
    }

    /// Fires after every `update`, whether or not a screen changed. The main display's changes come first.
    pub fn subscribe(&self) -> watch::Receiver<[Changes; 2]> {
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

    /// The display's process dies with adbd, though it outlives a link.
    pub fn stop_adbd(&self) {
        self.update(Phone::kill_display);
        self.cut_adb_links();
    }

    /// Both ways to adb end, and no app runs until the first unlock.
    pub fn reboot(&self) {
        *self.wireless_debugging.lock() = None;
        self.update(|phone| {
            (phone.faults.tcpip_off, phone.companion.awaits_first_unlock) = (true, true);
            phone.restart_uptime();
            phone.lock();
        });
        self.stop_adbd();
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
        self.0.update(|phone| phone.companion.automation = None);
    }
}
