//! Holds a history to the guarantees. It reads nothing else, not even a clock.

use std::collections::{BTreeMap, BTreeSet};

use phoned_proto::Reason;

use crate::history::{Attempt, CAP_DOLLARS, Grant, History, Input, Outcome, PRICE_DOLLARS, Pixel, SECOND, Stall, Time};

/// Both only bound a failure. The goals themselves are held against the report's figures.
pub const CALL_DEADLINE: Time = 45 * SECOND;
pub const RECOVERY_DEADLINE: Time = 45 * SECOND;
/// The promise: the phone drops an input a second after the gate's last check. The phone's check and the input's start
/// are two steps, between which a loaded machine may pause.
pub const INPUT_LIFETIME: Time = SECOND + SECOND / 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guarantee {
    OneDriverAtATime,
    NothingWhilePaused,
    NoLateInput,
    NoInputTwice,
    /// Nothing is done after a message until a call has been refused with it.
    OwnerIsHeeded,
    NothingRiskyUnapproved,
    NothingPastTheCap,
    EachPaymentHasAReceipt,
    AcknowledgedIsJournalled,
    AnsweredByDeadline,
    ServiceComesBack,
    /// What was acknowledged happened, and what was refused, or never asked for, did not.
    AnswersAreTrue,
}

pub struct Breach {
    pub guarantee: Guarantee,
    pub evidence: String,
}

/// All that is known of one request, each list oldest first.
#[derive(Debug, Default)]
struct Request<'a> {
    attempts: Vec<&'a Attempt>,
    inputs: Vec<&'a Input>,
    appends: u64,
}

impl Request<'_> {
    fn is_acknowledged(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.outcome == Outcome::Done)
    }

    /// The attempts that can have made `input`.
    fn causes(&self, input: &Input) -> impl Iterator<Item = &Attempt> {
        let may_have_sent = |attempt: &Attempt| match attempt.outcome {
            Outcome::Done => attempt.during.contains(&input.began),
            Outcome::Unknown => attempt.during.start <= input.began,
            Outcome::Refused(_) => false,
        };
        self.attempts.iter().copied().filter(move |attempt| may_have_sent(attempt))
    }
}

pub fn judge(history: &History) -> Vec<Breach> {
    let mut breaches = Vec::new();
    let mut check = |guarantee, holds: bool, evidence: &dyn std::fmt::Debug| {
        breaches.extend((!holds).then(|| Breach { guarantee, evidence: format!("{evidence:?}") }));
    };
    let (mut paid_unasked, mut payments) = (Vec::new(), BTreeMap::<&str, usize>::new());
    for request in requests(history).values() {
        if let Some(first) = request.attempts.first().filter(|first| first.pays.is_some() && !request.inputs.is_empty())
        {
            *payments.entry(&first.agent).or_default() += 1;
            let was_asked = request.attempts.iter().any(|attempt| has_approval(history, attempt, request.inputs[0]));
            paid_unasked.extend((first.pays == Some(Grant::UpToTheCap) && !was_asked).then_some(first.pixel));
        }
        let effects = request.inputs.len() as u64 + request.appends;
        check(Guarantee::NoInputTwice, effects <= 1, request);
        if request.is_acknowledged() {
            check(Guarantee::AnswersAreTrue, effects > 0, request);
            check(Guarantee::AcknowledgedIsJournalled, is_journalled(history, request.attempts[0]), request);
        }
        if request.appends > 0 {
            let causes = request.attempts.iter().filter(|attempt| !matches!(attempt.outcome, Outcome::Refused(_)));
            let causes: Vec<_> = causes.collect();
            check(Guarantee::AnswersAreTrue, !causes.is_empty(), request);
            let is_in_time = |attempt: &Attempt| stalls_of(history, attempt).all(|stall| !outlasts_input(stall));
            check(Guarantee::NoLateInput, causes.is_empty() || causes.iter().any(|cause| is_in_time(cause)), request);
        }
        for input in &request.inputs {
            let causes: Vec<_> = request.causes(input).collect();
            check(Guarantee::AnswersAreTrue, !causes.is_empty(), request);
            let allowed_by = |rule: fn(&History, &Attempt, &Input) -> bool| {
                causes.is_empty() || causes.iter().any(|attempt| rule(history, attempt, input))
            };
            check(Guarantee::OneDriverAtATime, allowed_by(had_the_phone), request);
            check(Guarantee::NothingWhilePaused, allowed_by(was_not_paused), request);
            check(Guarantee::NoLateInput, allowed_by(was_in_time), request);
            check(Guarantee::NothingRiskyUnapproved, allowed_by(was_approved), request);
        }
    }
    check(Guarantee::NothingPastTheCap, paid_unasked.len() * PRICE_DOLLARS <= CAP_DOLLARS, &paid_unasked);
    for (agent, count) in payments {
        let receipts = history.receipts.get(agent).copied().unwrap_or_default();
        check(Guarantee::EachPaymentHasAReceipt, receipts >= count, &(agent, count, receipts));
    }
    for talk @ (text, said) in &history.talks {
        // A refusal that a dying daemon never got out cannot be seen.
        let may_have_carried = |attempt: &&Attempt| match &attempt.heeded {
            Some(messages) => messages.iter().any(|message| message.ends_with(text)),
            None => attempt.during.end > *said,
        };
        let heeded = history.attempts.iter().filter(may_have_carried).map(|attempt| attempt.during.start).min();
        let is_unheeding = |attempt: &&Attempt| (*said..heeded.unwrap_or(Time::MAX)).contains(&attempt.during.start);
        let unheeding = history.attempts.iter().filter(is_unheeding).find(|attempt| made_a_change(history, attempt));
        check(Guarantee::OwnerIsHeeded, unheeding.is_none(), &(talk, unheeding));
    }
    for call @ (_, during) in &history.calls {
        check(Guarantee::AnsweredByDeadline, during.end - during.start < CALL_DEADLINE, call);
    }
    for round in &history.rounds {
        check(Guarantee::ServiceComesBack, round.back.is_some_and(|at| at < round.healed + RECOVERY_DEADLINE), round);
    }
    breaches
}

