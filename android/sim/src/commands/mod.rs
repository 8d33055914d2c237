//! The programs that the shell can run, with Android's wording, exit codes and differences between versions.

mod activity;
mod display;
mod dumpsys;
mod files;
mod input;
mod packages;
mod settings;
mod text;
mod uiautomator;

#[cfg(test)]
mod tests;

use std::time::Duration;

pub use self::files::read_file;
use crate::companion;
use crate::shell::{self, Shell, Status};

pub async fn run(shell: &Shell, program: &str, arguments: &[&str]) -> Status {
    match program.strip_prefix("/system/bin/").unwrap_or(program) {
        "true" | ":" => 0,
        "false" => 1,
        "id" if arguments == ["-u"] => shell.say(2000),
        "id" => {
            shell.say("uid=2000(shell) gid=2000(shell) groups=2000(shell),1004(input),3003(inet) context=u:r:shell:s0")
        }
        "sleep" => sleep(shell, arguments).await,
        "echo" => text::echo(shell, arguments),
        "printf" => text::printf(shell, arguments),
        "grep" => text::grep(shell, arguments).await,
        "head" => text::head(shell, arguments).await,
        "cat" => files::cat(shell, arguments).await,
        "ls" => files::ls(shell, arguments),
        "rm" => files::rm(shell, arguments),
        "mkdir" => files::mkdir(shell, arguments),
        "chmod" => files::chmod(shell, arguments),
        "test" => files::test(shell, arguments),
        "[" => arguments.strip_suffix(&["]"]).map_or(2, |arguments| files::test(shell, arguments)),
        "getprop" => settings::getprop(shell, arguments),
        "content" => settings::content(shell, arguments),
        "screencap" => display::screencap(shell, arguments),
        "dumpsys" => dumpsys::run(shell, arguments),
        "uiautomator" => uiautomator::run(shell, arguments).await,
        "app_process" => companion::run_reader(shell, arguments).await,
        "input" => input::run(shell, arguments).await,
        "am" => service(shell, "activity", arguments).await,
        "pm" => service(shell, "package", arguments).await,
        "wm" => service(shell, "window", arguments).await,
        name @ ("settings" | "appops") => service(shell, name, arguments).await,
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
        "activity" => activity::run(shell, arguments).await,
        "package" => packages::run(shell, arguments).await,
        "window" => display::wm(shell, arguments),
        "statusbar" => display::statusbar(shell, arguments),
        "settings" => settings::settings(shell, arguments),
        "appops" => settings::appops(shell, arguments),
        "deviceidle" => dumpsys::deviceidle(shell, arguments),
        "input" if api >= 31 => input::run(shell, arguments).await,
        "clipboard" => shell.fail(0, "No shell command implementation."),
        _ => shell.fail(20, format_args!("cmd: Can't find service: {name}")),
    }
}

async fn sleep(shell: &Shell, arguments: &[&str]) -> Status {
    match arguments.first().and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok()) {
        Some(duration) => tokio::time::sleep(duration).await,
        None => return shell.fail(1, "sleep: Needs 1 argument"),
    }
    0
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
    /// The options named in `with_value` take the next word, or the rest of their own (`-m1`).
    fn parse(words: &[&'a str], with_value: &[&'a str]) -> Self {
        let (mut options, mut operands) = (Vec::new(), Vec::new());
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            let attached = word.split_at_checked(2).filter(|(name, _)| with_value.contains(name));
            match word {
                "--" => operands.extend(&mut words),
                _ if with_value.contains(&word) => options.push((word, words.next().unwrap_or_default())),
                _ if word.len() > 1 && word.starts_with('-') => options.push(attached.unwrap_or((word, ""))),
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
