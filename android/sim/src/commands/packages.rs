//! `pm`. Two apps can be installed and removed: the companion, and one that stands for any other.

use phoned_wire::frame::PACKAGE;

use super::activity::Intent;
use super::{Arguments, api, permissions, users};
use crate::phone::Phone;
use crate::phone::companion::APK_PATH;
use crate::phone::files::MAX_FILE_BYTES;
use crate::phone::hardware::TERMUX_API;
use crate::phone::packages::FOREIGN_ADD_ON;
use crate::shell::{Shell, Status};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const DEX_NAME: &[u8] = b"classes.dex";
const COMPANION_BYTES: usize = include_bytes!("../../../app/companion.apk").len();
const OTHER_APP: &str = "com.example.installed";

pub struct Package {
    pub name: &'static str,
    pub version: u32,
    pub path: String,
}

pub fn installed(phone: &Phone) -> Vec<Package> {
    let built_in = phone.apps.iter().filter(|app| app.spec.package != PACKAGE).map(|app| {
        let name = app.spec.package.as_str();
        Package { name, version: phone.identity.api, path: format!("/system/app/{name}/base.apk") }
    });
    let companion = phone.companion_version().map(|version| Package { name: PACKAGE, version, path: APK_PATH.into() });
    let other = Package { name: OTHER_APP, version: 1, path: format!("/data/app/{OTHER_APP}/base.apk") };
    let add_ons =
        [(TERMUX_API, phone.faults.termux_api_installed), (FOREIGN_ADD_ON, phone.faults.foreign_termux_add_on)]
            .into_iter()
            .filter(|(_, is_installed)| *is_installed)
            .map(|(name, _)| Package { name, version: 1, path: format!("/data/app/{name}/base.apk") });
    built_in.chain(companion).chain(add_ons).chain(phone.has_other_app.then_some(other)).collect()
}

pub async fn run(shell: &Shell, arguments: &[&str]) -> Status {
    let packages = installed(&shell.device.phone());
    let is_installed = |name: &str| packages.iter().any(|package| package.name == name);
    let is_for_current_user = users::is_current(shell, &Arguments::parse(arguments, &["--user"]));
    match arguments {
        ["path", ..] if !is_for_current_user => 1,
        // What is changed for another user does not show here.
        ["grant" | "revoke", ..] if !is_for_current_user => 0,
        ["clear", ..] if !is_for_current_user => shell.say("Success"),
        ["list", "packages", rest @ ..] => list(shell, &packages, &Arguments::parse(rest, &["--user"])),
        ["path", .., name] => match packages.iter().find(|package| package.name == *name) {
            Some(package) => shell.say(format_args!("package:{}", package.path)),
            None => 1,
        },
        [verb @ ("grant" | "revoke"), .., package, permission] => permissions::change(shell, verb, package, permission),
        ["install", rest @ ..] => install(shell, &Arguments::parse(rest, &["-S", "-i", "--user"])).await,
        ["uninstall", ..] if shell.device.phone().faults.uninstall_blocked => {
            refuse(shell, "DELETE_FAILED_USER_RESTRICTED")
        }
        ["uninstall", .., PACKAGE] if is_installed(PACKAGE) => {
            shell.device.update(Phone::uninstall_companion);
            shell.say("Success")
        }
        ["uninstall", .., OTHER_APP] if is_installed(OTHER_APP) => {
            shell.device.phone().has_other_app = false;
            shell.say("Success")
        }
        ["clear", .., name] if is_installed(name) => {
            shell
                .device
                .update(|phone| if *name == PACKAGE { phone.clear_companion() } else { phone.clear_data(name) });
            shell.say("Success")
        }
        ["clear", ..] => shell.fail(1, "Failed"),
        ["uninstall", ..] => refuse(shell, "DELETE_FAILED_INTERNAL_ERROR"),
        ["resolve-activity", rest @ ..] => activities(shell, &Intent::parse(rest), true),
        ["query-activities", rest @ ..] => activities(shell, &Intent::parse(rest), false),
        _ => shell.fail(255, format_args!("Unknown command: {}", arguments.first().unwrap_or(&""))),
    }
}

