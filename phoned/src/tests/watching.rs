use futures_util::StreamExt;
use phoned_proto::v1::watch_screen_response::Event;

use super::*;

#[tokio::test(start_paused = true)]
async fn a_change_with_no_event_reaches_a_watcher_within_five_seconds_and_nothing_is_read_for_nobody() {
    let rig = Rig::new(&["Parcel", "On its way"], &[]).await;
    let mut messages = done(rig.api.watch_screen(rig.request(WatchScreenRequest::default())).await).unwrap();
    messages.next().await.unwrap().unwrap();
    sleep(SECOND / 10).await;
    rig.phone.state().rows[1] = "Delivered".into();
    let message = tokio::time::timeout(5 * SECOND, messages.next()).await.unwrap().unwrap().unwrap();
    assert!(matches!(message.event, Some(Event::Change(change)) if change.text.contains("+ Delivered")));

    drop(messages);
    let caller = Agent { principal: rig.token.name.clone(), name: rig.name.to_owned() };
    let reads = || rig.api.gate.view(rig.token.clone(), caller.clone(), "", false).read_stats().channels[0].reads;
    let before = reads();
    sleep(60 * SECOND).await;
    assert_eq!(reads(), before);
}
