//! Other people's tools, unmodified, from `.ci/tools`.

use std::path::PathBuf;

use phoned_tests::*;
use serde_json::{Value, json};

use crate::*;

fn installed(path: &str) -> Option<PathBuf> {
    let path = repository().join(".ci/tools").join(path);
    (path.exists() || skip(&format!("{} is not installed", path.display()))).then_some(path)
}

#[test]
fn mobile_mcp_drives_the_phone_and_stops_at_pause() {
    let Some(server) = installed("node_modules/@mobilenext/mobile-mcp/lib/index.js") else { return };
    if !(have("adb") && have("node")) {
        return;
    }
    let rig = Rig::attended();
    let mut command = guarded(&rig, "", &format!("exec node '{}'", server.display()));
    let mut mcp = Running::start(command.envs([("MOBILEMCP_LEGACY_ROBOT", "1"), ("MOBILEMCP_DISABLE_TELEMETRY", "1")]));
    let mut id = 100;
    let mut request = |method: &str, params: Value| {
        id += 1;
        mcp.write(&format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })));
        mcp.line_with(&format!("\"id\":{id}"))
    };
    let client = json!({ "name": "test", "version": "1" });
    request("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
    let serial = json!(Ran::of(&mut guarded(&rig, "", "adb get-serialno")).ok().trim());
    let mut call = |tool: &str, mut arguments: Value| {
        arguments["device"] = serial.clone();
        request("tools/call", json!({ "name": format!("mobile_{tool}"), "arguments": arguments }))
    };

    let launched = call("launch_app", json!({ "packageName": "com.android.settings" }));
    assert!(call("list_elements_on_screen", json!({})).contains("Bluetooth"), "{launched}");
    let point: Vec<i32> = center(&rig, "Bluetooth").split(' ').map(|number| number.parse().unwrap()).collect();
    let (click, before) = (json!({ "x": point[0], "y": point[1] }), rig.sim.value("settings", "bluetooth"));
    let clicked = call("click_on_screen_at_coordinates", click.clone());
    assert_ne!(rig.sim.value("settings", "bluetooth"), before, "{clicked}");

    rig.sim.press("pause");
    let inputs = rig.sim.inputs();
    assert!(call("click_on_screen_at_coordinates", click).contains("PAUSED"));
    assert!(call("list_elements_on_screen", json!({})).contains("PAUSED"));
    assert_eq!(rig.sim.inputs(), inputs);
}

#[test]
fn adbutils_drives_the_phone_and_stops_at_pause() {
    const SCRIPT: &str = r#"
import adbutils
phone = adbutils.adb.device()
phone.app_start("com.android.settings")
assert "Bluetooth" in phone.dump_hierarchy()
assert phone.screenshot(error_ok=False).size == (1080, 2400)
assert phone.shell2("ls /sdcard/none").returncode == 1
phone.sync.push(bytes(range(256)), "/sdcard/a")
assert phone.sync.read_bytes("/sdcard/a") == bytes(range(256))
print("ready", flush=True)
point = [int(number) for number in input().split()]
phone.click(*point)
print("clicked", flush=True)
input()
phone.click(*point)
"#;
    let Some(library) = installed("python").filter(|_| have("python3")) else { return };
    let rig =
        Rig::start(Daemon::new(None).with_file("drive.py", SCRIPT), &[], &["--countdown", "0", "--allow", "files"]);
    let mut python = Running::start(guarded(&rig, "--allow files", "exec python3 drive.py").env("PYTHONPATH", library));
    python.line_with("ready");
    let before = rig.sim.value("settings", "bluetooth");
    python.write(&format!("{}\n", center(&rig, "Bluetooth")));
    python.line_with("clicked");
    assert_ne!(rig.sim.value("settings", "bluetooth"), before);

    rig.sim.press("pause");
    let inputs = rig.sim.inputs();
    python.write("\n");
    python.wait().refused("PAUSED");
    assert_eq!(rig.sim.inputs(), inputs);
}
