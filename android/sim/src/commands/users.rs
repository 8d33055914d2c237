//! Which of Android's users a command acts on. The apps and their data are the current user's.

use super::{Arguments, api, exception};
use crate::phone::icons::CLONE_PROFILE;
use crate::phone::packages::{SECURE_FOLDER, WORK_PROFILE};
use crate::shell::{Shell, Status};

pub fn current(shell: &Shell) -> u32 {
    shell.device.phone().faults.current_user
}

/// Whether a `pm` command acts on the current user. Unless it is told, most act on user 0.
pub fn is_current(shell: &Shell, arguments: &Arguments) -> bool {
    let named = arguments.value("--user").unwrap_or("0");
    named == "current" || named.parse() == Ok(current(shell))
}

/// From Android 13, `pm list packages` goes through every user unless one is named. Up to Android 14, one that is
/// closed to the shell ends it before anything is printed.
pub fn list_every_user(shell: &Shell) -> Result<(), Status> {
    let thrown = format!("java.lang.SecurityException: Shell does not have permission to access user {SECURE_FOLDER}");
    let is_closed = shell.device.phone().faults.secure_folder;
    if is_closed && api(shell) <= 34 {
        return Err(exception(shell, "list", thrown));
    } else if is_closed {
        shell.fail(0, format_args!("Error: {thrown}"));
    }
    Ok(())
}

/// The profile that `--user` names, or `None` for the current user. `verb` fails in one that bars debugging.
pub fn profile(shell: &Shell, verb: &str, arguments: &Arguments) -> Result<Option<u32>, Status> {
    let named = arguments.value("--user").and_then(|user| user.parse().ok()).filter(|user| *user != current(shell));
    let bars_adb = shell.device.phone().faults.work_profile_bars_adb;
    match named {
        Some(user) if user == SECURE_FOLDER || user == WORK_PROFILE && bars_adb => {
            let thrown = format!("java.lang.SecurityException: Shell does not have permission to access user {user}");
            Err(exception(shell, verb, thrown))
        }
        _ => Ok(named),
    }
}

/// `cmd user list -v`
pub fn list(shell: &Shell) -> Status {
    let faults = shell.device.phone().faults.clone();
    let users = [
        (true, 0, "Owner", "full.SYSTEM", "ADMIN|FULL|INITIALIZED|PRIMARY|SYSTEM"),
        (faults.current_user != 0, faults.current_user, "Second", "full.SECONDARY", "FULL|INITIALIZED"),
        (faults.more_icons, WORK_PROFILE, "Work profile", "profile.MANAGED", "INITIALIZED|MANAGED_PROFILE|PROFILE"),
        (
            faults.secure_folder,
            SECURE_FOLDER,
            "Secure Folder",
            "profile.MANAGED",
            "INITIALIZED|MANAGED_PROFILE|PROFILE",
        ),
        (faults.more_icons, CLONE_PROFILE, "Clones", "profile.CLONE", "INITIALIZED|PROFILE"),
    ];
    let users: Vec<_> = users.into_iter().filter(|(exists, ..)| *exists).collect();
    shell.say(format_args!("{} users:\n", users.len()));
    for (index, (_, id, name, kind, flags)) in users.into_iter().enumerate() {
        let parent = if kind.starts_with("profile") { " (parentId=0)" } else { "" };
        let current = if id == faults.current_user { " (current)" } else { "" };
        shell.say(format_args!("{index}: id={id}, name={name}, type={kind}, flags={flags}{parent} (running){current}"));
    }
    0
}
