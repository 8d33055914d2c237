//! A client that is kept to the background display.
//!
//! A daemon that is older than that display ignores the header, and would answer from the main screen. So such a client
//! reads no screen until the daemon has shown that it knows better.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tonic::metadata::AsciiMetadataValue;
use tonic::{GrpcMethod, Request};

use super::Client;
use crate::v1::GetStatusRequest;
use crate::{BACKGROUND, DISPLAY_HEADER, Error, Reason, Result};

/// These can tell of a screen with no lease. Whatever acts on one needs a lease, which its session has checked.
const SERVICES_THAT_SEE: [&str; 3] = ["phoned.v1.ScreenService", "phoned.v1.ViewService", "phoned.v1.ShellService"];
const METHOD_THAT_SEES: &str = "GetForeground";

/// Shared by a client and its clones.
#[derive(Clone, Default)]
pub(super) struct Background {
    is_known_to_daemon: Arc<AtomicBool>,
}

impl Background {
    pub(super) fn mark(&self, request: &mut Request<()>) -> Result<()> {
        let sees =
            |called: &GrpcMethod| SERVICES_THAT_SEE.contains(&called.service()) || called.method() == METHOD_THAT_SEES;
        if !self.is_known_to_daemon.load(Ordering::Relaxed) && request.extensions().get().is_none_or(sees) {
            return Err(no_display());
        }
        request.metadata_mut().insert(DISPLAY_HEADER, AsciiMetadataValue::from_static(BACKGROUND));
        Ok(())
    }
}

impl Client {
    /// A client whose calls and sessions are for the background display alone. Its reads fail with `LEASE_REQUIRED` until
    /// one of those sessions has been granted.
    pub fn in_background(&self) -> Self {
        let mut client = self.clone();
        client.credentials.background.get_or_insert_default();
        client
    }

    pub fn is_in_background(&self) -> bool {
        self.credentials.background.is_some()
    }

    /// As [`Self::in_background`], for one who only looks at the display that another agent has there now.
    pub async fn onlooker_of_background(&self) -> Result<Self> {
        let status = self.device().get_status(GetStatusRequest {}).await?.into_inner();
        // A display outlasts its lease while it waits for the owner to take over.
        let is_there = status.sharing.is_some_and(|sharing| sharing.background_holder.is_some())
            || status.approvals.iter().any(|approval| approval.background);
        is_there.then(|| self.in_known_background()).ok_or_else(no_display)
    }

    /// For when the daemon has spoken of the background display, which an older one never does.
    pub(super) fn in_known_background(&self) -> Self {
        let client = self.in_background();
        client.credentials.background.iter().for_each(|it| it.is_known_to_daemon.store(true, Ordering::Relaxed));
        client
    }
}

fn no_display() -> Error {
    let hint = "an agent gets one with --background, as in `phonectl lock --background`";
    Error::new(Reason::LeaseRequired, "there is no background display now", hint)
}

pub(super) fn daemon_too_old() -> Error {
    let message = "this daemon is too old to have a background display, and nothing was done on the main screen";
    Error::new(Reason::BackgroundUnavailable, message, "update phoned, and start it again")
}
