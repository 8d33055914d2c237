//! What users stored with a release opens whole. The samples in `tests/formats` never change; a new version of a
//! format gets a new folder.

use std::process::Command;

use phoned_tests::*;
use serde_json::json;

/// Each folder is laid over those before it.
fn with_samples(versions: &[&str]) -> Daemon {
    let daemon = Daemon::new(None);
    for samples in versions.iter().map(|version| repository().join(format!("tests/formats/{version}/."))) {
        Ran::of(Command::new("cp").arg("-R").arg(samples).arg(daemon.home().folder())).ok();
    }
    daemon
}

#[test]
fn a_folder_of_version_1_files_opens_whole() {
    let daemon = with_samples(&["v1"]);
    assert!(daemon.ctl("phone list").ok().contains("spare  http://192.0.2.1:8765"));
    let sim = Sim::start(&[]);
    let daemon = daemon.start(&["--adb", &sim.adb, "--companion", &sim.companion]);
    let status = daemon.ctl("status --json").json();
    assert_eq!(
        (&status["sharing"]["paused"], &status["ownerMessages"][0]["text"]),
        (&json!(true), &json!("still here"))
    );
    let journal = daemon.ctl("log").ok();
    let stored = [
        "laptop: scout  read the screen for 42 s",
        "laptop: shopper  tried to tap ref 9 (pay), refused: POLICY_DENIED",
        "(5 times)",
    ];
    assert!(
        journal.lines().count() >= 3 && journal.lines().zip(stored).all(|(line, it)| line.contains(it)),
        "{journal}"
    );
    Ran::of(&mut daemon.with_token("phoned1_sample-local", "status")).ok();
    assert!(Ran::of(&mut daemon.with_token("phoned1_sample-owner", "token list")).ok().contains("laptop"));

    wait_until("the upload's leftover to be removed", || {
        sim.state()["shell_lines"].to_string().contains(".phoned-5a3b1e000001.part")
    });

    sim.press("resume");
    sim.open("probe");
    wait_until("the Pause to end", || daemon.ctl("status --json").json()["sharing"]["paused"] == false);
    let laptop = |line: &str| Ran::of(&mut daemon.with_token("phoned1_sample", line));
    assert_eq!(laptop("lock --allow send,blind --json").json()["lease"]["allowed"], json!(["RULE_SEND", "RULE_BLIND"]));
    assert!(daemon.element("Name")["ref"].as_u64() >= Some(700));
    assert!(laptop("press tab").refused("OWNER_SPOKE").contains("still here"));
    laptop("type --into Name {{secret:word}}").ok();
    assert_eq!(sim.value("probe", "name"), "sample-value");
    laptop("tap --text Count --request-id sample").refused("OUTCOME_UNKNOWN");
    for app in ["Maps", "Bank"] {
        laptop(&format!("launch {app}")).refused("APP_DENIED");
    }
    let _tap = Running::start(&mut daemon.with_token("phoned1_sample", "tap --text Count"));
    wait_until("the owner's own rule", || sim.overlay()["approval"].to_string().contains("it counts"));
}

#[test]
fn a_request_id_of_version_2_is_known_under_any_name() {
    let sim = Sim::start(&[]);
    let daemon = with_samples(&["v1", "v2"]).start(&["--adb", &sim.adb, "--companion", &sim.companion]);
    let repeat = "--agent anyone press home --request-id second-sample";
    Ran::of(&mut daemon.with_token("phoned1_sample", repeat)).refused("OUTCOME_UNKNOWN");
}

#[test]
fn phones_tokens_and_receipts_of_version_2_open_whole() {
    let daemon = with_samples(&["v1", "v2"]);
    let listed = daemon.ctl("phone list").ok();
    assert!(listed.lines().any(|line| line.contains("pixel-8-3fa2") && line.contains("default")), "{listed}");
    let daemon = daemon.start(&[]);
    let owner = |line: &str| Ran::of(&mut daemon.with_token("phoned1_sample-owner", line)).json();
    let token = &owner("token list --json")["tokens"][0];
    assert_eq!(token["limits"], json!({ "maxAmount": "$20", "recipients": ["Ada"], "apps": ["com.example.shop"] }));
    has(token["expires"].as_str().unwrap(), "2126-01-01T12:00:00");
    let entries = &owner("log --search receipt --json")["entries"];
    let receipt = json!({
        "rules": ["RULE_PAY"], "amount": "$12.99", "recipient": "Ada", "app": "com.example.shop", "allowedBy": "its token",
    });
    assert_eq!((&entries[0]["receipt"], &entries[1]), (&receipt, &json!(null)));
}

#[test]
fn allowed_controls_and_own_files_of_version_1_still_hold() {
    let (sim, daemon) = (Sim::start(&[]), Daemon::new(None));
    daemon.home().create().unwrap();
    for name in ["allowed.json", "files.jsonl"] {
        std::fs::copy(repository().join("tests/formats/v1/state").join(name), daemon.home().state(name)).unwrap();
    }
    let daemon = daemon.start(&["--adb", &sim.adb, "--companion", &sim.companion, "--unattended", "--allow", "files"]);
    sim.open("lab");
    sim.tap("Dialog");
    daemon.ctl("tap OK").ok();
    assert_eq!(sim.value("lab", "ok"), 1);

    let file = std::fs::File::create(daemon.path("sample.txt")).unwrap();
    std::io::Write::write_all(&mut &file, b"sample").unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000)).unwrap();
    daemon.ctl("unlock").ok();
    Ran::of(&mut daemon.as_owner("--allow files push sample.txt /sdcard/sample.txt")).ok();
    Ran::of(&mut daemon.as_owner("unlock")).ok();
    daemon.ctl("--allow files files write /sdcard/sample.txt new").ok();
}
