//! `dumpsys`: the lines that tools look for, laid out as on a phone.

use phoned_wire::doctor::PackageFacts;
use phoned_wire::frame::{PACKAGE, SERVICE};
use phoned_wire::{Rect, Window, WindowKind};

use super::{notifications, packages};
use crate::phone::catalog::KEYBOARD;
use crate::phone::companion::{Automation, is_companion};
use crate::phone::notifications::POST_PERMISSION;
use crate::phone::packages::{SECURE_FOLDER, WORK_PROFILE};
use crate::phone::{BATTERY_PERCENT, Phone};
use crate::shell::{Shell, Status};

pub fn run(shell: &Shell, arguments: &[&str]) -> Status {
    match arguments {
        [name, ..] if super::is_missing(shell, name) => {
            return shell.fail(0, format_args!("Can't find service: {name}"));
        }
        ["deviceidle", rest @ ..] => return deviceidle(shell, rest),
        ["battery", rest @ ..] => return battery(shell, rest),
        _ => {}
    }
    let report = report(&shell.device.phone(), arguments);
    match report {
        Some(report) => shell.say(report),
        None => shell.fail(0, format_args!("Can't find service: {}", arguments.first().unwrap_or(&""))),
    }
}

fn report(phone: &Phone, arguments: &[&str]) -> Option<String> {
    Some(match arguments {
        ["window", "windows", ..] => windows(phone),
        ["window", "displays", ..] => displays(phone),
        ["window", ..] => format!("{}\n\n{}", displays(phone), windows(phone)),
        ["power", ..] => {
            let wakefulness = if phone.screen_on { "Awake" } else { "Asleep" };
            format!(
                "POWER MANAGER (dumpsys power)\n\nPower Manager State:\n  mWakefulness={wakefulness}\n  mWakefulnessChanging=false"
            )
        }
        ["input_method", ..] => {
            format!(
                "Current Input Method Manager state:\n  mInputShown={}",
                phone.screen.scene.tree.keyboard().is_some()
            )
        }
        ["accessibility", ..] => accessibility(phone),
        ["user", ..] => {
            let restriction = if phone.bars_non_tool_services() { "no_non_tool_accessibility_service" } else { "none" };
            format!(
                "Current user: 0\n\nUsers:\n  UserInfo{{0:Owner:4c13}} serialNo=0 isPrimary=true\n    Restrictions:\n      none\n    \
                 Effective restrictions:\n      {restriction}\n    Account name: null"
            )
        }
        ["notification", rest @ ..] => notifications::dump(phone, !rest.contains(&"--noredact")),
        ["package", name] => match packages::installed(phone).iter().find(|package| package.name == *name) {
            Some(installed) => package(phone, installed),
            None => format!("Unable to find package: {name}"),
        },
        [service, ..] => super::hardware::dump(service)?.to_owned(),
        [] => return None,
    })
}

fn package(phone: &Phone, packages::Package { name, version, .. }: &packages::Package) -> String {
    let PackageFacts { target_api, signer, .. } = phone.package_facts(name);
    let has_work_profile = phone.faults.termux_in_work_profile || phone.faults.add_ons_in_work_profile;
    let others = [has_work_profile.then_some(WORK_PROFILE), phone.faults.secure_folder.then_some(SECURE_FOLDER)];
    let is_everywhere = *name == PACKAGE && phone.companion.is_in_every_profile;
    let users: String = [phone.faults.current_user]
        .into_iter()
        .chain(others.into_iter().flatten())
        .map(|user| {
            let is_installed = is_everywhere || user == phone.profile_of(name);
            let mut lines = format!("\n    User {user}: ceDataInode=0 installed={is_installed} hidden=false");
            if *name == PACKAGE && is_installed && phone.knows_post_permission() {
                let granted = phone.companion.has_post_permission && user == phone.faults.current_user;
                lines +=
                    &format!("\n      runtime permissions:\n        {POST_PERMISSION}: granted={granted}, flags=[ ]");
            }
            lines
        })
        .collect();
    format!(
        "Packages:\n  Package [{name}] (5e1f0a2):\n    versionCode={version} minSdk=30 targetSdk={target_api}\n    \
         versionName={version}\n    \
         signatures=PackageSignatures{{6bb5f39 version:2, signatures:[{signer}], past signatures:[]}}{users}"
    )
}

/// Of the values that can be set, only the level is kept.
pub fn battery(shell: &Shell, arguments: &[&str]) -> Status {
    let level = match arguments {
        ["set", .., "level", level] => match level.parse() {
            Ok(level @ 0..=100) => level,
            _ => return shell.fail(255, format_args!("Bad value: {level}")),
        },
        ["set", _, _] | ["unplug"] => return 0,
        ["reset"] => BATTERY_PERCENT,
        _ => {
            let level = shell.device.phone().battery;
            return shell.say(format_args!(
                "Current Battery Service state:\n  AC powered: false\n  USB powered: true\n  Wireless powered: false\n  \
                 status: 2\n  health: 2\n  present: true\n  level: {level}\n  scale: 100\n  voltage: 4100\n  \
                 temperature: 265\n  technology: Li-ion"
            ));
        }
    };
    shell.device.update(|phone| phone.battery = level);
    0
}

