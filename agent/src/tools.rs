//! The model's tools. Each action returns the settled screen, so a step is one turn.

use phoned_proto::client::Client;
use phoned_proto::v1::*;
use phoned_proto::{Error, Named, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case")]
pub enum Call {
    Look {},
    Tap { target: Value },
    Type { text: String, target: Option<Value>, submit: Option<bool> },
    Scroll { direction: Option<String>, until: Option<String> },
    Press { key: String },
    Launch { app: String },
    Wait { text: String },
    Finish { answer: String },
}

pub fn catalogue() -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let tool = |name: &str, description: &str, properties: Value, required: &[&str]| {
        let parameters = json!({ "type": "object", "properties": properties, "required": required });
        json!({ "type": "function", "function": { "name": name, "description": description, "parameters": parameters } })
    };
    let target = text("A ref, a label, or X,Y");
    json!([
        tool("look", "Read the screen.", json!({}), &[]),
        tool("tap", "Tap something.", json!({ "target": target }), &["target"]),
        tool(
            "type",
            "Replace a field's text.",
            json!({ "text": text("The text"), "target": target, "submit": { "type": "boolean" } }),
            &["text"]
        ),
        tool(
            "scroll",
            "Scroll.",
            json!({ "direction": text("up, down, left or right"), "until": text("Text to scroll to") }),
            &[]
        ),
        tool("press", "Press a key.", json!({ "key": text("back, home, enter or hide-keyboard") }), &["key"]),
        tool("launch", "Open an app.", json!({ "app": text("Its name or package") }), &["app"]),
        tool("wait", "Wait for text to appear.", json!({ "text": text("The text") }), &["text"]),
        tool("finish", "End the task.", json!({ "answer": text("The result, or why it cannot be done") }), &["answer"]),
    ])
}

impl Call {
    pub fn parse(function: &Value) -> Result<Self> {
        let garbled = |error: serde_json::Error| {
            Error::invalid(format!("that call cannot be read: {error}"), "call again with valid JSON")
        };
        let arguments = match &function["arguments"] {
            Value::String(text) if !text.trim().is_empty() => serde_json::from_str(text).map_err(garbled)?,
            Value::Object(object) => Value::Object(object.clone()),
            _ => json!({}),
        };
        serde_json::from_value(json!({ "name": function["name"], "arguments": arguments })).map_err(garbled)
    }

    pub async fn run(self, client: &Client, lease: &str) -> Result<String> {
        let lease = lease.to_owned();
        let target =
            |target: Value| Target::from_word(&target.as_str().map_or_else(|| target.to_string(), str::to_owned));
        let selector = |text| Selector { text, ..Default::default() };
        let result = match self {
            Self::Finish { answer } => return Ok(answer),
            Self::Look {} => {
                return Ok(client
                    .screen()
                    .read_screen(ReadScreenRequest { text_only: true })
                    .await?
                    .into_inner()
                    .screen
                    .unwrap_or_default()
                    .text);
            }
            Self::Wait { text } => {
                let request =
                    WaitForRequest { selector: Some(selector(text)), timeout_seconds: 30, lease, ..Default::default() };
                return Ok(client.screen().wait_for(request).await?.into_inner().screen.unwrap_or_default().text);
            }
            Self::Tap { target: given } => {
                client
                    .input()
                    .tap(TapRequest { lease, target: Some(target(given)), ..Default::default() })
                    .await?
                    .into_inner()
                    .result
            }
            Self::Type { text, target: given, submit } => {
                let request = TypeTextRequest {
                    lease,
                    text,
                    target: given.map(target),
                    submit: submit.unwrap_or_default(),
                    ..Default::default()
                };
                client.input().type_text(request).await?.into_inner().result
            }
            Self::Scroll { direction, until } => {
                let direction = direction.map_or(Ok(Direction::Unspecified), |name| named(&name))?.into();
                let request = ScrollRequest { lease, direction, until: until.map(selector), ..Default::default() };
                client.input().scroll(request).await?.into_inner().result
            }
            Self::Press { key } => {
                client
                    .input()
                    .press_key(PressKeyRequest { lease, key: named::<Key>(&key)?.into(), ..Default::default() })
                    .await?
                    .into_inner()
                    .result
            }
            Self::Launch { app } => {
                client
                    .apps()
                    .launch_app(LaunchAppRequest { lease, app, ..Default::default() })
                    .await?
                    .into_inner()
                    .result
            }
        };
        Ok(result.unwrap_or_default().to_text())
    }
}

fn named<E: Named>(name: &str) -> Result<E> {
    let names = || E::all().map(Named::name).collect::<Vec<_>>().join(", ");
    E::from_name(name).ok_or_else(|| Error::invalid(format!("{name} is not known"), format!("use one of: {}", names())))
}
