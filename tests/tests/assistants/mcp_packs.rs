//! The further packs, through the MCP server.

use phoned_tests::*;
use serde_json::json;

use crate::rig::*;

#[test]
fn each_pack_is_listed_by_its_flag_and_only_its_reads_are_marked_read_only() {
    let by_default = listed("");
    for (pack, reads) in [
        ("extras", ""),
        ("phone", "sms_list call_log contacts cameras location sensors volume wifi cellular"),
        (
            "system",
            "battery network storage clipboard foreground capabilities read_stats notifications wait_notification",
        ),
        ("files", "list_files read_file find_files grep_files"),
        ("shell", ""),
        ("learn", "explore extract drift"),
    ] {
        let mut added = listed(&format!("--pack {pack}"));
        added.retain(|tool| !by_default.contains(tool));
        assert_eq!(marked(&added, "readOnlyHint"), reads);
        added.retain(|tool| tool["annotations"]["readOnlyHint"] != true);
        assert!(!added.is_empty() && added.iter().all(|tool| tool["annotations"]["destructiveHint"] == true), "{pack}");
    }
}

#[test]
fn a_private_read_queues_asks_the_owner_and_gives_the_phone_back() {
    let rig = Rig::attended();
    rig.ctl("lock --note Mine").ok();
    Assistant::start(&rig, "--pack phone --wait-seconds 1").refused("contacts", json!({}), "still queued");
    rig.ctl("unlock").ok();

    let mut assistant = Assistant::start(&rig, "--pack phone");
    let id = assistant.begin("contacts", json!({}));
    rig.sim.press("allow");
    assert!(assistant.text(id, false).contains("Grace"));
    assert!(sharing(&rig).holder.is_none());
}

#[test]
fn a_reply_to_a_notification_asks_the_owner_and_does_not_wait_for_the_driver() {
    let rig = Rig::start(Daemon::new(None).with_file("config.toml", "allow = ['private']"), &[], &["--countdown", "0"]);
    rig.sim.post("/owner/listener", r#"{"on": true}"#);
    rig.ctl("lock --note Mine").ok();
    let mut assistant = Assistant::start(&rig, "--pack system");
    let listed = assistant.ok("notifications", json!({}));
    let reply = json!({ "key": listed.split_once(" key=\"").unwrap().1[..8], "text": "Yes" });
    let id = assistant.begin("reply_notification", reply);
    rig.sim.press("allow");
    has(assistant.text(id, false), "replied to a notification of Messages");
    assert_eq!(
        (rig.sim.state()["notifications_used"][0]["text"].as_str(), sharing(&rig).queue.len()),
        (Some("Yes"), 0)
    );
}

#[test]
fn what_is_learned_of_an_app_is_told_once_and_learning_keeps_to_the_servers_apps() {
    let rig = Rig::unattended();
    rig.sim.open("settings");
    let note = json!({ "note": "Bluetooth is near the top" });
    let mut confined = Assistant::start(&rig, "--pack learn --app com.example.messages");
    confined.refused("learn", note.clone(), "APP_DENIED");
    confined.process.wait().ok();

    Assistant::start(&rig, "--pack learn").ok("learn", note);
    let mut assistant = Assistant::start(&rig, "");
    assert_eq!([(); 2].map(|()| assistant.ok("look", json!({})).contains("near the top")), [true, false]);
}
