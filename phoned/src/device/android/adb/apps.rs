//! Apps through `cmd package` and `am`. Not `monkey`, which releases the owner's rotation lock.

use phoned_proto::text::one_line;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::doctor::TEST_ACTIVITY;

use super::{Link, Output, expiry, shell, unanswered, users};
use crate::device::permit::SendCheck;

const AM_DEADLINE: std::time::Duration = std::time::Duration::from_secs(10);
const LAUNCHER: &str = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER";

/// Each launcher entry, as `PACKAGE/CLASS`.
async fn launcher_components(link: &Link) -> Result<Vec<String>> {
    let output = link.run(&format!("cmd package query-activities --components {LAUNCHER}")).await?;
    if output.code != 0 {
        return Err(unanswered("which apps are installed", &output));
    }
    let text = output.text();
    let is_component = |line: &&str| line.contains('/') && !line.contains(' ');
    Ok(text.lines().map(str::trim).filter(is_component).map(str::to_owned).collect())
}

pub async fn packages(link: &Link) -> Result<Vec<String>> {
    let components = launcher_components(link).await?;
    Ok(components.iter().filter_map(|component| Some(component.split_once('/')?.0.to_owned())).collect())
}

pub async fn is_launcher(link: &Link, package: &str, activity: &str) -> Result<bool> {
    let components = launcher_components(link).await?;
    let mut classes = components.iter().filter_map(|component| component.strip_prefix(package)?.strip_prefix('/'));
    let is_it = |class: &str| class == activity || activity.strip_prefix(package) == Some(class);
    Ok(classes.next().is_some_and(is_it) && classes.next().is_none())
}

/// Where an installed package's APK is.
pub async fn path(link: &Link, package: &str) -> Result<Option<String>> {
    let output = link.run(&users::pm("path", &[package])?).await?;
    let text = output.text();
    match text.lines().find_map(|line| line.trim().strip_prefix("package:")) {
        Some(path) => Ok(Some(path.to_owned())),
        // This is all that `pm` says of an app that is not installed.
        None if output.code == 1 && text.trim().is_empty() => Ok(None),
        None => Err(unanswered(&format!("whether {} is installed", one_line(package)), &output)),
    }
}

/// The line that starts an app as its icon does, so that a running task comes back as it was.
pub async fn launch_line(link: &Link, package: &str) -> Result<String> {
    let components = launcher_components(link).await?;
    let component = components.iter().find(|component| component.split('/').next() == Some(package));
    let component = component.ok_or_else(|| not_found(format!("{} has no launcher icon", one_line(package))))?;
    Ok(format!("am start {LAUNCHER} -n {}", shell::quote(component)?))
}

pub fn link_line(url: &str, package: &str) -> Result<String> {
    let chosen = if package.is_empty() { vec![] } else { vec!["-p", package] };
    shell::line(["am", "start", "-a", "android.intent.action.VIEW", "-d", url].into_iter().chain(chosen))
}

/// The flags are `NEW_TASK` and `CLEAR_TASK`, so that it starts afresh.
pub fn test_screen_line() -> String {
    format!("am start -f 0x10008000 -n {TEST_ACTIVITY}")
}

pub fn stop_line(package: &str) -> Result<String> {
    shell::line(["am", "force-stop", package])
}

pub async fn run_am(link: &Link, check: &SendCheck, line: &str) -> Result<()> {
    expiry::send(link, check, line, AM_DEADLINE, |output| verdict_of_am(&output)).await
}

/// Up to Android 14 a failed `am start` exits 0, so its words decide.
fn verdict_of_am(output: &Output) -> Result<()> {
    let text = output.text();
    // The first line echoes the link, which may have any words in it.
    let mut verdicts = text.lines().filter(|line| !line.starts_with("Starting:"));
    match verdicts.find(|line| line.starts_with("Error") || line.contains("Exception")) {
        Some(line) if line.contains("unable to resolve") || line.starts_with("Error type 3") => {
            Err(not_found("no installed app can open that".to_owned()))
        }
        None if output.code == 0 => Ok(()),
        _ => Err(Error::new(
            Reason::PhoneFailed,
            format!("Android refused: {}", output.excerpt()),
            "open it from the screen instead",
        )),
    }
}

fn not_found(message: String) -> Error {
    Error::new(Reason::AppNotFound, message, "`phonectl apps` lists what is installed")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn captured_failures_of_am_are_failures_though_it_exits_0() {
        let Some(corpus) = phoned_needs::corpus() else { return };
        for name in ["no-such-activity", "unable-to-resolve"] {
            let stdout = std::fs::read(corpus.join(format!("shell/am-start/{name}.txt"))).unwrap();
            assert_eq!(verdict_of_am(&Output { stdout, ..Output::default() }).unwrap_err().reason, Reason::AppNotFound);
        }
    }
}
