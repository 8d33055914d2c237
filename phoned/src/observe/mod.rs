//! Reads of the screen, shared among those who ask at once.

mod masker;
mod picture;
mod privacy;
mod scenes;
mod screenshot;
mod stats;
mod wait;
mod watch;

use std::sync::Arc;
use std::time::Duration;

pub use masker::OVERLAP_BYTES;
use parking_lot::Mutex;
use phoned_proto::v1::Channel;
use phoned_proto::{Error, Reason, Result};
use privacy::ReadLimits;
pub use privacy::Viewer;
pub use scenes::Scenes;
use tokio::time::Instant;
pub use wait::Settled;
pub use watch::Watchers;

use crate::phone::Phone;
use crate::screen::{self, Item, Origin, Refs, Screen};
use crate::store::config::Config;
use crate::store::{Rulebook, Secrets, StateFile};

/// Apps report changes up to 100 ms late, so two equal reads further apart than that mean rest.
pub const REST: Duration = Duration::from_millis(110);
/// How many refs are set aside with each write to disk. A restart skips what is left of them.
const REFS_RESERVED: u32 = 100;

/// One read.
#[derive(Debug)]
pub struct Snapshot {
    pub screen: Screen,
    pub started: Instant,
    /// When the first of the reads that have all shown this same screen ended.
    pub unchanged_since: Instant,
    /// Why the screen could not be read, if this has only its size and its lock.
    pub unread: Option<Error>,
    /// The display's shorter side.
    pub short_side: i32,
}

impl Snapshot {
    /// `uiautomator` itself waits for a second of quiet.
    pub fn is_dump(&self) -> bool {
        self.screen.origin.channel == Channel::Adb
    }
}

struct Trip {
    started: Instant,
    ended: Instant,
    outcome: Result<Arc<Snapshot>>,
}

pub struct Observer {
    pub phone: Arc<Phone>,
    pub scenes: Scenes,
    pub rulebook: Rulebook,
    pub secrets: Secrets,
    pub stats: stats::Stats,
    limits: ReadLimits,
    sign_in_apps: Vec<String>,
    state: Arc<StateFile>,
    refs: Mutex<Refs>,
    /// Held for the length of a trip to the phone.
    last_trip: tokio::sync::Mutex<Option<Trip>>,
    last_input: Mutex<Instant>,
    latest: tokio::sync::watch::Sender<Option<Arc<Snapshot>>>,
}

