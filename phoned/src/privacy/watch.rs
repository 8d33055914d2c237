//! `WatchScreen`. One task reads while anyone watches, and keeps a short history. A watcher is only a position in
//! that history, so a slow one delays nobody and holds no memory.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::Stream;
use phoned_proto::v1::watch_screen_response::Event;
use phoned_proto::v1::{ScreenChange, WatchScreenResponse};
use phoned_proto::{Error, Reason, Result};
use prost::Message;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, sleep_until};

use super::wait::READ_SPACING;
use super::{ScreenReader, Snapshot, View};
use crate::screen;

const MAX_WATCHERS: usize = 1000;
const HISTORY_CHANGES: usize = 256;
const HISTORY_BYTES: usize = 1 << 20;
/// Between reads when there are no events to go by, or the phone is away.
const POLL: Duration = Duration::from_secs(1);
/// Keeps the device's fastest reader running, and catches what sent no event.
const QUIET_POLL: Duration = Duration::from_secs(30);
/// A lone event is read at once. Only a stream of them is slowed to `READ_SPACING`.
const BURST_READS: u32 = 4;

struct Entry {
    change: ScreenChange,
    /// The apps that it tells of, before and after.
    packages: Vec<String>,
}

#[derive(Default)]
struct RecentChanges {
    /// The number of the last change.
    sequence: u64,
    screen: Option<Arc<Snapshot>>,
    /// The latest changes, ending with number `sequence`.
    changes: VecDeque<Entry>,
    bytes: usize,
    interruption: Option<String>,
}

impl RecentChanges {
    /// Whether there is news.
    fn record(&mut self, read: Result<Arc<Snapshot>>) -> bool {
        let new = match read {
            Ok(new) if self.screen.as_ref().is_some_and(|old| old.started > new.started) => return false,
            Ok(new) => new,
            Err(error) => return self.interruption.replace(error.message.clone()) != Some(error.message),
        };
        let was_waiting = self.interruption.take().is_some() || self.screen.is_none();
        let old = self.screen.replace(new.clone());
        let Some((change, old)) = old.and_then(|old| Some((screen::diff(&old.screen, &new.screen)?, old))) else {
            return was_waiting;
        };
        self.sequence += 1;
        self.bytes += change.encoded_len();
        self.changes.push_back(Entry {
            change,
            packages: old.screen.packages().chain(new.screen.packages()).map(str::to_owned).collect(),
        });
        while self.changes.len() > HISTORY_CHANGES || (self.bytes > HISTORY_BYTES && self.changes.len() > 1) {
            self.bytes -= self.changes.pop_front().map_or(0, |oldest| oldest.change.encoded_len());
        }
        true
    }

    fn next_for(&self, position: &mut Position, is_withheld: impl Fn(&str) -> bool) -> Option<WatchScreenResponse> {
        let withheld = || {
            let package = self.screen.as_ref()?.screen.packages().find(|package| is_withheld(package))?;
            Some(format!("{} may not be watched", phoned_proto::text::one_line(package)))
        };
        if let Some(why) = self.interruption.clone().or_else(withheld) {
            let is_news = !std::mem::replace(&mut position.interrupted, true);
            return is_news.then_some(WatchScreenResponse {
                sequence: position.after,
                event: Some(Event::Interruption(why)),
                gap: false,
            });
        }
        let behind = self.sequence.checked_sub(position.after).and_then(|behind| usize::try_from(behind).ok());
        let next = behind.and_then(|behind| self.changes.len().checked_sub(behind)).filter(|_| !position.interrupted);
        let (sequence, event, gap) = match next.map(|next| self.changes.get(next)) {
            Some(None) => return None,
            Some(Some(entry)) if !entry.packages.iter().any(|package| is_withheld(package)) => {
                (position.after + 1, Event::Change(entry.change.clone()), false)
            }
            _ => (self.sequence, Event::Snapshot(self.screen.as_ref()?.screen.to_proto(false)), position.after != 0),
        };
        *position = Position { after: sequence, interrupted: false };
        Some(WatchScreenResponse { sequence, event: Some(event), gap })
    }
}

struct Position {
    after: u64,
    interrupted: bool,
}

pub struct Watchers {
    reader: Arc<ScreenReader>,
    history: watch::Sender<RecentChanges>,
    joined: Notify,
}

