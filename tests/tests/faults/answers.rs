//! A finger and two laptops answer the same request at once, each as they please.

use std::sync::Barrier;
use std::time::Duration;

use phoned_proto::client::Client;
use phoned_proto::v1::{Answer, AnswerApprovalRequest, ListApprovalsRequest};
use phoned_tests::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::{SHORT_FORM_FAULTS, setting};

/// About as long as either kind of answer takes to arrive.
const SPREAD_MICROSECONDS: u64 = 4000;

#[test]
fn of_three_answers_at_once_exactly_one_counts_and_the_journal_says_which() {
    let rig = Rig::attended();
    let laptops = ["first", "second"].map(|name| rig.client_with(&rig.token(&format!("{name} --access owner")), name));
    let mut random = StdRng::seed_from_u64(setting("SEED").unwrap_or(1));
    let (rounds, mut won_from_afar) = (2 * setting("FAULTS").unwrap_or(SHORT_FORM_FAULTS), 0);
    rig.sim.open("probe");
    for round in 0..rounds {
        let inputs = rig.sim.inputs().len();
        let paying = rig.spawn("tap --text 'Pay now'");
        let id = wait_for("the question", || {
            let listed = block_on(laptops[0].approvals().list_approvals(ListApprovalsRequest {})).unwrap();
            listed.into_inner().approvals.pop().filter(|asked| asked.target.is_some()).map(|asked| asked.id)
        });
        wait_until("the question on the phone", || rig.sim.overlay()["approval"].is_object());
        let from_afar = |laptop: &Client, allows: bool| {
            let answer = if allows { Answer::Allow } else { Answer::Deny }.into();
            let request = AnswerApprovalRequest { id: id.clone(), answer, text: String::new() };
            block_on(laptop.approvals().answer_approval(request)).is_ok()
        };
        // The finger comes first. Its press says only that the button was there.
        let answer = |who: usize, allows: bool| match who {
            0 => rig.sim.try_post(if allows { "/owner/allow" } else { "/owner/deny" }, "").is_ok(),
            _ => from_afar(&laptops[who - 1], allows),
        };
        let plans = [0, 1, 2].map(|who| (who, random.random_bool(0.5), random.random_range(0..SPREAD_MICROSECONDS)));
        let go = Barrier::new(plans.len());
        let taken = std::thread::scope(|scope| {
            let race = |(who, allows, delay)| {
                let (go, answer) = (&go, &answer);
                scope.spawn(move || {
                    go.wait();
                    std::thread::sleep(Duration::from_micros(delay));
                    answer(who, allows)
                })
            };
            plans.map(race).map(|answering| answering.join().unwrap())
        });

        let what = format!("round {round}: {plans:?}, of which were taken {taken:?}");
        assert!(!(taken[1] && taken[2]), "{what}");
        let winner = (0..3).rfind(|who| taken[*who]).expect(&what);
        let was_allowed = plans[winner].1;
        assert_eq!(paying.wait().code, Some(if was_allowed { 0 } else { 6 }), "{what}");
        assert_eq!(rig.sim.inputs().len() - inputs, usize::from(was_allowed), "{what}");
        let journal = rig.ctl("log -n 10000").ok();
        let answers =
            Vec::from_iter(journal.lines().filter(|line| line.contains("allowed once ") || line.contains("denied ")));
        assert_eq!(answers.len() as u64, round + 1, "{what}\n{journal}");
        has(answers[answers.len() - 1], if winner == 0 { "on the phone" } else { "from afar" });
        won_from_afar += u64::from(winner > 0);
        wait_until("the question to go", || rig.sim.overlay()["approval"].is_null());
    }
    println!("{rounds} races: {won_from_afar} won from afar, {} on the phone", rounds - won_from_afar);
}
