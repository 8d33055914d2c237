//! A display that changes its size between a read and an action.

use phoned_tests::*;
use serde_json::json;

#[test]
fn a_fold_voids_points_and_the_refs_of_twins() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("lab");
        let (target, screen) = (rig.element("Target")["ref"].clone(), rig.screen());
        let twin = screen["elements"].as_array().unwrap().iter().find(|it| it["label"] == "Twin").unwrap();
        rig.sim.faults(json!({ "unfolded": true }));
        assert!(rig.ctl("tap 200 700").refused("SCREEN_CHANGED").contains("size"));
        rig.ctl(&format!("tap {}", twin["ref"])).refused("look-alikes");
        assert!(rig.sim.inputs().is_empty());
        rig.ctl(&format!("tap {target}")).ok();
        assert_eq!((rig.sim.value("lab", "target"), &rig.screen()["width"]), (json!(1), &json!(1840)));
        rig.ctl("tap 1800 2000").ok();

        rig.sim.faults(json!({ "unfolded": false }));
        assert_eq!(rig.screen()["width"], 1080);
        rig.ctl("tap 1800 2000").refused("OFF_SCREEN");
    });
}

#[test]
fn a_fold_voids_a_point_from_a_picture_of_a_screen_that_cannot_be_read() {
    let rig = Rig::adb_only();
    rig.sim.open("maps");
    rig.ctl("screenshot shot.png").ok();
    rig.sim.faults(json!({ "unfolded": true }));
    rig.ctl("tap 200 700").refused("SCREEN_CHANGED");
}
