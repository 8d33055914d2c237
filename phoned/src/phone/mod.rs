//! The phone, over whichever channel can do the job. Nothing above this knows which served, except to report it.

pub mod adb;
pub mod companion;
mod drive;
pub mod packages;
pub mod place;
pub mod settings_links;
mod termux;
pub mod termux_api;

use std::sync::Arc;

use adb::{Adb, Link};
use base64::Engine;
use companion::{Companion, Connection, ShellReader};
pub use drive::Gesture;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::{App, Channel};
use phoned_proto::{Error, Home, Reason, Result};
use phoned_wire::frame::{Call, Failure, Outcome};
use phoned_wire::{Rect, Tree};
pub use termux::interfaces;
use tokio::sync::watch;

use crate::store::StateFile;

/// From this API level, Android hides sensitive views from an accessibility service.
pub const HIDES_VIEWS_FROM: u32 = 34;

pub struct Reading {
    pub tree: Tree,
    pub channel: Channel,
    pub views_hidden: bool,
}

pub struct Phone {
    pub adb: Adb,
    pub companion: Arc<Companion>,
    pub reader: ShellReader,
    changes: watch::Sender<()>,
}

impl Phone {
    pub fn start(
        route: adb::Route,
        companion_address: Option<String>,
        home: &Home,
        state: Arc<StateFile>,
    ) -> Arc<Self> {
        let changes = watch::Sender::new(());
        let adb = Adb::start(route, home.clone());
        let companion = Companion::start(adb.clone(), companion_address, state, changes.clone());
        let phone = Arc::new(Self { adb, reader: companion.shell_reader(), companion, changes });
        tokio::spawn(phone.clone().keep_claim());
        phone
    }

    /// The companion, or `None` if it is not enabled and the phone is this daemon's to use over adb.
    pub async fn service(&self) -> Result<Option<Arc<Connection>>> {
        let service = self.companion.get().await?;
        if service.is_none() {
            let own = &self.companion.introduction;
            adb::claim::keep(&*self.adb.link().await?, &own.daemon_id, &own.daemon_name).await?;
        }
        Ok(service)
    }

    async fn keep_claim(self: Arc<Self>) {
        loop {
            self.adb.new_link(None).await;
            let _ = self.service().await;
            tokio::time::sleep(adb::claim::RENEWAL).await;
        }
    }

    pub async fn give_up_claim(&self) {
        if let Some(link) = self.adb.current() {
            let _ = adb::claim::give_up(&link, &self.companion.introduction.daemon_id).await;
        }
    }

    /// Asks the banner to keep clear of `area`.
    pub async fn move_banner(&self, area: Rect) -> Result<()> {
        let Some(service) = self.companion.current() else { return Ok(()) };
        match service.call(Call::MoveBanner { avoid: vec![area] }).await? {
            Outcome::Failed { code: Failure::Rejected, .. } => {
                Err(Error { hint: "there is no room to move it; use a shorter path".to_owned(), ..on_banner() })
            }
            Outcome::Failed { code, message } => Err(companion::failure(code, &message)),
            _ => Ok(()),
        }
    }

    /// Signalled when the companion says that the screen changed, and when it comes or goes.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// One at a time: Android allows only one `uiautomator`.
    pub async fn read(&self) -> Result<Reading> {
        again_if_cut(|| async {
            match self.service().await? {
                Some(service) => self.read_from(&service).await,
                None => {
                    self.reader.reset().await;
                    let tree = adb::screen::read(&*self.adb.link().await?).await?;
                    Ok(Reading { tree, channel: Channel::Adb, views_hidden: false })
                }
            }
        })
        .await
    }

