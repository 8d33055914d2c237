//! The Messages format.

use base64::prelude::*;
use serde_json::{Value, json};

use super::failure::ModelFailure;
use super::{Message, Model, Prompt, RawReply};
use crate::usage::Usage;

pub fn request(model: &Model, prompt: &Prompt) -> Value {
    let mut messages: Vec<Value> = Vec::new();
    for message in &prompt.messages {
        let block = match message {
            Message::Assistant(raw) => {
                messages.push(raw.clone());
                continue;
            }
            Message::User(text) => json!({ "type": "text", "text": text }),
            Message::Result { id, text } => json!({ "type": "tool_result", "tool_use_id": id, "content": text }),
            Message::Image(png) => {
                let source =
                    json!({ "type": "base64", "media_type": "image/png", "data": BASE64_STANDARD.encode(png) });
                json!({ "type": "image", "source": source })
            }
        };
        // Every result of one reply must be in the very next message.
        match last_user_blocks(&mut messages) {
            Some(blocks) => blocks.push(block),
            None => messages.push(json!({ "role": "user", "content": [block] })),
        }
    }
    // The mark on the system prompt keeps it and the tools cached when the conversation is shrunk.
    let mark = json!({ "type": "ephemeral" });
    if let Some(block) = last_user_blocks(&mut messages).and_then(|blocks| blocks.last_mut()) {
        block["cache_control"] = mark.clone();
    }
    let mut body = json!({
        "model": model.endpoint.model,
        "max_tokens": model.reply_tokens,
        "system": [{ "type": "text", "text": model.system_text(prompt), "cache_control": mark }],
        "messages": messages,
    });
    if !model.uses_json {
        let tools = prompt.tools.iter().map(|tool| &tool["function"]).map(
            |tool| json!({ "name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"] }),
        );
        body["tools"] = tools.collect();
        body["tool_choice"] = json!({ "type": "auto", "disable_parallel_tool_use": true });
    }
    if model.streams {
        body["stream"] = true.into();
    }
    body
}

fn last_user_blocks(messages: &mut [Value]) -> Option<&mut Vec<Value>> {
    messages.last_mut().filter(|last| last["role"] == "user")?["content"].as_array_mut()
}

pub fn usage(body: &Value) -> Usage {
    let count = |key: &str| body["usage"][key].as_u64().unwrap_or_default();
    let cached = count("cache_read_input_tokens");
    Usage {
        // `input_tokens` is only what lies after the last mark.
        input: count("input_tokens").saturating_add(count("cache_creation_input_tokens")).saturating_add(cached),
        cached,
        output: count("output_tokens"),
        ..Usage::default()
    }
}

pub fn read(body: &Value) -> Result<RawReply, ModelFailure> {
    if body["stop_reason"] == "refusal" {
        return Err(ModelFailure::permanent("the model declined to answer"));
    }
    // All of them go back, thinking included, in order.
    let mut blocks = body["content"].as_array().cloned().unwrap_or_default();
    let text = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
    let mut calls = Vec::new();
    for block in blocks.iter_mut().filter(|block| block["type"] == "tool_use") {
        calls.push((super::ensure_id(block, &calls), block["name"].clone(), block["input"].clone()));
    }
    let was_cut = body["stop_reason"] == "max_tokens";
    Ok(RawReply { raw: json!({ "role": "assistant", "content": blocks }), text, calls, was_cut })
}
