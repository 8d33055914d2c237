//! Makes the model from the files of examples: a support vector machine for each rule against all else.
//!
//! It draws no random numbers and uses only exact arithmetic, so the same examples give the same bytes everywhere.

use std::collections::BTreeMap;

use super::features::{features, hash, label_key};
use super::format::{self, Model};
use super::{Class, MODEL, RULES};

const ROUNDS: usize = 12;
/// What a wrongly placed example costs, against large weights.
const COST: f32 = 2.0;
/// Only the largest weights are kept, so that the model stays under 1 MB.
const MAX_WEIGHTS: usize = 140_000;

struct Example {
    key: u64,
    class: Class,
    /// Its place in [`Class::all`].
    rank: u8,
    features: Vec<(u32, f32)>,
}

/// `files` are names and contents. An error names the file and the line.
pub fn train(files: &[(String, String)]) -> Result<Vec<u8>, String> {
    let examples = read(files)?;
    let mut all: Vec<_> = examples.iter().flat_map(|example| example.features.iter().map(|pair| pair.0)).collect();
    all.sort_unstable();
    all.dedup();
    let column = |&(feature, value): &(u32, f32)| (all.partition_point(|other| *other < feature), value);
    let rows: Vec<Vec<_>> = examples.iter().map(|example| example.features.iter().map(column).collect()).collect();

    let mut weights = Vec::new();
    for (head, rule) in RULES.into_iter().enumerate() {
        let signs = examples.iter().map(|example| if example.class == Class::Risky(rule) { 1.0 } else { -1.0 });
        let fitted = fit(&rows, &signs.collect::<Vec<_>>(), all.len());
        weights.extend(all.iter().zip(fitted).map(|(feature, weight)| (*feature, head, weight)));
    }
    weights.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
    let known = examples.iter().map(|example| (example.key, example.rank));
    Ok(format::write(digest(&examples), known, weights.into_iter().take(MAX_WEIGHTS)))
}

/// Whether the built-in model was made from `files`, as this code reads them.
pub fn is_current(files: &[(String, String)]) -> Result<bool, String> {
    Ok(digest(&read(files)?) == Model::read(MODEL).digest)
}

fn digest(examples: &[Example]) -> u64 {
    hash(examples.iter().flat_map(|example| {
        example.features.iter().flat_map(|(feature, _)| feature.to_be_bytes()).chain([example.rank])
    }))
}

/// The examples in the order of their keys, which shuffles them. Words that stand in two classes, as in two languages
/// they may, go to the graver.
fn read(files: &[(String, String)]) -> Result<Vec<Example>, String> {
    let mut examples = BTreeMap::<u64, (u8, Class, &str)>::new();
    for (name, text) in files {
        let mut section = None;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
            let fault = |what: &str| format!("{name}, line {number}: {what}");
            if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                let found = (0..).zip(Class::all()).find(|(_, class)| class.name() == heading);
                section = Some(found.ok_or_else(|| fault(&format!("there is no class `{heading}`")))?);
            } else if !line.is_empty() && !line.starts_with('#') {
                let (rank, class) = section.ok_or_else(|| fault("a heading such as [send] must come first"))?;
                for (key, label) in line.split('|').filter_map(|label| Some((label_key(label)?, label))) {
                    let entry = examples.entry(key).or_insert((rank, class, label));
                    if entry.0 < rank {
                        *entry = (rank, class, label);
                    }
                }
            }
        }
    }
    let example = |(key, (rank, class, label))| Example { key, class, rank, features: features(label) };
    Ok(examples.into_iter().map(example).collect())
}

/// Coordinate descent on the dual of the squared hinge loss (Hsieh and others, 2008). The crates that train linear
/// models want dense rows, and these have a few dozen values in half a million columns.
fn fit(rows: &[Vec<(usize, f32)>], signs: &[f32], columns: usize) -> Vec<f32> {
    let (mut weights, mut shares) = (vec![0.0_f32; columns], vec![0.0_f32; rows.len()]);
    let slack = 0.5 / COST;
    for _ in 0..ROUNDS {
        for ((row, sign), share) in rows.iter().zip(signs).zip(&mut shares) {
            let (score, length) = row.iter().fold((0.0, 0.0), |(score, length), (column, value)| {
                (score + weights[*column] * value, length + value * value)
            });
            let step = (-(sign * score - 1.0 + slack * *share) / (length + slack)).max(-*share);
            if step != 0.0 {
                *share += step;
                row.iter().for_each(|(column, value)| weights[*column] += step * sign * value);
            }
        }
    }
    weights
}
