//! The packs, through `phone-agent tool` and gRPC: on simphone, and on stand-ins for Termux:API's programs.

mod adb;
mod learn;
mod rules;
mod silent_failures;
mod stand_in;
mod storage;
mod termux;

use std::process::Command;

use phoned_tests::{Daemon, Ran, Rig};
use serde_json::{Value, json};

/// `name` may have flags after it.
fn tool_command(daemon: &Daemon, name: &str, arguments: Value) -> Command {
    let mut command = daemon.command("phone-agent");
    command.arg("tool").args(name.split(' ')).args(["--args", &arguments.to_string()]);
    command
}

fn tool(daemon: &Daemon, name: &str, arguments: Value) -> Ran {
    Ran::of(&mut tool_command(daemon, name, arguments))
}

/// With a lease that asks for each rule of the `allow` line that opens the daemon's config.
fn granted(daemon: &Daemon, name: &str, arguments: Value) -> Ran {
    let config = std::fs::read_to_string(daemon.path("config.toml")).unwrap();
    let rules = config.lines().next().unwrap().strip_prefix("allow = ").unwrap();
    let rules: Vec<String> = serde_json::from_str(rules).unwrap();
    tool(daemon, &format!("{name} --allow {}", rules.join(",")), arguments)
}

fn configured(config: &str) -> Rig {
    Rig::start(Daemon::new(None).with_file("config.toml", config), &[], &["--unattended"])
}

#[test]
fn all_packs_together_fit_in_6000_tokens() {
    let daemon = Daemon::new(None);
    let list = |flags: &[&str]| Ran::of(daemon.command("phone-agent").arg("tools").args(flags));
    let manual = list(&["--markdown"]).ok();
    let packs: Vec<_> = manual.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert!(["core", "phone", "system", "files", "shell", "learn"].iter().all(|pack| packs.contains(pack)));
    let tools = packs.iter().flat_map(|pack| list(&["--json", "--pack", pack]).json().as_array().unwrap().clone());
    let tools: Vec<_> = tools.collect();
    let tokens = tiktoken_rs::o200k_base_singleton().encode_ordinary(&json!(tools).to_string()).len();
    println!("{} tools cost {tokens} tokens", tools.len());
    assert!(tokens <= 6000, "{tokens}");

    let names: std::collections::BTreeSet<_> = tools.iter().map(|tool| tool["function"]["name"].as_str()).collect();
    assert_eq!(names.len(), tools.len(), "two tools share a name");
    for schema in tools.iter().map(|tool| &tool["function"]["parameters"]) {
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        assert!(required.all(|name| schema["properties"][name].is_object()), "{schema}");
    }
    let volume = tools.iter().find(|tool| tool["function"]["name"] == "set_volume").unwrap();
    let arguments = &volume["function"]["parameters"]["properties"];
    assert!(arguments["lease"].is_null() && arguments["stream"]["enum"][3] == "music", "{arguments}");
    assert_eq!(arguments["level"], json!({ "type": "integer", "description": "From 0 to the stream's max" }));
}

#[test]
fn the_hardwares_lines_run_behind_the_real_adbd() {
    phoned_tests::rerun_behind_real_adbd(&["adb::each_read_works", "adb::each_act_works", "a_second_user_gets"]);
}
