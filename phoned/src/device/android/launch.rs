//! Which channel starts apps and opens links. Xiaomi drops, in silence, what an app starts from the background, and the companion is
//! such an app. So adb is used whenever it answers.

use std::time::Duration;

use phoned_proto::v1::Channel;
use phoned_proto::{Error, Reason, Result};

use super::Android;
use crate::device::Input;

/// An input expires a second after its read, so a link that is slow to answer is passed over.
const PROMPT: Duration = Duration::from_millis(250);
pub const ALLOW_BACKGROUND_LAUNCHES: &str = "in Settings > Apps > phoned > Other permissions, allow \"Display pop-up \
    windows while running in the background\" (on HyperOS, \"Open new windows while running in the background\")";

pub fn is_xiaomi(maker: &str) -> bool {
    ["xiaomi", "poco", "redmi"].contains(&maker.to_lowercase().as_str())
}

impl Android {
    pub(super) async fn should_start_by_adb(&self, input: &Input) -> bool {
        let starts =
            matches!(input, Input::Launch(_) | Input::OpenLink { .. } | Input::OpenTestScreen(Channel::Unspecified));
        match self.adb.current().filter(|_| starts) {
            Some(link) => link.run_for("true", PROMPT).await.is_ok(),
            None => false,
        }
    }

    pub(super) async fn find_adb_for_launches(&self) -> Result<bool> {
        if self.adb.link().await.is_ok() {
            return Ok(true);
        }
        if !self.companion.current().is_some_and(|service| is_xiaomi(&service.welcome.manufacturer)) {
            return Ok(false);
        }
        let message = "nothing opened: without adb, this phone lets the companion open an app only with a permission";
        Err(Error::new(Reason::BlockedByPhone, message, format!("{ALLOW_BACKGROUND_LAUNCHES}; or turn adb on")))
    }
}
