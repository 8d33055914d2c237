//! One suite of conversations, held with simphone's companion and with the app's own Java, so that they cannot drift.

use std::io::{Read, Write};
use std::net::TcpStream;

use phoned_tests::*;
use phoned_wire::frame::{
    self, Call, Failure, FromCompanion, Handshake, Outcome, Prover, TextRoute, ToCompanion, Validity, Welcome,
};
use phoned_wire::notifications::News;
use phoned_wire::owner::{Answer, Approval, Banner, Card, Overlay, OwnerAct, OwnerEvent};
use phoned_wire::{Flags, Node, Point, Tree};
use serde_json::{Value, json};

mod notifications;

/// A companion that shows the Probe screen.
pub struct Subject<'a> {
    pub address: String,
    pub token: String,
    /// The owner's finger, such as `go` or `talk TEXT`, or an app's doing, such as `notify JSON`. Some have an answer.
    pub owner: Box<dyn FnMut(&str) -> Value + 'a>,
}

struct Peer {
    stream: TcpStream,
    changes: usize,
    events: Vec<OwnerEvent>,
    news: Vec<News>,
}

impl Peer {
    fn dial(subject: &Subject) -> Self {
        let stream = TcpStream::connect(&subject.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self { stream, changes: 0, events: Vec::new(), news: Vec::new() }
    }

    fn greet(subject: &Subject, token: &str, daemon: &str, protocol: u32) -> (Self, Option<Welcome>) {
        let (mut peer, daemon_nonce) = (Self::dial(subject), "ab".repeat(32));
        peer.send(&ToCompanion::Hello { nonce: daemon_nonce.clone() });
        let Some(FromCompanion::Challenge { nonce }) = peer.receive() else { panic!("no challenge") };
        let handshake = Handshake { token, daemon_nonce: &daemon_nonce, companion_nonce: &nonce };
        peer.send(&ToCompanion::Proof {
            mac: handshake.prove(Prover::Daemon),
            protocol,
            daemon_id: daemon.into(),
            daemon_name: daemon.into(),
        });
        let Some(FromCompanion::Welcome(welcome)) = peer.receive() else { return (peer, None) };
        assert!(handshake.verify(Prover::Companion, &welcome.mac));
        (peer, Some(welcome))
    }

    fn connect(subject: &Subject) -> Self {
        let (peer, welcome) = Self::greet(subject, &subject.token, "first", frame::PROTOCOL);
        assert_eq!(welcome.unwrap().busy_with, None);
        peer
    }

    fn send(&mut self, message: &ToCompanion) {
        self.stream.write_all(&frame::encode(message).unwrap()).unwrap();
    }

    /// `None` when the companion hangs up.
    fn receive(&mut self) -> Option<FromCompanion> {
        let mut length = [0; 4];
        self.stream
            .read_exact(&mut length)
            .inspect_err(|error| assert_ne!(error.kind(), std::io::ErrorKind::WouldBlock))
            .ok()?;
        let mut body = vec![0; u32::from_be_bytes(length) as usize];
        self.stream.read_exact(&mut body).unwrap();
        let message = serde_json::from_slice(&body).unwrap();
        match &message {
            FromCompanion::Changed { .. } => self.changes += 1,
            FromCompanion::Owner(event) => self.events.push(event.clone()),
            FromCompanion::Notification(news) => self.news.push(news.clone()),
            _ => {}
        }
        Some(message)
    }

    fn reply(&mut self) -> Outcome {
        loop {
            if let FromCompanion::Reply { outcome, .. } = self.receive().expect("it hung up") {
                return outcome;
            }
        }
    }

    fn call(&mut self, call: Call) -> Outcome {
        let forever = Validity { until_ms: i64::MAX as u64, ..Validity::default() };
        self.call_while(forever, call)
    }

    fn call_while(&mut self, valid: Validity, call: Call) -> Outcome {
        self.send(&ToCompanion::Request { id: 1, call, valid: Some(valid), display: 0 });
        self.reply()
    }

    #[track_caller]
    fn done(&mut self, call: Call) {
        assert_eq!(self.call(call), Outcome::Done {});
    }

    #[track_caller]
    fn fails(&mut self, call: Call, expected: Failure) {
        let outcome = self.call(call);
        assert!(matches!(outcome, Outcome::Failed { code, .. } if code == expected), "{outcome:?}");
    }

    fn read(&mut self) -> Tree {
        let Outcome::Screen(tree) = self.call(Call::Read { skip_windows: false }) else { panic!("no screen") };
        tree
    }

    #[track_caller]
    fn node(&mut self, is_wanted: impl Fn(&Node) -> bool) -> Node {
        wait_for("a node", || self.read().windows.into_iter().flat_map(|window| window.nodes).find(&is_wanted))
    }

    fn focus(&mut self, id: &str) -> Node {
        let field = self.node(|node| node.id_name() == id);
        self.done(tap(field.bounds.center()));
        self.node(|node| node.id_name() == id && node.is(Flags::FOCUSED))
    }

    fn next_act(&mut self) -> OwnerEvent {
        while self.events.is_empty() {
            self.receive().unwrap();
        }
        self.events.remove(0)
    }
}

fn tap(at: Point) -> Call {
    Call::Gesture { from: at, to: at, hold_ms: 20, move_ms: 0 }
}

fn set_text(field: &Node, text: &str, append: bool, via: TextRoute) -> Call {
    Call::SetText { field: field.bounds, text: text.into(), append, via, hidden: None }
}

type Scenario = fn(&mut Subject);

pub fn run_all(subject: &mut Subject) {
    let scenarios: [(&str, Scenario); 9] = [
        ("strangers", strangers_get_nothing_and_block_nobody),
        ("one daemon", one_daemon_is_served_at_a_time),
        ("reading and tapping", widgets_are_read_and_tapped),
        ("text", text_goes_only_into_the_expected_field),
        ("bad calls", bad_calls_fail_by_kind),
        ("late inputs", an_input_that_is_late_or_for_another_window_is_dropped),
        ("the owner", the_owner_is_heard_and_obeyed),
        ("hearing notifications", notifications::they_are_heard_once_the_listener_is_on),
        ("using notifications", notifications::they_are_used_only_as_they_were_read),
    ];
    for (name, scenario) in scenarios {
        println!("scenario: {name}");
        scenario(subject);
    }
}

fn strangers_get_nothing_and_block_nobody(subject: &mut Subject) {
    let _silent: Vec<_> = (0..30).map(|_| Peer::dial(subject)).collect();
    let mut browser = Peer::dial(subject);
    browser.stream.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert_eq!(browser.receive(), None);
    assert_eq!(Peer::greet(subject, "wrong", "first", frame::PROTOCOL).1, None);
    Peer::connect(subject).done(Call::Ping {});
}

fn one_daemon_is_served_at_a_time(subject: &mut Subject) {
    let mut first = Peer::connect(subject);
    let (mut second, welcome) = Peer::greet(subject, &subject.token, "second", frame::PROTOCOL);
    assert_eq!((welcome.unwrap().busy_with.as_deref(), second.receive()), (Some("first"), None));
    let (mut newer, welcome) = Peer::greet(subject, &subject.token, "first", frame::PROTOCOL + 1);
    assert_eq!((welcome.unwrap().protocol, newer.receive()), (frame::PROTOCOL, None));
    first.done(Call::Ping {});

    Peer::connect(subject).done(Call::Ping {});
    while first.receive().is_some() {}
}

fn widgets_are_read_and_tapped(subject: &mut Subject) {
    let mut peer = Peer::connect(subject);
    let name = peer.node(|node| node.id_name() == "name");
    assert!(name.flags.contains(Flags::EDITABLE | Flags::SHOWING_HINT) && name.hint == "Name");
    assert!(peer.node(|node| node.id_name() == "secret").is(Flags::PASSWORD));
    assert!(!peer.node(|node| node.text == "Disabled").is(Flags::ENABLED));
    assert!(
        peer.read().windows.iter().flat_map(|window| &window.nodes).all(|node| node.text != "Pay now"),
        "a sensitive view shows"
    );
    assert!(
        matches!(peer.call(Call::Read { skip_windows: true }), Outcome::Screen(tree) if tree.windows.is_empty() && tree.width == 1080)
    );

    peer.changes = 0;
    for label in ["Count", "Toggle", "Toast"] {
        let center = peer.node(|node| node.text == label).bounds.center();
        peer.done(tap(center));
    }
    peer.node(|node| node.text == "Count: 1");
    peer.node(|node| node.text == "Toggle" && node.is(Flags::CHECKED));
    wait_until("a toast and an event", || {
        peer.read().toasts.iter().any(|toast| toast.text == "Hello") && peer.changes > 0
    });
}

fn text_goes_only_into_the_expected_field(subject: &mut Subject) {
    let mut peer = Peer::connect(subject);
    let (other, short) = (peer.node(|node| node.id_name() == "name"), peer.focus("short"));
    peer.fails(set_text(&other, "x", false, TextRoute::Action), Failure::NotFocused);
    peer.done(set_text(&short, "abc", false, TextRoute::Action));
    peer.done(set_text(&short, "defgh", true, TextRoute::Action));
    peer.node(|node| node.text == "abcde");

    let secret = peer.focus("secret");
    peer.done(set_text(&secret, "one", false, TextRoute::Action));
    peer.fails(set_text(&secret, "two", true, TextRoute::Action), Failure::Unsupported);
    peer.done(set_text(&secret, "two", true, TextRoute::InputConnection));
    peer.node(|node| node.text == "••••••");
}

fn bad_calls_fail_by_kind(subject: &mut Subject) {
    let mut peer = Peer::connect(subject);
    peer.fails(tap(Point::new(-1, 5)), Failure::BadRequest);
    peer.fails(
        Call::Gesture { from: Point::new(5, 500), to: Point::new(5, 500), hold_ms: 61_000, move_ms: 0 },
        Failure::BadRequest,
    );
    peer.fails(
        Call::Launch { package: "no.such.app".into(), activity: String::new(), profile: None, fresh: false },
        Failure::NotFound,
    );
    peer.fails(Call::OpenLink { url: "no scheme".into(), package: String::new() }, Failure::BadRequest);
    peer.stream
        .write_all(&frame::encode(&json!({ "request": { "id": 2, "call": { "from_the_future": {} } } })).unwrap())
        .unwrap();
    assert!(matches!(peer.reply(), Outcome::Failed { code: Failure::Unsupported, .. }));
    peer.done(Call::SetClipboard { text: "copied".into() });
}

fn an_input_that_is_late_or_for_another_window_is_dropped(subject: &mut Subject) {
    let mut peer = Peer::connect(subject);
    let (at, tree) = (peer.node(|node| node.text == "Count").bounds.center(), peer.read());
    let count = peer.node(|node| node.text.starts_with("Count: ")).text;
    let good = Validity {
        short_side: Some(tree.width.min(tree.height)),
        until_ms: tree.uptime_ms + 600_000,
        rotation: Some(tree.rotation),
        focused_window: tree.focused_window(),
        touched_window: tree.window_at(at),
    };
    let other = |window: Option<i32>| Some(window.unwrap() + 1000);
    for (valid, expected) in [
        (Validity { until_ms: tree.uptime_ms, ..good }, Failure::Expired),
        (Validity { rotation: Some(tree.rotation + 1), ..good }, Failure::WindowChanged),
        (Validity { short_side: other(good.short_side), ..good }, Failure::WindowChanged),
        (Validity { focused_window: other(good.focused_window), ..good }, Failure::WindowChanged),
        (Validity { touched_window: other(good.touched_window), ..good }, Failure::WindowChanged),
    ] {
        let outcome = peer.call_while(valid, tap(at));
        assert!(matches!(outcome, Outcome::Failed { code, .. } if code == expected), "{valid:?}: {outcome:?}");
    }
    assert_eq!(peer.call_while(good, tap(at)), Outcome::Done {});
    let once_more = format!("Count: {}", count["Count: ".len()..].parse::<u32>().unwrap() + 1);
    peer.node(|node| node.text == once_more);
}

fn the_owner_is_heard_and_obeyed(subject: &mut Subject) {
    let mut peer = Peer::connect(subject);
    let mut press = |peer: &mut Peer, button: &str| {
        (subject.owner)(button);
        let event = peer.next_act();
        peer.done(Call::Ack { id: event.id });
        event.act
    };
    let card = Card { id: 7, agent: "a".into(), remaining_ms: 15_000, ..Card::default() };
    // A cold JVM on a busy machine takes longer over its first layout than the companion waits for one.
    let carded = Overlay { card: Some(card), ..Overlay::default() };
    wait_until("the card", || peer.call(Call::Show(carded.clone())) == Outcome::Done {});
    assert_eq!(press(&mut peer, "go"), OwnerAct::Go { card: 7 });

    let banner = Overlay { banner: Some(Banner { agent: "a".into(), ..Banner::default() }), ..Overlay::default() };
    let approval = Approval { id: 8, question: "?".into(), remaining_ms: 60_000, ..Approval::default() };
    peer.done(Call::Show(Overlay { approval: Some(approval), ..banner.clone() }));
    assert_eq!(press(&mut peer, "allow-task"), OwnerAct::Answer { approval: 8, answer: Answer::AllowForTask });
    peer.done(Call::Show(banner.clone()));
    assert_eq!(
        press(&mut peer, "talk héllo"),
        OwnerAct::Talk { text: "héllo".into(), question: None, background: false }
    );

    let place =
        wait_for("the banner", || Some(peer.read()).filter(|tree| !tree.owner_active)?.overlay.first().copied());
    peer.fails(tap(place.center()), Failure::OnOverlay);
    peer.done(Call::MoveBanner { avoid: vec![place] });
    assert!(peer.read().overlay.iter().all(|moved| !moved.overlaps(place)));

    (subject.owner)("pause");
    let pause = peer.next_act();
    let mut peer = Peer::connect(subject);
    assert_eq!(peer.call(Call::Sync {}), Outcome::Owner { paused: true, events: vec![pause.clone()] });
    peer.done(Call::Ack { id: pause.id });
    peer.fails(Call::Global { action: frame::GlobalAction::Back }, Failure::Paused);
    peer.fails(Call::OpenTestScreen {}, Failure::Paused);
    peer.done(Call::CloseTestScreen {});
    wait_until(
        "Resume",
        || matches!(peer.call(Call::DescribeResume {}), Outcome::Resume(button) if button.armed && !button.bounds.is_empty()),
    );
    let described = peer.call(Call::DescribePackages {});
    assert!(
        matches!(&described, Outcome::Packages { packages } if packages[0].package == frame::PACKAGE),
        "{described:?}"
    );
    (subject.owner)("resume");
    let resume = peer.next_act();
    peer.done(Call::Ack { id: resume.id });
    assert_eq!(
        (resume.act, peer.call(Call::Sync {})),
        (OwnerAct::Resume {}, Outcome::Owner { paused: false, events: vec![] })
    );
}

#[test]
fn simphone_holds_every_conversation() {
    let sim = Sim::start(&["--api", "37"]);
    sim.open("probe");
    sim.post("/owner/cancel", json!({ "package": "com.example.messages", "tag": "" }).to_string());
    let owner = Box::new(|line: &str| {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("used", _) => return sim.state()["notifications_used"].take(),
            ("reports", _) => return sim.state()["reports"].take(),
            ("talk", text) => sim.talk(text),
            ("listener", state) => sim.post("/owner/listener", json!({ "on": state == "on" }).to_string()),
            (verb @ ("notify" | "cancel" | "lock" | "unlock"), body) => sim.post(&format!("/owner/{verb}"), body),
            _ => sim.press(line),
        }
        Value::Null
    });
    run_all(&mut Subject {
        address: sim.companion.clone(),
        token: sim.state()["companion"]["token"].as_str().unwrap().into(),
        owner,
    });
}
