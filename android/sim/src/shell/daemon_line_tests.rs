//! The forms of line that the daemon sends, with the output that mksh and toybox give for them.

use std::time::Duration;

use serde_json::json;
use tokio::task::JoinHandle;
use tokio::time::{advance, timeout};

use super::Status;
use crate::testing::Rig;

/// Passes for the first 200 ms of a phone's life.
const IN_TIME: &str = r"grep -qE '^(12345\.0|12345\.1)' /proc/uptime || { echo phoned-late; exit 1; }";
/// The clock is paused, so this passes as soon as nothing else can happen.
const FOR_EVER: Duration = Duration::from_secs(3600);

/// Starts a line whose first output is its pid.
async fn start(rig: &Rig, line: &str) -> (String, JoinHandle<Status>) {
    let (shell, mut printed) = rig.shell();
    let running = tokio::spawn(shell.run_process(line.to_owned()));
    (String::from_utf8(printed.recv().await.unwrap().bytes).unwrap().trim().to_owned(), running)
}

#[tokio::test(start_paused = true)]
async fn a_line_that_checks_the_uptime_runs_only_in_time() {
    let rig = Rig::new(36);
    let marked = format!("echo $$; ({IN_TIME}; input keyevent VOLUME_UP); echo MARK$?");
    let bare = format!("{IN_TIME}; echo $$; sh -c 'input keyevent VOLUME_UP; exit 3'");
    for (wait_ms, line, stdout, status) in [
        (0, &marked, "4242\nMARK0\n", 0),
        (199, &bare, "4243\n", 3),
        (1, &marked, "4244\nphoned-late\nMARK1\n", 0),
        (0, &bare, "phoned-late\n", 1),
    ] {
        advance(Duration::from_millis(wait_ms)).await;
        let output = rig.run(line).await;
        assert_eq!((output.stdout.as_str(), output.stderr.as_str(), output.status), (stdout, "", status), "{line}");
    }
    assert_eq!(rig.0.phone().volume, 7);
}

#[tokio::test(start_paused = true)]
async fn the_uptime_is_read_afresh_within_a_line() {
    let line = "cat /proc/uptime; wm size; dumpsys power | grep mWakefulness=; sleep 1.5; cat /proc/uptime";
    let expected = "12345.00 74070.00\nPhysical size: 1080x2400\n  mWakefulness=Awake\n12346.50 74079.00\n";
    assert_eq!(Rig::new(36).stdout(line).await, expected);
}

#[tokio::test]
async fn a_move_that_would_replace_a_file_fails_its_test() {
    let rig = Rig::new(36);
    rig.run("echo 1 >/data/local/tmp/a; echo 2 >/data/local/tmp/b").await;
    for (to, status, listing) in [("b", 1, "a\nb\n"), ("c", 0, "b\nc\n"), ("d", 1, "b\nc\n")] {
        let line = format!("mv -n /data/local/tmp/a /data/local/tmp/{to} && test ! -e /data/local/tmp/a");
        assert_eq!((rig.run(&line).await.status, rig.stdout("ls /data/local/tmp").await), (status, listing.into()));
    }
    assert_eq!(rig.stdout("cat /data/local/tmp/b /data/local/tmp/c").await, "2\n1\n");
}

#[tokio::test(start_paused = true)]
async fn a_line_is_killed_by_the_pid_that_it_printed() {
    let rig = Rig::new(36);
    let (pid, running) = start(&rig, "echo $$; (sleep 5; input keyevent VOLUME_UP); echo MARK$?").await;
    let kill = format!("kill -9 -- -{pid} {pid}; true");
    assert_eq!((rig.run(&kill).await.status, running.await.unwrap(), rig.run(&kill).await.status), (0, 137, 0));
    advance(FOR_EVER).await;
    assert_eq!(rig.0.phone().volume, 5);
}

#[tokio::test(start_paused = true)]
async fn slow_lines_hang_after_printing_their_pids_until_killed_or_released() {
    let rig = Rig::new(36);
    rig.fault(json!({"slow_line": "input keyevent"}));
    let (pid, mut killed) = start(&rig, &format!("{IN_TIME}; echo $$; sh -c 'input keyevent VOLUME_UP'")).await;
    let (_, mut released) = start(&rig, &format!("echo $$; ({IN_TIME}; input keyevent VOLUME_UP); echo MARK$?")).await;
    let (_, mut skipping) = start(&rig, "echo $$; true || input keyevent VOLUME_UP").await;
    for running in [&mut killed, &mut released, &mut skipping] {
        assert!(timeout(FOR_EVER, running).await.is_err());
    }
    assert_eq!(rig.stdout("echo others go on").await, "others go on\n");

    rig.run(&format!("kill -9 -- -{pid} {pid}; true")).await;
    assert_eq!((killed.await.unwrap(), rig.0.phone().volume), (137, 5));
    rig.fault(json!({"slow_line": null}));
    assert_eq!((released.await.unwrap(), skipping.await.unwrap()), (0, 0));
    assert_eq!(rig.0.phone().volume, 6, "the line had passed its check before it hung");
}
