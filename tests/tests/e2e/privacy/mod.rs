//! What agents are shown of the phone, and what the owner is shown of them.

mod apps;
mod checkpoints;
mod every_rpc;
mod floods;
mod notifications;
mod readers;
mod secrets;

use phoned_tests::*;
use serde_json::{Value, json};

fn configured(config: &str, sim_flags: &[&str]) -> Rig {
    Rig::start(Daemon::new(None).with_file("config.toml", config), sim_flags, &["--unattended"])
}

/// Runs `check` over adb alone, and then through the companion.
fn on_both_channels(config: &str, check: impl Fn(&Rig)) {
    for sim_flags in [&["--no-companion"][..], &[]] {
        println!("with {sim_flags:?}");
        check(&configured(config, sim_flags));
    }
}

/// A dump of one app, with each text in a row of its own. Row `n` is around y = 450 + 200 n.
fn page(package: &str, texts: &[&str]) -> String {
    let row = |(text, top): (&&str, i32)| format!(r#"<node text="{text}" bounds="[40,{top}][1040,{}]"/>"#, top + 100);
    let rows: String = texts.iter().zip((400..).step_by(200)).map(row).collect();
    format!(r#"<hierarchy><node package="{package}" bounds="[0,0][1080,2400]">{rows}</node></hierarchy>"#)
}

fn center(element: &Value) -> (u32, u32) {
    ["x", "y"].map(|axis| element["center"][axis].as_u64().unwrap() as u32).into()
}

fn is_blacked_out(rig: &Rig, (x, y): (u32, u32)) -> bool {
    rig.ctl("screenshot shot.png").ok();
    image::open(rig.path("shot.png")).unwrap().into_rgb8().get_pixel(x, y).0 == [0; 3]
}

fn set_secret(rig: &Rig, flags: &str, value: &str) {
    Ran::with_input(&mut rig.as_owner(&format!("secret set {flags}")), value).ok();
}
