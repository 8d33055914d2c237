//! What happens by itself as time passes.

use std::time::Duration;

use tokio::time::Instant;

use super::catalog::Effect;
use super::{Phone, clock};

pub const FRAME: Duration = Duration::from_millis(16);
const RESTLESS_STEP: Duration = Duration::from_millis(100);
const KEYBOARD_DELAY_MS: u32 = 150;
const TOAST_MS: u64 = 3500;
/// Far from zero, so that a daemon which mistakes its own clock for the phone's is caught.
const UPTIME_AT_START_MS: u64 = 12_345_000;
const UPTIME_AFTER_REBOOT_MS: u64 = 20_000;
/// The second number in `/proc/uptime` adds up the idle time of every core.
const IDLE_CORES: u64 = 6;

struct Delayed {
    due: Instant,
    app: usize,
    /// Where the task was that asked for it.
    display: u32,
    effects: &'static [Effect],
}

pub struct Timers {
    /// A moment on the monotonic clock, and the uptime in milliseconds at that moment.
    uptime_origin: (Instant, u64),
    last_activity: Instant,
    delayed: Vec<Delayed>,
}

impl Timers {
    pub fn new() -> Self {
        let now = Instant::now();
        Self { uptime_origin: (now, UPTIME_AT_START_MS), last_activity: now, delayed: Vec::new() }
    }

    /// Puts off the screen's timeout.
    pub fn note_activity(&mut self) {
        self.last_activity = Instant::now();
    }

    pub fn uptime_ms(&self) -> u64 {
        let (origin, origin_ms) = self.uptime_origin;
        origin_ms + origin.elapsed().as_millis() as u64
    }

    fn when_uptime_is(&self, uptime_ms: u64) -> Instant {
        let (origin, origin_ms) = self.uptime_origin;
        origin + Duration::from_millis(uptime_ms.saturating_sub(origin_ms))
    }

    pub fn schedule(&mut self, delay: Duration, app: usize, display: u32, effects: &'static [Effect]) {
        self.delayed.push(Delayed { due: Instant::now() + delay, app, display, effects });
    }

    pub fn cancel(&mut self, app: usize) {
        self.delayed.retain(|delayed| delayed.app != app);
    }

    pub fn cancel_on(&mut self, app: usize, display: u32) {
        self.delayed.retain(|delayed| (delayed.app, delayed.display) != (app, display));
    }
}

impl Phone {
    /// Android's `elapsedRealtime`.
    pub fn uptime_ms(&self) -> u64 {
        self.timers.uptime_ms()
    }

    /// Like Linux, it rounds down to hundredths of a second.
    pub fn proc_uptime(&self) -> String {
        let seconds = |millis: u64| format!("{}.{:02}", millis / 1000, millis % 1000 / 10);
        let uptime_ms = self.uptime_ms();
        format!("{} {}\n", seconds(uptime_ms), seconds(uptime_ms * IDLE_CORES))
    }

    pub fn restart_uptime(&mut self) {
        self.set_uptime(UPTIME_AFTER_REBOOT_MS);
    }

    /// Toasts go, since they are timed by the uptime.
    pub fn set_uptime(&mut self, uptime_ms: u64) {
        self.timers.uptime_origin = (Instant::now(), uptime_ms);
        self.toasts.clear();
    }

    pub(super) fn ask_for_keyboard(&mut self) {
        match self.faults.keyboard_delay_ms.unwrap_or(KEYBOARD_DELAY_MS) {
            _ if !self.screen.is_main() => {}
            _ if self.screen.keyboard_up || self.faults.keyboard_at_worst_moment => {}
            0 => self.screen.keyboard_up = true,
            delay => _ = self.screen.keyboard_due.get_or_insert(Instant::now() + Duration::from_millis(delay.into())),
        }
    }

    /// Just before the companion looks for the field that it is to type into.
    pub fn raise_keyboard_if_worst_moment(&mut self) {
        if self.screen.is_main() && std::mem::take(&mut self.faults.keyboard_at_worst_moment) {
            self.screen.keyboard_up = true;
            self.refresh();
        }
    }

    /// Whether the page that shows never stops changing.
    pub fn is_restless(&self) -> bool {
        let covered = self.locked || self.screen.shade_open || self.screen.replay.is_some();
        !covered && self.app().page().is_some_and(|page| page.restless || self.app().is_truthy(&page.restless_when))
    }

    fn screen_times_out(&self) -> Option<Instant> {
        let timeout = Duration::from_millis(self.faults.screen_timeout_ms.into());
        let is_running = self.screen_on && !timeout.is_zero() && !self.overlay_keeps_screen_on();
        is_running.then(|| self.timers.last_activity + timeout)
    }

    /// When `advance` next has something to do.
    pub fn next_deadline(&self) -> Instant {
        let timers = &self.timers;
        let delayed = timers.delayed.iter().map(|delayed| delayed.due);
        let toasts = self.toasts.iter().map(|toast| timers.when_uptime_is(toast.at_ms + TOAST_MS));
        let background = self.background.as_ref().and_then(|background| background.deadline);
        let others = [self.screen_deadline(), background, self.controls.next_tick(), self.screen_times_out()];
        let others = others.into_iter().flatten();
        delayed.chain(toasts).chain(others).fold(Instant::now() + clock::until_next_minute(), Ord::min)
    }

    pub(super) fn screen_deadline(&self) -> Option<Instant> {
        let screen = &self.screen;
        let fling = screen.fling.as_ref().map(|fling| fling.next_frame);
        let restless = self.is_restless().then_some(screen.next_restless_step);
        let starting = screen.starting.as_ref().map(|(due, ..)| *due);
        [fling, restless, screen.keyboard_due, starting].into_iter().flatten().min()
    }

    pub fn advance(&mut self) {
        let now = Instant::now();
        let due: Vec<_> = self.timers.delayed.extract_if(.., |delayed| delayed.due <= now).collect();
        for Delayed { app, display, effects, .. } in due {
            // The task may have moved since.
            let is_in_background =
                self.has_only_task_in_background(app) || self.has_background(display) && self.holding(app).is_some();
            let run = |phone: &mut Self| phone.run_effects(app, effects, "");
            if is_in_background { _ = self.on_background(run) } else { run(self) }
        }
        let uptime = self.timers.uptime_ms();
        self.toasts.retain(|toast| toast.at_ms + TOAST_MS > uptime);
        self.advance_screen(now);
        self.on_background(|phone| phone.advance_screen(now));
        if self.screen_times_out().is_some_and(|due| due <= now) {
            self.sleep();
        }
    }

    fn advance_screen(&mut self, now: Instant) {
        self.screen.keyboard_up |= self.screen.keyboard_due.take_if(|due| *due <= now).is_some();
        if let Some((_, spec, url)) = self.screen.starting.take_if(|(due, ..)| *due <= now) {
            self.bring_up(spec, url.as_deref());
        }
        if self.is_restless() && self.screen.next_restless_step <= now {
            self.screen.next_restless_step = now + RESTLESS_STEP;
            self.app_mut().count("tick");
        }
        self.advance_fling(now);
    }
}
