//! Keeps the phone's overlay true to the lease, and brings the owner's acts back.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{Call, Outcome};
use phoned_wire::owner::{Overlay, OwnerAct, OwnerEvent};
use tokio::sync::{mpsc, watch};

use crate::control::Control;
use crate::phone::Phone;
use crate::phone::companion::{self, Connection};

const SHOW_PATIENCE: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(500);
const REMEMBERED_EVENTS: usize = 256;

pub struct Presence {
    control: Arc<Control>,
    phone: Arc<Phone>,
    /// What the companion has confirmed, and over which connection.
    shown: watch::Sender<Option<(Arc<Connection>, Overlay)>>,
}

impl Presence {
    pub fn start(control: Arc<Control>, phone: Arc<Phone>) -> Arc<Self> {
        let presence = Arc::new(Self { control, phone, shown: watch::Sender::new(None) });
        tokio::spawn(presence.clone().run());
        presence
    }

    /// Refuses when there is an owner and no way to warn them.
    pub async fn check_can_ask(&self) -> Result<()> {
        if self.control.is_attended && self.phone.service().await?.is_none() {
            return Err(Error::new(
                Reason::CompanionRequired,
                "without the companion the owner gets no countdown and no Pause, so driving is refused",
                "install it with `phonectl setup`; for a spare phone or an emulator, start phoned with --unattended",
            ));
        }
        Ok(())
    }

    /// Ends once the phone shows the banner as it should be now, and no longer an approval that has been answered.
    pub async fn confirm(&self) -> Result<()> {
        self.check_can_ask().await?;
        if !self.control.is_attended && self.phone.companion.current().is_none() {
            return Ok(());
        }
        let essentials = |overlay: &Overlay| {
            (
                overlay.banner.as_ref().map(|banner| banner.agent.clone()),
                overlay.approval.as_ref().map(|asked| asked.id),
            )
        };
        let mut shown = self.shown.subscribe();
        let confirmed = async {
            loop {
                let wanted = essentials(&self.control.overlay());
                if shown
                    .borrow_and_update()
                    .as_ref()
                    .is_some_and(|(over, overlay)| !over.is_closed() && essentials(overlay) == wanted)
                {
                    return;
                }
                let _ = shown.changed().await;
            }
        };
        tokio::time::timeout(SHOW_PATIENCE, confirmed).await.map_err(|_| {
            Error::new(
                Reason::CompanionUnavailable,
                "the banner is not on the screen, so driving has stopped",
                "it goes on when the companion is back",
            )
        })
    }

    /// Pauses or resumes from the daemon's side. Either copy pauses, so both are set.
    pub async fn set_paused(&self, paused: bool) -> Result<()> {
        self.control.owner_did(if paused { OwnerAct::Pause {} } else { OwnerAct::Resume {} });
        match self.phone.companion.current() {
            Some(service) => service.ask(Call::SetPaused { paused }).await.map(drop),
            None => Ok(()),
        }
    }

    async fn run(self: Arc<Self>) {
        let mut handled = VecDeque::new();
        loop {
            let (service, mut events) = self.phone.companion.next_session().await;
            while !service.is_closed() {
                if let Err(error) = self.serve(&service, &mut events, &mut handled).await
                    && !service.is_closed()
                {
                    tracing::warn!("the overlay failed: {error}");
                    tokio::time::sleep(RETRY).await;
                }
                self.shown.send_replace(None);
                self.control.overlay_lost();
            }
        }
    }

    async fn serve(
        &self,
        service: &Arc<Connection>,
        events: &mut mpsc::Receiver<OwnerEvent>,
        handled: &mut VecDeque<String>,
    ) -> Result<()> {
        // Nothing is shown, and so nothing is driven, until what the owner did in the meantime has been heard.
        let Outcome::Owner { paused, events: missed } = service.ask(Call::Sync {}).await? else {
            return Err(companion::unexpected());
        };
        missed.into_iter().for_each(|event| self.hear(service, event, handled));
        if paused {
            self.control.owner_did(OwnerAct::Pause {});
        } else if self.control.is_paused() {
            service.ask(Call::SetPaused { paused: true }).await?;
        }
        let listen = async {
            while let Some(event) = events.recv().await {
                self.hear(service, event, handled);
            }
        };
        tokio::select! {
            biased;
            () = listen => Ok(()),
            failed = self.show(service) => failed,
        }
    }

    fn hear(&self, service: &Arc<Connection>, OwnerEvent { id, act }: OwnerEvent, handled: &mut VecDeque<String>) {
        if !handled.contains(&id) {
            self.control.owner_did(act);
            handled.push_front(id.clone());
            handled.truncate(REMEMBERED_EVENTS);
        }
        let service = service.clone();
        tokio::spawn(async move { service.call(Call::Ack { id }).await });
    }

    async fn show(&self, service: &Arc<Connection>) -> Result<()> {
        let (mut changes, mut screen_changes) = (self.control.changes(), self.phone.changes());
        let mut last = None;
        loop {
            let overlay = self.control.overlay();
            if last != Some(without_clocks(&overlay)) {
                service.ask(Call::Show(overlay.clone())).await?;
                last = Some(without_clocks(&overlay));
                self.shown.send_replace(Some((service.clone(), overlay.clone())));
            }
            if let Some(card) = &overlay.card {
                screen_changes.mark_unchanged();
                self.control.card_shown(card.id, service.surroundings().await?.secure_lock);
            }
            tokio::select! {
                _ = changes.changed() => {}
                _ = screen_changes.changed(), if overlay.card.is_some() => {}
            }
        }
    }
}

/// The companion counts down by itself.
fn without_clocks(overlay: &Overlay) -> Overlay {
    let mut overlay = overlay.clone();
    overlay.card.iter_mut().for_each(|card| card.remaining_ms = 0);
    overlay.approval.iter_mut().for_each(|approval| approval.remaining_ms = 0);
    overlay
}
