//! Notifications through the companion's listener.

use std::sync::Arc;

use async_trait::async_trait;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{Call, Failure, Outcome};
use phoned_wire::notifications::{News, Use};
use tokio::sync::mpsc;

use super::Android;
use super::companion::{Connection, accept};
use super::input::by_companion;
use crate::device::{Notifications, Permit, Sealed, listener_off};

impl Android {
    pub(super) async fn listener(&self) -> Result<Arc<Connection>> {
        self.service().await?.ok_or_else(|| listener_off(false))
    }
}

#[async_trait]
impl Notifications for Android {
    async fn follow_notifications(&self, follower: mpsc::Sender<Sealed<News>>) -> Result<()> {
        self.listener().await?.follow_notifications(follower).await
    }

    async fn use_notification(&self, Permit { change, check }: Permit<Use>) -> Result<()> {
        let verdict = |outcome| match outcome {
            Outcome::Failed { code: Failure::NotFound | Failure::WindowChanged, .. } => {
                let message = "the notification went or changed just now, so the phone did nothing";
                Err(Error::new(Reason::ScreenChanged, message, "list the notifications, and choose again"))
            }
            Outcome::Failed { code: Failure::Unsupported, .. } => Err(listener_off(false)),
            outcome => accept(outcome),
        };
        by_companion(&*self.listener().await?, &check, Call::UseNotification(change), false, verdict).await.map(drop)
    }

    async fn is_locked(&self) -> Result<bool> {
        Ok(self.listener().await?.surroundings().await?.locked)
    }
}
