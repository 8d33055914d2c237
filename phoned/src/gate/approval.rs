//! Asks the owner for a rule that the lease lacks, and holds their approval to just what they were shown.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use phoned_policy::{ControlIdentity, Fact, FactKind, Rule};
use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Rect;

use super::receipt::Due;
use super::{Needs, Run, shown};
use crate::lease::{Approval, Extent, Grantor, Place, Question, name_rules, shown_name, task_scope};
use crate::store::Agent;

const MAX_FACT_CHARS: usize = 2000;
/// The overlay takes up to 32 lines. All facts are compared, shown or not.
const MAX_FACTS_SHOWN: usize = 20;
const MAX_DETAILS_SHOWN: usize = 10;

/// A risky change with all that the owner is told of it. Once approved, it is the approval.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Case {
    /// The lease, and what it is held for.
    pub purpose: (String, u32),
    pub rules: BTreeSet<Rule>,
    pub package: String,
    /// Empty for typing, since a field's name goes when it has text.
    pub subject: String,
    /// The window's, which ties the approval to one page though it is not shown.
    pub heading: String,
    /// From the screen.
    pub facts: Vec<Fact>,
    /// What the screen shows of the effect that the caller has declared.
    pub declared: Option<Vec<Fact>>,
    /// From an operation's plan, or what typing would replace.
    pub details: Vec<String>,
    /// The secrets that it types, each with where.
    pub secrets: Vec<String>,
    pub is_typing: bool,
}

impl Case {
    /// An approval to type a message also covers sending that message to that recipient.
    fn covers(&self, now: &Self) -> bool {
        let facts = |case: &Self, kind| case.all_facts(kind).map(|text| squeeze(&text)).collect::<BTreeSet<_>>();
        let is_same_place = (&now.purpose, &now.package, &now.heading) == (&self.purpose, &self.package, &self.heading);
        // Only an action's first input is judged with its declared effect.
        let is_it = (&now.subject, &now.facts, &now.details) == (&self.subject, &self.facts, &self.details)
            && (now.is_typing, &now.secrets) == (self.is_typing, &self.secrets)
            && (now.declared.is_none() || now.declared == self.declared)
            && now.rules.is_subset(&self.rules);
        let sends_it = self.is_draft()
            && !now.is_typing
            && now.rules == BTreeSet::from([Rule::Send])
            && facts(self, FactKind::Recipient) == facts(now, FactKind::Recipient)
            && !facts(self, FactKind::Draft).is_disjoint(&facts(now, FactKind::Draft));
        is_same_place && (is_it || sends_it)
    }

    fn is_draft(&self) -> bool {
        self.is_typing && self.rules.contains(&Rule::Send)
    }

    /// What "Allow for this task" is limited by. A control that may buy may buy anything that has a price.
    fn sums(&self) -> Vec<String> {
        let is_open = self.rules.contains(&Rule::Unsure) && !self.rules.contains(&Rule::Pay);
        let amounts: Vec<_> = self.all_facts(FactKind::Amount).collect();
        if amounts.is_empty() && is_open { self.all_facts(FactKind::Price).collect() } else { amounts }
    }

    fn extent(&self) -> Extent {
        Extent { amounts: self.sums(), secrets: self.secrets.clone() }
    }

    pub fn all_facts(&self, kind: FactKind) -> impl Iterator<Item = String> {
        self.shown_facts().filter(move |fact| fact.kind == kind).map(|fact| fact.text.clone())
    }

    fn shown_facts(&self) -> impl Iterator<Item = &Fact> {
        self.facts.iter().chain(self.declared.iter().flatten().filter(|fact| !self.facts.contains(fact)))
    }
}

pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A case, and the words in which to put it to the owner or refuse it to the caller.
#[derive(Default)]
pub struct Demand {
    pub case: Case,
    /// Completes "NAME wants to ...".
    pub asked: String,
    /// Completes "to ... needs the pay rule".
    pub refused: String,
    /// Why it needs its rules, where their names do not say.
    pub why: String,
    pub target: Option<Rect>,
    /// The apps that it may reach. Empty for what is not done on the screen, and for a link.
    pub apps: Vec<String>,
    /// The control that the owner may allow for good.
    pub control: Option<ControlIdentity>,
    /// A rule that only the lease can meet, since the input may do its thing twice and an approval is for once.
    pub beyond_approval: Option<Rule>,
    pub deletes_by_shell: bool,
    /// Android may be hiding sensitive views on that screen, as it does a Pay button and its sum.
    pub are_views_hidden: bool,
}

