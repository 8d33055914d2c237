use phoned_wire::frame::{
    self, Call, Failure, FromCompanion, Handshake, MAX_REPLY_BYTES, Outcome, PACKAGE, PROTOCOL, Prover, READER_CLASS,
    ReaderGreeting, TextRoute, ToCompanion, Validity, Welcome,
};
use phoned_wire::{Point, Tree};
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream};

use crate::phone::companion::random_hex;
use crate::testing::Rig;

pub const DONE: Outcome = Outcome::Done {};
pub const ALWAYS: Validity = Validity {
    until_ms: i64::MAX as u64,
    rotation: None,
    short_side: None,
    focused_window: None,
    touched_window: None,
};

pub struct Daemon(DuplexStream);

impl Daemon {
    fn dial(rig: &Rig) -> Self {
        let (near, far) = tokio::io::duplex(1 << 20);
        tokio::spawn(super::serve(rig.0.clone(), far));
        Self(near)
    }

    pub async fn connect(rig: &Rig, id: &str) -> (Self, Welcome) {
        let (mut daemon, token) = (Self::dial(rig), rig.0.phone().companion.token.clone().unwrap());
        let welcome = daemon.greet(&token, id).await.unwrap();
        (daemon, welcome)
    }

    /// Connects to a shell process.
    pub async fn join(rig: &Rig, greeting: &ReaderGreeting) -> Self {
        let (near, far) = tokio::io::duplex(1 << 20);
        rig.0.shell_listeners.lock()[&greeting.port].try_send(far).unwrap();
        let mut daemon = Self(near);
        daemon.greet(&greeting.token, "a").await.unwrap();
        daemon
    }

    pub async fn send(&mut self, message: ToCompanion) {
        self.0.write_all(&frame::encode(&message).unwrap()).await.unwrap();
    }

    pub async fn request(&mut self, id: u64, call: Call, valid: Validity) {
        self.send(ToCompanion::Request { id, call, valid: Some(valid), display: 0 }).await;
    }

    /// For requests that the wire crate cannot express.
    pub async fn raw_failure(&mut self, call: &Value, valid: &Value) -> Option<Failure> {
        let request = json!({"request": {"id": 5, "call": call, "valid": valid}});
        self.0.write_all(&frame::encode(&request).unwrap()).await.unwrap();
        if let (5, Outcome::Failed { code, .. }) = self.reply().await { Some(code) } else { None }
    }

    /// None once the companion has hung up.
    pub async fn receive(&mut self) -> Option<FromCompanion> {
        Some(serde_json::from_slice(&super::read_frame(&mut self.0, MAX_REPLY_BYTES).await.ok()?).unwrap())
    }

    async fn greet(&mut self, token: &str, id: &str) -> Option<Welcome> {
        let ours = random_hex();
        self.send(ToCompanion::Hello { nonce: ours.clone() }).await;
        let FromCompanion::Challenge { nonce } = self.receive().await? else { panic!("expected a challenge") };
        let handshake = Handshake { token, daemon_nonce: &ours, companion_nonce: &nonce };
        let mac = handshake.prove(Prover::Daemon);
        self.send(ToCompanion::Proof { mac, protocol: PROTOCOL, daemon_id: id.into(), daemon_name: id.into() }).await;
        let FromCompanion::Welcome(welcome) = self.receive().await? else { panic!("expected a welcome") };
        assert!(handshake.verify(Prover::Companion, &welcome.mac));
        Some(welcome)
    }

    pub async fn reply(&mut self) -> (u64, Outcome) {
        loop {
            if let FromCompanion::Reply { id, outcome } = self.receive().await.unwrap() {
                return (id, outcome);
            }
        }
    }

    pub async fn call(&mut self, call: Call) -> Outcome {
        self.request(1, call, ALWAYS).await;
        self.reply().await.1
    }

