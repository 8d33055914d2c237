use std::collections::{BTreeMap, BTreeSet};

use phoned_policy::Rule;
use phoned_proto::Reason;
use phoned_wire::owner::{Answer, Overlay, OwnerAct};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::state::{BUSY, Durable};
use super::*;
use crate::lease::*;

const COUNTDOWN: Duration = Duration::from_secs(15);
const SECOND: Duration = Duration::from_secs(1);

fn agent(name: impl ToString) -> Agent {
    Agent { principal: "local".to_owned(), name: name.to_string() }
}

fn by_token(rule: Rule) -> BTreeMap<Rule, Grantor> {
    [(rule, Grantor::Token)].into()
}

/// The state with a clock, and a phone that shows each card at once.
struct Bench {
    state: ControlState,
    now: Instant,
    is_locked: bool,
    asked: u32,
}

impl Bench {
    fn new(countdown: Option<Duration>) -> Self {
        let now = Instant::now();
        Self { state: ControlState::new(now, countdown, Durable::default(), 0), now, is_locked: false, asked: 0 }
    }

    fn machine(&mut self) -> &mut Machine {
        self.state.display(self.now, DisplayId::MAIN)
    }

    fn run<T>(&mut self, change: impl FnOnce(&mut Machine, Instant) -> T) -> T {
        let (now, is_locked) = (self.now, self.is_locked);
        self.state.advance(now);
        let outcome = change(self.machine(), now);
        self.state.advance(now);
        if let Some(card) = self.machine().card_id() {
            self.machine().card_shown(now, card, is_locked);
            self.state.advance(now);
        }
        outcome
    }

    /// Stops at each deadline on the way, as the timer does.
    fn pass(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            self.now = self.state.next_deadline(self.now).map_or(end, |deadline| deadline.min(end));
            self.run(|_, _| ());
        }
    }

    fn ask_for(&mut self, name: &str, request: LeaseRequest) -> Result<Option<Grant>> {
        self.asked += 1;
        let id = format!("lease-{}", self.asked);
        self.state.check_not_busy(self.now)?;
        self.run(|machine, now| machine.ask(now, &agent(name), request, id))
    }

    fn ask(&mut self, name: &str) {
        self.ask_for(name, LeaseRequest::default()).unwrap();
    }

    fn hang_up(&mut self, name: &str, answered: bool) {
        self.run(|machine, now| machine.stop_waiting(now, &agent(name), "", answered));
    }

    fn release(&mut self, name: &str) {
        self.run(|machine, now| machine.release(now, &agent(name), "", ""));
    }

    fn owner(&mut self, act: OwnerAct) {
        self.state.owner_did(self.now, act, &Place::Phone);
        self.run(|_, _| ());
    }

    fn go(&mut self) {
        let card = self.state.overlay(self.now).card.map_or(0, |card| card.id);
        self.owner(OwnerAct::Go { card });
    }

    fn holder(&self) -> Option<&str> {
        self.state.holders().next().map(|(_, holder)| holder.agent.name.as_str())
    }

    fn lease(&self) -> String {
        self.claim().id.clone()
    }

    fn claim(&self) -> &Claim {
        self.state.holders().next().unwrap().1
    }

    fn input(&mut self, lease: &str) -> Result<(), Reason> {
        self.run(|machine, _| machine.start_input("local", lease)).map_err(|error| error.reason)
    }
}

#[test]
fn a_countdown_comes_before_the_first_driver_and_not_between_two() {
    let mut bench = Bench::new(Some(COUNTDOWN));
    bench.ask("a");
    bench.ask("b");
    bench.pass(COUNTDOWN - SECOND);
    assert_eq!(bench.holder(), None);
    bench.pass(SECOND);
    assert_eq!(bench.holder(), Some("a"));
    bench.release("a");
    assert_eq!(bench.holder(), Some("b"));
    bench.release("b");
    bench.pass(COMING_BACK);
    bench.ask("a");
    assert_eq!(bench.holder(), None);
    bench.go();
    assert_eq!(bench.holder(), Some("a"));
}

