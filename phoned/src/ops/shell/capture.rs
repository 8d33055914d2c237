//! `uiautomator dump` and `screencap`, answered from the daemon's own reads: fast, masked, and with the banner intact.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use phoned_policy::shell::{self, Access, Capture, PathUse, SCRATCH};
use phoned_proto::v1::{FileInfo, FileKind, Overlay};
use phoned_proto::{Error, Reason, Result};

use crate::device::{DisplayId, FileChange, Permit, Upload, feed_of};
use crate::gate::Run;
use crate::privacy::{Located, View};
use crate::store;

/// So that reading cannot fill the phone.
const MAX_FILES: usize = 64;
const DUMP_START: &str = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy ";

/// Dumps and screenshots as the daemon left them for a shell line. Until they change, a reader may replace or remove them.
#[derive(Default)]
pub struct Captures(Mutex<BTreeMap<String, Left>>);

struct Left {
    file: Located,
    written: FileInfo,
    /// The identity of the token through whose view it was taken.
    taker: String,
    display: DisplayId,
}

/// The shell starts in the root.
pub async fn locate(view: &View, file: &str) -> Result<Located> {
    view.locate(&format!("/{}", file.trim_start_matches('/')), Access::Write).await
}

impl Captures {
    pub fn has(&self, file: &Located) -> bool {
        self.0.lock().contains_key(file.path())
    }

    /// Whether `file` is as the daemon left it.
    pub fn is_intact(&self, file: &FileInfo) -> bool {
        self.0.lock().get(&file.path).is_some_and(|left| left.written == *file)
    }

    /// Whether a capture was left there for another token, which may see more than this caller, or of the other
    /// display.
    pub fn is_anothers(&self, view: &View, path: &str) -> bool {
        self.0.lock().get(path).is_some_and(|left| {
            left.display != view.standing.display || !view.token.is_owner() && left.taker != view.token.identity()
        })
    }

    pub async fn check_not_anothers(&self, view: &View, file: &Located) -> Result<()> {
        if self.is_anothers(view, file.path()) && self.is_still_at(view, file).await? {
            let message =
                format!("{} holds a screen that another token captured, or that of the other display", file.shown());
            return Err(Error::new(Reason::AppDenied, message, "capture the screen yourself"));
        }
        Ok(())
    }

    /// Whether `command` reads one file, and that is a capture.
    pub(super) async fn is_read_by(&self, view: &View, command: &shell::Run) -> Result<bool> {
        let [PathUse { word, access: Access::Read, has_wildcard: false, .. }] = &command.paths[..] else {
            return Ok(false);
        };
        // Looking the path up takes a command on the phone.
        if self.0.lock().is_empty() {
            return Ok(false);
        }
        let [file] = &view.locate_words(&[word], Access::Read).await?[..] else { return Ok(false) };
        self.is_still_at(view, file).await
    }

    async fn is_still_at(&self, view: &View, file: &Located) -> Result<bool> {
        Ok(self.has(file) && view.describe_if_present(file).await?.is_some_and(|found| self.is_intact(&found)))
    }

    pub fn forget(&self, path: &str) {
        self.0.lock().remove(path);
    }

    fn has_room_for(&self, file: &Located) -> bool {
        self.has(file) || self.0.lock().len() < MAX_FILES
    }

    /// Whether writing there is only part of a read: it replaces nothing but an earlier capture.
    pub(super) async fn is_free(&self, run: &Run, kind: Capture, file: &Located) -> Result<bool> {
        let view = run.view();
        if !self.has_room_for(file) {
            let known: Vec<_> = self.0.lock().values().map(|left| left.file.clone()).collect();
            for known in known {
                if view.describe_if_present(&known).await?.is_none() {
                    self.forget(known.path());
                }
            }
        }
        let is_apt = match kind {
            Capture::Dump => file.path().ends_with(".xml") || file.path().starts_with(SCRATCH),
            // In shared storage it would show in the owner's gallery.
            Capture::Picture => {
                file.path().ends_with(".png")
                    && (view.token.access >= store::Access::Drive || shell::is_scratch(file.path()))
            }
        };
        Ok(is_apt && self.has_room_for(file) && self.spares_all_else(view, file).await?)
    }

    /// Whether there is nothing at that path but a capture, in a folder that is there already.
    pub(super) async fn spares_all_else(&self, view: &View, file: &Located) -> Result<bool> {
        let Some(found) = view.describe_if_present(file).await? else { return view.has_folder_for(file).await };
        if self.is_intact(&found) {
            return Ok(true);
        }
        // One from before a restart.
        Ok(found.kind() == FileKind::File
            && view.read_start(file, DUMP_START.len() as u64).await.is_ok_and(|start| start == DUMP_START.as_bytes()))
    }

    /// A line can run for long between being judged and reaching a file.
    pub(super) async fn check_unchanged(&self, view: &View, free: &[Located]) -> Result<()> {
        for file in free {
            view.check_visible()?;
            if !self.spares_all_else(view, file).await? {
                let message = "a file that was to hold a capture has been given other contents meanwhile";
                return Err(Error::new(Reason::Forbidden, message, "run the line again"));
            }
        }
        Ok(())
    }

    /// Gives what the command prints.
    pub(super) async fn take<L>(
        &self,
        run: &Run,
        line: &Permit<L>,
        kind: Capture,
        file: Option<&str>,
    ) -> Result<Vec<u8>> {
        let view = run.view();
        let (contents, report) = match kind {
            Capture::Picture => (view.screenshot(Overlay::Unspecified, None, 0).await?.png, String::new()),
            // Android's own spelling, which tools look for.
            Capture::Dump => {
                (view.dump().await?.into_bytes(), format!("UI hierchary dumped to: {}\n", file.unwrap_or("/dev/tty")))
            }
        };
        let Some(file) = file else { return Ok([contents, report.into_bytes()].concat()) };
        let file = locate(view, file).await?;
        let write = line.for_step(FileChange::Write { path: file.path().to_owned(), append: false, mode: 0 });
        run.device()
            .change_files(write, Some(Upload { contents: feed_of(contents), modified: Default::default() }))
            .await?;
        let written = view.describe(&file).await?;
        run.note_own_file(&written);
        if self.has_room_for(&file) {
            let (taker, display) = (view.token.identity(), view.standing.display);
            self.0.lock().insert(file.path().to_owned(), Left { file, written, taker, display });
        }
        Ok(report.into_bytes())
    }
}
