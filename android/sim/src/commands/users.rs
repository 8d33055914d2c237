//! Which of Android's users a command acts on. The apps and their data are the current user's.

use super::{Arguments, api, exception};
use crate::phone::packages::SECURE_FOLDER;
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
