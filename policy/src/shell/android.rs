//! Android's own commands. Many that look like reads have a form that is not, so each form is listed.

use phoned_wire::frame::PACKAGE;

use super::syntax::Command;
use super::{Capture, Run, Shows};
use crate::Rule;

const DEFAULT_DUMP: &str = "/sdcard/window_dump.xml";
const STANDARD_OUTPUT: [&str; 4] = ["/dev/tty", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
const PLAIN_SERVICES: &str =
    "battery power display meminfo cpuinfo diskstats deviceidle thermalservice sensorservice uimode user";
const SCREEN_SERVICES: &str = "window SurfaceFlinger accessibility input_method gfxinfo";
const PRIVATE_SERVICES: &str = "location account wifi connectivity telephony.registry bluetooth_manager";
/// Each provider, with words from the packages of the apps that show its data.
const PROVIDERS: [(&str, &[&str]); 4] = [
    ("sms mms mms-sms", &["messag", "mms", "sms", "telephony"]),
    ("contacts com.android.contacts call_log", &["contacts", "dialer"]),
    ("com.android.calendar", &["calendar"]),
    ("media", &["photos", "gallery", "providers.media"]),
];

fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

pub fn is_package(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.contains('.')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c))
}

/// `cmd package` is `pm`, and so on.
pub fn canonical(command: &Command) -> (&str, Vec<&str>) {
    let arguments = command.arguments();
    let program = match (command.program(), arguments.first().copied()) {
        ("cmd", Some("package")) => "pm",
        ("cmd", Some("activity")) => "am",
        ("cmd", Some("window")) => "wm",
        ("cmd", Some(service @ ("input" | "settings"))) => service,
        (program, _) => return (program, arguments),
    };
    (program, arguments[1..].to_vec())
}

pub fn capture(program: &str, arguments: &[&str]) -> Option<(Capture, Option<String>)> {
    let (kind, file) = match (program, arguments) {
        ("uiautomator", ["dump", rest @ ..]) => match rest.strip_prefix(&["--compressed"]).unwrap_or(rest) {
            [] => (Capture::Dump, DEFAULT_DUMP),
            [file] => (Capture::Dump, *file),
            _ => return None,
        },
        ("screencap", ["-p"] | ["-p", "-d", _] | ["-d", _, "-p"]) => (Capture::Picture, STANDARD_OUTPUT[0]),
        ("screencap", ["-p", file]) => (Capture::Picture, *file),
        ("screencap", [file]) if file.ends_with(".png") => (Capture::Picture, *file),
        _ => return None,
    };
    (!file.starts_with('-')).then(|| (kind, (!STANDARD_OUTPUT.contains(&file)).then(|| file.to_owned())))
}

pub fn run(command: &Command) -> Option<Run> {
    let (program, arguments) = canonical(command);
    let read = command.is_plain().then(|| Run { line: command.literally(), ..Run::default() })?;
    let private = |shows| Run { rule: Some(Rule::Private), shows, ..read.clone() };
    let of_app = |package: &str| Run { apps: vec![package.to_owned()], ..read.clone() };
    let of_screen = Run { tells_of_screen: true, ..read.clone() };
    Some(match (program, arguments.as_slice()) {
        ("getprop", [] | [_] | [_, _])
        | ("wm", ["size" | "density"])
        | ("am", ["get-current-user" | "get-config"])
        | ("pm", ["list" | "resolve-activity" | "query-activities" | "has-feature", ..])
        | ("settings", ["get", _, _] | ["list", _])
        | ("cmd", ["-l"] | ["display", "get-displays"])
        | ("service", ["list"] | ["check", _])
        | ("ifconfig", [] | [_])
        | ("ip", ["addr" | "route" | "link"] | ["addr", "show"] | ["addr", "show", _] | ["addr", "show", "dev", _])
        | ("dumpsys", ["-l"] | ["SurfaceFlinger", "--display-id"]) => read,
        ("dumpsys", ["SurfaceFlinger", "--list"] | ["window", "windows" | "displays" | "policy"]) => of_screen,
        ("dumpsys", [service]) if lists(SCREEN_SERVICES, service) => of_screen,
        ("dumpsys", [service]) if lists(PLAIN_SERVICES, service) => read,
        ("pm", ["path", package]) | ("dumpsys", ["package" | "meminfo" | "gfxinfo", package])
            if is_package(package) =>
        {
            of_app(package)
        }
        ("dumpsys", ["activity", "top" | "activities"]) => Run { shows: Shows::Activities, ..of_screen },
        ("dumpsys", ["notification"] | ["notification", "--noredact"]) => private(Shows::Notifications),
        ("dumpsys", [service]) if lists(PRIVATE_SERVICES, service) => private(Shows::NoApp),
        ("dumpsys", ["usagestats" | "media_session"] | ["activity", "recents"]) => private(Shows::AnyApp),
        ("logcat", options) => Run { is_endless: logcat_follows(options)?, ..private(Shows::AnyApp) },
        ("content", ["query", options @ ..]) => match queried_authority(options)? {
            "settings" => read,
            authority => private(Shows::AppsLike(PROVIDERS.iter().find(|(names, _)| lists(names, authority))?.1)),
        },
        ("pm", ["clear" | "uninstall", package] | ["uninstall", "-k", package])
            if is_package(package) && ![PACKAGE, "com.termux"].contains(package) =>
        {
            Run { rule: Some(Rule::Delete), ..of_app(package) }
        }
        _ => return None,
    })
}

/// `None` unless it only reads: `-c` clears the log, `-f` writes a file, and `-G` and `-P` change settings.
fn logcat_follows(options: &[&str]) -> Option<bool> {
    let (mut follows, mut options) = (true, options.iter());
    while let Some(&option) = options.next() {
        follows &= !["-d", "-t", "-g"].contains(&option);
        match option {
            "-t" | "-T" | "-v" | "-b" | "-e" | "-m" | "--pid" => drop(options.next()?),
            "-d" | "-s" | "-g" => {}
            _ if option.starts_with("--pid=") || !option.starts_with('-') => {}
            _ => return None,
        }
    }
    Some(follows)
}

fn queried_authority<'a>(options: &[&'a str]) -> Option<&'a str> {
    let mut uris = Vec::new();
    for pair in options.chunks(2) {
        match pair {
            ["--uri", uri] => uris.push(*uri),
            ["--projection" | "--where" | "--sort", _] => {}
            _ => return None,
        }
    }
    let [uri] = uris[..] else { return None };
    uri.strip_prefix("content://")?.split('/').next()
}