impl Observer {
    pub fn new(
        phone: Arc<Phone>,
        state: Arc<StateFile>,
        rulebook: Rulebook,
        secrets: Secrets,
        config: &Config,
    ) -> Arc<Self> {
        Arc::new(Self {
            phone,
            scenes: Scenes::default(),
            rulebook,
            secrets,
            stats: stats::Stats::default(),
            limits: ReadLimits::new(config.reads_per_minute.clone()),
            sign_in_apps: config.sign_in_apps.clone(),
            refs: Mutex::new(Refs::starting_at(state.get().next_ref)),
            state,
            last_trip: tokio::sync::Mutex::default(),
            last_input: Mutex::new(Instant::now()),
            latest: tokio::sync::watch::Sender::new(None),
        })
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

    /// What can be known without the tree: the size, the lock, and which app is in front.
    async fn blind(&self, why: Option<Error>) -> Result<Arc<Snapshot>> {
        let started = Instant::now();
        let mut tree = self.phone.surroundings().await?;
        let (short_side, long_side) = (tree.width.min(tree.height), tree.width.max(tree.height));
        // The rotation is unknown, so either side may be the long one.
        (tree.width, tree.height) = (long_side, long_side);
        let screen =
            Screen::new(tree, Origin { channel: Channel::Adb, ..Origin::default() }, &mut Refs::starting_at(1));
        let unread = why.or_else(|| Some(Error::new(Reason::ScreenUnreadable, "the screen was not read", "read it")));
        Ok(Arc::new(Snapshot { screen, started, unchanged_since: started, unread, short_side }))
    }

    /// The screen now, if `viewer` may see it.
    pub async fn read_for(self: &Arc<Self>, viewer: &Viewer) -> Result<Arc<Snapshot>> {
        let snapshot = self.current().await?;
        self.admit(viewer, &snapshot).map(|()| snapshot)
    }

    /// Every read passes here on its way to a caller.
    pub fn admit(&self, viewer: &Viewer, snapshot: &Snapshot) -> Result<()> {
        viewer.check_screen(&snapshot.screen)?;
        self.limits.count(snapshot.screen.package())?;
        self.scenes.saw(&viewer.agent, snapshot.unread.is_none().then(|| snapshot.screen.scene()));
        Ok(())
    }

    pub fn latest(&self) -> Option<Arc<Snapshot>> {
        self.latest.borrow().clone()
    }

    pub fn note_input(&self) {
        *self.last_input.lock() = Instant::now();
    }

    pub fn by_ref<'a>(&self, number: u32, screen: &'a Screen) -> Result<&'a Item> {
        self.refs.lock().find(number, screen)
    }

    async fn read(self: &Arc<Self>, may_join: bool) -> Result<Arc<Snapshot>> {
        let (observer, asked, last_input) = (self.clone(), Instant::now(), *self.last_input.lock());
        let (answer, answered) = tokio::sync::oneshot::channel();
        // In a task of its own: a dump that its caller abandoned would still hold the phone's one UiAutomation.
        tokio::spawn(async move {
            let mut last_trip = observer.last_trip.lock().await;
            let serves = |trip: &&Trip| {
                let was_slow = trip.outcome.as_ref().map_or(true, |snapshot| snapshot.is_dump());
                trip.started >= asked || (may_join && was_slow && trip.ended >= asked && trip.started > last_input)
            };
            if let Some(trip) = last_trip.as_ref().filter(serves) {
                let _ = answer.send(trip.outcome.clone());
            } else if !answer.is_closed() {
                let started = Instant::now();
                let outcome = observer.travel(started).await;
                *last_trip = Some(Trip { started, ended: Instant::now(), outcome: outcome.clone() });
                let _ = answer.send(outcome);
            }
        });
        answered.await.map_err(Error::internal)?
    }

    async fn travel(&self, started: Instant) -> Result<Arc<Snapshot>> {
        let reading = self.phone.read().await;
        self.stats.count(&reading, started.elapsed());
        let mut reading = reading?;
        let ended = Instant::now();
        self.secrets.mask_tree(&mut reading.tree);
        privacy::mask_pairing_code(&mut reading.tree);
        let app_label = match screen::front_window(&reading.tree) {
            Some(window) => self.phone.companion.label(&window.package).await,
            None => String::new(),
        };
        let origin = Origin { channel: reading.channel, views_hidden: reading.views_hidden, app_label };
        let (mut screen, next_ref) = {
            let mut refs = self.refs.lock();
            (Screen::new(reading.tree, origin, &mut refs), refs.next())
        };
        self.state.update(|state| {
            if next_ref > state.next_ref.max(1) {
                state.next_ref = next_ref.saturating_add(REFS_RESERVED);
            }
        });
        let is_waived = self.sign_in_apps.iter().any(|package| package == screen.package());
        screen.checkpoint =
            self.rulebook.current().checkpoint(&screen.outline).filter(|found| !(is_waived && found.may_be_waived()));
        let short_side = screen.tree().width.min(screen.tree().height);
        let same = self.latest().filter(|last| last.screen.fingerprint == screen.fingerprint);
        let unchanged_since = same.map_or(ended, |last| last.unchanged_since);
        let snapshot = Arc::new(Snapshot { screen, started, unchanged_since, unread: None, short_side });
        self.latest.send_replace(Some(snapshot.clone()));
        Ok(snapshot)
    }
}
