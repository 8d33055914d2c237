//! Whether an action changed what an app draws itself, from screenshots before and after. Only the verdict leaves here.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use phoned_proto::v1::Channel;
use phoned_wire::{Rect, WindowKind};
use tokio::time::{Instant, sleep_until, timeout};

use super::black::{Blackness, FrontWindow};
use super::tiles::{Tile, Tiles, count_apart};
use super::{Change, Snapshot, View, picture};
use crate::device::Screenshot;

/// Android allows a screenshot each 333 ms, and on 11 each second. The companion waits for its turn, and then encodes.
const PATIENCE: Duration = Duration::from_secs(3);
/// A picture that has stayed the same for this long has no clock in it.
const STILL: Duration = Duration::from_secs(1);
/// Between the pictures that find that out. A text cursor blinks as often.
const SPACING: Duration = Duration::from_millis(500);
/// The overlay's shadow lies outside its bounds.
const SHADOW: i32 = 16;
/// A dump does not list the status bar, which takes at most this part of the display's longer side.
const BAR_PART: i32 = 16;

const NO_PICTURE: &str = "the app draws its own UI, and no screenshot of it could be taken";
const BLACK: &str = "the app draws its own UI, and is black in screenshots";
const RESTLESS: &str = "its pixels were changing anyway";

#[derive(Clone)]
pub struct Pixels {
    tiles: Arc<Tiles>,
    channel: Channel,
    is_black: bool,
    asked: Instant,
    /// When the first of the pictures that have all been the same, with no input among them, was asked for.
    same_since: Instant,
    /// Where it differs from the picture before, if there was no input between them.
    drift: Option<Arc<BTreeSet<Tile>>>,
}

impl Pixels {
    /// `None` if they cannot be compared.
    fn differences(&self, other: &Self) -> Option<BTreeSet<Tile>> {
        self.tiles.differences(&other.tiles).filter(|_| self.channel == other.channel)
    }

    fn is_still(&self) -> bool {
        self.asked >= self.same_since + STILL
    }
}

impl View {
    /// The screen that `on` is the last read of, if this caller may see it and the phone gives a picture.
    pub async fn pixels(&self, on: &Snapshot) -> Option<Pixels> {
        self.check_screen(&on.screen).ok()?;
        let asked = Instant::now();
        let shot = timeout(PATIENCE, self.reader.display.screenshot(false)).await.ok()?.ok()?;
        self.note_pixels(self.unseal(shot), on, asked).await
    }

    /// Each picture that is noted tells the next what changes with no input.
    pub(super) async fn note_pixels(&self, shot: Screenshot, on: &Snapshot, asked: Instant) -> Option<Pixels> {
        let (Screenshot { png, channel }, short_side) = (shot, on.short_side);
        let (left_out, front) = (self.not_the_apps(on), FrontWindow::of(on.screen.tree()));
        let digest = move || {
            let (picture, scale) = picture::decode(&png, short_side).ok()?;
            Some((Arc::new(Tiles::of(&picture, scale, &left_out)), front.blackness(&picture, scale) != Blackness::None))
        };
        let (tiles, is_black) = tokio::task::spawn_blocking(digest).await.ok()??;
        let mut pixels = Pixels { tiles, channel, is_black, asked, same_since: asked, drift: None };
        let mut last = self.reader.last_pixels.lock();
        if let Some(last) = last.as_ref().filter(|last| last.asked > self.reader.last_input()) {
            pixels.drift = last.differences(&pixels).map(Arc::new);
            if pixels.drift.as_ref().is_some_and(|drift| drift.is_empty()) {
                pixels.same_since = last.same_since;
            }
        }
        Some(last.insert(pixels).clone())
    }

    /// What has become of the screen since `before`. `on` is the last read of it.
    pub async fn change_in_pixels(&self, before: Option<&Pixels>, on: &Snapshot) -> Change {
        self.compare(before, on).await.unwrap_or(Change::Unknown(NO_PICTURE))
    }

    async fn compare(&self, before: Option<&Pixels>, on: &Snapshot) -> Option<Change> {
        let (before, after) = (before?, self.pixels(on).await?);
        let changed = before.differences(&after)?;
        if changed.is_empty() {
            return Some(if after.is_black { Change::Unknown(BLACK) } else { Change::No });
        } else if before.is_still() {
            return Some(Change::Yes);
        }
        let mut drifts = Vec::from_iter(before.drift.as_deref().cloned());
        let mut last = after.clone();
        while last.asked < after.asked + STILL {
            sleep_until(last.asked + SPACING).await;
            let next = self.pixels(on).await?;
            drifts.push(last.differences(&next)?);
            last = next;
        }
        drifts.retain(|drift| !drift.is_empty());
        let restless: BTreeSet<_> = drifts.iter().flatten().copied().collect();
        // A clock keeps to its corner. What roams may have been anywhere before, and covered about as much.
        let stays_put = drifts.len() > 1 && drifts.iter().all(|drift| count_apart(&restless, drift) == 0);
        let allowance = if stays_put { 0 } else { 2 * restless.len() };
        Some(if count_apart(&changed, &restless) > allowance { Change::Yes } else { Change::Unknown(RESTLESS) })
    }

    /// The system's bars, the owner's controls, and what this caller may not see.
    fn not_the_apps(&self, on: &Snapshot) -> Vec<Rect> {
        let (tree, mut areas) = (on.screen.tree(), self.hidden_areas(on, on));
        let bars = tree.windows.iter().filter(|window| window.kind == WindowKind::System && !window.active);
        areas.extend(bars.map(|window| window.bounds));
        areas.extend(on.is_dump().then(|| Rect { bottom: tree.width.max(tree.height) / BAR_PART, ..tree.display() }));
        areas.extend(tree.overlay.iter().map(|Rect { left, top, right, bottom }| {
            Rect::new(left - SHADOW, top - SHADOW, right + SHADOW, bottom + SHADOW)
        }));
        areas
    }
}