    async fn read_from(&self, service: &Connection) -> Result<Reading> {
        let views_hidden = service.welcome.api_level >= HIDES_VIEWS_FROM;
        self.adb.look_again();
        if views_hidden
            && let Some(link) = self.adb.current()
            && let Some(reader) = self.reader.get(&link).await
        {
            // Only the service knows of the lock, the power and toasts.
            let (seen, around) = tokio::join!(reader.read(), service.surroundings());
            if let Ok(Tree { windows, truncated, .. }) = seen {
                let tree = Tree { windows, truncated, ..around? };
                return Ok(Reading { tree, channel: Channel::ShellReader, views_hidden: false });
            }
        }
        Ok(Reading { tree: service.read().await?, channel: Channel::Companion, views_hidden })
    }

    /// The size, lock and power, for when the screen itself cannot be read. Over adb the size is unrotated.
    pub async fn surroundings(&self) -> Result<Tree> {
        again_if_cut(|| async {
            match self.companion.current() {
                Some(service) => service.surroundings().await,
                None => adb::screen::surroundings(&*self.adb.link().await?).await,
            }
        })
        .await
    }

    pub async fn screenshot(&self) -> Result<(Vec<u8>, Channel)> {
        again_if_cut(|| async {
            match self.service().await? {
                Some(service) => match service.ask(Call::Screenshot {}).await? {
                    Outcome::Png { base64 } => {
                        let png = base64::prelude::BASE64_STANDARD.decode(base64).map_err(Error::internal)?;
                        Ok((png, Channel::Companion))
                    }
                    _ => Err(companion::unexpected()),
                },
                None => Ok((adb::screen::screenshot(&*self.adb.link().await?).await?, Channel::Adb)),
            }
        })
        .await
    }

    /// Every app with a launcher icon, once each.
    pub async fn apps(&self) -> Result<Vec<App>> {
        let mut apps: Vec<App> = again_if_cut(|| async {
            match self.service().await? {
                Some(service) => {
                    let apps = self.companion.apps(&service).await?;
                    Ok(apps.into_iter().map(|app| App { package: app.package, label: app.label }).collect())
                }
                None => {
                    let packages = adb::apps::packages(&*self.adb.link().await?).await?;
                    Ok(packages.into_iter().map(|package| App { package, label: String::new() }).collect())
                }
            }
        })
        .await?;
        apps.sort_by_cached_key(|app| (app.label.to_lowercase(), app.package.clone()));
        apps.dedup();
        Ok(apps)
    }

    /// The adb link, for something that the companion cannot do.
    pub async fn adb_for(&self, purpose: &str) -> Result<Arc<Link>> {
        self.adb.link().await.map_err(|error| match self.companion.current() {
            Some(_) => Error { reason: Reason::AdbRequired, message: format!("{purpose} needs adb; {error}"), ..error },
            None => error,
        })
    }
}

/// A link that died while idle is found dead by the next call. Reading twice does no harm; input never comes here.
async fn again_if_cut<T, F: Future<Output = Result<T>>>(read: impl Fn() -> F) -> Result<T> {
    let started = tokio::time::Instant::now();
    match read().await {
        Err(error) if error.reason == Reason::PhoneUnresponsive && started.elapsed().as_secs() < 5 => read().await,
        outcome => outcome,
    }
}

pub fn owner_active() -> Error {
    Error::new(
        Reason::OwnerActive,
        "the owner is using the banner",
        "try again in a moment; they may be writing to you",
    )
}

pub fn on_banner() -> Error {
    Error::new(
        Reason::OnBanner,
        "that is on the owner's banner, which no agent may touch",
        "name the control by its ref, and the banner moves aside",
    )
}

fn secure_window() -> Error {
    Error::new(
        Reason::ScreenUnreadable,
        "the app in front does not allow screenshots",
        "read the screen as text instead",
    )
}

fn claimed_by(other: &str) -> Error {
    Error::new(
        Reason::PhoneClaimed,
        format!("another daemon has this phone: {}", one_line(&clipped(other, 100))),
        "use that daemon through PHONED_URL and PHONED_TOKEN, or stop it",
    )
}
