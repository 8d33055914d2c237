//! What works from a computer, with no Termux.

use phoned_tests::*;
use serde_json::json;

use crate::{configured, granted, tool};

#[test]
fn each_read_works_over_adb() {
    let rig = configured("allow = [\"private\"]");
    rig.sim.open("feed");
    rig.screen();
    for (name, arguments, said) in [
        (
            "sms_list",
            json!({}),
            r#"number="+15550101" folder="inbox" time="2025-01-01 00:00:00" unread=true text="Lunch at noon?""#,
        ),
        ("sms_list", json!({ "offset": 1, "limit": 1 }), "text=\"The build is green\"\n[1 more; "),
        ("sms_list", json!({ "query": "nothing like it" }), "messages: 0"),
        ("call_log", json!({ "query": "grace" }), "calls: 1\nnumber=\"+15550102\" name=\"Grace\" kind=\"incoming\""),
        ("contacts", json!({}), r#"name="Sam" number="+15550103""#),
        ("cameras", json!({}), r#"id="1" facing="front""#),
        ("location", json!({}), "latitude=51.4779 longitude=-0.0015 accuracy_meters=12.5 altitude_meters=46.0"),
        ("sensors", json!({ "name": "accel" }), "sensors: 1\nname=\"Sim Accelerometer\" values=[0.0, 0.25, 9.81]"),
        ("volume", json!({}), "stream=music level=5 max=15"),
        ("wifi", json!({}), r#"{ssid="HomeNet" rssi=-52 frequency_mhz=5180} ip="192.0.2.23" link_mbps=433"#),
        (
            "wifi",
            json!({ "scan": true }),
            "[WPA2-PSK-CCMP][ESS]\"\nssid=\"Corner Cafe\" bssid=\"02:00:00:00:00:02\" rssi=-71",
        ),
        ("cellular", json!({}), r#"operator="Sim Mobile" network_type="lte,unknown" sim_state="loaded,absent""#),
        ("battery", json!({}), r#"percent=80 status="charging" plugged="usb" health="good" celsius=26.5"#),
        (
            "network",
            json!({}),
            "online=true airplane_mode=false\naddresses: 1\ninterface=\"wlan0\" address=\"192.0.2.23\"",
        ),
        (
            "storage",
            json!({}),
            // There `df` is toybox's, and the figures are this computer's.
            match is_behind_real_adbd() {
                true => "memory_free_mib=",
                false => "storage_total_mib=112640 storage_free_mib=66560 memory_total_mib=7680 memory_free_mib=3072",
            },
        ),
        ("notifications", json!({}), r#"package="com.example.messages" title="Ada" text="Lunch at noon?""#),
        ("foreground", json!({}), r#"screen_on=true locked=false app={package="com.example.feed" label="Feed"}"#),
        ("foreground", json!({}), r#"activity="com.example.feed.MainActivity" version="36""#),
        ("capabilities", json!({}), r#"rules=["private"] may_drive=true owner_is_asked=false"#),
        ("capabilities", json!({}), r#"name="termux-api" works=false"#),
        ("read_stats", json!({}), "channel=shell_reader reads="),
    ] {
        has(tool(&rig, name, arguments).ok(), said);
    }
    tool(&rig, "press", json!({ "key": "lock" })).ok();
    has(tool(&rig, "foreground", json!({})).ok(), "screen_on=false locked=true");
    tool(&rig, "sensors", json!({ "name": "sonar" })).refused("NOT_FOUND");
    rig.sim.faults(json!({ "providers_denied": true }));
    has(tool(&rig, "sms_list", json!({})).refused("Permission Denial"), "pkg install termux-api");
}

#[test]
fn each_act_works_over_adb_on_old_and_new_android() {
    const AWKWARD: &str = "-t $(reboot) 'a\" \\n 👍";
    for (api, grants) in [("30", 15), ("36", 16)] {
        let daemon = Daemon::new(None).with_file("config.toml", r#"allow = ["call", "permission", "private"]"#);
        let rig = Rig::start(daemon, &["--api", api], &["--unattended"]);
        has(granted(&rig, "grant_termux_api", json!({})).refused("TERMUX_API_REQUIRED"), "not installed");
        rig.sim.faults(json!({ "termux_api_installed": true }));
        let report = granted(&rig, "grant_termux_api", json!({})).ok();
        assert_eq!(report.contains("refused=[\"POST_NOTIFICATIONS: "), api == "30", "{report}");
        granted(&rig, "vibrate", json!({ "duration_ms": 80 })).ok();
        has(granted(&rig, "set_volume", json!({ "level": 0 })).ok(), "stream=music level=0 max=15");
        granted(&rig, "brightness", json!({ "level": 0 })).ok();
        granted(&rig, "notify", json!({ "title": AWKWARD, "text": AWKWARD })).ok();
        granted(&rig, "set_clipboard", json!({ "text": AWKWARD })).ok();
        has(granted(&rig, "clipboard", json!({})).ok(), "$(reboot)");
        granted(&rig, "call", json!({ "number": "+1 (555) 0101" })).ok();

        let state = rig.sim.state();
        let hardware = &state["hardware"];
        assert_eq!(hardware["granted"].as_array().unwrap().len(), grants);
        assert_eq!([&hardware["vibrations_ms"], &hardware["dialled"]], [&json!([80]), &json!(["+15550101"])]);
        assert_eq!([&hardware["posted"], &state["clipboard"]], [&json!([[AWKWARD, AWKWARD]]), &json!(AWKWARD)]);
        assert_eq!([&state["volume"], &state["settings"]["system"]["screen_brightness"]], [&json!(0), &json!("0")]);
    }
}

#[test]
fn what_cannot_be_done_says_why() {
    let rig = Rig::adb_only();
    for name in ["take_photo", "record_audio", "listen"] {
        has(tool(&rig, name, json!({})).refused("TERMUX_API_REQUIRED"), "pkg install termux-api");
    }
    for (name, arguments, said) in [
        ("set_clipboard", json!({ "text": "a" }), "phonectl setup"),
        ("torch", json!({ "on": true }), "pkg install termux-api"),
        ("set_volume", json!({ "stream": "alarm" }), "level"),
        ("set_volume", json!({ "level": 16 }), "the most is 15"),
        ("set_volume", json!({ "level": -1 }), "level cannot be -1"),
        ("set_volume", json!({ "stream": "loud", "level": 1 }), "use one of: call, system"),
        ("set_volume", json!({ "stream": "call", "level": 0 }), "left the call volume at 1"),
        ("brightness", json!({ "level": 256 }), "the most is 255"),
        ("notify", json!({ "text": " " }), "the text is empty"),
        ("call", json!({ "number": "*21*5550100#" }), "not a phone number"),
        ("call", json!({ "number": "911" }), "emergency"),
        ("contacts", json!({ "limit": 501 }), "the most is 500"),
    ] {
        tool(&rig, name, arguments).refused(said);
    }
}

#[test]
fn a_second_user_gets_their_own_contacts_grants_and_cleared_data() {
    let rig = configured(r#"allow = ["private", "permission", "delete"]"#);
    rig.sim.faults(json!({ "current_user": 11, "termux_api_installed": true }));
    has(tool(&rig, "contacts", json!({})).ok(), "Grace");
    granted(&rig, "grant_termux_api", json!({})).ok();
    has(rig.sim.state()["hardware"]["granted"].to_string(), "CAMERA");
    rig.sim.set("shop", "left", "behind");
    rig.ctl("--allow delete clear-data com.example.shop").ok();
    assert_ne!(rig.sim.value("shop", "left"), "behind");
}

/// simphone's messages and calls are from midnight UTC on 1 January, and its `date` says that today's offset is zero.
#[test]
fn a_time_in_the_history_has_the_offset_of_its_own_day() {
    let rig = configured("allow = [\"private\"]");
    for (zone, time) in [("Australia/Sydney", "11:00:00"), ("Europe/Berlin", "01:00:00"), ("Not/Known", "00:00:00")] {
        rig.sim.faults(json!({ "time_zone": zone }));
        for history in ["sms_list", "call_log"] {
            has(tool(&rig, history, json!({})).ok(), &format!("time=\"2025-01-01 {time}\""));
        }
    }
}
