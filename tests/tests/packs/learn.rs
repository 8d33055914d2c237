//! Learning an app.

use phoned_tests::*;
use serde_json::{Value, json};

use crate::tool;

fn items(collected: &str) -> Vec<Value> {
    collected.lines().filter(|line| line.starts_with('{')).map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn one_call_collects_50_feed_items_with_no_repeats() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("feed");
        let collected = tool(rig, "collect", json!({ "count": 50 })).ok();
        let post = |day| json!({ "title": format!("Post {day}"), "summary": format!("Notes from day {day}") });
        assert_eq!(items(&collected), (1..=50).map(post).collect::<Vec<_>>());
        has(collected, "there may be more");
    });
}

#[test]
fn a_thread_is_expanded_and_keeps_its_order_and_depths() {
    let rig = Rig::unattended();
    rig.sim.show("feed", "comments");
    let asked =
        json!({ "fields": ["by=#title", "text=#summary"], "expand": "more replies", "nested": true, "count": 99 });
    let collected = tool(&rig, "collect", asked).ok();
    let comment = |depth: u32, by: &str, text: &str| json!({ "depth": depth, "by": by, "text": text });
    let mut thread = vec![comment(0, "ada", "First"), comment(1, "grace", "Agreed"), comment(2, "ada", "Thanks")];
    thread.extend((1..=8).map(|number| comment(0, &format!("user{number}"), "Agreed")));
    thread.extend((1..=3).map(|number| comment(1, "sam", &format!("Reply {number}"))));
    thread.push(comment(0, "grace", "Last"));
    assert_eq!(items(&collected), thread);
    has(collected, "the end of the list");
}

#[test]
fn proposed_fields_are_saved_and_drift_is_reported_when_an_id_is_renamed() {
    let rig = Rig::unattended();
    rig.sim.show("feed", "profile");
    let explored = tool(&rig, "explore", json!({})).ok();
    let fields: Value = serde_json::from_str(explored.split_once("proposed fields: ").unwrap().1).unwrap();
    tool(&rig, "learn", json!({ "screen": "profile", "fields": fields })).ok();
    let values = json!({ "alerts": false, "followers": 12_500, "name": "Ada Lovelace", "posts": 1204 });
    let profile = || json!({ "screen": "profile" });
    assert_eq!(tool(&rig, "extract", profile()).json(), values);
    has(tool(&rig, "drift", profile()).ok(), "[no drift; saved at version \"36\"");

    rig.sim.set("feed", "updated", true);
    let drift = tool(&rig, "drift", profile()).ok();
    has(&drift, "[drift; ");
    has(&drift, "#followers is gone; probably now #follower_count");
    has(tool(&rig, "extract", profile()).ok(), "\"followers\":null");
    tool(&rig, "learn", json!({ "screen": "profile", "fields": ["followers=#follower_count as int"] })).ok();
    assert_eq!(tool(&rig, "extract", profile()).json(), values);

    let file = std::fs::read_to_string(rig.path("apps/com.example.feed.toml")).unwrap();
    assert!(file.starts_with("version = 1") && !file.contains("Lovelace"), "{file}");
    tool(&rig, "learn", json!({ "screen": "profile", "fields": ["x=#name as int"] })).refused("nothing was saved");
    tool(&rig, "extract", json!({ "fields": ["name"] })).refused("is not a field");
    tool(&rig, "drift", json!({ "screen": "profil" })).refused("did you mean `profile`");
    tool(&rig, "collect", json!({})).refused("no list");
}

#[test]
fn exploring_shows_what_repeats_and_what_an_action_changes_but_no_password() {
    let rig = Rig::unattended();
    rig.sim.open("feed");
    let explored = tool(&rig, "explore", json!({})).ok();
    has(&explored, "[list #posts shows ");
    has(&explored, ": \"Post 1\", \"Post 2\", \"Post 3\" and ");
    has(tool(&rig, "diff", json!({})).ok(), "~ #title: \"Post 1\"");
    rig.sim.show("feed", "profile");
    has(tool(&rig, "diff", json!({ "target": "Alerts" })).ok(), "~ #alerts: \"Alerts\" off -> \"Alerts\" on\n[");
    rig.sim.set("shop", "password", "swordfish");
    rig.sim.show("shop", "sign_in");
    assert!(!tool(&rig, "explore", json!({})).ok().contains(['•']));
}

#[test]
fn what_is_known_comes_with_the_app_however_its_file_was_saved() {
    let rig = Rig::unattended();
    rig.sim.open("feed");
    tool(&rig, "learn", json!({ "note": "Ads say Sponsored", "link": "https://feed.example/new" })).ok();
    let path = rig.path("apps/com.example.feed.toml");
    let saved = std::fs::read_to_string(&path).unwrap();
    for text in [saved.clone(), format!("\u{feff}{}", saved.trim_end().replace('\n', "\r\n"))] {
        std::fs::write(&path, text).unwrap();
        let launched = tool(&rig, "launch", json!({ "app": "Feed" })).ok();
        has(launched, "\"Ads say Sponsored\"]\n[links for open_link: https://feed.example/new]");
    }
    tool(&rig, "learn", json!({ "note": "Ads say Sponsored", "forget": true })).ok();
    assert!(!tool(&rig, "look", json!({})).ok().contains("Sponsored"));

    std::fs::write(&path, "version = 2").unwrap();
    has(tool(&rig, "look", json!({})).ok(), "for a newer phone-agent");
    tool(&rig, "learn", json!({ "note": "a" })).refused("for a newer phone-agent");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "version = 2");
}

#[test]
fn an_app_file_of_version_1_opens_whole() {
    let rig = Rig::unattended();
    let name = "apps/com.example.feed.toml";
    std::fs::create_dir_all(rig.path("apps")).unwrap();
    std::fs::copy(repository().join("tests/formats/v1").join(name), rig.path(name)).unwrap();
    rig.sim.show("feed", "profile");
    has(tool(&rig, "look", json!({})).ok(), "\"Ads say Sponsored\"]\n[links for open_link: https://feed.example/new]");
    let profile = || json!({ "screen": "profile" });
    assert_eq!(tool(&rig, "extract", profile()).json(), json!({ "followers": 12_500, "posts": 1204 }));
    has(tool(&rig, "drift", profile()).ok(), "[no drift; saved at version \"36\"");
}

#[test]
fn the_shipped_links_are_the_daemons_and_open_settings() {
    let rig = Rig::unattended();
    let opened = tool(&rig, "open_link", json!({ "url": "settings:about" })).ok();
    has(&opened, "About phone");
    let known = tool(&rig, "open_link", json!({ "url": "settings:nope" })).refused("no link of that name");
    let known = known.split_once("one of main, ").unwrap().1.trim().replace(", ", " settings:");
    has(opened, &format!("[links for open_link: settings:{known}]"));
}
