//! adb from another network, with a token and no adb key or server.

use std::process::Command;

use phoned_tests::*;

use crate::*;

/// `command`, in the namespaces of `holder`.
fn inside(holder: &Running, command: &Command) -> Command {
    let mut inside = Command::new("nsenter");
    inside.args(["-t", &holder.id().to_string(), "-U", "-n", "--preserve-credentials"]);
    inside.arg(command.get_program()).args(command.get_args());
    command.get_current_dir().map(|folder| inside.current_dir(folder));
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => inside.env(name, value),
            None => inside.env_remove(name),
        };
    }
    inside
}

#[test]
fn adb_works_from_another_network_that_has_only_a_token() {
    let can_unshare = || {
        Ran::of(Command::new("unshare").args("-rn ip link add near type veth peer name far".split(' '))).code == Some(0)
    };
    if !(have("adb")
        && have("ip")
        && have("unshare")
        && (can_unshare() || skip("network namespaces cannot be made here")))
    {
        return;
    }
    let hold = |command: &mut Command| {
        let mut holder = Running::start(command.args(["sh", "-c", "ip link set lo up && echo ready && exec cat"]));
        holder.line_with("ready");
        holder
    };
    let near = hold(Command::new("unshare").arg("-rn"));
    let far = hold(&mut inside(&near, Command::new("unshare").arg("-n")));
    let wire = format!("ip link add eth0 type veth peer name eth0 netns {}", far.id());
    for (side, first, host) in [(&near, wire.as_str(), 1), (&far, "true", 2)] {
        let script = format!("{first} && ip addr add 192.0.2.{host}/24 dev eth0 && ip link set eth0 up");
        Ran::of(&mut inside(side, Command::new("sh").args(["-c", &script]))).ok();
    }
    let (daemon, laptop) = (Daemon::new(None), Daemon::new(None));
    let mut sim =
        Running::start(&mut inside(&near, Command::new(program("simphone")).args(["--adb", "127.0.0.1:5555"])));
    sim.line_with("simphone");
    let flags = ["--adb", "127.0.0.1:5555", "--countdown", "0", "--listen", "0.0.0.0:8765"];
    let mut phoned = Running::start(&mut inside(&near, daemon.command("phoned").args(flags)));
    phoned.line_with("grpcurl");
    wait_until("the phone", || daemon.ctl("screen").code == Some(0));
    let mut create = daemon.as_owner("token create laptop --allow files,shell");
    let line = Ran::of(create.env("PHONED_URL", format!("unix://{}", daemon.home().socket().display()))).ok();
    Ran::of(&mut inside(&far, &laptop.phonectl(line.strip_prefix("phonectl ").unwrap()))).ok();

    std::fs::write(laptop.path("a.apk"), [b"PK\x03\x04".as_slice(), &noise(300_000)].concat()).unwrap();
    let script = "set -e; adb devices; adb shell am start -a android.intent.action.VIEW -d https://example.org
        adb shell uiautomator dump /dev/tty | grep -q com.example.browser; adb exec-out screencap -p > screen.png
        adb push a.apk /sdcard/; adb pull /sdcard/a.apk b; cmp a.apk b; adb install a.apk; adb shell pm list packages";
    let said = Ran::of(&mut inside(&far, &guarded(&laptop, "--allow files,shell", script))).ok();
    assert!(said.contains("\tdevice") && said.contains("package:com.example.installed"), "{said}");
    assert_eq!(image::open(laptop.path("screen.png")).unwrap().height(), 2400);
    assert!(!laptop.path(".android/adbkey").exists());
}
