//! Checks each link to the phone, and mends those that are safe to mend. It sends no input.

mod blocks;
mod companion;
mod links;
mod termux;

use std::sync::Arc;

use phoned_proto::text::one_line;
use phoned_proto::v1::{DiagnoseResponse, Finding, Grade, Part};
use phoned_proto::{Error, Result, build_name};
use phoned_wire::frame::Call;

use super::adb::Link;
use super::companion::{Connection, install};
use super::packages::Packages;
use super::{Android, Setting, setup};
use crate::device::{Permit, RESTART, Setup};

const FIX: &str = "`phonectl doctor --fix`";
const NO_ADB: &str = "it needs adb";
const NO_PHONE: &str = "it needs adb or the companion";

/// The links as they answered just now.
struct Checkup<'a> {
    setting: &'a Setting,
    phone: &'a Android,
    adb: Result<Arc<Link>>,
    companion: Result<Option<Arc<Connection>>>,
    /// Or why they are unknown.
    packages: Result<Packages, String>,
}

pub async fn diagnose(phone: &Android, client_version: &str) -> DiagnoseResponse {
    let checkup = Checkup::begin(phone).await;
    let mut findings = vec![checkup.versions(client_version).await, checkup.adb(), checkup.shell().await];
    findings.extend(checkup.companion().await);
    findings.push(checkup.listener().await);
    findings.extend([checkup.shell_reader().await, checkup.screen().await, checkup.battery(), checkup.vendor().await]);
    findings.extend([
        checkup.advanced_protection().await,
        checkup.termux_source(),
        checkup.termux_profile(),
        checkup.termux_network(),
    ]);
    DiagnoseResponse { findings, daemon: build_name(), phone: checkup.describe_phone() }
}

pub async fn mend(phone: &Android, permit: &Permit<Setup>, client_version: &str) -> DiagnoseResponse {
    let before = diagnose(phone, client_version).await;
    let faults: Vec<_> = before.findings.iter().filter(|found| found.fixable).map(Finding::part).collect();
    if faults.is_empty() {
        return before;
    }
    let set_up = match faults.iter().any(|part| *part != Part::Battery) {
        true => setup::set_up(phone, permit).await.map(drop),
        false => Ok(()),
    };
    let exempted = Checkup::begin(phone).await.exempt_from_doze(permit).await;
    let mut after = diagnose(phone, client_version).await;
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

impl<'a> Checkup<'a> {
    /// A link that died while idle still looks connected, so each is made to answer.
    async fn begin(phone: &'a Android) -> Self {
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
        Self { setting: &phone.setting, phone, adb, companion, packages }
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

    async fn exempt_from_doze(&self, permit: &Permit<Setup>) -> Result<()> {
        let link = self.adb.as_ref().map_err(Error::clone)?;
        for package in self.dozing() {
            install::exempt_from_doze(link, permit, package).await?;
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
