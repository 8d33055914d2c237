//! The gRPC surface: thin handlers that check a request, hand it to the gate or a view, and shape the answer.

mod actions;
mod approvals;
mod apps;
mod device;
mod doctor;
mod drivers;
mod files;
mod hardware;
mod input;
mod journal;
mod layers;
mod lease;
mod limit;
pub mod listen;
mod notifications;
mod owner;
mod paging;
mod reply;
mod request;
mod schedules;
mod screen;
pub mod server;
mod shell;
mod streams;
mod system;
pub mod tasks;
mod telephony;
mod tokens;
mod views;

use std::sync::Arc;

use futures_util::stream::BoxStream;
use listen::Addresses;
use phoned_proto::Home;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::device::Device;
use crate::gate::Gate;
use crate::ops::shell::Captures;
use crate::owner::{Control, OverlayKeeper};
use crate::privacy::Masking;
use crate::store::{StandIns, Tokens};

type Answer<T> = Result<tonic::Response<T>, Status>;
type Messages<T> = BoxStream<'static, Result<T, Status>>;

/// Everything that the handlers work with.
#[derive(Clone)]
pub struct Api {
    pub gate: Arc<Gate>,
    pub device: Arc<dyn Device>,
    pub control: Arc<Control>,
    pub overlay: Arc<OverlayKeeper>,
    pub masking: Arc<Masking>,
    pub captures: Arc<Captures>,
    pub tokens: Arc<Tokens>,
    pub stand_ins: Arc<StandIns>,
    pub tasks: Arc<tasks::TaskHost>,
    pub addresses: Arc<Addresses>,
    pub home: Home,
    pub daemon_id: String,
    pub stopping: CancellationToken,
}
