//! Every action on the screen that an agent can ask for.

use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::Key;
use phoned_proto::{Named, Result};

use super::scroll::{self, Scroll};
use super::touch::{self, SwipeEnd};
use super::typing::{self, Typing};
use super::{apps, keys};
use crate::gate::{Aim, Driver, Reply, ScreenAction, describe_link, press_verb};

pub enum Action {
    Press { aim: Aim, hold: Duration },
    Swipe { from: Option<Aim>, end: SwipeEnd, travel: Duration },
    Drag { from: Aim, to: Aim, travel: Duration },
    Scroll(Scroll),
    Type(Typing),
    Key(Key),
    Launch(String),
    Stop(String),
    OpenLink { url: String, app: String },
}

#[async_trait]
impl ScreenAction for Action {
    fn intent(&self) -> String {
        match self {
            Self::Press { aim, hold } => format!("{} {aim}", press_verb(*hold)),
            Self::Swipe { .. } => "swipe".to_owned(),
            Self::Drag { from, to, .. } => format!("drag {from} to {to}"),
            Self::Scroll(_) => "scroll".to_owned(),
            Self::Type(typing) => format!("type {}", typing.describe()),
            Self::Key(key) => format!("press {}", key.name()),
            Self::Launch(app) => format!("launch {}", quoted(&clipped(app, 60))),
            Self::Stop(app) => format!("stop {}", quoted(&clipped(app, 60))),
            Self::OpenLink { url, .. } => format!("open {}", describe_link(url)),
        }
    }

    async fn run(&self, driver: &Driver<'_>) -> Result<Reply> {
        match self {
            Self::Press { aim, hold } => touch::press(driver, aim, *hold).await,
            Self::Swipe { from, end, travel } => touch::swipe(driver, from.as_ref(), end, *travel).await,
            Self::Drag { from, to, travel } => touch::drag(driver, from, to, *travel).await,
            Self::Scroll(plan) => scroll::scroll(driver, plan).await,
            Self::Type(plan) => typing::type_text(driver, plan).await,
            Self::Key(key) => keys::press(driver, *key).await,
            Self::Launch(app) => apps::launch(driver, app).await,
            Self::Stop(app) => apps::stop(driver, app).await,
            Self::OpenLink { url, app } => apps::open_link(driver, url, app).await,
        }
    }
}
