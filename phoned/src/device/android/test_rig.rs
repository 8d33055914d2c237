//! Each channel by itself, for the self-test.

use std::sync::Arc;

use async_trait::async_trait;
use phoned_proto::v1::Channel;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Tree;
use phoned_wire::doctor::ResumeButton;
use phoned_wire::frame::{Call, Outcome};
use tokio::sync::watch;

use super::adb::Link;
use super::companion::{self, Code, Connection};
use super::{Android, HIDES_VIEWS_FROM};
use crate::device::{Sealed, TestRig, Upkeep};

const INPUT_CONNECTION_FROM: u32 = 33;

pub struct Channels {
    service: Arc<Connection>,
    adb: Result<Arc<Link>, &'static str>,
    reader: Result<Arc<Connection>, &'static str>,
    /// For closing the test screen, which must work during a Pause.
    _upkeep: Upkeep,
}

impl Channels {
    pub async fn find(phone: &Android) -> Result<Self> {
        let service = phone.service().await?.ok_or_else(|| {
            Error::new(Reason::CompanionRequired, "the test screen is the companion's", "run `phonectl setup`")
        })?;
        let adb = phone.adb.link().await.map_err(|_| "adb is not connected");
        let reader = match &adb {
            _ if service.welcome.api_level < HIDES_VIEWS_FROM => Err("it is not used before Android 14"),
            Ok(link) => phone.reader.get(link, Code::Installed).await.ok_or("it does not start"),
            Err(why) => Err(*why),
        };
        Ok(Self { service, adb, reader, _upkeep: Upkeep(()) })
    }

    fn connection(&self, channel: Channel) -> &Connection {
        self.reader.as_ref().ok().filter(|_| channel == Channel::ShellReader).unwrap_or(&self.service)
    }
}

#[async_trait]
impl TestRig for Channels {
    fn missing(&self, channel: Channel) -> Option<&'static str> {
        match channel {
            Channel::Adb => self.adb.as_ref().err().copied(),
            Channel::ShellReader => self.reader.as_ref().err().copied(),
            _ => None,
        }
    }

    fn has_input_connection(&self) -> bool {
        self.service.welcome.api_level >= INPUT_CONNECTION_FROM
    }

    async fn read(&self, channel: Channel) -> Result<Sealed<Tree>> {
        self.connection(channel).read().await.map(Sealed)
    }

    fn changes(&self, channel: Channel) -> watch::Receiver<()> {
        self.connection(channel).changes()
    }

    async fn run_empty_command(&self) -> Result<()> {
        self.adb.as_ref().map_err(Error::internal)?.run("true").await.map(drop)
    }

    async fn resume_button(&self) -> Result<ResumeButton> {
        let Outcome::Resume(button) = self.service.ask(Call::DescribeResume {}).await? else {
            return Err(companion::unexpected());
        };
        Ok(button)
    }

    async fn close(&self) {
        let _ = self.service.ask(Call::CloseTestScreen {}).await;
    }
}
