//! The keyboard, which comes up late and covers what is wanted next.

use std::time::Duration;

use phoned_proto::v1::{Role, State};
use phoned_proto::{Error, Reason, Result};

use crate::gate::{Aim, Aimed, Driver};
use crate::privacy::{GRACE, Settled};
use crate::screen::Screen;

const HIDING_PATIENCE: Duration = Duration::from_millis(1500);

fn is_up(screen: &Screen) -> bool {
    screen.tree().keyboard().is_some()
}

/// The same target, with the keyboard hidden if that alone is in the way.
pub async fn uncover(driver: &Driver<'_>, aimed: Aimed, aim: &Aim) -> Result<Aimed> {
    let Some(item) = aimed.item.as_ref().filter(|item| aimed.given_point().is_none() && !item.is(State::Disabled))
    else {
        return Ok(aimed);
    };
    if !aimed.snapshot.screen.outline.is_only_under_keyboard(item.node) {
        return Ok(aimed);
    }
    // Back is what hides it, and would leave the page if it were on its way down already.
    let now = driver.look_after_animations().await?;
    if is_up(&now.screen) && now.screen.by_identity(item.identity).is_some() {
        driver.hide_keyboard_first(&now).await?;
        let after = driver.settle_on(HIDING_PATIENCE, |screen| !is_up(screen)).await?.snapshot;
        let is_same_window = after.screen.tree().focused_window() == now.screen.tree().focused_window();
        if !is_same_window || after.screen.by_identity(item.identity).is_none() {
            let message = "back was pressed to hide the keyboard, and the target went with it; nothing else was done";
            return Err(Error::new(Reason::ScreenChanged, message, "read the screen"));
        }
    }
    let same = if item.element.r#ref != 0 { Aim::Ref(item.element.r#ref) } else { aim.clone() };
    driver.aim(&same, |_| true).await
}

/// The screen after a tap, once the keyboard that the tap asked for has come. It can come after the screen has rested.
pub async fn wait_for_arrival(driver: &Driver<'_>, tapped: &Aimed, settled: Settled) -> Result<Settled> {
    let (before, after) = (&tapped.snapshot.screen, &settled.snapshot.screen);
    let focused = |screen: &Screen| screen.focused_field().map(|field| field.identity);
    let is_field = tapped.item.as_ref().is_some_and(|item| item.role() == Role::Field);
    let is_asked_for = focused(after).is_some() && (is_field || focused(after) != focused(before));
    // The background display has none.
    if is_asked_for && !is_up(after) && !settled.snapshot.is_dump() && !driver.view().standing.is_background() {
        return driver.settle_on(GRACE, is_up).await;
    }
    Ok(settled)
}
