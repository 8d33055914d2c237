//! `phonectl setup` from a computer.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use phoned_tests::*;

use crate::{attended, on_phone};

const NAME: &str = "phoned-1.2.3-aarch64-unknown-linux-musl.tar.gz";
const CONTENTS: &str = "abc";
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// A computer on which neither an adb server nor a daemon runs. It ends those that setup starts.
struct Computer {
    server: AdbServer,
    daemon: Daemon,
}

impl Computer {
    fn new() -> Option<Self> {
        let mut server = AdbServer::start()?;
        server.stop();
        Some(Self { daemon: Daemon::new(Some(&server)).with_file("config.toml", "countdown = 0"), server })
    }

    fn setup(&self, flags: &str) -> Command {
        let mut command = self.daemon.phonectl(&format!("setup {flags}"));
        command.envs(self.server.command().get_envs().filter_map(|(name, value)| Some((name, value?))));
        command
    }

    /// simphone has no pairing, so an `adb` ahead of the real one answers for it, in adb's words.
    fn pairing_adb(&self) -> std::ffi::OsString {
        let (folder, path) = (self.daemon.path("tools"), std::env::var("PATH").unwrap());
        fs::create_dir_all(&folder).unwrap();
        let script = format!(
            r#"#!/bin/sh
[ "$1" = pair ] || PATH={} exec adb "$@"
printf 'Enter pairing code: '; read -r code
[ "$code" = 482913 ] && echo "Successfully paired to $2 [guid=adb-SIM]" || echo 'Failed: Wrong password or connection was dropped.'
"#,
            shlex::try_quote(&path).unwrap()
        );
        fs::write(folder.join("adb"), script).unwrap();
        fs::set_permissions(folder.join("adb"), fs::Permissions::from_mode(0o755)).unwrap();
        folder.into()
    }
}

impl Drop for Computer {
    fn drop(&mut self) {
        self.daemon.ctl("stop-daemon");
        Ran::of(self.server.command().arg("kill-server"));
    }
}

fn write_archive(daemon: &Daemon, listed: &str) {
    fs::write(daemon.path(NAME), CONTENTS).unwrap();
    fs::write(daemon.path(&format!("{NAME}.sha256")), listed).unwrap();
}

#[test]
fn it_starts_the_server_pairs_connects_waits_for_allow_installs_and_reads() {
    let Some(computer) = Computer::new() else { return };
    let (sim, path) = (Sim::start(&["--no-companion", "--keys", "ask"]), computer.pairing_adb());
    let flags = format!("--pair {0} --connect {0} --wait 100", sim.adb);
    let with_code = |code: &str| Ran::with_input(computer.setup(&flags).env("PATH", &path), code);
    let wrong = with_code("111111\n");
    assert!(wrong.stdout.contains("started the adb server"), "{wrong:?}");
    wrong.refused("pairing failed: Failed: Wrong password");
    with_code("12\n").refused("six digits");

    let running = Running::start(computer.setup(&flags).args(["--code", "482 913"]).env("PATH", &path));
    wait_until("the request to allow", || running.stderr().contains("tap Allow"));
    sim.press("allow");
    let printed = running.wait().ok();
    for step in
        ["paired with", "found simphone", "installed the companion", "read the screen", "phonectl guard install"]
    {
        assert!(printed.contains(step), "{step}: {printed}");
    }

    let guarded = computer.daemon.path("guarded");
    fs::create_dir(&guarded).unwrap();
    let path = std::env::join_paths([guarded.as_os_str(), &path]).unwrap();
    let steps = Ran::of(computer.setup("--guard --json").env("PATH", &path)).json()["steps"].to_string();
    assert!(steps.contains("up to date") && guarded.join("adb").is_file(), "{steps}");
    assert!(!Ran::of(computer.setup("").env("PATH", &path)).ok().contains("guard"));
}

#[test]
fn with_no_phone_it_says_what_to_do_and_takes_one_that_is_plugged_in_meanwhile() {
    let Some(computer) = Computer::new() else { return };
    Ran::of(computer.setup("").env("PATH", "").env_remove("ANDROID_HOME")).refused("sudo apt install adb");
    assert!(Ran::of(&mut computer.setup("--wait 0")).refused("NO_PHONE").contains("turn on USB debugging"));
    assert_eq!(Ran::of(&mut computer.setup("--connect=-L:1")).code, Some(2));

    let (running, sim) = (Running::start(&mut computer.setup("--wait 100")), Sim::start(&["--no-companion"]));
    wait_until("the guide", || running.stderr().contains("Build number"));
    computer.server.connect(&sim);
    assert!(running.wait().ok().contains("read the screen"));
}

#[test]
fn a_daemon_that_goes_straight_to_adbd_gets_no_server_and_termux_in_front_is_no_failure() {
    let rig = attended(&["--no-companion"]);
    rig.sim.open("com.termux");
    let printed = rig.ctl("setup").ok();
    assert!(printed.contains("withheld") && !rig.path("no-server").exists(), "{printed}");
    rig.ctl(&format!("setup --connect {}", rig.sim.adb)).refused("which this daemon does not use");
}

#[test]
fn the_archive_is_placed_with_the_owners_consent_and_the_phone_is_left_free() {
    let Some(computer) = Computer::new() else { return };
    let sim = Sim::start(&["--no-companion"]);
    write_archive(&computer.daemon, &format!("\u{feff}{}  {NAME}\r\n", SHA256.to_uppercase()));
    let running = Running::start(&mut computer.setup(&format!("--connect {} --archive {NAME} --wait 100", sim.adb)));
    wait_until("the approval", || !sim.overlay()["approval"].is_null());
    sim.press("allow");
    let printed = running.wait().ok();
    assert_eq!(
        printed.lines().last().unwrap(),
        "termux-setup-storage; tar -xzf /sdcard/Download/phoned-1.2.3-aarch64-unknown-linux-musl.tar.gz -C \"$TMPDIR\" \
         && bash \"$TMPDIR\"/phoned-1.2.3-aarch64-unknown-linux-musl/bootstrap.sh"
    );
    assert_eq!(on_phone(&computer.server, &format!("cat /sdcard/Download/{NAME}")), CONTENTS);
    wait_until("the companion to be free", || sim.state()["companion"]["connected"] == false);
}

#[test]
fn a_wrong_archive_is_refused_before_anything_is_started() {
    let daemon = Daemon::new(None).with_file(NAME, CONTENTS);
    let place = |name: &str| Ran::of(daemon.phonectl("setup --archive").arg(name).env("PATH", ""));
    place(NAME).refused(".sha256");
    write_archive(&daemon, &SHA256.replace('b', "c"));
    place(NAME).refused("does not match");
    place(&NAME.replace("aarch64", "x86_64")).refused("is not the phone's archive");
    place(&NAME.replace("1.2.3", "$(id)")).refused("is not the phone's archive");
    assert!(!daemon.home().socket().exists());
}
