use phoned_proto::v1::file_service_server::FileService;

use super::*;

#[tokio::test(start_paused = true)]
async fn a_file_that_appears_while_the_owner_is_asked_is_not_overwritten() {
    for answer in [Answer::AllowOnce, Answer::AllowForTask] {
        for (kind, reason) in
            [("move", Reason::InvalidArgument), ("overwrite", Reason::PolicyDenied), ("write", Reason::PolicyDenied)]
        {
            let rig = Rig::new(&CHECKOUT, &[]).await;
            rig.put_file("draft", "the agent's");
            let (path, to, overwrite) = ("draft".into(), "report".into(), kind == "overwrite");
            let moving =
                rig.request(MoveFileRequest { lease: rig.lease.clone(), path, to, overwrite, ..Default::default() });
            let change = async {
                if kind == "write" {
                    rig.write("report", "x", false, "").await
                } else {
                    done(rig.api.move_file(moving).await).map(drop)
                }
            };
            let (changed, ()) = tokio::join!(change, rig.answer(answer, || rig.put_file("report", "the owner's")));
            assert_eq!(
                (failure(changed), rig.file("report").unwrap()),
                (Some((reason, false)), "the owner's".into()),
                "{kind}"
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_owner_is_told_of_a_file_that_will_be_replaced() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    rig.put_file("report", "old");
    let owner = async {
        assert_eq!(rig.approval().await.facts[1], "It replaces the file that is there");
        rig.answer(Answer::AllowOnce, || ()).await;
    };
    assert_eq!(tokio::join!(rig.write("report", "new", false, ""), owner).0, Ok(()));
    assert_eq!(rig.file("report").unwrap(), "new");
}

#[tokio::test(start_paused = true)]
async fn neither_kind_of_allow_holds_for_a_price_that_changed_while_it_was_shown() {
    for answer in [Answer::AllowOnce, Answer::AllowForTask] {
        let rig = Rig::new(&CHECKOUT, &[]).await;
        let owner = rig.answer(answer, || rig.phone.state().rows[1] = "Total $1,299.00".into());
        let (paid, ()) = tokio::join!(rig.tap("Pay now"), owner);
        assert_eq!((failure(paid), rig.landed()), (Some((Reason::PolicyDenied, false)), vec![]));
    }
}

#[tokio::test(start_paused = true)]
async fn allow_once_is_for_one_input_of_a_line() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    let (ran, ()) =
        tokio::join!(rig.shell("input tap 200 500; input tap 200 500", ""), rig.answer(Answer::AllowOnce, || ()));
    assert_eq!((failure(ran), rig.landed()), (Some((Reason::PolicyDenied, true)), vec!["tap Pay now".to_owned()]));
}

#[tokio::test(start_paused = true)]
async fn an_approval_that_is_abandoned_comes_down_and_is_journalled() {
    for act in
        [None, Some(OwnerAct::Pause {}), Some(OwnerAct::Talk { text: "no".into(), question: None, background: false })]
    {
        let rig = Rig::new(&CHECKOUT, &[]).await;
        let owner = async {
            rig.approval().await;
            // With no act of the owner's, the caller goes away.
            if let Some(act) = act {
                rig.phone.owner(act);
                std::future::pending().await
            }
        };
        tokio::select! {
            paid = rig.tap("Pay now") => assert!(matches!(paid.unwrap_err().reason, Reason::Paused | Reason::OwnerSpoke)),
            () = owner => {}
        }
        until(|| rig.phone.state().overlay.approval.is_none().then_some(())).await;
        assert!(
            rig.journal().contains(&"abandoned the approval: agent wants to tap Pay now in App".to_owned()),
            "{:?}",
            rig.journal()
        );
        assert_eq!(rig.landed(), [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn the_words_of_a_rules_reason_do_not_decide_what_the_owner_is_shown() {
    let rig = Rig::new(&["Ada", "{see you}", "[Whisper]", "[Video call]"], &[]).await;
    rig.phone.state().hint = "Message";
    let rule = "version = 1\n[[entry]]\nrule = 'send'\nreason = 'nobody recalls it'\nlabels = ['whisper']\n\
        matches = ['Whisper']\ndoes_not_match = ['Shout']";
    std::fs::write(rig.api.home.rules(), rule).unwrap();
    for (target, shows_text) in [("Whisper", true), ("Video call", false)] {
        let owner = async {
            let facts = rig.approval().await.facts;
            rig.answer(Answer::Deny, || ()).await;
            facts
        };
        let facts = tokio::join!(rig.tap(target), owner).1;
        assert_eq!(facts.contains(&"Text: see you".to_owned()), shows_text, "{facts:?}");
        until(|| rig.phone.state().overlay.approval.is_none().then_some(())).await;
    }
}