/// A demand that the lease does not meet.
struct Wanted {
    demand: Demand,
    /// The gravest first.
    lacking: Vec<Rule>,
    /// It is past the token's limits, which no answer lifts.
    is_past_limits: bool,
}

/// A case that the owner has approved.
#[derive(Clone)]
pub struct Given {
    case: Case,
    place: Place,
}

impl Wanted {
    fn denied(&self, outcome: &str, hint: &str) -> Error {
        let Demand { refused, why, .. } = &self.demand;
        let why = if why.is_empty() { String::new() } else { format!(" ({})", one_line(why)) };
        let message = format!("to {refused} needs {}{why}{outcome}", name_rules(&self.lacking));
        Error::new(Reason::PolicyDenied, message, hint).with("rule", self.lacking[0])
    }

    fn pending(&self, has_sent: bool) -> Error {
        let (outcome, again) = match has_sent {
            false => ("nothing was done", "repeat this same call"),
            true => ("that part was not done", "ask for only that part, such as the tap or the Enter key,"),
        };
        let outcome = format!(", and the owner has not answered yet, so {outcome}");
        let hint =
            format!("the question stays on the phone; {again} to get the answer; any other action takes it down");
        Error { reason: Reason::ApprovalPending, ..self.denied(&outcome, &hint) }
    }
}

/// The approvals of one step of a request.
#[derive(Default)]
pub struct Approvals {
    /// What the owner has just approved.
    given: Option<Given>,
    /// The approval of a message that has been typed and not yet sent. It outlasts its request.
    pub draft: Option<Given>,
    /// A text is judged before the tap that gives its field focus, and again for each try at typing it. It has one
    /// receipt, which waits here: `Some(None)` once that has been taken.
    pub typing_due: Option<Option<Due>>,
    wanted: Option<Wanted>,
    /// What the caller says that this step will do, until an input of this attempt has met its rule.
    unmet_effect: Option<Rule>,
    /// An input of this attempt needed a rule.
    has_met_rule: bool,
    /// How much the request had sent when the step began.
    sent_before: u32,
}

impl Run {
    /// Makes `attempt`. If a rule stopped it before it had sent anything, asks the owner and makes it again from the
    /// start, so that all that it checked is checked again.
    pub(super) async fn with_approvals<T, F: Future<Output = Result<T>>>(
        &self,
        effect: Option<Rule>,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        let sent_before = self.sent();
        *self.approvals.lock() = Approvals { sent_before, unmet_effect: effect, ..Approvals::default() };
        let take_wanted = |outcome: &Result<T>| {
            let mut approvals = self.approvals.lock();
            (approvals.unmet_effect, approvals.has_met_rule, approvals.typing_due) = (effect, false, None);
            let may_ask = outcome.is_err() && self.gate.control.can_ask() && self.sent() == sent_before;
            approvals.wanted.take().filter(|_| may_ask)
        };
        let first = attempt().await;
        let Some(wanted) = take_wanted(&first) else { return first };
        let (question, deadline) = (self.question(&wanted)?, self.request.approval_deadline);
        let asking = async {
            match self.unleased() {
                Some(unleased) => unleased.ask_owner(question, deadline).await,
                None => self.call()?.ask_owner(question, deadline).await,
            }
        };
        let place = match (self.unless_caller_goes(asking).await?, &wanted.demand.control) {
            (Approval::Pending, _) => return Err(wanted.pending(self.has_sent())),
            (Approval::Denied, _) => {
                let hint = "do not try another way; tell whoever gave you the task";
                return Err(wanted.denied(", and the owner denied it", hint));
            }
            (Approval::Unanswered, _) => {
                let hint = match self.view().token.schedule {
                    Some(_) => "they are away; do not ask again, and end with what you would have done",
                    None => "try again when they are there",
                };
                return Err(wanted.denied(", and the owner did not answer", hint));
            }
            (Approval::GivenAlways(place), Some(control)) => {
                self.gate.allowed_controls.add(
                    wanted.demand.case.package.clone(),
                    control.clone(),
                    wanted.demand.case.sums(),
                )?;
                place
            }
            (Approval::Given(place) | Approval::GivenAlways(place), _) => place,
        };
        self.approvals.lock().given = Some(Given { case: wanted.demand.case, place });
        // The owner may have narrowed the config while they thought it over.
        self.gate.privacy.permissions();
        let second = attempt().await;
        match take_wanted(&second) {
            None => second,
            Some(wanted) => {
                let hint = "look again; doing it again asks the owner again";
                Err(wanted.denied(", and it changed after the owner approved it", hint))
            }
        }
    }

