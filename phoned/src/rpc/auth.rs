//! The tower layer that says who is calling. Every app on a phone can reach a TCP port, loopback included, so only
//! the private Unix socket goes without a token.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::{Either, Ready, ready};
use phoned_proto::{Error, Reason};
use subtle::ConstantTimeEq;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::server::UdsConnectInfo;

/// They describe the API and say nothing of the phone.
const OPEN_SERVICES: [&str; 2] = ["/grpc.reflection.", "/grpc.health."];
const LOCAL: &str = "local";

/// Whose token a call came with.
#[derive(Clone, Debug)]
pub struct Principal {
    pub name: String,
}

#[derive(Clone)]
pub struct AuthLayer {
    pub local_token: Arc<str>,
}

impl<S> tower::Layer<S> for AuthLayer {
    type Service = Auth<S>;

    fn layer(&self, inner: S) -> Auth<S> {
        Auth { inner, layer: self.clone() }
    }
}

#[derive(Clone)]
pub struct Auth<S> {
    inner: S,
    layer: AuthLayer,
}

impl<S> tower::Service<http::Request<Body>> for Auth<S>
where
    S: tower::Service<http::Request<Body>, Response = http::Response<Body>>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Either<S::Future, Ready<Result<S::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: http::Request<Body>) -> Self::Future {
        if !OPEN_SERVICES.iter().any(|open| request.uri().path().starts_with(open)) {
            match self.layer.identify(&request) {
                Ok(principal) => drop(request.extensions_mut().insert(principal)),
                Err(error) => return Either::Right(ready(Ok(Status::from(error).into_http()))),
            }
        }
        Either::Left(self.inner.call(request))
    }
}

impl AuthLayer {
    fn identify(&self, request: &http::Request<Body>) -> Result<Principal, Error> {
        let header = request.headers().get(http::header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let token = header
            .and_then(|header| header.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let is_local = request.extensions().get::<UdsConnectInfo>().is_some()
            || token.is_some_and(|(_, token)| token.trim().as_bytes().ct_eq(self.local_token.as_bytes()).into());
        if is_local {
            return Ok(Principal { name: LOCAL.to_owned() });
        }
        let message = if token.is_some() { "the token is wrong" } else { "this call needs a token" };
        let hint = "send the header \"authorization: Bearer TOKEN\", or set PHONED_TOKEN; phoned says where the token is when it starts";
        Err(Error::new(Reason::Unauthenticated, message, hint))
    }
}
