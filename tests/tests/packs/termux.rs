//! Each capability through Termux:API, with its errors and hangs.

use phoned_proto::client::Session;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason};
use phoned_tests::*;
use serde_json::json;

use crate::stand_in::Termux;
use crate::{granted, tool, tool_command};

const ALLOWED: &str = "allow = [\"private\", \"sms\", \"call\", \"files\"]\ndeny_apps = [\"com.example.bank\"]";
const AWKWARD: &str = "-n $(touch pwned) `id` 'a\" \\n नमस्ते";

#[test]
fn each_read_gives_the_documented_fields() {
    let phone = Termux::start(ALLOWED);
    Ran::with_input(&mut phone.as_owner("secret set pin --app com.example.shop"), "hunter2-secret").ok();
    for (name, arguments, said) in [
        ("battery", json!({}), r#"percent=64 status="not charging" plugged="ac" health="good" celsius=29.3"#),
        (
            "sms_list",
            json!({ "limit": 1 }),
            "number=\"+15550102\" folder=\"inbox\" time=\"2025-01-02 09:00:00\" unread=true",
        ),
        ("call_log", json!({}), r#"name="Ada" kind="outgoing" time="2025-01-01 09:00:00" seconds=3723"#),
        ("contacts", json!({ "query": "555-0101" }), "contacts: 1\nname=\"ada\""),
        ("cameras", json!({}), r#"id="0" facing="back" width=4000 height=3000 focal_lengths=[4.5]"#),
        ("location", json!({ "gps": true }), "latitude=48.85 longitude=2.29 accuracy_meters=8.0"),
        ("sensors", json!({}), "sensors: 2\nname=\"BMI Gyro\"\n"),
        ("sensors", json!({ "name": "light" }), r#"name="TMD Light" values=[120.0]"#),
        ("volume", json!({}), "stream=music level=3 max=25"),
        (
            "wifi",
            json!({ "scan": true }),
            "{ssid=\"Attic\" rssi=-60 frequency_mhz=2412} ip=\"192.0.2.9\" link_mbps=72\nin_range: 1",
        ),
        ("cellular", json!({}), r#"operator="Tel" network_type="lte" sim_state="ready" country="fr" roaming=false"#),
        ("notifications", json!({}), "notifications: 1\npackage=\"a.chat\" title=\"Sam\" text=\"Hi\""),
        ("storage", json!({}), "memory_total_mib="),
        ("network", json!({}), "addresses: "),
        ("listen --allow private", json!({}), r#"text="turn left""#),
        ("capabilities", json!({}), r#"name="termux-api" works=true"#),
    ] {
        has(tool(&phone, name, arguments).ok(), said);
    }
    let messages = tool(&phone, "sms_list", json!({})).ok();
    assert!(messages.contains("New ") && !messages.contains("hunter2"), "{messages}");
}

#[test]
fn each_act_reaches_its_program_with_its_arguments_as_data() {
    let phone = Termux::start(ALLOWED);
    for (name, arguments, logged) in [
        (
            "sms_send",
            json!({ "number": "+1 555 0101", "text": AWKWARD, "sim": 0 }),
            format!("sms-send <-n> <+15550101> <-s> <0> | {AWKWARD}\n"),
        ),
        ("call", json!({ "number": "5550101" }), "telephony-call <5550101> |".into()),
        (
            "speak",
            json!({ "text": AWKWARD, "language": "pt-BR" }),
            format!("tts-speak <-l> <pt> <-n> <BR> | {AWKWARD}\n"),
        ),
        ("torch", json!({ "on": true }), "torch <on> |".into()),
        ("vibrate", json!({}), "vibrate <-d> <500> |".into()),
        ("set_volume", json!({ "level": 20 }), "volume <music> <20> |".into()),
        ("brightness", json!({ "level": 90 }), "brightness <90> |".into()),
        (
            "notify",
            json!({ "title": "--action=id", "text": AWKWARD }),
            format!("notification <--title=--action=id> | {AWKWARD}\n"),
        ),
        ("notify", json!({ "text": "Hi", "toast": true }), "toast | Hi\n".into()),
        ("record_audio", json!({ "seconds": 1 }), ".m4a> <-l> <1> | \nmicrophone-record <-q>".into()),
    ] {
        granted(&phone, name, arguments).ok();
        has(phone.log(), &logged);
    }
    assert!(!phone.home.join("pwned").exists());
    let photo = granted(&phone, "take_photo", json!({})).ok();
    has(granted(&phone, "read_file", json!({ "path": photo.split('"').nth(1) })).ok(), "| JPEG");
    has(granted(&phone, "take_photo", json!({ "camera": 7 })).refused("PHONE_FAILED"), "saved nothing");
    assert_eq!(std::fs::read_dir(phone.home.join("captures")).unwrap().count(), 2);
    let journal = std::fs::read_to_string(phone.home().state("journal.jsonl")).unwrap();
    assert!(
        journal.contains("text message to +15550101") && journal.contains("torch on") && !journal.contains("pwned")
    );
}

#[test]
fn beside_adb_it_downloads_copies_and_serves_what_the_shell_is_refused() {
    let phone = Termux::with_adb(ALLOWED);
    has(granted(&phone, "download", json!({ "url": "https://example.org/a/b.pdf?x=1&y" })).ok(), "Download/b.pdf");
    has(phone.log(), "download <-p> </storage/emulated/0/Download/b.pdf> <https://example.org/a/b.pdf?x=1&y>");
    granted(&phone, "download", json!({ "url": "file:///etc/hosts" })).refused("only web links");
    granted(&phone, "download", json!({ "url": "https://example.org", "path": "Download" })).refused("is taken");
    granted(&phone, "set_clipboard", json!({ "text": AWKWARD })).ok();
    has(phone.log(), &format!("clipboard-set | {AWKWARD}\n"));
    has(granted(&phone, "clipboard", json!({})).ok(), "copied");

    has(granted(&phone, "contacts", json!({})).ok(), "Grace");
    phone.sim.faults(json!({ "providers_denied": true }));
    has(granted(&phone, "contacts", json!({})).ok(), "Zed");
    phone.script("location", r#"echo '{"API_ERROR":"Failed to get location"}'"#);
    has(granted(&phone, "location", json!({})).ok(), "last_known=true");
}

#[test]
fn errors_on_stdout_are_failures_that_say_what_to_do() {
    let phone = Termux::start(ALLOWED);
    phone.script(
        "sms-send",
        r#"echo '{"error":"Please grant the following permission to use this command: SEND_SMS"}'"#,
    );
    let refusal =
        granted(&phone, "sms_send", json!({ "number": "5550101", "text": "a" })).refused("TERMUX_API_REQUIRED");
    has(refusal, "grant_termux_api");
    phone.script("wifi-scaninfo", r#"echo '{"API_ERROR":"Location needs to be enabled on the device"}'"#);
    granted(&phone, "wifi", json!({ "scan": true })).refused("Location needs to be enabled");
    phone.script("contact-list", "echo '[{'");
    granted(&phone, "contacts", json!({})).refused("not JSON");
    phone.script("microphone-record", "echo 'Recording already in progress!'");
    granted(&phone, "record_audio", json!({})).refused("already in progress");
    assert!(!phone.log().contains("<-q>"), "it stopped somebody else's recording");
    for missing in ["torch", "battery-status"] {
        std::fs::remove_file(phone.home.join(format!("bin/termux-{missing}"))).unwrap();
        has(granted(&phone, "torch", json!({ "on": true })).refused("TERMUX_API_REQUIRED"), "pkg install termux-api");
    }
}

#[test]
fn a_hang_is_killed_and_a_message_is_never_sent_twice() {
    let mut phone = Termux::start(ALLOWED);
    let client = phone.client("test");
    let asked = AcquireLeaseRequest { allow: vec![Rule::Sms.into()], ..Default::default() };
    let session = block_on(Session::start(&client, asked, |_| {})).unwrap();
    let send = |request_id: &str, text: &str| {
        let (lease, number) = (session.lease().id.clone(), "5550101".to_owned());
        let request = SendSmsRequest { lease, request_id: request_id.into(), number, text: text.into(), sim: None };
        block_on(client.telephony().send_sms(request)).map(drop).map_err(|status| Error::from(status).reason)
    };
    assert_eq!(
        [send("a", "one"), send("a", "one"), send("a", "other")],
        [Ok(()), Ok(()), Err(Reason::InvalidArgument)]
    );

    ["sms-send", "battery-status"].into_iter().for_each(|name| phone.hang(name));
    let reading = Running::start(&mut tool_command(&phone, "battery", json!({})));
    assert_eq!([send("b", "two"), send("b", "two")], [Err(Reason::OutcomeUnknown); 2]);
    has(reading.wait().refused("TERMUX_API_REQUIRED"), "was killed");
    ["sms-send", "battery-status"].into_iter().for_each(|name| phone.await_killing_of(name));

    phone.restart_daemon();
    wait_until("the client to reconnect", || send("a", "one") != Err(Reason::DaemonUnreachable));
    assert_eq!([send("a", "one"), send("c", "three")], [Err(Reason::OutcomeUnknown), Err(Reason::LeaseLost)]);
    assert_eq!(phone.log().matches("sms-send").count(), 2);
}

#[test]
fn pause_stops_a_recording() {
    let phone = Termux::start(ALLOWED);
    let recording =
        Running::start(&mut tool_command(&phone, "record_audio --allow private", json!({ "seconds": 300 })));
    wait_until("the recording", || phone.log().contains("<300>"));
    Ran::of(&mut phone.as_owner("pause")).ok();
    recording.wait().refused("PAUSED");
    wait_until("its end", || phone.log().contains("microphone-record <-q>"));
}

#[test]
fn a_message_that_pause_cuts_is_in_doubt_and_nothing_starts_afterwards() {
    let phone = Termux::start(ALLOWED);
    let (client, message) = (phone.client("test"), json!({ "number": "5550101", "text": "a" }));
    phone.hang("sms-send");
    let sending = Running::start(&mut tool_command(&phone, "sms_send --allow sms", message));
    wait_until("the command", || phone.home.join("sms-send.pid").exists());
    Ran::of(&mut phone.as_owner("pause")).ok();
    has(sending.wait().refused("OUTCOME_UNKNOWN"), "may or may not have gone out");

    let (before, mut hardware) = (phone.log(), client.hardware());
    let refusals = [
        block_on(hardware.get_location(GetLocationRequest::default())).map(drop),
        block_on(hardware.get_wifi(GetWifiRequest { scan: true, ..Default::default() })).map(drop),
        block_on(hardware.set_torch(SetTorchRequest::default())).map(drop),
        block_on(hardware.take_photo(TakePhotoRequest::default())).map(drop),
    ];
    assert_eq!(refusals.map(|refusal| Error::from(refusal.unwrap_err()).reason), [Reason::Paused; 4]);
    assert_eq!(phone.log(), before);
}

#[test]
fn a_history_longer_than_termux_is_asked_for_says_so() {
    let phone = Termux::start(ALLOWED);
    assert!(!tool(&phone, "call_log", json!({})).ok().contains("only_newest"));
    phone.script("call-log", r#"echo "[$(yes '{},' | head -n $(($2 - 1))) {}]""#);
    has(tool(&phone, "call_log", json!({ "query": "Ada" })).ok(), "only_newest=5000\ncalls: 0");
}
