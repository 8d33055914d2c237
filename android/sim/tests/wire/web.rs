//! The web port, and the program's own life.

use std::process::Command;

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
