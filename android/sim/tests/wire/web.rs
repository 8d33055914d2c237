//! The web port, and the program's own life.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use phoned_wire::frame::{self, Handshake, PROTOCOL, Prover};
use serde_json::{Value, json};

use crate::harness::Sim;

#[test]
fn the_owner_drives_the_phone() {
    let sim = Sim::start(&[]);
    assert_eq!(sim.post("/owner/launch", "com.android.settings"), 200);
    assert_eq!(sim.post("/owner/tap", r#"{"text": "Bluetooth"}"#), 200);
    assert_eq!(sim.post("/owner/tap", r#"{"text": "Nothing"}"#), 404);
    assert_eq!(sim.post("/owner/tap", "{}"), 400);
    assert_eq!(sim.state()["apps"]["com.android.settings"]["bluetooth"], true);
    assert_eq!(sim.log()[1]["via"], "finger");
}

#[test]
fn other_sites_and_bad_faults_are_refused() {
    let sim = Sim::start(&[]);
    assert_eq!(sim.request("GET /state", "Host: example.com", "").0, 403);
    assert_eq!(sim.request("POST /owner/lock", "Host: localhost\r\nOrigin: http://example.com", "").0, 403);
    assert_eq!(sim.state()["locked"], false);
    assert_eq!(sim.request("POST /owner/lock", &format!("Host: {0}\r\nOrigin: http://{0}", sim.web), "").0, 200);

    for faults in [r#"{"offline": true, "ofline": true}"#, r#"{"offline": true, "size_override": "0x0"}"#, "[]"] {
        assert_eq!(sim.post("/faults", faults), 400);
    }
    assert_eq!(sim.state()["faults"]["offline"], false);
}

#[test]
fn taps_on_a_replay_are_logged() {
    let sim = Sim::start(&[]);
    sim.post("/replay", r#"<hierarchy><node package="a.b" text="Hi" bounds="[0,0][400,800]"/></hierarchy>"#);
    sim.post("/owner/tap", r#"{"text": "Hi"}"#);
    let tap = &sim.log()[0];
    assert_eq!((&tap["x"], &tap["y"], &tap["package"]), (&200.into(), &400.into(), &"a.b".into()));
    sim.request("DELETE /replay", "Host: localhost", "");
    assert_eq!(sim.state()["foreground"], "com.android.launcher3");
}

#[test]
fn it_exits_cleanly_when_told_to() {
    let mut sim = Sim::start(&[]);
    Command::new("sh").args(["-c", &format!("kill {}", sim.process.0.id())]).status().unwrap();
    assert!(sim.process.0.wait().unwrap().success());
}

/// Sends a message to the companion, and gives the first answer of the kind named.
fn exchange(socket: &mut TcpStream, message: Value, kind: &str) -> Value {
    socket.write_all(&frame::encode(&message).unwrap()).unwrap();
    loop {
        let mut length = [0; 4];
        socket.read_exact(&mut length).unwrap();
        let answer: Value = serde_json::from_reader((&*socket).take(u32::from_be_bytes(length).into())).unwrap();
        if let Some(answer) = answer.get(kind) {
            return answer.clone();
        }
    }
}

#[test]
fn the_owner_presses_only_what_is_on_the_screen_and_only_injections_are_logged() {
    let sim = Sim::start(&[]);
    let buttons =
        ["go", "busy", "allow", "allow-task", "allow-always", "deny", "talk", "finger-down", "pause", "resume", "stop"];
    let press_all = || buttons.map(|button| sim.post(&format!("/owner/{button}"), "Hello"));
    assert_eq!(press_all(), [409; 11]);

    let (mut socket, state, nonce) = (TcpStream::connect(sim.companion).unwrap(), sim.state(), "0".repeat(64));
    let challenge = exchange(&mut socket, json!({"hello": {"nonce": nonce}}), "challenge");
    let (token, companion_nonce) =
        (state["companion"]["token"].as_str().unwrap(), challenge["nonce"].as_str().unwrap());
    let mac = Handshake { token, daemon_nonce: &nonce, companion_nonce }.prove(Prover::Daemon);
    let proof = json!({"mac": mac, "protocol": PROTOCOL, "daemon_id": "a", "daemon_name": "a"});
    exchange(&mut socket, json!({"proof": proof}), "welcome");
    let approval = json!({"id": 2, "target": [1, 2, 3, 4], "offers_always": true});
    let show = json!({"show": {"card": {"id": 1}, "banner": {"agent": "Ada"}, "approval": approval}});
    exchange(&mut socket, json!({"request": {"id": 1, "call": show}}), "reply");

    assert_eq!(press_all(), [200; 11]);
    let overlay = &sim.state()["overlay"];
    assert_eq!((&overlay["outbox"], &overlay["banner"]["agent"]), (&json!(10), &json!("Ada")));
    assert_eq!(overlay["approval"]["target"], approval["target"]);
    assert_eq!(overlay["approval"]["offers_always"], true);
    assert_eq!((sim.post("/owner/talk-open", ""), sim.post("/owner/type", "Hi")), (200, 200));
    let adb = adb_client::tcp::ADBTcpDevice::new_with_custom_private_key(sim.adb, sim.folder.path().join("no-key"));
    adb_client::ADBDeviceExt::shell_command(&adb.unwrap(), "input tap 500 120; input text a", None, None).unwrap();
    assert_eq!(sim.log().iter().map(|line| &line["kind"]).collect::<Vec<_>>(), ["overlay", "overlay"]);
}

#[test]
fn a_test_can_jump_to_a_page_and_set_its_state() {
    let sim = Sim::start(&[]);
    assert_eq!(sim.post("/owner/show", r#"{"package": "com.example.shop", "page": "nowhere"}"#), 404);
    assert_eq!(sim.post("/owner/show", r#"{"package": "com.example.shop", "page": "pay"}"#), 200);
    assert_eq!(sim.post("/owner/set", r#"{"package": "com.example.shop", "key": "total", "value": "$99.00"}"#), 200);
    assert!(sim.request("GET /tree", "Host: localhost", "").1.contains("Total: $99.00"));
    sim.post("/owner/tap", r#"{"text": "Pay now"}"#);
    assert_eq!(sim.state()["apps"]["com.example.shop"]["paid"], 1);
}
