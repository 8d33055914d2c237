//! Starting, finding the phone, losing it and finding it again.

use std::os::unix::fs::PermissionsExt;

use phoned_tests::*;
use rustix::process::Signal;
use serde_json::json;

fn wait_for_reason(daemon: &Daemon, reason: &str) -> String {
    wait_for(reason, || Some(daemon.ctl("screen")).filter(|ran| ran.stderr.contains(reason))).refused(reason)
}

fn wait_for_a_read(daemon: &Daemon) {
    wait_until("a read", || daemon.ctl("screen").code == Some(0));
}

#[test]
fn it_starts_with_no_phone_and_follows_one_through_the_adb_servers_life() {
    let Some(mut server) = AdbServer::start() else { return };
    server.stop();
    let daemon = Daemon::new(Some(&server)).start(&[]);
    assert_eq!(daemon.ctl("screen").code, Some(3));
    assert!(wait_for_reason(&daemon, "NO_PHONE").contains("no adb server"));
    assert_eq!(daemon.ctl("status --json").json()["adb"]["reason"], "NO_PHONE");

    let sim = Sim::start(&[]);
    for _ in 0..2 {
        server.restart();
        wait_for_reason(&daemon, "no phone is attached");
        server.connect(&sim);
        wait_for_a_read(&daemon);
    }
    assert_eq!(daemon.ctl("device --json").json()["apiLevel"], 36);
}

#[test]
fn several_phones_need_a_serial_but_one_listed_twice_or_on_a_new_port_does_not() {
    let Some(server) = AdbServer::start() else { return };
    let (one, other) =
        (Sim::start(&["--no-companion", "--model", "One"]), Sim::start(&["--no-companion", "--model", "Other"]));
    server.connect(&one);
    server.connect_as(&one.adb.replace("127.0.0.1", "localhost"), "device");
    let first = Daemon::new(Some(&server)).start(&[]);
    wait_for_a_read(&first);

    server.connect(&other);
    assert!(wait_for_reason(&Daemon::new(Some(&server)).start(&[]), "SEVERAL_PHONES").contains(&other.adb));
    let named = Daemon::new(Some(&server)).start(&["--serial", &other.adb]);
    wait_for_a_read(&named);
    assert_eq!(named.ctl("device --json").json()["model"], "Other");

    drop(one);
    wait_for_reason(&first, "this daemon's phone is not ready");
    let rebooted = Sim::start(&["--no-companion", "--model", "One"]);
    server.connect(&rebooted);
    wait_for_a_read(&first);
    assert_eq!(first.ctl("device --json").json()["model"], "One");
}

#[test]
fn an_unauthorised_phone_is_named_and_the_key_is_kept_once_accepted() {
    let sim = Sim::start(&["--no-companion", "--keys", "ask"]);
    let mut daemon = Daemon::new(None).start(&["--adb", &sim.adb]);
    assert!(wait_for_reason(&daemon, "PHONE_UNAUTHORIZED").contains("Allow USB debugging"));
    sim.press("allow");
    wait_for_a_read(&daemon);
    daemon.restart();
    wait_for_a_read(&daemon);

    let Some(server) = AdbServer::start() else { return };
    server.connect_as(&sim.adb, "unauthorized");
    wait_for_reason(&Daemon::new(Some(&server)).start(&[]), "PHONE_UNAUTHORIZED");
}

#[test]
fn a_frozen_or_cut_link_fails_the_call_and_mends_itself() {
    let rig = Rig::adb_only();
    for (fault, reason) in [("freeze", "PHONE_UNRESPONSIVE"), ("offline", "NO_PHONE")] {
        rig.sim.faults(json!({ fault: true }));
        rig.ctl("screen").refused(reason);
        rig.sim.faults(json!({ fault: false }));
        wait_for_a_read(&rig);
    }
}

