//! Which files a caller may reach, and what it sees of them.

use phoned_policy::shell::{Access, Reach};
use phoned_proto::text::clipped;
use phoned_proto::v1::{FileInfo, FileKind, FileMatch};
use phoned_proto::{Error, Reason, Result};

use super::View;
use super::stream::{MaskedOutput, Masker, OnSecret, cannot_copy};
use crate::device::{Sealed, missing_file, shown_path};
use crate::store::Taken;

/// Android's own limit on a transfer's path, with room for a temporary name.
const MAX_PATH_BYTES: usize = 960;
/// Above the longest secret.
const OVERLAP_BYTES: u64 = 4096;
const MAX_MATCH_CHARS: usize = 500;

/// A path whose links have been resolved, and that the caller may use. Only a view makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Located(String);

/// The first of what there is, and whether there was more.
type Found<T> = (Vec<T>, bool);

impl Located {
    pub fn path(&self) -> &str {
        &self.0
    }

    pub fn shown(&self) -> String {
        shown_path(&self.0)
    }
}

impl View {
    pub async fn locate(&self, given: &str, access: Access) -> Result<Located> {
        if given.len() > MAX_PATH_BYTES || given.contains(['\0', '\n', '\r']) || given.is_empty() && access.changes() {
            let hint = format!("give a path of up to {MAX_PATH_BYTES} bytes, on one line");
            return Err(Error::invalid(format!("{} cannot be a path", shown_path(given)), hint));
        }
        let path = self.unseal(self.privacy.device.resolve_path(given, access).await?);
        self.check_path(&path, access).map(|()| Located(path))
    }

    /// Every path that words of a shell line name, with their wildcards expanded by the phone itself.
    pub async fn locate_words(&self, words: &[&str], access: Access) -> Result<Vec<Located>> {
        let (mut paths, is_whole) = self.unseal(self.privacy.device.resolve_words(words).await?);
        // No check passes an empty path.
        paths.extend((!is_whole && !access.only_names()).then(String::new));
        paths.into_iter().map(|path| self.check_path(&path, access).map(|()| Located(path))).collect()
    }

    fn check_path(&self, path: &str, access: Access) -> Result<()> {
        match self.privacy.device.reach(path, access) {
            Reach::Open => Ok(()),
            Reach::OfApp(package) => {
                self.check_app(&package).map_err(|error| Error { hint: "leave its files alone".to_owned(), ..error })
            }
            Reach::Closed(why) => Err(Error::new(
                Reason::Forbidden,
                format!("{} is out of reach: {why}", shown_path(path)),
                "use a path in shared storage, such as /sdcard/Download, or leave this to the owner",
            )),
        }
    }

    pub async fn describe_if_present(&self, file: &Located) -> Result<Option<FileInfo>> {
        Ok(self.unseal(self.privacy.device.describe_file(&file.0).await?))
    }

    pub async fn describe(&self, file: &Located) -> Result<FileInfo> {
        self.describe_if_present(file).await?.ok_or_else(|| missing_file(&file.0))
    }

    pub async fn describe_plain_file(&self, file: &Located) -> Result<FileInfo> {
        let found = self.describe(file).await?;
        let refusal = || Error::invalid(format!("{} is not a plain file", file.shown()), "list it instead");
        if found.kind() == FileKind::File { Ok(found) } else { Err(refusal()) }
    }

    pub async fn has_folder_for(&self, file: &Located) -> Result<bool> {
        let folder = file.0.rsplit_once('/').map_or("", |(folder, _)| folder);
        Ok(self.unseal(self.privacy.device.describe_file(folder).await?).is_some())
    }

