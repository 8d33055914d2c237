//! Each kind of client turns on a switch through phoned and a real adb server.

use phoned_tests::scripted::{GOAL, ScriptedModel};
use phoned_tests::*;
use serde_json::{Value, json};

fn through_adb_server(sim_flags: &[&str], daemon_flags: &[&str]) -> Option<(Daemon, AdbServer, Sim)> {
    let (sim, server) = (Sim::start(sim_flags), AdbServer::start()?);
    server.connect(&sim);
    Some((Daemon::new(Some(&server)).start(daemon_flags), server, sim))
}

#[test]
fn the_agent_turns_on_a_switch_over_adb_alone_and_through_the_companion() {
    for (sim_flags, daemon_flags) in [(&["--no-companion"][..], &["--unattended"][..]), (&[], &["--countdown", "0"])] {
        let Some((daemon, _server, sim)) = through_adb_server(sim_flags, daemon_flags) else { return };
        let model = ScriptedModel::start();
        let ran = Ran::of(daemon.command("phone-agent").args([
            "run",
            GOAL,
            "--base-url",
            &model.base_url(),
            "--model",
            "scripted",
        ]));
        assert!(ran.stderr.contains("launch") && ran.stderr.contains("tap"), "{ran:?}");
        assert!(ran.ok().contains("Bluetooth is on."));
        assert_eq!(sim.value("settings", "bluetooth"), true);
        assert_eq!(daemon.ctl("status --json").json()["sharing"]["holder"], Value::Null);
    }
}

#[test]
fn phonectl_turns_on_a_switch() {
    let Some((daemon, _server, sim)) = through_adb_server(&["--no-companion"], &["--unattended"]) else { return };
    daemon.ctl("launch Settings").ok();
    let said = daemon.ctl(&format!("tap {}", daemon.element("Bluetooth")["ref"])).ok();
    assert!(said.lines().any(|line| line.contains("\"Bluetooth") && line.ends_with("switch on")), "{said}");
    assert_eq!(sim.value("settings", "bluetooth"), true);
}

#[test]
fn grpcurl_turns_on_a_switch_with_the_printed_line_and_no_proto_files() {
    let Some((daemon, _server, sim)) =
        through_adb_server(&["--no-companion"], &["--unattended"]).filter(|_| have("grpcurl"))
    else {
        return;
    };
    let shell = |line: &str| Ran::of(daemon.outside_command("sh").args(["-c", line]));
    let call = |method: &str, request: Value| {
        let line = daemon.grpcurl_line.replace("ScreenService/ReadScreen", method);
        shell(&line.replacen("grpcurl", &format!("grpcurl -d '{request}'"), 1))
    };
    assert!(shell(&daemon.grpcurl_line).json()["screen"]["text"].as_str().unwrap().contains("Settings"));
    let refusal = call("AppService/LaunchApp", json!({ "app": "Settings" })).stderr;
    assert!(refusal.contains("\"reason\": \"LEASE_REQUIRED\""), "{refusal}");

    let lease = call("LeaseService/AcquireLease", json!({})).json()["lease"]["id"].clone();
    call("AppService/LaunchApp", json!({ "lease": lease, "app": "Settings" })).ok();
    let tapped =
        call("InputService/Tap", json!({ "lease": lease, "target": { "selector": { "text": "Bluetooth" } } })).json();
    assert_eq!((&tapped["result"]["changed"], sim.value("settings", "bluetooth")), (&json!(true), json!(true)));

    let open = |rest: &str| shell(&format!("grpcurl -plaintext {} {rest}", daemon.address));
    let services = open("list").ok();
    assert!(
        ["grpc.reflection.v1.ServerReflection", "phoned.v1.InputService"].iter().all(|name| services.contains(name)),
        "{services}"
    );
    assert_eq!(open("grpc.health.v1.Health/Check").json()["status"], "SERVING");
    assert!(open("phoned.v1.ScreenService/ReadScreen").stderr.contains("Unauthenticated"));
}
