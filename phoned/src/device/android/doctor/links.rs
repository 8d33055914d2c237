//! adb, its shell, and the screen.

use phoned_proto::Reason;
use phoned_proto::v1::{Finding, Part};

use super::{Checkup, NO_ADB, NO_PHONE, or_skipped};
use crate::device::Upkeep;
use crate::device::android::HIDES_VIEWS_FROM;
use crate::device::android::companion::Code;
use crate::device::android::display::check_no_service_is_on;

const FREE_THE_SLOT: &str = "stop Appium or any other user of UiAutomation, and wait 30 s; \
    `phonectl shell -- ps -A | grep app_process` finds them";
const SCRATCH: &str = "/data/local/tmp";

impl Checkup<'_> {
    pub(super) fn adb(&self) -> Finding {
        let error = match &self.adb {
            Ok(link) if link.is_direct() => return Part::Adb.ok("authorised, straight to adbd"),
            Ok(_) => return Part::Adb.ok("authorised, through the adb server"),
            Err(error) => error,
        };
        let mend = match error.reason {
            Reason::NoPhone if self.setting.uses_adb_server => {
                "`phonectl setup`, which starts the adb server and waits for the phone"
            }
            _ => &error.hint,
        };
        // After a reboot that is how things stand until the owner turns adb on again.
        if self.service().is_some() && error.reason != Reason::PhoneUnauthorized {
            Part::Adb.warn(format!("{error}; the companion works alone, with no shell, files or extra keys"), mend)
        } else {
            Part::Adb.fail(&error.message, mend)
        }
    }

    pub(super) async fn shell(&self) -> Finding {
        let Ok(link) = &self.adb else { return Part::Shell.skipped(NO_ADB) };
        let check = async {
            let id = link.run("id -u").await?;
            let user = match id.text().trim() {
                "2000" => "the shell user",
                "0" => "root",
                _ => {
                    return Ok(Part::Shell.fail(
                        format!("commands do not run as the shell user (2000): `id -u` says {}", id.excerpt()),
                        "connect to the phone's own adbd, and not to a relay or an app that stands in for it",
                    ));
                }
            };
            Ok(match link.run(&format!("test -w {SCRATCH}")).await?.code {
                0 => Part::Shell.ok(format!("it runs as {user}, and may write to {SCRATCH}")),
                _ => Part::Shell.fail(
                    format!("it may not write to {SCRATCH}, where the companion is installed from"),
                    format!(
                        "restart the phone; `phonectl shell -- ls -ld {SCRATCH}` should then name shell as its owner"
                    ),
                ),
            })
        };
        or_skipped(Part::Shell, check).await
    }

    pub(super) async fn shell_reader(&self) -> Finding {
        let Ok(link) = &self.adb else { return Part::ShellReader.skipped(NO_ADB) };
        match &self.companion {
            Ok(Some(_)) => {}
            Ok(None) if matches!(check_no_service_is_on(link).await, Ok(Err(_))) => {
                return match self.phone.reader.get(link, Code::Pushed(&Upkeep(()))).await {
                    Some(_) => Part::ShellReader.ok("it runs, so reads leave the other accessibility services on"),
                    None => Part::ShellReader.fail("it does not start, so the screen cannot be read", FREE_THE_SLOT),
                };
            }
            _ => return Part::ShellReader.skipped("it is not used while the companion does not answer"),
        }
        if link.facts.api_level < HIDES_VIEWS_FROM {
            return Part::ShellReader.skipped("it is not needed before Android 14");
        }
        match self.phone.reader.get(link, Code::Installed).await {
            Some(_) => Part::ShellReader.ok("it runs, so views marked sensitive are seen"),
            None => Part::ShellReader.warn("it does not start, so views marked sensitive stay hidden", FREE_THE_SLOT),
        }
    }

    pub(super) async fn screen(&self) -> Finding {
        if self.adb.is_err() && self.service().is_none() {
            return Part::Screen.skipped(NO_PHONE);
        }
        let check = async {
            let tree = self.phone.surroundings().await?;
            let state = if tree.screen_off { "it is off" } else { "it is locked" };
            Ok(match tree {
                _ if tree.secure_lock => Part::Screen.fail(format!("{state}, and needs its owner"), "unlock the phone"),
                _ if tree.screen_off || tree.locked => {
                    Part::Screen.fail(state, "`phonectl press wake`, or unlock the phone")
                }
                _ => Part::Screen.ok("on and unlocked"),
            })
        };
        or_skipped(Part::Screen, check).await
    }
}
