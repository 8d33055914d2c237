//! `uiautomator dump` and `screencap`, answered from the daemon's own reads: fast, masked, and with the banner intact.

use phoned_policy::shell::{Access, Capture, SCRATCH};
use phoned_proto::v1::{FileKind, Overlay};
use phoned_proto::{Error, Reason, Result};

use super::Caller;
use crate::observe::Viewer;
use crate::ops::files::{Files, Located, Writing};
use crate::phone::place::{Place, feed_of};

/// So that reading cannot fill the phone.
const MAX_FILES: usize = 64;
const DUMP_START: &str = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy ";

/// The adb shell starts in the root.
pub async fn locate(files: &Files, viewer: &Viewer, file: &str) -> Result<Located> {
    files.resolve(viewer, &format!("/{}", file.trim_start_matches('/')), Access::Write).await
}

/// Whether writing there is only part of a read: it replaces nothing but an earlier capture.
pub async fn is_free(files: &Files, caller: &Caller, kind: Capture, file: &Located) -> Result<bool> {
    let has_room = {
        let captures = files.captures.lock();
        captures.contains_key(&file.path) || captures.len() < MAX_FILES
    };
    let is_apt = match kind {
        Capture::Dump => file.path.ends_with(".xml") || file.path.starts_with(SCRATCH),
        // It would show in the owner's gallery.
        Capture::Picture => file.path.ends_with(".png") && caller.may_drive.is_ok() && !files.gate.is_paused(),
    };
    Ok(is_apt && has_room && spares_all_else(files, file).await?)
}

/// Whether there is nothing at that path but a capture, in a folder that is there already.
pub async fn spares_all_else(files: &Files, file: &Located) -> Result<bool> {
    let Some(found) = file.describe_if_present().await? else {
        let folder = file.path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        return Ok(Located { path: folder, ..file.clone() }.describe_if_present().await?.is_some());
    };
    if files.captures.lock().get(&file.path) == Some(&found) {
        return Ok(true);
    }
    // One from before a restart.
    Ok(found.kind() == FileKind::File
        && file.open(0, DUMP_START.len() as u64)?.collect().await?.stdout == DUMP_START.as_bytes())
}

/// A line can wait for long between being judged and reaching a file.
pub async fn check_unchanged(files: &Files, free: &[Located]) -> Result<()> {
    for file in free {
        if !spares_all_else(files, file).await? {
            let message = "a file that was to hold a capture has been given other contents meanwhile";
            return Err(Error::new(Reason::Forbidden, message, "run the line again"));
        }
    }
    Ok(())
}

/// What the command prints.
pub async fn take(files: &Files, viewer: &Viewer, kind: Capture, file: Option<&str>) -> Result<Vec<u8>> {
    let (observer, phone) = (&files.observer, &files.observer.phone);
    let (contents, report) = match kind {
        Capture::Picture => (observer.screenshot(viewer, Overlay::Unspecified, 0).await?.png, String::new()),
        Capture::Dump => {
            let snapshot = observer.read_for(viewer).await?;
            let api_level = phone.companion.current().map(|service| service.welcome.api_level);
            let api_level = api_level.or_else(|| phone.adb.current().map(|link| link.facts.api_level));
            let xml = phoned_wire::dump::write(snapshot.screen.tree(), api_level.unwrap_or_default());
            // Android's own spelling, which tools look for.
            (xml.into_bytes(), format!("UI hierchary dumped to: {}\n", file.unwrap_or("/dev/tty")))
        }
    };
    let Some(file) = file else { return Ok([contents, report.into_bytes()].concat()) };
    let file = locate(files, viewer, file).await?;
    file.write(feed_of(contents), Writing::default()).await?;
    let written = file.describe().await?;
    let mut captures = files.captures.lock();
    if captures.contains_key(&file.path) || captures.len() < MAX_FILES {
        captures.insert(file.path, written);
    }
    Ok(report.into_bytes())
}

/// Makes room for new captures.
pub async fn forget_removed(files: &Files, place: &Place) {
    let known: Vec<_> = files.captures.lock().keys().cloned().collect();
    let words = ["ls", "-d"].into_iter().chain(known.iter().map(String::as_str));
    if let (false, Ok(line)) = (known.is_empty(), crate::phone::adb::shell::line(words))
        && let Ok(listed) = place.ask(&format!("{line} 2>/dev/null")).await
    {
        let listed = listed.text();
        files.captures.lock().retain(|path, _| !known.contains(path) || listed.lines().any(|line| line == path));
    }
}
