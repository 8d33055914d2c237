//! Answering notifications with no lease.

use phoned_proto::v1::notification_service_server::NotificationService;
use phoned_proto::v1::system_service_server::SystemService;
use phoned_wire::notifications::{self as wire, News};

use super::*;

pub const CHAT: &str = "com.example.chat";

/// A conversation. A sender of "" is the phone's own user.
pub fn chat(tag: &str, posted_ms: u64, said: &[(&str, &str)]) -> wire::Notification {
    let message = |(time_ms, (sender, text)): (u64, &(&str, &str))| wire::Message {
        sender: (*sender).into(),
        text: (*text).into(),
        time_ms,
        is_own: sender.is_empty(),
    };
    let action = |title: &str| wire::Action { title: title.into(), takes_text: title == "Reply", ..Default::default() };
    wire::Notification {
        key: tag.into(),
        posted_ms,
        package: CHAT.into(),
        title: said.first().map_or("", |first| first.0).into(),
        messages: (1..).zip(said).map(message).collect(),
        actions: ["Reply", "Mark as read", "Delete"].map(action).into(),
        can_dismiss: true,
        can_open: true,
        ..Default::default()
    }
}

impl Rig {
    /// Ada's message shows, and the agent has no lease.
    pub(super) async fn with_ada(granted: &[Rule]) -> Self {
        let rig = Self::new(&["Maps"], granted).await;
        let release = ReleaseLeaseRequest { lease: rig.lease.clone(), ..Default::default() };
        done(rig.api.release_lease(rig.request(release)).await).unwrap();
        rig.phone.state().notifications = vec![chat("ada", 1000, &[("Ada", "Lunch?")])];
        rig.named("agent")
    }

    pub(super) async fn listed(&self) -> Result<Vec<Notification>> {
        let listed = self.api.list_notifications(self.request(ListNotificationsRequest::default())).await;
        done(listed).map(|listed| listed.notifications)
    }

    pub(super) async fn key(&self) -> String {
        self.as_owner().listed().await.unwrap().remove(0).key
    }

    pub(super) async fn reply(&self, key: &str, text: &str, allow: &[Rule]) -> Result<()> {
        let (lease, allow) = (self.lease.clone(), allow.iter().map(|rule| (*rule).into()).collect());
        let request =
            ReplyToNotificationRequest { lease, key: key.into(), text: text.into(), allow, ..Default::default() };
        done(self.api.reply_to_notification(self.request(request)).await).map(drop)
    }

    async fn press(&self, key: &str, action: &str) -> Result<()> {
        let request = PressNotificationActionRequest { key: key.into(), action: action.into(), ..Default::default() };
        done(self.api.press_notification_action(self.request(request)).await).map(drop)
    }

    pub(super) async fn post(&self, posted: wire::Notification) {
        self.phone.tell(News::Posted(posted)).await;
        tokio::task::yield_now().await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_reply_is_approved_with_its_recipient_and_text_and_takes_no_lease() {
    let rig = Rig::with_ada(&[]).await;
    let key = rig.key().await;
    let (replied, asked) = rig.answered(rig.reply(&key, "At noon", &[]), Answer::AllowForTask).await;
    replied.unwrap();
    assert_eq!(asked.question, "agent wants to reply to a notification of com.example.chat");
    assert_eq!((&asked.facts[..2], asked.is_for_once), (&["To: Ada".to_owned(), "Text: At noon".to_owned()][..], true));
    assert!(rig.landed()[0].contains("At noon") && rig.api.control.sharing().holder.is_none());
    assert!(rig.receipts()[0].contains("Ada") && !rig.journal().concat().contains("At noon"), "{:?}", rig.journal());

    // "Allow for this task" has no lease to stay on.
    let (again, _) = rig.answered(rig.reply(&key, "At noon", &[]), Answer::Deny).await;
    assert_eq!((failure(again), rig.landed().len()), (Some((Reason::PolicyDenied, false)), 1));
}

#[tokio::test(start_paused = true)]
async fn a_rule_that_is_granted_in_advance_counts_only_where_it_is_asked_for() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Send]).await;
    let key = rig.key().await;
    assert_eq!(failure(rig.reply(&key, "Unasked", &[]).await), Some((Reason::PolicyDenied, false)));
    rig.reply(&key, "Asked", &[Rule::Send]).await.unwrap();
    assert_eq!(rig.landed().len(), 1);

    let ungranted = Rig::with_ada(&[Rule::Private]).await;
    assert_eq!(
        failure(ungranted.reply(&ungranted.key().await, "Hi", &[Rule::Send]).await),
        Some((Reason::PolicyDenied, false))
    );
}

