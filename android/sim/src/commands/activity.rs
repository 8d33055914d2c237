//! `am`, and the intents that it shares with `pm`.

use phoned_wire::doctor::TEST_ACTIVITY;

use super::{Arguments, api, exception};
use crate::phone::catalog::{AppSpec, LAUNCHER};
use crate::phone::icons::Icon;
use crate::phone::log::Via;
use crate::phone::{MAIN_DISPLAY, Phone, settings_pages};
use crate::shell::{Shell, Status};

const MAIN: &str = "android.intent.action.MAIN";
const CALL: &str = "android.intent.action.CALL";
const LAUNCHER_CATEGORY: &str = "android.intent.category.LAUNCHER";
const HOME: &str = "android.intent.category.HOME";
/// From this API level, `am start` exits 1 when it fails.
const API_WITH_EXIT_CODES: u32 = 35;

pub struct Intent<'a> {
    pub arguments: Arguments<'a>,
    component: Option<&'a str>,
    package: Option<&'a str>,
    data: Option<&'a str>,
}

impl<'a> Intent<'a> {
    /// A last operand is a link, a component or a package, by its look.
    pub fn parse(words: &[&'a str]) -> Self {
        let arguments = Arguments::parse(words, &["-a", "-c", "-d", "-n", "-p", "-f", "-t", "--user", "--display"]);
        let has_extras = arguments.options.iter().any(|(name, _)| name.starts_with("-e") || name.starts_with("--e"));
        let operand = arguments.operands.last().copied().filter(|_| !has_extras);
        Self {
            data: arguments.value("-d").or(operand.filter(|word| word.contains(':'))),
            component: arguments.value("-n").or(operand.filter(|word| word.contains('/') && !word.contains(':'))),
            package: arguments.value("-p").or(operand.filter(|word| !word.contains(['/', ':']))),
            arguments,
        }
    }

    pub fn resolve(&self, phone: &Phone) -> Vec<&'static AppSpec> {
        let in_package = |spec: &&AppSpec| self.package.is_none_or(|package| package == spec.package);
        let launcher = phone.apps[LAUNCHER].spec;
        if let Some(component) = self.component {
            let named =
                |spec: &&AppSpec| [spec.short_component(), spec.full_component()].contains(&component.to_owned());
            return phone.launchable().chain([launcher]).filter(named).collect();
        }
        match (self.arguments.value("-a"), self.data) {
            (
                None
                | Some(
                    CALL | "android.intent.action.VIEW" | "android.intent.action.DIAL" | "android.intent.action.SENDTO",
                ),
                Some(url),
            ) => phone.link_handler(url, self.package.unwrap_or_default()).into_iter().collect(),
            (Some(MAIN), None) if self.arguments.value("-c") == Some(HOME) => vec![launcher],
            (None | Some(MAIN), None) => phone.launchable().filter(in_package).collect(),
            (Some(action), None) if settings_pages::exists(action) => {
                phone.launchable().filter(|spec| spec.label == "Settings").collect()
            }
            _ => Vec::new(),
        }
    }

    /// The icons in `profile` that it stands for, if it is a launcher's intent.
    pub fn icons(&self, phone: &Phone, profile: Option<u32>) -> Option<Vec<Icon>> {
        let is_meant = |icon: &Icon| {
            icon.profile == profile
                && self.component.is_none_or(|component| icon.is_component(component))
                && self.package.is_none_or(|package| package == icon.spec.package)
        };
        (self.arguments.value("-c") == Some(LAUNCHER_CATEGORY)).then(|| phone.icons().filter(is_meant).collect())
    }

    fn describe(&self, flags: Option<&str>) -> String {
        let category = self.arguments.value("-c").map(|category| format!("[{category}]"));
        let fields = [
            ("act", self.arguments.value("-a")),
            ("cat", category.as_deref()),
            ("dat", self.data),
            ("flg", flags),
            ("pkg", self.package),
            ("cmp", self.component),
        ];
        let fields: String = fields.iter().filter_map(|(name, value)| Some(format!("{name}={} ", (*value)?))).collect();
        format!("Intent {{ {fields}}}")
    }
}

