//! Writing a file and installing an app, whose contents come in a stream once the operation has been allowed.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt};
use parking_lot::Mutex;
use phoned_policy::Rule;
use phoned_policy::shell::Access;
use phoned_proto::v1::{FileInfo, FileKind};
use phoned_proto::{Error, Result};

use super::files::{needs, replacing};
use super::shell::Captures;
use crate::device::{FileChange, Permit, Upload, shown_path};
use crate::gate::{Needs, Operation, Outcome, Plan, Run, reused_id};

pub enum Destination {
    /// A `mode` of zero keeps the old file's.
    File {
        path: String,
        append: bool,
        mode: u32,
        captures: Arc<Captures>,
    },
    App,
}

pub struct Store {
    destination: Destination,
    upload: Mutex<Option<Upload>>,
    /// Of the contents that have passed so far.
    hasher: Arc<Mutex<DefaultHasher>>,
}

#[derive(Clone)]
pub struct Stored {
    pub file: Option<FileInfo>,
    hash: u64,
}

impl Outcome for Stored {}

impl Store {
    pub fn new(destination: Destination, Upload { contents, modified }: Upload) -> Self {
        let hasher = Arc::new(Mutex::new(DefaultHasher::new()));
        let shared = hasher.clone();
        let contents = contents.inspect_ok(move |bytes| shared.lock().write(bytes)).boxed();
        Self { destination, upload: Mutex::new(Some(Upload { contents, modified })), hasher }
    }

    fn take_upload(&self) -> Option<Upload> {
        self.upload.lock().take()
    }
}

#[async_trait]
impl Operation for Store {
    type Change = FileChange;
    type Output = Stored;

    fn intent(&self) -> String {
        match &self.destination {
            Destination::File { path, .. } => format!("change {}", shown_path(path)),
            Destination::App => "install an app".to_owned(),
        }
    }

    async fn plan(&self, run: &Run) -> Result<Plan<FileChange>> {
        let Destination::File { ref path, append, mode, .. } = self.destination else {
            let why = "an app can do anything".to_owned();
            return Needs { why, ..Needs::to_change(Rule::Shell, self.intent()) }.of(FileChange::InstallApp);
        };
        let file = run.view().locate(path, Access::Write).await?;
        let old = run.view().describe_if_present(&file).await?;
        if old.as_ref().is_some_and(|old| old.kind() != FileKind::File) {
            return Err(Error::invalid(format!("{} is not a plain file", file.shown()), "add a file's name to it"));
        }
        let needs = needs(if append { "add to" } else { "write" }, &file, Access::Write);
        replacing(needs, run, old.as_ref().filter(|_| !append)).of(FileChange::Write {
            path: file.path().to_owned(),
            append,
            mode,
        })
    }

    async fn run(&self, permit: Permit<FileChange>, run: &Run) -> Result<Stored> {
        let (view, mut written) = (run.view(), None);
        if let (FileChange::Write { path, append, .. }, Destination::File { captures, .. }) =
            (permit.change(), &self.destination)
        {
            captures.forget(path);
            let file = view.locate(path, Access::Write).await?;
            let kept = if *append { view.describe_if_present(&file).await? } else { None };
            written = Some((file, kept.is_some_and(|kept| run.is_owners_file(&kept))));
        }
        run.device().change_files(permit, self.take_upload()).await?;
        let mut file = None;
        if let Some((written, is_owners)) = written {
            let found = file.insert(view.describe(&written).await?);
            if !is_owners {
                run.note_own_file(found);
            }
        }
        Ok(Stored { file, hash: self.hasher.lock().finish() })
    }

    /// Other contents under the same id are a mistake, and must not be reported as stored.
    async fn repeat(&self, first: Stored) -> Result<Stored> {
        if let Some(Upload { contents, .. }) = self.take_upload() {
            contents.try_for_each(async |_| Ok(())).await?;
        }
        if self.hasher.lock().finish() == first.hash { Ok(first) } else { Err(reused_id()) }
    }
}
