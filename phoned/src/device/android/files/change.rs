//! Changing files, installing an app and clearing one. New contents go to a temporary name first, so a cut loses nothing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::TryStreamExt;
use phoned_proto::v1::{FileInfo, FileKind};
use phoned_proto::{Error, Reason, Result};
use tokio::sync::{Mutex, MutexGuard};

use super::search::describe;
use super::succeeded;
use crate::device::android::Android;
use crate::device::android::adb::shell::{line, quote};
use crate::device::android::adb::users;
use crate::device::android::leftovers::{Leftover, scratch_path};
use crate::device::android::place::Place;
use crate::device::permit::SendCheck;
use crate::device::{Editor, Feed, FileChange, Files, Permit, Sealed, Upload, feed_of, shown_path};

/// One path that is to be changed.
struct Target<'a> {
    phone: &'a Android,
    place: Place,
    check: &'a SendCheck,
    path: &'a str,
}

pub async fn make(phone: &Android, Permit { change, check }: Permit<FileChange>, upload: Option<Upload>) -> Result<()> {
    let upload = upload.ok_or_else(|| Error::internal("there is nothing to upload"));
    match &change {
        FileChange::Write { path, append, mode } => {
            let (file, Upload { contents, modified }) = (Target::new(phone, &check, path).await?, upload?);
            let part = file.stage(contents).await?;
            let _lock = file.lock().await;
            file.replace_with(part, *append, *mode, modified.load(Ordering::Relaxed)).await
        }
        FileChange::MakeFolder(path) => {
            Target::new(phone, &check, path).await?.run(&line(["mkdir", "-p", path])?).await
        }
        FileChange::Move { from, to, overwrite } => {
            let mut target = Target::new(phone, &check, to).await?;
            // Only Termux's user reaches both its home and shared storage.
            if let termux @ Place::Termux(_) = phone.place_of(from).await? {
                target.place = termux;
            }
            let (make, from, to) = (line(["mkdir", "-p", target.folder()])?, quote(from)?, quote(to)?);
            // `mv -n` spares a file that has appeared at the last moment, and exits 0 all the same.
            let spared =
                format!("mv -n {from} {to} && {{ test ! -e {from} || {{ echo it exists already; false; }}; }}");
            target.run(&format!("{make} && {}", if *overwrite { format!("mv -f {from} {to}") } else { spared })).await
        }
        FileChange::Delete { path, is_folder, recursive } => {
            let command = match (is_folder, recursive) {
                (true, true) => "rm -rf",
                (true, false) => "rmdir",
                (false, _) => "rm -f",
            };
            Target::new(phone, &check, path).await?.run(&format!("{command} {}", quote(path)?)).await
        }
        FileChange::InstallApp => {
            let place = Place::Adb(phone.adb_for("installing an app").await?);
            let apk = Leftover::new(&place, scratch_path("apk"));
            receive(&place, &check, &apk.path, upload?.contents).await?;
            package_manager(&place, &check, &users::pm("install", &["-r", &apk.path])?).await
        }
        FileChange::ClearApp(package) => {
            let place = Place::Adb(phone.adb_for("clearing an app").await?);
            package_manager(&place, &check, &users::pm("clear", &[package])?).await
        }
    }
}

pub async fn edit(phone: &Android, Permit { change: path, check }: Permit<String>, edit: Editor<'_>) -> Result<u32> {
    let file = Target::new(phone, &check, &path).await?;
    let _lock = file.lock().await;
    let old = succeeded(phone.read_file(&path, 0, 0).await?.0.collect().await?, &path)?.stdout;
    let (Sealed(new), count) = edit(Sealed(old))?;
    file.replace_with(file.stage(feed_of(new)).await?, false, 0, 0).await.map(|()| count)
}

impl<'a> Target<'a> {
    async fn new(phone: &'a Android, check: &'a SendCheck, path: &'a str) -> Result<Self> {
        Ok(Self { phone, place: phone.place_of(path).await?, check, path })
    }

    fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// Two appends or edits at once would each start from the old contents, and one would be lost.
    async fn lock(&self) -> MutexGuard<'static, ()> {
        static LOCKS: [Mutex<()>; 64] = [const { Mutex::const_new(()) }; 64];
        // Shared storage ignores case.
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(self.path.to_lowercase());
        LOCKS[hash as usize % LOCKS.len()].lock().await
    }

    async fn old_file(&self) -> Result<Option<FileInfo>> {
        let old = describe(&self.place, self.path).await?;
        if old.as_ref().is_some_and(|old| old.kind() != FileKind::File) {
            return Err(Error::invalid(
                format!("{} is not a plain file", shown_path(self.path)),
                "add a file's name to it",
            ));
        }
        Ok(old)
    }

    async fn stage(&self, contents: Feed) -> Result<Leftover> {
        let staging = Target { check: &self.check.uncounted(), place: self.place.clone(), ..*self };
        staging.run(&line(["mkdir", "-p", self.folder()])?).await?;
        let part = self.phone.uploads.stage_in(&self.place, self.folder());
        receive(&self.place, self.check, &part.path, contents).await.map(|()| part)
    }

    async fn replace_with(&self, part: Leftover, append: bool, mode: u32, modified: i64) -> Result<()> {
        let (old, to) = (self.old_file().await?, quote(self.path)?);
        let mode = Some(mode & 0o777).filter(|mode| *mode != 0).or(old.as_ref().map(|old| old.mode)).unwrap_or(0o644);
        // Shared storage has no modes, not every file system lets the time be set, and the contents matter more.
        let put = |from: &str| {
            let touch =
                if modified > 0 { format!("touch -c -d @{modified} {from} 2>/dev/null; ") } else { String::new() };
            format!("{{ chmod {mode:o} {from} 2>/dev/null; {touch}mv -f {from} {to}; }}")
        };
        let from = quote(&part.path)?;
        if append && old.is_some() {
            let joined = self.phone.uploads.stage_in(&self.place, self.folder());
            let both = quote(&joined.path)?;
            self.run(&format!("cat {to} {from} > {both} && rm {from} && {}", put(&both))).await?;
            joined.forget();
        } else {
            self.run(&put(&from)).await?;
        }
        part.forget();
        Ok(())
    }

    async fn run(&self, line: &str) -> Result<()> {
        succeeded(self.place.start(self.check, line, None)?.collect().await?, self.path).map(drop)
    }
}

/// Stores `contents` in a temporary file, and checks that all of it arrived.
async fn receive(place: &Place, check: &SendCheck, path: &str, contents: Feed) -> Result<()> {
    let sent = Arc::new(AtomicU64::new(0));
    let counter = sent.clone();
    let counted = contents.inspect_ok(move |bytes| _ = counter.fetch_add(bytes.len() as u64, Ordering::Relaxed));
    place.store(&check.uncounted(), path, Box::pin(counted)).await?;
    match (describe(place, path).await?.map_or(0, |file| file.size), sent.load(Ordering::Relaxed)) {
        (stored, sent) if stored == sent => Ok(()),
        (stored, sent) => {
            Err(Error::new(Reason::PhoneFailed, format!("the phone kept {stored} of {sent} bytes"), "free some space"))
        }
    }
}

/// Its exit code is not to be trusted, but its last word is.
async fn package_manager(place: &Place, check: &SendCheck, line: &str) -> Result<()> {
    let output = place.start(check, line, None)?.collect().await?;
    match output.text() {
        said if said.lines().any(|line| line.trim() == "Success") => Ok(()),
        said if said.contains("USER_RESTRICTED") => Err(Error::new(
            Reason::BlockedByPhone,
            "the phone does not let adb install apps",
            "in Developer options turn on \"Install via USB\", and accept the prompt on the phone",
        )),
        _ => Err(Error::new(Reason::PhoneFailed, format!("the phone says: {}", output.excerpt()), "check the app")),
    }
}
