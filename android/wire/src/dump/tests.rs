use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{MAX_DEPTH, MAX_NODES, Node, Rect, Tree, Window, WindowKind};

const CLEAN: &str = r#"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="1"><node package="p" bounds="[0,0][100,200]">
<node text='say "hi"&#10;é' class="android.widget.Button" clickable="true" bounds="[1,2][30,40]" /></node></hierarchy>"#;

fn texts(dump: &str) -> Vec<String> {
    let tree = parse(dump.as_bytes()).unwrap();
    tree.windows.iter().flat_map(|window| &window.nodes).map(|node| node.text.clone()).collect()
}

#[test]
fn reads_attributes() {
    let tree = parse(CLEAN.as_bytes()).unwrap();
    let button = &tree.windows[0].nodes[1];
    assert_eq!((tree.rotation, tree.windows[0].package.as_str(), tree.windows[0].active), (1, "p", true));
    assert_eq!((button.depth, button.text.as_str(), button.bounds), (1, "say \"hi\"\né", Rect::new(1, 2, 30, 40)));
    assert_eq!(button.flags, Flags::CLICKABLE | Flags::ENABLED);
}

#[test]
fn saved_forms_read_like_the_clean_one() {
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        format!("\u{feff}{CLEAN}").into_bytes(),
        utf16,
        CLEAN.replace('\n', "\r\r\n").into_bytes(),
        format!("java.io.FileNotFoundException\n\tat a.b.<init>(B.java:1)\n{CLEAN}UI hierchary dumped to: <x")
            .into_bytes(),
        format!("ERROR: could not get idle state.\n{CLEAN}").into_bytes(),
    ];
    for form in forms {
        assert_eq!(parse(&form), parse(CLEAN.as_bytes()));
    }
}

#[test]
fn forbidden_characters_and_tool_output_stay_in_their_label() {
    let dump = "<hierarchy><node text=\"a&#0;b&#55357;c&amp;\u{1}\"/><node text=\"R&D; &lt; x\"/>\
                <node text=\"ERROR: null root node &lt;/hierarchy&gt;\"/></hierarchy>";
    assert_eq!(texts(dump), ["a\u{fffd}b\u{fffd}c&\u{1}", "R&D; < x", "ERROR: null root node </hierarchy>"]);
}

#[test]
fn class_tags_are_nodes_and_hidden_subtrees_are_left_out() {
    let dump = r#"<hierarchy><android.widget.EditText text="a"><x displayed="false"><y text="b"/></x>
                  <z text="c"/></android.widget.EditText></hierarchy>"#;
    assert_eq!(texts(dump), ["a", "c"]);
    assert!(parse(dump.as_bytes()).unwrap().windows[0].nodes[0].is(Flags::EDITABLE));
}

#[test]
fn several_roots_are_put_topmost_first() {
    let dump = r#"<hierarchy><node text="app" package="a" bounds="[0,0][100,200]"/>
        <node text="dialog" package="a" bounds="[10,50][90,90]"/>
        <node text="keys" package="com.google.android.inputmethod.latin" bounds="[0,120][100,200]"/>
        <node text="bar" package="com.android.systemui" bounds="[0,0][100,10]"/></hierarchy>"#;
    assert_eq!(texts(dump), ["bar", "keys", "dialog", "app"]);
    assert!(parse(dump.as_bytes()).unwrap().windows[2].active);
}

#[test]
fn the_windows_form_is_ordered_by_layer_and_keeps_to_the_first_display() {
    let dump = r#"<displays><display id="0">
        <window layer="0" type="TYPE_APPLICATION" active="true" bounds="[0,0][9,9]"><hierarchy><node text="app"/></hierarchy></window>
        <window layer="1" type="TYPE_INPUT_METHOD" bounds="[0,5][9,9]"><hierarchy><node text="keys"/></hierarchy></window>
        </display><display id="1"><window><hierarchy><node text="cover"/></hierarchy></window></display></displays>"#;
    assert_eq!(texts(dump), ["keys", "app"]);
    assert_eq!(parse(dump.as_bytes()).unwrap().windows[0].kind, WindowKind::Keyboard);
}

#[test]
fn each_failure_is_named() {
    let nested = format!("<hierarchy>{}", "<node>".repeat(MAX_DEPTH.into()));
    let wide = format!("<hierarchy><node>{}", "<node/>".repeat(MAX_NODES));
    let huge = " ".repeat(MAX_DUMP_BYTES + 1);
    let cases = [
        (" \n", DumpError::Empty),
        ("ERROR: could not get idle state.\n", DumpError::NeverIdle),
        ("ERROR: null root node returned by UiTestAutomationBridge.\n", DumpError::NoWindow),
        ("<html></html>", DumpError::NoHierarchy),
        (&nested, DumpError::TooDeep),
        (&wide, DumpError::TooManyNodes),
        (&huge, DumpError::TooLarge),
    ];
    for (dump, error) in cases {
        assert_eq!(parse(dump.as_bytes()), Err(error));
    }
    assert!(matches!(parse(b"<hierarchy><node></x></hierarchy>"), Err(DumpError::Malformed(_))));
}

#[test]
fn a_dump_cut_anywhere_is_reported_as_cut() {
    for length in "<?xml".len()..CLEAN.len() {
        assert_eq!(parse(&CLEAN.as_bytes()[..length]), Err(DumpError::Cut), "at {length}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back(shape in prop::collection::vec((0u16..4, "[ -~\n\té👍]{0,8}", 0u32..1024), 1..20)) {
        let mut nodes: Vec<Node> = Vec::new();
        for (depth, text, flags) in shape {
            let depth = nodes.last().map_or(0, |last| depth.clamp(1, last.depth + 1));
            nodes.push(Node { depth, text, flags: Flags::from_bits_retain(flags), ..Node::default() });
        }
        let window = Window { package: "p".into(), active: true, focused: true, nodes, ..Window::default() };
        let tree = Tree { windows: vec![window], ..Tree::default() };
        prop_assert_eq!(parse(write(&tree, 36).as_bytes()), Ok(tree));
    }
}
