//! `WatchScreen`. One task reads while anyone watches, and each watcher is sent what it may see of the changes.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::Stream;
use phoned_proto::v1::WatchScreenResponse;
use phoned_proto::v1::watch_screen_response::Event;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, sleep_until};

use super::history::{Next, Position, RecentChanges};
use super::wait::READ_SPACING;
use super::{ScreenReader, Snapshot, View};
use crate::owner::{Audience, Control, OverlayKeeper, Watching};
use crate::screen;

const MAX_WATCHERS: usize = 1000;
/// Between reads when there are no events to go by, or the phone is away.
const POLL: Duration = Duration::from_secs(1);
/// Keeps the device's fastest reader running, and catches what sent no event within 5 s even where a read is slow.
const QUIET_POLL: Duration = Duration::from_secs(3);
/// A lone event is read at once. Only a stream of them is slowed to `READ_SPACING`.
const BURST_READS: u32 = 4;

pub struct Watchers {
    reader: Arc<ScreenReader>,
    control: Arc<Control>,
    overlay: Arc<OverlayKeeper>,
    history: watch::Sender<RecentChanges>,
    joined: Notify,
    /// Each watcher that is not passive holds a receiver.
    polling: watch::Sender<()>,
}

impl Watchers {
    pub fn start(reader: Arc<ScreenReader>, control: Arc<Control>, overlay: Arc<OverlayKeeper>) -> Arc<Self> {
        // Numbers start from the clock, so that one from before a restart is a gap and never a wrong place.
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let history = RecentChanges::starting_at(since_epoch.as_secs().max(1) * 1000);
        let (history, polling) = (watch::Sender::new(history), watch::Sender::new(()));
        let watchers = Arc::new(Self { reader, control, overlay, history, joined: Notify::new(), polling });
        tokio::spawn(watchers.clone().run());
        watchers
    }

    fn record(&self, read: Result<Arc<Snapshot>>) {
        self.overlay.hear_now();
        let is_hidden = self.control.is_hidden();
        self.history.send_if_modified(|history| history.record(read, is_hidden));
    }

    async fn run(self: Arc<Self>) {
        loop {
            self.joined.notified().await;
            tokio::select! {
                () = self.history.closed() => {}
                () = self.follow() => {}
                () = self.follow_config() => {}
            }
        }
    }

    /// An edit may deny the app that is showing, or allow it again, while the screen stays as it is.
    async fn follow_config(&self) {
        let mut known = self.reader.masking.config.permissions();
        loop {
            sleep(POLL).await;
            let now = self.reader.masking.config.refresh();
            self.history.send_if_modified(|_| !Arc::ptr_eq(&std::mem::replace(&mut known, now.clone()), &now));
        }
    }

    async fn follow(&self) {
        let (mut changes, mut reads) = (self.reader.display.changes(), self.reader.latest.subscribe());
        let (mut audience, mut next_slot) = (self.control.audience(), Instant::now());
        // An event between a watcher's first read and this subscription must not be lost.
        if self.reader.display.abilities().sends_events {
            changes.mark_changed();
        }
        loop {
            let has_events =
                self.reader.display.abilities().sends_events && self.history.borrow().interruption.is_none();
            tokio::select! {
                // What others read is news too, at no cost.
                _ = reads.changed() => {
                    if let Some(snapshot) = self.reader.latest() {
                        self.record(Ok(snapshot));
                    }
                    continue;
                }
                _ = changes.changed() => {}
                _ = audience.changed() => {}
                () = sleep(if has_events || self.polling.is_closed() { QUIET_POLL } else { POLL }) => {
                    if self.polling.is_closed() && self.history.borrow().interruption.is_none() {
                        continue;
                    }
                }
            }
            let now = Instant::now();
            next_slot = next_slot.max(now) + READ_SPACING;
            if next_slot > now + READ_SPACING * BURST_READS {
                sleep_until(next_slot - READ_SPACING * BURST_READS).await;
            }
            changes.mark_unchanged();
            self.record(self.reader.fresh().await);
        }
    }
}

