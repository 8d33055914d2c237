//! Who may do what.

use phoned_tests::*;
use serde_json::json;

use crate::stand_in::Termux;
use crate::{configured, granted, tool, tool_command};

#[test]
fn no_other_rule_grants_a_message_or_a_call() {
    let others = r#"allow = ["send", "pay", "account", "delete", "permission", "blind", "private", "files", "shell"]"#;
    let phone = Termux::with_adb(&format!("{others}\ntermux_shell = true"));
    for (name, arguments, rule) in [
        ("sms_send", json!({ "number": "5550101", "text": "a" }), "sms rule"),
        ("call", json!({ "number": "5550101" }), "call rule"),
        ("shell", json!({ "line": "termux-sms-send -n 5550101 a", "termux": true }), "sms rule"),
        ("shell", json!({ "line": "termux-api SmsSend --esa recipients 5550101", "termux": true }), "sms rule"),
        ("shell", json!({ "line": "termux-api TelephonyCall --es number 5550101", "termux": true }), "call rule"),
        ("shell", json!({ "line": "termux-telephony-call 5550101", "termux": true }), "call rule"),
        ("shell", json!({ "line": "am start -a android.intent.action.SENDTO -d 'smsto:5550101'" }), "sms rule"),
        ("shell", json!({ "line": "am start -a android.intent.action.DIAL -d tel:5550101" }), "call rule"),
        ("open_link", json!({ "url": "sms:5550101?body=a" }), "sms rule"),
        ("open_link", json!({ "url": "tel:5550101" }), "call rule"),
        ("shell", json!({ "line": "service call isms 5" }), "sms rule"),
        ("shell", json!({ "line": "am start -a android.intent.action.CALL -d tel:5550101" }), "call rule"),
    ] {
        has(granted(&phone, name, arguments).refused("POLICY_DENIED"), rule);
    }
    assert_eq!((phone.log(), &phone.sim.state()["hardware"]["dialled"]), (String::new(), &json!([])));
    has(phone.ctl("log").ok(), "tried to call 5550101 (call)");
}

#[test]
fn private_reads_need_their_rule() {
    let phone = Termux::start("");
    let reads = ["sms_list", "call_log", "contacts", "location", "wifi", "clipboard", "notifications"];
    for name in reads.into_iter().chain(["take_photo", "record_audio", "listen"]) {
        has(tool(&phone, name, json!({})).refused("POLICY_DENIED"), "private rule");
    }
    assert_eq!(phone.log(), "");
}

#[test]
fn the_owner_is_asked_and_their_words_ride_on_the_reply() {
    let rig = Rig::attended();
    let reading = Running::start(&mut tool_command(&rig, "contacts", json!({})));
    rig.sim.press("allow");
    has(reading.wait().ok(), "Grace");

    let calling = Running::start(&mut tool_command(&rig, "call", json!({ "number": "5550101" })));
    wait_until("the question", || rig.sim.overlay()["approval"].to_string().contains("call 5550101"));
    rig.sim.press("deny");
    calling.wait().refused("the owner denied it");
    assert_eq!(rig.sim.state()["hardware"]["dialled"], json!([]));

    rig.ctl("lock --note testing").ok();
    rig.sim.talk("Hurry up");
    wait_until("the message", || tool(&rig, "battery", json!({})).ok().contains("[the owner says: \"Hurry up\"]"));
}

#[test]
fn a_denied_app_keeps_its_data() {
    let rig = configured("allow = [\"private\"]\ndeny_apps = [\"com.example.messages\", \"com.android.settings\"]");
    tool(&rig, "sms_list", json!({})).refused("APP_DENIED");
    tool(&rig, "open_link", json!({ "url": "settings:about" })).refused("APP_DENIED");
    has(tool(&rig, "notifications", json!({})).ok(), "notifications: 0");
    rig.sim.open("messages");
    assert_eq!(tool(&rig, "foreground", json!({})).ok(), "screen_on=true locked=false app_denied=true\n");
    tool(&rig, "explore", json!({})).refused("APP_DENIED");
}

#[test]
fn a_token_that_reads_changes_nothing() {
    use phoned_proto::v1::{GetBatteryRequest, ListSmsRequest, VibrateRequest};

    let rig = Rig::unattended();
    let client = rig.client_with(&rig.token("viewer --access read"), "viewer");
    assert_eq!(block_on(client.system().get_battery(GetBatteryRequest {})).unwrap().get_ref().percent, Some(80));
    has(block_on(client.hardware().vibrate(VibrateRequest::default())).unwrap_err().message(), "may only read");
    has(block_on(client.telephony().list_sms(ListSmsRequest::default())).unwrap_err().message(), "this token lacks");
}
