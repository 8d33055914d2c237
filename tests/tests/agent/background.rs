//! A run on the background display, and all that can happen to it there.

use phoned_tests::*;
use serde_json::{Value, json};

use crate::beside_owner::assert_off_the_main_screen;
use crate::script::*;

pub fn background_holder(rig: &Daemon) -> Value {
    rig.ctl("status --json").json()["sharing"]["backgroundHolder"].clone()
}

/// Has Settings open in the background, and waits for the model's second turn.
fn in_settings(rig: &Rig) -> (Script, Running) {
    let model = Script::new([launch("Settings")]);
    let run = model.spawn(rig, "--background");
    has(model.told(1), "Bluetooth");
    (model, run)
}

fn leases_taken(rig: &Rig) -> usize {
    rig.ctl("log -n 1000").ok().lines().filter(|line| line.contains("  test  took ")).count()
}

pub fn kill_display(rig: &Rig) {
    rig.sim.post("/owner/kill-display", "");
    wait_until("the lease to end", || background_holder(rig).is_null());
}

#[test]
fn the_model_is_told_of_its_display_and_sees_nothing_of_the_owners() {
    let rig = Rig::unattended();
    rig.sim.open("bank");
    let model = Script::new([press("home"), launch("Bank"), launch("Settings"), tap("Bluetooth"), finish("On.")]);
    model.run(&rig, "--background --switch-on Bluetooth").ok();
    has(model.request(0).to_string(), "background display of your own");
    assert!(!model.request(4).to_string().contains("4,210"));
    assert_eq!(verdicts(&rig), ["FORBIDDEN", "APP_IN_USE", "allowed", "allowed", "allowed"]);
    assert_eq!(background_holder(&rig), Value::Null);
    has(rig.ctl("screen").ok(), "4,210");
    assert_off_the_main_screen(&rig);
}

#[test]
fn the_owner_who_opens_the_app_ends_the_run_and_no_new_lease_is_asked_for() {
    let rig = Rig::unattended();
    let (model, run) = in_settings(&rig);
    rig.sim.open("settings");
    wait_until("the lease to end", || background_holder(&rig).is_null());
    model.queue([tap("Bluetooth")]);
    has(exits(run.wait(), 8), "OWNER_TOOK_APP");
    assert_eq!((model.count(), leases_taken(&rig)), (2, 1));
    assert_eq!(rig.sim.value("settings", "bluetooth"), false);
    assert_off_the_main_screen(&rig);
}

#[test]
fn after_its_display_dies_the_model_goes_on_with_an_empty_one_but_not_for_ever() {
    let rig = Rig::unattended();
    let (model, run) = in_settings(&rig);
    kill_display(&rig);
    let both = [("tap", json!({ "target": "Bluetooth" })), ("tap", json!({ "target": "Wi-Fi" }))];
    model.queue([several(&both), launch("Settings"), tap("Bluetooth")]);
    let told = model.messages(2);
    has(json!(told).to_string(), "this is a new, empty one");
    assert!(told.iter().all(|message| message["tool_calls"].is_null()), "a call has no result: {told:?}");
    model.request(4);
    assert_eq!([rig.sim.value("settings", "bluetooth"), rig.sim.value("settings", "wifi")], [true, true]);

    for turn in [4, 5] {
        model.request(turn);
        kill_display(&rig);
        model.queue([launch("Settings")]);
    }
    has(exits(run.wait(), 8), "LEASE_LOST");
    assert_eq!(leases_taken(&rig), 3);
    assert_off_the_main_screen(&rig);
}

#[test]
fn a_run_that_the_owner_evicts_gets_no_new_display() {
    let rig = Rig::unattended();
    let (model, run) = in_settings(&rig);
    Ran::of(&mut rig.as_owner("evict test")).ok();
    model.queue([tap("Bluetooth")]);
    exits(run.wait(), 8);
    assert_eq!((model.count(), leases_taken(&rig)), (2, 1));
}

#[test]
fn a_run_waits_while_the_phone_is_locked_and_does_not_wake_it() {
    let rig = Rig::unattended();
    let (model, run) = in_settings(&rig);
    rig.sim.post("/owner/lock", "");
    model.queue([tap("Bluetooth")]);
    wait_until("it to wait", || run.stderr().contains("waiting: "));
    assert_eq!((model.count(), &rig.sim.state()["locked"]), (2, &json!(true)));
    rig.sim.post("/owner/unlock", "");
    has(model.told(2), "the phone was locked meanwhile");
    model.queue([tap("Bluetooth"), finish("On.")]);
    run.wait().ok();
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
    assert_off_the_main_screen(&rig);
}

