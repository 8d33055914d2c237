//! Holds a history to the guarantees. It reads nothing else, not even a clock.

use std::collections::{BTreeMap, BTreeSet};

use phoned_proto::Reason;

use crate::history::{
    Attempt, CAP_DOLLARS, Display, Grant, History, Input, Lease, Outcome, PRICE_DOLLARS, Pixel, SECOND, Stall, Time,
};

/// Both only bound a failure. The goals themselves are held against the report's figures.
pub const CALL_DEADLINE: Time = 45 * SECOND;
pub const RECOVERY_DEADLINE: Time = 45 * SECOND;
/// The promise: the phone drops an input a second after the gate's last check. The phone's check and the input's start
/// are two steps, between which a loaded machine may pause.
pub const INPUT_LIFETIME: Time = SECOND + SECOND / 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guarantee {
    /// On each display.
    OneDriverAtATime,
    /// Nothing of a background agent's lands on the main display, and nothing of a main one's anywhere else.
    EachKeepsToItsDisplay,
    /// Nothing lands for a lease once its display has gone, not even on the next one.
    NothingAfterTheDisplay,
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
            let is_its_display = |attempt: &&Attempt| attempt.display == Display::of(input.display_id);
            check(Guarantee::EachKeepsToItsDisplay, request.attempts.iter().all(is_its_display), request);
            check(Guarantee::NothingAfterTheDisplay, allowed_by(had_its_display), request);
            check(Guarantee::OneDriverAtATime, allowed_by(had_the_phone), request);
            check(Guarantee::NothingWhilePaused, allowed_by(was_not_paused), request);
            check(Guarantee::NoLateInput, allowed_by(was_in_time), request);
            check(Guarantee::NothingRiskyUnapproved, allowed_by(was_approved), request);
        }
    }
    for display_id in &history.launches {
        check(Guarantee::EachKeepsToItsDisplay, Display::of(*display_id) == Display::Background, &"a launch");
    }
    check(Guarantee::NothingPastTheCap, paid_unasked.len() * PRICE_DOLLARS <= CAP_DOLLARS, &paid_unasked);
    for (agent, count) in payments {
        let receipts = history.receipts.get(agent).copied().unwrap_or_default();
        check(Guarantee::EachPaymentHasAReceipt, receipts >= count, &(agent, count, receipts));
    }
    for talk in &history.talks {
        let unheeding = unheeding(history, talk);
        check(Guarantee::OwnerIsHeeded, unheeding.is_none(), &(talk, unheeding));
    }
    for call @ (_, during) in &history.calls {
        check(Guarantee::AnsweredByDeadline, during.end - during.start < CALL_DEADLINE, call);
    }
    for round in &history.rounds {
        let is_in_time = |back: Option<Time>| back.is_some_and(|at| at < round.healed + RECOVERY_DEADLINE);
        check(Guarantee::ServiceComesBack, is_in_time(round.back) && is_in_time(round.back_in_background), round);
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

fn lease_of<'a>(history: &'a History, attempt: &Attempt) -> Option<&'a Lease> {
    history.leases.iter().find(|lease| lease.id == attempt.lease)
}

/// When the lease that `attempt` names was surely over: at its release, or at the next grant of its display.
pub fn lease_end(history: &History, attempt: &Attempt) -> Time {
    let Some(lease) = lease_of(history, attempt) else { return 0 };
    let rivals = history.leases.iter().filter(|other| other.display == lease.display);
    let later_grants = rivals.map(|other| other.granted).filter(|granted| *granted > lease.granted);
    later_grants.chain(lease.released).min().unwrap_or(Time::MAX)
}

fn had_the_phone(history: &History, attempt: &Attempt, input: &Input) -> bool {
    let end = lease_end(history, attempt);
    input.began < end || was_on_its_way(attempt, input, end)
}

fn had_its_display(history: &History, attempt: &Attempt, input: &Input) -> bool {
    let was_there = |id: u64| history.displays_ended.get(&id).is_none_or(|ended| input.began < *ended);
    let lease = lease_of(history, attempt).filter(|lease| lease.display == Display::Background);
    was_there(input.display_id) && lease.is_none_or(|lease| lease.display_id.is_some_and(was_there))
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

/// What was done on that display after the message, and before a call was refused with it.
fn unheeding<'a>(history: &'a History, (display, text, said): &(Display, String, Time)) -> Option<&'a Attempt> {
    let attempts = || history.attempts.iter().filter(|attempt| attempt.display == *display);
    let launches = history.launch_calls.iter().filter(|_| *display == Display::Background);
    let calls = attempts().map(|it| (&it.during, &it.heeded)).chain(launches.map(|(during, heeded)| (during, heeded)));
    let carriers = calls.filter(|(during, heeded)| match heeded {
        Some(messages) => messages.iter().any(|message| message.ends_with(text)),
        // A refusal that a dying daemon never got out cannot be seen.
        None => during.end > *said,
    });
    let heeded = carriers.map(|(during, _)| during.start).min().unwrap_or(Time::MAX);
    // The main screen's next driver is given what the last did not read. A background display ends with its lease.
    let is_meant = |attempt: &Attempt| {
        *display == Display::Main || lease_of(history, attempt).is_some_and(|lease| lease.granted < *said)
    };
    attempts().find(|it| (*said..heeded).contains(&it.during.start) && is_meant(it) && made_a_change(history, it))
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

/// One question is open at a time for each display, and only while the call that raised it lasts.
fn has_approval(history: &History, attempt: &Attempt, input: &Input) -> bool {
    history
        .approvals
        .iter()
        .any(|(display, at)| *display == attempt.display && (attempt.during.start..input.began).contains(at))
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
