//! An owner who answers every question on the phone, and says no to a third of them.

use std::time::Duration;

use phoned_tests::Sim;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::agent::Shared;
use crate::history::now;

const GLANCE: Duration = Duration::from_millis(50);

pub fn answer_approvals(sim: &Sim, shared: &Shared, seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    let mut answered = None;
    // The last agent may still be asking when the run ends.
    while shared.is_open() || sim.overlay()["banner"].is_object() {
        std::thread::sleep(GLANCE);
        let asked = sim.overlay()["approval"]["id"].as_u64();
        if asked.is_none() || asked == answered {
            continue;
        }
        let (allows, set_out) = (random.random_ratio(2, 3), now());
        if sim.try_post(if allows { "/owner/allow" } else { "/owner/deny" }, "").is_ok() {
            answered = asked;
            shared.record().approvals.extend(allows.then_some(set_out));
        }
    }
}