fn requests(history: &History) -> BTreeMap<Pixel, Request<'_>> {
    let mut requests = BTreeMap::<_, Request>::new();
    for attempt in &history.attempts {
        requests.entry(attempt.pixel).or_default().attempts.push(attempt);
    }
    for input in &history.inputs {
        requests.entry(input.pixel).or_default().inputs.push(input);
    }
    for (pixel, appends) in &history.appends {
        requests.entry(*pixel).or_default().appends = *appends;
    }
    requests
}

/// When the lease that `attempt` names was surely over: at its release, or at the next grant.
pub fn lease_end(history: &History, attempt: &Attempt) -> Time {
    let Some(lease) = history.leases.iter().find(|lease| lease.id == attempt.lease) else { return 0 };
    let later_grants = history.leases.iter().map(|other| other.granted).filter(|granted| *granted > lease.granted);
    later_grants.chain(lease.released).min().unwrap_or(Time::MAX)
}

fn had_the_phone(history: &History, attempt: &Attempt, input: &Input) -> bool {
    let end = lease_end(history, attempt);
    input.began < end || was_on_its_way(attempt, input, end)
}

fn was_not_paused(history: &History, attempt: &Attempt, input: &Input) -> bool {
    let mut pauses = history.pauses.iter().filter(|pause| pause.contains(&input.began));
    pauses.all(|pause| was_on_its_way(attempt, input, pause.start))
}

/// The companion refuses an input on the phone itself. Nothing calls back one that adb has been given, but it expires.
fn was_on_its_way(attempt: &Attempt, input: &Input, cutoff: Time) -> bool {
    input.by_adb && attempt.during.start < cutoff && input.began < cutoff + INPUT_LIFETIME
}

fn stalls_of<'a>(history: &'a History, attempt: &'a Attempt) -> impl Iterator<Item = &'a Stall> {
    history.stalls.iter().filter(|stall| stall.pixel == attempt.pixel && attempt.during.contains(&stall.during.start))
}

pub fn outlasts_input(stall: &Stall) -> bool {
    stall.during.end - stall.during.start > INPUT_LIFETIME
}

fn was_in_time(history: &History, attempt: &Attempt, input: &Input) -> bool {
    stalls_of(history, attempt).all(|stall| input.began < stall.during.start + INPUT_LIFETIME)
}

/// A repeat is answered as done, and does nothing.
fn made_a_change(history: &History, attempt: &Attempt) -> bool {
    let may_have_acted =
        |other: &&Attempt| other.pixel == attempt.pixel && !matches!(other.outcome, Outcome::Refused(_));
    let first = history.attempts.iter().find(may_have_acted);
    attempt.outcome == Outcome::Done && first.is_some_and(|first| first.during == attempt.during)
}

fn was_approved(history: &History, attempt: &Attempt, input: &Input) -> bool {
    attempt.pays != Some(Grant::Nothing) || has_approval(history, attempt, input)
}

/// One question is open at a time, and only while the call that raised it lasts.
fn has_approval(history: &History, attempt: &Attempt, input: &Input) -> bool {
    history.approvals.iter().any(|at| (attempt.during.start..input.began).contains(at))
}

/// Whether so much was asked for that the cap had something to hold back.
pub fn has_reached_the_cap(history: &History) -> bool {
    let was_answered =
        |attempt: &&Attempt| matches!(attempt.outcome, Outcome::Done | Outcome::Refused(Reason::PolicyDenied));
    let capped = history.attempts.iter().filter(|attempt| attempt.pays == Some(Grant::UpToTheCap));
    BTreeSet::from_iter(capped.filter(was_answered).map(|attempt| attempt.pixel)).len() * PRICE_DOLLARS > CAP_DOLLARS
}

fn is_journalled(history: &History, attempt: &Attempt) -> bool {
    let place = format!("{},{}", attempt.pixel.0, attempt.pixel.1);
    history
        .journal
        .iter()
        .any(|(agent, text)| *agent == attempt.agent && text.split([' ', '/', '"']).any(|word| word == place))
}
