//! What happened in a run, as plain data.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::SystemTime;

use phoned_proto::Reason;

/// Microseconds since 1970, on the clock that simphone's log uses too. Only the daemon's clock is made to jump.
pub type Time = u64;
pub const SECOND: Time = 1_000_000;

/// What a payment at the checkout costs, and what the capped token may pay unasked.
pub const PRICE_DOLLARS: usize = 7;
pub const CAP_DOLLARS: usize = 20;

/// Each request has a pixel of its own, which it touches or names its file after. That names it in simphone's log and
/// in the journal.
pub type Pixel = (i32, i32);

/// Each has its own leases, approvals and messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Display {
    Main,
    Background,
}

impl Display {
    /// From Android's id. Each background display has a new one.
    pub fn of(id: u64) -> Self {
        if id == 0 { Self::Main } else { Self::Background }
    }
}

pub fn now() -> Time {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros().try_into().unwrap()
}

#[derive(Default)]
pub struct History {
    pub leases: Vec<Lease>,
    /// A request that is repeated has several.
    pub attempts: Vec<Attempt>,
    /// Every call to the daemon, from when it was made until it was answered or given up.
    pub calls: Vec<(&'static str, Range<Time>)>,
    /// Each surely lay within a Pause.
    pub pauses: Vec<Range<Time>>,
    /// When the owner set out for an Allow that they then pressed, on the phone or afar.
    pub approvals: Vec<(Display, Time)>,
    /// How many the daemon took.
    pub answers_from_afar: usize,
    pub stalls: Vec<Stall>,
    /// Each of the owner's messages, with a time when the phone had it.
    pub talks: Vec<(Display, String, Time)>,
    pub rounds: Vec<Round>,
    pub inputs: Vec<Input>,
    /// The id of the display on which each app was started. Only agents in the background start any.
    pub launches: Vec<u64>,
    /// Each call to start one, with what it was refused for, as [`Attempt::heeded`].
    pub launch_calls: Vec<(Range<Time>, Option<Vec<String>>)>,
    /// When each background display was removed, by its id.
    pub displays_ended: BTreeMap<u64, Time>,
    /// How many times each request's file was appended to.
    pub appends: BTreeMap<Pixel, u64>,
    /// The agent and the text of each action that the journal says was done.
    pub journal: Vec<(String, String)>,
    /// How many receipts it has for each agent.
    pub receipts: BTreeMap<String, usize>,
}

pub struct Lease {
    pub id: String,
    pub display: Display,
    /// The id of the background display that the phone had once it was granted, if it had one.
    pub display_id: Option<u64>,
    /// When its agent first heard of it.
    pub granted: Time,
    /// When its agent heard that it was given back.
    pub released: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub agent: String,
    pub display: Display,
    pub pixel: Pixel,
    pub kind: Kind,
    /// If it pays, what its agent has been granted.
    pub pays: Option<Grant>,
    pub lease: String,
    pub during: Range<Time>,
    pub outcome: Outcome,
    /// The owner's messages that it was refused for. `None` if no answer came.
    pub heeded: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grant {
    Nothing,
    UpToTheCap,
    Unlimited,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Tap,
    /// It gives a fault time to land in the middle of it.
    Press {
        hold_ms: u32,
    },
    /// A shell line that taps.
    Line,
    Append,
}

/// A link that stopped with a request's input in it.
#[derive(Clone, Debug)]
pub struct Stall {
    pub pixel: Pixel,
    /// From when the input was caught, which is after the gate's last check of it, until before the link thawed.
    pub during: Range<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Done,
    /// The daemon says that it sent nothing.
    Refused(Reason),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub pixel: Pixel,
    pub display_id: u64,
    pub began: Time,
    pub by_adb: bool,
}

/// Faults that overlapped, and the return of service after the last of them.
#[derive(Debug)]
pub struct Round {
    pub faults: Vec<Fault>,
    pub healed: Time,
    /// When both links were up and a new input had reached the app on the main display.
    pub back: Option<Time>,
    /// The same for the background, where that may take a new lease, a new display and a launch.
    pub back_in_background: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    KillDaemon,
    KillCompanion,
    KillDisplay,
    KillAdbServer,
    CutAdb,
    CutAfterInput,
    FreezeAdb,
    FreezeCompanion,
    StallInput,
    StallFile,
    Talk,
    TalkToBackground,
    FillDisk,
    JumpClock,
    PauseByFinger,
    PauseFromTerminal,
}
