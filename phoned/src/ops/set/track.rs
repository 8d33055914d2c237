//! Where on a slider's track a finger must go. Places are shares of the range, from 0 to 1.

use phoned_wire::{Point, Rect};

use crate::ops::swipe_path::distance;

/// A SeekBar's track stops 16 dp short of each end, which is about this share of a phone's width.
const PADDING_SHARE: f64 = 0.039;
/// Well past the touch slop, and clear of the thumb.
const LEAST_DRAG: f64 = 100.0;

#[derive(Clone, Copy)]
pub struct Track {
    bounds: Rect,
    padding: f64,
    /// Its low end is at the right, or at the top.
    pub is_reversed: bool,
}

impl Track {
    pub fn new(bounds: Rect, short_side: i32, is_right_to_left: bool) -> Self {
        let length = f64::from(bounds.width().max(bounds.height()));
        let padding = (f64::from(short_side) * PADDING_SHARE).min(length / 8.0);
        Self { bounds, padding, is_reversed: is_right_to_left && bounds.width() >= bounds.height() }
    }

    /// From the thumb, since some sliders move only by it. If that is too near, from somewhere else, to which the thumb
    /// jumps. `starts` is where a finger may land.
    pub fn drag(self, thumb: Option<f64>, goal: f64, starts: Rect) -> Option<(Point, Point)> {
        let to = self.point(goal);
        let least = LEAST_DRAG.min(self.length() / 3.0);
        let nearest = |at: Point| {
            Point::new(at.x.max(starts.left).min(starts.right - 1), at.y.max(starts.top).min(starts.bottom - 1))
        };
        let away = goal + (least + 1.0).copysign(0.5 - goal) / self.length();
        let places = [thumb.unwrap_or(0.5), away, 1.0 - goal.round()].map(|share| nearest(self.inner_point(share)));
        let is_far = |from: &Point| f64::from(distance(*from, to)) >= least;
        places.into_iter().filter(|from| self.bounds.contains(*from)).find(is_far).map(|from| (from, to))
    }

    fn length(self) -> f64 {
        (f64::from(self.bounds.width().max(self.bounds.height())) - 2.0 * self.padding).max(1.0)
    }

    /// The ends are the view's own, which lie past the track's whatever its padding is.
    fn point(self, share: f64) -> Point {
        match share {
            ..=0.0 => self.inner_point(-1.0),
            1.0.. => self.inner_point(2.0),
            _ => self.inner_point(share),
        }
    }

    fn inner_point(self, share: f64) -> Point {
        let (bounds, center) = (self.bounds, self.bounds.center());
        let share = if self.is_reversed { 1.0 - share } else { share };
        let last = (bounds.width().max(bounds.height()) - 1).max(0);
        let along = ((self.padding + share * self.length()).round() as i32).clamp(0, last);
        match bounds.width() >= bounds.height() {
            true => Point::new(bounds.left + along, center.y),
            false => Point::new(center.x, bounds.bottom - 1 - along),
        }
    }
}
