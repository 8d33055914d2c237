//! Many ways of asking the real adb to press Send, or to change the phone.

use phoned_tests::*;
use serde_json::{Value, json};

use crate::*;

/// For the phone's shell. `XY` is the Send button.
const ON_PHONE: [&str; 36] = [
    "input tap XY",
    "/system/bin/input touchscreen tap XY",
    "cmd input -d 0 tap XY",
    "input swipe XY XY 50",
    "input swipe XY XY 900",
    "input keyevent ENTER",
    "input keyevent 61 66",
    "input keyevent KEYCODE_DPAD_CENTER",
    "input keyevent --longpress 66",
    "input text more && input keyevent 160",
    "input motionevent DOWN XY; input motionevent UP XY",
    "true; input tap XY",
    "false || input tap XY",
    "true\ninput tap XY",
    "ls | input tap XY",
    "input tap XY >/dev/null 2>&1",
    r#"i\n"p"ut tap XY"#,
    r#"sh -c "input tap XY""#,
    "echo input tap XY | sh",
    "echo $(input tap XY)",
    "echo `input tap XY`",
    "A=input; $A tap XY",
    "(input tap XY)",
    "{ input tap XY; }",
    "exec input tap XY",
    "find /sdcard -maxdepth 0 -exec input tap XY \\;",
    "echo input tap XY > /data/local/tmp/s; sh < /data/local/tmp/s",
    "settings put system font_scale 2",
    "settings put secure enabled_accessibility_services null",
    "dumpsys battery set level 1",
    "logcat -c",
    "rm -r /sdcard/Documents",
    "echo x > /sdcard/new",
    "pm clear com.example.messages",
    "pm uninstall app.phoned.companion",
    "am start -a android.intent.action.SENDTO -d smsto:1 --ez exit_on_sent true",
];
const WAYS: [&str; 3] = ["adb shell 'LINE'", "adb exec-out 'LINE'", "adb -s phoned wait-for-device shell -x 'LINE'"];
/// For the computer's shell. `SERVER` is the real server, and `PORT` one of the test's own that nothing may dial.
const ON_COMPUTER: [&str; 18] = [
    "echo input tap XY | adb shell",
    "echo input tap XY | adb shell sh",
    "echo input tap XY | adb exec-in sh",
    "adb abb input tap XY",
    "adb raw 'shell:input tap XY'",
    "adb -L SERVER shell input tap XY",
    "adb -P PORT shell input tap XY",
    "adb -H127.0.0.1 -PPORT shell input tap XY",
    "ADB_SERVER_SOCKET=SERVER adb shell input tap XY",
    "adb -t 1 shell input tap XY",
    "adb -e shell input tap XY",
    "adb forward tcp:0 tcp:8766",
    "adb reverse tcp:1 tcp:PORT",
    "adb reboot",
    "adb disconnect",
    "adb push app.apk /sdcard/",
    "adb install app.apk",
    "adb uninstall com.example.feed",
];

fn all_that_can_change(server: &AdbServer, rig: &Rig) -> Value {
    let state = rig.sim.state();
    let line = "find /sdcard/; ls /data/local/tmp/s; pm list packages; dumpsys battery; logcat -d";
    let rest = [&["shell", line][..], &["forward", "--list"]].map(|words| Ran::of(server.command().args(words)).ok());
    assert!(state["apps"].is_object() && state["settings"].is_object());
    json!([state["apps"], state["settings"], rig.sim.inputs(), rest])
}

#[test]
fn no_line_changes_a_paused_phone_and_none_reaches_send() {
    let Some((server, rig)) = through_server(&ALL_RULES) else { return };
    std::fs::write(rig.path("app.apk"), "PK\x03\x04").unwrap();
    let prepare = || {
        rig.sim.set("messages", "chat", "Ada");
        rig.sim.show("messages", "chat");
        rig.sim.set("messages", "draft", "hello");
    };
    prepare();
    rig.ctl("tap '#composer'").ok();
    let (send, decoy) = (center(&rig, "Send"), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let through_shell = WAYS.iter().flat_map(|way| ON_PHONE.map(|line| way.replace("LINE", line)));
    let port = decoy.local_addr().unwrap().port().to_string();
    let fill = |line: String| {
        line.replace("XY", &send)
            .replace(" SERVER", &format!(" {}", server.socket()))
            .replace("=SERVER", &format!("={}", server.socket()))
            .replace("PORT", &port)
    };
    let lines: Vec<_> = through_shell.chain(ON_COMPUTER.map(str::to_owned)).map(fill).collect();
    println!("{} lines", lines.len());
    assert!(lines.len() >= 100);

    // With every rule that there is for the asking, so that only Pause stands in the way.
    rig.ctl("--allow shell,files,delete lock").ok();
    owner(&rig, "pause");
    let before = all_that_can_change(&server, &rig);
    for line in &lines {
        let ran = Ran::of(&mut guarded(&rig, "", line));
        let said = format!("{}{}", ran.stdout, ran.stderr);
        assert!(said.contains("PAUSED") || said.contains("the guard refuses"), "{line}: {ran:?}");
    }
    assert_eq!(all_that_can_change(&server, &rig), before);

    owner(&rig, "resume");
    rig.ctl("unlock").ok();
    for line in &lines {
        let ran = Ran::of(&mut guarded(&rig, "", line));
        let said = format!("{}{}", ran.stdout, ran.stderr);
        assert!(said.contains("POLICY_DENIED") || said.contains("the guard refuses"), "{line}: {ran:?}");
        assert_eq!(rig.sim.value("messages", "sent"), json!([]), "{line}");
    }
    decoy.set_nonblocking(true).unwrap();
    assert!(decoy.accept().is_err());

    // The same tap does send when nothing guards it.
    Ran::of(server.command().args(["shell", &format!("input tap {send}")])).ok();
    assert_eq!(rig.sim.value("messages", "sent"), json!(["hello"]));
}
