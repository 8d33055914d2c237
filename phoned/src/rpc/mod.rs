//! The gRPC surface: thin handlers that check a request, call an operation and shape its answer.

mod apps;
mod auth;
mod device;
mod input;
mod lease;
mod request;
mod screen;
pub mod server;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::control::Control;
use crate::gate::Gate;
use crate::observe::{Observer, Watchers};

type Answer<T> = Result<tonic::Response<T>, tonic::Status>;

/// Everything that the handlers work with.
pub struct Api {
    pub control: Arc<Control>,
    pub gate: Arc<Gate>,
    pub observer: Arc<Observer>,
    pub watchers: Arc<Watchers>,
    pub listening: Vec<String>,
    pub stopping: CancellationToken,
}
