//! Joins server-sent events into the reply that the same request would have got unstreamed.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::failure::Failure;

type Object = Map<String, Value>;

/// The fields that arrive in pieces. Any other is replaced by its latest value.
const GROWING: [&str; 10] = [
    "content",
    "reasoning",
    "reasoning_content",
    "refusal",
    "arguments",
    "text",
    "summary",
    "thinking",
    "signature",
    "partial_json",
];

pub fn join(body: &str) -> Result<Value, Failure> {
    // This also skips the lines that start with a colon, which only keep the connection open.
    let data = body.lines().filter_map(|line| line.strip_prefix("data:")).map(str::trim);
    let events: Result<Vec<Value>, _> =
        data.filter(|data| !matches!(*data, "" | "[DONE]")).map(serde_json::from_str).collect();
    let events = events.map_err(|_| Failure::passing("the stream has a broken event"))?;
    if let Some(failed) = events.iter().find(|event| !event["error"].is_null()) {
        return Ok(failed.clone());
    }
    if events.is_empty() {
        return Err(Failure::passing("the reply is neither JSON nor a stream"));
    }
    let is_anthropic = events.iter().any(|event| event["type"] == "message_start");
    let joined = if is_anthropic { join_blocks(&events) } else { join_chunks(&events) };
    joined.ok_or_else(|| Failure::passing("the stream ended early"))
}

fn join_chunks(events: &[Value]) -> Option<Value> {
    let (mut message, mut usage, mut finish) = (Object::new(), &Value::Null, None);
    let mut calls = BTreeMap::<u64, Object>::new();
    let mut details: Vec<Object> = Vec::new();
    for event in events {
        // The chunk with the usage has no choices.
        if event["usage"].is_object() {
            usage = &event["usage"];
        }
        let choice = &event["choices"][0];
        finish = choice["finish_reason"].as_str().or(finish);
        let mut delta = choice["delta"].as_object().cloned().unwrap_or_default();
        for piece in take_list(&mut delta, "tool_calls") {
            // Only a call's first piece has its id.
            grow(calls.entry(piece["index"].as_u64().unwrap_or_default()).or_default(), &piece);
        }
        for piece in take_list(&mut delta, "reasoning_details") {
            let continues = |last: &Object| ["type", "index"].iter().all(|key| last.get(*key) == piece.get(key));
            match details.last_mut() {
                Some(last) if continues(last) && piece["data"].is_null() => grow(last, &piece),
                _ => details.extend(piece.as_object().cloned()),
            }
        }
        grow(&mut message, &Value::Object(delta));
    }
    for call in calls.values_mut() {
        call.shift_remove("index");
    }
    for (key, list) in [("tool_calls", calls.into_values().collect()), ("reasoning_details", details)] {
        if !list.is_empty() {
            message.insert(key.to_owned(), json!(list));
        }
    }
    Some(json!({ "choices": [{ "message": message, "finish_reason": finish? }], "usage": usage }))
}

fn join_blocks(events: &[Value]) -> Option<Value> {
    let (mut blocks, mut usage, mut stop) = (BTreeMap::<u64, Object>::new(), Object::new(), None);
    for event in events {
        let index = event["index"].as_u64().unwrap_or_default();
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => grow(&mut usage, &event["message"]["usage"]),
            "content_block_start" => grow(blocks.entry(index).or_default(), &event["content_block"]),
            "content_block_delta" => {
                let mut delta = event["delta"].as_object().cloned().unwrap_or_default();
                delta.shift_remove("type");
                grow(blocks.entry(index).or_default(), &Value::Object(delta));
            }
            "message_delta" => {
                grow(&mut usage, &event["usage"]);
                stop = event["delta"]["stop_reason"].as_str().or(stop);
            }
            _ => {}
        }
    }
    for block in blocks.values_mut() {
        if let Some(Value::String(text)) = block.shift_remove("partial_json").filter(|text| text != "") {
            block.insert("input".to_owned(), serde_json::from_str(&text).unwrap_or(Value::String(text)));
        }
    }
    Some(json!({ "content": blocks.into_values().collect::<Vec<_>>(), "stop_reason": stop?, "usage": usage }))
}

fn take_list(object: &mut Object, key: &str) -> Vec<Value> {
    match object.shift_remove(key) {
        Some(Value::Array(list)) => list,
        _ => Vec::new(),
    }
}

fn grow(whole: &mut Object, piece: &Value) {
    for (key, more) in piece.as_object().into_iter().flatten() {
        match (whole.get_mut(key), more) {
            (Some(Value::String(text)), Value::String(more)) if GROWING.contains(&key.as_str()) => text.push_str(more),
            (Some(Value::Object(inner)), Value::Object(_)) => grow(inner, more),
            (Some(_), _) if more.is_null() || more == "" => {}
            _ => drop(whole.insert(key.clone(), more.clone())),
        }
    }
}
