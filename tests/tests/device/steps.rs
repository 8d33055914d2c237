//! The steps. They go by ids and roles, so the phone may be in any language.

use std::time::Instant;

use phoned_tests::*;
use phoned_wire::doctor::{TEST_ACTIVITY, TEST_BUTTON, TEST_COUNT, TEST_FIELD};
use phoned_wire::frame::PACKAGE;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use crate::phone::{Outcome, Phone};
use crate::report::Report;

pub const SETTINGS: &str = "com.android.settings";
const UNICODE: &str = "é नमस्ते שלום 👍🏽";
const EXEMPTIONS: &str = "the battery exemptions";
const TRANSFER_BYTES: usize = 30_000_000;

pub fn run(phone: &Phone) -> Report {
    let mut report = Report::default();
    let named = "echo $(getprop ro.product.manufacturer) $(getprop ro.product.model), Android \
        $(getprop ro.build.version.release), API $(getprop ro.build.version.sdk)";
    let name = phone.adb(named).unwrap_or_else(|_| "No phone".to_owned());
    report.heading = format!("{}: {}, {}", phoned_proto::build_name(), name.trim(), phone.route);

    let mut before = None;
    report.step("before", || note_before(phone).map(|found| before.insert(found).describe()));
    let Some(before) = before else { return report };
    if report.step("setup", || set_up(phone)) {
        report.step("read", || read(phone));
        report.step("scroll", || scroll(phone));
        for (name, step) in [
            ("tap", tap as fn(&Phone) -> Outcome<String>),
            ("Unicode", unicode),
            ("sensitive field", sensitive_field),
            ("Enter", enter),
            ("keyboard", keyboard),
            ("background", crate::background::run),
            ("Pause", pause),
        ] {
            report.step(name, || open_test_screen(phone).and_then(|()| step(phone)));
        }
        report.step("30 MB transfer", || transfer(phone));
        let mut doctor = String::new();
        report.step("self-test", || self_test(phone, &mut doctor));
        report.doctor = doctor;
    }
    // Removing a companion that was there would lose its Pause, and cut off the daemon that has its token.
    if !before.had_companion {
        report.step("undo", || undo(phone));
    }
    report.step("as it was", || put_back(phone, &before));
    report
}

pub fn check(holds: bool, otherwise: &str) -> Outcome<()> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

/// What the suite might change.
struct Before {
    had_companion: bool,
    facts: Vec<(&'static str, String)>,
}

impl Before {
    fn describe(&self) -> String {
        let what = if self.had_companion { "installed, so it stays and undo is not tested" } else { "not installed" };
        format!("the companion was {what}")
    }
}

fn facts(phone: &Phone) -> Outcome<Vec<(&'static str, String)>> {
    let lines = [
        ("the accessibility services", "settings get secure enabled_accessibility_services"),
        ("the keyboard", "settings get secure default_input_method"),
        ("auto-rotation", "settings get system accelerometer_rotation"),
        ("the locked rotation", "settings get system user_rotation"),
        (EXEMPTIONS, "dumpsys deviceidle whitelist | grep -c phoned; true"),
        ("the downloads", "ls /sdcard/Download/ | grep phoned-suite; true"),
    ];
    // A setting that was never made is the same as an empty or a zero one, and a list of services has no order.
    let tidy = |said: String| {
        let mut parts: Vec<_> = said.trim().split(':').filter(|part| !["null", "0", ""].contains(part)).collect();
        parts.sort_unstable();
        parts.join(":").replace(&format!("{PACKAGE}/."), &format!("{PACKAGE}/{PACKAGE}."))
    };
    lines.into_iter().map(|(name, line)| Ok((name, tidy(phone.adb(line)?)))).collect()
}

fn is_installed(phone: &Phone) -> Outcome<bool> {
    let user = phone.adb("am get-current-user")?;
    Ok(phone.adb(&format!("pm list packages --user {} {PACKAGE}", user.trim()))?.contains(PACKAGE))
}

fn note_before(phone: &Phone) -> Outcome<Before> {
    let before = Before { had_companion: is_installed(phone)?, facts: facts(phone)? };
    let is_enabled = before.facts[0].1.contains(PACKAGE);
    let advice = "the companion is installed and switched off, which could not be put back; turn it on, or remove it";
    check(is_enabled || !before.had_companion, advice).map(|()| before)
}

fn set_up(phone: &Phone) -> Outcome<String> {
    let said = phone.as_owner("setup --no-guard")?;
    let is_paused = phone.json("status")?["sharing"]["paused"] == true;
    check(!is_paused, "its owner has paused the phone, and the suite would resume it").map(|()| said)
}

fn element<'a>(screen: &'a Value, id: &str) -> Option<&'a Value> {
    screen["elements"].as_array()?.iter().find(|element| element["id"] == id)
}

