//! The chat completions format.

use base64::prelude::*;
use serde_json::{Value, json};

use super::failure::ModelFailure;
use super::{Message, Model, Prompt, RawReply, json_mode};
use crate::config::Provider;
use crate::usage::Usage;

pub fn request(model: &Model, prompt: &Prompt) -> Value {
    let provider = model.endpoint.provider;
    let mut messages = vec![json!({ "role": "system", "content": model.system_text(prompt) })];
    for message in &prompt.messages {
        match message {
            Message::Assistant(raw) => messages.push(raw.clone()),
            Message::Result { id, text } => {
                messages.push(json!({ "role": "tool", "tool_call_id": id, "content": text }));
            }
            Message::User(text) => add_to_user(&mut messages, json!({ "type": "text", "text": text })),
            Message::Image(png) => {
                let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
                add_to_user(&mut messages, json!({ "type": "image_url", "image_url": { "url": url } }));
            }
        }
    }
    // Others cache by themselves. Claude caches only up to a mark.
    if provider == Provider::Openrouter && model.endpoint.model.contains("anthropic/") {
        messages.first_mut().into_iter().for_each(mark_for_cache);
        messages.last_mut().into_iter().for_each(mark_for_cache);
    }

    // No temperature, since reasoning models refuse any but their own; and no tool_choice, which some ignore and
    // others refuse.
    let mut body = json!({ "model": model.endpoint.model, "messages": messages });
    body[if model.wants_completion_tokens { "max_completion_tokens" } else { "max_tokens" }] =
        model.reply_tokens.into();
    if !model.uses_json {
        body["tools"] = json!(prompt.tools);
        if model.takes_parallel_switch {
            body["parallel_tool_calls"] = false.into();
        }
    } else if model.takes_response_format {
        body["response_format"] = json_mode::response_format(&prompt.tools);
    }
    if provider == Provider::Openrouter {
        // Otherwise it may route to a provider that ignores the tools. No `order` is set, so that a conversation
        // stays with the provider that has it cached.
        body["provider"] = json!({ "require_parameters": true });
    }
    if model.streams {
        body["stream"] = true.into();
        body["stream_options"] = json!({ "include_usage": true });
    }
    body
}

/// Some chat templates refuse two user messages in a row, and some servers any content but a plain string.
fn add_to_user(messages: &mut Vec<Value>, part: Value) {
    let Some(last) = messages.last_mut().filter(|last| last["role"] == "user") else {
        let content = part.get("text").cloned().unwrap_or_else(|| json!([part]));
        return messages.push(json!({ "role": "user", "content": content }));
    };
    match (&mut last["content"], part["text"].as_str()) {
        (Value::String(text), Some(more)) => text.extend(["\n", more]),
        (Value::Array(parts), _) => parts.push(part),
        (content, _) => *content = json!([{ "type": "text", "text": content }, part]),
    }
}

fn mark_for_cache(message: &mut Value) {
    if message["content"].is_string() {
        message["content"] = json!([{ "type": "text", "text": message["content"] }]);
    }
    if let Some(part) = message["content"].as_array_mut().and_then(|parts| parts.last_mut()) {
        part["cache_control"] = json!({ "type": "ephemeral" });
    }
}

pub fn usage(body: &Value) -> Usage {
    let usage = &body["usage"];
    let count = |value: &Value| value.as_u64().unwrap_or_default();
    Usage {
        input: count(&usage["prompt_tokens"]),
        cached: count(&usage["prompt_tokens_details"]["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"])),
        output: count(&usage["completion_tokens"]),
        reasoning: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
        cost: usage["cost"].as_f64(),
    }
}

pub fn read(body: &Value) -> Result<RawReply, ModelFailure> {
    let choice = &body["choices"][0];
    if !choice["error"].is_null() {
        return Err(ModelFailure::of(200, &choice["error"], None));
    }
    match choice["finish_reason"].as_str() {
        Some("error") => return Err(ModelFailure::transient("the provider failed while answering")),
        Some("content_filter") => return Err(ModelFailure::permanent("the provider's filter withheld the reply")),
        _ => {}
    }
    // Kept whole, since providers want their reasoning fields back as they sent them.
    let mut raw = Value::Object(choice["message"].as_object().cloned().unwrap_or_default());
    raw["role"] = "assistant".into();
    let text = match &raw["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().or(raw["refusal"].as_str()).unwrap_or_default().to_owned(),
    };
    let mut calls = Vec::new();
    let listed = raw.get_mut("tool_calls").and_then(Value::as_array_mut);
    for call in listed.into_iter().flatten() {
        let (name, arguments) = (call["function"]["name"].clone(), call["function"]["arguments"].clone());
        // A server that sends an object, or nothing, still wants a string of JSON back.
        if let Some(function) = call.get_mut("function").filter(|function| function.is_object()) {
            match &arguments {
                Value::Object(_) => function["arguments"] = arguments.to_string().into(),
                Value::String(text) if !text.trim().is_empty() => {}
                _ => function["arguments"] = "{}".into(),
            }
        }
        calls.push((super::ensure_id(call, &calls), name, arguments));
    }
    // OpenAI refuses an empty list in a request.
    if let Some(message) = raw.as_object_mut().filter(|_| calls.is_empty()) {
        message.shift_remove("tool_calls");
    }
    Ok(RawReply { raw, text, calls, was_cut: choice["finish_reason"] == "length" })
}
