//! Compares texts as a person would.

use phoned_proto::text::words;

/// Whether `text` says nothing but some of `parts`, in any order and each at most once.
pub fn is_made_of<'a>(text: &str, parts: impl IntoIterator<Item = &'a str>) -> bool {
    let lowered = |text: &str| words(text).into_iter().map(str::to_lowercase).collect::<Vec<_>>();
    let (all, mut parts): (_, Vec<_>) = (lowered(text), parts.into_iter().map(lowered).collect());
    parts.retain(|part| !part.is_empty());
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    let mut rest = all.as_slice();
    while let Some(next) = parts.iter().position(|part| rest.starts_with(part)) {
        rest = &rest[parts.remove(next).len()..];
    }
    rest.is_empty() && !all.is_empty()
}

/// One space for each run of white space, and none of the characters that show nothing.
pub fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    let mut space_due = false;
    for character in text.chars().filter(|character| !is_invisible(*character)) {
        if character.is_whitespace() {
            space_due = !tidied.is_empty();
        } else {
            if std::mem::take(&mut space_due) {
                tidied.push(' ');
            }
            tidied.push(character);
        }
    }
    tidied
}

/// Joiners are kept: they shape emoji and several scripts.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffc}'
    )
}

/// The form in which a selector's text and a label are compared. Apps typeset what people type plainly.
pub fn fold(text: &str) -> String {
    let plain = |character| match character {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\u{2010}'..='\u{2013}' => '-',
        other => other,
    };
    tidy(text).to_lowercase().chars().map(plain).collect::<String>().replace('…', "...")
}

/// Whether `needle` is in `text` without beginning or ending in the middle of a word.
pub fn has_words(text: &str, needle: &str) -> bool {
    let joined = |a: Option<char>, b: Option<char>| a.is_some_and(is_in_word) && b.is_some_and(is_in_word);
    !needle.is_empty()
        && text.match_indices(needle).any(|(start, _)| {
            !joined(text[..start].chars().next_back(), needle.chars().next())
                && !joined(needle.chars().next_back(), text[start + needle.len()..].chars().next())
        })
}

/// Thai, Chinese and Japanese put no spaces between words, so there any character may end one.
fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() && !matches!(character, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}
