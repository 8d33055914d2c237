//! Touch dispatch. Tests judge the daemon by it, so it shares no code with the daemon's hit test.
//!
//! Events carry the time since the finger landed, as Android's do, so a busy host never makes a tap a long press.

mod edges;
mod surfaces;

use std::time::Duration;

use phoned_wire::{Flags, Point};
use tokio::time::Instant;

use self::edges::SystemGesture;
pub use self::surfaces::FirstTap;
use self::surfaces::{Pinch, follows_fingers};
use super::Phone;
use super::catalog::{Kind, SYSTEM_UI};
use super::log::Via;
use super::overlay::panels::{Button, Panel};
use super::scene::{STATUS_BAR, View};
use super::timers::FRAME;

pub const LONG_PRESS: Duration = Duration::from_millis(400);
/// How far a finger may stray and still tap, in pixels.
const SLOP: i32 = 21;
const FLING_TIME: Duration = Duration::from_millis(300);
/// A fling goes as far as the finger would have in this time.
const FLING_REACH: Duration = Duration::from_millis(80);
/// Pixels a second below which a list stops with the finger.
const MIN_FLING_SPEED: f32 = 500.0;
const MAX_FLING_SPEED: f32 = 20_000.0;
/// From this API level, a service's gestures do not reach sensitive views.
const API_DROPPING_GESTURES: u32 = 37;

/// A finger on the screen.
pub struct Touch {
    pub via: Via,
    pub landed: Instant,
    pub from: Point,
    last: (Point, Duration),
    /// Pixels a second, at the last move.
    velocity: (f32, f32),
    /// When it strayed past the slop.
    strayed_at: Option<Duration>,
    app: usize,
    pub package: String,
    on_status_bar: bool,
    on_overlay: bool,
    /// The overlay's button that is pressed if the finger lifts on it.
    button: Option<Button>,
    /// The view that gets the click, until a scroll or a long press takes the touch from it.
    pressed: Option<View>,
    slider: Option<View>,
    /// A view that follows the finger itself.
    surface: Option<View>,
    /// How far it has turned a picker.
    steps: i32,
    pinch: Option<Pinch>,
    system_gesture: Option<SystemGesture>,
    scroller: Option<Scroller>,
    scrolling: bool,
    dragging: bool,
}

impl Touch {
    fn new(point: Point, via: Via, landed: Instant) -> Self {
        Self {
            via,
            landed,
            from: point,
            last: (point, Duration::ZERO),
            velocity: (0.0, 0.0),
            strayed_at: None,
            app: 0,
            package: String::new(),
            on_status_bar: false,
            on_overlay: false,
            button: None,
            pressed: None,
            slider: None,
            surface: None,
            steps: 0,
            pinch: None,
            system_gesture: None,
            scroller: None,
            scrolling: false,
            dragging: false,
        }
    }
}

#[derive(Clone, Copy)]
struct Scroller {
    app: usize,
    id: &'static str,
    sideways: bool,
    /// -1 for one that runs leftwards.
    sign: i32,
    start: i32,
    limit: i32,
}

impl Scroller {
    fn along<T>(self, (x, y): (T, T)) -> T {
        if self.sideways { x } else { y }
    }
}

pub struct Fling {
    scroller: Scroller,
    distance: f32,
    began: Instant,
    pub next_frame: Instant,
}

impl Phone {
    /// Whether a list is following a finger or coasting, or the keyboard is on its way.
    pub fn is_moving(&self) -> bool {
        self.screen.fling.is_some()
            || self.screen.keyboard_due.is_some()
            || self.screen.touch.as_ref().is_some_and(|touch| touch.scrolling)
    }

    /// When the finger that is down landed. It also tells one touch from the next.
    pub fn touch_landed(&self) -> Option<Instant> {
        self.screen.touch.as_ref().map(|touch| touch.landed)
    }

    pub fn cancel_touch(&mut self) {
        self.screen.touch = None;
    }

    pub(super) fn cancel_touch_from(&mut self, via: Via) {
        self.screen.touch.take_if(|touch| touch.via == via);
    }

    pub(super) fn is_finger_on_overlay(&self) -> bool {
        self.screen.touch.as_ref().is_some_and(|touch| touch.on_overlay && touch.via == Via::Finger)
    }

