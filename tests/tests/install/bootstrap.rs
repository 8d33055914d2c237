use std::fs;
use std::net::TcpStream;

use phoned_tests::scripted::ScriptedModel;
use serde_json::{Value, json};

use crate::termux::{PROGRAMS, Termux, write_script};
use crate::*;

const PHANTOMS: &str = "settings_enable_monitor_phantom_procs";

fn wireless_debugging(sim: &Sim) -> Value {
    sim.ask("/owner/wireless-debugging")
}

fn configure(termux: &Termux, model: &ScriptedModel) {
    fs::create_dir_all(termux.path("home/.config/phoned")).unwrap();
    fs::write(termux.path("home/.config/phoned/config.toml"), "countdown = 0").unwrap();
    let settings = format!("base_url = \"{}\"\nmodel = \"scripted\"", model.base_url());
    fs::write(termux.path("home/.config/phoned/agent.toml"), settings).unwrap();
}

fn delegates_a_task(termux: &Termux, sim: &Sim) {
    wait_until("the task service", || termux.sh("phone-agent tasks").code == Some(0));
    does_a_task(sim, &mut termux.command("phone-agent"), &["--remote"]);
}

fn has_adb(termux: &Termux) -> bool {
    termux.sh("phonectl shell true").code == Some(0)
}

#[test]
fn it_pairs_installs_runs_again_outlasts_a_reboot_and_is_undone() {
    in_own_network(|| {
        let Some(termux) = Termux::new() else { return };
        let (sim, model) = (phone(&["--keys", "ask", "--no-companion"]), ScriptedModel::start());
        sim.faults(json!({ "tcpip_off": true }));
        let (shown, at_first) = (wireless_debugging(&sim), sim.state());
        termux.make_archive();
        configure(&termux, &model);

        let mut bootstrap = termux.command("bash");
        let mut first = Running::start(bootstrap.arg("release/bootstrap.sh").env("PHONE_AGENT_API_KEY", "a-key"));
        first.line_with("Split screen");
        let (port, pairing, code) = (&shown["port"], &shown["pairing_port"], shown["code"].as_str().unwrap());
        let wrong = if code == "000000" { "000001" } else { "000000" };
        first.write(&format!(
            "what?\n192.0.2.7:{port} \n{pairing}\n{wrong}\n{pairing}\n{} {}\r\n",
            &code[..3],
            &code[3..]
        ));
        first.line_with("tap Allow");
        sim.press("allow");
        first.line_with("Checking");
        let said = first.wait().ok();
        for expected in ["Pairing failed", "changed: adb listens", "com.termux is exempt from Doze", PHANTOMS] {
            assert!(said.contains(expected), "{expected}: {said}");
        }
        assert!(
            !said.contains("a-key") && termux.read("home/.config/phoned/state/keys/PHONE_AGENT_API_KEY") == "a-key\n"
        );
        assert_eq!(sim.state()["settings"]["global"][PHANTOMS], "false");
        assert!(termux.read("usr/called").contains("termux-wake-lock"));
        assert!(TcpStream::connect("127.0.0.1:5037").is_err());
        assert_eq!(termux.sh("grep -l 'nodaemo[n]' /proc/[0-9]*/cmdline; ls $TMPDIR").stdout, "");
        delegates_a_task(&termux, &sim);

        let settled = sim.state()["settings"].clone();
        termux
            .sh("phoned-bootstrap() { bash $PREFIX/bin/phoned-bootstrap \"$@\"; }; phoned-bootstrap --archive a.tar.gz")
            .ok();
        assert_eq!(sim.state()["settings"], settled);
        let pid = || termux.read("usr/var/service/phoned/supervise/pid");
        let killed = pid();
        termux.sh(&format!("kill -9 {killed}")).ok();
        wait_until("a new daemon", || !["", &killed].contains(&pid().as_str()));

        termux.shut_down();
        sim.post("/owner/reboot", "");
        sim.post("/owner/unlock", "");
        termux.sh("~/.termux/boot/phoned").ok();
        wait_until("the daemon", || termux.path("home/.config/phoned/state/socket").exists());
        delegates_a_task(&termux, &sim);
        assert!(termux.sh("phonectl shell true").refused("ADB_REQUIRED").contains("Wireless debugging"));
        let port = wireless_debugging(&sim)["port"].clone();
        wait_until("adb on its new port", || has_adb(&termux));

        Ran::with_input(termux.command("bash").args(["../usr/bin/phoned-bootstrap", "--undo"]), &format!("{port}\n"))
            .ok();
        let at_last = sim.state();
        assert_eq!(at_last["companion"]["installed"], false);
        for kept in ["/settings/global", "/settings/secure/enabled_accessibility_services", "/battery_exempt"] {
            assert_eq!(at_last.pointer(kept).unwrap(), at_first.pointer(kept).unwrap(), "{kept}");
        }
        assert_eq!(termux.sh("ls -A $SVDIR ~/.termux/boot $PREFIX/bin | grep '^[.]*phone'").stdout, "");
        assert!(!termux.path("home/.config/phoned/state/socket").exists());
        assert_eq!(termux.read("home/.config/phoned/config.toml"), "countdown = 0");
    });
}

