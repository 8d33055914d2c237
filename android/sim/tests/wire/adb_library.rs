//! Straight to adbd, with the crate that the daemon uses.

use std::net::TcpListener;

use adb_client::ADBDeviceExt;
use adb_client::tcp::ADBTcpDevice;
use phoned_wire::frame::PACKAGE;

use crate::harness::{COMPANION_APK, Sim, apk, assert_companion_answers, wait_until};

pub fn connect(sim: &Sim) -> adb_client::Result<ADBTcpDevice> {
    ADBTcpDevice::new_with_custom_private_key(sim.adb, sim.folder.path().join("missing-key"))
}

pub fn shell(device: &ADBTcpDevice, line: &str) -> adb_client::Result<String> {
    let mut output = Vec::new();
    device.shell_command(line, Some(&mut output), None)?;
    Ok(String::from_utf8(output).unwrap())
}

#[test]
fn streams_share_one_connection() {
    let sim = Sim::start(&[]);
    let device = connect(&sim).unwrap();
    sim.post("/faults", r#"{"dump_delay_ms": 600000}"#);
    std::thread::scope(|scope| {
        let stuck = scope.spawn(|| shell(&device, "uiautomator dump"));
        wait_until("the dump runs", || sim.state()["counters"]["dumps"] == 1);
        assert_eq!(shell(&device, "echo a; echo b >&2").unwrap(), "a\nb\n");
        sim.post("/faults", r#"{"offline": true}"#);
        assert!(stuck.join().unwrap().is_err());
    });
    assert!(connect(&sim).is_err());
}

#[test]
fn from_android_14_a_large_push_fails_as_it_does_on_the_real_adbd() {
    let sim = Sim::start(&["--api", "34"]);
    let error = connect(&sim).unwrap().push(&mut &apk()[..], "/data/local/tmp/a.apk").unwrap_err();
    assert!(error.to_string().contains("OKAY"), "{error}");
}

#[test]
fn files_installs_and_forwards() {
    let sim = Sim::start(&["--api", "33"]);
    let device = connect(&sim).unwrap();
    device.push(&mut &apk()[..], "/data/local/tmp/a.apk").unwrap();
    assert_eq!(device.stat("/data/local/tmp/a.apk").unwrap().file_size as usize, apk().len());
    assert_eq!(device.list("/data/local/tmp").unwrap().len(), 1);
    let mut pulled = Vec::new();
    device.pull("/data/local/tmp/a.apk", &mut pulled).unwrap();
    assert!(pulled == apk());

    let local = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    device.forward("tcp:8766", &format!("tcp:{}", local.port())).unwrap();
    assert_companion_answers(local);

    device.uninstall(PACKAGE, None).unwrap();
    let path = sim.folder.path().join("a.apk");
    std::fs::write(&path, COMPANION_APK).unwrap();
    device.install(&path, None).unwrap();
    assert_eq!(sim.state()["companion"]["installed"], true);
}

#[test]
fn ls_prints_columns_since_this_service_has_a_terminal() {
    let sim = Sim::start(&[]);
    let device = connect(&sim).unwrap();
    shell(&device, "touch /data/local/tmp/a '/data/local/tmp/b c'").unwrap();
    assert_eq!(shell(&device, "ls /data/local/tmp").unwrap(), "a  b\\ c\n");
    assert_eq!(shell(&device, "ls -1 /data/local/tmp").unwrap(), "a\nb\\ c\n");
    assert_eq!(shell(&device, "ls /data/local/tmp | cat").unwrap(), "a\nb c\n");
}

#[test]
fn a_dropped_link_loses_the_reply_but_not_the_input() {
    let sim = Sim::start(&[]);
    sim.post("/faults", r#"{"drop_link_after_input": true}"#);
    assert!(shell(&connect(&sim).unwrap(), "input tap 100 400; echo done").is_err());
    assert_eq!(sim.state()["foreground"], "com.android.settings");
    assert_eq!(shell(&connect(&sim).unwrap(), "input keyevent 4; echo done").unwrap(), "done\n");

    let log = sim.log();
    assert_eq!((&log[0]["kind"], &log[0]["x"], &log[0]["via"]), (&"tap".into(), &100.into(), &"adb".into()));
    assert_eq!((log.len(), &log[1]["text"]), (2, &"BACK".into()));
}

#[test]
fn a_frozen_adbd_acts_only_once_it_thaws() {
    let sim = Sim::start(&[]);
    let device = connect(&sim).unwrap();
    sim.post("/faults", r#"{"freeze": true}"#);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| shell(&device, "input keyevent BACK; echo done"));
        assert_companion_answers(sim.companion);
        sim.post("/owner/key", "HOME");
        sim.post("/faults", r#"{"freeze": false}"#);
        assert_eq!(waiting.join().unwrap().unwrap(), "done\n");
    });
    assert_eq!(sim.log().iter().map(|line| &line["text"]).collect::<Vec<_>>(), ["HOME", "BACK"]);
}
