//! The tool list. An assistant pays for each word of it in every conversation.

use phoned_proto::{Error, Result};
use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

use crate::tools::{Effect, PLAN, Tool, Toolbox};

pub const ANY_TOOL: &str = "phone_tool";
/// These tools end the loop's run. An assistant has no run, so here they end its lease.
pub const ENDINGS: [&str; 2] = ["finish", "hand_back"];
/// The first two would change the tool list, which a call may not do. An assistant keeps its own plan.
pub const UNAVAILABLE: [&str; 3] = ["load_tools", "drop_tools", PLAN];
const PURPOSE: &str = "purpose";
/// Gemini CLI adds this to every tool's schema, for its own scheduling, and passes it on.
const CLIENTS_OWN: &str = "wait_for_previous";

#[derive(Clone, Copy)]
enum Risk {
    /// A client may approve the tool unasked.
    None,
    /// The tool changes something, but destroys nothing.
    Harmless,
    Destructive,
}

/// The tools that hand a goal to another model.
#[derive(Clone, Copy, PartialEq)]
pub enum TaskTool {
    Start,
    Status,
    Stop,
    Reply,
    Inspect,
}

impl TaskTool {
    pub const ALL: [Self; 5] = [Self::Start, Self::Status, Self::Stop, Self::Reply, Self::Inspect];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "phone_task",
            Self::Status => "phone_task_status",
            Self::Stop => "phone_task_stop",
            Self::Reply => "phone_reply",
            Self::Inspect => "phone_run_inspect",
        }
    }

    fn about(self) -> (&'static str, Risk) {
        match self {
            Self::Start => (
                "Hand a whole goal to a model beside the phone. Returns its answer, question or status.",
                Risk::Destructive,
            ),
            Self::Status => ("Wait for a task's answer or question. With no task, list them.", Risk::None),
            Self::Stop => ("Stop a task.", Risk::Harmless),
            // A yes lets an action run.
            Self::Reply => ("Answer a task's question, and wait again.", Risk::Destructive),
            Self::Inspect => ("A task's steps, or one step's full result.", Risk::None),
        }
    }

    pub fn schema(self) -> Value {
        let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
        let about = |description: &str| json!({ "type": "string", "description": description });
        let (properties, required) = match self {
            Self::Start => {
                let properties = json!({
                    "goal": text,
                    "mode": about("auto, ask (you confirm each change) or readonly"),
                    "expect": about("Check: a regex that the answer must match"),
                    "on_screen": about("Check: text that must be on the last screen"),
                    "max_steps": number,
                    "background": { "type": "boolean", "description": "Work off the owner's screen" },
                    "resume": about("A task to go on with, instead of a goal"),
                });
                (properties, vec![])
            }
            Self::Status => (json!({ "task": text }), vec![]),
            Self::Stop => (json!({ "task": text }), vec!["task"]),
            Self::Reply => (json!({ "task": text, "text": text }), vec!["task", "text"]),
            Self::Inspect => (json!({ "task": text, "step": number }), vec!["task"]),
        };
        let mut schema = json!({ "type": "object", "properties": properties });
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        schema
    }
}

fn entry(name: &'static str, description: &'static str, schema: &Value, risk: Risk) -> rmcp::model::Tool {
    let annotations = match risk {
        Risk::None => ToolAnnotations::new().read_only(true),
        Risk::Harmless => ToolAnnotations::new().read_only(false).destructive(false),
        Risk::Destructive => ToolAnnotations::new().read_only(false).destructive(true),
    };
    rmcp::model::Tool::new(name, description, schema.as_object().cloned().unwrap_or_default())
        .with_annotations(annotations)
}

