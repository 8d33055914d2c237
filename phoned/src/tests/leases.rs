use super::*;

fn noted(note: &str) -> AcquireLeaseRequest {
    AcquireLeaseRequest { note: note.to_owned(), ..Default::default() }
}

fn in_session(session: &str) -> AcquireLeaseRequest {
    AcquireLeaseRequest { session: session.to_owned(), wait_seconds: Some(1), ..Default::default() }
}

async fn release(rig: &Rig, session: &str) {
    let request = ReleaseLeaseRequest { session: session.to_owned(), ..Default::default() };
    assert!(done(rig.api.release_lease(rig.request(request)).await).unwrap().released);
}

#[tokio::test(start_paused = true)]
async fn two_runs_under_one_name_take_turns() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    release(&rig, "").await;
    let first = rig.acquire(in_session("first")).await.unwrap();
    assert_eq!(failure(rig.acquire(in_session("second")).await), Some((Reason::Queued, false)));
    release(&rig, "second").await;
    assert_eq!(rig.acquire(in_session("first")).await.unwrap().id, first.id);
    release(&rig, "first").await;
    assert_ne!(rig.acquire(in_session("second")).await.unwrap().id, first.id);
}

#[tokio::test(start_paused = true)]
async fn a_rule_that_was_granted_for_one_purpose_does_not_pass_to_another() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    rig.acquire(noted("buy milk")).await.unwrap();
    tokio::join!(rig.tap("Pay now"), rig.answer(Answer::AllowForTask, || ())).0.unwrap();
    let progress =
        RenewLeaseRequest { lease: rig.lease.clone(), note: "buy milk, step 2".into(), ..Default::default() };
    done(rig.api.renew_lease(rig.request(progress)).await).unwrap();
    for (note, rules) in [("", 1), ("buy milk", 1), ("check the weather", 0), ("buy milk", 0)] {
        assert_eq!(rig.acquire(noted(note)).await.unwrap().allowed.len(), rules, "{note}");
    }
    assert_eq!((failure(rig.tap("Pay now").await), rig.landed().len()), (Some((Reason::PolicyDenied, false)), 1));
}

#[tokio::test(start_paused = true)]
async fn a_session_ends_with_the_stream_that_it_is_tied_to() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    release(&rig, "").await;
    let tie = WatchLeaseRequest { ends_session: "task".into(), ..Default::default() };
    let stream = done(rig.api.watch_lease(rig.request(tie)).await).unwrap();
    rig.acquire(in_session("task")).await.unwrap();
    assert!(rig.named("next").acquire(in_session("")).await.is_err());
    drop(stream);
    rig.named("next").acquire(in_session("")).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn an_app_filter_past_the_limit_is_refused_and_not_dropped() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    let deny = async |number: usize| {
        let apps = Some(AppFilter { deny: vec![format!("com.example.app{number}")], ..Default::default() });
        rig.acquire(AcquireLeaseRequest { apps, ..Default::default() }).await
    };
    for number in (1..=16).chain([16]) {
        deny(number).await.unwrap();
    }
    assert!(deny(17).await.unwrap_err().message.contains("16 app filters"));
}
