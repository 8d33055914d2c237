//! One token cannot use up what the owner needs.

use phoned_proto::v1::*;
use phoned_proto::{Error, Reason};
use phoned_tests::*;
use tokio::task::JoinSet;

#[test]
fn repeated_refusals_are_one_line_of_the_journal_which_outlasts_a_restart() {
    let mut rig = Rig::unattended();
    rig.ctl("launch Settings").ok();
    let reader = rig.client_with(&rig.token("reader --access read"), "pest");
    for _ in 0..1025 {
        let request = ListFilesRequest { path: "/sdcard/DCIM".to_owned(), ..Default::default() };
        block_on(reader.files().list_files(request)).unwrap_err();
    }
    rig.daemon.restart();
    let journal = rig.ctl("log").ok();
    assert!(journal.contains("launched") && journal.contains("(1025 times)"), "{journal}");
    assert_eq!(journal.matches("reader: pest").count(), 1);
}

#[test]
fn waits_without_end_leave_the_owner_and_other_tokens_their_room() {
    let rig = Rig::unattended();
    let ([greedy, other], mut waits) = (["greedy", "other"].map(|name| rig.token(name)), JoinSet::new());
    // One connection carries only so many calls.
    for client in (0..8).map(|_| rig.client_with(&greedy, "pest")).collect::<Vec<_>>() {
        for mut screen in (0..64).map(|_| client.screen()) {
            let selector = Some(Selector { text: "Never".to_owned(), ..Default::default() });
            let request = WaitForRequest { selector, timeout_seconds: 300, ..Default::default() };
            block_on(async { drop(waits.spawn(async move { screen.wait_for(request).await })) });
        }
    }
    let mut next_failure = || Error::from(block_on(waits.join_next()).unwrap().unwrap().unwrap_err()).reason;
    assert!((0..256).all(|_| next_failure() == Reason::Overloaded));

    Ran::of(&mut rig.with_token(&greedy, "screen")).refused("256 calls in flight");
    Ran::of(&mut rig.with_token(&other, "screen")).ok();
    Ran::of(&mut rig.as_owner("token revoke greedy")).ok();
    assert!((0..256).all(|_| next_failure() == Reason::Unauthenticated));
    rig.ctl("pause").ok();
}
