//! An agent on the background display, beside one on the main screen.

use phoned_proto::DISPLAY_HEADER;
use phoned_proto::v1::app_service_server::AppService;
use phoned_proto::v1::system_service_server::SystemService;
use phoned_proto::v1::task_service_server::TaskService;
use phoned_wire::background::Way;

use super::*;
use crate::device::owner_took_app;

const OWNERS: [&str; 2] = ["Dear diary", "[Next]"];
const AGENTS: [&str; 2] = ["Catalogue", "[More]"];

fn in_background() -> AcquireLeaseRequest {
    AcquireLeaseRequest { background: true, ..Default::default() }
}

/// The main screen's driver, and the background display's.
async fn both(rows: &[&str]) -> (Rig, Rig) {
    let main = Rig::new(&OWNERS, &[]).await;
    main.phone.background().show(rows);
    let mut beside = main.named("beside");
    beside.lease = beside.acquire(in_background()).await.unwrap().id;
    (main, beside)
}

impl Rig {
    fn landed_beside(&self) -> Vec<String> {
        self.phone.background().state().landed.clone()
    }

    async fn until_displays(&self, events: &[&str]) {
        until(|| (self.phone.background().state().host.events == events).then_some(())).await;
    }

    fn end_display(&self, why: Error) {
        self.phone.background().state().host.ending.send_replace(Some(why));
    }

    async fn text(&self) -> Result<String> {
        done(self.api.read_screen(self.request(ReadScreenRequest::default())).await).map(|it| it.screen.unwrap().text)
    }

    async fn release(&self, reason: &str) {
        let request = ReleaseLeaseRequest { lease: self.lease.clone(), reason: reason.into(), ..Default::default() };
        done(self.api.release_lease(self.request(request)).await).unwrap();
    }

    async fn launch(&self) -> Result<LaunchAppResponse> {
        let request = LaunchAppRequest { lease: self.lease.clone(), app: "App".into(), ..Default::default() };
        done(self.api.launch_app(self.request(request)).await)
    }
}

