use phoned_policy::{Act, FactKind, Verdict};

use crate::screen::{Screen, check, name};

const INBOX: &str = "
    TextView 'Inbox'
    RecyclerView scroll 0,300,1000,1900
      View click long @ 0,300,1000,500
        TextView 'Ada' 0,300,500,400
        TextView '9:41' 800,300,1000,400
        TextView 'Lunch?' 0,400,1000,500
      View click long 0,500,1000,700
        TextView 'Sam' 0,500,500,600
        TextView 'Photos' 0,600,1000,700";

fn choose(screen: &Screen, name: &str) -> Verdict {
    screen.judge(Act::Named { view: screen.marked(), name })
}

#[test]
fn an_action_needs_what_a_button_of_its_name_would() {
    let cases = [
        ("none", "Archive"),
        ("none", "Expand"),
        ("none", "Mark as read"),
        ("delete", "Delete"),
        ("delete", "Löschen"),
        ("delete", "Permanently wipe everything"),
        ("account", "Block sender"),
        ("pay", "Buy now"),
        ("social", "Like"),
    ];
    check(cases, |action| name(choose(&Screen::new(INBOX), action).rule));
}

#[test]
fn its_facts_name_the_row_and_no_clock() {
    let facts = choose(&Screen::new(INBOX), "Delete").facts;
    assert_eq!(Vec::from_iter(facts.iter().map(|fact| (fact.kind, &*fact.text))), [(FactKind::Item, "Ada | Lunch?")]);
}

#[test]
fn a_name_that_says_nothing_does_what_its_view_is_for() {
    let screen = Screen::new("TextView 'Shop'\nView click @ 'Buy now' 0,500,300,600\nButton 'Help'");
    check([("pay", "Frobnicate"), ("none", "Cancel")], |action| name(choose(&screen, action).rule));
}

#[test]
fn no_action_changes_the_companion() {
    let icon = |label| format!("TextView click long @ '{label}' 0,500,200,700");
    for action in ["Uninstall", "Pause app"] {
        let is_forbidden =
            |label| choose(&Screen::of("com.android.launcher3", &icon(label)), action).forbidden.is_some();
        assert_eq!(["phoned", "Maps"].map(is_forbidden), [true, false], "{action}");
    }
}
