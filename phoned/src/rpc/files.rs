use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use phoned_policy::shell::Access;
use phoned_proto::v1::file_service_server::FileService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason};
use tonic::{Request, Status, Streaming};

use super::reply::{self, Response};
use super::request::{check_length, number};
use super::{Answer, Api, Messages, streams};
use crate::device::{Chunk, Feed, Output, Upload, grep_pattern, shown_path};
use crate::gate;
use crate::ops::files::{ChangeFiles, Edit};
use crate::ops::read_files::ClearRead;
use crate::ops::upload::{Destination, Store};
use crate::privacy::{Located, ReadingSlot, View};

const MAX_PATTERN_CHARS: usize = 1000;

/// Pieces up to the one marked last. A cancelled call looks like a stream that has ended, so only the mark will do.
fn contents(
    first: (Vec<u8>, bool),
    later: impl Stream<Item = Result<(Vec<u8>, bool), Status>> + Send + 'static,
) -> Feed {
    let pieces = stream::iter([Ok(first)]).chain(later).boxed();
    Box::pin(stream::unfold(Some(pieces), |pieces| async move {
        let mut pieces = pieces?;
        Some(match pieces.next().await {
            Some(Ok((data, is_last))) => (Ok(data), (!is_last).then_some(pieces)),
            _ => (Err(streams::cut()), None),
        })
    }))
}

fn listing_limit(given: u32) -> Result<usize, Error> {
    number("limit", given, 1000, 100_000).map(|limit| limit as usize)
}

impl Api {
    /// Has the gate clear a read of `path`, and then makes it.
    async fn read_files<T: Response, F: Future<Output = Result<T, Error>>>(
        &self,
        request: gate::Request,
        (verb, path, access): (&'static str, &str, Access),
        read: impl FnOnce(View, Located) -> F,
    ) -> Result<(T, ReadingSlot), Error> {
        let (view, clear) = (request.view.clone(), ClearRead { path: path.to_owned(), access, verb });
        let (agent, slot) = (view.standing.agent.clone(), view.reading_slot()?);
        let outcome = async { read(view, self.gate.perform(request, clear).await?).await }.await;
        Ok((self.with_messages(&agent, outcome)?, slot))
    }
}

#[tonic::async_trait]
impl FileService for Api {
    type ReadFileStream = Messages<ReadFileResponse>;
    type WriteFileStream = Messages<WriteFileResponse>;
    type InstallAppStream = Messages<InstallAppResponse>;

    async fn stat_file(&self, request: Request<StatFileRequest>) -> Answer<StatFileResponse> {
        let (view, path) = (self.view(&request)?, &request.get_ref().path);
        let _slot = view.reading_slot()?;
        let described = async { view.describe(&view.locate(path, Access::Names).await?).await }.await;
        let described =
            described.inspect_err(|error| self.gate.note_refusal(&view, &format!("read {}", shown_path(path)), error));
        self.reply(&view, described.map(|file| StatFileResponse { file: Some(file), ..Default::default() }))
    }

    async fn list_files(&self, request: Request<ListFilesRequest>) -> Answer<ListFilesResponse> {
        let (gated, ListFilesRequest { path, limit, .. }) = self.gate_request(request)?;
        let limit = listing_limit(limit)?;
        let list = |view: View, folder| async move {
            let (files, truncated) = view.find_files(&folder, "", 1, limit).await?;
            Ok(ListFilesResponse { files, truncated, ..Default::default() })
        };
        Ok(self.read_files(gated, ("list", &path, Access::List), list).await?.0.into())
    }

    async fn find_files(&self, request: Request<FindFilesRequest>) -> Answer<FindFilesResponse> {
        let (gated, FindFilesRequest { path, name, max_depth, limit, .. }) = self.gate_request(request)?;
        check_length("name", &name, MAX_PATTERN_CHARS)?;
        let limit = listing_limit(limit)?;
        let find = |view: View, root| async move {
            let (files, truncated) = view.find_files(&root, &name, max_depth, limit).await?;
            Ok(FindFilesResponse { files, truncated, ..Default::default() })
        };
        Ok(self.read_files(gated, ("list all of", &path, Access::ListTree), find).await?.0.into())
    }

    async fn grep_files(&self, request: Request<GrepFilesRequest>) -> Answer<GrepFilesResponse> {
        let (gated, request) = self.gate_request(request)?;
        check_length("pattern", &request.pattern, MAX_PATTERN_CHARS)?;
        let pattern = grep_pattern(&request)?;
        let limit = number("limit", request.limit, 200, 10_000)? as usize;
        let search = |view: View, root| async move {
            let (mut matches, truncated) = view.grep_files(&root, pattern, limit).await?;
            matches.retain(|found| !self.captures.is_anothers(&view, &found.path));
            Ok(GrepFilesResponse { matches, truncated, ..Default::default() })
        };
        Ok(self.read_files(gated, ("search", &request.path, Access::Read), search).await?.0.into())
    }

