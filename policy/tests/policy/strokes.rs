use phoned_policy::{Act, Rule};
use phoned_wire::Point;

use crate::screen::{Screen, check, name};

fn points(pairs: &[(i32, i32)]) -> Vec<Point> {
    pairs.iter().map(|(x, y)| Point::new(*x, *y)).collect()
}

#[test]
fn a_path_is_each_swipe_and_tap_that_it_could_be() {
    let screen = Screen::new(
        "TextView 'Notes'
         Button 'Log out' 0,300,400,400
         Button 'Delete' 600,300,1000,400
         View 'Slide to pay' 0,1500,1000,1600",
    );
    let cases = [
        ("none", &[(100, 800), (900, 800), (900, 1200)][..]),
        ("none", &[(200, 350), (200, 800), (900, 800)]),
        ("account", &[(200, 350), (200, 900), (210, 350)]),
        ("delete", &[(100, 800), (800, 800), (800, 350)]),
        ("pay", &[(100, 1550), (100, 900), (900, 1550)]),
        ("pay", &[(100, 900), (100, 1550), (900, 1550)]),
    ];
    check(cases, |path| name(screen.judge(Act::Path(&points(path))).rule));
    let both = points(&[(200, 350), (210, 360), (100, 1550), (900, 1550)]);
    assert!(screen.judge(Act::Path(&both)).forbidden.is_some(), "one approval would be for two controls");
}

#[test]
fn either_finger_of_a_pinch_may_press_a_button() {
    let screen = Screen::new("TextView 'Photo'\nButton 'Delete' 0,1000,1000,1400");
    let finger = |from, to| [Point::new(500, from), Point::new(500, to)];
    let (clear, on_it) = (finger(800, 600), finger(1100, 1300));
    let rules = [[clear, clear], [clear, on_it], [on_it, clear]].map(|fingers| screen.judge(Act::Pinch(fingers)).rule);
    assert_eq!(rules, [None, Some(Rule::Delete), Some(Rule::Delete)]);
}

#[test]
fn setting_a_slider_needs_what_sliding_it_would() {
    let cases = [
        ("none", "TextView 'Sound'\nSeekBar @ ~'Volume'"),
        ("pay", "TextView 'Shop'\nSeekBar @ ~'Slide to pay'"),
        ("pay", "TextView 'Shop'\nSeekBar @ 0,500,1000,600\nTextView 'Slide to pay' 300,520,700,580"),
        ("pay", "TextView 'Checkout'\nTextView 'Order total: $12.99'\nTextView 'Visa •••• 4242'\nSeekBar @"),
    ];
    check(cases, |views| {
        let screen = Screen::new(views);
        name(screen.judge(Act::SetRange(screen.marked())).rule)
    });
}
