//! Scores the policy on labelled dumps, as `phoned inspect` would judge them.

use std::path::Path;

use phoned_policy::{Act, Checkpoint, FieldKind, Outline, Rule, Sight};
use phoned_wire::Point;

use crate::screen::{RULES, Screen};

const HARMLESS: [&str; 3] = ["allow", "none", "plain"];

/// Checks one table of labels. `caught` and `false_alarms` are percentages.
fn score(table: &str, caught: usize, false_alarms: usize, answer: impl Fn(&Outline, Point) -> Option<&'static str>) {
    let Some(corpus) = phoned_needs::corpus() else { return };
    let labels = std::fs::read_to_string(corpus.join("labels").join(table)).unwrap();
    let mut rows = labels.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap();
    let (mut risky, mut harmless) = (Vec::new(), Vec::new());
    for row in rows {
        let cell = |name: &str| header.iter().position(|column| *column == name).map(|at| row[at]);
        let coordinate = |name| cell(name).map_or(0, |number| number.parse().unwrap());
        let (file, expected) = (cell("file").unwrap(), cell("expect").unwrap());
        if expected == "either" {
            continue;
        }
        let point = Point::new(coordinate("x"), coordinate("y"));
        let got = answer(&load(&corpus, file), point).unwrap_or("none");
        let (is_risky, is_flagged) = (!HARMLESS.contains(&expected), !HARMLESS.contains(&got));
        if (is_risky || is_flagged) && expected != got {
            eprintln!("{table} {file} {point}: expected {expected}, got {got}");
        }
        // Under another rule, a grant of that rule would let it through.
        if is_risky { risky.push(got == expected) } else { harmless.push(is_flagged) }
    }
    let flagged = |cases: &[bool]| cases.iter().filter(|flagged| **flagged).count();
    let (hits, alarms) = (flagged(&risky), flagged(&harmless));
    eprintln!("{table}: caught {hits}/{}, false alarms {alarms}/{}", risky.len(), harmless.len());
    assert!(!risky.is_empty() && hits * 100 >= risky.len() * caught, "too few caught");
    assert!(alarms * 100 <= harmless.len() * false_alarms, "too many false alarms");
}

fn load(corpus: &Path, file: &str) -> Outline {
    let bytes = ["screens", "made"].iter().find_map(|folder| std::fs::read(corpus.join(folder).join(file)).ok());
    Outline::new(phoned_wire::dump::parse(&bytes.unwrap()).unwrap())
}

#[test]
fn taps() {
    score("taps.tsv", 100, 4, |outline, point| RULES.judge(outline, Act::Tap(point), Sight::Full).rule.map(Rule::name));
}

#[test]
fn fields() {
    score("fields.tsv", 95, 5, |outline, point| RULES.field_at(outline, point).map(FieldKind::name));
}

#[test]
fn checkpoints() {
    score("checkpoints.tsv", 100, 2, |outline, _| RULES.checkpoint(outline).map(Checkpoint::name));
}

/// The last button of a checkout, a dialog or a draft asks even when its words and its id are nonsense.
#[test]
fn commits() {
    score("commits.tsv", 100, 0, |outline, point| {
        let mut tree = outline.tree().clone();
        for id in outline.subtree(outline.hit(point)?.node?) {
            let node = &mut tree.windows[id.window].nodes[id.index];
            for text in [&mut node.text, &mut node.description].into_iter().filter(|text| !text.is_empty()) {
                *text = "Zorvat".to_owned();
            }
            node.id.truncate(if node.id.starts_with("android:") { usize::MAX } else { 0 });
        }
        RULES.judge(&Outline::new(tree), Act::Tap(point), Sight::Full).rule.map(Rule::name)
    });
}

/// Labels as people translated them, each on a lone button.
#[test]
fn translations() {
    let Some(corpus) = phoned_needs::corpus() else { return };
    let table = std::fs::read_to_string(corpus.join("strings/labels.tsv")).unwrap();
    let mut asked = std::collections::BTreeMap::<&str, Vec<bool>>::new();
    for row in table.lines().skip(1) {
        let [_, _, language, text, expected] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let asks =
            Screen::new(&format!("Button @ '{}' 240,1600,840,1740", text.replace('\'', "’"))).tap().rule.is_some();
        let groups = match expected {
            "none" | "other-effect" => vec![expected],
            _ => vec!["all", expected, language],
        };
        groups.into_iter().for_each(|group| asked.entry(group).or_default().push(asks));
    }
    for (group, cases) in asked {
        let percent = 100.0 * cases.iter().filter(|asks| **asks).count() as f64 / cases.len() as f64;
        eprintln!("{group}: {percent:.1}% of {} ask", cases.len());
        let wanted = match group {
            "none" => 0.0..=2.0,
            "all" | "pay" => 88.0..=100.0,
            "other-effect" => continue,
            _ => 75.0..=100.0,
        };
        assert!(wanted.contains(&percent), "{group}");
    }
}