    /// A length of zero means all. Each end is moved out of a secret, of which a small part would not be masked.
    /// An `exact` read changes nothing, and fails in its place.
    pub async fn read_file(&self, file: &Located, (offset, length): (u64, u64), exact: bool) -> Result<MaskedOutput> {
        self.check_path(&file.0, Access::Read)?;
        let on_secret = match exact {
            true if self.token.is_owner() => OnSecret::Pass,
            true => OnSecret::Fail,
            false => OnSecret::Mask,
        };
        let read = async |offset, length| {
            self.privacy.device.read_file(&file.0, offset, length).await.map(|read| self.unseal(read))
        };
        let span_at = async |cut: u64| {
            if cut == 0 || self.secrets().is_empty() || on_secret == OnSecret::Pass {
                return Ok::<_, Error>(cut..cut);
            }
            let from = cut.saturating_sub(OVERLAP_BYTES);
            let around = read(from, 2 * OVERLAP_BYTES).await?.collect().await?.stdout;
            let at = (cut - from) as usize;
            match self.secrets().search(&around).found.into_iter().find(|it| it.place.start < at && at < it.place.end) {
                Some(secret) if exact => Err(cannot_copy(&secret.name)),
                Some(secret) => Ok(from + secret.place.start as u64..from + secret.place.end as u64),
                None => Ok(cut..cut),
            }
        };
        let start = span_at(offset).await?.start;
        let length = if length == 0 { 0 } else { span_at(offset.saturating_add(length)).await?.end - start };
        let maskers = [on_secret, OnSecret::Mask].map(|it| Masker::for_file(self.privacy.masking.clone(), it));
        Ok(MaskedOutput::new(read(start, length).await?, maskers))
    }

    /// The start of a file, masked, for the daemon's own use. A length of zero means all.
    pub async fn read_start(&self, file: &Located, length: u64) -> Result<Vec<u8>> {
        Ok(self.read_file(file, (0, length), false).await?.collect(&self.token.allowance.bytes).await?.0.stdout)
    }

    /// A depth of zero means all. A plain file finds itself.
    pub async fn find_files(&self, root: &Located, name: &str, depth: u32, limit: usize) -> Result<Found<FileInfo>> {
        let (_slot, own) = (self.reading_slot()?, self.describe(root).await?);
        if own.kind() != FileKind::Folder {
            return Ok((vec![own], false));
        }
        let pattern = if name.contains(['*', '?', '[']) { name.to_owned() } else { format!("*{name}*") };
        let (mut files, mut memory, mut room) = (Vec::new(), Taken::default(), Ok(()));
        let mut keep = |file| {
            let file: FileInfo = self.unseal(file);
            if self.check_path(&file.path, Access::Names).is_ok() {
                room = self.token.allowance.bytes.add_to(&mut memory, size_of::<FileInfo>() + file.path.len());
                files.push(file);
            }
            files.len() <= limit && room.is_ok()
        };
        let has_more = self.privacy.device.find_files(&root.0, &pattern, depth, &mut keep).await?;
        room?;
        files.truncate(limit);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok((files, has_more))
    }

    pub async fn grep_files(&self, root: &Located, pattern: regex::Regex, limit: usize) -> Result<Found<FileMatch>> {
        let mut matches = Vec::new();
        let mut keep = |found| {
            let mut found: FileMatch = self.unseal(found);
            // A match inside a secret would tell it, a guess at a time.
            let is_in_secret = self.secrets().mask(&mut found.text) && !pattern.is_match(&found.text);
            if !is_in_secret && self.check_path(&found.path, Access::Read).is_ok() {
                matches.push(FileMatch { text: clipped(&found.text, MAX_MATCH_CHARS).into_owned(), ..found });
            }
            matches.len() <= limit
        };
        let has_more = self.privacy.device.grep_files(&root.0, &pattern, &mut keep).await?;
        matches.truncate(limit);
        Ok((matches, has_more))
    }

    /// A file's text with `old` replaced, if `allow` accepts how often it occurs. That is counted as the caller sees
    /// the file, so that a secret can be neither guessed nor cut up.
    pub fn replace_text(
        &self,
        (file, contents): (&Located, Sealed<Vec<u8>>),
        (old, new): (&str, &str),
        allow: impl Fn(usize) -> Result<()>,
    ) -> Result<(Sealed<Vec<u8>>, u32)> {
        let text = String::from_utf8(self.unseal(contents))
            .map_err(|_| Error::invalid(format!("{} is not UTF-8 text", file.shown()), "pull it, and push it back"))?;
        let count = self.secrets().masked(text.clone()).matches(old).count();
        if count == 0 || count != text.matches(old).count() {
            let message = format!("{} does not have that text, or has it in a secret", file.shown());
            return Err(Error::new(Reason::NotFound, message, "read the file, and copy the text exactly"));
        }
        allow(count).map(|()| (Sealed::new(text.replace(old, new).into_bytes()), count as u32))
    }
}
