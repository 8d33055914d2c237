//! Installs or updates the companion, enables it and connects to it. It is safe to run at any time.

use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::PACKAGE;
use tokio::time::{Instant, sleep};

use super::Android;
use super::adb::Link;
use super::companion::{install, listener};
use crate::device::{Permit, Setup, listener_off};

const OLDEST_API_LEVEL: u32 = 30;
const BIND_PATIENCE: Duration = Duration::from_secs(15);
const BIND_POLL: Duration = Duration::from_millis(200);

/// A line for each step taken.
pub async fn set_up(phone: &Android, permit: &Permit<Setup>) -> Result<Vec<String>> {
    let Setup { is_owner, listens } = permit.change;
    let link = phone.adb_for("setting up the companion").await?;
    if link.facts.api_level < OLDEST_API_LEVEL {
        let message = format!("the companion needs Android 11, and this phone has {}", link.facts.android_release);
        return Err(Error::new(Reason::PhoneFailed, message, "phoned works over adb alone, more slowly"));
    }
    install::check_advanced_protection(&link).await?;
    // Reinstalling would cut off the daemon that has the phone.
    let mut connected = match phone.companion.get().await {
        Err(error) if error.reason == Reason::PhoneClaimed => return Err(error),
        Ok(None) if phone.companion.has_served() && !is_owner => {
            let message = "the companion has been switched off on the phone, and only its owner may undo that";
            return Err(Error::new(Reason::Forbidden, message, "ask the phone's owner to run setup"));
        }
        attempt => attempt.ok().flatten(),
    };

    // An update uninstalls first, and Android then forgets that the owner had turned the listener on.
    let was_listening = listener::is_allowed(&link).await?;
    let mut steps = Vec::new();
    let bundled = install::bundled_version();
    match install::installed_version(&link).await? {
        Some(installed) if installed >= bundled => {
            steps.push(format!("the companion is up to date (version {installed})"))
        }
        installed => {
            // An update switches the service off. Where adb cannot switch it on again, only the owner may ask for that.
            if connected.is_some() && !is_owner {
                install::set_enabled(&link, permit, true).await.map_err(|error| Error {
                    hint: format!("ask the phone's owner to run setup, then {}", error.hint),
                    ..error
                })?;
            }
            phone.reader.reset().await;
            if let Some(old) = connected.take() {
                old.close();
            }
            install::install(&link, permit).await?;
            // At once, since a later step may fail and the next setup would then find it off.
            if was_listening && listens != Some(false) {
                listener::set_allowed(&link, permit, true).await?;
            }
            steps.push(match installed {
                Some(old) => format!("updated the companion from version {old} to {bundled}"),
                None => format!("installed the companion (version {bundled})"),
            });
        }
    }
    // An owner who has switched its notifications off keeps that, unless this is their own doing.
    if (connected.is_none() || is_owner) && !listener::let_post(&link, permit).await? {
        steps.push(
            "it may not post the results of scheduled runs; allow its notifications under Settings > Apps".to_owned(),
        );
    }
    steps.push(match install::exempt_from_doze(&link, permit, PACKAGE).await {
        Ok(()) => "exempted it from battery optimisation".to_owned(),
        // It still works while the screen is on.
        Err(error) if error.reason == Reason::BlockedByPhone => format!("{error}; {}", error.hint),
        Err(error) => return Err(error),
    });
    if connected.is_none() {
        // Android skips a service that it has marked as crashed, until that is taken off the list and put back.
        if install::is_enabled(&link).await? {
            install::set_enabled(&link, permit, false).await?;
        }
        install::set_enabled(&link, permit, true).await?;
        steps.push("enabled its accessibility service, and left the others as they were".to_owned());
        connect(phone).await?;
    }
    steps.push("connected to it".to_owned());
    if listens.is_some() || was_listening {
        steps.push(switch_listener(phone, &link, permit, listens.unwrap_or(true)).await?);
    }
    Ok(steps)
}

async fn switch_listener(phone: &Android, link: &Link, permit: &Permit<Setup>, is_wanted: bool) -> Result<String> {
    let is_bound = async || Ok::<_, Error>(phone.listener().await?.listener_state().await?.is_ok());
    if !is_wanted || !is_bound().await? {
        // Android does not bind one that it has on its list already, as after a crash.
        if listener::is_allowed(link).await? {
            listener::set_allowed(link, permit, false).await?;
        }
        if !is_wanted {
            return Ok("its notification listener is off".to_owned());
        }
        listener::set_allowed(link, permit, true).await?;
    }
    let deadline = Instant::now() + BIND_PATIENCE;
    while !is_bound().await? {
        if Instant::now() >= deadline {
            return Err(Error { hint: "restart the phone".to_owned(), ..listener_off(true) });
        }
        sleep(BIND_POLL).await;
    }
    Ok("its notification listener is on".to_owned())
}

async fn connect(phone: &Android) -> Result<()> {
    let deadline = Instant::now() + BIND_PATIENCE;
    loop {
        match phone.companion.get().await {
            Ok(Some(_)) => return Ok(()),
            Ok(None) => {
                return Err(Error::new(
                    Reason::BlockedByPhone,
                    "Android took the companion off its list of services again",
                    "turn on phoned under Settings > Accessibility; if it is greyed out, a work policy or a restricted setting bars it",
                ));
            }
            Err(error) if error.reason == Reason::CompanionUnavailable && Instant::now() < deadline => {
                sleep(BIND_POLL).await
            }
            Err(error) => return Err(error),
        }
    }
}
