//! Asks the owner for a rule that the lease lacks, and holds their approval to just what they were shown.

use phoned_policy::{Fact, FactKind, Rule};
use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result};

use super::{Needs, Run, shown};
use crate::lease::{Approval, Question, shown_name};

pub const MAX_FACT_CHARS: usize = 2000;

/// A risky change with all that the owner is told of it. Once approved, it is the approval.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// The lease, and what it is held for.
    pub purpose: (String, u32),
    pub rule: Rule,
    pub package: String,
    /// Empty for typing, since a field's name goes when it has text.
    pub subject: String,
    /// From the screen.
    pub facts: Vec<Fact>,
    /// From an operation's plan.
    pub details: Vec<String>,
    pub is_typing: bool,
}

impl Case {
    /// An approval to type a message also covers sending that message to that recipient.
    fn covers(&self, now: &Self) -> bool {
        let facts = |case: &Self, kind| {
            case.facts.iter().filter(|fact| fact.kind == kind).map(|fact| squeeze(&fact.text)).collect::<Vec<_>>()
        };
        let sends_it = self.is_draft()
            && !now.is_typing
            && (&now.purpose, now.rule, &now.package) == (&self.purpose, self.rule, &self.package)
            && facts(self, FactKind::Recipient) == facts(now, FactKind::Recipient)
            && facts(self, FactKind::Draft).iter().any(|draft| facts(now, FactKind::Draft).contains(draft));
        self == now || sends_it
    }

    pub fn is_draft(&self) -> bool {
        self.is_typing && self.rule == Rule::Send
    }
}

pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What to ask the owner, and what to tell the caller if they do not allow it.
pub struct Wanted {
    pub case: Case,
    pub question: Question,
    /// "to ... needs the ... rule".
    pub refusal: String,
}

/// The approvals of one step of a request.
#[derive(Default)]
pub struct Approvals {
    /// What the owner has just approved.
    given: Vec<Case>,
    /// The approval of a message that has been typed and not yet sent. It outlasts its request.
    pub draft: Option<Case>,
    wanted: Vec<Wanted>,
    /// How much the request had sent when the step began.
    sent_before: u32,
}

fn denied(wanted: &Wanted, outcome: &str, hint: &str) -> Error {
    Error::new(Reason::PolicyDenied, format!("{}{outcome}", wanted.refusal), hint).with("rule", wanted.case.rule)
}

impl Run {
    /// Makes `attempt`. If a rule stopped it before it had sent anything, asks the owner and makes it again from the
    /// start, so that all that it checked is checked again.
    pub(super) async fn with_approvals<T, F: Future<Output = Result<T>>>(&self, attempt: impl Fn() -> F) -> Result<T> {
        let sent_before = self.sent();
        *self.approvals.lock() = Approvals { sent_before, ..Approvals::default() };
        let take_wanted = |outcome: &Result<T>| {
            let mut wanted = std::mem::take(&mut self.approvals.lock().wanted);
            wanted.retain(|_| outcome.is_err() && self.gate.control.is_attended && self.sent() == sent_before);
            wanted
        };
        let first = attempt().await;
        let all_wanted = take_wanted(&first);
        if all_wanted.is_empty() {
            return first;
        }
        for wanted in all_wanted {
            match self.unless_caller_goes(self.call()?.ask_owner(wanted.question.clone())).await? {
                Approval::Given => self.approvals.lock().given.push(wanted.case),
                Approval::Denied => {
                    return Err(denied(
                        &wanted,
                        ", and the owner denied it",
                        "do not try another way; tell whoever gave you the task",
                    ));
                }
                Approval::Unanswered => {
                    return Err(denied(&wanted, ", and the owner did not answer", "try again when they are there"));
                }
            }
        }
        let second = attempt().await;
        match take_wanted(&second).first() {
            None => second,
            Some(wanted) => Err(denied(
                wanted,
                ", and it changed after the owner approved it",
                "look again; doing it again asks the owner again",
            )),
        }
    }

