//! Takes a screenshot, and has it scaled and marked.

use std::sync::Arc;

use phoned_proto::v1::{Overlay, State, TakeScreenshotResponse};
use phoned_proto::{Error, Result};

use super::Observer;
use super::picture::{self, Marks};
use crate::control::Agent;

const MIN_SIZE: u32 = 200;

impl Observer {
    pub async fn screenshot(
        self: &Arc<Self>,
        viewer: &Agent,
        overlay: Overlay,
        max_size: u32,
    ) -> Result<TakeScreenshotResponse> {
        if (1..MIN_SIZE).contains(&max_size) {
            return Err(Error::invalid(
                format!("{max_size} pixels is too small to read"),
                format!("ask for {MIN_SIZE} or more"),
            ));
        }
        // Over adb a read takes seconds, and fails on just the screens that need a picture.
        let needs_read = overlay == Overlay::Refs || self.phone.companion.current().is_some();
        let snapshot = if needs_read { Some(self.current().await?) } else { None };
        let (png, channel) = self.phone.screenshot().await?;
        let screen = snapshot.as_ref().map(|snapshot| &snapshot.screen);
        let (width, height) = match screen {
            Some(screen) => (screen.tree().width, screen.tree().height),
            None => self.phone.surroundings().await.map(|tree| (tree.width, tree.height))?,
        };
        self.scenes.saw(viewer, screen.map(|screen| screen.scene()));

        let controls = screen.iter().flat_map(|screen| screen.items());
        let controls = controls.filter(|item| item.element.r#ref != 0 && !item.is(State::Covered));
        let marks = match overlay {
            Overlay::Unspecified => Marks::None,
            Overlay::Grid => Marks::Grid,
            Overlay::Refs => Marks::Refs(controls.map(|item| (item.element.r#ref, item.bounds())).collect()),
        };
        let drawn = tokio::task::spawn_blocking(move || picture::prepare(png, width.min(height), max_size, &marks));
        Ok(TakeScreenshotResponse { channel: channel.into(), ..drawn.await.map_err(Error::internal)?? })
    }
}
