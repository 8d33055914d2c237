//! One element as a line of text.

use phoned_proto::Named;
use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{Element, Role, State};
use unicode_normalization::char::is_combining_mark;

use super::Item;
use super::label::SEPARATOR;
use super::role::is_toggle;
use super::state::number;

/// For each separate text, so that a long one never pushes out the price after it.
pub const MAX_TEXT_CHARS: usize = 400;
pub const MAX_NAME_CHARS: usize = 60;
/// What Android calls a switch's or a spinner's state in English, and the line says already.
const PLAIN_STATES: [&str; 9] =
    ["on", "off", "checked", "not checked", "ticked", "not ticked", "selected", "not selected", "in progress"];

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
    words.extend(apps_own_words(element));
    words.join(" ")
}

/// Its state and its error, less what the rest of the line says.
fn apps_own_words(element: &Element) -> impl Iterator<Item = String> {
    let said = &element.state_description;
    let has_state = element.role() == Role::Progress
        || element.states().any(|state| matches!(state, State::On | State::Off | State::Selected));
    let percent = said.strip_suffix('%').and_then(|number| number.trim().parse::<f32>().ok());
    let is_repeat = *said == element.value
        || has_state && PLAIN_STATES.contains(&&*said.to_lowercase())
        || percent.is_some_and(|said| percent_of(element).is_some_and(|known| (said - known).abs() <= 1.0));
    let state = (!said.is_empty() && !is_repeat).then(|| format!("state {}", quoted(&clipped(said, MAX_NAME_CHARS))));
    let error =
        (!element.error.is_empty()).then(|| format!("error {}", quoted(&clipped(&element.error, MAX_TEXT_CHARS))));
    state.into_iter().chain(error)
}

fn percent_of(element: &Element) -> Option<f32> {
    element.range.map(|range| 100.0 * (range.current - range.min) / (range.max - range.min))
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
    let known =
        [(!label.is_empty()).then(|| quoted(label)), percent_of(element).map(|percent| format!("{percent:.0}%"))];
    let words = known.into_iter().flatten().chain(apps_own_words(element));
    format!("[progress{}]", words.map(|word| format!(" {word}")).collect::<String>())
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
    // The Hangul fillers count as letters and show nothing, and so do some marks that combine with a letter.
    let is_letter = |c: char| {
        c.is_alphabetic()
            && !c.is_numeric()
            && !is_combining_mark(c)
            && !matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}')
    };
    let is_plain_sign = |c: char| c.is_ascii_graphic() && !matches!(c, '"' | '[') || "€£¥₹°·•—–…".contains(c);
    let is_one_word = text.chars().all(|c| is_letter(c) || is_plain_sign(c)) && !text.chars().all(char::is_numeric);
    if text.starts_with(is_letter) || is_one_word { one_line(text) } else { quoted(text) }
}
