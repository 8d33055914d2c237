use std::io::{Read, Seek};

use phoned_wire::frame::{Call, Failure, FromCompanion, PACKAGE, ToCompanion};
use phoned_wire::notifications::{Deed, LISTENER, News, Notification, Report, Use};
use phoned_wire::owner::{Overlay, Readers};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::tests::{DONE, Daemon};
use crate::phone::Phone;
use crate::phone::log::InputLog;
use crate::phone::notifications::{MESSAGES, POST_PERMISSION};
use crate::testing::Rig;

const SHOP: &str = "com.example.shop";

async fn listening() -> (Rig, Daemon) {
    let rig = Rig::showing(36, "Probe").await;
    rig.0.update(|phone| phone.allow_listener(LISTENER, true));
    let (daemon, _) = Daemon::connect(&rig, "a").await;
    (rig, daemon)
}

/// The news that comes ahead of the reply to a call that has no `valid`.
async fn news_before(daemon: &mut Daemon, call: Call) -> Vec<News> {
    daemon.send(ToCompanion::Request { id: 1, call, valid: None, display: 0 }).await;
    let mut news = Vec::new();
    loop {
        match daemon.receive().await.unwrap() {
            FromCompanion::Notification(item) => news.push(item),
            FromCompanion::Reply { outcome, .. } => {
                assert_eq!(outcome, DONE);
                return news;
            }
            _ => {}
        }
    }
}

async fn follow(daemon: &mut Daemon) -> Vec<News> {
    news_before(daemon, Call::FollowNotifications {}).await
}

async fn news(daemon: &mut Daemon) -> Vec<News> {
    news_before(daemon, Call::Ping {}).await
}

fn on(shown: &Notification, deed: Deed) -> Call {
    Call::UseNotification(Use { key: shown.key.clone(), posted_ms: shown.posted_ms, title: shown.title.clone(), deed })
}

fn reply(index: u32, action: &str) -> Deed {
    Deed::Reply { index, action: action.into(), text: "Yes".into(), may_take_screen: false }
}

fn press(index: u32, action: &str, may_take_screen: bool) -> Deed {
    Deed::Press { index, action: action.into(), may_take_screen }
}

fn parcel(rig: &Rig) -> Notification {
    let actions = json!(["Mute", {"title": "Track", "takes_screen": true}, {"title": "Cancel", "needs_unlock": true}]);
    rig.notify(json!({"package": SHOP, "title": "Parcel", "text": "Soon", "reply": true, "actions": actions}))
}

fn report(tag: &str, text: &str) -> Call {
    Call::Report(Report { tag: tag.into(), title: "Task".into(), text: text.into(), is_failure: true })
}

#[tokio::test(start_paused = true)]
async fn a_follower_is_told_how_things_stand_each_time_and_at_each_switch() {
    let rig = Rig::new(36);
    let (mut daemon, _) = Daemon::connect(&rig, "a").await;
    let (first, off) = (rig.newest_notification(), [News::Off { is_allowed: false }]);
    assert_eq!(follow(&mut daemon).await, off);
    let showing = [News::Showing { notifications: vec![first, parcel(&rig)] }];
    assert_eq!(news(&mut daemon).await, []);

    rig.0.update(|phone| phone.allow_listener(LISTENER, true));
    assert_eq!(news(&mut daemon).await, showing);
    assert_eq!(follow(&mut daemon).await, showing);
    rig.0.update(|phone| phone.allow_listener(LISTENER, false));
    assert_eq!(news(&mut daemon).await, off);
}

#[tokio::test(start_paused = true)]
async fn news_is_pushed_at_once_in_order_and_only_to_a_connection_that_follows() {
    let (rig, mut daemon) = listening().await;
    follow(&mut daemon).await;
    let (began, posted) = (Instant::now(), parcel(&rig));
    rig.0.update(|phone| phone.cancel_notification(SHOP, "Parcel"));
    for expected in [News::Posted(posted.clone()), News::Removed { key: posted.key }] {
        assert_eq!(daemon.receive().await, Some(FromCompanion::Notification(expected)));
    }
    assert_eq!(Instant::now(), began);

    let (mut returned, _) = Daemon::connect(&rig, "a").await;
    parcel(&rig);
    assert_eq!(news(&mut returned).await, []);
}

