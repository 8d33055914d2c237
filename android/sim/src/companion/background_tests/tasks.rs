use phoned_wire::frame::PACKAGE;
use serde_json::json;

use super::*;

#[tokio::test(start_paused = true)]
async fn the_way_follows_from_the_owners_tasks() {
    let mut stage = Stage::new().await;
    assert_eq!(stage.process.way(PROBE).await, Way::Apart);
    assert_eq!(stage.process.way(MESSAGES).await, Way::InFront);
    assert_eq!(code(stage.process.call(start(MESSAGES, true)).await), Some(Failure::InUse));
    stage.owner_opens(SETTINGS);
    stage.owner_opens(PROBE);
    assert_eq!((stage.process.way(SETTINGS).await, stage.process.way(MESSAGES).await), (Way::Apart, Way::Borrow));
    assert_eq!(code(stage.process.call(start(MESSAGES, false)).await), Some(Failure::InUse));
    assert!(stage.tree().windows.is_empty());

    let fresh = Call::Start { destination: icon(MESSAGES, true), may_borrow: true };
    assert_eq!(stage.process.call(fresh).await, DONE);
    assert!(stage.find("Hel").is_some(), "a borrowed task is never closed");
    assert_eq!(stage.process.way(MESSAGES).await, Way::Apart);
    assert_eq!(stage.rig.0.phone().borrowed_packages(), [MESSAGES]);
    stage.process.call(Call::CloseApp { package: MESSAGES.into() }).await;
    assert_eq!((stage.process.way(MESSAGES).await, stage.owner_sees().0), (Way::Borrow, PROBE.into()));
    stage.rig.fault(json!({"floating_window": SHOP}));
    assert_eq!(stage.process.way(SHOP).await, Way::InFront);
}

#[tokio::test(start_paused = true)]
async fn a_separate_task_shares_only_what_is_stored() {
    let mut stage = Stage::new().await;
    stage.owner_opens(SETTINGS);
    stage.owner_taps("Search settings").await;
    stage.owner_types("blue");
    stage.owner_opens(PROBE);
    stage.process.call(start(SETTINGS, false)).await;
    stage.tap("Search settings").await;
    stage.process.call(text("wi")).await;
    stage.tap("Wi-Fi").await;
    assert!(stage.find("wi").is_some());

    stage.owner_opens(SETTINGS);
    assert_eq!(stage.process.end().await, (Some(Said::OwnerOpened { package: SETTINGS.into() }.line()), 0));
    assert_eq!((stage.rig.state("search"), stage.rig.state("wifi")), (json!("blue"), json!(false)));
}

#[tokio::test(start_paused = true)]
async fn the_owner_pulls_a_task_back_with_its_pages() {
    let mut stage = Stage::working_in(SHOP).await;
    stage.tap("Kettle").await;
    stage.owner_opens(SHOP);
    assert_eq!(stage.process.end().await, (Some(Said::OwnerOpened { package: SHOP.into() }.line()), 0));
    assert_eq!(stage.owner_sees(), (SHOP.into(), "product"));
}

#[tokio::test(start_paused = true)]
async fn an_app_there_can_take_the_owners_task() {
    let mut stage = Stage::working_in("com.example.feed").await;
    stage.rig.0.update_on(stage.process.display, |phone| {
        let feed = phone.top_task().unwrap();
        phone.apps[feed].set("shares_with", "Messages");
    });
    stage.tap("Share").await;
    assert_eq!(stage.process.end().await, (Some(Said::TookTask { package: MESSAGES.into() }.line()), 0));
    assert_eq!(stage.owner_sees().0, "com.android.launcher3");
    stage.owner_opens(MESSAGES);
    assert_eq!(stage.rig.state("draft"), "Hel");
}

#[tokio::test(start_paused = true)]
async fn back_uncovers_the_task_below_and_then_nothing() {
    let mut stage = Stage::working_in(PROBE).await;
    assert_eq!(stage.rig.run(&format!("am start --display 2 {SHOP}")).await.status, 0);
    assert_eq!(stage.rig.run(&format!("am start --display 9 {SHOP}")).await.status, 255);
    for shown in [vec![SHOP], vec![PROBE], vec![]] {
        assert_eq!(Vec::from_iter(stage.tree().windows.iter().map(|window| &window.package)), shown);
        assert_eq!(stage.process.call(key(DisplayKey::Back)).await, DONE);
    }
    assert_eq!(stage.owner_sees(), (MESSAGES.into(), "chat"));
}

#[tokio::test(start_paused = true)]
async fn a_task_that_is_handed_over_is_the_owners_to_keep() {
    let mut stage = Stage::working_in(SHOP).await;
    stage.tap("Kettle").await;
    assert_eq!(stage.process.call(Call::HandOver {}).await, DONE);
    assert_eq!(code(stage.process.call(Call::HandOver {}).await), Some(Failure::NotFound));
    stage.rig.0.update(|phone| phone.kill_display());
    assert_eq!(stage.owner_sees(), (SHOP.into(), "product"));
}

#[tokio::test(start_paused = true)]
async fn each_display_has_a_test_screen_of_its_own() {
    let mut stage = Stage::new().await;
    stage.process.call(Call::OpenTestScreen {}).await;
    stage.tap("Count").await;
    stage.service.call(Call::OpenTestScreen {}).await;
    stage.tap("Count").await;
    assert!(stage.find("Count: 2").is_some());
    assert_eq!((stage.owner_sees().0, stage.rig.state("count")), (PACKAGE.into(), json!(0)));
}
