//! A phone for unit tests, driven through its shell.

use std::fs::File;
use std::sync::Arc;

use phoned_wire::notifications::Notification;
use phoned_wire::{Node, Point};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::device::Device;
use crate::phone::log::InputLog;
use crate::phone::{Identity, Phone};
use crate::shell::{Chunk, Pipe, Shell, Sink, Source};

#[derive(Debug, Default, PartialEq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

pub struct Rig(pub Arc<Device>);

impl Rig {
    pub fn new(api: u32) -> Self {
        Self::logging(api, None)
    }

    pub fn logging(api: u32, log: Option<File>) -> Self {
        let mut phone = Phone::new(Identity { api, model: "Test".into() }, InputLog::new(log)).unwrap();
        phone.faults.keyboard_delay_ms = Some(0);
        phone.install_companion();
        phone.enable_companion();
        Self(Device::start(phone))
    }

    pub async fn showing(api: u32, label: &str) -> Self {
        let rig = Self::new(api);
        rig.tap(label).await;
        rig
    }

    pub fn on_page(api: u32, package: &str, page: &str) -> Self {
        let rig = Self::new(api);
        rig.0.update(|phone| {
            let spec = phone.launchable().find(|spec| spec.package == package).unwrap();
            phone.show_page(spec, page).unwrap();
        });
        rig
    }

    /// A shell, and what it prints.
    pub fn shell(&self) -> (Shell, mpsc::UnboundedReceiver<Chunk>) {
        let (sender, printed) = Pipe::open();
        let (stdout, stderr) = (Sink::Pipe(1, sender.clone()), Sink::Pipe(2, sender));
        (Shell::new(self.0.clone(), Source::default(), stdout, stderr, false), printed)
    }

    pub async fn run(&self, line: &str) -> Output {
        let (shell, mut printed) = self.shell();
        let mut output = Output::default();
        let collect = async {
            while let Some(Chunk { stream, bytes, .. }) = printed.recv().await {
                *if stream == 1 { &mut output.stdout } else { &mut output.stderr } += &String::from_utf8_lossy(&bytes);
            }
        };
        output.status = tokio::join!(shell.run_process(line.to_owned()), collect).0;
        output
    }

    pub async fn stdout(&self, line: &str) -> String {
        self.run(line).await.stdout
    }

    pub fn find(&self, label: &str) -> Option<Node> {
        let scene = self.0.scene();
        let nodes = || scene.tree.windows.iter().flat_map(|window| &window.nodes);
        let by_text = nodes().find(|node| node.text == label || node.hint == label);
        by_text.or_else(|| nodes().find(|node| node.description == label)).cloned()
    }

    pub fn centre(&self, label: &str) -> Point {
        self.find(label).unwrap_or_else(|| panic!("{label:?} is not on the screen")).bounds.center()
    }

    pub async fn tap(&self, label: &str) {
        let Point { x, y } = self.centre(label);
        assert_eq!(self.run(&format!("input tap {x} {y}")).await, Output::default());
    }

    /// A key of the state of the app in front.
    pub fn state(&self, key: &str) -> Value {
        self.0.phone().app().state[key].clone()
    }

    /// Posts what `POST /owner/notify` would for `body`.
    pub fn notify(&self, body: Value) -> Notification {
        self.0.update(|phone| phone.post_draft(&serde_json::from_value(body).unwrap()));
        self.newest_notification()
    }

    pub fn newest_notification(&self) -> Notification {
        self.0.phone().notifications.showing.last().unwrap().content.clone()
    }

    pub fn fault(&self, changes: Value) {
        self.0.update(|phone| phone.faults.merge(serde_json::from_value(changes).unwrap())).unwrap();
    }
}