#[test]
fn a_phone_that_cannot_ends_the_run_before_the_model_is_asked() {
    let (rig, model) = (Rig::start(Daemon::new(None), &["--api", "33"], &["--unattended"]), Script::new([]));
    has(exits(model.run(&rig, "--background"), 1), "BACKGROUND_UNAVAILABLE");
    model.run(&rig, "--background --mode readonly").refused("would stay empty");
    assert_eq!((model.count(), rig.sim.inputs(), events(&rig, "seen")), (0, vec![], vec![]));
}

#[test]
fn two_runs_with_no_names_work_at_once_one_on_each_display() {
    let rig = Rig::unattended();
    let start = |app: &str, flags: &str| {
        let model = Script::new([launch(app)]);
        let run = Running::start(model.command(&rig, &format!("run Work {flags}")).env_remove("PHONED_AGENT"));
        model.request(1);
        (model, run)
    };
    let ((behind, behind_run), (front, front_run)) = (start("Settings", "--background"), start("Shop", ""));
    behind.queue([tap("Bluetooth"), finish("On.")]);
    front.queue([tap("Kettle"), finish("Open.")]);
    behind_run.wait().ok();
    front_run.wait().ok();
    let taps = rig.sim.inputs().into_iter().filter(|input| input["kind"] == "tap");
    let mut places = Vec::from_iter(taps.map(|tap| (tap["display"] == 0, tap["package"].as_str().unwrap().to_owned())));
    places.sort();
    assert_eq!(places, [(false, "com.android.settings".to_owned()), (true, "com.example.shop".to_owned())]);
}

#[test]
fn a_resumed_run_stays_in_the_background() {
    let rig = Rig::unattended();
    exits(Script::new([launch("Settings")]).run(&rig, "--background --max-steps 1"), 6);
    let model = Script::new([launch("Settings"), tap("Bluetooth"), finish("On.")]);
    Ran::of(&mut model.command(&rig, "run --resume latest")).ok();
    has(model.request(0).to_string(), "this is a new, empty one");
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
    assert_off_the_main_screen(&rig);
}

#[test]
fn a_macro_from_the_main_screen_is_replayed_without_its_home_key_and_eval_takes_the_flag() {
    let rig = Rig::unattended();
    let text = "goal = 'On'\n[[step]]\ntool = 'press'\narguments = { key = 'home' }\n\
        [[step]]\ntool = 'launch'\narguments = { app = 'Settings' }\n\
        [[step]]\ntool = 'tap'\ntarget = { text = 'Bluetooth', role = 'switch' }";
    std::fs::write(rig.path("on.toml"), text).unwrap();
    has(exits(agent(&rig, "macro run ./on.toml --background"), 0), "step 1 is left out");
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);

    let (model, task) =
        (Script::new([launch("Shop"), finish("Notebook, 4.25")]), "agent/tasks/07-cheapest-product.toml");
    has(Ran::of(model.command(&rig, "eval --background").arg(repository().join(task))).ok(), "1/1");
    assert_off_the_main_screen(&rig);
}

#[test]
fn a_sign_in_is_handed_over_with_its_display_and_is_not_waited_for() {
    let rig = Rig::attended();
    let model = Script::new([launch("Shop"), tap("Kettle"), tap("Add to cart"), tap("Cart"), tap("Checkout")]);
    has(exits(model.run(&rig, "--background --wait-for-owner"), 4), "bring it to your screen");
    let drivers = block_on(async {
        let owner = std::fs::read_to_string(rig.home().owner_token()).unwrap();
        let address = phoned_proto::client::Address::Local(rig.home()).with_token(owner);
        let client = phoned_proto::client::Client::connect(&address, "owner").await.unwrap();
        let updates = client.drivers().watch_drivers(phoned_proto::v1::WatchDriversRequest {}).await;
        updates.unwrap().into_inner().message().await.unwrap().unwrap()
    });
    assert!(drivers.background.is_some() && drivers.sharing.unwrap().background_holder.is_none());
    has(rig.ctl("status").ok(), "has left a page there for the owner");
}
