//! The `files` pack. Reading and writing are streams, so they are more than a row.

use futures_util::stream;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::lines::barred;
use super::table::{self, row};
use super::{Context, Effect, Pack, Tool, ToolOutput};

const PAGE_BYTES: u64 = 12_000;
const PIECE_BYTES: usize = 256 << 10;

pub fn pack() -> Pack {
    let tools = vec![
        row!(
            "list_files",
            Read,
            files.list_files(ListFilesRequest),
            "List a folder, or describe a file. Paths start at /sdcard."
        ),
        Tool::new("read_file", Effect::Read, "Read a page of a text file.", read),
        row!("find_files", Read, files.find_files(FindFilesRequest), "Find files by name under a folder."),
        row!("grep_files", Read, files.grep_files(GrepFilesRequest: pattern), "Find lines in files."),
        Tool::new("write_file", Effect::Act, "Create or replace a text file.", write),
        row!("edit_file", Act, files.edit_file(EditFileRequest: path, old_text, new_text), "Replace text in a file."),
        row!("make_folder", Act, files.make_folder(MakeFolderRequest: path), "Make a folder."),
        row!("move_file", Act, files.move_file(MoveFileRequest: path, to), "Move or rename."),
        row!("delete_file", Act, files.delete_file(DeleteFileRequest: path), "Delete a file or folder."),
        Tool::new("install_app", Effect::Act, "Install an APK that is on the phone.", install),
        row!("clear_app", Act, files.clear_app(ClearAppRequest: package), "Delete all of an app's data."),
    ];
    Pack { name: "files", description: "Files on the phone, and installing apps", tools }
}

#[derive(Deserialize, JsonSchema)]
struct ReadFileArgs {
    path: String,
    /// In bytes
    #[serde(default)]
    offset: u64,
}

async fn read(context: Context, ReadFileArgs { path, offset }: ReadFileArgs) -> Result<ToolOutput> {
    let request = |lease| ReadFileRequest { path: path.clone(), offset, length: PAGE_BYTES, lease, exact: false };
    context.with_lease(|lease| read_page(&context, request(lease))).await
}

async fn read_page(context: &Context, request: ReadFileRequest) -> Result<ToolOutput> {
    let offset = request.offset;
    let mut pieces = context.client.files().read_file(request).await?.into_inner();
    let (mut bytes, mut size, mut messages) = (Vec::new(), 0, Vec::new());
    while let Some(piece) = pieces.message().await? {
        size = piece.file.map_or(size, |file| file.size);
        bytes.extend(piece.data);
        messages.extend(piece.owner_messages);
    }
    let mut next = offset.saturating_add(PAGE_BYTES);
    // A character that the page cuts in two belongs to the next.
    if let Some(cut) = str::from_utf8(&bytes).err().filter(|error| error.error_len().is_none() && next < size) {
        next -= (bytes.len() - cut.valid_up_to()) as u64;
        bytes.truncate(cut.valid_up_to());
    }
    let mut lines = barred(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'));
    if bytes.contains(&0) {
        lines = vec![format!("[not text: {size} bytes]")];
    } else if next < size {
        lines.push(format!("[{size} bytes in all; read on with offset {next}]"));
    } else if lines.is_empty() {
        lines.push(format!("[nothing there: it has {size} bytes]"));
    }
    Ok(ToolOutput::text(lines.join("\n")).with_messages(messages))
}

#[derive(Deserialize, JsonSchema)]
struct WriteFileArgs {
    path: String,
    text: String,
    #[serde(default)]
    append: bool,
}

async fn write(context: Context, WriteFileArgs { path, text, append }: WriteFileArgs) -> Result<ToolOutput> {
    let mut requests = vec![WriteFileRequest { lease: context.lease, path, append, ..Default::default() }];
    let piece = |data: &[u8]| WriteFileRequest { data: data.to_vec(), ..Default::default() };
    requests.extend(text.as_bytes().chunks(PIECE_BYTES).map(piece));
    requests.push(WriteFileRequest { last: true, ..Default::default() });
    let mut written = context.client.files().write_file(stream::iter(requests)).await?.into_inner();
    table::output(&written.message().await?.ok_or_else(unanswered)?)
}

#[derive(Deserialize, JsonSchema)]
struct InstallAppArgs {
    path: String,
}

async fn install(context: Context, InstallAppArgs { path }: InstallAppArgs) -> Result<ToolOutput> {
    let request = ReadFileRequest { path, lease: context.lease.clone(), exact: true, ..Default::default() };
    let mut pieces = context.client.files().read_file(request).await?.into_inner();
    let opening = pieces.message().await?.ok_or_else(unanswered)?;
    let first = InstallAppRequest { lease: context.lease, data: opening.data, ..Default::default() };
    // A read that fails ends the upload with no last message, so that nothing is installed.
    let later = stream::unfold(Some(pieces), |pieces| async {
        let mut pieces = pieces?;
        Some(match pieces.message().await.ok()? {
            Some(piece) => (InstallAppRequest { data: piece.data, ..Default::default() }, Some(pieces)),
            None => (InstallAppRequest { last: true, ..Default::default() }, None),
        })
    });
    let requests = futures_util::StreamExt::chain(stream::iter([first]), later);
    let mut installed = context.client.files().install_app(requests).await?.into_inner();
    Ok(table::output(&installed.message().await?.ok_or_else(unanswered)?)?.with_messages(opening.owner_messages))
}

fn unanswered() -> Error {
    Error::internal("the daemon ended the call with no answer")
}
