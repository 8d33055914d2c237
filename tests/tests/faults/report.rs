//! The figures of a run. Nothing here passes or fails.

use std::collections::BTreeMap;

use crate::history::{Display, Fault, History, Outcome, Round, SECOND, Time};
use crate::judge::lease_end;

const RECOVERY_GOAL: Time = 2 * SECOND;

pub fn of(history: &History) -> String {
    let History { attempts, inputs, rounds, .. } = history;
    let faults: Vec<Fault> = rounds.iter().flat_map(|round| round.faults.clone()).collect();
    let is_repeat = |index: &usize| {
        let earlier = attempts[..*index].iter().rfind(|earlier| earlier.pixel == attempts[*index].pixel);
        earlier.is_some_and(|earlier| earlier.outcome == Outcome::Unknown)
    };
    let into_pause = inputs.iter().filter_map(|input| {
        history.pauses.iter().find(|pause| pause.contains(&input.began)).map(|pause| input.began - pause.start)
    });
    let past_lease = inputs.iter().filter_map(|input| {
        let own = attempts.iter().filter(|attempt| attempt.pixel == input.pixel);
        input.began.checked_sub(own.map(|attempt| lease_end(history, attempt)).max()?)
    });
    let recovery = |is_wanted: &dyn Fn(&Round) -> bool| {
        let times = rounds.iter().filter(|round| is_wanted(round)).filter_map(|round| Some(round.back? - round.healed));
        format!("{}, {} over the goal", spread(times.clone()), times.filter(|time| *time > RECOVERY_GOAL).count())
    };
    let mut lines = vec![
        format!("{} faults in {} rounds: {:?}", faults.len(), rounds.len(), tally(faults.iter())),
        format!(
            "{} leases, {} approvals, {} answers taken from afar, {} receipts, {} pauses",
            history.leases.len(),
            history.approvals.len(),
            history.answers_from_afar,
            history.receipts.values().sum::<usize>(),
            history.pauses.len()
        ),
        format!("{} inputs, {} through adb", inputs.len(), inputs.iter().filter(|input| input.by_adb).count()),
        format!(
            "in the background: {} inputs and {} launches on {} displays",
            inputs.iter().filter(|input| Display::of(input.display_id) == Display::Background).count(),
            history.launches.len(),
            history.displays_ended.len()
        ),
        format!(
            "{} appends, {} inputs held up, {} messages",
            history.appends.len(),
            history.stalls.len(),
            history.talks.len()
        ),
        format!("attempts: {:?}", tally(attempts.iter().map(|attempt| format!("{:?}", attempt.outcome)))),
        format!("repeats after an unknown outcome: {}", (0..attempts.len()).filter(is_repeat).count()),
        format!("inputs that began in a Pause, by how late: {}", spread(into_pause)),
        format!("inputs that began after their lease, by how late: {}", spread(past_lease)),
        format!("calls: {}", spread(history.calls.iter().map(|(_, during)| during.end - during.start))),
        format!(
            "recovery in the background: {}",
            spread(rounds.iter().filter_map(|round| Some(round.back_in_background? - round.healed)))
        ),
        format!("recovery: {}", recovery(&|_| true)),
    ];
    for fault in tally(faults.iter()).into_keys() {
        lines.push(format!("  with {fault:?}: {}", recovery(&|round| round.faults.contains(fault))));
    }
    lines.join("\n")
}

fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn spread(times: impl Iterator<Item = Time>) -> String {
    let mut times: Vec<_> = times.collect();
    times.sort_unstable();
    let Some(last) = times.len().checked_sub(1) else { return "none".to_owned() };
    let [median, high, most] = [50, 95, 100].map(|percent| times[last * percent / 100] / 1000);
    format!("{} of them, median {median} ms, 95th percentile {high} ms, most {most} ms", times.len())
}
