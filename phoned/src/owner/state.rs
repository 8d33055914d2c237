//! What the owner has done to the whole phone, over the lease of each display. Pure, as the lease machine is.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use phoned_proto::{Error, Reason, Result, v1};
use phoned_wire::owner::{Approval, Background, Overlay, OwnerAct};
use tokio::time::Instant;

use super::background::Opened;
use super::listeners::Listeners;
use super::mailbox::Mailbox;
use super::placement::KeptToBackground;
use super::questions::Questions;
use super::readers::Readers;
use super::requests::Requests;
use crate::device::DisplayId;
use crate::lease::{Claim, Machine, Place, seconds};
use crate::store::{Agent, Record, StoredMessage};

/// How long no card appears after "I'm busy" or Stop.
pub const BUSY: Duration = Duration::from_secs(300);
/// How long an agent that the owner has evicted is turned down.
pub const EVICTED: Duration = Duration::from_secs(60);

/// What outlasts a restart. Leases do not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Durable {
    pub paused: bool,
    pub busy_until: Option<Instant>,
    pub messages: Vec<StoredMessage>,
    pub in_background: Vec<(Agent, String)>,
}

pub struct ControlState {
    pub displays: BTreeMap<DisplayId, Machine>,
    pub kept: KeptToBackground,
    pub(super) opened: Option<Opened>,
    pub is_paused: bool,
    pub busy_until: Option<Instant>,
    /// Each is turned down until then.
    pub evicted: HashMap<Agent, Instant>,
    pub mailbox: Mailbox,
    pub questions: Questions,
    pub requests: Requests,
    pub readers: Readers,
    pub notification_listeners: Listeners,
    /// How many streams of approvals the owner has open.
    pub listeners: usize,
    pub(super) records: Vec<Record>,
    pub countdown: Option<Duration>,
    first_id: u64,
}

impl ControlState {
    /// `first_id` lies past the id of any card, question or message from before a restart.
    pub fn new(now: Instant, countdown: Option<Duration>, durable: Durable, first_id: u64) -> Self {
        Self {
            displays: BTreeMap::new(),
            kept: KeptToBackground::new(durable.in_background),
            opened: None,
            is_paused: durable.paused,
            busy_until: durable.busy_until.map(|until| until.min(now + BUSY)),
            mailbox: Mailbox::new(durable.messages, first_id),
            evicted: HashMap::new(),
            questions: Questions::new(first_id),
            // Halfway between the ids of the first two displays.
            requests: Requests::new(first_id + (1 << 47)),
            readers: Readers::default(),
            notification_listeners: Listeners::default(),
            listeners: 0,
            records: Vec::new(),
            countdown,
            first_id,
        }
    }

    pub fn display(&mut self, now: Instant, id: DisplayId) -> &mut Machine {
        self.displays.entry(id).or_insert_with(|| {
            // The overlay names a card or a question by its id alone, so no two displays share one.
            let mut machine = Machine::new(self.countdown, self.first_id + (u64::from(id.0) << 48));
            machine.is_background = id == DisplayId::BACKGROUND;
            machine.set_paused(now, self.is_paused);
            machine
        })
    }

    pub fn holders(&self) -> impl Iterator<Item = (DisplayId, &Claim)> {
        self.displays.iter().filter_map(|(id, machine)| Some((*id, machine.holder.as_ref()?)))
    }

    pub fn holder(&self, display: DisplayId) -> Option<&Claim> {
        self.displays.get(&display)?.holder.as_ref()
    }

    /// Equal for as long as nothing happens that a waiter, the timer or the overlay should look at.
    pub fn revision(&self) -> impl PartialEq + use<> {
        let machines: u64 = self.displays.values().map(|machine| machine.revision).sum();
        let messages = (self.mailbox.messages.len(), self.mailbox.messages.last().map(|message| message.id));
        (
            machines,
            self.is_paused,
            self.busy_until,
            messages,
            self.readers.revision,
            self.questions.revision,
            self.requests.revision,
            self.notification_listeners.revision,
            self.evicted.len(),
            self.listeners,
            (self.kept.revision, self.opened.clone()),
        )
    }

    pub fn durable(&self) -> Durable {
        let (messages, in_background) = (self.mailbox.messages.clone(), self.kept.to_store());
        Durable { paused: self.is_paused, busy_until: self.busy_until, messages, in_background }
    }

    pub fn take_records(&mut self) -> Vec<Record> {
        let machines = self.displays.values_mut().flat_map(|machine| machine.records.drain(..));
        let others = self.requests.records.drain(..).chain(self.readers.records.drain(..));
        self.records.drain(..).chain(machines).chain(others).collect()
    }

