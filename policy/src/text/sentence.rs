//! Splits prose into sentences, so that an "if" or a "never" in one does not speak for the next.

/// The sentences of `text`, each with its closing mark. The dot of "4.99" or "example.com" ends none.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let ends = text.char_indices().filter_map(|(at, mark)| {
        let end = at + mark.len_utf8();
        let closes =
            matches!(mark, '。' | '।') || (matches!(mark, '.' | '!' | '?' | '؟') && text[end..].starts_with(' '));
        closes.then_some(end)
    });
    let mut start = 0;
    let pieces = ends.chain([text.len()]).map(move |end| text[std::mem::replace(&mut start, end)..end].trim());
    pieces.filter(|piece| !piece.is_empty())
}
