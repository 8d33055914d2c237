use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use phoned_policy::shell::Access as Use;
use phoned_proto::v1::file_service_server::FileService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason};
use tonic::{Request, Response, Status, Streaming};

use super::request::{check_length, number, principal};
use super::{Answer, Api, Messages, streams};
use crate::ops::files::Writing;
use crate::phone::adb::{Chunk, Output};
use crate::phone::place::Feed;
use crate::store::Access;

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

#[tonic::async_trait]
impl FileService for Api {
    type ReadFileStream = Messages<ReadFileResponse>;
    type WriteFileStream = Messages<WriteFileResponse>;
    type InstallAppStream = Messages<InstallAppResponse>;

    async fn stat_file(&self, request: Request<StatFileRequest>) -> Answer<StatFileResponse> {
        let order = self.reader(&request)?;
        let file = self.files.locate(&order, &request.get_ref().path, Use::Names).await?.describe().await?;
        Ok(Response::new(StatFileResponse { file: Some(file), owner_messages: self.messages(&order) }))
    }

    async fn list_files(&self, request: Request<ListFilesRequest>) -> Answer<ListFilesResponse> {
        let (order, ListFilesRequest { path, limit }) = (self.reader(&request)?, request.get_ref());
        let (files, truncated) = self.files.find(&order, path, "", 1, listing_limit(*limit)?).await?;
        Ok(Response::new(ListFilesResponse { files, truncated, owner_messages: self.messages(&order) }))
    }

    async fn find_files(&self, request: Request<FindFilesRequest>) -> Answer<FindFilesResponse> {
        let (order, FindFilesRequest { path, name, max_depth, limit }) = (self.reader(&request)?, request.get_ref());
        check_length("name", name, MAX_PATTERN_CHARS)?;
        let (files, truncated) = self.files.find(&order, path, name, *max_depth, listing_limit(*limit)?).await?;
        Ok(Response::new(FindFilesResponse { files, truncated, owner_messages: self.messages(&order) }))
    }

    async fn grep_files(&self, request: Request<GrepFilesRequest>) -> Answer<GrepFilesResponse> {
        let (order, request) = (self.reader(&request)?, request.get_ref());
        check_length("pattern", &request.pattern, MAX_PATTERN_CHARS)?;
        let limit = number("limit", request.limit, 200, 10_000)? as usize;
        let (matches, truncated) = self.files.grep(&order, request, limit).await?;
        Ok(Response::new(GrepFilesResponse { matches, truncated, owner_messages: self.messages(&order) }))
    }

    async fn read_file(&self, request: Request<ReadFileRequest>) -> Answer<Self::ReadFileStream> {
        let (order, ReadFileRequest { path, offset, length }) = (self.reader(&request)?, request.get_ref());
        let file = self.files.locate(&order, path, Use::Read).await?;
        let described = file.describe_plain_file().await?;
        let (slot, mut masker) = (self.files.reading_slot(&order)?, self.observer.file_masker());
        let mut process = self.files.open_around_secrets(&file, *offset, *length).await?;
        let first =
            ReadFileResponse { file: Some(described), owner_messages: self.messages(&order), ..Default::default() };
        Ok(Response::new(self.produce(principal(&request, Access::Read)?, |responses| async move {
            let (_slot, mut next, mut complaints) = (slot, first, Output::default());
            loop {
                let _ = responses.send(Ok(std::mem::take(&mut next))).await;
                match process.next().await? {
                    Chunk::Stdout(bytes) => next.data = masker.push(bytes),
                    Chunk::Stderr(bytes) => complaints.stderr = bytes,
                    Chunk::Exit(0) => break,
                    Chunk::Exit(code) => {
                        let said = Output { code, ..complaints }.excerpt();
                        return Err(Error::new(Reason::PhoneFailed, said, "check the file's permissions"));
                    }
                }
            }
            let _ =
                responses.send(Ok(ReadFileResponse { data: masker.finish(), masked: masker.has_masked, ..next })).await;
            Ok(())
        })))
    }

