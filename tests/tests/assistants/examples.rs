//! The clients in `docs/examples`, and the commands in the skill file.

use std::process::Command;

use phoned_tests::*;

use crate::rig::{installed, sharing};

fn check(example: impl FnOnce(&Rig) -> Command) {
    let rig = Rig::unattended();
    let mut command = example(&rig);
    let output = Ran::of(command.env("PHONED_URL", &rig.address).env("PHONED_TOKEN", rig.token("example"))).ok();
    let (_, watched) = output.split_once("watched: ").unwrap();
    assert!(output.starts_with("TARGET_NOT_FOUND") && watched.contains("\"Bluetooth\" switch"), "{output}");
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
    assert!(sharing(&rig).holder.is_none());
}

#[test]
fn the_grpcurl_script_runs() {
    if have("grpcurl") && have("jq") {
        check(|rig| rig.outside_command(repository().join("docs/examples/grpcurl.sh")));
    }
}

#[test]
fn the_python_client_runs() {
    let Some(generated) = installed("venv/generated") else { return };
    check(|rig| {
        let mut python = rig.outside_command(generated.with_file_name("bin/python"));
        python.arg(repository().join("docs/examples/python/main.py")).env("PYTHONPATH", generated);
        python
    });
}

#[test]
fn the_typescript_client_runs() {
    let Some(built) = installed("typescript/dist/main.js").filter(|_| have("node")) else { return };
    check(|rig| {
        let mut node = rig.outside_command("node");
        node.arg(built);
        node
    });
}

#[test]
fn the_skills_session_works_as_written() {
    let rig = Rig::unattended();
    let skill = std::fs::read_to_string(repository().join("docs/skill/SKILL.md")).unwrap();
    let session = skill.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    for line in session.lines() {
        rig.ctl(line.strip_prefix("phonectl ").unwrap()).ok();
    }
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
    assert!(sharing(&rig).holder.is_none());
}
