//! Double taps, pinches and paths. adb has one finger and no say in its timing, so it can only follow a path.

use std::time::Duration;

use phoned_proto::Result;
use phoned_proto::v1::Channel;
use phoned_wire::frame::{Call, Stroke};

use super::Android;
use super::adb::path::Path;
use super::input::{DROPS_GESTURES_FROM, accept_newer, by_companion, check_unstoppable, milliseconds};
use crate::device::permit::SendCheck;
use crate::device::{Gesture, Strokes, needs_companion};

/// From the first lift to the second landing. Android wants 40 to 300 ms, and the shorter it is, the less can come up
/// under the second tap.
const DOUBLE_TAP_GAP: Duration = Duration::from_millis(60);
/// Before this, each `input` starts Java, and the finger rests for so long that it has long-pressed.
const QUICK_INPUT_FROM: u32 = 31;

impl Android {
    pub(super) async fn send_strokes(
        &self,
        strokes: &Strokes,
        may_be_sensitive: bool,
        check: &SendCheck,
    ) -> Result<Channel> {
        let service = self.companion.current();
        let is_dropped =
            may_be_sensitive && service.as_ref().is_some_and(|it| it.welcome.api_level >= DROPS_GESTURES_FROM);
        if let Strokes::Path { points, travel } = strokes
            && (service.is_none() || (is_dropped && self.adb.current().is_some()))
        {
            let (link, path) = (self.adb_for("a path").await?, Path::new(points, *travel));
            if link.facts.api_level < QUICK_INPUT_FROM {
                return Err(needs_companion("on Android 11, a path"));
            }
            if service.is_some() {
                check_unstoppable(path.duration())?;
            }
            return path.send(&link, check).await.map(|()| Channel::Adb);
        }
        let service = service.ok_or_else(|| needs_companion("a double tap or a pinch"))?;
        let call = Call::Strokes { strokes: on_wire(strokes) };
        by_companion(&service, check, call, true, accept_newer).await.map(|_| Channel::Companion)
    }
}

pub fn on_wire(strokes: &Strokes) -> Vec<Stroke> {
    let stroke =
        |points, start, length| Stroke { points, start_ms: milliseconds(start), duration_ms: milliseconds(length) };
    match strokes {
        Strokes::DoubleTap(at) => [Duration::ZERO, Gesture::TAP_HOLD + DOUBLE_TAP_GAP]
            .map(|start| stroke(vec![*at], start, Gesture::TAP_HOLD))
            .into(),
        Strokes::Pinch { fingers, travel } => fingers.map(|ends| stroke(ends.into(), Duration::ZERO, *travel)).into(),
        Strokes::Path { points, travel } => vec![stroke(points.clone(), Duration::ZERO, *travel)],
    }
}
