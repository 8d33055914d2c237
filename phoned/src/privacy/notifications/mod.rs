//! Notifications, as each caller may see them. The daemon follows the phone's listener from the first call that needs it.

mod codes;
mod feed;
mod listening;
mod matcher;
mod novelty;
mod shown;

use std::sync::Arc;
use std::time::Duration;

use feed::{Entry, Feed};
pub use matcher::Matcher;
use phoned_proto::text::{clipped, quoted};
use phoned_proto::{Error, Reason, Result, v1};
use phoned_wire::notifications::{News, Notification};
use tokio::sync::{Mutex, mpsc, watch};
use tokio::time::{Instant, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{Privacy, View};
use crate::device::{Sealed, listener_off};
use crate::store::random_hex;

const QUEUED_NEWS: usize = 16;
/// The first news comes ahead of the reply, so this is only for a companion that breaks that rule.
const FIRST_NEWS: Duration = Duration::from_secs(2);

struct State {
    feed: Feed,
    /// `None` while the phone is not being followed. `Err` while its listener is off.
    link: Option<Result<()>>,
}

pub struct Hub {
    state: watch::Sender<State>,
    /// What hears the phone. It is locked while that is started.
    hearer: Mutex<Option<AbortOnDropHandle<()>>>,
}

/// A notification that a caller has named.
pub struct Found {
    /// As the phone has it, for the gate to judge and for the phone to check.
    pub posted: Notification,
    pub shown: v1::Notification,
}

impl Hub {
    pub fn new() -> Self {
        // No phone posts one each microsecond, so a number from before a restart is always too old to resume.
        let feed = Feed::new(jiff::Timestamp::now().as_microsecond().unsigned_abs(), random_hex(16));
        Self { state: watch::Sender::new(State { feed, link: None }), hearer: Mutex::default() }
    }

    fn hear(&self, news: News, is_hidden: bool) {
        self.state.send_modify(|State { feed, link }| {
            feed.is_hidden = is_hidden;
            match news {
                News::Showing { notifications } => {
                    feed.reset(Instant::now(), notifications);
                    *link = Some(Ok(()));
                }
                News::Posted(posted) => feed.post(Instant::now(), posted),
                News::Removed { key } => feed.remove(&key),
                News::Off { is_allowed } => {
                    // One that Android has only lost is bound again soon, and what came meanwhile is still news.
                    if !is_allowed {
                        feed.clear();
                    }
                    *link = Some(Err(listener_off(is_allowed)));
                }
            }
        });
    }
}

impl Privacy {
    async fn keep_hearing(self: Arc<Self>, mut news: mpsc::Receiver<Sealed<News>>) {
        while let Some(sealed) = news.recv().await {
            self.overlay.hear_now();
            self.notifications.hear(sealed.open(&self.masking.key), self.control.is_hidden());
        }
        // An attempt that failed is no news, or a watcher would try again at once.
        self.notifications.state.send_if_modified(|state| state.link.take().is_some());
    }

    /// Ends well once the feed has what the phone shows.
    async fn follow_notifications(self: &Arc<Self>) -> Result<()> {
        let hub = &self.notifications;
        let link = || hub.state.borrow().link.clone();
        let mut hearer = hub.hearer.lock().await;
        if link().is_none() {
            let (sender, news) = mpsc::channel(QUEUED_NEWS);
            *hearer = Some(AbortOnDropHandle::new(tokio::spawn(self.clone().keep_hearing(news))));
            self.device.follow_notifications(sender).await?;
            let _ = timeout(FIRST_NEWS, hub.state.subscribe().wait_for(|state| state.link.is_some())).await;
        }
        link().unwrap_or_else(|| Err(listener_off(true)))
    }
}

impl View {
    /// Whether it may see notifications unasked: all of them, or those of its schedule.
    pub fn may_listen(&self) -> bool {
        self.privacy.permissions();
        self.may_see_private() || self.token.schedule.as_ref().is_some_and(|terms| terms.hears.is_some())
    }

    async fn check_listener(&self) -> Result<()> {
        self.check_visible()?;
        self.privacy.follow_notifications().await
    }

    /// Fails if the caller could hear nothing that `matcher` asks for.
    pub async fn check_can_hear(&self, matcher: &Matcher) -> Result<()> {
        let denied = |error| Error { hint: "leave that app out of the filter".to_owned(), ..error };
        matcher.filter.apps.iter().try_for_each(|app| self.check_app(app)).map_err(denied)?;
        self.check_listener().await
    }

    /// Newest first, with the number of the latest event. Without the listener they are asked of the phone, and have
    /// no keys.
    pub async fn list_notifications(&self, matcher: &Matcher) -> Result<(Vec<v1::Notification>, u64)> {
        let (scope, agent) = (self.scope()?, &self.standing.agent);
        let _hearing = self.privacy.control.hearing(agent);
        self.confirm_mark(|overlay| &overlay.listeners, agent).await?;
        if self.privacy.follow_notifications().await.is_ok() {
            let (entries, sequence) = self.showing();
            let shown = entries.iter().rev().filter_map(|entry| self.shown(entry, &[matcher, &scope]));
            return Ok((shown.collect(), sequence));
        }
        let mut all = self.open(self.privacy.device.notifications().await?)?;
        all.retain(|shown| [matcher, &scope].iter().all(|it| it.parts_of(shown).contains(&true)));
        self.check_visible().map(|()| (all, 0))
    }

    /// One that the caller may not see is missing like any other.
    pub async fn find_notification(&self, key: &str) -> Result<Found> {
        self.check_listener().await?;
        let (scope, (entries, _)) = (self.scope()?, self.showing());
        let entry = entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(key.trim()));
        let found = entry.and_then(|it| Some(Found { shown: self.shown(it, &[&scope])?, posted: it.posted.clone() }));
        found.ok_or_else(|| {
            let message =
                format!("no notification {} shows: it has gone, or now says something else", quoted(&clipped(key, 40)));
            Error::new(Reason::TargetNotFound, message, "list the notifications, and choose again")
        })
    }

    /// Comes before `posted` is used, so that what its app posts in answer is not taken for news.
    pub fn note_use_of(&self, posted: &Notification, reply: &str) {
        self.privacy.notifications.state.send_if_modified(|state| {
            state.feed.novelty.note_use(Instant::now(), posted, reply);
            false
        });
    }

    fn showing(&self) -> (Vec<Arc<Entry>>, u64) {
        let feed = &self.privacy.notifications.state.borrow().feed;
        (feed.showing.clone(), feed.sequence)
    }

    /// A schedule that lacks `private` sees only what it was added to hear.
    fn scope(&self) -> Result<Matcher> {
        let hears = self.token.schedule.as_ref().and_then(|terms| terms.hears.clone());
        hears.filter(|_| !self.may_see_private()).map_or_else(|| Ok(Matcher::default()), Matcher::new)
    }
}
