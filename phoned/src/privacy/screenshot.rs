//! Takes a screenshot, and has it scaled and marked.

use phoned_proto::v1::{Overlay, State, TakeScreenshotResponse};
use phoned_proto::{Error, Reason, Result};

use super::picture::{self, Drawing, Marks};
use super::{Snapshot, View};
use crate::device::Screenshot;

const MIN_SIZE: u32 = 200;

impl View {
    pub async fn screenshot(&self, overlay: Overlay, max_size: u32) -> Result<TakeScreenshotResponse> {
        if (1..MIN_SIZE).contains(&max_size) {
            return Err(Error::invalid(
                format!("{max_size} pixels is too small to read"),
                format!("ask for {MIN_SIZE} or more"),
            ));
        }
        // A slow read takes seconds, and fails on just the screens that need a picture.
        let (reader, fields) = (&self.reader, &self.privacy.masking.fields);
        let reads_quickly = reader.display.reads_quickly().await?;
        let before = match overlay {
            Overlay::Refs => reader.current().await?,
            _ if reads_quickly || !self.secrets().is_empty() => reader.fresh_or_blind().await?,
            _ => reader.blind(None).await?,
        };
        self.admit(&before)?;
        if before.unread.is_some() && before.screen.packages().any(|package| fields.any_in(package)) {
            let message =
                "a secret was typed into this app, and on a screen that cannot be read it cannot be blacked out";
            return Err(Error::new(
                Reason::ScreenUnreadable,
                message,
                "wait for the screen to rest, or install the companion",
            ));
        }
        let Screenshot { png, channel } = self.unseal(reader.display.screenshot().await?);
        // A denied app or a secret may have come up in between.
        let after = if reads_quickly { reader.fresh_or_blind().await? } else { reader.blind(None).await? };
        self.check_screen(&after.screen)?;

        let controls = before.screen.items().filter(|item| item.element.r#ref != 0 && !item.is(State::Covered));
        let marks = match overlay {
            Overlay::Unspecified => Marks::None,
            Overlay::Grid => Marks::Grid,
            Overlay::Refs => Marks::Refs(controls.map(|item| (item.element.r#ref, item.bounds())).collect()),
        };
        let hidden = [&before, &after].into_iter().flat_map(|snapshot| masked_areas(snapshot)).collect();
        let drawing = Drawing { screen_short_side: before.short_side, max_size, marks, hidden };
        let drawn =
            tokio::task::spawn_blocking(move || picture::prepare(png, &drawing)).await.map_err(Error::internal)??;
        Ok(TakeScreenshotResponse {
            channel: channel.into(),
            checkpoint: before.screen.checkpoint_to_proto().into(),
            ..drawn
        })
    }
}

fn masked_areas(snapshot: &Snapshot) -> impl Iterator<Item = phoned_wire::Rect> {
    let nodes = snapshot.screen.tree().windows.iter().flat_map(|window| &window.nodes);
    nodes.filter(|node| node.is(phoned_wire::Flags::MASKED)).map(|node| node.bounds)
}
