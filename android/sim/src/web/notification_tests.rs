use axum::http::StatusCode;
use phoned_wire::notifications::{Action, MAX_MESSAGES, MAX_TEXT_CHARS};
use serde_json::{Value, json};

use super::Reply;
use super::notifications::{cancel, notify, switch_listener};
use crate::phone::Phone;
use crate::phone::notifications::MESSAGES;
use crate::testing::Rig;

async fn post(rig: &Rig, body: Value) -> Reply {
    notify(&rig.0, body.to_string().as_bytes()).await
}

#[tokio::test(start_paused = true)]
async fn a_bare_post_is_a_conversation_only_in_messages() {
    let rig = Rig::new(36);
    let answer = post(&rig, json!({"package": MESSAGES, "title": "Sam", "text": "Hi"})).await.unwrap();
    let chat = rig.newest_notification();
    assert_eq!(answer.0, json!({"key": "0|com.example.messages|1|Sam|10104", "posted_ms": chat.posted_ms}));
    assert_eq!((&*chat.app_label, &*chat.messages[0].sender, &*chat.actions[0].title), ("Messages", "Sam", "Reply"));
    assert!(chat.actions[0].takes_text && chat.can_open && chat.can_dismiss && !chat.is_group_conversation);

    let _ = post(&rig, json!({"package": "a.b", "title": "Sam", "text": "é".repeat(5000)})).await.unwrap();
    let plain = rig.newest_notification();
    assert!(plain.messages.is_empty() && plain.actions.is_empty() && plain.app_label.is_empty() && !plain.can_open);
    assert!(plain.posted_ms > chat.posted_ms);
    assert_eq!(plain.text.chars().count(), MAX_TEXT_CHARS);
}

#[tokio::test(start_paused = true)]
async fn a_conversation_gathers_its_last_messages_and_has_the_actions_asked_for() {
    let rig = Rig::new(36);
    for number in 0..12 {
        let body = json!({
            "package": "a.b", "title": "Team", "text": number.to_string(), "sender": "Sam", "conversation": "Team",
            "reply": true, "actions": ["Mute", {"title": "Call", "takes_screen": true}], "needs_unlock": true,
            "ongoing": true,
        });
        let _ = post(&rig, body).await.unwrap();
    }
    let chat = rig.newest_notification();
    assert_eq!((chat.messages.len(), &*chat.messages[0].text, &*chat.text), (MAX_MESSAGES, "2", "11"));
    assert!(chat.is_group_conversation && chat.is_ongoing && !chat.can_dismiss);
    assert_eq!(Vec::from_iter(chat.actions.iter().map(|action| &action.title)), ["Reply", "Mute", "Call"]);
    assert_eq!(
        chat.actions[2],
        Action { title: "Call".into(), takes_screen: true, needs_unlock: true, ..Action::default() }
    );
    assert_eq!(rig.0.phone().notifications.showing.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_burst_leaves_an_apps_newest_fifty() {
    let rig = Rig::new(36);
    let _ = post(&rig, json!({"package": "a.b", "title": "T", "text": "x", "count": 70})).await.unwrap();
    let showing = rig.0.phone().notifications.showing.clone();
    assert_eq!((showing.len(), &*showing[1].tag, &*showing[50].content.text), (51, "T 21", "x 70"));
    assert!(showing.is_sorted_by(|earlier, later| earlier.content.posted_ms < later.content.posted_ms));
}

#[tokio::test(start_paused = true)]
async fn a_bad_post_says_what_is_wrong_and_posts_nothing() {
    let rig = Rig::new(36);
    for (key, value, said) in [
        ("titel", json!("x"), "unknown field `titel`"),
        ("actions", json!([{"take_text": true}]), "unknown field `take_text`"),
        ("actions", json!([1]), "a title or an object"),
        ("count", json!(0), "count must be"),
        ("package", json!(""), "package is empty"),
    ] {
        let mut body = json!({"package": "a.b", "title": "T", "text": "x"});
        body[key] = value;
        let (status, message) = post(&rig, body).await.unwrap_err();
        assert!(status == StatusCode::BAD_REQUEST && message.contains(said), "{message}");
    }
    assert_eq!(rig.0.phone().notifications.showing.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn cancel_and_the_switch_need_something_to_act_on() {
    let (rig, first) = (Rig::new(36), br#"{"package": "com.example.messages", "tag": ""}"#);
    assert!(cancel(&rig.0, first).is_ok() && rig.0.phone().notifications.showing.is_empty());
    assert_eq!(cancel(&rig.0, first).unwrap_err().0, StatusCode::NOT_FOUND);
    for on in [true, false] {
        let _ = switch_listener(&rig.0, json!({"on": on}).to_string().as_bytes()).unwrap();
        assert_eq!(rig.0.phone().is_listener_bound(), on);
    }
    rig.0.update(Phone::uninstall_companion);
    assert_eq!(switch_listener(&rig.0, br#"{"on": true}"#).unwrap_err().0, StatusCode::CONFLICT);
}