impl Watchers {
    pub fn start(reader: Arc<ScreenReader>) -> Arc<Self> {
        // Numbers start from the clock, so that one from before a restart is a gap and never a wrong place.
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let history = RecentChanges { sequence: since_epoch.as_secs().max(1) * 1000, ..RecentChanges::default() };
        let watchers = Arc::new(Self { reader, history: watch::Sender::new(history), joined: Notify::new() });
        tokio::spawn(watchers.clone().run());
        watchers
    }

    fn record(&self, read: Result<Arc<Snapshot>>) {
        self.history.send_if_modified(|history| history.record(read));
    }

    async fn run(self: Arc<Self>) {
        loop {
            self.joined.notified().await;
            tokio::select! {
                () = self.history.closed() => {}
                () = self.follow() => {}
            }
        }
    }

    async fn follow(&self) {
        let (mut changes, mut reads) = (self.reader.display.changes(), self.reader.latest.subscribe());
        let mut next_slot = Instant::now();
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
                () = sleep(if has_events { QUIET_POLL } else { POLL }) => {}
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
    pub async fn watch(self, after: u64) -> Result<impl Stream<Item = WatchScreenResponse>> {
        let watchers = &self.watchers;
        if watchers.history.receiver_count() >= MAX_WATCHERS {
            return Err(Error::new(
                Reason::Overloaded,
                format!("there are {MAX_WATCHERS} watchers already"),
                "end some",
            ));
        }
        let history = watchers.history.subscribe();
        watchers.joined.notify_one();
        watchers.record(self.reader.current().await);
        let start = (history, Position { after, interrupted: false }, self);
        Ok(futures_util::stream::unfold(start, |(mut history, mut position, view)| async move {
            loop {
                // Made anew for each message, since the watcher may take a lease with a filter of its own.
                let now = view.privacy.view(view.token.clone(), view.caller.clone(), "");
                // A stream would be an endless read of an app whose reads are limited.
                let is_withheld = |package: &str| now.denies(package) || now.privacy.limits.applies_to(package);
                let next = history.borrow_and_update().next_for(&mut position, is_withheld);
                match next {
                    Some(message) => return Some((message, (history, position, view))),
                    None => history.changed().await.ok()?,
                }
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::{Origin, Refs, Screen};

    fn showing(text: usize) -> Result<Arc<Snapshot>> {
        let xml = format!(r#"<hierarchy><node text="t{text}" bounds="[0,0][9,9]"/></hierarchy>"#);
        let screen = Screen::new(
            phoned_wire::dump::parse(xml.as_bytes()).unwrap(),
            Origin::default(),
            &mut Refs::starting_at(1),
        );
        Ok(Arc::new(Snapshot {
            screen,
            started: Instant::now(),
            time: crate::device::fake::time(),
            unchanged_since: Instant::now(),
            unread: None,
            short_side: 9,
        }))
    }

    fn drain(history: &RecentChanges, position: &mut Position) -> Vec<String> {
        let describe = |message: WatchScreenResponse| match message.event.unwrap() {
            Event::Snapshot(_) => format!("snapshot {} gap={}", message.sequence, message.gap),
            Event::Change(_) => format!("change {}", message.sequence),
            Event::Interruption(why) => why,
        };
        std::iter::from_fn(|| history.next_for(position, |_| false)).map(describe).collect()
    }

    #[test]
    fn a_watcher_resumes_within_the_history_and_gets_a_snapshot_outside_it() {
        let mut history = RecentChanges { sequence: 1000, ..RecentChanges::default() };
        for text in 0..=300 {
            history.record(showing(text));
        }
        assert_eq!(history.changes.len(), HISTORY_CHANGES);
        let from = |after| drain(&history, &mut Position { after, interrupted: false });
        assert_eq!(from(0), ["snapshot 1300 gap=false"]);
        assert_eq!(from(1298), ["change 1299", "change 1300"]);
        assert_eq!(from(1300), [""; 0]);
        assert_eq!(from(1001), ["snapshot 1300 gap=true"]);
        assert_eq!(from(9999), ["snapshot 1300 gap=true"]);
    }

    #[test]
    fn an_interruption_is_told_once_and_ends_with_a_snapshot() {
        let mut history = RecentChanges { sequence: 5, ..RecentChanges::default() };
        let position = &mut Position { after: 5, interrupted: false };
        history.record(showing(0));
        history.record(Err(Error::new(Reason::NoPhone, "no phone", "")));
        assert_eq!(drain(&history, position), ["no phone"]);
        history.record(showing(0));
        assert_eq!(drain(&history, position), ["snapshot 5 gap=true"]);
    }
}
