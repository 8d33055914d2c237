//! Takes a screenshot, works out what in it the caller may not see, and has it cropped, scaled and marked.

use phoned_proto::v1::{Overlay, State, TakeScreenshotResponse};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::{Flags, Rect};
use tokio::time::Instant;

use super::black::FrontWindow;
use super::picture::{self, Drawing, Marks};
use super::sign_in::entry_areas;
use super::{Snapshot, View};
use crate::device::Screenshot;
use crate::screen::{SYSTEM_UI, is_home};

const MIN_SIZE: u32 = 200;

impl View {
    pub async fn screenshot(
        &self,
        overlay: Overlay,
        region: Option<Rect>,
        max_size: u32,
    ) -> Result<TakeScreenshotResponse> {
        if (1..MIN_SIZE).contains(&max_size) {
            return Err(Error::invalid(
                format!("{max_size} pixels is too small to read"),
                format!("ask for {MIN_SIZE} or more"),
            ));
        }
        self.check_may_look()?;
        // A token's first, so that it waits in the shared line with one screenshot at most.
        let own_turn = self.token.allowance.screenshot.clone().acquire_owned().await.map_err(Error::internal)?;
        let turn =
            if self.token.is_owner() { None } else { self.privacy.screenshots.clone().acquire_owned().await.ok() };
        let (reader, quoted_before) = (&self.reader, self.privacy.overlay.quotes_off_screen());
        let before = if overlay == Overlay::Refs { reader.current().await? } else { reader.fresh_or_blind().await? };
        let before = self.narrow(before).await;
        self.admit(&before)?;
        self.check_can_black_out(&before)?;
        let asked = Instant::now();
        let shot = self.unseal(reader.display.screenshot(before.screen.has_canvas_under_overlay()).await?);
        let quotes = quoted_before || self.privacy.overlay.quotes_off_screen();
        // A denied app or a secret may have come up in between.
        let after = self.narrow(reader.glance().await?).await;
        self.check_screen(&after.screen)?;
        if before.unread.is_none() && before.screen.is_unreadable() {
            self.note_pixels(shot.clone(), &before, asked).await;
        }
        let Screenshot { png, channel } = shot;

        let controls = before.screen.items().filter(|item| item.element.r#ref != 0 && !item.is(State::Covered));
        let marks = match overlay {
            Overlay::Unspecified => Marks::None,
            Overlay::Grid => Marks::Grid,
            Overlay::Refs => Marks::Refs(controls.map(|item| (item.element.r#ref, item.bounds())).collect()),
        };
        let mut hidden = self.hidden_areas(&before, &before);
        let hidden_after = self.hidden_areas(&after, &before);
        // What has moved was somewhere between its two places when the picture was taken.
        if after.unread.is_none() && hidden_after != hidden {
            hidden = vec![hidden.into_iter().chain(hidden_after).fold(Rect::default(), Rect::union)];
        } else {
            hidden.extend(hidden_after);
        }
        // It may be of an app that this caller is denied, or need a rule that it lacks.
        if quotes && !self.token.is_owner() {
            hidden.extend([&before, &after].into_iter().flat_map(|read| &read.screen.tree().overlay));
        }
        hidden.retain(|area| !area.is_empty());
        // Between two screens the picture may be black, with the text of neither.
        let is_same_screen = after.unread.is_some() || after.screen.scene() == before.screen.scene();
        let front = if is_same_screen { FrontWindow::of(before.screen.tree()) } else { FrontWindow::default() };
        let drawing = Drawing { screen_short_side: before.short_side, region, max_size, marks, hidden, front };
        let draw = move || {
            // Drawing goes on though the caller has gone.
            let _turns = (own_turn, turn);
            picture::prepare(png, &drawing)
        };
        let drawn = tokio::task::spawn_blocking(draw).await.map_err(Error::internal)??;
        // Last, so that a first picture does not have the mark in it.
        self.announce(before.screen.packages()).await?;
        Ok(TakeScreenshotResponse {
            channel: channel.into(),
            checkpoint: before.screen.checkpoint_to_proto().into(),
            ..drawn
        })
    }

    /// On a screen that cannot be read, nobody knows where anything is.
    fn check_can_black_out(&self, snapshot: &Snapshot) -> Result<()> {
        let (screen, tree) = (&snapshot.screen, snapshot.screen.tree());
        let is_waived = self.permissions().sign_in_apps.iter().any(|package| package == screen.package());
        if screen.origin.views_hidden && self.privacy.masking.fields.any_hidden_in(tree) {
            let message = "a secret was typed into a field here that Android hides, so it cannot be blacked out";
            return Err(Error::new(Reason::ScreenUnreadable, message, "leave this page, or turn adb on"));
        }
        let what = match () {
            () if snapshot.unread.is_none() => return Ok(()),
            () if screen.packages().any(|package| self.privacy.masking.fields.any_in(package)) => {
                "a secret was typed into this app"
            }
            () if snapshot.follows_checkpoint || tree.keyboard().is_some() && !is_waived => "this may be a sign-in",
            () if (screen.has_unread_shade() || is_home(screen.package())) && !self.sees_every_notification() => {
                "notifications or recent apps may be showing"
            }
            () => return Ok(()),
        };
        let message = format!("{what}, and on a screen that cannot be read it cannot be blacked out");
        Err(Error::new(Reason::ScreenUnreadable, message, "wait for the screen to rest, or install the companion"))
    }

    /// `first` is the read that the picture was taken after.
    pub(super) fn hidden_areas(&self, snapshot: &Snapshot, first: &Snapshot) -> Vec<Rect> {
        let (screen, tree, display) = (&snapshot.screen, snapshot.screen.tree(), snapshot.screen.tree().display());
        let nodes = tree.windows.iter().flat_map(|window| &window.nodes);
        let mut areas: Vec<_> = nodes.filter(|node| node.is(Flags::MASKED)).map(|node| node.bounds).collect();
        areas.extend(screen.withheld.iter().map(|(hosted, _)| hosted.bounds));
        if screen.checkpoint.is_some() {
            areas.extend(entry_areas(tree));
        }
        areas.extend(self.unread_heads_up(screen).filter(|_| first.screen.package() != SYSTEM_UI));
        // Android does not say what lies behind a dialog, and it shows all the same.
        if let Some(dialog) = screen.dialog().filter(|_| snapshot.follows_checkpoint || self.is_kept_from_apps()) {
            areas.extend([
                Rect { bottom: dialog.top, ..display },
                Rect { top: dialog.bottom, ..display },
                Rect { right: dialog.left, ..display },
                Rect { left: dialog.right, ..display },
            ]);
        }
        areas
    }
}
