//! The countdown card before a lease: when it is shown, when it is skipped, and what its buttons grant.

use std::collections::BTreeSet;
use std::time::Duration;

use phoned_policy::Rule;
use phoned_wire::owner;
use tokio::time::Instant;

use super::machine::Machine;
use super::prompts::{remaining_ms, shown_name};
use super::{Claim, Grantor, Place};

/// An agent that comes back within this of its last lease gets no new countdown.
pub const COMING_BACK: Duration = Duration::from_secs(60);
/// How long "Don't ask for an hour" lasts.
pub const NO_COUNTDOWN: Duration = Duration::from_secs(3600);

/// All that a card says. If any of it changes, the countdown starts again on a new card.
#[derive(Debug, PartialEq)]
pub struct Offer {
    claim: String,
    /// What "Go ahead" grants.
    pub grants: BTreeSet<Rule>,
    standing: BTreeSet<Rule>,
    /// Rules are granted for the purpose that the card showed. `None` if there are none.
    purpose_number: Option<u32>,
    /// There is no countdown. The card is made all the same, since the phone may be locked, and shown only then.
    is_skipped: bool,
}

#[derive(Debug)]
pub struct Card {
    pub id: u64,
    pub offer: Offer,
    /// The countdown runs only while the card is known to be on an unlocked screen.
    pub ends: Option<Instant>,
    pub needs_unlock: bool,
}

impl Machine {
    /// The owner has pressed "Go ahead" on card `id`.
    pub fn go_ahead(&mut self, now: Instant, id: u64, place: &Place) {
        let Some((card, position)) = self.take_card(id) else { return };
        let grants = card.offer.grants.into_iter().map(|rule| (rule, Grantor::GoAhead(place.clone())));
        self.queue[position].allowed.extend(grants);
        self.records.push(place.record(format!("said \"Go ahead\" {place}")));
        self.grant(now, position);
    }

    /// The owner has pressed "Don't ask for an hour" on card `id`. It grants no rule.
    pub fn dont_ask(&mut self, now: Instant, id: u64, place: &Place) {
        let Some((_, position)) = self.take_card(id) else { return };
        self.no_countdown_until = Some(now + NO_COUNTDOWN);
        self.records.push(place.record(format!("said \"Don't ask for an hour\" {place}")));
        self.grant(now, position);
    }

    /// With the place of its agent in the queue.
    fn take_card(&mut self, id: u64) -> Option<(Card, usize)> {
        let card = self.card.take_if(|shown| shown.id == id && !shown.needs_unlock)?;
        let position = self.queue.iter().position(|waiter| waiter.id == card.offer.claim)?;
        Some((card, position))
    }

    /// Puts up, keeps or takes down the card, and grants a lease whose time has come.
    pub(super) fn offer(&mut self, now: Instant) {
        self.revision += u64::from(self.no_countdown_until.take_if(|until| now >= *until).is_some());
        let is_free = self.holder.is_none() && self.paused_since.is_none();
        // The page that has been left for the owner would go with its display.
        let left = self.parting.as_ref().filter(|_| self.is_background);
        let may_begin = |next: &usize| is_free && left.is_none_or(|left| left.agent == self.queue[*next].agent);
        let Some(next) = self.next_in_line(now).filter(may_begin) else {
            self.revision += u64::from(self.card.take().is_some());
            return;
        };
        let (waiter, offer) = (&self.queue[next], self.offer_to(now, &self.queue[next]));
        let is_handover = self.handover_until.is_some_and(|until| now <= until) && offer.grants.is_empty();
        match &self.card {
            _ if self.countdown.is_none() || is_handover => {
                if waiter.calls > 0 {
                    self.grant(now, next);
                }
            }
            Some(card) if card.offer == offer => {
                if card.ends.is_some_and(|ends| now >= ends) {
                    self.grant(now, next);
                }
            }
            _ => {
                self.last_id += 1;
                self.card = Some(Card { id: self.last_id, offer, ends: None, needs_unlock: false });
                self.revision += 1;
            }
        }
    }

