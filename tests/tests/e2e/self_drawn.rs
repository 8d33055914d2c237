//! Apps that draw their own UI, where screenshots are all there is to go by.

use phoned_tests::*;
use serde_json::json;

/// The middles of two of Sketch's buttons. Only the first changes what it draws.
const RED: &str = "540,320";
const CLEAR: &str = "540,510";

fn sketch(sim_flags: &[&str], daemon_flags: &[&str]) -> Rig {
    let rig = Rig::start(Daemon::new(None), sim_flags, &[daemon_flags, &["--allow", "blind"]].concat());
    rig.sim.open("sketch");
    rig.ctl("lock --allow blind").ok();
    rig
}

fn picture(rig: &Rig, flags: &str) -> image::RgbImage {
    rig.ctl(&format!("screenshot shot.png {flags}")).ok();
    image::open(rig.path("shot.png")).unwrap().into_rgb8()
}

#[test]
fn whether_a_tap_changed_the_screen_is_told_from_pixels_or_is_said_to_be_unknown() {
    for sim_flags in [&["--no-companion"][..], &[]] {
        let rig = sketch(sim_flags, &["--unattended"]);
        assert_eq!(rig.ctl(&format!("tap {RED} --json")).json()["changed"], true);
        assert_eq!(rig.sim.value("sketch", "colour"), "Red");
        assert!(rig.ctl(&format!("tap {CLEAR}")).ok().contains("the screen did not change"));
        assert_eq!(rig.sim.value("sketch", "cleared"), 1);

        rig.sim.faults(json!({ "secure_window": true }));
        let said = rig.ctl(&format!("tap {CLEAR}")).ok();
        assert!(said.contains("cannot tell whether the screen changed") && !said.contains("did not change"), "{said}");
    }
}

#[test]
fn a_screenshot_shows_what_is_under_the_banner_and_a_second_tap_reaches_it() {
    let rig = sketch(&[], &["--countdown", "0"]);
    let banner = || serde_json::from_value::<phoned_wire::Tree>(rig.sim.get("/tree")).unwrap().overlay[0];
    let (place, is_dark) = (banner(), |pixel: &image::Rgb<u8>| pixel.0[0] < 100);
    let corner = (place.left as u32 + 2, place.top as u32 + 2);
    assert!(!is_dark(picture(&rig, "").get_pixel(corner.0, corner.1)));

    let tap = format!("tap {}", place.center());
    assert!(rig.ctl(&tap).refused("ON_BANNER").contains("the same point now reaches the app"));
    rig.ctl(&tap).ok();
    assert_eq!(rig.sim.last_input().unwrap()["package"], "com.example.sketch");

    // Where the tree tells what is under the banner, the picture is as the owner sees it.
    rig.sim.open("settings");
    rig.screen();
    assert!(is_dark(picture(&rig, "").get_pixel(banner().left as u32 + 2, banner().top as u32 + 2)));
}

#[test]
fn a_screenshot_is_cropped_and_then_scaled_and_its_marks_keep_their_places() {
    let rig = Rig::unattended();
    rig.sim.open("settings");
    let is_ink = |image: &image::RgbImage, x, y| image.get_pixel(x, y).0 == [220, 0, 90];
    let part = picture(&rig, "--region 130,610,530,1410");
    assert!(part == image::imageops::crop_imm(&picture(&rig, ""), 130, 610, 400, 800).to_image());
    let small = picture(&rig, "--region 130,610,530,1410 --max-size 400 --grid");
    assert_eq!((small.dimensions(), is_ink(&small, 35, 390), is_ink(&small, 50, 390)), ((200, 400), true, false));
    let top = rig.element("Bluetooth")["bounds"]["top"].as_u64().unwrap();
    assert!(is_ink(&picture(&rig, &format!("--region 300,{},700,{} --refs", top - 50, top + 50)), 200, 50));

    let facts = rig.ctl("screenshot shot.png --region 130,610,530,1410 --json").json();
    assert_eq!(facts["region"], json!({ "left": 130, "top": 610, "right": 530, "bottom": 1410 }));
    assert!(rig.ctl("screenshot shot.png --region 0,0,1081,50").refused("INVALID_ARGUMENT").contains("0,0,1080,2400"));
    for bad in ["500,500,100,900", "5,5,5,5", "1,2,3", "a,b,c,d", "0,0,2147483647,2147483647"] {
        rig.ctl(&format!("screenshot shot.png --region {bad}")).refused("INVALID_ARGUMENT");
    }
}
