//! Makes the model from the files of examples: a support vector machine for each rule against all else.
//!
//! It draws no random numbers and uses only exact arithmetic, so the same examples give the same bytes everywhere.

use std::collections::BTreeMap;

use super::features::{features, hash, label_key};
use super::format::{self, Model};
use super::{Class, MODEL, RULES};
use crate::text::Folded;

const ROUNDS: usize = 20;
/// What a wrongly placed example costs, against large weights.
const COST: f32 = 1.0;
/// How many weights are kept after each pass, so that the model stays under 1 MB. The largest stay, and the next pass
/// fits them again to make up for the rest.
const KEPT_WEIGHTS: [usize; 3] = [400_000, 140_000, 140_000];

/// An example of up to this many words is also trained with an object after it.
const MAX_VERB_WORDS: usize = 2;

struct Example {
    /// `None` for one that was made by joining two.
    key: Option<u64>,
    class: Class,
    /// Its place in [`Class::all`].
    rank: u8,
    features: Vec<(u32, f32)>,
}

#[derive(Clone, Copy)]
struct Label<'a> {
    text: &'a str,
    class: Class,
    rank: u8,
    file: usize,
}

/// `files` are names and contents. An error names the file and the line.
pub fn train(files: &[(String, String)]) -> Result<Vec<u8>, String> {
    let examples = examples(&read(files)?);
    let mut all: Vec<_> = examples.iter().flat_map(|example| example.features.iter().map(|pair| pair.0)).collect();
    all.sort_unstable();
    all.dedup();
    let column = |&(feature, value): &(u32, f32)| (all.partition_point(|other| *other < feature), value);
    let rows: Vec<Vec<_>> = examples.iter().map(|example| example.features.iter().map(column).collect()).collect();

    let mut is_kept = vec![vec![true; all.len()]; RULES.len()];
    let mut weights = Vec::new();
    for count in KEPT_WEIGHTS {
        weights.clear();
        for ((head, rule), is_kept) in RULES.into_iter().enumerate().zip(&mut is_kept) {
            let signs = examples.iter().map(|example| if example.class == Class::Risky(rule) { 1.0 } else { -1.0 });
            let rows = rows.iter().map(|row| row.iter().copied().filter(|(column, _)| is_kept[*column]).collect());
            let fitted = fit(&rows.collect::<Vec<_>>(), &signs.collect::<Vec<_>>(), all.len());
            weights.extend(
                fitted.into_iter().enumerate().filter(|pair| pair.1 != 0.0).map(|(at, weight)| (at, head, weight)),
            );
            is_kept.fill(false);
        }
        weights.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
        weights.truncate(count);
        weights.iter().for_each(|(column, head, _)| is_kept[*head][*column] = true);
    }
    let known = examples.iter().filter_map(|example| Some((example.key?, example.rank)));
    Ok(format::write(
        digest(&examples),
        known,
        weights.into_iter().map(|(column, head, weight)| (all[column], head, weight)),
    ))
}

/// Whether the built-in model was made from `files`, as this code reads them.
pub fn is_current(files: &[(String, String)]) -> Result<bool, String> {
    Ok(digest(&examples(&read(files)?)) == Model::read(MODEL).digest)
}

fn digest(examples: &[Example]) -> u64 {
    hash(examples.iter().flat_map(|example| {
        example.features.iter().flat_map(|(feature, _)| feature.to_be_bytes()).chain([example.rank])
    }))
}

/// Each label, and each short one again with a harmless label of its language after it. "Delete Calendar" and "Open
/// Calendar" teach that the verb decides, whatever its object.
fn examples(labels: &BTreeMap<u64, Label>) -> Vec<Example> {
    let is_short = |label: &Label| Folded::new(label.text).words() <= MAX_VERB_WORDS;
    let mut objects = BTreeMap::<usize, Vec<&str>>::new();
    for label in labels.values().filter(|label| label.class == Class::Harmless && is_short(label)) {
        objects.entry(label.file).or_default().push(label.text);
    }
    let mut examples = Vec::new();
    for (key, label @ Label { text, class, rank, file }) in labels {
        let example = |key, text: &str| Example { key, class: *class, rank: *rank, features: features(text) };
        examples.push(example(Some(*key), text));
        if let Some(objects) = objects.get(file).filter(|_| is_short(label) && *class != Class::Depends) {
            examples.push(example(None, &format!("{text} {}", objects[(key % objects.len() as u64) as usize])));
        }
    }
    examples
}

/// The labels in the order of their keys, which shuffles them. Words that stand in two classes, as in two languages
/// they may, go to the graver.
fn read(files: &[(String, String)]) -> Result<BTreeMap<u64, Label<'_>>, String> {
    let mut labels = BTreeMap::new();
    for (file, (name, text)) in files.iter().enumerate() {
        let mut section = None;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
            let fault = |what: &str| format!("{name}, line {number}: {what}");
            if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                let found = (0..).zip(Class::all()).find(|(_, class)| class.name() == heading);
                section = Some(found.ok_or_else(|| fault(&format!("there is no class `{heading}`")))?);
            } else if !line.is_empty() && !line.starts_with('#') {
                let (rank, class) = section.ok_or_else(|| fault("a heading such as [send] must come first"))?;
                for (key, text) in line.split('|').filter_map(|text| Some((label_key(text)?, text))) {
                    let label = Label { text, class, rank, file };
                    let known = labels.entry(key).or_insert(label);
                    if known.rank < rank {
                        *known = label;
                    }
                }
            }
        }
    }
    Ok(labels)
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
