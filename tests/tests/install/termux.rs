//! A stand-in for Termux: a prefix and a home, with the real adb and runit, and scripts for Termux's own commands.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use phoned_tests::*;
use tempfile::TempDir;

pub const PROGRAMS: [&str; 3] = ["phoned", "phonectl", "phone-agent"];

pub struct Termux(TempDir);

pub fn write_script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Debian's own adb is older than wireless debugging. `.ci/install` fetches a newer one.
fn adb_that_pairs() -> Option<PathBuf> {
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap()).map(|folder| folder.join("adb")).collect();
    let candidates: Vec<_> = [vec![repository().join(".ci/tools/adb/adb")], on_path].concat();
    let pairs = |adb: &PathBuf| adb.exists() && Ran::of(Command::new(adb).arg("help")).stdout.contains(" pair ");
    candidates.into_iter().find(pairs).or_else(|| skip("no adb that can pair is installed").then(PathBuf::new))
}

impl Termux {
    pub fn new() -> Option<Self> {
        let adb = adb_that_pairs().filter(|_| have("runsvdir"))?;
        let termux = Self(tempfile::tempdir().unwrap());
        for folder in ["home", "usr/tmp", "usr/var/service"] {
            fs::create_dir_all(termux.path(folder)).unwrap();
        }
        for name in ["pkg", "termux-wake-lock", "termux-wake-unlock"] {
            write_script(&termux.path(&format!("usr/bin/{name}")), &format!(r#"echo {name} "$@" >> "$PREFIX/called""#));
        }
        symlink("/bin/sh", termux.path("usr/bin/sh")).unwrap();
        write_script(&termux.path("usr/bin/adb"), &format!(r#"exec '{}' "$@""#, adb.display()));
        write_script(
            &termux.path("usr/etc/profile.d/start-services.sh"),
            r#"export SVDIR=$PREFIX/var/service LOGDIR=$PREFIX/var/log
               [ -f "$PREFIX/runsvdir.pid" ] || { runsvdir "$SVDIR" >/dev/null 2>&1 & echo $! > "$PREFIX/runsvdir.pid"; }"#,
        );
        Some(termux)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        let search_path = format!("{}:/usr/bin:/bin", self.path("usr/bin").display());
        command.env_clear().env("PATH", search_path).current_dir(self.path("home"));
        command
            .envs([("HOME", "home"), ("PREFIX", "usr"), ("TMPDIR", "usr/tmp")].map(|(name, to)| (name, self.path(to))));
        command.envs([("TERMUX_VERSION", "0.118.3"), ("ANDROID_ROOT", "/system"), ("PHONED_AGENT", "test")]);
        command.env("SVDIR", self.path("usr/var/service"));
        command
    }

    pub fn sh(&self, line: &str) -> Ran {
        Ran::of(self.command("bash").args(["-c", line]))
    }

    /// A release archive in the home folder, whose programs are scripts that run this build's.
    pub fn make_archive(&self) {
        for name in PROGRAMS {
            write_script(
                &self.path(&format!("home/release/bin/{name}")),
                &format!(r#"exec '{}' "$@""#, program(name).display()),
            );
        }
        fs::copy(repository().join("android/termux/bootstrap.sh"), self.path("home/release/bootstrap.sh")).unwrap();
        self.sh("cd release && sha256sum bin/* > SHA256SUMS && cd .. && tar -czf a.tar.gz release && sha256sum a.tar.gz > a.tar.gz.sha256").ok();
    }

    /// Ends what runit supervises, and runit, as a reboot does.
    pub fn shut_down(&self) {
        self.sh(
            r#"kill -9 $(cat $PREFIX/runsvdir.pid) && rm $PREFIX/runsvdir.pid && sv -w 30 force-shutdown $SVDIR/*"#,
        );
        wait_until("runit to end", || {
            self.sh("sv status phoned; sv status phone-agent").stdout.matches("not running").count() == 2
        });
    }
}
