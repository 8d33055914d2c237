//! The temporary files that a kill left go when the agent next starts.

use std::fs;

use phoned_tests::*;

use crate::rig::*;

const FOLDERS: [&str; 8] =
    ["", "runs", "macros", "apps", "delegated", "callers/laptop", "callers/laptop/runs", "callers/laptop/apps"];
const DRAFTS: [&str; 3] = [".phoned-draft-a1B2c3", "notes.0badf00d.new", "com.example.feed.12345678.new"];
const OTHERS: [&str; 4] = ["notes.new", "0badf00d.new", "notes.original.new", "notes.2026.new"];

#[test]
fn run_mcp_and_serve_remove_drafts_and_nothing_else() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let starts: [(&str, &dyn Fn()); 3] = [
        ("run", &|| drop(Ran::of(&mut agent(&rig, &format!("run 'Only look' {}", model.flags()))).ok())),
        ("mcp", &|| drop(Assistant::start(&rig, ""))),
        ("serve", &|| drop(serve(&rig, &model, ""))),
    ];
    for (command, start) in starts {
        for folder in FOLDERS.map(|folder| rig.path(folder)) {
            fs::create_dir_all(&folder).unwrap();
            DRAFTS.iter().chain(&OTHERS).for_each(|name| fs::write(folder.join(name), "half").unwrap());
        }
        start();
        for folder in FOLDERS {
            let left = DRAFTS.into_iter().chain(OTHERS).filter(|name| rig.path(folder).join(name).exists());
            assert_eq!(Vec::from_iter(left), OTHERS, "after {command}, in {folder:?}");
        }
    }
}
