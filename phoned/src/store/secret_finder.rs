//! Finds secrets in bytes, however they are spaced. It needs no encoding: a byte that is not UTF-8 stands for the
//! character of that number, and NUL counts as spacing. So Western letters are found in Windows-1252 and UTF-16 too.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

/// A shorter secret would mask ordinary words, and could be guessed from where it does.
pub const MIN_CHARS: usize = 4;
/// From this length, punctuation inside a match is no coincidence. A PIN with a dot in it is more likely a price.
const PUNCTUATED_FROM_CHARS: usize = 8;
/// Characters that are further apart do not read as one value.
const MAX_GAP_BYTES: usize = 64;
/// Stands for a longer gap. It is in no UTF-8 text, and so in no secret.
const BREAK: u8 = 0xff;

/// What may stand between a secret's characters.
#[derive(Clone, Copy, PartialEq)]
enum Spacing {
    Punctuation,
    Spaces,
    /// For a secret that is little else than spacing.
    Nothing,
}

impl Spacing {
    fn of(value: &str) -> Self {
        let length = |spacing: Self| value.chars().filter(|character| !spacing.skips(*character)).count();
        match () {
            () if length(Self::Punctuation) >= PUNCTUATED_FROM_CHARS => Self::Punctuation,
            () if length(Self::Spaces) >= MIN_CHARS => Self::Spaces,
            () => Self::Nothing,
        }
    }

    fn skips(self, character: char) -> bool {
        let is_space = || {
            character.is_whitespace()
                || matches!(character, '\0' | '-' | '\u{ad}' | '\u{200b}'..='\u{2015}' | '\u{2212}' | '\u{feff}')
                || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        };
        match self {
            _ if character.is_ascii_alphanumeric() => false,
            Self::Punctuation => is_space() || matches!(character, '.' | ',' | '/' | '_' | '|' | '(' | ')' | '·' | '•'),
            Self::Spaces => is_space(),
            Self::Nothing => false,
        }
    }

    /// `bytes` without their spacing, and where each byte that is left was.
    fn squeeze(self, bytes: &[u8]) -> (Vec<u8>, Vec<usize>) {
        let (mut kept, mut places) = (Vec::with_capacity(bytes.len()), Vec::with_capacity(bytes.len()));
        let mut keep = |place: usize, byte: u8| {
            if places.last().is_some_and(|last| place - last > MAX_GAP_BYTES) {
                kept.push(BREAK);
                places.push(place);
            }
            kept.push(byte);
            places.push(place);
        };
        let mut start = 0;
        for chunk in bytes.utf8_chunks() {
            for (at, character) in chunk.valid().char_indices().filter(|(_, character)| !self.skips(*character)) {
                (start + at..start + at + character.len_utf8()).for_each(|place| keep(place, bytes[place]));
            }
            start += chunk.valid().len();
            for (place, byte) in (start..).zip(chunk.invalid()) {
                if !self.skips(char::from(*byte)) {
                    char::from(*byte).encode_utf8(&mut [0; 2]).bytes().for_each(|encoded| keep(place, encoded));
                }
            }
            start += chunk.invalid().len();
        }
        (kept, places)
    }
}

struct Pattern {
    name: String,
    squeezed: String,
    /// The length of its first half, from which on a match counts.
    half: usize,
    /// The spacing with which the secret itself begins and ends.
    edges: [String; 2],
}

impl Pattern {
    fn new(name: &str, value: &str, spacing: Spacing) -> Self {
        let skips = |character| spacing.skips(character);
        let squeezed = value.replace(skips, "");
        let least = squeezed.chars().count().div_ceil(2).max(MIN_CHARS);
        let half = squeezed.char_indices().nth(least).map_or(squeezed.len(), |(end, _)| end);
        let (before, after) = (
            &value[..value.len() - value.trim_start_matches(skips).len()],
            &value[value.trim_end_matches(skips).len()..],
        );
        Self { name: name.to_owned(), squeezed, half, edges: [before, after].map(str::to_owned) }
    }