#[tokio::test(start_paused = true)]
async fn one_fresh_list_replaces_too_much_unsent_news() {
    let (rig, mut daemon) = listening().await;
    follow(&mut daemon).await;
    for number in 0..300 {
        rig.notify(json!({"package": format!("app{}", number % 6), "title": number.to_string(), "text": ""}));
    }
    let news = news(&mut daemon).await;
    let [News::Showing { notifications }] = &news[..] else { panic!("{news:?}") };
    assert_eq!((notifications.len(), &*notifications[0].title, &*notifications[255].title), (256, "44", "299"));
}

#[tokio::test(start_paused = true)]
async fn a_reply_goes_from_a_dark_phone_and_comes_back_as_the_users_own() {
    let (rig, mut daemon) = listening().await;
    rig.0.update(Phone::sleep);
    let before = rig.newest_notification();
    assert_eq!(daemon.call(on(&before, reply(0, "Reply"))).await, DONE);
    let after = rig.newest_notification();
    let messages = Vec::from_iter(after.messages.iter().map(|message| (&*message.text, message.is_own)));
    assert_eq!((&after.key, messages), (&before.key, vec![("Lunch at noon?", false), ("Yes", true)]));
    assert_eq!(daemon.failure(on(&before, reply(0, "Reply"))).await, Some(Failure::WindowChanged));

    assert_eq!(daemon.call(on(&parcel(&rig), reply(0, "Reply"))).await, DONE);
    assert_eq!(rig.newest_notification().text, "You: Yes");
    let phone = rig.0.phone();
    let app = phone.apps.iter().find(|app| app.spec.package == MESSAGES).unwrap();
    assert_eq!([app.entries("sent"), app.entries("sent_Ada")], [["Yes"], ["Yes"]]);
    assert!(!phone.screen_on);
}

#[tokio::test(start_paused = true)]
async fn each_deed_is_logged_and_only_some_take_the_screen() {
    let (rig, mut daemon) = listening().await;
    let mut log = tempfile::tempfile().unwrap();
    rig.0.phone().log = InputLog::new(Some(log.try_clone().unwrap()));
    let deeds = [
        (reply(0, "Reply"), "reply", "Yes", false),
        (press(1, "Mute", false), "press", "Mute", false),
        (press(2, "Track", true), "press", "Track", true),
        (Deed::Open {}, "open", "", true),
        (Deed::Dismiss {}, "dismiss", "", false),
    ];
    for (deed, did, text, takes_screen) in deeds.clone() {
        rig.0.update(|phone| phone.force_stop(SHOP));
        assert_eq!(daemon.call(on(&parcel(&rig), deed)).await, DONE);
        assert_eq!(rig.newest_notification().package == SHOP, did == "reply", "{did}");
        let phone = rig.0.phone();
        assert_eq!(phone.foreground_package() == SHOP, takes_screen, "{did}");
        assert_eq!(
            json!(phone.notifications.used.last()),
            json!({"package": SHOP, "tag": "Parcel", "did": did, "text": text})
        );
    }
    let mut lines = String::new();
    log.rewind().and_then(|()| log.read_to_string(&mut lines)).unwrap();
    let lines = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let logged = lines.map(|line| json!([line["kind"], line["via"], line["package"], line["did"], line["text"]]));
    assert_eq!(
        Vec::from_iter(logged),
        deeds.map(|(_, did, text, _)| json!(["notification", "companion", SHOP, did, text]))
    );
}

