//! A notification's action. It is judged as the one button of a dialog with the notification's title and text.

use phoned_wire::{Flags, Node, Rect, Tree, Window};

use super::Press;
use super::touch::operate;
use crate::read::Page;
use crate::words::Cue;
use crate::{NodeId, Outline, Rule, Rules, Verdict};

const ROW: i32 = 200;

pub fn judge(rules: &Rules, package: &str, [title, text]: [&str; 2], action: &str) -> Verdict {
    let bounds = Rect::new(100, 4 * ROW, 1000, 7 * ROW);
    let row = |number: i32, class: &str, id: &str, text: &str, flags| Node {
        depth: 1,
        class: format!("android.widget.{class}"),
        id: format!("android:id/{id}"),
        text: text.to_owned(),
        bounds: Rect { top: bounds.top + number * ROW, bottom: bounds.top + (number + 1) * ROW, ..bounds },
        flags,
        ..Node::default()
    };
    let nodes = vec![
        Node { class: "android.widget.LinearLayout".to_owned(), bounds, flags: Flags::ENABLED, ..Node::default() },
        row(0, "TextView", "alertTitle", title, Flags::ENABLED),
        row(1, "TextView", "message", text, Flags::ENABLED),
        row(2, "Button", "action0", action, Flags::ENABLED | Flags::CLICKABLE),
    ];
    let button = NodeId { window: 0, index: nodes.len() - 1 };
    let window = Window { package: package.to_owned(), bounds, nodes, ..Window::default() };
    let outline = Outline::new(Tree { width: 1100, height: 12 * ROW, windows: vec![window], ..Tree::default() });
    let page = Page::new(rules, &outline, 0);
    let control = page.control(button);
    let mut verdict = operate(&page, &control, Press::Short);
    // On a screen most buttons lead to another, which is judged in turn. This one acts at once, and unseen. Even its "No"
    // may be a message, or turn down a call.
    let declines = page.name_meaning(&control, Cue::Decline).has(Cue::Decline);
    if verdict.rule.is_none() && (!page.is_known_harmless(&control) || page.agrees(&control) || declines) {
        let unsure = Verdict::needs(Rule::Unsure, verdict.subject, "its name does not say what it does");
        verdict = Verdict { facts: page.stakes(Rule::Unsure), ..unsure };
    }
    // A sign-in elsewhere is often approved from a notification, and that is there to make sure of a person.
    let checkpoint = verdict.rule.and_then(|_| page.checkpoint());
    verdict.forbidden = checkpoint.map(|checkpoint| checkpoint.describe().to_owned());
    Verdict { target: None, control: None, ..verdict }
}
