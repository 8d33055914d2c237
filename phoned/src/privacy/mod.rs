//! All that leaves the phone passes through a [`View`]: which apps a caller may see and when, with secrets masked, and
//! with the owner told.
//!
//! Invariant: this module has the only key to what the device returns. The gate alone also reads screens directly, since
//! it must judge those that the caller may not see, and what it reports of them goes through the caller's view.

mod attribution;
mod black;
mod fields;
mod files;
mod history;
mod limits;
mod motion;
mod notifications;
mod picture;
mod pixels;
mod reader;
mod redact;
mod scenes;
mod screen;
mod screenshot;
mod secret_views;
mod shell;
mod sign_in;
mod stats;
mod stream;
mod tiles;
mod wait;
mod watch;

use std::collections::BTreeMap;
use std::sync::Arc;

use attribution::RecentSources;
use fields::SecretFields;
pub use files::Located;
use limits::ReadLimits;
pub use motion::Change;
use notifications::Hub;
pub use notifications::{Found, Matcher};
use parking_lot::Mutex;
use phoned_policy::{Rule, Rules};
use phoned_proto::text::one_line;
use phoned_proto::v1::AppFilter;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame;
pub use pixels::Pixels;
pub use reader::{REST, ScreenReader, Snapshot};
pub use redact::Redact;
pub use scenes::Seen;
pub use stream::MaskedOutput;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
pub use wait::{GRACE, Settled};
use watch::Watchers;

use crate::device::{Device, DisplayId, ReadKey, Sealed, reaches_owner};
use crate::owner::{Control, OverlayKeeper, Standing};
use crate::store::config::DENIED_BY_DEFAULT;
use crate::store::{
    Agent, LiveConfig, MAX_READING_COMMANDS, Permissions, Principal, Rulebook, Secrets, StateFile, Taken,
};

/// One that is scaled or drawn on takes over 20 MB meanwhile.
const MAX_SCREENSHOTS: usize = 1;

/// What a screen is read with, on any display.
pub struct Masking {
    key: ReadKey,
    pub secrets: Arc<Secrets>,
    pub fields: SecretFields,
    pub rulebook: Rulebook,
    pub config: LiveConfig,
    state: Arc<StateFile>,
    /// The displays draw on one series, so that a ref from one never names a control on the other.
    next_ref: Mutex<u32>,
}

type DisplayReads = (Arc<ScreenReader>, Arc<Watchers>);

pub struct Privacy {
    pub masking: Arc<Masking>,
    device: Arc<dyn Device>,
    control: Arc<Control>,
    overlay: Arc<OverlayKeeper>,
    /// Those that the leases were last held to.
    applied: Mutex<Arc<Permissions>>,
    limits: ReadLimits,
    /// These two are for all but the owner.
    commands: Arc<Semaphore>,
    screenshots: Arc<Semaphore>,
    recent_sources: RecentSources,
    notifications: Hub,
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
    /// Those of the token and the lease. All of them apply, and so do the config's as it is now.
    filters: Vec<AppFilter>,
}

/// To be kept for as long as a command that only reads runs on the phone.
pub type ReadingSlot = Option<(Taken, Option<OwnedSemaphorePermit>)>;

impl Privacy {
    pub fn new(
        (device, key): (Arc<dyn Device>, ReadKey),
        (control, overlay): (Arc<Control>, Arc<OverlayKeeper>),
        config: LiveConfig,
        state: Arc<StateFile>,
        rulebook: Rulebook,
        secrets: Arc<Secrets>,
    ) -> Arc<Self> {
        let (fields, limits, recent_sources, displays) = Default::default();
        Arc::new(Self {
            applied: Mutex::new(config.permissions()),
            masking: Arc::new(Masking {
                key,
                secrets,
                fields,
                rulebook,
                config,
                next_ref: state.next_ref().into(),
                state,
            }),
            notifications: Hub::new(),
            device,
            control,
            overlay,
            limits,
            commands: Arc::new(Semaphore::new(MAX_READING_COMMANDS)),
            screenshots: Arc::new(Semaphore::new(MAX_SCREENSHOTS)),
            recent_sources,
            displays,
        })
    }

