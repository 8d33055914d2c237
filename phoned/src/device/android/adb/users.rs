//! Android's users. A work profile, a Secure Folder and a second person are each one, and phoned works in the one whose
//! screen is shown: the current user. Of its profiles it knows only the apps.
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

/// The current user's profiles that are running: a work profile, or one for clones. Android hides a private space
/// from all but the launcher, and so it is left out here.
pub async fn profiles(link: &Link) -> Result<Vec<u32>> {
    Ok(parse_profiles(&link.run("cmd user list -v").await?.text()))
}

/// Older versions name neither a user's type nor its parent, which is then user 0.
fn parse_profiles(text: &str) -> Vec<u32> {
    let number_after = |text: &str, key: &str| -> Option<u32> {
        text.split_once(key)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    // A user's name comes before its flags, and may be any text.
    let users = text.lines().filter_map(|line| {
        let (head, tail) = line.rsplit_once(", flags=")?;
        (!head.ends_with("type=profile.PRIVATE")).then_some((number_after(head, " id=")?, tail))
    });
    let current = users.clone().find(|(_, tail)| tail.contains("(current)")).map(|(id, _)| id);
    let is_wanted = |tail: &str| {
        tail.contains("PROFILE") && tail.contains("(running)") && number_after(tail, "parentId=").or(Some(0)) == current
    };
    users.filter(|(_, tail)| is_wanted(tail)).map(|(id, _)| id).collect()
}

/// A line for `content`, which takes the user only as a number.
pub async fn content_query(link: &Link, uri: &str) -> Result<String> {
    Ok(format!("content query --user {} --uri {}", current(link).await?, shell::quote(uri)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_current_users_running_profiles_count_and_no_private_space() {
        let listed = "6 users:\n\n\
            0: id=0, name=Owner, type=full.SYSTEM, flags=ADMIN|FULL|INITIALIZED|PRIMARY|SYSTEM (running)OWNER\n\
            1: id=10, name=Work, type=profile.MANAGED, flags=MANAGED_PROFILE|PROFILE (parentId=0) (running) (profile-owner)\n\
            2: id=11, name=Private, type=profile.PRIVATE, flags=INITIALIZED|PROFILE (parentId=0) (running)\n\
            3: id=12, name=Paused, type=profile.CLONE, flags=PROFILE|QUIET_MODE (parentId=0)\n\
            4: id=13, name=a, flags=PROFILE (current), type=full.SECONDARY, flags=FULL (running)GUEST\n\
            5: id=999, name=Clones, flags=INITIALIZED|PROFILE (running)\n";
        assert_eq!(parse_profiles(&listed.replace("OWNER", " (current)")), [10, 999]);
        assert_eq!(parse_profiles(&listed.replace("GUEST", " (current)")), [0; 0]);
    }
}
