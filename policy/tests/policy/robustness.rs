//! No tree, act or rule file causes a panic.

use phoned_policy::{Act, NodeId, Outline, Rule, Rules, Sight};
use phoned_wire::{Flags, Node, Point, Tree, Window, WindowKind};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::screen::RULES;

fn text() -> impl Strategy<Value = String> {
    let words = vec![
        "",
        "Send",
        "OK",
        "Cancel",
        "Total",
        "$1 000",
        "To",
        "Message",
        "Slide to pay",
        "phoned",
        "?",
        "\n",
        "支付",
        "4:59",
    ];
    let piece = prop_oneof![4 => select(words).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..3).prop_map(|pieces| pieces.concat())
}

fn coordinate() -> impl Strategy<Value = i32> {
    prop_oneof![8 => -10..200, 1 => select(vec![i32::MIN, i32::MAX])]
}

fn node() -> impl Strategy<Value = Node> {
    let class = select(vec!["", "Button", "EditText", "ListView", "WebView"]);
    let id = select(vec!["", "android:id/button1", "send", "bubble"]);
    (0..5_u16, class, id, text(), text(), any::<u32>(), prop::array::uniform4(coordinate())).prop_map(
        |(depth, class, id, text, description, flags, bounds)| Node {
            depth,
            class: class.into(),
            id: id.into(),
            text,
            description,
            flags: Flags::from_bits_truncate(flags & flags >> 16),
            bounds: bounds.into(),
            ..Node::default()
        },
    )
}

fn window() -> impl Strategy<Value = Window> {
    let kind = select(vec![WindowKind::Application, WindowKind::Application, WindowKind::Keyboard]);
    (kind, select(vec!["", "com.android.settings"]), prop::collection::vec(node(), 0..16)).prop_map(
        |(kind, package, nodes)| Window {
            kind,
            package: package.into(),
            bounds: [0, 0, 200, 200].into(),
            nodes,
            ..Window::default()
        },
    )
}

fn acts(from: Point, to: Point, field: NodeId) -> [Act<'static>; 7] {
    let (typed, focused) = (Act::Type { field: Some(field) }, Act::Type { field: None });
    [Act::Tap(from), Act::LongPress(from), Act::Swipe { from, to }, Act::Drag { from, to }, typed, focused, Act::Enter]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tree_gets_a_reason_and_less_sight_frees_nothing(
        windows in prop::collection::vec(window(), 0..3),
        [x, y, to_x, to_y] in prop::array::uniform4(coordinate()),
        index in 0..20_usize,
    ) {
        let outline = Outline::new(Tree { windows, ..Tree::default() });
        let (from, field) = (Point::new(x, y), NodeId { window: 0, index });
        let _ = (RULES.checkpoint(&outline), RULES.field(&outline, field), RULES.field_at(&outline, from));
        for act in acts(from, Point::new(to_x, to_y), field) {
            let [full, hidden, unread] =
                [Sight::Full, Sight::SensitiveViewsHidden, Sight::Unread].map(|sight| RULES.judge(&outline, act, sight));
            prop_assert!(!full.reason.is_empty());
            prop_assert!(full.rule.is_none() || hidden.rule.is_some(), "{act:?}");
            prop_assert_eq!(unread.rule, Some(Rule::Blind));
        }
    }

    #[test]
    fn a_bad_pattern_is_an_error_on_its_line(pattern in prop::collection::vec(select(vec!["(", ")", "|", "*", "$", " ", "é", "支"]), 0..8)) {
        let pattern = pattern.concat();
        let file = format!("version = 1\nentry = [{{ rule = 'pay', reason = 'r', labels = ['{pattern}'], matches = ['é支'], does_not_match = ['é支'] }}]");
        prop_assert_eq!(Rules::with_owner_rules(&file).err().map(|error| error.line), Some(2));
    }
}

/// Quadratic work on this many views would not finish.
#[test]
fn a_huge_tree_is_judged() {
    let view = |index: i32| {
        let (text, flags) =
            [("Send", Flags::CLICKABLE), ("", Flags::EDITABLE), ("Total $5", Flags::empty())][index as usize % 3];
        Node { depth: 1, text: text.into(), flags, bounds: [0, index, 100, index + 1].into(), ..Node::default() }
    };
    let nodes = std::iter::once(Node::default()).chain((0..9_000).map(view)).collect();
    let windows = vec![Window { bounds: [0, 0, 100, 9_000].into(), nodes, ..Window::default() }];
    let outline = Outline::new(Tree { windows, ..Tree::default() });
    assert!(RULES.judge(&outline, Act::Tap(Point::new(5, 0)), Sight::Full).rule.is_some());
    assert_eq!(RULES.checkpoint(&outline), None);
}
