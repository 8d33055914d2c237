//! The companion's place on the phone, over adb: its package, its entry in the list of services, and its token.

use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{PACKAGE, SERVICE, TOKEN_URI};

use crate::device::android::adb::{Link, shell, unanswered, users};
use crate::device::android::launch::is_xiaomi;
use crate::device::android::leftovers::scratch_path;
use crate::device::{Output, Permit, Setup};

pub(super) const APK: &[u8] = include_bytes!("../../../../../android/app/companion.apk");
const VERSION: &str = include_str!("../../../../../android/app/version");
const SETTING: &str = "secure enabled_accessibility_services";
const INSTALL_DEADLINE: Duration = Duration::from_secs(120);

/// The version code of the APK that this daemon carries.
pub fn bundled_version() -> u32 {
    VERSION.trim().parse().unwrap_or_default()
}

pub async fn installed_version(link: &Link) -> Result<Option<u32>> {
    let output = link.run(&users::pm("list packages", &["--show-versioncode", PACKAGE])?).await?;
    let (text, prefix) = (output.text(), format!("package:{PACKAGE} versionCode:"));
    // For a user who is closed to the shell, newer versions print the exception and exit 0.
    if output.code != 0 || text.contains("Exception") {
        return Err(unanswered("whether the companion is installed", &output));
    }
    Ok(text.lines().find_map(|line| line.strip_prefix(&prefix)?.split_whitespace().next()?.parse().ok()))
}

/// Each build is signed with a key of its own, so an old copy must go. It keeps nothing that the daemon does not give
/// it again. It goes only once the signature is all that the phone objects to, or the owner might be left with none.
pub async fn install(link: &Link, permit: &Permit<Setup>) -> Result<()> {
    let path = scratch_path("apk");
    link.upload(APK, &path).await?;
    let line = users::pm("install", &[&path])?;
    let installing = async {
        let output = link.run_for(&line, INSTALL_DEADLINE).await?;
        if !output.text().contains("INSTALL_FAILED_UPDATE_INCOMPATIBLE") {
            return Ok(output);
        }
        uninstall(link, permit).await?;
        link.run_for(&line, INSTALL_DEADLINE).await
    };
    let output = installing.await;
    link.run(&format!("rm -f {path}")).await?;
    let output = output?;
    let said = output.text();
    if said.lines().any(|line| line.trim() == "Success") {
        Ok(())
    } else if said.contains("USER_RESTRICTED") {
        let hint = "in Developer options turn on \"Install via USB\", and accept the prompt on the phone";
        Err(Error::new(Reason::BlockedByPhone, "the phone does not let adb install apps", hint))
    } else {
        let message = format!("the companion was not installed: {}", output.excerpt());
        Err(Error::new(Reason::PhoneFailed, message, "look for a prompt on the phone, then run `phonectl setup` again"))
    }
}

/// From every user and profile.
pub async fn uninstall(link: &Link, _: &Permit<Setup>) -> Result<()> {
    let output = link.run_for(&format!("pm uninstall {PACKAGE}"), INSTALL_DEADLINE).await?;
    if output.code == 0 {
        return Ok(());
    }
    let message = format!("the companion is still installed, since Android refused: {}", output.excerpt());
    Err(Error::new(Reason::BlockedByPhone, message, "uninstall phoned under Settings > Apps, then run this again"))
}

pub async fn enabled_services(link: &Link) -> Result<Vec<String>> {
    let output = link.run(&format!("settings get {SETTING}")).await?;
    let text = output.text();
    // Taking a failure for an empty list would let a dump unbind the companion, or a write drop the owner's services.
    if output.code != 0 || text.trim().contains(char::is_whitespace) {
        return Err(unanswered("which accessibility services are on", &output));
    }
    Ok(text.trim().split(':').filter(|service| !matches!(*service, "" | "null")).map(str::to_owned).collect())
}

