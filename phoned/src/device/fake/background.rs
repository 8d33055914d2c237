//! The fake phone's background display, which is the screen of a second fake.

use std::sync::Arc;

use async_trait::async_trait;
use phoned_proto::{Error, Result};
use tokio::sync::watch;

use super::Fake;
use crate::device::{BackgroundHost, Input, OpenDisplay, Upkeep};

#[derive(Default)]
pub struct Host {
    /// What the next display fails to open with.
    pub refusal: Option<Error>,
    /// Ends the open display.
    pub ending: watch::Sender<Option<Error>>,
    /// "opened 2", "handed over 2", "closed 2".
    pub events: Vec<String>,
    made: u32,
}

struct Opened(Arc<Fake>, u32);

impl Fake {
    pub fn background(&self) -> Arc<Self> {
        self.background.get_or_init(Self::new).clone()
    }
}

#[async_trait]
impl BackgroundHost for Fake {
    async fn check_background(&self) -> Result<()> {
        Ok(())
    }

    async fn check_spares_background(&self, _: &Input) -> Result<()> {
        Ok(())
    }

    async fn open_background(&self, _: &Upkeep) -> Result<Arc<dyn OpenDisplay>> {
        let screen = self.background();
        let id = {
            let state = &mut *screen.state();
            state.host.refusal.take().map_or(Ok(()), Err)?;
            state.host.made += 1;
            state.display_id = state.host.made + 1;
            state.host.ending.send_replace(None);
            state.host.events.push(format!("opened {}", state.display_id));
            state.display_id
        };
        Ok(Arc::new(Opened(screen, id)))
    }
}

#[async_trait]
impl OpenDisplay for Opened {
    fn id(&self) -> u32 {
        self.1
    }

    async fn ended(&self) -> Error {
        let mut ending = self.0.state().host.ending.subscribe();
        ending.wait_for(Option::is_some).await.unwrap().clone().unwrap()
    }

    async fn hand_over(&self, _: &Upkeep) -> Result<()> {
        self.0.state().host.events.push(format!("handed over {}", self.1));
        Ok(())
    }

    async fn close(&self, _: &Upkeep) {
        self.0.state().host.events.push(format!("closed {}", self.1));
    }
}
