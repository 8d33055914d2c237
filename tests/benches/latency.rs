//! The software's own latencies on simphone, which answers at once: `cargo bench -p phoned-tests --bench latency`.
//!
//! With `PHONED_CORPUS` it reads captured screens; without, it makes screens of the same sizes.

use std::time::{Duration, Instant, SystemTime};

use phoned_proto::Named;
use phoned_proto::client::Client;
use phoned_proto::v1::watch_screen_response::Event;
use phoned_proto::v1::*;
use phoned_tests::*;
use phoned_wire::dump;

const NODES: [usize; 2] = [170, 2184];
const READS: usize = 400;
const EVENTS: usize = 40;
const ACTIONS: usize = 15;

fn main() {
    let screens = NODES.map(screen_of);
    println!("Milliseconds, median / 95th percentile.\n");
    println!(
        "| Companion reached | Reads served by | Read, {} nodes | Read, {} nodes | Event to watcher | Rest to reply |",
        screens[0].0, screens[1].0
    );
    println!("|---|---|---|---|---|---|");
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

        let (events, actions) = (event_to_watcher(&sim, &client), rest_to_reply(&sim, &client));
        let reads = screens.each_ref().map(|(_, xml)| {
            sim.post("/replay", xml.clone());
            summary((0..READS).map(|_| timed(|| drop(read(&client)))).collect())
        });
        let route = if through_server { "through the adb server" } else { "directly" };
        println!(
            "| {route} | {} (API {api}) | {} | {} | {events} | {actions} |",
            read(&client).channel().name(),
            reads[0],
            reads[1]
        );
    }
}

/// The dump whose size is nearest to `nodes`, with that size.
fn screen_of(nodes: usize) -> (usize, Vec<u8>) {
    let sized = |xml: Vec<u8>| Some((dump::parse(&xml).ok()?.node_count(), xml));
    let Some(corpus) = std::env::var_os("PHONED_CORPUS") else {
        let row = |row: usize| {
            let bounds = format!("bounds=\"[0,{}][1080,{}]\"", row * 60, row * 60 + 60);
            format!(
                "<node clickable=\"true\" {bounds}><node text=\"Row number {row}\" {bounds}/><node {bounds}/></node>"
            )
        };
        let rows: String = (0..nodes / 3).map(row).collect();
        return sized(
            format!("<hierarchy><node package=\"a.b\" bounds=\"[0,0][1080,2400]\">{rows}</node></hierarchy>").into(),
        )
        .unwrap();
    };
    let mut files: Vec<_> = std::fs::read_dir(std::path::Path::new(&corpus).join("screens"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    files.sort();
    files
        .iter()
        .filter_map(|path| sized(std::fs::read(path).ok()?))
        .min_by_key(|(size, _)| size.abs_diff(nodes))
        .unwrap()
}

fn read(client: &Client) -> Screen {
    block_on(client.screen().read_screen(ReadScreenRequest::default())).unwrap().into_inner().screen.unwrap()
}

/// From the companion writing its event to the change arriving, which includes the read in between.
fn event_to_watcher(sim: &Sim, client: &Client) -> String {
    sim.open("probe");
    let mut stream = block_on(client.screen().watch_screen(WatchScreenRequest::default())).unwrap().into_inner();
    let once = |count: usize| {
        sim.tap("Count");
        let is_it = |event: Option<Event>| matches!(event, Some(Event::Change(change)) if change.text.contains(&format!("+ Count: {count}")));
        while !is_it(block_on(stream.message()).unwrap().unwrap().event) {}
        since(sim, "last_event_unix_us")
    };
    summary((1..=EVENTS).filter_map(once).collect())
}

/// From the end of a fling to the swipe's reply.
fn rest_to_reply(sim: &Sim, client: &Client) -> String {
    sim.open("feed");
    let lease =
        block_on(client.lease().acquire_lease(AcquireLeaseRequest::default())).unwrap().into_inner().lease.unwrap().id;
    let once = |_| {
        let request = ScrollRequest { lease: lease.clone(), ..Default::default() };
        assert!(block_on(client.input().scroll(request)).unwrap().into_inner().result.unwrap().changed);
        since(sim, "rest_unix_us")
    };
    summary((0..ACTIONS).filter_map(once).collect())
}

/// The time since a moment that simphone recorded. `None` if it has recorded a later one meanwhile.
fn since(sim: &Sim, key: &str) -> Option<Duration> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap();
    now.checked_sub(Duration::from_micros(sim.state()[key].as_u64().unwrap()))
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn summary(mut samples: Vec<Duration>) -> String {
    samples.sort();
    let at = |percent: usize| samples[samples.len() * percent / 100].as_secs_f64() * 1000.0;
    format!("{:.1} / {:.1}", at(50), at(95))
}
