//! Whether a field holds what was typed, though the app may lay it out in its own way.

use phoned_wire::{Flags, Node};

/// Two fields side by side are more likely a first and a last name.
const MIN_BOXES: usize = 3;
/// A number this long is a phone's or a card's, whose groups mean nothing. A date has fewer digits.
const MIN_REGROUPED_DIGITS: usize = 9;

pub fn contents(field: &Node) -> &str {
    if field.is(Flags::SHOWING_HINT) { "" } else { &field.text }
}

/// The places in `nodes` of the field at `first` and of those that a code may run on into: the like fields after it on
/// its line. Only `first`, if it is not in such a row.
pub fn boxes_from(nodes: &[Node], first: usize) -> Vec<usize> {
    let own = nodes[first].bounds;
    let is_alike = |place: &usize| {
        let other = nodes[*place].bounds;
        // The box that has focus may be drawn a little larger.
        nodes[*place].is(Flags::EDITABLE)
            && (own.top..own.bottom).contains(&other.center().y)
            && (own.width() - other.width()).abs() <= own.width() / 4
    };
    let row: Vec<_> = (first..nodes.len()).filter(is_alike).collect();
    if row.len() >= MIN_BOXES && row[0] == first { row } else { vec![first] }
}

pub fn joined(nodes: &[Node], boxes: &[usize]) -> String {
    boxes.iter().map(|place| contents(&nodes[*place])).collect()
}

/// Whether `held` is `typed`, but for capitals and for separators that cannot change what it means.
pub fn says_the_same(typed: &str, held: &str) -> bool {
    let ((typed_characters, typed_gaps), (characters, gaps)) = (split(typed), split(held));
    let is_same = |(typed, held): (&char, &char)| typed == held || typed.to_uppercase().eq([*held]);
    if typed_characters.len() != characters.len() || !typed_characters.iter().zip(&characters).all(is_same) {
        return false;
    }
    let is_spacing = |gap: &str| gap.chars().all(is_spacing);
    let is_regrouped = characters.iter().filter(|character| character.is_ascii_digit()).count() >= MIN_REGROUPED_DIGITS
        && !characters.iter().any(|character| character.is_alphabetic())
        && gaps.iter().any(|gap| !gap.is_empty());
    typed_gaps.iter().zip(&gaps).enumerate().all(|(place, (typed_gap, gap))| {
        let sides = [place.checked_sub(1).map(|before| characters[before]), characters.get(place).copied()];
        let both = |is: fn(char) -> bool| sides.iter().all(|side| side.is_some_and(is));
        let is_in_number = both(|side| side.is_ascii_digit());
        match (typed_gap.as_str(), gap.as_str()) {
            (typed_gap, gap) if typed_gap == gap => true,
            // One point could be a decimal point, as in a field that takes 1250 for 12.50.
            ("", ".") => is_in_number && !typed.contains('.') && held.matches('.').count() > 1,
            ("", ",") => {
                is_in_number && !typed.contains(',') && characters[0] != '0' && is_thousands(&gaps[place + 1..])
            }
            ("", ":" | "'" | "’") => is_in_number,
            // Anywhere else, a hyphen or a bracket could be a minus.
            ("", gap) if both(char::is_alphanumeric) => is_spacing(gap),
            ("", "(") => place == 0 && gaps[..characters.len()].iter().any(|gap| gap.contains(')')),
            ("", gap) => !characters.is_empty() && gap.chars().all(is_blank),
            ("(", "") if place == 0 => is_regrouped,
            (typed_gap, gap) => {
                is_in_number && is_spacing(typed_gap) && is_spacing(gap) && (is_regrouped || !gap.is_empty())
            }
        }
    })
}

/// `gaps` are those after each digit that follows a comma. In India, every group but the last has two digits.
fn is_thousands(gaps: &[String]) -> bool {
    match gaps.iter().position(|gap| !gap.is_empty()) {
        Some(1) => gaps[1] == ",",
        Some(digits_before) => digits_before == 2,
        None => gaps.len() == 3,
    }
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' | '\u{200e}' | '\u{202a}' | '\u{202c}')
}

fn is_spacing(character: char) -> bool {
    is_blank(character) || matches!(character, '-' | '\u{2010}'..='\u{2013}' | '(' | ')' | '/')
}

/// The characters that are no separators, and the separators before each of them and after the last.
fn split(text: &str) -> (Vec<char>, Vec<String>) {
    let (mut characters, mut gaps, mut gap) = (Vec::new(), Vec::new(), String::new());
    for character in text.chars() {
        if is_spacing(character) || matches!(character, '.' | ',' | ':' | '\'' | '’') {
            gap.push(character);
        } else {
            characters.push(character);
            gaps.push(std::mem::take(&mut gap));
        }
    }
    gaps.push(gap);
    (characters, gaps)
}

#[cfg(test)]
mod tests {
    use super::says_the_same;

    #[test]
    fn separators_and_capitals_may_be_added() {
        for (typed, held) in [
            ("4111111111111111", "4111 1111 1111 1111"),
            ("+15550104477", "+1 (555) 010-4477"),
            ("55501 04477", "(555) 010-4477"),
            ("(555) 010-4477", "555-010-4477"),
            ("12345678909", "123.456.789-09"),
            ("1226", "12 / 26"),
            ("12-31-2026", "12/31/2026"),
            ("0930", "09:30"),
            ("-1250.5", "-1,250.5"),
            ("1250000", "12,50,000"),
            ("sw1a1aa", "SW1A 1AA"),
            ("émile", "Émile"),
        ] {
            assert!(says_the_same(typed, held), "{typed} as {held}");
        }
    }

    #[test]
    fn nothing_may_be_lost_or_come_to_mean_something_else() {
        for (typed, held) in [
            ("12.50", "1250"),
            ("12.50", "1,250"),
            ("12.50", "12,50"),
            ("1250", "12.50"),
            ("1250", "12,50"),
            ("1250", "1.250"),
            ("0500", "0,500"),
            ("125000", "1.250,00"),
            ("125000", "1,250.00"),
            ("-5", "5"),
            ("5", "-5"),
            ("5", "5-"),
            ("5", "(5)"),
            ("5", ".5"),
            ("$5", "$-5"),
            ("-5550104477", "555 010 4477"),
            ("10-20", "1020"),
            ("1-12-2026", "11-2-2026"),
            ("4111 1111 1111", "411111111111"),
            ("a b", "ab"),
            ("a\nb", "a b"),
            ("its", "it's"),
            ("Ab", "ab"),
            ("12345", "1234"),
            ("", " "),
        ] {
            assert!(!says_the_same(typed, held), "{typed} as {held}");
        }
    }
}
