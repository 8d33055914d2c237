//! What Android and the phone's maker put in the way.

use phoned_proto::Reason;
use phoned_proto::v1::{Finding, Part};
use phoned_wire::doctor::TERMUX;
use phoned_wire::frame::PACKAGE;

use super::{Checkup, FIX, NO_ADB, NO_PHONE, fail_if, fixable, or_skipped};
use crate::device::android::companion::install;
use crate::device::android::launch::{ALLOW_BACKGROUND_LAUNCHES, is_xiaomi};

/// On this API level Doze cuts even loopback.
const DOZE_CUTS_LOOPBACK: u32 = 30;
/// Xiaomi's own number for the operation.
const XIAOMI_BACKGROUND_LAUNCH: u32 = 10021;
const ADVANCED_PROTECTION_FROM: u32 = 36;

impl Checkup<'_> {
    /// The installed apps that have to keep running, and whether each is exempt.
    fn exemptions(&self) -> Vec<(&'static str, bool)> {
        let needed = [PACKAGE].into_iter().chain(self.setting.is_in_termux.then_some(TERMUX));
        needed.filter_map(|name| Some((name, self.packages.as_ref().ok()?.get(name)?.battery_exempt))).collect()
    }

    pub(super) fn dozing(&self) -> Vec<&'static str> {
        self.exemptions().into_iter().filter(|(_, is_exempt)| !is_exempt).map(|(name, _)| name).collect()
    }

    pub(super) fn battery(&self) -> Finding {
        let (all, dozing): (Vec<_>, _) = (self.exemptions().into_iter().map(|(name, _)| name).collect(), self.dozing());
        match &self.packages {
            Err(why) => return Part::Battery.skipped(why),
            Ok(_) if all.is_empty() => return Part::Battery.skipped("the companion is not installed"),
            Ok(_) if dozing.is_empty() => return Part::Battery.ok(format!("exempt: {}", all.join(", "))),
            Ok(_) => {}
        }
        let grade = fail_if(self.api_level() == DOZE_CUTS_LOOPBACK);
        let detail = format!("not exempt, so Android may cut off or stop: {}", dozing.join(", "));
        match self.adb {
            Ok(_) => fixable(Part::Battery.graded(grade, detail, FIX)),
            Err(_) => Part::Battery.graded(grade, detail, "in Settings > Apps, set its battery use to Unrestricted"),
        }
    }

    pub(super) async fn vendor(&self) -> Finding {
        let drops_launches = |detail| Part::Vendor.warn(detail, ALLOW_BACKGROUND_LAUNCHES);
        let Ok(link) = &self.adb else {
            return match self.service().is_some_and(|service| is_xiaomi(&service.welcome.manufacturer)) {
                true => drops_launches(
                    "without adb, apps open only if the companion has a permission, which cannot be checked",
                ),
                false => Part::Vendor.skipped(NO_ADB),
            };
        };
        let check = async {
            // Deleting a setting that does not exist takes the permission to write, and changes nothing.
            let written = link.run("settings delete secure phoned_doctor").await?;
            // Trying an input would need the lease. Xiaomi keeps its switch for it here.
            let input_switch = link.run("getprop persist.security.adbinput").await?.text();
            let blocked = [
                (written.code != 0 || written.text().contains("Exception"), "change settings"),
                (input_switch.trim() == "0", "inject input"),
            ];
            let blocked: Vec<_> =
                blocked.into_iter().filter_map(|(is_blocked, what)| is_blocked.then_some(what)).collect();
            let lacks_launches = self.service().is_some()
                && is_xiaomi(&link.facts.manufacturer)
                && !link
                    .run(&format!("appops get {PACKAGE} {XIAOMI_BACKGROUND_LAUNCH}"))
                    .await?
                    .text()
                    .contains(": allow");
            Ok(match blocked.is_empty() {
                true if lacks_launches => drops_launches("the companion may not open apps, so launching needs adb"),
                true => Part::Vendor.ok("adb may change settings, and no switch bars its input"),
                false => Part::Vendor.fail(
                    format!("the phone's maker does not let adb {}", blocked.join(" or ")),
                    format!("in Developer options turn on {}", install::vendor_option(link)),
                ),
            })
        };
        or_skipped(Part::Vendor, check).await
    }

    pub(super) async fn is_barred(&self) -> bool {
        let Ok(link) = &self.adb else { return false };
        install::check_advanced_protection(link).await.is_err_and(|error| error.reason == Reason::BlockedByPhone)
    }

    pub(super) async fn advanced_protection(&self) -> Finding {
        let part = Part::AdvancedProtection;
        let link = match (&self.adb, self.api_level()) {
            (_, 0) => return part.skipped(NO_PHONE),
            (_, ..ADVANCED_PROTECTION_FROM) => return part.skipped("it came with Android 16"),
            (Err(_), _) => return part.skipped(NO_ADB),
            (Ok(link), _) => link,
        };
        let check = async {
            match install::check_advanced_protection(link).await {
                Err(barred) if barred.reason == Reason::BlockedByPhone => {
                    let mend = "phoned never changes it. The owner may, under Settings > Security & privacy; \
                        or `phoned --unattended` works over adb alone, with no banner and no Pause button";
                    return Ok(part.graded(fail_if(self.setting.is_attended), barred.message, mend));
                }
                checked => checked?,
            }
            let mode = link.run("cmd advanced_protection is-protection-enabled").await?;
            Ok(match mode.text().trim() {
                "false" => part.ok("it is off"),
                "true" => part.warn(
                    "it is on. It allows the companion, and may cut USB while the phone is locked",
                    "phoned never changes it; unlock the phone before plugging it in, or use Wi-Fi",
                ),
                _ => part.skipped(format!("the phone does not say: {}", mode.excerpt())),
            })
        };
        or_skipped(part, check).await
    }
}