    /// How many bytes of it `text` begins with, in whole characters.
    fn length_in(&self, text: &[u8]) -> usize {
        let mut length = self.squeezed.bytes().zip(text).take_while(|(a, b)| a == *b).count();
        while !self.squeezed.is_char_boundary(length) {
            length -= 1;
        }
        length
    }
}

/// The secrets of one spacing, with an automaton that finds the first half of any of them in one pass.
struct Group {
    spacing: Spacing,
    patterns: Vec<Pattern>,
    halves: AhoCorasick,
}

/// A secret, or its first half or more.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub place: Range<usize>,
    pub name: String,
    pub is_whole: bool,
    /// How many of the secret's characters are there.
    pub characters: usize,
}

#[derive(Default)]
pub struct Search {
    /// In order, and apart.
    pub found: Vec<Found>,
    /// Before this, no bytes that follow could change what is found.
    pub settled: usize,
}

pub struct SecretFinder(Vec<Group>);

impl SecretFinder {
    /// From each secret's name and value.
    pub fn new<'a>(secrets: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> anyhow::Result<Self> {
        let mut groups = Vec::new();
        for spacing in [Spacing::Punctuation, Spacing::Spaces, Spacing::Nothing] {
            let own = secrets.clone().filter(|(_, value)| !value.is_empty() && Spacing::of(value) == spacing);
            let patterns: Vec<_> = own.map(|(name, value)| Pattern::new(name, value, spacing)).collect();
            let halves = patterns.iter().map(|pattern| &pattern.squeezed[..pattern.half]);
            let halves = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(halves)?;
            groups.extend((!patterns.is_empty()).then_some(Group { spacing, patterns, halves }));
        }
        Ok(Self(groups))
    }

    pub fn search(&self, bytes: &[u8]) -> Search {
        // The last character may be cut short.
        let whole = bytes.len() - bytes.utf8_chunks().last().map_or(0, |last| unfinished(last.invalid()));
        let (mut all, mut settled) = (Vec::new(), if self.0.is_empty() { bytes.len() } else { whole });
        for group in &self.0 {
            let (squeezed, places) = group.spacing.squeeze(&bytes[..whole]);
            group.find(bytes, &squeezed, &places, &mut all);
            if places.last().is_some_and(|last| whole - last <= MAX_GAP_BYTES) {
                settled = group.begun(&squeezed).map_or(settled, |start| settled.min(places[start]));
            }
        }
        all.sort_by_key(|found: &Found| (found.place.start, std::cmp::Reverse((found.place.end, found.is_whole))));
        let mut found: Vec<Found> = Vec::new();
        for next in all {
            match found.last_mut().filter(|last| last.place.end > next.place.start) {
                Some(last) => last.place.end = last.place.end.max(next.place.end),
                None => found.push(next),
            }
        }
        let open = found.iter().find(|found| found.place.end > settled);
        Search { settled: open.map_or(settled, |open| settled.min(open.place.start)), found }
    }
}

/// The length of `invalid`, if it may be the start of a character.
fn unfinished(invalid: &[u8]) -> usize {
    if str::from_utf8(invalid).is_err_and(|error| error.error_len().is_none()) { invalid.len() } else { 0 }
}

impl Group {
    fn find(&self, bytes: &[u8], squeezed: &[u8], places: &[usize], all: &mut Vec<Found>) {
        let mut from = 0;
        while let Some(start) = self.halves.find(&squeezed[from..]).map(|half| from + half.start()) {
            let begun = self.patterns.iter().map(|pattern| (pattern, pattern.length_in(&squeezed[start..])));
            let furthest = begun
                .filter(|(pattern, length)| *length >= pattern.half)
                .min_by_key(|(pattern, length)| std::cmp::Reverse((*length, *length == pattern.squeezed.len())));
            let Some((pattern, length)) = furthest else { return };
            let (mut place, is_whole) =
                (places[start]..places[start + length - 1] + 1, length == pattern.squeezed.len());
            let [before, after] = pattern.edges.each_ref().map(String::as_bytes);
            place.start -= if bytes[..place.start].ends_with(before) { before.len() } else { 0 };
            place.end += if is_whole && bytes[place.end..].starts_with(after) { after.len() } else { 0 };
            let characters = pattern.squeezed[..length].chars().count();
            all.push(Found { place, name: pattern.name.clone(), is_whole, characters });
            from = start + length;
        }
    }

