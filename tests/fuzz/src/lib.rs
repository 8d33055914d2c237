//! Tries a property on damaged copies of real samples. By default that is a quick, seeded test; `FUZZ_SECONDS` makes it
//! a fuzz run, and `FUZZ_SEED` another one. A failing input is shrunk and printed.

use std::cell::Cell;
use std::ops::Range;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

const MAX_EDITS: usize = 5;
const MAX_SPAN: usize = 60;
const MAX_REPEATS: usize = 200;
/// The edges of each type of number, each type of JSON, and text that means something to a terminal, a page or a shell.
const AWKWARD_WORDS: &str = "0 1 -1 255 512 65535 65536 2147483647 -2147483648 4294967295 18446744073709551615 \
    99999999999999999999 1e308 0.5 null true false [] {} [{}] [0] \"\" \"a\" é İ 👍 \u{feff} \u{202e} \u{1b}[2J \\u001b \
    \\u0000 \\ud800 \\n \\\" <script> \0 \r\n \n \t";

/// `property` panics if it does not hold, and says whether the parser accepted the input. `words` are the format's own,
/// with spaces between them.
pub fn fuzz(name: &str, samples: &[impl AsRef<[u8]>], words: &str, cases: u32, property: impl Fn(&[u8]) -> bool) {
    let samples: Vec<_> = samples.iter().map(AsRef::as_ref).collect();
    for sample in &samples {
        assert!(property(sample), "a sample is refused: {}", sample.escape_ascii());
    }
    let words = AWKWARD_WORDS.split(' ').chain(words.split(' ')).map(str::as_bytes).collect();
    let material = Material { samples, words };
    let recipes = (any::<Index>(), prop::collection::vec(any::<Edit>(), 1..=MAX_EDITS));
    let input_of = |(sample, edits): (Index, Vec<Edit>)| {
        edits.iter().fold(sample.get(&material.samples).to_vec(), |input, edit| material.apply(input, edit))
    };

    let (tried, accepted, slowest) = (Cell::new(0), Cell::new(0), Cell::new(Duration::ZERO));
    let (first_seed, start) = (setting("FUZZ_SEED"), Instant::now());
    for round in 0_u64.. {
        let rng_seed = RngSeed::Fixed((first_seed << 32) + round);
        let config = Config { cases, rng_seed, failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&recipes, |recipe| {
            let (input, start) = (input_of(recipe), Instant::now());
            accepted.set(accepted.get() + u64::from(property(&input)));
            tried.set(tried.get() + 1);
            slowest.set(slowest.get().max(start.elapsed()));
            Ok(())
        });
        match outcome {
            Err(TestError::Fail(why, recipe)) => panic!("{why}\ninput: {}", input_of(recipe).escape_ascii()),
            Err(TestError::Abort(why)) => panic!("{why}"),
            Ok(()) if start.elapsed().as_secs() >= setting("FUZZ_SECONDS") => break,
            Ok(()) => {}
        }
    }
    let (tried, accepted) = (tried.get(), accepted.get());
    println!("{name}: {tried} inputs, {accepted} accepted, the slowest in {:.0?}", slowest.get());
    assert!(0 < accepted && accepted < tried, "the damage is too heavy or too light to prove anything");
}

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(0, |value| value.parse().unwrap_or_else(|_| panic!("{name} is not a whole number")))
}

/// What to do, where, and two more choices whose meaning depends on the first.
type Edit = (Index, Index, Index, Index);

struct Material<'a> {
    samples: Vec<&'a [u8]>,
    words: Vec<&'a [u8]>,
}

impl Material<'_> {
    /// Most edits swap a whole word or value, since an input whose syntax is broken never gets far.
    fn apply(&self, mut input: Vec<u8>, (kind, place, choice, size): &Edit) -> Vec<u8> {
        let at = place.index(input.len() + 1);
        let span = |bytes: &[u8], start: usize| start..bytes.len().min(start + 1 + size.index(MAX_SPAN));
        let (word, other) = (choice.get(&self.words).to_vec(), *size.get(&self.samples));
        let elsewhere = choice.index(other.len());
        let (range, replacement) = match kind.index(16) {
            0..=3 => (word_from(&input, at), word),
            4..=6 => (word_from(&input, at), other[word_from(other, elsewhere)].to_vec()),
            7 | 8 => (value_from(&input, at), word),
            9 => (value_from(&input, at), other[value_from(other, elsewhere)].to_vec()),
            10 => (at..at, word),
            11 => (at..at, other[span(other, elsewhere)].to_vec()),
            12 => (at..at, input[span(&input, at)].repeat(1 + choice.index(MAX_REPEATS))),
            13 => (at..input.len().min(at + 1), choice.index(256).to_le_bytes()[..1].to_vec()),
            14 => (span(&input, at), Vec::new()),
            _ => (at..input.len(), Vec::new()),
        };
        input.splice(range, replacement);
        input
    }
}

fn position_from(bytes: &[u8], from: usize, is_it: impl Fn(&u8) -> bool) -> usize {
    bytes[from..].iter().position(is_it).map_or(bytes.len(), |offset| from + offset)
}

/// The next whole run of letters and digits.
fn word_from(bytes: &[u8], from: usize) -> Range<usize> {
    let is_gap = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_';
    let start = position_from(bytes, position_from(bytes, from, is_gap), |byte| !is_gap(byte));
    start..position_from(bytes, start, is_gap)
}

/// What follows the next colon, up to the end of a JSON value.
fn value_from(bytes: &[u8], from: usize) -> Range<usize> {
    let start = bytes.len().min(position_from(bytes, from, |byte| *byte == b':') + 1);
    let depth = Cell::new(0);
    let end = position_from(bytes, start, |byte| {
        let is_end = depth.get() == 0 && b",]}\n".contains(byte);
        depth.set(depth.get() + i32::from(b"[{".contains(byte)) - i32::from(b"]}".contains(byte)));
        is_end
    });
    start..end
}
