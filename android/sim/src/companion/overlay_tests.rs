use std::time::Duration;

use phoned_wire::frame::{Call, Failure, FromCompanion, GlobalAction, Outcome};
use phoned_wire::owner::{Answer, Approval, Banner, Card, Overlay, OwnerAct, OwnerEvent};
use phoned_wire::{Point, Rect};
use serde_json::json;

use super::tests::{ALWAYS, DONE, Daemon, press};
use crate::gesture::Stroke;
use crate::phone::log::Via;
use crate::phone::overlay::panels::Button;
use crate::phone::{MAIN_DISPLAY, Phone};
use crate::testing::Rig;

const HOME: Call = Call::Global { action: GlobalAction::Home };

pub fn banner() -> Overlay {
    let banner = Banner { agent: "Secret agent".into(), note: "Secret note".into(), ..Banner::default() };
    Overlay { banner: Some(banner), ..Overlay::default() }
}

pub fn card(id: u64) -> Overlay {
    let grants = vec!["send Secret messages".into()];
    let card = Card { id, agent: "Secret agent".into(), remaining_ms: 15_000, grants, ..Card::default() };
    Overlay { card: Some(card), ..Overlay::default() }
}

fn approval(id: u64) -> Overlay {
    let (question, facts) = ("Secret?".into(), vec!["Secret".into()]);
    let approval = Approval { id, question, facts, remaining_ms: u64::MAX, offers_always: true, ..Approval::default() };
    Overlay { approval: Some(approval), ..banner() }
}

pub async fn showing(api: u32, overlay: Overlay) -> (Rig, Daemon) {
    let rig = Rig::showing(api, "Probe").await;
    let (mut daemon, _) = Daemon::connect(&rig, "a").await;
    assert_eq!(daemon.call(Call::Show(overlay)).await, DONE);
    (rig, daemon)
}

fn place_of(rig: &Rig, wanted: Button) -> Point {
    rig.0.scene().buttons().find(|(button, _)| *button == wanted).unwrap().1.center()
}

async fn touch(rig: &Rig, button: Button, via: Via) {
    rig.0.stroke(MAIN_DISPLAY, Stroke::tap(place_of(rig, button)), via).await;
}

fn words(rig: &Rig) -> String {
    rig.0.scene().panels.iter().flat_map(|panel| &panel.lines).map(|(text, _)| format!("{text}\n")).collect()
}

async fn sync(daemon: &mut Daemon) -> (bool, Vec<OwnerEvent>) {
    let Outcome::Owner { paused, events } = daemon.call(Call::Sync {}).await else { panic!("expected the outbox") };
    (paused, events)
}

async fn acts(daemon: &mut Daemon) -> Vec<OwnerAct> {
    sync(daemon).await.1.into_iter().map(|event| event.act).collect()
}

#[tokio::test(start_paused = true)]
async fn a_card_wakes_the_screen_once_and_counts_down_in_silence() {
    let (rig, mut daemon) = showing(36, Overlay::default()).await;
    rig.0.update(Phone::sleep);
    for id in [1, 1, 2] {
        daemon.call(Call::Show(card(id))).await;
    }
    let before = {
        let phone = rig.0.phone();
        assert_eq!((phone.screen_on, phone.controls.cards_shown, phone.controls.vibrations), (true, 2, 2));
        phone.changes.windows
    };
    assert!(words(&rig).contains("Starting in 15 s"));
    rig.0.until(|phone| phone.screen.scene.panels[0].lines.iter().any(|(text, _)| text == "Starting in 12 s")).await;
    assert_eq!(rig.0.phone().changes.windows, before);
}

#[tokio::test(start_paused = true)]
async fn injected_touches_can_refuse_but_never_allow() {
    let (rig, mut daemon) = showing(36, card(4)).await;
    for button in [Button::Go, Button::Busy] {
        touch(&rig, button, Via::Adb).await;
    }
    touch(&rig, Button::Go, Via::Finger).await;
    daemon.call(Call::Show(approval(9))).await;
    use Button::{AllowAlways, AllowForTask, AllowOnce, Deny, Pause, Resume, Stop, Talk};
    for button in [AllowOnce, AllowForTask, AllowAlways, Deny, Talk, Pause, Resume, Stop] {
        touch(&rig, button, Via::Adb).await;
    }
    let deny = OwnerAct::Answer { approval: 9, answer: Answer::Deny };
    let expected = [OwnerAct::Busy {}, OwnerAct::Go { card: 4 }, deny, OwnerAct::Pause {}, OwnerAct::Stop {}];
    assert_eq!(acts(&mut daemon).await, expected);
    assert!(sync(&mut daemon).await.0 && !daemon.read().await.owner_active);
    assert!(rig.0.phone().app().focus.is_none(), "the field under the banner got no touch");
}