    pub fn touch_down(&mut self, point: Point, via: Via, landed: Instant) {
        self.screen.touch = None;
        let scene = self.screen.scene.clone();
        let layer = scene.layer_at(point);
        if !self.screen_on || self.is_blank() || !self.display().contains(point) {
            return;
        }
        self.timers.note_activity();
        if let Some(panel) = scene.panels.iter().find(|panel| panel.bounds.contains(point)) {
            return self.touch_overlay(panel, point, via, landed);
        }
        if layer.is_some_and(|layer| layer.window.picture_in_picture) {
            self.apps[SYSTEM_UI].count("picture_touches");
            let package = self.apps[SYSTEM_UI].spec.package.clone();
            self.screen.touch = Some(Touch { package, ..Touch::new(point, via, landed) });
            return;
        }
        let view_at = |flags| layer.and_then(|layer| layer.view_at(point, |view| view.node.is(flags)));
        if via == Via::Companion && self.identity.api >= API_DROPPING_GESTURES && view_at(Flags::SENSITIVE).is_some() {
            return;
        }
        let app = layer.map_or(self.screen.foreground, |layer| layer.app);
        if let Some(layer) = layer {
            self.focus_window(layer);
            let is_popup = self.apps[app].dialog_page().is_some_and(|page| page.popup);
            if is_popup && !layer.window.bounds.contains(point) {
                self.close_page(app);
            }
        }
        let scroller = layer.and_then(|layer| layer.view_at(point, |view| view.scroll_limit > 0)).and_then(|view| {
            let (spec, start, limit) = (view.spec?, view.scroll_offset, view.scroll_limit);
            let sideways = spec.kind == Kind::Carousel;
            let sign = if sideways && self.faults.right_to_left { -1 } else { 1 };
            Some(Scroller { app, id: &spec.id, sideways, sign, start, limit })
        });
        let surface = layer.and_then(|layer| layer.view_at(point, follows_fingers)).cloned();
        // A touch on a coasting list only stops it.
        let caught_fling = scroller.is_some() && self.screen.fling.take().is_some();
        let takes_presses = |view: &View| {
            view.node.is(Flags::CLICKABLE | Flags::LONG_CLICKABLE)
                || view.spec.is_some_and(|spec| spec.kind == Kind::Checkbox)
        };
        let pressed = layer.and_then(|layer| layer.view_at(point, takes_presses));
        self.screen.touch = Some(Touch {
            app,
            package: layer.map_or(self.foreground_package(), |layer| &layer.window.package).to_owned(),
            on_status_bar: self.screen.replay.is_none() && layer.is_some_and(|layer| layer.window.title == STATUS_BAR),
            pressed: pressed.filter(|view| view.node.is(Flags::ENABLED) && !caught_fling).cloned(),
            slider: pressed
                .filter(|view| surface.is_none() && view.spec.is_some_and(|spec| !spec.slide.is_empty()))
                .cloned(),
            surface,
            scroller,
            ..Touch::new(point, via, landed)
        });
        self.follow_finger(point, true);
    }

    fn touch_overlay(&mut self, panel: &Panel, point: Point, via: Via, landed: Instant) {
        self.log.overlay_touch(point, via);
        let mut button = panel.button_at(point);
        // Pause does not wait for the finger to lift.
        if let Some(pause) = button.take_if(|button| *button == Button::Pause) {
            let _ = self.press_button(pause, via);
        }
        self.screen.touch = Some(Touch { on_overlay: true, button, ..Touch::new(point, via, landed) });
    }

    pub fn touch_move(&mut self, point: Point, at: Duration) {
        if at >= LONG_PRESS {
            self.long_press();
        }
        let fresh = self.screen.touch.as_ref().filter(|touch| touch.strayed_at.is_none() && !touch.on_overlay);
        let system_gesture = fresh.and_then(|touch| self.system_gesture(touch.from, point));
        let Some(touch) = &mut self.screen.touch else { return };
        let (previous, previous_at) = touch.last;
        if at > previous_at {
            let seconds = (at - previous_at).as_secs_f32();
            touch.velocity = ((point.x - previous.x) as f32 / seconds, (point.y - previous.y) as f32 / seconds);
        }
        touch.last = (point, at);
        let moved = (point.x - touch.from.x, point.y - touch.from.y);
        if moved.0.abs().max(moved.1.abs()) > SLOP {
            touch.strayed_at.get_or_insert(previous_at);
            if system_gesture.is_some() {
                touch.system_gesture = system_gesture;
                (touch.pressed, touch.slider, touch.surface, touch.scroller) = (None, None, None, None);
            }
        }
        if let Some(scroller) = touch.scroller.filter(|_| !touch.dragging) {
            touch.scrolling |= scroller.along(moved).abs() > SLOP;
        }
        if touch.scrolling || touch.pressed.as_ref().is_some_and(|view| !view.node.bounds.contains(point)) {
            touch.pressed = None;
        }
        if let Some(scroller) = touch.scroller.filter(|_| touch.scrolling) {
            self.scroll(scroller, -scroller.along(moved) * scroller.sign);
        }
        self.follow_finger(point, false);
    }

