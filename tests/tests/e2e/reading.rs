//! Reads, searches and screenshots, with the faults that phones really have.

use phoned_tests::*;
use serde_json::{Value, json};

fn dump(body: &str) -> String {
    format!(
        r#"<hierarchy rotation="0"><node package="app.test" class="FrameLayout" bounds="[0,0][1080,2400]">{body}</node></hierarchy>"#
    )
}

fn picture(rig: &Rig, flags: &str) -> image::RgbImage {
    rig.ctl(&format!("screenshot shot.png {flags}")).ok();
    image::open(rig.path("shot.png")).unwrap().into_rgb8()
}

#[test]
fn an_animated_screen_is_a_named_error_over_adb_and_never_the_old_screen() {
    let rig = Rig::start(Daemon::new(None), &["--no-companion"], &["--unattended", "--allow", "blind"]);
    rig.screen();
    let launched = rig.ctl("launch Maps --json").json();
    assert!(launched["screen"].is_null() && launched["screenError"].as_str().unwrap().contains("SCREEN_NOT_IDLE"));
    assert!(rig.ctl("screen").refused("SCREEN_NOT_IDLE").contains("screenshot --grid"));

    picture(&rig, "--grid");
    let tree: phoned_wire::Tree = serde_json::from_value(rig.sim.get("/tree")).unwrap();
    let zoom = tree
        .windows
        .iter()
        .flat_map(|window| &window.nodes)
        .find(|node| [&node.text, &node.description].contains(&&"Zoom in".into()));
    let (zoom, before) = (zoom.unwrap().bounds.center(), rig.sim.value("maps", "zoom"));
    rig.ctl(&format!("tap {zoom}")).refused("POLICY_DENIED");
    rig.ctl(&format!("tap {zoom} --allow blind")).ok();
    assert_ne!(rig.sim.value("maps", "zoom"), before);
    rig.ctl("press home").ok();
}

#[test]
fn a_good_dump_is_found_after_null_roots_and_amid_noise() {
    let rig = Rig::adb_only();
    for faults in [json!({ "null_root": 2 }), json!({ "dump_noise": true })] {
        rig.sim.faults(faults);
        assert!(rig.ctl("screen").ok().contains("\"Settings\""));
    }
    rig.sim.faults(json!({ "null_root": 100 }));
    rig.ctl("screen").refused("SCREEN_UNREADABLE");
}

#[test]
fn awkward_labels_stay_text_and_broken_dumps_are_named() {
    let rig = Rig::adb_only();
    let labels = "<node text=\"ERROR: could not get idle state.\" bounds=\"[0,0][9,9]\"/><node text=\"a\u{1b}[2J&#0;b\" bounds=\"[0,9][9,19]\"/>";
    rig.sim.post("/replay", dump(labels));
    let said = rig.ctl("screen").ok();
    assert!(
        said.contains("\nERROR: could not get idle state.\n")
            && said.contains("a\\u001b[2J")
            && !said.contains('\u{1b}'),
        "{said}"
    );

    let deep = dump(&["<node>".repeat(600), "</node>".repeat(600)].concat());
    for (broken, why) in [
        (&dump(labels)[..150], "cut off"),
        ("", "empty"),
        (&deep, "limit of 512"),
        ("<html></html>", "not a uiautomator dump"),
    ] {
        std::fs::write(rig.path("dump.xml"), broken).unwrap();
        Ran::of(rig.command("phoned").args(["inspect", "dump.xml"])).refused(why);
    }
    rig.sim.post("/replay", &dump(labels)[..150]);
    assert!(rig.ctl("screen").refused("SCREEN_UNREADABLE").contains("cut off"));
}

#[test]
fn simultaneous_reads_all_succeed_and_share_trips() {
    let rig = Rig::adb_only();
    rig.sim.faults(json!({ "dump_delay_ms": 300 }));
    let client = rig.client("reader");
    let dumps = || rig.sim.state()["counters"]["dumps"].as_u64().unwrap();
    let before = dumps();
    let reads = block_on(async {
        let mut reads = tokio::task::JoinSet::new();
        for mut screen in std::iter::repeat_with(|| client.screen()).take(20) {
            reads
                .spawn(async move { screen.read_screen(phoned_proto::v1::ReadScreenRequest::default()).await.is_ok() });
        }
        reads.join_all().await
    });
    assert_eq!(reads, [true; 20]);
    assert!(dumps() - before <= 2);
}

#[test]
fn find_searches_by_text_id_and_role_and_an_empty_tree_says_so() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("probe");
        let found = |flags: &str| rig.ctl(&format!("find {flags} --json")).json()["elements"].as_array().unwrap().len();
        assert_eq!([found("coun"), found("Count --exact"), found("--id short"), found("--role field")], [2, 1, 1, 3]);
        rig.ctl("find nonsense").refused("TARGET_NOT_FOUND");
        rig.ctl("find").refused("INVALID_ARGUMENT");

        rig.sim.open("sketch");
        assert_eq!(rig.screen()["unreadable"], true);
        assert!(rig.ctl("screen").ok().contains("[nothing readable"));
    });
}

#[test]
fn screenshots_come_plain_gridded_marked_and_scaled() {
    Rig::on_both_channels(|rig| {
        rig.sim.faults(json!({ "multiple_displays": true }));
        rig.sim.open("settings");
        let is_ink = |image: &image::RgbImage, x, y| image.get_pixel(x, y).0 == [220, 0, 90];
        let plain = picture(rig, "");
        assert_eq!((plain.dimensions(), is_ink(&plain, 500, 1234)), ((1080, 2400), false));
        assert!(is_ink(&picture(rig, "--grid"), 500, 1234));
        let small = picture(rig, "--grid --max-size 600");
        assert_eq!((small.dimensions(), is_ink(&small, 100, 333)), ((270, 600), true));
        let top = rig.element("Bluetooth")["bounds"]["top"].as_u64().unwrap() as u32;
        assert!(is_ink(&picture(rig, "--refs"), 540, top + top % 2));
    });
}

#[test]
fn the_same_screen_gives_the_same_elements_through_every_channel() {
    let rigs = [Rig::adb_only(), Rig::unattended(), Rig::start(Daemon::new(None), &["--api", "33"], &["--unattended"])];
    let comparable = |screen: &Value| {
        let mut elements = screen["elements"].clone();
        for element in elements.as_array_mut().unwrap() {
            // A dump does not say which way a list can scroll.
            element["states"]
                .as_array_mut()
                .unwrap()
                .retain(|state| !state.as_str().unwrap().starts_with("STATE_MORE"));
        }
        (elements, screen["keyboard"].clone(), screen["app"]["package"].clone())
    };
    for (app, tap) in [
        ("settings", None),
        ("probe", None),
        ("probe", Some("Name")),
        ("lab", None),
        ("feed", None),
        ("lab", Some("Dialog")),
    ] {
        let screens = rigs.each_ref().map(|rig| {
            rig.sim.open(app);
            tap.inspect(|label| rig.sim.tap(label));
            wait_until("the keyboard", || rig.sim.state()["moving"] == false);
            rig.screen()
        });
        assert_eq!(
            screens.each_ref().map(|screen| &screen["channel"]),
            ["CHANNEL_ADB", "CHANNEL_SHELL_READER", "CHANNEL_COMPANION"]
        );
        assert_eq!(comparable(&screens[0]), comparable(&screens[1]), "{app}");
        assert_eq!(comparable(&screens[0]), comparable(&screens[2]), "{app}");
    }
}
