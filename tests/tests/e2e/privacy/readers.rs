//! The mark, the journal's spells of reading, and the screen that the owner hides.

use phoned_tests::*;

use super::*;

fn marked(rig: &Rig) -> Value {
    rig.sim.overlay()["readers"]["names"].clone()
}

#[test]
fn each_way_to_read_is_on_the_mark_before_it_answers_and_needs_no_lease() {
    let rig = Rig::start(Daemon::new(None), &[], &[]);
    let token = rig.token("laptop --access read");
    rig.sim.open("bank");
    let reads = [
        "screen",
        "find Balance",
        "wait Balance",
        "screenshot",
        "shell -- screencap -p",
        "shell -- uiautomator dump /dev/tty",
        "shell -- dumpsys window windows",
    ];
    for (number, read) in reads.into_iter().enumerate() {
        Ran::of(&mut rig.with_token(&token, &format!("--agent eye{number} {read}"))).ok();
        assert_eq!(marked(&rig)[0], format!("laptop: eye{number}"), "{read}");
    }
    assert_eq!((&rig.sim.overlay()["cards_shown"], &rig.sim.overlay()["vibrations"]), (&json!(0), &json!(0)));
}

#[test]
fn a_watcher_is_in_the_status_and_has_one_line_in_the_journal_and_the_driver_is_no_reader() {
    let rig = Rig::attended();
    rig.ctl("launch Bank").ok();
    rig.screen();
    assert_eq!(marked(&rig), Value::Null);

    let mut watcher = Running::start(&mut rig.with_token(&rig.token("laptop --access read"), "watch --agent eye"));
    watcher.line_with("Balance");
    rig.ctl("launch Feed").ok();
    watcher.line_with("Post");
    assert_eq!(marked(&rig), json!(["laptop: eye"]));
    assert!(rig.ctl("status").ok().lines().any(|row| row.starts_with("reading") && row.contains("laptop: eye, for ")));
    let journal = rig.ctl("log").ok();
    let spells: Vec<_> = journal.lines().filter(|line| line.contains("read the screen for")).collect();
    assert!(spells.len() == 1 && spells[0].contains("laptop: eye"), "{journal}");
    assert!(spells[0].ends_with(" s: com.example.bank, com.example.feed"), "{journal}");
}

#[test]
fn one_touch_on_the_mark_pauses_and_what_is_typed_then_is_never_sent_to_a_watcher() {
    let rig = Rig::attended();
    rig.sim.open("probe");
    let mut watcher = rig.spawn("watch");
    let first = watcher.line_with("[snapshot").split([' ', ']']).nth(1).unwrap().to_owned();
    let mark = rig.sim.overlay()["bounds"][0].clone();
    let [left, top] = [0, 1].map(|edge| mark[edge].as_i64().unwrap() + 2);
    rig.sim.post("/owner/tap", json!({ "x": left, "y": top }).to_string());
    rig.sim.set("probe", "name", "hunter2");
    watcher.line_with("the owner has paused");
    let mut owners = Running::start(&mut rig.as_owner("watch"));
    owners.line_with("hunter2");
    rig.sim.set("probe", "name", "hunter3");
    owners.line_with("hunter3");
    rig.sim.set("probe", "name", "done");

    rig.sim.press("resume");
    watcher.line_with("done");
    let mut returning = rig.spawn(&format!("watch --after {first}"));
    returning.line_with("done");
    assert!(!(watcher.stdout() + &returning.stdout()).contains("hunter"));
}

#[test]
fn pause_stop_and_busy_hide_the_screen_from_all_but_the_owner() {
    for (button, reason) in [("pause", "PAUSED"), ("stop", "OWNER_BUSY"), ("busy", "OWNER_BUSY")] {
        let rig = Rig::start(Daemon::new(None), &[], &["--countdown", if button == "busy" { "60" } else { "0" }]);
        rig.sim.open("bank");
        let (mut watcher, mut waiter) =
            (rig.spawn("watch --agent eye"), rig.spawn("wait 77.10 --timeout 300 --agent ear"));
        wait_until("both readers", || marked(&rig).as_array().is_some_and(|names| names.len() == 2));
        let _driver = rig.spawn("lock");
        wait_until("the card or the banner", || rig.sim.overlay()["bounds"].as_array().unwrap().len() > 1);
        rig.sim.press(button);

        for read in ["screen", "screenshot", "shell -- screencap /data/local/tmp/a.png", "shell -- uiautomator dump"] {
            rig.ctl(read).refused(reason);
        }
        // A Pause is waited out. The other two turn agents away.
        wait_until("the wait to end", || button == "pause" || waiter.has_ended());
        watcher.line_with("the owner");
        wait_until("the mark to go", || marked(&rig).is_null());
        assert!(Ran::of(&mut rig.as_owner("screen")).ok().contains("Balance"));
        Ran::of(&mut rig.as_owner("resume")).ok();
        watcher.line_with("after a gap");
        rig.sim.set("bank", "balance", "$77.10");
        assert_eq!(waiter.wait().code == Some(0), button == "pause");
    }
}

#[test]
fn once_the_owner_has_switched_the_companion_off_nobody_reads_unmarked() {
    let rig = Rig::attended();
    rig.screen();
    rig.sim.show("settings", "service");
    rig.sim.tap("Use phoned");
    wait_until("the companion to go", || rig.ctl("status --json").json()["companion"]["connected"] == false);
    wait_until("a read over adb", || Ran::of(&mut rig.as_owner("screen")).code == Some(0));
    for read in ["screen", "screenshot"] {
        rig.ctl(read).refused("cannot show its owner who is reading");
    }
}