#[tokio::test(start_paused = true)]
async fn always_is_answered_only_when_it_is_offered() {
    let (rig, mut daemon) = showing(36, Overlay { approval: Some(Approval::default()), ..banner() }).await;
    assert!(rig.0.update(|phone| phone.press_as_owner(Button::AllowAlways)).is_err());
    daemon.call(Call::Show(approval(9))).await;
    touch(&rig, Button::AllowAlways, Via::Finger).await;
    assert_eq!(acts(&mut daemon).await, [OwnerAct::Answer { approval: 9, answer: Answer::AllowAlways }]);
}

#[tokio::test(start_paused = true)]
async fn pause_ends_a_gesture_and_is_pushed() {
    let (rig, mut daemon) = showing(37, banner()).await;
    daemon.request(7, press(rig.centre("Count"), 300), ALWAYS).await;
    rig.0.until(|phone| phone.touch_landed().is_some()).await;
    rig.0.update(|phone| phone.press_as_owner(Button::Pause)).unwrap();
    assert!(matches!(daemon.receive().await, Some(FromCompanion::Owner(OwnerEvent { act: OwnerAct::Pause {}, .. }))));
    assert!(matches!(daemon.reply().await, (7, Outcome::Failed { code: Failure::Cancelled, .. })));
    assert_eq!(rig.state("count"), 0);
    for call in [HOME, Call::Wake {}, Call::SetClipboard { text: "a".into() }] {
        assert_eq!(daemon.failure(call).await, Some(Failure::Paused));
    }
    touch(&rig, Button::Resume, Via::Finger).await;
    assert_eq!(daemon.call(HOME).await, DONE);
}

#[tokio::test(start_paused = true)]
async fn an_event_is_written_before_any_later_reply() {
    let (rig, mut daemon) = showing(36, banner()).await;
    for call in [Call::Ping {}, Call::Read { skip_windows: true }, Call::Read { skip_windows: false }] {
        rig.0.update(|phone| phone.talk(Button::Talk, "Not that one")).unwrap();
        daemon.request(7, call, ALWAYS).await;
        assert!(matches!(daemon.receive().await, Some(FromCompanion::Owner(_))));
        assert_eq!(daemon.reply().await.0, 7);
    }
}

#[tokio::test(start_paused = true)]
async fn pause_and_the_outbox_outlive_a_dump_but_not_an_uninstall() {
    let (rig, _daemon) = showing(36, banner()).await;
    rig.0.update(|phone| phone.talk(Button::Talk, "Hello").and(phone.press_as_owner(Button::Pause))).unwrap();
    rig.run("uiautomator dump").await;
    assert_eq!(Vec::from_iter(rig.0.scene().buttons().map(|(button, _)| button)), [Button::Resume]);

    let (mut daemon, _) = Daemon::connect(&rig, "a").await;
    let (paused, events) = sync(&mut daemon).await;
    assert_eq!(
        (paused, &events[0].act),
        (true, &OwnerAct::Talk { text: "Hello".into(), question: None, background: false })
    );
    daemon.call(Call::Ack { id: events[0].id.clone() }).await;
    assert_eq!(acts(&mut daemon).await, [OwnerAct::Pause {}]);

    rig.0.update(|phone| {
        phone.uninstall_companion();
        phone.install_companion();
        phone.enable_companion();
    });
    assert_eq!(sync(&mut Daemon::connect(&rig, "a").await.0).await, (false, vec![]));
}

#[tokio::test(start_paused = true)]
async fn the_banner_blocks_gestures_until_it_moves() {
    let (rig, mut daemon) = showing(36, banner()).await;
    let name = rig.find("Name").unwrap().bounds;
    let across = Call::Gesture { from: Point::new(9, 9), to: Point::new(900, 900), hold_ms: 0, move_ms: 1 };
    assert_eq!(daemon.failure(across).await, Some(Failure::OnOverlay));
    assert_eq!(daemon.failure(press(name.center(), 0)).await, Some(Failure::OnOverlay));
    let avoid = |area| Call::MoveBanner { avoid: vec![area] };
    assert_eq!(daemon.failure(avoid(Rect::new(0, 0, 9, 2400))).await, Some(Failure::Rejected));

    rig.0.update(|phone| phone.rest_finger(true)).unwrap();
    assert_eq!(daemon.receive().await, Some(FromCompanion::Changed { background: false }));
    for call in [avoid(name), HOME] {
        assert_eq!(daemon.failure(call).await, Some(Failure::OwnerActive));
    }
    rig.0.update(|phone| phone.rest_finger(false)).unwrap();
    assert_eq!((daemon.call(avoid(name)).await, daemon.call(press(name.center(), 0)).await), (DONE, DONE));
    let Outcome::Screen(tree) = daemon.call(Call::Read { skip_windows: true }).await else {
        panic!("expected a screen")
    };
    assert_eq!((tree.overlay, tree.windows), (vec![Rect::new(0, 2180, 1080, 2400)], vec![]));

    drop(daemon);
    rig.0.until(|phone| phone.screen.scene.panels.is_empty()).await;
}

