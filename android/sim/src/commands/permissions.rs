//! `pm grant` and `pm revoke`, for the two apps that ask for permissions.

use phoned_wire::frame::PACKAGE;

use super::exception;
use crate::phone::Phone;
use crate::phone::hardware::TERMUX_API;
use crate::phone::notifications::POST_PERMISSION;
use crate::shell::{Shell, Status};

pub fn change(shell: &Shell, verb: &str, package: &str, permission: &str) -> Status {
    let changed = shell.device.update(|phone| set(phone, package, permission, verb == "grant"));
    changed.map_or_else(|thrown| exception(shell, verb, thrown), |()| 0)
}

fn set(phone: &mut Phone, package: &str, permission: &str, is_granted: bool) -> Result<(), String> {
    let is_installed =
        package == TERMUX_API && phone.faults.termux_api_installed || package == PACKAGE && phone.companion_installed();
    if !is_installed {
        return Err(format!("java.lang.IllegalArgumentException: Unknown package: {package}"));
    } else if permission == POST_PERMISSION && !phone.knows_post_permission() {
        return Err(format!("java.lang.IllegalArgumentException: Unknown permission: {permission}"));
    }
    match (package, is_granted) {
        (TERMUX_API, true) => phone.hardware.granted.push(permission.to_owned()),
        (TERMUX_API, false) => phone.hardware.granted.retain(|granted| granted != permission),
        _ if permission != POST_PERMISSION => {
            return Err(format!(
                "java.lang.SecurityException: Package {package} has not requested permission {permission}"
            ));
        }
        (_, true) => phone.companion.has_post_permission = true,
        (_, false) => phone.revoke_post_permission(),
    }
    Ok(())
}
