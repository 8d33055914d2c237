//! Describing, finding and searching files.

use std::time::Duration;

use phoned_proto::v1::{FileInfo, FileKind, FileMatch};
use phoned_proto::{Reason, Result};
use regex::Regex;

use super::{prefilter, succeeded};
use crate::device::android::adb::shell;
use crate::device::android::place::Place;
use crate::device::{Chunk, Output, Sealed, Visitor};

const FORMAT: &str = r"%M %m %s %T@ %p\0";
const TEXT_ENDINGS: &str = "csv eml htm html ics ini log lrc md srt tsv txt vcf xml";
const SEARCH_DEADLINE: Duration = Duration::from_secs(120);
/// A line of minified JSON is often a whole file.
const MAX_RECORD_BYTES: usize = 8 << 20;

pub async fn describe(place: &Place, path: &str) -> Result<Option<FileInfo>> {
    let line = shell::line(["find", path, "-maxdepth", "0", "-printf", FORMAT])?;
    match succeeded(place.ask(&line).await?, path) {
        Err(error) if error.reason == Reason::NotFound => Ok(None),
        output => Ok(parse_file(output?.text().trim_end_matches('\0'))),
    }
}

pub async fn find(place: &Place, folder: &str, pattern: &str, depth: u32, each: Visitor<'_, FileInfo>) -> Result<bool> {
    let (depth_text, mut words) = (depth.to_string(), vec!["find", folder, "-mindepth", "1"]);
    words.extend((depth > 0).then_some(["-maxdepth", &depth_text]).into_iter().flatten());
    let line = shell::line(words.into_iter().chain(["-iname", pattern, "-printf", FORMAT]))?;
    search(place, folder, &line, 0, |record| parse_file(record).is_none_or(|file| each(Sealed(file)))).await
}

/// The phone's grep only narrows the lines down, and `pattern` decides.
pub async fn grep(place: &Place, root: &str, pattern: &Regex, each: Visitor<'_, FileMatch>) -> Result<bool> {
    let sought = shell::line(["-e", &prefilter::of(pattern)?, root])?;
    // toybox takes a file that is not UTF-8 for a binary one. So one that is named, or is named like text, is searched
    // whatever it holds.
    let by_name = |option: &str| {
        let endings = TEXT_ENDINGS.split(' ').flat_map(|ending| [ending.to_owned(), ending.to_uppercase()]);
        endings.map(|ending| format!("'{option}=*.{ending}'")).collect::<Vec<_>>().join(" ")
    };
    let line = match describe(place, root).await?.is_some_and(|found| found.kind() == FileKind::File) {
        true => format!("export LC_ALL=C; grep -nbHaE {sought}"),
        false => {
            let (others, texts) = (by_name("--exclude"), by_name("--include"));
            format!("export LC_ALL=C; grep -rnbHaE {texts} {sought}; grep -rnbHIE {others} {sought}")
        }
    };
    let mut may_have_missed = false;
    let goes_on = |record: &str| match parse_match(record, root)
        .filter(|found| !found.text.contains('\0') && pattern.is_match(&found.text))
    {
        Some(found) => each(Sealed(found)),
        None => {
            may_have_missed |= record.len() >= MAX_RECORD_BYTES;
            true
        }
    };
    Ok(search(place, root, &line, b'\n', goes_on).await? || may_have_missed)
}

/// Runs `line`, and gives `goes_on` each record up to the byte `end`. Says whether the search ended early.
async fn search(place: &Place, root: &str, line: &str, end: u8, mut goes_on: impl FnMut(&str) -> bool) -> Result<bool> {
    let (mut process, mut record) = (place.start_reading(line)?, Vec::new());
    let (mut complaints, mut has_printed) = (Output::default(), false);
    let searching = async {
        loop {
            match process.next().await? {
                Chunk::Stdout(bytes) => {
                    has_printed = true;
                    for piece in bytes.split_inclusive(|byte| *byte == end) {
                        record.extend(piece.iter().take(MAX_RECORD_BYTES.saturating_sub(record.len())));
                        if piece.ends_with(&[end]) {
                            if !goes_on(&String::from_utf8_lossy(record.strip_suffix(&[end]).unwrap_or(&record))) {
                                return Ok(true);
                            }
                            record.clear();
                        }
                    }
                }
                Chunk::Stderr(bytes) if complaints.stderr.is_empty() => complaints.stderr = bytes,
                Chunk::Stderr(_) => {}
                // A folder further down that cannot be entered is no failure of the search.
                Chunk::Exit(code) => {
                    let is_partial = has_printed || complaints.text().contains(&format!("{root}/"));
                    let code = if is_partial || complaints.stderr.is_empty() { 0 } else { code };
                    return succeeded(Output { code, ..complaints }, root).map(|_| false);
                }
            }
        }
    };
    tokio::time::timeout(SEARCH_DEADLINE, searching).await.unwrap_or(Ok(true))
}

fn parse_file(record: &str) -> Option<FileInfo> {
    let [letters, mode, size, modified, path] = record.splitn(5, ' ').collect::<Vec<_>>()[..] else { return None };
    let kind = match letters.chars().next()? {
        '-' => FileKind::File,
        'd' => FileKind::Folder,
        'l' => FileKind::Link,
        _ => FileKind::Unspecified,
    };
    Some(FileInfo {
        path: path.to_owned(),
        kind: kind.into(),
        size: size.parse().ok()?,
        modified_unix: modified.split('.').next()?.parse().ok()?,
        mode: u32::from_str_radix(mode, 8).ok()?,
    })
}

/// `PATH:LINE:OFFSET:TEXT`. toybox and GNU disagree on what `-Z` does, so the path ends at the first two numbers between
/// colons. One number would not do: a file's name can have a time of day in it.
fn parse_match(record: &str, root: &str) -> Option<FileMatch> {
    record.strip_prefix(root)?.match_indices(':').find_map(|(at, _)| {
        let (path, rest) = record.split_at(root.len() + at);
        let [line, offset, text] = rest[1..].splitn(3, ':').collect::<Vec<_>>()[..] else { return None };
        let line = offset.parse::<u64>().and(line.parse()).ok()?;
        Some(FileMatch { path: path.to_owned(), line, text: text.strip_suffix('\r').unwrap_or(text).to_owned() })
    })
}
