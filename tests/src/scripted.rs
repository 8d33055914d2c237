//! A stand-in for a model, on loopback. It is a script, but it chooses from the screens that the real loop sends it.

use serde_json::{Value, json};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::{Daemon, Running, block_on};

pub const GOAL: &str = "Turn on Bluetooth in Settings";
pub const QUESTION: &str = "Bluetooth is off. Shall I turn it on now?";

pub struct ScriptedModel(MockServer);

impl ScriptedModel {
    /// An OpenAI-compatible endpoint that works towards [`GOAL`].
    pub fn start() -> Self {
        Self::answering(respond)
    }

    /// One that only ever reads the screen again.
    pub fn looking() -> Self {
        Self::answering(|_| call_of("look", &json!({}), 0))
    }

    /// One that opens Settings, asks [`QUESTION`], and then works towards [`GOAL`].
    pub fn asking() -> Self {
        Self::answering(|request| {
            let prompt = String::from_utf8_lossy(&request.body);
            match prompt.contains("Dark theme") && !prompt.contains(QUESTION) {
                true => call_of("ask", &json!({ "question": QUESTION }), 0),
                false => respond(request),
            }
        })
    }

    /// One that makes the call that `choose` gives for the messages so far, which are joined into one text.
    pub fn choosing(choose: fn(&str) -> (&'static str, Value)) -> Self {
        Self::answering(move |request| {
            let body: Value = request.body_json().unwrap();
            let messages = body["messages"].as_array().unwrap();
            let texts = messages.iter().skip(1).filter_map(|message| message["content"].as_str());
            let (name, arguments) = choose(&texts.collect::<Vec<_>>().join("\n"));
            call_of(name, &arguments, messages.len())
        })
    }

    /// The body of each request for a reply so far.
    pub fn requests(&self) -> Vec<Value> {
        block_on(self.0.received_requests()).unwrap().iter().filter_map(|request| request.body_json().ok()).collect()
    }

    /// A task service for `daemon`, with this model.
    pub fn serve(&self, daemon: &Daemon) -> Running {
        let flags = ["serve", "--base-url", &self.base_url(), "--model", "scripted", "--tool-mode", "native"];
        let mut service = Running::start(daemon.command("phone-agent").args(flags));
        service.line_with("taking tasks");
        service
    }

    fn answering(respond: impl Fn(&Request) -> ResponseTemplate + Send + Sync + 'static) -> Self {
        block_on(async {
            let server = MockServer::builder().start().await;
            Mock::given(path("/v1/chat/completions")).respond_with(respond).mount(&server).await;
            Self(server)
        })
    }

    pub fn base_url(&self) -> String {
        format!("{}/v1", self.0.uri())
    }
}

fn respond(request: &Request) -> ResponseTemplate {
    let body: Value = request.body_json().unwrap();
    let messages = body["messages"].as_array().unwrap();
    let screen = messages.last().unwrap()["content"].as_str().unwrap_or_default();
    let (name, arguments) = match screen.lines().find(|line| line.contains("\"Bluetooth") && line.contains(" switch "))
    {
        None => ("launch", json!({ "app": "Settings" })),
        Some(row) if row.ends_with(" off") => ("tap", json!({ "target": row.split(' ').next() })),
        Some(_) => ("finish", json!({ "answer": "Bluetooth is on." })),
    };
    call_of(name, &arguments, messages.len())
}

fn call_of(name: &str, arguments: &Value, number: usize) -> ResponseTemplate {
    let function = json!({ "name": name, "arguments": arguments.to_string() });
    let call = json!({ "id": format!("call-{number}"), "type": "function", "function": function });
    let message = json!({ "role": "assistant", "content": null, "tool_calls": [call] });
    ResponseTemplate::new(200)
        .set_body_json(json!({ "choices": [{ "message": message, "finish_reason": "tool_calls" }] }))
}
