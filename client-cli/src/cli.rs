//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use phoned_proto::Named;
use phoned_proto::v1::{AcquireLeaseRequest, AppFilter, Direction, Key, PinchDirection, Role, Rule};

use crate::owner::Owner;
use crate::phones::PhoneCommand;

const EXIT_CODES: &str = "\
Exit codes:
  0  done
  1  the phone or the daemon failed, or a check of doctor did
  2  bad usage or input
  3  no daemon, no phone, no valid token, or a phone that can have no background display
  4  the target or app is missing, stale, covered or ambiguous, or a wait ran out
  5  not now: queued, lease lost, paused, locked, the owner spoke or has the app, or the input expired
  6  not allowed, or the owner took the app from the background
  7  input was sent, and its outcome is unknown or not what was asked; read the screen";

/// Reads and drives an Android phone through phoned, which it starts if none runs.
#[derive(Parser)]
#[command(version, after_long_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print protobuf JSON, errors included
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Your name on the lease [env: PHONED_AGENT] [default: the calling program's]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    pub agent: Option<String>,
    /// A phone from `phonectl phone list` [env: PHONED_PHONE]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    pub phone: Option<String>,
    /// Act as the phone's owner. It needs a terminal, and asks before it loosens anything
    #[arg(long, global = true, help_heading = "Global options")]
    pub owner: bool,
    #[command(flatten)]
    pub driving: Driving,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "When driving")]
pub struct Driving {
    /// What you are doing, for the owner and for agents who wait. Another note ends the rules granted so far
    #[arg(long, global = true, value_name = "TEXT")]
    pub note: Option<String>,
    /// Keep the phone for this long after each command [default: 180, or 600 in the background]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub ttl: Option<u32>,
    /// Wait this long for the phone before failing with QUEUED [default: 30]
    #[arg(long, global = true, value_name = "SECONDS")]
    pub wait: Option<u32>,
    /// Wait this long for the owner's approval, then fail with APPROVAL_PENDING and leave the question up [default: 120]
    #[arg(long, global = true, value_name = "SECONDS")]
    pub approval_wait: Option<u32>,
    /// Makes a repeat of this command return the first outcome and send nothing
    #[arg(long, global = true, value_name = "ID")]
    pub request_id: Option<String>,
    /// Ask for a rule, such as send or pay
    #[arg(long, global = true, value_name = "RULE", value_delimiter = ',', value_parser = named::<Rule>(), hide_possible_values = true)]
    pub allow: Vec<Rule>,
    /// Say what a touch, text, value, key or link will do. It then needs that rule too
    #[arg(long, global = true, value_name = "RULE", ignore_case = true, value_parser = effect())]
    pub effect: Option<Rule>,
    /// Read and drive only this app
    #[arg(long = "app", global = true, value_name = "PACKAGE", value_delimiter = ',')]
    pub apps: Vec<String>,
    /// Never read or drive this app
    #[arg(long = "deny-app", global = true, value_name = "PACKAGE", value_delimiter = ',')]
    pub deny_apps: Vec<String>,
}

impl Driving {
    pub fn rules(&self) -> Vec<i32> {
        self.allow.iter().map(|rule| i32::from(*rule)).collect()
    }

    pub fn lease_request(&self) -> AcquireLeaseRequest {
        let (note, ttl_seconds) = (self.note.clone().unwrap_or_default(), self.ttl.unwrap_or_default());
        AcquireLeaseRequest {
            note,
            ttl_seconds,
            allow: self.rules(),
            apps: Some(self.app_filter()),
            ..Default::default()
        }
    }

