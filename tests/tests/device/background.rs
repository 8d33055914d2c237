//! The step for the background display. The test screen, with its keyboard up, stands for an owner who is typing.

use phoned_wire::doctor::TEST_FIELD;
use serde_json::Value;

use crate::phone::{Outcome, Phone};
use crate::steps::{SETTINGS, check, until_value};

const AGENT: &str = "--agent suite-background";

pub fn run(phone: &Phone) -> Outcome<String> {
    phone.ctl(&format!("type --into '#{TEST_FIELD}' one"))?;
    let had_keyboard = phone.json("screen")?["keyboard"].is_object();
    let outcome = match phone.ctl(&format!("{AGENT} lock --background")) {
        Err(why) if why.contains("BACKGROUND_UNAVAILABLE") => Ok(format!("not tested, since the phone refuses: {why}")),
        locked => locked.and_then(|_| work(phone, had_keyboard)),
    };
    phone.ctl(&format!("{AGENT} unlock")).and(outcome)
}

fn work(phone: &Phone, had_keyboard: bool) -> Outcome<String> {
    let check_typist = |after: &str| {
        let has_keyboard = phone.json("screen")?["keyboard"].is_object();
        check(has_keyboard == had_keyboard, &format!("the main screen's keyboard went down after {after}"))
    };
    let act = |line: &str| -> Outcome<Value> {
        let result = phone.json(&format!("{AGENT} {line}"))?;
        check_typist(line).map(|()| result)
    };
    // The earlier steps have left Settings in Recents, so it gets a second task or is borrowed.
    let launched = act(&format!("launch {SETTINGS}"))?;
    check(launched["screen"]["app"]["package"] == SETTINGS, "Settings did not come up in the background")?;
    check(
        act("scroll down")?["changed"] == true || act("scroll up")?["changed"] == true,
        "Settings did not scroll there",
    )?;
    act("screenshot")?;
    let home = phone.ctl(&format!("{AGENT} press home"));
    check(home.is_err_and(|error| error.contains("FORBIDDEN")), "Home was not refused there")?;
    act("unlock")?;
    phone.until("the display to go", |_| {
        phone.ctl("screen --background").is_err_and(|error| error.contains("LEASE_REQUIRED"))
    })?;
    phone.ctl("type --append ' two'")?;
    until_value(phone, TEST_FIELD, "one two")?;
    check_typist("the display's end")?;
    let kept = if had_keyboard { "the keyboard stayed up" } else { "no keyboard was up to keep" };
    Ok(format!("Settings was launched, scrolled and pictured there; on the main screen {kept}"))
}
