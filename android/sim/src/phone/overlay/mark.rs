//! The mark on an approval's target: when it is up, its shape, and how the controls keep clear of it.

use phoned_wire::Rect;

use super::panels::Panel;
use crate::phone::{MAIN_DISPLAY, Phone};

const FINGERTIP: i32 = 126;
const LINE_WIDTH: i32 = 18;
/// The app's banner and approval together. Those here are smaller, and would find room where the app finds none.
const APP_CONTROLS_HEIGHT: i32 = 1080;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    /// The line's outer edge.
    pub bounds: Rect,
    pub line_width: i32,
    pub is_ring: bool,
}

impl Phone {
    /// The display's bounds and rotation.
    pub(super) fn geometry(&self) -> (Rect, u8) {
        (self.display(), self.rotation())
    }

    pub(in crate::phone) fn mark(&self) -> Option<Mark> {
        let (controls, display) = (&self.controls, self.display());
        let target = controls.shown.approval.as_ref().filter(|asked| asked.display == MAIN_DISPLAY)?.target?;
        let target = target.intersection(display);
        let is_hidden = self.locked || !self.screen_on || controls.talk.is_some() || controls.shown.card.is_some();
        if is_hidden || target.is_empty() || controls.target_geometry.is_none() || !self.companion_bound() {
            return None;
        }
        let (fingertip, line_width, centre) = (self.px(FINGERTIP), self.px(LINE_WIDTH), target.center());
        let is_ring = target.width() < fingertip && target.height() < fingertip;
        let bounds = match is_ring {
            true => grown(Rect::new(centre.x, centre.y, centre.x, centre.y), fingertip / 2 + line_width),
            false => grown(target, line_width).intersection(display),
        };
        Some(Mark { bounds, line_width, is_ring })
    }

    /// If either covers the mark, both go to the top, or else to the bottom, as the app's one window does.
    pub(super) fn clear_the_mark(&self, banner: Option<&mut Panel>, approval: &mut Panel) {
        let Some(Mark { bounds: mark, .. }) = self.mark() else { return };
        let banner_bounds = banner.as_ref().map(|banner| banner.bounds).unwrap_or_default();
        if !mark.overlaps(approval.bounds) && !mark.overlaps(banner_bounds) {
            return;
        }
        let height = banner_bounds.height() + approval.bounds.height();
        let needed = height.max(self.px(APP_CONTROLS_HEIGHT));
        let (highest, bottom) = (self.banner_at(None).top, self.display().bottom);
        let top = match () {
            () if mark.top - highest >= needed => highest,
            () if bottom - mark.bottom >= needed => bottom - height,
            () => return,
        };
        approval.move_to(top + banner_bounds.height());
        if let Some(banner) = banner {
            banner.move_to(top);
        }
    }
}

pub fn grown(area: Rect, by: i32) -> Rect {
    Rect::new(area.left - by, area.top - by, area.right + by, area.bottom + by)
}