    pub fn app_filter(&self) -> AppFilter {
        AppFilter { only: self.apps.clone(), deny: self.deny_apps.clone() }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Show the links to the phone, who has it, who waits and who reads
    Status {
        /// Of every phone that this client knows
        #[arg(long)]
        all: bool,
    },
    /// Serve a page from which you see and steer every agent, on all your phones (owner)
    Console(crate::console::ConsoleArgs),
    /// Show facts about the phone
    Device,
    #[command(flatten)]
    Read(Read),
    #[command(flatten)]
    Act(Act),
    /// List, watch and answer notifications, with no lease and no countdown
    Notifications(crate::notifications::NotificationsArgs),
    /// Run a line in the phone's shell. The lease is taken only if the line needs it
    Shell(crate::shell::ShellArgs),
    #[command(flatten)]
    Files(crate::files::FileVerb),
    /// Make adb, and programs that use it, go through the daemon
    #[command(subcommand)]
    Guard(crate::guard::GuardCommand),
    /// Take the phone, or hold it while COMMAND runs
    Lock {
        /// Take a display of your own, and leave the screen to its owner. Your commands go there until `unlock`
        #[arg(long)]
        background: bool,
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Give the phone back, or leave the queue
    Unlock,
    /// Show the owner a message on the banner
    Say { text: String },
    /// Ask the owner on the banner, and wait for the reply
    Ask {
        question: String,
        #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
        timeout: u32,
    },
    #[command(flatten)]
    Owner(Owner),
    /// Keep remote phones by name
    #[command(subcommand)]
    Phone(PhoneCommand),
    /// Take a phone on USB or Wi-Fi to a first read: find it, then install or update the companion app
    Setup(crate::setup::SetupArgs),
    /// Check each link to the phone, and say how to mend what is wrong
    Doctor(crate::doctor::DoctorArgs),
    /// End the daemon
    StopDaemon,
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum Read {
    /// Print the screen
    Screen {
        /// With what the app reports off the screen, and long texts whole, in pages
        #[arg(long)]
        all: bool,
        /// Which page of that
        #[arg(long, value_name = "NUMBER", value_parser = clap::value_parser!(u32).range(1..))]
        page: Option<u32>,
        #[command(flatten)]
        display: DisplayArgs,
    },
    /// List the elements that match, on the screen or off it
    Find {
        /// Part of a label or value
        #[arg(conflicts_with = "text")]
        label: Option<String>,
        #[command(flatten)]
        by: SelectorArgs,
    },
    /// Wait until something appears
    Wait {
        /// Words of a label or value
        #[arg(conflicts_with = "text")]
        label: Option<String>,
        #[command(flatten)]
        by: SelectorArgs,
        /// Wait until it has gone instead
        #[arg(long)]
        gone: bool,
        #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
        timeout: u32,
    },
    /// Save a picture of the screen
    Screenshot {
        /// A PNG file, or - for standard output
        #[arg(default_value = "screenshot.png")]
        file: PathBuf,
        /// Draw a grid whose numbers are screen coordinates
        #[arg(long, conflicts_with = "refs")]
        grid: bool,
        /// Mark each control with its ref
        #[arg(long)]
        refs: bool,
        /// Keep only this part of the screen
        #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", allow_hyphen_values = true)]
        region: Option<String>,
        /// Scale it down to this many pixels on its longer side
        #[arg(long, value_name = "PIXELS")]
        max_size: Option<u32>,
        #[command(flatten)]
        display: DisplayArgs,
    },
    /// Print the screen, then each change
    Watch {
        /// Resume after this change
        #[arg(long, value_name = "NUMBER")]
        after: Option<u64>,
        #[command(flatten)]
        display: DisplayArgs,
    },
    /// List the apps that have an icon
    Apps { filter: Option<String> },
}

#[derive(Args)]
pub struct DisplayArgs {
    /// Look at the display on which an agent works in the background
    #[arg(long)]
    pub background: bool,
}

impl Read {
    pub fn is_of_background(&self) -> bool {
        match self {
            Self::Screen { display, .. } | Self::Screenshot { display, .. } | Self::Watch { display, .. } => {
                display.background
            }
            Self::Find { .. } | Self::Wait { .. } | Self::Apps { .. } => false,
        }
    }
}

#[derive(Subcommand)]
pub enum Act {
    /// Tap a ref, a point or a label
    Tap(TargetArgs),
    /// Press and hold a ref, a point or a label
    LongPress {
        #[command(flatten)]
        target: TargetArgs,
        /// How long to hold [default: 800]
        #[arg(long, value_name = "MS")]
        duration: Option<u32>,
    },
    /// Move a finger: `swipe left`, `swipe 12 left`, `swipe 12 15` or `swipe X1 Y1 X2 Y2`
    Swipe(PathArgs),
    /// Pick something up and drop it: `drag 12 15` or `drag X1 Y1 X2 Y2`
    Drag(PathArgs),
    /// Tap twice, quickly. It is refused where one tap needs a rule
    DoubleTap(TargetArgs),
    /// Move two fingers: `out` spreads them and zooms in, and `in` brings them together and zooms out
    #[command(allow_missing_positional = true)]
    Pinch {
        /// A ref, X,Y, a label or #id [default: the whole screen]
        target: Option<String>,
        #[arg(value_parser = named::<PinchDirection>())]
        direction: PinchDirection,
        /// How long the fingers move [default: 400]
        #[arg(long, value_name = "MS")]
        duration: Option<u32>,
    },
    /// Move one finger through several points: `path 200,900 500,1200 800,900`
    Path {
        /// Each is X,Y
        #[arg(required = true, num_args = 2.., value_name = "POINT")]
        points: Vec<String>,
        /// How long the finger moves [default: a pixel each millisecond]
        #[arg(long, value_name = "MS")]
        duration: Option<u32>,
    },
    /// Set a switch, a slider, a picker or a drop-down, and read it back
    #[command(allow_missing_positional = true)]
    Set {
        #[command(flatten)]
        target: OneTargetArgs,
        /// on or off; a number, a percentage such as 40%, min or max; or an entry as it is shown
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Do one of an element's own actions, which its line lists: `action 12 Archive`
    #[command(allow_missing_positional = true)]
    Action {
        #[command(flatten)]
        target: OneTargetArgs,
        name: String,
    },
    /// Do several actions in order, until one fails: `do 'type Ada --into Name' 'set Size Large' 'tap Save'`
    Do {
        /// A verb that touches, scrolls, types, sets or presses, with its own arguments and --effect
        #[arg(required = true, value_name = "STEP")]
        steps: Vec<String>,
    },
    /// Scroll a list once, or until something shows
    Scroll {
        /// The side to bring into view [default: down, or right in a sideways list; with --until, then the other]
        #[arg(value_parser = named::<Direction>())]
        direction: Option<Direction>,
        /// The list: a ref, X,Y or a label in it [default: the focused app's largest]
        #[arg(long = "in", value_name = "TARGET")]
        within: Option<String>,
        /// Scroll until these words show
        #[arg(long, value_name = "TEXT")]
        until: Option<String>,
        /// The most scrolls while looking [default: 20]
        #[arg(long, value_name = "N", requires = "until")]
        max: Option<u32>,
    },
    /// Replace a field's text, and read it back
    Type {
        /// Put -- before a text that starts with a dash
        #[arg(required_unless_present = "stdin", allow_negative_numbers = true)]
        text: Option<String>,
        /// Read the text from standard input, less one final line break
        #[arg(long, conflicts_with = "text")]
        stdin: bool,
        /// The field: a ref, X,Y, a label or #id [default: the focused or only one]
        #[arg(long, value_name = "TARGET")]
        into: Option<String>,
        /// Add to the field's text
        #[arg(long)]
        append: bool,
        /// Press Enter afterwards
        #[arg(long)]
        submit: bool,
    },
    /// Press a key
    Press {
        #[arg(value_parser = named::<Key>())]
        key: Key,
    },
    /// Bring an app to the front, by name or package
    Launch {
        app: String,
        /// Close its open pages, so that it starts on its first one
        #[arg(long)]
        fresh: bool,
    },
    /// Force-stop an app, by name or package
    Stop { app: String },
    /// Open a link
    Open {
        url: String,
        /// The app to open it in
        #[arg(long = "in", value_name = "APP")]
        app: Option<String>,
    },
}

impl Act {
    pub fn takes_effect(&self) -> bool {
        !matches!(self, Self::Scroll { .. } | Self::Launch { .. } | Self::Stop { .. } | Self::Do { .. })
    }
}

#[derive(Args)]
pub struct TargetArgs {
    /// A ref, X Y, a label or #id
    #[arg(num_args = 0..=2, allow_negative_numbers = true, value_name = "TARGET")]
    pub words: Vec<String>,
    #[command(flatten)]
    pub by: SelectorArgs,
}

/// For a verb whose target is followed by another word.
#[derive(Args)]
pub struct OneTargetArgs {
    /// A ref, X,Y, a label or #id
    #[arg(value_name = "TARGET", allow_negative_numbers = true)]
    pub word: Option<String>,
    #[command(flatten)]
    pub by: SelectorArgs,
}

#[derive(Args)]
pub struct PathArgs {
    /// Each end is a ref, X,Y, a label or #id
    #[arg(required = true, num_args = 1..=4, allow_negative_numbers = true, value_name = "PATH")]
    pub words: Vec<String>,
    /// How long the finger moves
    #[arg(long, value_name = "MS")]
    pub duration: Option<u32>,
}

#[derive(Args, Default)]
pub struct SelectorArgs {
    /// Match by label or value
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Match by resource id
    #[arg(long)]
    pub id: Option<String>,
    /// Match by role
    #[arg(long, value_parser = named::<Role>())]
    pub role: Option<Role>,
    /// The text must be the whole label
    #[arg(long)]
    pub exact: bool,
    /// Take the Nth match, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub nth: Option<u32>,
}

pub fn effect() -> impl TypedValueParser<Value = Rule> {
    let effects = [Rule::Send, Rule::Pay, Rule::Account, Rule::Delete, Rule::Permission, Rule::Social];
    let names = effects.map(|rule| PossibleValue::new(rule.name()));
    PossibleValuesParser::new(names).map(|name| Rule::from_name(&name.to_lowercase()).unwrap_or_default())
}

pub fn named<E>() -> NameParser<E> {
    NameParser(std::marker::PhantomData)
}

/// Reads an enum value in any case, and offers the names for help and completion.
#[derive(Clone)]
pub struct NameParser<E>(std::marker::PhantomData<E>);

impl<E: Named + Send + Sync + 'static> TypedValueParser for NameParser<E> {
    type Value = E;

    fn parse_ref(&self, _: &clap::Command, _: Option<&clap::Arg>, given: &std::ffi::OsStr) -> Result<E, clap::Error> {
        let given = given.to_string_lossy();
        // As adb users write them.
        let name = given.to_lowercase().replace("keycode_", "");
        E::from_name(&name).ok_or_else(|| {
            let names: Vec<_> = E::all().map(Named::name).collect();
            let hint = match names.iter().find(|known| strsim::damerau_levenshtein(known, &name) == 1) {
                Some(nearest) => format!("did you mean {nearest}?"),
                None => format!("use one of: {}", names.join(", ")),
            };
            let message = format!("{} is not known here\nhint: {hint}\n", phoned_proto::text::quoted(&given));
            clap::Error::raw(clap::error::ErrorKind::InvalidValue, message)
        })
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(E::all().map(|value| PossibleValue::new(value.name()))))
    }
}
