//! What is known of the companion, Termux and its add-ons as installed apps.

use std::collections::BTreeMap;

use phoned_proto::Result;
use phoned_wire::doctor::{PackageFacts, TERMUX, TERMUX_ADD_ONS};
use phoned_wire::frame::{Call, Outcome, PACKAGE};

use super::adb::{Link, unanswered, users};
use super::companion::{self, Connection};

pub struct Packages {
    pub installed: Vec<PackageFacts>,
    /// `None` without adb: the companion sees only its own profile.
    pub profiles: Option<Profiles>,
}

pub struct Profiles {
    /// Android binds accessibility services in this one alone.
    pub current: u32,
    pub by_package: BTreeMap<String, Vec<u32>>,
}

impl Packages {
    pub fn get(&self, package: &str) -> Option<&PackageFacts> {
        self.installed.iter().find(|facts| facts.package == package)
    }

    pub async fn through_companion(service: &Connection) -> Result<Self> {
        match service.ask(Call::DescribePackages {}).await? {
            Outcome::Packages { packages } => Ok(Self { installed: packages, profiles: None }),
            _ => Err(companion::unexpected()),
        }
    }

    pub async fn through_adb(link: &Link) -> Result<Self> {
        let exemptions = dump(link, "deviceidle whitelist").await?;
        let (mut installed, mut by_package) = (Vec::new(), BTreeMap::new());
        for package in [PACKAGE, TERMUX].into_iter().chain(TERMUX_ADD_ONS) {
            let record = dump(link, &format!("package {package}")).await?;
            if let Some((facts, profiles)) = parse(package, &record, &exemptions) {
                installed.push(facts);
                by_package.insert(package.to_owned(), profiles);
            }
        }
        Ok(Self { installed, profiles: Some(Profiles { current: users::current(link).await?, by_package }) })
    }
}

pub async fn is_in_any_profile(link: &Link, package: &str) -> Result<bool> {
    Ok(parse(package, &dump(link, &format!("package {package}")).await?, "").is_some())
}

/// `dumpsys` exits 0 when a service is missing, is too slow or refuses.
async fn dump(link: &Link, arguments: &str) -> Result<String> {
    let output = link.run(&format!("dumpsys {arguments}")).await?;
    let text = output.text();
    let has_failed = ["Can't find service", "DUMP TIMEOUT", "Permission Denial"].iter().any(|sign| text.contains(sign));
    if output.code != 0 || has_failed { Err(unanswered("what is installed", &output)) } else { Ok(text) }
}

/// The package's facts, and the profiles that it is installed in. `None` if there are none.
fn parse(package: &str, dump: &str, exemptions: &str) -> Option<(PackageFacts, Vec<u32>)> {
    let (_, record) = dump.split_once(&format!("Package [{package}]"))?;
    let value = |key: &str, end: char| record.split_once(key).and_then(|(_, rest)| rest.split([end, '\n']).next());
    let profile = |line: &str| {
        let (user, state) = line.trim().strip_prefix("User ")?.split_once(':')?;
        user.parse().ok().filter(|_| state.contains(" installed=true"))
    };
    let profiles: Vec<u32> = record.lines().filter_map(profile).collect();
    // The entries named `system-excidle` are exempt from everything but Doze.
    let is_exempt = |line: &str| ["user", "system"].iter().any(|by| line.starts_with(&format!("{by},{package},")));
    let facts = PackageFacts {
        package: package.to_owned(),
        target_api: value("targetSdk=", ' ').and_then(|level| level.trim().parse().ok()).unwrap_or_default(),
        signer: value("signatures:[", ']').unwrap_or_default().to_owned(),
        battery_exempt: exemptions.lines().any(is_exempt),
        // An app that shares its user id has its permissions listed after its own record.
        local_network: record.contains("android.permission.ACCESS_LOCAL_NETWORK: granted=true"),
    };
    (!profiles.is_empty()).then_some((facts, profiles))
}

#[cfg(test)]
mod tests {
    use super::*;

    const DUMP: &str = "Packages:\n  Package [com.termux] (1f2e):\n    versionCode=1002 minSdk=24 targetSdk=37\n    \
        signatures=PackageSignatures{6bb5f39 version:3, signatures:[7c3fcce], past signatures:[1a2b]}\n    \
        User 0: ceDataInode=0 installed=false hidden=false\n    User 10: ceDataInode=4 installed=true hidden=false\n\
        Shared users:\n    User 10:\n      android.permission.ACCESS_LOCAL_NETWORK: granted=true, flags=[ USER_SET ]\n";

    #[test]
    fn a_record_is_read_and_only_a_full_exemption_of_that_package_counts() {
        let (facts, profiles) = parse(TERMUX, DUMP, "system-excidle,com.termux,1\nuser,com.termux.api,1\n").unwrap();
        assert_eq!((facts.target_api, facts.signer.as_str(), profiles), (37, "7c3fcce", vec![10]));
        assert!(facts.local_network && !facts.battery_exempt);
        assert!(parse(TERMUX, DUMP, "user,com.termux,10200\n").unwrap().0.battery_exempt);
        assert!(parse(TERMUX, &DUMP.replace("installed=true", "installed=false"), "").is_none());
    }
}