fn read(phone: &Phone) -> Outcome<String> {
    phone.ctl(&format!("launch {SETTINGS}"))?;
    let controls =
        |screen: &Value| screen["elements"].as_array().map_or(0, |all| all.iter().filter(|it| it["ref"] != 0).count());
    let screen = phone.until("Settings", |screen| screen["app"]["package"] == SETTINGS && controls(screen) >= 3)?;
    check(screen["incomplete"] == false, "views are missing, as when the shell reader does not start")?;
    phone.ctl("screenshot")?;
    Ok(format!("{} controls in Settings, by {}, and a screenshot", controls(&screen), screen["channel"]))
}

fn scroll(phone: &Phone) -> Outcome<String> {
    // Settings opens where its owner left it, which may be the end of a list.
    for (there, back) in [("down", "up"), ("up", "down")] {
        phone.until("Settings", |screen| screen["app"]["package"] == SETTINGS)?;
        if phone.json(&format!("scroll {there}"))?["changed"] == true {
            check(phone.json(&format!("scroll {back}"))?["changed"] == true, "it did not scroll back")?;
            return Ok(format!("Settings went {there} and {back}"));
        }
    }
    Err("Settings did not move; leave it on its first page".to_owned())
}

fn open_test_screen(phone: &Phone) -> Outcome<()> {
    phone.adb(&format!("am start -W -f 0x10008000 -n {TEST_ACTIVITY}"))?;
    until_count(phone, 0).map(drop)
}

fn until_count(phone: &Phone, count: u32) -> Outcome<Value> {
    let says = |label: &Value| label.as_str().is_some_and(|label| label.ends_with(&format!(" {count}")));
    let shows = |screen: &Value| element(screen, TEST_COUNT).is_some_and(|element| says(&element["label"]));
    phone.until(&format!("the test screen with a count of {count}"), shows)
}

pub fn until_value(phone: &Phone, id: &str, value: &str) -> Outcome<()> {
    let holds = |screen: &Value| element(screen, id).is_some_and(|field| field["value"] == value);
    phone.until(&format!("{value:?} in {id}"), holds).map(drop)
}

fn tap(phone: &Phone) -> Outcome<String> {
    for count in 1..=3 {
        phone.ctl(&format!("tap '#{TEST_BUTTON}'"))?;
        until_count(phone, count)?;
    }
    Ok("3 taps were counted once each".to_owned())
}

fn unicode(phone: &Phone) -> Outcome<String> {
    phone.ctl(&format!("type --into '#{TEST_FIELD}' '{UNICODE}'"))?;
    phone.ctl("type --append ' ß'")?;
    until_value(phone, TEST_FIELD, &format!("{UNICODE} ß")).map(|()| "typed, added to and read back".to_owned())
}

fn sensitive_field(phone: &Phone) -> Outcome<String> {
    phone.ctl(&format!("type --into '#test_sensitive' --submit '{UNICODE}'"))?;
    until_value(phone, "test_sensitive", UNICODE)?;
    until_count(phone, 1).map(|_| "it took the text, and Enter".to_owned())
}

fn enter(phone: &Phone) -> Outcome<String> {
    phone.ctl("type --into '#test_notes' --submit one")?;
    phone.ctl("type --append two")?;
    until_value(phone, "test_notes", "one\ntwo").map(|()| "it added a line to a field of several".to_owned())
}

