//! The fake phone's shell, files and hardware. Changes are logged; of reads, only those of files are answered.

use async_trait::async_trait;
use futures_util::TryStreamExt;
use phoned_policy::shell::{Access, Reach, reach};
use phoned_proto::Result;
use phoned_proto::v1::*;

use super::{Fake, lacks};
use crate::device::{
    Command, Editor, Feed, FileChange, Files, Hardware, HardwareChange, HardwareOutcome, Maintenance, Output, Permit,
    Process, Records, Sealed, Setup, Shell, TestRig, Upload, User, Visitor,
};

const STORAGE: &str = "/storage/emulated/0";

#[async_trait]
impl Shell for Fake {
    fn check_user(&self, _: User) -> Result<()> {
        Ok(())
    }

    async fn check_ui_automation(&self) -> Result<()> {
        Ok(())
    }

    async fn streams_stdin(&self, _: User) -> Result<bool> {
        Ok(true)
    }

    /// Each line prints itself.
    async fn start(&self, Permit { change, check }: Permit<Command>, _: Option<Feed>) -> Result<Sealed<Process>> {
        if !check.is_read() {
            self.land(&check, |_| (format!("run {}", change.line), ())).await?;
        }
        Ok(Sealed(Process::finished(Output { stdout: change.line.into_bytes(), ..Output::default() })))
    }
}

#[async_trait]
impl Files for Fake {
    async fn resolve_path(&self, given: &str, _: Access) -> Result<Sealed<String>> {
        Ok(Sealed(if given.starts_with('/') { given.to_owned() } else { format!("{STORAGE}/{given}") }))
    }

    async fn resolve_words(&self, _: &[&str]) -> Result<Sealed<(Vec<String>, bool)>> {
        lacks()
    }

    fn reach(&self, path: &str, access: Access) -> Reach {
        reach(path, access)
    }

    async fn describe_file(&self, path: &str) -> Result<Sealed<Option<FileInfo>>> {
        let size = self.state().files.get(name(path)).map(|contents| contents.len() as u64);
        Ok(Sealed(size.map(|size| FileInfo {
            path: path.to_owned(),
            kind: FileKind::File.into(),
            size,
            ..FileInfo::default()
        })))
    }

    async fn read_file(&self, _: &str, _: u64, _: u64) -> Result<Sealed<Process>> {
        lacks()
    }

    async fn find_files(&self, _: &str, _: &str, _: u32, _: Visitor<'_, FileInfo>) -> Result<bool> {
        lacks()
    }

    async fn grep_files(&self, _: &str, _: &regex::Regex, _: Visitor<'_, FileMatch>) -> Result<bool> {
        lacks()
    }

    async fn change_files(&self, Permit { change, check }: Permit<FileChange>, upload: Option<Upload>) -> Result<()> {
        let contents = match upload {
            Some(upload) => upload.contents.try_concat().await?,
            None => Vec::new(),
        };
        self.land(&check, |state| {
            match &change {
                FileChange::Write { path, append: true, .. } => {
                    state.files.entry(name(path).into()).or_default().extend(contents)
                }
                FileChange::Write { path, .. } => drop(state.files.insert(name(path).into(), contents)),
                FileChange::Move { from, to, .. } => {
                    let moved = state.files.remove(name(from));
                    state.files.extend(moved.map(|contents| (name(to).into(), contents)));
                }
                FileChange::Delete { path, .. } => drop(state.files.remove(name(path))),
                FileChange::MakeFolder(_) | FileChange::InstallApp | FileChange::ClearApp(_) => {}
            }
            (format!("{change:?}"), ())
        })
        .await
    }

    async fn edit_file(&self, Permit { change: path, check }: Permit<String>, edit: Editor<'_>) -> Result<u32> {
        let (Sealed(new), count) = edit(Sealed(self.state().files[name(&path)].clone()))?;
        self.land(&check, |state| (format!("edit {path}"), drop(state.files.insert(name(&path).into(), new))))
            .await
            .map(|()| count)
    }
}

/// There is one folder.
fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

#[async_trait]
impl Hardware for Fake {
    async fn battery(&self) -> Result<Sealed<GetBatteryResponse>> {
        lacks()
    }

    async fn storage(&self) -> Result<Sealed<GetStorageResponse>> {
        lacks()
    }

    async fn network(&self) -> Result<Sealed<GetNetworkResponse>> {
        lacks()
    }

    async fn wifi(&self, _: bool) -> Result<Sealed<GetWifiResponse>> {
        lacks()
    }

    async fn cellular(&self) -> Result<Sealed<GetCellularResponse>> {
        lacks()
    }

    async fn location(&self, _: bool) -> Result<Sealed<GetLocationResponse>> {
        lacks()
    }

    async fn cameras(&self) -> Result<Sealed<Vec<Camera>>> {
        lacks()
    }

    async fn sensors(&self, _: &str) -> Result<Sealed<Vec<Sensor>>> {
        lacks()
    }

    async fn volumes(&self) -> Result<Sealed<Vec<Volume>>> {
        lacks()
    }

    async fn clipboard(&self) -> Result<Sealed<String>> {
        lacks()
    }

    async fn notifications(&self) -> Result<Sealed<Vec<Notification>>> {
        lacks()
    }

    async fn foreground(&self) -> Result<Sealed<GetForegroundResponse>> {
        lacks()
    }

    async fn messages(&self) -> Result<Sealed<Records<Sms>>> {
        lacks()
    }

    async fn calls(&self) -> Result<Sealed<Records<CallRecord>>> {
        lacks()
    }

    async fn contacts(&self) -> Result<Sealed<Records<Contact>>> {
        lacks()
    }

    async fn check_hardware(&self, _: &HardwareChange) -> Result<()> {
        Ok(())
    }

    async fn change_hardware(
        &self,
        Permit { change, check }: Permit<HardwareChange>,
    ) -> Result<Sealed<HardwareOutcome>> {
        self.land(&check, |_| (format!("{change:?}"), Sealed(HardwareOutcome::default()))).await
    }
}

#[async_trait]
impl Maintenance for Fake {
    async fn status(&self) -> Sealed<GetStatusResponse> {
        Sealed(GetStatusResponse::default())
    }

    async fn facts(&self) -> Result<Sealed<GetDeviceResponse>> {
        lacks()
    }

    async fn channels(&self) -> Sealed<Vec<Capability>> {
        Sealed(Vec::new())
    }

    async fn diagnose(&self, _: &str) -> Sealed<DiagnoseResponse> {
        Sealed(DiagnoseResponse::default())
    }

    async fn set_up(&self, _: Permit<Setup>) -> Result<Sealed<Vec<String>>> {
        lacks()
    }

    async fn undo_setup(&self, _: Permit<Setup>) -> (Sealed<Vec<String>>, Result<()>) {
        (Sealed(Vec::new()), lacks())
    }

    async fn mend(&self, _: Permit<Setup>, version: &str) -> Sealed<DiagnoseResponse> {
        self.diagnose(version).await
    }

    async fn test_rig(&self) -> Result<Box<dyn TestRig>> {
        lacks()
    }

    async fn disconnect(&self) {}
}
