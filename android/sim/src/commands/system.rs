//! `date`, `kill` and `logcat`.

use super::Arguments;
use crate::phone::clock;
use crate::shell::{Shell, Status};

const SIGNALS: [(&str, u8); 5] = [("HUP", 1), ("INT", 2), ("QUIT", 3), ("KILL", 9), ("TERM", 15)];
const LOG: &str = "--------- beginning of main
01-01 00:00:01.000  1000  1000 I SystemServer: Entered the Android system server!
01-01 00:00:02.000  1000  1021 I ActivityManager: Start proc 2101:com.android.launcher3/u0a101 for top-activity
01-01 00:00:03.000  2340  2340 D Messages: Received from Ada: Lunch at noon?";

pub fn date(shell: &Shell, arguments: &[&str]) -> Status {
    let now = clock::unix_seconds();
    match Arguments::parse(arguments, &[]).operands[..] {
        [] => shell.say(format_args!("{}:{:02} GMT", clock::date_and_minute(now), now % 60)),
        ["+%z"] => shell.say("+0000"),
        ["+%s"] => shell.say(now),
        [format, ..] if format.starts_with('+') => shell.fail(1, "date: simphone has only the formats +%s and +%z"),
        _ => shell.fail(1, "date: cannot set date: Operation not permitted"),
    }
}

/// Each shell is one process and its own group, and every signal but 0 ends it.
pub async fn kill(shell: &Shell, arguments: &[&str]) -> Status {
    let (name, pids) = match arguments {
        ["-s", name, pids @ ..] => (*name, pids),
        [option, pids @ ..] if option.starts_with('-') && *option != "--" => (&option[1..], pids),
        _ => ("TERM", arguments),
    };
    let named = SIGNALS.iter().find(|(known, _)| *known == name.trim_start_matches("SIG")).map(|(_, number)| *number);
    let signal = named.or(name.parse().ok()).filter(|signal| *signal <= 64);
    let (Some(signal), pids @ [_, ..]) = (signal, pids.strip_prefix(&["--"]).unwrap_or(pids)) else {
        return shell.fail(1, "usage: kill [-s signame | -signum | -signame] { job | pid | pgrp } ...");
    };
    let mut status = 0;
    for pid in pids {
        if !pid.trim_start_matches('-').parse().is_ok_and(|pid| shell.device.phone().processes.kill(pid, signal)) {
            status = shell.fail(1, format_args!("kill: {pid}: No such process"));
        }
    }
    // A shell that killed itself ends here.
    tokio::task::yield_now().await;
    status
}

/// Nothing is ever added to the log, so without `-d` or `-t` it waits until it is killed.
pub async fn logcat(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &["-t", "-b", "-v"]);
    if arguments.has_letter('c') {
        shell.device.phone().log_cleared = true;
        return 0;
    }
    if !shell.device.phone().log_cleared {
        shell.say(LOG);
    }
    if arguments.has_letter('d') || arguments.has("-t") { 0 } else { std::future::pending().await }
}
