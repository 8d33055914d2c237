//! Listing, watching and waiting for notifications. None needs a lease, even to ask the owner.

use std::time::Duration;

use async_trait::async_trait;
use phoned_policy::Rule;
use phoned_proto::v1::watch_notifications_response::Event;
use phoned_proto::v1::{Notification, WatchNotificationsResponse};
use phoned_proto::{Error, Reason, Result};

use super::private_read::Private;
use crate::device::Permit;
use crate::gate::{Needs, OffScreen, Operation, Plan, Run};
use crate::privacy::Matcher;

fn needs(run: &Run, doing: String, facts: Vec<String>) -> Result<Plan<()>> {
    let rules = (!run.view().may_listen()).then_some(Rule::Private).into_iter().collect();
    Needs { off_screen: Some(OffScreen::Read), rules, doing, facts, ..Needs::default() }.of(())
}

pub struct ListNotifications(pub Matcher);

#[async_trait]
impl Operation for ListNotifications {
    type Change = ();
    type Output = Private<(Vec<Notification>, u64)>;

    fn intent(&self) -> String {
        "read the notifications".to_owned()
    }

    async fn plan(&self, run: &Run) -> Result<Plan<()>> {
        run.view().check_visible()?;
        needs(run, self.intent(), vec![format!("It reads, once: {}", self.0.filter.to_text())])
    }

    async fn run(&self, _: Permit<()>, run: &Run) -> Result<Self::Output> {
        run.view().list_notifications(&self.0).await.map(Private)
    }
}

/// Only the leave to listen. The listening outlasts the request, and so does not run inside it.
pub struct Listen {
    pub matcher: Matcher,
    /// For the owner: what else they allow, and for how long.
    pub terms: Vec<String>,
    /// It is a schedule that will listen.
    pub is_for_later: bool,
}

#[async_trait]
impl Operation for Listen {
    type Change = ();
    type Output = ();

    fn intent(&self) -> String {
        format!(
            "{} to {}",
            if self.is_for_later { "add a schedule that listens" } else { "listen" },
            self.matcher.filter.to_text()
        )
    }

    async fn plan(&self, run: &Run) -> Result<Plan<()>> {
        // The question cuts a long filter short.
        let which = format!("It hears: {}", self.matcher.filter.to_text());
        run.view().check_can_hear(&self.matcher).await?;
        needs(run, self.intent(), [which].into_iter().chain(self.terms.iter().cloned()).collect())
    }

    async fn run(&self, _: Permit<()>, _: &Run) -> Result<()> {
        Ok(())
    }
}

pub struct WaitForNotification {
    pub listen: Listen,
    pub after: u64,
    pub patience: Duration,
}

#[async_trait]
impl Operation for WaitForNotification {
    type Change = ();
    type Output = Private<(Notification, u64)>;

    fn intent(&self) -> String {
        self.listen.intent()
    }

    async fn plan(&self, run: &Run) -> Result<Plan<()>> {
        self.listen.plan(run).await
    }

    async fn run(&self, _: Permit<()>, run: &Run) -> Result<Self::Output> {
        let mut listening = run.view().listen(self.listen.matcher.clone(), self.after)?;
        // What showed at the start is old, unless it came after the caller's own number.
        let (mut obstacle, mut passed, withdrawal) = (String::new(), self.after, listening.withdrawal());
        let first = async {
            loop {
                let WatchNotificationsResponse { sequence, event, .. } = listening.next().await?;
                let candidates = match event {
                    Some(Event::Posted(shown) | Event::Changed(shown)) => vec![shown],
                    Some(Event::Showing(all)) if passed != 0 => all.notifications,
                    Some(Event::Interruption(why)) => {
                        obstacle = format!("; {}", why.message);
                        continue;
                    }
                    _ => Vec::new(),
                };
                if let Some(shown) =
                    candidates.into_iter().filter(|it| it.news_sequence > passed).min_by_key(|it| it.news_sequence)
                {
                    let sequence = shown.news_sequence;
                    return Ok(Private((shown, sequence)));
                }
                (obstacle, passed) = (String::new(), sequence);
            }
        };
        tokio::select! {
            biased;
            why = withdrawal => return Err(why),
            came = first => return came,
            () = tokio::time::sleep(self.patience) => {}
        }
        let message = format!("no such notification came in {} s{obstacle}", self.patience.as_secs());
        let hint = "one may have come before the wait; list the notifications";
        Err(Error::new(Reason::WaitTimeout, message, hint).with("sequence", passed))
    }
}
