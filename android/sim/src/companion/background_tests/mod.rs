//! A phone with a background display, as a daemon would hold it.

mod inputs;
mod overlay;
mod process;
mod tasks;

use phoned_wire::background::{CLASS, Destination, DisplayKey, Keystroke, Said, Way};
use phoned_wire::frame::{Call, Failure, Outcome, ToCompanion, Validity};
use phoned_wire::{Node, Tree};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;

use super::tests::{ALWAYS, DONE, Daemon, press};
use crate::gesture::Stroke;
use crate::phone::MAIN_DISPLAY;
use crate::phone::companion::APK_PATH;
use crate::phone::log::Via;
use crate::shell::{Chunk, Status};
use crate::testing::Rig;

const MESSAGES: &str = "com.example.messages";
const PROBE: &str = "com.example.probe";
const SETTINGS: &str = "com.android.settings";
const SHOP: &str = "com.example.shop";

fn process_line() -> String {
    format!("trap '' HUP; CLASSPATH={APK_PATH} app_process / {CLASS}")
}

fn icon(package: &str, fresh: bool) -> Destination {
    Destination::Icon { package: package.into(), activity: String::new(), profile: None, fresh }
}

fn start(package: &str, may_borrow: bool) -> Call {
    Call::Start { destination: icon(package, false), may_borrow }
}

fn key(key: DisplayKey) -> Call {
    Call::Keys { keys: vec![Keystroke::Key(key)] }
}

fn text(text: &str) -> Call {
    Call::Keys { keys: vec![Keystroke::Text(text.into())] }
}

fn code(outcome: Outcome) -> Option<Failure> {
    if let Outcome::Failed { code, .. } = outcome { Some(code) } else { None }
}

async fn ask(daemon: &mut Daemon, display: u32, call: Call, valid: Validity) -> Outcome {
    daemon.send(ToCompanion::Request { id: 1, call, valid: Some(valid), display }).await;
    daemon.reply().await.1
}

struct Process {
    display: u32,
    link: Daemon,
    printed: UnboundedReceiver<Chunk>,
    running: JoinHandle<Status>,
}

impl Process {
    async fn start(rig: &Rig) -> Self {
        let (shell, mut printed) = rig.shell();
        let running = tokio::spawn(shell.run_process(process_line()));
        let (greeting, display) = Self::said(&mut printed).await.unwrap().greeting().unwrap();
        Self { display, link: Daemon::join(rig, &greeting).await, printed, running }
    }

    async fn said(printed: &mut UnboundedReceiver<Chunk>) -> Option<Said> {
        Some(Said::parse(&String::from_utf8(printed.recv().await?.bytes).unwrap()).unwrap())
    }

    async fn call(&mut self, call: Call) -> Outcome {
        ask(&mut self.link, self.display, call, ALWAYS).await
    }

    async fn way(&mut self, package: &str) -> Way {
        let Outcome::Plan(plan) = self.call(Call::PlanStart(icon(package, false))).await else { panic!("no plan") };
        assert_eq!(plan.package, package);
        plan.way
    }

    /// Its last line and its exit code.
    async fn end(&mut self) -> (Option<String>, Status) {
        (Self::said(&mut self.printed).await.map(|said| said.line()), (&mut self.running).await.unwrap())
    }
}

struct Stage {
    rig: Rig,
    service: Daemon,
    process: Process,
    log: NamedTempFile,
}

impl Stage {
    /// The owner is writing "Hel" to Ada, with the keyboard up.
    async fn new() -> Self {
        let log = NamedTempFile::new().unwrap();
        let rig = Rig::logging(37, Some(log.reopen().unwrap()));
        let (service, process) = (Daemon::connect(&rig, "a").await.0, Process::start(&rig).await);
        let stage = Self { rig, service, process, log };
        for label in ["Messages", "Ada", "Message"] {
            stage.owner_taps(label).await;
        }
        stage.owner_types("Hel");
        stage
    }

    async fn working_in(package: &str) -> Self {
        let mut stage = Self::new().await;
        assert_eq!(stage.process.call(start(package, false)).await, DONE);
        stage
    }

    /// The owner has gone on to Probe, and the agent has their Messages.
    async fn borrowing() -> Self {
        let mut stage = Self::new().await;
        stage.owner_opens(PROBE);
        assert_eq!(stage.process.call(start(MESSAGES, true)).await, DONE);
        stage
    }

    async fn owner_taps(&self, label: &str) {
        self.rig.0.stroke(MAIN_DISPLAY, Stroke::tap(self.rig.centre(label)), Via::Finger).await;
    }

    fn owner_types(&self, text: &str) {
        self.rig.0.update(|phone| phone.type_text(text, Via::Finger));
    }

    fn owner_opens(&self, package: &str) {
        self.rig.0.update(|phone| phone.launch(phone.apps[phone.app_index(package).unwrap()].spec, Via::Finger));
    }

    /// The package and the page.
    fn owner_sees(&self) -> (String, &'static str) {
        let phone = self.rig.0.phone();
        (phone.foreground_package().to_owned(), phone.app().page_name())
    }

    fn tree(&self) -> Tree {
        self.rig.0.phone().scene_of(self.process.display).unwrap().tree.clone()
    }

    fn find(&self, label: &str) -> Option<Node> {
        let mut nodes = self.tree().windows.into_iter().flat_map(|window| window.nodes);
        nodes.find(|node| node.text == label || node.hint == label)
    }

    fn valid(&self) -> Validity {
        Validity { focused_window: self.tree().focused_window(), ..ALWAYS }
    }

    /// Asks the service, for the background display.
    async fn call(&mut self, call: Call) -> Outcome {
        let valid = self.valid();
        ask(&mut self.service, self.process.display, call, valid).await
    }

    fn press(&self, label: &str, hold_ms: u32) -> Call {
        press(self.find(label).unwrap().bounds.center(), hold_ms)
    }

    async fn tap(&mut self, label: &str) {
        assert_eq!(self.call(self.press(label, 0)).await, DONE);
    }

    /// The display of each input that was not the owner's.
    fn logged_displays(&self) -> Vec<u64> {
        let log = std::fs::read_to_string(self.log.path()).unwrap();
        let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter(|line| line["via"] != "finger").map(|line| line["display"].as_u64().unwrap()).collect()
    }
}
