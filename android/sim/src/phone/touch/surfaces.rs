//! The views that follow a finger themselves: sliders, pickers, handles, pictures and pads.

use std::time::Duration;

use phoned_wire::Point;
use serde_json::json;
use tokio::time::Instant;

use super::{SLOP, Touch};
use crate::phone::Phone;
use crate::phone::catalog::{Kind, ViewSpec};
use crate::phone::log::Via;
use crate::phone::scene::View;

/// A SeekBar's track stops 16 dp short of each end of the view.
const TRACK_PADDING: i32 = 42;
/// A sheet that is dragged less far springs back.
const HANDLE_TRAVEL: i32 = 200;
/// The second tap lands no later than this after the first landed, and no sooner than the gap after it lifted.
const DOUBLE_TAP_TIMEOUT: Duration = Duration::from_millis(300);
const DOUBLE_TAP_GAP: Duration = Duration::from_millis(40);
/// 100 dp.
const DOUBLE_TAP_SLOP: f64 = 262.0;
/// 27 mm. Fingers that are closer do not scale.
const MIN_PINCH_SPAN: f64 = 446.0;
const ZOOM_LIMITS: (f64, f64) = (0.25, 8.0);

/// A tap that the next may make a double tap.
pub struct FirstTap {
    at: Point,
    landed: Instant,
    lifted: Instant,
}

/// Two fingers on a picture.
pub struct Pinch {
    first_span: f64,
    /// The span and the zoom when scaling began.
    scaling_from: Option<(f64, f64)>,
}

pub fn follows_fingers(view: &View) -> bool {
    view.spec.is_some_and(|spec| match spec.kind {
        Kind::Slider => spec.range.is_some(),
        Kind::Picker => view.item.is_empty(),
        kind => matches!(kind, Kind::Handle | Kind::Picture | Kind::Pad),
    })
}

fn distance(a: Point, b: Point) -> f64 {
    f64::from(a.x - b.x).hypot(f64::from(a.y - b.y))
}

impl Touch {
    fn surface_spec(&self) -> Option<&'static ViewSpec> {
        self.surface.as_ref()?.spec
    }
}

impl Phone {
    /// The finger has landed on, or moved to, `point`.
    pub(super) fn follow_finger(&mut self, point: Point, has_landed: bool) {
        let Some(touch) = &mut self.screen.touch else { return };
        let Some(View { spec: Some(spec), frame, .. }) = touch.surface else { return };
        let app = &mut self.apps[touch.app];
        match (spec.kind, spec.range) {
            (Kind::Slider, Some(range)) => {
                let track = (frame.width() - 2 * TRACK_PADDING).max(1);
                let share = (point.x - frame.left - TRACK_PADDING) as f32 / track as f32;
                let share = if self.faults.right_to_left { 1.0 - share } else { share };
                app.slide_to(spec, range.min + share * (range.max - range.min));
            }
            (Kind::Picker, _) if touch.strayed_at.is_some() => {
                touch.pressed = None;
                let wanted = ((touch.from.y - point.y) as f32 / (frame.height() / 3).max(1) as f32).round() as i32;
                while touch.steps != wanted {
                    let step = (wanted - touch.steps).signum();
                    let Some(option) = app.option_beside(spec, step) else { break };
                    app.choose(spec, &option);
                    touch.steps += step;
                }
            }
            (Kind::Pad, _) => {
                let mut path = app.state.get("path").and_then(|path| path.as_array()).cloned().unwrap_or_default();
                if has_landed {
                    path.clear();
                }
                path.push(json!([point.x, point.y]));
                path.dedup();
                app.set("path", path);
            }
            _ => {}
        }
    }

    pub(super) fn leave_surface(&mut self, touch: &Touch, point: Point, at: Duration) {
        let Some(spec) = touch.surface_spec() else { return };
        let (across, down) = (point.x - touch.from.x, point.y - touch.from.y);
        match spec.kind {
            Kind::Slider => {
                // Android tells an app of this only for a finger, and many save the value then.
                let app = &mut self.apps[touch.app];
                app.set("released_at", app.fraction(&spec.key));
                self.release_slider(touch.app, spec);
            }
            Kind::Pad => self.apps[touch.app].count("paths"),
            Kind::Picture if touch.strayed_at.is_none() && touch.pinch.is_none() => self.tap_picture(touch, at),
            Kind::Handle if across.abs().max(down.abs()) >= HANDLE_TRAVEL => {
                let direction = match across.abs() > down.abs() {
                    true => ["left", "right"][usize::from(across > 0)],
                    false => ["up", "down"][usize::from(down > 0)],
                };
                self.run_effects(touch.app, &spec.slide, direction);
            }
            _ => {}
        }
    }

    fn tap_picture(&mut self, touch: &Touch, held: Duration) {
        // Starting `input` takes no time here, so the time that it takes on a phone is added.
        let start_up = match (touch.via, self.identity.api) {
            (Via::Adb, ..=30) => Duration::from_millis(350),
            (Via::Adb, _) => Duration::from_millis(50),
            _ => Duration::ZERO,
        };
        let landed = touch.landed + start_up;
        let is_second = self.screen.first_tap.take().is_some_and(|first| {
            (first.lifted + DOUBLE_TAP_GAP..first.landed + DOUBLE_TAP_TIMEOUT).contains(&landed)
                && distance(first.at, touch.from) < DOUBLE_TAP_SLOP
        });
        let app = &mut self.apps[touch.app];
        if is_second {
            app.set("taps", app.number("taps") - 1);
            app.count("double_taps");
            app.set("zoom", if app.fraction("zoom") > 1.0 { 1.0 } else { 2.0 });
        } else {
            app.count("taps");
            self.screen.first_tap =
                Some(FirstTap { at: touch.from, landed: touch.landed, lifted: touch.landed + held });
        }
    }

    /// Another finger is at `point` while the first is down. Only a picture heeds it, but it spoils any click.
    pub fn second_finger(&mut self, point: Point) {
        let Some(touch) = &mut self.screen.touch else { return };
        touch.pressed = None;
        if touch.surface_spec().is_none_or(|spec| spec.kind != Kind::Picture) {
            return;
        }
        let span = distance(touch.last.0, point);
        if touch.pinch.is_none() && !touch.surface.as_ref().is_some_and(|view| view.node.bounds.contains(point)) {
            touch.surface = None;
            return;
        }
        let pinch = touch.pinch.get_or_insert(Pinch { first_span: span, scaling_from: None });
        let app = &mut self.apps[touch.app];
        match pinch.scaling_from {
            _ if span < MIN_PINCH_SPAN => pinch.scaling_from = None,
            Some((from_span, from_zoom)) => {
                let zoom = (from_zoom * span / from_span).clamp(ZOOM_LIMITS.0, ZOOM_LIMITS.1);
                app.set("zoom", (zoom * 100.0).round() / 100.0);
            }
            None if (span - pinch.first_span).abs() > f64::from(2 * SLOP) => {
                pinch.scaling_from = Some((span, app.fraction("zoom")));
            }
            None => {}
        }
    }
}
