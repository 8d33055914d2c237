//! Gives a control a value, in the way that its kind takes one, and reads it back.

mod dropdown;
mod picker;
mod slider;
mod switch;
mod track;
mod wheel;

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{Channel, Role};
use phoned_proto::{Error, Reason, Result};

use super::narrowing::aim_preferring;
use super::touch;
use crate::device::Gesture;
use crate::gate::{Aim, Aimed, Done, Driver, Reply};
use crate::privacy::{Settled, Snapshot};
use crate::screen::{Item, Screen};

pub const MAX_VALUE_CHARS: usize = 200;
/// A switch such as Bluetooth's shows its new state only once the radio has it.
const PATIENCE: Duration = Duration::from_millis(1500);
/// How many entries an error lists.
const MAX_LISTED: usize = 40;

/// A control that is being set.
struct Setting<'a> {
    driver: &'a Driver<'a>,
    /// On the read before anything was sent.
    aimed: Aimed,
    control: Item,
    /// As the caller wrote it.
    value: &'a str,
}

/// How the first stage ended. What takes more taps goes on in stages of its own, each with its own approval.
enum Begun {
    Done(Box<Reply>),
    Picker(Arc<Snapshot>),
    Dropdown(Arc<Snapshot>),
}

pub async fn set(driver: &Driver<'_>, aim: &Aim, value: &str) -> Result<Reply> {
    let (setting, begun) = driver.stage(|| begin(driver, aim, value)).await?;
    match begun {
        Begun::Done(reply) => Ok(*reply),
        Begun::Picker(read) => picker::turn(&setting, read).await,
        Begun::Dropdown(opened) => dropdown::choose(&setting, opened).await,
    }
}

async fn begin<'a>(driver: &'a Driver<'a>, aim: &Aim, value: &'a str) -> Result<(Setting<'a>, Begun)> {
    let named = aim_preferring(driver, aim, has_value).await?;
    let control = control_for(&named)?.clone();
    let setting = Setting { driver, aimed: Aimed::on(named.snapshot, Some(control.clone())), control, value };
    let begun = match setting.control.role() {
        Role::Slider => Begun::Done(Box::new(slider::slide(&setting).await?)),
        Role::Picker => Begun::Picker(setting.aimed.snapshot.clone()),
        Role::Dropdown => dropdown::open(&setting).await?,
        _ => Begun::Done(Box::new(switch::flip(&setting).await?)),
    };
    Ok((setting, begun))
}

fn has_value(item: &Item) -> bool {
    matches!(item.role(), Role::Switch | Role::Checkbox | Role::Radio | Role::Slider | Role::Picker | Role::Dropdown)
}

/// What was named or, for a row, the one control in it. A slider takes no taps, so a point on it names the row too.
fn control_for(named: &Aimed) -> Result<&Item> {
    let screen = &named.snapshot.screen;
    let controls = screen.items().filter(|item| has_value(item));
    let found: Vec<_> = match (named.given_point(), &named.item) {
        (_, Some(item)) if has_value(item) => return Ok(item),
        (Some(point), _) => {
            let window = screen.outline.hit(point).map(|hit| hit.window);
            controls.filter(|item| item.bounds().contains(point) && Some(item.node.window) == window).collect()
        }
        (None, Some(row)) if row.role() == Role::Button => {
            controls.filter(|item| screen.outline.is_within(item.node, row.node)).collect()
        }
        (None, _) => Vec::new(),
    };
    if let [only] = found[..] {
        return Ok(only);
    }
    let is_field = named.item.as_ref().is_some_and(|item| item.role() == Role::Field);
    let message = format!("{} is no switch, slider, picker or drop-down", named.describe());
    Err(Error::invalid(
        message,
        if is_field { "type into it instead" } else { "name the control by its ref, or tap it" },
    ))
}

impl Setting<'_> {
    /// The control on a later read. Its label, and so its identity, may have its value in it.
    fn find_again<'s>(&self, screen: &'s Screen) -> Option<&'s Item> {
        let (old, then) = (&self.control, &self.aimed.snapshot.screen);
        let is_in_its_place = |item: &&Item| {
            let (was, now) = (old.bounds(), item.bounds());
            (item.role(), &item.element.id) == (old.role(), &old.element.id)
                && (was.top, was.bottom) == (now.top, now.bottom)
                && (was.left == now.left || was.right == now.right)
                // The next row, which has moved up, was there before.
                && then.by_identity(item.identity).is_none()
        };
        let by_place = || screen.items().find(is_in_its_place).filter(|_| is_same_page(then, screen));
        screen.by_identity(old.identity).or_else(by_place)
    }

    /// The control once the screen is at rest, unless the caller may not go on from that screen.
    fn read_back<'s>(&self, settled: &'s Result<Settled>) -> Option<&'s Item> {
        let screen = &settled.as_ref().ok()?.snapshot.screen;
        self.find_again(screen).filter(|_| self.driver.view().check_screen(screen).is_ok())
    }

    fn left_alone(&self, value: String) -> Reply {
        let settled = Settled { snapshot: self.aimed.snapshot.clone(), unsettled: false };
        let summary = format!("{} is {} already", self.aimed.describe(), shown(&value));
        Reply { verified: true, value, ..self.report(Ok(settled), Channel::Unspecified, summary) }
    }

    fn verified(&self, settled: Result<Settled>, channel: Channel, value: String) -> Reply {
        let summary = format!("set {} to {}", self.aimed.describe(), shown(&value));
        Reply { verified: true, value, ..self.report(settled, channel, summary) }
    }

    /// `value` is the daemon's or the screen's word for what was asked.
    fn unverified(&self, settled: Result<Settled>, channel: Channel, value: &str) -> Reply {
        let summary = format!("set {} to {}, and could not read it back", self.aimed.describe(), shown(value));
        let mut reply = self.report(settled, channel, summary);
        if !reply.result.changed {
            "the control's value is not in this read".clone_into(&mut reply.result.change_unknown);
        }
        reply
    }

    fn report(&self, settled: Result<Settled>, channel: Channel, summary: String) -> Reply {
        let done = Done { summary, target: Some(self.control.element.clone()), point: None, channel };
        self.driver.report(&self.aimed.snapshot, settled, done)
    }

    fn mismatch(&self, value: &str, why: &str) -> Error {
        let message = format!("{} is {}, and not {}{why}", self.aimed.describe(), shown(value), shown(self.value));
        Error::new(Reason::ValueMismatch, message, "read the screen, and decide whether that will do")
            .with("value", value)
    }
}

/// Whether most of what `then` showed is still there.
fn is_same_page(then: &Screen, now: &Screen) -> bool {
    let kept = then.items().filter(|item| now.by_identity(item.identity).is_some()).count();
    then.scene() == now.scene() && (kept + 2) * 2 > then.items().count()
}

async fn tap(driver: &Driver<'_>, aimed: &Aimed) -> Result<Channel> {
    touch::send(driver, aimed, Gesture::press(aimed.press_point()?, Gesture::TAP_HOLD)).await
}

/// A number, on or off as it is, and a screen's words in quotes.
fn shown(value: &str) -> String {
    let is_plain = ["on", "off"].contains(&value) || value.trim_end_matches('%').parse::<f64>().is_ok();
    if is_plain { clipped(value, 60).into_owned() } else { quoted(&clipped(value, 60)) }
}

fn listed(entries: &[String]) -> String {
    let names: Vec<_> = entries.iter().take(MAX_LISTED).map(|entry| quoted(&clipped(entry, 30))).collect();
    let more = entries.len() - names.len();
    names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