/// Settings writes the class in full or, when it is in the app's package, from the dot.
fn is_ours(service: &str) -> bool {
    service.split('/').next() == Some(PACKAGE)
}

pub async fn is_enabled(link: &Link) -> Result<bool> {
    Ok(enabled_services(link).await?.iter().any(|service| is_ours(service)))
}

/// The setting is the whole list, so the owner's other services are written back with it.
pub async fn set_enabled(link: &Link, _: &Permit<Setup>, enabled: bool) -> Result<()> {
    if enabled && link.facts.api_level >= 33 {
        // Where this is refused, so is the write below, which explains it.
        link.run(&format!("appops set {PACKAGE} ACCESS_RESTRICTED_SETTINGS allow")).await?;
    }
    let mut services = enabled_services(link).await?;
    services.retain(|service| !is_ours(service));
    services.extend(enabled.then(|| SERVICE.to_owned()));
    let output = link.run(&format!("settings put {SETTING} {}", shell::quote(&services.join(":"))?)).await?;
    if output.code == 0 && !output.text().contains("Exception") { Ok(()) } else { Err(vendor_block(link, &output)) }
}

/// The developer option with which this phone's maker lifts its block on adb.
pub fn vendor_option(link: &Link) -> String {
    const XIAOMI: &str = "\"USB debugging (Security settings)\" and reboot (Xiaomi, Poco)";
    const OPPO: &str = "\"Disable permission monitoring\" (Oppo, realme, OnePlus)";
    match link.facts.manufacturer.to_lowercase().as_str() {
        maker if is_xiaomi(maker) => XIAOMI.to_owned(),
        "oppo" | "realme" | "oneplus" => OPPO.to_owned(),
        _ => format!("{XIAOMI}, or {OPPO}"),
    }
}

fn vendor_block(link: &Link, output: &Output) -> Error {
    let option = vendor_option(link);
    Error::new(
        Reason::BlockedByPhone,
        format!("the phone's maker does not let adb enable the companion: {}", output.excerpt()),
        format!("turn on phoned under Settings > Accessibility by hand; or in Developer options turn on {option}"),
    )
}

/// From Android 17, Advanced Protection can bar every service that is not a disability aid.
pub async fn check_advanced_protection(link: &Link) -> Result<()> {
    if link.facts.api_level < 37 {
        return Ok(());
    }
    let users = link.run("dumpsys user").await?.text();
    let effective = users.split("Effective restrictions:").skip(1);
    let mut restrictions =
        effective.flat_map(|rest| rest.lines().skip(1).map(str::trim).take_while(|line| !line.contains(':')));
    if restrictions.any(|line| line == "no_non_tool_accessibility_service") {
        return Err(Error::new(
            Reason::BlockedByPhone,
            "Advanced Protection is on, and allows only disability aids as accessibility services",
            "that is the owner's choice, and phoned leaves it; without the companion it works over adb alone",
        ));
    }
    Ok(())
}

/// On Android 11, Doze cuts an app's network, loopback included. Later, some makers stop an app that is not exempt.
pub async fn exempt_from_doze(link: &Link, _: &Permit<Setup>, package: &str) -> Result<()> {
    let output = link.run(&shell::line(["dumpsys", "deviceidle", "whitelist", &format!("+{package}")])?).await?;
    // `dumpsys` exits 0 whatever happens.
    if output.text().contains("Added: ") {
        return Ok(());
    }
    let message = format!("{package} is not exempt from battery optimisation: {}", output.excerpt());
    Err(Error::new(Reason::BlockedByPhone, message, "in Settings > Apps, set its battery use to Unrestricted"))
}

/// `None` if the provider does not answer, as before the first unlock.
pub(super) async fn fetch_token(link: &Link) -> Result<Option<String>> {
    let text = link.run(&users::content_query(link, TOKEN_URI).await?).await?.text();
    Ok(text.lines().find_map(|line| line.trim().strip_prefix("Row: 0 token=")).map(str::to_owned))
}
