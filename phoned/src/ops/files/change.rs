//! Changing files. New contents go to a temporary name first, so a cut loses nothing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::TryStreamExt;
use phoned_policy::shell::{Access, rule_to_move};
use phoned_proto::v1::{EditFileRequest, FileInfo, FileKind};
use phoned_proto::{Error, Reason, Result};
use tokio::sync::{Mutex, MutexGuard};

use super::{Files, Located, shown, succeeded};
use crate::gate::{Errand, Order, Pass};
use crate::phone::adb::shell;
use crate::phone::place::{Feed, Leftover, Place, feed_of};
use crate::store::random_hex;

const MAX_EDIT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Writing {
    pub append: bool,
    /// Zero keeps the old file's.
    pub mode: u32,
}

/// An upload that has been allowed.
pub struct Upload {
    pub pass: Pass,
    pub file: Located,
}

impl Located {
    pub async fn write(&self, contents: Feed, writing: Writing) -> Result<()> {
        let part = self.stage(contents).await?;
        let _turn = self.turn().await;
        self.replace_with(part, writing).await
    }

    /// Two appends or edits at once would each start from the old contents, and one would be lost.
    async fn turn(&self) -> MutexGuard<'static, ()> {
        static TURNS: [Mutex<()>; 64] = [const { Mutex::const_new(()) }; 64];
        // Shared storage ignores case.
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(self.path.to_lowercase());
        TURNS[hash as usize % TURNS.len()].lock().await
    }

    async fn old_file(&self) -> Result<Option<FileInfo>> {
        let old = self.describe_if_present().await?;
        if old.as_ref().is_some_and(|old| old.kind() != FileKind::File) {
            return Err(Error::invalid(
                format!("{} is not a plain file", shown(&self.path)),
                "add a file's name to it",
            ));
        }
        Ok(old)
    }

    async fn stage(&self, contents: Feed) -> Result<Leftover> {
        self.old_file().await?;
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        self.command(["mkdir", "-p", folder]).await?;
        receive(&self.place, format!("{folder}/.phoned-{}.part", random_hex(6)), contents).await
    }

    async fn replace_with(&self, part: Leftover, Writing { append, mode }: Writing) -> Result<()> {
        let old = self.old_file().await?;
        let (from, to) = (shell::quote(&part.path)?, shell::quote(&self.path)?);
        let mode = Some(mode & 0o777).filter(|mode| *mode != 0).or(old.as_ref().map(|old| old.mode)).unwrap_or(0o644);
        // Shared storage has no modes to set.
        let put = |from: &str| format!("{{ chmod {mode:o} {from} 2>/dev/null; mv -f {from} {to}; }}");
        if append && old.is_some() {
            let joined = Leftover::new(&self.place, format!("{}2", part.path));
            let both = shell::quote(&joined.path)?;
            self.run(&format!("cat {to} {from} > {both} && rm {from} && {}", put(&both))).await?;
            joined.forget();
        } else {
            self.run(&put(&from)).await?;
        }
        part.forget();
        Ok(())
    }

    /// Not every file system lets it be set, and the contents matter more.
    pub async fn set_time(&self, unix_seconds: i64) {
        let _ = self.command(["touch", "-c", "-d", &format!("@{unix_seconds}"), &self.path]).await;
    }

    async fn command<const N: usize>(&self, words: [&str; N]) -> Result<()> {
        self.run(&shell::line(words)?).await
    }

    async fn run(&self, line: &str) -> Result<()> {
        succeeded(self.place.start(line, None)?.collect().await?, &self.path).map(drop)
    }
}

/// Stores `contents`, and checks that all of it arrived.
pub(super) async fn receive(place: &Place, path: String, contents: Feed) -> Result<Leftover> {
    let (part, sent) = (Leftover::new(place, path), Arc::new(AtomicU64::new(0)));
    let counter = sent.clone();
    let counted = contents.inspect_ok(move |bytes| _ = counter.fetch_add(bytes.len() as u64, Ordering::Relaxed));
    place.store(&part.path, Box::pin(counted)).await?;
    let stored = Located { place: place.clone(), path: part.path.clone() }.describe().await?.size;
    match sent.load(Ordering::Relaxed) {
        sent if sent == stored => Ok(part),
        sent => {
            Err(Error::new(Reason::PhoneFailed, format!("the phone kept {stored} of {sent} bytes"), "free some space"))
        }
    }
}

impl Files {
    pub async fn begin_write(&self, order: &Order, path: &str, append: bool) -> Result<Upload> {
        let file = self.locate(order, path, Access::Write).await?;
        let pass = self.admit(order, if append { "add to" } else { "write" }, &file, Access::Write).await?;
        self.captures.lock().remove(&file.path);
        Ok(Upload { pass, file })
    }

