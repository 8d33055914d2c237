//! The tasks on the background display. As on Android, an app's task is moved there, not copied, unless the app allows
//! a separate one.
//!
//! What changes a task runs within [`Phone::on_background`].

use phoned_wire::frame::PACKAGE;

use super::Background;
use crate::phone::Phone;
use crate::phone::app::App;
use crate::phone::catalog::LAUNCHER;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::phone) enum Holding {
    /// The app's only task, which began on this display.
    Own,
    /// The app's only task, which is the owner's.
    Borrowed,
    /// A second task, beside the owner's.
    Separate,
}

pub(super) struct Task {
    app: usize,
    holding: Holding,
    /// Of a separate task and the owner's, the one that is not in `Phone::apps` now.
    twin: Option<App>,
    /// False while it starts, and once Back has left it.
    is_shown: bool,
}

impl Task {
    fn exchange(&mut self, apps: &mut [App]) {
        if let Some(twin) = &mut self.twin {
            twin.take_stored_state(&apps[self.app]);
            std::mem::swap(twin, &mut apps[self.app]);
        }
    }
}

impl Background {
    pub(in crate::phone) fn exchange_tasks(&mut self, apps: &mut [App]) {
        self.tasks.iter_mut().for_each(|task| task.exchange(apps));
    }
}

impl Phone {
    fn tasks(&self) -> impl DoubleEndedIterator<Item = &Task> {
        self.background.iter().flat_map(|background| &background.tasks)
    }

    pub(super) fn task_apps(&self) -> Vec<usize> {
        self.tasks().map(|task| task.app).collect()
    }

    pub(in crate::phone) fn holding(&self, app: usize) -> Option<Holding> {
        self.tasks().find(|task| task.app == app).map(|task| task.holding)
    }

    pub(in crate::phone) fn has_only_task_in_background(&self, app: usize) -> bool {
        self.holding(app).is_some_and(|holding| holding != Holding::Separate)
    }

    pub fn borrowed_packages(&self) -> Vec<&str> {
        let borrowed = self.tasks().filter(|task| task.holding == Holding::Borrowed);
        borrowed.map(|task| self.apps[task.app].spec.package.as_str()).collect()
    }

    /// The app in front on the background display.
    pub fn top_task(&self) -> Option<usize> {
        self.tasks().rfind(|task| task.is_shown).map(|task| task.app)
    }

    /// Each display's test screen is independent of the other's.
    pub(super) fn is_test_screen(&self, app: usize) -> bool {
        self.apps[app].spec.package == PACKAGE
    }

    /// How the app would come to the display, if it is not there.
    pub(super) fn holding_on_arrival(&self, app: usize, asks_for_separate: bool) -> Holding {
        match self.owner_tasks.contains(&app) {
            _ if self.is_test_screen(app) => Holding::Separate,
            false => Holding::Own,
            true if asks_for_separate && self.apps[app].spec.separate_tasks => Holding::Separate,
            true => Holding::Borrowed,
        }
    }

    /// Gives the app a task on the display, if it has none there. True if that took the owner's.
    pub(super) fn add_task(&mut self, app: usize, asks_for_separate: bool) -> bool {
        let (holding, is_there) = (self.holding_on_arrival(app, asks_for_separate), self.holding(app).is_some());
        let Some(background) = self.background.as_mut().filter(|_| !is_there) else { return false };
        let twin = (holding == Holding::Separate).then(|| App::new(self.apps[app].spec));
        let mut task = Task { app, holding, twin, is_shown: false };
        task.exchange(&mut self.apps);
        background.tasks.insert(0, task);
        holding == Holding::Borrowed
    }

    /// The same for a start that the display's process did not make, and so has not allowed to borrow.
    pub fn add_unplanned_task(&mut self, app: usize, asks_for_separate: bool) {
        if self.add_task(app, asks_for_separate)
            && let Some(background) = &mut self.background
        {
            background.taken = Some(app);
        }
    }

    pub(in crate::phone) fn raise_task(&mut self, app: usize) {
        self.add_unplanned_task(app, true);
        let Some(Background { tasks, .. }) = &mut self.background else { return };
        let raised = tasks.extract_if(.., |task| task.app == app).next();
        tasks.extend(raised.map(|task| Task { is_shown: true, ..task }));
        self.focus_top_task();
    }

    /// Back on its first page. The task stays on the display, out of sight.
    pub(in crate::phone) fn leave_top_task(&mut self) {
        let mut tasks = self.background.iter_mut().flat_map(|background| &mut background.tasks);
        if let Some(task) = tasks.rfind(|task| task.is_shown) {
            task.is_shown = false;
        }
        self.focus_top_task();
    }

    fn focus_top_task(&mut self) {
        let top = self.top_task().unwrap_or(LAUNCHER);
        if top != self.screen.foreground {
            (self.screen.foreground, self.screen.main_app) = (top, top);
            self.leave_page();
        }
    }

    fn remove_task(&mut self, app: usize) -> Option<Task> {
        let task = self.background.as_mut()?.tasks.extract_if(.., |task| task.app == app).next()?;
        self.screen.starting.take_if(|(_, spec, _)| spec.package == self.apps[app].spec.package);
        self.focus_top_task();
        Some(task)
    }

    /// The task goes to the main display as it is, behind what is in front there. The main display holds one task of an
    /// app, so a separate one takes the place of the owner's.
    pub(super) fn release_task(&mut self, app: usize) {
        if self.remove_task(app).is_some() {
            self.owner_tasks.insert(app);
        }
    }

    /// Its pages and what was typed into them are lost, whoever's they are.
    pub(in crate::phone) fn destroy_task(&mut self, app: usize) {
        let Some(mut task) = self.remove_task(app) else { return };
        if task.holding == Holding::Separate {
            task.exchange(&mut self.apps);
            self.timers.cancel_on(app, self.screen.id);
        } else {
            self.apps[app].destroy();
            self.timers.cancel(app);
            self.owner_tasks.remove(&app);
        }
    }

    /// Gives a borrowed task back, and destroys any other.
    pub fn close_task(&mut self, app: usize) {
        match self.holding(app) {
            Some(Holding::Borrowed) => self.release_task(app),
            _ => self.destroy_task(app),
        }
    }
}
