//! Works out which app a notification, a card of Recents or a widget belongs to.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use phoned_policy::Outline;
use phoned_proto::v1::{App, Notification};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::Privacy;
use crate::screen::{Hosted, HostedKind, has_words};

/// Asking the phone takes far longer than a read, and one action makes several reads.
const KEPT: Duration = Duration::from_secs(2);

/// What the phone says of its apps and its notifications. A list that it cannot give is empty.
#[derive(Default)]
pub struct Sources {
    apps: Vec<App>,
    notifications: Vec<Notification>,
}

#[derive(Default)]
pub struct RecentSources(Mutex<Option<(Instant, Arc<Sources>)>>);

impl Privacy {
    pub(super) async fn sources(&self) -> Arc<Sources> {
        let mut recent = self.recent_sources.0.lock().await;
        if let Some((_, sources)) = recent.as_ref().filter(|(asked, _)| asked.elapsed() < KEPT) {
            return sources.clone();
        }
        let (apps, notifications) = tokio::join!(self.device.apps(), self.device.notifications());
        let (key, secrets) = (&self.masking.key, &self.masking.secrets);
        let mut notifications = notifications.map(|sealed| sealed.open(key)).unwrap_or_default();
        // As the screen's texts are, with which they are compared.
        for Notification { title, text, .. } in &mut notifications {
            (*title, *text) = (secrets.masked(title.trim().to_owned()), secrets.masked(text.trim().to_owned()));
        }
        let sources =
            Arc::new(Sources { apps: apps.map(|sealed| sealed.open(key)).unwrap_or_default(), notifications });
        recent.insert((Instant::now(), sources)).1.clone()
    }
}

impl Sources {
    /// Every app that it may belong to, since names and texts are not unique. `None` if nothing says for sure.
    pub fn apps_of(&self, outline: &Outline, hosted: &Hosted) -> Option<BTreeSet<String>> {
        let (names, mut apps) = (hosted.app_names(outline), hosted.id_packages(outline));
        let mut is_sure = !apps.is_empty();
        for App { package, label, .. } in self.apps.iter().filter(|app| !app.label.is_empty()) {
            // A card's description goes on after the name: "Bank, 5 minutes left".
            let begins =
                |name: &&str| name.strip_prefix(label.as_str()).is_some_and(|rest| rest.starts_with([',', ' ']));
            is_sure |= names.iter().any(|name| name == label || hosted.kind == HostedKind::RecentApp && begins(name));
            apps.extend(names.iter().any(|name| has_words(name, label)).then(|| package.clone()));
        }
        if hosted.kind == HostedKind::Notification {
            let texts = hosted.texts(outline);
            let is_group = outline.subtree(hosted.node).any(|id| outline.node(id).id.ends_with("children_container"));
            for Notification { package, title, text, .. } in &self.notifications {
                let [has_title, has_text] = [title, text].map(|words| texts.contains(&words.as_str()));
                // From Android 16 a group may mix apps, so one of its notifications does not speak for the others.
                is_sure |= has_title && (has_text || text.is_empty()) && !is_group;
                apps.extend((has_title || has_text).then(|| package.clone()));
            }
        }
        is_sure.then_some(apps)
    }
}