/// The phone never dozes, so an exemption is only kept.
pub fn deviceidle(shell: &Shell, arguments: &[&str]) -> Status {
    if arguments == ["whitelist"] {
        let exempt = shell.device.phone().battery_exempt.clone();
        shell.say("system-excidle,com.android.providers.calendar,10071\nsystem,com.android.shell,2000");
        return exempt.iter().fold(0, |_, name| shell.say(format_args!("user,{name},10200")));
    }
    let ["whitelist", change] = arguments else { return shell.fail(255, "Unknown command") };
    let name = change.trim_start_matches(['+', '-']);
    let known = packages::installed(&shell.device.phone()).iter().any(|package| package.name == name);
    let outcome = match known {
        false => "Unknown package",
        true if change.starts_with('-') => {
            shell.device.phone().battery_exempt.remove(name);
            "Removed"
        }
        true => {
            shell.device.phone().battery_exempt.insert(name.to_owned());
            "Added"
        }
    };
    shell.say(format_args!("{outcome}: {name}"))
}

fn window_name(phone: &Phone, window: &Window) -> String {
    let app = phone.apps.iter().find(|app| app.spec.package == window.package);
    match window.kind {
        WindowKind::Application => {
            app.map_or(format!("{0}/{0}.MainActivity", window.package), |app| app.spec.full_component())
        }
        _ if window.title.is_empty() => window.package.clone(),
        _ => window.title.clone(),
    }
}

fn window_type(window: &Window) -> &'static str {
    match (window.kind, window.package.as_str()) {
        (WindowKind::Application, _) => "BASE_APPLICATION",
        (_, "com.android.systemui") if window.title == "NotificationShade" => "NOTIFICATION_SHADE",
        (WindowKind::Other, "com.android.systemui") => "DOCK_DIVIDER",
        (_, "com.android.systemui") => "STATUS_BAR",
        _ => "APPLICATION_OVERLAY",
    }
}

fn displays(phone: &Phone) -> String {
    let name = phone.screen.scene.active_window().map(|window| window_name(phone, window));
    let focus = name.map_or("null".to_owned(), |name| format!("Window{{7c41e90 u0 {name}}}"));
    let ((width, height), now) = (phone.physical_size(), phone.display());
    format!(
        "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)\n  Display: mDisplayId=0\n    \
         init={width}x{height} cur={}x{}\n  mCurrentFocus={focus}\n  mFocusedApp=ActivityRecord{{3b9d1f4 u0 {} t7}}\n  \
         DisplayPolicy\n    mAwake={}\n    isKeyguardShowing={}\n  DisplayRotation\n    mRotation={}",
        now.right,
        now.bottom,
        phone.app().spec.short_component(),
        phone.screen_on,
        phone.locked,
        phone.rotation(),
    )
}

/// The keyboard's window is always listed. While hidden it keeps its touchable region, so only `isVisible` tells.
fn windows(phone: &Phone) -> String {
    let keyboard = phone.screen.scene.tree.keyboard();
    let Rect { left, top, right, bottom } = keyboard.map_or_else(|| phone.keyboard_bounds(), |window| window.bounds);
    let region = format!("    touchable region=SkRegion(({left},{top},{right},{bottom}))\n");
    let keyboard_package = keyboard.map_or(&phone.apps[KEYBOARD].spec.package, |window| &window.package);
    let mut listed =
        vec![("InputMethod".to_owned(), "INPUT_METHOD", keyboard_package, phone.display(), region, keyboard.is_some())];
    for window in
        phone.screen.scene.layers.iter().map(|layer| &layer.window).filter(|window| window.kind != WindowKind::Keyboard)
    {
        listed.push((
            window_name(phone, window),
            window_type(window),
            &window.package,
            window.bounds,
            String::new(),
            true,
        ));
    }
    let mut report = String::from("WINDOW MANAGER WINDOWS (dumpsys window windows)\n");
    for (index, (name, kind, package, frame, region, visible)) in listed.into_iter().enumerate() {
        let (id, visibility, display) = (0x51a_0000 + index, if visible { 0 } else { 8 }, phone.display());
        report += &format!(
            "  Window #{index} Window{{{id:x} u0 {name}}}:\n    mDisplayId=0 rootTaskId=1\n    \
             mOwnerUid=10100 showForAllUsers=false package={package} appop=NONE\n    \
             mAttrs={{(0,0)(fillxfill) ty={kind} fmt=TRANSLUCENT}}\n    \
             mViewVisibility=0x{visibility} mHaveFrame=true mObscured=false\n{region}    \
             mHasSurface={visible} isReadyForDisplay()={visible} mWindowRemovalAllowed=false\n    \
             Frames: parent={display} display={display} frame={frame} last={frame}\n    \
             isOnScreen={visible}\n    isVisible={visible}\n"
        );
    }
    report
}

fn accessibility(phone: &Phone) -> String {
    let enabled = phone.enabled_services();
    let suppressed = phone.companion.automation == Some(Automation::Dump);
    let others = enabled.iter().filter(|service| !suppressed && !is_companion(service));
    let labels = others.map(|service| service.rsplit('.').next().unwrap_or_default().trim_end_matches("Service"));
    let bound: Vec<_> = labels
        .chain(phone.companion_bound().then_some("phoned"))
        .map(|label| format!("Service[label={label}, feedbackType[FEEDBACK_GENERIC], eventTypes=TYPES_ALL_MASK]"))
        .collect();
    let enabled: Vec<_> = enabled.iter().map(|service| format!("{{{service}}}")).collect();
    let crashed = if phone.faults.companion_crashed { format!("{{{SERVICE}}}") } else { String::new() };
    format!(
        "ACCESSIBILITY MANAGER (dumpsys accessibility)\n\nUser state[\n     attributes:{{id=0, touchExplorationEnabled=false}}\n     \
         Bound services:{{{}}}\n     Enabled services:{{{}}}\n     Binding services:{{}}\n     Crashed services:{{{crashed}}}]",
        bound.join(", "),
        enabled.join(", "),
    )
}
