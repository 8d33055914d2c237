//! Aims an action that only some elements can take, such as a slider's value or a row's own action.

use phoned_proto::{Reason, Result};

use super::keyboard;
use crate::gate::{Aim, Aimed, Driver};
use crate::screen::Item;

/// Prefers what `fits`, and otherwise gives whatever `aim` names, for the caller to look around it or to refuse it.
pub async fn aim_preferring(driver: &Driver<'_>, aim: &Aim, fits: impl Fn(&Item) -> bool) -> Result<Aimed> {
    let aimed = match driver.aim(aim, fits).await {
        Err(error) if error.reason == Reason::TargetNotFound => driver.aim(aim, |_| true).await.map_err(
            // Several things that cannot take the action are no choice to offer.
            |other| if other.reason == Reason::TargetAmbiguous { error } else { other },
        )?,
        aimed => aimed?,
    };
    keyboard::uncover(driver, aimed, aim).await
}
