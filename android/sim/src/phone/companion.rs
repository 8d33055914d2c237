//! The companion app's life on the phone: installed, enabled, bound, and serving a daemon.

use phoned_wire::background::FROM_COMPANION;
use phoned_wire::frame::{PACKAGE, SERVICE};

use super::Phone;
use super::catalog::SETTINGS;
use super::log::Via;
use super::notifications::Unsent;

pub const TALKBACK: &str = "com.google.android.marvin.talkback/com.google.android.marvin.talkback.TalkBackService";
pub const APK_PATH: &str = "/data/app/~~c2ltcGhvbmU==/app.phoned.companion-cGhvbmVk==/base.apk";
const APP_VERSION: &str = include_str!("../../../app/version");
const ENABLED_SERVICES: &str = "enabled_accessibility_services";
const API_WITH_ADVANCED_PROTECTION: u32 = 37;

#[derive(Default)]
pub struct Companion {
    /// Present while it is installed.
    pub token: Option<String>,
    /// The daemon that is being served.
    pub client: Option<Client>,
    /// Who holds Android's one UiAutomation.
    pub automation: Option<Automation>,
    /// The app that the test screen covers.
    under_test_screen: String,
    pub awaits_first_unlock: bool,
    /// It was installed with no user named, and so into every profile.
    pub is_in_every_profile: bool,
    pub has_post_permission: bool,
}

pub struct Client {
    /// Tells this connection from a later one of the same daemon.
    pub connection: u64,
    pub daemon_id: String,
    pub daemon_name: String,
    /// Present once it follows notifications.
    pub unsent: Option<Unsent>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Automation {
    /// `uiautomator dump`, which unbinds every service while it runs.
    Dump,
    Reader,
}

pub fn built_version() -> u32 {
    APP_VERSION.trim().parse().unwrap_or(1)
}

pub fn random_hex() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

impl Phone {
    pub fn companion_installed(&self) -> bool {
        self.companion.token.is_some()
    }

    /// The `versionCode`, if it is installed.
    pub fn companion_version(&self) -> Option<u32> {
        self.companion_installed().then(|| self.faults.companion_version.unwrap_or_else(built_version))
    }

    pub fn companion_knows_displays(&self) -> bool {
        self.companion_version().is_some_and(|version| version >= FROM_COMPANION)
    }

    pub fn companion_enabled(&self) -> bool {
        self.companion_installed() && self.enabled_services().into_iter().any(is_companion)
    }

    pub fn companion_bound(&self) -> bool {
        self.companion_enabled()
            && !self.faults.companion_crashed
            && !self.companion.awaits_first_unlock
            && self.companion.automation != Some(Automation::Dump)
    }

    pub fn bars_non_tool_services(&self) -> bool {
        self.faults.advanced_protection && self.identity.api >= API_WITH_ADVANCED_PROTECTION
    }

    pub fn install_companion(&mut self) {
        self.companion.token = Some(random_hex());
    }

    pub fn enable_companion(&mut self) {
        let list = [self.enabled_services(), vec![SERVICE]].concat().join(":");
        self.set_enabled_services(&[&list]);
    }

    /// The faults that describe the installed copy go with it.
    pub fn uninstall_companion(&mut self) {
        self.disable_companion();
        self.companion.token = None;
        self.battery_exempt.remove(PACKAGE);
        self.controls.erase();
        self.reset_notification_access();
        (self.faults.companion_version, self.faults.companion_protocol) = (None, None);
    }

    /// Its token, Pause, outbox and grants go; like a force-stop, this disables the service.
    pub fn clear_companion(&mut self) {
        self.disable_companion();
        self.controls.erase();
        self.reset_notification_access();
        self.install_companion();
    }

    pub fn open_test_screen(&mut self, via: Via) {
        self.close_test_screen();
        self.log.launch(PACKAGE, None, via);
        self.companion.under_test_screen = self.app().spec.package.clone();
        self.switch_to(PACKAGE);
        let screen = self.app_mut();
        screen.stop();
        screen.state = screen.spec.state.clone();
    }

    pub fn close_test_screen(&mut self) {
        if self.app().spec.package == PACKAGE {
            self.switch_to(&self.companion.under_test_screen.clone());
        }
    }

    pub(super) fn stop_companion_if(&mut self, package: &str) {
        if package == PACKAGE {
            self.disable_companion();
        }
    }

    pub(super) fn disable_companion(&mut self) {
        let others: Vec<_> = self.enabled_services().into_iter().filter(|service| !is_companion(service)).collect();
        let list = others.join(":");
        self.set_enabled_services(&[&list]);
    }

    pub fn enabled_services(&self) -> Vec<&str> {
        let list = self.settings.get("secure").and_then(|secure| secure.get(ENABLED_SERVICES));
        list.into_iter().flat_map(|list| list.split(':')).filter(|service| service.contains('/')).collect()
    }

    pub fn set_enabled_services(&mut self, services: &[&str]) {
        self.set_secure(ENABLED_SERVICES, services.join(":"));
    }

    pub(super) fn set_secure(&mut self, name: &str, value: String) {
        self.settings.entry("secure".into()).or_default().insert(name.into(), value);
    }

    /// What Android's accessibility manager does after any change.
    pub(super) fn reconcile_services(&mut self) {
        if self.bars_non_tool_services() && self.companion_enabled() {
            self.disable_companion();
        }
        self.faults.companion_crashed &= self.companion_enabled();
        if !self.companion_bound() {
            self.companion.client = None;
        }
        let (installed, enabled) = (self.companion_installed(), self.companion_enabled());
        self.apps[SETTINGS].set("phoned_installed", installed);
        self.apps[SETTINGS].set("use_phoned", enabled);
        self.set_secure("accessibility_enabled", u8::from(!self.enabled_services().is_empty()).to_string());
    }
}

/// Android also accepts the class relative to its package.
pub fn is_companion(service: &str) -> bool {
    service == SERVICE || service.replacen("/.", &format!("/{PACKAGE}."), 1) == SERVICE
}
