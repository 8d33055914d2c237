//! Runs that the clock starts. The clock's own ways are tested on a paused one, in `phone-agent`.

use phoned_tests::*;
use serde_json::json;

use crate::rig::*;

#[test]
fn a_run_takes_the_phone_when_it_needs_it_and_its_result_is_on_the_phone_and_in_the_list() {
    let (rig, model) = (phone(""), model());
    let _service = model.serve(&rig);
    Ran::of(&mut agent(&rig, "schedule add 'Open Settings' --name once --at 'in 2s'")).ok();
    assert_eq!(
        report(&rig, "once: done"),
        json!({ "title": "once: done", "text": "It is open.", "is_failure": false })
    );
    let listed = Ran::of(&mut agent(&rig, "schedule list")).ok();
    has(&listed, "ended: its time has passed");
    has(&listed, "done: It is open. (task ");
    has(rig.ctl("log").ok(), "took the phone");
}

#[test]
fn a_failed_check_is_named_on_the_phone_and_in_the_list() {
    let (rig, model) = (phone(""), model());
    let _service = model.serve(&rig);
    Ran::of(&mut agent(&rig, "schedule add 'Open Settings' --name once --at 'in 2s' --expect banana")).ok();
    has(report(&rig, "once: failed a check")["text"].to_string(), "banana");
    has(Ran::of(&mut agent(&rig, "schedule list")).ok(), "failed a check: It is open.");
}

#[test]
fn a_macro_runs_with_no_model_in_the_phones_zone() {
    let (rig, model) = (phone(""), model());
    let serve = || {
        let mut service =
            Running::start(&mut agent(&rig, &format!("serve --no-model --model m --base-url {}", model.base_url())));
        service.line_with("taking tasks");
        service
    };
    let text = "goal = 'Switch {{name}}'\nparameters = { name = 'Wi-Fi' }\n[[step]]\ntool = 'launch'\narguments = { app = 'Settings' }\n\
        [[step]]\ntool = 'set'\narguments = { target = '{{name}}', value = 'on' }";
    std::fs::write(rig.path("switch.toml"), text).unwrap();
    rig.sim.faults(json!({ "time_zone": "Asia/Tokyo" }));
    let (mut service, path) = (serve(), rig.path("switch.toml"));
    let add = format!(
        "schedule add --macro {} --set name=Bluetooth --name morning --cron '30 7 1 1 *' --json",
        path.display()
    );
    has(Ran::of(&mut agent(&rig, &add)).json()["nextRun"].to_string(), "-01-01T07:30:00+09:00");

    has(Ran::of(&mut agent(&rig, "schedule add Goal --at 'in 1s'")).stderr, "replays only macros");

    service.kill();
    std::fs::remove_file(path).unwrap();
    miss_all_runs(&rig);
    let _service = serve();
    report(&rig, "morning: done");
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
}

#[test]
fn a_run_waits_for_a_locked_or_busy_phone_for_its_time_and_says_so() {
    let (rig, model) = (phone(""), model());
    let _service = model.serve(&rig);
    let run = || {
        Ran::of(&mut agent(
            &rig,
            &format!("run 'Open Settings' --max-wait 4 --model m --base-url {}", model.base_url()),
        ))
    };
    rig.sim.faults(json!({ "secure_lock": true }));
    rig.sim.post("/owner/lock", "");
    let locked = run();
    assert_eq!(locked.code, Some(9));
    has(locked.stderr, "the phone was not free within 4 s: the phone is locked");
    Ran::of(&mut agent(&rig, "schedule add 'Open Settings' --name locked --at 'in 2s' --max-wait 4")).ok();
    has(report(&rig, "locked: unavailable")["text"].to_string(), "the phone is locked");
    wait_until("the card to go", || rig.sim.overlay()["card"].is_null());

    rig.sim.post("/owner/unlock", "");
    rig.ctl("lock --agent other").ok();
    has(run().stderr, "not free within 4 s: other has the phone");
    rig.sim.press("stop");
    Ran::of(&mut agent(&rig, "schedule add 'Open Settings' --name busy --at 'in 2s' --max-wait 1")).ok();
    has(report(&rig, "busy: unavailable")["text"].to_string(), "its owner is using it");
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn what_cannot_work_is_refused_when_it_is_added_and_before_the_owner_is_asked() {
    let (rig, model) = (phone(""), model());
    let add = |flags: &str| Ran::of(&mut agent(&rig, &format!("schedule add Goal {flags}")));
    add("--cron @daily").refused("NO_TASK_SERVICE");
    let _service = model.serve(&rig);
    add("--cron @daily --name taken").ok();
    has(add("--cron @weekly --dry-run").ok(), "would add");
    for (flags, cause) in [
        ("--cron '30 7 * *'", "it has 4 fields"),
        ("--cron '30 25 * * *'", "its hour cannot be 25"),
        ("--cron @daily --zone Europe/Berln", "there is no time zone \"Europe/Berln\""),
        ("--at yesterday", "is not a time"),
        ("--pattern '(lunch'", "the pattern is not valid: unclosed group"),
        ("--on-notification 'My Chat'", "package"),
        ("--sender Ada --name TAKEN", "there is a schedule named TAKEN already"),
        ("--sender Ada --name 'a b'", "cannot be a name"),
        ("--sender Ada --allow sned", "sned"),
        ("--on-notification com.termux --dry-run", "com.termux may be neither read nor driven"),
        ("--sender Ada --pack nothing", "there is no pack"),
    ] {
        let refused = add(flags);
        assert_eq!(refused.code, Some(1), "{flags}");
        has(refused.stderr, cause);
    }
    has(add("--sender ''").stderr, "it is empty");
    has(add("--on-notification com.example.mesages --dry-run").stderr, "check its spelling");
    assert_eq!(schedules(&rig).as_array().unwrap().len(), 1);
    agent_with(&rig, &rig.token("reader --access read"), "schedule add Goal --cron @daily").refused("FORBIDDEN");
}
