//! The screen's latest changes. A watcher is only a position among them, so a slow one delays nobody.

use std::collections::VecDeque;
use std::sync::Arc;

use phoned_proto::Result;
use phoned_proto::v1::ScreenChange;
use prost::Message;

use super::Snapshot;
use crate::screen;

const HISTORY_CHANGES: usize = 256;
const HISTORY_BYTES: usize = 1 << 20;

struct Entry {
    change: ScreenChange,
    /// The apps that it tells of, before and after.
    packages: Vec<String>,
    /// It tells of what the screen showed while the owner had hidden it.
    was_hidden: bool,
    /// It may tell of notifications or the like, of which each watcher may see others.
    has_hosted: bool,
}

#[derive(Default)]
pub struct RecentChanges {
    /// The number of the last change.
    sequence: u64,
    pub screen: Option<Arc<Snapshot>>,
    /// That screen was read while it was hidden.
    was_hidden: bool,
    /// The latest changes, ending with number `sequence`.
    changes: VecDeque<Entry>,
    bytes: usize,
    pub interruption: Option<String>,
}

pub struct Position {
    pub after: u64,
    pub interrupted: bool,
}

/// What a watcher is to be sent.
pub enum Next {
    Interruption(String),
    Change(Box<ScreenChange>),
    /// The screen as it is now, still to be narrowed. With no `gap`, the watcher has missed nothing that it may see.
    Screen {
        snapshot: Arc<Snapshot>,
        gap: bool,
    },
}

impl RecentChanges {
    pub fn starting_at(sequence: u64) -> Self {
        Self { sequence, ..Self::default() }
    }

    /// Whether there is news.
    pub fn record(&mut self, read: Result<Arc<Snapshot>>, is_hidden: bool) -> bool {
        let new = match read {
            Ok(new) if self.screen.as_ref().is_some_and(|old| old.started > new.started) => return false,
            Ok(new) => new,
            Err(error) => return self.interruption.replace(error.message.clone()) != Some(error.message),
        };
        let was_hidden = std::mem::replace(&mut self.was_hidden, is_hidden);
        let was_waiting = self.interruption.take().is_some() || self.screen.is_none() || was_hidden != is_hidden;
        let old = self.screen.replace(new.clone());
        let Some((change, old)) = old.and_then(|old| Some((screen::diff(&old.screen, &new.screen)?, old))) else {
            return was_waiting;
        };
        self.sequence += 1;
        self.bytes += change.encoded_len();
        self.changes.push_back(Entry {
            change,
            packages: old.screen.packages().chain(new.screen.packages()).map(str::to_owned).collect(),
            was_hidden: was_hidden || is_hidden,
            has_hosted: !old.screen.hosted.is_empty() || !new.screen.hosted.is_empty(),
        });
        while self.changes.len() > HISTORY_CHANGES || (self.bytes > HISTORY_BYTES && self.changes.len() > 1) {
            self.bytes -= self.changes.pop_front().map_or(0, |oldest| oldest.change.encoded_len());
        }
        true
    }

    pub fn is_latest(&self, position: &Position) -> bool {
        position.after == self.sequence
    }

    /// Moves `position` past what it gives. `hiding` says why the watcher may not see the screen now.
    pub fn next_for(
        &self,
        position: &mut Position,
        (hiding, is_owner): (Option<String>, bool),
        is_withheld: impl Fn(&str) -> bool,
    ) -> Option<Next> {
        let withheld = || {
            let package = self.screen.as_ref()?.screen.packages().find(|package| is_withheld(package))?;
            Some(format!("{} may not be watched", phoned_proto::text::one_line(package)))
        };
        // The screen is read again as soon as it shows.
        if hiding.is_none() && self.was_hidden && !is_owner {
            return None;
        }
        if let Some(why) = hiding.or_else(|| self.interruption.clone()).or_else(withheld) {
            return (!std::mem::replace(&mut position.interrupted, true)).then_some(Next::Interruption(why));
        }
        let behind = self.sequence.checked_sub(position.after).and_then(|behind| usize::try_from(behind).ok());
        let next = behind.and_then(|behind| self.changes.len().checked_sub(behind)).filter(|_| !position.interrupted);
        let may_see =
            |entry: &Entry| (is_owner || !entry.was_hidden) && !entry.packages.iter().any(|app| is_withheld(app));
        let (after, next) = match next.map(|next| self.changes.get(next)) {
            Some(None) => return None,
            Some(Some(entry)) if may_see(entry) && !entry.has_hosted => {
                (position.after + 1, Next::Change(Box::new(entry.change.clone())))
            }
            entry => {
                let gap = position.after != 0 && !(behind == Some(1) && entry.flatten().is_some_and(may_see));
                (self.sequence, Next::Screen { snapshot: self.screen.clone()?, gap })
            }
        };
        *position = Position { after, interrupted: false };
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use phoned_proto::{Error, Reason};
    use tokio::time::Instant;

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
            motion: crate::privacy::motion::Motion::starting(&screen, Instant::now()),
            screen,
            started: Instant::now(),
            time: crate::device::fake::time(),
            unchanged_since: Instant::now(),
            unread: None,
            short_side: 9,
            follows_checkpoint: false,
            narrowed: Default::default(),
        }))
    }

    fn drain(history: &RecentChanges, position: &mut Position) -> Vec<String> {
        let mut next = || {
            Some(match history.next_for(position, (None, false), |_| false)? {
                Next::Screen { gap, .. } => format!("snapshot {} gap={gap}", position.after),
                Next::Change(_) => format!("change {}", position.after),
                Next::Interruption(why) => why,
            })
        };
        std::iter::from_fn(&mut next).collect()
    }

    #[test]
    fn a_watcher_resumes_within_the_history_and_gets_a_snapshot_outside_it() {
        let mut history = RecentChanges { sequence: 1000, ..RecentChanges::default() };
        for text in 0..=300 {
            history.record(showing(text), false);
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
        history.record(showing(0), false);
        history.record(Err(Error::new(Reason::NoPhone, "no phone", "")), false);
        assert_eq!(drain(&history, position), ["no phone"]);
        history.record(showing(0), false);
        assert_eq!(drain(&history, position), ["snapshot 5 gap=true"]);
    }
}
