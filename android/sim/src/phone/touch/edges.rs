//! Gesture navigation: the system takes a swipe that starts at an edge of the display away from the app.

use phoned_wire::{Edges, Point};

use super::SLOP;
use crate::phone::Phone;

const EDGES: Edges = Edges { left: 78, top: 128, right: 78, bottom: 84 };

#[derive(Clone, Copy)]
pub enum SystemGesture {
    Home,
    Back,
    Shade,
}

impl Phone {
    pub fn gesture_edges(&self) -> Option<Edges> {
        (self.faults.gesture_navigation && self.screen.is_main()).then_some(EDGES)
    }

    /// What a finger that landed on `from` and has just strayed to `to` begins.
    pub(super) fn system_gesture(&self, from: Point, to: Point) -> Option<SystemGesture> {
        let (edges, display) = (self.gesture_edges().filter(|_| !self.locked)?, self.display());
        let (across, down) = (to.x - from.x, to.y - from.y);
        if across.abs() > down.abs() {
            let from_left = from.x < edges.left.into() && across > SLOP;
            let from_right = from.x >= display.right - i32::from(edges.right) && across < -SLOP;
            (from_left || from_right).then_some(SystemGesture::Back)
        } else if down < 0 {
            (from.y >= display.bottom - i32::from(edges.bottom)).then_some(SystemGesture::Home)
        } else {
            (from.y < edges.top.into()).then_some(SystemGesture::Shade)
        }
    }

    pub(super) fn finish_system_gesture(&mut self, gesture: SystemGesture) {
        match gesture {
            SystemGesture::Home => self.go_home(),
            SystemGesture::Back => self.go_back(),
            SystemGesture::Shade => self.set_shade(true),
        }
    }
}
