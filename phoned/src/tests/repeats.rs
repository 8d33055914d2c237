use phoned_proto::v1::file_service_server::FileService;
use phoned_proto::v1::hardware_service_server::HardwareService;
use phoned_proto::v1::telephony_service_server::TelephonyService;

use super::*;
use crate::store::Access;

const COUNTER: [&str; 2] = ["Counter", "[Count]"];
const TWO_TAPS: &str = "input tap 200 300; input tap 200 300";

#[tokio::test(start_paused = true)]
async fn a_line_that_is_stopped_between_two_inputs_says_how_far_it_got_and_is_never_repeated() {
    let rig = Rig::new(&COUNTER, &[]).await;
    rig.phone.state().after_next = Some(|state| state.owner_active = true);
    let stopped = rig.shell(TWO_TAPS, "id").await.unwrap_err();
    assert_eq!((stopped.reason, stopped.sent_input()), (Reason::OwnerActive, true));
    assert!(stopped.message.starts_with("the line stopped at command 2 of 2"), "{stopped}");
    rig.phone.state().owner_active = false;
    assert_eq!((rig.shell(TWO_TAPS, "id").await, rig.landed()), (Err(stopped), vec!["tap Count".to_owned()]));
}

#[tokio::test(start_paused = true)]
async fn a_line_that_has_only_read_when_it_is_stopped_has_sent_nothing() {
    let rig = Rig::new(&COUNTER, &[]).await;
    rig.phone.state().owner_active = true;
    assert_eq!(failure(rig.shell("getprop; input tap 200 300", "").await), Some((Reason::OwnerActive, false)));
}

#[tokio::test(start_paused = true)]
async fn every_operation_is_done_once_for_its_id_under_any_name_with_no_lease_and_across_a_restart() {
    let rig = Rig::new(&COUNTER, &[Rule::Shell, Rule::Files, Rule::Delete, Rule::Sms]).await;
    rig.put_file("old", "a");
    let change = async |rig: &Rig, kind: usize| {
        let (api, lease, request_id) = (&rig.api, rig.lease.clone(), kind.to_string());
        let [path, old_text, new_text, number] = ["notes", "x", "xx", "5550100"].map(String::from);
        match kind {
            0 => rig.tap_once("Count", &request_id).await.map(drop),
            1 => rig.shell(TWO_TAPS, &request_id).await.map(drop),
            2 => rig.shell("sh script", &request_id).await.map(|printed| assert_eq!(printed, "sh script")),
            3 => rig.write(&path, "x", true, &request_id).await,
            4 => done(
                api.edit_file(rig.request(EditFileRequest { lease, request_id, path, old_text, new_text, all: true }))
                    .await,
            )
            .map(drop),
            5 => {
                let request =
                    MoveFileRequest { lease, request_id, path: "old".into(), to: "new".into(), overwrite: false };
                done(api.move_file(rig.request(request)).await).map(drop)
            }
            6 => done(
                api.delete_file(rig.request(DeleteFileRequest {
                    lease,
                    request_id,
                    path: "new".into(),
                    recursive: false,
                }))
                .await,
            )
            .map(drop),
            7 => done(api.vibrate(rig.request(VibrateRequest { lease, request_id, duration_ms: 0 })).await).map(drop),
            _ => done(
                api.send_sms(rig.request(SendSmsRequest { lease, request_id, number, text: new_text, sim: None }))
                    .await,
            )
            .map(drop),
        }
    };
    for kind in 0..9 {
        let (first, at_once) = tokio::join!(change(&rig, kind), change(&rig, kind));
        let rerun = change(&rig.named("python3-4711"), kind).await;
        assert_eq!([first, at_once, rerun], [const { Ok(()) }; 3], "{kind}");
    }
    assert_eq!((rig.landed().len(), rig.file("notes").unwrap()), (10, "xx".into()));
    let restarted = Rig::start(rig.folder.clone(), rig.phone.clone()).await.named("python3-4712");
    for kind in 0..9 {
        assert_eq!(failure(change(&restarted, kind).await), Some((Reason::OutcomeUnknown, true)), "{kind}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_id_is_for_one_request_of_one_token() {
    let rig = Rig::new(&COUNTER, &[Rule::Files]).await;
    rig.tap_once("Count", "tap").await.unwrap();
    rig.write("notes", "x", true, "file").await.unwrap();
    assert_eq!(failure(rig.tap_once("Counter", "tap").await), Some((Reason::InvalidArgument, false)));
    assert_eq!(failure(rig.write("notes", "y", true, "file").await), Some((Reason::InvalidArgument, false)));
    let token =
        rig.api.tokens.identify(&rig.api.tokens.create(Principal::new("laptop", Access::Drive)).unwrap()).unwrap();
    let other = Rig { token, ..rig.named("agent") };
    assert_eq!(failure(other.tap_once("Count", "tap").await), Some((Reason::LeaseRequired, false)));
}
