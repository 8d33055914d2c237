//! The conversations about notifications.

use phoned_wire::notifications::{Deed, News, Notification, Report, Use};

use super::*;

const APP: &str = "com.example.shop";

impl Peer {
    fn next_news(&mut self) -> News {
        while self.news.is_empty() {
            self.receive().unwrap();
        }
        self.news.remove(0)
    }

    #[track_caller]
    fn next_posted(&mut self) -> Notification {
        match self.next_news() {
            News::Posted(posted) => posted,
            other => panic!("{other:?}"),
        }
    }
}

fn notify(subject: &mut Subject, mut notification: Value) {
    notification["package"] = APP.into();
    (subject.owner)(&format!("notify {notification}"));
}

fn on(posted: &Notification, deed: Deed) -> Call {
    Call::UseNotification(Use {
        key: posted.key.clone(),
        posted_ms: posted.posted_ms,
        title: posted.title.clone(),
        deed,
    })
}

fn reply(text: &str) -> Deed {
    Deed::Reply { index: 0, action: "Reply".into(), text: text.into(), may_take_screen: false }
}

fn press(index: u32, action: &str) -> Deed {
    Deed::Press { index, action: action.into(), may_take_screen: false }
}

pub fn they_are_heard_once_the_listener_is_on(subject: &mut Subject) {
    let mut peer = Peer::connect(subject);
    notify(subject, json!({ "title": "Shipped", "text": "It is on its way", "ongoing": true }));
    peer.done(Call::FollowNotifications {});
    assert_eq!(std::mem::take(&mut peer.news), [News::Off { is_allowed: false }]);

    (subject.owner)("listener on");
    let News::Showing { notifications } = peer.next_news() else { panic!("no list") };
    let [shipped] = notifications.try_into().unwrap();
    assert_eq!((&*shipped.package, &*shipped.title, &*shipped.text), (APP, "Shipped", "It is on its way"));
    assert!(shipped.is_ongoing && !shipped.can_dismiss && shipped.messages.is_empty() && shipped.posted_ms > 0);
    peer.fails(on(&shipped, Deed::Dismiss {}), Failure::Rejected);

    // Its own are for the owner alone.
    peer.done(Call::Report(Report {
        tag: "a".into(),
        title: "ada: done".into(),
        text: "I replied.".into(),
        is_failure: false,
    }));
    let reports = (subject.owner)("reports");
    assert_eq!((&reports[0]["title"], &reports[0]["text"]), (&json!("ada: done"), &json!("I replied.")));
    (subject.owner)(&format!("cancel {}", json!({ "package": APP, "tag": "Shipped" })));
    assert_eq!(peer.next_news(), News::Removed { key: shipped.key });

    for sender in ["Ada", "Sam"] {
        notify(subject, json!({ "title": "Family", "conversation": "Family", "sender": sender, "text": "नमस्ते 👍🏽" }));
    }
    let group = [peer.next_posted(), peer.next_posted()].into_iter().last().unwrap();
    let said = Vec::from_iter(group.messages.iter().map(|message| (&*message.sender, &*message.text, message.is_own)));
    assert_eq!(said, [("Ada", "नमस्ते 👍🏽", false), ("Sam", "नमस्ते 👍🏽", false)]);
    assert!(group.is_group_conversation && group.conversation == "Family");

    (subject.owner)("listener off");
    assert_eq!(peer.next_news(), News::Off { is_allowed: false });
    peer.fails(on(&group, Deed::Dismiss {}), Failure::Unsupported);
}

pub fn they_are_used_only_as_they_were_read(subject: &mut Subject) {
    (subject.owner)("listener on");
    let mut peer = Peer::connect(subject);
    peer.done(Call::FollowNotifications {});
    while !matches!(peer.next_news(), News::Showing { .. }) {}
    let mut from = |peer: &mut Peer, sender: &str, needs_unlock: bool| {
        let actions = ["Mark as read"];
        notify(
            subject,
            json!({ "title": sender, "sender": sender, "text": "Hi", "reply": true, "actions": actions, "needs_unlock": needs_unlock }),
        );
        peer.next_posted()
    };
    let (ada, sam) = (from(&mut peer, "Ada", false), from(&mut peer, "Sam", true));
    let kinds =
        Vec::from_iter(sam.actions.iter().map(|it| (&*it.title, it.takes_text, it.takes_screen, it.needs_unlock)));
    assert_eq!(kinds, [("Reply", true, false, true), ("Mark as read", false, false, true)]);

    peer.fails(on(&Notification { key: "gone".into(), ..ada.clone() }, reply("No")), Failure::NotFound);
    peer.fails(on(&Notification { posted_ms: 1, ..ada.clone() }, reply("No")), Failure::WindowChanged);
    peer.fails(on(&Notification { title: "Sam".into(), ..ada.clone() }, reply("No")), Failure::WindowChanged);
    peer.fails(on(&ada, press(1, "Delete")), Failure::WindowChanged);
    peer.fails(on(&ada, press(0, "Reply")), Failure::Rejected);
    let late = peer.call_while(Validity::default(), on(&ada, reply("No")));
    assert!(matches!(late, Outcome::Failed { code: Failure::Expired, .. }), "{late:?}");
    peer.done(Call::SetPaused { paused: true });
    peer.fails(on(&ada, reply("No")), Failure::Paused);
    peer.done(Call::SetPaused { paused: false });

    (subject.owner)("lock");
    peer.fails(on(&sam, reply("No")), Failure::Locked);
    peer.fails(on(&ada, Deed::Open {}), Failure::Locked);
    peer.done(on(&ada, reply("Ça va 👍")));
    let echo = peer.next_posted();
    assert!(echo.key == ada.key && echo.messages[1].is_own && echo.messages[1].text == "Ça va 👍", "{echo:?}");
    (subject.owner)("unlock");
    peer.done(on(&sam, press(1, "Mark as read")));
    peer.done(on(&echo, Deed::Dismiss {}));
    let used = |tag, did, text| json!({ "package": APP, "tag": tag, "did": did, "text": text });
    let wanted =
        json!([used("Ada", "reply", "Ça va 👍"), used("Sam", "press", "Mark as read"), used("Ada", "dismiss", "")]);
    assert_eq!(wait_for("the apps", || Some((subject.owner)("used")).filter(|used| !used[2].is_null())), wanted);
}
