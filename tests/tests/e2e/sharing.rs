//! Many agents and one phone.

use phoned_tests::*;
use serde_json::Value;

fn queue(rig: &Rig) -> Vec<String> {
    let status = rig.ctl("status --json").json();
    status["sharing"]["queue"]
        .as_array()
        .unwrap()
        .iter()
        .map(|waiter| waiter["note"].as_str().unwrap().to_owned())
        .collect()
}

fn holder(rig: &Rig) -> Value {
    rig.ctl("status --json").json()["sharing"]["holder"].clone()
}

#[test]
fn twenty_clients_some_killed_drive_in_turn_with_no_interleaving_or_starvation() {
    const KILLED_WAITING: [usize; 3] = [3, 4, 17];
    const KILLED_DRIVING: [usize; 2] = [0, 9];
    let rig = Rig::attended();
    rig.ctl("launch Probe").ok();
    rig.ctl("type --into Name start").ok();
    let phonectl = program("phonectl").display();
    let mut clients: Vec<_> = (0..20)
        .map(|number| {
            let second_half = if KILLED_DRIVING.contains(&number) {
                "read never".to_owned()
            } else {
                format!("'{phonectl}' type {number}b")
            };
            let script = format!("'{phonectl}' type {number}a && {second_half}");
            let client = Running::start(
                rig.phonectl(&format!("lock --agent n{number} --note {number} --ttl 3 -- sh -c")).arg(script),
            );
            wait_until("it to queue", || queue(&rig).len() == number + 1);
            client
        })
        .collect();
    KILLED_WAITING.into_iter().for_each(|number| clients[number].kill());
    rig.ctl("unlock").ok();

    let typed = || {
        rig.sim
            .inputs()
            .iter()
            .filter(|input| input["kind"] == "text")
            .map(|input| input["text"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let mut expected = vec!["start".to_owned()];
    for (number, mut client) in clients.into_iter().enumerate().filter(|(number, _)| !KILLED_WAITING.contains(number)) {
        expected.push(format!("{number}a"));
        if KILLED_DRIVING.contains(&number) {
            wait_until("its first input", || typed().contains(&format!("{number}a")));
            client.kill();
        } else {
            client.wait().ok();
            expected.push(format!("{number}b"));
        }
    }
    assert_eq!(typed(), expected);
    assert_eq!(rig.sim.overlay()["cards_shown"], 1);
}

#[test]
fn nameless_agents_in_one_folder_queue_while_one_agents_shells_share_its_lease() {
    if !have("perl") {
        return;
    }
    let rig = Rig::unattended();
    // Each perl stands for an agent, which runs each line through new shells.
    let agent = |note: usize| {
        let script =
            "$| = 1; while (<STDIN>) { system('sh', '-c', \"timeout 100 sh -c '$ARGV[0] $_'; echo ended \\$?\") }";
        let mut agent = Running::start(
            rig.outside_command("perl").env_remove("PHONED_AGENT").args(["-e", script]).arg(program("phonectl")),
        );
        agent.write(&format!("lock --note {note} --wait 90\n"));
        agent
    };
    let mut agents: Vec<_> = (0..20)
        .map(|number| {
            let started = agent(number);
            wait_until("it to ask", || holder(&rig)["note"] == "0" && queue(&rig).len() == number);
            started
        })
        .collect();
    for (number, agent) in agents.iter_mut().enumerate() {
        agent.line_with("has the phone, until");
        assert_eq!(holder(&rig)["note"], number.to_string());
        agent.write("unlock\n");
        agent.line_with("released");
    }
    agents.into_iter().for_each(|agent| drop(agent.wait()));
}

#[test]
fn phonectl_keeps_the_lease_between_commands_and_fails_once_if_another_drove() {
    let rig = Rig::unattended();
    rig.ctl("launch Probe").ok();
    assert_eq!(rig.ctl("lock --json").json()["lease"]["ttlSeconds"], 180);
    for name in ["b", "c", "b"] {
        let queued = rig.ctl(&format!("tap --text Count --agent {name} --note {name} --wait 0 --json"));
        let position = &serde_json::from_str::<Value>(&queued.stdout).unwrap()["error"]["metadata"]["position"];
        assert_eq!((queued.code, position.as_str()), (Some(5), Some(if name == "b" { "1" } else { "2" })));
    }
    assert!(rig.ctl("status").ok().contains("waiting    2. c"));

    rig.ctl("lock --ttl 1").ok();
    rig.ctl("tap --text Count --agent b").ok();
    rig.ctl("unlock --agent c").ok();
    rig.ctl("unlock --agent b").ok();
    rig.ctl("tap --text Count").refused("LEASE_LOST");
    rig.ctl("tap --text Count").ok();
    assert_eq!(rig.sim.value("probe", "count"), 2);

    rig.ctl("unlock").ok();
    assert_eq!(rig.ctl("lock -- sh -c 'exit 42'").code, Some(42));
    assert_eq!(holder(&rig), Value::Null);
}

#[test]
fn the_journal_says_who_did_what_and_keeps_no_secrets() {
    let rig = Rig::attended();
    rig.ctl("launch Probe --note 'try things'").ok();
    rig.ctl("type --into Name 'my diary'").ok();
    rig.ctl("type --into Short 'my diary'").refused("TEXT_MISMATCH");
    rig.ctl("tap --text Name").ok();
    rig.ctl("tap --text Disabled").refused("TARGET_DISABLED");
    rig.ctl("open https://example.org/reset?key=diary").ok();
    rig.sim.press("stop");
    let log = wait_for("the Stop", || Some(rig.ctl("log").ok()).filter(|log| log.contains("OWNER  pressed Stop")));
    for line in [
        "test  took the phone: \"try things\"",
        "test  launched Probe",
        "typed 8 characters",
        "tap \"Disabled\", refused: TARGET_DISABLED",
        "a link to example.org",
    ] {
        assert!(log.contains(line), "{line} is not in {log}");
    }
    assert!(
        !std::fs::read_to_string(rig.home().state("journal.jsonl")).unwrap().contains("my di")
            && !log.contains("diary")
    );
}
