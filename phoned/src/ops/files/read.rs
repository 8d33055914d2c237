//! Describing, finding and searching files.

use std::time::Duration;

use phoned_policy::shell::Access;
use phoned_proto::text::clipped;
use phoned_proto::v1::{FileInfo, FileKind, FileMatch, GrepFilesRequest};
use phoned_proto::{Error, Reason, Result};

use super::{Files, Located, missing, shown, succeeded};
use crate::gate::Order;
use crate::observe::OVERLAP_BYTES;
use crate::phone::adb::{Chunk, Output, shell};
use crate::phone::place::Process;

const FORMAT: &str = r"%M %m %s %T@ %p\0";
const SEARCH_DEADLINE: Duration = Duration::from_secs(120);
const MAX_RECORD_BYTES: usize = 64 << 10;
const MAX_MATCH_CHARS: usize = 500;

/// The first of what there is, and whether there was more.
pub type Found<T> = (Vec<T>, bool);

impl Located {
    pub async fn describe(&self) -> Result<FileInfo> {
        let line = shell::line(["find", &self.path, "-maxdepth", "0", "-printf", FORMAT])?;
        let output = succeeded(self.place.ask(&line).await?, &self.path)?;
        parse_file(output.text().trim_end_matches('\0')).ok_or_else(|| missing(&self.path))
    }

    pub async fn describe_if_present(&self) -> Result<Option<FileInfo>> {
        match self.describe().await {
            Err(error) if error.reason == Reason::NotFound => Ok(None),
            described => described.map(Some),
        }
    }

    pub async fn describe_plain_file(&self) -> Result<FileInfo> {
        let file = self.describe().await?;
        let refusal = || Error::invalid(format!("{} is not a plain file", shown(&self.path)), "list it instead");
        if file.kind() == FileKind::File { Ok(file) } else { Err(refusal()) }
    }

    /// A length of zero means all.
    pub fn open(&self, offset: u64, length: u64) -> Result<Process> {
        let path = shell::quote(&self.path)?;
        let line = match (offset.saturating_add(1), length) {
            (1, 0) => format!("cat {path}"),
            (1, _) => format!("head -c {length} {path}"),
            (start, 0) => format!("tail -c +{start} {path}"),
            (start, _) => format!("tail -c +{start} {path} | head -c {length}"),
        };
        self.place.start(&line, None)
    }

    /// Runs `line`, and keeps what `parse` makes of each record.
    async fn search<T>(
        &self,
        line: &str,
        end: u8,
        limit: usize,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Found<T>> {
        let (mut process, mut found, mut record) = (self.place.start(line, None)?, Vec::new(), Vec::new());
        let (mut complaints, mut has_printed) = (Output::default(), false);
        let searching = async {
            loop {
                match process.next().await? {
                    Chunk::Stdout(bytes) => {
                        has_printed = true;
                        for piece in bytes.split_inclusive(|byte| *byte == end) {
                            record.extend(piece.iter().take(MAX_RECORD_BYTES.saturating_sub(record.len())));
                            if piece.ends_with(&[end]) {
                                found.extend(parse(&String::from_utf8_lossy(
                                    record.strip_suffix(&[end]).unwrap_or(&record),
                                )));
                                record.clear();
                            }
                            if found.len() > limit {
                                found.truncate(limit);
                                return Ok(true);
                            }
                        }
                    }
                    Chunk::Stderr(bytes) if complaints.stderr.is_empty() => complaints.stderr = bytes,
                    Chunk::Stderr(_) => {}
                    // A folder further down that cannot be entered is no failure of the search.
                    Chunk::Exit(code) => {
                        let is_partial = has_printed || complaints.text().contains(&format!("{}/", self.path));
                        let code = if is_partial || complaints.stderr.is_empty() { 0 } else { code };
                        return succeeded(Output { code, ..complaints }, &self.path).map(|_| false);
                    }
                }
            }
        };
        let truncated = tokio::time::timeout(SEARCH_DEADLINE, searching).await.unwrap_or(Ok(true))?;
        Ok((found, truncated))
    }
}

impl Files {
    /// As [`Located::open`], with each end moved out of a secret, of which a small part would not be masked.
    pub async fn open_around_secrets(&self, file: &Located, offset: u64, length: u64) -> Result<Process> {
        if self.observer.secrets.is_empty() {
            return file.open(offset, length);
        }
        let span_at = async |cut: u64| {
            let from = cut.saturating_sub(OVERLAP_BYTES as u64);
            let around = file.open(from, 2 * OVERLAP_BYTES as u64)?.collect().await?.stdout;
            let span = self.observer.file_masker().secret_around(&around, (cut - from) as usize);
            Ok::<_, Error>(from + span.start as u64..from + span.end as u64)
        };
        let start = if offset == 0 { 0 } else { span_at(offset).await?.start };
        let length = if length == 0 { 0 } else { span_at(offset.saturating_add(length)).await?.end - start };
        file.open(start, length)
    }

