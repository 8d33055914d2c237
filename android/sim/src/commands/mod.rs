//! The programs that the shell can run, with Android's wording, exit codes and differences between versions.

mod activity;
mod display;
mod dumpsys;
mod files;
mod find;
mod grep;
mod hardware;
mod inbox;
mod input;
mod listing;
mod notifications;
pub mod packages;
mod permissions;
mod posix_regex;
mod settings;
mod streams;
mod system;
mod text;
mod uiautomator;
mod users;

#[cfg(test)]
mod file_tests;
#[cfg(test)]
mod notification_tests;
#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::companion;
use crate::shell::{self, Shell, Status};

const SHELL_UID: u32 = 2000;

pub async fn run(shell: &Shell, program: &str, arguments: &[&str]) -> Status {
    match program.strip_prefix("/system/bin/").unwrap_or(program) {
        "true" | ":" => 0,
        "false" => 1,
        "id" if arguments == ["-u"] => shell.say(uid(shell)),
        "id" if uid(shell) != SHELL_UID => shell.say(format_args!("uid={0} gid={0}", uid(shell))),
        "id" => {
            shell.say("uid=2000(shell) gid=2000(shell) groups=2000(shell),1004(input),3003(inet) context=u:r:shell:s0")
        }
        "sleep" => sleep(shell, arguments).await,
        "echo" => text::echo(shell, arguments),
        "printf" => text::printf(shell, arguments),
        "grep" => grep::run(shell, arguments).await,
        "df" => shell.say(hardware::DF),
        "ip" if arguments == ["-o", "addr"] => shell.say(hardware::ADDRESSES),
        "cat" if arguments == ["/proc/meminfo"] => shell.say(hardware::MEMINFO),
        "cat" => streams::cat(shell, arguments).await,
        "head" => streams::head(shell, arguments).await,
        "tail" => streams::tail(shell, arguments).await,
        "wc" => streams::wc(shell, arguments).await,
        "sha256sum" => streams::sha256sum(shell, arguments).await,
        "yes" => streams::yes(shell, arguments).await,
        "find" => find::run(shell, arguments).await,
        "date" => system::date(shell, arguments),
        "kill" => system::kill(shell, arguments).await,
        "logcat" => system::logcat(shell, arguments).await,
        "stat" => listing::stat(shell, arguments),
        "realpath" => listing::realpath(shell, arguments),
        "readlink" => listing::readlink(shell, arguments),
        "rmdir" => files::rmdir(shell, arguments),
        "touch" => files::touch(shell, arguments),
        "ln" => files::ln(shell, arguments),
        "mv" => files::mv(shell, arguments),
        "cp" => files::cp(shell, arguments),
        "ls" => listing::ls(shell, arguments),
        "rm" => files::rm(shell, arguments),
        "mkdir" => files::mkdir(shell, arguments),
        "chmod" => files::chmod(shell, arguments),
        "test" => listing::test(shell, arguments),
        "[" => arguments.strip_suffix(&["]"]).map_or(2, |arguments| listing::test(shell, arguments)),
        "getprop" => settings::getprop(shell, arguments),
        "content" => settings::content(shell, arguments),
        "screencap" => display::screencap(shell, arguments),
        "dumpsys" => dumpsys::run(shell, arguments),
        "uiautomator" => uiautomator::run(shell, arguments).await,
        // Its state is large, and would be on the stack of every nested command.
        "app_process" => Box::pin(companion::app_process(shell, arguments)).await,
        "input" => input::run(shell, arguments).await,
        "am" => service(shell, "activity", arguments).await,
        "pm" => service(shell, "package", arguments).await,
        "wm" => service(shell, "window", arguments).await,
        name @ ("settings" | "appops" | "device_config") => service(shell, name, arguments).await,
        "cmd" => match arguments {
            [name, rest @ ..] => service(shell, name, rest).await,
            [] => shell.fail(20, "cmd: No service specified; use -l to list all running services"),
        },
        _ => shell.fail(127, format_args!("{}: {program}: inaccessible or not found", shell::NAME)),
    }
}

