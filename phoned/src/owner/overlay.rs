//! Keeps the phone's overlay true to the lease, and brings the owner's acts back.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Rect;
use phoned_wire::notifications::Report;
use phoned_wire::owner::{Overlay, OwnerAct, OwnerEvent, Readers};
use tokio::sync::watch;

use super::Control;
use crate::device::{Device, DisplayId, OverlayLink, Upkeep};
use crate::lease::Place;
use crate::store::{Record, Secrets};

const SHOW_PATIENCE: Duration = Duration::from_secs(3);
/// An answer from afar is not held up for long by a link that has stalled.
const HEARING_PATIENCE: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_millis(500);
/// More than the phone keeps unacknowledged.
const REMEMBERED_EVENTS: usize = 512;

type Link = Arc<dyn OverlayLink>;

pub struct OverlayKeeper {
    control: Arc<Control>,
    device: Arc<dyn Device>,
    upkeep: Upkeep,
    secrets: Arc<Secrets>,
    /// What the phone has confirmed, and over which link.
    shown: watch::Sender<Option<(Link, Overlay)>>,
    /// The ids of the latest events. Locked while events are applied, so that they keep their order.
    handled: Mutex<VecDeque<String>>,
}

impl OverlayKeeper {
    pub fn start(control: Arc<Control>, device: Arc<dyn Device>, upkeep: Upkeep, secrets: Arc<Secrets>) -> Arc<Self> {
        let (shown, handled) = (watch::Sender::new(None), Mutex::default());
        let keeper = Arc::new(Self { control, device, upkeep, secrets, shown, handled });
        tokio::spawn(keeper.clone().run());
        keeper
    }

    /// Refuses when there is an owner and no way to warn them.
    pub async fn check_can_ask(&self) -> Result<()> {
        if self.control.is_attended() { self.device.connect_overlay().await } else { Ok(()) }
    }

    /// Ends once the phone shows the banner as it should be now, and no longer an approval that has been answered.
    /// Every act of the owner's that has reached the daemon has been applied by then.
    pub async fn confirm(&self) -> Result<()> {
        self.check_can_ask().await?;
        if !self.control.is_attended() && self.device.overlay().is_none() {
            return Ok(());
        }
        let essentials = |overlay: &Overlay| {
            (
                overlay.banner.as_ref().map(|banner| (banner.agent.clone(), banner.handed_back)),
                overlay.background.as_ref().map(|mark| (mark.banner.agent.clone(), mark.banner.handed_back)),
                overlay.approval.as_ref().map(|asked| asked.id),
            )
        };
        self.until_shown(|shown| essentials(shown) == essentials(&self.wanted())).await.ok_or_else(banner_is_down)
    }

    /// Ends once that `mark` on the phone counts a reader or a listener who has just been noted. With no companion there
    /// is no mark, and that is a failure if there is an owner and the mark `is_expected`.
    pub async fn confirm_mark(
        &self,
        mark: fn(&Overlay) -> &Option<Readers>,
        name: &str,
        is_expected: impl FnOnce() -> bool,
    ) -> Result<()> {
        let unmarked = || {
            let message = "without the companion, the phone cannot show its owner who is reading";
            Error::new(
                Reason::CompanionUnavailable,
                message,
                "try again when it is back; `phonectl doctor` says why not",
            )
        };
        if self.device.overlay().is_none() {
            if !self.control.is_attended() || !is_expected() {
                return Ok(());
            }
            self.device.connect_overlay().await.map_err(|_| unmarked())?;
        }
        let is_marked = |shown: &Overlay| {
            mark(shown).as_ref().is_some_and(|readers| readers.names.iter().any(|shown| shown == name))
                || mark(shown) == mark(&self.wanted())
        };
        self.until_shown(is_marked).await.ok_or_else(unmarked)
    }

    async fn until_shown(&self, holds: impl Fn(&Overlay) -> bool) -> Option<()> {
        let mut shown = self.shown.subscribe();
        let confirmed = async {
            loop {
                let now = shown.borrow_and_update().clone();
                if let Some((link, _)) = now.filter(|(link, overlay)| !link.is_closed() && holds(overlay)) {
                    return self.hear(&link);
                }
                let _ = shown.changed().await;
            }
        };
        tokio::time::timeout(SHOW_PATIENCE, confirmed).await.ok()
    }

    /// Applies the owner's acts that have arrived. The phone sends them ahead of any read that it makes after them.
    pub fn hear_now(&self) {
        self.device.overlay().iter().for_each(|link| self.hear(link));
    }

    /// As [`Self::confirm`], for a change that follows no read of the screen. The phone sends the owner's acts ahead of
    /// its replies, so one round trip shows that no Pause or Talk is held up in a stalled link.
    pub async fn catch_up(&self) -> Result<()> {
        if let Some(link) = self.device.overlay() {
            link.ping().await.map_err(|_| banner_is_down())?;
        }
        self.confirm().await
    }

    /// Applies what the owner has pressed on the phone by now, so that it goes before what they send from afar.
    pub async fn hear_phone_first(&self) {
        if let Some(link) = self.device.overlay() {
            let _ = tokio::time::timeout(HEARING_PATIENCE, link.ping()).await;
            self.hear(&link);
        }
    }

    /// `record` says whose Pause it is. The daemon and the phone each keep a copy, and either one pauses.
    pub async fn pause(&self, record: Record) -> Result<()> {
        self.control.update(|state, now| state.pause(now, record));
        let on_phone = self.copy_pause(true).await;
        let saved = self.control.save_after("the phone is paused").await;
        saved.or_else(|error| if on_phone == Ok(true) { Ok(()) } else { Err(error) })
    }

