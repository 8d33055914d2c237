//! Asks the policy about an input, and holds an approval to just what the owner was shown.

use phoned_policy::{Act, Fact, FactKind, Rule, Sight};
use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::{Error, Reason, Result};

use super::{Permit, Turn};
use crate::control::{Request, shown_name};
use crate::observe::Snapshot;
use crate::screen::Screen;

const MAX_FACT_CHARS: usize = 2000;
/// The companion takes up to 32 lines. All facts are compared, shown or not.
const MAX_FACTS_SHOWN: usize = 20;

/// An input that is about to be made.
pub struct Deed<'a> {
    pub act: Act<'a>,
    /// Completes "NAME wants to ...", before the target's name.
    pub verb: String,
    /// What the field will hold, with secrets masked.
    pub draft: Option<String>,
}

impl<'a> Deed<'a> {
    pub fn new(act: Act<'a>, verb: impl Into<String>) -> Self {
        Self { act, verb: verb.into(), draft: None }
    }
}

/// A risky deed with all that the owner is told of it. Once approved, it is the approval.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    lease: String,
    rule: Rule,
    package: String,
    /// Empty for typing, since a field's name goes when it has text.
    subject: String,
    facts: Vec<Fact>,
    is_typing: bool,
}

impl Case {
    /// An approval to type a message also covers sending that message to that recipient.
    fn covers(&self, now: &Self) -> bool {
        let facts = |case: &Self, kind| {
            case.facts.iter().filter(|fact| fact.kind == kind).map(|fact| squeeze(&fact.text)).collect::<Vec<_>>()
        };
        let sends_it = self.is_draft()
            && !now.is_typing
            && (&now.lease, now.rule, &now.package) == (&self.lease, self.rule, &self.package)
            && facts(self, FactKind::Recipient) == facts(now, FactKind::Recipient)
            && facts(self, FactKind::Draft).iter().any(|draft| facts(now, FactKind::Draft).contains(draft));
        self == now || sends_it
    }

