use std::fs;

use phoned_tests::*;

use crate::*;

#[test]
fn adb_reads_byte_for_byte_and_moves_files_and_apps() {
    if !have("adb") {
        return;
    }
    on_both_routes(|rig| {
        let run = |script: &str| Ran::of(&mut guarded(rig, "--allow files,shell", script));
        fs::create_dir(rig.path("up")).unwrap();
        fs::write(rig.path("up/a.apk"), [b"PK\x03\x04".as_slice(), &noise(700_000)].concat()).unwrap();
        run("set -e; adb push up /sdcard/; adb pull /sdcard/up down; cmp up/a.apk down/a.apk
             adb exec-out cat /sdcard/up/a.apk | cmp - up/a.apk; adb shell cat /sdcard/up/a.apk | cmp - up/a.apk
             adb shell 'cat > /sdcard/b' < up/a.apk; adb pull /sdcard/b; cmp b up/a.apk
             adb exec-out screencap -p > screen.png; adb install up/a.apk; adb shell pm path com.example.installed")
        .ok();
        assert_eq!(image::open(rig.path("screen.png")).unwrap().width(), 1080);
        assert_eq!(run("adb shell 'exit 42'").code, Some(42));
        run("adb exec-in 'cat > /sdcard/c' < up/a.apk").ok();
        run("adb pull /sdcard/c && cmp c up/a.apk").ok();
        assert_ne!(run("adb pull /sdcard/none").code, Some(0));
        // A client that is killed behind input which nobody reads takes its command with it.
        run("mkfifo up.fifo; yes | adb shell 'echo up; sleep 600' > up.fifo & read up < up.fifo; kill -9 $!").ok();
        wait_until("its end", || !rig.sim.is_running_a_command());
        assert!(run("adb shell -tt").stderr.contains("interactive shell"));
        assert!(rig.ctl("status --json").json()["sharing"]["holder"].is_null(), "the lease was kept");
    });
}

#[test]
fn another_device_is_relayed_while_the_phone_is_guarded_under_each_of_its_names() {
    let Some((server, rig)) = through_server(&ALL_RULES) else { return };
    let (other, alias) = (Sim::start(&[]), rig.sim.adb.replace("127.0.0.1", "localhost"));
    server.connect(&other);
    server.connect_as(&alias, "device");
    owner(&rig, "pause");
    let run = |script: String| Ran::of(&mut guarded(&rig, "", &script));
    assert_eq!(run("adb devices".into()).ok().matches("\tdevice").count(), 3);
    assert!(run("adb shell true".into()).stderr.contains("more than one"));
    run(format!("adb -s {0} shell input keyevent HOME && adb -s {0} forward tcp:0 tcp:8766", other.adb)).ok();
    assert_eq!(other.inputs().len(), 1);
    for name in [&rig.sim.adb, &alias, "phoned"] {
        run(format!("adb -s {name} shell input keyevent HOME")).refused("PAUSED");
    }
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn the_installed_adb_takes_the_lease_with_a_countdown_until_it_is_uninstalled() {
    let Some((_server, rig)) = through_server(&["--countdown", "100"]) else { return };
    fs::create_dir_all(rig.path(".local/bin")).unwrap();
    let path = format!("{}:{}", rig.path(".local/bin").display(), std::env::var("PATH").unwrap());
    let sh = |script: &str| {
        let mut command = rig.outside_command("sh");
        command.args(["-c", script]).env("PATH", &path).env("HOME", rig.path("")).env("CTL", program("phonectl"));
        Running::start(&mut command)
    };
    assert!(sh("$CTL guard install").wait().ok().contains(".local/bin/adb"));
    let driving = sh("adb shell input keyevent HOME");
    wait_until("the card", || !rig.sim.overlay()["card"].is_null());
    assert!(rig.sim.inputs().is_empty());
    rig.sim.press("go");
    driving.wait().ok();
    assert!(rig.sim.inputs().len() == 1 && !rig.sim.overlay()["banner"].is_null());
    rig.sim.press("pause");
    sh("adb shell input keyevent HOME").wait().refused("PAUSED");
    rig.sim.press("resume");
    // Nothing is dialled: the port's number alone says that another server is meant.
    for option in ["-P 5999", "-P5999", "-H localhost -P 5999", "-L tcp:5999"] {
        sh(&format!("adb {option} shell input keyevent HOME")).wait().refused("the guard refuses the adb server");
    }
    for variable in ["ADB_SERVER_SOCKET=localfilesystem:$HOME/other", "ADB_SERVER_SOCKET= ANDROID_ADB_SERVER_PORT=5999"]
    {
        sh(&format!("{variable} adb shell input keyevent HOME")).wait().refused("the guard refuses the adb server");
    }
    assert_eq!(rig.sim.inputs().len(), 1);
    sh("adb -L $ADB_SERVER_SOCKET shell getprop").wait().ok();
    sh("$CTL --owner guard adb -- devices").wait().refused("needs a terminal");

    // Only the test's own folder is searched, so that a guard which the developer has installed stays.
    sh("PATH=$HOME/.local/bin $CTL guard uninstall").wait().ok();
    assert!(!rig.path(".local/bin/adb").exists());
}

#[test]
fn the_tcp_port_serves_only_its_own_user() {
    if !(cfg!(target_os = "linux") && have("setpriv") && have("perl")) {
        return;
    }
    let rig = Rig::unattended();
    let ask = r#"perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new("127.0.0.1:$ENV{ANDROID_ADB_SERVER_PORT}"); print $s "000chost:version"; read $s, $_, 4; print'"#;
    assert_eq!(Ran::of(&mut guarded(&rig, "", ask)).ok(), "OKAY");
    if rustix::process::geteuid().is_root() || skip("only root can be another user") {
        assert_eq!(Ran::of(&mut guarded(&rig, "", &format!("cd /; setpriv --reuid 65534 {ask}"))).ok(), "FAIL");
    }
}