#[tokio::test(start_paused = true)]
async fn an_allow_does_not_outlast_a_pause_a_stop_or_the_owners_words() {
    let talk = OwnerAct::Talk { text: "Shorter".into(), question: None, background: false };
    for (act, reason) in
        [(OwnerAct::Pause {}, Reason::Paused), (OwnerAct::Stop {}, Reason::OwnerBusy), (talk, Reason::OwnerSpoke)]
    {
        let rig = Rig::with_ada(&[Rule::Private]).await;
        let key = rig.key().await;
        let owner = async {
            rig.answer(Answer::AllowOnce, || ()).await;
            rig.phone.owner(act);
        };
        let (replied, ()) = tokio::join!(rig.reply(&key, "At noon", &[]), owner);
        assert_eq!((failure(replied), rig.landed()), (Some((reason, false)), vec![]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_notification_that_now_has_another_sender_is_not_answered() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Send]).await;
    let key = rig.key().await;
    rig.post(chat("ada", 2000, &[("Ada", "Lunch?"), ("Ada", "Or dinner?")])).await;
    rig.reply(&key, "Dinner", &[Rule::Send]).await.unwrap();
    rig.post(chat("ada", 3000, &[("Sam", "Did you tell her?")])).await;
    assert_eq!(failure(rig.reply(&key, "Love you", &[Rule::Send]).await), Some((Reason::TargetNotFound, false)));

    rig.post(wire::Notification { is_group_conversation: true, ..chat("ada", 4000, &[("Ada", "Hi all")]) }).await;
    assert_eq!(rig.listed().await.unwrap()[0].recipient, "Ada (group)");
    rig.post(wire::Notification { conversation: "Family".into(), ..chat("ada", 5000, &[("Ada", "Hi all")]) }).await;
    assert_eq!(rig.listed().await.unwrap()[0].recipient, "Family (group)");
}

#[tokio::test(start_paused = true)]
async fn an_action_is_judged_by_its_name_and_by_what_its_app_says_of_it() {
    let rig = Rig::with_ada(&[Rule::Private]).await;
    let key = rig.key().await;
    rig.press(&key, "mark as READ").await.unwrap();
    let denied = async |action| rig.press(&key, action).await.unwrap_err().facts["rule"].clone();
    assert_eq!(denied("Delete").await, "delete");
    assert_eq!(failure(rig.press(&key, "Reply").await), Some((Reason::TargetNotFound, false)));

    let mut posted = chat("ada", 2000, &[("Ada", "Lunch?")]);
    posted.actions[1].semantic = wire::semantic::REPLY;
    rig.post(posted).await;
    assert_eq!((denied("Mark as read").await, rig.landed().len()), ("send".to_owned(), 1));
}

#[tokio::test(start_paused = true)]
async fn only_what_its_app_guards_is_refused_on_a_locked_phone_and_only_the_screen_needs_a_lease() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Send]).await;
    let key = rig.key().await;
    rig.phone.state().is_locked = true;
    rig.reply(&key, "From a pocket", &[Rule::Send]).await.unwrap();
    let mut posted = chat("ada", 2000, &[("Ada", "Lunch?")]);
    (posted.actions[0].needs_unlock, posted.actions[1].takes_screen) = (true, true);
    rig.post(posted).await;
    assert_eq!(failure(rig.reply(&key, "Again", &[Rule::Send]).await), Some((Reason::PhoneLocked, false)));
    assert_eq!(failure(rig.press(&key, "Mark as read").await), Some((Reason::LeaseRequired, false)));
    assert_eq!(rig.landed().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_request_waits_its_turn_behind_the_drivers_and_each_answer_is_for_its_own() {
    let rig = Rig::new(&CHECKOUT, &[Rule::Private]).await;
    rig.phone.state().notifications = vec![chat("ada", 1000, &[("Ada", "Lunch?")])];
    let (other, key) = (rig.named("other"), rig.key().await);
    let owner = async {
        until(|| (rig.api.control.approvals().len() == 2).then_some(())).await;
        let shown =
            until(|| rig.phone.state().overlay.approval.clone().filter(|it| it.question.contains("Pay now"))).await;
        rig.phone.owner(OwnerAct::Answer { approval: shown.id, answer: Answer::Deny });
        let next = until(|| rig.phone.state().overlay.approval.clone().filter(|it| it.id != shown.id)).await;
        rig.phone.owner(OwnerAct::Answer { approval: next.id, answer: Answer::AllowOnce });
    };
    let (paid, replied, ()) = tokio::join!(rig.tap("Pay now"), other.reply(&key, "At noon", &[]), owner);
    assert_eq!((failure(paid), replied, rig.landed().len()), (Some((Reason::PolicyDenied, false)), Ok(()), 1));
}

#[tokio::test(start_paused = true)]
async fn talk_under_anothers_banner_takes_the_request_down_and_reaches_its_agent_too() {
    let rig = Rig::new(&CHECKOUT, &[Rule::Private]).await;
    rig.phone.state().notifications = vec![chat("ada", 1000, &[("Ada", "Lunch?")])];
    let (other, key) = (rig.named("other"), rig.key().await);
    let (replied, ()) = tokio::join!(other.reply(&key, "At six", &[]), async {
        rig.approval().await;
        rig.talk("No, say seven");
    });
    assert_eq!(replied.unwrap_err().owner_messages()[0].text, "No, say seven");
    assert_eq!(failure(rig.tap("Checkout").await), Some((Reason::OwnerSpoke, false)));
}

#[tokio::test(start_paused = true)]
async fn no_rule_answers_a_prompt_that_makes_sure_of_a_person() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Unsure]).await;
    let mut prompt = wire::Notification { title: "Are you trying to sign in?".into(), ..chat("sign-in", 1000, &[]) };
    prompt.actions[1].title = "Yes, it's me".into();
    rig.phone.state().notifications = vec![prompt];
    assert_eq!(failure(rig.press(&rig.key().await, "Yes, it's me").await), Some((Reason::HumanRequired, false)));
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_is_held_up_is_dropped() {
    let rig = Rig::with_ada(&[Rule::Private, Rule::Send]).await;
    let key = rig.key().await;
    rig.phone.stall(Stall::Changes);
    let link = async {
        rig.phone.holds_something().await;
        sleep(5 * SECOND).await;
        rig.phone.stall(Stall::Nowhere);
    };
    let (replied, ()) = tokio::join!(rig.reply(&key, "Late", &[Rule::Send]), link);
    assert_eq!((failure(replied), rig.landed()), (Some((Reason::InputExpired, false)), vec![]));
}
