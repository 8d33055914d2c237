//! The companion's last check of an input: the screen that it was meant for, and its deadline.

use phoned_wire::Point;
use phoned_wire::frame::{Failure, Validity};

use super::Phone;

type Refusal = (Failure, &'static str);

const OTHER_WINDOW: Refusal = (Failure::WindowChanged, "the input was meant for another window or rotation");
const OTHER_DISPLAY: Refusal = (Failure::WindowChanged, "the input names no window that is on its display");
const TOO_LATE: Refusal = (Failure::Expired, "the input came after its deadline");

impl Phone {
    /// Counts an input that fails. `start` is where it begins, if it is a gesture.
    pub fn check_validity(&mut self, valid: Validity, start: Option<Point>) -> Result<(), Refusal> {
        let tree = &self.screen.scene.tree;
        let is_same_screen = valid.rotation.is_none_or(|rotation| rotation == tree.rotation)
            && valid.short_side.is_none_or(|side| side == tree.width.min(tree.height))
            && valid.focused_window.is_none_or(|id| tree.focused_window() == Some(id))
            && valid.touched_window.zip(start).is_none_or(|(id, start)| tree.window_at(start) == Some(id));
        if is_same_screen { self.check_deadline(valid) } else { self.drop_input(OTHER_WINDOW) }
    }

    /// The same for another display than the main one, where an input must name its window.
    pub fn check_background_validity(
        &mut self,
        display: u32,
        valid: Validity,
        start: Option<Point>,
        needs_window: bool,
    ) -> Result<(), Refusal> {
        self.check_awake()?;
        let named = Vec::from_iter(valid.focused_window.into_iter().chain(valid.touched_window));
        let is_there = self
            .scene_of(display)
            .is_some_and(|scene| named.iter().all(|id| scene.tree.windows.iter().any(|window| window.id == Some(*id))));
        if !is_there || needs_window && named.is_empty() {
            return self.drop_input(OTHER_DISPLAY);
        }
        self.on(display, |phone| phone.check_validity(valid, start)).unwrap_or(Err(OTHER_DISPLAY))
    }

    pub fn check_awake(&self) -> Result<(), Refusal> {
        if self.is_locked_or_dark() {
            Err((Failure::Locked, "the phone is locked or its screen is off"))
        } else {
            Ok(())
        }
    }

    pub fn check_deadline(&mut self, valid: Validity) -> Result<(), Refusal> {
        if self.uptime_ms() < valid.until_ms { Ok(()) } else { self.drop_input(TOO_LATE) }
    }

    fn drop_input(&mut self, refusal: Refusal) -> Result<(), Refusal> {
        self.counters.dropped_inputs += 1;
        Err(refusal)
    }
}
