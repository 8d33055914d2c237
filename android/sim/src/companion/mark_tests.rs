use phoned_wire::Rect;
use phoned_wire::frame::Call;
use phoned_wire::owner::{Approval, Overlay};

use super::overlay_tests::{banner, card, showing};
use crate::paint::Picture;
use crate::phone::Phone;
use crate::phone::overlay::panels::Button;
use crate::testing::Rig;

const LOW: Rect = Rect::new(300, 2000, 800, 2150);

fn asking(id: u64, target: Rect) -> Overlay {
    Overlay { approval: Some(Approval { id, target: Some(target), ..Approval::default() }), ..banner() }
}

fn is_marked(rig: &Rig) -> bool {
    rig.0.scene().mark.is_some()
}

fn are_amber<const N: usize>(rig: &Rig, points: [(u32, u32); N]) -> [bool; N] {
    let picture = image::load_from_memory(&Picture::of(&rig.0.scene()).png().unwrap()).unwrap().into_rgb8();
    points.map(|(x, y)| picture.get_pixel(x, y).0 == [255, 196, 0])
}

#[tokio::test(start_paused = true)]
async fn a_target_is_outlined_and_a_pixel_gets_a_ring() {
    let (rig, mut daemon) = showing(36, asking(1, LOW)).await;
    assert_eq!(are_amber(&rig, [(550, 1991), (808, 2100), (550, 2075)]), [true, true, false]);
    daemon.call(Call::Show(asking(2, Rect::new(10, 2000, 11, 2001)))).await;
    assert_eq!(are_amber(&rig, [(82, 2000), (10, 1928), (10, 2000), (82, 1928)]), [true, true, false, false]);
}

#[tokio::test(start_paused = true)]
async fn readers_and_touches_do_not_meet_the_mark() {
    let (rig, mut daemon) = showing(36, asking(1, Rect::default())).await;
    let changes = || rig.0.phone().changes.windows;
    let (before, changes_before) = (daemon.read().await, changes());
    assert!(!is_marked(&rig));
    daemon.call(Call::Show(asking(1, LOW))).await;
    let after = daemon.read().await;
    assert!(is_marked(&rig));
    assert_eq!((after.overlay, after.windows, changes()), (before.overlay, before.windows, changes_before));

    daemon.call(Call::Show(asking(2, rig.find("Count").unwrap().bounds))).await;
    rig.tap("Count").await;
    assert_eq!(rig.state("count"), 1);
    daemon.call(Call::Show(banner())).await;
    assert!(!is_marked(&rig));
}

#[tokio::test(start_paused = true)]
async fn the_controls_clear_the_mark_only_where_the_apps_would() {
    let (rig, mut daemon) = showing(36, banner()).await;
    for (top, covered) in [(150, false), (1000, false), (1150, true), (1280, false), (2200, false)] {
        let target = Rect::new(300, top, 800, top + 160);
        daemon.call(Call::Show(asking(1, target))).await;
        assert_eq!(daemon.read().await.overlay.iter().any(|panel| panel.overlaps(target)), covered, "at {top}");
    }
    daemon.call(Call::MoveBanner { avoid: vec![Rect::new(0, 0, 9, 300)] }).await;
    daemon.call(Call::Show(asking(2, LOW))).await;
    assert!(rig.0.scene().tree.overlay.contains(&Rect::new(0, 96, 1080, 316)));
}

#[tokio::test(start_paused = true)]
async fn the_mark_hides_with_the_approval_and_goes_for_good_when_the_display_turns() {
    let (rig, mut daemon) = showing(36, Overlay { card: card(1).card, ..asking(1, LOW) }).await;
    assert!(!is_marked(&rig));
    daemon.call(Call::Show(asking(1, LOW))).await;
    for (button, marked) in [(Button::Talk, false), (Button::CloseTalk, true)] {
        rig.0.update(|phone| phone.press_as_owner(button)).unwrap();
        assert_eq!(is_marked(&rig), marked);
    }
    rig.0.update(Phone::lock);
    assert!(!is_marked(&rig));
    rig.0.update(Phone::unlock);
    assert!(is_marked(&rig));

    rig.0.update(Phone::rotate);
    rig.0.update(Phone::rotate);
    for (id, marked) in [(1, false), (2, true)] {
        daemon.call(Call::Show(asking(id, LOW))).await;
        assert_eq!(is_marked(&rig), marked);
    }
}
