//! Who may listen to notifications, and the news that the companion's listener owes its daemon.

use phoned_wire::frame::PACKAGE;
use phoned_wire::notifications::{LISTENER, MAX_SHOWING, News};

use crate::phone::Phone;

const MAX_UNSENT: usize = 128;

pub enum Unsent {
    /// Oldest first.
    News(Vec<News>),
    /// There was too much. The list that replaces it is made as it is written, so it misses nothing.
    Overflowed,
}

impl Phone {
    /// `component` has its class in full.
    pub fn allow_listener(&mut self, component: &str, is_allowed: bool) {
        let listeners = &mut self.notifications.listeners;
        if is_allowed {
            listeners.insert(component.to_owned());
        } else {
            listeners.remove(component);
        }
        let list = Vec::from_iter(listeners.iter().map(String::as_str)).join(":");
        self.set_secure("enabled_notification_listeners", list);
    }

    pub fn is_listener_allowed(&self) -> bool {
        self.notifications.listeners.contains(LISTENER)
    }

    pub fn is_listener_bound(&self) -> bool {
        self.is_listener_allowed() && self.companion_installed() && !self.companion.awaits_first_unlock
    }

    pub(super) fn reconcile_listener(&mut self) {
        if self.notifications.was_bound != self.is_listener_bound() {
            self.notifications.was_bound = self.is_listener_bound();
            self.tell(self.overview());
        }
    }

    pub fn follow_notifications(&mut self) {
        if let Some(client) = &mut self.companion.client {
            client.unsent.get_or_insert(Unsent::News(Vec::new()));
        }
        self.tell(self.overview());
    }

    pub fn has_news(&self) -> bool {
        match self.companion.client.as_ref().and_then(|client| client.unsent.as_ref()) {
            Some(Unsent::News(news)) => !news.is_empty(),
            Some(Unsent::Overflowed) => true,
            None => false,
        }
    }

    pub fn take_news(&mut self) -> Vec<News> {
        match self.unsent().map(|unsent| std::mem::replace(unsent, Unsent::News(Vec::new()))) {
            Some(Unsent::News(news)) => news,
            Some(Unsent::Overflowed) => vec![self.overview()],
            None => Vec::new(),
        }
    }

    /// `package` is the notification's.
    pub(super) fn tell_of(&mut self, package: &str, news: News) {
        if package != PACKAGE && self.is_listener_bound() {
            self.tell(news);
        }
    }

    fn tell(&mut self, news: News) {
        match self.unsent() {
            Some(Unsent::News(earlier)) if earlier.len() < MAX_UNSENT => earlier.push(news),
            Some(unsent) => *unsent = Unsent::Overflowed,
            None => {}
        }
    }

    fn unsent(&mut self) -> Option<&mut Unsent> {
        self.companion.client.as_mut()?.unsent.as_mut()
    }

    fn overview(&self) -> News {
        if !self.is_listener_bound() {
            return News::Off { is_allowed: self.is_listener_allowed() };
        }
        let all = self.notifications.showing.iter().map(|record| &record.content);
        let newest = all.filter(|content| content.package != PACKAGE).rev().take(MAX_SHOWING);
        let mut notifications: Vec<_> = newest.cloned().collect();
        notifications.reverse();
        News::Showing { notifications }
    }
}
