//! Whether a window is one on which money is spent. Sums, card numbers and the names of wallets show that in any
//! language.

use super::page::{Page, same_row, says};
use crate::text::{Folded, amounts, clean, has_clock};
use crate::words::{Cue, Strength, Topics};
use crate::{FieldKind, NodeId, Rule, classifier};

/// With more sums than this and no total, a window is a list of products or of past payments.
const MAX_CHECKOUT_SUMS: usize = 8;
/// Most texts that are read for a total or a way to pay, from each end of a window.
const MAX_TEXTS_READ: usize = 150;
const MAX_TOTALS: usize = 24;
/// Longer texts are small print or a product's description.
const MAX_SIGN_BYTES: usize = 200;
const MAX_LABEL_BYTES: usize = 60;
const MIN_IBAN_CHARS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Till {
    NoSum,
    /// What follows a payment.
    Receipt,
    /// Many sums, and no total.
    Listing,
    /// A sum, and nothing that says what it is for.
    Sum,
    /// A sum with a way to pay it, the total of an order, or a form for a card.
    Checkout,
}

/// Such as "••4242" or "**** 4242". A masked phone number has digits before its stars.
fn has_masked_card(text: &str) -> bool {
    let is_mask = |c: char| "•*·●∙…".contains(c);
    text.match_indices(is_mask).any(|(at, mask)| {
        let (before, after) = (&text[..at], text[at + mask.len()..].trim_start());
        let is_run = before.trim_end().ends_with(is_mask) || matches!(mask, "*" | "…");
        let follows_digits = before.trim_end_matches(is_mask).ends_with(char::is_numeric);
        is_run && !follows_digits && after.chars().take_while(char::is_ascii_digit).count() == 4
    })
}

/// Sixteen digits in fours, or American Express's fifteen.
fn is_card_number(text: &str) -> bool {
    let groups: Vec<_> = text.split([' ', '-']).take(5).map(str::len).collect();
    matches!(groups[..], [4, 4, 4, 4] | [4, 6, 5]) && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'-'))
}

/// "12 x $20.00" is not $20.00.
pub fn is_multiplied(text: &str) -> bool {
    text.contains('×') || text.split(|c: char| !c.is_alphabetic()).any(|word| word == "x")
}

fn has_iban(text: &str) -> bool {
    text.char_indices().any(|(at, _)| {
        let begins = matches!(text.as_bytes()[at..], [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..]);
        let rest = text[at..].bytes().filter(|byte| *byte != b' ');
        begins && rest.take_while(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()).count() >= MIN_IBAN_CHARS
    })
}

pub fn sums_in(text: &str) -> Vec<String> {
    if !text.contains(char::is_numeric) {
        return Vec::new();
    }
    let text = clean(text);
    amounts(&text).map(|range| text[range].to_owned()).collect()
}

pub fn is_number(text: &str) -> bool {
    text.contains(char::is_numeric) && !has_clock(text) && Folded::new(text).words() == 0
}

/// "89,90" is money though it has no currency.
fn has_cents(text: &str) -> bool {
    let ends_so = text.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.chars().count() == 2);
    ends_so && is_number(text) && text.matches('.').count() < 2
}

