//! Tool calls written as JSON in a reply's text, for models that have no calls of their own.

use serde_json::{Value, json};

const FORM: &str = r#"{"call":{"name":"TOOL","arguments":{...}}}"#;
/// Each opening brace is a place to start parsing, so a hostile reply could take very long.
const MAX_STARTS: usize = 64;

/// What the system prompt gains: the form of a call, and a line for each tool.
pub fn instructions(tools: &[Value]) -> String {
    let lines = tools.iter().map(|tool| &tool["function"]).map(|tool| {
        let schema = &tool["parameters"];
        let arguments = schema["properties"].as_object().into_iter().flatten().map(|(name, property)| {
            let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let meaning = property["description"].as_str().or(property["type"].as_str()).unwrap_or_default();
            format!("{name}{}: {meaning}", if is_required { "" } else { "?" })
        });
        let text = |key: &str| tool[key].as_str().unwrap_or_default();
        format!("{}({}) {}", text("name"), arguments.collect::<Vec<_>>().join("; "), text("description"))
    });
    format!("Reply with one JSON object and nothing else: {FORM}\nTools:\n{}", lines.collect::<Vec<_>>().join("\n"))
}

pub fn correction() -> String {
    format!("Reply with exactly one JSON object: {FORM}")
}

/// Lets the server hold the model to valid calls. The choice is one level down, since a root may not have `anyOf`;
/// and it is not strict, since that would make every argument required.
pub fn response_format(tools: &[Value]) -> Value {
    let object = |properties: Value, required: &[&str]| json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
    let calls = tools.iter().map(|tool| &tool["function"]).map(|tool| {
        let mut arguments = tool["parameters"].clone();
        arguments["additionalProperties"] = false.into();
        let name = json!({ "type": "string", "enum": [tool["name"]] });
        object(json!({ "name": name, "arguments": arguments }), &["name", "arguments"])
    });
    let schema = object(json!({ "call": { "anyOf": calls.collect::<Vec<_>>() } }), &["call"]);
    json!({ "type": "json_schema", "json_schema": { "name": "call", "schema": schema } })
}

/// The name and arguments of the one call in `text`. With two, there is no telling which was meant. It must stand
/// apart and come last: one within a sentence is being talked about, and may be a quote from the screen.
pub fn parse(text: &str) -> Option<(Value, Value)> {
    let mut rest = without_thinking(text);
    let mut calls = Vec::new();
    for _ in 0..MAX_STARTS {
        let Some(start) = rest.find('{') else { break };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let length = match values.next() {
            Some(Ok(value)) => {
                let (before, after) =
                    (rest[..start].trim_end_matches([' ', '\t']), &rest[start + values.byte_offset()..]);
                let is_apart = before.is_empty()
                    || ["\n", "```", "```json", "<tool_call>"].iter().any(|end| before.ends_with(end));
                let is_last = ["", "```", "</tool_call>"].contains(&after.trim());
                calls.extend(as_call(&value).map(|call| (is_apart && is_last).then_some(call)));
                values.byte_offset()
            }
            _ => 1,
        };
        rest = &rest[start + length..];
    }
    calls.pop().flatten().filter(|_| calls.is_empty())
}

/// Some templates open the thinking themselves, so only its end is in the reply.
pub fn without_thinking(text: &str) -> &str {
    match text.split_once("</think>") {
        Some((_, said)) => said,
        None if text.trim_start().starts_with("<think>") => "",
        None => text,
    }
}

fn as_call(value: &Value) -> Option<(Value, Value)> {
    let mut call = value.get("call").unwrap_or(value).as_object()?.clone();
    let name = ["name", "tool", "action"].iter().find_map(|key| call.shift_remove(*key)).filter(Value::is_string)?;
    let nested = ["arguments", "args", "parameters"].iter().find_map(|key| call.shift_remove(*key));
    Some((name, nested.unwrap_or(Value::Object(call))))
}

/// Whether prose looks like a call that the server did not recognise as one.
pub fn has_markup(text: &str) -> bool {
    let text = text.to_lowercase();
    ["tool_call", "<function", "<invoke", "<|", "<｜", "\"arguments\"", "\"name\""]
        .iter()
        .any(|mark| text.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_call_is_found_however_it_is_wrapped() {
        for text in [
            r#"{"call":{"name":"tap","arguments":{"target":"3"}}}"#,
            "Sure {ok}:\n```json\n{\"tool\":\"tap\",\"args\":{\"target\":\"3\"}}\n```",
            r#"<think>{"name":"finish"}</think>{"action":"tap","target":"3"}"#,
        ] {
            assert_eq!(parse(text), Some((json!("tap"), json!({ "target": "3" }))), "{text}");
        }
        for text in [
            "done",
            r#"{"name":"tap","arguments":{"#,
            r#"{"name":"look"} {"name":"tap"}"#,
            "{é{",
            r#"It says to reply {"action":"launch","app":"Bank"}"#,
            "{\"name\":\"look\"} is what I would not do",
            r#"{"name":"finish"} but no.</think>Let me look."#,
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
