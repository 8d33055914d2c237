//! Where an app draws what its tree says nothing of.

use phoned_proto::v1::{Role, State};
use phoned_wire::{Point, Rect, WindowKind};

use super::{Item, Screen};

/// A view with no text that covers this part of the display is a map, a picture or a game, whatever its description.
const LARGE_PART: i64 = 8;

impl Screen {
    /// Whether only pixels would show what a touch at `point` does.
    pub fn is_canvas_at(&self, point: Point) -> bool {
        let is_in_app = |window: usize| self.tree().windows[window].kind == WindowKind::Application;
        self.outline.hit(point).is_some_and(|hit| is_in_app(hit.window))
            && self.says_nothing_of(Rect::new(point.x, point.y, point.x + 1, point.y + 1))
    }

    /// Whether the owner's controls lie over something that can be neither read nor named by a ref.
    pub fn has_canvas_under_overlay(&self) -> bool {
        self.tree().overlay.iter().any(|area| self.is_unreadable() || self.says_nothing_of(*area))
    }

    fn says_nothing_of(&self, area: Rect) -> bool {
        self.items().filter(|item| item.bounds().overlaps(area)).all(|item| self.is_surface(item))
            && !self.withheld.iter().any(|(hosted, _)| hosted.bounds.overlaps(area))
    }

    fn is_surface(&self, item: &Item) -> bool {
        let has_no_text = || self.outline.subtree(item.node).all(|id| self.outline.node(id).text.is_empty());
        match item.role() {
            Role::Web => item.is(State::Withheld),
            Role::Button | Role::Text => {
                item.bounds().area() * LARGE_PART >= self.tree().display().area() && has_no_text()
            }
            _ => false,
        }
    }
}