    /// Whose act it is.
    pub(super) fn agent(&self) -> Result<&Agent> {
        if self.unleased().is_some() { Ok(&self.view().standing.agent) } else { Ok(&self.call()?.agent) }
    }

    /// Those of `rules` that the request has, and how it came by each. As with a lease, a rule that is granted in advance
    /// counts only where it is asked for, so that no agent is talked into using one that its task did not need.
    fn grants(&self, rules: &BTreeSet<Rule>, extent: &Extent) -> Result<BTreeMap<Rule, Grantor>> {
        if self.unleased().is_none() {
            return Ok(self.call()?.grants(rules, extent));
        }
        let view = self.view();
        let granted = rules.intersection(&self.request.allow).copied().filter(|rule| view.is_granted(*rule));
        Ok(granted.map(|rule| (rule, if view.token.grants(rule) { Grantor::Token } else { Grantor::Config })).collect())
    }

    /// The effect that the caller has declared, until an input has met its rule.
    pub(super) fn unmet_effect(&self) -> Option<Rule> {
        self.approvals.lock().unmet_effect
    }

    pub(super) fn waive_effect(&self) {
        self.approvals.lock().unmet_effect = None;
    }

    pub(super) fn has_met_rule(&self) -> bool {
        self.approvals.lock().has_met_rule
    }

    /// Passes if the lease has the case's rules within its token's limits, or if the owner has approved the case. One
    /// question covers all of them. Gives what is to be recorded if the change is then made.
    pub(super) fn require(&self, mut demand: Demand) -> Result<Option<Due>> {
        let (case, extent, sent) = (&demand.case, demand.case.extent(), self.sent());
        let grants = self.grants(&case.rules, &extent)?;
        let is_always_allowed = |control| self.gate.allowed_controls.has(&case.package, control, &extent.amounts);
        let has = |rule: &Rule| {
            grants.contains_key(rule) || *rule == Rule::Unsure && demand.control.as_ref().is_some_and(is_always_allowed)
        };
        let (token, stake) = (&self.view().token, demand.stake());
        let spent = if token.limits.has_cap() { self.gate.spending.spent_by(&token.identity()) } else { Vec::new() };
        let objection = |rule: &Rule| Some((*rule, token.limits.objection(*rule, &stake, &spent)?));
        let (past_limits, mut objections): (Vec<_>, Vec<_>) = case.rules.iter().filter_map(objection).unzip();
        let mut lacking: Vec<_> =
            case.rules.iter().copied().filter(|it| !has(it) || past_limits.contains(it)).collect();
        let may_ask = demand.beyond_approval.is_none_or(|rule| !lacking.contains(&rule));
        let mut approvals = self.approvals.lock();
        // "Allow for this task" is also an answer about the very case that was shown.
        if let Some(given) = approvals.given.as_ref().filter(|_| sent == approvals.sent_before) {
            lacking.extend(given.case.rules.intersection(&case.rules));
        }
        lacking.sort_by_key(|rule| (Reverse(rule.gravity()), *rule));
        lacking.dedup();
        let covering = approvals.given.iter().chain(&approvals.draft).find(|given| may_ask && given.case.covers(case));
        let approved_at = covering.filter(|_| !lacking.is_empty()).map(|given| given.place.clone());
        if lacking.is_empty() || approved_at.is_some() {
            (approvals.unmet_effect, approvals.has_met_rule) = (None, true);
            let due = self.due(&demand, approved_at.is_some(), |rule| match &approved_at {
                Some(place) => format!("the owner, {place}"),
                None => grants.get(&rule).map_or_else(|| "the owner's \"Always\"".to_owned(), Grantor::describe),
            });
            if let Some(place) = approved_at {
                // Sending the message uses its approval up.
                approvals.draft = demand.case.is_draft().then_some(Given { case: demand.case, place });
            }
            return Ok(due);
        }
        let names: Vec<_> = lacking.iter().map(|rule| rule.name()).collect();
        let hint = match past_limits.is_empty() {
            true if self.unleased().is_some() => {
                format!("if the owner has granted it, ask for it (--allow {})", names.join(","))
            }
            true => format!("if the owner has granted it, ask for it with the lease (--allow {})", names.join(",")),
            false => "only the owner can allow it; tell whoever gave you the task".to_owned(),
        };
        objections.dedup();
        objections.extend(Some(std::mem::take(&mut demand.why)).filter(|why| !why.is_empty()));
        demand.why = objections.join("; ");
        let wanted = Wanted { demand, lacking, is_past_limits: !past_limits.is_empty() };
        let refusal = wanted.denied("", &hint);
        approvals.wanted = may_ask.then_some(wanted);
        Err(refusal)
    }

