//! The owner's controls, which the companion draws.

use async_trait::async_trait;
use phoned_proto::{Error, Result};
use phoned_wire::Rect;
use phoned_wire::frame::{Call, Failure, Outcome};
use phoned_wire::notifications::Report;
use phoned_wire::owner::{Overlay, OwnerEvent};

use super::{Connection, accept, unexpected};
use crate::device::{OverlayLink, Upkeep, on_banner};

#[async_trait]
impl OverlayLink for Connection {
    fn is_closed(&self) -> bool {
        Connection::is_closed(self)
    }

    async fn closed(&self) {
        Connection::closed(self).await;
    }

    async fn sync(&self) -> Result<(bool, Vec<OwnerEvent>)> {
        let Outcome::Owner { paused, events } = self.ask(Call::Sync {}).await? else { return Err(unexpected()) };
        Ok((paused, events))
    }

    fn take_events(&self) -> Vec<OwnerEvent> {
        std::mem::take(&mut self.owner_events.lock())
    }

    async fn event_arrives(&self) {
        self.event_arrived.notified().await;
    }

    async fn ping(&self) -> Result<()> {
        self.ask(Call::Ping {}).await.map(drop)
    }

    async fn is_securely_locked(&self) -> Result<bool> {
        Ok(self.surroundings().await?.secure_lock)
    }

    async fn acknowledge(&self, _: &Upkeep, id: String) {
        let _ = self.ask(Call::Ack { id }).await;
    }

    async fn show(&self, _: &Upkeep, overlay: Overlay) -> Result<()> {
        self.ask(Call::Show(overlay)).await.map(drop)
    }

    async fn set_paused(&self, _: &Upkeep, paused: bool) -> Result<()> {
        self.ask(Call::SetPaused { paused }).await.map(drop)
    }

    async fn report(&self, _: &Upkeep, report: Report) -> Result<()> {
        self.ask(Call::Report(report)).await.map(drop)
    }

    async fn move_banner(&self, _: &Upkeep, avoid: Rect) -> Result<()> {
        match self.call(Call::MoveBanner { avoid: vec![avoid] }, None).await? {
            Outcome::Failed { code: Failure::Rejected, .. } => Err(Error {
                hint: "there is no room to move it; use a shorter path, or try again later".to_owned(),
                ..on_banner()
            }),
            outcome => accept(outcome).map(drop),
        }
    }
}