    async fn write_file(&self, mut request: Request<Streaming<WriteFileRequest>>) -> Answer<Self::WriteFileStream> {
        let WriteFileRequest { lease, path, append, mode, data, last, modified_unix } =
            streams::first(&mut request).await?;
        let (order, token) = (self.driver(&request, &lease)?, principal(&request, Access::Drive)?);
        let upload = self.told(&order, self.files.begin_write(&order, &path, append).await)?;
        let (api, modified) = (self.clone(), Arc::new(AtomicI64::new(modified_unix)));
        let latest = modified.clone();
        let later = request.into_inner().map_ok(move |message| {
            latest.store(message.modified_unix, Ordering::Relaxed);
            (message.data, message.last)
        });
        Ok(Response::new(self.produce(token, move |responses| async move {
            let writing = upload.file.write(contents((data, last), later), Writing { append, mode });
            api.told(&order, upload.pass.run(writing).await)?;
            if let modified @ 1.. = modified.load(Ordering::Relaxed) {
                upload.file.set_time(modified).await;
            }
            let file = Some(upload.file.describe().await?);
            let _ = responses.send(Ok(WriteFileResponse { file, owner_messages: api.messages(&order) })).await;
            Ok(())
        })))
    }

    async fn install_app(&self, mut request: Request<Streaming<InstallAppRequest>>) -> Answer<Self::InstallAppStream> {
        let InstallAppRequest { lease, data, last } = streams::first(&mut request).await?;
        let (order, token) = (self.driver(&request, &lease)?, principal(&request, Access::Drive)?);
        let (api, upload) = (self.clone(), self.told(&order, self.files.begin_install(&order).await)?);
        let later = request.into_inner().map_ok(|message| (message.data, message.last));
        Ok(Response::new(self.produce(token, move |responses| async move {
            api.told(&order, upload.install(contents((data, last), later)).await)?;
            let _ = responses.send(Ok(InstallAppResponse { owner_messages: api.messages(&order) })).await;
            Ok(())
        })))
    }

    async fn edit_file(&self, request: Request<EditFileRequest>) -> Answer<EditFileResponse> {
        let order = self.driver(&request, &request.get_ref().lease)?;
        let replaced = self.told(&order, self.files.edit(&order, request.get_ref()).await)?;
        Ok(Response::new(EditFileResponse { replaced, owner_messages: self.messages(&order) }))
    }

    async fn make_folder(&self, request: Request<MakeFolderRequest>) -> Answer<MakeFolderResponse> {
        let order = self.driver(&request, &request.get_ref().lease)?;
        self.told(&order, self.files.make_folder(&order, &request.get_ref().path).await)?;
        Ok(Response::new(MakeFolderResponse { owner_messages: self.messages(&order) }))
    }

    async fn move_file(&self, request: Request<MoveFileRequest>) -> Answer<MoveFileResponse> {
        let MoveFileRequest { lease, path, to, overwrite } = request.get_ref();
        let order = self.driver(&request, lease)?;
        let file = self.told(&order, self.files.rename(&order, path, to, *overwrite).await)?;
        Ok(Response::new(MoveFileResponse { file: Some(file), owner_messages: self.messages(&order) }))
    }

    async fn delete_file(&self, request: Request<DeleteFileRequest>) -> Answer<DeleteFileResponse> {
        let DeleteFileRequest { lease, path, recursive } = request.get_ref();
        let order = self.driver(&request, lease)?;
        self.told(&order, self.files.delete(&order, path, *recursive).await)?;
        Ok(Response::new(DeleteFileResponse { owner_messages: self.messages(&order) }))
    }

    async fn clear_app(&self, request: Request<ClearAppRequest>) -> Answer<ClearAppResponse> {
        let order = self.driver(&request, &request.get_ref().lease)?;
        self.told(&order, self.files.clear_app(&order, request.get_ref().package.trim()).await)?;
        Ok(Response::new(ClearAppResponse { owner_messages: self.messages(&order) }))
    }
}
