//! Switches, checkboxes and radio buttons.

use phoned_proto::v1::{Role, State};
use phoned_proto::{Error, Result};

use super::{PATIENCE, Setting, shown, tap};
use crate::gate::Reply;
use crate::screen::{Screen, fold};

/// It taps once at most: a second tap on a slow switch would turn it back.
pub async fn flip(setting: &Setting<'_>) -> Result<Reply> {
    let wanted = match fold(setting.value).as_str() {
        "on" | "true" | "yes" => true,
        "off" | "false" | "no" => false,
        _ => {
            let message = format!("{} cannot be {}", setting.aimed.describe(), shown(setting.value));
            return Err(Error::invalid(message, "give on or off"));
        }
    };
    if setting.control.is(State::On) == wanted {
        return Ok(setting.left_alone(word(wanted).to_owned()));
    }
    if setting.control.role() == Role::Radio && !wanted {
        return Err(Error::invalid("a radio button cannot be turned off", "turn on another of its group"));
    }
    let channel = tap(setting.driver, &setting.aimed).await?;
    let has_flipped = |screen: &Screen| setting.find_again(screen).is_none_or(|now| now.is(State::On) == wanted);
    let settled = setting.driver.settle_on(PATIENCE, has_flipped).await;
    match setting.read_back(&settled).map(|now| now.is(State::On)) {
        None => Ok(setting.unverified(settled, channel, word(wanted))),
        Some(is_on) if is_on == wanted => Ok(setting.verified(settled, channel, word(is_on).to_owned())),
        Some(is_on) => Err(setting.mismatch(word(is_on), ", although it was tapped")),
    }
}

fn word(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}