#[test]
fn coming_back_within_a_minute_skips_the_countdown_unless_something_is_new() {
    let plain = LeaseRequest::default;
    type Meanwhile = fn(&mut Bench);
    let cases: [(_, _, Meanwhile, _); 9] = [
        ("a", plain(), |bench| bench.pass(COMING_BACK - SECOND), true),
        ("a task 1", LeaseRequest { started_by: "a".into(), ..plain() }, |_| (), true),
        ("a", plain(), |bench| bench.pass(COMING_BACK), false),
        ("b", plain(), |_| (), false),
        ("a", LeaseRequest { standing: [Rule::Pay].into(), ..plain() }, |_| (), false),
        ("a", LeaseRequest { wanted: [Rule::Pay].into(), ..plain() }, |_| (), false),
        (
            "a",
            plain(),
            |bench| [OwnerAct::Pause {}, OwnerAct::Resume {}].into_iter().for_each(|it| bench.owner(it)),
            false,
        ),
        ("a", plain(), |bench| bench.run(|machine, now| machine.evict(now, &agent("a"))), false),
        ("a", plain(), |bench| bench.is_locked = true, false),
    ];
    for (number, (name, request, meanwhile, is_let_in)) in cases.into_iter().enumerate() {
        let mut bench = Bench::new(Some(COUNTDOWN));
        bench.ask("a");
        bench.go();
        bench.release("a");
        meanwhile(&mut bench);
        bench.ask_for(name, request).unwrap();
        let has_card = bench.state.overlay(bench.now).card.is_some();
        assert_eq!((bench.holder().is_some(), has_card), (is_let_in, !is_let_in), "case {number}");
    }
}

#[test]
fn dont_ask_skips_every_countdown_for_an_hour_or_until_a_pause_and_grants_no_rule() {
    let ends: [fn(&mut Bench); 2] = [
        |bench| bench.pass(SECOND),
        |bench| [OwnerAct::Pause {}, OwnerAct::Resume {}].into_iter().for_each(|act| bench.owner(act)),
    ];
    for end in ends {
        let (mut bench, request) =
            (Bench::new(Some(COUNTDOWN)), LeaseRequest { wanted: [Rule::Pay].into(), ..LeaseRequest::default() });
        bench.ask_for("a", request.clone()).unwrap();
        bench.owner(OwnerAct::DontAsk { card: bench.state.overlay(bench.now).card.unwrap().id });
        assert!(bench.claim().allowed.is_empty());
        bench.pass(NO_COUNTDOWN - SECOND);
        bench.ask_for("b", request).unwrap();
        assert_eq!((bench.holder(), bench.claim().allowed.len()), (Some("b"), 0));
        bench.release("b");
        end(&mut bench);
        bench.ask("c");
        assert_eq!(bench.holder(), None);
    }
}

#[test]
fn a_standing_grant_that_is_added_during_the_countdown_starts_it_again() {
    let mut bench = Bench::new(Some(COUNTDOWN));
    bench.ask("a");
    bench.pass(COUNTDOWN - SECOND);
    bench.ask_for("a", LeaseRequest { standing: [Rule::Pay].into(), ..LeaseRequest::default() }).unwrap();
    bench.pass(SECOND);
    let card = bench.state.overlay(bench.now).card.unwrap();
    assert_eq!(card.standing, ["pay, order, book, subscribe and transfer money; any sum"]);
}

#[test]
fn a_card_that_the_phone_never_showed_never_runs_out() {
    let (mut bench, later) = (Bench::new(Some(COUNTDOWN)), Instant::now() + COUNTDOWN * 4);
    let now = bench.now;
    bench.machine().ask(now, &agent("a"), LeaseRequest::default(), "1".into()).unwrap();
    bench.state.advance(now);
    bench.state.advance(later);
    assert_eq!(bench.holder(), None);
}

