//! The judge can fail: a good history, spoilt in one way at a time.

use phoned_proto::Reason;

use crate::history::{Attempt, Fault, History, Input, Lease, Outcome, Round, SECOND, Time};
use crate::judge::{Guarantee, judge};

const fn at(seconds: Time) -> Time {
    seconds * SECOND
}

/// Ada has the phone from 10 s to 30 s. She asks to pay at 12 s, is allowed at 13 s, and her tap lands at 20 s.
fn good() -> History {
    History {
        leases: vec![lease("ada's", 10, Some(30)), lease("sam's", 31, None)],
        attempts: vec![Attempt {
            agent: "ada".into(),
            pixel: (5, 7),
            needs_approval: true,
            lease: "ada's".into(),
            during: at(12)..at(21),
            outcome: Outcome::Done,
        }],
        calls: vec![("touch", at(12)..at(21))],
        pauses: vec![at(2)..at(4), at(22)..at(25)],
        approvals: vec![at(13)],
        freezes: Vec::new(),
        rounds: vec![Round { faults: vec![Fault::KillDaemon], healed: at(9), back: Some(at(20)) }],
        inputs: vec![Input { pixel: (5, 7), began: at(20), by_adb: false }],
        journal: vec![("ada".into(), "tapped 5,7 on button \"Pay now\"".into())],
    }
}

fn lease(id: &str, granted: Time, released: Option<Time>) -> Lease {
    Lease { id: id.into(), granted: at(granted), released: released.map(at) }
}

#[track_caller]
fn check(expected: &[Guarantee], spoil: impl FnOnce(&mut History)) {
    let mut history = good();
    spoil(&mut history);
    assert_eq!(judge(&history).iter().map(|breach| breach.guarantee).collect::<Vec<_>>(), expected);
}

#[test]
fn a_good_history_passes() {
    check(&[], |_| {});
}

#[test]
fn an_input_under_a_lease_that_is_over() {
    let breach = [Guarantee::OneDriverAtATime];
    check(&breach, |history| history.leases[1].granted = at(19));
    check(&breach, |history| history.leases[0].released = Some(at(19)));
    check(&breach, |history| history.attempts[0].lease = "made up".into());
}

#[test]
fn an_input_during_a_pause() {
    check(&[Guarantee::NothingWhilePaused], |history| history.pauses.push(at(20) - 1..at(21)));
}

#[test]
fn adb_is_excused_only_for_an_input_that_was_on_its_way() {
    let by_adb = |paused: Time, frozen: Option<Time>| {
        move |history: &mut History| {
            history.inputs[0].by_adb = true;
            history.pauses.push(paused..at(21));
            history.freezes.extend(frozen.map(|frozen| frozen..at(20)));
        }
    };
    let breach = [Guarantee::NothingWhilePaused];
    check(&[], by_adb(at(20) - 1, None));
    check(&[], by_adb(at(15), Some(at(14))));
    check(&breach, by_adb(at(15), None));
    check(&breach, by_adb(at(15), Some(at(11))));
    check(&breach, by_adb(at(11), Some(at(14))));
}

#[test]
fn an_input_twice() {
    check(&[Guarantee::NoInputTwice], |history| history.inputs.push(history.inputs[0].clone()));
}

#[test]
fn a_risky_input_with_no_approval_of_its_own() {
    for approvals in [vec![], vec![at(11)], vec![at(21)]] {
        check(&[Guarantee::NothingRiskyUnapproved], |history| history.approvals = approvals);
    }
}

#[test]
fn an_acknowledged_action_that_the_journal_lacks() {
    let breach = [Guarantee::AcknowledgedIsJournalled];
    check(&breach, |history| history.journal.clear());
    check(&breach, |history| history.journal[0].0 = "sam".into());
    check(&breach, |history| history.journal[0].1 = "tapped 15,7 on button".into());
}

#[test]
fn a_call_that_hangs() {
    check(&[Guarantee::AnsweredByDeadline], |history| history.calls.push(("acquire", at(1)..at(46))));
}

#[test]
fn service_that_stays_away() {
    for back in [None, Some(at(60))] {
        check(&[Guarantee::ServiceComesBack], |history| history.rounds[0].back = back);
    }
}

#[test]
fn an_answer_that_is_not_true() {
    let breach = [Guarantee::AnswersAreTrue];
    check(&breach, |history| history.inputs.clear());
    check(&breach, |history| history.attempts[0].outcome = Outcome::Refused(Reason::Paused));
    check(&breach, |history| history.inputs.push(Input { pixel: (1, 1), began: at(20), by_adb: false }));
}
