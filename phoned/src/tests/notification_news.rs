//! Watching notifications, and telling news from the rest.

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use phoned_proto::v1::notification_service_server::NotificationService;
use phoned_proto::v1::watch_notifications_response::Event;
use phoned_wire::notifications::{self as wire, News};

use super::notifications::{CHAT, chat};
use super::*;

struct Watch(BoxStream<'static, Result<WatchNotificationsResponse, Status>>);

impl Rig {
    async fn watch(&self, filter: NotificationFilter, after_sequence: u64) -> Result<Watch> {
        let request = WatchNotificationsRequest { filter: Some(filter), after_sequence };
        done(self.api.watch_notifications(self.request(request)).await).map(Watch)
    }

    /// With what shows taken off it.
    async fn watch_all(&self) -> Watch {
        let mut watch = self.watch(NotificationFilter::default(), 0).await.unwrap();
        assert!(watch.line().await.starts_with("showing"));
        watch
    }
}

impl Watch {
    async fn next(&mut self) -> Result<WatchNotificationsResponse> {
        let next = tokio::time::timeout(60 * SECOND, self.0.next()).await;
        next.expect("nothing came").unwrap().map_err(Error::from)
    }

    async fn line(&mut self) -> String {
        let told = self.next().await.unwrap();
        let said = |shown: &Notification| shown.messages.last().map_or(shown.text.clone(), |last| last.text.clone());
        let line = match told.event.unwrap() {
            Event::Showing(all) => format!("showing {}", all.notifications.len()),
            Event::Posted(shown) => format!("posted {}", said(&shown)),
            Event::Changed(shown) => format!("changed {}", said(&shown)),
            Event::Removed(_) => "removed".to_owned(),
            Event::Interruption(why) => why.reason,
        };
        [line.as_str(), if told.news { " (news)" } else { "" }, if told.gap { " (gap)" } else { "" }].concat()
    }
}

fn plain(posted_ms: u64, text: &str) -> wire::Notification {
    wire::Notification { title: "Shop".into(), text: text.into(), actions: Vec::new(), ..chat("shop", posted_ms, &[]) }
}

#[tokio::test(start_paused = true)]
async fn one_approval_covers_a_watch_which_the_phone_names_and_stop_ends() {
    let rig = Rig::with_ada(&[]).await;
    let (watch, asked) = rig.answered(rig.watch(NotificationFilter::default(), 0), Answer::AllowOnce).await;
    let mut watch = watch.unwrap();
    assert_eq!(
        (asked.question.as_str(), watch.line().await.as_str()),
        ("agent wants to listen to all notifications", "showing 1")
    );
    assert_eq!(rig.phone.state().overlay.listeners.clone().unwrap().names, ["agent"]);
    sleep(3600 * SECOND).await;
    rig.post(plain(2000, "Shipped")).await;
    rig.phone.tell(News::Removed { key: "shop".into() }).await;
    assert_eq!([watch.line().await, watch.line().await], ["posted Shipped (news)", "removed"]);

    rig.phone.owner(OwnerAct::Stop {});
    assert_eq!(watch.next().await.unwrap_err().reason, Reason::OwnerBusy);
    until(|| rig.phone.state().overlay.listeners.is_none().then_some(())).await;
}

#[tokio::test(start_paused = true)]
async fn a_pause_hides_what_comes_and_goes_in_it_even_from_a_watch_that_resumes() {
    let rig = Rig::with_ada(&[Rule::Private]).await;
    let mut watch = rig.watch(NotificationFilter::default(), 0).await.unwrap();
    let before = watch.next().await.unwrap().sequence;
    rig.phone.owner(OwnerAct::Pause {});
    assert_eq!(watch.line().await, "PAUSED");
    assert_eq!(failure(rig.listed().await), Some((Reason::Paused, false)));
    rig.post(plain(2000, "For your eyes")).await;
    rig.phone.tell(News::Removed { key: "shop".into() }).await;
    tokio::task::yield_now().await;
    rig.phone.owner(OwnerAct::Resume {});
    assert_eq!(watch.line().await, "showing 1 (gap)");
    assert_eq!(rig.watch(NotificationFilter::default(), before).await.unwrap().line().await, "showing 1 (gap)");
}

#[tokio::test(start_paused = true)]
async fn a_watch_resumes_from_its_number_or_announces_a_gap() {
    let rig = Rig::with_ada(&[Rule::Private]).await;
    let mut first = rig.watch_all().await;
    rig.post(plain(2000, "One")).await;
    let number = first.next().await.unwrap().sequence;
    rig.post(plain(3000, "Two")).await;
    let resumed = async |after| rig.watch(NotificationFilter::default(), after).await.unwrap().line().await;
    assert_eq!(resumed(number).await, "changed Two (news)");
    assert_eq!([resumed(7).await, resumed(u64::MAX).await], ["showing 2 (gap)", "showing 2 (gap)"]);

    // The first has stopped reading, and holds nothing up.
    for count in 0..2000 {
        rig.post(plain(4000 + count, &format!("Number {count}"))).await;
    }
    assert_eq!(resumed(number).await, "showing 2 (gap)");
    let mut read = 0;
    while first.line().await != "showing 2 (gap)" {
        read += 1;
    }
    assert!(read < 10, "{read}");

    rig.phone.state().follower = None;
    assert_eq!(first.line().await, "showing 1 (gap)");
}

#[tokio::test(start_paused = true)]
async fn what_an_app_posts_in_answer_to_a_reply_is_no_news_but_the_same_words_from_the_other_side_are() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Send]).await;
    let (mut watch, key) = (rig.watch_all().await, rig.key().await);
    rig.reply(&key, "OK", &[Rule::Send]).await.unwrap();
    let mut said = vec![("Ada", "Lunch?"), ("You", "OK")];
    rig.post(chat("ada", 2000, &said)).await;
    assert_eq!(watch.line().await, "changed OK");
    said.push(("Ada", "OK"));
    rig.post(chat("ada", 3000, &said)).await;
    assert_eq!(watch.line().await, "changed OK (news)");

    // Taken down and put up again, as many apps do when another chat has a message.
    sleep(7200 * SECOND).await;
    rig.phone.tell(News::Removed { key: "ada".into() }).await;
    rig.post(chat("ada", 4000, &said)).await;
    assert_eq!([watch.line().await, watch.line().await], ["removed", "posted OK"]);
}