    /// What the config allows now. An edit reaches the leases that are in force before this returns.
    pub fn permissions(&self) -> Arc<Permissions> {
        let mut applied = self.applied.lock();
        let now = self.masking.config.refresh();
        if !Arc::ptr_eq(&applied, &now) {
            self.control.reconfigure(&now);
            *applied = now.clone();
        }
        now
    }

    /// `lease` is the id that the caller gave, if any.
    pub fn view(self: &Arc<Self>, token: Arc<Principal>, caller: Agent, lease: &str, wants_background: bool) -> View {
        self.permissions();
        let standing = self.control.standing(&caller, lease, wants_background);
        let of_token = AppFilter { only: token.only_apps.clone(), deny: token.deny_apps.clone() };
        let of_schedule = token.schedule.as_ref().map(|terms| AppFilter { only: terms.apps.clone(), deny: Vec::new() });
        let filters = [of_token].into_iter().chain(of_schedule).chain(standing.apps.iter().cloned()).collect();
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
            (reader.clone(), Watchers::start(reader, self.control.clone(), self.overlay.clone()))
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

    pub fn rules(&self) -> Arc<Rules> {
        self.privacy.masking.rulebook.current()
    }

    /// The same view, kept to one app.
    pub fn only(mut self, package: &str) -> Self {
        self.filters.push(AppFilter { only: vec![package.to_owned()], deny: Vec::new() });
        self
    }

    pub fn permissions(&self) -> Arc<Permissions> {
        self.privacy.masking.config.permissions()
    }

    /// Whether the owner has granted `rule` in advance.
    pub fn is_granted(&self, rule: Rule) -> bool {
        self.token.grants(rule) || self.permissions().granted.contains(&rule)
    }

    fn any_filter(&self, holds: impl Fn(&AppFilter) -> bool) -> bool {
        self.filters.iter().chain(&self.permissions().apps).any(holds)
    }

    pub fn denies(&self, package: &str) -> bool {
        let lists = |packages: &[String]| packages.iter().any(|listed| listed.eq_ignore_ascii_case(package));
        self.any_filter(|filter| lists(&filter.deny) || !(filter.only.is_empty() || lists(&filter.only)))
    }

    /// The companion's own have the results of every token's schedules, and so may tell of any app.
    fn denies_notifications_of(&self, package: &str) -> bool {
        self.denies(package) || package == frame::PACKAGE && self.is_kept_from_apps()
    }

    /// Termux does not count: it is denied so that nobody types there, and not for what it shows elsewhere.
    fn is_kept_from_apps(&self) -> bool {
        self.any_filter(|filter| !filter.only.is_empty() || filter.deny.iter().any(|app| app != DENIED_BY_DEFAULT))
    }

    pub fn check_app(&self, package: &str) -> Result<()> {
        if !self.denies(package) {
            return Ok(());
        }
        let hint = match package {
            DENIED_BY_DEFAULT => {
                "leave it with back or home; it is the owner's own shell, and closed unless they open it"
            }
            _ => "leave it with back or home; if it is your own lease that is kept to other apps, release that",
        };
        Err(Error::new(Reason::AppDenied, format!("{} may be neither read nor driven", one_line(package)), hint)
            .with("package", package))
    }

    /// Refuses `what` to an agent in the background. It completes "... would reach the owner's screen".
    pub fn check_not_background(&self, what: &str) -> Result<()> {
        if self.standing.is_background() { Err(reaches_owner(what)) } else { Ok(()) }
    }

    pub fn reading_slot(&self) -> Result<ReadingSlot> {
        if self.standing.lease.is_some() {
            return Ok(None);
        }
        let crowded = |_| {
            let message = format!("{MAX_READING_COMMANDS} reads are running already");
            Error::new(Reason::Overloaded, message, "try again shortly")
        };
        let shared =
            (!self.token.is_owner()).then(|| self.privacy.commands.clone().try_acquire_owned().map_err(crowded));
        let shared = shared.transpose()?;
        Ok(Some((self.token.allowance.commands.take(1)?, shared)))
    }
}