fn refuse(shell: &Shell, reason: &str) -> Status {
    shell.say(format_args!("Failure [{reason}]"));
    1
}

fn list(shell: &Shell, packages: &[Package], arguments: &Arguments) -> Status {
    if api(shell) >= 33 && !arguments.has("--user") {
        if let Err(status) = users::list_every_user(shell) {
            return status;
        }
    } else if !users::is_current(shell, arguments) {
        return 0;
    }
    let filter = arguments.operands.first().unwrap_or(&"");
    for Package { name, version, path } in packages.iter().filter(|package| package.name.contains(filter)) {
        if !arguments.has(if name.starts_with("com.android.") { "-3" } else { "-s" }) {
            let path = if arguments.has("-f") { format!("{path}=") } else { String::new() };
            let version =
                if arguments.has("--show-versioncode") { format!(" versionCode:{version}") } else { String::new() };
            shell.say(format_args!("package:{path}{name}{version}"));
        }
    }
    0
}

/// A zip file that names a dex file and is no larger than the companion counts as the companion.
/// No signing key is kept, so one build never updates another.
async fn install(shell: &Shell, arguments: &Arguments<'_>) -> Status {
    let apk = match (arguments.value("-S").and_then(|size| size.parse().ok()), arguments.operands.first()) {
        (Some(size), _) => shell.stdin.read(MAX_FILE_BYTES.min(size)).await,
        (None, Some(path)) => match shell.open(path) {
            Ok(apk) => apk.read(MAX_FILE_BYTES).await,
            Err(_) => return shell.fail(255, format_args!("Error: Unable to open file: {path}")),
        },
        (None, None) => return shell.fail(255, "Error: must either specify a package size or an APK file"),
    };
    if shell.device.phone().faults.install_blocked {
        return refuse(shell, "INSTALL_FAILED_USER_RESTRICTED: Install canceled by user");
    }
    if !apk.starts_with(ZIP_MAGIC) {
        return refuse(shell, "INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk");
    }
    if !is_companion_apk(&apk) {
        shell.device.phone().has_other_app = true;
        return shell.say("Success");
    }
    if shell.device.phone().companion_installed() {
        let reason = format!("Existing package {PACKAGE} signatures do not match newer version; ignoring!");
        return refuse(shell, &format!("INSTALL_FAILED_UPDATE_INCOMPATIBLE: {reason}"));
    }
    shell.device.update(Phone::install_companion);
    shell.device.phone().companion.is_in_every_profile = !arguments.has("--user");
    shell.device.phone().companion.has_post_permission = arguments.has("-g");
    shell.say("Success")
}

fn activities(shell: &Shell, intent: &Intent, pick_one: bool) -> Status {
    let verb = if pick_one { "resolve-activity" } else { "query-activities" };
    let icons = match users::profile(shell, verb, &intent.arguments) {
        Ok(profile) => intent.icons(&shell.device.phone(), profile),
        Err(status) => return status,
    };
    let mut components: Vec<_> = match icons {
        Some(icons) => icons.iter().map(|icon| icon.short_component()).collect(),
        None => intent.resolve(&shell.device.phone()).iter().map(|spec| spec.short_component()).collect(),
    };
    if components.is_empty() {
        return shell.say(if pick_one { "No activity found" } else { "No activities found" });
    }
    if pick_one && components.len() > 1 {
        components = vec!["android/com.android.internal.app.ResolverActivity".to_owned()];
    }
    for component in components {
        if !intent.arguments.has("--components") {
            shell.say("priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false");
        }
        shell.say(component);
    }
    0
}

pub fn is_companion_apk(apk: &[u8]) -> bool {
    apk.len() <= COMPANION_BYTES && apk.windows(DEX_NAME.len()).any(|window| window == DEX_NAME)
}
