//! Grants Termux:API what its commands need, which would otherwise take a prompt on the phone for each.

use std::sync::Arc;

use phoned_proto::{Error, Reason, Result};

use super::Android;
use super::change::AdbRoute;
use crate::device::HardwareOutcome;
use crate::device::android::adb::{Link, apps, shell, users};

const PACKAGE: &str = "com.termux.api";
const LISTENER: &str = "com.termux.api/com.termux.api.apis.NotificationListAPI$NotificationService";
/// The background location can be granted only after the others.
const PERMISSIONS: [&str; 15] = [
    "READ_SMS",
    "SEND_SMS",
    "CALL_PHONE",
    "READ_CALL_LOG",
    "READ_PHONE_STATE",
    "READ_CONTACTS",
    "CAMERA",
    "RECORD_AUDIO",
    "BODY_SENSORS",
    "POST_NOTIFICATIONS",
    "READ_EXTERNAL_STORAGE",
    "WRITE_EXTERNAL_STORAGE",
    "ACCESS_COARSE_LOCATION",
    "ACCESS_FINE_LOCATION",
    "ACCESS_BACKGROUND_LOCATION",
];

impl Android {
    /// The link to a phone that has the app.
    pub async fn link_for_grants(&self) -> Result<Arc<Link>> {
        let link = self.adb_for("granting permissions").await?;
        let hint = "install it from where Termux came";
        let missing = || Error::new(Reason::TermuxApiRequired, "the Termux:API app is not installed", hint);
        apps::path(&link, PACKAGE).await?.map(|_| link).ok_or_else(missing)
    }

    pub async fn grant(&self, adb: &AdbRoute) -> Result<HardwareOutcome> {
        let runtime =
            PERMISSIONS.map(|name| (name, users::pm("grant", &[PACKAGE, &format!("android.permission.{name}")])));
        let special = [
            ("WRITE_SETTINGS", shell::line(["appops", "set", PACKAGE, "WRITE_SETTINGS", "allow"])),
            // Without it Android silently drops a call that is started from the background.
            ("SYSTEM_ALERT_WINDOW", shell::line(["appops", "set", PACKAGE, "SYSTEM_ALERT_WINDOW", "allow"])),
            ("NOTIFICATION_LISTENER", shell::line(["cmd", "notification", "allow_listener", LISTENER])),
        ];
        let mut report = HardwareOutcome::default();
        for (name, line) in runtime.into_iter().chain(special) {
            match adb.run(&line?).await {
                Ok(_) => report.granted.push(name.to_owned()),
                Err(error) if error.reason == Reason::PhoneFailed => report.refused.push(format!("{name}: {error}")),
                Err(error) => return Err(error),
            }
        }
        Ok(report)
    }
}
