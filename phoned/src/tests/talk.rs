use phoned_proto::v1::hardware_service_server::HardwareService;

use super::*;

const STOP: &str = "stop, use the other card";

fn texts(messages: Vec<OwnerMessage>) -> Vec<String> {
    messages.into_iter().map(|message| message.text).collect()
}

#[tokio::test(start_paused = true)]
async fn no_kind_of_change_is_made_until_a_call_has_been_refused_with_the_message() {
    let rig = Rig::new(&CHECKOUT, &[Rule::Pay, Rule::Shell, Rule::Files]).await;
    let change = async |kind| match kind {
        0 => rig.tap("Pay now").await.map(drop),
        1 => rig.shell("input tap 200 500", "").await.map(drop),
        2 => rig.shell("sh script", "").await.map(drop),
        3 => rig.write("notes", "x", false, "").await,
        _ => {
            done(rig.api.vibrate(rig.request(VibrateRequest { lease: rig.lease.clone(), ..Default::default() })).await)
                .map(drop)
        }
    };
    for kind in 0..5 {
        // Not a moment lies between the message and the call.
        rig.talk(STOP);
        let refusal = change(kind).await.unwrap_err();
        assert_eq!((refusal.reason, refusal.sent_input(), rig.landed().len()), (Reason::OwnerSpoke, false, kind));
        assert!(refusal.message.ends_with(&format!("[the owner says: \"{STOP}\"]")), "{refusal}");
        change(kind).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn reads_renewals_and_grants_show_a_message_and_leave_it_waiting() {
    let rig = Rig::new(&CHECKOUT, &[Rule::Pay]).await;
    rig.talk(STOP);
    until(|| rig.phone.state().outbox.is_empty().then_some(())).await;
    for _ in 0..2 {
        assert_eq!(texts(rig.read().await.owner_messages), [STOP]);
        let renewal = RenewLeaseRequest { lease: rig.lease.clone(), ..Default::default() };
        assert_eq!(texts(done(rig.api.renew_lease(rig.request(renewal)).await).unwrap().owner_messages), [STOP]);
        rig.acquire(AcquireLeaseRequest::default()).await.unwrap();
    }
    assert_eq!(rig.named("other").read().await.owner_messages, []);
    assert_eq!(failure(rig.tap("Pay now").await), Some((Reason::OwnerSpoke, false)));
    assert_eq!(rig.read().await.owner_messages, []);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_was_made_before_the_refusal_is_refused_too() {
    let rig = Rig::new(&CHECKOUT, &[Rule::Pay]).await;
    rig.phone.stall(Stall::Answers);
    let owner = async {
        rig.phone.holds_something().await;
        rig.talk(STOP);
        assert_eq!(failure(rig.tap("Checkout").await), Some((Reason::OwnerSpoke, false)));
        rig.phone.stall(Stall::Nowhere);
    };
    let (paid, ()) = tokio::join!(rig.tap("Pay now"), owner);
    assert!(paid.unwrap_err().message.contains(STOP));
    assert_eq!(rig.landed(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_message_too_long_for_an_error_stops_driving_until_a_reply_has_carried_it() {
    let (rig, long) = (Rig::new(&CHECKOUT, &[Rule::Pay]).await, "रुको ".repeat(400));
    rig.talk(&long);
    for _ in 0..2 {
        assert!(rig.tap("Pay now").await.unwrap_err().hint.starts_with("read the screen"));
    }
    assert_eq!(texts(rig.read().await.owner_messages), [long]);
    rig.tap("Pay now").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn an_answer_to_a_question_and_a_message_that_the_client_has_heeded_refuse_nothing() {
    let rig = Rig::new(&CHECKOUT, &[Rule::Pay]).await;
    rig.talk("yes");
    let question = TellOwnerRequest { lease: rig.lease.clone(), text: "May I?".into(), wait_seconds: 9, yields: false };
    assert_eq!(texts(done(rig.api.tell_owner(rig.request(question)).await).unwrap().owner_messages), ["yes"]);
    rig.tap("Pay now").await.unwrap();

    rig.talk("first");
    rig.talk("second");
    until(|| rig.phone.state().outbox.is_empty().then_some(())).await;
    let heeded_message = rig.read().await.owner_messages[0].id;
    let renewal = RenewLeaseRequest { lease: rig.lease.clone(), heeded_message, ..Default::default() };
    done(rig.api.renew_lease(rig.request(renewal)).await).unwrap();
    let refusal = rig.tap("Pay now").await.unwrap_err().message;
    assert!(refusal.contains("second") && !refusal.contains("first"), "{refusal}");
}
