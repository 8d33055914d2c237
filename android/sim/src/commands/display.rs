//! `screencap`, `wm` and `cmd statusbar`.

use super::{Arguments, api};
use crate::paint::Picture;
use crate::phone::{DENSITY_DPI, Phone, faults};
use crate::shell::{Shell, Status};

/// How much `short_display` leaves out, as phones do for their system bars.
const SYSTEM_BARS_HEIGHT: i32 = 300;
const MULTIPLE_DISPLAYS: &str = "[Warning] Multiple displays were found, but no display id was specified! \
Defaulting to the first display found, however this default is not guaranteed to be consistent across captures.\n\
A display id should be specified.\nSee \"dumpsys SurfaceFlinger --display-id\" for valid display IDs.";

pub fn screencap(shell: &Shell, arguments: &[&str]) -> Status {
    shell.device.phone().counters.screenshots += 1;
    let arguments = Arguments::parse(arguments, &["-d"]);
    let path = arguments.operands.first();
    if !arguments.has("-p") && !path.is_some_and(|path| path.ends_with(".png")) {
        return shell.fail(1, "screencap: simphone only writes PNG; pass -p");
    }
    let faults = shell.device.phone().faults.clone();
    if faults.multiple_displays && !arguments.has("-d") {
        shell.fail(0, MULTIPLE_DISPLAYS);
    }
    // A secure window is refused up to Android 13, and comes out black after that.
    if faults.secure_window && api(shell) < 34 {
        return 1;
    }
    let Ok(png) = Picture::captured(&shell.device.scene(), faults.secure_window).png() else {
        return shell.fail(1, "Capturing failed.");
    };
    match path.map(|path| (path, shell.create(path, false))) {
        None => shell.write(&png),
        Some((_, Ok(file))) => file.write(&shell.device, &png),
        Some((path, Err(error))) => return shell.fail(1, format_args!("Error opening file: {path} ({error})")),
    }
    0
}

pub fn wm(shell: &Shell, arguments: &[&str]) -> Status {
    match arguments {
        ["size"] => {
            let report = size_report(&shell.device.phone());
            return shell.say(report);
        }
        ["size", "reset"] => shell.device.update(|phone| phone.faults.size_override = None),
        ["size", size] if faults::parse_size(size).is_some() => {
            shell.device.update(|phone| phone.faults.size_override = Some((*size).to_owned()));
        }
        ["density"] => return shell.say(format_args!("Physical density: {DENSITY_DPI}")),
        ["dismiss-keyguard"] => shell.device.update(Phone::dismiss_keyguard),
        _ => return shell.fail(255, format_args!("Unknown command: {}", arguments.join(" "))),
    }
    0
}

/// It does not follow rotation.
fn size_report(phone: &Phone) -> String {
    let missing = if phone.faults.short_display { SYSTEM_BARS_HEIGHT } else { 0 };
    let line = |name, (width, height): (i32, i32)| format!("{name} size: {width}x{}", height - missing);
    let overridden = phone.faults.override_size().map(|size| line("\nOverride", size));
    line("Physical", phone.physical_size()) + &overridden.unwrap_or_default()
}

pub fn statusbar(shell: &Shell, arguments: &[&str]) -> Status {
    let open = match arguments {
        ["expand-notifications" | "expand-settings"] => true,
        ["collapse"] => false,
        _ => return shell.fail(255, format_args!("Unknown command: {}", arguments.join(" "))),
    };
    shell.device.update(|phone| phone.set_shade(open));
    0
}
