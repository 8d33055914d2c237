//! When an action returns, on screens that go on changing.

use phoned_wire::Rect;
use tokio::time::Instant;

use super::*;
use crate::privacy::GRACE;

const FOR_GOOD: i32 = 10_000;

fn travel(state: &mut FakeState, step: i32) {
    state.rows[2] = format!("[Travelled {step} m]");
    state.places.insert(3, Rect::new(step % 30 * 10, 600, step % 30 * 10 + 60, 660));
}

async fn map() -> Rig {
    Rig::new(&["Map", "[Zoom]", "[Travelled 0 m]", "[Your location]", "Level 1"], &[]).await
}

/// A map that has been read twice while it moved.
async fn moving_map() -> Rig {
    let rig = map().await;
    rig.animate(100, FOR_GOOD, travel);
    for _ in 0..2 {
        sleep(SECOND).await;
        rig.read().await;
    }
    rig
}

/// With how long it took on the paused clock.
async fn tap(rig: &Rig, target: &str) -> (ActionResult, Screen, Duration) {
    let began = Instant::now();
    let result = rig.result_of_tap(target).await;
    (result.clone(), result.screen.unwrap(), began.elapsed())
}

#[tokio::test(start_paused = true)]
async fn a_tap_that_changes_nothing_on_a_moving_map_takes_only_the_grace() {
    let rig = moving_map().await;
    for _ in 0..8 {
        let (result, screen, took) = tap(&rig, "Zoom").await;
        assert_eq!((took, result.changed, screen.unsettled), (GRACE, false, true));
        assert!(result.change_unknown.contains("changing anyway"), "{result:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_reaction_on_a_moving_map_ends_the_wait_whether_it_is_quick_or_slow() {
    for delay in [20, 450] {
        let rig = moving_map().await;
        sleep(SECOND).await;
        rig.react(delay, 1, |state, _| state.rows[4] = "Level 2".into());
        let (result, screen, took) = tap(&rig, "Zoom").await;
        assert!(result.changed && result.change_unknown.is_empty() && screen.text.contains("Level 2"));
        assert!(took < Duration::from_millis(delay + 200), "{took:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn motion_that_the_tap_starts_is_a_change_and_is_not_waited_out() {
    let rig = map().await;
    rig.react(100, FOR_GOOD, travel);
    let (result, screen, took) = tap(&rig, "Zoom").await;
    assert!(result.changed && screen.unsettled && took < SECOND, "{took:?}");
}

#[tokio::test(start_paused = true)]
async fn a_slow_app_with_a_clock_gets_its_grace() {
    let rig = Rig::new(&["Clock", "[Go]", "0:00", "Ready"], &[]).await;
    rig.animate(1000, FOR_GOOD, |state, step| state.rows[2] = format!("0:{step:02}"));
    sleep(SECOND).await;
    rig.read().await;
    sleep(Duration::from_millis(2900)).await;
    rig.react(500, 1, |state, _| state.rows[3] = "Gone".into());
    let (result, screen, _) = tap(&rig, "Go").await;
    assert!(result.changed && screen.text.contains("Gone") && !screen.unsettled, "{}", screen.text);

    sleep(Duration::from_millis(1300)).await;
    let (result, ..) = tap(&rig, "Go").await;
    assert!(!result.changed && !result.change_unknown.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_counter_that_only_taps_change_is_never_taken_for_a_clock() {
    let rig = Rig::new(&["Basket", "[More]", "Count: 0"], &[]).await;
    for _ in 0..8 {
        rig.react(60, 3, |state, step| state.rows[2] = format!("Count: {}.{step}", state.landed.len()));
        let (result, screen, took) = tap(&rig, "More").await;
        assert!(result.changed && screen.text.contains(".3") && !screen.unsettled && took < GRACE);
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_that_loads_streams_slides_or_flings_is_waited_for_beside_a_map() {
    fn shift(state: &mut FakeState, rows: &[usize], height: i32, step: i32) {
        let top = |row: usize| row as i32 * 200 + 50 - step * 3;
        state.places.extend(rows.iter().map(|row| (*row, Rect::new(0, top(*row), 400, top(*row) + height))));
    }
    type Frame = fn(&mut FakeState, i32);
    let cases: [(&str, bool, Frame); 5] = [
        ("loads", false, |state, step| {
            state.rows.push(format!("Row {step}"));
            state.places.insert(4 + step as usize, Rect::new(0, 1000 + step * 10, 400, 1010 + step * 10));
        }),
        ("streams", false, |state, _| state.rows[4].push_str(" and")),
        ("slides one large view", false, |state, step| shift(state, &[4], 200, step)),
        ("slides small views", false, |state, step| shift(state, &[0, 1, 4], 20, step)),
        ("flings", true, |state, step| {
            [0, 1, 4].into_iter().for_each(|row| shift(state, &[row], 20, step * (row as i32 + 1)))
        }),
    ];
    for (what, is_list, change) in cases {
        let rig = moving_map().await;
        rig.phone.state().is_list = is_list;
        rig.react(80, 15, change);
        let (result, _, took) = tap(&rig, "Zoom").await;
        assert!(result.changed && (1200..2000).contains(&took.as_millis()), "a page that {what}: {took:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_control_that_moves_for_good_is_still_not_tapped() {
    let rig = moving_map().await;
    tap(&rig, "Zoom").await;
    assert_eq!(failure(rig.tap("Your location").await), Some((Reason::TargetMoving, false)));
    assert_eq!(rig.landed(), ["tap Zoom"]);
}
