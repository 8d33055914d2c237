//! What the classifier sees of a label. Training and judging share this, so a change here needs a new model.

use crate::text::{Folded, amounts, clean, is_unspaced};

/// A feature is a hash of this many bits, which leaves room in 32 for the number of a rule.
pub const FEATURE_BITS: u32 = 29;
/// Every label has this feature, whose weight is the score of a label that is like nothing.
const BIAS: u32 = 0;
const BIAS_VALUE: f32 = 0.5;
/// A run is measured in letters. A Chinese, Japanese or Korean character counts as two, and is a run by itself too.
const RUN_LENGTHS: std::ops::RangeInclusive<usize> = 3..=7;

/// FNV-1a. The model holds its values, so it cannot be the standard library's hash, which may change.
pub fn hash(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The words as they are spelt, less case, sums, digits and signs. Accents stay: Vietnamese has "bán" for Sell and
/// "bạn" for Friend.
fn spelt_words(label: &str) -> Vec<String> {
    let mut label = clean(label);
    for sum in amounts(&label).collect::<Vec<_>>().into_iter().rev() {
        label.replace_range(sum, " ");
    }
    let is_letter = |c: char| c.is_alphabetic() || unicode_normalization::char::is_combining_mark(c);
    label.split(|c| !is_letter(c)).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Equal for labels with the same words. `None` if there are no words.
pub fn label_key(label: &str) -> Option<u64> {
    let words = spelt_words(label);
    (!words.is_empty()).then(|| hash(words.concat().bytes()))
}

/// Each feature once, in order, with a value that falls as the label grows.
pub fn features(label: &str) -> Vec<(u32, f32)> {
    let feature = |kind: u8, text: &str| {
        let hash = hash(std::iter::once(kind).chain(text.bytes()));
        ((hash ^ hash >> 32) as u32 >> (32 - FEATURE_BITS)).max(BIAS + 1)
    };
    let words = spelt_words(label);
    let mut found: Vec<_> = words.iter().map(|word| feature(b'w', word)).collect();
    found.extend(words.first().map(|word| feature(b'f', word)));
    found.extend(words.last().map(|word| feature(b'l', word)));

    let line = folded_line(label);
    for (start, _) in line.char_indices() {
        let mut length = 0;
        for (at, character) in line[start..].char_indices() {
            length += 1 + usize::from(is_unspaced(character));
            if length > *RUN_LENGTHS.end() {
                break;
            }
            if RUN_LENGTHS.contains(&length) || is_unspaced(character) {
                found.push(feature(b'r', &line[start..start + at + character.len_utf8()]));
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    // A fourth root, since under a square root three letters in common would decide a short word.
    let value = 0.4 / (found.len().max(1) as f32).sqrt().sqrt();
    std::iter::once((BIAS, BIAS_VALUE)).chain(found.into_iter().map(|feature| (feature, value))).collect()
}

/// `^ pay now $`: the folded words, with marks at both ends, since where a verb stands tells a command from a noun.
fn folded_line(label: &str) -> String {
    let (folded, mut line) = (Folded::new(label), "^".to_owned());
    for word in folded.edges().windows(2).map(|ends| &folded.letters()[ends[0]..ends[1]]) {
        if !(word.starts_with(is_unspaced) && line.ends_with(is_unspaced)) {
            line.push(' ');
        }
        line.push_str(word);
    }
    line + " $"
}