#[test]
fn only_a_finger_grants_a_rule() {
    let request =
        || LeaseRequest { granted: by_token(Rule::Blind), wanted: [Rule::Pay].into(), ..LeaseRequest::default() };
    let allowed = |bench: &Bench| bench.claim().rules();
    let mut bench = Bench::new(Some(COUNTDOWN));
    bench.ask_for("a", request()).unwrap();
    bench.ask_for("b", request()).unwrap();
    bench.pass(COUNTDOWN);
    assert_eq!(allowed(&bench), [Rule::Blind].into());
    bench.release("a");
    assert_eq!(bench.holder(), None, "a handover that wants a rule gets a card");
    bench.go();
    assert_eq!(allowed(&bench), BTreeSet::from([Rule::Blind, Rule::Pay]));
}

#[test]
fn a_secure_lock_holds_the_countdown_and_the_place() {
    let mut bench = Bench { is_locked: true, ..Bench::new(Some(COUNTDOWN)) };
    bench.ask("a");
    bench.go();
    bench.pass(COUNTDOWN * 4);
    let told = bench.machine().obstacle(&agent("a"), "");
    assert_eq!((bench.holder(), told.reason, told.facts["position"].as_str()), (None, Reason::PhoneLocked, "1"));
    bench.is_locked = false;
    bench.run(|_, _| ());
    bench.pass(COUNTDOWN);
    assert_eq!(bench.holder(), Some("a"));
}

#[test]
fn busy_turns_everyone_down_for_five_minutes() {
    let mut bench = Bench::new(Some(COUNTDOWN));
    bench.ask("a");
    bench.ask("b");
    bench.owner(OwnerAct::Busy {});
    assert!(bench.machine().decision(&agent("b"), "").unwrap().is_err());
    bench.pass(BUSY - SECOND * 10);
    assert_eq!(bench.ask_for("c", LeaseRequest::default()).unwrap_err().facts["retry_after_seconds"], "11");
    assert_eq!(bench.state.overlay(bench.now), Overlay::default());
    bench.pass(SECOND * 10);
    bench.ask("c");
    assert!(bench.state.overlay(bench.now).card.is_some());
}

#[test]
fn an_absent_waiter_is_passed_over_and_keeps_its_place_for_two_minutes() {
    let mut bench = Bench::new(None);
    for name in ["a", "away", "b", "c"] {
        bench.ask(name);
    }
    bench.hang_up("away", true);
    bench.release("a");
    assert_eq!(bench.holder(), None, "it has just been told to ask again");
    bench.pass(SECOND * 3);
    assert_eq!(bench.holder(), Some("b"));
    bench.ask("away");
    bench.release("b");
    assert_eq!(bench.holder(), Some("away"));

    bench.hang_up("c", false);
    bench.pass(PLACE_KEPT);
    assert!(bench.run(|machine, now| machine.sharing(now)).queue.is_empty());
}

#[test]
fn tenure_is_capped_only_while_someone_waits() {
    let mut bench = Bench::new(None);
    bench.ask_for("a", LeaseRequest { ttl: Some(MAX_TENURE * 10), ..LeaseRequest::default() }).unwrap();
    bench.pass(MAX_TENURE * 2);
    bench.ask("b");
    bench.pass(MAX_TENURE - SECOND);
    assert_eq!(bench.holder(), Some("a"));
    bench.pass(SECOND);
    assert_eq!(bench.holder(), Some("b"));
}

#[test]
fn a_paused_holder_keeps_its_lease_for_ten_minutes_and_the_pause_outlasts_it() {
    let mut bench = Bench::new(None);
    bench.ask("a");
    bench.ask("b");
    let lease = bench.lease();
    bench.owner(OwnerAct::Pause {});
    bench.pass(PAUSED_HOLD - SECOND);
    assert_eq!(bench.input(&lease), Err(Reason::Paused));
    bench.pass(SECOND);
    assert_eq!((bench.input(&lease), bench.holder()), (Err(Reason::LeaseLost), None));
    bench.owner(OwnerAct::Resume {});
    assert_eq!(bench.holder(), Some("b"));
}

