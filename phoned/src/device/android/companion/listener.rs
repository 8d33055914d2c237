//! The companion's leave to hear notifications and to post its own, over adb.

use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::PACKAGE;
use phoned_wire::notifications::LISTENER;

use crate::device::android::adb::{Link, unanswered, users};
use crate::device::{Permit, Setup};

/// From here an app needs a permission to post notifications.
const ASKS_TO_POST_FROM: u32 = 33;
/// The setting is written a moment after the list has changed.
const COPY_POLL: Duration = Duration::from_millis(200);
const COPY_POLLS: u32 = 15;

/// Android keeps the true list elsewhere and copies it into this setting, so writing the setting would do nothing.
pub async fn is_allowed(link: &Link) -> Result<bool> {
    let output = link.run("settings get secure enabled_notification_listeners").await?;
    if output.code != 0 {
        return Err(unanswered("which apps may hear notifications", &output));
    }
    Ok(output.text().trim().split(':').any(|listener| listener.split('/').next() == Some(PACKAGE)))
}

/// The command exits 0 whether or not it took effect, so the list is read back.
pub async fn set_allowed(link: &Link, _: &Permit<Setup>, is_wanted: bool) -> Result<()> {
    let verb = if is_wanted { "allow_listener" } else { "disallow_listener" };
    let output = link.run(&format!("cmd notification {verb} {LISTENER}")).await?;
    for _ in 0..COPY_POLLS {
        if is_allowed(link).await? == is_wanted {
            return Ok(());
        }
        tokio::time::sleep(COPY_POLL).await;
    }
    let message = format!("Android did not switch the notification listener: {}", output.excerpt());
    let hint = "switch phoned by hand under Settings > Notifications > Device and app notifications";
    Err(Error::new(Reason::BlockedByPhone, message.trim_end_matches([':', ' ']), hint))
}

/// Whether it may now post. Its notifications name who is listening, and give the results of scheduled runs.
pub async fn let_post(link: &Link, _: &Permit<Setup>) -> Result<bool> {
    let line = users::pm("grant", &[PACKAGE, "android.permission.POST_NOTIFICATIONS"])?;
    Ok(link.facts.api_level < ASKS_TO_POST_FROM || link.run(&line).await?.code == 0)
}