    pub async fn resume(&self, place: &Place) -> Result<()> {
        self.control.update(|state, now| state.owner_did(now, OwnerAct::Resume {}, place));
        self.copy_pause(false).await?;
        self.control.save_after("the phone is resumed").await
    }

    /// Sets the phone's own copy of Pause. `false` if the phone cannot be reached; it then gets a Pause when it can.
    pub async fn copy_pause(&self, is_paused: bool) -> Result<bool> {
        let Some(link) = self.device.overlay() else { return Ok(false) };
        link.set_paused(&self.upkeep, is_paused).await.map(|()| true)
    }

    /// Asks the banner to keep clear of `area`.
    pub async fn move_banner(&self, area: Rect) -> Result<()> {
        let Some(link) = self.device.overlay() else { return Ok(()) };
        link.move_banner(&self.upkeep, area).await
    }

    /// Whether the controls quote, or are about to, what is not on the main screen: a message, a notification, or the
    /// background display.
    pub fn quotes_off_screen(&self) -> bool {
        let quotes = |Overlay { approval, banner, background, .. }: &Overlay| {
            background.is_some()
                || approval.as_ref().is_some_and(|asked| asked.target.is_none())
                || banner.as_ref().is_some_and(|it| it.is_off_screen)
        };
        quotes(&self.wanted()) || self.shown.borrow().as_ref().is_some_and(|(_, shown)| quotes(shown))
    }

    /// Leaves the owner a notification.
    pub async fn report(&self, report: Report) -> Result<()> {
        self.device.connect_overlay().await?;
        self.device.overlay().ok_or_else(banner_is_down)?.report(&self.upkeep, report).await
    }

    fn wanted(&self) -> Overlay {
        self.control.update(|state, now| state.overlay(now))
    }

    async fn run(self: Arc<Self>) {
        let mut changes = self.device.clone().display(DisplayId::MAIN).changes();
        loop {
            let Some(link) = self.device.overlay() else {
                let _ = changes.changed().await;
                continue;
            };
            let served = tokio::select! {
                biased;
                () = link.closed() => Ok(()),
                served = self.serve(&link) => served,
            };
            self.shown.send_replace(None);
            self.control.update(|state, _| state.displays.values_mut().for_each(|machine| machine.overlay_lost()));
            if let (Err(error), false) = (served, link.is_closed()) {
                tracing::warn!("the overlay failed: {error}");
                tokio::time::sleep(RETRY).await;
            }
        }
    }

    async fn serve(&self, link: &Link) -> Result<()> {
        // Nothing is shown, and so nothing is driven, until what the owner did in the meantime has been heard.
        let (is_paused, missed) = link.sync().await?;
        self.apply(&mut self.handled.lock(), link, missed);
        if is_paused {
            self.control.update(|state, now| state.owner_did(now, OwnerAct::Pause {}, &Place::Phone));
        } else if self.control.is_paused() {
            link.set_paused(&self.upkeep, true).await?;
        }
        let listen = async {
            loop {
                self.hear(link);
                link.event_arrives().await;
            }
        };
        tokio::select! {
            biased;
            never = listen => never,
            failed = self.show(link) => failed,
        }
    }

    fn hear(&self, link: &Link) {
        self.apply(&mut self.handled.lock(), link, link.take_events());
    }

    fn apply(&self, handled: &mut VecDeque<String>, link: &Link, events: Vec<OwnerEvent>) {
        for OwnerEvent { id, mut act } in events {
            if !handled.contains(&id) {
                // The words are stored, and go to a model and into its record.
                if let OwnerAct::Talk { text, .. } = &mut act {
                    self.secrets.mask(text);
                }
                self.control.update(|state, now| state.owner_did(now, act, &Place::Phone));
                handled.push_front(id.clone());
                handled.truncate(REMEMBERED_EVENTS);
            }
            // The phone keeps an event until it is acknowledged, and so stands in for a disk that is full.
            let (control, link, upkeep) = (self.control.clone(), link.clone(), self.upkeep.clone());
            tokio::spawn(async move {
                tokio::select! {
                    () = control.saver.stored() => link.acknowledge(&upkeep, id).await,
                    () = link.closed() => {}
                }
            });
        }
    }

    async fn show(&self, link: &Link) -> Result<()> {
        let (mut changes, mut screen_changes) =
            (self.control.changes(), self.device.clone().display(DisplayId::MAIN).changes());
        let mut last = None;
        loop {
            let (overlay, card) = self
                .control
                .update(|state, now| (state.overlay(now), state.carded().and_then(|machine| machine.card_id())));
            if last != Some(without_clocks(&overlay)) {
                link.show(&self.upkeep, overlay.clone()).await?;
                last = Some(without_clocks(&overlay));
                self.shown.send_replace(Some((link.clone(), overlay.clone())));
            }
            if let Some(card) = card {
                screen_changes.mark_unchanged();
                let is_locked = link.is_securely_locked().await?;
                self.control.update(|state, now| {
                    state.displays.values_mut().for_each(|machine| machine.card_shown(now, card, is_locked));
                });
            }
            tokio::select! {
                _ = changes.changed() => {}
                _ = screen_changes.changed(), if card.is_some() => {}
            }
        }
    }
}

fn banner_is_down() -> Error {
    let message = "the banner is not on the screen, so driving has stopped";
    Error::new(Reason::CompanionUnavailable, message, "it goes on when the companion is back")
}

/// The phone counts down by itself.
fn without_clocks(overlay: &Overlay) -> Overlay {
    let mut overlay = overlay.clone();
    overlay.card.iter_mut().for_each(|card| card.remaining_ms = 0);
    overlay.approval.iter_mut().for_each(|approval| approval.remaining_ms = 0);
    overlay
}
