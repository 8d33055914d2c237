//! Takes the companion and the daemon's files off the phone. It is safe to run again.

use std::sync::atomic::Ordering;

use phoned_policy::shell::SCRATCH;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::PACKAGE;

use super::adb::Link;
use super::companion::{install, listener};
use super::{Android, packages};
use crate::device::{Permit, Setup};

/// Adds a line to `steps` for each that is done.
pub async fn run(phone: &Android, permit: &Permit<Setup>, steps: &mut Vec<String>) -> Result<()> {
    let link = phone.adb_for("removing the companion").await?;
    // Another daemon's agents would lose their banner. Any other fault of the companion is no reason to keep it.
    if let Some(claimed) = phone.service().await.err().filter(|error| error.reason == Reason::PhoneClaimed) {
        return Err(claimed);
    }
    if packages::is_in_any_profile(&link, PACKAGE).await? {
        remove_companion(phone, &link, permit, steps).await?;
    } else {
        steps.push("the companion is not installed".to_owned());
    }
    phone.companion.forget();
    phone.keeps_claim.store(false, Ordering::Relaxed);
    remove_files(&link, permit).await?;
    steps.push(format!("removed the daemon's files from {SCRATCH}"));
    Ok(())
}

async fn remove_companion(phone: &Android, link: &Link, permit: &Permit<Setup>, steps: &mut Vec<String>) -> Result<()> {
    // The reader runs as the shell user, so it would outlive the app.
    phone.reader.reset().await;
    // Where the maker bars these, Android does them itself when the app goes.
    if install::is_enabled(link).await? && install::set_enabled(link, permit, false).await.is_ok() {
        steps.push("switched off the companion's accessibility service, and left the others as they were".to_owned());
    }
    if listener::is_allowed(link).await? && listener::set_allowed(link, permit, false).await.is_ok() {
        steps.push("switched off its notification listener".to_owned());
    }
    if link.run(&format!("dumpsys deviceidle whitelist -{PACKAGE}")).await?.text().contains("Removed") {
        steps.push("ended its exemption from battery optimisation".to_owned());
    }
    install::uninstall(link, permit).await?;
    steps.push("uninstalled the companion".to_owned());
    Ok(())
}

/// All but adbd's proof. Setup did not make that, and a daemon on the phone would never trust adb again without it.
async fn remove_files(link: &Link, _: &Permit<Setup>) -> Result<()> {
    let own = "-maxdepth 1 -type f -name 'phoned*' ! -name 'phoned.proof-*'";
    let output = link.run(&format!("find {SCRATCH} {own} -exec rm -f {{}} +")).await?;
    if output.code == 0 {
        return Ok(());
    }
    let message = format!("the daemon's files in {SCRATCH} were not all removed: {}", output.excerpt());
    Err(Error::new(Reason::PhoneFailed, message, "restart the phone, and run this again"))
}
