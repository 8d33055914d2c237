//! Fingers that move over time, and playing them on the phone.

use std::sync::Arc;
use std::time::Duration;

use phoned_wire::{Point, Rect, frame};
use tokio::time::{Instant, sleep_until};

use crate::device::Device;
use crate::phone::Phone;
use crate::phone::log::Via;

const TOUCH_SAMPLE: Duration = Duration::from_millis(16);

/// A finger lands on the first point at `start`, stays for `hold`, passes the others in `travel`, and lifts.
#[derive(Clone)]
pub struct Stroke {
    /// Never empty.
    points: Vec<Point>,
    start: Duration,
    hold: Duration,
    travel: Duration,
}

impl Stroke {
    pub fn tap(point: Point) -> Self {
        Self::straight(point, point, Duration::ZERO, Duration::ZERO)
    }

    pub fn straight(from: Point, to: Point, hold: Duration, travel: Duration) -> Self {
        Self { points: vec![from, to], start: Duration::ZERO, hold, travel }
    }

    /// None for one that Android would not build.
    pub fn from_wire(stroke: &frame::Stroke) -> Option<Self> {
        let [start, travel] = [stroke.start_ms, stroke.duration_ms].map(|millis| Duration::from_millis(millis.into()));
        let points = stroke.points.clone();
        (!points.is_empty() && !travel.is_zero()).then_some(Self { points, start, hold: Duration::ZERO, travel })
    }

    pub fn end(&self) -> Duration {
        self.start + self.hold + self.travel
    }

    pub fn lies_within(&self, area: Rect) -> bool {
        self.points.iter().all(|point| area.contains(*point))
    }

    fn legs(&self) -> impl Iterator<Item = (Point, Point)> {
        self.points.windows(2).map(|leg| (leg[0], leg[1]))
    }

    /// Whether any point of the path lies in `area`. Takes a step for each pixel, so the path must be on the display.
    pub fn crosses(&self, area: Rect) -> bool {
        let leg_crosses = |(from, to): (Point, Point)| {
            let (across, down) = (to.x - from.x, to.y - from.y);
            let steps = across.abs().max(down.abs()).max(1);
            (0..=steps)
                .any(|step| area.contains(Point::new(from.x + across * step / steps, from.y + down * step / steps)))
        };
        area.contains(self.points[0]) || self.legs().any(leg_crosses)
    }

    /// Like Android's, the samples fall where they fall, so they cut corners.
    fn position(&self, at: Duration) -> Point {
        let share = match at.checked_sub(self.start + self.hold) {
            _ if at >= self.end() => return self.points[self.points.len() - 1],
            Some(moving) => moving.div_duration_f64(self.travel),
            None => 0.0,
        };
        let length = |(a, b): (Point, Point)| (f64::from(b.x) - f64::from(a.x)).hypot(f64::from(b.y) - f64::from(a.y));
        let mut left = self.legs().map(length).sum::<f64>() * share;
        for (from, to) in self.legs() {
            let leg = length((from, to));
            if left < leg {
                let between = |a: i32, b: i32| (f64::from(a) + (f64::from(b) - f64::from(a)) * left / leg) as i32;
                return Point::new(between(from.x, to.x), between(from.y, to.y));
            }
            left -= leg;
        }
        self.points[self.points.len() - 1]
    }
}

/// So that later sums of coordinates cannot overflow.
fn clamped(point: Point) -> Point {
    Point::new(point.x.clamp(-1_000_000, 1_000_000), point.y.clamp(-1_000_000, 1_000_000))
}

impl Device {
    pub async fn stroke(self: &Arc<Self>, display: u32, stroke: Stroke, via: Via) -> bool {
        self.gesture(display, vec![stroke], via).await
    }

    /// False if another touch, Pause or the display's end cut it short. Like `input swipe`, it runs on even if the caller goes away.
    pub async fn gesture(self: &Arc<Self>, display: u32, mut strokes: Vec<Stroke>, via: Via) -> bool {
        let Some(epoch) = self.phone().on(display, |phone| phone.screen.gesture_epoch) else { return false };
        let device = self.clone();
        strokes.sort_by_key(|stroke| stroke.start);
        let played = tokio::spawn(async move {
            let (began, mut rest) = (Instant::now(), &strokes[..]);
            while let [first, later @ ..] = rest {
                let (alongside, after) = later.split_at(later.partition_point(|stroke| stroke.start < first.end()));
                if !device.play(display, first, alongside.first(), began, via, epoch).await {
                    return false;
                }
                rest = after;
            }
            true
        });
        played.await.unwrap_or(false)
    }

    async fn play(
        &self,
        display: u32,
        stroke: &Stroke,
        second: Option<&Stroke>,
        began: Instant,
        via: Via,
        epoch: u64,
    ) -> bool {
        let is_ended = |phone: &Phone| via == Via::Companion && phone.screen.gesture_epoch != epoch;
        let (mut at, end) = (stroke.start, stroke.end());
        if !at.is_zero() {
            sleep_until(began + at).await;
        }
        if self.phone().on(display, |phone| is_ended(phone)) != Some(false) {
            return false;
        }
        let move_second = |phone: &mut Phone, at| {
            if let Some(second) = second.filter(|second| (second.start..=second.end()).contains(&at)) {
                phone.second_finger(second.position(at));
            }
        };
        let touch = self
            .update_on(display, |phone| {
                phone.touch_down(stroke.points[0], via, began + at);
                move_second(phone, at);
                phone.touch_landed()
            })
            .flatten();
        loop {
            at = end.min(at + TOUCH_SAMPLE);
            if !end.is_zero() {
                sleep_until(began + at).await;
            }
            let displaced = self.update_on(display, |phone| {
                match phone.touch_landed() {
                    _ if is_ended(phone) => return true,
                    None => {}
                    other if other != touch => return touch.is_some(),
                    _ => {
                        let (point, held) = (clamped(stroke.position(at)), at - stroke.start);
                        phone.touch_move(point, held);
                        move_second(phone, at);
                        if at == end {
                            phone.touch_up(point, held);
                        }
                    }
                }
                false
            }) != Some(false);
            if displaced || at == end {
                return !displaced;
            }
        }
    }
}