    pub async fn failure(&mut self, call: Call) -> Option<Failure> {
        if let Outcome::Failed { code, .. } = self.call(call).await { Some(code) } else { None }
    }

    pub async fn read(&mut self) -> Tree {
        let Outcome::Screen(tree) = self.call(Call::Read { skip_windows: false }).await else {
            panic!("expected a screen")
        };
        tree
    }

    async fn sees(&mut self, text: &str) -> bool {
        self.read().await.windows.iter().flat_map(|window| &window.nodes).any(|node| node.text == text)
    }

    async fn is_served(&mut self) -> bool {
        let ping =
            frame::encode(&ToCompanion::Request { id: 0, call: Call::Ping {}, valid: None, display: 0 }).unwrap();
        self.0.write_all(&ping).await.is_ok() && self.receive().await.is_some()
    }
}

pub fn press(point: Point, hold_ms: u32) -> Call {
    Call::Gesture { from: point, to: point, hold_ms, move_ms: 0 }
}

fn set_text(rig: &Rig, label: &str, append: bool, via: TextRoute) -> Call {
    Call::SetText {
        field: rig.find(label).unwrap().bounds, text: "नमस्ते 👍🏽".into(), append, via, hidden: None
    }
}

#[tokio::test(start_paused = true)]
async fn strangers_get_nothing_and_block_nobody() {
    let rig = Rig::new(36);
    let (mut silent, mut browser) = (Daemon::dial(&rig), Daemon::dial(&rig));
    browser.0.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
    assert_eq!(Daemon::dial(&rig).greet("wrong", "a").await, None);
    assert!(Daemon::connect(&rig, "a").await.0.is_served().await);
    assert_eq!((browser.receive().await, silent.receive().await), (None, None));
}

#[tokio::test(start_paused = true)]
async fn one_daemon_is_served_at_a_time() {
    let rig = Rig::new(36);
    let (mut first, _) = Daemon::connect(&rig, "a").await;
    let (mut other, welcome) = Daemon::connect(&rig, "b").await;
    assert_eq!(welcome.busy_with.as_deref(), Some("a"));
    assert!(!other.is_served().await);

    let (mut returned, _) = Daemon::connect(&rig, "a").await;
    assert!(returned.is_served().await && !first.is_served().await);

    // It falls silent, and is dropped.
    rig.0.until(|phone| phone.companion.client.is_none()).await;
    rig.fault(json!({"companion_protocol": 99}));
    let (mut outdated, welcome) = Daemon::connect(&rig, "b").await;
    assert_eq!((welcome.protocol, welcome.busy_with), (99, None));
    assert!(!outdated.is_served().await);
}

#[tokio::test(start_paused = true)]
async fn reads_overtake_a_gesture_and_changes_are_announced() {
    let rig = Rig::showing(36, "Probe").await;
    let (mut daemon, _) = Daemon::connect(&rig, "a").await;
    daemon.request(7, press(rig.centre("Count"), 50), ALWAYS).await;
    assert!(daemon.sees("Count: 0").await);
    assert_eq!(daemon.reply().await, (7, DONE));
    assert_eq!(daemon.receive().await, Some(FromCompanion::Changed { background: false }));
    assert!(daemon.sees("Count: 1").await);

    rig.tap("Toast").await;
    assert_eq!(daemon.read().await.toasts[0].text, "Hello");
    assert_eq!(daemon.failure(press(Point::new(-1, 5), 0)).await, Some(Failure::BadRequest));
    assert_eq!(daemon.failure(press(Point::new(5, 5), 60_001)).await, Some(Failure::BadRequest));
    assert_eq!(
        daemon
            .failure(Call::Launch { package: "a.b".into(), activity: String::new(), profile: None, fresh: false })
            .await,
        Some(Failure::NotFound)
    );
}