    pub fn advance(&mut self, now: Instant) {
        self.displays.values_mut().for_each(|machine| machine.advance(now));
        self.busy_until.take_if(|until| now >= *until);
        self.evicted.retain(|_, until| now < *until);
        self.expire_questions();
        let is_hidden = self.is_hidden();
        self.requests.advance(now);
        self.requests.void(|agent| is_hidden || self.evicted.contains_key(agent));
        self.notification_listeners.advance(now);
        let holders = || self.displays.values().filter_map(|machine| Some(&machine.holder.as_ref()?.agent));
        self.readers.advance(now, is_hidden, |agent| holders().any(|holder| holder == agent));
        // What the owner says to the main screen's driver is not for the agent in the background.
        if let Some(holder) = self.displays.get(&DisplayId::MAIN).and_then(|main| main.holder.as_ref()) {
            self.mailbox.pass_on(&holder.agent, |agent| holders().any(|holder| holder == agent));
        }
    }

    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let machines = self.displays.values().filter_map(|machine| machine.next_deadline(now));
        let others =
            [self.readers.next_deadline(), self.requests.next_deadline(), self.notification_listeners.next_deadline()];
        machines.chain(self.busy_until).chain(self.evicted.values().copied()).chain(others.into_iter().flatten()).min()
    }

    /// Whether the owner has taken the screen for themselves, by Pause, Stop or "I'm busy".
    pub fn is_hidden(&self) -> bool {
        self.is_paused || self.busy_until.is_some()
    }

    pub fn check_not_hidden(&self, now: Instant) -> Result<()> {
        if self.is_paused {
            let message = "the owner has paused the phone, which hides its screen";
            return Err(Error::new(Reason::Paused, message, "wait for them to resume"));
        }
        self.check_not_busy(now)
    }

    pub fn owner_did(&mut self, now: Instant, act: OwnerAct, place: &Place) {
        let machines = self.displays.values_mut();
        let text = match act {
            OwnerAct::Pause {} => return self.pause(now, place.record(format!("paused {place}"))),
            OwnerAct::Go { card } => return machines.for_each(|machine| machine.go_ahead(now, card, place)),
            OwnerAct::DontAsk { card } => return machines.for_each(|machine| machine.dont_ask(now, card, place)),
            OwnerAct::Answer { approval, answer } => {
                self.requests.answer(approval, answer, place);
                return machines.for_each(|machine| machine.answer(approval, answer, place));
            }
            OwnerAct::Talk { text, question, background } => {
                let display = if background { DisplayId::BACKGROUND } else { DisplayId::MAIN };
                return drop(self.talk(text, question, display, place));
            }
            OwnerAct::BringToScreen { display } => return self.bring_to_screen(display),
            OwnerAct::Resume {} if !self.is_paused => return,
            OwnerAct::Resume {} => {
                self.is_paused = false;
                machines.for_each(|machine| machine.set_paused(now, false));
                "resumed"
            }
            // The countdown may have run out just as the finger landed, so "I'm busy" ends a lease too.
            OwnerAct::Busy {} | OwnerAct::Stop {} => {
                self.busy_until = Some(now + BUSY);
                machines.for_each(|machine| machine.stop(now));
                if act == (OwnerAct::Stop {}) { "pressed Stop" } else { "said \"I'm busy\"" }
            }
        };
        self.records.push(place.record(format!("{text} {place}")));
    }

    /// `record` says whose Pause it is.
    pub fn pause(&mut self, now: Instant, record: Record) {
        if !std::mem::replace(&mut self.is_paused, true) {
            self.displays.values_mut().for_each(|machine| machine.set_paused(now, true));
            self.records.push(record);
        }
    }

    pub fn check_not_busy(&self, now: Instant) -> Result<()> {
        check_over(now, self.busy_until, "the owner is using the phone, and turned agents down")
    }

    /// Whether `agent` may ask for the phone.
    pub fn check_welcome(&self, now: Instant, agent: &Agent) -> Result<()> {
        self.check_not_busy(now)?;
        check_over(now, self.evicted.get(agent).copied(), "the owner has evicted this agent")
    }

    pub fn sharing(&mut self, now: Instant) -> v1::Sharing {
        let busy_seconds = self.busy_until.map_or(0, |until| seconds(until.saturating_duration_since(now)));
        let (owner_listens, awaiting_approval) = (self.listeners > 0, self.requests.to_proto());
        let [main, background] = [DisplayId::MAIN, DisplayId::BACKGROUND].map(|id| self.display(now, id).sharing(now));
        v1::Sharing {
            paused: self.is_paused,
            busy_seconds,
            owner_listens,
            awaiting_approval,
            asking: if main.asking.is_empty() { background.asking } else { main.asking },
            no_countdown_seconds: main.no_countdown_seconds.max(background.no_countdown_seconds),
            background_holder: background.holder,
            background_queue: background.queue,
            background_left_by: background.background_left_by,
            ..main
        }
    }

    /// The display whose card the phone has, or is to have. A new card waits for the other display's approval, which
    /// it would cover.
    pub fn carded(&self) -> Option<&Machine> {
        let is_asking = self.displays.values().any(Machine::is_asking);
        let ready = self.displays.values().rev().filter(|machine| !(is_asking && machine.has_card_to_put_up()));
        ready.max_by_key(|machine| machine.card_urgency())
    }

    pub fn overlay(&self, now: Instant) -> Overlay {
        let unleased = self.requests.overlay(now);
        let banner = |display| self.banner_with_question(display).or_else(|| self.displays.get(&display)?.banner());
        let background_id = self.background_id().unwrap_or_default();
        let approvals = self.displays.values().filter_map(|machine| {
            let approval = machine.approval(now)?;
            let is_elsewhere = machine.is_background && approval.target.is_some();
            Some(Approval { display: if is_elsewhere { background_id } else { 0 }, ..approval })
        });
        Overlay {
            card: self.carded().and_then(|machine| machine.card_for_overlay(now)),
            banner: banner(DisplayId::MAIN).or(unleased.banner),
            background: banner(DisplayId::BACKGROUND).map(|banner| Background { display: background_id, banner }),
            // There is room for one. The earlier stays, so that no question changes under the owner's finger.
            approval: approvals.min_by_key(|approval| approval.remaining_ms).or(unleased.approval),
            readers: self.readers.mark(),
            listeners: self.notification_listeners.mark(),
        }
    }
}

fn check_over(now: Instant, until: Option<Instant>, message: &str) -> Result<()> {
    let Some(until) = until.filter(|until| now < *until) else { return Ok(()) };
    let wait = seconds(until - now) + 1;
    Err(Error::new(Reason::OwnerBusy, message, format!("try again in {wait} s")).with("retry_after_seconds", wait))
}
