//! The adb channel: through an adb server, or straight to adbd. It reconnects by itself, and no call hangs.

pub mod apps;
pub mod claim;
mod direct;
pub mod expiry;
pub mod input;
mod link;
mod own;
pub mod path;
pub mod process;
mod relay;
pub mod screen;
mod server;
pub mod shell;
mod supervise;
pub mod upload;
pub mod users;

use std::sync::Arc;
use std::time::Duration;

pub use link::{Facts, Link, Stream, Tunnel};
use phoned_proto::{Error, Home, Reason, Result};
pub use server::ServerAddress;
use tokio::sync::{Notify, watch};

use crate::device::{Chunk, Output};

/// How long a call waits for a link that is being made.
const PATIENCE: Duration = Duration::from_secs(4);

/// How the phone is found.
#[derive(Clone, Debug)]
pub enum Route {
    Direct {
        address: String,
    },
    /// The phone that the daemon runs on.
    Own,
    Server {
        server: ServerAddress,
        serial: Option<String>,
    },
}

#[derive(Clone)]
enum Status {
    Connecting,
    Up(Arc<Link>),
    /// It may come up at any moment, and trying again would not hasten that.
    Waiting(Error),
    Down(Error),
}

#[derive(Clone)]
pub struct Adb {
    status: watch::Receiver<Status>,
    retry_now: Arc<Notify>,
}

impl Adb {
    pub fn start(route: Route, home: Home) -> Self {
        let (sender, status) = watch::channel(Status::Connecting);
        let retry_now = Arc::new(Notify::new());
        tokio::spawn(supervise::run(route, home, sender, retry_now.clone()));
        Self { status, retry_now }
    }

    /// The link if it is up now.
    pub fn current(&self) -> Option<Arc<Link>> {
        match &*self.status.borrow() {
            Status::Up(link) if !link.is_lost() => Some(link.clone()),
            _ => None,
        }
    }

    /// Says that the link would be of use, for one who can do without it.
    pub fn look_again(&self) {
        if self.current().is_none() {
            self.retry_now.notify_one();
        }
    }

    /// The link. If it is down, one more attempt is made first, so a phone that has just returned is found.
    pub async fn link(&self) -> Result<Arc<Link>> {
        let mut status = self.status.clone();
        let mut is_news = false;
        let found = async {
            loop {
                match status.borrow_and_update().clone() {
                    Status::Up(link) if !link.is_lost() => return Ok(link),
                    Status::Waiting(error) => return Err(error),
                    Status::Down(error) if is_news => return Err(error),
                    Status::Down(_) => self.retry_now.notify_one(),
                    Status::Up(_) | Status::Connecting => {}
                }
                status.changed().await.map_err(Error::internal)?;
                is_news = true;
            }
        };
        tokio::time::timeout(PATIENCE, found).await.unwrap_or_else(|_| {
            Err(Error::new(Reason::NoPhone, "the phone is not answering over adb", "check its cable or Wi-Fi"))
        })
    }

    /// Ends when a link other than `known` is up.
    pub async fn new_link(&self, known: Option<&Arc<Link>>) {
        let is_new = |status: &Status| matches!(status, Status::Up(link) if !known.is_some_and(|known| Arc::ptr_eq(known, link)));
        if self.status.clone().wait_for(is_new).await.is_err() {
            std::future::pending().await
        }
    }
}

/// For a question that the phone failed to answer, which must not pass for "none". `what` completes "cannot tell ...".
pub fn unanswered(what: &str, output: &Output) -> Error {
    let message = format!("cannot tell {what}: {}", output.excerpt());
    Error::new(Reason::PhoneFailed, message, "if the phone is starting, wait for it")
}
