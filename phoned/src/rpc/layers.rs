//! The tower layers around every call: tracing and authentication.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use phoned_proto::{Error, Reason};
use tonic::Status;
use tonic::body::Body;
use tonic::transport::server::{TcpConnectInfo, TlsConnectInfo, UdsConnectInfo};

use super::Api;
use crate::store::Principal;

/// They describe the API and say nothing of the phone.
const OPEN_SERVICES: [&str; 2] = ["/grpc.reflection.", "/grpc.health."];

pub type Request = http::Request<Body>;
pub type Response = http::Response<Body>;
pub type Next = Box<dyn FnOnce(Request) -> BoxFuture<'static, Response> + Send>;

/// One concern, as a function around the rest of the stack.
pub trait Around: Clone + Send + 'static {
    fn call(self, request: Request, next: Next) -> impl Future<Output = Result<Response, Error>> + Send;
}

#[derive(Clone)]
pub struct Layer<A>(pub A);

impl<A: Around, S> tower::Layer<S> for Layer<A> {
    type Service = Wrapped<A, S>;

    fn layer(&self, inner: S) -> Wrapped<A, S> {
        Wrapped { around: self.0.clone(), inner }
    }
}

#[derive(Clone)]
pub struct Wrapped<A, S> {
    around: A,
    inner: S,
}

impl<A: Around, S> tower::Service<Request> for Wrapped<A, S>
where
    S: tower::Service<Request, Response = Response, Error = std::convert::Infallible, Future: Send>
        + Clone
        + Send
        + 'static,
{
    type Response = Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response, S::Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (around, inner) = (self.around.clone(), self.inner.clone());
        let next: Next =
            Box::new(|request| tower::ServiceExt::oneshot(inner, request).map(|Ok(response)| response).boxed());
        around
            .call(request, next)
            .map(|outcome| Ok(outcome.unwrap_or_else(|error| Status::from(error).into_http())))
            .boxed()
    }
}

/// Logs each call's path, status and time with `--verbose`; never its headers or its messages.
#[derive(Clone)]
pub struct Trace;

impl Around for Trace {
    async fn call(self, request: Request, next: Next) -> Result<Response, Error> {
        let (uri, started) = (request.uri().clone(), tokio::time::Instant::now());
        let response = next(request).await;
        let code = Status::from_header_map(response.headers()).map_or(tonic::Code::Ok, |status| status.code());
        tracing::debug!("{} {code:?} in {:.1?}", uri.path(), started.elapsed());
        Ok(response)
    }
}

/// Says who is calling. Every app on a phone can reach a TCP port, loopback included, so only the private Unix socket
/// goes without a token.
#[derive(Clone)]
pub struct Authenticate(pub Arc<Api>);

impl Around for Authenticate {
    async fn call(self, mut request: Request, next: Next) -> Result<Response, Error> {
        if is_open(&request) {
            return Ok(next(request).await);
        }
        let principal = self.identify(&request)?;
        if is_from_elsewhere(&request) && !self.0.masking.config.refresh().serves_other_machines {
            return Err(Error::new(
                Reason::Forbidden,
                "the daemon no longer serves other machines",
                "ask the phone's owner",
            ));
        }
        request.extensions_mut().insert(principal.clone());
        principal.revoked.run_until_cancelled(next(request)).await.ok_or_else(|| principal.ended())
    }
}

impl Authenticate {
    fn identify(&self, request: &Request) -> Result<Arc<Principal>, Error> {
        let hint = "ask the phone's owner for a token; send it in the header \"authorization: Bearer TOKEN\", or set PHONED_TOKEN";
        let refused = |message| Error::new(Reason::Unauthenticated, message, hint);
        let Some(header) = request.headers().get(http::header::AUTHORIZATION) else {
            let is_local = request.extensions().get::<UdsConnectInfo>().is_some();
            return is_local.then(|| self.0.tokens.local_driver()).ok_or_else(|| refused("this call needs a token"));
        };
        let bearer = header
            .to_str()
            .ok()
            .and_then(|header| header.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let identify = |token| self.0.tokens.identify(token).or_else(|| self.0.stand_ins.identify(token));
        match bearer.and_then(|(_, token)| identify(token.trim())) {
            None => Err(refused("the token is wrong or revoked")),
            Some(token) if token.has_expired() => Err(token.ended()),
            Some(token) => Ok(token),
        }
    }
}

fn is_open(request: &Request) -> bool {
    OPEN_SERVICES.iter().any(|open| request.uri().path().starts_with(open))
}

fn is_from_elsewhere(request: &Request) -> bool {
    let extensions = request.extensions();
    let tcp = extensions
        .get::<TcpConnectInfo>()
        .or_else(|| extensions.get::<TlsConnectInfo<TcpConnectInfo>>().map(|tls| tls.get_ref()));
    tcp.and_then(TcpConnectInfo::local_addr).is_some_and(|address| !address.ip().to_canonical().is_loopback())
}
