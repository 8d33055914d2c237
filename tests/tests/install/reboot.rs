//! A daemon on the phone itself, when adb goes and comes.

use phoned_tests::scripted::ScriptedModel;

use crate::*;

pub fn start_on_phone(daemon: &Daemon) -> Running {
    let mut running =
        Running::start(daemon.command("phoned").args(["--countdown", "0"]).env("ANDROID_ROOT", "/system"));
    running.line_with("grpcurl");
    running
}

#[test]
fn after_a_reboot_the_companion_serves_alone_until_adb_is_found_on_any_port() {
    in_own_network(|| {
        let (sim, daemon, model) = (phone(&[]), Daemon::new(None), ScriptedModel::start());
        let running = start_on_phone(&daemon);
        wait_until("the phone", || daemon.ctl("screen").code == Some(0));
        drop(running);
        sim.post("/owner/reboot", "");
        let _running = start_on_phone(&daemon);
        daemon.ctl("screen").refused("NO_PHONE");
        sim.post("/owner/unlock", "");
        does_a_task(
            &sim,
            &mut daemon.command("phone-agent"),
            &["--base-url", &model.base_url(), "--model", "scripted"],
        );
        assert!(sim.inputs().iter().all(|input| input["via"] == "companion"));

        for _ in 0..2 {
            daemon.ctl("shell true").refused("ADB_REQUIRED");
            let port = sim.ask("/owner/wireless-debugging")["port"].to_string();
            wait_until("adb", || daemon.ctl("status").ok().contains(&port));
            assert_eq!(daemon.ctl("shell getprop ro.product.model").ok(), "simphone\n");
            sim.post("/owner/reboot", "");
            sim.post("/owner/unlock", "");
            wait_until("the companion alone", || daemon.ctl("shell true").stderr.contains("ADB_REQUIRED"));
        }
    });
}

#[test]
fn an_app_that_listens_in_adbds_place_is_not_believed() {
    in_own_network(|| {
        let (sim, daemon) = (phone(&[]), Daemon::new(None));
        let _running = start_on_phone(&daemon);
        wait_until("the phone", || daemon.ctl("screen").code == Some(0));
        drop(sim);
        let impostor = phone(&[]);
        wait_until("the refusal", || daemon.ctl("screen").stderr.contains("cannot prove"));
        assert!(!impostor.state()["shell_lines"].to_string().contains("content query"));
    });
}
