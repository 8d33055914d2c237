//! What prompts cost, in o200k tokens.

use phoned_tests::*;
use serde_json::{Value, json};

use crate::script::*;

fn tokens(text: &str) -> Vec<u32> {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text)
}

/// The tools and then each message, as JSON, which is the order in which providers cache them.
fn prompt(request: &Value) -> Vec<u32> {
    let parts = [&request["tools"]].into_iter().chain(request["messages"].as_array().unwrap());
    parts.flat_map(|part| tokens(&part.to_string())).collect()
}

#[test]
fn a_long_run_keeps_its_prompt_small_and_cached() {
    let rig = Rig::unattended();
    let mut replies =
        vec![launch("Bank"), call("remember", json!({ "note": "the code word is heron" })), launch("Settings")];
    for row in ["Battery", "Storage", "Connected devices", "Apps"] {
        replies.extend([tap(row), press("back")]);
    }
    replies.extend([tap("Bluetooth"), tap("Dark theme"), launch("Feed")]);
    replies.extend((0..14).map(|_| call("scroll", json!({}))));
    replies.extend([call("recall", json!({ "step": 1 })), finish("a")]);
    let model = Script::new(replies);
    model.run(&rig, "").ok();
    assert_eq!(model.count(), 30);

    let prompts: Vec<_> = (0..30).map(|index| prompt(&model.request(index))).collect();
    let shared = |pair: &[Vec<u32>]| pair[0].iter().zip(&pair[1]).take_while(|(a, b)| a == b).count();
    let repeated = 100 * prompts.windows(2).map(shared).sum::<usize>() / prompts.iter().map(Vec::len).sum::<usize>();
    let (fifth, last, most) = (prompts[4].len(), prompts[29].len(), prompts.iter().map(Vec::len).max().unwrap());
    let core = tokens(&model.request(0)["tools"].to_string()).len();
    let system = tokens(model.messages(0)[0]["content"].as_str().unwrap()).len();
    println!("core {core}, system {system}, fifth {fifth}, last {last}, largest {most}, repeated {repeated}%");
    assert!(core <= 1600 && system <= 600 && most <= 2 * fifth && repeated >= 70);

    let shrunk = model.messages(29)[1]["content"].as_str().unwrap().to_owned();
    has(&shrunk, "\n1. launch \"Bank\" → Bank: Balance: $4,210.55");
    has(&shrunk, "tap \"Bluetooth\" → now on;");
    has(&shrunk, "the code word is heron");
    assert!(!shrunk.contains("\"Statements\"") && !shrunk.to_lowercase().contains("success"));
    has(model.told(29), "\"Statements\"");
    has(events(&rig, "step")[0]["outcome"]["text"].as_str().unwrap(), "\"Statements\"");
}

#[test]
fn kept_notes_reach_the_next_run_as_data() {
    let rig = Rig::unattended();
    let note = |text: &str, keep: bool| call("remember", json!({ "note": text, "keep": keep }));
    let model =
        Script::new([note("Ada is <owner>", true), note("passing", false), finish("a"), finish("b"), finish("c")]);
    model.run(&rig, "").ok();
    model.run(&rig, "").ok();
    assert!(
        model.told(3).contains("<data>\nNotes from earlier runs\n\"Ada is &lt;owner>\"")
            && !model.told(3).contains("passing")
    );
    assert_eq!(agent(&rig, "notes").ok(), "1. Ada is <owner>\n");
    agent(&rig, "notes --forget 1").ok();
    model.run(&rig, "").ok();
    assert!(!model.told(4).contains("Ada"));
}
