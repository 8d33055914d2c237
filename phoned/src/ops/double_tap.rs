//! Double taps. The second tap follows the first with no read in between, so it could land on what the first brought up.

use std::sync::Arc;

use phoned_policy::Rule;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::{Flags, Point};

use super::{strokes, touch};
use crate::device::{Gesture, Strokes};
use crate::gate::{Aim, Aimed, Done, Driver, Reply};
use crate::privacy::Snapshot;

/// A view that is lower than this share of the display's shorter side is a control, and no picture or map.
const CONTROL_SHARE: i32 = 5;

enum Tapped {
    Twice(Box<Reply>),
    /// A plain button, and the screen after its first tap.
    Once(Box<Aimed>, Arc<Snapshot>),
}

pub fn check_effect(effect: Option<Rule>) -> Result<()> {
    match effect.filter(|rule| *rule != Rule::Social) {
        None => Ok(()),
        Some(rule) => {
            Err(Error::invalid(format!("a double tap whose effect is {rule} could have it twice"), "tap once instead"))
        }
    }
}

pub async fn double_tap(driver: &Driver<'_>, aim: &Aim) -> Result<Reply> {
    match driver.stage(|| begin(driver, aim)).await? {
        Tapped::Twice(reply) => Ok(*reply),
        Tapped::Once(first, after) => {
            let after = parking_lot::Mutex::new(Some(after));
            let second = driver.stage(|| tap_again(driver, &first, after.lock().take())).await;
            second
                .map_err(|error| Error { message: format!("it was tapped once; for the second tap: {error}"), ..error })
        }
    }
}

async fn begin(driver: &Driver<'_>, aim: &Aim) -> Result<Tapped> {
    let aimed = touch::reach(driver, aim).await?;
    let at = aimed.press_point()?;
    driver.check_two_taps(&aimed.snapshot, at)?;
    if !is_plain_button(&aimed.snapshot, at) {
        let summary = format!("double-tapped {}", aimed.describe());
        return Ok(Tapped::Twice(Box::new(strokes::perform(driver, &aimed, Strokes::DoubleTap(at), summary).await?)));
    }
    touch::send(driver, &aimed, Gesture::press(at, Gesture::TAP_HOLD)).await?;
    let after = driver.settle(&aimed.snapshot).await?.snapshot;
    Ok(Tapped::Once(Box::new(aimed), after))
}

/// Such a view acts on the first tap at once, and makes nothing of how soon the second comes. One that can be held, as
/// a message can, may know a double tap too.
fn is_plain_button(on: &Snapshot, at: Point) -> bool {
    let outline = &on.screen.outline;
    // A menu closes at the first tap, and its rows are often not marked clickable.
    let receiver = outline.hit(at).and_then(|hit| hit.node).map(|id| outline.node(id));
    let is_picture = receiver.is_some_and(|node| node.class_name().ends_with("ImageView"));
    let is_in_menu = on.screen.scene().front_window.area() * 5 < on.screen.tree().display().area() * 2;
    is_in_menu && !is_picture && on.unread.is_none()
        || receiver.is_some_and(|node| {
            let is_old_list = ["ListView", "GridView"].contains(&node.class_name());
            let is_small = node.bounds.height() < on.short_side / CONTROL_SHARE;
            let only_clicks = node.is(Flags::CLICKABLE) && !node.is(Flags::LONG_CLICKABLE | Flags::EDITABLE);
            is_old_list
                || node.class_name().ends_with("Button")
                || node.is(Flags::CHECKABLE)
                || (is_small && only_clicks)
        })
}

async fn tap_again(driver: &Driver<'_>, first: &Aimed, after: Option<Arc<Snapshot>>) -> Result<Reply> {
    let snapshot = driver.look_unless(after).await?;
    let same = first.item.as_ref().and_then(|item| snapshot.screen.by_identity(item.identity)).cloned();
    let gone = || Error::new(Reason::ScreenChanged, format!("{} has gone", first.describe()), "read the screen");
    let aimed = Aimed::on(snapshot.clone(), Some(same.ok_or_else(gone)?));
    let at = aimed.press_point()?;
    driver.check_two_taps(&snapshot, at)?;
    let channel = touch::send(driver, &aimed, Gesture::press(at, Gesture::TAP_HOLD)).await?;
    let summary = format!("tapped {} twice, with a read in between", first.describe());
    let done = Done { summary, target: first.item.as_ref().map(|item| item.element.clone()), point: Some(at), channel };
    Ok(driver.report(&first.snapshot, driver.settle(&snapshot).await, done))
}