#[tokio::test(start_paused = true)]
async fn talk_takes_injected_text_but_only_a_finger_sends_it() {
    let (rig, mut daemon) = showing(36, banner()).await;
    rig.tap("Secret").await;
    touch(&rig, Button::Talk, Via::Finger).await;
    rig.run("input text hi; input keyevent A ENTER").await;
    touch(&rig, Button::SendTalk, Via::Adb).await;
    assert_eq!((rig.state("secret"), acts(&mut daemon).await), (json!(""), vec![]));
    assert_eq!(daemon.failure(HOME).await, Some(Failure::OwnerActive));
    touch(&rig, Button::SendTalk, Via::Finger).await;
    assert_eq!(acts(&mut daemon).await, [OwnerAct::Talk { text: "hia".into(), question: None, background: false }]);

    let sent = rig.0.update(|phone| (0..2000).take_while(|_| phone.talk(Button::Talk, "More").is_ok()).count());
    assert_eq!((sent, words(&rig).contains("Not sent")), (199, true));
}

#[tokio::test(start_paused = true)]
async fn stop_refuses_input_until_the_daemon_has_heard() {
    let (rig, mut daemon) = showing(36, banner()).await;
    for by_ack in [true, false] {
        touch(&rig, Button::Stop, Via::Finger).await;
        daemon.call(Call::Show(banner())).await;
        assert_eq!(daemon.failure(HOME).await, Some(Failure::OwnerActive));
        let id = sync(&mut daemon).await.1.remove(0).id;
        daemon.call(if by_ack { Call::Ack { id } } else { Call::Show(Overlay::default()) }).await;
        assert_eq!(daemon.call(HOME).await, DONE);
    }
}

#[tokio::test(start_paused = true)]
async fn the_lock_screen_hides_private_text_and_wake_passes_only_a_swipe_lock() {
    let (rig, mut daemon) = showing(36, Overlay { card: card(1).card, ..approval(2) }).await;
    assert!(words(&rig).contains("Secret"));
    rig.fault(json!({"secure_lock": true}));
    rig.0.update(Phone::sleep);
    daemon.call(Call::Wake {}).await;
    let tree = daemon.read().await;
    assert!(tree.locked && tree.secure_lock && !tree.screen_off && !words(&rig).contains("Secret"));
    let offered: Vec<_> = rig.0.scene().buttons().map(|(button, _)| button).collect();
    assert_eq!(offered, [Button::Deny, Button::Busy, Button::Pause, Button::Stop]);

    rig.fault(json!({"secure_lock": false}));
    daemon.call(Call::Wake {}).await;
    assert!(!daemon.read().await.locked);
}

#[tokio::test(start_paused = true)]
async fn the_banner_keeps_the_screen_on() {
    let (rig, mut daemon) = showing(36, banner()).await;
    rig.fault(json!({"screen_timeout_ms": 1000}));
    tokio::time::advance(Duration::from_secs(5)).await;
    rig.0.update(Phone::advance);
    daemon.call(Call::Show(Overlay::default())).await;
    assert!(!daemon.read().await.screen_off);
    rig.0.until(|phone| !phone.screen_on).await;
}

#[tokio::test(start_paused = true)]
async fn an_approval_alone_is_answered_while_the_app_keeps_its_keyboard() {
    let (rig, mut daemon) = showing(36, Overlay::default()).await;
    let scene = rig.0.scene();
    let mut nodes = scene.active_window().unwrap().nodes.iter();
    let field = nodes.find(|node| node.is(phoned_wire::Flags::EDITABLE)).unwrap();
    rig.0.stroke(MAIN_DISPLAY, Stroke::tap(field.bounds.center()), Via::Finger).await;
    let typing = || {
        let scene = rig.0.scene();
        (scene.tree.focused_window(), scene.focused_field().is_some(), scene.tree.keyboard().is_some())
    };
    let before = (scene.tree.focused_window(), true, true);
    rig.fault(json!({"screen_timeout_ms": 1500}));

    let approval = Some(Approval { id: 3, remaining_ms: 9000, is_for_once: true, ..Approval::default() });
    daemon.call(Call::Show(Overlay { approval, ..Overlay::default() })).await;
    assert_eq!(Vec::from_iter(rig.0.scene().buttons().map(|(button, _)| button)), [Button::Deny, Button::AllowOnce]);
    rig.0.until(|phone| phone.screen.scene.panels[0].lines.iter().any(|(text, _)| text == "Refused in 5 s")).await;
    assert_eq!(typing(), before);
    touch(&rig, Button::AllowOnce, Via::Finger).await;
    assert_eq!(acts(&mut daemon).await, [OwnerAct::Answer { approval: 3, answer: Answer::AllowOnce }]);
    assert_eq!(typing(), before);
}
