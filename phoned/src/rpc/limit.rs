//! Keeps each token to its own share of the daemon's calls and memory.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::StreamExt;
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, Limited, StreamBody};
use parking_lot::Mutex;
use phoned_proto::{Error, Reason};
use tokio::sync::Semaphore;
use tonic::Status;
use tonic::body::Body;

use super::layers::{Around, Next, Request, Response};
use super::streams::UPLOADS;
use crate::store::{Principal, Share, Taken};

pub const MAX_REQUEST_BYTES: usize = 1 << 20;
/// For all the tokens that the owner has made for agents, together.
const MAX_REMOTE_CALLS: usize = 2048;
const MAX_STRANGERS_CALLS: usize = 64;
/// A token that has used up its memory can still be told so, and ask for small things.
const UNCOUNTED_BYTES: usize = 4 << 10;
/// It answers at once, and must get through however busy the local agents are, whose token the owner often uses.
const PAUSE: &str = "/phoned.v1.OwnerService/Pause";

#[derive(Clone)]
pub struct Limit {
    remote: Arc<Semaphore>,
    /// Callers of reflection and health, who have no token.
    strangers: Arc<Semaphore>,
}

impl Default for Limit {
    fn default() -> Self {
        let [remote, strangers] = [MAX_REMOTE_CALLS, MAX_STRANGERS_CALLS].map(|most| Arc::new(Semaphore::new(most)));
        Self { remote, strangers }
    }
}

impl Around for Limit {
    async fn call(self, request: Request, next: Next) -> Result<Response, Error> {
        let (token, path) = (request.extensions().get::<Arc<Principal>>().cloned(), request.uri().path());
        let is_upload = UPLOADS.contains(&path);
        let shared = match &token {
            None => Some(self.strangers),
            Some(token) => (!token.is_local() && !token.is_owner()).then_some(self.remote),
        };
        let crowded = |_| Error::new(Reason::Overloaded, "too many calls are in flight", "try again shortly");
        let shared_slot = shared.map(Semaphore::try_acquire_owned).transpose().map_err(crowded)?;
        let needs_slot = |token: &&Arc<Principal>| !(token.is_local() && path == PAUSE);
        let own_slot = token.as_ref().filter(needs_slot).map(|token| token.allowance.calls.take(1)).transpose()?;
        // Twice the limit on a message, so that tonic's clearer refusal comes first.
        let request =
            if is_upload { request } else { request.map(|body| Body::new(Limited::new(body, MAX_REQUEST_BYTES * 2))) };
        let Some(memory) = token.map(|token| token.allowance.bytes.clone()) else { return Ok(next(request).await) };

        let arrived = Arc::new(Mutex::new(Taken::default()));
        let response = next(request.map(|body| counted(body, memory.clone(), &arrived))).await;
        drop(arrived);
        // A stream keeps its slots for as long as it is open.
        let slots = (shared_slot, own_slot);
        Ok(response.map(|body| {
            Body::new(body.map_frame(move |frame| {
                let _kept = &slots;
                held_until_sent(frame, &memory)
            }))
        }))
    }
}

/// Counts what arrives for as long as `arrived` is kept. After that, an upload passes through a piece at a time.
fn counted(body: Body, memory: Share, arrived: &Arc<Mutex<Taken>>) -> Body {
    let (arrived, mut total) = (Arc::downgrade(arrived), 0);
    Body::new(StreamBody::new(BodyStream::new(body).map(move |frame| {
        let length = frame.as_ref().ok().and_then(Frame::data_ref).map_or(0, Bytes::len);
        total += length;
        if let Some(arrived) = arrived.upgrade().filter(|_| total > UNCOUNTED_BYTES) {
            memory.add_to(&mut arrived.lock(), length)?;
        }
        frame
    })))
}

/// Counts a piece of a reply until the caller has taken it. With no room for it, the call ends with that error.
fn held_until_sent(frame: Frame<Bytes>, memory: &Share) -> Frame<Bytes> {
    struct Counted {
        data: Bytes,
        _taken: Taken,
    }
    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.data
        }
    }
    match frame.data_ref().filter(|data| data.len() > UNCOUNTED_BYTES).map(|data| (data, memory.take(data.len()))) {
        None => frame,
        Some((data, Ok(taken))) => Frame::data(Bytes::from_owner(Counted { data: data.clone(), _taken: taken })),
        Some((_, Err(full))) => {
            let mut trailers = http::HeaderMap::new();
            // The call has been carried out, and may have been an action.
            let lost = Error::new(Reason::OutcomeUnknown, format!("the reply was dropped: {full}"), full.hint);
            let _ = Status::from(lost).add_header(&mut trailers);
            Frame::trailers(trailers)
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::store::Access;

    #[tokio::test]
    async fn a_call_past_the_limit_is_refused_at_once_and_strangers_and_the_owner_count_apart() {
        let limit = Limit { remote: Arc::new(Semaphore::new(0)), ..Limit::default() };
        let call = |access: Option<Access>| {
            let mut request = Request::new(Body::empty());
            if let Some(access) = access {
                request.extensions_mut().insert(Arc::new(Principal::new("laptop", access)));
            }
            limit.clone().call(request, Box::new(|_| async { Response::default() }.boxed()))
        };
        assert_eq!(call(Some(Access::Drive)).await.unwrap_err().reason, Reason::Overloaded);
        assert!(call(None).await.is_ok() && call(Some(Access::Owner)).await.is_ok());
    }
}
