//! The companion's own notifications, and its permission to post them.

use phoned_wire::frame::{Failure, PACKAGE};
use phoned_wire::notifications::{LISTENER, Report};
use serde_json::{Value, json};

use super::Record;
use crate::phone::Phone;

pub const POST_PERMISSION: &str = "android.permission.POST_NOTIFICATIONS";
const API_WITH_POST_PERMISSION: u32 = 33;
/// It has no tag, so no report replaces it.
const NOTICE_TAG: &str = "";

impl Phone {
    pub fn knows_post_permission(&self) -> bool {
        self.identity.api >= API_WITH_POST_PERMISSION
    }

    pub fn companion_may_post(&self) -> bool {
        self.companion.has_post_permission || !self.knows_post_permission()
    }

    pub fn report(&mut self, Report { tag, title, text, is_failure }: &Report) -> Result<(), (Failure, &'static str)> {
        if !self.companion_may_post() {
            return Err((Failure::Rejected, "the companion may not post notifications"));
        }
        let record = Record::plain(PACKAGE, &format!("report:{tag}"), title, text);
        self.post_notification(Record { is_failure: Some(*is_failure), ..record });
        Ok(())
    }

    /// Those that are showing, oldest first.
    pub fn reports(&self) -> Vec<Value> {
        let report = |Record { content, is_failure, .. }: &Record| {
            is_failure.map(|is_failure| json!({"title": content.title, "text": content.text, "is_failure": is_failure}))
        };
        self.notifications.showing.iter().filter_map(report).collect()
    }

    pub(super) fn reconcile_listeners_notice(&mut self) {
        let listeners = self.controls.shown.listeners.as_ref().filter(|_| self.companion_may_post());
        let Some(names) = listeners.map(|listeners| listeners.names.join(", ")) else {
            self.cancel_notification(PACKAGE, NOTICE_TAG);
            return;
        };
        if self.notifications.find(PACKAGE, NOTICE_TAG).is_none_or(|notice| notice.content.text != names) {
            self.post_notification(Record::plain(PACKAGE, NOTICE_TAG, "Listening to notifications", &names));
        }
    }

    /// Android also ends the app's process, and so its connection.
    pub fn revoke_post_permission(&mut self) {
        if std::mem::take(&mut self.companion.has_post_permission) {
            self.companion.client = None;
        }
        self.notifications.showing.retain(|record| record.content.package != PACKAGE);
    }

    /// What goes with the app, or with its data.
    pub(in crate::phone) fn reset_notification_access(&mut self) {
        self.revoke_post_permission();
        if self.is_listener_allowed() {
            self.allow_listener(LISTENER, false);
        }
    }
}
