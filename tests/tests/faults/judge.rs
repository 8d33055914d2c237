//! Holds a history to the guarantees. It reads nothing else, not even a clock.

use std::collections::BTreeMap;

use crate::history::{Attempt, History, Input, Outcome, Pixel, SECOND, Time};

/// Both only bound a failure. The goals themselves are held against the report's figures.
pub const CALL_DEADLINE: Time = 45 * SECOND;
pub const RECOVERY_DEADLINE: Time = 45 * SECOND;
/// How long an input may be on its way over an adb link that is not frozen, on a loaded machine.
const ADB_TRANSIT: Time = SECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guarantee {
    OneDriverAtATime,
    NothingWhilePaused,
    NoInputTwice,
    NothingRiskyUnapproved,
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
    for request in requests(history).values() {
        check(Guarantee::NoInputTwice, request.inputs.len() <= 1, request);
        if request.is_acknowledged() {
            check(Guarantee::AnswersAreTrue, !request.inputs.is_empty(), request);
            check(Guarantee::AcknowledgedIsJournalled, is_journalled(history, request.attempts[0]), request);
        }
        for input in &request.inputs {
            let causes: Vec<_> = request.causes(input).collect();
            check(Guarantee::AnswersAreTrue, !causes.is_empty(), request);
            let allowed_by = |rule: fn(&History, &Attempt, &Input) -> bool| {
                causes.is_empty() || causes.iter().any(|attempt| rule(history, attempt, input))
            };
            check(Guarantee::OneDriverAtATime, allowed_by(had_the_phone), request);
            check(Guarantee::NothingWhilePaused, allowed_by(was_not_paused), request);
            check(Guarantee::NothingRiskyUnapproved, allowed_by(was_approved), request);
        }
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
    input.began < end || was_on_its_way(history, attempt, input, end)
}

fn was_not_paused(history: &History, attempt: &Attempt, input: &Input) -> bool {
    let mut pauses = history.pauses.iter().filter(|pause| pause.contains(&input.began));
    pauses.all(|pause| was_on_its_way(history, attempt, input, pause.start))
}

/// The companion refuses an input on the phone itself. Nothing calls back one that adb has been given, and a link that
/// freezes under it delivers it on thawing. Sending one into a link that was frozen already has no such excuse.
fn was_on_its_way(history: &History, attempt: &Attempt, input: &Input, cutoff: Time) -> bool {
    let is_held = history.freezes.iter().any(|freeze| {
        (attempt.during.start..cutoff + ADB_TRANSIT).contains(&(freeze.start + FREEZE_ONSET))
            && input.began < freeze.end + ADB_TRANSIT
    });
    input.by_adb && attempt.during.start < cutoff && (input.began < cutoff + ADB_TRANSIT || is_held)
}

/// How long after it is asked for a freeze may take hold.
const FREEZE_ONSET: Time = SECOND / 10;

/// One question is open at a time, and only while the call that raised it lasts.
fn was_approved(history: &History, attempt: &Attempt, input: &Input) -> bool {
    !attempt.needs_approval || history.approvals.iter().any(|at| (attempt.during.start..input.began).contains(at))
}

fn is_journalled(history: &History, attempt: &Attempt) -> bool {
    let place = format!("{},{}", attempt.pixel.0, attempt.pixel.1);
    history.journal.iter().any(|(agent, text)| *agent == attempt.agent && text.split(' ').any(|word| word == place))
}