    async fn read_file(&self, request: Request<ReadFileRequest>) -> Answer<Self::ReadFileStream> {
        let (gated, ReadFileRequest { path, offset, length, exact, .. }) = self.gate_request(request)?;
        let (token, mut output) = (gated.view.token.clone(), None);
        let opened = &mut output;
        let open = |view: View, file| async move {
            self.captures.check_not_anothers(&view, &file).await?;
            let described = view.describe_plain_file(&file).await?;
            let contents = view.read_file(&file, (offset, length), exact).await?;
            *opened = Some(if self.captures.is_intact(&described) { contents.masked_already() } else { contents });
            Ok(ReadFileResponse { file: Some(described), ..Default::default() })
        };
        let ((mut next, slot), channel) =
            (self.read_files(gated, ("read", &path, Access::Read), open).await?, reply::channel());
        let (responses, mut output) =
            (channel.0.clone(), output.ok_or_else(|| Error::internal("the file is not open"))?);
        let reading = async move {
            let (_slot, mut complaints) = (slot, Output::default());
            loop {
                let _ = responses.send(Ok(std::mem::take(&mut next))).await;
                match output
                    .next()
                    .await
                    .map_err(|error| Error { message: format!("{}: {error}", shown_path(&path)), ..error })?
                {
                    Chunk::Stdout(bytes) => next.data = bytes,
                    Chunk::Stderr(bytes) => complaints.stderr.extend(bytes),
                    Chunk::Exit(0) => return Ok(Some(ReadFileResponse { masked: output.has_masked(), ..next })),
                    Chunk::Exit(code) => {
                        let said = Output { code, ..complaints }.excerpt();
                        return Err(Error::new(Reason::PhoneFailed, said, "check the file's permissions"));
                    }
                }
            }
        };
        Ok(self.produce(&token, channel, reading).into())
    }

    async fn write_file(&self, request: Request<Streaming<WriteFileRequest>>) -> Answer<Self::WriteFileStream> {
        let (mut first, later) = streams::split(request).await?;
        let WriteFileRequest { data, last, modified_unix, .. } = first.get_mut();
        let (piece, modified) = ((take(data), take(last)), Arc::new(AtomicI64::new(take(modified_unix))));
        let (gated, WriteFileRequest { path, append, mode, .. }) = self.gate_request(first)?;
        let latest = modified.clone();
        let later = later.map_ok(move |message| {
            latest.store(message.modified_unix, Ordering::Relaxed);
            (message.data, message.last)
        });
        let file = Destination::File { path, append, mode, captures: self.captures.clone() };
        let store = Store::new(file, Upload { contents: contents(piece, later), modified });
        self.perform_streaming(gated, store, reply::channel(), |api, agent, stored| {
            api.with_messages(agent, Ok(WriteFileResponse { file: stored.file, ..Default::default() })).map(Some)
        })
        .await
    }

    async fn install_app(&self, request: Request<Streaming<InstallAppRequest>>) -> Answer<Self::InstallAppStream> {
        let (mut first, later) = streams::split(request).await?;
        let InstallAppRequest { data, last, .. } = first.get_mut();
        let contents = contents((take(data), take(last)), later.map_ok(|message| (message.data, message.last)));
        let store = Store::new(Destination::App, Upload { contents, modified: Arc::default() });
        self.perform_streaming(self.gate_request(first)?.0, store, reply::channel(), |api, agent, _| {
            api.with_messages(agent, Ok(InstallAppResponse::default())).map(Some)
        })
        .await
    }

    async fn edit_file(&self, request: Request<EditFileRequest>) -> Answer<EditFileResponse> {
        let (gated, EditFileRequest { path, old_text: old, new_text: new, all, .. }) = self.gate_request(request)?;
        self.perform(gated, Edit { path, old, new, all }, |replaced| EditFileResponse {
            replaced,
            ..Default::default()
        })
        .await
    }

    async fn make_folder(&self, request: Request<MakeFolderRequest>) -> Answer<MakeFolderResponse> {
        let (gated, request) = self.gate_request(request)?;
        self.perform(gated, ChangeFiles::MakeFolder(request.path), |_| MakeFolderResponse::default()).await
    }

    async fn move_file(&self, request: Request<MoveFileRequest>) -> Answer<MoveFileResponse> {
        let (gated, MoveFileRequest { path: from, to, overwrite, .. }) = self.gate_request(request)?;
        self.perform(gated, ChangeFiles::Move { from, to, overwrite }, |file| MoveFileResponse {
            file,
            ..Default::default()
        })
        .await
    }

    async fn delete_file(&self, request: Request<DeleteFileRequest>) -> Answer<DeleteFileResponse> {
        let (gated, DeleteFileRequest { path, recursive, .. }) = self.gate_request(request)?;
        self.perform(gated, ChangeFiles::Delete { path, recursive }, |_| DeleteFileResponse::default()).await
    }

    async fn clear_app(&self, request: Request<ClearAppRequest>) -> Answer<ClearAppResponse> {
        let (gated, request) = self.gate_request(request)?;
        self.perform(gated, ChangeFiles::ClearApp(request.package.trim().to_owned()), |_| ClearAppResponse::default())
            .await
    }
}
