//! `uiautomator dump`, which exits 0 when it fails and leaves the old file in place.

use std::time::Duration;

use phoned_wire::{Tree, Window, WindowKind, dump};

use super::Arguments;
use crate::phone::Phone;
use crate::phone::companion::{Automation, is_companion};
use crate::shell::{Shell, Status};

const DEFAULT_PATH: &str = "/sdcard/window_dump.xml";
const NOISE_BEFORE: &str = "java.io.FileNotFoundException: /data/system/theme/compatibility.xml: open failed: ENOENT \
(No such file or directory)\n\tat libcore.io.IoBridge.open(IoBridge.java:492)\n\
\tat java.io.FileInputStream.<init>(FileInputStream.java:159)";
const NOISE_AFTER: &str = "Segmentation fault";

pub async fn run(shell: &Shell, arguments: &[&str]) -> Status {
    let ["dump", rest @ ..] = arguments else { return shell.fail(1, "Usage: uiautomator dump [--windows] [FILE]") };
    let arguments = Arguments::parse(rest, &[]);
    let device = &shell.device;
    device.phone().counters.dumps += 1;
    let Some(_automation) = device.claim_automation(Automation::Dump) else { return shell.fail(137, "Killed") };

    let has_others = device.phone().enabled_services().into_iter().any(|service| !is_companion(service));
    device.phone().counters.dumps_over_services += u64::from(has_others);
    write_rotation_back(&mut device.phone());

    let faults = device.phone().faults.clone();
    if faults.dump_delay_ms > 0 {
        tokio::time::sleep(Duration::from_millis(faults.dump_delay_ms.into())).await;
    }
    // The real command waits for the screen to go idle.
    device.until(|phone| !phone.is_moving()).await;
    let captured = capture(&mut device.phone(), arguments.has("--windows"));
    let xml = match captured {
        Ok(xml) => xml,
        Err(message) => return shell.fail(0, message),
    };
    if faults.dump_noise {
        shell.fail(0, NOISE_BEFORE);
    }
    let path = arguments.operands.last().unwrap_or(&DEFAULT_PATH);
    // It claims success even if the file could not be written.
    if let Ok(file) = shell.create(path, false) {
        file.write(device, &xml);
    }
    shell.say(format_args!("UI hierchary dumped to: {path}"));
    if faults.dump_noise { shell.fail(139, NOISE_AFTER) } else { 0 }
}

/// As it ends, a UiAutomation locks a locked rotation again, to what the display had, which an app may have forced.
fn write_rotation_back(phone: &mut Phone) {
    let rotation = phone.rotation().to_string();
    let system = phone.settings.entry("system".into()).or_default();
    if system.get("accelerometer_rotation").is_some_and(|turns| turns == "0") {
        system.insert("user_rotation".into(), rotation);
    }
}

fn capture(phone: &mut Phone, all_windows: bool) -> Result<Vec<u8>, &'static str> {
    if phone.faults.never_idle || phone.is_restless() {
        return Err("ERROR: could not get idle state.");
    }
    if phone.faults.null_root > 0 {
        phone.faults.null_root -= 1;
        return Err("ERROR: null root node returned by UiTestAutomationBridge.");
    }
    Ok(match &phone.screen.replay {
        Some(replay) if !phone.locked => replay.bytes.clone(),
        _ if all_windows => write_windows(&phone.screen.scene.tree, phone.identity.api).into_bytes(),
        _ => dump::write(&phone.screen.scene.tree, phone.identity.api).into_bytes(),
    })
}

fn write_windows(tree: &Tree, api: u32) -> String {
    let mut xml = String::from("<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><displays><display id=\"0\">");
    for (index, window) in tree.windows.iter().enumerate() {
        let Window { title, bounds, active, focused, .. } = window;
        let id = window.id.unwrap_or_default();
        let layer = tree.windows.len() - 1 - index;
        let kind = match window.kind {
            WindowKind::Application => "TYPE_APPLICATION",
            WindowKind::Keyboard => "TYPE_INPUT_METHOD",
            WindowKind::System => "TYPE_SYSTEM",
            WindowKind::Other => "TYPE_SPLIT_SCREEN_DIVIDER",
        };
        let alone = Tree {
            rotation: tree.rotation,
            windows: vec![Window { active: true, ..window.clone() }],
            ..Tree::default()
        };
        let document = dump::write(&alone, api);
        let hierarchy = document.split_once("?>").map_or("", |(_, hierarchy)| hierarchy);
        xml += &format!(
            "<window index=\"{index}\" title=\"{title}\" bounds=\"{bounds}\" active=\"{active}\" focused=\"{focused}\" \
             accessibility-focused=\"false\" id=\"{id}\" layer=\"{layer}\" type=\"{kind}\">{hierarchy}</window>"
        );
    }
    xml + "</display></displays>"
}
