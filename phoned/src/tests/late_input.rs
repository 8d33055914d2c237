use phoned_proto::v1::telephony_service_server::TelephonyService;

use super::*;

const HARMLESS: [&str; 3] = ["Photos", "Holiday", "[Next]"];

/// Stalls the link until something is in it, lets `meanwhile` happen, and frees it after `time`.
async fn stall(rig: &Rig, place: Stall, time: Duration, meanwhile: impl FnOnce()) {
    rig.phone.stall(place);
    rig.phone.holds_something().await;
    meanwhile();
    sleep(time).await;
    rig.phone.stall(Stall::Nowhere);
}

#[tokio::test(start_paused = true)]
async fn a_tap_that_is_held_up_does_not_land_on_the_checkout_that_came_meanwhile() {
    for (place, milliseconds, reason) in [
        (Stall::Changes, 3000, Reason::InputExpired),
        (Stall::Changes, 200, Reason::ScreenChanged),
        (Stall::Answers, 3000, Reason::InputExpired),
    ] {
        let rig = Rig::new(&HARMLESS, &[]).await;
        let stalling = stall(&rig, place, Duration::from_millis(milliseconds), || rig.phone.show(&CHECKOUT));
        let ((), tapped) = tokio::join!(stalling, rig.tap("200,500"));
        assert_eq!((failure(tapped), rig.landed()), (Some((reason, false)), vec![]), "{milliseconds} ms");
    }
}

#[tokio::test(start_paused = true)]
async fn an_input_lives_for_a_second_after_the_last_check() {
    for (milliseconds, expected) in [(990, None), (1010, Some((Reason::InputExpired, false)))] {
        let rig = Rig::new(&HARMLESS, &[]).await;
        let ((), tapped) =
            tokio::join!(stall(&rig, Stall::Changes, Duration::from_millis(milliseconds), || ()), rig.tap("Next"));
        assert_eq!((failure(tapped), rig.landed().len()), (expected, usize::from(expected.is_none())));
    }
}

#[tokio::test(start_paused = true)]
async fn an_approved_payment_does_not_land_during_a_pause_at_another_price() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    let stalling = stall(&rig, Stall::Changes, 45 * SECOND, || {
        rig.phone.owner(OwnerAct::Pause {});
        rig.phone.state().rows[1] = "Total $1,299.00".into();
    });
    let ((), (), paid) = tokio::join!(stalling, rig.answer(Answer::AllowOnce, || ()), rig.tap("Pay now"));
    assert_eq!((failure(paid), rig.landed()), (Some((Reason::InputExpired, false)), vec![]));
}

#[tokio::test(start_paused = true)]
async fn shell_lines_files_and_calls_expire_too_and_leave_their_request_ids_free() {
    let rig = Rig::new(&HARMLESS, &[Rule::Shell, Rule::Files, Rule::Call]).await;
    let call = PlaceCallRequest { lease: rig.lease.clone(), number: "5550100".into(), request_id: "call".into() };
    let change = async |kind| match kind {
        0 => rig.shell("sh script", "line").await.map(drop),
        1 => rig.write("notes", "x", true, "file").await,
        _ => done(rig.api.place_call(rig.request(call.clone())).await).map(drop),
    };
    for kind in 0..3 {
        let ((), changed) = tokio::join!(stall(&rig, Stall::Changes, 3 * SECOND, || ()), change(kind));
        assert_eq!((failure(changed), rig.landed().len()), (Some((Reason::InputExpired, false)), kind));
        change(kind).await.unwrap();
    }
}
