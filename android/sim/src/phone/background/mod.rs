//! The background display: its making, what it holds, and the ways in which it ends.

mod starts;
mod tasks;

use phoned_wire::background::Said;
use tokio::sync::oneshot;
use tokio::time::Instant;

use self::tasks::{Holding, Task};
use super::screen::Screen;
use super::{Phone, clock};

/// Far enough from zero that a daemon which takes the id for "the second display" is caught.
const FIRST_DISPLAY: u32 = 2;
/// From this API level, a process that has borrowed a task has its tasks moved to the main screen if it dies.
const API_SPARING_TASKS: u32 = 36;

pub struct Background {
    pub display: u32,
    /// Its own screen, except while [`Phone::on`] has put the main one here.
    pub(super) other_screen: Screen,
    /// Bottom first.
    tasks: Vec<Task>,
    /// The app whose task was taken from the owner with nobody's leave.
    taken: Option<usize>,
    /// When time next changes something on it.
    pub(super) deadline: Option<Instant>,
    /// What its process is to print as it exits. Dropped if the process is killed.
    last_words: oneshot::Sender<Option<Said>>,
}

impl Phone {
    /// Gives the display's id, and its process's end. None while there is one already.
    pub fn create_display(&mut self) -> Option<(u32, oneshot::Receiver<Option<Said>>)> {
        if self.background.is_some() {
            return None;
        }
        let display = self.displays_ended_unix_us.last_key_value().map_or(FIRST_DISPLAY, |(last, _)| last + 1);
        let size = self.faults.override_size().unwrap_or_else(|| self.physical_size());
        let (last_words, end) = oneshot::channel();
        let other_screen = Screen::new(display, Some(size));
        self.background =
            Some(Background { display, other_screen, tasks: Vec::new(), taken: None, deadline: None, last_words });
        Some((display, end))
    }

    pub fn has_background(&self, display: u32) -> bool {
        self.background.as_ref().is_some_and(|background| background.display == display)
    }

    /// The process ends in good order: it gives back what it has borrowed first.
    pub fn close_display(&mut self, last_words: Option<Said>) {
        self.on_background(|phone| phone.task_apps().into_iter().for_each(|app| phone.close_task(app)));
        if let Some(background) = self.remove_display() {
            let _ = background.last_words.send(last_words);
        }
    }

    /// The process dies, and Android destroys all that it does not spare. False if none runs.
    pub fn kill_display(&mut self) -> bool {
        if self.identity.api >= API_SPARING_TASKS && !self.borrowed_packages().is_empty() {
            let top = self.top_task().map(|app| self.apps[app].spec);
            self.on_background(|phone| phone.task_apps().into_iter().for_each(|app| phone.release_task(app)));
            top.inspect(|spec| self.switch_to(&spec.package));
        }
        self.on_background(|phone| phone.task_apps().into_iter().for_each(|app| phone.destroy_task(app)));
        self.remove_display().is_some()
    }

    fn remove_display(&mut self) -> Option<Background> {
        let background = self.background.take()?;
        self.displays_ended_unix_us.insert(background.display, clock::unix_us());
        self.background_changes.windows += 1;
        Some(background)
    }

    /// What the process does when it sees tasks move, and then the display's scene.
    pub(super) fn reconcile_background(&mut self) {
        if let Some(app) = self.background.as_ref().and_then(|background| background.taken) {
            // It comes back behind the launcher, even if the owner was using it.
            if self.screen.main_app == app {
                self.go_home();
                self.reconcile_windows();
            }
            self.close_display(Some(Said::TookTask { package: self.apps[app].spec.package.clone() }));
        }
        for app in self.visible_apps() {
            self.owner_tasks.insert(app);
            let Some(holding) = self.holding(app).filter(|_| !self.is_test_screen(app)) else { continue };
            if holding != Holding::Separate {
                self.on_background(|phone| phone.release_task(app));
            }
            self.close_display(Some(Said::OwnerOpened { package: self.apps[app].spec.package.clone() }));
        }
        let deadline = self.on_background(|phone| {
            if phone.is_locked_or_dark() {
                phone.leave_page();
            }
            phone.redraw();
            phone.screen_deadline()
        });
        if let Some(background) = &mut self.background {
            background.deadline = deadline.flatten();
        }
    }
}
