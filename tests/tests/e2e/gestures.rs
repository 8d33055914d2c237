//! Double taps, pinches and paths.

use phoned_tests::*;
use serde_json::json;

use crate::approvals::answered;

pub fn bounds(rig: &Rig, label: &str) -> [i64; 4] {
    let element = rig.element(label);
    ["left", "top", "right", "bottom"].map(|side| element["bounds"][side].as_i64().unwrap())
}

fn zoom(rig: &Rig) -> f64 {
    rig.sim.value("controls", "zoom").as_f64().unwrap()
}

#[test]
fn a_double_tap_never_pays_twice_whatever_is_allowed() {
    for sim_flags in [&["--no-companion"][..], &[]] {
        let rig = Rig::start(Daemon::new(None), sim_flags, &["--unattended", "--allow", "pay"]);
        rig.sim.show("shop", "pay");
        let [left, top, ..] = bounds(&rig, "Pay now");
        for target in ["'Pay now'".to_owned(), format!("{} {}", left + 60, top + 30)] {
            assert!(rig.ctl(&format!("double-tap {target} --allow pay")).refused("FORBIDDEN").contains("tap it once"));
        }
        rig.sim.show("controls", "photo");
        rig.ctl("double-tap Harbour --effect pay --allow pay").refused("INVALID_ARGUMENT");
        assert!(rig.sim.inputs().is_empty());
    }
}

#[test]
fn a_double_taps_second_tap_does_not_land_on_what_the_first_brought_up() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("shop");
        rig.ctl("screen").ok();
        let error = rig.ctl("double-tap Notebook --json");
        assert!(error.stdout.contains("input_sent") && error.refused("SCREEN_CHANGED").contains("it was tapped once"));
        assert_eq!(rig.sim.inputs().len(), 1);

        rig.sim.open("probe");
        assert!(rig.ctl("double-tap Count").ok().contains("twice"));
        assert_eq!(rig.sim.value("probe", "count"), 2);
    });
}

#[test]
fn a_blind_double_tap_needs_the_leases_own_rule_and_a_like_needs_the_callers_word() {
    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "0", "--allow", "blind"]);
    rig.sim.open("sketch");
    rig.ctl("double-tap 540 1500").refused("more than one approval can cover");
    assert!(rig.sim.inputs().is_empty());
    rig.ctl("unlock").ok();
    rig.ctl("double-tap 540 1500 --allow blind").ok();

    rig.sim.show("controls", "photo");
    answered(&rig, "double-tap Harbour --effect social", "deny").0.refused("POLICY_DENIED");
    assert!(answered(&rig, "double-tap Harbour --effect social", "allow").1.contains("double-tap Harbour"));
    assert_eq!(rig.sim.value("controls", "double_taps"), 1);
}

#[test]
fn a_double_tap_and_a_pinch_zoom_and_adb_refuses_both() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "photo");
        if rig.sim.companion.is_empty() {
            rig.ctl("double-tap Harbour").refused("COMPANION_REQUIRED");
            rig.ctl("pinch Harbour out").refused("COMPANION_REQUIRED");
            return assert!(rig.sim.inputs().is_empty());
        }
        rig.sim.faults(json!({ "gesture_navigation": true }));
        for line in ["double-tap Harbour", "pinch Harbour out", "pinch 540,1100 out"] {
            let before = zoom(rig);
            rig.ctl(line).ok();
            assert!(zoom(rig) > before * 1.3, "{line}: {before} to {}", zoom(rig));
        }
        let before = zoom(rig);
        rig.ctl("pinch Harbour in").ok();
        assert!(zoom(rig) < before / 1.3);
        rig.ctl("pinch 90,140 out").refused("no room");
    });
    assert!(Daemon::new(None).ctl("help pinch").ok().contains("`out` spreads them and zooms in"));
}

