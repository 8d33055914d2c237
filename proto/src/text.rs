//! Keeps untrusted text as text, in a terminal or a prompt.

/// Whether a character could move a terminal's cursor, break a line or reorder what follows it.
pub fn is_disruptive(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with disruptive characters written as escapes, so that it stays on one line.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        push_visible(&mut line, character);
    }
    line
}

/// As [`one_line`], but line breaks are kept.
pub fn printable(text: &str) -> String {
    text.lines().map(one_line).collect::<Vec<_>>().join("\n")
}

/// JSON lets through characters that a terminal obeys, or that reorder a line. Their escapes mean the same.
pub fn json_line(value: &serde_json::Value) -> String {
    let is_direction_mark = |character| matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}');
    value.to_string().chars().fold(String::new(), |mut line, character| {
        if is_direction_mark(character) {
            push_escape(&mut line, character)
        } else {
            push_visible(&mut line, character)
        }
        line
    })
}

/// As [`one_line`], in double quotes that nothing inside can close.
pub fn quoted(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 2);
    line.push('"');
    for character in text.chars() {
        if matches!(character, '"' | '\\') {
            line.push('\\');
        }
        push_visible(&mut line, character);
    }
    line.push('"');
    line
}

/// At most `limit` characters of `text`, ending in an ellipsis if some were cut.
pub fn clipped(text: &str, limit: usize) -> std::borrow::Cow<'_, str> {
    let mut starts = text.char_indices().skip(limit.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

/// The words of `text`, without the marks that only join phrases. Signs and decimal points stay.
pub fn words(text: &str) -> Vec<&str> {
    let pieces = text.split(|character: char| character.is_whitespace() || "，。、；·•|".contains(character));
    pieces.map(|piece| piece.trim_end_matches([',', '.', ';', ':'])).filter(|word| !word.is_empty()).collect()
}

/// Whether `text` says nothing but some of `parts` that follow one another, as a row's description often does.
pub fn is_run_of(text: &str, parts: &[&str]) -> bool {
    let lowered = |text: &str| words(text).into_iter().map(str::to_lowercase).collect::<Vec<_>>();
    let (wanted, parts) = (lowered(text), Vec::from_iter(parts.iter().map(|part| lowered(part))));
    let ends_on_a_part = |first: usize| {
        let rests = parts[first..].iter().scan(wanted.as_slice(), |rest, part| {
            *rest = rest.strip_prefix(part.as_slice())?;
            Some(rest.len())
        });
        rests.min() == Some(0)
    };
    !wanted.is_empty() && (0..parts.len()).any(ends_on_a_part)
}

fn push_visible(line: &mut String, character: char) {
    match character {
        '\n' => line.push_str("\\n"),
        '\t' => line.push_str("\\t"),
        _ if is_disruptive(character) => push_escape(line, character),
        _ => line.push(character),
    }
}

fn push_escape(line: &mut String, character: char) {
    line.push_str(&format!("\\u{:04x}", u32::from(character)));
}

/// For a flag whose empty value would mean "any", as when a script's variable is unset.
pub fn not_blank(given: &str) -> Result<String, &'static str> {
    if given.trim().is_empty() { Err("it is empty; leave the flag out to mean any") } else { Ok(given.to_owned()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_escapes_its_quotes_or_its_line() {
        assert_eq!(quoted("a\"\\\n\u{1b}[2J\u{202e}b"), r#""a\"\\\n\u001b[2J\u202eb""#);
        assert_eq!(printable("one\ntwo\u{7}"), "one\ntwo\\u0007");
        assert_eq!(one_line("नमस्ते 👩‍👧"), "नमस्ते 👩‍👧");
    }

    #[test]
    fn json_means_the_same_with_its_controls_escaped() {
        let value = serde_json::json!({ "k\u{85}": "é\u{9b}2J\u{7f}\u{202e}\u{2066}\u{200f}\u{61c}\n" });
        let line = json_line(&value);
        assert_eq!(line, r#"{"k\u0085":"é\u009b2J\u007f\u202e\u2066\u200f\u061c\n"}"#);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&line).unwrap(), value);
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clipped("héllo", 5), "héllo");
        assert_eq!(clipped("héllo!", 5), "héll…");
    }
}
