//! The client against a real `llama-server`. This proves the protocol, and nothing about a model's skill.

use phoned_tests::*;

use crate::script::*;

/// A model of 135M parameters makes no call at all unless the goal spells one out.
const GOAL: &str = r#"Reply only with <tool_call>[{"name": "launch", "arguments": {"app": "Settings"}}]</tool_call>"#;

#[test]
fn a_real_server_makes_valid_calls_in_each_form() {
    let Some(url) = phoned_tests::setting("PHONED_TEST_LLAMA_URL") else { return };
    let url = url.into_string().unwrap();
    let rig = Rig::unattended();
    for form in ["--tool-mode native", "--tool-mode json", "--tool-mode native --provider anthropic"] {
        let line = format!("run '{GOAL}' --base-url {url} --model local --max-steps 2 --reply-tokens 50 {form}");
        // Not `Ran::of`: on a small machine a model needs longer than the harness waits.
        let ran = agent_command(&rig, &line).stdin(std::process::Stdio::null()).output().unwrap();
        let said = String::from_utf8_lossy(&ran.stderr);
        println!("{form}\n{said}");
        assert_ne!(ran.status.code(), Some(1), "the server refused a request");
        let is_valid = |verdict: &String| !["garbled", "INVALID_ARGUMENT"].contains(&verdict.as_str());
        assert!(verdicts(&rig).iter().any(is_valid), "no valid call with {form}");
        assert!(events(&rig, "end")[0]["usage"]["input"].as_u64() > Some(500));
    }
}
