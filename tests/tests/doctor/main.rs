//! The two doctors and `phonectl setup`. Each fault is produced on simphone, and must be named rightly.

mod deep;
mod host;
mod model;
mod phone;
mod setup;
mod termux;
mod undo;
mod users;

use std::process::Command;

use phoned_tests::*;
use serde_json::Value;

/// What a doctor printed with `--json`.
pub struct Report(Value);

impl Report {
    /// With nothing on `PATH`, unless the test has set it, so that this machine's adb has no say.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        if !command.get_envs().any(|(name, _)| name == "PATH") {
            command.env("PATH", "");
        }
        Self::from(Ran::of(command.arg("--json")))
    }

    /// Also holds the report to what every one promises.
    #[track_caller]
    pub fn from(ran: Ran) -> Self {
        let report = Self(serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}")));
        let rows = || report.rows("findings").iter().chain(report.rows("trials"));
        let is_healthy = rows().all(|row| row["grade"] != "GRADE_FAIL");
        assert_eq!((ran.code, &report.0["healthy"]), (Some((!is_healthy).into()), &is_healthy.into()), "{ran:?}");
        assert!(report.rows("findings").len() >= 19, "{ran:?}");
        for finding in report.rows("findings") {
            let needs_mending = finding["grade"] == "GRADE_FAIL" || finding["grade"] == "GRADE_WARN";
            assert!(finding["detail"] != "" && needs_mending == (finding["mend"] != ""), "{finding}");
        }
        report
    }

    pub fn rows(&self, kind: &str) -> &[Value] {
        self.0[kind].as_array().unwrap()
    }

    fn parts(&self, is_wanted: impl Fn(&Value) -> bool) -> Vec<String> {
        let findings = self.rows("findings").iter().filter(|finding| is_wanted(finding));
        findings.map(|finding| short(&finding["part"])).collect()
    }

    pub fn graded(&self, grade: &str) -> Vec<String> {
        self.parts(|finding| short(&finding["grade"]) == grade)
    }

    pub fn fixed(&self) -> Vec<String> {
        self.parts(|finding| finding["fixed"] == true)
    }

    /// Every failure and warning, as `GRADE PART`.
    pub fn faults(&self) -> Vec<String> {
        let of = |grade: &str| self.graded(grade).iter().map(|part| format!("{grade} {part}")).collect::<Vec<_>>();
        [of("fail"), of("warn")].concat()
    }

    /// That `faults` are the only ones, and that the first has `words` in its detail or its mend.
    #[track_caller]
    pub fn names(&self, faults: &[&str], words: &str) {
        assert_eq!(self.faults(), faults, "{:#}", self.0);
        self.says(faults[0].split_once(' ').unwrap().1, words);
    }

    #[track_caller]
    pub fn says(&self, part: &str, words: &str) {
        let finding = self.rows("findings").iter().find(|finding| short(&finding["part"]) == part).unwrap();
        let said = format!("{} {}", finding["detail"].as_str().unwrap(), finding["mend"].as_str().unwrap());
        assert!(said.contains(words), "{finding}");
    }

    #[track_caller]
    pub fn is_clean(&self) {
        assert_eq!(self.faults(), [""; 0], "{:#}", self.0);
    }
}

/// `PART_SHELL_READER` as `shell-reader`.
pub fn short(name: &Value) -> String {
    name.as_str().unwrap().split_once('_').unwrap().1.to_lowercase().replace('_', "-")
}

#[track_caller]
pub fn doctor(daemon: &Daemon) -> Report {
    Report::of(&mut daemon.phonectl("doctor"))
}

#[track_caller]
pub fn fix(daemon: &Daemon) -> Report {
    Report::of(&mut daemon.phonectl("doctor --fix"))
}

pub fn attended(sim_flags: &[&str]) -> Rig {
    Rig::start(Daemon::new(None), sim_flags, &["--countdown", "0"])
}

/// A line in the phone's shell, as its owner might run it, and not through the daemon under test.
#[track_caller]
pub fn on_phone(server: &AdbServer, line: &str) -> String {
    Ran::of(server.command().args(["shell", line])).ok()
}

#[test]
fn setup_and_the_checks_run_behind_the_real_adbd() {
    phoned_tests::rerun_behind_real_adbd(&[
        "a_sound_chain",
        "fix_installs_revives",
        "an_unattended_phone",
        "undo::it_leaves",
        "users::beside",
    ]);
}
