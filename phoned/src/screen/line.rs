//! One element as a line of text.

use phoned_proto::Named;
use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{Element, Role, State};

use super::Item;
use super::label::SEPARATOR;
use super::role::is_toggle;
use super::state::number;

/// For each separate text, so that a long one never pushes out the price after it.
pub const MAX_TEXT_CHARS: usize = 400;
pub const MAX_NAME_CHARS: usize = 60;
/// What Android calls a switch's state in English, and the line says already.
const PLAIN_STATES: [&str; 8] =
    ["on", "off", "checked", "not checked", "ticked", "not ticked", "selected", "not selected"];

/// Names an element in a message or the journal, without its states or what it holds.
pub fn describe(element: &Element) -> String {
    name(element, &clipped(&element.label, MAX_NAME_CHARS)).join(" ")
}

/// Plain text stands bare where it can.
pub fn line(item: &Item, limit: usize) -> String {
    let element = &item.element;
    let is_bare = element.r#ref == 0 && element.states.is_empty() && element.state_description.is_empty();
    if item.role() == Role::Text && is_bare {
        plain(&clip_each(&item.shown, limit))
    } else {
        line_with_quotes(element, &item.shown, limit)
    }
}

pub fn clip_each(label: &str, limit: usize) -> String {
    // A text may have the separator in it any number of times.
    const MAX_PARTS: usize = 8;
    let parts: Vec<_> = label.split(SEPARATOR).map(|part| clipped(part, limit)).collect();
    clipped(&parts.join(SEPARATOR), limit * MAX_PARTS).into_owned()
}

pub fn line_with_quotes(element: &Element, label: &str, limit: usize) -> String {
    let label = &clip_each(label, limit);
    if element.role() == Role::Progress {
        return progress(element, label);
    }
    let mut words = name(element, label);
    if !element.context.is_empty() {
        words.push(format!("({})", element.context));
    }
    words.extend(value(element, limit));
    words.extend(element.states().filter_map(|state| state_word(state, element)));
    let said = &element.state_description;
    let has_state = element.states().any(|state| matches!(state, State::On | State::Off | State::Selected));
    if !said.is_empty() && *said != element.value && !(has_state && PLAIN_STATES.contains(&&*said.to_lowercase())) {
        words.push(format!("state {}", quoted(&clipped(said, MAX_NAME_CHARS))));
    }
    if !element.error.is_empty() {
        words.push(format!("error {}", quoted(&clipped(&element.error, MAX_TEXT_CHARS))));
    }
    words.join(" ")
}

/// To add to a line.
pub fn actions(element: &Element) -> String {
    let names = element.actions.iter().map(|name| format!(" {}", quoted(&clipped(name, MAX_NAME_CHARS))));
    if element.actions.is_empty() { String::new() } else { format!(" actions{}", names.collect::<String>()) }
}

fn name(element: &Element, label: &str) -> Vec<String> {
    let role = element.role();
    let mut words = Vec::from_iter((element.r#ref != 0).then(|| element.r#ref.to_string()));
    match (!label.is_empty()).then(|| quoted(label)) {
        Some(label) if matches!(role, Role::Button | Role::Text) => words.push(label),
        Some(label) if is_toggle(role) => words.extend([label, role.name()]),
        Some(label) => words.extend([role.name(), label]),
        None => {
            words.push(role.name());
            if !element.id.is_empty() && !matches!(role, Role::List | Role::Web) {
                words.push(format!("#{}", id_word(&element.id)));
            }
        }
    }
    words
}

fn value(element: &Element, limit: usize) -> Option<String> {
    match (element.role(), element.range) {
        (Role::Slider, Some(range)) => {
            Some(format!("= {} ({} to {})", element.value, number(range.min), number(range.max)))
        }
        _ if element.value.is_empty() => None,
        (Role::Slider, None) => Some(format!("= {}", element.value)),
        _ => Some(format!("= {}", quoted(&clipped(&element.value, limit.max(MAX_TEXT_CHARS))))),
    }
}

fn progress(element: &Element, label: &str) -> String {
    let label = if label.is_empty() { String::new() } else { format!(" {}", quoted(label)) };
    let share = element.range.map(|range| (range.current - range.min) / (range.max - range.min));
    format!("[progress{label}{}]", share.map_or_else(String::new, |share| format!(" {:.0}%", share * 100.0)))
}

fn state_word(state: State, element: &Element) -> Option<String> {
    let is = |state| element.states().any(|other| other == state);
    let word = match state {
        State::MoreAfter | State::MoreBefore => match (is(State::Sideways), state == State::MoreAfter) {
            (false, true) => "more below",
            (false, false) => "more above",
            (true, is_after) if is_after != is(State::Leftward) => "more right",
            (true, _) => "more left",
        },
        State::Withheld => "content withheld",
        State::Invalid if !element.error.is_empty() => return None,
        State::OffScreen | State::Leftward => return None,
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
pub fn plain(text: &str) -> String {
    // The Hangul fillers count as letters and show nothing.
    let is_letter = |c: char| {
        c.is_alphabetic() && !c.is_numeric() && !matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}')
    };
    let is_one_word = !text.contains([' ', '"', '[', '［']) && !text.chars().all(char::is_numeric);
    if text.starts_with(is_letter) || is_one_word { one_line(text) } else { quoted(text) }
}
