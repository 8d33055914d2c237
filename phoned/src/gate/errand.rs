//! The gate's entry for work that is not an input: shell lines, file changes, hardware. It runs beside the inputs.

use std::collections::BTreeSet;
use std::sync::Arc;

use phoned_policy::Rule;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::EntryKind;
use phoned_proto::{Error, Reason, Result};

use super::{Gate, Order};
use crate::control::{self, Agent, Approval, LeasedCall, Request, shown_name};
use crate::store::Record;

const MAX_FACT_CHARS: usize = 2000;

#[derive(Default)]
pub struct Errand {
    /// Completes "NAME wants to ...". It goes on the banner and into the journal, so it has no typed text.
    pub doing: String,
    /// With none, it needs only the lease, and what it does must journal itself.
    pub rules: BTreeSet<Rule>,
    /// Why it needs them, where the rule's name does not say.
    pub why: String,
    /// What the owner is shown when asked. Never journalled.
    pub facts: Vec<String>,
}

impl Errand {
    pub fn new(rule: Rule, doing: impl Into<String>) -> Self {
        Self { doing: doing.into(), rules: [rule].into(), ..Self::default() }
    }
}

/// The proof that an errand has passed the gate. The lease cannot lapse while it lasts.
pub struct Pass {
    gate: Arc<Gate>,
    call: LeasedCall,
    doing: String,
}

impl Gate {
    /// Checks the lease and Pause, and asks the owner about each rule that the lease lacks.
    pub async fn admit(self: &Arc<Self>, order: &Order, errand: Errand) -> Result<Pass> {
        let doing = one_line(&clipped(&self.observer.secrets.mask(errand.doing.clone()), 300));
        let call = self.clear(order, &errand, &doing).await.map_err(|error| self.refuse(order, &doing, error))?;
        if !errand.rules.is_empty() {
            call.notice(|notices| &mut notices.doing, doing.clone());
            let rules: Vec<_> = errand.rules.iter().map(|rule| rule.name()).collect();
            let text = format!("began to {doing} ({})", rules.join(", "));
            self.control.journal.write(Record::new(EntryKind::Action, Some(&call.agent), text));
        }
        Ok(Pass { gate: self.clone(), call, doing })
    }

    /// Journals a refusal, and gives it back.
    pub fn refuse(&self, order: &Order, doing: &str, error: Error) -> Error {
        // A holder who is only being told to name its lease has been refused nothing.
        if error.reason != Reason::LeaseRequired || self.control.held_by(&order.caller.agent).is_none() {
            self.note_failure(
                EntryKind::Refusal,
                &self.control.agent_of(&order.caller.agent, &order.lease),
                doing,
                &error,
            );
        }
        error
    }

    pub fn lease_allows(&self, order: &Order, rule: Rule) -> bool {
        self.control.enter(&order.caller.agent.principal, &order.lease).is_ok_and(|call| call.is_allowed(rule))
    }

    pub fn is_holder(&self, order: &Order) -> bool {
        self.control.held_by(&order.caller.agent).is_some()
    }

    pub fn is_paused(&self) -> bool {
        self.control.is_paused()
    }

    async fn clear(&self, order: &Order, errand: &Errand, doing: &str) -> Result<LeasedCall> {
        // Before the lease, so that nobody queues for one only to hear this.
        if self.is_paused() {
            return Err(control::paused());
        }
        let call = self.control.enter(&order.caller.agent.principal, &order.lease)?;
        for &rule in errand.rules.iter().filter(|rule| !call.is_allowed(**rule)) {
            let why = if errand.why.is_empty() { String::new() } else { format!(" ({})", one_line(&errand.why)) };
            let denied = |outcome: &str, hint: &str| {
                let message = format!("to {doing} needs the {rule} rule{why}{outcome}");
                Error::new(Reason::PolicyDenied, message, hint).with("rule", rule)
            };
            if !self.control.is_attended {
                return Err(denied(
                    "",
                    &format!("if the owner has granted it, ask for it with the lease (--allow {rule})"),
                ));
            }
            let question = format!("{} wants to {doing}", shown_name(&call.agent));
            let facts = errand.facts.iter().map(|fact| self.shown(fact)).collect();
            match call.ask_owner(Request { rule, question, facts }).await? {
                Approval::Given => {}
                Approval::Denied => {
                    return Err(denied(
                        ", and the owner denied it",
                        "do not try another way; tell whoever gave you the task",
                    ));
                }
                Approval::Unanswered => {
                    return Err(denied(", and the owner did not answer", "try again when they are there"));
                }
            }
        }
        self.presence.confirm().await?;
        // Others need to hear of it only if the screen may have changed.
        if errand.rules.contains(&Rule::Shell) { call.start_input() } else { call.check() }.map(|()| call)
    }

    /// The owner must know when they are not shown all that they allow.
    fn shown(&self, fact: &str) -> String {
        let fact = self.observer.secrets.mask(fact.to_owned());
        match fact.chars().count().saturating_sub(MAX_FACT_CHARS) {
            0 => fact,
            hidden => format!("({hidden} characters are not shown) {}", clipped(&fact, MAX_FACT_CHARS)),
        }
    }

    fn note_failure(&self, kind: EntryKind, agent: &Agent, doing: &str, error: &Error) {
        let rule = error.facts.get("rule").map(|rule| format!(" ({rule})")).unwrap_or_default();
        let text = format!("tried to {}{rule}", one_line(&self.observer.secrets.mask(doing.to_owned())));
        self.control.journal.write(Record::new(kind, Some(agent), text).failed(error));
    }
}

impl Pass {
    /// Runs `work`, and drops it at Pause or when the lease ends. So dropping it must stop what it does on the phone.
    pub async fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = tokio::select! {
            biased;
            why = self.call.interruption() => Err(why.with("input_sent", true)),
            outcome = work => outcome,
        };
        outcome.inspect_err(|error| self.gate.note_failure(EntryKind::Action, &self.call.agent, &self.doing, error))
    }
}