    pub async fn edit(&self, order: &Order, request: &EditFileRequest) -> Result<u32> {
        let EditFileRequest { path, old_text, new_text, all, .. } = request;
        if old_text.is_empty() {
            return Err(Error::invalid("there is no text to replace", "give the old text, or append instead"));
        }
        let file = self.locate(order, path, Access::Write).await?;
        let too_large = || Error::invalid(format!("{} is too large to edit", shown(path)), "pull it, and push it back");
        if file.describe_plain_file().await?.size > MAX_EDIT_BYTES as u64 {
            return Err(too_large());
        }
        let editing = async {
            let _turn = file.turn().await;
            let text = String::from_utf8(succeeded(file.open(0, 0)?.collect().await?, path)?.stdout).map_err(|_| {
                Error::invalid(format!("{} is not UTF-8 text", shown(path)), "pull it, and push it back")
            })?;
            // Counted as the caller sees the file, so that a secret cannot be guessed or cut up.
            let count = self.observer.secrets.mask(text.clone()).matches(old_text).count();
            if count == 0 || count != text.matches(old_text).count() {
                let message = format!("{} does not have that text, or has it in a secret", shown(path));
                return Err(Error::new(Reason::NotFound, message, "read the file, and copy the text exactly"));
            } else if count > 1 && !all {
                let message = format!("{} has that text {count} times", shown(path));
                return Err(Error::invalid(message, "give more of what is around it, or replace all"));
            } else if count.saturating_mul(new_text.len()) > MAX_EDIT_BYTES {
                return Err(too_large());
            }
            let part = file.stage(feed_of(text.replace(old_text, new_text).into_bytes())).await?;
            file.replace_with(part, Writing::default()).await?;
            Ok(count as u32)
        };
        self.admit(order, "edit", &file, Access::Write).await?.run(editing).await
    }

    pub async fn make_folder(&self, order: &Order, path: &str) -> Result<()> {
        let folder = self.locate(order, path, Access::Write).await?;
        self.admit(order, "make", &folder, Access::Write)
            .await?
            .run(folder.command(["mkdir", "-p", &folder.path]))
            .await
    }

    pub async fn rename(&self, order: &Order, from: &str, to: &str, overwrite: bool) -> Result<FileInfo> {
        let source = self.locate(order, from, Access::Move).await?;
        source.describe().await?;
        let named = self.locate(order, to, Access::Write).await?;
        let is_folder =
            to.ends_with('/') || named.describe_if_present().await?.is_some_and(|file| file.kind() == FileKind::Folder);
        let name = source.path.rsplit('/').next().unwrap_or_default();
        let to = if is_folder { format!("{}/{name}", named.path) } else { to.to_owned() };
        let mut target = self.locate(order, &to, Access::Move).await?;
        // Only Termux's user reaches both its home and shared storage.
        if matches!(source.place, Place::Termux(_)) {
            target.place = source.place.clone();
        }
        if target.describe_if_present().await?.is_some_and(|old| !overwrite || old.kind() == FileKind::Folder) {
            let hint = "choose another name, or for a file ask to overwrite it";
            return Err(Error::invalid(format!("{} exists already", shown(&target.path)), hint));
        }
        let doing = format!("move {} to {}", shown(&source.path), shown(&target.path));
        let facts = vec![format!("From: {}", source.path), format!("To: {}", target.path)];
        let errand = Errand { facts, ..Errand::new(rule_to_move(&source.path, &target.path), doing) };
        let pass = self.gate.admit(order, errand).await?;
        let folder = target.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let (make, moves) =
            (shell::line(["mkdir", "-p", folder])?, shell::line(["mv", "-f", &source.path, &target.path])?);
        pass.run(target.run(&format!("{make} && {moves}"))).await?;
        target.describe().await
    }

    pub async fn delete(&self, order: &Order, path: &str, recursive: bool) -> Result<()> {
        let file = self.locate(order, path, Access::Remove).await?;
        let is_folder = file.describe().await?.kind() == FileKind::Folder;
        if is_folder && !recursive && !file.place.ask(&shell::line(["ls", "-A", &file.path])?).await?.stdout.is_empty()
        {
            return Err(Error::invalid(format!("{} is not empty", shown(path)), "delete it recursively"));
        }
        let (verb, line) = match (is_folder, recursive) {
            (true, true) => ("delete all of", shell::line(["rm", "-rf", &file.path])?),
            (true, false) => ("delete", shell::line(["rmdir", &file.path])?),
            (false, _) => ("delete", shell::line(["rm", "-f", &file.path])?),
        };
        self.admit(order, verb, &file, Access::Remove).await?.run(file.run(&line)).await
    }
}