#[tokio::test]
async fn a_call_that_cannot_be_read_fails_alone() {
    let (mut daemon, _) = Daemon::connect(&Rig::new(36), "a").await;
    for (call, expected) in
        [(json!({"fly": {}}), Failure::Unsupported), (json!({"global": {"action": "fly"}}), Failure::BadRequest)]
    {
        assert_eq!(daemon.raw_failure(&call, &json!(ALWAYS)).await, Some(expected));
    }
}

#[tokio::test]
async fn sensitive_views_are_hidden_from_34_and_deaf_to_gestures_from_37() {
    for (api, seen, paid) in [(33, true, 1), (34, false, 1), (37, false, 0)] {
        let rig = Rig::showing(api, "Probe").await;
        let (mut daemon, _) = Daemon::connect(&rig, "a").await;
        assert_eq!(daemon.call(press(rig.centre("Pay now"), 0)).await, DONE);
        assert_eq!((daemon.sees("Pay now").await, rig.state("paid")), (seen, json!(paid)));
        rig.tap("Pay now").await;
        assert_eq!(rig.state("paid"), paid + 1);
    }
}

#[tokio::test]
async fn text_needs_focus_and_a_route_that_the_field_takes() {
    use TextRoute::{Action, InputConnection};
    let rig = Rig::showing(36, "Probe").await;
    let (mut daemon, _) = Daemon::connect(&rig, "a").await;
    rig.tap("Secret").await;
    assert_eq!(daemon.failure(set_text(&rig, "Name", false, Action)).await, Some(Failure::NotFocused));
    assert_eq!(daemon.failure(set_text(&rig, "Secret", true, Action)).await, Some(Failure::Unsupported));
    rig.tap("Name").await;
    for append in [false, false, true] {
        assert_eq!(daemon.call(set_text(&rig, "Name", append, Action)).await, DONE);
    }
    assert_eq!(rig.state("name"), "नमस्ते 👍🏽".repeat(2));

    for (api, failure, text) in [(32, Some(Failure::Unsupported), ""), (33, None, "नमस्ते 👍🏽")] {
        let rig = Rig::showing(api, "Lab").await;
        let (mut daemon, _) = Daemon::connect(&rig, "a").await;
        rig.tap("Stubborn").await;
        assert_eq!(
            (daemon.call(set_text(&rig, "Stubborn", false, Action)).await, rig.state("stubborn")),
            (DONE, json!(""))
        );
        assert_eq!(daemon.failure(set_text(&rig, "Stubborn", false, InputConnection)).await, failure);
        assert_eq!(rig.state("stubborn"), text);
    }
}

#[tokio::test(start_paused = true)]
async fn the_reader_sees_sensitive_views_and_leaves_with_its_daemon() {
    let rig = Rig::showing(36, "Probe").await;
    let line = format!("CLASSPATH=$(pm path {PACKAGE} | grep -o '/.*') app_process / {READER_CLASS}");
    assert!(rig.stdout(&line).await.starts_with("phoned-reader "), "it gives up when nobody connects");

    let (mut shell, mut printed) = rig.shell();
    let running = tokio::spawn(async move { shell.run(&line).await });
    let greeting = ReaderGreeting::parse(&String::from_utf8(printed.recv().await.unwrap().bytes).unwrap()).unwrap();
    let mut reader = Daemon::join(&rig, &greeting).await;

    assert!(reader.sees("Pay now").await);
    let (by_reader, by_service) = (reader.read().await, Daemon::connect(&rig, "a").await.0.read().await);
    assert_eq!((by_reader.uptime_ms, by_reader.focused_window()), (by_service.uptime_ms, by_service.focused_window()));
    assert!(by_reader.uptime_ms > 0 && by_reader.focused_window().is_some());
    assert_eq!(reader.failure(Call::ListApps {}).await, Some(Failure::Unsupported));
    assert_eq!(rig.run("uiautomator dump").await.status, 137);
    assert!(rig.0.phone().companion_bound());
    drop(reader);
    assert_eq!(running.await.unwrap(), 0);
    assert_eq!(rig.run("uiautomator dump").await.status, 0);
}
