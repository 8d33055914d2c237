//! Reads of one display, shared among those who ask at once.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use phoned_policy::Outline;
use phoned_proto::v1::Channel;
use phoned_proto::{Error, Reason, Result};
use tokio::time::Instant;

use super::Masking;
use super::motion::Motion;
use super::pixels::Pixels;
use super::scenes::Scenes;
use super::sign_in::withhold_entries;
use super::stats::Stats;
use crate::device::{Display, PhoneTime, Reading};
use crate::screen::{Hosted, Item, Origin, Refs, Screen, Withholding, front_window};

/// Apps report changes up to 100 ms late, so two equal reads further apart than that mean rest.
pub const REST: Duration = Duration::from_millis(110);
/// How many refs are set aside with each write to disk. A restart skips what is left of them.
const REFS_RESERVED: u32 = 100;

/// One read.
#[derive(Debug)]
pub struct Snapshot {
    pub screen: Screen,
    pub started: Instant,
    /// An input that is judged on this read expires by this.
    pub time: PhoneTime,
    /// When the first of the reads that have all shown this same screen ended.
    pub unchanged_since: Instant,
    pub(super) motion: Arc<Motion>,
    /// Why the screen could not be read, if this has only its size and its lock.
    pub unread: Option<Error>,
    /// The display's shorter side.
    pub short_side: i32,
    /// This shows only a dialog, or could not be read, and the last whole screen was a checkpoint.
    pub follows_checkpoint: bool,
    /// The narrowed forms that have been made of it, which many watchers share.
    pub(super) narrowed: Mutex<Vec<Arc<Snapshot>>>,
}

impl Snapshot {
    /// `uiautomator` itself waits for a second of quiet.
    pub fn is_dump(&self) -> bool {
        self.screen.origin.channel == Channel::Adb
    }

    fn is_at_checkpoint(&self) -> bool {
        self.screen.checkpoint.is_some() || self.follows_checkpoint
    }
}

struct Trip {
    started: Instant,
    ended: Instant,
    outcome: Result<Arc<Snapshot>>,
}

pub struct ScreenReader {
    pub display: Arc<dyn Display>,
    pub scenes: Scenes,
    pub(super) stats: Stats,
    pub(super) masking: Arc<Masking>,
    refs: Mutex<Refs>,
    /// Held for the length of a trip to the phone.
    last_trip: tokio::sync::Mutex<Option<Trip>>,
    last_input: Mutex<Instant>,
    /// Of the last screenshot of an app that draws its own UI.
    pub(super) last_pixels: Mutex<Option<Pixels>>,
    pub(super) latest: tokio::sync::watch::Sender<Option<Arc<Snapshot>>>,
}

impl ScreenReader {
    pub(super) fn new(display: Arc<dyn Display>, masking: Arc<Masking>) -> Arc<Self> {
        let (scenes, stats, last_trip, last_pixels, latest) = Default::default();
        let (refs, last_input) = (Refs::starting_at(1).into(), Instant::now().into());
        Arc::new(Self { display, scenes, stats, masking, refs, last_trip, last_input, last_pixels, latest })
    }

    /// A read that starts after this call does. All who are waiting when it starts share it.
    pub async fn fresh(self: &Arc<Self>) -> Result<Arc<Snapshot>> {
        self.read(false).await
    }

    /// As [`Self::fresh`], but joins a dump that is under way, if nothing was input since that began. A dump spends
    /// its seconds waiting, and looks at the screen last.
    pub async fn current(self: &Arc<Self>) -> Result<Arc<Snapshot>> {
        self.read(true).await
    }

    /// As [`Self::fresh`], but a screen that cannot be read comes back empty, so that it can be left or tapped by point.
    pub async fn fresh_or_blind(self: &Arc<Self>) -> Result<Arc<Snapshot>> {
        match self.fresh().await {
            Err(error) if matches!(error.reason, Reason::ScreenNotIdle | Reason::ScreenUnreadable) => {
                self.blind(Some(error)).await
            }
            outcome => outcome,
        }
    }

    /// A fresh read where that is quick, and otherwise a blind one, since a dump takes seconds.
    pub(super) async fn glance(self: &Arc<Self>) -> Result<Arc<Snapshot>> {
        if self.display.reads_quickly().await? { self.fresh_or_blind().await } else { self.blind(None).await }
    }

    /// What can be known without the tree: the size, the lock, and which app is in front.
    pub(super) async fn blind(&self, why: Option<Error>) -> Result<Arc<Snapshot>> {
        let started = Instant::now();
        let Reading { mut tree, time, .. } = self.display.read_surroundings().await?.open(&self.masking.key);
        self.masking.mask_tree(&mut tree);
        let (short_side, long_side) = (tree.width.min(tree.height), tree.width.max(tree.height));
        // The rotation is unknown, so either side may be the long one.
        (tree.width, tree.height) = (long_side, long_side);
        let screen =
            Screen::new(tree, Origin { channel: Channel::Adb, ..Origin::default() }, &mut Refs::starting_at(1));
        let unread = why.or_else(|| Some(Error::new(Reason::ScreenUnreadable, "the screen was not read", "read it")));
        let is_at_checkpoint =
            |last: Arc<Snapshot>| last.is_at_checkpoint() && last.screen.package() == screen.package();
        let (follows_checkpoint, narrowed) = (self.latest().is_some_and(is_at_checkpoint), Mutex::default());
        Ok(Arc::new(Snapshot {
            motion: Motion::starting(&screen, started),
            screen,
            started,
            time,
            unchanged_since: started,
            unread,
            short_side,
            follows_checkpoint,
            narrowed,
        }))
    }

