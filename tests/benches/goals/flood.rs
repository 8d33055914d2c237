//! What one token that may only read can cost the daemon, and its owner.

use phoned_proto::v1::*;
use phoned_tests::*;
use tokio::task::JoinSet;

use crate::measure::{peak_megabytes, row, timed};
use crate::screens::*;

const SCREENSHOTS: usize = 60;
const WAITS: usize = 2048;
const REFUSALS: usize = 55_000;
/// A connection carries only so many calls at once.
const CONNECTIONS: usize = 16;

pub fn run() {
    let rig = usual_rig();
    rig.ctl("press tab").ok();
    let token = rig.token("pest --access read");
    let clients: Vec<_> = (0..CONNECTIONS).map(|_| rig.client_with(&token, "pest")).collect();
    let peak = || format!("{:.1} MB", peak_megabytes(daemon_id(&rig)));

    block_on(async {
        let request = TakeScreenshotRequest { overlay: Overlay::Grid.into(), ..Default::default() };
        let screens = clients.iter().cycle().take(SCREENSHOTS).map(|client| client.screen());
        let taking: JoinSet<_> =
            screens.map(|mut screen| async move { screen.take_screenshot(request).await }).collect();
        assert!(taking.join_all().await.iter().all(Result::is_ok));
    });
    row("Peak memory with 60 screenshots at once, each with a grid", "100 MB", peak());

    for _ in 0..REFUSALS {
        block_on(clients[0].input().press_key(PressKeyRequest { key: Key::Home.into(), ..Default::default() }))
            .unwrap_err();
    }
    let journal = rig.ctl("log --limit 10000").ok();
    assert!(journal.contains("pressed tab"), "the action was pushed out");
    let lines = journal.lines().filter(|line| line.contains("refused")).count();
    row("Lines of the journal for 55,000 refused calls", "1", lines);

    let mut waits: JoinSet<_> = block_on(async {
        let selector = Some(Selector { text: "Never".to_owned(), ..Default::default() });
        let request = WaitForRequest { selector, timeout_seconds: 300, ..Default::default() };
        let calls = clients.iter().cycle().take(WAITS).map(|client| (client.screen(), request.clone()));
        calls.map(|(mut screen, request)| async move { screen.wait_for(request).await }).collect()
    });
    block_on(waits.join_next());
    let [pause, revoke] = ["pause", "token revoke pest"].map(|line| timed(|| Ran::of(&mut rig.as_owner(line)).ok()));
    let result = format!("{} ms and {} ms; peak {}", pause.as_millis(), revoke.as_millis(), peak());
    row("`pause` and `token revoke` amid 2,048 waits, with `phonectl`'s start", "they work", result);
}