#[test]
fn an_agent_hears_once_that_others_drove_after_its_lapse() {
    for (other_drives, expected) in [(true, [true, false]), (false, [false, false])] {
        let mut bench = Bench::new(None);
        bench.ask("a");
        bench.pass(DEFAULT_TTL);
        bench.ask("b");
        if other_drives {
            bench.input(&bench.lease()).unwrap();
        }
        bench.release("b");
        bench.ask("a");
        assert_eq!(
            [(); 2].map(|()| bench.ask_for("a", LeaseRequest::default()).unwrap().unwrap().others_drove),
            expected
        );
    }
}

#[test]
fn a_lease_is_bound_to_its_token() {
    let mut bench = Bench::new(None);
    bench.ask("a");
    let lease = bench.lease();
    assert_eq!(bench.machine().start_input("other", &lease).unwrap_err().reason, Reason::LeaseLost);
    assert!(!bench.run(|machine, now| machine.release(
        now,
        &Agent { principal: "other".into(), name: "a".into() },
        &lease,
        ""
    )));
}

#[test]
fn silence_is_a_refusal_and_a_late_or_stray_answer_grants_nothing() {
    let mut bench = Bench::new(None);
    bench.ask_for("a", LeaseRequest { ttl: Some(APPROVAL_TIMEOUT * 2), ..LeaseRequest::default() }).unwrap();
    let (lease, request) =
        (bench.lease(), Question { rules: vec![Rule::Pay], offers_task: true, ..Question::default() });
    let id = bench.run(|machine, now| machine.put_question(now, "local", &lease, request)).unwrap();
    bench.owner(OwnerAct::Answer { approval: id + 1, answer: Answer::AllowForTask });
    bench.pass(APPROVAL_TIMEOUT - SECOND);
    assert_eq!(bench.machine().answer_to(id), None);
    bench.pass(SECOND);
    bench.owner(OwnerAct::Answer { approval: id, answer: Answer::AllowForTask });
    assert_eq!(bench.machine().answer_to(id), Some(Approval::Unanswered));
    assert!(bench.claim().allowed.is_empty());
}

#[test]
fn talk_waits_for_its_agent_through_a_handover_and_a_restart() {
    let mut bench = Bench::new(None);
    bench.ask("a");
    bench.owner(OwnerAct::Talk { text: "the blue one".into(), question: None, background: false });
    let restarted = ControlState::new(bench.now, None, bench.state.durable(), 0);
    assert_eq!(restarted.mailbox.waiting_for(&agent("b")), []);
    assert_eq!(restarted.mailbox.waiting_for(&agent("a"))[0].text, "the blue one");
}

#[test]
fn a_copy_goes_from_driver_to_driver_until_one_has_heeded_it() {
    let mut bench = Bench::new(None);
    bench.ask("a");
    bench.owner(OwnerAct::Talk { text: "not now".into(), question: None, background: false });
    for (last, next) in [("a", "b"), ("b", "c")] {
        bench.release(last);
        bench.ask(next);
    }
    let waiting = bench.state.mailbox.waiting_for(&agent("c"));
    assert_eq!(
        Vec::from_iter(waiting.iter().map(|it| &it.text)),
        ["(to a, who had the phone and did not read it) not now"]
    );
    bench.state.mailbox.heed(&agent("c"), u64::MAX);
    bench.release("c");
    bench.ask("d");
    assert_eq!(bench.state.mailbox.waiting_for(&agent("d")), []);
}

#[test]
fn what_a_dead_holder_never_read_reaches_the_next_and_a_lapse_keeps_its_app_filter() {
    let mut bench = Bench::new(None);
    let filter = v1::AppFilter { deny: vec!["a.bank".into()], ..Default::default() };
    bench.ask_for("a", LeaseRequest { apps: Some(filter.clone()), ..LeaseRequest::default() }).unwrap();
    bench.owner(OwnerAct::Talk { text: "not now".into(), question: None, background: false });
    bench.ask("b");
    bench.pass(DEFAULT_TTL);
    assert_eq!(
        bench.state.mailbox.waiting_for(&agent("b"))[0].text,
        "(to a, who had the phone and did not read it) not now"
    );
    bench.release("b");
    bench.ask("a");
    assert_eq!(bench.state.mailbox.waiting_for(&agent("a"))[0].text, "not now");
    assert_eq!(bench.claim().apps, [filter]);
}

