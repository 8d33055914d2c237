//! The companion's last check of an input: the screen that it was meant for, and its deadline.

use phoned_wire::Point;
use phoned_wire::frame::{Failure, Validity};

use super::Phone;

impl Phone {
    /// Counts an input that fails. `start` is where it begins, if it is a gesture.
    pub fn check_validity(&mut self, valid: Validity, start: Option<Point>) -> Result<(), (Failure, &'static str)> {
        let tree = &self.scene.tree;
        let is_same_screen = valid.rotation.is_none_or(|rotation| rotation == tree.rotation)
            && valid.short_side.is_none_or(|side| side == tree.width.min(tree.height))
            && valid.focused_window.is_none_or(|id| tree.focused_window() == Some(id))
            && valid.touched_window.zip(start).is_none_or(|(id, start)| tree.window_at(start) == Some(id));
        let refusal = if !is_same_screen {
            (Failure::WindowChanged, "the input was meant for another window or rotation")
        } else if self.uptime_ms() >= valid.until_ms {
            (Failure::Expired, "the input came after its deadline")
        } else {
            return Ok(());
        };
        self.counters.dropped_inputs += 1;
        Err(refusal)
    }
}
