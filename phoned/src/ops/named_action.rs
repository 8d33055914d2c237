//! A view's own actions, such as Archive.

use phoned_policy::NodeId;
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::State;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::ViewAction;
use phoned_wire::{Flags, NamedAction};

use super::narrowing::aim_preferring;
use crate::device::{Input, needs_companion};
use crate::gate::{Aim, Aimed, Done, Driver, Reply, address_of};
use crate::screen::{Item, Screen, fold};

pub async fn perform(driver: &Driver<'_>, aim: &Aim, name: &str) -> Result<Reply> {
    let aimed = aim_preferring(driver, aim, |item| !item.element.actions.is_empty()).await?;
    let screen = &aimed.snapshot.screen;
    let no_companion = || needs_companion("a view's own action");
    if !driver.display().abilities().has_companion {
        return Err(no_companion());
    }
    let (view, action) = choose(&aimed, name)?;
    // Android does it for a view that no finger could reach, and the owner could not see.
    aimed.area()?;
    let is_disabled = aimed.item.as_ref().is_some_and(|item| item.is(State::Disabled));
    if is_disabled || !screen.outline.node(view).is(Flags::ENABLED) {
        return Err(aimed.disabled());
    }
    let view = address_of(screen, view).ok_or_else(no_companion)?;
    let channel = driver.send(&aimed.snapshot, Input::View { view, action: ViewAction::Named(action.clone()) }).await?;
    let summary = format!("chose {} on {}", shown(&action.name), aimed.describe());
    let done = Done { summary, target: aimed.item.as_ref().map(|item| item.element.clone()), point: None, channel };
    Ok(driver.report(&aimed.snapshot, driver.settle(&aimed.snapshot).await, done))
}

fn choose<'a>(aimed: &'a Aimed, name: &str) -> Result<(NodeId, &'a NamedAction)> {
    let offered = aimed.item.as_ref().map_or(Vec::new(), |item| offered(&aimed.snapshot.screen, item));
    let wanted = fold(name);
    let matches: Vec<_> = offered.iter().filter(|(_, action)| fold(&action.name) == wanted).collect();
    let (target, name) = (aimed.describe(), shown(name));
    match matches[..] {
        [only] => Ok(*only),
        [] if offered.is_empty() => {
            Err(Error::new(Reason::TargetNotFound, format!("{target} has no actions of its own"), "try a long press"))
        }
        [] => {
            let names: Vec<_> = offered.iter().map(|(_, action)| shown(&action.name)).collect();
            let message = format!("{target} has no action {name}; it has {}", names.join(", "));
            Err(Error::new(Reason::TargetNotFound, message, "use one of those"))
        }
        _ => {
            let message = format!("{target} has {} actions that are named {name}", matches.len());
            Err(Error::new(Reason::TargetAmbiguous, message, "use a tap or a swipe instead"))
        }
    }
}

fn offered<'a>(screen: &'a Screen, item: &Item) -> Vec<(NodeId, &'a NamedAction)> {
    screen.outline.node(item.actor).actions.iter().map(|action| (item.actor, action)).collect()
}

fn shown(name: &str) -> String {
    quoted(&clipped(name, 60))
}
