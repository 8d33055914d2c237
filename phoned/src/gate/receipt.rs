//! The receipt for an input that pays, sends, calls or deletes, and the sum that it takes from its token's day.

use std::cmp::Reverse;

use phoned_policy::{FactKind, Money, Rule};
use phoned_proto::Result;
use phoned_proto::text::{clipped, one_line};

use super::approval::Demand;
use super::{Gate, Run};
use crate::store::{Payment, Receipt, Record, Stake};

const MAX_RECIPIENT_CHARS: usize = 150;

/// What is to be recorded if an input is sent.
#[derive(Clone, Debug)]
pub struct Due {
    receipt: Receipt,
    /// The owner allowed this very act, so no limit applies to it.
    is_approved: bool,
}

/// What has been recorded of an input that is on its way.
pub struct Begun {
    record: Record,
    payment: Option<Payment>,
}

impl Demand {
    /// The greatest of the amounts, as the screen has it. `None` unless all can be read and are in one currency.
    fn amount(&self) -> Option<(String, Money)> {
        let read = self.case.all_facts(FactKind::Amount).map(|text| Money::at_most(&text).map(|sum| (text, sum)));
        let sums = read.collect::<Option<Vec<_>>>()?;
        sums.iter().find(|(_, most)| sums.iter().all(|(_, sum)| sum.is_within(most))).cloned()
    }

    pub(super) fn stake(&self) -> Stake {
        let has = |kind| self.case.all_facts(kind).next().is_some();
        Stake {
            amount: self.amount().map(|(_, sum)| sum),
            shows_sum: has(FactKind::Amount) || has(FactKind::Price),
            has_draft: has(FactKind::Draft),
            recipients: self.case.all_facts(FactKind::Recipient).collect(),
            apps: self.apps.clone(),
        }
    }
}

impl Run {
    /// `allowed_by` says who allowed each rule. `None` for an act that needs no receipt, such as writing a draft.
    pub(super) fn due(&self, demand: &Demand, is_approved: bool, allowed_by: impl Fn(Rule) -> String) -> Option<Due> {
        let (case, stake) = (&demand.case, demand.stake());
        let pays = |rule: Rule| rule == Rule::Pay || stake.may_pay(rule) && stake.amount.is_some() && !case.is_typing;
        let commits = |rule: &Rule| match rule {
            // Typing a draft sends nothing, but its caller may know that typing into this field does.
            Rule::Send => !case.is_typing || case.declared.is_some() && case.facts.is_empty(),
            Rule::Sms | Rule::Call | Rule::Delete => true,
            Rule::Blind if demand.are_views_hidden => !case.is_typing,
            Rule::Blind | Rule::Unsure => !case.is_typing && (stake.shows_sum || stake.has_draft),
            _ => pays(*rule),
        };
        let mut rules: Vec<_> = case.rules.iter().copied().filter(commits).collect();
        rules.sort_by_key(|rule| Reverse(rule.gravity()));
        let allowed_by = allowed_by(rules.first().copied().or(demand.deletes_by_shell.then_some(Rule::Shell))?);
        rules.extend(demand.deletes_by_shell.then_some(Rule::Delete));
        let amount = demand.amount().filter(|_| rules.iter().copied().any(pays)).map(|(text, _)| text);
        // A button in a list is taken to be for its row's first text, which may as well be a message as a name.
        let is_a_name = |named: &&String| {
            rules.iter().any(|rule| stake.may_reach_someone(*rule) && (*rule != Rule::Send || stake.has_draft))
                || self.view().token.limits.allows_recipient(named)
                || is_an_address(named)
        };
        let recipients = Vec::from_iter(stake.recipients.iter().filter(is_a_name).map(String::as_str));
        let recipient = one_line(&clipped(&self.view().secrets().masked(recipients.join(", ")), MAX_RECIPIENT_CHARS));
        let (amount, app) = (amount.unwrap_or_default(), case.package.clone());
        Some(Due { receipt: Receipt { rules, amount, recipient, app, allowed_by }, is_approved })
    }

    /// Just before the input leaves. If this fails, it must not.
    pub(super) fn begin_receipt(&self, Due { receipt, is_approved }: &Due) -> Result<Begun> {
        let token = &self.view().token;
        // The two local tokens have no limits, and no place in the list of tokens.
        let payment = (!receipt.amount.is_empty() && !token.is_local()).then(|| {
            self.gate.spending.charge(token.identity(), &receipt.amount, Some(&token.limits).filter(|_| !is_approved))
        });
        let payment = payment.transpose()?;
        Ok(Begun { record: self.gate.control.journal.begin_receipt(self.agent()?, receipt.clone()), payment })
    }
}

/// A phone number, or an address for mail or a handle.
fn is_an_address(text: &str) -> bool {
    let is_number = text.starts_with('+') && text.chars().all(|c| c.is_ascii_digit() || " +-().".contains(c));
    is_number || text.contains('@') && !text.contains(char::is_whitespace)
}

impl Begun {
    /// `was_sent` is `None` if the phone did not say, and the sum then stays spent.
    pub(super) fn settle(self, gate: &Gate, was_sent: Option<bool>) {
        self.payment.iter().filter(|_| was_sent == Some(false)).for_each(|payment| gate.spending.refund(payment));
        gate.control.journal.settle_receipt(self.record, was_sent);
    }
}
