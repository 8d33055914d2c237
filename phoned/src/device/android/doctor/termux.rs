//! Termux. Its faults fail only a daemon that runs there.

use phoned_proto::v1::{Finding, Part};
use phoned_wire::doctor::{PackageFacts, TERMUX, TERMUX_ADD_ONS};

use super::{Checkup, fail_if};
use crate::device::android::packages::Packages;

/// From this API level the local network needs a permission, and loopback stops at a profile's edge.
const GUARDS_NETWORKS_FROM: u32 = 37;

impl Checkup<'_> {
    fn with_termux(&self, part: Part, check: impl FnOnce(&Packages, &PackageFacts) -> Finding) -> Finding {
        match self.packages.as_ref().map(|packages| (packages, packages.get(TERMUX))) {
            Err(why) => part.skipped(why),
            Ok((packages, Some(termux))) => check(packages, termux),
            Ok((Packages { profiles: None, .. }, None)) => part.skipped("the companion sees no Termux"),
            Ok((_, None)) => part.skipped("Termux is not installed"),
        }
    }

    pub(super) fn termux_source(&self) -> Finding {
        let part = Part::TermuxSource;
        self.with_termux(part, |packages, termux| {
            let add_ons: Vec<_> = TERMUX_ADD_ONS.iter().filter_map(|name| packages.get(name)).collect();
            let foreign = add_ons.iter().filter(|add_on| add_on.signer != termux.signer);
            let foreign: Vec<_> = foreign.map(|add_on| add_on.package.as_str()).collect();
            match () {
                () if add_ons.is_empty() => part.skipped("Termux has no add-ons"),
                () if add_ons.iter().chain([&termux]).any(|app| app.signer.is_empty()) => {
                    part.skipped("the phone does not say who signed them")
                }
                () if foreign.is_empty() => part.ok("Termux and its add-ons have one signer"),
                () => part.graded(
                    fail_if(self.setting.is_in_termux),
                    format!("from another source than Termux, and so cut off from it: {}", foreign.join(", ")),
                    // Not adb itself: in Termux that would start a server that every app can use.
                    format!(
                        "`phonectl shell pm uninstall {}`, then install it from where Termux came from",
                        foreign.join("; phonectl shell pm uninstall ")
                    ),
                ),
            }
        })
    }

    pub(super) fn termux_profile(&self) -> Finding {
        let (part, is_in_termux) = (Part::TermuxProfile, self.setting.is_in_termux);
        let apart = |detail: &str| {
            part.graded(
                fail_if(is_in_termux && self.api_level() >= GUARDS_NETWORKS_FROM),
                format!("{detail}; from Android 17 it cannot reach the companion from there without adb"),
                "install and use Termux in the phone's main profile, not in a work profile or a private space",
            )
        };
        if is_in_termux
            && self.packages.as_ref().is_ok_and(|seen| seen.profiles.is_none() && seen.get(TERMUX).is_none())
        {
            return apart("Termux is not in the companion's profile");
        }
        self.with_termux(part, |packages, _| {
            let Some(profiles) = &packages.profiles else { return part.ok("Termux is in the companion's profile") };
            // Termux may be in both, and then what counts is the one that runs the daemon.
            let own = self.setting.profile.map(|own| vec![own]);
            match own.as_ref().or(profiles.by_package.get(TERMUX)).map_or(&[][..], Vec::as_slice) {
                places @ [other, ..] if !places.contains(&profiles.current) => {
                    apart(&format!("Termux is in profile {other}, and the companion in {}", profiles.current))
                }
                _ => {
                    let is_elsewhere = |add_on: &&str| {
                        profiles.by_package.get(*add_on).is_some_and(|places| !places.contains(&profiles.current))
                    };
                    match TERMUX_ADD_ONS.into_iter().find(is_elsewhere) {
                        None => part.ok("Termux is in the companion's profile"),
                        Some(add_on) => part.graded(
                            fail_if(is_in_termux),
                            format!("{add_on} is in another profile than Termux, and so cut off from it"),
                            "install it in the phone's main profile",
                        ),
                    }
                }
            }
        })
    }

    pub(super) fn termux_network(&self) -> Finding {
        let part = Part::TermuxNetwork;
        self.with_termux(part, |_, termux| {
            if self.api_level().min(termux.target_api) < GUARDS_NETWORKS_FROM || termux.local_network {
                return part.ok("this build of Termux may reach the local network");
            }
            part.graded(
                fail_if(self.setting.is_in_termux && self.setting.serves_local_network),
                "this Termux cannot reach the local network, like Google Play's on Android 17; loopback and Tailscale work",
                "allow it Nearby devices if Settings offers that; else use Termux from F-Droid or GitHub, or Tailscale",
            )
        })
    }
}