    pub(super) fn is_draft(&self) -> bool {
        self.is_typing && self.rule == Rule::Send
    }
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The state of approvals within one turn.
#[derive(Default)]
pub struct Approvals {
    pub given: Option<Case>,
    /// It has been used for something other than typing.
    pub is_spent: bool,
    pub needed: Option<(Case, Request)>,
}

impl Turn {
    /// Judges `deed` on the read that it was aimed with.
    pub fn permit(&self, on: &Snapshot, deed: &Deed) -> Result<Permit<'_>> {
        self.call.check()?;
        let screen = &on.screen;
        let sight = match on.unread {
            Some(_) => Sight::Unread,
            None if screen.origin.views_hidden || screen.tree().truncated => Sight::SensitiveViewsHidden,
            None => Sight::Full,
        };
        let verdict = self.observer.rulebook.current().judge(&screen.outline, deed.act, sight);
        // A field with no name of its own is called by what it holds, and this text goes into the journal.
        let is_contents = screen.items().any(|item| {
            !item.element.value.is_empty()
                && squeeze(&item.element.value).starts_with(squeeze(&verdict.subject).trim_end_matches('…'))
        });
        let doing = match deed.act {
            Act::Enter | Act::Tap(_) | Act::LongPress(_)
                if is_contents && screen.items().all(|item| item.element.label != verdict.subject) =>
            {
                format!("{} a field", deed.verb)
            }
            Act::Leave | Act::Key | Act::Link(_) | Act::Type { .. } => deed.verb.clone(),
            _ => format!("{} {}", deed.verb, clipped(&verdict.subject, 80)).trim_end().to_owned(),
        };
        if let Some(why) = verdict.forbidden {
            return Err(Error::new(
                Reason::Forbidden,
                format!("no agent may {}: {why}", one_line(&doing)),
                "leave that to the owner",
            ));
        }
        if let Some(rule) = verdict.rule.filter(|rule| !self.call.is_allowed(*rule)) {
            let mut facts = verdict.facts;
            if rule == Rule::Blind && !matches!(deed.act, Act::Link(_)) {
                facts.extend(stakes(screen));
            }
            // Calling falls under the same rule as sending, and sends no draft.
            if verdict.reason.contains("calls") {
                facts.retain(|fact| fact.kind != FactKind::Draft);
            }
            if let Some(draft) = &deed.draft {
                facts.retain(|fact| fact.kind != FactKind::Draft);
                facts.push(Fact { kind: FactKind::Draft, text: draft.clone() });
            }
            let is_typing = deed.draft.is_some();
            let subject = if is_typing { String::new() } else { doing.clone() };
            let case = Case {
                lease: self.call.id.clone(),
                rule,
                package: screen.package().to_owned(),
                subject,
                facts,
                is_typing,
            };

            let mut approvals = self.approvals.lock();
            if !approvals.given.as_ref().is_some_and(|given| given.covers(&case)) {
                let app = if screen.origin.app_label.is_empty() { screen.package() } else { &screen.origin.app_label };
                let place = if app.is_empty() || matches!(deed.act, Act::Link(_)) {
                    String::new()
                } else {
                    format!(" in {app}")
                };
                let question = format!("{} wants to {doing}{place}", shown_name(&self.call.agent));
                let request = Request { rule, question, facts: describe(&case, &verdict.reason) };
                approvals.needed = Some((case, request));
                let message = format!("to {} needs the {rule} rule ({})", quoted(&doing), one_line(&verdict.reason));
                let hint = format!("if the owner has granted it, ask for it with the lease (--allow {rule})");
                return Err(Error::new(Reason::PolicyDenied, message, hint).with("rule", rule));
            }
            approvals.is_spent |= !is_typing;
        }
        self.call.notice(|notices| &mut notices.doing, doing);
        Ok(Permit::new(self))
    }
}

/// What cannot be seen may be a Pay or a Send button, so its approval is for every sum and text on the screen.
fn stakes(screen: &Screen) -> impl Iterator<Item = Fact> {
    let sums = screen.items().flat_map(|item| Fact::amounts_in(&item.element.label));
    let drafts = screen.items().filter(|item| !item.element.value.is_empty());
    sums.chain(drafts.map(|field| Fact { kind: FactKind::Draft, text: field.element.value.clone() }))
}

fn describe(case: &Case, reason: &str) -> Vec<String> {
    let line = |fact: &Fact| {
        let name = match fact.kind {
            FactKind::Amount => "Amount",
            FactKind::Recipient => "To",
            FactKind::Draft => "Text",
            FactKind::Question => "The app asks",
            FactKind::Link => "Link",
        };
        format!("{name}: {}", clipped(&fact.text, MAX_FACT_CHARS))
    };
    let scope = if case.is_draft() {
        "Allowing it also allows sending this text".to_owned()
    } else {
        format!("Why it asks: {reason}")
    };
    case.facts.iter().take(MAX_FACTS_SHOWN).map(line).chain([scope]).collect()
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
        Case { lease: "1".into(), rule: Rule::Send, package: "chat".into(), subject, facts, is_typing }
    }

    #[test]
    fn an_approved_draft_covers_sending_only_that_text_to_that_person() {
        let approved = case(true, "Ada", "see you");
        assert!(approved.covers(&case(false, "Ada", "see you ")));
        assert!(!approved.covers(&case(false, "Sam", "see you")));
        assert!(!approved.covers(&case(false, "Ada", "see you never")));
        assert!(!approved.covers(&case(true, "Ada", "something else")));
        assert!(!approved.covers(&Case { lease: "2".into(), ..case(false, "Ada", "see you") }));
        assert!(!approved.covers(&Case { rule: Rule::Pay, ..case(false, "Ada", "see you") }));
    }
}
