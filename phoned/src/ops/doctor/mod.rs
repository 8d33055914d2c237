//! Checks each link from the config to the phone, and mends those that are safe to mend. It sends no input.

mod blocks;
mod companion;
mod links;
mod termux;

use std::sync::Arc;

use phoned_proto::text::one_line;
use phoned_proto::v1::{DiagnoseResponse, Finding, Grade, Part};
use phoned_proto::{Error, Home, Result, build_name};
use phoned_wire::frame::Call;

use super::setup;
use crate::observe::Observer;
use crate::phone::Phone;
use crate::phone::adb::Link;
use crate::phone::companion::{Connection, install};
use crate::phone::packages::Packages;
use crate::store::config::Config;

const FIX: &str = "`phonectl doctor --fix`";
pub const RESTART: &str = "`phonectl stop-daemon`; the next command starts it again";
const NO_ADB: &str = "it needs adb";
const NO_PHONE: &str = "it needs adb or the companion";

/// How and where the daemon was started.
pub struct Setting {
    pub home: Home,
    /// `config.toml` as it was then.
    pub file: Option<Config>,
    pub is_attended: bool,
    pub uses_adb_server: bool,
    pub dials_companion: bool,
    pub serves_local_network: bool,
    pub is_in_termux: bool,
    /// The Android profile that the daemon runs in, if it runs on the phone.
    pub profile: Option<u32>,
}

pub struct Doctor {
    pub setting: Setting,
    observer: Arc<Observer>,
}

/// The links as they answered just now.
struct Exam<'a> {
    setting: &'a Setting,
    phone: &'a Phone,
    adb: Result<Arc<Link>>,
    companion: Result<Option<Arc<Connection>>>,
    /// Or why they are unknown.
    packages: Result<Packages, String>,
}

impl Doctor {
    pub fn new(setting: Setting, observer: Arc<Observer>) -> Arc<Self> {
        Arc::new(Self { setting, observer })
    }

    pub async fn diagnose(&self, client_version: &str) -> DiagnoseResponse {
        let exam = Exam::begin(&self.setting, &self.observer.phone).await;
        let mut findings = vec![self.config(), exam.versions(client_version).await, exam.adb(), exam.shell().await];
        findings.extend(exam.companion().await);
        findings.extend([exam.shell_reader().await, exam.screen().await, exam.battery(), exam.vendor().await]);
        findings.extend([
            exam.advanced_protection().await,
            exam.termux_source(),
            exam.termux_profile(),
            exam.termux_network(),
        ]);
        DiagnoseResponse { findings, daemon: build_name(), phone: exam.describe_phone() }
    }

    /// Diagnoses, mends what is fixable, and diagnoses again.
    pub async fn fix(&self, client_version: &str, is_owner: bool) -> DiagnoseResponse {
        let before = self.diagnose(client_version).await;
        let faults: Vec<_> = before.findings.iter().filter(|found| found.fixable).map(Finding::part).collect();
        if faults.is_empty() {
            return before;
        }
        let phone = &self.observer.phone;
        let set_up = match faults.iter().any(|part| *part != Part::Battery) {
            true => setup::set_up(phone, is_owner).await.map(drop),
            false => Ok(()),
        };
        let exempted = Exam::begin(&self.setting, phone).await.exempt_from_doze().await;
        let mut after = self.diagnose(client_version).await;
        for finding in after.findings.iter_mut().filter(|finding| faults.contains(&finding.part())) {
            finding.fixed = finding.grade() == Grade::Ok;
            let attempt = if finding.part() == Part::Battery { &exempted } else { &set_up };
            if let (Err(error), false) = (attempt, finding.fixed) {
                finding.detail = format!("{}, and it was not mended: {error}", finding.detail);
                finding.mend.clone_from(&error.hint);
            }
        }
        after
    }

    fn config(&self) -> Finding {
        let (home, rules) = (&self.setting.home, self.observer.rulebook.problem());
        match (Config::load(&home.config()), rules) {
            (Err(error), _) => Part::Config.fail(format!("{error}; the daemon would not start again"), error.hint),
            (_, Some(problem)) => Part::Config.fail(problem, "mend that line; docs/rules.md has the format"),
            (Ok(file), None) if Some(&file) != self.setting.file.as_ref() => {
                Part::Config.warn("config.toml has changed since the daemon started", RESTART)
            }
            (Ok(_), None) if !home.config().exists() => {
                Part::Config.ok("there is no config.toml, so the defaults hold")
            }
            (Ok(_), None) => Part::Config.ok("config.toml is valid and in force"),
        }
    }
}

impl<'a> Exam<'a> {
    /// A link that died while idle still looks connected, so each is made to answer.
    async fn begin(setting: &'a Setting, phone: &'a Phone) -> Self {
        let adb = async {
            let link = phone.adb.link().await?;
            link.run("true").await.map(|_| link)
        };
        let companion = async {
            let Some(service) = phone.service().await? else { return Ok(None) };
            match service.ask(Call::Ping {}).await {
                Ok(_) => Ok(Some(service)),
                // Connecting anew tells a dead companion from one that was switched off a moment ago.
                Err(_) => phone.service().await,
            }
        };
        let (adb, companion) = tokio::join!(adb, companion);
        let packages = match (&adb, &companion) {
            (Ok(link), _) => Packages::through_adb(link).await.map_err(|error| error.message),
            (_, Ok(Some(service))) => Packages::through_companion(service).await.map_err(|error| error.message),
            _ => Err(NO_PHONE.to_owned()),
        };
        Self { setting, phone, adb, companion, packages }
    }

    fn service(&self) -> Option<&Connection> {
        self.companion.as_ref().ok()?.as_deref()
    }

    fn api_level(&self) -> u32 {
        let through_adb = self.adb.as_ref().ok().map(|link| link.facts.api_level);
        through_adb.or(self.service().map(|service| service.welcome.api_level)).unwrap_or_default()
    }

    fn describe_phone(&self) -> String {
        let (maker, model, release) = match (&self.adb, self.service().map(|service| &service.welcome)) {
            (Ok(link), _) => (&link.facts.manufacturer, &link.facts.model, &link.facts.android_release),
            (_, Some(welcome)) => (&welcome.manufacturer, &welcome.model, &welcome.android_release),
            _ => return String::new(),
        };
        one_line(&format!("{maker} {model}, Android {release} (API {})", self.api_level()))
    }

    async fn exempt_from_doze(&self) -> Result<()> {
        let link = self.adb.as_ref().map_err(Error::clone)?;
        for package in self.dozing() {
            install::exempt_from_doze(link, package).await?;
        }
        Ok(())
    }
}

fn fail_if(matters: bool) -> Grade {
    if matters { Grade::Fail } else { Grade::Warn }
}

fn fixable(finding: Finding) -> Finding {
    Finding { fixable: true, ..finding }
}

/// A check that was cut short has found nothing.
async fn or_skipped(part: Part, check: impl Future<Output = Result<Finding>>) -> Finding {
    check.await.unwrap_or_else(|error| part.skipped(error.message))
}