#[test]
fn with_no_archive_it_builds_from_its_clone_and_undo_closes_only_what_it_opened() {
    in_own_network(|| {
        let Some(termux) = Termux::new() else { return };
        let (sim, model) = (phone(&["--api", "31"]), ScriptedModel::start());
        termux.make_archive();
        configure(&termux, &model);
        // The real build is `packaged`'s to test.
        write_script(
            &termux.path("usr/bin/cargo"),
            r#"[ -f "$6/Cargo.toml" ] && mkdir -p "$4" && cp -R ~/release/bin "$4""#,
        );
        Ran::of(termux.command("bash").arg(repository().join("android/termux/bootstrap.sh"))).ok();
        assert!(termux.read("usr/called").contains(" rust\n"));
        assert!(PROGRAMS.iter().all(|name| termux.path(&format!("usr/bin/{name}")).exists()));
        let limit = || sim.state()["settings"]["config"]["activity_manager/max_phantom_processes"].clone();
        assert_eq!(limit(), "2147483647");

        termux.sh("bash $PREFIX/bin/phoned-bootstrap --undo").ok();
        let state = sim.state();
        assert!(limit().is_null() && state["companion"]["enabled"] == true && state["faults"]["tcpip_off"] == false);
    });
}

#[test]
fn the_port_opens_only_if_wanted_undo_closes_it_and_the_owner_can_install_again() {
    in_own_network(|| {
        let Some(termux) = Termux::new().filter(|_| have("script")) else { return };
        let (sim, model) = (phone(&["--no-companion"]), ScriptedModel::start());
        sim.faults(json!({ "tcpip_off": true }));
        termux.make_archive();
        configure(&termux, &model);
        fs::write(
            termux.path("home/.config/phoned/phones.toml"),
            "version = 1\n[phones.default]\nurl = \"127.0.0.1:9\"\ntoken = \"a\"",
        )
        .unwrap();
        let at_terminal = |flags: &str, is_open: bool| {
            let shown = wireless_debugging(&sim);
            let answers =
                format!("{}\n{}\n{}\n", shown["port"], shown["pairing_port"], shown["code"].as_str().unwrap());
            fs::write(termux.path("home/answers"), answers).unwrap();
            // The services must outlast this terminal, at which the owner confirms bringing the companion back.
            termux.sh(". $PREFIX/etc/profile.d/start-services.sh").ok();
            termux.sh(&format!("echo yes | script -qec 'bash release/bootstrap.sh {flags} < answers' /dev/null")).ok();
            assert_eq!(sim.state()["companion"]["enabled"], flags != "--undo");
            wait_until("the port", || sim.state()["faults"]["tcpip_off"] != is_open);
        };
        for (flags, is_open) in [("--wireless-only", false), ("--open-port", true), ("--undo", false), ("", true)] {
            at_terminal(flags, is_open);
        }
    });
}

/// Installed from an archive, on a phone whose port 5555 is open.
fn installed(termux: &Termux, model: &ScriptedModel) {
    termux.make_archive();
    configure(termux, model);
    termux.sh("bash release/bootstrap.sh").ok();
}

