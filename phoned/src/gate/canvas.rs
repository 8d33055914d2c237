//! Actions on what an app draws itself, whose effect shows only in pixels.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use phoned_wire::Point;
use tokio::time::Instant;

use super::{Driver, is_awake};
use crate::privacy::{Change, Pixels, Settled, Snapshot};
use crate::screen::Screen;

/// Another dump would take seconds, so one that a picture has delayed by no more than this is still acted on.
const DUMP_KEEPS: Duration = Duration::from_millis(500);

/// One action's comparison of pixels.
#[derive(Clone)]
pub(super) struct Canvas {
    /// From before its first input there, if the phone gave a picture.
    before: Option<Pixels>,
    /// How many inputs the request had sent by then.
    sent: u32,
    change: Option<Change>,
}

impl Driver<'_> {
    /// Takes the picture to compare with, if the tree will not show what an input does. That takes time, so the input
    /// is then to be judged on the new read that this gives.
    pub(super) async fn picture_before(&self, on: &Snapshot, touch: Option<Point>) -> Result<Option<Arc<Snapshot>>> {
        let is_unseen = on.screen.is_unreadable() || touch.is_some_and(|point| on.screen.is_canvas_at(point));
        // An input that waited for an approval comes here again.
        let is_first = self.canvas.lock().as_ref().is_none_or(|canvas| canvas.sent == self.run.sent());
        // After a screen that could not be read, any that can is a change.
        if !(is_unseen && is_first && on.unread.is_none()) {
            return Ok(None);
        }
        let asked = Instant::now();
        let before = self.view().pixels(on).await;
        *self.canvas.lock() = Some(Canvas { before, sent: self.run.sent(), change: None });
        if keeps(on, asked) {
            return Ok(None);
        }
        let now = self.look_to_leave().await?;
        if aimed_at(&now.screen, touch) != aimed_at(&on.screen, touch) {
            let message = "the screen changed just before the input, so it was not sent";
            return Err(Error::new(Reason::ScreenChanged, message, "read the screen, and choose again"));
        }
        Ok(Some(now))
    }

    /// Compares the pixels, where the trees have not shown a change. The next input may be judged on what this gives,
    /// so it then reads again.
    pub(super) async fn picture_after(&self, before: &Snapshot, settled: Settled) -> Result<Settled> {
        let (canvas, after, asked) = (self.canvas.lock().clone(), &settled.snapshot, Instant::now());
        let Some(canvas) = canvas.filter(|_| before.change_to(after) != Change::Yes) else { return Ok(settled) };
        let change = self.view().change_in_pixels(canvas.before.as_ref(), after).await;
        *self.canvas.lock() = Some(Canvas { change: Some(change), ..canvas });
        if keeps(after, asked) { Ok(settled) } else { self.settle_on(Duration::ZERO, |_| true).await }
    }

    /// What the action did to the screen, by the trees and else by the pixels.
    pub(super) fn change(&self, before: &Snapshot, after: &Snapshot) -> Change {
        let is_unseen = after.screen.is_unreadable() && is_awake(after.screen.tree()) && self.run.has_sent();
        match (before.change_to(after), self.canvas.lock().as_ref().and_then(|canvas| canvas.change)) {
            (Change::Yes, _) => Change::Yes,
            (by_tree, Some(Change::No)) => by_tree,
            (_, Some(by_pixels)) => by_pixels,
            _ if is_unseen => Change::Unknown("the app draws its own UI"),
            (by_tree, _) => by_tree,
        }
    }
}

/// Whether `read` is still good for an input, after pictures that were first `asked` for then.
fn keeps(read: &Snapshot, asked: Instant) -> bool {
    read.is_dump() && asked.elapsed() <= DUMP_KEEPS
}

/// All that an input was chosen by.
fn aimed_at(screen: &Screen, touch: Option<Point>) -> impl PartialEq {
    let tree = screen.tree();
    let hit = touch.and_then(|point| screen.by_node(screen.outline.hit(point)?.node?));
    let items = [hit, screen.focused_field()].map(|item| item.map(|item| (item.identity, item.bounds())));
    let windows = (tree.focused_window(), touch.and_then(|point| tree.window_at(point)));
    (screen.scene(), windows, tree.keyboard().map(|window| window.bounds), items)
}
