//! Pickers, which turn by one entry for each tap on a neighbour of the current one.

use std::sync::Arc;

use parking_lot::Mutex;
use phoned_proto::v1::{Channel, State};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::{Flags, Node};

use super::wheel::{Entries, Search, Side};
use super::{PATIENCE, Setting, listed, shown};
use crate::device::Gesture;
use crate::gate::{Aimed, Reply};
use crate::ops::touch;
use crate::privacy::{Settled, Snapshot};
use crate::screen::{Item, Screen};

/// One tap, and the search as it stands after it.
struct Turned {
    settled: Result<Settled>,
    channel: Channel,
    from: String,
    search: Search,
}

pub async fn turn(setting: &Setting<'_>, first_read: Arc<Snapshot>) -> Result<Reply> {
    let old = &setting.control.element.value;
    if Search::new(setting.value).is_wanted(old) {
        return Ok(setting.left_alone(old.clone()));
    }
    let miss = match turn_to(setting, Some(first_read), true).await {
        Err(miss) if miss.reason == Reason::ValueMismatch && miss.facts.get("value") != Some(old) => miss,
        outcome => return outcome,
    };
    // Only turning it shows that it has no such entry, and a typo must not cost the owner the value that it had.
    let back = Setting { value: old, aimed: setting.aimed.clone(), control: setting.control.clone(), ..*setting };
    Err(match turn_to(&back, None, false).await {
        Ok(_) => Error { message: format!("{miss}; it was turned back to {}", shown(old)), ..miss }.with("value", old),
        Err(error) => Error { message: format!("{miss}; and in turning it back: {error}"), ..error },
    })
}

async fn turn_to(setting: &Setting<'_>, first_read: Option<Arc<Snapshot>>, mut is_first: bool) -> Result<Reply> {
    let (driver, mut search, last_read) = (setting.driver, Search::new(setting.value), Mutex::new(first_read));
    loop {
        let turned = driver.stage(|| turn_once(setting, last_read.lock().take(), search.clone(), is_first)).await?;
        let Some(value) = setting.read_back(&turned.settled).map(|picker| picker.element.value.clone()) else {
            return Err(turned.settled.err().unwrap_or_else(|| gone(setting)));
        };
        if search.is_wanted(&value) {
            return Ok(setting.verified(turned.settled, turned.channel, value));
        }
        if value == turned.from {
            return Err(setting.mismatch(&value, ", and a tap does not turn it"));
        }
        driver.check_caller()?;
        *last_read.lock() = turned.settled.ok().map(|settled| settled.snapshot);
        (search, is_first) = (turned.search, false);
    }
}

async fn turn_once(
    setting: &Setting<'_>,
    last_read: Option<Arc<Snapshot>>,
    mut search: Search,
    is_first: bool,
) -> Result<Turned> {
    let driver = setting.driver;
    if !is_first {
        driver.waive_effect();
    }
    let snapshot = driver.look_unless(last_read).await?;
    let picker = setting.find_again(&snapshot.screen).ok_or_else(|| gone(setting))?;
    let aimed = Aimed::on(snapshot.clone(), Some(picker.clone()));
    if picker.is(State::Disabled) {
        return Err(aimed.disabled());
    }
    let beside = |side| neighbour(&snapshot.screen, picker, side);
    let [above, below] = [Side::Above, Side::Below].map(|side| beside(side).map(|node| node.text.clone()));
    let from = picker.element.value.clone();
    let Some(next) = search.next(&Entries { above, current: from.clone(), below }).and_then(beside) else {
        return Err(setting.mismatch(&from, &format!(", which it does not reach; it showed {}", listed(&search.seen))));
    };
    let clear = aimed.area()?.intersection(next.bounds);
    if clear.is_empty() {
        let message = format!("the next entry of {} is covered", aimed.describe());
        return Err(Error::new(Reason::TargetCovered, message, "scroll it into view"));
    }
    let channel = touch::send(driver, &aimed, Gesture::press(clear.center(), Gesture::TAP_HOLD)).await?;
    let has_turned = |screen: &Screen| setting.find_again(screen).is_none_or(|now| now.element.value != from);
    let settled = driver.settle_on(PATIENCE, has_turned).await;
    Ok(Turned { settled, channel, from, search })
}

/// A NumberPicker reports each neighbour as a button, and leaves it out at the end of a wheel that does not go round.
fn neighbour<'s>(screen: &'s Screen, picker: &Item, side: Side) -> Option<&'s Node> {
    let middle = screen.outline.node(picker.node).bounds.center().y;
    screen.outline.children(picker.node).map(|id| screen.outline.node(id)).find(|node| {
        let is_on_side = if side == Side::Above { node.bounds.bottom <= middle } else { node.bounds.top > middle };
        is_on_side && node.is(Flags::CLICKABLE) && !node.is(Flags::EDITABLE) && !node.text.is_empty()
    })
}

fn gone(setting: &Setting<'_>) -> Error {
    Error::new(Reason::ScreenChanged, format!("{} went before it was set", setting.aimed.describe()), "read the screen")
}
