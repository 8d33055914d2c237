//! What reaches an owner who is away from the phone, and what their console costs it.

use std::time::Instant;

use phoned_proto::v1::*;
use phoned_tests::*;

use crate::load::work_while_idle;
use crate::measure::{Samples, resident_megabytes, row};
use crate::screens::{acquire, checkout, read, tap, usual_rig};

const APPROVALS: usize = 200;

pub fn approvals() {
    let rig = usual_rig();
    rig.sim.post("/replay", checkout());
    let (agent, owner) = (rig.client("bench"), rig.client_with(&rig.token("laptop --access owner"), "console"));
    let lease = acquire(&agent);
    let pay = read(&agent).elements.iter().rfind(|element| element.label == "Zorvat").unwrap().r#ref;
    let mut lists = block_on(owner.approvals().watch_approvals(WatchApprovalsRequest {})).unwrap().into_inner();
    let mut once = || {
        std::thread::scope(|scope| {
            let asking = scope.spawn(|| (Instant::now(), tap(&agent, &lease, target::By::Ref(pay)).unwrap()).0);
            let mut next = || block_on(lists.message()).unwrap().unwrap().approvals.pop();
            let (id, heard) = (std::iter::repeat_with(&mut next).flatten().next().unwrap().id, Instant::now());
            let answer = AnswerApprovalRequest { id, answer: Answer::Allow.into(), text: String::new() };
            block_on(owner.approvals().answer_approval(answer)).unwrap();
            while next().is_some() {}
            heard - asking.join().unwrap()
        })
    };
    let samples: Samples = (0..APPROVALS).map(|_| once()).collect();
    row("A risky tap's request to its approval at a listener, over TCP", "10 ms", samples);
}

pub fn idle() {
    let Some(browser) = Browser::start() else { return };
    let rig = usual_rig();
    let console = Console::start(&mut rig.as_owner(""), &["--port=0"]);
    browser.open(&console.link);
    wait_until("the picture", || browser.value("document.querySelector('#picture image') !== null") == true);
    let result = work_while_idle(&rig);
    browser.wait_for_text("#readers", "console");
    row("The idle daemon, with the console open on it in Chromium", "no more reads", result);
    row("The console's memory", "", format!("{:.1} MB", resident_megabytes(console.process.id())));
}
