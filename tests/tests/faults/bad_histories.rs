//! The judge can fail: a good history, spoilt in one way at a time.

use phoned_proto::Reason;

use crate::history::Display::{Background, Main};
use crate::history::{Attempt, Fault, Grant, History, Input, Kind, Lease, Outcome, Round, SECOND, Stall, Time};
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
            display: Main,
            pixel: (5, 7),
            kind: Kind::Tap,
            pays: Some(Grant::Nothing),
            lease: "ada's".into(),
            during: at(12)..at(21),
            outcome: Outcome::Done,
            heeded: Some(Vec::new()),
        }],
        calls: vec![("touch", at(12)..at(21))],
        pauses: vec![at(2)..at(4), at(22)..at(25)],
        approvals: vec![(Main, at(13))],
        rounds: vec![Round {
            faults: vec![Fault::KillDaemon],
            healed: at(9),
            back: Some(at(20)),
            back_in_background: Some(at(20)),
        }],
        inputs: vec![Input { pixel: (5, 7), display_id: 0, began: at(20), by_adb: false }],
        journal: vec![("ada".into(), "tapped 5,7 on button \"Pay now\"".into())],
        receipts: [("ada".into(), 1)].into(),
        ..History::default()
    }
}

fn lease(id: &str, granted: Time, released: Option<Time>) -> Lease {
    Lease { id: id.into(), display: Main, display_id: None, granted: at(granted), released: released.map(at) }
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

/// As `check`, but Ada works on the background display 2, which ends at 30 s. Sam's lease is for the main one.
#[track_caller]
fn check_in_background(expected: &[Guarantee], spoil: impl FnOnce(&mut History)) {
    check(expected, |history| {
        (history.leases[0].display, history.leases[0].display_id) = (Background, Some(2));
        (history.attempts[0].display, history.approvals[0].0, history.inputs[0].display_id) =
            (Background, Background, 2);
        (history.launches, history.displays_ended) = (vec![2], [(2, at(30))].into());
        spoil(history);
    });
}

#[test]
fn each_display_has_one_driver_of_its_own() {
    check_in_background(&[], |history| history.leases[1].granted = at(19));
    check_in_background(&[Guarantee::OneDriverAtATime], |history| {
        (history.leases[1].display, history.leases[1].granted) = (Background, at(19));
    });
}

#[test]
fn an_input_on_the_other_display() {
    let breach = [Guarantee::EachKeepsToItsDisplay];
    check(&breach, |history| history.inputs[0].display_id = 2);
    check_in_background(&breach, |history| history.inputs[0].display_id = 0);
    check_in_background(&breach, |history| history.launches.push(0));
}

#[test]
fn an_input_after_its_display_has_gone() {
    let breach = [Guarantee::NothingAfterTheDisplay];
    for landed_on in [2, 3] {
        check_in_background(&breach, |history| {
            (history.displays_ended, history.inputs[0].display_id) = ([(2, at(19))].into(), landed_on);
        });
    }
    check_in_background(&breach, |history| history.leases[0].display_id = None);
}

#[test]
fn a_message_binds_the_agent_on_its_own_display() {
    let said =
        |display, seconds| move |history: &mut History| history.talks.push((display, "stop".into(), at(seconds)));
    check(&[], said(Background, 11));
    check_in_background(&[], said(Main, 11));
    check_in_background(&[], said(Background, 9));
    check_in_background(&[Guarantee::OwnerIsHeeded], said(Background, 11));
    check_in_background(&[], |history| {
        said(Background, 11)(history);
        history.launch_calls.push((at(11)..at(12), Some(vec!["stop".into()])));
    });
}

#[test]
fn an_input_during_a_pause() {
    check(&[Guarantee::NothingWhilePaused], |history| history.pauses.push(at(20) - 1..at(21)));
    check_in_background(&[Guarantee::NothingWhilePaused], |history| history.pauses.push(at(20) - 1..at(21)));
}

#[test]
fn adb_is_excused_only_for_an_input_that_was_on_its_way() {
    let by_adb = |paused: Time| {
        move |history: &mut History| {
            history.inputs[0].by_adb = true;
            history.pauses.push(paused..at(21));
        }
    };
    check(&[], by_adb(at(19)));
    check(&[Guarantee::NothingWhilePaused], by_adb(at(18)));
}

/// Makes Ada's request an append.
fn append(history: &mut History, times: u64) {
    (history.attempts[0].kind, history.inputs, history.appends) = (Kind::Append, Vec::new(), [((5, 7), times)].into());
}

#[test]
fn an_input_that_was_held_up_for_too_long() {
    let stall = |since| Stall { pixel: (5, 7), during: at(since)..at(20) };
    for (since, expected) in [(19, &[][..]), (18, &[Guarantee::NoLateInput])] {
        check(expected, |history| history.stalls.push(stall(since)));
        check(expected, |history| {
            append(history, 1);
            history.stalls.push(stall(since));
        });
    }
}

#[test]
fn an_action_after_a_message_that_no_call_was_refused_with() {
    let said = |history: &mut History, seconds| history.talks.push((Main, "stop".into(), at(seconds)));
    check(&[], |history| said(history, 13));
    check(&[Guarantee::OwnerIsHeeded], |history| said(history, 10));
    for (refused_with, expected) in [("stop", &[][..]), ("go on", &[Guarantee::OwnerIsHeeded])] {
        check(expected, |history| {
            said(history, 10);
            let (outcome, heeded) = (Outcome::Refused(Reason::OwnerSpoke), Some(vec![refused_with.to_owned()]));
            let refusal = Attempt { during: at(11)..at(12), outcome, heeded, ..history.attempts[0].clone() };
            history.attempts.insert(0, refusal);
        });
    }
}

#[test]
fn an_input_twice() {
    check(&[Guarantee::NoInputTwice], |history| history.inputs.push(history.inputs[0].clone()));
    check(&[Guarantee::NoInputTwice], |history| append(history, 2));
}

#[test]
fn a_payment_with_no_receipt() {
    check(&[Guarantee::EachPaymentHasAReceipt], |history| history.receipts = [("sam".into(), 1)].into());
}

#[test]
fn a_third_payment_that_nobody_allowed_under_a_cap_that_fits_two() {
    let pay = |history: &mut History, times: i32| {
        history.attempts[0].pays = Some(Grant::UpToTheCap);
        for pixel in (1..times).map(|more| (5, 7 + more)) {
            history.attempts.push(Attempt { pixel, outcome: Outcome::Unknown, ..history.attempts[0].clone() });
            history.inputs.push(Input { pixel, ..history.inputs[0] });
        }
        history.receipts = [("ada".into(), 3)].into();
    };
    check(&[], |history| pay(history, 3));
    for (times, breaches) in [(2, &[][..]), (3, &[Guarantee::NothingPastTheCap])] {
        check(breaches, |history| {
            pay(history, times);
            history.approvals.clear();
        });
    }
}

#[test]
fn a_risky_input_with_no_approval_of_its_own() {
    for approvals in [vec![], vec![(Main, at(11))], vec![(Main, at(21))], vec![(Background, at(13))]] {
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
        check(&[Guarantee::ServiceComesBack], |history| history.rounds[0].back_in_background = back);
    }
}

#[test]
fn an_answer_that_is_not_true() {
    let breach = [Guarantee::AnswersAreTrue];
    check(&breach, |history| history.inputs.clear());
    check(&breach, |history| append(history, 0));
    check(&breach, |history| history.attempts[0].outcome = Outcome::Refused(Reason::Paused));
    check(&breach, |history| history.inputs.push(Input { pixel: (1, 1), display_id: 0, began: at(20), by_adb: false }));
}
