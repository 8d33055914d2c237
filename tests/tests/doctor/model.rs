//! `phone-agent doctor`, against a model on loopback.

use phoned_tests::*;
use serde_json::{Value, json};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::{Report, attended};

const KEY: &str = "sk-a-key-that-must-not-show";

fn reply(message: Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }))
}

fn check(rig: &Rig, respond: fn(&Request) -> ResponseTemplate) -> Report {
    let server = block_on(MockServer::builder().start());
    block_on(Mock::given(path("/v1/chat/completions")).respond_with(respond).mount(&server));
    let mut command = rig.command("phone-agent");
    let report = Report::of(
        command.args(["doctor", "--model", "small", "--base-url", &server.uri()]).env("PHONE_AGENT_API_KEY", KEY),
    );
    assert!(!report.0.to_string().contains(KEY));
    report
}

#[test]
fn a_model_that_calls_a_tool_passes_natively_or_in_json_mode() {
    let rig = attended(&[]);
    let native = check(&rig, |request| {
        let tool = request.body_json::<Value>().unwrap()["tools"][0]["function"]["name"].clone();
        reply(json!({ "tool_calls": [{ "id": "1", "function": { "name": tool, "arguments": "{}" } }] }))
    });
    native.is_clean();
    native.says("model", "small made a tool call");

    let adapted = check(&rig, |request| match request.body_json::<Value>().unwrap()["tools"] {
        Value::Null => reply(json!({ "content": r#"{"tool": "ready", "arguments": {}}"# })),
        _ => ResponseTemplate::new(400).set_body_json(json!({ "error": { "message": "tools are not supported" } })),
    });
    adapted.is_clean();
    adapted.says("model", "using JSON mode");
}

#[test]
fn each_fault_of_the_model_is_named() {
    let rig = attended(&[]);
    let bad_key = |_: &Request| ResponseTemplate::new(401).set_body_json(json!({ "error": format!("bad key {KEY}") }));
    check(&rig, bad_key).names(&["fail model"], "check the key in PHONE_AGENT_API_KEY");
    check(&rig, |_| ResponseTemplate::new(404)).names(&["fail model"], "check --model");
    check(&rig, |_| ResponseTemplate::new(503)).names(&["fail model"], "check that the server runs");
    check(&rig, |_| reply(json!({ "content": "Hello!" }))).names(&["fail model"], "made no tool call");

    let mut unnamed = rig.command("phone-agent");
    unnamed.args(["doctor", "--provider", "compatible"]);
    Report::of(&mut unnamed).names(&["fail model"], "--base-url");
    std::fs::write(rig.path("agent.toml"), "modle = \"x\"").unwrap();
    Report::of(rig.command("phone-agent").args(["doctor", "--provider", "compatible"]))
        .names(&["fail model"], "agent.toml");
}

#[test]
fn a_key_that_the_bootstrap_kept_is_used_unless_the_environment_has_one() {
    let (rig, server) = (attended(&[]), block_on(MockServer::builder().start()));
    std::fs::create_dir(rig.home().state("keys")).unwrap();
    std::fs::write(rig.home().state("keys/PHONE_AGENT_API_KEY"), "kept\n").unwrap();
    for (given, sent) in [(None, "Bearer kept"), (Some(("PHONE_AGENT_API_KEY", "given")), "Bearer given")] {
        Report::of(
            rig.command("phone-agent").args(["doctor", "--model", "m", "--base-url", &server.uri()]).envs(given),
        );
        assert_eq!(block_on(server.received_requests()).unwrap().last().unwrap().headers["authorization"], sent);
    }
}
