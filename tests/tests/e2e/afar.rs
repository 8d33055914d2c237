//! The owner's verbs, from a terminal that is not the phone's.

use phoned_tests::*;
use serde_json::Value;

fn owner(rig: &Rig, line: &str) -> Ran {
    Ran::of(&mut rig.as_owner(line))
}

/// The id of the request that has `words` in it.
fn waiting(rig: &Rig, words: &str) -> String {
    wait_for(words, || {
        let listed = owner(rig, "approvals --json").json();
        let found = listed["approvals"].as_array().unwrap().iter().find(|it| it.to_string().contains(words))?;
        Some(found["id"].as_str().unwrap().to_owned())
    })
}

#[test]
fn the_owner_reads_a_message_and_its_recipient_and_answers_it_once() {
    let rig = Rig::attended();
    rig.sim.open("messages");
    rig.sim.tap("Ada");
    rig.sim.tap("Message");
    wait_until("the keyboard", || rig.sim.state()["keyboard"] == true);
    rig.sim.post("/owner/type", "see you at six");
    let mut following = Running::start(&mut rig.as_owner("log --follow"));
    let sending = rig.spawn("press enter");
    let id = waiting(&rig, "see you at six");
    for shown in [owner(&rig, "approvals").ok(), owner(&rig, "status").ok()] {
        [&id, "To: Ada", "see you at six"].iter().for_each(|fact| has(&shown, fact));
    }

    let driver = rig.token("driver");
    let verbs = ["approvals", "approvals --watch", &format!("approve {id}"), &format!("deny {id}"), "talk hello"];
    for line in verbs.into_iter().chain(["evict", "evict --all", "move-up test", "log --follow"]) {
        Ran::of(&mut rig.with_token(&driver, line)).refused("FORBIDDEN");
        rig.ctl(line).refused("FORBIDDEN");
    }
    for status in [Ran::of(&mut rig.with_token(&driver, "status --json")), rig.ctl("status --json")] {
        assert!(!status.ok().contains("see you"));
    }

    owner(&rig, &format!("approve {id}")).ok();
    owner(&rig, &format!("deny {id}")).refused("NOT_FOUND");
    sending.wait().ok();
    assert_eq!(rig.sim.value("messages", "sent").as_array().unwrap().len(), 1);
    following.line_with("allowed once from afar");
    following.line_with("receipt: send to Ada in com.example.messages, allowed by the owner, from afar");
    assert!(!std::fs::read_to_string(rig.home().state("journal.jsonl")).unwrap().contains("see you"));
    has(owner(&rig, "log --since 1h --search 'RECEIPT ada'").ok(), "receipt: send");
    assert!(!owner(&rig, "log --since 2100-01-01").ok().contains("receipt"));
    has(owner(&rig, "log --since yesterdayish").stderr, "write a length such as");
}

#[test]
fn an_answered_question_leaves_the_banner_and_talk_joins_no_queue() {
    let rig = Rig::attended();
    rig.ctl("lock --ttl 600").ok();
    let asking = rig.spawn("ask 'Blue or black?'");
    owner(&rig, &format!("answer {} blue", waiting(&rig, "Blue or black?"))).ok();
    has(asking.wait().ok(), "blue");
    wait_until("the banner", || !rig.sim.overlay()["banner"].to_string().contains("Blue or black?"));

    has(owner(&rig, "talk 'two of them'").ok(), "sent to test");
    has(rig.ctl("press home").refused("OWNER_SPOKE"), "two of them");
}

#[test]
fn a_waiter_is_moved_up_or_dropped_and_the_driver_evicted() {
    let rig = Rig::attended();
    rig.ctl("lock --ttl 600").ok();
    let queue = || rig.ctl("status --json").json()["sharing"]["queue"].to_string();
    let [first, second, third] = ["first", "second", "third"].map(|name| {
        let waiter = rig.spawn(&format!("lock --ttl 600 --agent {name}"));
        wait_until(name, || queue().contains(name));
        waiter
    });
    owner(&rig, "move-up nobody").refused("NOT_FOUND");
    owner(&rig, "move-up third").ok();
    owner(&rig, "evict second").ok();
    second.wait().refused("OWNER_BUSY");
    has(owner(&rig, "evict").ok(), "evicted test");
    third.wait().ok();
    rig.ctl("lock").refused("OWNER_BUSY");
    owner(&rig, "evict --all").ok();
    first.wait().refused("OWNER_BUSY");
}

