//! Reads, events and settling, by each way of reaching the companion.

use std::time::Duration;

use phoned_proto::Named;
use phoned_proto::client::Client;
use phoned_proto::v1::watch_screen_response::Event;
use phoned_proto::v1::*;
use phoned_tests::*;

use crate::measure::{Samples, now, row, stamp};
use crate::screens::{LARGEST_NODES, USUAL_NODES, acquire, read, screen_of};

const READS: usize = 400;
const EVENTS: usize = 40;
const ACTIONS: usize = 15;

pub fn run() {
    let screens = [USUAL_NODES, LARGEST_NODES].map(screen_of);
    for (through_server, api) in [(false, "33"), (false, "36"), (true, "33"), (true, "36")] {
        let sim = Sim::start(&["--api", api]);
        let server = through_server.then(AdbServer::start).flatten();
        let flags = match &server {
            Some(server) => {
                server.connect(&sim);
                vec![]
            }
            None if through_server => continue,
            None => vec!["--adb", &sim.adb, "--companion", &sim.companion],
        };
        let daemon = Daemon::new(server.as_ref()).start(&[flags.as_slice(), &["--countdown", "0"]].concat());
        wait_until("both links", || {
            daemon.ctl("status --json").json()["adb"]["connected"] == true && daemon.ctl("screen").code == Some(0)
        });
        let client = daemon.client("bench");

        let (event, rest) = (event_to_watcher(&sim, &client).median(), rest_to_reply(&sim, &client).median());
        let [usual, largest] = screens.each_ref().map(|xml| {
            sim.post("/replay", xml.clone());
            Samples::of(READS, || read(&client)).median()
        });
        let route = if through_server { "through the adb server" } else { "directly" };
        let result = format!(
            "read {usual:.1} ms, largest screen {largest:.1}, event to watcher {event:.1}, rest to reply {rest:.0}"
        );
        row(&format!("The {} (API {api}), reached {route}", read(&client).channel().name()), "", result);
    }
}

/// From the companion writing its event to the change arriving, which includes the read in between.
fn event_to_watcher(sim: &Sim, client: &Client) -> Samples {
    sim.open("probe");
    let mut stream = block_on(client.screen().watch_screen(WatchScreenRequest::default())).unwrap().into_inner();
    let once = |count: usize| {
        sim.tap("Count");
        let is_it = |event: Option<Event>| matches!(event, Some(Event::Change(change)) if change.text.contains(&format!("+ Count: {count}")));
        while !is_it(block_on(stream.message()).unwrap().unwrap().event) {}
        since(sim, "last_event_unix_us")
    };
    (1..=EVENTS).filter_map(once).collect()
}

/// From the end of a fling to the swipe's reply.
fn rest_to_reply(sim: &Sim, client: &Client) -> Samples {
    sim.open("feed");
    let lease = acquire(client);
    let once = |_| {
        let request = ScrollRequest { lease: lease.clone(), ..Default::default() };
        assert!(block_on(client.input().scroll(request)).unwrap().into_inner().result.unwrap().changed);
        since(sim, "rest_unix_us")
    };
    (0..ACTIONS).filter_map(once).collect()
}

/// The time since a moment that simphone recorded. `None` if it has recorded a later one meanwhile.
fn since(sim: &Sim, key: &str) -> Option<Duration> {
    now().checked_sub(stamp(&sim.state()[key]))
}