    /// Passes if the lease has `rule`, or if the owner has approved the case that `describe` gives.
    pub(super) fn require(&self, rule: Rule, describe: impl FnOnce() -> Wanted) -> Result<()> {
        let (sent, is_allowed) = (self.sent(), self.call()?.is_allowed(rule));
        let mut approvals = self.approvals.lock();
        // "Allow for this task" is also an answer about the very case that was shown.
        let was_just_asked = sent == approvals.sent_before && approvals.given.iter().any(|given| given.rule == rule);
        if is_allowed && !was_just_asked {
            return Ok(());
        }
        let wanted = describe();
        if approvals.given.iter().chain(&approvals.draft).any(|given| given.covers(&wanted.case)) {
            // Sending the message uses its approval up.
            approvals.draft = Some(wanted.case).filter(Case::is_draft);
            return Ok(());
        }
        let refusal =
            denied(&wanted, "", &format!("if the owner has granted it, ask for it with the lease (--allow {rule})"));
        approvals.wanted.push(wanted);
        Err(refusal)
    }

    /// Every rule is tried, so that the owner is asked for all of them before anything runs.
    pub(super) fn require_rules(&self, needs: &Needs) -> Result<()> {
        let (call, doing) = (self.call()?, shown(self.view(), &needs.doing));
        let describe = |rule: Rule| {
            let why = if needs.why.is_empty() { String::new() } else { format!(" ({})", one_line(&needs.why)) };
            let (text, facts) = (format!("{} wants to {doing}", shown_name(&call.agent)), needs.facts.iter());
            Wanted {
                case: Case {
                    purpose: call.purpose(),
                    rule,
                    package: String::new(),
                    subject: needs.doing.clone(),
                    facts: Vec::new(),
                    details: needs.facts.clone(),
                    is_typing: false,
                },
                question: Question { rule, text, facts: facts.map(|fact| self.shown_fact(fact)).collect() },
                refusal: format!("to {doing} needs the {rule} rule{why}"),
            }
        };
        let checks: Vec<_> = needs.rules.iter().map(|rule| self.require(*rule, || describe(*rule))).collect();
        checks.into_iter().collect()
    }

    /// The owner must know when they are not shown all that they allow.
    fn shown_fact(&self, fact: &str) -> String {
        let fact = self.view().secrets().masked(fact.to_owned());
        match fact.chars().count().saturating_sub(MAX_FACT_CHARS) {
            0 => fact,
            hidden => format!("({hidden} characters are not shown) {}", clipped(&fact, MAX_FACT_CHARS)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn case(is_typing: bool, recipient: &str, draft: &str) -> Case {
        let facts = vec![
            Fact { kind: FactKind::Recipient, text: recipient.into() },
            Fact { kind: FactKind::Draft, text: draft.into() },
        ];
        let subject = if is_typing { "" } else { "tap Send" }.into();
        Case {
            purpose: ("1".into(), 0),
            details: Vec::new(),
            rule: Rule::Send,
            package: "chat".into(),
            subject,
            facts,
            is_typing,
        }
    }

    #[test]
    fn an_approved_draft_covers_sending_only_that_text_to_that_person() {
        let approved = case(true, "Ada", "see you");
        assert!(approved.covers(&case(false, "Ada", "see you ")));
        assert!(!approved.covers(&case(false, "Sam", "see you")));
        assert!(!approved.covers(&case(false, "Ada", "see you never")));
        assert!(!approved.covers(&case(true, "Ada", "something else")));
        assert!(!approved.covers(&Case { purpose: ("2".into(), 0), ..case(false, "Ada", "see you") }));
        assert!(!approved.covers(&Case { purpose: ("1".into(), 1), ..case(false, "Ada", "see you") }));
        assert!(!approved.covers(&Case { rule: Rule::Pay, ..case(false, "Ada", "see you") }));
    }
}
