//! The owner's controls, which the companion draws over every app: what is up, Pause, and the events not yet delivered.

mod acts;
mod live_view;
pub mod mark;
pub mod panels;

use std::time::Duration;

use phoned_wire::Rect;
use phoned_wire::frame::Failure;
use phoned_wire::owner::{Banner, Overlay, OwnerEvent};
use tokio::time::Instant;

use super::{MAIN_DISPLAY, Phone};

/// Longer countdowns are cut to this, so that adding one to the clock cannot overflow.
const LONGEST_COUNTDOWN: Duration = Duration::from_secs(86_400);
const BANNER_SEARCH_STEP: usize = 4;

#[derive(Default)]
pub struct Controls {
    pub shown: Overlay,
    card_ends: Option<Instant>,
    approval_ends: Option<Instant>,
    /// The display's bounds and rotation when the approval's target came. None once they change, even if they return.
    target_geometry: Option<(Rect, u8)>,
    /// Where the banner was moved to.
    banner_top: Option<i32>,
    /// What is typed in Talk, while that is open.
    pub talk: Option<String>,
    /// The banner's question when Talk was opened.
    talk_question: Option<u64>,
    /// Talk was opened from the live view.
    talk_is_background: bool,
    pub is_live_view_open: bool,
    finger_resting: bool,
    /// The id of the Stop event that input is refused for.
    stopped_by: Option<String>,
    pub paused: bool,
    /// When Pause was last set.
    pub paused_unix_us: u64,
    /// Oldest first, each with its place among all the events ever made.
    pub outbox: Vec<(u64, OwnerEvent)>,
    pub events_made: u64,
    /// Injected presses of Resume, which did nothing.
    pub resumes_ignored: u32,
    pub vibrations: u64,
    pub cards_shown: u64,
    pub approvals_shown: u64,
}

impl Controls {
    pub fn acknowledge(&mut self, id: &str) {
        self.outbox.retain(|(_, event)| event.id != id);
        self.stopped_by.take_if(|stop| stop == id);
    }

    /// What goes with the app's data.
    pub fn erase(&mut self) {
        (self.paused, self.stopped_by) = (false, None);
        self.outbox.clear();
    }

    /// When a countdown next shows another second.
    pub fn next_tick(&self) -> Option<Instant> {
        let now = Instant::now();
        let running = [self.card_ends, self.approval_ends].into_iter().flatten().filter(|end| *end > now);
        running.map(|end| end - Duration::from_secs(seconds_until(end).saturating_sub(1))).min()
    }
}

fn background_banner(overlay: &Overlay) -> Option<&Banner> {
    overlay.background.as_ref().map(|background| &background.banner)
}

fn seconds_until(end: Instant) -> u64 {
    end.saturating_duration_since(Instant::now()).as_nanos().div_ceil(1_000_000_000) as u64
}

impl Phone {
    pub fn show(&mut self, mut overlay: Overlay) {
        if !self.companion_knows_displays() {
            overlay.background = None;
            overlay.card.iter_mut().for_each(|card| card.is_background = false);
            overlay.approval.iter_mut().for_each(|approval| approval.display = MAIN_DISPLAY);
        }
        self.release_screen();
        let geometry = self.geometry();
        let controls = &mut self.controls;
        let (old, new) = (&controls.shown, &overlay);
        let new_card = new.card.as_ref().is_some_and(|card| old.card.as_ref().is_none_or(|old| old.id != card.id));
        let new_approval =
            new.approval.as_ref().is_some_and(|asked| old.approval.as_ref().is_none_or(|old| old.id != asked.id));
        let banners = [(old.banner.as_ref(), new.banner.as_ref()), (background_banner(old), background_banner(new))];
        let is_news = |text: fn(&Banner) -> &String| {
            banners
                .iter()
                .any(|(old, new)| new.map(text).is_some_and(|now| !now.is_empty() && old.map(text) != Some(now)))
        };
        let news = is_news(|banner| &banner.message) || is_news(|banner| &banner.needs_owner);
        if banners.iter().all(|(old, new)| new.is_none_or(|new| old.is_some_and(|old| old.agent != new.agent))) {
            controls.stopped_by = None;
        }
        let target = |overlay: &Overlay| overlay.approval.as_ref().and_then(|asked| asked.target);
        if new_approval || target(new) != target(old) {
            controls.target_geometry = Some(geometry);
        }
        if new_card || new_approval {
            controls.banner_top = None;
        }
        controls.cards_shown += u64::from(new_card);
        controls.approvals_shown += u64::from(new_approval);
        controls.vibrations += u64::from(new_card || new_approval || news);

        let end = |millis| Instant::now() + Duration::from_millis(millis).min(LONGEST_COUNTDOWN);
        controls.card_ends = new.card.as_ref().map(|card| end(card.remaining_ms));
        controls.approval_ends = new.approval.as_ref().map(|approval| end(approval.remaining_ms));
        controls.shown = overlay;
        if new_card || new_approval {
            self.wake();
        }
    }