#[tokio::test(start_paused = true)]
async fn each_agent_reads_and_taps_its_own_display_and_no_ref_fits_the_other() {
    let (main, beside) = both(&AGENTS).await;
    let (owners, agents) = (main.text().await.unwrap(), beside.text().await.unwrap());
    assert!(owners.contains("Dear diary") && agents.contains("Catalogue") && !agents.contains("diary"));
    let next = main.read().await.screen.unwrap().elements.iter().map(|element| element.r#ref).max().unwrap();
    assert_eq!(failure(beside.tap(&next.to_string()).await), Some((Reason::StaleRef, false)));
    let (first, second) = tokio::join!(main.tap("Next"), beside.tap("More"));
    assert!(first.is_ok() && second.is_ok());
    assert_eq!((main.landed(), main.landed_beside()), (vec!["tap Next".to_owned()], vec!["tap More".to_owned()]));
    let overlay = main.phone.state().overlay.clone();
    let mark = overlay.background.unwrap();
    assert_eq!(
        (overlay.banner.unwrap().agent.as_str(), mark.banner.agent.as_str(), mark.display),
        ("agent", "beside", 2)
    );
}

#[tokio::test(start_paused = true)]
async fn the_display_has_a_queue_of_its_own_and_is_made_anew_for_each_lease() {
    let (main, beside) = both(&AGENTS).await;
    let third = main.named("third");
    let waited = third.acquire(AcquireLeaseRequest { wait_seconds: Some(1), ..in_background() }).await;
    assert!(waited.unwrap_err().message.starts_with("beside has the background display"));
    let sharing = main.api.control.sharing();
    assert_eq!((sharing.queue.len(), sharing.background_queue.len()), (0, 1));
    beside.release("").await;
    assert!(third.acquire(in_background()).await.unwrap().background);
    assert_eq!(main.phone.background().state().host.events, ["opened 2", "closed 2", "opened 3"]);
}

#[tokio::test(start_paused = true)]
async fn a_name_is_on_one_display_at_a_time() {
    let (main, beside) = both(&AGENTS).await;
    assert_eq!(failure(main.acquire(in_background()).await), Some((Reason::InvalidArgument, false)));
    assert!(main.text().await.unwrap().contains("Dear diary"));
    // So `phonectl tap` after `phonectl lock --background` stays there.
    assert_eq!(beside.acquire(AcquireLeaseRequest::default()).await.unwrap().id, beside.lease);
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_loses_the_display_is_told_why_and_never_gets_the_main_screen() {
    let died = Error::new(Reason::LeaseLost, "its process died", "");
    for why in [Some(died), Some(owner_took_app("the owner opened it")), None] {
        let (main, beside) = both(&AGENTS).await;
        main.release("").await;
        match why.clone() {
            Some(why) => main.end_display(why),
            None => sleep(61 * SECOND).await,
        }
        main.until_displays(&["opened 2", "closed 2"]).await;
        let (reason, message) =
            why.map_or((Reason::LeaseLost, "the lease lapsed, unused".into()), |it| (it.reason, it.message));
        let by_name = beside.named("beside");
        for error in [
            beside.tap("Next").await.unwrap_err(),
            by_name.text().await.unwrap_err(),
            by_name.acquire(AcquireLeaseRequest::default()).await.unwrap_err(),
        ] {
            assert_eq!((error.reason, &error.message), (reason, &message));
        }
        by_name.release("").await;
        assert!(by_name.text().await.unwrap().contains("Dear diary"));
        assert_eq!(main.landed(), [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_restart_does_not_put_a_name_on_the_main_screen() {
    let (main, _) = both(&AGENTS).await;
    main.api.control.save().await.unwrap();
    let again = Rig::start(main.folder.clone(), Fake::new()).await.named("beside");
    assert_eq!(failure(again.acquire(AcquireLeaseRequest::default()).await), Some((Reason::LeaseLost, false)));
    assert_eq!(failure(again.text().await), Some((Reason::LeaseLost, false)));
    assert!(again.acquire(in_background()).await.unwrap().background);
}

#[tokio::test(start_paused = true)]
async fn a_display_that_cannot_be_made_ends_the_lease_with_the_reason() {
    let rig = Rig::new(&OWNERS, &[]).await.named("beside");
    rig.phone.background().state().host.refusal = Some(Error::new(Reason::BackgroundUnavailable, "no flag", ""));
    let error = rig.acquire(in_background()).await.unwrap_err();
    assert_eq!((error.reason, error.message.as_str()), (Reason::BackgroundUnavailable, "no flag"));
    assert!(rig.api.control.sharing().background_holder.is_none());
    assert_eq!(failure(rig.text().await), Some((Reason::BackgroundUnavailable, false)));
}

#[tokio::test(start_paused = true)]
async fn the_header_reads_the_background_as_a_marked_reader_and_a_misspelt_one_reads_nothing() {
    let (main, _) = both(&AGENTS).await;
    let read = async |display: &str| {
        let mut request = main.named("looker").request(ReadScreenRequest::default());
        request.metadata_mut().insert(DISPLAY_HEADER, display.parse().unwrap());
        done(main.api.read_screen(request).await).map(|it| it.screen.unwrap().text)
    };
    assert!(read("background").await.unwrap().contains("Catalogue"));
    assert_eq!(main.phone.state().overlay.readers.clone().unwrap().names, ["looker"]);
    assert_eq!(failure(read("backgruond").await), Some((Reason::InvalidArgument, false)));
}

#[tokio::test(start_paused = true)]
async fn what_would_reach_the_owners_screen_is_refused_before_anyone_is_asked() {
    let (main, beside) = both(&AGENTS).await;
    let lease = || beside.lease.clone();
    let press = async |key: Key| {
        let request = PressKeyRequest { lease: lease(), key: key.into(), ..Default::default() };
        done(beside.api.press_key(beside.request(request)).await).map(drop)
    };
    let mut refused = Vec::new();
    for key in [
        Key::Home,
        Key::Recents,
        Key::Notifications,
        Key::QuickSettings,
        Key::Lock,
        Key::Wake,
        Key::VolumeUp,
        Key::Escape,
    ] {
        refused.push(press(key).await);
    }
    for line in
        ["input keyevent HOME", "dumpsys window", "dumpsys activity top", "monkey 5", "pm clear com.example.app"]
    {
        refused.push(beside.shell(line, "").await.map(drop));
    }
    let clipboard = GetClipboardRequest { lease: lease() };
    refused.push(done(beside.api.get_clipboard(beside.request(clipboard)).await).map(drop));
    for (index, outcome) in refused.into_iter().enumerate() {
        assert_eq!(failure(outcome), Some((Reason::Forbidden, false)), "case {index}");
    }
    press(Key::Back).await.unwrap();
    assert_eq!((main.landed(), main.landed_beside()), (vec![], vec!["press back".to_owned()]));
}

#[tokio::test(start_paused = true)]
async fn an_app_in_front_is_never_taken_and_one_in_recents_only_with_leave() {
    let (main, beside) = both(&AGENTS).await;
    main.phone.background().state().way = Some(Way::InFront);
    assert_eq!(failure(beside.launch().await), Some((Reason::AppInUse, false)));
    main.phone.background().state().way = Some(Way::Borrow);
    let (denied, asked) = main.answered(beside.launch(), Answer::Deny).await;
    assert_eq!((failure(denied), main.landed_beside()), (Some((Reason::PolicyDenied, false)), vec![]));
    assert_eq!(asked.question, "beside wants to launch App (com.example.app), in the background");

    // The owner opens it while the question is up.
    let opens = || main.phone.background().state().way = Some(Way::InFront);
    let (late, ()) = tokio::join!(beside.launch(), main.answer(Answer::AllowOnce, opens));
    assert_eq!(failure(late), Some((Reason::AppInUse, false)));
    until(|| main.phone.state().overlay.approval.is_none().then_some(())).await;

    main.phone.background().state().way = Some(Way::Borrow);
    main.answered(beside.launch(), Answer::AllowOnce).await.0.unwrap();
    main.phone.background().state().way = Some(Way::Apart);
    beside.launch().await.unwrap();
    let landed = main.landed_beside();
    assert!(matches!(&landed[..], [first, second] if first.starts_with("Borrowing(") && second.starts_with("Launch")));
}

#[tokio::test(start_paused = true)]
async fn an_approval_names_its_display_and_the_earlier_of_two_stays_up() {
    let (main, beside) = both(&CHECKOUT).await;
    main.phone.show(&CHECKOUT);
    let later = async {
        main.approval().await;
        sleep(SECOND).await;
        main.tap("Pay now").await
    };
    let owner = async {
        until(|| (main.api.control.approvals().len() == 2).then_some(())).await;
        sleep(SECOND).await;
        let first = main.approval().await;
        assert_eq!((first.display, first.target.is_some()), (2, true));
        let from_afar: Vec<_> = main.api.control.approvals().iter().map(|it| it.background).collect();
        assert_eq!(from_afar, [false, true]);
        main.answer(Answer::AllowOnce, || ()).await;
        until(|| main.phone.state().overlay.approval.clone().filter(|it| it.display == 0)).await;
        main.answer(Answer::Deny, || ()).await;
    };
    let (first, second, ()) = tokio::join!(beside.tap("Pay now"), later, owner);
    assert_eq!((failure(first), failure(second)), (None, Some((Reason::PolicyDenied, false))));
    assert_eq!((main.landed(), main.landed_beside()), (vec![], vec!["tap Pay now".to_owned()]));
}

#[tokio::test(start_paused = true)]
async fn pause_and_stop_cover_both_displays() {
    let (main, beside) = both(&AGENTS).await;
    main.phone.owner(OwnerAct::Pause {});
    assert_eq!(failure(beside.tap("More").await), Some((Reason::Paused, false)));
    assert_eq!(failure(beside.text().await), Some((Reason::Paused, false)));
    main.phone.owner(OwnerAct::Resume {});
    main.phone.owner(OwnerAct::Stop {});
    main.until_displays(&["opened 2", "closed 2"]).await;
    for rig in [&main, &beside] {
        assert_eq!(rig.tap("More").await.unwrap_err().message, "the owner pressed Stop");
    }
    assert_eq!(main.landed_beside(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn talk_reaches_the_agent_of_the_display_that_it_was_opened_for_and_no_other() {
    let (main, beside) = both(&AGENTS).await;
    let waiting = |rig: &Rig| {
        let agent = Agent { principal: rig.token.name.clone(), name: rig.name.to_owned() };
        Vec::from_iter(rig.api.control.messages_waiting(&agent).into_iter().map(|message| message.text))
    };
    main.talk("for the screen");
    main.phone.owner(OwnerAct::Talk { text: "for the background".into(), question: None, background: true });
    until(|| (!waiting(&beside).is_empty()).then_some(())).await;
    assert_eq!((waiting(&main), waiting(&beside)), (vec!["for the screen".into()], vec!["for the background".into()]));
    main.release("").await;
    assert_eq!(waiting(&beside).len(), 1);
    beside.release("").await;
    let next = main.named("next");
    next.acquire(AcquireLeaseRequest::default()).await.unwrap();
    assert_eq!(waiting(&next), ["(to agent, who had the phone and did not read it) for the screen"]);
}

#[tokio::test(start_paused = true)]
async fn bringing_the_app_over_ends_the_lease_and_a_stale_press_brings_nothing() {
    let (main, beside) = both(&AGENTS).await;
    main.phone.owner(OwnerAct::BringToScreen { display: 7 });
    beside.tap("More").await.unwrap();
    main.phone.owner(OwnerAct::BringToScreen { display: 2 });
    main.until_displays(&["opened 2", "handed over 2", "closed 2"]).await;
    assert_eq!(failure(beside.tap("More").await), Some((Reason::OwnerTookApp, false)));
    main.tap("Next").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_sign_in_that_is_handed_back_keeps_its_display_for_two_minutes() {
    for is_taken in [true, false] {
        let (main, beside) = both(&AGENTS).await;
        beside.release("please sign in").await;
        let waited = main.named("next").acquire(in_background()).await.unwrap_err();
        assert!(waited.message.contains("a page that waits for the owner"), "{waited}");
        main.phone.owner(OwnerAct::Pause {});
        sleep(70 * SECOND).await;
        let mark = main.phone.state().overlay.background.clone().unwrap();
        assert_eq!((mark.display, mark.banner.handed_back, mark.banner.message.as_str()), (2, true, "please sign in"));
        if is_taken {
            main.phone.owner(OwnerAct::BringToScreen { display: 2 });
            main.until_displays(&["opened 2", "handed over 2", "closed 2"]).await;
        } else {
            main.until_displays(&["opened 2", "closed 2"]).await;
        }
        until(|| main.phone.state().overlay.background.is_none().then_some(())).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_late_release_of_an_earlier_lease_does_not_free_the_name() {
    let (main, earlier) = both(&AGENTS).await;
    sleep(61 * SECOND).await;
    let beside = main.named("beside");
    beside.acquire(in_background()).await.unwrap();
    earlier.release("").await;
    sleep(61 * SECOND).await;
    assert_eq!(failure(beside.text().await), Some((Reason::LeaseLost, false)));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_was_lent_the_display_keeps_it_and_stays_there_once_its_lender_lets_go() {
    let (main, lock) = both(&AGENTS).await;
    let of_run = || AcquireLeaseRequest { session: "run".into(), ..Default::default() };
    let run = Rig { lease: lock.acquire(of_run()).await.unwrap().id, ..lock.clone() };
    lock.release("").await;
    run.tap("More").await.unwrap();
    assert_eq!(main.phone.background().state().host.events, ["opened 2"]);
    main.api.control.save().await.unwrap();
    let again = Rig { lease: run.lease.clone(), ..Rig::start(main.folder.clone(), Fake::new()).await.named("beside") };
    assert_eq!(failure(again.acquire(of_run()).await), Some((Reason::LeaseLost, false)));
    again.release("").await;
    assert!(!again.acquire(of_run()).await.unwrap().background);
}

#[tokio::test(start_paused = true)]
async fn a_request_id_from_the_other_display_is_no_repeat_and_no_task_goes_to_the_main_screen() {
    let (main, beside) = both(&OWNERS).await;
    main.tap_once("Next", "7").await.unwrap();
    assert_eq!(failure(beside.tap_once("Next", "7").await), Some((Reason::InvalidArgument, false)));
    let task = StartTaskRequest { goal: "Read the screen".into(), ..Default::default() };
    assert_eq!(failure(done(beside.api.start_task(beside.request(task)).await)), Some((Reason::Forbidden, false)));
}

#[tokio::test(start_paused = true)]
async fn a_card_for_the_background_waits_for_the_main_screens_approval() {
    let main = Rig::new(&CHECKOUT, &[]).await;
    std::fs::write(main.folder.path().join("config.toml"), "countdown = 15").unwrap();
    main.text().await.unwrap();
    let asking = async {
        main.approval().await;
        main.named("beside").acquire(AcquireLeaseRequest { wait_seconds: Some(100), ..in_background() }).await
    };
    let owner = async {
        until(|| main.api.control.sharing().background_queue.first().map(drop)).await;
        sleep(30 * SECOND).await;
        assert_eq!(
            (main.phone.state().overlay.card.clone(), main.api.control.sharing().background_holder),
            (None, None)
        );
        main.answer(Answer::Deny, || ()).await;
        assert!(until(|| main.phone.state().overlay.card.clone()).await.is_background);
    };
    assert!(tokio::join!(main.tap("Pay now"), asking, owner).1.is_ok());
}
