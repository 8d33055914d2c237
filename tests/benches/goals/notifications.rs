//! A notification's way to a watcher, and what a burst of them costs the daemon.

use phoned_proto::v1::watch_notifications_response::Event;
use phoned_proto::v1::*;
use phoned_tests::*;
use serde_json::json;
use tonic::Streaming;

use crate::measure::{Samples, peak_megabytes, resident_megabytes, row, timed};
use crate::screens::{daemon_id, usual_rig};

const POSTS: usize = 500;
const BURST: usize = 10_000;
const BURSTS: usize = 3;

/// Reads until a notification with that text has come, and gives how many gaps there were.
fn read_until(events: &mut Streaming<WatchNotificationsResponse>, text: &str) -> usize {
    let mut gaps = 0;
    loop {
        let told = block_on(events.message()).unwrap().unwrap();
        gaps += usize::from(told.gap);
        match told.event.unwrap() {
            Event::Posted(shown) | Event::Changed(shown) if shown.text == text => return gaps,
            Event::Showing(all) if all.notifications.iter().any(|shown| shown.text == text) => return gaps,
            _ => {}
        }
    }
}

pub fn run() {
    let rig = usual_rig();
    rig.sim.post("/owner/listener", r#"{"on": true}"#);
    let client = rig.client_with(&rig.token("laptop --allow private"), "bench");
    let watch = || {
        block_on(client.notifications().watch_notifications(WatchNotificationsRequest::default())).unwrap().into_inner()
    };
    let (mut events, _never_read) = (watch(), watch());
    read_until(&mut events, "Lunch at noon?");
    let mut once = |title: String, number: usize| {
        let text = format!("Are you free at six on day {number}?");
        timed(|| {
            rig.sim.notify("messages", json!({ "title": title, "text": text }));
            read_until(&mut events, &text)
        })
    };
    let samples: Samples = (0..POSTS).map(|number| once("Ada".to_owned(), number)).collect();
    row("A message, from the request that posts it to a watcher over TCP", "5 ms", samples);

    let megabytes = || format!("{:.1}", resident_megabytes(daemon_id(&rig)));
    let mut sizes = vec![megabytes()];
    for burst in 0..BURSTS {
        (0..BURST).for_each(|number| _ = once(format!("Sender {burst} {number}"), number));
        sizes.push(megabytes());
    }
    row(
        "Memory before and after each of 3 runs of 10,000, each one delivered",
        "flat",
        format!("{} MB", sizes.join(", ")),
    );

    let (mut sizes, mut gaps) = (vec![megabytes()], 0);
    for burst in 0..BURSTS {
        rig.sim.notify("shop", json!({ "title": "Sale", "text": format!("Burst {burst}, offer"), "count": BURST }));
        gaps += read_until(&mut events, &format!("Burst {burst}, offer {BURST}"));
        sizes.push(megabytes());
    }
    let result = format!("{} MB; peak {:.1}; {gaps} gaps", sizes.join(", "), peak_megabytes(daemon_id(&rig)));
    row("The same for 3 bursts of 10,000 at once", "flat", result);
}