#[test]
fn an_unattended_phone_asks_an_owner_who_listens_and_refuses_when_they_have_gone() {
    let rig = Rig::unattended();
    rig.sim.open("probe");
    let listens = || rig.ctl("status --json").json()["sharing"]["ownerListens"] == true;
    let mut listener = Running::start(&mut rig.as_owner("approvals --watch"));
    wait_until("the listener", listens);
    let paying = rig.spawn("tap --text 'Pay now'");
    owner(&rig, &format!("approve {}", listener.line_with("Pay now").split(' ').next().unwrap())).ok();
    paying.wait().ok();

    listener.kill();
    wait_until("the listener to go", || !listens());
    rig.ctl("tap --text 'Pay now'").refused("POLICY_DENIED");
    assert_eq!(rig.sim.inputs().len(), 1);
}

#[test]
fn the_lines_of_two_phones_run_as_they_are_printed_and_one_status_shows_both() {
    let (phones, laptop) = ([Rig::attended(), Rig::attended()], Daemon::new(None));
    let names = phones.each_ref().map(|phone| {
        let line = owner(phone, "token create laptop --access owner").ok();
        laptop.ctl(line.strip_prefix("phonectl ").unwrap()).ok();
        line.split(' ').nth(3).unwrap().to_owned()
    });
    assert_ne!(names[0], names[1]);
    for (phone, agent) in phones.iter().zip(["ann", "bob"]) {
        phone.ctl(&format!("lock --ttl 600 --agent {agent}")).ok();
    }
    let driver = |status: Value| status["sharing"]["holder"]["agent"].clone();
    has(laptop.ctl("phone list").ok(), "this machine's daemon  (default)");
    assert_eq!(driver(laptop.ctl(&format!("status --json --phone {}", names[0])).json()), "ann");
    laptop.ctl(&format!("phone default {}", names[1])).ok();
    assert_eq!(driver(laptop.ctl("status --json").json()), "bob");
    let all = laptop.ctl("status --all").ok();
    [&names[0], &names[1], "ann", "bob"].iter().for_each(|shown| has(&all, shown));

    let [mut lost, _kept] = phones;
    lost.daemon.process = None;
    let partly = laptop.ctl("status --all");
    ["DAEMON_UNREACHABLE", "bob"].iter().for_each(|shown| has(&partly.stdout, shown));
}

#[test]
fn a_new_token_for_the_phone_named_default_takes_its_place_and_a_second_phone_does_not() {
    let (phones, laptop) = ([Rig::attended(), Rig::attended()], Daemon::new(None));
    let old = phones[0].token("old");
    laptop.ctl(&format!("phone add default --url http://{} --token {old}", phones[0].address)).ok();
    owner(&phones[0], "token revoke old").ok();
    for phone in [&phones[1], &phones[0]] {
        laptop.ctl(owner(phone, "token create new").ok().strip_prefix("phonectl ").unwrap()).ok();
    }
    phones[0].ctl("lock --ttl 600 --agent ann").ok();
    ["status", "status --phone default"].iter().for_each(|line| has(laptop.ctl(line).ok(), "ann"));

    let lines = || laptop.ctl("phone list").ok().lines().count();
    let before = lines();
    laptop.ctl(owner(&phones[0], "token create another").ok().strip_prefix("phonectl ").unwrap()).ok();
    assert_eq!(lines(), before + 1, "a second token for a phone replaces none");
}

#[test]
fn a_token_with_no_address_is_for_the_daemon_on_this_machine() {
    let rig = Rig::attended();
    let reader = rig.token("reader --access read");
    Ran::of(rig.phonectl("press home").env("PHONED_TOKEN", &reader)).refused("FORBIDDEN");
    Ran::of(rig.phonectl("--owner resume").env("PHONED_TOKEN", &reader)).refused("terminal");
    let mut printing = rig.command("phone-agent");
    let entry = Ran::of(printing.args(["mcp", "--print-config", "cursor"]).env("PHONED_TOKEN", &reader)).ok();
    ["PHONED_TOKEN", "\"local\""].iter().for_each(|part| has(&entry, part));
}

#[test]
fn a_comeback_has_no_countdown_and_dont_ask_skips_all_of_them_but_grants_nothing() {
    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "60"]);
    let cards = || rig.sim.overlay()["cards_shown"].as_u64().unwrap();
    let locking = rig.spawn("lock");
    owner(&rig, &format!("approve {}", waiting(&rig, "CARD"))).ok();
    locking.wait().ok();
    wait_until("the card's count", || cards() == 1);
    for line in ["unlock", "lock", "unlock"] {
        rig.ctl(line).ok();
    }
    assert_eq!(cards(), 1);

    let locking = rig.spawn("lock --agent other --allow pay --json");
    rig.sim.press("dont-ask");
    assert_eq!(locking.wait().json()["lease"]["allowed"], serde_json::json!([]));
    rig.ctl("unlock --agent other").ok();
    rig.ctl("lock --agent third").ok();
    assert_eq!(cards(), 2);
}
