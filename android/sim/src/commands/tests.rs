use phoned_wire::dump;
use phoned_wire::frame::{PACKAGE, SERVICE, TOKEN_URI};
use serde_json::json;

use crate::phone::Replay;
use crate::phone::companion::TALKBACK;
use crate::testing::Rig;

const DUMP: &str = "uiautomator dump /sdcard/d.xml >/dev/null; cat /sdcard/d.xml";
const SERVICES: &str = "secure enabled_accessibility_services";

#[tokio::test]
async fn a_failed_dump_exits_zero_and_leaves_the_old_file() {
    let rig = Rig::new(36);
    let launcher = rig.stdout(DUMP).await;
    assert_eq!(dump::parse(launcher.as_bytes()).unwrap().windows[0].package, "com.android.launcher3");
    rig.tap("Maps").await;
    let failed = rig.run(DUMP).await;
    assert_eq!((failed.stdout, failed.stderr.as_str()), (launcher, "ERROR: could not get idle state.\n"));

    rig.fault(json!({"null_root": 1}));
    let failed = rig.run("input keyevent HOME; uiautomator dump").await;
    assert!(failed.status == 0 && failed.stderr.contains("null root node"));
    assert_eq!(rig.stdout("uiautomator dump /dev/tty").await, "UI hierchary dumped to: /dev/tty\n");
}

#[tokio::test]
async fn only_a_dump_of_all_windows_has_the_keyboard() {
    let rig = Rig::showing(36, "Probe").await;
    rig.tap("Name").await;
    assert!(dump::parse(rig.stdout(DUMP).await.as_bytes()).unwrap().keyboard().is_none());
    let all = dump::parse(rig.stdout(&DUMP.replace("dump", "dump --windows")).await.as_bytes()).unwrap();
    assert_eq!(all.keyboard().unwrap().bounds.top, 1500);
    let block = rig.stdout("dumpsys window windows | grep -A9 InputMethod").await;
    assert!(block.contains("SkRegion((0,1500,1080,2400))") && block.contains("isVisible=true"), "{block}");
}

#[tokio::test(start_paused = true)]
async fn a_dump_unbinds_the_companion_and_kills_a_second_dump() {
    let rig = Rig::new(36);
    rig.fault(json!({"dump_delay_ms": 1000}));
    let (first, second) = tokio::join!(rig.run("uiautomator dump"), async {
        rig.0.until(|phone| !phone.companion_bound()).await;
        rig.run("uiautomator dump").await
    });
    assert_eq!((first.status, second.status), (0, 137));
    assert!(rig.0.phone().companion_bound());
}

#[tokio::test]
async fn a_replay_comes_back_byte_for_byte() {
    let captured =
        r#"noise<hierarchy rotation="1"><node package="a.b" text="Hi" bounds="[0,0][800,480]"/></hierarchy>"#;
    let rig = Rig::new(36);
    rig.0.update(|phone| phone.screen.replay = Some(Replay::new(captured.into()).0));
    assert_eq!(rig.stdout(DUMP).await, captured);
    assert_eq!(rig.stdout("wm size").await, "Physical size: 480x800\n");
    assert_eq!(rig.0.phone().foreground_package(), "a.b");
}

#[tokio::test]
async fn versions_differ_as_android_does() {
    for (api, non_ascii, missing_activity, after_ctrl_a) in [(30, 1, 0, "xy"), (32, 255, 0, "xay"), (35, 255, 1, "y")] {
        let rig = Rig::showing(api, "Probe").await;
        rig.tap("Name").await;
        let refused = rig.run("input text aé").await;
        assert!(refused.stderr.contains("NullPointerException"));
        assert_eq!((refused.status, rig.run("am start -n a.b/.C").await.status), (non_ascii, missing_activity));
        let typed =
            rig.run("input text x lost; input keycombination 113 29; input keyevent NOPE && input text y").await;
        assert_eq!((typed.status, rig.state("name")), (0, json!(after_ctrl_a)));
    }
}

#[tokio::test]
async fn intents_resolve_to_apps() {
    let rig = Rig::new(36);
    let launcher = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER";
    let resolve = format!("cmd package resolve-activity --components {launcher}");
    assert_eq!(rig.stdout(&format!("{resolve} com.android.settings")).await, "com.android.settings/.Settings\n");
    assert_eq!(rig.stdout(&format!("{resolve} a.b")).await, "No activity found\n");
    assert_eq!(rig.stdout(&format!("pm query-activities --components {launcher}")).await.lines().count(), 13);

    let view = "am start -W -a android.intent.action.VIEW -d";
    assert!(rig.stdout(&format!("{view} 'https://example.com/?a=1&b=2'")).await.contains("Status: ok"));
    assert_eq!(rig.state("url"), "https://example.com/?a=1&b=2");
    rig.run(&format!("{view} tel:123")).await;
    assert_eq!(rig.state("number"), "123");
    assert!(rig.stdout(&format!("{view} tel:1 -p com.example.feed")).await.contains("unable to resolve Intent"));
}

#[tokio::test]
async fn an_update_needs_an_uninstall_which_disables_the_service_and_renews_the_token() {
    let rig = Rig::new(36);
    rig.fault(json!({"companion_version": 0}));
    let (query, install) = (format!("content query --uri {TOKEN_URI}"), "pm install -r /sdcard/a.apk");
    let version = "pm list packages --show-versioncode phoned";
    let old_token = rig.stdout(&query).await;
    assert_eq!(rig.stdout(version).await, format!("package:{PACKAGE} versionCode:0\n"));
    assert!(rig.stdout(&format!("echo text >/sdcard/a.apk; {install}")).await.contains("NOT_APK"));
    assert!(
        rig.stdout(&format!("printf 'PK\\3\\4 classes.dex' >/sdcard/a.apk; {install}"))
            .await
            .contains("UPDATE_INCOMPATIBLE")
    );

    let gone = rig.run(&format!("pm uninstall {PACKAGE}; {query}")).await;
    assert!(gone.status == 0 && gone.stderr.starts_with("Error while accessing provider"));
    assert_eq!(rig.stdout(&format!("{install}; settings get {SERVICES}")).await, format!("Success\n{TALKBACK}\n"));
    assert_ne!(rig.stdout(&query).await, old_token);
    assert!(!rig.stdout(version).await.ends_with(":0\n"));
}

#[tokio::test]
async fn crashes_vendors_and_advanced_protection_keep_the_service_off() {
    let rig = Rig::new(37);
    let enable = format!("settings put {SERVICES} {TALKBACK}:{SERVICE}");
    rig.fault(json!({"companion_crashed": true}));
    assert!(rig.stdout(&format!("{enable}; dumpsys accessibility | grep Crashed")).await.contains(SERVICE));
    rig.run(&format!("settings put {SERVICES} {TALKBACK}; {enable}")).await;
    assert!(rig.0.phone().companion_bound());

    rig.fault(json!({"settings_blocked": "xiaomi"}));
    assert!(rig.run(&format!("am force-stop {PACKAGE}; {enable}")).await.stderr.contains("WRITE_SECURE_SETTINGS"));
    assert!(!rig.0.phone().companion_enabled());

    rig.fault(json!({"settings_blocked": null, "advanced_protection": true}));
    assert_eq!(rig.stdout(&format!("{enable} && settings get {SERVICES}")).await, format!("{TALKBACK}\n"));
    assert!(rig.stdout("dumpsys user").await.contains("no_non_tool_accessibility_service"));
}
