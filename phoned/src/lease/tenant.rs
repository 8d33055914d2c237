//! Whom the background display is kept for, and what its end does to their lease.

use phoned_proto::Error;
use tokio::time::Instant;

use super::machine::{Ending, Machine, lost};
use crate::store::Agent;

impl Machine {
    /// The id of the lease that the display is kept for. A run that is lent the lease works on its lender's display,
    /// and one that is handed back for a sign-in keeps its own while the owner may still want it.
    pub fn tenant(&self) -> Option<&str> {
        let held = self.holder.as_ref().map(|holder| &holder.tenancy);
        held.or(self.parting.as_ref().map(|parting| &parting.tenancy)).map(String::as_str)
    }

    /// Ends the lease, if it is still `tenant`'s.
    pub fn lose_display(&mut self, now: Instant, tenant: &str, why: Error) {
        if self.tenant() == Some(tenant) {
            (self.parting, self.revision) = (None, self.revision + 1);
            self.end(now, Ending::WithDisplay(why));
        }
    }

    /// Why `agent`, which has asked for this display, neither has it nor waits for it.
    pub fn why_lost(&self, agent: &Agent) -> Error {
        let last = self.ended.iter().rfind(|ended| ended.agent == *agent && ended.how != Ending::Released);
        last.map_or_else(|| lost("this agent asked for the background display, and has none"), |it| it.how.error())
    }

    /// The session of the lease `id`, in force or not.
    pub fn session_of(&self, id: &str) -> Option<&str> {
        let ended = self.ended.iter().map(|ended| (&ended.id, &ended.session));
        let mut leases = self.claims().map(|claim| (&claim.id, &claim.session)).chain(ended);
        leases.find(|(its_id, _)| *its_id == id).map(|(_, session)| session.as_str())
    }

    /// The holder, or else whoever was.
    pub fn latest_driver(&self) -> Option<&Agent> {
        self.holder.as_ref().map(|holder| &holder.agent).or(self.ended.back().map(|ended| &ended.agent))
    }
}