async fn service(shell: &Shell, name: &str, arguments: &[&str]) -> Status {
    let api = api(shell);
    match name {
        _ if is_missing(shell, name) => shell.fail(20, format_args!("cmd: Can't find service: {name}")),
        "activity" => activity::run(shell, arguments).await,
        "package" => packages::run(shell, arguments).await,
        "user" if arguments == ["list", "-v"] => users::list(shell),
        "notification" => notifications::run(shell, arguments),
        "window" => display::wm(shell, arguments),
        "statusbar" => display::statusbar(shell, arguments),
        "settings" => settings::settings(shell, arguments),
        "device_config" => settings::device_config(shell, arguments),
        "appops" => settings::appops(shell, arguments),
        "battery" => dumpsys::battery(shell, arguments),
        "deviceidle" => dumpsys::deviceidle(shell, arguments),
        "input" if api >= 31 => input::run(shell, arguments).await,
        "advanced_protection" if api >= 36 && arguments == ["is-protection-enabled"] => {
            let is_on = shell.device.phone().faults.advanced_protection;
            shell.say(is_on)
        }
        "clipboard" => shell.fail(0, "No shell command implementation."),
        _ => hardware::service(shell, name, arguments)
            .unwrap_or_else(|| shell.fail(20, format_args!("cmd: Can't find service: {name}"))),
    }
}

fn is_missing(shell: &Shell, service: &str) -> bool {
    shell.device.phone().faults.missing_service.as_deref() == Some(service)
}

async fn sleep(shell: &Shell, arguments: &[&str]) -> Status {
    match arguments.first().and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok()) {
        Some(duration) => tokio::time::sleep(duration).await,
        None => return shell.fail(1, "sleep: Needs 1 argument"),
    }
    0
}

fn uid(shell: &Shell) -> u32 {
    shell.device.phone().faults.shell_uid.unwrap_or(SHELL_UID)
}

fn api(shell: &Shell) -> u32 {
    shell.device.phone().identity.api
}

/// What a system service prints when its command throws.
fn exception(shell: &Shell, command: &str, thrown: impl std::fmt::Display) -> Status {
    let trace = "\tat com.android.modules.utils.BasicShellCommandHandler.exec(BasicShellCommandHandler.java:97)";
    shell.fail(255, format_args!("\nException occurred while executing '{command}':\n{thrown}\n{trace}"))
}

/// A command line split into options and operands.
struct Arguments<'a> {
    options: Vec<(&'a str, &'a str)>,
    operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// The options named in `with_value` take the next word, or the rest of their own (`-m1`), also after others (`-rm1`).
    fn parse(words: &[&'a str], with_value: &[&'a str]) -> Self {
        let (mut options, mut operands) = (Vec::new(), Vec::new());
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            match word {
                "--" => operands.extend(&mut words),
                _ if with_value.contains(&word) => options.push((word, words.next().unwrap_or_default())),
                _ if word.len() > 1 && word.starts_with('-') => {
                    let named = |letter| with_value.iter().copied().find(|name| name.chars().eq(['-', letter]));
                    let valued = word.char_indices().skip(1).find_map(|(at, letter)| Some((at, named(letter)?)));
                    let Some((at, name)) = valued.filter(|_| !word.starts_with("--")) else {
                        options.push((word, ""));
                        continue;
                    };
                    let attached = Some(&word[at + 1..]).filter(|value| !value.is_empty());
                    options.extend((at > 1).then(|| (&word[..at], "")));
                    options.push((name, attached.or_else(|| words.next()).unwrap_or_default()));
                }
                _ => operands.push(word),
            }
        }
        Self { options, operands }
    }

    fn value(&self, name: &str) -> Option<&'a str> {
        self.options.iter().find(|(option, _)| *option == name).map(|(_, value)| *value)
    }

    fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// A one-letter option, alone or bundled with others (`-rf`).
    fn has_letter(&self, letter: char) -> bool {
        self.options.iter().any(|(option, _)| !option.starts_with("--") && option.contains(letter))
    }
}
