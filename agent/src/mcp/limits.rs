//! Which tasks an assistant may see and steer. Another client with the same token may have started one on freer terms
//! than this server's flags, and the assistant must not gain those through it.

use phoned_proto::v1::Task;
use phoned_proto::{Error, Reason, Result};

use super::PhoneTools;
use crate::serve;

impl PhoneTools {
    /// A task's steps and answer tell of the apps and the display that it was in.
    pub(super) fn may_see(&self, task: &Task) -> bool {
        let own = &self.options.grants.apps;
        let is_in_own_apps = own.is_empty() || !task.apps.is_empty() && task.apps.iter().all(|app| own.contains(app));
        is_in_own_apps && (task.background || !self.options.grants.background)
    }

    pub(super) fn check_may_steer(&self, task: &Task) -> Result<()> {
        let own_rules = self.options.grants.lease_request()?.allow;
        let is_as_strict = serve::mode(task.mode()).unwrap_or_default() >= self.mode;
        if is_as_strict && task.allow.iter().all(|rule| own_rules.contains(rule)) { Ok(()) } else { Err(too_free()) }
    }
}

pub fn too_free() -> Error {
    Error::new(Reason::Forbidden, "that task was started on freer terms than this server has", "start a new task")
}
