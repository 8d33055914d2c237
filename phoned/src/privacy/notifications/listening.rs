//! One caller's way through the notifications' events. Each goes at its own pace through the one feed, so a slow one
//! holds up nothing and fills no memory: it gets a gap.

use std::collections::HashSet;
use std::time::Duration;

use phoned_proto::v1::watch_notifications_response::Event as Told;
use phoned_proto::v1::{NotificationInterruption, ShowingNotifications, WatchNotificationsResponse};
use phoned_proto::{Error, Reason, Result};
use tokio::sync::watch;
use tokio::time::sleep;

use super::feed::{Event, Gap, Happening};
use super::{Matcher, State};
use crate::owner::Hearing;
use crate::privacy::View;

const FIRST_RETRY: Duration = Duration::from_millis(200);
const LAST_RETRY: Duration = Duration::from_secs(10);

pub struct Listening {
    view: View,
    matcher: Matcher,
    scope: Matcher,
    /// The owner allowed this very call, so it has no standing leave to go on with.
    is_approved: bool,
    /// The number of the last event that it has passed. `None` if it is to get all that shows.
    position: Option<u64>,
    has_begun: bool,
    /// The keys of those that it was sent and that still show.
    told: HashSet<String>,
    /// The interruption that it has been told of.
    interrupted_by: Option<Reason>,
    retry: Duration,
    /// Not kept through an interruption of the owner's, when it hears nothing.
    hearing: Option<Hearing>,
    feed: watch::Receiver<State>,
    owner: watch::Receiver<()>,
}

impl View {
    /// For a caller that the gate has let through. `after` is zero to begin with all that shows.
    pub fn listen(&self, matcher: Matcher, after: u64) -> Result<Listening> {
        let is_approved = !self.may_listen();
        Ok(Listening {
            view: self.clone(),
            matcher,
            scope: self.scope()?,
            is_approved,
            // An approval is for what shows and what comes, not for what the owner has swiped away before it.
            position: Some(after).filter(|after| *after != 0 && !is_approved),
            told: HashSet::new(),
            has_begun: after != 0,
            interrupted_by: None,
            retry: FIRST_RETRY,
            hearing: None,
            feed: self.privacy.notifications.state.subscribe(),
            owner: self.privacy.control.changes(),
        })
    }
}

impl Listening {
    /// Ends when the owner takes their approval back, even if the caller has stopped reading.
    pub fn withdrawal(&self) -> impl Future<Output = Error> + use<> {
        let (control, agent, is_approved) =
            (self.view.privacy.control.clone(), self.view.standing.agent.clone(), self.is_approved);
        async move {
            if !is_approved {
                return std::future::pending().await;
            }
            Error { hint: "listening again asks the owner again".to_owned(), ..control.until_unwelcome(&agent).await }
        }
    }

    /// Fails only when the caller's standing leave has ended.
    pub async fn next(&mut self) -> Result<WatchNotificationsResponse> {
        loop {
            self.feed.mark_unchanged();
            self.owner.mark_unchanged();
            let needs_retry = match self.check().await? {
                Ok(()) => {
                    (self.interrupted_by, self.retry) = (None, FIRST_RETRY);
                    match self.step() {
                        Some(Some(told)) => return Ok(told),
                        Some(None) => {
                            tokio::task::coop::consume_budget().await;
                            continue;
                        }
                        None => false,
                    }
                }
                Err(error) if self.interrupted_by.replace(error.reason) != Some(error.reason) => {
                    let (reason, message) = (error.reason_name().to_owned(), error.message);
                    let event = Some(Told::Interruption(NotificationInterruption { reason, message }));
                    self.position = None;
                    return Ok(WatchNotificationsResponse { event, ..Default::default() });
                }
                // Of the owner's doing, and of a listener that is bound again, there is word.
                Err(error) => {
                    !matches!(error.reason, Reason::Paused | Reason::OwnerBusy)
                        && (error.reason != Reason::ListenerOff || self.feed.borrow().link.is_none())
                }
            };
            tokio::select! {
                _ = self.feed.changed() => {}
                _ = self.owner.changed() => {}
                () = sleep(self.retry), if needs_retry => self.retry = (self.retry * 2).min(LAST_RETRY),
            }
        }
    }

    /// The inner error is an interruption, and the outer one is the end.
    async fn check(&mut self) -> Result<Result<()>> {
        let (view, control) = (&self.view, &self.view.privacy.control);
        let visible = view.check_visible();
        let welcome = if view.token.is_owner() { Ok(()) } else { control.check_welcome(&view.standing.agent) };
        if !self.is_approved && !view.may_listen() {
            let message = "listening needs the private rule, which is no longer granted";
            return Err(
                Error::new(Reason::PolicyDenied, message, "listening again asks the owner").with("rule", "private")
            );
        }
        if view.token.has_expired() {
            return Err(view.token.ended());
        }
        if let Err(hidden) = visible.and(welcome) {
            self.hearing = None;
            return Ok(Err(hidden));
        }
        self.hearing.get_or_insert_with(|| control.hearing(&view.standing.agent));
        let ready = async {
            view.privacy.follow_notifications().await?;
            view.confirm_mark(|overlay| &overlay.listeners, &view.standing.agent).await
        };
        Ok(ready.await)
    }

    /// `None` if there is no event yet, and `Some(None)` after one that is not for this caller.
    fn step(&mut self) -> Option<Option<WatchNotificationsResponse>> {
        let next = self.position.ok_or(Gap).and_then(|after| self.feed.borrow().feed.next_after(after));
        let is_withheld =
            |event: &Option<Event>| event.as_ref().is_some_and(|it| it.is_hidden) && !self.view.token.is_owner();
        let next = next.and_then(|next| if is_withheld(&next) { Err(Gap) } else { Ok(next) });
        let matchers = [&self.matcher, &self.scope];
        let Ok(next) = next else {
            let (entries, sequence) = self.view.showing();
            let notifications = Vec::from_iter(entries.iter().filter_map(|entry| self.view.shown(entry, &matchers)));
            self.told = notifications.iter().map(|shown| shown.key.clone()).collect();
            let event = Some(Told::Showing(ShowingNotifications { notifications }));
            self.position = Some(sequence);
            let gap = std::mem::replace(&mut self.has_begun, true);
            return Some(Some(WatchNotificationsResponse { sequence, event, gap, news: false }));
        };
        let Event { sequence, what, entry, .. } = next?;
        self.position = Some(sequence);
        let (shown, was_told) = (self.view.shown(&entry, &matchers), self.told.remove(&entry.key));
        let news = shown.as_ref().is_some_and(|shown| shown.news_sequence == sequence);
        self.told.extend((shown.is_some() && what != Happening::Removed).then(|| entry.key.clone()));
        let event = match (what, shown) {
            (Happening::Posted, Some(shown)) => Told::Posted(shown),
            (Happening::Changed, Some(shown)) => Told::Changed(shown),
            (_, None) if !was_told => return Some(None),
            // To this caller, one that no longer passes its filter has gone too.
            _ => Told::Removed(entry.key.clone()),
        };
        Some(Some(WatchNotificationsResponse { sequence, event: Some(event), gap: false, news }))
    }
}
