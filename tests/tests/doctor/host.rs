//! The links before the phone: config, daemon, token, versions, and the guard.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use phoned_proto::v1::{DiagnoseRequest, Grade, Part};
use phoned_tests::*;

use crate::{Report, attended, doctor, short};

#[test]
fn a_sound_chain_is_checked_in_order_with_no_input_and_no_secret() {
    let rig = attended(&[]);
    Ran::with_input(&mut rig.as_owner("secret set pin"), "s3cret-value").ok();
    rig.sim.open("bank");
    let before = rig.sim.state()["settings"].clone();
    let report = doctor(&rig);
    report.is_clean();
    let parts: Vec<_> = report.rows("findings").iter().map(|finding| short(&finding["part"])).collect();
    assert_eq!(
        parts.join(" "),
        "config daemon token versions adb shell companion-installed companion-enabled companion-alive shell-reader \
         screen battery vendor advanced-protection termux-source termux-profile termux-network guard tailscale \
         notification-listener"
    );
    assert_eq!(report.graded("skipped"), ["termux-source", "guard", "tailscale"]);
    assert_eq!((rig.sim.inputs(), &rig.sim.state()["settings"]), (vec![], &before));

    let printed = Ran::of(&mut rig.as_owner("doctor --json")).stdout;
    let companion_token = rig.sim.state()["companion"]["token"].as_str().unwrap().to_owned();
    assert!(printed.contains("Android 16"), "{printed}");
    for private in ["phoned1_", "s3cret", &companion_token, "SIM73", "Statements"] {
        assert!(!printed.contains(private), "{private}: {printed}");
    }
}

#[test]
fn a_broken_file_is_named_whether_or_not_the_daemon_runs() {
    for (file, contents, words) in [
        ("config.toml", "lisen = \"a:1\"", "did you mean `listen`?"),
        ("rules.toml", "[[nonsense", "rules.toml"),
        ("phones.toml", "version = ", "phones.toml"),
    ] {
        let report = doctor(&Daemon::new(None).with_file(file, contents));
        report.names(&["fail config"], words);
        assert_eq!(report.graded("ok"), [""; 0]);

        let supervised = Daemon::new(None).with_file(file, contents);
        supervised.home().create().unwrap();
        fs::write(supervised.home().state("supervised"), "").unwrap();
        doctor(&supervised).names(&["fail config"], words);

        let rig = attended(&[]);
        fs::write(rig.path(file), contents).unwrap();
        doctor(&rig).names(&["fail config"], words);
    }
    let rig = attended(&[]);
    fs::write(rig.path("config.toml"), "allow = ['pay']").unwrap();
    doctor(&rig).names(&["warn config"], "phonectl stop-daemon");
}

#[test]
fn a_daemon_that_cannot_start_or_be_reached_is_named() {
    let (daemon, taken) = (Daemon::new(None), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let mut starts = daemon.phonectl("doctor");
    Report::of(starts.env("PHONED_LISTEN", taken.local_addr().unwrap().to_string()))
        .names(&["fail daemon"], "cannot listen on");
    let nobody = format!("unix://{}", daemon.path("nobody").display());
    let report = Report::of(daemon.phonectl("doctor").env("PHONED_URL", nobody));
    report.names(&["fail daemon"], "cannot reach the daemon");
    assert_eq!(report.graded("ok"), [""; 0]);
}

#[test]
fn a_bad_token_is_named_and_a_remote_one_may_check_but_not_fix() {
    let rig = attended(&[]);
    let wrong = Report::of(&mut rig.with_token("phoned1_0000", "doctor"));
    wrong.names(&["fail token"], "phonectl --owner token create");
    assert_eq!(wrong.graded("ok"), ["daemon"]);

    let made = Ran::of(&mut rig.as_owner("token create laptop --json")).json();
    let token = made["secret"].as_str().unwrap();
    let remote = Report::of(&mut rig.with_token(token, "doctor"));
    remote.is_clean();
    remote.says("token", "\"laptop\", which may drive");
    Ran::of(&mut rig.with_token(token, "doctor --fix")).refused("FORBIDDEN");

    fs::remove_file(rig.home().token()).unwrap();
    doctor(&rig).names(&["fail token"], "phonectl stop-daemon");
}

#[test]
fn a_client_of_another_version_is_told() {
    let rig = attended(&[]);
    let (client, request) = (rig.client("old"), DiagnoseRequest { client_version: "0.0.1".into(), fix: false });
    let findings = block_on(client.doctor().diagnose(request)).unwrap().into_inner().findings;
    let failed: Vec<_> = findings.iter().filter(|finding| finding.grade() == Grade::Fail).collect();
    assert!(
        matches!(failed[..], [only] if only.part() == Part::Versions && only.detail.contains("0.0.1")),
        "{failed:?}"
    );
}

#[test]
fn a_daemon_from_before_the_doctor_is_told_to_update() {
    let daemon = Daemon::new(None);
    let incoming =
        block_on(async { tonic::transport::server::TcpIncoming::bind("127.0.0.1:0".parse().unwrap()) }).unwrap();
    let url = format!("http://{}", incoming.local_addr().unwrap());
    let with_no_services = tonic::transport::Server::builder().add_routes(tonic::service::Routes::default());
    block_on(async { drop(tokio::spawn(with_no_services.serve_with_incoming(incoming))) });
    let report = Report::of(daemon.phonectl("doctor").env("PHONED_URL", url).env("PHONED_TOKEN", "phoned1_0"));
    report.names(&["fail versions"], "the daemon is older");
}

#[test]
fn a_token_in_the_wrong_place_of_a_file_is_not_quoted() {
    let daemon = Daemon::new(None).with_file("phones.toml", "version = 1\n[phones]\npixel = \"phoned1_abc\"");
    let printed = daemon.ctl("doctor --json").stdout;
    assert!(printed.contains("phones.toml: invalid type") && !printed.contains("phoned1_"), "{printed}");
}

#[test]
fn the_guard_must_come_first_on_path() {
    let rig = attended(&[]);
    let (real, guarded) = (rig.path("real"), rig.path("guarded"));
    fs::create_dir(&real).unwrap();
    fs::write(real.join("adb"), "#!/bin/sh\n").unwrap();
    fs::set_permissions(real.join("adb"), fs::Permissions::from_mode(0o755)).unwrap();
    let with = |folders: [_; 2]| Report::of(rig.phonectl("doctor").env("PATH", std::env::join_paths(folders).unwrap()));
    with([&guarded, &real]).names(&["warn guard"], "phonectl guard install");
    Ran::of(rig.phonectl("guard install --dir guarded").env("PATH", &real)).ok();
    with([&real, &guarded]).names(&["fail guard"], &format!("export PATH='{}'", guarded.display()));
    assert!(with([&guarded, &real]).graded("ok").contains(&"guard".to_owned()));
}
