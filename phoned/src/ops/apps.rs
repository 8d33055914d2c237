//! Lists, starts and stops apps, and opens links.

use std::time::Duration;

use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::App;
use phoned_proto::{Error, Reason, Result};

use super::app_names::resolve;
use crate::device::{Device, Input};
use crate::gate::{Done, Driver, Reply, describe_app as describe, describe_link};
use crate::privacy::{Change, View};
use crate::screen::Screen;

/// A cold start on a slow phone.
const LAUNCH_PATIENCE: Duration = Duration::from_secs(5);
const MAX_URL_BYTES: usize = 8192;

pub async fn list(device: &dyn Device, view: &View, filter: &str) -> Result<Vec<App>> {
    let filter = filter.trim().to_lowercase();
    let mut apps = view.open(device.apps().await?)?;
    apps.retain(|app| app.label.to_lowercase().contains(&filter) || app.launch_name().to_lowercase().contains(&filter));
    Ok(apps)
}

pub async fn launch(driver: &Driver<'_>, name: &str, fresh: bool) -> Result<Reply> {
    let app = driver.view().choose_app(|apps| resolve(apps, name)).await?;
    let input = || Input::Launch { app: app.clone(), fresh };
    let before = driver.look_to_leave().await?;
    let mut channel = driver.send(&before, input()).await?;
    // An app may come up under another's window, such as a permission dialog, so any other app is a reaction.
    let was_in_front = before.screen.package();
    let has_come = |screen: &Screen| screen.package() == app.package || !["", was_in_front].contains(&screen.package());
    // Another of its icons may be what is in front, and nothing on the screen says which. Nor does it say
    // whether the app has begun again.
    let mut settled = match was_in_front == app.package && (fresh || !app.activity.is_empty()) {
        true => driver.settle(&before).await,
        false => driver.settle_on(LAUNCH_PATIENCE, has_come).await,
    };
    // Starting an app twice only brings it to the front.
    if settled.as_ref().is_ok_and(|settled| !has_come(&settled.snapshot.screen))
        && driver.display().find_surer_launch(channel).await?
    {
        channel = driver.send(&*driver.look_to_leave().await?, input()).await?;
        settled = driver.settle_on(LAUNCH_PATIENCE, has_come).await;
    }
    let summary = match &settled {
        Ok(settled) if settled.snapshot.screen.package() != app.package => {
            format!("started {}, but it is not in front; if it is slow, wait for it", describe(&app))
        }
        _ => format!("launched {}{}", describe(&app), if fresh { " afresh" } else { "" }),
    };
    Ok(driver.report(&before, settled, Done { summary, channel, ..Done::default() }))
}

pub async fn stop(driver: &Driver<'_>, name: &str) -> Result<Reply> {
    let (view, device) = (driver.view(), driver.device());
    let app = match view.choose_app(|apps| resolve(apps, name)).await {
        // An app with no icon can still be stopped by its package.
        Err(error)
            if error.reason != Reason::AppDenied
                && is_package_name(name)
                && view.open(device.has_package(name).await?)? =>
        {
            view.check_app(name).map(|()| App { package: name.to_owned(), ..App::default() })?
        }
        resolved => resolved?,
    };
    if device.is_essential(&app.package) {
        return Err(Error::new(
            Reason::Forbidden,
            format!("stopping {} would cut phoned off from the phone", app.package),
            "leave it running",
        ));
    }
    let before = driver.look_to_leave().await?;
    let channel = driver.send(&before, Input::Stop(app.clone())).await?;
    let summary = match view.standing.is_background() {
        true => format!("closed whatever the background display had of {}", describe(&app)),
        false => format!("stopped {}", describe(&app)),
    };
    let done = Done { summary, channel, ..Done::default() };
    Ok(driver.report(&before, driver.settle(&before).await, done))
}

pub async fn open_link(driver: &Driver<'_>, url: &str, app: &str) -> Result<Reply> {
    let package = match app {
        "" => String::new(),
        name => match driver.view().choose_app(|apps| resolve(apps, name)).await? {
            App { package, profile: None, .. } => package,
            other => {
                let message = format!("{} is in another profile, where no link can be opened", describe(&other));
                return Err(Error::invalid(message, "launch it, and go on from its screen"));
            }
        },
    };
    if let Some(package) = driver.device().app_for_link(url)? {
        driver.view().check_app(package)?;
    }
    let before = driver.look_to_leave().await?;
    // A link can be the very thing that a sign-in waits for.
    if driver.view().check_screen(&before.screen).is_ok() {
        driver.check_checkpoint(&before.screen)?;
    }
    let channel = driver.send(&before, Input::OpenLink { url: url.to_owned(), package }).await?;
    let has_changed = |screen: &Screen| before.has_reaction_in(screen);
    let settled = driver.settle_on(LAUNCH_PATIENCE, has_changed).await;
    let link = describe_link(url);
    // It is not sent again, since a link may act and show nothing.
    let summary = match settled.as_ref().is_ok_and(|settled| before.change_to(&settled.snapshot) != Change::Yes) {
        false => format!("opened {link}"),
        true if driver.display().find_surer_launch(channel).await? => {
            format!("sent {link}, and nothing opened; sent again, it would go a surer way")
        }
        true => format!("sent {link}, and nothing opened; it may be slow, or have been showing already"),
    };
    Ok(driver.report(&before, settled, Done { summary, channel, ..Done::default() }))
}

/// The link as Android needs it: its intent filters match a scheme only in lower case.
pub fn check_link(url: &str) -> Result<String> {
    let url = url.trim();
    let hint = "give a whole link, such as https://example.org";
    if url.len() > MAX_URL_BYTES {
        return Err(Error::invalid(format!("the link is longer than {MAX_URL_BYTES} bytes"), hint));
    }
    let scheme =
        url::Url::parse(url).ok().filter(|_| !url.contains(char::is_control)).map(|parsed| parsed.scheme().to_owned());
    match (scheme, url.split_once(':')) {
        (Some(scheme), Some((_, rest))) => Ok(format!("{scheme}:{rest}")),
        _ => Err(Error::invalid(format!("{} is not a link", quoted(&clipped(url, 100))), hint)),
    }
}

fn is_package_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_needs_a_scheme_which_is_put_in_lower_case() {
        assert_eq!(check_link(" HTTPS://Example.org/A?b=$(id) ").unwrap(), "https://Example.org/A?b=$(id)");
        for bad in ["example.org", "", "--es x y", "ht\ntp://a"] {
            assert!(check_link(bad).is_err(), "{bad}");
        }
    }
}