    fn offer_to(&self, now: Instant, waiter: &Claim) -> Offer {
        let (may_ask, standing) = (self.no_countdown_until.is_none(), waiter.standing.clone());
        let grants: BTreeSet<_> = waiter.wanted.difference(&waiter.rules()).copied().filter(|_| may_ask).collect();
        // With more rules than it had, it is not the lease that the owner was shown.
        let is_back = self.ended.iter().any(|ended| {
            ended.on_behalf_of == waiter.on_behalf_of
                && ended.may_return_until.is_some_and(|until| now < until)
                && standing.is_subset(&ended.standing)
        });
        Offer {
            claim: waiter.id.clone(),
            purpose_number: (!grants.is_empty() || !standing.is_empty()).then_some(waiter.purpose_number),
            is_skipped: !may_ask || is_back && grants.is_empty(),
            grants,
            standing,
        }
    }

    /// The owner has taken the phone for themselves, so whoever comes next counts down again.
    pub(super) fn ask_again(&mut self) {
        self.no_countdown_until = None;
        self.ended.iter_mut().for_each(|ended| ended.may_return_until = None);
    }

    /// The agent on the card keeps its turn between calls, so that two who poll cannot restart each other's countdown.
    fn next_in_line(&self, now: Instant) -> Option<usize> {
        let first_present = self.queue.iter().position(|waiter| waiter.is_present(now));
        let Some(card) = &self.card else { return first_present };
        let is_carded = |waiter: &Claim| waiter.id == card.offer.claim && (waiter.calls > 0 || waiter.will_return);
        let carded = self.queue.iter().position(is_carded);
        if card.needs_unlock { first_present.or(carded) } else { carded.or(first_present) }
    }

    /// The card that waits to hear whether the phone is locked, shown or not.
    pub fn card_id(&self) -> Option<u64> {
        self.card.as_ref().map(|card| card.id)
    }

    /// The phone has room for one card, and shows the most urgent: one whose countdown runs must not be covered, and
    /// one that waits for an unlock can wait.
    pub fn card_urgency(&self) -> Option<(bool, bool)> {
        self.card.as_ref().map(|card| (card.ends.is_some(), !card.needs_unlock))
    }

    /// Whether the owner is to see a card whose countdown has not begun.
    pub fn has_card_to_put_up(&self) -> bool {
        self.countdown != Some(Duration::ZERO) && self.shown_card().is_some_and(|(card, _)| card.ends.is_none())
    }

    /// The phone has card `id`, over a secure lock or not.
    pub fn card_shown(&mut self, now: Instant, id: u64, is_locked: bool) {
        let Some(card) = self.card.as_mut().filter(|card| card.id == id) else { return };
        let countdown = if card.offer.is_skipped { Some(Duration::ZERO) } else { self.countdown };
        let ends = card.ends.or(countdown.map(|countdown| now + countdown)).filter(|_| !is_locked);
        if (card.ends, card.needs_unlock) != (ends, is_locked) {
            (card.ends, card.needs_unlock) = (ends, is_locked);
            self.revision += 1;
        }
    }

    /// The companion has gone, and the card with it.
    pub fn overlay_lost(&mut self) {
        self.revision += u64::from(self.card.take().is_some());
    }

    /// The card that the owner sees, and whose it is.
    pub(super) fn shown_card(&self) -> Option<(&Card, &Claim)> {
        let card = self.card.as_ref().filter(|card| card.needs_unlock || !card.offer.is_skipped)?;
        Some((card, self.queue.iter().find(|waiter| waiter.id == card.offer.claim)?))
    }

    pub fn card_for_overlay(&self, now: Instant) -> Option<owner::Card> {
        let (card, waiter) = self.shown_card()?;
        let described = |rules: &BTreeSet<Rule>| rules.iter().map(|rule| waiter.token_limits.describe(*rule)).collect();
        Some(owner::Card {
            id: card.id,
            agent: shown_name(&waiter.agent),
            note: waiter.note.clone(),
            remaining_ms: remaining_ms(now, card.ends.unwrap_or(now + self.countdown?)),
            needs_unlock: card.needs_unlock,
            grants: described(&card.offer.grants),
            standing: described(&card.offer.standing),
            is_background: self.is_background,
        })
    }
}
