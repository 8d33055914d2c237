//! Twenty agents work on two displays while things break, and then the history is judged. `docs/benchmarks.md` has the method.
//!
//! `SEED` fixes the faults and what each agent asks for, though not how the two interleave. `FAULTS` is how many each
//! test inflicts.

mod agent;
mod answers;
mod bad_histories;
mod history;
mod judge;
mod owner;
mod report;
mod saboteur;
mod stage;

use std::sync::atomic::{AtomicBool, Ordering};

use agent::{Agent, Shared};
use history::Display;
use phoned_tests::in_own_network;
use saboteur::Saboteur;
use stage::{Route, Stage};

const AGENTS: u64 = 20;
/// The last few of them work on the background display.
const BACKGROUND_AGENTS: u64 = 4;
const SHORT_FORM_FAULTS: u64 = 19;

#[test]
fn with_everything_through_the_adb_server() {
    run(Route::Server, false);
}

#[test]
fn with_an_adb_server_and_the_companion_reached_directly() {
    run(Route::ServerAndCompanion, false);
}

#[test]
fn straight_to_adbd_and_the_companion() {
    run(Route::Straight, false);
}

#[test]
fn at_a_checkout_with_a_token_that_has_a_cap() {
    run(Route::Straight, true);
}

#[test]
fn a_full_disk_costs_the_journal_nothing() {
    in_own_network(|| {
        let Some(stage) = Stage::set(Route::Straight) else { return };
        let ctl = |line: &str| stage.daemon().ctl(line).ok();
        stage.button(&["Count"]);
        ctl("lock");
        stage.fill_disk();
        // More than fits in the block that the journal has begun.
        (0..40).for_each(|_| drop(ctl("tap --text Count")));
        assert_eq!(stage.journal().len(), 40);
    });
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// Ends the run for every actor, even if the saboteur panics.
struct EndOnDrop<'a>(&'a AtomicBool);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn run(route: Route, has_cap: bool) {
    in_own_network(|| {
        let seed = setting("SEED").unwrap_or(1);
        println!("{route:?}, SEED={seed}");
        let Some(stage) = Stage::set(route) else { return };
        let capped_token = has_cap.then(|| stage.set_checkout());
        let (shared, laptop) = (Shared::new(&stage), stage.owner());
        // Each route meets other faults under the same seed.
        let seed_of = |actor: u64| seed.wrapping_mul(1000).wrapping_add(route as u64 * 100 + actor);
        std::thread::scope(|scope| {
            let _end = EndOnDrop(&shared.is_over);
            for number in 0..AGENTS {
                let display = if number < AGENTS - BACKGROUND_AGENTS { Display::Main } else { Display::Background };
                let agent = Agent::new(&stage, &shared, number, display, seed_of(number), capped_token.as_deref());
                scope.spawn(|| agent.work());
            }
            scope.spawn(|| owner::answer_on_the_phone(&stage.sim, &shared, seed_of(AGENTS)));
            scope.spawn(|| owner::answer_from_afar(&laptop, &stage.sim, &shared, seed_of(AGENTS + 2)));
            Saboteur::new(&stage, &shared, seed_of(AGENTS + 1)).inflict(setting("FAULTS").unwrap_or(SHORT_FORM_FAULTS));
        });
        let mut history = shared.history.into_inner().unwrap();
        (history.inputs, history.appends, history.journal) = (stage.inputs(), stage.appends(), stage.journal());
        (history.receipts, history.launches) = (stage.receipts(), stage.launches());
        history.displays_ended = stage.displays_ended();

        println!("{}", report::of(&history));
        let breaches = judge::judge(&history);
        for breach in &breaches {
            println!("{:?}: {}", breach.guarantee, breach.evidence);
        }
        assert!(history.stalls.iter().any(judge::outlasts_input), "no input was held up, so none could be late");
        assert!(!has_cap || judge::has_reached_the_cap(&history), "too little was asked for to pass the cap");
        assert!(breaches.is_empty(), "{} breaches with SEED={seed}", breaches.len());
    });
}
