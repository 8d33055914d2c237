//! The mark for an agent on the background display, and the live view that it opens.

use phoned_wire::Rect;
use phoned_wire::owner::{Background, Banner};

use super::panels::{Button, Inset, Panel, joined};
use crate::phone::scene::STATUS_BAR_HEIGHT;
use crate::phone::{MAIN_DISPLAY, Phone};

const MARK_WIDTH: i32 = 440;
const MARK_HEIGHT: i32 = 144;
const VIEW_WIDTH: i32 = 800;
/// Its words and its first row of buttons.
const VIEW_TEXT_HEIGHT: i32 = 250;
const INSET_HEIGHT: i32 = 480;

impl Phone {
    pub(super) fn background_mark_height(&self) -> i32 {
        self.controls.shown.background.as_ref().map_or(0, |_| self.px(MARK_HEIGHT))
    }

    /// At the right, under the banner or the readers' mark, with which it moves, or else under the status bar.
    pub(super) fn background_mark(&self, banner: &Banner, above: Option<Rect>) -> Panel {
        let (right, top) = (self.display().right, above.map_or(self.px(STATUS_BAR_HEIGHT), |above| above.bottom));
        let bounds = Rect::new(right - self.px(MARK_WIDTH), top, right, top + self.background_mark_height());
        let who = if self.locked { "An agent" } else { &banner.agent };
        let wants_owner = !(banner.message.is_empty() && banner.needs_owner.is_empty());
        let words = format!("{who} {}", if wants_owner { "needs you" } else { "is working" });
        let buttons: &[_] = if self.locked { &[Button::Pause, Button::Stop] } else { &[Button::OpenLiveView] };
        self.panel(bounds, vec![words], buttons)
    }

    pub(super) fn live_view_bounds(&self) -> Rect {
        self.controls.shown.background.as_ref().map(|background| self.live_view(background).bounds).unwrap_or_default()
    }

    /// At the right, under where the banner and the marks are unless they have been moved.
    pub(super) fn live_view(&self, Background { display, banner }: &Background) -> Panel {
        let (right, top) = (self.display().right, self.banner_at(None).bottom);
        let bounds = Rect::new(right - self.px(VIEW_WIDTH), top, right, top + self.px(VIEW_TEXT_HEIGHT));
        let lines = vec![
            joined(&banner.agent, ": ", &banner.note),
            banner.doing.clone(),
            joined(&banner.needs_owner, " - ", &banner.message),
        ];
        let buttons: &[_] = match banner.handed_back {
            true => &[Button::Pause, Button::CloseLiveView],
            false => &[Button::Pause, Button::TalkToBackground, Button::Stop, Button::CloseLiveView],
        };
        let mut view = self.panel(bounds, lines, buttons);
        if *display != MAIN_DISPLAY {
            view = self.with_row(view, Button::Bring);
            view.move_to(top);
            self.add_inset(&mut view, *display, None);
        }
        view
    }

    /// Under the panel's buttons. A display that has gone leaves no picture.
    pub(super) fn add_inset(&self, panel: &mut Panel, display: u32, target: Option<Rect>) {
        let Some(scene) = self.scene_of(display) else { return };
        let (middle, top, height) = (panel.bounds.center().x, panel.bounds.bottom, self.px(INSET_HEIGHT));
        let half_width = height * scene.tree.width / scene.tree.height.max(1) / 2;
        let bounds = Rect::new(middle - half_width, top, middle + half_width, top + height);
        panel.bounds.bottom = bounds.bottom;
        panel.inset = Some(Inset { bounds, scene, target });
    }
}