    /// A depth of zero means all. A plain file finds itself.
    pub async fn find(
        &self,
        order: &Order,
        path: &str,
        name: &str,
        depth: u32,
        limit: usize,
    ) -> Result<Found<FileInfo>> {
        let (_slot, root) = (self.reading_slot(order)?, self.locate(order, path, Access::Names).await?);
        let own = root.describe().await?;
        if own.kind() != FileKind::Folder {
            return Ok((vec![own], false));
        }
        let depth_text = depth.to_string();
        let pattern = if name.contains(['*', '?', '[']) { name.to_owned() } else { format!("*{name}*") };
        let mut words = vec!["find", &root.path, "-mindepth", "1"];
        words.extend((depth > 0).then_some(["-maxdepth", &depth_text]).into_iter().flatten());
        let line = shell::line(words.into_iter().chain(["-iname", &pattern, "-printf", FORMAT]))?;
        let may_see = |file: &FileInfo| self.check(&order.caller, &file.path, Access::Names).is_ok();
        let (mut files, truncated) = root.search(&line, 0, limit, |record| parse_file(record).filter(may_see)).await?;
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok((files, truncated))
    }

    pub async fn grep(&self, order: &Order, request: &GrepFilesRequest, limit: usize) -> Result<Found<FileMatch>> {
        let source = if request.literal { regex::escape(&request.pattern) } else { request.pattern.clone() };
        let pattern = regex::RegexBuilder::new(&source).case_insensitive(request.ignore_case).build();
        let pattern = pattern.ok().filter(|_| !source.is_empty() && !source.contains('\n')).ok_or_else(|| {
            Error::invalid(
                format!("{} is not a pattern", shown(&request.pattern)),
                "escape its punctuation, or search literally",
            )
        })?;
        let (_slot, root) = (self.reading_slot(order)?, self.locate(order, &request.path, Access::Read).await?);
        root.describe().await?;
        let options =
            format!("-rnHI{}{}", if request.literal { "F" } else { "E" }, if request.ignore_case { "i" } else { "" });
        let line = shell::line(["grep", &options, "-e", &request.pattern, &root.path])?;
        let parse = |record: &str| {
            let (path, line, text) = parse_match(record, &root.path)?;
            self.check(&order.caller, path, Access::Read).ok()?;
            // A match inside a secret would tell it, a guess at a time.
            let masked = self.observer.secrets.mask(text.to_owned());
            (masked == text || pattern.is_match(&masked)).then(|| FileMatch {
                path: path.to_owned(),
                line,
                text: clipped(&masked, MAX_MATCH_CHARS).into_owned(),
            })
        };
        root.search(&line, b'\n', limit, parse).await
    }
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

/// `PATH:LINE:TEXT`. toybox and GNU disagree on what `-Z` does, so the path ends at the first number between colons.
fn parse_match<'a>(record: &'a str, root: &str) -> Option<(&'a str, u32, &'a str)> {
    record.strip_prefix(root)?.match_indices(':').find_map(|(at, _)| {
        let (path, rest) = record.split_at(root.len() + at);
        let (line, text) = rest[1..].split_once(':')?;
        Some((path, line.parse().ok()?, text))
    })
}
