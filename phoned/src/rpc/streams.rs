//! Calls whose requests are streams.

use phoned_proto::{Error, Reason};
use tonic::{Request, Status, Streaming};

/// Their bodies have no limit. Each message in them still has one.
pub const UPLOADS: [&str; 3] =
    ["/phoned.v1.ShellService/RunShell", "/phoned.v1.FileService/WriteFile", "/phoned.v1.FileService/InstallApp"];

pub fn cut() -> Error {
    Error::new(
        Reason::InvalidArgument,
        "the upload was cut, so nothing was changed",
        "set \"last\" in its last message",
    )
}

/// The first message as a request of its own, and the messages that follow.
pub async fn split<T>(request: Request<Streaming<T>>) -> Result<(Request<T>, Streaming<T>), Status> {
    let (metadata, extensions, mut messages) = request.into_parts();
    let first = messages.message().await?.ok_or_else(|| Error::invalid("the request has no message", "send one"))?;
    Ok((Request::from_parts(metadata, extensions, first), messages))
}
