//! Moves files to and from the phone, a piece at a time. A file gets its name only once it is whole.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path};
use std::time::{Duration, SystemTime};

use indicatif::{ProgressBar, ProgressStyle};
use phoned_proto::atomic::{Draft, remove_drafts};
use phoned_proto::text::one_line;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result, unix};
use tokio::io::{AsyncRead, AsyncReadExt};
use tonic::Streaming;

use crate::driver::{Driver, Exchange, PIECE_BYTES};

pub const MAX_ENTRIES: u32 = 100_000;

fn local(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::invalid(format!("{}: {error}", path.display()), "check that path on this computer")
}

/// Drawn only on a terminal.
fn progress(name: &str, size: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta}");
    let bar = ProgressBar::new(size).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.with_message(one_line(name.rsplit('/').next().unwrap_or_default()))
        .with_finish(indicatif::ProgressFinish::AndClear)
}

async fn send_all<Q, A>(
    exchange: &mut Exchange<Q, A>,
    mut source: impl AsyncRead + Unpin,
    bar: ProgressBar,
    piece: fn(Vec<u8>) -> Q,
) -> Result<()> {
    loop {
        let mut data = Vec::with_capacity(PIECE_BYTES);
        match source.read_buf(&mut data).await.map_err(local(Path::new("the input")))? {
            0 => return Ok(()),
            length => bar.inc(length as u64),
        }
        exchange.send(piece(data)).await?;
    }
}

async fn upload(
    driver: &Driver,
    first: WriteFileRequest,
    source: impl AsyncRead + Unpin,
    bar: ProgressBar,
) -> Result<FileInfo> {
    let last = WriteFileRequest { last: true, modified_unix: first.modified_unix, ..Default::default() };
    let mut exchange = driver.write(first).await?;
    send_all(&mut exchange, source, bar, |data| WriteFileRequest { data, ..Default::default() }).await?;
    let written = exchange.finish(last).await?;
    driver.hear(&written.owner_messages);
    Ok(written.file.unwrap_or_default())
}

pub async fn write(driver: &Driver, path: String, text: Option<String>, append: bool) -> Result<FileInfo> {
    let first = WriteFileRequest { path, append, request_id: driver.request_id(), ..Default::default() };
    match text {
        Some(text) => upload(driver, first, text.as_bytes(), ProgressBar::hidden()).await,
        None => upload(driver, first, tokio::io::stdin(), ProgressBar::hidden()).await,
    }
}

pub async fn install(driver: &Driver, apk: &Path) -> Result<InstallAppResponse> {
    let file = File::open(apk).map_err(local(apk))?;
    let size = file.metadata().map_err(local(apk))?.len();
    let mut exchange = driver.install().await?;
    let (source, bar) = (tokio::fs::File::from_std(file), progress(&apk.to_string_lossy(), size));
    send_all(&mut exchange, source, bar, |data| InstallAppRequest { data, ..Default::default() }).await?;
    exchange.finish(InstallAppRequest { last: true, ..Default::default() }).await
}

pub async fn stat(driver: &Driver, path: &str) -> Result<FileInfo> {
    let described = driver.client.files().stat_file(StatFileRequest { path: path.to_owned() }).await?.into_inner();
    driver.hear(&described.owner_messages);
    Ok(described.file.unwrap_or_default())
}

pub async fn list(driver: &Driver, path: String, limit: u32) -> Result<ListFilesResponse> {
    let request = |lease| ListFilesRequest { path: path.clone(), limit, lease };
    driver.call(async |lease| driver.client.files().list_files(request(lease)).await).await
}

pub async fn find(driver: &Driver, request: FindFilesRequest) -> Result<FindFilesResponse> {
    driver
        .call(async |lease| driver.client.files().find_files(FindFilesRequest { lease, ..request.clone() }).await)
        .await
}

pub async fn read(driver: &Driver, request: ReadFileRequest) -> Result<Streaming<ReadFileResponse>> {
    driver.call(async |lease| driver.client.files().read_file(ReadFileRequest { lease, ..request.clone() }).await).await
}

