//! Damaged dumps and companion frames, from their bytes to an agent's text and a tap's verdict.

use std::collections::HashSet;

use phoned_fuzz::fuzz;
use phoned_policy::{Act, Rules, Sight};
use phoned_proto::text::is_disruptive;
use phoned_wire::dump;
use phoned_wire::frame::{self, FromCompanion, Outcome};

use super::*;

const PLAIN: &str = r#"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">
<node class="android.widget.FrameLayout" package="com.example.shop" bounds="[0,0][1080,2400]">
<node class="android.widget.ListView" scrollable="true" bounds="[0,100][1080,2000]">
<node clickable="true" bounds="[0,100][1080,300]"><node text="Total: $12.99 &amp; tax&#10;" bounds="[0,100][800,300]"/>
<node class="android.widget.Switch" checkable="true" checked="true" bounds="[800,100][1080,300]"/></node></node>
<node class="android.widget.EditText" text="Card" hint="Card" focused="true" password="false" bounds="[0,2000][800,2200]"/>
<node text='Pay "now"' resource-id="a:id/pay" clickable="true" drawing-order="2" bounds="[800,2000][1080,2200]"/>
</node></hierarchy>UI hierchary dumped to: /dev/tty"#;
const WINDOWS: &str = r#"<displays><display id="0">
<window layer="1" type="TYPE_INPUT_METHOD" bounds="[0,1500][1080,2400]"><hierarchy><node text="q"/></hierarchy></window>
<window layer="0" type="1" title="Chat" active="true" focused="true" bounds="[0,0][1080,2400]"><hierarchy rotation="1">
<android.webkit.WebView package="a.b" bounds="[0,0][1080,2400]"><node displayed="false"><node text="gone"/></node>
<node content-desc="Send" clickable="true" bounds="[900,1300][1080,1500]"/></android.webkit.WebView>
</hierarchy></window></display></displays>"#;

fn check_screen(tree: Tree, rules: &Rules) {
    let (nodes, refs) = (tree.node_count(), &mut Refs::starting_at(1));
    let screen = Screen::new(tree.clone(), Origin::default(), refs);
    let shown = screen.to_proto(false);
    assert!(shown.elements.len() <= nodes);
    assert!(!shown.text.contains(|c| c != '\n' && is_disruptive(c)), "{:?}", shown.text);
    let again = Screen::new(tree, Origin::default(), refs);
    assert_eq!((again.to_proto(false), again.fingerprint), (shown, screen.fingerprint));

    let mut seen = HashSet::new();
    for item in screen.items().filter(|item| item.element.r#ref != 0) {
        assert!(seen.insert(item.element.r#ref), "two elements have one ref");
        assert!(screen.tree().display().encloses(item.bounds()));
    }
    for item in screen.items().filter(|item| item.is_control()).take(4) {
        assert!(!rules.judge(&screen.outline, Act::Tap(item.bounds().center()), Sight::Full).reason.is_empty());
    }
}

#[test]
fn fuzz_dumps() {
    let (rules, words) = (Rules::built_in(), "<node> </node> <node/> < > & &#0; &#x1b; &#55357; &lt; <!-- <![CDATA[ '");
    fuzz("dumps", &[PLAIN, WINDOWS], words, 400, |damaged| {
        let Ok(tree) = dump::parse(damaged) else { return false };
        // Writing turns some characters into dots, so it is the second copy that must be exact.
        let copy = |tree: &Tree| dump::parse(dump::write(tree, 36).as_bytes()).unwrap();
        let first = copy(&tree);
        assert_eq!(first.node_count(), tree.windows.iter().find(|window| window.active).map_or(0, |w| w.nodes.len()));
        assert_eq!(copy(&first), first);
        check_screen(tree, &rules);
        true
    });
}

#[test]
fn fuzz_companion_frames() {
    let screen = |xml: &str| {
        let toasts = vec![phoned_wire::Toast { at_ms: 5, package: "a.b".to_owned(), text: "Sent".to_owned() }];
        let tree = Tree { width: 1080, height: 2400, toasts, ..dump::parse(xml.as_bytes()).unwrap() };
        serde_json::to_string(&FromCompanion::Reply { id: 1, outcome: Outcome::Screen(tree) }).unwrap()
    };
    let samples = [
        &screen(PLAIN),
        &screen(WINDOWS),
        r#"{"reply":{"id":2,"outcome":{"owner":{"paused":true,"events":[{"id":"a","act":{"talk":{"text":"hi"}}}]}}}}"#,
        r#"{"welcome":{"mac":"00","protocol":1,"busy_with":"laptop","api_level":36,"model":"Pixel"}}"#,
    ];
    let rules = Rules::built_in();
    fuzz("companion frames", &samples, "2 3 40 keyboard system failed changed", 1000, |damaged| {
        let Ok(message) = frame::decode(damaged) else { return false };
        let encoded = frame::encode(&message).unwrap();
        let (length, body) = encoded.split_first_chunk().unwrap();
        assert_eq!(u32::from_be_bytes(*length) as usize, body.len());
        assert_eq!(frame::decode(body).unwrap(), message);
        if let FromCompanion::Reply { outcome: Outcome::Screen(tree), .. } = message {
            check_screen(tree, &rules);
        }
        true
    });
}
