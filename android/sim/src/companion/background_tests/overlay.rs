use phoned_wire::Rect;
use phoned_wire::owner::{Approval, Background, Banner, Overlay, OwnerAct};

use super::*;
use crate::phone::overlay::panels::Button;

fn marked() -> Overlay {
    let banner = Banner { agent: "scout".into(), question: Some(4), ..Banner::default() };
    Overlay { background: Some(Background { display: 2, banner }), ..Overlay::default() }
}

async fn watched() -> Stage {
    let mut stage = Stage::working_in(PROBE).await;
    stage.service.call(Call::Show(marked())).await;
    stage
}

fn reach(stage: &Stage, button: Button) {
    stage.rig.0.update(|phone| phone.reach_as_owner(button)).unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_finger_opens_the_live_view_and_keeps_its_field() {
    let stage = watched().await;
    let mark = stage.rig.0.scene().tree.overlay[0].center();
    for (via, panels) in [(Via::Adb, 1), (Via::Finger, 2)] {
        stage.rig.0.stroke(MAIN_DISPLAY, Stroke::tap(mark), via).await;
        assert_eq!(stage.rig.0.scene().panels.len(), panels);
    }
    let scene = stage.rig.0.scene();
    assert_eq!(scene.panels[1].inset.as_ref().unwrap().scene.tree.display_id, 2);
    let in_use = [scene.focused_field().unwrap().bounds, scene.tree.keyboard().unwrap().bounds];
    assert!(scene.tree.overlay.iter().all(|panel| !in_use.iter().any(|area| area.overlaps(*panel))));
    stage.owner_types("lo");
    assert_eq!(stage.rig.state("draft"), "Hello");
}

#[tokio::test(start_paused = true)]
async fn talk_and_bring_name_the_background() {
    let stage = watched().await;
    stage.rig.0.update(|phone| phone.talk(Button::TalkToBackground, "Hi")).unwrap();
    reach(&stage, Button::Bring);
    let acts = Vec::from_iter(stage.rig.0.phone().controls.outbox.iter().map(|(_, event)| event.act.clone()));
    let talk = OwnerAct::Talk { text: "Hi".into(), question: Some(4), background: true };
    assert_eq!(acts, [talk, OwnerAct::BringToScreen { display: 2 }]);
}

#[tokio::test(start_paused = true)]
async fn pause_stop_and_talk_hold_its_inputs() {
    for (button, failure) in [
        (Button::Pause, Failure::Paused),
        (Button::Stop, Failure::OwnerActive),
        (Button::TalkToBackground, Failure::OwnerActive),
    ] {
        let mut stage = watched().await;
        reach(&stage, button);
        stage.service.call(Call::Show(marked())).await;
        assert_eq!(code(stage.call(Call::Check { at: None }).await), Some(failure));
        assert_eq!(code(stage.call(stage.press("Count", 0)).await), Some(failure));
    }
}

#[tokio::test(start_paused = true)]
async fn pause_cuts_a_gesture_there_short() {
    let mut stage = watched().await;
    let held = ToCompanion::Request { id: 7, call: stage.press("Count", 5000), valid: Some(stage.valid()), display: 2 };
    stage.service.send(held).await;
    let is_touched = |phone: &mut crate::phone::Phone| phone.on_background(|phone| phone.touch_landed()).flatten();
    while is_touched(&mut stage.rig.0.phone()).is_none() {
        tokio::task::yield_now().await;
    }
    reach(&stage, Button::Pause);
    assert_eq!(code(stage.service.reply().await.1), Some(Failure::Cancelled));
    assert!(stage.find("Count: 0").is_some());
}

#[tokio::test(start_paused = true)]
async fn an_approval_pictures_its_target_and_marks_nothing() {
    let mut stage = watched().await;
    let target = Some(Rect::new(100, 100, 400, 300));
    let approval = Some(Approval { id: 1, target, display: 2, ..Approval::default() });
    stage.service.call(Call::Show(Overlay { approval, ..marked() })).await;
    let scene = stage.rig.0.scene();
    assert_eq!((scene.mark, scene.panels[0].inset.as_ref().unwrap().target), (None, target));
    let allow = |id| stage.rig.0.update(|phone| phone.answer_as_owner(Button::AllowOnce, id)).is_ok();
    assert_eq!([allow(Some(7)), allow(Some(1))], [false, true]);
}
