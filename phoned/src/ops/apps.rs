//! Finds apps by name, starts and stops them, and opens links.

use std::time::Duration;

use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::App;
use phoned_proto::{Error, Reason, Result};

use crate::device::{Device, Input};
use crate::gate::{Done, Driver, Reply, describe_app as describe, describe_link};
use crate::privacy::View;
use crate::screen::Screen;

/// A cold start on a slow phone.
const LAUNCH_PATIENCE: Duration = Duration::from_secs(5);
const MAX_URL_BYTES: usize = 8192;
/// Not every channel can tell an app's name. These are the common ones that their packages do not give away.
const KNOWN_NAMES: [(&str, &str); 14] = [
    ("phone", "dialer"),
    ("messages", "messaging"),
    ("messages", "mms"),
    ("clock", "deskclock"),
    ("gmail", "gm"),
    ("playstore", "vending"),
    ("files", "documentsui"),
    ("files", "myfiles"),
    ("drive", "docs"),
    ("facebook", "katana"),
    ("messenger", "orca"),
    ("signal", "securesms"),
    ("tiktok", "musically"),
    ("x", "twitter"),
];

pub async fn list(device: &dyn Device, view: &View, filter: &str) -> Result<Vec<App>> {
    let filter = filter.trim().to_lowercase();
    let mut apps = view.open(device.apps().await?)?;
    apps.retain(|app| app.label.to_lowercase().contains(&filter) || app.package.to_lowercase().contains(&filter));
    Ok(apps)
}

pub async fn launch(driver: &Driver<'_>, name: &str) -> Result<Reply> {
    let app = driver.view().choose_app(|apps| resolve(apps, name)).await?;
    let before = driver.look_to_leave().await?;
    let mut channel = driver.send(&before, Input::Launch(app.clone())).await?;
    // An app may come up under another's window, such as a permission dialog, so any other app is a reaction.
    let was_in_front = before.screen.package();
    let has_come = |screen: &Screen| screen.package() == app.package || !["", was_in_front].contains(&screen.package());
    let mut settled = driver.settle_on(LAUNCH_PATIENCE, has_come).await;
    // Starting an app twice only brings it to the front.
    if settled.as_ref().is_ok_and(|settled| !has_come(&settled.snapshot.screen))
        && driver.display().find_surer_launch(channel).await?
    {
        channel = driver.send(&*driver.look_to_leave().await?, Input::Launch(app.clone())).await?;
        settled = driver.settle_on(LAUNCH_PATIENCE, has_come).await;
    }
    let summary = match &settled {
        Ok(settled) if settled.snapshot.screen.package() != app.package => {
            format!("started {}, but it is not in front; if it is slow, wait for it", describe(&app))
        }
        _ => format!("launched {}", describe(&app)),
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
            view.check_app(name).map(|()| App { package: name.to_owned(), label: String::new() })?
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
    let done = Done { summary: format!("stopped {}", describe(&app)), channel, ..Done::default() };
    Ok(driver.report(&before, driver.settle(&before).await, done))
}

pub async fn open_link(driver: &Driver<'_>, url: &str, app: &str) -> Result<Reply> {
    let package = match app {
        "" => String::new(),
        name => driver.view().choose_app(|apps| resolve(apps, name)).await?.package,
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
    let has_changed = |screen: &Screen| screen.fingerprint != before.screen.fingerprint;
    let settled = driver.settle_on(LAUNCH_PATIENCE, has_changed).await;
    let link = describe_link(url);
    // It is not sent again, since a link may act and show nothing.
    let summary = match settled.as_ref().is_ok_and(|settled| !has_changed(&settled.snapshot.screen)) {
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

fn squash(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Tries the surest way of naming an app first, and never guesses between two.
fn resolve(apps: &[App], name: &str) -> Result<App> {
    let (name, wanted) = (name.trim(), squash(name));
    let segments = |app: &App| app.package.to_lowercase().split('.').skip(1).map(str::to_owned).collect::<Vec<_>>();
    let is_known_as = |segment: &String| KNOWN_NAMES.contains(&(wanted.as_str(), segment.as_str()));
    let ways: [&dyn Fn(&App) -> bool; 5] = [
        &|app| app.package.eq_ignore_ascii_case(name),
        &|app| squash(&app.label) == wanted,
        &|app| segments(app).last().is_some_and(|last| *last == wanted || is_known_as(last)),
        &|app| app.label.split_whitespace().any(|word| squash(word) == wanted),
        &|app| {
            !["android", "google", "app", "apps"].contains(&wanted.as_str())
                && segments(app).iter().any(|part| *part == wanted || is_known_as(part))
        },
    ];
    let listing = |apps: &[&App]| apps.iter().take(5).map(|app| describe(app)).collect::<Vec<_>>().join(", ");
    let shown = quoted(&clipped(name, 60));
    for is_named in ways.iter().filter(|_| !wanted.is_empty()) {
        let mut named: Vec<_> = apps.iter().filter(|app| is_named(app)).collect();
        named.dedup_by_key(|app| &app.package);
        match named.as_slice() {
            [] => {}
            [only] => return Ok((*only).clone()),
            _ => {
                return Err(Error::new(
                    Reason::AppAmbiguous,
                    format!("{shown} could be {}", listing(&named)),
                    "give the package",
                ));
            }
        }
    }
    let likeness = |app: &App| {
        let names = segments(app).into_iter().chain([squash(&app.label)]);
        names.map(|known| strsim::jaro_winkler(&known, &wanted)).fold(0.0, f64::max)
    };
    let nearest = apps
        .iter()
        .filter(|app| !wanted.is_empty() && likeness(app) > 0.85)
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = nearest.map_or_else(
        || "`phonectl apps` lists what is installed".to_owned(),
        |app| format!("did you mean {}?", describe(app)),
    );
    Err(Error::new(Reason::AppNotFound, format!("there is no app {shown}"), hint))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apps_are_found_as_people_name_them() {
        let apps = [
            ("com.android.settings", ""),
            ("com.google.android.gm", ""),
            ("com.google.android.youtube", ""),
            ("com.google.android.apps.youtube.music", ""),
            ("com.google.android.apps.maps", "Google Maps"),
            ("org.one.notes", "Notes"),
            ("org.two.pad", "Notes"),
        ]
        .map(|(package, label)| App { package: package.into(), label: label.into() });
        let found = |name| resolve(&apps, name).map(|app| app.package).map_err(|error| (error.reason, error.hint));
        assert_eq!(found(" SETTINGS ").unwrap(), "com.android.settings");
        assert_eq!(found("Gmail").unwrap(), "com.google.android.gm");
        assert_eq!(found("YouTube").unwrap(), "com.google.android.youtube");
        assert_eq!(found("maps").unwrap(), "com.google.android.apps.maps");
        assert_eq!(found("org.two.pad").unwrap(), "org.two.pad");
        assert_eq!(found("notes").unwrap_err().0, Reason::AppAmbiguous);
        assert_eq!(found("setings").unwrap_err(), (Reason::AppNotFound, "did you mean com.android.settings?".into()));
        for hostile in ["", "..", "x; reboot", "android"] {
            assert_eq!(found(hostile).unwrap_err().0, Reason::AppNotFound, "{hostile}");
        }
    }

    #[test]
    fn a_link_needs_a_scheme_which_is_put_in_lower_case() {
        assert_eq!(check_link(" HTTPS://Example.org/A?b=$(id) ").unwrap(), "https://Example.org/A?b=$(id)");
        for bad in ["example.org", "", "--es x y", "ht\ntp://a"] {
            assert!(check_link(bad).is_err(), "{bad}");
        }
    }
}
