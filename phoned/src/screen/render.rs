//! The compact text. The first line names the app, a line that starts with a number is a control, a line in square
//! brackets is the daemon's remark, and any other line is screen text, which can pass for neither.

use std::collections::BTreeMap;
use std::fmt::Write;

use phoned_proto::Named;
use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{App, Element, Role, State};

use super::{Item, Screen};

/// A control's label is for choosing it. Plain text is for reading, and gets more room.
pub const MAX_LABEL_CHARS: usize = 160;
const MAX_TEXT_CHARS: usize = 400;
const MAX_FOUND_CHARS: usize = 4000;
/// About 4,000 tokens.
const MAX_TOTAL_BYTES: usize = 16_000;
const MAX_CANDIDATES: usize = 6;

pub fn screen(screen: &Screen, unsettled: bool) -> String {
    let tree = screen.tree();
    let mut text = heading(&screen.app());
    let mut window = None;
    let mut shown = screen.items().filter(|item| !item.quiet);
    for item in shown.by_ref() {
        if window.replace(item.node.window).is_some_and(|last| last != item.node.window) {
            let _ = write!(text, "\n[behind it: {}]", one_line(&screen.outline.window(item.node).package));
        }
        let limit = if item.role() == Role::Text { MAX_TEXT_CHARS } else { MAX_LABEL_CHARS };
        text.push('\n');
        text.push_str(&line(&item.element, limit));
        if text.len() > MAX_TOTAL_BYTES {
            break;
        }
    }
    let left_out = shown.count();
    let off_screen = screen.items.len() - screen.items().count();

    let mut remark = |applies: bool, remark: std::fmt::Arguments| {
        if applies {
            let _ = write!(text, "\n[{remark}]");
        }
    };
    remark(left_out > 0, format_args!("{left_out} more not shown; find searches them all"));
    remark(off_screen > 0, format_args!("{off_screen} more off screen"));
    let mut withheld = BTreeMap::<_, usize>::new();
    screen.withheld.iter().for_each(|(hosted, why)| *withheld.entry((hosted.kind, *why)).or_default() += 1);
    for ((kind, why), count) in withheld {
        let plural = if count == 1 { "" } else { "s" };
        remark(true, format_args!("{count} {}{plural} withheld: {}", kind.name(), why.describe()));
    }
    remark(tree.screen_off, format_args!("the screen is off"));
    remark(tree.locked, format_args!("the phone is locked"));
    remark(
        screen.is_unreadable() && !tree.screen_off,
        format_args!("nothing readable: the app draws its own UI or withholds it; take a grid screenshot"),
    );
    remark(tree.keyboard().is_some(), format_args!("keyboard up"));
    for toast in &tree.toasts {
        remark(true, format_args!("{}", toast_remark(&toast.text)));
    }
    let is_hidden = screen.has_hidden_window();
    remark(is_hidden, format_args!("incomplete: the app did not answer, or its window can be read only with adb"));
    remark(tree.truncated && !is_hidden, format_args!("incomplete: the app gave too much, or too slowly"));
    remark(screen.origin.views_hidden, format_args!("Android may be hiding sensitive views"));
    remark(unsettled, format_args!("still changing"));
    text + &checkpoint_remark(screen)
}

/// A line to add, or nothing.
pub fn checkpoint_remark(screen: &Screen) -> String {
    screen
        .checkpoint
        .map(|checkpoint| format!("\n[this is {}: only a person may go on]", checkpoint.describe()))
        .unwrap_or_default()
}

pub fn heading(app: &App) -> String {
    // An app chooses its own label, so that is screen text too.
    let (label, package) = (plain(&app.label, 60), one_line(&app.package));
    match (app.label.is_empty(), package.is_empty()) {
        (_, true) => "(no app)".to_owned(),
        (true, _) => package,
        _ => format!("{label} ({package})"),
    }
}

pub fn toast_remark(text: &str) -> String {
    format!("toast {}", quoted(&clipped(text, MAX_LABEL_CHARS)))
}