    pub fn touch_up(&mut self, point: Point, at: Duration) {
        self.touch_move(point, at);
        let Some(touch) = self.screen.touch.take() else { return };
        if touch.on_overlay {
            let lifted_on =
                self.screen.scene.buttons().find(|(_, bounds)| bounds.contains(point)).map(|(button, _)| button);
            if let Some(button) = touch.button.filter(|button| lifted_on == Some(*button)) {
                let _ = self.press_button(button, touch.via);
            }
            return;
        }
        match touch.strayed_at {
            Some(held) => self.log.swipe(&touch, point, held, at),
            None => self.log.tap(&touch, at),
        }
        let downwards = point.y - touch.from.y;
        let far = self.display().height() / 8;
        let onwards = (point.x - touch.from.x) * if self.faults.right_to_left { -1 } else { 1 };
        let slid = touch.slider.as_ref().filter(|view| onwards > view.node.bounds.width() / 2);
        self.leave_surface(&touch, point, at);
        if let Some(gesture) = touch.system_gesture {
            self.finish_system_gesture(gesture);
        } else if let Some(spec) = slid.and_then(|view| view.spec) {
            self.run_effects(touch.app, &spec.slide, "");
        } else if let Some(view) = &touch.pressed {
            self.click(touch.app, view, point);
        } else if touch.dragging {
            self.drop_at(point);
        } else if let Some(scroller) = touch.scroller.filter(|_| touch.scrolling) {
            self.start_fling(scroller, -scroller.along(touch.velocity) * scroller.sign as f32);
        } else if touch.on_status_bar && downwards > far {
            self.set_shade(true);
        } else if self.locked && -downwards > far {
            self.dismiss_keyguard();
        } else if -downwards > far {
            self.set_shade(false);
        }
    }

    fn long_press(&mut self) {
        let Some(touch) = &mut self.screen.touch else { return };
        let takes_it = |view: &mut View| view.spec.is_some_and(|spec| spec.draggable || !spec.hold.is_empty());
        if let Some(View { spec: Some(spec), item, .. }) = touch.pressed.take_if(takes_it) {
            touch.dragging = spec.draggable;
            let app = touch.app;
            self.run_effects(app, &spec.hold, &item);
        }
    }

    fn click(&mut self, app: usize, view: &View, point: Point) {
        let Some(spec) = view.spec else { return };
        self.apps[app].last_clicked = view.node.bounds;
        match spec.kind {
            Kind::Field => {
                self.apps[app].focus_at(spec, point.x - view.node.bounds.left);
                self.ask_for_keyboard();
            }
            Kind::Picker | Kind::Choice => self.apps[app].choose(spec, &view.item),
            Kind::Dropdown => {}
            _ if spec.key.is_empty() => {}
            _ => self.apps[app].toggle(&spec.key),
        }
        self.run_effects(app, &spec.tap, &view.item);
    }

    fn drop_at(&mut self, point: Point) {
        let scene = self.screen.scene.clone();
        let Some(layer) = scene.layer_at(point) else { return };
        let target = layer.view_at(point, |view| view.spec.is_some_and(|spec| !spec.drop.is_empty()));
        if let Some(View { spec: Some(spec), item, .. }) = target {
            self.run_effects(layer.app, &spec.drop, item);
        }
    }

    fn scroll(&mut self, scroller: Scroller, distance: i32) {
        self.apps[scroller.app].scrolls.insert(scroller.id, (scroller.start + distance).clamp(0, scroller.limit));
    }

    fn start_fling(&mut self, scroller: Scroller, speed: f32) {
        if speed.abs() >= MIN_FLING_SPEED {
            let start = self.apps[scroller.app].scrolls.get(scroller.id).copied().unwrap_or(0);
            let distance = speed.clamp(-MAX_FLING_SPEED, MAX_FLING_SPEED) * FLING_REACH.as_secs_f32();
            let began = Instant::now();
            let scroller = Scroller { start, ..scroller };
            self.screen.fling = Some(Fling { scroller, distance, began, next_frame: began + FRAME });
        }
    }

    pub(super) fn advance_fling(&mut self, now: Instant) {
        let Some(fling) = self.screen.fling.take() else { return };
        let left = 1.0 - (now - fling.began).div_duration_f32(FLING_TIME).min(1.0);
        let distance = (fling.distance * (1.0 - left * left)) as i32;
        self.scroll(fling.scroller, distance);
        if left > 0.0 && (0..=fling.scroller.limit).contains(&(fling.scroller.start + distance)) {
            self.screen.fling = Some(Fling { next_frame: now + FRAME, ..fling });
        }
    }
}
