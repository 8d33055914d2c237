//! Every action on the screen that an agent can ask for.

use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{Key, PinchDirection};
use phoned_proto::{Named, Result};
use phoned_wire::Point;

use super::scroll::{self, Scroll};
use super::touch::{self, SwipeEnd};
use super::typing::{self, Typing};
use super::{apps, double_tap, keys, named_action, set, strokes};
use crate::device::{Display, display_key, needs_companion};
use crate::gate::{Aim, Driver, Reply, ScreenAction, describe_link, press_verb};
use crate::privacy::View;

pub enum Action {
    Press { aim: Aim, hold: Duration },
    Swipe { from: Option<Aim>, end: SwipeEnd, travel: Duration },
    Drag { from: Aim, to: Aim, travel: Duration },
    DoubleTap(Aim),
    Pinch { aim: Option<Aim>, direction: PinchDirection, travel: Duration },
    Path { points: Vec<Point>, travel: Option<Duration> },
    Set { aim: Aim, value: String },
    Named { aim: Aim, name: String },
    Scroll(Scroll),
    Type(Typing),
    Key(Key),
    Launch { app: String, fresh: bool },
    Stop(String),
    OpenLink { url: String, app: String },
}

impl Action {
    /// Fails if it cannot be done on this phone, whatever the screen shows.
    pub fn check_possible(&self, view: &View, display: &dyn Display) -> Result<()> {
        let with_companion =
            |what| display.abilities().has_companion.then_some(()).ok_or_else(|| needs_companion(what));
        match self {
            Self::Type(typing) => display.check_typable(&view.secrets().fill_in(&typing.text)?),
            Self::Pinch { .. } => with_companion("a pinch"),
            Self::Named { .. } => with_companion("a view's own action"),
            Self::Key(key) if view.standing.is_background() => display_key(*key).map(drop),
            _ => Ok(()),
        }
    }
}

#[async_trait]
impl ScreenAction for Action {
    fn intent(&self) -> String {
        match self {
            Self::Press { aim, hold } => format!("{} {aim}", press_verb(*hold)),
            Self::Swipe { .. } => "swipe".to_owned(),
            Self::Drag { from, to, .. } => format!("drag {from} to {to}"),
            Self::DoubleTap(aim) => format!("double-tap {aim}"),
            Self::Pinch { direction, .. } => format!("pinch {}", direction.name()),
            Self::Path { points, .. } => format!("trace a path of {} points", points.len()),
            Self::Set { aim, .. } => format!("set {aim}"),
            Self::Named { aim, name } => format!("choose {} on {aim}", quoted(&clipped(name, 60))),
            Self::Scroll(_) => "scroll".to_owned(),
            Self::Type(typing) => format!("type {}", typing.describe()),
            Self::Key(key) => format!("press {}", key.name()),
            Self::Launch { app, .. } => format!("launch {}", quoted(&clipped(app, 60))),
            Self::Stop(app) => format!("stop {}", quoted(&clipped(app, 60))),
            Self::OpenLink { url, .. } => format!("open {}", describe_link(url)),
        }
    }

    fn has_stages(&self) -> bool {
        matches!(self, Self::DoubleTap(_) | Self::Set { .. })
    }

    async fn run(&self, driver: &Driver<'_>) -> Result<Reply> {
        match self {
            Self::Press { aim, hold } => touch::press(driver, aim, *hold).await,
            Self::Swipe { from, end, travel } => touch::swipe(driver, from.as_ref(), end, *travel).await,
            Self::Drag { from, to, travel } => touch::drag(driver, from, to, *travel).await,
            Self::DoubleTap(aim) => double_tap::double_tap(driver, aim).await,
            Self::Pinch { aim, direction, travel } => strokes::pinch(driver, aim.as_ref(), *direction, *travel).await,
            Self::Path { points, travel } => strokes::path(driver, points, *travel).await,
            Self::Set { aim, value } => set::set(driver, aim, value).await,
            Self::Named { aim, name } => named_action::perform(driver, aim, name).await,
            Self::Scroll(plan) => scroll::scroll(driver, plan).await,
            Self::Type(plan) => typing::type_text(driver, plan).await,
            Self::Key(key) => keys::press(driver, *key).await,
            Self::Launch { app, fresh } => apps::launch(driver, app, *fresh).await,
            Self::Stop(app) => apps::stop(driver, app).await,
            Self::OpenLink { url, app } => apps::open_link(driver, url, app).await,
        }
    }
}
