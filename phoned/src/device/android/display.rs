//! Reads the main display through the best channel that the phone has.

use async_trait::async_trait;
use base64::Engine;
use phoned_proto::text::one_line;
use phoned_proto::v1::Channel;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Tree;
use phoned_wire::frame::{Call, Outcome};
use tokio::sync::watch;

use super::companion::{self, Code, Connection, install};
use super::input::DROPS_GESTURES_FROM;
use super::{Android, HIDES_VIEWS_FROM, adb, again_if_cut};
use crate::device::{Abilities, Display, Input, Permit, PhoneTime, Reading, Screenshot, Sealed, TextInput, Upkeep};
use crate::screen::front_window;

pub fn reading(tree: Tree, channel: Channel, views_hidden: bool) -> Reading {
    Reading { time: PhoneTime::received_now(tree.uptime_ms), tree, channel, views_hidden, app_label: String::new() }
}

impl Android {
    /// `display` is Android's id of it.
    pub(super) async fn read_from(&self, service: &Connection, display: u32) -> Result<Reading> {
        let views_hidden = service.welcome.api_level >= HIDES_VIEWS_FROM;
        self.adb.look_again();
        if views_hidden
            && let Some(link) = self.adb.current()
            && let Some(reader) = self.reader.get(&link, Code::Installed).await
        {
            // Only the service knows of the lock, the power and toasts.
            let (seen, around) = tokio::join!(reader.tree(display, false), service.tree(display, true));
            if let Ok(Tree { windows, truncated, off_screen_cut, uptime_ms, .. }) = seen {
                return Ok(reading(
                    Tree { windows, truncated, off_screen_cut, uptime_ms, ..around? },
                    Channel::ShellReader,
                    false,
                ));
            }
        }
        Ok(reading(service.tree(display, false).await?, Channel::Companion, views_hidden))
    }

    /// A dump unbinds every accessibility service while it runs, and somebody may depend on theirs. The shell reader
    /// leaves them alone.
    async fn read_without_companion(&self) -> Result<Reading> {
        let link = self.adb.link().await?;
        let Err(refusal) = check_no_service_is_on(&link).await? else {
            self.reader.reset().await;
            return Ok(reading(adb::screen::read(&link, &Upkeep(())).await?, Channel::Adb, false));
        };
        let reader = self.reader.get(&link, Code::Pushed(&Upkeep(()))).await.ok_or_else(|| Error {
            message: format!("{refusal}, and the reader that leaves it on did not start"),
            hint: "stop any other tool that uses UiAutomation and wait 30 s, or install the companion with `phonectl setup`"
                .to_owned(),
            ..refusal
        })?;
        // The tree comes last, since an input's time is counted from it.
        let Tree { locked, screen_off, .. } = adb::screen::surroundings(&link).await?;
        Ok(reading(Tree { locked, screen_off, ..reader.read().await? }, Channel::ShellReader, false))
    }

    pub(super) async fn with_label(&self, mut reading: Reading) -> Sealed<Reading> {
        if let Some(window) = front_window(&reading.tree) {
            reading.app_label = self.companion.label(&window.package).await;
        }
        Sealed(reading)
    }

    /// Over adb the size is unrotated.
    pub(super) async fn surroundings(&self) -> Result<Tree> {
        again_if_cut(|| async {
            match self.companion.current() {
                Some(service) => service.surroundings().await,
                None => adb::screen::surroundings(&*self.adb.link().await?).await,
            }
        })
        .await
    }
}

pub async fn screenshot_by(service: &Connection, display: u32, under_overlay: bool) -> Result<Sealed<Screenshot>> {
    let outcome = service.call_on(display, Call::Screenshot { under_overlay }, None).await?;
    let Outcome::Png { base64 } = companion::accept(outcome)? else { return Err(companion::unexpected()) };
    let png = base64::prelude::BASE64_STANDARD.decode(base64).map_err(Error::internal)?;
    Ok(Sealed(Screenshot { png, channel: Channel::Companion }))
}

/// The inner error says which services `uiautomator` would unbind.
pub async fn check_no_service_is_on(link: &adb::Link) -> Result<Result<()>> {
    let services = install::enabled_services(link).await?;
    let packages: Vec<_> = services.iter().filter_map(|service| service.split('/').next()).collect();
    let message = format!("uiautomator would switch off {} while it runs", one_line(&packages.join(", ")));
    let hint = "run a plain `uiautomator dump [FILE]`, which the daemon answers";
    Ok(if packages.is_empty() { Ok(()) } else { Err(Error::new(Reason::CompanionRequired, message, hint)) })
}

#[async_trait]
impl Display for Android {
    async fn read(&self) -> Result<Sealed<Reading>> {
        let mut reading = again_if_cut(|| async {
            match self.service().await? {
                Some(service) => self.read_from(&service, 0).await,
                None => self.read_without_companion().await,
            }
        })
        .await?;
        self.drop_background_toasts(&mut reading.tree);
        Ok(self.with_label(reading).await)
    }

    async fn read_surroundings(&self) -> Result<Sealed<Reading>> {
        Ok(Sealed(reading(self.surroundings().await?, Channel::Adb, false)))
    }

    async fn reads_quickly(&self) -> Result<bool> {
        Ok(self.service().await?.is_some())
    }

    async fn screenshot(&self, under_overlay: bool) -> Result<Sealed<Screenshot>> {
        again_if_cut(|| async {
            let Some(service) = self.service().await? else {
                let png = adb::screen::screenshot(&*self.adb.link().await?).await?;
                return Ok(Sealed(Screenshot { png, channel: Channel::Adb }));
            };
            screenshot_by(&service, 0, under_overlay).await
        })
        .await
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn abilities(&self) -> Abilities {
        match self.companion.current().map(|service| service.welcome.api_level) {
            Some(api_level) => Abilities {
                api_level,
                sends_events: true,
                may_drop_touches: api_level >= DROPS_GESTURES_FROM,
                has_companion: true,
            },
            None => Abilities {
                api_level: self.adb.current().map_or(0, |link| link.facts.api_level),
                ..Abilities::default()
            },
        }
    }

    fn check_typable(&self, text: &str) -> Result<()> {
        if self.companion.current().is_some() { Ok(()) } else { adb::input::check_typable(text) }
    }

    async fn send(&self, permit: Permit<Input>) -> Result<Channel> {
        self.send_input(permit).await
    }

    async fn find_surer_launch(&self, channel: Channel) -> Result<bool> {
        if channel == Channel::Companion { self.find_adb_for_launches().await } else { Ok(false) }
    }

    async fn type_text(&self, permit: Permit<TextInput>) -> Result<Option<Channel>> {
        self.send_text(permit).await
    }
}