pub async fn push(driver: &Driver, source: &Path, remote: &str) -> Result<Vec<FileInfo>> {
    let resolved = source.canonicalize().map_err(local(source))?;
    let is_folder = match stat(driver, remote).await {
        Err(error) if error.reason == Reason::NotFound => remote.ends_with('/'),
        described => described?.kind() == FileKind::Folder,
    };
    let name = source.file_name().or(resolved.file_name()).unwrap_or_default().to_string_lossy();
    let target = if is_folder { format!("{}/{name}", remote.trim_end_matches('/')) } else { remote.to_owned() };
    let (mut ahead, mut pushed) = (vec![(resolved.clone(), target)], Vec::new());
    // Each file of a folder is a request of its own.
    let id_for =
        |source: &Path| match (driver.request_id(), source.strip_prefix(&resolved).unwrap_or(source).to_string_lossy())
        {
            (id, inside) if id.is_empty() || inside.is_empty() => id,
            (id, inside) => {
                hex::encode(ring::digest::digest(&ring::digest::SHA256, format!("{id}/{inside}").as_bytes()))
            }
        };
    while let Some((source, path)) = ahead.pop() {
        let facts = fs::metadata(&source).map_err(local(&source))?;
        if facts.is_file() {
            let file = tokio::fs::File::open(&source).await.map_err(local(&source))?;
            let bar = progress(&path, facts.len());
            let modified = facts.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
            let first = WriteFileRequest {
                path,
                request_id: id_for(&source),
                mode: unix::mode_of(&facts),
                modified_unix: modified.map_or(0, |since| since.as_secs().cast_signed()),
                ..Default::default()
            };
            pushed.push(upload(driver, first, file, bar).await?);
        } else if facts.is_dir() && !source.is_symlink() {
            let entries =
                fs::read_dir(&source).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(local(&source))?;
            if entries.is_empty() {
                let request = |lease| MakeFolderRequest { lease, path: path.clone(), request_id: id_for(&source) };
                let made = driver.call(async |lease| driver.client.files().make_folder(request(lease)).await).await?;
                driver.hear(&made.owner_messages);
            }
            ahead.extend(
                entries.iter().map(|entry| (entry.path(), format!("{path}/{}", entry.file_name().to_string_lossy()))),
            );
        } else {
            driver.out.progress(&format!("skipped {}, which is not a plain file", source.display()));
        }
    }
    Ok(pushed)
}

pub async fn pull(driver: &Driver, remote: &str, target: &Path) -> Result<Vec<FileInfo>> {
    let root = stat(driver, remote).await?;
    let is_folder = target.is_dir() || target.as_os_str().as_encoded_bytes().ends_with(b"/");
    let name = Path::new(remote).file_name().or(Path::new(&root.path).file_name()).unwrap_or_default();
    let target = if is_folder { target.join(name) } else { target.to_owned() };
    // A pull that was killed has left its part there.
    let tidy = |folder: &Path| remove_drafts(&Path::new(".").join(folder), |_| false);
    if root.kind() != FileKind::Folder {
        target.parent().into_iter().for_each(tidy);
        return Ok(vec![download(driver, root, &target).await?]);
    }
    let request = FindFilesRequest { path: root.path.clone(), limit: MAX_ENTRIES, ..Default::default() };
    let found = find(driver, request).await?;
    driver.hear(&found.owner_messages);
    if found.truncated {
        return Err(Error::invalid(format!("the folder has more than {MAX_ENTRIES} entries"), "pull its parts"));
    }
    fs::create_dir_all(&target).map_err(local(&target))?;
    tidy(&target);
    let (mut pulled, mut refused) = (Vec::new(), 0);
    for file in found.files {
        // The names come from the phone, and must not lead out of the folder.
        let is_plain = |inside: &&Path| inside.components().all(|part| matches!(part, Component::Normal(_)));
        match (
            Path::new(&file.path).strip_prefix(&root.path).ok().filter(is_plain).map(|inside| target.join(inside)),
            file.kind(),
        ) {
            (Some(folder), FileKind::Folder) => {
                fs::create_dir_all(&folder).map(|()| tidy(&folder)).map_err(local(&folder))?
            }
            (Some(path), FileKind::File) => match download(driver, file, &path).await {
                Err(error) if matches!(error.reason, Reason::Forbidden | Reason::AppDenied) => {
                    driver.out.progress(&format!("not copied: {}", one_line(&error.message)));
                    refused += 1;
                }
                copied => pulled.push(copied?),
            },
            _ => driver.out.progress(&format!("skipped {}, which is not a plain file", one_line(&file.path))),
        }
    }
    if refused > 0 {
        let message = format!("the copy lacks {refused} of the folder's {} files", refused + pulled.len());
        return Err(Error::new(Reason::Forbidden, message, "leave those to the owner"));
    }
    Ok(pulled)
}

async fn download(driver: &Driver, file: FileInfo, target: &Path) -> Result<FileInfo> {
    let mut pieces =
        read(driver, ReadFileRequest { path: file.path.clone(), exact: true, ..Default::default() }).await?;
    let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map_err(local(folder))?;
    let (part, bar) = (Draft::create(target, 0o666).map_err(local(folder))?, progress(&file.path, file.size));
    loop {
        let piece = tokio::select! {
            piece = pieces.message() => piece?,
            // Caught, so that the part is removed.
            Ok(()) = tokio::signal::ctrl_c() => return Err(Error::invalid("interrupted", "pull it again")),
        };
        let Some(piece) = piece else { break };
        driver.hear(&piece.owner_messages);
        part.file().write_all(&piece.data).map_err(local(target))?;
        bar.inc(piece.data.len() as u64);
    }
    let modified = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(file.modified_unix.try_into().unwrap_or(0)));
    let _ = modified.map(|time| part.file().set_modified(time));
    part.commit().map_err(local(target))?;
    Ok(file)
}