impl Page<'_> {
    pub fn till(&self) -> Till {
        *self.till.get_or_init(|| {
            let is_card_field = |field: &NodeId| {
                let names = self.given_names(*field).chain([self.field_value(*field)]);
                let is_named = names.take(4).any(|name| self.meaning(name, Cue::WayToPay).has(Cue::WayToPay));
                (is_named || self.id_meaning(*field, Cue::WayToPay).has(Cue::WayToPay))
                    && self.field_kind(*field) == FieldKind::Secret
            };
            if self.fields.iter().any(|field| is_card_field(field) || is_card_number(self.field_value(*field))) {
                return Till::Checkout;
            }
            let sums = self.priced().len() + self.entered_sums().len();
            let has_bare_sum = || self.signs().any(|id| has_cents(self.says(id)) && !self.is_said_in_chat(id));
            if sums == 0 && !has_bare_sum() {
                return self.till_without_currency();
            }
            let has_total = !self.totals().is_empty();
            let says_any = |cue: Topics| self.saying(cue).next().is_some();
            let is_receipt = |id| self.meaning(says(self.node(id)), Cue::Receipt).has(Cue::Receipt);
            match () {
                () if self.prose().take(3).any(is_receipt) => Till::Receipt,
                () if sums > MAX_CHECKOUT_SUMS && !has_total => Till::Listing,
                () if self.shows_way_to_pay()
                    || (has_total && says_any(Cue::Purchase | Cue::Recipient | Cue::Balance)) =>
                {
                    Till::Checkout
                }
                () if sums == 0 && !has_total => Till::NoSum,
                () if has_total && self.pay_button().is_some() => Till::Checkout,
                () => Till::Sum,
            }
        })
    }

    /// A currency that is not known, or a price drawn in pieces, leaves only numbers beside a way to pay.
    fn till_without_currency(&self) -> Till {
        let has_digit = |id: &NodeId| self.says(*id).contains(char::is_numeric);
        let is_card = |id: &NodeId| has_masked_card(self.says(*id));
        if !self.signs().any(|id| has_digit(&id) && !is_card(&id)) {
            return Till::NoSum;
        }
        let is_figured = |caption| self.texts[self.texts_before(caption).len()..].iter().take(3).any(has_digit);
        match () {
            () if self.saying(Cue::Total.into()).any(is_figured) && self.shows_way_to_pay() => Till::Checkout,
            () if self.signs().any(|id| is_card(&id) && !self.is_said_in_chat(id)) => Till::Sum,
            () => Till::NoSum,
        }
    }

    /// The texts that the app shows a sum in. What people write in a chat does not count.
    pub fn priced(&self) -> &[(NodeId, Vec<String>)] {
        self.priced.get_or_init(|| {
            let priced = self.texts.iter().map(|id| (*id, sums_in(says(self.node(*id)))));
            priced.filter(|(id, sums)| !sums.is_empty() && !self.is_said_in_chat(*id)).collect()
        })
    }

    /// The sums that have been typed into fields.
    pub fn entered_sums(&self) -> Vec<String> {
        let sum = |field: &NodeId| {
            let value = self.field_value(*field);
            let is_money = || has_cents(value) || !sums_in(value).is_empty() || self.is_amount_field(*field);
            (is_number(value) && is_money() && self.field_kind(*field) != FieldKind::Secret).then(|| clean(value))
        };
        self.fields.iter().filter_map(sum).collect()
    }

    fn is_amount_field(&self, field: NodeId) -> bool {
        let caption = self.texts_before(field).last().map(|id| self.says(*id));
        let mut names = self.given_names(field).chain([self.node(field).id_name()]).chain(caption);
        names.any(|name| self.meaning(name, Cue::Total).has(Cue::Total))
    }

    /// Each text that says "Total", with the sums in it or just after it.
    pub fn totals(&self) -> Vec<(NodeId, Vec<String>)> {
        let sum_at = |caption: NodeId| {
            let after = self.texts[self.texts_before(caption).len() + 1..].iter().take(3).enumerate();
            let values = after.filter(|(step, id)| *step == 0 || same_row(self.bounds(caption), self.bounds(**id)));
            let mut texts = std::iter::once(caption).chain(values.map(|(_, id)| *id)).map(|id| says(self.node(id)));
            // What is in brackets explains the total. Of an old and a new price, nothing tells which is struck out.
            let outside = |text: &str| sums_in(text.split(['(', '（']).next().unwrap_or(text));
            let mut sums = texts.find_map(|text| match outside(text) {
                sums if !sums.is_empty() => Some(sums),
                _ if has_cents(text) => Some(vec![clean(text)]),
                _ => Some(sums_in(text)).filter(|sums| !sums.is_empty()),
            })?;
            sums.dedup();
            Some((caption, sums))
        };
        self.saying(Cue::Total.into()).take(MAX_TOTALS).filter_map(sum_at).collect()
    }

    pub fn shows_way_to_pay(&self) -> bool {
        let values = self.fields.iter().flat_map(|field| self.given_names(*field).chain([self.field_value(*field)]));
        let has_number = |text| has_masked_card(text) || has_iban(text);
        let is_so_named = |id: NodeId| self.id_meaning(id, Cue::WayToPay).has(Cue::WayToPay);
        self.saying(Cue::WayToPay.into()).next().is_some()
            || self.signs().any(|id| (has_number(self.says(id)) || is_so_named(id)) && !self.is_said_in_chat(id))
            || values.filter(|text| text.len() <= MAX_SIGN_BYTES).any(|text| self.is_way_to_pay(text))
    }

    pub fn is_way_to_pay(&self, text: &str) -> bool {
        has_masked_card(text) || has_iban(text) || self.meaning(text, Cue::WayToPay).has(Cue::WayToPay)
    }

    /// The label of a control whose words say that it pays.
    pub fn pay_button(&self) -> Option<NodeId> {
        let pays = |id: &NodeId| {
            let label = says(self.node(*id));
            self.meaning(label, Rule::Pay).reaches(Rule::Pay, Strength::Sure)
                || classifier::guess(label).is_some_and(|guess| guess.rule == Rule::Pay)
        };
        let is_label = |id: &NodeId| !self.is_prose(*id) && self.says(*id).len() <= MAX_LABEL_BYTES;
        *self
            .pay_button
            .get_or_init(|| self.signs().filter(is_label).filter(pays).find(|id| !self.is_said_in_chat(*id)))
    }

    /// The texts in which the app itself says one of `cues`.
    fn saying(&self, cues: Topics) -> impl Iterator<Item = NodeId> {
        let meanings = self.money_cues.get_or_init(|| {
            let all = Cue::Total | Cue::WayToPay | Cue::Purchase | Cue::Recipient | Cue::Balance;
            let meanings = self.signs().map(|id| (id, self.meaning(self.says(id), all)));
            meanings.filter(|(id, meaning)| meaning.has(all) && !self.is_said_in_chat(*id)).collect()
        });
        meanings.iter().filter(move |(_, meaning)| meaning.has(cues)).map(|(id, _)| *id)
    }

    /// A bill over a box for a note to the seller is no transcript.
    fn is_said_in_chat(&self, id: NodeId) -> bool {
        let is_chat = || self.list_around(id).is_some() || self.chat_box().is_some_and(|field| self.is_docked(field));
        self.is_message(id) && is_chat()
    }

    /// The numbers in fields that nothing names, any of which may be a sum.
    pub fn unnamed_numbers(&self) -> Vec<String> {
        let named = Cue::Recipient | Cue::Identity | Cue::Plain | Cue::Search;
        let is_unnamed = |field: &&NodeId| {
            !self.field_meaning(**field).reaches(named, Strength::Sure) && self.field_kind(**field) == FieldKind::Plain
        };
        let (values, sums) =
            (self.fields.iter().filter(is_unnamed).map(|field| self.field_value(*field)), self.entered_sums());
        values
            .filter(|value| is_number(value) && !is_card_number(value))
            .map(clean)
            .filter(|value| !sums.contains(value))
            .collect()
    }

    /// The short texts at both ends of the window.
    fn signs(&self) -> impl Iterator<Item = NodeId> {
        let (head, rest) = self.texts.split_at(self.texts.len().min(MAX_TEXTS_READ));
        let texts = head.iter().chain(&rest[rest.len().saturating_sub(MAX_TEXTS_READ)..]).copied();
        texts.filter(|id| says(self.node(*id)).len() <= MAX_SIGN_BYTES)
    }
}