    pub(super) fn without(&self, whole: &Snapshot, withheld: Vec<(Hosted, Withholding)>) -> Arc<Snapshot> {
        let mut made = whole.narrowed.lock();
        if let Some(same) = made.iter().find(|made| made.screen.withheld == withheld) {
            return same.clone();
        }
        let screen = self.with_refs(|refs| whole.screen.without(withheld, refs));
        let (unread, motion) = (whole.unread.clone(), whole.motion.clone());
        let narrowed = Arc::new(Snapshot { screen, unread, motion, narrowed: Mutex::default(), ..*whole });
        made.push(narrowed.clone());
        narrowed
    }

    fn with_refs(&self, build: impl FnOnce(&mut Refs) -> Screen) -> Screen {
        let (screen, next_ref) = {
            let (mut next, mut refs) = (self.masking.next_ref.lock(), self.refs.lock());
            refs.skip_to(*next);
            let screen = build(&mut refs);
            *next = refs.next();
            (screen, *next)
        };
        if next_ref > self.masking.state.next_ref().max(1) {
            // A full disk must not stop reading.
            let _ = self.masking.state.update(|state| state.next_ref = next_ref.saturating_add(REFS_RESERVED));
        }
        screen
    }

    /// Where the owner's controls are now.
    pub async fn overlay(&self) -> Result<Vec<phoned_wire::Rect>> {
        Ok(self.display.read_surroundings().await?.open(&self.masking.key).tree.overlay)
    }

    pub fn latest(&self) -> Option<Arc<Snapshot>> {
        self.latest.borrow().clone()
    }

    pub fn last_input(&self) -> Instant {
        *self.last_input.lock()
    }

    pub fn note_input(&self) {
        *self.last_input.lock() = Instant::now();
    }

    pub fn by_ref<'a>(&self, number: u32, screen: &'a Screen) -> Result<&'a Item> {
        self.refs.lock().find(number, screen)
    }

    async fn read(self: &Arc<Self>, may_join: bool) -> Result<Arc<Snapshot>> {
        let (reader, asked, last_input) = (self.clone(), Instant::now(), self.last_input());
        let (answer, answered) = tokio::sync::oneshot::channel();
        // In a task of its own: a dump that its caller abandoned would still hold the phone's one UiAutomation.
        tokio::spawn(async move {
            let mut last_trip = reader.last_trip.lock().await;
            let serves = |trip: &&Trip| {
                let was_slow = trip.outcome.as_ref().map_or(true, |snapshot| snapshot.is_dump());
                trip.started > asked || (may_join && was_slow && trip.ended >= asked && trip.started > last_input)
            };
            if let Some(trip) = last_trip.as_ref().filter(serves) {
                let _ = answer.send(trip.outcome.clone());
            } else if !answer.is_closed() {
                let started = Instant::now();
                let outcome = reader.travel(started).await;
                *last_trip = Some(Trip { started, ended: Instant::now(), outcome: outcome.clone() });
                let _ = answer.send(outcome);
            }
        });
        answered.await.map_err(Error::internal)?
    }

    async fn travel(&self, started: Instant) -> Result<Arc<Snapshot>> {
        let reading = self.display.read().await.map(|sealed| sealed.open(&self.masking.key));
        self.stats.count(&reading, started.elapsed());
        let Reading { mut tree, time, channel, views_hidden, app_label } = reading?;
        let ended = Instant::now();
        self.masking.mask_tree(&mut tree);
        let (mut outline, permissions) = (Outline::new(tree), self.masking.config.refresh());
        let is_waived =
            front_window(outline.tree()).is_some_and(|front| permissions.sign_in_apps.contains(&front.package));
        let found = self.masking.rulebook.current().checkpoint(&outline);
        let checkpoint = found.filter(|found| !(is_waived && found.may_be_waived()));
        if checkpoint.is_some() {
            withhold_entries(&mut outline);
        }
        let mut screen = self.with_refs(|refs| Screen::of(outline, Origin { channel, views_hidden, app_label }, refs));
        screen.checkpoint = checkpoint;
        let is_partial = screen.dialog().is_some() || !screen.has_window();
        let follows_checkpoint = is_partial && self.latest().is_some_and(|last| last.is_at_checkpoint());
        let short_side = screen.tree().width.min(screen.tree().height);
        let same = self.latest().filter(|last| last.screen.fingerprint == screen.fingerprint);
        let unchanged_since = same.map_or(ended, |last| last.unchanged_since);
        let motion = match self.latest() {
            Some(last) => Motion::after(&last, &screen, ended, self.last_input()),
            None => Motion::starting(&screen, ended),
        };
        let snapshot = Arc::new(Snapshot {
            screen,
            motion,
            started,
            time,
            unchanged_since,
            unread: None,
            short_side,
            follows_checkpoint,
            narrowed: Mutex::default(),
        });
        self.latest.send_replace(Some(snapshot.clone()));
        Ok(snapshot)
    }
}
