//! Breaks things in rounds: up to three faults at once, then their repair, then a wait for service to return.

use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::Duration;

use phoned_proto::client::Client;
use phoned_proto::v1::{GetStatusRequest, Link, PauseRequest, ResumeRequest};
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::agent::Shared;
use crate::history::Fault::{self, *};
use crate::history::{Display, Pixel, Round, SECOND, Stall, Time, now};
use crate::judge::{INPUT_LIFETIME, RECOVERY_DEADLINE};
use crate::stage::Stage;

/// Dealt like cards, so that even a short run meets each.
const DECK: [Fault; 19] = [
    KillDaemon,
    KillDaemon,
    KillCompanion,
    KillDisplay,
    KillAdbServer,
    CutAdb,
    CutAfterInput,
    FreezeAdb,
    FreezeCompanion,
    StallInput,
    StallInput,
    StallFile,
    Talk,
    TalkToBackground,
    FillDisk,
    JumpClock,
    PauseByFinger,
    PauseByFinger,
    PauseFromTerminal,
];
const POLL: Duration = Duration::from_millis(40);
const STALL_PATIENCE: Time = 10 * SECOND;
/// Between two leases there is no background display, and no mark.
const DISPLAY_PATIENCE: Time = 2 * SECOND;
const YEAR_SECONDS: i64 = 365 * 86_400;

pub struct Saboteur<'a> {
    stage: &'a Stage,
    shared: &'a Shared,
    /// With the owner's token.
    client: Client,
    random: StdRng,
    deck: Vec<Fault>,
    paused_since: Option<Time>,
    /// The request whose input is in a stalled link, and since when.
    stalled: Option<(Option<Pixel>, Time)>,
}

impl<'a> Saboteur<'a> {
    pub fn new(stage: &'a Stage, shared: &'a Shared, seed: u64) -> Self {
        let client = stage.owner();
        let random = StdRng::seed_from_u64(seed);
        Self { stage, shared, client, random, deck: Vec::new(), paused_since: None, stalled: None }
    }

    /// Stops early if service does not come back. A fault that finds nothing to break does not count. However few
    /// are asked for, it goes on until it has killed a display's process.
    pub fn inflict(mut self, count: u64) {
        let (mut inflicted, mut has_killed_display) = (0, false);
        while inflicted < count || !has_killed_display {
            let mut hand = self.deal();
            self.wait_for_a_touch();
            let mut faults = Vec::new();
            for &fault in &hand {
                sleep(Duration::from_millis(self.random.random_range(0..80)));
                faults.extend(self.begin(fault).then_some(fault));
                sleep(Duration::from_millis(self.random.random_range(0..500)));
            }
            sleep(Duration::from_millis(self.random.random_range(0..1000)));
            hand.shuffle(&mut self.random);
            // The adb server can be given the phone only once both are back.
            let last_of_adb = hand.iter().rposition(|fault| {
                matches!(fault, KillAdbServer | CutAdb | CutAfterInput | FreezeAdb | StallInput | StallFile)
            });
            let mut healed = 0;
            for (position, &fault) in hand.iter().enumerate() {
                sleep(Duration::from_millis(self.random.random_range(0..400)));
                healed = now();
                self.end(fault);
                if Some(position) == last_of_adb {
                    self.stage.reconnect_adb();
                    healed = now();
                }
            }
            let [back, back_in_background] = self.wait_for_service(healed);
            has_killed_display |= faults.contains(&KillDisplay);
            if hand.contains(&KillDisplay) && !has_killed_display {
                self.deck.push(KillDisplay);
            }
            inflicted += faults.len() as u64;
            self.shared.record().rounds.push(Round { faults, healed, back, back_in_background });
            if back.and(back_in_background).is_none() {
                return;
            }
        }
    }

    fn deal(&mut self) -> Vec<Fault> {
        let mut hand = Vec::new();
        for _ in 0..self.random.random_range(1..=3) {
            if self.deck.is_empty() {
                self.deck.extend(DECK.iter().filter(|fault| **fault != KillAdbServer || self.stage.server.is_some()));
                self.deck.shuffle(&mut self.random);
            }
            let is_stall = |fault: &Fault| matches!(fault, StallInput | StallFile);
            // A thaw would end these early, and a stall could catch nothing behind them.
            let freezes = |fault: &Fault| is_stall(fault) || matches!(fault, FreezeAdb | FreezeCompanion);
            let clash = |a: &Fault, b: &Fault| a == b || (freezes(a) && freezes(b) && (is_stall(a) || is_stall(b)));
            hand.extend(self.deck.pop_if(|next| !hand.iter().any(|dealt| clash(dealt, next))));
        }
        // While inputs still flow, so that there is one to catch, a banner to talk on and a display to kill.
        hand.sort_by_key(|fault| {
            (!matches!(fault, StallInput | StallFile), !matches!(fault, Talk | TalkToBackground), *fault != KillDisplay)
        });
        hand
    }

    /// So that the first fault lands in the middle of an action.
    fn wait_for_a_touch(&self) {
        let (touches, limit) = (self.shared.touches.load(Ordering::Relaxed), now() + 2 * SECOND);
        while self.shared.touches.load(Ordering::Relaxed) == touches && now() < limit {
            sleep(Duration::from_millis(2));
        }
    }

