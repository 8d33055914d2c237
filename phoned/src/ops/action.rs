//! Every action that an agent can ask for.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::Key;
use phoned_proto::{Named, Result};

use super::scroll::{self, Scroll};
use super::touch::{self, SwipeEnd};
use super::typing::{self, Typing};
use super::{apps, keys};
use crate::gate::{self, Aim, Reply, Turn};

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

impl gate::Action for Action {
    fn intent(&self) -> String {
        match self {
            Self::Press { aim, hold } => format!("{} {aim}", touch::press_verb(*hold)),
            Self::Swipe { .. } => "swipe".to_owned(),
            Self::Drag { from, to, .. } => format!("drag {from} to {to}"),
            Self::Scroll(_) => "scroll".to_owned(),
            Self::Type(typing) => format!("type {} characters", typing.text.chars().count()),
            Self::Key(key) => format!("press {}", key.name()),
            Self::Launch(app) => format!("launch {}", quoted(&clipped(app, 60))),
            Self::Stop(app) => format!("stop {}", quoted(&clipped(app, 60))),
            Self::OpenLink { url, .. } => format!("open {}", apps::describe_link(url)),
        }
    }

    fn run<'a>(&'a self, turn: &'a Turn) -> BoxFuture<'a, Result<Reply>> {
        match self {
            Self::Press { aim, hold } => touch::press(turn, aim, *hold).boxed(),
            Self::Swipe { from, end, travel } => touch::swipe(turn, from.as_ref(), end, *travel).boxed(),
            Self::Drag { from, to, travel } => touch::drag(turn, from, to, *travel).boxed(),
            Self::Scroll(plan) => scroll::scroll(turn, plan).boxed(),
            Self::Type(plan) => typing::type_text(turn, plan).boxed(),
            Self::Key(key) => keys::press(turn, *key).boxed(),
            Self::Launch(app) => apps::launch(turn, app).boxed(),
            Self::Stop(app) => apps::stop(turn, app).boxed(),
            Self::OpenLink { url, app } => apps::open_link(turn, url, app).boxed(),
        }
    }
}
