//! Files that people edit, however their editor saved them, and their mistakes in words that help.

use serde::de::DeserializeOwned;

use crate::text::one_line;
use crate::{Error, Result};

/// UTF-8 or UTF-16, with or without a byte order mark.
pub fn text(bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (_, _, true) => Err(Error::invalid("it is not UTF-8 text", "save it as UTF-8")),
        // A line break within a string would keep its carriage return.
        (text, ..) => Ok(text.replace("\r\n", "\n")),
    }
}

/// `check_version` comes first, since a newer file's keys would look like mistakes.
pub fn parse_toml<T: DeserializeOwned>(text: &str, check_version: impl FnOnce(u64) -> Result<()>) -> Result<T> {
    let table: toml::Table = toml::from_str(text).map_err(|error| explain(&error, text))?;
    check_version(table.get("version").and_then(toml::Value::as_integer).unwrap_or(1).unsigned_abs())?;
    toml::from_str(text).map_err(|error| explain(&error, text))
}

/// serde says "unknown field `x`, expected one of `a`, `b`", which has all that a suggestion needs.
fn explain(error: &toml::de::Error, text: &str) -> Error {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    let mut names = error.message().split('`').skip(1).step_by(2);
    let kinds = [("unknown field", "key"), ("unknown variant", "value")];
    let kind = kinds.into_iter().find(|(start, _)| error.message().starts_with(start));
    if let (Some((_, kind)), Some(unknown)) = (kind, names.next()) {
        return Error::invalid(format!("line {line}: unknown {kind} `{}`", one_line(unknown)), suggest(unknown, names));
    }
    let hint = typography_hint(text.lines().nth(line - 1).unwrap_or_default()).unwrap_or(
        "each line is key = value, with lists in square brackets, and text or a package's name in double quotes",
    );
    Error::invalid(format!("line {line}: {}", one_line(error.message())), hint)
}

/// What a web page or a phone's keyboard puts in, and the eye cannot tell from what TOML wants.
pub fn typography_hint(line: &str) -> Option<&'static str> {
    line.chars().find_map(|c| match c {
        '“' | '”' | '‘' | '’' => Some("use straight quotes (\") in place of curly ones"),
        _ if c.is_whitespace() && !c.is_ascii() => Some("that line has a no-break or other odd space; type it again"),
        _ => None,
    })
}

/// A hint that names the likeliest of `known`.
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let unknown: String = unknown.to_lowercase().chars().take(64).collect();
    let likeness = |known: &&str| strsim::jaro_winkler(&unknown, known);
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "there are none to choose from".to_owned(),
    }
}
