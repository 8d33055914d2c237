//! Whether a SIM can send a text message. Termux:API drops one that cannot be sent, and says nothing.

use phoned_proto::{Error, Reason, Result};

use crate::device::android::termux_api::{QUICK, TermuxApi};

/// With no `slot` Android chooses, so any SIM will do.
pub async fn check(api: &TermuxApi, slot: Option<u32>) -> Result<()> {
    // A state for each slot. `termux-telephony-deviceinfo` knows only the default SIM's.
    let states = api.run(&["getprop", "gsm.sim.state"], "", QUICK).await?;
    let states: Vec<_> = states.trim().split_terminator(',').collect();
    let is_ready = |slot: &usize| matches!(states[*slot], "READY" | "LOADED");
    let ready: Vec<_> = (0..states.len()).filter(is_ready).collect();
    let Some(other) = ready.first() else {
        let message = "no SIM is ready, so nothing was sent";
        return Err(Error::new(Reason::PhoneFailed, message, "the owner must put one in, switch it on or unlock it"));
    };
    let Some(slot) = slot.map(|slot| slot as usize).filter(|slot| !ready.contains(slot)) else { return Ok(()) };
    let problem = match states.get(slot) {
        None => format!("the phone has no SIM slot {slot}"),
        Some(&("ABSENT" | "")) => format!("SIM slot {slot} is empty"),
        Some(state) => format!("the SIM in slot {slot} cannot send ({})", state.to_lowercase().replace('_', " ")),
    };
    let hint = format!("slots count from 0, and slot {other} has a SIM that is ready");
    Err(Error::new(Reason::PhoneFailed, format!("{problem}, so nothing was sent"), hint))
}
