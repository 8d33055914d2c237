//! A call that runs under a lease.

use std::sync::Arc;

use phoned_policy::Rule;
use phoned_proto::{Result, v1};

use super::claim::Notices;
use super::{Agent, Approval, Control, Request};

/// The lease cannot lapse while this lasts.
pub struct LeasedCall {
    pub(super) control: Arc<Control>,
    pub id: String,
    pub agent: Agent,
    pub apps: Vec<v1::AppFilter>,
}

impl LeasedCall {
    /// Whether the holder may still drive.
    pub fn check(&self) -> Result<()> {
        self.control.update(|machine, _| machine.check(&self.agent.principal, &self.id).map(drop))
    }

    /// The last check before an input.
    pub fn start_input(&self) -> Result<()> {
        self.control.update(|machine, _| machine.start_input(&self.agent.principal, &self.id))
    }

    /// Pauses the phone, unless it is paused already, so that the caller knows whose Pause it is.
    pub fn pause(&self) -> Result<()> {
        self.control.update(|machine, now| {
            machine.check(&self.agent.principal, &self.id)?;
            machine.pause(now, Some(&self.agent));
            Ok(())
        })
    }

    /// Ends once the phone is not paused.
    pub async fn resumed(&self) {
        self.control.until(|machine, _| machine.paused_since.is_none().then_some(())).await;
    }

    /// Ends when the lease does, with the reason.
    pub async fn lost(&self) -> phoned_proto::Error {
        self.control.until(|machine, _| machine.held(&self.agent.principal, &self.id).err()).await
    }

    pub fn has_driven(&self) -> bool {
        self.control
            .update(|machine, _| machine.held(&self.agent.principal, &self.id).is_ok_and(|holder| holder.has_driven))
    }

    pub fn is_allowed(&self, rule: Rule) -> bool {
        self.control.update(|machine, _| {
            machine.held(&self.agent.principal, &self.id).is_ok_and(|holder| holder.allowed.contains(&rule))
        })
    }

    /// Sets one line of the banner.
    pub fn notice(&self, line: impl FnOnce(&mut Notices) -> &mut String, text: String) {
        self.control.update(|machine, _| {
            let holder = machine.held(&self.agent.principal, &self.id);
            let is_new = holder.is_ok_and(|holder| std::mem::replace(line(&mut holder.notices), text.clone()) != text);
            machine.revision += u64::from(is_new);
        });
    }

    /// Asks on the phone. Dropping the future takes the question down.
    pub async fn ask_owner(&self, request: Request) -> Result<Approval> {
        struct Open<'a>(&'a Control, u64);
        impl Drop for Open<'_> {
            fn drop(&mut self) {
                self.0.update(|machine, _| machine.withdraw_question(self.1));
            }
        }
        let id =
            self.control.update(|machine, now| machine.put_question(now, &self.agent.principal, &self.id, request))?;
        let _open = Open(&self.control, id);
        let approval = self.control.until(|machine, _| machine.answer_to(id)).await;
        self.check().map(|()| approval)
    }

    /// Ends, with the reason, once the holder may no longer drive.
    pub async fn interruption(&self) -> phoned_proto::Error {
        self.control.until(|machine, _| machine.check(&self.agent.principal, &self.id).err()).await
    }

    /// Ends when the owner has said something, or the lease is over.
    pub async fn owner_spoke(&self) {
        let is_over = |machine: &mut super::Machine| machine.held(&self.agent.principal, &self.id).is_err();
        self.control
            .until(|machine, _| (is_over(machine) || !machine.messages_for(&self.agent).is_empty()).then_some(()))
            .await;
    }
}

impl Drop for LeasedCall {
    fn drop(&mut self) {
        self.control.update(|machine, now| machine.end_call(now, &self.id));
    }
}