fn keyboard(phone: &Phone) -> Outcome<String> {
    let tapped = phone.json(&format!("tap '#{TEST_FIELD}'"))?;
    let is_up = |screen: &Value| screen["keyboard"].is_object();
    let screen = phone.until("a keyboard; unplug any real one", is_up)?;
    let bottom = element(&screen, "test_bottom").ok_or("the button under the keyboard is not listed")?;
    check(bottom["states"].to_string().contains("COVERED"), "the button under the keyboard is not called covered")?;
    phone.ctl("tap '#test_bottom'")?;
    until_count(phone, 1)?;
    let when = if is_up(&tapped["screen"]) { "in time for" } else { "after" };
    Ok(format!("it came {when} the tap's answer, and was hidden for a button under it"))
}

fn pause(phone: &Phone) -> Outcome<String> {
    phone.ctl("pause")?;
    let tapped = phone.ctl(&format!("tap '#{TEST_BUTTON}'"));
    phone.as_owner("resume")?;
    check(tapped.is_err_and(|error| error.contains("PAUSED")), "a tap was not refused as PAUSED")?;
    phone.ctl(&format!("tap '#{TEST_BUTTON}'"))?;
    until_count(phone, 1).map(|_| "a tap was refused, and counted once the owner had resumed".to_owned())
}

fn transfer(phone: &Phone) -> Outcome<String> {
    let mut bytes = vec![0; TRANSFER_BYTES];
    rand::rngs::StdRng::seed_from_u64(1).fill_bytes(&mut bytes);
    std::fs::write(phone.daemon.path("up"), &bytes).unwrap();
    let remote = format!("/sdcard/Download/phoned-suite-{}.bin", std::process::id());
    let speed = |line: String| {
        let started = Instant::now();
        phone.ctl(&line).map(|_| TRANSFER_BYTES as f64 / 1e6 / started.elapsed().as_secs_f64())
    };
    let speeds = speed(format!("push up {remote}")).and_then(|up| Ok((up, speed(format!("pull {remote} down"))?)));
    phone.adb(&format!("rm -f {remote}"))?;
    let (up, down) = speeds?;
    check(std::fs::read(phone.daemon.path("down")).unwrap() == bytes, "the file came back changed")?;
    Ok(format!("{up:.0} MB/s there and {down:.0} back, in a debug build"))
}

/// It also proves that the phone itself refuses input in a Pause. The owner's token stands in for their finger.
fn self_test(phone: &Phone, printed: &mut String) -> Outcome<String> {
    phone.ctl("unlock")?;
    // With nothing on its PATH, it says nothing of this computer's programs.
    let mut doctor = Running::start(phone.daemon.phonectl("doctor --deep").env("PATH", ""));
    while !doctor.has_ended() && !doctor.stderr().contains("Now press Resume") {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    phone.as_owner("resume")?;
    let ran = doctor.wait();
    *printed = phone.anonymous(&ran.stdout);
    check(ran.code == Some(0), "see the doctor's report below").map(|()| "see below".to_owned())
}

fn undo(phone: &Phone) -> Outcome<String> {
    let said = phone.as_owner("setup --undo")?;
    check(!is_installed(phone)?, "the companion is still installed").map(|()| said)
}

fn put_back(phone: &Phone, before: &Before) -> Outcome<String> {
    // Setup exempts a companion that it finds.
    if before.had_companion && before.facts.contains(&(EXEMPTIONS, String::new())) {
        phone.adb(&format!("dumpsys deviceidle whitelist -{PACKAGE}"))?;
    }
    // It lets go of the phone, and renews no claim.
    phone.as_owner("stop-daemon")?;
    let now = facts(phone)?;
    let changed: Vec<_> = now.iter().filter(|fact| !before.facts.contains(fact)).map(|(name, _)| *name).collect();
    check(changed.is_empty(), &format!("changed: {}", changed.join(", ")))?;
    Ok(format!("unchanged: {}", now.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")))
}