#[test]
fn clients_that_race_start_one_daemon_from_the_config() {
    struct Stop<'a>(&'a Daemon);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.ctl("stop-daemon");
        }
    }
    let sim = Sim::start(&[]);
    let daemon =
        Daemon::new(None).with_file("config.toml", &format!("\u{feff}adb = \"{}\"\r\nunattended = true", sim.adb));
    let stop = Stop(&daemon);
    let clients: Vec<_> = (0..4).map(|_| daemon.spawn("status --json")).collect();
    let addresses: Vec<_> = clients.into_iter().map(|client| client.wait().json()["listening"].clone()).collect();
    assert!(addresses.iter().all(|address| *address == addresses[0]));
    wait_until("a tap", || daemon.ctl("tap --text Settings").code == Some(0));

    let mode = |path| std::fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        [daemon.home().state(""), daemon.home().token(), daemon.home().state("adbkey")].map(mode),
        [0o700, 0o600, 0o600]
    );
    let log = std::fs::read_to_string(daemon.home().log()).unwrap();
    assert!(log.contains("grpcurl") && !log.contains("phoned1_"));
    Ran::of(&mut daemon.command("phoned")).refused("a daemon is running");
    drop(stop);
    wait_until("the daemon to stop", || daemon.ctl("stop-daemon").stdout.contains("no daemon is running"));
}

#[test]
fn a_misspelt_key_is_named_even_by_a_client_and_flags_beat_the_environment_and_the_file() {
    let daemon = Daemon::new(None).with_file("config.toml", "# mine\nunatended = true\n");
    assert!(daemon.ctl("status").refused("line 2: unknown key `unatended`").contains("did you mean `unattended`?"));

    let daemon = daemon.with_file("config.toml", "unattended = true");
    for (environment, flags, expected) in
        [(None, vec![], true), (Some("false"), vec![], false), (Some("0"), vec!["--unattended"], true)]
    {
        let mut process = Running::start(
            daemon.command("phoned").envs(environment.map(|value| ("PHONED_UNATTENDED", value))).args(flags),
        );
        process.line_with("grpcurl");
        assert_eq!(daemon.ctl("status --json").json()["sharing"]["unattended"], expected);
        process.signal(Signal::TERM);
        process.wait().ok();
    }
}

#[test]
fn a_ref_from_before_a_restart_is_never_another_elements() {
    let mut rig = Rig::unattended();
    rig.sim.open("probe");
    let old = rig.element("Count")["ref"].clone();
    rig.daemon.restart();
    rig.sim.open("lab");
    assert!(rig.element("Slow")["ref"].as_u64() > old.as_u64());
    rig.ctl(&format!("tap {old}")).refused("STALE_REF");
}

#[test]
fn a_second_daemon_is_told_who_has_the_phone_and_a_restarted_one_has_it_back() {
    for start in [Rig::adb_only, Rig::unattended] {
        let mut rig = start();
        rig.screen();
        let second = Daemon::new(None).start(&["--adb", &rig.sim.adb, "--unattended"]);
        assert!(wait_for_reason(&second, "PHONE_CLAIMED").contains("phoned on "));
        second.ctl("tap --text Settings").refused("PHONE_CLAIMED");
        drop(second);
        rig.daemon.restart();
        rig.screen();

        rig.ctl("stop-daemon").ok();
        wait_for_a_read(&Daemon::new(None).start(&["--adb", &rig.sim.adb]));
    }
}

#[test]
fn phonectl_has_completions_and_json_errors() {
    let daemon = Daemon::new(None).start(&[]);
    assert!(daemon.ctl("completions bash").ok().contains("hide-keyboard"));
    let error: serde_json::Value = serde_json::from_str(&daemon.ctl("screen --json").stdout).unwrap();
    assert!(error["error"]["reason"] == "NO_PHONE" && error["error"]["hint"].is_string());
    assert_eq!(daemon.ctl("tap").code, Some(2));
}

#[test]
fn older_clients_get_reflection_v1alpha() {
    use tonic_reflection::pb::v1alpha::server_reflection_client::ServerReflectionClient;
    use tonic_reflection::pb::v1alpha::{ServerReflectionRequest, server_reflection_request::MessageRequest};

    let daemon = Daemon::new(None).start(&[]);
    let answer = block_on(async {
        let channel =
            tonic::transport::Endpoint::new(format!("http://{}", daemon.address)).unwrap().connect().await.unwrap();
        let request = ServerReflectionRequest {
            host: String::new(),
            message_request: Some(MessageRequest::ListServices(String::new())),
        };
        let answers = ServerReflectionClient::new(channel).server_reflection_info(tokio_stream::once(request)).await;
        answers.unwrap().into_inner().message().await.unwrap()
    });
    assert!(format!("{answer:?}").contains("phoned.v1.ScreenService"));
}
