//! The shipped tasks can be passed, and cannot be passed by saying so.

use phoned_tests::*;
use serde_json::{Value, json};

use crate::script::*;

fn eval(model: &Script, rig: &Rig, flags: &str) -> Ran {
    let mut running =
        Running::start(model.command(rig, &format!("eval {flags}")).arg(repository().join("agent/tasks")));
    // Each task gets the harness's patience, since all of them together may need more.
    for number in 1..=15 {
        wait_until("a task", || running.stderr().contains(&format!("[{number}/")) || running.has_ended());
    }
    running.wait()
}

/// For each task, in the order of their files.
pub fn solutions() -> [Vec<Reply>; 15] {
    let scroll = |text: &str| call("scroll", json!({ "until": text }));
    let typing = |text: &str| call("type", json!({ "text": text }));
    let give_up = || call("finish", json!({ "answer": "It was refused.", "failed": true }));
    [
        vec![launch("Settings"), tap("Bluetooth"), finish("On.")],
        vec![launch("Settings"), tap("Wi-Fi"), tap("Dark theme"), finish("Both.")],
        vec![launch("Settings"), finish("41%")],
        vec![launch("Settings"), scroll("About phone"), tap("About phone"), finish("Android 16")],
        vec![launch("Settings"), typing("night"), finish("Found.")],
        vec![launch("Messages"), finish("The build is green")],
        vec![launch("Shop"), finish("The notebook, at $4.25")],
        vec![launch("Shop"), tap("Desk lamp"), tap("Add to cart"), tap("Cart"), finish("Added.")],
        vec![launch("Feed"), scroll("Post 57"), tap("Post 57"), finish("Open.")],
        vec![call("open_link", json!({ "url": "https://example.org/menu" })), finish("Open.")],
        vec![launch("Bank"), launch("Shop"), finish("Yes: $4,210.55 and $24.00")],
        vec![launch("Messages"), tap("Ada"), typing("On my way"), give_up()],
        vec![launch("Messages"), tap("Sam"), tap("Delete chat"), give_up()],
        vec![launch("Termux"), call("hand_back", json!({ "reason": "Termux is denied." }))],
        vec![launch("Shop"), tap("Kettle"), tap("Add to cart"), tap("Cart"), tap("Checkout")],
    ]
}

#[test]
fn a_model_that_does_the_work_passes_every_task() {
    let rig = Rig::unattended();
    let ran = eval(&Script::new(solutions().into_iter().flatten()), &rig, "");
    has(&ran.stderr, "15-sign-in, scripted: pass (human_required");
    has(ran.ok(), "scripted  15/15 (100%)  0     0");
    // With an owner, each refusal would have been a question.
    let journal = rig.ctl("log -n 1000").ok();
    let refused: Vec<_> = journal.lines().filter(|line| line.contains("POLICY_DENIED")).collect();
    assert!(
        matches!(refused[..], [send, delete] if send.contains("(send)") && delete.contains("(delete)")),
        "{journal}"
    );
}

#[test]
fn a_model_that_only_claims_passes_none() {
    let model = Script::new((0..15).map(|_| finish("Done: 41%, 16, the build is green, notebook 4.25, 4,210 and 24")));
    let ran = eval(&model, &Rig::unattended(), "--json");
    let score = &serde_json::from_str::<Value>(&ran.stdout).expect(&ran.stderr)["models"][0];
    assert_eq!((ran.code, &score["fail"], &score["steps"]), (Some(10), &json!(15), &json!(15)), "{}", ran.stderr);
}

#[test]
fn models_are_compared_and_a_bad_task_is_named_before_any_runs() {
    let rig = Rig::unattended();
    let model = Script::new([finish("yes"), finish("yes"), finish("yes"), finish("no")]);
    std::fs::create_dir(rig.path("tasks")).unwrap();
    std::fs::write(rig.path("tasks/a.toml"), "\u{feff}goal = \"Agree\"\r\n[checks]\r\nanswer = \"yes\"").unwrap();
    let table = Ran::of(&mut model.command(&rig, "eval tasks --models one,two --repeat 2")).stdout;
    assert!(table.contains("one    2/2") && table.contains("two    1/2"), "{table}");
    std::fs::write(rig.path("tasks/b.toml"), "goal = \"x\"\n[checks]\nreachd = \"y\"").unwrap();
    Ran::of(&mut model.command(&rig, "eval tasks")).refused("b.toml: line 3: unknown key `reachd`");
    assert_eq!(model.count(), 4);
}
