//! Moving between apps, pages, the shade and the lock screen.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::Phone;
use super::app::OpenPage;
use super::catalog::{AppSpec, LAUNCHER};
use super::log::Via;

impl Phone {
    pub fn app_index(&self, package: &str) -> Option<usize> {
        self.apps.iter().position(|app| app.spec.package == package)
    }

    /// The apps that have a launcher entry.
    pub fn launchable(&self) -> impl Iterator<Item = &'static AppSpec> {
        self.apps.iter().map(|app| app.spec).filter(|spec| !spec.unlisted)
    }

    /// The app that opens `url`; if `package` is not empty, only that one is considered.
    pub fn link_handler(&self, url: &str, package: &str) -> Option<&'static AppSpec> {
        let (scheme, _) = url.split_once(':')?;
        let candidates = || self.launchable().filter(|spec| package.is_empty() || spec.package == package);
        let web = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let host = web.as_ref().and_then(Url::host_str);
        let by_host = candidates().find(|spec| spec.hosts.iter().any(|known| Some(known.as_str()) == host));
        by_host
            .or_else(|| candidates().find(|spec| spec.schemes.iter().any(|known| known.eq_ignore_ascii_case(scheme))))
    }

    pub fn launch(&mut self, spec: &'static AppSpec, via: Via) {
        self.start_app(spec, None, via);
    }

    pub fn open_link(&mut self, spec: &'static AppSpec, url: &str, via: Via) {
        self.start_app(spec, Some(url), via);
    }

    /// Xiaomi drops what an app starts from the background, and tells it nothing.
    pub fn drops_launch(&self, via: Via) -> bool {
        via == Via::Companion && self.faults.background_launches_blocked
    }

    fn start_app(&mut self, spec: &'static AppSpec, url: Option<&str>, via: Via) {
        if self.drops_launch(via) {
            return;
        }
        self.log.launch(&spec.package, url, via);
        self.bring_up_in_time(spec, url);
    }

    pub(super) fn bring_up_in_time(&mut self, spec: &'static AppSpec, url: Option<&str>) {
        match Duration::from_millis(self.faults.launch_delay_ms.into()) {
            Duration::ZERO => self.bring_up(spec, url),
            delay => self.screen.starting = Some((Instant::now() + delay, spec, url.map(str::to_owned))),
        }
    }

    pub(super) fn bring_up(&mut self, spec: &'static AppSpec, url: Option<&str>) {
        self.switch_to(&spec.package);
        let Some(url) = url else { return };
        self.leave_page();
        let rest = url.split_once(':').map_or("", |(_, rest)| rest);
        let (target, query) = rest.split_once('?').unwrap_or((rest, ""));
        let app = self.app_mut();
        app.stop();
        app.set("url", url);
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            if let Some(key) = spec.link_fields.get(&*name) {
                app.set(key, value);
            }
        }
        self.run_effects(self.screen.foreground, &spec.on_link, target);
    }

    /// Goes straight to a page. A dialog opens over whatever page the app is on. None if there is no such page.
    pub fn show_page(&mut self, spec: &'static AppSpec, name: &str) -> Option<()> {
        let (name, page) = spec.pages.get_key_value(name)?;
        self.switch_to(&spec.package);
        self.leave_page();
        let app = self.app_mut();
        if page.dialog {
            (app.dialog, app.focus) = (Some(OpenPage::new(name)), None);
        } else {
            app.stop();
            app.stack.extend((name != "main").then(|| OpenPage::new(name)));
        }
        Some(())
    }

    /// What `pm clear` does to a built-in app.
    pub fn clear_data(&mut self, package: &str) {
        self.force_stop(package);
        if let Some(app) = self.apps.iter_mut().find(|app| app.spec.package == package) {
            app.state = app.spec.state.clone();
        }
    }

    pub(super) fn switch_to(&mut self, package: &str) {
        let Some(index) = self.app_index(package) else { return };
        if !self.screen.is_main() {
            return self.raise_task(index);
        }
        self.screen.shade_open = false;
        if index != self.screen.foreground {
            self.screen.foreground = index;
            self.leave_page();
        }
        let spec = self.app().spec;
        let launcher = &mut self.apps[LAUNCHER];
        launcher.stack.clear();
        if !spec.unlisted {
            let mut recent = launcher.entries("recent");
            recent.retain(|label| *label != spec.label);
            recent.insert(0, spec.label.clone());
            launcher.set("recent", recent);
        }
    }

    /// Ends what belonged to the page that was showing.
    pub(super) fn leave_page(&mut self) {
        (self.screen.keyboard_up, self.screen.fling, self.screen.touch) = (false, None, None);
        self.screen.keyboard_due = None;
    }

    pub fn force_stop(&mut self, package: &str) {
        if self.app().spec.package == package {
            self.go_home();
        }
        self.stop_companion_if(package);
        if let Some(index) = self.app_index(package) {
            self.on_background(|phone| phone.destroy_task(index));
            self.owner_tasks.remove(&index);
            self.apps[index].stop();
            self.timers.cancel(index);
        }
    }

    /// Closes an app's pages, and leaves its process running.
    pub(super) fn clear_task(&mut self, package: &str) {
        if self.app().spec.package == package {
            self.leave_page();
        }
        self.apps.iter_mut().filter(|app| app.spec.package == package).for_each(|app| app.stop());
    }

    pub(super) fn go_home(&mut self) {
        let launcher = self.apps[LAUNCHER].spec;
        self.switch_to(&launcher.package);
    }

    pub(super) fn show_recents(&mut self) {
        self.go_home();
        self.app_mut().stack.push(OpenPage::new("recents"));
    }

    pub(super) fn go_back(&mut self) {
        if self.screen.shade_open {
            self.screen.shade_open = false;
        } else if self.screen.keyboard_up {
            self.screen.keyboard_up = false;
        } else if !self.close_page(self.screen.foreground) {
            self.app_mut().stop();
            if self.screen.is_main() { self.go_home() } else { self.leave_top_task() }
        }
    }

    /// Closes the app's dialog, or else its top page. False if it is on its first page.
    pub(super) fn close_page(&mut self, index: usize) -> bool {
        if index == self.screen.foreground {
            self.leave_page();
        }
        let app = &mut self.apps[index];
        app.focus = None;
        app.dialog.take().or_else(|| app.stack.pop()).is_some()
    }

    pub fn set_shade(&mut self, open: bool) {
        self.screen.shade_open = open && !self.locked;
        if open {
            self.leave_page();
        }
    }

    pub fn lock(&mut self) {
        (self.locked, self.screen.shade_open) = (true, false);
        self.leave_page();
    }

    pub fn sleep(&mut self) {
        self.lock();
        self.screen_on = false;
    }

    pub fn wake(&mut self) {
        self.screen_on = true;
        self.timers.note_activity();
    }

    pub fn unlock(&mut self) {
        (self.locked, self.companion.awaits_first_unlock) = (false, false);
        self.wake();
    }

    /// Gets past a swipe lock, but not past a PIN.
    pub fn dismiss_keyguard(&mut self) {
        if !self.faults.secure_lock {
            self.unlock();
        }
    }
}