#[tokio::test(start_paused = true)]
async fn a_deed_that_does_not_fit_does_nothing() {
    use Failure::{Locked, NotFound, Paused, Rejected, Unsupported, WindowChanged};
    let (rig, mut daemon) = listening().await;
    let shown = parcel(&rig);
    let stuck = rig.notify(json!({"package": "a.b", "title": "Saving", "text": "", "ongoing": true}));
    rig.0.update(Phone::lock);
    for (call, failure) in [
        (on(&Notification { key: "gone".into(), ..shown.clone() }, Deed::Dismiss {}), NotFound),
        (on(&Notification { title: "Other".into(), ..shown.clone() }, Deed::Dismiss {}), WindowChanged),
        (on(&shown, press(1, "Track", true)), WindowChanged),
        (on(&shown, press(9, "Mute", true)), WindowChanged),
        (on(&shown, press(0, "Reply", true)), Rejected),
        (on(&shown, reply(1, "Mute")), Rejected),
        (on(&shown, press(2, "Track", false)), Rejected),
        (on(&stuck, Deed::Dismiss {}), Rejected),
        (on(&stuck, Deed::Open {}), Rejected),
        (on(&shown, press(2, "Track", true)), Locked),
        (on(&shown, press(3, "Cancel", false)), Locked),
        (on(&shown, Deed::Open {}), Locked),
    ] {
        assert_eq!(daemon.failure(call.clone()).await, Some(failure), "{call:?}");
    }
    let dismiss = on(&shown, Deed::Dismiss {});
    assert_eq!(daemon.raw_failure(&json!(dismiss), &Value::Null).await, Some(Unsupported));
    rig.0.update(|phone| phone.allow_listener(LISTENER, false));
    assert_eq!(daemon.failure(dismiss.clone()).await, Some(Unsupported));
    rig.0.update(|phone| phone.set_paused(true));
    assert_eq!(daemon.failure(dismiss).await, Some(Paused));
    let notifications = &rig.0.phone().notifications;
    assert_eq!((notifications.used.len(), notifications.showing.len()), (0, 3));
}

#[tokio::test(start_paused = true)]
async fn a_report_needs_the_permission_is_kept_by_tag_and_is_hidden_from_the_listener() {
    let (rig, mut daemon) = listening().await;
    let at_first = follow(&mut daemon).await;
    assert_eq!(daemon.failure(report("a", "Refused")).await, Some(Failure::Rejected));
    rig.run(&format!("pm grant {PACKAGE} {POST_PERMISSION}")).await;
    rig.0.update(|phone| phone.set_paused(true));
    for (tag, text) in [("a", "Old"), ("b", "Other"), ("a", "New")] {
        assert_eq!(news_before(&mut daemon, report(tag, text)).await, []);
    }
    let kept = ["Other", "New"].map(|text| json!({"title": "Task", "text": text, "is_failure": true}));
    assert_eq!(rig.0.phone().reports(), kept);
    assert_eq!(follow(&mut daemon).await, at_first);
    rig.0.update(|phone| phone.set_paused(false));
    assert_eq!(daemon.failure(on(&rig.newest_notification(), Deed::Dismiss {})).await, Some(Failure::NotFound));

    rig.run(&format!("pm revoke {PACKAGE} {POST_PERMISSION}")).await;
    let phone = rig.0.phone();
    assert!(phone.reports().is_empty() && phone.companion.client.is_none());
}

#[tokio::test(start_paused = true)]
async fn listeners_are_on_the_mark_only_while_no_notification_can_name_them() {
    let (rig, mut daemon) = listening().await;
    let listeners = Some(Readers { names: vec!["scout".into()], count: 1 });
    daemon.call(Call::Show(Overlay { listeners, ..Overlay::default() })).await;
    assert_eq!(rig.0.scene().panels[0].lines[0].0, "scout is listening");
    rig.run(&format!("pm grant {PACKAGE} {POST_PERMISSION}")).await;
    assert!(rig.0.scene().panels.is_empty());
    assert_eq!(rig.newest_notification().text, "scout");
    daemon.call(Call::Show(Overlay::default())).await;
    assert_eq!(rig.newest_notification().package, MESSAGES);
}
