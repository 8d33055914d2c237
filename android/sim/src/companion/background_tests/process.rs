use serde_json::json;

use super::*;

#[tokio::test(start_paused = true)]
async fn it_refuses_where_the_display_would_not_be_safe() {
    for (api, faults, word) in [
        (33, json!({}), "Android 14"),
        (35, json!({"trusted_display_denied": true}), "ADD_TRUSTED_DISPLAY"),
        (36, json!({"display_drops_no_steal": true}), "STEAL_TOP_FOCUS_DISABLED"),
    ] {
        let rig = Rig::new(api);
        rig.fault(faults);
        let output = rig.run(&process_line()).await;
        assert!(matches!(Said::parse(&output.stdout), Some(Said::Refused { why }) if why.contains(word)));
        assert!(output.status == 1 && rig.0.phone().background.is_none());
    }
    let rig = Rig::new(36);
    rig.fault(json!({"companion_version": 11}));
    assert_eq!(rig.run(&process_line()).await.status, 134);
}

#[tokio::test(start_paused = true)]
async fn it_leaves_without_a_daemon_and_each_display_has_a_new_id() {
    let rig = Rig::new(34);
    let alone = rig.run(&process_line()).await;
    assert_eq!((Said::parse(&alone.stdout).unwrap().greeting().unwrap().1, alone.status), (2, 0));
    let mut silent = Process::start(&rig).await;
    assert_eq!((silent.display, silent.end().await), (3, (None, 0)));
    assert_eq!(Vec::from_iter(rig.0.phone().displays_ended_unix_us.keys().copied()), [2, 3]);
}

#[tokio::test(start_paused = true)]
async fn a_hang_up_gives_a_borrowed_task_back_whole() {
    let mut stage = Stage::borrowing().await;
    stage.process.link = Daemon::connect(&stage.rig, "b").await.0;
    assert_eq!(stage.process.end().await, (None, 0));
    assert_eq!(stage.owner_sees().0, PROBE);
    stage.owner_opens(MESSAGES);
    assert_eq!((stage.owner_sees().1, stage.rig.state("draft")), ("chat", json!("Hel")));
}

#[tokio::test(start_paused = true)]
async fn from_api_36_a_death_moves_a_borrowed_task_over_the_owners_app() {
    let stage = Stage::borrowing().await;
    stage.rig.0.update(|phone| phone.kill_display());
    assert_eq!((stage.owner_sees(), stage.rig.state("draft")), ((MESSAGES.into(), "chat"), json!("Hel")));
}

#[tokio::test(start_paused = true)]
async fn before_api_36_a_death_destroys_a_borrowed_task() {
    for death in ["kill", "adbd", "signal"] {
        let mut stage = Stage::borrowing().await;
        stage.rig.0.phone().identity.api = 35;
        match death {
            "kill" => assert!(stage.rig.0.update(|phone| phone.kill_display())),
            "adbd" => stage.rig.0.stop_adbd(),
            _ => assert_eq!(stage.rig.run("kill -9 4242").await.status, 0),
        }
        assert_eq!(stage.process.end().await, (None, 137), "{death}");
        let (display, read) = (stage.process.display, Call::Read { skip_windows: false });
        assert_eq!(code(ask(&mut stage.service, display, read, ALWAYS).await), Some(Failure::WindowChanged));
        stage.owner_opens(MESSAGES);
        assert_eq!((stage.owner_sees().1, stage.rig.state("draft")), ("main", json!("")), "{death}");
    }
}

#[tokio::test(start_paused = true)]
async fn it_serves_only_its_own_calls_on_its_own_display_in_time() {
    let mut stage = Stage::working_in(PROBE).await;
    let Process { link, display, .. } = &mut stage.process;
    let late = Validity { until_ms: 1, ..ALWAYS };
    for (display, call, valid, failure) in [
        (0, text("a"), ALWAYS, Failure::WindowChanged),
        (*display, text("a"), late, Failure::Expired),
        (*display, text("é"), ALWAYS, Failure::BadRequest),
        (*display, Call::Read { skip_windows: false }, ALWAYS, Failure::Unsupported),
        (*display, start("a.b", true), ALWAYS, Failure::NotFound),
    ] {
        assert_eq!(code(ask(link, display, call, valid).await), Some(failure));
    }
    assert_eq!(code(stage.call(text("a")).await), Some(Failure::Unsupported));
    assert_eq!(stage.logged_displays(), [2], "only the start");
}