    /// For when the daemon's connection ends. Unlike an empty `show`, it does not lift a Stop.
    pub fn take_overlay_down(&mut self) {
        self.release_screen();
        let controls = &mut self.controls;
        (controls.shown, controls.card_ends, controls.approval_ends) = (Overlay::default(), None, None);
    }

    pub(super) fn overlay_keeps_screen_on(&self) -> bool {
        let shown = &self.controls.shown;
        shown.banner.is_some() || (shown.approval.is_some() || shown.background.is_some()) && !self.locked
    }

    /// The screen's timeout runs from when the overlay last kept it on.
    fn release_screen(&mut self) {
        if self.overlay_keeps_screen_on() {
            self.timers.note_activity();
        }
    }

    /// Closes whatever depends on something that has gone.
    pub(super) fn reconcile_overlay(&mut self) {
        if self.companion.client.is_none() {
            self.take_overlay_down();
        }
        let geometry = self.geometry();
        let controls = &mut self.controls;
        controls.target_geometry.take_if(|then| *then != geometry);
        if controls.shown.banner.is_none() {
            (controls.banner_top, controls.finger_resting) = (None, false);
        }
        controls.is_live_view_open &= controls.shown.background.is_some() && !self.locked;
        let has_listener =
            if controls.talk_is_background { controls.is_live_view_open } else { controls.shown.banner.is_some() };
        if !has_listener || self.locked {
            controls.talk = None;
        }
    }

    pub fn owner_active(&self) -> bool {
        self.controls.finger_resting || self.controls.talk.is_some() || self.is_finger_on_overlay()
    }

    /// Why the companion takes no input now.
    pub fn input_refusal(&self) -> Option<(Failure, &'static str)> {
        if self.controls.paused {
            Some((Failure::Paused, "the owner has paused"))
        } else if self.owner_active() {
            Some((Failure::OwnerActive, "the owner is using the controls"))
        } else {
            self.controls.stopped_by.as_ref().map(|_| (Failure::OwnerActive, "the owner has pressed Stop"))
        }
    }

    /// Tries the top, then the bottom, then what lies between.
    pub fn move_banner(&mut self, avoid: &[Rect]) -> Result<(), (Failure, &'static str)> {
        let is_clear = |banner: Rect| !avoid.iter().any(|area| area.overlaps(banner));
        if self.controls.is_live_view_open && !is_clear(self.live_view_bounds()) {
            return Err((Failure::Rejected, "the owner has the live view open there"));
        }
        if self.controls.shown.banner.is_none() || is_clear(self.banner_at(self.controls.banner_top)) {
            return Ok(());
        }
        if self.owner_active() {
            return Err((Failure::OwnerActive, "the owner is using the banner"));
        }
        let (highest, lowest) = (self.banner_at(None).top, self.banner_at(Some(i32::MAX)).top);
        let mut places = [highest, lowest].into_iter().chain((highest..lowest).step_by(BANNER_SEARCH_STEP));
        let top = places.find(|top| is_clear(self.banner_at(Some(*top))));
        self.controls.banner_top = Some(top.ok_or((Failure::Rejected, "the banner fits nowhere else"))?);
        Ok(())
    }
}
