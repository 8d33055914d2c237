//! Whether an action changed a screen that its app draws itself, and screenshots of a part of one.

use phoned_wire::Rect;

use super::*;

const CANVAS: &str = "200,900";

async fn game() -> Rig {
    Rig::new(&[], &[Rule::Blind]).await
}

fn draw_a_dot(state: &mut FakeState) {
    let left = state.landed.len() as i32 * 40;
    state.camera.painted.push(Rect::new(left, 900, left + 2, 902));
}

/// `Err` with the reason, if the daemon cannot tell.
async fn changes(rig: &Rig, target: &str) -> Result<bool, String> {
    let ActionResult { changed, change_unknown, .. } = rig.result_of_tap(target).await;
    assert!(!changed || change_unknown.is_empty());
    if change_unknown.is_empty() { Ok(changed) } else { Err(change_unknown) }
}

#[tokio::test(start_paused = true)]
async fn pixels_tell_of_a_change_on_an_empty_tree_and_on_a_canvas_below_controls() {
    for rows in [&[][..], &["Paint", "[Undo]"]] {
        let rig = Rig::new(rows, &[Rule::Blind]).await;
        for draws in [true, false, true, true] {
            rig.phone.state().after_next = draws.then_some(draw_a_dot);
            assert_eq!(changes(&rig, CANVAS).await, Ok(draws), "{rows:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_tap_on_a_control_or_a_text_takes_no_picture() {
    let rig = Rig::new(&["Paint", "[Undo]"], &[]).await;
    for target in ["Undo", "200,300", "200,100"] {
        assert_eq!(changes(&rig, target).await, Ok(false));
    }
    assert_eq!(rig.phone.state().camera.taken, 0);
}

#[tokio::test(start_paused = true)]
async fn the_banner_is_no_change() {
    let rig = game().await;
    rig.phone.state().overlay_bounds = vec![Rect::new(0, 200, 400, 300)];
    rig.phone.state().after_next = Some(|state| {
        state.overlay_bounds[0].bottom = 400;
        state.camera.painted.push(state.overlay_bounds[0]);
    });
    assert_eq!((changes(&rig, CANVAS).await, rig.phone.state().camera.taken), (Ok(false), 2));
}

#[tokio::test(start_paused = true)]
async fn a_black_window_and_a_failed_or_stuck_screenshot_are_not_taken_for_no_change() {
    type Fault = fn(&mut FakeState);
    let cases: [(Fault, &str); 4] = [
        (|state| state.camera.is_black = true, "black"),
        (|state| state.camera.fails = true, "no screenshot"),
        (|state| state.after_next = Some(|state| state.camera.fails = true), "no screenshot"),
        (|state| state.camera.delay = 60 * SECOND, "no screenshot"),
    ];
    for (fault, why) in cases {
        let rig = game().await;
        fault(&mut rig.phone.state());
        assert!(changes(&rig, CANVAS).await.is_err_and(|said| said.contains(why)), "{why}");
        assert_eq!(rig.landed().len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn pixels_that_change_anyway_are_not_the_taps_doing() {
    let sprite: fn(&mut FakeState, i32) = |state, step| {
        state.camera.painted = vec![Rect::new(step * 7 % 380, 500, step * 7 % 380 + 20, 520)];
    };
    let clock: fn(&mut FakeState, i32) = |state, step| {
        state.camera.painted.retain(|area| area.top != 200);
        state.camera.painted.push(Rect::new(0, 200, 1 + step % 20, 210));
    };
    for (period, change) in [(50, sprite), (250, clock), (900, clock)] {
        let rig = game().await;
        rig.animate(period, 10_000, change);
        sleep(SECOND / 2).await;
        assert!(changes(&rig, CANVAS).await.is_err_and(|why| why.contains("changing anyway")), "{period}");
    }
    let rig = game().await;
    rig.animate(250, 10_000, clock);
    rig.phone.state().after_next = Some(draw_a_dot);
    assert_eq!(changes(&rig, CANVAS).await, Ok(true));
}

#[tokio::test(start_paused = true)]
async fn a_tap_is_judged_on_a_read_that_follows_the_slow_picture() {
    let rig = game().await;
    rig.phone.state().camera.delay = 2500 * SECOND / 1000;
    rig.phone.state().after_next = Some(draw_a_dot);
    assert_eq!(changes(&rig, CANVAS).await, Ok(true));

    rig.animate(1000, 1, |state, _| state.rows = ["", "", "", "", "[Next]"].map(String::from).into());
    assert_eq!((failure(rig.tap(CANVAS).await), rig.landed().len()), (Some((Reason::ScreenChanged, false)), 1));
}

#[tokio::test(start_paused = true)]
async fn the_screen_that_comes_back_is_read_after_the_pictures() {
    let rig = game().await;
    rig.phone.state().after_next = Some(draw_a_dot);
    rig.react(1200, 1, |state, _| state.rows = vec!["Game over".into()]);
    assert!(rig.result_of_tap(CANVAS).await.screen.unwrap().text.contains("Game over"));
}

#[tokio::test(start_paused = true)]
async fn what_is_drawn_while_the_owner_is_asked_is_not_the_taps_doing() {
    let rig = Rig::new(&[], &[]).await;
    let (change, ()) =
        tokio::join!(changes(&rig, CANVAS), rig.answer(Answer::AllowOnce, || draw_a_dot(&mut rig.phone.state())));
    assert_eq!((change, rig.landed().len()), (Ok(false), 1));
}
