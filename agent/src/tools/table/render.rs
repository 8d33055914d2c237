//! A response as lines of `name=value`. Text is quoted, so none of it can pass for a field or a remark.

use chrono::DateTime;
use phoned_proto::text::quoted;
use prost_types::field_descriptor_proto::Type;
use serde_json::Value;

use super::descriptor::{self, Field, Fields};
use crate::tools::lines::bounded;

pub fn response(fields: Fields, json: &Value) -> String {
    let (mut plain, mut lines) = (Vec::new(), Vec::new());
    for field in fields {
        match (field.proto.name(), &json[field.proto.json_name()]) {
            ("omitted", Value::Number(count)) if count.as_u64() != Some(0) => {
                lines.push(format!("[{count} more; narrow it, or ask for more]"));
            }
            ("truncated", Value::Bool(true)) => lines.push("[there is more; narrow it, or ask for more]".to_owned()),
            (name, Value::Array(items)) if field.proto.r#type() == Type::Message => {
                lines.push(format!("{name}: {}", items.len()));
                lines.extend(items.iter().map(|item| pairs(descriptor::named(field.proto.type_name()), item)));
            }
            (_, value) => plain.extend(pair(field, value)),
        }
    }
    lines.splice(0..0, (!plain.is_empty()).then(|| plain.join(" ")));
    if lines.is_empty() { "[done]".to_owned() } else { bounded(lines, "narrow it") }
}

fn pairs(fields: Fields, json: &Value) -> String {
    fields.iter().filter_map(|field| pair(field, &json[field.proto.json_name()])).collect::<Vec<_>>().join(" ")
}

/// `None` for a zero that only means "not set".
fn pair(field: &Field, value: &Value) -> Option<String> {
    let (name, shown) = (field.proto.name(), text(field, value)?);
    let is_zero = ["0", "0.0", "false", "\"\"", "[]"].contains(&shown.as_str());
    match name.strip_suffix("_unix") {
        _ if is_zero && !field.proto.proto3_optional() => None,
        Some(name) => Some(format!("{name}={}", DateTime::from_timestamp(shown.parse().ok()?, 0)?.format("%FT%RZ"))),
        None if name == "mode" => Some(format!("mode={:o}", value.as_u64()?)),
        None => Some(format!("{name}={shown}")),
    }
}

fn text(field: &Field, value: &Value) -> Option<String> {
    Some(match (field.proto.r#type(), value) {
        (_, Value::Null) => return None,
        (_, Value::Array(items)) => {
            format!("[{}]", items.iter().filter_map(|item| text(field, item)).collect::<Vec<_>>().join(", "))
        }
        (Type::Message, _) => format!("{{{}}}", pairs(descriptor::named(field.proto.type_name()), value)),
        (Type::Enum, _) => field.values.iter().find(|(full, _)| value == full)?.1.clone(),
        (Type::String, Value::String(text)) => quoted(text),
        // Protobuf JSON writes a 64-bit number as a string.
        (_, Value::String(number)) => number.clone(),
        _ => value.to_string(),
    })
}
