//! The daemon among a crowd, with nothing to do, and over a long day.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use phoned_proto::client::Session;
use phoned_proto::v1::*;
use phoned_tests::*;
use rustix::process::Signal;

use crate::driving::tap_to_input;
use crate::measure::{Samples, peak_megabytes, processor_time, resident_megabytes, row};
use crate::screens::*;

const WATCHERS: usize = 200;
const WAITERS: usize = 100;
const TAPS: usize = 100;
const IDLE: Duration = Duration::from_secs(60);
/// Longer than the shell reader stays up after a read.
const WIND_DOWN: Duration = Duration::from_secs(65);
const SOAK_ACTIONS: usize = 5000;
const READS_PER_ACTION: usize = 20;

pub fn crowd() {
    let (rig, heard) = (usual_rig(), Arc::new(AtomicUsize::new(0)));
    let (client, usual) = (rig.client("bench"), screen_of(USUAL_NODES));
    let session = block_on(Session::start(&client, AcquireLeaseRequest::default(), |_| {})).unwrap();
    let lease = &session.lease().id;
    let point = harmless_tap(&rig, &client, lease).point.unwrap();

    // Whole pages come and go until the frozen watcher's socket is full.
    let mut stalled = rig.spawn("watch --json");
    stalled.line_with("snapshot");
    stalled.signal(Signal::STOP);
    let other = screen_of(2 * USUAL_NODES);
    for page in [&other, &usual].repeat(100) {
        rig.sim.post("/replay", page.clone());
        read(&client);
    }
    let mut tasks = Vec::new();
    for number in 1..WATCHERS {
        let (watcher, heard) = (rig.client(&format!("watcher {number}")), heard.clone());
        let mut stream = block_on(watcher.screen().watch_screen(WatchScreenRequest::default())).unwrap().into_inner();
        tasks.push(spawn(async move {
            while let Ok(Some(_)) = stream.message().await {
                heard.fetch_add(1, Ordering::Relaxed);
            }
        }));
    }
    for number in 0..WAITERS {
        let waiter = rig.client(&format!("waiter {number}"));
        tasks.push(spawn(async move { drop(Session::start(&waiter, AcquireLeaseRequest::default(), |_| {}).await) }));
    }
    wait_until("the queue", || rig.ctl("status --json").json()["sharing"]["queue"][WAITERS - 1].is_object());

    let once = |round: usize| {
        // A label changes just before each tap, so that the tap competes with telling every watcher.
        let label = format!("<node text=\"Tick {round}\" bounds=\"[0,330][300,390]\"/></node></hierarchy>");
        let xml = String::from_utf8_lossy(&usual);
        rig.sim.post("/replay", format!("{}{label}", &xml[..xml.rfind("</node>").unwrap()]));
        tap_to_input(&rig, &client, lease, target::By::Point(point))
    };
    let samples: Samples = (0..TAPS).map(once).collect();
    assert!(heard.load(Ordering::Relaxed) >= TAPS * (WATCHERS - 1), "the watchers missed changes");
    row("A tap with 200 watchers, one of them stalled, and 100 waiters", "8 ms", samples);
    row("The daemon's peak memory under that load", "50 MB", format!("{:.1} MB", peak_megabytes(daemon_id(&rig))));
    tasks.iter().for_each(tokio::task::JoinHandle::abort);
}

fn spawn(work: impl Future<Output = ()> + Send + 'static) -> tokio::task::JoinHandle<()> {
    block_on(async { tokio::runtime::Handle::current() }).spawn(work)
}

pub fn idle() {
    let rig = usual_rig();
    rig.ctl("press home").ok();
    rig.ctl("unlock").ok();
    row("The idle daemon", "under 0.1%; only a heartbeat", work_while_idle(&rig));
    row("Its memory", "15 MB", format!("{:.1} MB", resident_megabytes(daemon_id(&rig))));
}

/// What the daemon does, and asks of the phone, while nothing happens there.
pub fn work_while_idle(rig: &Rig) -> String {
    std::thread::sleep(WIND_DOWN);
    let (before, spent) = (rig.sim.state(), processor_time(daemon_id(rig)));
    std::thread::sleep(IDLE);
    let (after, spent) = (rig.sim.state(), processor_time(daemon_id(rig)).saturating_sub(spent));
    let reads = |state: &serde_json::Value| -> u64 {
        state["counters"].as_object().unwrap().values().filter_map(serde_json::Value::as_u64).sum()
    };
    let lines = |state: &serde_json::Value| state["shell_lines"].as_array().unwrap().len();
    format!(
        "{:.3}% of a core; {} reads or screenshots and {} adb commands in {} s",
        100.0 * spent.div_duration_f64(IDLE),
        reads(&after) - reads(&before),
        lines(&after) - lines(&before),
        IDLE.as_secs()
    )
}

/// On the counter of simphone's Probe, so that every action makes a screen that has not been seen before.
pub fn soak() {
    let rig = Rig::attended();
    rig.sim.open("probe");
    let client = rig.client("bench");
    let (lease, mut sizes) = (acquire(&client), Vec::new());
    let count = read(&client).elements.iter().find(|element| element.label == "Count").unwrap().r#ref;
    for action in 1..=SOAK_ACTIONS {
        assert!(tap(&client, &lease, target::By::Ref(count)).unwrap().changed);
        (0..READS_PER_ACTION).for_each(|_| drop(read(&client)));
        if action % (SOAK_ACTIONS / 5) == 0 {
            sizes.push(format!("{:.1}", resident_megabytes(daemon_id(&rig))));
        }
    }
    row("Memory after each fifth of 100,000 reads and 5,000 actions", "flat", sizes.join(", ") + " MB");
}
