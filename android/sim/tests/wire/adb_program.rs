//! Through the real `adb` and its server.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use phoned_wire::dump;
use phoned_wire::frame::{PACKAGE, READER_CLASS, ReaderGreeting};

use crate::harness::{COMPANION_APK, Running, Sim, apk, assert_companion_answers, wait_until};

/// A server of its own, on a private socket and with its own key, which looks for no other device.
struct Adb<'a> {
    home: &'a Path,
    _server: Running,
}

fn command(home: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("adb");
    command.args(arguments).current_dir(home).env("HOME", home).env_remove("ANDROID_SERIAL");
    command.env("ADB_SERVER_SOCKET", format!("localfilesystem:{}", home.join("adb").display()));
    command.envs(["ADB_MDNS", "ADB_EMU", "ADB_USB", "ADB_LOCAL_TRANSPORT_MAX_PORT"].map(|name| (name, "0")));
    command.stdin(Stdio::null());
    command
}

impl<'a> Adb<'a> {
    fn connect(sim: &'a Sim) -> Option<Self> {
        let home = sim.folder.path();
        phoned_needs::have("adb").then_some(())?;
        let server = command(home, &["server", "nodaemon"]).stderr(Stdio::null()).spawn().unwrap();
        let adb = Self { home, _server: Running(server) };
        wait_until("the adb server listens", || UnixStream::connect(home.join("adb")).is_ok());
        adb.run(&["connect", &sim.adb.to_string()]);
        Some(adb)
    }

    fn run(&self, arguments: &[&str]) -> Output {
        command(self.home, arguments).output().unwrap()
    }

    fn text(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.run(arguments).stdout).unwrap()
    }

    fn wait_for_device(&self) {
        wait_until("the phone is online", || self.text(&["get-state"]) == "device\n");
    }

    fn forward(&self, port: u16) -> (&'static str, u16) {
        ("127.0.0.1", self.text(&["forward", "tcp:0", &format!("tcp:{port}")]).trim().parse().unwrap())
    }
}

#[test]
fn a_new_key_waits_for_the_owner_and_is_known_by_its_signature_afterwards() {
    let sim = Sim::start(&["--keys", "ask", "--model", "Pixel 9"]);
    let Some(adb) = Adb::connect(&sim) else { return };
    wait_until("the owner is asked", || sim.state()["keys_waiting"] == 1);
    assert!(adb.text(&["devices"]).contains("unauthorized"));
    sim.post("/owner/allow", "");
    adb.wait_for_device();
    assert!(adb.text(&["devices", "-l"]).contains("model:Pixel_9"));

    adb.run(&["disconnect"]);
    adb.run(&["connect", &sim.adb.to_string()]);
    adb.wait_for_device();
    assert_eq!(sim.state()["keys_waiting"], 0);
}

#[test]
fn shells_carry_output_input_and_exit_codes() {
    let sim = Sim::start(&[]);
    let Some(adb) = Adb::connect(&sim) else { return };
    adb.wait_for_device();
    let line = "echo out; echo err >&2; exit 3";
    let output = adb.run(&["shell", line]);
    assert_eq!((&output.stdout[..], &output.stderr[..], output.status.code()), (&b"out\n"[..], &b"err\n"[..], Some(3)));
    assert_eq!(adb.text(&["shell", "-x", line]), "out\nerr\n");

    for (arguments, expected) in [(&["shell", "grep -c ."][..], "2\n"), (&["shell"], "a\nb\n")] {
        let mut child = command(adb.home, arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"echo 'a\nb'\n").unwrap();
        assert_eq!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(), expected);
    }

    let tree = dump::parse(&adb.run(&["exec-out", "uiautomator", "dump", "/dev/tty"]).stdout).unwrap();
    assert!(tree.windows[0].nodes.iter().any(|node| node.text == "Settings"));
    let screenshot = image::load_from_memory(&adb.run(&["exec-out", "screencap", "-p"]).stdout).unwrap();
    assert_eq!((screenshot.width(), screenshot.height()), (1080, 2400));
    sim.post("/faults", r#"{"multiple_displays": true}"#);
    assert!(adb.run(&["exec-out", "screencap", "-p"]).stdout.starts_with(b"[Warning] Multiple displays"));
}

#[test]
fn files_installs_and_forwards() {
    let sim = Sim::start(&[]);
    let Some(adb) = Adb::connect(&sim) else { return };
    adb.wait_for_device();
    std::fs::write(adb.home.join("a.apk"), apk()).unwrap();
    adb.run(&["push", "a.apk", "/sdcard/new/a b"]);
    adb.run(&["pull", "/sdcard/new", "pulled"]);
    assert!(std::fs::read(adb.home.join("pulled/a b")).unwrap() == apk());
    assert!(!adb.run(&["push", "a.apk", "/system/a"]).status.success());

    assert_companion_answers(adb.forward(8766));
    assert!(adb.text(&["install", "a.apk"]).contains("Success"));
    assert_eq!(adb.text(&["shell", "pm list packages installed"]), "package:com.example.installed\n");
    std::fs::write(adb.home.join("a.apk"), COMPANION_APK).unwrap();
    assert!(!adb.run(&["install", "a.apk"]).status.success());
    assert_eq!(adb.text(&["uninstall", PACKAGE]), "Success\n");
    assert!(adb.text(&["install", "a.apk"]).contains("Success"));
    assert_eq!(sim.state()["companion"]["enabled"], false);
}

#[test]
fn the_reader_is_reached_by_its_port_and_ends_with_its_shell() {
    let sim = Sim::start(&[]);
    let Some(adb) = Adb::connect(&sim) else { return };
    adb.wait_for_device();
    let path = adb.text(&["shell", "pm", "path", PACKAGE]).trim().replace("package:", "");
    let line = format!("CLASSPATH={path} app_process / {READER_CLASS}");
    let mut shell = Running(command(adb.home, &["shell", &line]).stdout(Stdio::piped()).spawn().unwrap());
    let greeting = BufReader::new(shell.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_companion_answers(adb.forward(ReaderGreeting::parse(&greeting).unwrap().port));
    assert_eq!(sim.state()["companion"]["reader_running"], true);
    drop(shell);
    wait_until("the reader exits", || sim.state()["companion"]["reader_running"] == false);
}

#[test]
fn a_command_ends_with_its_stream() {
    let sim = Sim::start(&[]);
    let Some(adb) = Adb::connect(&sim) else { return };
    adb.wait_for_device();
    for line in ["sleep 1000", "yes", "yes >/dev/null", "yes | wc", "logcat"] {
        // Nobody reads the output, and no command reads this input.
        let input = std::fs::File::open("/dev/zero").unwrap();
        let shell = Running(command(adb.home, &["shell", line]).stdin(input).stdout(Stdio::piped()).spawn().unwrap());
        wait_until("the command runs", || sim.state()["running_commands"] == 1);
        assert_eq!(sim.state()["shell_lines"].as_array().unwrap().last().unwrap(), line);
        drop(shell);
        wait_until("the command ends", || sim.state()["running_commands"] == 0);
    }
}

#[test]
fn a_file_streams_through_the_shell_both_ways() {
    let sim = Sim::start(&[]);
    let Some(adb) = Adb::connect(&sim) else { return };
    adb.wait_for_device();
    std::fs::write(adb.home.join("a"), apk()).unwrap();
    let input = std::fs::File::open(adb.home.join("a")).unwrap();
    assert!(command(adb.home, &["shell", "cat >/sdcard/a"]).stdin(input).status().unwrap().success());
    assert!(adb.run(&["exec-out", "cat /sdcard/a | tail -c +2"]).stdout == apk()[1..]);
}