impl View {
    /// A watcher that `is_passive` has the phone read only when it reports a change, or until a failed read works again.
    pub async fn watch(self, after: u64, is_passive: bool) -> Result<impl Stream<Item = WatchScreenResponse>> {
        let watchers = &self.watchers;
        if watchers.history.receiver_count() >= MAX_WATCHERS && !self.token.is_owner() {
            return Err(Error::new(
                Reason::Overloaded,
                format!("there are {MAX_WATCHERS} watchers already"),
                "end some",
            ));
        }
        let (history, audience) = (watchers.history.subscribe(), self.privacy.control.audience());
        watchers.joined.notify_one();
        watchers.record(self.reader.current().await);
        let position = Position { after, interrupted: false };
        let _polling = (!is_passive).then(|| watchers.polling.subscribe());
        let watcher = Watcher { view: self, history, audience, position, has: None, marked: None, _polling };
        Ok(futures_util::stream::unfold(watcher, |mut watcher| async { Some((watcher.next().await?, watcher)) }))
    }
}

struct Watcher {
    view: View,
    history: watch::Receiver<RecentChanges>,
    audience: watch::Receiver<Audience>,
    position: Position,
    /// The screen as this watcher has it, where that is known.
    has: Option<Arc<Snapshot>>,
    marked: Option<Watching>,
    _polling: Option<watch::Receiver<()>>,
}

impl Watcher {
    async fn next(&mut self) -> Option<WatchScreenResponse> {
        loop {
            self.audience.mark_unchanged();
            // Made anew for each message, since the watcher may take a lease with a filter of its own.
            let View { privacy, token, caller, standing, .. } = &self.view;
            let view = privacy.view(token.clone(), caller.clone(), "", standing.is_background());
            let hiding = match view.standing.display == standing.display {
                true => view.check_may_look().err().map(|error| error.message),
                false => Some("an agent in the background may not watch the main screen".to_owned()),
            };
            let limited = view.permissions();
            // A stream would be an endless read of an app whose reads are limited.
            let is_withheld = |package: &str| view.denies(package) || limited.reads_per_minute.contains_key(package);
            let (next, current, is_latest) = {
                let history = self.history.borrow_and_update();
                let next = history.next_for(&mut self.position, (hiding, view.token.is_owner()), is_withheld);
                (next, history.screen.clone(), history.is_latest(&self.position))
            };
            let (mut gap, has) = (false, self.has.take());
            let mut event = match next {
                None => {
                    self.has = has;
                    None
                }
                Some(Next::Interruption(why)) => Some(Event::Interruption(why)),
                Some(Next::Change(change)) => {
                    self.has = current.clone().filter(|_| is_latest);
                    Some(Event::Change(*change))
                }
                Some(Next::Screen { snapshot, gap: has_missed }) => {
                    let now = self.has.insert(view.narrow(snapshot).await);
                    gap = has_missed;
                    match has.filter(|_| !gap) {
                        Some(before) => screen::diff(&before.screen, &now.screen).map(Event::Change),
                        None => Some(Event::Snapshot(now.screen.to_proto(false))),
                    }
                }
            };
            if let Err(error) = self.announce(&view, current).await {
                (event, gap, self.position.interrupted) = (Some(Event::Interruption(error.message)), false, true);
            }
            if event.is_some() {
                return Some(WatchScreenResponse { sequence: self.position.after, event, gap });
            }
            tokio::select! {
                changed = self.history.changed() => changed.ok()?,
                _ = self.audience.changed() => {}
            }
        }
    }

    /// Keeps the watcher on the phone's mark for as long as it is shown anything, changes or no changes.
    async fn announce(&mut self, view: &View, current: Option<Arc<Snapshot>>) -> Result<()> {
        let reader = match current.filter(|_| !self.position.interrupted) {
            Some(current) => view.announce(current.screen.packages()).await?,
            None => None,
        };
        if reader.as_ref() != self.marked.as_ref().map(|marked| &marked.agent) {
            self.marked = reader.map(|reader| view.privacy.control.watching(reader));
        }
        Ok(())
    }
}
