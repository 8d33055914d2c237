//! What each display has to itself, and how the phone turns from one to the other.

use std::sync::Arc;

use tokio::time::Instant;

use super::catalog::{AppSpec, LAUNCHER};
use super::scene::Scene;
use super::touch::{FirstTap, Fling, Touch};
use super::{Phone, Replay};

pub const MAIN_DISPLAY: u32 = 0;

pub struct Screen {
    /// Android's id of the display.
    pub id: u32,
    /// A virtual display keeps the size that it was made with.
    pub(super) fixed_size: Option<(i32, i32)>,
    /// The app that has focus. A background display has no launcher, so there that stands for none.
    pub(super) foreground: usize,
    /// The app that fills the display, or its first half.
    pub(super) main_app: usize,
    pub(super) keyboard_up: bool,
    /// When the keyboard that a field has asked for comes up.
    pub(super) keyboard_due: Option<Instant>,
    /// An app that is slow to start, and the link that it was started for.
    pub(super) starting: Option<(Instant, &'static AppSpec, Option<String>)>,
    pub(super) next_restless_step: Instant,
    pub(super) shade_open: bool,
    pub(super) rotation: u8,
    pub(super) touch: Option<Touch>,
    pub(super) first_tap: Option<FirstTap>,
    pub(super) fling: Option<Fling>,
    /// Goes up to end the companion's running gesture.
    pub gesture_epoch: u64,
    pub replay: Option<Replay>,
    pub scene: Arc<Scene>,
}

impl Screen {
    pub fn new(id: u32, fixed_size: Option<(i32, i32)>) -> Self {
        Self {
            id,
            fixed_size,
            foreground: LAUNCHER,
            main_app: LAUNCHER,
            keyboard_up: false,
            keyboard_due: None,
            starting: None,
            next_restless_step: Instant::now(),
            shade_open: false,
            rotation: 0,
            touch: None,
            first_tap: None,
            fling: None,
            gesture_epoch: 0,
            replay: None,
            scene: Arc::default(),
        }
    }

    pub fn is_main(&self) -> bool {
        self.id == MAIN_DISPLAY
    }
}

impl Phone {
    /// Runs `work` with that display as `screen`, and its tasks in `apps`, so that touches, keys and layout need know
    /// of only one display. None if there is no such display.
    pub fn on<T>(&mut self, display: u32, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if display == self.screen.id {
            return Some(work(self));
        }
        self.background.as_ref().filter(|background| background.other_screen.id == display)?;
        self.turn_to_other_screen();
        let result = work(self);
        self.turn_to_other_screen();
        Some(result)
    }

    pub fn on_background<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.on(self.background.as_ref()?.display, work)
    }

    fn turn_to_other_screen(&mut self) {
        let Some(background) = &mut self.background else { return };
        std::mem::swap(&mut self.screen, &mut background.other_screen);
        background.exchange_tasks(&mut self.apps);
        self.log.display = self.screen.id;
    }

    pub fn scene_of(&self, display: u32) -> Option<Arc<Scene>> {
        let other = self.background.as_ref().map(|background| &background.other_screen);
        other.into_iter().chain([&self.screen]).find(|screen| screen.id == display).map(|screen| screen.scene.clone())
    }

    pub fn is_locked_or_dark(&self) -> bool {
        self.locked || !self.screen_on
    }

    /// A background display that is empty, or stopped by the keyguard, has no window to give an input to.
    pub(super) fn is_blank(&self) -> bool {
        !self.screen.is_main() && (self.screen.foreground == LAUNCHER || self.is_locked_or_dark())
    }
}
