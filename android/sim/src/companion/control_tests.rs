//! The calls `strokes` and `view_action`.

use phoned_wire::frame::{Call, Failure, Stroke, ViewAction, ViewAddress};
use phoned_wire::{NamedAction, Node, Point};
use serde_json::json;

use super::tests::{DONE, Daemon};
use crate::testing::Rig;

async fn open(page: &str) -> (Rig, Daemon) {
    let rig = Rig::on_page(36, "com.example.controls", page);
    let (daemon, _) = Daemon::connect(&rig, "a").await;
    (rig, daemon)
}

fn strokes(strokes: &[(&[i32], u32, u32)]) -> Call {
    let stroke = |(xs, start_ms, duration_ms): &(&[i32], u32, u32)| Stroke {
        points: xs.iter().map(|x| Point::new(*x, 1000)).collect(),
        start_ms: *start_ms,
        duration_ms: *duration_ms,
    };
    Call::Strokes { strokes: strokes.iter().map(stroke).collect() }
}

fn address(rig: &Rig, node: &Node, text: &str) -> ViewAddress {
    let window = rig.0.scene().tree.focused_window().unwrap();
    ViewAddress {
        window,
        bounds: node.bounds,
        class: node.class.clone(),
        id: node.id.clone(),
        texts: vec![text.into()],
    }
}

#[tokio::test(start_paused = true)]
async fn strokes_zoom_a_picture_only_as_android_would() {
    let (rig, mut daemon) = open("photo").await;
    assert_eq!(daemon.call(strokes(&[(&[500], 0, 40), (&[500], 60, 40)])).await, DONE);
    daemon.call(strokes(&[(&[500, 350], 0, 300), (&[580, 730], 0, 300)])).await;
    assert_eq!((rig.state("taps"), rig.state("zoom")), (json!(2), json!(1.0)));
    daemon.call(strokes(&[(&[500], 0, 40), (&[500], 140, 40)])).await;
    assert_eq!(rig.state("zoom"), 2.0);
    daemon.call(strokes(&[(&[300, 40], 0, 300), (&[780, 1040], 0, 300)])).await;
    assert!(rig.state("zoom").as_f64().unwrap() > 3.5);
    for bad in [strokes(&[]), strokes(&[(&[], 0, 40)]), strokes(&[(&[5], 0, 0)]), strokes(&[(&[5, 2000, 5], 0, 40)])] {
        assert_eq!(daemon.failure(bad).await, Some(Failure::BadRequest));
    }
}

#[tokio::test(start_paused = true)]
async fn an_action_misses_the_row_that_took_another_s_place() {
    let (rig, mut daemon) = open("inbox").await;
    let row =
        rig.0.scene().active_window().unwrap().nodes.iter().find(|node| node.id_name() == "mail").unwrap().clone();
    let act = |action| Call::ViewAction { view: address(&rig, &row, "Invoice"), action: ViewAction::Named(action) };
    let renamed = NamedAction { name: "Archive".into(), ..row.actions[1].clone() };
    assert_eq!(daemon.failure(act(renamed)).await, Some(Failure::NotFound));
    assert_eq!(daemon.call(act(row.actions[0].clone())).await, DONE);
    assert_eq!(daemon.failure(act(row.actions[0].clone())).await, Some(Failure::NotFound));
    assert_eq!(rig.state("archived"), json!(["Invoice from Ada"]));
}

#[tokio::test(start_paused = true)]
async fn a_range_is_set_where_it_is_offered_and_not_during_a_pause() {
    let (rig, mut daemon) = open("sliders").await;
    let set = |label, value| Call::ViewAction {
        view: address(&rig, &rig.find(label).unwrap(), label),
        action: ViewAction::SetRange { value },
    };
    assert_eq!(daemon.call(set("Volume", 7.9)).await, DONE);
    assert_eq!(daemon.failure(set("Brightness", 9.0)).await, Some(Failure::NotFound));
    daemon.call(Call::SetPaused { paused: true }).await;
    assert_eq!(daemon.failure(set("Volume", 1.0)).await, Some(Failure::Paused));
    assert_eq!(rig.state("volume"), 7);
}
