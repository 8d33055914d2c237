//! The owner's answers and steering from afar.

use futures_util::StreamExt;
use phoned_proto::v1::driver_service_server::DriverService;
use phoned_proto::v1::owner_service_server::OwnerService;

use super::*;

fn named(agent: &str) -> Option<AgentName> {
    Some(AgentName { agent: agent.into(), token: String::new() })
}

impl Rig {
    fn queue(&self) -> Vec<String> {
        let sharing = self.api.control.sharing();
        sharing.holder.into_iter().chain(sharing.queue).map(|driver| driver.agent).collect()
    }

    async fn join_queue(&self, name: &'static str) -> tokio::task::JoinHandle<Result<Lease>> {
        let waiter = self.named(name);
        let waiting = tokio::spawn(async move { waiter.acquire(AcquireLeaseRequest::default()).await });
        until(|| self.queue().contains(&name.to_owned()).then_some(())).await;
        waiting
    }
}

#[tokio::test(start_paused = true)]
async fn the_first_answer_wins_wherever_it_comes_from_and_the_journal_says_where() {
    for is_phone_first in [true, false] {
        let rig = Rig::new(&CHECKOUT, &[]).await;
        let owner = async {
            let (afar, approval) = (rig.waiting().await, rig.approval().await.id);
            assert_eq!((afar.facts[0].as_str(), afar.target.is_some()), ("Amount: $12.99", true));
            let deny = || rig.phone.owner(OwnerAct::Answer { approval, answer: Answer::Deny });
            is_phone_first.then(deny);
            let answered = rig.answer_from_afar(&afar.id, v1::Answer::Allow, "").await;
            deny();
            assert_eq!(
                failure(rig.answer_from_afar(&afar.id, v1::Answer::Allow, "").await),
                Some((Reason::NotFound, false))
            );
            answered
        };
        let (paid, answered) = tokio::join!(rig.tap("Pay now"), owner);
        assert_eq!(
            (paid.is_ok(), answered.is_ok(), rig.landed().len()),
            (!is_phone_first, !is_phone_first, usize::from(!is_phone_first))
        );
        let answers: Vec<_> = rig.journal().into_iter().filter(|line| line.contains("wants to")).collect();
        let first = if is_phone_first { "denied on the phone" } else { "allowed once from afar" };
        assert!(matches!(&answers[..], [only] if only.starts_with(first)), "{answers:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_id_fits_only_the_request_that_was_shown() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    let first = async {
        let shown = rig.waiting().await;
        rig.answer_from_afar(&shown.id, v1::Answer::Deny, "").await.map(|()| shown.id).unwrap()
    };
    let (_, id) = tokio::join!(rig.tap("Pay now"), first);
    for is_another_phone in [false, true] {
        let rig = if is_another_phone { Rig::new(&CHECKOUT, &[]).await } else { rig.clone() };
        let late = async {
            let shown = rig.waiting().await;
            assert_eq!(
                failure(rig.answer_from_afar(&id, v1::Answer::Allow, "").await),
                Some((Reason::NotFound, false))
            );
            for unoffered in [v1::Answer::AllowAlways, v1::Answer::DontAsk, v1::Answer::Unspecified] {
                assert_eq!(
                    failure(rig.answer_from_afar(&shown.id, unoffered, "").await),
                    Some((Reason::InvalidArgument, false))
                );
            }
        };
        assert!(tokio::join!(rig.tap("Pay now"), late).0.is_err() && rig.landed().is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn an_unattended_phone_asks_only_while_its_owner_listens() {
    let (folder, phone) = (tempfile::tempdir().unwrap(), Fake::new());
    std::fs::write(folder.path().join("config.toml"), "unattended = true").unwrap();
    phone.show(&CHECKOUT);
    let mut rig = Rig::start(Arc::new(folder), phone).await;
    rig.lease = rig.acquire(AcquireLeaseRequest::default()).await.unwrap().id;

    let mut lists = done(rig.api.watch_approvals(rig.as_owner().request(WatchApprovalsRequest {})).await).unwrap();
    assert_eq!(lists.next().await.unwrap().unwrap().approvals, []);
    let owner = async {
        let asked = lists.next().await.unwrap().unwrap().approvals.remove(0);
        rig.answer_from_afar(&asked.id, v1::Answer::Allow, "").await.unwrap();
    };
    tokio::join!(rig.tap("Pay now"), owner).0.unwrap();
    assert_eq!(rig.receipts(), ["pay $12.99 in com.example.app, allowed by the owner, from afar"]);

    drop(lists);
    let began = tokio::time::Instant::now();
    assert_eq!(failure(rig.tap("Pay now").await), Some((Reason::PolicyDenied, false)));
    assert!(began.elapsed() < SECOND);
}

#[tokio::test(start_paused = true)]
async fn the_owner_moves_a_waiter_up_drops_one_and_evicts_the_driver_for_a_minute() {
    let rig = Rig::new(&["Home", "[Open]"], &[]).await;
    let (owner, [first, dropped, last]) =
        (rig.as_owner(), [rig.join_queue("b").await, rig.join_queue("c").await, rig.join_queue("d").await]);
    let evict = async |who| done(rig.api.evict(owner.request(EvictRequest { who })).await);
    done(rig.api.move_up(owner.request(MoveUpRequest { who: named("local: d") })).await).unwrap();
    evict(named("c")).await.unwrap();
    assert_eq!(
        (failure(dropped.await.unwrap()), rig.queue()),
        (Some((Reason::OwnerBusy, false)), ["agent", "d", "b"].map(String::from).into())
    );
    assert_eq!(failure(evict(named("nobody")).await), Some((Reason::NotFound, false)));

    evict(None).await.unwrap();
    assert_eq!(last.await.unwrap().unwrap().agent, "d");
    assert_eq!(failure(rig.tap("Open").await), Some((Reason::LeaseLost, false)));
    let ask = || rig.acquire(AcquireLeaseRequest { wait_seconds: Some(0), ..Default::default() });
    assert_eq!(failure(ask().await), Some((Reason::OwnerBusy, false)));
    first.abort();
    sleep(SECOND * 61).await;
    assert_ne!(failure(ask().await), Some((Reason::OwnerBusy, false)));
}

#[tokio::test(start_paused = true)]
async fn talk_from_afar_stops_the_next_action_and_never_reaches_another_than_was_meant() {
    let rig = Rig::new(&["Home", "[Open]"], &[]).await;
    let _waiter = rig.join_queue("b").await;
    let talk = async |to| done(rig.api.talk(rig.as_owner().request(TalkRequest { text: "not that".into(), to })).await);
    assert_eq!(failure(talk(named("b")).await), Some((Reason::NotFound, false)));
    talk(named("agent")).await.unwrap();
    assert_eq!(rig.tap("Open").await.unwrap_err().owner_messages()[0].text, "not that");
    assert!(rig.landed().is_empty() && !rig.journal().concat().contains("not that"));
}

#[tokio::test(start_paused = true)]
async fn a_sign_in_waits_for_the_owner_and_cannot_be_approved() {
    let rig = Rig::new(&["Home", "[Open]"], &[]).await;
    let request =
        ReleaseLeaseRequest { lease: rig.lease.clone(), reason: "sign in to Shop".into(), ..Default::default() };
    done(rig.api.release_lease(rig.request(request)).await).unwrap();
    let shown = rig.waiting().await;
    assert_eq!((shown.kind(), &shown.facts[0][..]), (ApprovalKind::SignIn, "Why: sign in to Shop"));
    assert_eq!(
        failure(rig.answer_from_afar(&shown.id, v1::Answer::Allow, "").await),
        Some((Reason::InvalidArgument, false))
    );
}

#[tokio::test(start_paused = true)]
async fn a_driving_token_can_do_none_of_it() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    let tries = async {
        let (api, id) = (&rig.api, rig.waiting().await.id);
        let answer = AnswerApprovalRequest { id, answer: v1::Answer::Allow.into(), ..Default::default() };
        [
            failure(done(api.answer_approval(rig.request(answer)).await)),
            failure(done(api.list_approvals(rig.request(ListApprovalsRequest {})).await)),
            failure(done(api.watch_approvals(rig.request(WatchApprovalsRequest {})).await)),
            failure(done(api.watch_drivers(rig.request(WatchDriversRequest {})).await)),
            failure(done(api.watch_journal(rig.request(WatchJournalRequest::default())).await)),
            failure(done(api.talk(rig.request(TalkRequest { text: "yes".into(), to: None })).await)),
            failure(done(api.evict(rig.request(EvictRequest::default())).await)),
            failure(done(api.move_up(rig.request(MoveUpRequest::default())).await)),
            failure(done(api.stop_all(rig.request(StopAllRequest {})).await)),
        ]
    };
    let (paid, tries) = tokio::join!(rig.tap("Pay now"), tries);
    assert_eq!((paid.is_err(), tries), (true, [Some((Reason::Forbidden, false)); 9]));
}

#[tokio::test(start_paused = true)]
async fn a_passive_watcher_sees_changes_and_never_has_an_idle_phone_read() {
    let rig = Rig::new(&["Home", "[Open]"], &[]).await;
    let reads = || {
        rig.api
            .gate
            .view(rig.token.clone(), Agent { principal: String::new(), name: String::new() }, "", false)
            .read_stats()
    };
    let watch = async |passive| done(rig.api.watch_screen(rig.request(WatchScreenRequest { after: 0, passive })).await);
    let mut changes = watch(true).await.unwrap();
    changes.next().await.unwrap().unwrap();
    sleep(SECOND).await;
    let before = reads();
    sleep(SECOND * 30).await;
    assert_eq!(reads(), before);
    rig.phone.show(&["Elsewhere"]);
    assert!(format!("{:?}", changes.next().await).contains("Elsewhere"));

    let _polling = watch(false).await.unwrap();
    let before = reads();
    sleep(SECOND * 30).await;
    assert_ne!(reads(), before);
}