#[test]
fn go_ahead_grants_a_rule_only_for_the_note_that_the_card_showed() {
    let request =
        |note: &str| LeaseRequest { note: note.into(), wanted: [Rule::Pay].into(), ..LeaseRequest::default() };
    let mut bench = Bench::new(Some(COUNTDOWN));
    bench.ask_for("a", request("buy milk")).unwrap();
    let card = bench.state.overlay(bench.now).card.unwrap().id;
    bench.ask_for("a", request("buy a car")).unwrap();
    bench.owner(OwnerAct::Go { card });
    assert_eq!(bench.holder(), None);
}

#[test]
fn a_run_borrows_its_names_lease_without_the_rules_and_gives_it_back() {
    let filter = v1::AppFilter { deny: vec!["a.bank".into()], ..Default::default() };
    let run = |session: &str| LeaseRequest { session: session.into(), ..LeaseRequest::default() };
    let mut bench = Bench::new(None);
    bench
        .ask_for(
            "a",
            LeaseRequest { granted: by_token(Rule::Pay), apps: Some(filter.clone()), ..LeaseRequest::default() },
        )
        .unwrap();
    let script = bench.lease();
    bench.ask("other");
    for session in ["first", "second"] {
        bench.ask_for("a", run(session)).unwrap();
    }
    for session in ["first", "second"] {
        let claim = bench.claim();
        assert_eq!((claim.session.as_str(), claim.allowed.len(), &claim.apps), (session, 0, &vec![filter.clone()]));
        assert_eq!(bench.input(&script), Err(Reason::Queued));
        bench.run(|machine, now| machine.renew(now, "local", &script, "")).unwrap();
        bench.run(|machine, now| machine.release(now, &agent("a"), "", session));
    }
    assert_eq!((bench.lease(), bench.claim().rules()), (script.clone(), [Rule::Pay].into()));
    bench.ask_for("a", run("third")).unwrap();
    bench.owner(OwnerAct::Stop {});
    assert_eq!((bench.holder().is_none(), bench.input(&script)), (true, Err(Reason::LeaseLost)));
}

#[test]
fn each_display_has_its_own_lease_and_pause_stops_them_all() {
    let mut bench = Bench::new(None);
    let (now, second) = (bench.now, DisplayId(1));
    bench.state.display(now, second).ask(now, &agent("b"), LeaseRequest::default(), "b's".into()).unwrap();
    bench.ask("a");
    let drives = |bench: &mut Bench| {
        [
            bench.input(&bench.lease()),
            bench.state.display(now, second).start_input("local", "b's").map_err(|error| error.reason),
        ]
    };
    assert_eq!(drives(&mut bench), [Ok(()); 2]);
    bench.owner(OwnerAct::Pause {});
    assert_eq!(drives(&mut bench), [Err(Reason::Paused); 2]);
}

#[derive(Clone, Debug)]
enum Step {
    Ask(u8),
    Kill(u8),
    Renew(u8),
    Release(u8),
    Input(u8),
    Pass(u64),
    Go,
    Pause,
    Resume,
    Busy,
    Restart,
}

