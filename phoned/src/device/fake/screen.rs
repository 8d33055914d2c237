//! The fake phone's display, and the owner's controls on it.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use phoned_proto::v1::Channel;
use phoned_proto::{Named, Result};
use phoned_wire::background::StartPlan;
use phoned_wire::owner::{Overlay, OwnerEvent};
use phoned_wire::{Flags, Node, Rect, Tree, Window};
use tokio::sync::{Notify, watch};

use super::{Fake, FakeState, PACKAGE, Stall};
use crate::device::{
    Abilities, Display, Input, OverlayLink, Permit, PhoneTime, Reading, Screenshot, Sealed, TextInput, Upkeep,
};

const ROW: i32 = 200;
const SIZE: [i32; 4] = [0, 0, 400, 1200];

fn node(index: i32, row: &str, hint: &str) -> Node {
    let (class, flags) = match row.chars().next() {
        Some('[') => ("Button", Flags::CLICKABLE),
        Some('{') => ("EditText", Flags::CLICKABLE | Flags::EDITABLE | Flags::FOCUSED),
        _ => ("TextView", Flags::empty()),
    };
    Node {
        depth: 1,
        class: format!("android.widget.{class}"),
        text: label(row).to_owned(),
        hint: if flags.contains(Flags::EDITABLE) { hint } else { "" }.to_owned(),
        flags: flags | Flags::ENABLED,
        bounds: Rect::new(0, index * ROW, SIZE[2], (index + 1) * ROW),
        ..Node::default()
    }
}

fn label(row: &str) -> &str {
    row.strip_prefix(['[', '{']).and_then(|rest| rest.strip_suffix([']', '}'])).unwrap_or(row)
}

#[async_trait]
impl Display for Fake {
    async fn read(&self) -> Result<Sealed<Reading>> {
        let tree = {
            let (state, bounds) = (self.state(), SIZE.into());
            let flags = if state.is_list { Flags::ENABLED | Flags::SCROLLABLE } else { Flags::ENABLED };
            let root = Node { class: "android.widget.FrameLayout".into(), bounds, flags, ..Node::default() };
            let mut nodes: Vec<_> = [root]
                .into_iter()
                .chain((0..).zip(&state.rows).map(|(index, row)| node(index, row, state.hint)))
                .collect();
            state.places.iter().for_each(|(row, place)| nodes[row + 1].bounds = *place);
            let window = Window {
                id: Some(state.window),
                package: PACKAGE.into(),
                bounds,
                active: true,
                focused: true,
                nodes,
                ..Window::default()
            };
            let (owner_active, uptime_ms, overlay) =
                (state.owner_active, self.uptime_ms(), state.overlay_bounds.clone());
            let (width, height, windows) = (SIZE[2], SIZE[3], vec![window]);
            Tree {
                display_id: state.display_id,
                width,
                height,
                windows,
                owner_active,
                uptime_ms,
                overlay,
                ..Tree::default()
            }
        };
        self.pass(Stall::Answers).await;
        let time = PhoneTime::received_now(tree.uptime_ms);
        Ok(Sealed(Reading { tree, time, channel: Channel::Companion, views_hidden: false, app_label: "App".into() }))
    }

    async fn read_surroundings(&self) -> Result<Sealed<Reading>> {
        self.read().await
    }

    async fn reads_quickly(&self) -> Result<bool> {
        Ok(true)
    }

    async fn screenshot(&self, _: bool) -> Result<Sealed<Screenshot>> {
        let delay = self.state().camera.delay;
        tokio::time::sleep(delay).await;
        let camera = &mut self.state().camera;
        camera.taken += 1;
        if camera.fails {
            return super::lacks();
        }
        let (width, height, mut png) = (SIZE[2] as usize, SIZE[3] as usize, Vec::new());
        let mut pixels = vec![if camera.is_black { 0 } else { 255 }; width * height * 3];
        for area in &camera.painted {
            for row in pixels.chunks_mut(width * 3).take(area.bottom as usize).skip(area.top as usize) {
                row[area.left as usize * 3..area.right as usize * 3].fill(128);
            }
        }
        let image = image::RgbImage::from_raw(width as u32, height as u32, pixels).unwrap();
        image.write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
        Ok(Sealed(Screenshot { png, channel: Channel::Companion }))
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn abilities(&self) -> Abilities {
        Abilities { api_level: 34, sends_events: true, may_drop_touches: false, has_companion: true }
    }

    fn check_typable(&self, _: &str) -> Result<()> {
        Ok(())
    }

    async fn plan_start(&self, input: &Input) -> Result<Option<Sealed<StartPlan>>> {
        let way = self.state().way.filter(|_| matches!(input, Input::Launch { .. }));
        Ok(way.map(|way| Sealed(StartPlan { package: PACKAGE.to_owned(), way, is_open: false })))
    }

    async fn send(&self, Permit { change, check }: Permit<Input>) -> Result<Channel> {
        let words = |state: &mut FakeState| match change {
            Input::Touch { gesture, .. } => {
                format!("tap {}", state.rows.get((gesture.from.y / ROW) as usize).map_or("nothing", |row| label(row)))
            }
            Input::Key { key, .. } => format!("press {}", key.name()),
            other => format!("{other:?}"),
        };
        self.land(&check, |state| (words(state), Channel::Companion)).await
    }

    async fn find_surer_launch(&self, _: Channel) -> Result<bool> {
        Ok(false)
    }

    async fn type_text(&self, Permit { change, check }: Permit<TextInput>) -> Result<Option<Channel>> {
        self.land(&check, |state| {
            let field = &mut state.rows[(change.field.top / ROW) as usize];
            *field = format!("{{{}{}}}", if change.append { label(field) } else { "" }, change.text);
            (format!("type {}", change.text), Some(Channel::Companion))
        })
        .await
    }
}

pub struct Controls {
    pub state: Arc<Mutex<FakeState>>,
    pub event: Arc<Notify>,
}

#[async_trait]
impl OverlayLink for Controls {
    fn is_closed(&self) -> bool {
        false
    }

    async fn closed(&self) {
        std::future::pending().await
    }

    async fn sync(&self) -> Result<(bool, Vec<OwnerEvent>)> {
        let state = self.state.lock();
        Ok((state.is_paused, state.outbox.clone()))
    }

    fn take_events(&self) -> Vec<OwnerEvent> {
        std::mem::take(&mut self.state.lock().undelivered)
    }

    async fn event_arrives(&self) {
        self.event.notified().await;
    }

    async fn ping(&self) -> Result<()> {
        Ok(())
    }

    async fn is_securely_locked(&self) -> Result<bool> {
        Ok(false)
    }

    async fn acknowledge(&self, _: &Upkeep, id: String) {
        self.state.lock().outbox.retain(|event| event.id != id);
    }

    async fn show(&self, _: &Upkeep, overlay: Overlay) -> Result<()> {
        self.state.lock().overlay = overlay;
        Ok(())
    }

    async fn set_paused(&self, _: &Upkeep, is_paused: bool) -> Result<()> {
        self.state.lock().is_paused = is_paused;
        Ok(())
    }

    async fn report(&self, _: &Upkeep, _: phoned_wire::notifications::Report) -> Result<()> {
        super::lacks()
    }

    async fn move_banner(&self, _: &Upkeep, _: Rect) -> Result<()> {
        Ok(())
    }
}
