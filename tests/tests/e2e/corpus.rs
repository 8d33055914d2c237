//! Screens captured from real phones. These run when `PHONED_CORPUS` names a folder of them.

use phoned_tests::*;
use phoned_wire::{Point, Rect};
use serde_json::Value;

fn bounds(element: &Value) -> Rect {
    ["left", "top", "right", "bottom"].map(|side| element["bounds"][side].as_i64().unwrap() as i32).into()
}

#[test]
fn every_captured_dump_is_read() {
    let Some(corpus) = corpus() else { return };
    let daemon = Daemon::new(None);
    let files = std::fs::read_dir(corpus.join("screens")).unwrap().map(|entry| entry.unwrap().path());
    let dumps: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "xml")).collect();
    assert!(!dumps.is_empty());
    for dump in dumps {
        let report = Ran::of(daemon.command("phoned").args(["inspect", "--json"]).arg(&dump)).json();
        assert!(!report["screen"]["elements"].as_array().unwrap().is_empty(), "{}", dump.display());
    }
}

#[test]
fn recorded_taps_made_by_ref_land_inside_their_bounds() {
    let Some(screens) = corpus().map(|corpus| corpus.join("screens")) else { return };
    let rules = "send,pay,account,delete,permission,blind";
    let rig = Rig::start(Daemon::new(None), &["--no-companion"], &["--unattended", "--allow", rules]);
    let sequences = std::fs::read_to_string(screens.join("SEQUENCES.tsv")).unwrap();
    let rows = sequences.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let taps: Vec<_> =
        rows.filter(|row| row[3] == "tap").filter_map(|row| Some((row[1], row[5].parse::<Rect>().ok()?))).collect();
    assert!(!taps.is_empty());

    let mut misses = Vec::new();
    for (file, wanted) in &taps {
        rig.sim.post("/replay", std::fs::read(screens.join(file)).unwrap());
        let screen = rig.screen();
        let likeness = |element: &&Value| {
            let shared = bounds(element).intersection(*wanted).area();
            shared * 1000 / (bounds(element).area() + wanted.area() - shared)
        };
        let target = screen["elements"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|element| element["ref"] != 0)
            .max_by_key(likeness)
            .unwrap();
        let ran = rig.ctl(&format!("tap {} --allow {rules}", target["ref"]));
        let landed = rig
            .sim
            .inputs()
            .pop()
            .map(|tap| Point::new(tap["x"].as_f64().unwrap() as i32, tap["y"].as_f64().unwrap() as i32));
        if ran.code != Some(0) || !landed.is_some_and(|point| wanted.contains(point)) {
            misses.push(format!("{file} {wanted}: {target} landed at {landed:?}; {}", ran.stderr));
        }
    }
    println!("{} of {} recorded taps landed", taps.len() - misses.len(), taps.len());
    assert!(misses.is_empty(), "{misses:#?}");
}
