//! What users stored with a release opens whole. The samples in `tests/formats` never change; a new version of a
//! format gets a new folder.

use std::process::Command;

use phoned_tests::*;
use serde_json::json;

#[test]
fn a_folder_of_version_1_files_opens_whole() {
    let daemon = Daemon::new(None);
    Ran::of(Command::new("cp").arg("-R").arg(repository().join("tests/formats/v1/.")).arg(daemon.home().folder())).ok();
    assert!(daemon.ctl("phone list").ok().contains("spare  http://192.0.2.1:8765"));
    let sim = Sim::start(&[]);
    let daemon = daemon.start(&["--adb", &sim.adb, "--companion", &sim.companion]);
    let status = daemon.ctl("status --json").json();
    assert_eq!(
        (&status["sharing"]["paused"], &status["ownerMessages"][0]["text"]),
        (&json!(true), &json!("still here"))
    );
    assert!(daemon.ctl("log").ok().contains("laptop: shopper  tried to tap ref 9 (pay), refused: POLICY_DENIED"));
    Ran::of(&mut daemon.with_token("phoned1_sample-local", "status")).ok();
    assert!(Ran::of(&mut daemon.with_token("phoned1_sample-owner", "token list")).ok().contains("laptop"));

    sim.press("resume");
    sim.open("probe");
    wait_until("the Pause to end", || daemon.ctl("status --json").json()["sharing"]["paused"] == false);
    let laptop = |line: &str| Ran::of(&mut daemon.with_token("phoned1_sample", line));
    assert_eq!(laptop("lock --allow send,blind --json").json()["lease"]["allowed"], json!(["RULE_SEND", "RULE_BLIND"]));
    assert!(daemon.element("Name")["ref"].as_u64() >= Some(700));
    laptop("type --into Name {{secret:word}}").ok();
    assert_eq!(sim.value("probe", "name"), "sample-value");
    laptop("tap --text Count --request-id sample").refused("OUTCOME_UNKNOWN");
    for app in ["Maps", "Bank"] {
        laptop(&format!("launch {app}")).refused("APP_DENIED");
    }
    let _tap = Running::start(&mut daemon.with_token("phoned1_sample", "tap --text Count"));
    wait_until("the owner's own rule", || sim.overlay()["approval"].to_string().contains("it counts"));
}
