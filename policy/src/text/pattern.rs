//! The pattern language of the rule files: words, `(a|b|)` for a choice, `*` for anything, `$` for "has an amount".
//!
//! It is not a regular expression because it has to ignore spacing and still respect the ends of words, and because
//! thousands of patterns must load in milliseconds.

use super::Folded;

/// The first two letters of a match, by which patterns are looked up. The second is `\0` if any will do.
pub type Key = [char; 2];

/// Joins the options of a choice. Folding leaves only letters, so no option holds it.
const OR: char = '|';

#[derive(Clone, Debug)]
enum Part {
    /// The options, joined by [`OR`].
    Choice(Box<str>),
    /// A `*` stops at the end of a word on each side where a space is written.
    Anything { edge_before: bool, edge_after: bool },
}

#[derive(Clone, Debug)]
pub struct Pattern {
    parts: Box<[Part]>,
    /// Set if the pattern begins with `*`: whether a match must then begin with a word.
    floats: Option<bool>,
    needs_amount: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// A `*` stood for something.
    Partly,
    Exactly,
}

impl Pattern {
    pub fn parse(source: &str) -> Result<Self, &'static str> {
        let needs_amount = source.contains('$');
        let source = source.replace('$', "");
        let mut rest = source.trim();
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let (words, tail) = rest.split_at(rest.find(['(', ')', '|', '*']).unwrap_or(rest.len()));
            let letters = Folded::new(words);
            if !letters.letters().is_empty() {
                parts.push(Part::Choice(letters.letters().into()));
            }
            rest = if let Some(tail) = tail.strip_prefix('*') {
                parts.push(Part::Anything { edge_before: words.ends_with(' '), edge_after: tail.starts_with(' ') });
                tail
            } else if let Some(tail) = tail.strip_prefix('(') {
                let (options, tail) = tail.split_once(')').ok_or("a `(` is never closed")?;
                if options.contains(['(', '*']) {
                    return Err("a choice cannot hold `(` or `*`");
                }
                let options: Vec<_> = options.split('|').map(Folded::new).collect();
                parts.push(Part::Choice(options.iter().map(Folded::letters).collect::<Vec<_>>().join("|").into()));
                tail
            } else if tail.is_empty() {
                tail
            } else {
                return Err("`|` and `)` belong in a choice such as `(pay|buy)`");
            };
        }
        let floats = match parts.first() {
            Some(&Part::Anything { edge_after, .. }) => {
                parts.remove(0);
                Some(edge_after)
            }
            _ => None,
        };
        let pattern = Self { parts: parts.into(), floats, needs_amount };
        if pattern.keys().is_empty() {
            return Err("it needs a word that is not optional, before any second `*`; digits and signs are ignored");
        }
        Ok(pattern)
    }

    /// One of these begins every match. Empty if a match could begin with anything.
    pub fn keys(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        for part in &self.parts {
            let Part::Choice(options) = part else { break };
            keys.extend(options.split(OR).filter_map(Self::key_of));
            if !options.split(OR).any(str::is_empty) {
                keys.sort_unstable();
                keys.dedup();
                return keys;
            }
        }
        Vec::new()
    }

    pub fn key_of(letters: &str) -> Option<Key> {
        let mut letters = letters.chars();
        Some([letters.next()?, letters.next().unwrap_or('\0')])
    }

    /// `None` if a match begins the text; otherwise whether it must begin a word.
    pub fn floats(&self) -> Option<bool> {
        self.floats
    }

    /// How the pattern fits `text` if its first word is at `start`.
    pub fn fit(&self, text: &Folded, start: usize) -> Option<Fit> {
        if (self.needs_amount && !text.has_amount) || !self.may_begin(&text.letters()[start..]) {
            return None;
        }
        if !self.reaches_end(text, start, Fit::Partly) {
            return None;
        }
        Some(if start == 0 && self.reaches_end(text, 0, Fit::Exactly) { Fit::Exactly } else { Fit::Partly })
    }

    /// Turns most texts away before anything is allocated.
    fn may_begin(&self, letters: &str) -> bool {
        match self.parts.first() {
            Some(Part::Choice(options)) => each_option(options).any(|option| letters.as_bytes().starts_with(option)),
            _ => true,
        }
    }

    /// Follows every way of matching at once, so that no pattern takes exponential time.
    fn reaches_end(&self, text: &Folded, start: usize, fit: Fit) -> bool {
        let letters = text.letters();
        let (mut reached, mut next) = (vec![start], Vec::new());
        for part in &self.parts {
            match *part {
                Part::Choice(ref options) => {
                    for option in each_option(options) {
                        let fitting = reached.iter().filter(|at| letters.as_bytes()[**at..].starts_with(option));
                        next.extend(fitting.map(|at| at + option.len()));
                    }
                    next.sort_unstable();
                    next.dedup();
                }
                Part::Anything { .. } if fit == Fit::Exactly => continue,
                Part::Anything { edge_before, edge_after } => {
                    let Some(&first) = reached.iter().find(|at| !edge_before || text.is_edge(**at)) else {
                        return false;
                    };
                    if edge_after {
                        next.extend(text.edges().iter().filter(|at| **at >= first));
                    } else {
                        next.extend((first..=letters.len()).filter(|at| letters.is_char_boundary(*at)));
                    }
                }
            }
            if next.is_empty() {
                return false;
            }
            std::mem::swap(&mut reached, &mut next);
            next.clear();
        }
        reached.last() == Some(&letters.len())
    }
}

fn each_option(options: &str) -> impl Iterator<Item = &[u8]> {
    options.as_bytes().split(|byte| char::from(*byte) == OR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_respect_the_ends_of_words() {
        let cases = [
            ("pay *", "Pay", Some(Fit::Exactly)),
            ("pay *", "Pay the bill", Some(Fit::Partly)),
            ("pay *", "Payments", None),
            ("pay*", "Payments", Some(Fit::Partly)),
            ("pay (now|)", "P a y N o w", Some(Fit::Exactly)),
            ("pay (now|)", "Pay later", None),
            ("delete * account", "Delete my old account", Some(Fit::Partly)),
            ("delete * account", "Delete subaccount", None),
            ("$ send *", "Send €5", Some(Fit::Exactly)),
            ("$ send *", "Send 5", None),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(Pattern::parse(pattern).unwrap().fit(&Folded::new(text), 0), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn a_pattern_that_is_malformed_or_matches_everything_is_refused() {
        for pattern in ["", "*", "* *", "123", "(pay|)", "(pay", "pay|buy", "((a|b)|c)", "(a *|b)"] {
            assert!(Pattern::parse(pattern).is_err(), "{pattern}");
        }
    }
}
