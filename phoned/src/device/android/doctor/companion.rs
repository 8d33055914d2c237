//! The companion: its version, and whether it is installed, enabled and alive.

use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::{Finding, Part};
use phoned_proto::{Reason, Result};

use super::{Checkup, FIX, NO_PHONE, RESTART, fail_if, fixable, or_skipped};
use crate::device::android::companion::install;

impl Checkup<'_> {
    async fn installed_version(&self) -> Result<Option<u32>> {
        match (self.service(), &self.adb) {
            (_, Ok(link)) => install::installed_version(link).await,
            (Some(service), _) => Ok(Some(service.welcome.app_version)),
            (None, Err(error)) => Err(error.clone()),
        }
    }

    pub(super) async fn versions(&self, client: &str) -> Finding {
        let (daemon, bundled) = (env!("CARGO_PKG_VERSION"), install::bundled_version());
        if !client.is_empty() && client != daemon {
            let detail = format!("the client is {}, and the daemon {daemon}", one_line(&clipped(client, 40)));
            return Part::Versions.fail(detail, format!("install the same release of both, then {RESTART}"));
        }
        match (self.installed_version().await, &self.companion) {
            (Ok(Some(installed)), _) if installed < bundled => {
                let detail = format!("the companion is version {installed}, and this daemon carries {bundled}");
                match self.adb {
                    Ok(_) => fixable(Part::Versions.fail(detail, FIX)),
                    Err(_) => Part::Versions.fail(detail, format!("connect adb, then {FIX}")),
                }
            }
            (_, Err(error)) if error.reason == Reason::VersionMismatch => {
                Part::Versions.fail(&error.message, &error.hint)
            }
            (Ok(Some(installed)), _) => Part::Versions.ok(format!("phoned {daemon}, companion {installed}")),
            _ => Part::Versions.ok(format!("phoned {daemon}; no companion was found to compare")),
        }
    }

    pub(super) async fn companion(&self) -> [Finding; 3] {
        let (installed, enabled, alive) = (Part::CompanionInstalled, Part::CompanionEnabled, Part::CompanionAlive);
        let link = match (self.service(), &self.adb) {
            (Some(service), _) => {
                let version = format!("version {}", service.welcome.app_version);
                return [installed.ok(version), enabled.ok("its service is on"), alive.ok("it answers")];
            }
            (None, Ok(link)) => link,
            (None, Err(_)) => {
                return [installed.skipped(NO_PHONE), enabled.skipped(NO_PHONE), self.alive_without_adb()];
            }
        };
        let version = match install::installed_version(link).await {
            Ok(Some(version)) => format!("version {version}"),
            Ok(None) => {
                let absent = self.absence(installed, "it is not installed").await;
                return [absent, enabled.skipped("it is not installed"), self.alive_if_claimed()];
            }
            Err(error) => return [installed, enabled, alive].map(|part| part.skipped(&error.message)),
        };
        let is_on = or_skipped(enabled, async {
            Ok(match install::is_enabled(link).await? {
                true => enabled.ok("its service is on"),
                false => self.absence(enabled, "its service is off").await,
            })
        });
        let answers = match &self.companion {
            Err(error) if matches!(error.reason, Reason::CompanionUnavailable | Reason::PhoneUnresponsive) => {
                fixable(alive.fail(&error.message, format!("unlock the phone if it has just restarted; else {FIX}")))
            }
            Err(error) if error.reason == Reason::VersionMismatch => alive.skipped("the versions differ"),
            Err(error) => alive.fail(&error.message, &error.hint),
            Ok(_) => self.alive_if_claimed(),
        };
        [installed.ok(version), is_on.await, answers]
    }

    pub(super) async fn listener(&self) -> Finding {
        let part = Part::NotificationListener;
        let Some(service) = self.service() else { return part.skipped("it needs the companion") };
        or_skipped(part, async {
            Ok(match service.listener_state().await? {
                Ok(()) => part.ok("it is on"),
                Err(false) => part.ok("it is off; `phonectl setup --notifications` lets agents hear and answer them"),
                Err(true) => fixable(part.fail("it is on, but Android has not started it", FIX)),
            })
        })
        .await
    }

    async fn absence(&self, part: Part, state: &str) -> Finding {
        let effect = if self.setting.is_attended { "agents can read but not drive" } else { "reads are slow" };
        let found = |mend: &str| part.graded(fail_if(self.setting.is_attended), format!("{state}, so {effect}"), mend);
        match () {
            () if self.is_barred().await => found("see advanced-protection, below"),
            // It may be the owner who took it away.
            () if self.phone.companion.has_served() => fixable(found("`phonectl --owner doctor --fix`")),
            () => fixable(found(FIX)),
        }
    }

    /// With no companion, another daemon's claim is a file on the phone.
    fn alive_if_claimed(&self) -> Finding {
        match &self.companion {
            Err(error) if error.reason == Reason::PhoneClaimed => {
                Part::CompanionAlive.fail(&error.message, &error.hint)
            }
            _ => Part::CompanionAlive.skipped("it is not enabled"),
        }
    }

    fn alive_without_adb(&self) -> Finding {
        match &self.companion {
            Err(error) if error.reason == Reason::PhoneClaimed => self.alive_if_claimed(),
            Err(error) if error.reason == Reason::VersionMismatch => {
                Part::CompanionAlive.skipped("the versions differ")
            }
            _ if self.setting.dials_companion && self.phone.companion.has_served() => Part::CompanionAlive.fail(
                "it does not answer, and there is no adb to ask why",
                "unlock the phone, and turn phoned off and on under Settings > Accessibility",
            ),
            _ => Part::CompanionAlive.skipped("it is reached through adb"),
        }
    }
}