fn step() -> impl Strategy<Value = Step> {
    let who = || 0..5_u8;
    prop_oneof![
        8 => who().prop_map(Step::Ask),
        1 => who().prop_map(Step::Kill),
        2 => who().prop_map(Step::Renew),
        3 => who().prop_map(Step::Release),
        12 => who().prop_map(Step::Input),
        6 => prop_oneof![0..20_u64, 55..65_u64, 290..310_u64].prop_map(Step::Pass),
        3 => Just(Step::Go),
        1 => Just(Step::Pause),
        3 => Just(Step::Resume),
        1 => prop_oneof![Just(Step::Busy), Just(Step::Restart)],
    ]
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    /// Judged against a record that is kept here, from what each agent was told.
    #[test]
    fn one_driver_in_order_and_no_input_while_paused_or_after_a_lapse(attended: bool, steps in prop::collection::vec(step(), 1..120)) {
        let countdown = attended.then_some(COUNTDOWN);
        let mut bench = Bench::new(countdown);
        let mut leases: [String; 5] = Default::default();
        // Those whose call is waiting, in the order in which they first asked. A killed one never returns.
        let mut waiting: Vec<u8> = Vec::new();
        let mut dead = [false; 5];
        let (mut paused, mut busy_until) = (false, bench.now);
        let mut latest: Option<(String, Instant)> = None;

        for step in steps {
            // In steps shorter than a lease, so that no grant passes unseen.
            let slices = match step { Step::Pass(seconds) => seconds, _ => 1 };
            for _ in 0..slices {
                let alive = |latest: &mut Option<(String, Instant)>, id: &str, now| latest.iter_mut().filter(|(of, _)| of == id).for_each(|(_, used)| *used = now);
                match step {
                    Step::Ask(who) if !waiting.contains(&who) && !dead[usize::from(who)] => match bench.ask_for(&who.to_string(), LeaseRequest::default()) {
                        Ok(None) => waiting.push(who),
                        Ok(Some(grant)) => alive(&mut latest, &grant.lease.id, bench.now),
                        Err(error) => prop_assert!(error.reason == Reason::OwnerBusy && bench.now < busy_until),
                    },
                    Step::Kill(who) if waiting.contains(&who) => {
                        bench.hang_up(&who.to_string(), false);
                        waiting.retain(|other| *other != who);
                        dead[usize::from(who)] = true;
                    }
                    Step::Ask(_) | Step::Kill(_) => {}
                    Step::Renew(who) => {
                        let id = &leases[usize::from(who)];
                        if bench.run(|machine, now| machine.renew(now, "local", id, "")).is_ok() {
                            alive(&mut latest, id, bench.now);
                        }
                    }
                    Step::Release(who) => {
                        bench.release(&who.to_string());
                        waiting.retain(|other| *other != who);
                        latest.take_if(|(id, _)| *id == leases[usize::from(who)]);
                    }
                    Step::Input(who) => {
                        let id = &leases[usize::from(who)];
                        if bench.input(id).is_ok() {
                            prop_assert!(!paused && bench.now >= busy_until);
                            prop_assert!(latest.as_ref().is_some_and(|(newest, used)| newest == id && bench.now < *used + DEFAULT_TTL));
                        }
                    }
                    Step::Pass(_) => bench.pass(SECOND),
                    Step::Go => bench.go(),
                    Step::Pause => {
                        bench.owner(OwnerAct::Pause {});
                        paused = true;
                    }
                    Step::Resume => {
                        bench.owner(OwnerAct::Resume {});
                        latest.iter_mut().filter(|_| paused).for_each(|(_, used)| *used = bench.now);
                        paused = false;
                    }
                    Step::Busy => {
                        bench.owner(OwnerAct::Busy {});
                        (busy_until, latest, waiting) = (bench.now + BUSY, None, Vec::new());
                    }
                    Step::Restart => {
                        bench.state = ControlState::new(bench.now, countdown, bench.state.durable(), 0);
                        (latest, waiting) = (None, Vec::new());
                    }
                }
                for (place, who) in waiting.clone().into_iter().enumerate() {
                    if let Some(decision) = bench.run(|machine, _| machine.decision(&agent(who), "")) {
                        prop_assert!(place == 0 && !paused, "{who} was granted out of turn");
                        leases[usize::from(who)] = decision.unwrap().lease.id;
                        latest = Some((leases[usize::from(who)].clone(), bench.now));
                        waiting.remove(0);
                    }
                }
                let is_stalled = !waiting.is_empty() && !paused && bench.holder().is_none() && bench.state.overlay(bench.now).card.is_none();
                prop_assert!(!is_stalled, "a free phone was offered to nobody");
            }
        }
    }
}