    /// Whether it took effect.
    fn begin(&mut self, fault: Fault) -> bool {
        let (stage, offset) = (self.stage, self.random.random_range(-YEAR_SECONDS..YEAR_SECONDS));
        match fault {
            KillDaemon => stage.daemon().process = None,
            KillAdbServer => stage.server.iter().for_each(|server| server.lock().unwrap().stop()),
            FillDisk => stage.fill_disk(),
            JumpClock => stage.set_clock(offset),
            PauseByFinger | PauseFromTerminal => return self.pause(fault),
            StallInput => return self.stall(json!({ "stall_next_input": true })),
            StallFile => return self.stall(json!({ "stall_line": "mv -f" })),
            Talk => return self.talk(Display::Main),
            TalkToBackground => return self.talk(Display::Background),
            KillDisplay => return self.post_when_there_is_a_display("/owner/kill-display", ""),
            KillCompanion | CutAdb | CutAfterInput | FreezeAdb | FreezeCompanion => self.switch(fault, true),
        }
        true
    }

    fn end(&mut self, fault: Fault) {
        let stage = self.stage;
        match fault {
            KillDaemon => stage.daemon().restart(),
            KillAdbServer => stage.server.iter().for_each(|server| server.lock().unwrap().restart()),
            FillDisk => stage.free_disk(),
            JumpClock => stage.set_clock(0),
            PauseByFinger | PauseFromTerminal => self.resume(),
            StallInput | StallFile => self.thaw(),
            Talk | TalkToBackground | KillDisplay => {}
            KillCompanion | CutAdb | CutAfterInput | FreezeAdb | FreezeCompanion => self.switch(fault, false),
        }
    }

    /// Waits until the link has stopped with an input in it.
    fn stall(&mut self, fault: Value) -> bool {
        let armed = now();
        self.stage.sim.faults(fault);
        while self.stalled.is_none() && now() < armed + STALL_PATIENCE {
            sleep(POLL);
            self.stalled = self.stage.stalled(armed);
        }
        self.stage.sim.faults(json!({ "stall_next_input": false, "stall_line": null }));
        self.stalled.is_some()
    }

    fn thaw(&mut self) {
        if let Some((pixel, since)) = self.stalled.take() {
            sleep(Duration::from_micros((since + INPUT_LIFETIME + SECOND / 4).saturating_sub(now())));
            self.shared.record().stalls.extend(pixel.map(|pixel| Stall { pixel, during: since..now() }));
        }
        self.stage.sim.faults(json!({ "freeze": false, "companion_frozen": false }));
    }

    /// There is no Talk while the overlay is down.
    fn talk(&self, display: Display) -> bool {
        let text = format!("message at {}", now());
        let was_said = match display {
            Display::Main => self.stage.sim.try_post("/owner/talk", text.clone()).is_ok(),
            Display::Background => self.post_when_there_is_a_display("/owner/talk-background", &text),
        };
        self.shared.record().talks.extend(was_said.then(|| (display, text, now())));
        // The live view lies over what the main display's agents touch.
        let _ = self.stage.sim.try_post("/owner/background-close", "");
        was_said
    }

    fn post_when_there_is_a_display(&self, path: &str, body: &str) -> bool {
        let limit = now() + DISPLAY_PATIENCE;
        while now() < limit {
            if self.stage.sim.try_post(path, body).is_ok() {
                return true;
            }
            sleep(POLL);
        }
        false
    }

    fn switch(&self, fault: Fault, is_on: bool) {
        let name = match fault {
            KillCompanion => "companion_crashed",
            CutAdb => "offline",
            CutAfterInput => "drop_link_after_input",
            FreezeAdb => "freeze",
            FreezeCompanion => "companion_frozen",
            _ => unreachable!("{fault:?} is not one of simphone's"),
        };
        self.stage.sim.faults(json!({ name: is_on }));
    }

    /// There is no button while the overlay is down, and no terminal while the daemon is.
    fn pause(&mut self, how: Fault) -> bool {
        let since = match how {
            PauseByFinger => {
                let pressed = self.stage.sim.try_post("/owner/pause", "").ok();
                pressed.and_then(|()| self.stage.sim.overlay()["paused_unix_us"].as_u64())
            }
            _ => self.shared.call("pause", self.client.owner().pause(PauseRequest {})).ok().map(|_| now()),
        };
        self.paused_since = self.paused_since.or(since);
        since.is_some()
    }

    fn resume(&mut self) {
        self.shared.record().pauses.extend(self.paused_since.take().map(|since| since..now()));
        if self.stage.sim.try_post("/owner/resume", "").is_err() {
            let _ = self.shared.call("resume", self.client.owner().resume(ResumeRequest {}));
        }
    }

    /// On the main display, and in the background.
    fn wait_for_service(&mut self, healed: Time) -> [Option<Time>; 2] {
        let (mut linked, mut back) = (None, [None; 2]);
        while now() < healed + RECOVERY_DEADLINE && back.contains(&None) {
            // A Resume that found one side away left the other side's Pause in force.
            if self.stage.sim.overlay()["paused"] == true {
                self.resume();
            }
            linked = linked.or_else(|| self.has_both_links().then(now));
            for (back, display) in back.iter_mut().zip([Display::Main, Display::Background]) {
                let touched = || self.stage.last_touch(display).filter(|began| *began > healed);
                *back = back.or_else(|| Some(linked?.max(touched()?)));
            }
            sleep(POLL);
        }
        back
    }

    fn has_both_links(&self) -> bool {
        let status = self.shared.call("status", self.client.device().get_status(GetStatusRequest {}));
        let is_up = |link: Option<Link>| link.is_some_and(|link| link.connected);
        status.is_ok_and(|status| is_up(status.adb) && is_up(status.companion))
    }
}
