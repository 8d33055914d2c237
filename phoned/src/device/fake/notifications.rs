//! The fake phone's notifications.

use async_trait::async_trait;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::notifications::{News, Use};
use tokio::sync::mpsc;

use super::Fake;
use crate::device::{Notifications, Permit, Sealed};

impl Fake {
    pub async fn tell(&self, news: News) {
        let follower = self.state().follower.clone();
        if let Some(follower) = follower {
            let _ = follower.send(Sealed(news)).await;
        }
    }
}

#[async_trait]
impl Notifications for Fake {
    async fn follow_notifications(&self, follower: mpsc::Sender<Sealed<News>>) -> Result<()> {
        if let Some(count) = &mut self.state().failed_follows {
            *count += 1;
            return Err(Error::new(Reason::CompanionUnavailable, "it is away", ""));
        }
        self.state().follower = Some(follower);
        let notifications = self.state().notifications.clone();
        self.tell(News::Showing { notifications }).await;
        Ok(())
    }

    async fn use_notification(&self, Permit { change, check }: Permit<Use>) -> Result<()> {
        self.land(&check, |_| (format!("{}: {:?}", change.key, change.deed), ())).await
    }

    async fn is_locked(&self) -> Result<bool> {
        Ok(self.state().is_locked)
    }
}