fn direct(tool: &Tool) -> rmcp::model::Tool {
    let (description, risk) = match (tool.name, tool.effect) {
        ("ask", _) => ("Ask the phone's owner on its screen, and wait.", Risk::Harmless),
        ("finish", _) => ("Give the phone back to its owner.", Risk::Harmless),
        ("hand_back", _) => {
            ("Give the phone back because a person must take over. The owner sees the reason.", Risk::Harmless)
        }
        ("recall", _) => (tool.description, Risk::None),
        ("find_tools", _) => ("Search for further tools, to call through phone_tool.", Risk::None),
        (_, Effect::Read) => (tool.description, Risk::None),
        (_, Effect::Ask) => (tool.description, Risk::Harmless),
        // A tool that touches the agent's own state may overwrite some of it.
        (_, Effect::Act | Effect::Local) => (tool.description, Risk::Destructive),
    };
    let mut schema = match tool.name {
        "finish" => json!({ "type": "object", "properties": {} }),
        "hand_back" => json!({ "type": "object", "properties": { "reason": { "type": "string" } } }),
        _ => tool.schema().clone(),
    };
    if tool.effect == Effect::Act {
        schema["properties"][PURPOSE] = json!({ "type": "string" });
    }
    // Once is enough, and this is where most errands begin.
    if tool.name == "launch" {
        schema["properties"][PURPOSE]["description"] = "Your whole errand, in a few words for the owner".into();
    }
    entry(tool.name, description, &schema, risk)
}

pub fn list(packs: &[String], is_readonly: bool) -> Result<Vec<rmcp::model::Tool>> {
    let is_listed = |tool: &&Tool| {
        let needs_lease = tool.effect == Effect::Ask || ENDINGS.contains(&tool.name);
        !(UNAVAILABLE.contains(&tool.name) || is_readonly && needs_lease)
    };
    let mut tools: Vec<_> =
        Toolbox::new(packs, is_readonly)?.offered().into_iter().filter(is_listed).map(direct).collect();
    let properties = json!({ "name": { "type": "string" }, "arguments": { "type": "object" } });
    let schema = json!({ "type": "object", "properties": properties, "required": ["name"] });
    tools.push(entry(ANY_TOOL, "Call any tool that find_tools lists.", &schema, Risk::Destructive));
    tools.extend(TaskTool::ALL.map(|tool| {
        let (description, risk) = tool.about();
        entry(tool.name(), description, &tool.schema(), risk)
    }));
    Ok(tools)
}

/// A call as its tool takes it.
pub struct Meant {
    pub name: String,
    pub arguments: Value,
    /// What the assistant wants the phone for. It may be empty.
    pub purpose: String,
}

/// Any call may have the arguments that are not its tool's, and in `phone_tool` they may be at either depth.
pub fn meant(name: &str, mut given: Map<String, Value>) -> Result<Meant> {
    let take_purpose = |given: &mut Map<String, Value>| {
        given.shift_remove(CLIENTS_OWN);
        given.shift_remove(PURPOSE)?.as_str().map(|text| text.trim().to_owned())
    };
    let outer = take_purpose(&mut given);
    let (name, mut arguments) = unwrap(name, given.into())?;
    let purpose = arguments.as_object_mut().and_then(take_purpose).or(outer).unwrap_or_default();
    Ok(Meant { name, arguments, purpose })
}

/// For `phone_tool`, the call inside it.
fn unwrap(name: &str, mut arguments: Value) -> Result<(String, Value)> {
    if name != ANY_TOOL {
        return Ok((name.to_owned(), arguments));
    }
    let wrong = |message| Error::invalid(message, r#"call it like {"name": "stop_app", "arguments": {"app": "Maps"}}"#);
    let given = arguments.as_object_mut().ok_or_else(|| wrong("the arguments are not an object"))?;
    let (name, inner) = (given.remove("name"), given.remove("arguments"));
    if !given.is_empty() {
        return Err(wrong("the tool's own arguments go inside \"arguments\""));
    }
    let inner = match inner {
        None | Some(Value::Null) => json!({}),
        // Models often write a nested object as a string.
        Some(Value::String(text)) => serde_json::from_str(&text).map_err(|_| wrong("\"arguments\" is not JSON"))?,
        Some(inner) => inner,
    };
    Ok((name.as_ref().and_then(Value::as_str).ok_or_else(|| wrong("no tool is named"))?.to_owned(), inner))
}
