//! What one caller is shown of the screen, and the note that the owner gets of it.

use std::sync::Arc;

use phoned_policy::Rule;
use phoned_proto::v1::GetReadStatsResponse;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Rect;
use phoned_wire::owner::{Overlay, Readers};

use super::{Snapshot, View};
use crate::lease::shown_name;
use crate::screen::{Hosted, SYSTEM_UI, Screen, Withholding};
use crate::store::Agent;

impl View {
    /// Fails during Pause, and after Stop or "I'm busy", for all but the owner.
    pub fn check_visible(&self) -> Result<()> {
        self.privacy.overlay.hear_now();
        self.privacy.control.check_visible(&self.token)
    }

    /// As [`Self::check_visible`], and fails for an agent that has lost the background display, with why.
    pub(super) fn check_may_look(&self) -> Result<()> {
        self.check_visible().and_then(|()| self.standing.lost.clone().map_or(Ok(()), Err))
    }

    /// One denied window, even behind a dialog or in a split screen, withholds the whole screen.
    pub fn check_screen(&self, screen: &Screen) -> Result<()> {
        self.check_visible().and_then(|()| self.check_apps_on(screen))
    }

    pub fn check_apps_on(&self, screen: &Screen) -> Result<()> {
        self.privacy.permissions();
        screen.packages().try_for_each(|package| self.check_app(package))?;
        if screen.has_hidden_window() && self.is_kept_from_apps() {
            let message = "without adb, Android does not say which app this is, and it may be a denied one";
            return Err(Error::new(Reason::AppDenied, message, "leave it with back or home, or turn adb on"));
        }
        Ok(())
    }

    /// The screen now.
    pub async fn read_screen(&self) -> Result<Arc<Snapshot>> {
        self.check_may_look()?;
        let snapshot = self.narrow(self.reader.current().await?).await;
        self.admit(&snapshot)?;
        self.announce(snapshot.screen.packages()).await.map(|_| snapshot)
    }

    /// Every read of the screen passes here on its way to the caller, once it has been narrowed.
    pub fn admit(&self, snapshot: &Snapshot) -> Result<()> {
        self.check_screen(&snapshot.screen)?;
        self.privacy.limits.count(&self.permissions().reads_per_minute, snapshot.screen.package())?;
        self.reader.scenes.saw(&self.caller, Some(snapshot));
        Ok(())
    }

    /// Journals that the caller reads these apps, and ends once the phone shows who is reading. The driver has the
    /// banner instead. Gives the agent that the mark names.
    pub async fn announce<'a>(&self, apps: impl Iterator<Item = &'a str>) -> Result<Option<Agent>> {
        let reader = self.privacy.control.note_reader(&self.token, &self.standing, apps)?;
        if let Some(reader) = &reader {
            self.confirm_mark(|overlay| &overlay.readers, reader).await?;
        }
        Ok(reader)
    }

    pub(super) async fn confirm_mark(&self, mark: fn(&Overlay) -> &Option<Readers>, agent: &Agent) -> Result<()> {
        // An owner who has had the mark relies on it, also once they have switched the companion off.
        let is_expected = || !self.token.is_owner() && self.privacy.masking.state.get().companion_token.is_some();
        self.privacy.overlay.confirm_mark(mark, &shown_name(agent), is_expected).await?;
        self.check_visible()
    }

    /// The screen in the form of `uiautomator dump`.
    pub async fn dump(&self) -> Result<String> {
        Ok(phoned_wire::dump::write(self.read_screen().await?.screen.tree(), self.reader.display.abilities().api_level))
    }

    pub fn read_stats(&self) -> GetReadStatsResponse {
        self.reader.stats.report()
    }

    pub(super) fn may_see_private(&self) -> bool {
        let has_leased = |id: &String| self.privacy.control.lease_allows(id, Rule::Private);
        self.is_granted(Rule::Private) || self.standing.lease.as_ref().is_some_and(has_leased)
    }

    pub(super) fn sees_every_notification(&self) -> bool {
        self.may_see_private() && !self.is_kept_from_apps()
    }

    /// Where there may be a notification that is not in the tree, and that this caller may not see.
    pub fn unread_heads_up(&self, screen: &Screen) -> Option<Rect> {
        let display = screen.tree().display();
        let may_be_up = screen.has_unread_shade() && screen.package() != SYSTEM_UI && !self.sees_every_notification();
        may_be_up.then_some(Rect { bottom: display.bottom / 2, ..display })
    }

    /// `snapshot` without the notifications, cards and widgets that this caller may not see.
    pub async fn narrow(&self, snapshot: Arc<Snapshot>) -> Arc<Snapshot> {
        let mut withheld = Vec::new();
        for hosted in &snapshot.screen.hosted {
            withheld.extend(self.withholding(&snapshot.screen, hosted).await.map(|why| (*hosted, why)));
        }
        if withheld.is_empty() { snapshot } else { self.reader.without(&snapshot, withheld) }
    }

    async fn withholding(&self, screen: &Screen, hosted: &Hosted) -> Option<Withholding> {
        match hosted.kind.is_private() {
            true if !self.may_see_private() => return Some(Withholding::NeedsPrivate),
            false if !self.is_kept_from_apps() => return None,
            _ => {}
        }
        match self.privacy.sources().await.apps_of(&screen.outline, hosted) {
            Some(apps) => {
                apps.iter().any(|package| self.denies_notifications_of(package)).then_some(Withholding::AppDenied)
            }
            None => Some(Withholding::AppUnknown),
        }
    }
}