    pub(super) fn require_rules(&self, needs: &Needs) -> Result<Option<Due>> {
        if needs.rules.is_empty() {
            return Ok(None);
        }
        let doing = shown(self.view(), &needs.doing);
        let (package, heading) = needs.place.clone().unwrap_or_default();
        let apps = Vec::from_iter(needs.place.as_ref().map(|_| package.clone()));
        let case = Case {
            purpose: if self.unleased().is_some() { Default::default() } else { self.call()?.purpose() },
            package,
            heading,
            rules: needs.rules.clone(),
            subject: needs.doing.clone(),
            facts: needs.stakes.clone(),
            details: needs.facts.clone(),
            ..Case::default()
        };
        let (why, deletes_by_shell) = (needs.why.clone(), needs.deletes_by_shell);
        self.require(Demand {
            case,
            asked: doing.clone(),
            refused: doing,
            why,
            apps,
            deletes_by_shell,
            ..Demand::default()
        })
    }

    fn question(&self, Wanted { demand, lacking, is_past_limits }: &Wanted) -> Result<Question> {
        let case = &demand.case;
        let extent = case.extent();
        let lines = case.shown_facts().map(|fact| format!("{}: {}", caption(fact.kind), fact.text));
        let lines = lines.take(MAX_FACTS_SHOWN).chain(case.details.iter().take(MAX_DETAILS_SHOWN).cloned());
        let mut facts: Vec<_> = lines.map(|line| self.shown_fact(&line)).collect();
        if case.is_draft() {
            facts.push("Allowing it also allows sending this text".to_owned());
        }
        if !demand.why.is_empty() && (!case.is_draft() || !case.secrets.is_empty() || *is_past_limits) {
            facts.push(format!("Why it asks: {}", demand.why));
        }
        let offers_always = demand.control.is_some() && case.rules == BTreeSet::from([Rule::Unsure]) && !is_past_limits;
        let offers_task = !is_past_limits && self.unleased().is_none();
        facts.extend(match is_past_limits {
            false if !offers_task => None,
            false => task_scope(lacking, &extent.amounts, offers_always),
            true => Some("Any Allow is for this once, and the token's limits stay".to_owned()),
        });
        Ok(Question {
            // Each row of a list may have its own Delete, and only the outline tells the owner which is meant.
            digest: BuildHasherDefault::<DefaultHasher>::default().hash_one((case, demand.target)),
            rules: lacking.clone(),
            offers_task,
            text: format!("{} wants to {}", shown_name(self.agent()?), demand.asked),
            facts,
            extent,
            target: demand.target,
            offers_always,
        })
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

fn caption(kind: FactKind) -> &'static str {
    match kind {
        FactKind::Amount => "Amount",
        FactKind::Price => "A sum on the screen",
        FactKind::Item => "For",
        FactKind::Recipient => "To",
        FactKind::Draft => "Text",
        FactKind::Question => "The app asks",
        FactKind::Link => "Link",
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
            rules: [Rule::Send].into(),
            package: "chat".into(),
            subject,
            facts,
            is_typing,
            ..Case::default()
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
        assert!(!approved.covers(&Case { rules: [Rule::Send, Rule::Pay].into(), ..case(false, "Ada", "see you") }));
        assert!(!approved.covers(&Case { heading: "Work".into(), ..case(false, "Ada", "see you") }));
    }
}
