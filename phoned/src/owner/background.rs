//! Keeps the background display true to its lease: there for as long as that lasts, and the lease's end when it goes.

use std::sync::Arc;

use phoned_proto::Result;
use tokio::time::Instant;

use super::{Control, ControlState};
use crate::device::{Device, DisplayId, OpenDisplay, Upkeep, owner_took_app};
use crate::lease::Place;
use crate::store::Agent;

/// The background display that is open.
#[derive(Clone, PartialEq)]
pub struct Opened {
    /// The id of the lease that it was made for.
    tenant: String,
    id: u32,
    /// The owner has pressed "Bring it to my screen".
    is_wanted: bool,
}

impl ControlState {
    fn tenant(&self) -> Option<&str> {
        self.displays.get(&DisplayId::BACKGROUND)?.tenant()
    }

    /// The phone's id of the display of the lease in force, once that is there.
    pub(super) fn background_id(&self) -> Option<u32> {
        self.opened.as_ref().filter(|opened| self.tenant() == Some(&opened.tenant)).map(|opened| opened.id)
    }

    /// The press may have been held up, and must not bring over a later agent's app.
    pub(super) fn bring_to_screen(&mut self, id: u32) {
        self.opened.iter_mut().filter(|opened| opened.id == id).for_each(|opened| opened.is_wanted = true);
    }

    fn lose_display(&mut self, now: Instant, tenant: &str, why: phoned_proto::Error) {
        self.display(now, DisplayId::BACKGROUND).lose_display(now, tenant, why);
    }
}

impl Control {
    /// Ends once the background display is there for the lease `id`, or fails with why that lease has ended.
    pub(super) async fn background_ready(&self, agent: &Agent, id: &str) -> Result<()> {
        self.until(|state, now| match state.display(now, DisplayId::BACKGROUND).held(&agent.principal, id) {
            Ok(_) => state.background_id().map(|_| Ok(())),
            Err(error) => Some(Err(error)),
        })
        .await
    }

    pub fn has_background(&self) -> bool {
        self.state.lock().opened.is_some()
    }

    /// Ends once no display is left of a lease that has ended.
    pub async fn background_tidy(&self) {
        self.until(|state, _| (state.opened.is_none() || state.background_id().is_some()).then_some(())).await;
    }

    pub async fn keep_background(self: Arc<Self>, device: Arc<dyn Device>, upkeep: Upkeep) {
        loop {
            let tenant = self.until(|state, _| state.tenant().map(str::to_owned)).await;
            match device.open_background(&upkeep).await {
                Ok(display) => {
                    let opened = Opened { tenant: tenant.clone(), id: display.id(), is_wanted: false };
                    self.update(|state, _| state.opened = Some(opened));
                    self.keep(&tenant, &*display, &upkeep).await;
                    display.close(&upkeep).await;
                    self.update(|state, _| state.opened = None);
                }
                Err(why) => self.update(|state, now| state.lose_display(now, &tenant, why)),
            }
        }
    }

    /// Ends once `tenant` no longer has the display.
    async fn keep(&self, tenant: &str, display: &dyn OpenDisplay, upkeep: &Upkeep) {
        let is_wanted = |state: &mut ControlState, _| match &mut state.opened {
            Some(opened) if opened.is_wanted => Some(std::mem::take(&mut opened.is_wanted)),
            _ => state.background_id().is_none().then_some(false),
        };
        let why = loop {
            tokio::select! {
                biased;
                why = display.ended() => break why,
                is_wanted = self.until(is_wanted) => if !is_wanted { return },
            }
            match display.hand_over(upkeep).await {
                Ok(()) => break owner_took_app("the owner brought the app to their screen"),
                Err(error) => {
                    self.journal.write(Place::Phone.record("tried to bring an app to their screen").failed(&error));
                }
            }
        };
        self.update(|state, now| state.lose_display(now, tenant, why));
    }
}