#[tokio::test(start_paused = true)]
async fn with_no_conversation_an_echo_is_known_by_its_time_or_its_words() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Send]).await;
    let with_reply =
        |posted_ms, text| wire::Notification { actions: chat("", 0, &[]).actions, ..plain(posted_ms, text) };
    let mut watch = rig.watch_all().await;
    rig.post(with_reply(2000, "Where shall I leave it?")).await;
    assert_eq!(watch.line().await, "posted Where shall I leave it? (news)");
    rig.reply(&rig.key().await, "At the door", &[Rule::Send]).await.unwrap();
    for (posted_ms, text, news) in
        [(3000, "Sent", ""), (4000, "You: At the door", ""), (5000, "It is at the door", " (news)")]
    {
        rig.post(with_reply(posted_ms, text)).await;
        assert_eq!([watch.line().await, watch.line().await], [format!("posted {text}{news}"), "removed".to_owned()]);
        sleep(60 * SECOND).await;
    }
    rig.post(wire::Notification { key: "download".into(), is_ongoing: true, ..plain(6000, "40%") }).await;
    assert_eq!(watch.line().await, "posted 40%");
}

#[tokio::test(start_paused = true)]
async fn a_filter_takes_a_whole_name_and_only_the_new_message_and_cannot_spell_out_a_code() {
    let rig = Rig::with_ada(&[Rule::Private]).await;
    let filter = NotificationFilter { apps: vec![CHAT.into()], sender: " ada ".into(), pattern: "lunch|48".into() };
    let mut watch = rig.watch(filter, 0).await.unwrap();
    assert_eq!(watch.line().await, "showing 1");
    rig.post(chat("adam", 2000, &[("Adam", "Lunch?")])).await;
    rig.post(chat("code", 3000, &[("Ada", "Your code is 482913")])).await;
    rig.post(chat("ada", 4000, &[("Ada", "Lunch?"), ("Ada", "Hello?")])).await;
    rig.post(chat("work", 5000, &[("\u{2068}Ada\u{2069}", "LUNCH!")])).await;
    assert_eq!([watch.line().await, watch.line().await], ["changed Hello?", "posted LUNCH! (news)"]);

    let wrong =
        rig.watch(NotificationFilter { pattern: "(lunch".into(), ..Default::default() }, 0).await.err().unwrap();
    assert_eq!(wrong.message, "the pattern is not valid: unclosed group");
}

