//! What the companion's Java must match: the JSON of a validity and an approval, and which window a tree names.

use serde_json::json;

use crate::frame::{Call, Failure, ToCompanion, Validity};
use crate::owner::{Answer, Approval};
use crate::{Point, Rect, Tree};

#[test]
fn a_request_leaves_out_what_is_not_set() {
    let request =
        |valid| json!(ToCompanion::Request { id: 1, call: Call::Wake {}, valid, display: 0 })["request"].clone();
    assert_eq!(request(None), json!({"id": 1, "call": {"wake": {}}}));
    assert_eq!(request(Some(Validity { until_ms: 9, ..Validity::default() }))["valid"], json!({"until_ms": 9}));
    let full =
        Validity { until_ms: 9, rotation: Some(0), focused_window: Some(7), touched_window: Some(8), short_side: None };
    let expected = json!({"until_ms": 9, "rotation": 0, "focused_window": 7, "touched_window": 8});
    assert_eq!(request(Some(full))["valid"], expected);
    assert_eq!(json!([Failure::Expired, Failure::WindowChanged]), json!(["expired", "window_changed"]));
}

#[test]
fn an_approval_leaves_out_what_is_not_set() {
    assert_eq!(json!(Approval::default()), json!({"id": 0, "question": "", "facts": [], "remaining_ms": 0}));
    let full = json!(Approval { target: Some(Rect::new(1, 2, 3, 4)), offers_always: true, ..Approval::default() });
    assert_eq!((&full["target"], &full["offers_always"]), (&json!([1, 2, 3, 4]), &json!(true)));
    assert_eq!(json!(Answer::AllowAlways), "allow_always");
}

#[test]
fn a_tree_names_the_focused_window_and_the_topmost_at_a_point() {
    let tree: Tree = serde_json::from_value(json!({"windows": [
        {"id": 9, "kind": "other", "bounds": [0, 0, 100, 200]},
        {"id": 8, "kind": "keyboard", "bounds": [0, 150, 100, 200]},
        {"kind": "system", "bounds": [0, 0, 100, 10]},
        {"id": 7, "kind": "application", "bounds": [0, 0, 100, 200], "focused": true},
    ]}))
    .unwrap();
    assert_eq!((tree.focused_window(), Tree::default().focused_window()), (Some(7), None));
    for (y, expected) in [(9, None), (10, Some(7)), (149, Some(7)), (150, Some(8)), (200, None)] {
        assert_eq!(tree.window_at(Point::new(50, y)), expected, "y = {y}");
    }
}
