//! Who signed each app, what it targets, and which profile it is in.

use phoned_wire::doctor::{PackageFacts, TERMUX, TERMUX_ADD_ONS};
use phoned_wire::frame::PACKAGE;

use super::Phone;

pub const FOREIGN_ADD_ON: &str = "com.termux.boot";
pub const WORK_PROFILE: u32 = 10;
/// Samsung's, which the shell may not look into.
pub const SECURE_FOLDER: u32 = 150;

impl Phone {
    pub fn package_facts(&self, package: &str) -> PackageFacts {
        let (target_api, signer) = match package {
            TERMUX if self.faults.termux_from_play => (37, "9a1c44e0"),
            FOREIGN_ADD_ON if self.faults.foreign_termux_add_on => (28, "db86cf3c"),
            _ if package.starts_with(TERMUX) => (28, "7c3fcce"),
            _ => (36, "51ed3f60"),
        };
        PackageFacts {
            package: package.to_owned(),
            target_api,
            signer: signer.to_owned(),
            battery_exempt: self.battery_exempt.contains(package),
            local_network: false,
        }
    }

    pub fn profile_of(&self, package: &str) -> u32 {
        let is_moved = package.starts_with(TERMUX) && self.faults.termux_in_work_profile
            || TERMUX_ADD_ONS.contains(&package) && self.faults.add_ons_in_work_profile;
        if is_moved { WORK_PROFILE } else { self.faults.current_user }
    }

    /// What the companion can see of itself and of Termux.
    pub fn describe_packages(&self) -> Vec<PackageFacts> {
        let installed = crate::commands::packages::installed(self);
        let names = [PACKAGE, TERMUX].into_iter().chain(TERMUX_ADD_ONS);
        names
            .filter(|name| {
                self.profile_of(name) == self.faults.current_user
                    && installed.iter().any(|package| package.name == *name)
            })
            .map(|name| self.package_facts(name))
            .collect()
    }
}
