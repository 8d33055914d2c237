//! The API's messages as flat schemas, and arguments as requests.

use std::collections::HashMap;
use std::sync::LazyLock;

use phoned_proto::{DESCRIPTORS, Error, Result};
use prost::Message as _;
use prost_types::field_descriptor_proto::Type;
use prost_types::{FieldDescriptorProto, FileDescriptorSet};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::tools::arguments::shown;

/// The agent fills these in, or leaves them out.
const NOT_ARGUMENTS: [&str; 2] = ["lease", "request_id"];
/// A descriptor's own field numbers, by which it says what a comment belongs to.
const MESSAGES: i32 = 4;
const FIELDS: i32 = 2;

pub struct Field {
    pub proto: FieldDescriptorProto,
    comment: String,
    /// For an enum, each value's full name and its short one. The unspecified value is left out.
    pub values: Vec<(String, String)>,
}

pub type Fields = &'static [Field];

static MESSAGE_FIELDS: LazyLock<HashMap<String, Vec<Field>>> = LazyLock::new(|| {
    let files = FileDescriptorSet::decode(DESCRIPTORS).unwrap_or_default().file;
    let values = |field: &FieldDescriptorProto| {
        let found = files.iter().flat_map(|file| &file.enum_type).find(|kind| kind.name() == short(field.type_name()));
        let Some((zero, values)) = found.and_then(|kind| kind.value.split_first()) else { return Vec::new() };
        let prefix = zero.name().trim_end_matches("UNSPECIFIED");
        values
            .iter()
            .map(|value| (value.name().to_owned(), value.name().replacen(prefix, "", 1).to_lowercase()))
            .collect()
    };
    let mut messages = HashMap::new();
    for file in &files {
        let places = file.source_code_info.iter().flat_map(|info| &info.location);
        let comments: HashMap<_, _> = places.map(|place| (place.path.as_slice(), place.leading_comments())).collect();
        for (message, at) in file.message_type.iter().zip(0..) {
            let fields = message.field.iter().zip(0..).map(|(field, index)| {
                let comment = comments.get([MESSAGES, at, FIELDS, index].as_slice()).copied().unwrap_or_default();
                let comment = comment.split_whitespace().collect::<Vec<_>>().join(" ");
                Field { proto: field.clone(), comment, values: values(field) }
            });
            messages.insert(message.name().to_owned(), fields.collect());
        }
    }
    messages
});

fn short(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

pub fn named(message: &str) -> Fields {
    MESSAGE_FIELDS.get(short(message)).map_or(&[], Vec::as_slice)
}

/// prost names a type as its message is named.
pub fn of<T>() -> Fields {
    named(std::any::type_name::<T>())
}

pub fn schema(fields: Fields, required: &[&str]) -> Value {
    let arguments = fields.iter().filter(|field| !NOT_ARGUMENTS.contains(&field.proto.name()));
    let properties = arguments.map(|field| {
        let mut property = match field.proto.r#type() {
            Type::Enum => {
                json!({ "type": "string", "enum": Vec::from_iter(field.values.iter().map(|(_, name)| name)) })
            }
            Type::String => json!({ "type": "string" }),
            Type::Bool => json!({ "type": "boolean" }),
            Type::Double | Type::Float => json!({ "type": "number" }),
            _ => json!({ "type": "integer" }),
        };
        // "The path." says no more than the name does.
        if !(field.comment.starts_with("The ") && field.comment.split(' ').count() == 2) {
            property["description"] = field.comment.trim_end_matches('.').into();
        }
        (field.proto.name().to_owned(), property)
    });
    let mut schema = json!({ "type": "object", "properties": properties.collect::<Map<_, _>>() });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

/// `given` conforms to the [`schema`] of `fields`.
pub fn request<Q: DeserializeOwned>(fields: Fields, given: &Value, lease: &str) -> Result<Q> {
    let mut json = Map::new();
    for Field { proto, values, .. } in fields {
        let (name, is_unsigned) = (proto.name(), matches!(proto.r#type(), Type::Uint32 | Type::Uint64));
        let value = match &given[name] {
            _ if name == "lease" => lease.into(),
            Value::Null => continue,
            Value::String(wanted) if !values.is_empty() => {
                let found = values.iter().find(|(_, short)| short.eq_ignore_ascii_case(wanted.trim()));
                let all = values.iter().map(|(_, short)| short.as_str()).collect::<Vec<_>>().join(", ");
                let unknown =
                    || Error::invalid(format!("there is no {name} {}", shown(wanted)), format!("use one of: {all}"));
                found.ok_or_else(unknown)?.0.as_str().into()
            }
            Value::Number(number) if is_unsigned && number.as_u64().is_none_or(|number| number > u32::MAX.into()) => {
                return Err(Error::invalid(format!("{name} cannot be {number}"), "give a small number, 0 or more"));
            }
            value => value.clone(),
        };
        json.insert(name.to_owned(), value);
    }
    serde_json::from_value(json.into()).map_err(|error| Error::invalid(error.to_string(), "correct the arguments"))
}
