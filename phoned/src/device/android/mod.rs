//! An Android phone, over whichever of adb, the companion and Termux can do the job. Nothing outside knows which
//! served, except to report it.

mod adb;
mod background;
mod companion;
mod display;
mod doctor;
mod files;
mod hardware;
mod input;
mod launch;
mod leftovers;
mod locale;
mod maintenance;
mod notifications;
mod packages;
mod place;
mod settings_links;
mod setup;
mod strokes;
mod termux;
mod termux_api;
mod termux_home;
mod test_rig;
mod undo_setup;
mod view_action;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use adb::{Adb, Link, Route, ServerAddress};
use async_trait::async_trait;
use companion::{Companion, Connection, ShellReader};
use leftovers::Uploads;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::App;
use phoned_proto::{Error, Home, Reason, Result};
use phoned_wire::doctor::TERMUX;
use phoned_wire::frame;
use termux_home::TermuxHome;
use tokio::sync::watch;

use super::{Device, Display, DisplayId, Keys, OverlayLink, Sealed, Upkeep};
use crate::store::StateFile;
use crate::store::config::Config;

/// From this API level, Android hides sensitive views from an accessibility service.
const HIDES_VIEWS_FROM: u32 = 34;
const USER_IDS_PER_PROFILE: u32 = 100_000;

struct Android {
    adb: Adb,
    companion: Arc<Companion>,
    reader: ShellReader,
    /// Where the daemon runs in Termux.
    termux: Option<TermuxHome>,
    setting: Setting,
    uploads: Uploads,
    changes: watch::Sender<()>,
    /// The latest background display, until it is closed.
    background: background::Current,
    /// False from the undoing of setup until the phone is next used, so that the claim's file does not come back.
    keeps_claim: AtomicBool,
}

/// How and where the daemon was started.
struct Setting {
    is_attended: bool,
    uses_adb_server: bool,
    dials_companion: bool,
    serves_local_network: bool,
    is_in_termux: bool,
    /// The Android profile that the daemon runs in, if it runs on the phone.
    profile: Option<u32>,
}

/// Finds the phone that `config` names, in the background and again whenever it is lost.
pub fn connect(
    config: &Config,
    home: &Home,
    state: Arc<StateFile>,
    serves_local_network: bool,
) -> (Arc<dyn Device>, Keys) {
    let on_phone = phoned_proto::is_on_phone();
    let route = match (config.adb.clone(), config.serial.clone()) {
        (Some(address), _) => Route::Direct { address },
        (None, None) if on_phone => Route::Own,
        (None, serial) => Route::Server { server: ServerAddress::from_env(), serial },
    };
    let address = config.companion.clone().or_else(|| on_phone.then(|| format!("127.0.0.1:{}", frame::PORT)));
    let termux = TermuxHome::detect(home);
    let setting = Setting {
        is_attended: config.countdown().is_some(),
        uses_adb_server: matches!(route, Route::Server { .. }),
        dials_companion: address.is_some(),
        serves_local_network,
        is_in_termux: termux.is_some(),
        profile: on_phone.then(|| rustix::process::getuid().as_raw() / USER_IDS_PER_PROFILE),
    };
    let (changes, adb, uploads) = (watch::Sender::new(()), Adb::start(route, home.clone()), Uploads::new(home));
    let companion = Companion::start(adb.clone(), address, state, changes.clone());
    let (reader, keeps_claim) = (ShellReader::new(companion.clone()), AtomicBool::new(true));
    let background = background::Current::default();
    let phone =
        Arc::new(Android { adb, reader, companion, termux, setting, uploads, changes, background, keeps_claim });
    tokio::spawn(phone.clone().keep_claim());
    (phone, Keys::new())
}

impl Android {
    /// The companion, or `None` if it is not enabled and the phone is this daemon's to use over adb.
    async fn service(&self) -> Result<Option<Arc<Connection>>> {
        self.keeps_claim.store(true, Ordering::Relaxed);
        let service = self.companion.get().await?;
        if service.is_none() {
            let own = &self.companion.introduction;
            adb::claim::keep(&*self.adb.link().await?, &Upkeep(()), &own.daemon_id, &own.daemon_name).await?;
        }
        Ok(service)
    }

    async fn keep_claim(self: Arc<Self>) {
        let mut is_tidy = false;
        loop {
            self.adb.new_link(None).await;
            if self.keeps_claim.load(Ordering::Relaxed) && self.service().await.is_ok() && !is_tidy {
                is_tidy = self.remove_leftovers(&Upkeep(())).await.is_ok();
            }
            tokio::time::sleep(adb::claim::RENEWAL).await;
        }
    }

    /// The adb link, for something that the companion cannot do.
    async fn adb_for(&self, purpose: &str) -> Result<Arc<Link>> {
        self.adb.link().await.map_err(|error| match self.companion.current() {
            Some(_) => Error { reason: Reason::AdbRequired, message: format!("{purpose} needs adb; {error}"), ..error },
            None => error,
        })
    }
}

#[async_trait]
impl Device for Android {
    fn display(self: Arc<Self>, id: DisplayId) -> Arc<dyn Display> {
        if id == DisplayId::MAIN { self } else { Arc::new(background::BackgroundScreen(self)) }
    }

    fn overlay(&self) -> Option<Arc<dyn OverlayLink>> {
        Some(self.companion.current()?)
    }

    async fn connect_overlay(&self) -> Result<()> {
        let message = "without the companion the owner gets no countdown and no Pause, so driving is refused";
        let hint = "install it with `phonectl setup`; `phonectl doctor` says what is in the way";
        self.service().await?.map(drop).ok_or_else(|| Error::new(Reason::CompanionRequired, message, hint))
    }

    async fn apps(&self) -> Result<Sealed<Vec<App>>> {
        let icons = again_if_cut(|| async {
            match self.service().await? {
                Some(service) => self.companion.apps(&service).await,
                None => adb::apps::icons(&*self.adb.link().await?).await,
            }
        });
        let mut apps = launch::named(icons.await?);
        apps.sort_by_cached_key(|app| (app.label.to_lowercase(), app.name.clone()));
        Ok(Sealed(apps))
    }

    async fn has_package(&self, package: &str) -> Result<Sealed<bool>> {
        Ok(Sealed(adb::apps::path(&*self.adb_for("stopping or clearing an app").await?, package).await?.is_some()))
    }

    async fn is_first_activity(&self, package: &str, activity: &str) -> Result<Sealed<bool>> {
        adb::apps::is_launcher(&*self.adb_for("starting an activity").await?, package, activity).await.map(Sealed)
    }

    fn app_for_link(&self, url: &str) -> Result<Option<&'static str>> {
        Ok(settings_links::line(url)?.map(|_| settings_links::PACKAGE))
    }

    fn is_essential(&self, package: &str) -> bool {
        [frame::PACKAGE, TERMUX].contains(&package)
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

fn claimed_by(other: &str) -> Error {
    Error::new(
        Reason::PhoneClaimed,
        format!("another daemon has this phone: {}", one_line(&clipped(other, 100))),
        "use that daemon through PHONED_URL and PHONED_TOKEN, or stop it",
    )
}
