//! Taps, Pause, and the lease changing hands.

use std::sync::Barrier;
use std::time::{Duration, Instant};

use phoned_proto::client::Client;
use phoned_proto::v1::*;
use phoned_tests::*;

use crate::measure::{Samples, now, row, stamp};
use crate::screens::{acquire, checkout, harmless_tap, read, tap, usual_rig};

const TAPS: usize = 200;
const MAP_TAPS: usize = 20;
const PAUSES: u32 = 100;
const HANDOVERS: usize = 200;

/// From the request to the finger landing.
pub fn tap_to_input(rig: &Rig, client: &Client, lease: &str, by: target::By) -> Duration {
    let asked = now();
    tap(client, lease, by).unwrap();
    stamp(&rig.sim.inputs().last().unwrap()["began_unix_us"]) - asked
}

pub fn taps() {
    let rig = usual_rig();
    let client = rig.client("bench");
    let lease = acquire(&client);
    let control = harmless_tap(&rig, &client, &lease).target.unwrap().r#ref;
    let samples: Samples = (0..TAPS).map(|_| tap_to_input(&rig, &client, &lease, target::By::Ref(control))).collect();
    row("Tap request to input delivered, with fresh read and policy", "4 ms; p99 15 ms", samples);

    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "0", "--allow", "pay"]);
    rig.sim.post("/replay", checkout());
    wait_until("the companion", || rig.ctl("screen").code == Some(0));
    let (client, request) =
        (rig.client("bench"), AcquireLeaseRequest { allow: vec![Rule::Pay.into()], ..Default::default() });
    let lease = block_on(client.lease().acquire_lease(request)).unwrap().into_inner().lease.unwrap().id;
    let last = read(&client).elements.iter().rfind(|element| element.label == "Zorvat").unwrap().r#ref;
    let samples: Samples = (0..TAPS).map(|_| tap_to_input(&rig, &client, &lease, target::By::Ref(last))).collect();
    row("The same on a checkout's unknown button, which takes every layer", "4 ms; p99 15 ms", samples);
}

/// The whole call, on a screen whose text and marker never rest.
pub fn maps() {
    let rig = Rig::attended();
    let client = rig.client("bench");
    let request = LaunchAppRequest { lease: acquire(&client), app: "Maps".into(), ..Default::default() };
    let lease = request.lease.clone();
    block_on(client.apps().launch_app(request)).unwrap();
    for (label, changes, measure) in [
        ("Zoom in", false, "A tap on Maps that changes nothing in the tree, to its reply"),
        ("Traffic", true, "The same, of a tap that does"),
    ] {
        let control = read(&client).elements.iter().find(|element| element.label == label).unwrap().r#ref;
        let once = || assert_eq!(tap(&client, &lease, target::By::Ref(control)).unwrap().changed, changes);
        row(measure, "700 ms", Samples::of(MAP_TAPS, once));
    }
}

/// Pause is pressed a little later each time, from before an input's request until after it is delivered.
pub fn pauses() {
    for (channel, key, goal) in [("the companion", Key::Home, "none"), ("adb", Key::VolumeUp, "none later than 20 ms")]
    {
        let rig = usual_rig();
        let client = rig.client("bench");
        let request = PressKeyRequest { lease: acquire(&client), key: key.into(), ..Default::default() };
        let (mut late, mut delivered) = (Vec::new(), 0);
        for round in 0..PAUSES {
            let (before, go) = (rig.sim.inputs().len(), Barrier::new(2));
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    go.wait();
                    block_on(client.input().press_key(request.clone()))
                });
                go.wait();
                std::thread::sleep(Duration::from_micros(30) * round);
                rig.sim.press("pause");
            });
            let paused = stamp(&rig.sim.overlay()["paused_unix_us"]);
            for input in &rig.sim.inputs()[before..] {
                delivered += 1;
                late.extend(stamp(&input["began_unix_us"]).checked_sub(paused));
            }
            rig.sim.press("resume");
            wait_until("Resume", || rig.ctl("status --json").json()["sharing"]["paused"] != true);
        }
        let latest = late.iter().max().map_or(String::new(), |latest| format!(", the latest by {latest:.1?}"));
        let result =
            format!("{} in {PAUSES} races{latest}; {} inputs came before Pause", late.len(), delivered - late.len());
        row(&format!("Inputs through {channel} that start after Pause"), goal, result);
    }
}

pub fn handovers() {
    let rig = usual_rig();
    let clients = ["first", "second"].map(|name| rig.client(name));
    let mut lease = acquire(&clients[0]);
    let once = |round: usize| {
        let (holder, waiter) = (&clients[round % 2], &clients[(round + 1) % 2]);
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| (acquire(waiter), Instant::now()));
            wait_until("the queue", || rig.ctl("status --json").json()["sharing"]["queue"][0].is_object());
            let (released, request) =
                (Instant::now(), ReleaseLeaseRequest { lease: lease.clone(), ..Default::default() });
            block_on(holder.lease().release_lease(request)).unwrap();
            let granted;
            (lease, granted) = waiting.join().unwrap();
            granted - released
        })
    };
    row("Lease released to the next agent's grant", "5 ms", (0..HANDOVERS).map(once).collect::<Samples>());
}