#[test]
fn beside_a_secure_folder_undo_removes_the_app_or_fails_and_can_be_run_again() {
    in_own_network(|| {
        let Some(termux) = Termux::new() else { return };
        let (sim, model) = (phone(&["--no-companion", "--api", "34"]), ScriptedModel::start());
        sim.faults(json!({ "secure_folder": true }));
        installed(&termux, &model);
        let undo = || termux.sh("bash $PREFIX/bin/phoned-bootstrap --undo");
        sim.faults(json!({ "uninstall_blocked": true }));
        undo().refused("DELETE_FAILED_USER_RESTRICTED");
        sim.faults(json!({ "uninstall_blocked": false, "missing_service": "package" }));
        undo().refused("Can't find service");
        sim.faults(json!({ "missing_service": null }));
        // As an earlier bootstrap left it, when `pm` threw.
        termux.sh("sed -i 's/^companion no$/companion /' ~/.config/phoned/state/before-bootstrap").ok();
        undo().ok();
        assert_eq!(sim.state()["companion"]["installed"], false);
    });
}

#[test]
fn a_phone_that_cannot_say_what_it_has_is_not_changed() {
    in_own_network(|| {
        let Some(termux) = Termux::new() else { return };
        let sim = phone(&["--no-companion"]);
        termux.make_archive();
        for service in ["package", "deviceidle"] {
            sim.faults(json!({ "missing_service": service }));
            termux.sh("bash release/bootstrap.sh").refused("cannot tell");
            assert!(sim.state()["settings"]["global"][PHANTOMS].is_null());
        }
    });
}

#[test]
fn after_a_start_at_boot_nothing_is_captured_until_termux_has_been_opened() {
    in_own_network(|| {
        let Some(termux) = Termux::new() else { return };
        let (_sim, model) = (phone(&[]), ScriptedModel::start());
        write_script(&termux.path("usr/bin/termux-battery-status"), "echo {}");
        // Android gives a recorder silence, and no error.
        let recorder = r#"[ "$1" != -f ] || { echo silence > "$2"; echo Recording started; }"#;
        write_script(&termux.path("usr/bin/termux-microphone-record"), recorder);
        installed(&termux, &model);
        fs::write(termux.path("home/.config/phoned/config.toml"), "countdown = 0\nallow = ['private']").unwrap();
        let boot = || {
            termux.sh("~/.termux/boot/phoned").ok();
            wait_until("the daemon", || termux.sh("phonectl shell true").code == Some(0));
        };
        let record = || termux.sh(r#"phone-agent tool record_audio --allow private --args '{"seconds": 1}'"#);
        let log_in = r#"for file in $PREFIX/etc/profile.d/*.sh; do . "$file"; done"#;

        termux.shut_down();
        boot();
        record().refused("open Termux");
        for tool in ["take_photo", "listen"] {
            termux.sh(&format!("phone-agent tool {tool} --allow private")).refused("started at boot");
        }
        termux.sh(&format!("SSH_CONNECTION=there; {log_in}")).ok();
        record().refused("open Termux");
        termux.sh(log_in).ok();
        record().ok();
        // The owner can be quicker than Termux:Boot.
        boot();
        record().ok();

        termux.sh("bash $PREFIX/bin/phoned-bootstrap --undo").ok();
        assert_eq!(termux.sh("find $PREFIX/etc -name 'phoned*'").ok(), "");
    });
}

#[test]
fn a_damaged_archive_and_a_computer_are_refused_before_anything_changes() {
    let Some(termux) = Termux::new() else { return };
    termux.make_archive();
    termux.sh("TERMUX_VERSION= bash release/bootstrap.sh").refused("not Termux");
    termux.sh("TERMUX_VERSION=googleplay.2025 bash release/bootstrap.sh").refused("F-Droid");
    termux.sh("bash release/bootstrap.sh --archive none.tar.gz").refused("cannot get none.tar.gz");
    termux.sh("echo >> a.tar.gz; bash release/bootstrap.sh --archive a.tar.gz").refused("does not match");
    termux.sh("echo >> release/bin/phoned; bash release/bootstrap.sh").refused("damaged");
    assert!(!termux.path("usr/bin/phoned").exists());
}
