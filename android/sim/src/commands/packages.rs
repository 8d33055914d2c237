//! `pm`. The companion is the only app that can be installed or removed.

use phoned_wire::frame::PACKAGE;

use super::activity::Intent;
use super::{Arguments, read_file};
use crate::phone::Phone;
use crate::phone::companion::APK_PATH;
use crate::shell::{Shell, Status};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub struct Package {
    pub name: &'static str,
    pub version: u32,
    pub path: String,
}

pub fn installed(phone: &Phone) -> Vec<Package> {
    let built_in = phone.apps.iter().map(|app| {
        let name = app.spec.package.as_str();
        Package { name, version: phone.identity.api, path: format!("/system/app/{name}/base.apk") }
    });
    let companion = phone.companion_version().map(|version| Package { name: PACKAGE, version, path: APK_PATH.into() });
    built_in.chain(companion).collect()
}

pub async fn run(shell: &Shell, arguments: &[&str]) -> Status {
    let packages = installed(&shell.device.phone());
    match arguments {
        ["list", "packages", rest @ ..] => list(shell, &packages, &Arguments::parse(rest, &["--user"])),
        ["path", .., name] => match packages.iter().find(|package| package.name == *name) {
            Some(package) => shell.say(format_args!("package:{}", package.path)),
            None => 1,
        },
        ["install", rest @ ..] => install(shell, &Arguments::parse(rest, &["-S", "-i", "--user"])).await,
        ["uninstall", .., PACKAGE] if packages.iter().any(|package| package.name == PACKAGE) => {
            shell.device.update(Phone::uninstall_companion);
            shell.say("Success")
        }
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

/// Any zip file counts as the companion. No signing key is kept, so one build never updates another.
async fn install(shell: &Shell, arguments: &Arguments<'_>) -> Status {
    let apk = match (arguments.value("-S").and_then(|size| size.parse().ok()), arguments.operands.first()) {
        (Some(size), _) => shell.stdin.read(size).await,
        (None, Some(path)) => match read_file(shell, path) {
            Ok(apk) => apk,
            Err(_) => return shell.fail(255, format_args!("Error: Unable to open file: {path}")),
        },
        (None, None) => return shell.fail(255, "Error: must either specify a package size or an APK file"),
    };
    if !apk.starts_with(ZIP_MAGIC) {
        return refuse(shell, "INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk");
    }
    if shell.device.phone().companion_installed() {
        let reason = format!("Existing package {PACKAGE} signatures do not match newer version; ignoring!");
        return refuse(shell, &format!("INSTALL_FAILED_UPDATE_INCOMPATIBLE: {reason}"));
    }
    shell.device.update(Phone::install_companion);
    shell.say("Success")
}

fn activities(shell: &Shell, intent: &Intent, pick_one: bool) -> Status {
    let mut components: Vec<_> =
        intent.resolve(&shell.device.phone()).iter().map(|spec| spec.short_component()).collect();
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