/// Names an element in a message or the journal, without its states or what it holds.
pub fn describe(element: &Element) -> String {
    line_with_quotes(&Element { value: String::new(), states: Vec::new(), ..element.clone() }, 60)
}

/// The result of a search: longer labels, and where each element is.
pub fn list(items: &[&Item]) -> String {
    listing(items, MAX_FOUND_CHARS, usize::MAX)
}

/// The choices in a refusal.
pub fn candidates(items: &[&Item]) -> String {
    listing(items, 60, MAX_CANDIDATES)
}

fn listing(items: &[&Item], label_chars: usize, most: usize) -> String {
    let mut lines = Vec::new();
    let mut bytes = 0;
    for item in items.iter().take(most) {
        let place =
            if item.is(State::OffScreen) { "off screen".to_owned() } else { format!("at {}", item.bounds().center()) };
        let line = format!("{} ({place})", line_with_quotes(&item.element, label_chars));
        bytes += line.len();
        lines.push(line);
        if bytes > MAX_TOTAL_BYTES {
            break;
        }
    }
    if items.len() > lines.len() {
        lines.push(format!("[{} more]", items.len() - lines.len()));
    }
    lines.join("\n")
}

pub fn line(element: &Element, limit: usize) -> String {
    if element.role() == Role::Text && element.states.is_empty() {
        plain(&element.label, limit)
    } else {
        line_with_quotes(element, limit)
    }
}

fn line_with_quotes(element: &Element, limit: usize) -> String {
    let role = element.role();
    if role == Role::Progress {
        return if element.label.is_empty() {
            "[progress]".to_owned()
        } else {
            format!("[progress {}]", quoted(&clipped(&element.label, limit)))
        };
    }
    let mut words = Vec::new();
    if element.r#ref != 0 {
        words.push(element.r#ref.to_string());
    }
    let label = (!element.label.is_empty()).then(|| quoted(&clipped(&element.label, limit)));
    let is_toggle = matches!(role, Role::Switch | Role::Checkbox | Role::Radio);
    match label {
        Some(label) if matches!(role, Role::Button | Role::Text) => words.push(label),
        Some(label) if is_toggle => words.extend([label, role.name()]),
        Some(label) => words.extend([role.name(), label]),
        None => {
            words.push(role.name());
            if !element.id.is_empty() && !matches!(role, Role::List | Role::Web) {
                words.push(format!("#{}", id_word(&element.id)));
            }
        }
    }
    if !element.value.is_empty() {
        words.push(format!("= {}", quoted(&clipped(&element.value, limit.max(MAX_TEXT_CHARS)))));
    }
    let sideways = element.states().any(|state| state == State::Sideways);
    words.extend(element.states().filter_map(|state| state_word(state, sideways)));
    words.join(" ")
}

fn state_word(state: State, sideways: bool) -> Option<String> {
    let word = match (state, sideways) {
        (State::MoreAfter, false) => "more below",
        (State::MoreAfter, true) => "more right",
        (State::MoreBefore, false) => "more above",
        (State::MoreBefore, true) => "more left",
        (State::Withheld, _) => "content withheld",
        (State::OffScreen, _) => return None,
        _ => return Some(state.name()),
    };
    Some(word.to_owned())
}

/// Web pages and Compose put any text in an id.
fn id_word(id: &str) -> String {
    let id = clipped(id, 40);
    if id.chars().all(|c| c.is_ascii_alphanumeric() || "_-:.…".contains(c)) { id.into_owned() } else { quoted(&id) }
}

/// Quotes cost tokens, so they go only around text that could be taken for a control's line or a remark.
fn plain(text: &str, limit: usize) -> String {
    let text = clipped(text, limit);
    // The Hangul fillers count as letters and show nothing.
    let is_letter = |c: char| {
        c.is_alphabetic() && !c.is_numeric() && !matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}')
    };
    let is_one_word = !text.contains([' ', '"', '[', '［']);
    if text.starts_with(is_letter) || is_one_word { one_line(&text) } else { quoted(&text) }
}
