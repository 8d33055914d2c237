//! The manual's recipes, run as they are written.

use phoned_tests::*;

use crate::rig::*;

fn recipe(rig: &Rig, number: usize) -> Running {
    let manual = std::fs::read_to_string(repository().join("docs/events.md")).unwrap();
    let recipes = Vec::from_iter(manual.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()));
    assert_eq!(recipes.len(), 3, "each recipe needs a test");
    let programs = program("phonectl").parent().unwrap().display().to_string();
    program("phone-agent");
    let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
    Running::start(
        rig.outside_command("sh")
            .env("PHONED_HOME", rig.home().folder())
            .env("PATH", path)
            .args(["-ec", recipes[number]]),
    )
}

#[test]
fn the_reply_to_ada() {
    let (rig, model) = (phone(""), model());
    let _service = model.serve(&rig);
    let adding = recipe(&rig, 0);
    rig.sim.press("allow");
    adding.wait().ok();
    message(&rig, "Ada", "Lunch?");
    approval(&rig, DRAFT);
    rig.sim.press("allow");
    report(&rig, "ada: done");
    assert_eq!(used(&rig), [format!("reply Ada: {DRAFT}")]);
}

#[test]
fn the_digest() {
    let (rig, model) = (phone("allow = ['private']"), model());
    let mut service = model.serve(&rig);
    has(recipe(&rig, 1).wait().ok(), " 07:30");
    service.kill();
    message(&rig, "Sam", "Good night");
    rig.sim.post("/owner/lock", "");
    miss_all_runs(&rig);
    let _service = model.serve(&rig);
    assert_eq!(report(&rig, "digest: done")["text"], "Good night");
}

#[test]
fn the_courier() {
    if !have("jq") {
        return;
    }
    let rig = phone("allow = ['private', 'send']");
    let script = recipe(&rig, 2);
    wait_until("the listener", || rig.sim.overlay()["listeners"].to_string().contains("names"));
    message(&rig, "Ada", "Lunch?");
    message(&rig, "Courier", "Your Parcel is here");
    script.wait().ok();
    assert_eq!(used(&rig), ["reply Courier: Please leave it at the door"]);
}