pub async fn run(shell: &Shell, arguments: &[&str]) -> Status {
    match arguments {
        ["start" | "start-activity"] => {
            exception(shell, "start", "java.lang.IllegalArgumentException: No intent supplied")
        }
        ["start" | "start-activity", rest @ ..] => {
            let status = start(shell, &Intent::parse(rest));
            if shell.device.drops_link_after_input() { std::future::pending().await } else { status }
        }
        ["get-current-user"] => shell.say(super::users::current(shell)),
        ["force-stop", options @ .., package] => {
            let profile = super::users::profile(shell, "force-stop", &Arguments::parse(options, &["--user"]));
            profile.map(|profile| shell.device.update(|phone| phone.force_stop_in(package, profile))).err().unwrap_or(0)
        }
        _ => shell.fail(255, format_args!("Unknown command: {}", arguments.first().unwrap_or(&""))),
    }
}

fn start(shell: &Shell, intent: &Intent) -> Status {
    let waits = intent.arguments.has("-W");
    // With -W, errors and warnings go to stdout.
    let report = |message: &str| if waits { shell.say(message) } else { shell.fail(0, message) };
    shell.say(format_args!("Starting: {}", intent.describe(None)));
    let asked = intent.arguments.value("--display");
    let display = asked.map_or(Some(MAIN_DISPLAY), |id| id.parse().ok());
    let Some(display) = display.filter(|id| shell.device.phone().scene_of(*id).is_some()) else {
        let denial = "java.lang.SecurityException: Permission Denial: starting Intent with launchDisplayId";
        return exception(shell, "start", format_args!("{denial}={}", asked.unwrap_or_default()));
    };
    if intent.component == Some(TEST_ACTIVITY) && shell.device.phone().companion_installed() {
        shell.device.update(|phone| match display {
            MAIN_DISPLAY => phone.open_test_screen(Via::Adb),
            _ => phone.open_background_test_screen(),
        });
        return 0;
    }
    let profile = match super::users::profile(shell, "start", &intent.arguments) {
        Ok(profile) => profile,
        Err(status) => return status,
    };
    let icons = intent.icons(&shell.device.phone(), profile).unwrap_or_default();
    let candidates = match &icons[..] {
        [] if profile.is_none() => intent.resolve(&shell.device.phone()),
        icons => icons.iter().map(|icon| icon.spec).collect(),
    };
    let [spec] = candidates[..] else {
        report(&match intent.component {
            Some(component) => {
                let (package, class) = component.split_once('/').unwrap_or((component, ""));
                let prefix = if class.starts_with('.') { package } else { "" };
                format!("Error type 3\nError: Activity class {{{package}/{prefix}{class}}} does not exist.")
            }
            None => format!("Error: Activity not started, unable to resolve {}", intent.describe(Some("0x10000000"))),
        });
        return Status::from(api(shell) >= API_WITH_EXIT_CODES);
    };
    let was_in_front = shell.device.update(|phone| {
        if intent.arguments.has("-S") {
            phone.force_stop(&spec.package);
        }
        phone.on(display, |phone| deliver(phone, intent, spec, icons.first())) == Some(true)
    });
    if was_in_front {
        report("Warning: Activity not started, intent has been delivered to currently running top-most instance.");
    }
    if waits {
        let (state, activity) = (if was_in_front { "UNKNOWN (0)" } else { "COLD" }, spec.short_component());
        shell.say(format_args!(
            "Status: ok\nLaunchState: {state}\nActivity: {activity}\nTotalTime: 0\nWaitTime: 1\nComplete"
        ));
    }
    0
}

/// True if the app was in front already.
fn deliver(phone: &mut Phone, intent: &Intent, spec: &'static AppSpec, icon: Option<&Icon>) -> bool {
    let was_in_front = phone.app().spec.package == spec.package;
    if let Some(app) = phone.app_index(&spec.package).filter(|_| !phone.screen.is_main()) {
        phone.add_unplanned_task(app, intent.arguments.has("--activity-multiple-task"));
    }
    match (intent.data, icon) {
        (Some(url), _) => phone.open_link(spec, url, Via::Adb),
        (None, Some(icon)) => phone.launch_icon(icon, Via::Adb, intent.arguments.has("--activity-clear-task")),
        (None, None) => phone.launch(spec, Via::Adb),
    }
    let action = intent.arguments.value("-a");
    phone.show_settings_page(action.unwrap_or_default());
    let number = intent.data.and_then(|url| url.strip_prefix("tel:")).filter(|_| action == Some(CALL));
    phone.hardware.dialled.extend(number.map(str::to_owned));
    was_in_front
}
