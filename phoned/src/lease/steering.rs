//! Changes to the order of the queue: the owner's, and a holder's that steps back while it waits for an answer.

use tokio::time::Instant;

use super::machine::{Ending, Machine};
use super::{Claim, Notices};
use crate::store::Agent;

impl Machine {
    /// Ends all that `agent` and its tasks hold or wait for.
    pub fn evict(&mut self, now: Instant, agent: &Agent) {
        self.remove(now, |claim| claim.agent == *agent || claim.on_behalf_of == *agent, Ending::Evicted);
        let its_own = self.ended.iter_mut().filter(|ended| ended.agent == *agent || ended.on_behalf_of == *agent);
        its_own.for_each(|ended| ended.may_return_until = None);
    }

    /// Whether `agent` was waiting.
    pub fn move_up(&mut self, agent: &Agent) -> bool {
        let position = self.queue.iter().position(|waiter| waiter.agent == *agent);
        let Some(waiter) = position.and_then(|position| self.queue.remove(position)) else { return false };
        // Another's card would keep its turn.
        if self.shown_card().is_some() {
            self.card = None;
        }
        self.queue.push_front(waiter);
        self.revision += 1;
        true
    }

    /// Those that have the phone or wait for it.
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.holder.iter().chain(&self.lender).chain(&self.queue)
    }

    pub fn set_awaiting_answer(&mut self, now: Instant, lease: &str, awaits_answer: bool) {
        if let Some(claim) =
            self.holder.iter_mut().chain(&mut self.lender).chain(&mut self.queue).find(|claim| claim.id == lease)
        {
            (claim.awaits_answer, claim.last_call_ended) = (awaits_answer, now);
            self.revision += 1;
        }
    }

    /// A holder that waits for an answer makes way for whoever wants the phone. It keeps its rules and its apps, and
    /// goes to the back, so that no two agents can pass the phone between them.
    pub(super) fn make_way(&mut self, now: Instant) {
        // The background display would go, with the page that the question is about.
        let may_leave = self.lender.is_none() && self.paused_since.is_none() && !self.is_background;
        let is_wanted = || self.queue.iter().any(|waiter| waiter.is_present(now));
        if !self.holder.as_ref().is_some_and(|it| it.awaits_answer && it.calls == 0 && may_leave && is_wanted()) {
            return;
        }
        let Some(mut claim) = self.end(now, Ending::MadeWay) else { return };
        (claim.since, claim.last_call_ended, claim.notices) = (now, now, Notices::default());
        (claim.is_told, claim.will_return, claim.has_driven) = (false, false, false);
        // An approval that it has not used was for a screen that others will change.
        claim.purpose_number += 1;
        self.queue.push_back(claim);
    }
}
