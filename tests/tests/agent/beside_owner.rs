//! The shipped tasks are done in the background while the owner types on the main screen, and the owner notices nothing.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use phoned_tests::*;
use serde_json::Value;

use crate::script::*;
use crate::tasks::solutions;

const MESSAGE: &str = "See you at the station at 9, and bring the tickets. ";
const IN_MESSAGES: [usize; 3] = [6, 12, 13];
const IN_TWO_APPS: usize = 11;
/// A quick typist's pace. Nothing is asserted of it.
const BETWEEN_KEYS: Duration = Duration::from_millis(40);

/// Where the owner types: an app, and the key of its state that has the field's text.
struct Field {
    app: &'static str,
    key: &'static str,
}

/// Ends the typing even if the test fails, so that its thread can be joined.
struct StopsTyping<'a>(&'a AtomicBool);

impl Drop for StopsTyping<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Types one character at a time until `is_over`, and checks the main screen after each.
fn type_on(sim: &Sim, field: &Field, count: &AtomicUsize, is_over: &AtomicBool) -> String {
    let (mut typed, front) = (String::new(), sim.state()["foreground"].clone());
    for character in MESSAGE.chars().cycle().take_while(|_| !is_over.load(Ordering::Relaxed)) {
        sim.post("/owner/type", character.to_string());
        typed.push(character);
        let state = sim.state();
        assert_eq!((&state["keyboard"], &state["foreground"]), (&Value::Bool(true), &front), "after {typed:?}");
        assert_eq!(sim.value(field.app, field.key), typed);
        count.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(BETWEEN_KEYS);
    }
    typed
}

fn do_tasks_while_owner_types(rig: &Rig, field: &Field, is_wanted: impl Fn(usize) -> bool) -> usize {
    wait_until("the keyboard", || rig.sim.state()["keyboard"] == true);
    let folder = std::fs::read_dir(repository().join("agent/tasks")).unwrap();
    let mut files = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    files.sort();
    assert_eq!(files.len(), solutions().len());
    let tasks = Vec::from_iter((1..).zip(files.iter().zip(solutions())).filter(|(number, _)| is_wanted(*number)));
    let (done, count, is_over) = (tasks.len(), AtomicUsize::new(0), AtomicBool::new(false));

    let typed = std::thread::scope(|scope| {
        let finger = scope.spawn(|| type_on(&rig.sim, field, &count, &is_over));
        let stops = StopsTyping(&is_over);
        for (_, (file, replies)) in tasks {
            let (model, inputs) = (Script::new([]), rig.sim.inputs().len());
            let mut run = Running::start(model.command(rig, "run --background --json --task").arg(file));
            // However fast the run is, some of the message falls between any two of its turns.
            for (turn, reply) in replies.into_iter().enumerate() {
                wait_until("the model's turn", || model.count() > turn || run.has_ended());
                let before = count.load(Ordering::Relaxed);
                wait_until("a character", || count.load(Ordering::Relaxed) > before || finger.is_finished());
                model.queue([reply]);
            }
            let ran = run.wait();
            has(&ran.stderr, "verdict: pass");
            // Only the task in the denied app gets no input through.
            assert!(rig.sim.inputs().len() > inputs || ran.stderr.contains("APP_DENIED"), "{}", ran.stderr);
        }
        drop(stops);
        finger.join().unwrap()
    });

    assert_eq!(rig.sim.value(field.app, field.key), typed);
    assert_eq!(rig.sim.state()["keyboard"], true);
    assert_off_the_main_screen(rig);
    done
}

#[track_caller]
pub fn assert_off_the_main_screen(rig: &Rig) {
    let strays = Vec::from_iter(rig.sim.inputs().into_iter().filter(|it| it["display"].as_u64().unwrap() == 0));
    assert_eq!(strays, Vec::<Value>::new());
}

#[test]
fn each_task_in_one_app_is_passed_while_the_owner_writes_a_message() {
    let rig = Rig::unattended();
    rig.sim.open("messages");
    rig.sim.tap("Ada");
    rig.sim.tap("Message");
    let is_wanted = |number| number != IN_TWO_APPS && !IN_MESSAGES.contains(&number);
    assert_eq!(do_tasks_while_owner_types(&rig, &Field { app: "messages", key: "draft" }, is_wanted), 11);
}

#[test]
fn each_task_in_messages_is_passed_while_the_owner_types_in_another_app() {
    let rig = Rig::unattended();
    rig.sim.open("settings");
    rig.sim.tap("Search settings");
    let is_wanted = |number| IN_MESSAGES.contains(&number);
    assert_eq!(do_tasks_while_owner_types(&rig, &Field { app: "settings", key: "search" }, is_wanted), 3);
}
