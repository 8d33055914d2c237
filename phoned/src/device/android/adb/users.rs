//! Android's users. A work profile, a Secure Folder and a second person are each one, and phoned works in the one whose
//! screen is shown: the current user.
//!
//! `settings`, `appops`, `am start`, `cmd notification` and `cmd package query-activities` assume that user. `content`
//! and the rest of `pm` assume user 0 or every user, so they are always told. `pm uninstall` is left to mean every user,
//! since a copy in any profile bars a build with another signature.

use phoned_proto::Result;

use super::{Link, shell, unanswered};

/// A line for `pm`. The user goes right after the verb, since most verbs take it nowhere else.
pub fn pm(verb: &str, arguments: &[&str]) -> Result<String> {
    Ok(format!("pm {verb} --user current {}", shell::line(arguments.iter().copied())?))
}

pub async fn current(link: &Link) -> Result<u32> {
    let output = link.run("am get-current-user").await?;
    let number = output.text().lines().find_map(|line| line.trim().parse().ok());
    number.ok_or_else(|| unanswered("which user is in front", &output))
}

/// A line for `content`, which takes the user only as a number.
pub async fn content_query(link: &Link, uri: &str) -> Result<String> {
    Ok(format!("content query --user {} --uri {}", current(link).await?, shell::quote(uri)?))
}
