//! The model's file. Numbers are big-endian, so that records sort as bytes and are searched in place.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 8 | A hash of the examples' classes and features |
//! | 4 | The number of examples |
//! | 7 each | An example: 6 bytes of its label's key, and its class |
//! | 5 each | A weight: its feature and rule in 4 bytes, and its value as a signed byte |

use super::features::FEATURE_BITS;

const RULE_BITS: u32 = 32 - FEATURE_BITS;
/// A stored weight of 1 is worth this much.
const WEIGHT_STEP: f32 = 1.0 / 32.0;

#[derive(Default)]
pub struct Model<'a> {
    pub digest: u64,
    examples: &'a [[u8; 7]],
    weights: &'a [[u8; 5]],
}

fn example_record(key: u64, class: u8) -> [u8; 7] {
    let [_, _, a, b, c, d, e, f] = key.to_be_bytes();
    [a, b, c, d, e, f, class]
}

impl<'a> Model<'a> {
    /// A file that is cut short knows nothing, so that the trainer builds before there is a model.
    pub fn read(bytes: &'a [u8]) -> Self {
        let parse = || {
            let (digest, rest) = bytes.split_first_chunk()?;
            let (count, rest) = rest.split_first_chunk()?;
            let (examples, weights) = rest.split_at_checked(u32::from_be_bytes(*count) as usize * 7)?;
            let (examples, weights) = (examples.as_chunks().0, weights.as_chunks().0);
            Some(Self { digest: u64::from_be_bytes(*digest), examples, weights })
        };
        parse().unwrap_or_default()
    }

    pub fn class_of(&self, key: u64) -> Option<usize> {
        let wanted = example_record(key, 0);
        let found = self.examples.get(self.examples.partition_point(|record| *record < wanted))?;
        (found[..6] == wanted[..6]).then_some(found[6].into())
    }

    /// The number of each rule for which `feature` counts, and its weight there.
    pub fn weights_of(&self, feature: u32) -> impl Iterator<Item = (usize, f32)> {
        let key = |&[a, b, c, d, _]: &[u8; 5]| u32::from_be_bytes([a, b, c, d]);
        let from = self.weights.partition_point(|record| key(record) >> RULE_BITS < feature);
        let records = self.weights[from..].iter().take_while(move |record| key(record) >> RULE_BITS == feature);
        records.map(move |record| {
            ((key(record) % (1 << RULE_BITS)) as usize, f32::from(record[4].cast_signed()) * WEIGHT_STEP)
        })
    }
}

/// An example is a key and a class, and a weight a feature, a rule's number and a value.
pub fn write(
    digest: u64,
    examples: impl Iterator<Item = (u64, u8)>,
    weights: impl Iterator<Item = (u32, usize, f32)>,
) -> Vec<u8> {
    let mut examples: Vec<_> = examples.map(|(key, class)| example_record(key, class)).collect();
    let record = |(feature, rule, weight): (u32, usize, f32)| {
        let [a, b, c, d] = (feature << RULE_BITS | rule as u32).to_be_bytes();
        [a, b, c, d, ((weight / WEIGHT_STEP).round() as i8).cast_unsigned()]
    };
    let mut weights: Vec<_> = weights.map(record).collect();
    examples.sort_unstable();
    weights.sort_unstable();
    let count = (examples.len() as u32).to_be_bytes();
    [&digest.to_be_bytes()[..], &count, examples.as_flattened(), weights.as_flattened()].concat()
}