#[tokio::test(start_paused = true)]
async fn the_same_words_from_someone_else_are_news_and_get_another_key() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Send]).await;
    let (mut watch, key) = (rig.watch_all().await, rig.key().await);
    rig.reply(&key, "OK", &[Rule::Send]).await.unwrap();
    rig.post(chat("sam", 2000, &[("Sam", "OK")])).await;
    rig.post(plain(2500, "Shipped")).await;
    rig.post(chat("ada", 3000, &[("Bob", "OK")])).await;
    let lines = [watch.line().await, watch.line().await, watch.line().await];
    assert_eq!(lines, ["posted OK (news)", "posted Shipped (news)", "posted OK (news)"]);
    assert_eq!(failure(rig.reply(&key, "Love you", &[Rule::Send]).await), Some((Reason::TargetNotFound, false)));
}

#[tokio::test(start_paused = true)]
async fn an_echo_is_known_where_the_app_has_called_the_user_you_before() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Send]).await;
    let mut said = vec![("Ada", "Lunch?"), ("You", "Where?"), ("Ada", "Here")];
    rig.phone.state().notifications = vec![chat("ada", 1000, &said)];
    let (mut watch, key) = (rig.watch_all().await, rig.key().await);
    rig.reply(&key, "OK", &[Rule::Send]).await.unwrap();
    said.push(("You", "OK"));
    rig.post(chat("ada", 2000, &said)).await;
    rig.post(wire::Notification { package: "com.termux.api".into(), ..plain(3000, "An agent's own") }).await;
    assert_eq!([watch.line().await, watch.line().await], ["changed OK", "posted An agent's own"]);
}

#[tokio::test(start_paused = true)]
async fn a_wait_gives_only_what_came_after_its_number_even_through_a_gap() {
    let rig = Rig::with_ada(&[Rule::Private]).await;
    let wait = async |after_sequence| {
        let request = WaitForNotificationRequest { after_sequence, ..Default::default() };
        done(rig.api.wait_for_notification(rig.request(request)).await)
            .map(|it| (it.notification.unwrap().text, it.sequence))
    };
    let number = wait(0).await.unwrap_err().facts["sequence"].parse().unwrap();
    let notifications = [rig.phone.state().notifications.clone(), vec![plain(2000, "Shipped")]].concat();
    rig.phone.tell(News::Showing { notifications: notifications.clone() }).await;
    let (text, number) = wait(number).await.unwrap();
    assert_eq!(text, "Shipped");
    rig.phone.tell(News::Showing { notifications }).await;
    assert_eq!(failure(wait(number).await), Some((Reason::WaitTimeout, false)));
}

#[tokio::test(start_paused = true)]
async fn an_approval_does_not_reach_back_and_one_that_leaves_the_filter_is_removed() {
    let rig = Rig::with_ada(&[]).await;
    let before = rig.as_owner().watch(NotificationFilter::default(), 0).await.unwrap().next().await.unwrap().sequence;
    rig.post(plain(2000, "Parcel for your eyes")).await;
    rig.phone.tell(News::Removed { key: "shop".into() }).await;
    let filter = NotificationFilter { pattern: "parcel".into(), ..Default::default() };
    let mut watch = rig.answered(rig.watch(filter, before), Answer::AllowOnce).await.0.unwrap();
    assert_eq!(watch.line().await, "showing 0 (gap)");
    rig.post(plain(3000, "Parcel")).await;
    rig.post(plain(4000, "Delivered")).await;
    assert_eq!([watch.line().await, watch.line().await], ["posted Parcel (news)", "removed"]);
}

#[tokio::test(start_paused = true)]
async fn a_phone_that_is_away_is_tried_less_and_less_often() {
    let rig = Rig::with_ada(&[Rule::Private]).await;
    let mut watch = rig.watch_all().await;
    rig.phone.edit(|state| (state.follower, state.failed_follows) = (None, Some(0)));
    assert_eq!(watch.line().await, "COMPANION_UNAVAILABLE");
    sleep(100 * SECOND).await;
    assert!(rig.phone.state().failed_follows.take().is_some_and(|count| count < 20));
    assert_eq!(watch.line().await, "showing 1 (gap)");
}

#[tokio::test(start_paused = true)]
async fn a_watch_ends_with_the_configs_grant() {
    let rig = Rig::with_ada(&[Rule::Private]).await;
    let mut watch = rig.watch_all().await;
    std::fs::write(rig.api.home.config(), "countdown = 0").unwrap();
    rig.post(plain(2000, "Shipped")).await;
    assert_eq!(watch.next().await.unwrap_err().reason, Reason::PolicyDenied);
}
