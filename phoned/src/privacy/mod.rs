//! All that leaves the phone passes through a [`View`]: which apps a caller may see, and with secrets masked.
//!
//! Invariant: this module has the only key to what the device returns. The gate alone also reads screens directly, since
//! it must judge those that the caller may not see, and what it reports of them goes through the caller's view.

mod fields;
mod files;
mod limits;
mod picture;
mod reader;
mod redact;
mod scenes;
mod screenshot;
mod shell;
mod stats;
mod stream;
mod wait;
mod watch;

use std::collections::BTreeMap;
use std::sync::Arc;

use fields::SecretFields;
pub use files::Located;
use limits::ReadLimits;
use parking_lot::Mutex;
use phoned_proto::text::one_line;
use phoned_proto::v1::{AppFilter, GetReadStatsResponse};
use phoned_proto::{Error, Reason, Result};
pub use reader::{REST, ScreenReader, Snapshot};
pub use redact::Redact;
pub use stream::MaskedOutput;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
pub use wait::Settled;
use watch::Watchers;

use crate::device::{Device, DisplayId, ReadKey, Sealed};
use crate::owner::{Control, Standing};
use crate::screen::Screen;
use crate::store::config::Config;
use crate::store::{Agent, Principal, Rulebook, Secrets, StateFile};

/// Half of the commands that can run at once, so that readers never shut out whoever holds the lease.
const MAX_READS: usize = 12;

/// What a screen is read with, on any display.
pub struct Masking {
    key: ReadKey,
    pub secrets: Secrets,
    pub fields: SecretFields,
    pub rulebook: Rulebook,
    sign_in_apps: Vec<String>,
    state: Arc<StateFile>,
}

type DisplayReads = (Arc<ScreenReader>, Arc<Watchers>);

pub struct Privacy {
    pub masking: Arc<Masking>,
    device: Arc<dyn Device>,
    control: Arc<Control>,
    /// The config's own.
    apps: AppFilter,
    limits: ReadLimits,
    reads: Arc<Semaphore>,
    displays: Mutex<BTreeMap<DisplayId, DisplayReads>>,
}

/// What one caller may see.
#[derive(Clone)]
pub struct View {
    privacy: Arc<Privacy>,
    reader: Arc<ScreenReader>,
    watchers: Arc<Watchers>,
    pub token: Arc<Principal>,
    /// The caller, under the name in its header, which need not be its lease's.
    pub caller: Agent,
    pub standing: Standing,
    /// Those of the config, the token and the lease. All of them apply.
    filters: Vec<AppFilter>,
}

impl Privacy {
    pub fn new(
        (device, key): (Arc<dyn Device>, ReadKey),
        control: Arc<Control>,
        config: &Config,
        state: Arc<StateFile>,
        rulebook: Rulebook,
        secrets: Secrets,
    ) -> Arc<Self> {
        let (fields, sign_in_apps) = (SecretFields::default(), config.sign_in_apps.clone());
        Arc::new(Self {
            masking: Arc::new(Masking { key, secrets, fields, rulebook, sign_in_apps, state }),
            device,
            control,
            apps: config.app_filter(),
            limits: ReadLimits::new(config.reads_per_minute.clone()),
            reads: Arc::new(Semaphore::new(MAX_READS)),
            displays: Mutex::default(),
        })
    }

    /// `lease` is the id that the caller gave, if any.
    pub fn view(self: &Arc<Self>, token: Arc<Principal>, caller: Agent, lease: &str) -> View {
        let standing = self.control.standing(&caller, lease);
        let of_token = AppFilter { only: token.only_apps.clone(), deny: token.deny_apps.clone() };
        let filters = [self.apps.clone(), of_token].into_iter().chain(standing.apps.iter().cloned()).collect();
        let (reader, watchers) = self.display(standing.display);
        View { privacy: self.clone(), reader, watchers, token, caller, standing, filters }
    }

    /// Unfiltered, for the gate.
    pub fn reader(&self, display: DisplayId) -> Arc<ScreenReader> {
        self.display(display).0
    }

    fn display(&self, id: DisplayId) -> (Arc<ScreenReader>, Arc<Watchers>) {
        let start = || {
            let reader = ScreenReader::new(self.device.clone().display(id), self.masking.clone());
            (reader.clone(), Watchers::start(reader))
        };
        self.displays.lock().entry(id).or_insert_with(start).clone()
    }
}

impl View {
    /// What the caller may see of something that the device returned.
    pub fn open<T: Redact>(&self, sealed: Sealed<T>) -> Result<T> {
        self.unseal(sealed).redact(self)
    }

    fn unseal<T>(&self, sealed: Sealed<T>) -> T {
        sealed.open(&self.privacy.masking.key)
    }

    pub fn secrets(&self) -> &Secrets {
        &self.privacy.masking.secrets
    }

    /// The same view, kept to one app.
    pub fn only(mut self, package: &str) -> Self {
        self.filters.push(AppFilter { only: vec![package.to_owned()], deny: Vec::new() });
        self
    }

    pub fn denies(&self, package: &str) -> bool {
        denies(&self.filters, package)
    }

    pub fn check_app(&self, package: &str) -> Result<()> {
        if !self.denies(package) {
            return Ok(());
        }
        let hint = "leave it with back or home; if it is your own lease that is kept to other apps, release that";
        Err(Error::new(Reason::AppDenied, format!("{} may be neither read nor driven", one_line(package)), hint)
            .with("package", package))
    }

    /// One denied window, even behind a dialog or in a split screen, withholds the whole screen.
    pub fn check_screen(&self, screen: &Screen) -> Result<()> {
        screen.packages().try_for_each(|package| self.check_app(package))
    }

    /// The screen now.
    pub async fn read_screen(&self) -> Result<Arc<Snapshot>> {
        let snapshot = self.reader.current().await?;
        self.admit(&snapshot).map(|()| snapshot)
    }

    /// Every read of the screen passes here on its way to the caller.
    pub fn admit(&self, snapshot: &Snapshot) -> Result<()> {
        self.check_screen(&snapshot.screen)?;
        self.privacy.limits.count(snapshot.screen.package())?;
        self.reader.scenes.saw(&self.caller, snapshot.unread.is_none().then(|| snapshot.screen.scene()));
        Ok(())
    }

    /// The screen in the form of `uiautomator dump`.
    pub async fn dump(&self) -> Result<String> {
        Ok(phoned_wire::dump::write(self.read_screen().await?.screen.tree(), self.reader.display.abilities().api_level))
    }

    pub fn read_stats(&self) -> GetReadStatsResponse {
        self.reader.stats.report()
    }

    /// To be kept for as long as a command that only reads runs on the phone.
    pub fn reading_slot(&self) -> Result<Option<OwnedSemaphorePermit>> {
        if self.standing.lease.is_some() {
            return Ok(None);
        }
        self.privacy.reads.clone().try_acquire_owned().map(Some).map_err(|_| {
            Error::new(Reason::Overloaded, format!("{MAX_READS} reads are running already"), "try again shortly")
        })
    }
}

fn denies(filters: &[AppFilter], package: &str) -> bool {
    let lists = |packages: &[String]| packages.iter().any(|listed| listed.eq_ignore_ascii_case(package));
    filters.iter().any(|filter| lists(&filter.deny) || !(filter.only.is_empty() || lists(&filter.only)))
}