    /// The first place from which the rest is the start of a secret.
    fn begun(&self, squeezed: &[u8]) -> Option<usize> {
        let start_of = |pattern: &Pattern| {
            let earliest = (squeezed.len() + 1).saturating_sub(pattern.squeezed.len());
            (earliest..squeezed.len()).find(|start| pattern.squeezed.as_bytes().starts_with(&squeezed[*start..]))
        };
        self.patterns.iter().filter_map(start_of).min()
    }
}

impl Found {
    pub fn placeholder(&self) -> String {
        format!("{{{{{}secret:{}}}}}", if self.is_whole { "" } else { "part of " }, self.name)
    }
}

/// `bytes` with a placeholder for each of `found`.
pub fn replaced(bytes: &[u8], found: &[Found]) -> Vec<u8> {
    let (mut masked, mut from) = (Vec::with_capacity(bytes.len()), 0);
    for found in found {
        masked.extend_from_slice(&bytes[from..found.place.start]);
        masked.extend_from_slice(found.placeholder().as_bytes());
        from = found.place.end;
    }
    masked.extend_from_slice(&bytes[from..]);
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRETS: [(&str, &str); 5] = [
        ("pin", "2024"),
        ("card", "4111 2222 3333 4444"),
        ("word", "-pâté en croûte."),
        ("gaps", "a b c"),
        ("w", "secret"),
    ];

    fn finder() -> SecretFinder {
        SecretFinder::new(SECRETS.into_iter()).unwrap()
    }

    fn masked(bytes: &[u8]) -> String {
        String::from_utf8_lossy(&replaced(bytes, &finder().search(bytes).found)).into_owned()
    }

    #[test]
    fn a_secret_is_found_however_it_is_spaced() {
        for gap in ["", " ", "  ", "-", " - ", "\u{a0}", "\u{2009}", "\u{2013}", "\u{200e} ", ".", "/", "\r\n", "\t"] {
            let shown = format!("Card {}, ok", ["4111", "2222", "3333", "4444"].join(gap));
            assert_eq!(masked(shown.as_bytes()), "Card {{secret:card}}, ok", "{gap:?}");
        }
        for (text, expected) in [
            ("4111 222233 3344 44", "{{secret:card}}"),
            ("4111-2222-3333-444", "{{part of secret:card}}"),
            ("2 0 2 4!", "{{secret:pin}}!"),
            ("$20.24 and 202 and •••• 4444", "$20.24 and 202 and •••• 4444"),
            ("[-pâté en croûte.] pâtéencroûte", "[{{secret:word}}] {{secret:word}}"),
            ("abc a b c", "abc {{secret:gaps}}"),
            ("secret secret", "{{secret:w}} {{secret:w}}"),
        ] {
            assert_eq!(masked(text.as_bytes()), expected);
        }
    }

    #[test]
    fn no_encoding_turns_it_off() {
        assert_eq!(masked(b"caf\xe9 4111\xa02222\xa03333\xa04444 \xe9"), "caf\u{fffd} {{secret:card}} \u{fffd}");
        assert_eq!(masked(b"p\xe2t\xe9 en cro\xfbte!"), "{{secret:word}}!");
        let utf16: Vec<u8> = "4111222233334444".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(masked(&utf16), "{{secret:card}}\0");
    }

    #[test]
    fn a_stream_is_masked_alike_wherever_it_is_cut() {
        let (text, finder) =
            ("é 41 4111\u{2009}2222\n3333 4444 pâté en croûte 20 24 4111 2222 3 x".as_bytes(), finder());
        for cut in 0..=text.len() {
            let Search { mut found, settled } = finder.search(&text[..cut]);
            found.retain(|found| found.place.end <= settled);
            let first = String::from_utf8(replaced(&text[..settled], &found)).unwrap();
            assert_eq!(first + &masked(&text[settled..]), masked(text), "{cut}");
        }
    }
}
