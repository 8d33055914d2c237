//! A pattern for the phone's grep that matches every line that the caller's does, and perhaps some more.
//!
//! Android's grep reads plain POSIX patterns, byte by byte: `\d` is the letter d, `(?i)` is an error, and a dot is half
//! of an é. Termux's has GNU's additions. So only what every grep reads alike is used, and the rest is left open.

use phoned_proto::{Error, Result};
use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

/// One character that is not printable ASCII, of however many bytes.
const UNPRINTABLE: &str = "[^ -~]+";
/// grep copies a part for each time that it must occur.
const MAX_COUNT: u32 = 8;
/// A class that lacks only a few of the 95 printable characters narrows nothing down.
const MAX_MEMBERS: usize = 80;
/// Well within what a line for the phone's shell may have.
const MAX_BYTES: usize = 2000;

pub fn of(pattern: &Regex) -> Result<String> {
    let widened = widen(&regex_syntax::parse(pattern.as_str()).map_err(Error::internal)?);
    // In brackets, since POSIX has no empty pattern.
    Ok(format!("({})", if widened.len() <= MAX_BYTES { &widened } else { "" }))
}

/// Empty for a part that asks for no characters, such as `^` or `\b`.
fn widen(part: &Hir) -> String {
    match part.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().map(plain).collect(),
        HirKind::Class(Class::Unicode(class)) => any_of(class.iter().map(|it| (it.start(), it.end())).collect()),
        HirKind::Class(Class::Bytes(class)) => {
            any_of(class.iter().map(|it| (it.start().into(), it.end().into())).collect())
        }
        HirKind::Capture(group) => widen(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(widen).collect(),
        HirKind::Alternation(branches) => either(branches.iter().map(widen).collect()),
        HirKind::Repetition(Repetition { min, sub, .. }) => match widen(sub) {
            nothing if nothing.is_empty() => nothing,
            // A count within a count would multiply the copies.
            once if once.contains(",}") && *min > 0 => format!("({once})+"),
            once => format!("({once}){{{},}}", MAX_COUNT.min(*min)),
        },
    }
}

fn plain(character: char) -> String {
    match character {
        _ if character.is_ascii_control() => UNPRINTABLE.to_owned(),
        _ if r"\^$.[()|*+?{".contains(character) => format!(r"\{character}"),
        _ => character.to_string(),
    }
}

/// POSIX has no empty branch.
fn either(branches: Vec<String>) -> String {
    let filled: Vec<_> = branches.iter().map(String::as_str).filter(|branch| !branch.is_empty()).collect();
    match filled.len() {
        0 => String::new(),
        count => format!("({}){}", filled.join("|"), if count < branches.len() { "?" } else { "" }),
    }
}

fn any_of(ranges: Vec<(char, char)>) -> String {
    let members = (' '..='~').filter(|it| ranges.iter().any(|(first, last)| (first..=last).contains(&it)));
    // These four cannot be escaped within brackets.
    let (awkward, usual): (String, String) = members.partition(|member| "[]^-".contains(*member));
    if usual.len() > MAX_MEMBERS {
        return ".+".to_owned();
    }
    let mut branches: Vec<_> = awkward.chars().map(plain).collect();
    branches.extend((!usual.is_empty()).then(|| format!("[{usual}]")));
    branches.extend(ranges.iter().any(|(first, last)| *first < ' ' || *last > '~').then(|| UNPRINTABLE.to_owned()));
    either(branches)
}