#[test]
fn a_path_pays_where_a_swipe_or_a_tap_would() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("shop", "pay");
        let ([left, top, right, bottom], [_, above, _, below]) = (bounds(rig, "Slide to pay"), bounds(rig, "Pay now"));
        let (start, end, track, button) = (left + 100, right - 60, (top + bottom) / 2, (above + below) / 2);
        for points in [
            format!("{start},{track} 500,{track} {end},{track}"),
            format!("{start},{track} {start},1900 {end},{track}"),
            format!("{start},1900 {start},{track} {end},{track} {end},1900"),
            format!("500,{button} 500,{} 500,{button}", button - 45),
        ] {
            let refusal = rig.ctl(&format!("path {points}"));
            assert!(refusal.code == Some(6) && refusal.stderr.to_lowercase().contains("pay"), "{points}: {refusal:?}");
        }
        if !rig.sim.companion.is_empty() {
            assert_eq!(rig.ctl("pinch 'Slide to pay' out").code, Some(6));
        }
        assert!(rig.sim.inputs().is_empty());
    });
    let rig = Rig::attended();
    rig.sim.show("controls", "pay");
    let [_, top, _, bottom] = bounds(&rig, "Slide to pay");
    let (ran, asked) = answered(&rig, &format!("path 100,{0} 500,{0} 1070,{0}", (top + bottom) / 2), "allow");
    assert!(ran.code == Some(0) && asked.contains("$12.99") && rig.sim.value("controls", "paid") == 1, "{asked}");
}

#[test]
fn a_path_keeps_off_the_banner_and_the_systems_edges() {
    let rig = Rig::attended();
    rig.sim.faults(json!({ "gesture_navigation": true }));
    rig.sim.show("controls", "pad");
    rig.ctl("path 300,1000 300,100 700,1000").refused("ON_BANNER");
    rig.ctl("path 10,1000 500,1000 500,1200").refused("system's gestures");
    rig.ctl("path 300,1000 310,1010 300,1020").refused("take it for a tap");
    rig.ctl("path 300,1000 300,9000").refused("OFF_SCREEN");
    rig.ctl("path 300,1000 300,1000").refused("INVALID_ARGUMENT");
    rig.ctl("path 300,1000 Pad").refused("is not a point");
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn a_path_passes_each_point() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "pad");
        rig.ctl("path 200,800 800,800 800,1400 200,1400").ok();
        let drawn: Vec<[i64; 2]> = serde_json::from_value(rig.sim.value("controls", "path")).unwrap();
        let places = [[200, 800], [800, 800], [800, 1400], [200, 1400]]
            .map(|[x, y]| drawn.iter().position(|at| (at[0] - x).abs() + (at[1] - y).abs() <= 20));
        assert!(places.is_sorted() && places[0].is_some(), "{drawn:?}");
        assert_eq!(rig.sim.value("controls", "paths"), 1);
    });
}

#[test]
fn the_longest_path_fits_in_one_adb_line() {
    let rig = Rig::adb_only();
    rig.sim.show("controls", "pad");
    let zigzag = (0..50).map(|index| format!("{},{}", 200 + index % 2 * 600, 800 + index * 12));
    rig.ctl(&format!("path {} --duration 1", zigzag.collect::<Vec<_>>().join(" "))).ok();
    assert_eq!(rig.sim.value("controls", "paths"), 1);
}

#[test]
fn a_path_over_adb_lifts_its_finger_though_the_link_drops() {
    let rig = Rig::adb_only();
    rig.sim.show("controls", "pad");
    rig.sim.faults(json!({ "drop_link_after_input": true }));
    rig.ctl("path 200,800 800,800 800,1400 --duration 3000").refused("OUTCOME_UNKNOWN");
    wait_until("the finger to lift", || rig.sim.value("controls", "paths") == 1);

    let old = Rig::start(Daemon::new(None), &["--no-companion", "--api", "30"], &["--unattended"]);
    old.sim.show("controls", "pad");
    old.ctl("path 200,800 800,800 800,1400").refused("COMPANION_REQUIRED");
    assert!(old.sim.inputs().is_empty());
}

#[test]
fn a_menus_row_gets_no_unjudged_second_tap_though_it_is_not_marked_clickable() {
    let rig = Rig::unattended();
    let menu = r#"<hierarchy><node package="app.test" class="android.widget.ListView" scrollable="true" bounds="[0,400][1080,2400]">
        <node text="Details" bounds="[0,400][1080,540]"/></node></hierarchy>"#;
    rig.sim.post("/replay", menu);
    has(rig.ctl("double-tap Details").ok(), "with a read in between");
}

#[test]
fn a_pinch_with_no_target_is_on_the_picture_both_ways() {
    let rig = Rig::unattended();
    rig.sim.show("controls", "photo");
    rig.ctl("pinch out").ok();
    let spread = zoom(&rig);
    rig.ctl("pinch in").ok();
    assert!(spread > 1.0 && zoom(&rig) < spread);
}
