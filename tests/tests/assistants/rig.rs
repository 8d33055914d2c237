//! A model that asks before it acts, a task service, and an MCP client that shows every message.

use std::path::{Path, PathBuf};
use std::process::Command;

use phoned_proto::client::Client;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};
use phoned_tests::*;
use serde_json::{Value, json};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

pub const ASKING_GOAL: &str = "Ask first, then turn on Bluetooth";
pub const CONSENT: &str = "By all means";

pub struct Model(MockServer);

impl Model {
    pub fn start() -> Self {
        block_on(async {
            let server = MockServer::builder().start().await;
            Mock::given(path("/v1/chat/completions")).respond_with(respond).mount(&server).await;
            Self(server)
        })
    }

    pub fn flags(&self) -> String {
        format!("--base-url {}/v1 --model scripted --tool-mode native", self.0.uri())
    }

    pub fn last_prompt(&self) -> String {
        String::from_utf8(block_on(self.0.received_requests()).unwrap().pop().unwrap().body).unwrap()
    }
}

fn respond(request: &Request) -> ResponseTemplate {
    let messages = request.body_json::<Value>().unwrap()["messages"].take();
    let (all, last) = (messages.to_string(), messages.as_array().unwrap().last().unwrap());
    let screen = last["content"].as_str().unwrap_or_default();
    let (name, arguments) = match screen.lines().find(|line| line.contains("\"Bluetooth\" switch ")) {
        _ if all.contains("Only look") => ("finish", json!({ "answer": "I looked." })),
        _ if all.contains("Ask first") && !all.contains(CONSENT) => ("ask", json!({ "question": "Shall I?" })),
        None => ("launch", json!({ "app": "Settings" })),
        Some(row) if row.ends_with(" off") => ("tap", json!({ "target": row.split(' ').next() })),
        Some(_) => ("finish", json!({ "answer": "Bluetooth is on." })),
    };
    let function = json!({ "name": name, "arguments": arguments.to_string() });
    let call = json!({ "id": format!("call-{}", all.len()), "type": "function", "function": function });
    let message = json!({ "role": "assistant", "content": null, "tool_calls": [call] });
    ResponseTemplate::new(200)
        .set_body_json(json!({ "choices": [{ "message": message, "finish_reason": "tool_calls" }] }))
}

pub fn agent(daemon: &Daemon, line: &str) -> Command {
    let mut command = daemon.command("phone-agent");
    command.args(shlex::split(line).unwrap());
    command
}

pub fn serve(daemon: &Daemon, model: &Model, flags: &str) -> Running {
    let mut service = Running::start(&mut agent(daemon, &format!("serve {} {flags}", model.flags())));
    service.line_with("taking tasks");
    service
}

pub fn all_text(folder: &Path) -> String {
    let read = |path: &Path| match path {
        _ if path.is_dir() => all_text(path),
        _ => std::fs::read_to_string(path).unwrap_or_default(),
    };
    std::fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

pub fn with_token(daemon: &Daemon, token: &str) -> Client {
    daemon.client_with(token, "laptop")
}

pub fn called<T>(call: impl Future<Output = Result<tonic::Response<T>, tonic::Status>>) -> Result<T> {
    block_on(call).map(tonic::Response::into_inner).map_err(Error::from)
}

pub fn goal(text: &str) -> StartTaskRequest {
    StartTaskRequest { goal: text.to_owned(), ..Default::default() }
}

#[track_caller]
pub fn start(client: &Client, request: StartTaskRequest) -> String {
    called(client.tasks().start_task(request)).unwrap().task.unwrap().id
}

#[track_caller]
pub fn task_in(client: &Client, id: &str, state: TaskState) -> Task {
    wait_for(state.as_str_name(), || {
        let task = called(client.tasks().get_task(GetTaskRequest { task_id: id.to_owned() })).ok()?.task?;
        assert!(task.state() == state || task.state() != TaskState::Ended, "{task:?}");
        (task.state() == state).then_some(task)
    })
}

pub fn reply(client: &Client, id: &str, text: &str, question_id: u32) -> Result<ReplyToTaskResponse> {
    called(client.tasks().reply_to_task(ReplyToTaskRequest {
        task_id: id.to_owned(),
        text: text.to_owned(),
        question_id,
    }))
}

pub fn sharing(daemon: &Daemon) -> Sharing {
    let mut updates = called(daemon.client("onlooker").lease().watch_lease(WatchLeaseRequest::default())).unwrap();
    block_on(updates.message()).unwrap().unwrap().sharing.unwrap()
}

/// Something that `.ci/clients` builds.
pub fn installed(name: &str) -> Option<PathBuf> {
    let path = repository().join(".ci/tools").join(name);
    (path.exists() || skip(&format!("{name} is missing; run .ci/clients"))).then_some(path)
}

pub struct Assistant {
    pub process: Running,
    last_id: u64,
}

impl Assistant {
    pub fn start(daemon: &Daemon, flags: &str) -> Self {
        Self::of(&mut agent(daemon, &format!("mcp {flags}")))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut assistant = Self { process: Running::start(command.env("PHONED_AGENT", "assistant")), last_id: 0 };
        let client = json!({ "name": "Tester", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let id = assistant.request("initialize", hello);
        assistant.result(id);
        assistant.notify("notifications/initialized", json!({}));
        assistant
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.process.write(&format!("{}\n", json!({ "jsonrpc": "2.0", "method": method, "params": params })));
    }

    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.process.write(&format!("{request}\n"));
        self.last_id
    }

    #[track_caller]
    pub fn result(&self, id: u64) -> Value {
        wait_for("a result", || {
            let output = self.process.stdout();
            output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).find(|message| message["id"] == id)
        })["result"]
            .take()
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        let meta = json!({ "progressToken": self.last_id + 1 });
        self.request("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": meta }))
    }

    #[track_caller]
    pub fn text(&self, id: u64, is_error: bool) -> String {
        let result = self.result(id);
        assert_eq!(result["isError"], is_error, "{result}");
        let blocks = result["content"].as_array().unwrap().iter();
        blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        let id = self.begin(tool, arguments);
        self.text(id, false)
    }

    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value, reason: &str) {
        let id = self.begin(tool, arguments);
        let text = self.text(id, true);
        assert!(text.contains(reason), "{text}");
    }
}

/// The MCP server's tools.
pub fn listed(flags: &str) -> Vec<Value> {
    let daemon = Daemon::new(None);
    let mut assistant = Assistant::start(&daemon, flags);
    let id = assistant.request("tools/list", json!({}));
    let tools = assistant.result(id)["tools"].as_array().unwrap().clone();
    assert!(!daemon.home().socket().exists(), "listing the tools needs no daemon");
    tools
}

pub fn marked(tools: &[Value], hint: &str) -> String {
    let tools = tools.iter().filter(|tool| tool["annotations"][hint] == true);
    tools.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}
