//! Where swipes start, which list scrolls, and how far a search goes.

use phoned_tests::*;
use serde_json::json;

const FEED: &str = "com.example.feed";

#[test]
fn a_swipe_starts_clear_of_the_edges_and_goes_far_enough() {
    Rig::on_both_channels(|rig| {
        rig.sim.faults(json!({ "gesture_navigation": true }));
        rig.sim.show("controls", "player");
        for (swipe, effect) in [
            ("'Now playing' up", "bar up"),
            ("'Drag handle' down", "handle down"),
            ("'Now playing' 'Drag handle'", "bar up"),
        ] {
            rig.ctl(&format!("swipe {swipe}")).ok();
            assert_eq!(rig.sim.value("controls", "picked"), effect);
        }
        rig.ctl("swipe 500,2390 up").ok();
        assert_eq!(rig.sim.state()["foreground"], "com.android.launcher3");
    });
}

#[test]
fn a_swipe_that_only_the_system_would_get_is_refused() {
    let rig = Rig::unattended();
    rig.sim.faults(json!({ "gesture_navigation": true }));
    let tab = r#"<node text="Tab" clickable="true" bounds="[0,900][60,1100]"/>"#;
    rig.sim.post(
        "/replay",
        format!(r#"<hierarchy><node package="a.b" bounds="[0,0][1080,2400]">{tab}</node></hierarchy>"#),
    );
    rig.ctl("swipe Tab right").refused("Back");
    assert!(rig.sim.inputs().is_empty());
    rig.ctl("swipe Tab up").ok();
}

#[test]
fn a_search_goes_on_where_nothing_changes_and_turns_at_the_end() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "article");
        rig.ctl("scroll --until 'Closing words'").ok();
        rig.ctl("scroll down --until 'Opening words'").refused("goes no further");
        rig.ctl("scroll --until 'Opening words'").ok();
        rig.sim.show("controls", "alike");
        rig.ctl("scroll --until Wanted").ok();
    });
}

#[test]
fn a_search_follows_a_list_that_runs_leftwards() {
    Rig::on_both_channels(|rig| {
        rig.sim.faults(json!({ "right_to_left": true, "gesture_navigation": true }));
        rig.sim.show("controls", "shelves");
        rig.ctl("scroll --in '#books' --until 'Book 9'").ok();
        rig.ctl("scroll --in '#films' --until 'Film 9'").ok();
    });
}

#[test]
fn the_list_of_the_app_with_focus_scrolls() {
    let rig = Rig::unattended();
    for mode in ["picture_in_picture", "floating_window", "split_screen"] {
        rig.sim.faults(json!({ mode: FEED }));
        rig.sim.show("controls", "alike");
        rig.ctl("scroll --until Wanted").ok();
        assert!(rig.sim.inputs().iter().all(|input| input["package"] == "com.example.controls"), "{mode}");
        rig.sim.faults(json!({ mode: null }));
    }
    // With no list of its own, and then by naming the other's, which takes focus.
    rig.sim.faults(json!({ "split_screen": FEED }));
    rig.sim.show("controls", "pad");
    rig.ctl("scroll").ok();
    assert_eq!(rig.sim.last_input().unwrap()["package"], "com.example.controls");
    rig.ctl("scroll --in 'Post 2' --until 'Post 12'").ok();

    rig.sim.faults(json!({ "split_screen": null }));
    rig.sim.show("controls", "sizes");
    rig.ctl("scroll --until 'Size 15'").ok();

    rig.sim.faults(json!({ "tablet": true }));
    rig.sim.show("controls", "alike");
    rig.ctl("scroll --until Wanted").ok();
}

#[test]
fn a_picker_turns_only_when_it_is_named() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "timer");
        rig.ctl("scroll").ok();
        assert_eq!(rig.sim.value("controls", "minute"), 58);
        rig.ctl("scroll --in '#minute'").ok();
        assert_eq!(rig.sim.value("controls", "minute"), 59);
    });
}
