//! An agent's words to the owner, and its wait for their reply.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::Result;
use phoned_proto::v1::OwnerMessage;

use super::questions::Asked;
use super::{Control, ControlState, Standing};
use crate::lease::Claim;
use crate::store::random_hex;

#[derive(Clone, Copy, Default)]
pub struct Asking {
    pub patience: Duration,
    /// The agent lets others have the phone meanwhile.
    pub yields: bool,
    pub is_scheduled: bool,
}

impl Control {
    /// Puts `text` on the banner in place of any message or question. With none, it only takes those down, which an agent
    /// that has made way or has no lease may do too.
    pub fn say(&self, of: &Standing, lease: &str, text: String) -> Result<Vec<OwnerMessage>> {
        self.update(|state, now| {
            let is_own = |(_, claim): (_, &Claim)| claim.agent == of.agent;
            let is_only_asking = text.is_empty() && (lease.is_empty() || state.claim(lease).is_some_and(is_own));
            let machine = state.display(now, of.display);
            match machine.held(&of.agent.principal, lease) {
                Ok(holder) => (holder.notices.message, holder.last_call_ended) = (text, now),
                Err(_) if is_only_asking => {}
                Err(error) => return Err(error),
            }
            machine.revision += 1;
            state.withdraw_question_of(now, &of.agent, lease);
            Ok(state.mailbox.for_reply(&of.agent))
        })
    }

    /// Waits up to `patience` for the owner's reply to `text`, or with none for whatever they say. The caller asked for
    /// it, so it counts as heeded.
    pub async fn ask(
        self: &Arc<Self>,
        of: &Standing,
        lease: &str,
        text: String,
        Asking { patience, yields, is_scheduled }: Asking,
    ) -> Result<Vec<OwnerMessage>> {
        let (agent, yields) = (&of.agent, yields && !text.is_empty());
        let call = (!yields || !lease.is_empty()).then(|| self.enter(of, lease)).transpose()?;
        let asked =
            Asked { agent: agent.clone(), lease: lease.to_owned(), is_scheduled, text, yields, salt: random_hex(8) };
        let number = self.update(|state, now| {
            if asked.text.is_empty() {
                state.withdraw_question_of(now, agent, lease);
                return Ok(None);
            }
            state.check_welcome(now, agent)?;
            state.ask(now, asked).map(Some)
        })?;
        call.iter().for_each(|call| call.notice(|notices| notices.message.clear()));
        // A call in flight would keep the phone.
        let _kept = call.filter(|_| !yields);
        let _withdrawal = number.filter(|_| yields).map(|number| Withdrawal { control: self, number });
        let reply = |state: &mut ControlState, now| {
            let messages = state.mailbox.waiting_for(agent);
            if !messages.is_empty() {
                state.mailbox.heed(agent, u64::MAX);
                state.questions.note_answered(agent);
                return Some(Ok(messages));
            }
            if !lease.is_empty() && state.claim(lease).is_none() {
                // One that yields is about to ask for the phone again, and must first hear that it was sent away.
                let lost = state
                    .check_welcome(now, agent)
                    .and_then(|()| state.display(now, of.display).held(&agent.principal, lease).map(|_| Vec::new()));
                return Some(if yields { lost } else { Ok(messages) });
            }
            number.is_some_and(|number| !state.questions.has(number)).then_some(Ok(messages))
        };
        tokio::time::timeout(patience, self.until(reply)).await.unwrap_or(Ok(Vec::new()))
    }
}

/// Takes a question down when its call ends, even if that is because its process was killed.
struct Withdrawal<'a> {
    control: &'a Control,
    number: u64,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.control.update(|state, now| state.withdraw_question(now, self.number));
    }
}
