//! An owner who answers every question, on the phone and from afar at once, and says no to a third of them.

use std::time::Duration;

use phoned_proto::Reason;
use phoned_proto::client::Client;
use phoned_proto::v1::{Answer, AnswerApprovalRequest, ApprovalKind, ListApprovalsRequest};
use phoned_tests::Sim;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::agent::Shared;
use crate::history::{Display, now};

const GLANCE: Duration = Duration::from_millis(50);

/// The last agent may still be asking when the run ends.
fn is_needed(sim: &Sim, shared: &Shared) -> bool {
    shared.is_open() || ["banner", "background"].iter().any(|mark| sim.overlay()[mark].is_object())
}

pub fn answer_on_the_phone(sim: &Sim, shared: &Shared, seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    let mut answered = None;
    while is_needed(sim, shared) {
        std::thread::sleep(GLANCE);
        let approval = sim.overlay()["approval"].take();
        let Some(asked) = approval["id"].as_u64().filter(|asked| answered != Some(*asked)) else { continue };
        let display = Display::of(approval["display"].as_u64().unwrap_or_default());
        let (allows, set_out) = (random.random_ratio(2, 3), now());
        if sim.try_post(if allows { "/owner/allow" } else { "/owner/deny" }, asked.to_string()).is_ok() {
            answered = Some(asked);
            shared.record().approvals.extend(allows.then_some((display, set_out)));
        }
    }
}

/// Like a page that is behind the times, it also sends each Allow again when the next question comes.
pub fn answer_from_afar(client: &Client, sim: &Sim, shared: &Shared, seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    let mut last = String::new();
    let send = |id: &str, answer: Answer| {
        let request = AnswerApprovalRequest { id: id.to_owned(), answer: answer.into(), text: String::new() };
        shared.call("answer", client.approvals().answer_approval(request))
    };
    while is_needed(sim, shared) {
        std::thread::sleep(GLANCE);
        let waiting = shared.call("approvals", client.approvals().list_approvals(ListApprovalsRequest {}));
        let mut waiting = waiting.unwrap_or_default().approvals.into_iter();
        let Some(asked) = waiting.find(|asked| asked.kind() == ApprovalKind::Action) else { continue };
        if asked.id != last {
            // It is not recorded, so an input that it lets through is a breach.
            let _ = send(&std::mem::replace(&mut last, asked.id.clone()), Answer::Allow);
        }
        let (allows, set_out) = (random.random_ratio(2, 3), now());
        let outcome = send(&asked.id, if allows { Answer::Allow } else { Answer::Deny }).map_err(|error| error.reason);
        let display = if asked.background { Display::Background } else { Display::Main };
        let mut history = shared.record();
        history.answers_from_afar += usize::from(outcome.is_ok());
        history.approvals.extend((allows && !matches!(outcome, Err(Reason::NotFound))).then_some((display, set_out)));
    }
}
