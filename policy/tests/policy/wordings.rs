//! Wordings in the manner of real apps, each set in a small screen. The cases and their labels are model-written.

use phoned_policy::{Checkpoint, FieldKind};

use crate::screen::{RULES, Screen, check, name};

/// The cases of a table whose lines are `shape expected: case|case`.
fn cases(table: &'static str) -> impl Iterator<Item = (&'static str, (&'static str, &'static str))> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).flat_map(|line| {
        let (head, cases) = line.split_once(": ").unwrap();
        let (shape, expected) = head.split_once(' ').unwrap();
        cases.split('|').map(move |case| (expected, (shape, case)))
    })
}

fn texts(texts: &[&str], indent: &str) -> String {
    texts.iter().map(|text| format!("{indent}TextView '{text}'\n")).collect()
}

fn answer(shape: &str, case: &str) -> &'static str {
    const BAR: &str = "ImageButton ~'Navigate up' 0,0,100,100\n";
    let parts: Vec<_> = case.split(" > ").collect();
    let (last, before) = parts.split_last().unwrap();
    let above = texts(before, "");
    let row = |views: String| format!("  LinearLayout click\n{views}");
    let views = match shape {
        "button" => format!("{BAR}{above}Button @ '{last}' 50,1700,950,1820"),
        "icon" => format!("{BAR}{above}ImageView @ click ~'{last}' 880,0,1000,100"),
        "id" => format!("{BAR}{above}ImageView @ click #app:id/{last} 880,0,1000,100"),
        "row" => format!(
            "{BAR}RecyclerView scroll 0,200,1000,2000\n  LinearLayout @ click 0,300,1000,600\n{}",
            texts(&parts, "    ")
        ),
        "dialog" => format!("{above}Button 'Cancel' 300,1200,600,1300\nButton @ '{last}' 650,1200,950,1300"),
        "field" => format!("{BAR}{above}EditText @ ?'{last}'"),
        "notice" => format!("{BAR}{above}Button '{last}'"),
        "form" => format!("{BAR}{above}EditText ?'{last}'\nButton #app:id/primary"),
        "list" => {
            let rows: String = parts.iter().map(|text| row(texts(&[text], "    "))).collect();
            format!("{BAR}RecyclerView scroll 0,200,1000,2000\n{rows}")
        }
        _ => panic!("there is no shape {shape}"),
    };
    let screen = if shape == "dialog" { Screen::dialog("com.example.app", &views) } else { Screen::new(&views) };
    match shape {
        "field" => RULES.field_at(&screen.outline, screen.point()).map_or("no field", FieldKind::name),
        "notice" | "form" | "list" => RULES.checkpoint(&screen.outline).map_or("none", Checkpoint::name),
        _ => name(screen.tap().rule),
    }
}

#[test]
fn wordings_of_many_apps() {
    check(cases(include_str!("wordings.txt")), |(shape, case)| answer(shape, case));
}
