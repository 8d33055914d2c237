//! Small screens, written one view to a line.
//!
//! A line is `Class flags 'text' ~'description' ?'hint' #id left,top,right,bottom`, indented by its depth. Flags are
//! `click`, `long`, `scroll`, `focus`, `check` and `password`; a Button is clickable and an EditText editable. `@`
//! marks the view that a case is about. A view with no bounds takes the next free row.

use std::sync::LazyLock;

use phoned_policy::{Act, NodeId, Outline, Rule, Rules, Sight, Verdict};
use phoned_wire::{Flags, Node, Point, Rect, Tree, Window, WindowKind};

pub static RULES: LazyLock<Rules> = LazyLock::new(Rules::built_in);

const DISPLAY: Rect = Rect::new(0, 0, 1000, 2000);

pub struct Screen {
    pub outline: Outline,
    marked: Option<NodeId>,
}

impl Screen {
    pub fn new(views: &str) -> Self {
        Self::of("com.example.app", views)
    }

    pub fn of(package: &str, views: &str) -> Self {
        Self::window(WindowKind::Application, package, views)
    }

    pub fn window(kind: WindowKind, package: &str, views: &str) -> Self {
        Self::stack(vec![(kind, package, DISPLAY, views)])
    }

    pub fn dialog(package: &str, views: &str) -> Self {
        Self::stack(vec![(WindowKind::Application, package, Rect::new(0, 700, 1000, 1300), views)])
    }

    pub fn with_keyboard(keys: &str, views: &str) -> Self {
        let keyboard = (WindowKind::Keyboard, "com.example.keyboard", Rect::new(0, 1400, 1000, 2000), keys);
        Self::stack(vec![keyboard, (WindowKind::Application, "com.example.app", DISPLAY, views)])
    }

    fn stack(windows: Vec<(WindowKind, &str, Rect, &str)>) -> Self {
        let mut tree = Tree { width: DISPLAY.right, height: DISPLAY.bottom, ..Tree::default() };
        let mut marked = None;
        for (kind, package, bounds, views) in windows {
            let mut nodes = vec![Node { class: "FrameLayout".into(), bounds, ..Node::default() }];
            let lines = views.lines().filter(|line| !line.trim().is_empty());
            let indent = |line: &str| line.len() - line.trim_start().len();
            let margin = lines.clone().map(indent).min().unwrap_or(0);
            for (row, line) in (1..).zip(lines) {
                if line.contains(" @") {
                    marked = Some(NodeId { window: tree.windows.len(), index: nodes.len() });
                }
                let top = bounds.top + row * 100;
                let depth = u16::try_from((indent(line) - margin) / 2 + 1).unwrap();
                nodes.push(view(line, Node { depth, bounds: Rect::new(0, top, 1000, top + 100), ..Node::default() }));
            }
            let focused = kind == WindowKind::Application;
            tree.windows.push(Window { kind, package: package.into(), bounds, focused, nodes, ..Window::default() });
        }
        Self { outline: Outline::new(tree), marked }
    }

    pub fn marked(&self) -> NodeId {
        self.marked.unwrap()
    }

    pub fn point(&self) -> Point {
        self.outline.node(self.marked()).bounds.center()
    }

    pub fn judge(&self, act: Act) -> Verdict {
        RULES.judge(&self.outline, act, Sight::Full)
    }

    pub fn tap(&self) -> Verdict {
        self.judge(Act::Tap(self.point()))
    }
}

fn view(line: &str, mut node: Node) -> Node {
    let mut pieces = line.split('\'');
    while let Some(words) = pieces.next() {
        for word in words.split_whitespace() {
            match word {
                "@" | "~" | "?" => {}
                "click" => node.flags |= Flags::CLICKABLE,
                "long" => node.flags |= Flags::LONG_CLICKABLE,
                "scroll" => node.flags |= Flags::SCROLLABLE,
                "focus" => node.flags |= Flags::FOCUSED,
                "check" => node.flags |= Flags::CHECKABLE,
                "password" => node.flags |= Flags::PASSWORD,
                _ if word.starts_with('#') => node.id = word[1..].into(),
                _ if word.contains(',') => node.bounds = word.parse().unwrap(),
                class => node.class = class.into(),
            }
        }
        let Some(quoted) = pieces.next() else { break };
        *match words.chars().last() {
            Some('~') => &mut node.description,
            Some('?') => &mut node.hint,
            _ => &mut node.text,
        } = quoted.into();
    }
    match node.class.as_str() {
        "EditText" => node.flags |= Flags::EDITABLE | Flags::CLICKABLE,
        class if class.ends_with("Button") => node.flags |= Flags::CLICKABLE,
        _ => {}
    }
    node
}

pub fn name(rule: Option<Rule>) -> &'static str {
    rule.map_or("none", Rule::name)
}

/// Runs every case, and fails with all those whose answer is not the expected one.
pub fn check<C: std::fmt::Debug>(
    cases: impl IntoIterator<Item = (&'static str, C)>,
    answer: impl Fn(&C) -> &'static str,
) {
    let wrong = cases.into_iter().filter_map(|(expected, case)| {
        let got = answer(&case);
        (got != expected).then(|| format!("expected {expected}, got {got}: {case:?}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
