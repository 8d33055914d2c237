//! A response as lines of `name=value`. Text is quoted, so none of it can pass for a field or a remark.

use jiff::Timestamp;
use phoned_proto::text::quoted;
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde_json::Value;

use super::descriptor;
use crate::tools::lines::bounded;

pub fn response(fields: &[FieldDescriptor], json: &Value) -> String {
    let (mut plain, mut lines) = (Vec::new(), Vec::new());
    for field in fields {
        match (field.name(), field.kind(), &json[field.json_name()]) {
            ("omitted", _, Value::Number(count)) if count.as_u64() != Some(0) => {
                lines.push(format!("[{count} more; narrow it, or ask for more]"));
            }
            ("truncated", _, Value::Bool(true)) => lines.push("[there is more; narrow it, or ask for more]".to_owned()),
            (name, Kind::Message(message), Value::Array(items)) => {
                lines.push(format!("{name}: {}", items.len()));
                lines.extend(items.iter().map(|item| pairs(&message, item)));
            }
            (.., value) => plain.extend(pair(field, value)),
        }
    }
    lines.splice(0..0, (!plain.is_empty()).then(|| plain.join(" ")));
    if lines.is_empty() { "[done]".to_owned() } else { bounded(lines, "narrow it") }
}

fn pairs(message: &MessageDescriptor, json: &Value) -> String {
    let fields = descriptor::fields(message);
    fields.iter().filter_map(|field| pair(field, &json[field.json_name()])).collect::<Vec<_>>().join(" ")
}

/// `None` for a zero that only means "not set".
fn pair(field: &FieldDescriptor, value: &Value) -> Option<String> {
    let (name, shown) = (field.name(), text(field, value)?);
    let is_zero = ["0", "0.0", "false", "\"\"", "[]"].contains(&shown.as_str());
    match name.strip_suffix("_unix") {
        _ if is_zero && !field.field_descriptor_proto().proto3_optional() => None,
        Some(name) => Some(format!("{name}={}", Timestamp::from_second(shown.parse().ok()?).ok()?.strftime("%FT%RZ"))),
        None if name == "mode" => Some(format!("mode={:o}", value.as_u64()?)),
        None => Some(format!("{name}={shown}")),
    }
}

fn text(field: &FieldDescriptor, value: &Value) -> Option<String> {
    Some(match (field.kind(), value) {
        (_, Value::Null) => return None,
        (_, Value::Array(items)) => {
            format!("[{}]", items.iter().filter_map(|item| text(field, item)).collect::<Vec<_>>().join(", "))
        }
        (Kind::Message(message), _) => format!("{{{}}}", pairs(&message, value)),
        (Kind::Enum(kind), _) => descriptor::value_names(&kind).into_iter().find(|(full, _)| value == full)?.1,
        (Kind::String, Value::String(text)) => quoted(text),
        // Protobuf JSON writes a 64-bit number as a string.
        (_, Value::String(number)) => number.clone(),
        _ => value.to_string(),
    })
}
