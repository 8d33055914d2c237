//! Keeps denied apps out of what a read prints.

use phoned_policy::shell::{Run, Shows};
use phoned_proto::{Error, Reason, Result};

use crate::observe::Viewer;

/// It is denied so that nobody types there, and puts nothing of the owner's in the system's logs.
const TERMUX: &str = "com.termux";

pub fn check(viewer: &Viewer, run: &Run) -> Result<()> {
    run.apps.iter().try_for_each(|package| viewer.check_app(package))?;
    let is_shown = |package: &String| match run.shows {
        Shows::AppsLike(words) => words.iter().any(|word| package.to_lowercase().contains(word)),
        _ => package != TERMUX,
    };
    let is_withheld = |filter: &phoned_proto::v1::AppFilter| {
        let is_listed = matches!(run.shows, Shows::AppsLike(_)) && filter.only.iter().any(is_shown);
        filter.deny.iter().any(is_shown) || !filter.only.is_empty() && !is_listed
    };
    if matches!(run.shows, Shows::AppsLike(_) | Shows::AnyApp) && viewer.filters.iter().any(is_withheld) {
        let message = "that would show the data of an app that is denied to you";
        return Err(Error::new(Reason::AppDenied, message, "read an app that you may use from its own screen"));
    }
    Ok(())
}

/// `dumpsys notification` without the records of denied apps. A record goes on for as long as it is indented, and a
/// text with line breaks in it goes on with no indent at all.
pub fn without_denied(viewer: &Viewer, dump: &[u8]) -> Vec<u8> {
    let (mut kept, mut hiding) = (String::new(), None);
    for line in String::from_utf8_lossy(dump).split_inclusive('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let is_heading = indent == 2 && line.trim_end().ends_with(':');
        if hiding.is_some_and(|hidden| indent > hidden || indent < hidden && !is_heading) {
            continue;
        }
        let package = line.split_once("pkg=").and_then(|(_, rest)| rest.split([' ', ',', ')', '\n', '\r']).next());
        hiding = package.filter(|package| viewer.denies(package)).map(|_| indent);
        if hiding.is_none() {
            kept += line;
        }
    }
    kept.into_bytes()
}

#[cfg(test)]
mod tests {
    use phoned_proto::v1::AppFilter;

    use super::*;
    use crate::control::Agent;

    #[test]
    fn a_denied_record_goes_whole_with_every_line_of_its_text() {
        let filters = vec![AppFilter { deny: vec!["a.bank".into()], ..AppFilter::default() }];
        let viewer = Viewer { agent: Agent { principal: String::new(), name: String::new() }, filters };
        let record = |package: &&str| format!("    NotificationRecord(1: pkg={package} id=1)\n      text=one\ntwo\n");
        let dump =
            |records: &[&str]| format!("  List:\n{}  Snoozed:\n", records.iter().map(record).collect::<String>());
        assert_eq!(
            without_denied(&viewer, dump(&["a.bank", "a.chat", "a.bank"]).as_bytes()),
            dump(&["a.chat"]).as_bytes()
        );
    }
}
