use phoned_wire::frame::PACKAGE;
use phoned_wire::notifications::LISTENER;
use serde_json::json;

use crate::phone::catalog::SYSTEM_UI;
use crate::phone::notifications::POST_PERMISSION;
use crate::testing::{Output, Rig};

const SETTING: &str = "settings get secure enabled_notification_listeners";

#[tokio::test(start_paused = true)]
async fn the_shell_and_the_shade_share_one_list() {
    let rig = Rig::new(36);
    rig.run("cmd notification post -t Old mine x; cmd notification post -t '{clock}' mine 'From the shell'").await;
    rig.0.update(|phone| phone.apps[SYSTEM_UI].set("bank_alert", "Low balance"));
    rig.notify(json!({"package": "com.example.shop", "title": "Parcel", "text": "On its way"}));
    let keys = "0|com.example.messages|1|null|10104\n0|com.android.shell|2020|mine|2000\n\
                0|com.example.bank|1|null|10104\n0|com.example.shop|1|Parcel|10104\n";
    assert_eq!(rig.stdout("cmd notification list").await, keys);

    rig.0.update(|phone| phone.set_shade(true));
    let dump = rig.stdout("dumpsys notification --noredact").await;
    for text in ["Lunch at noon?", "{clock}", "From the shell", "Low balance", "On its way"] {
        assert!(rig.find(text).is_some() && dump.contains(text), "{text}");
    }
    rig.0.update(|phone| phone.cancel_notification("com.example.bank", ""));
    assert!(rig.find("Low balance").is_none());
    rig.tap("Parcel").await;
    assert_eq!(rig.0.phone().foreground_package(), "com.example.shop");
}

#[tokio::test(start_paused = true)]
async fn only_the_command_binds_the_listener_and_the_setting_mirrors_it() {
    let rig = Rig::new(36);
    assert_eq!(rig.stdout(SETTING).await, "null\n");
    for (line, stdout, status) in [
        (format!("settings put secure enabled_notification_listeners {LISTENER}"), "", 0),
        (format!("cmd notification allow_listener {LISTENER} 10"), "", 0),
        (format!("cmd notification allow_listener {LISTENER} current"), "Error occurred.", 0),
        ("cmd notification allow_listener".into(), "Error occurred.", 0),
        (format!("cmd notification allow_listener {PACKAGE}"), "Invalid listener", 255),
    ] {
        let output = rig.run(&line).await;
        assert!(output.stdout.starts_with(stdout) && output.status == status, "{line}: {output:?}");
        assert!(!rig.0.phone().is_listener_bound(), "{line}");
    }
    let allow = format!(
        "cmd notification allow_listener a.b/c.D; cmd notification allow_listener {PACKAGE}/.NotificationListener 0"
    );
    assert_eq!(rig.run(&allow).await, Output::default());
    assert!(rig.0.phone().is_listener_bound());
    assert_eq!(rig.stdout(SETTING).await, format!("a.b/c.D:{LISTENER}\n"));
    assert_eq!(rig.stdout(&format!("cmd notification disallow_listener {LISTENER}; {SETTING}")).await, "a.b/c.D\n");
    assert!(!rig.0.phone().is_listener_bound());
}

#[tokio::test(start_paused = true)]
async fn the_listener_and_the_permission_go_with_the_app_or_its_data() {
    for verb in ["uninstall", "clear"] {
        let rig = Rig::new(33);
        let grant = format!("pm grant {PACKAGE} {POST_PERMISSION}; cmd notification allow_listener {LISTENER}");
        assert!(!rig.0.phone().companion_may_post());
        assert_eq!(rig.run(&grant).await, Output::default());
        assert!(rig.stdout(&format!("dumpsys package {PACKAGE}")).await.contains("POST_NOTIFICATIONS: granted=true"));
        assert_eq!(rig.stdout(&format!("pm {verb} {PACKAGE}; {SETTING}")).await, "Success\n\n");
        let phone = rig.0.phone();
        assert!(!phone.companion_may_post() && !phone.is_listener_allowed(), "{verb}");
    }
}

#[tokio::test(start_paused = true)]
async fn before_android_13_posting_needs_no_permission_and_there_is_none_to_grant() {
    let rig = Rig::new(32);
    let output = rig.run(&format!("pm grant {PACKAGE} {POST_PERMISSION}")).await;
    assert!(output.status == 255 && output.stderr.contains("Unknown permission"), "{output:?}");
    assert!(rig.0.phone().companion_may_post());
}
