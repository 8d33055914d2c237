//! Puts text into a field, and reads it back.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{Channel, Key, Role, State};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::TextRoute;
use phoned_wire::{Flags, Node};

use super::{keys, touch};
use crate::gate::{Aim, Aimed, Done, Reply, Turn};
use crate::observe::{Settled, Snapshot};
use crate::phone::{Gesture, adb};
use crate::screen::{self, Item, Screen};

pub const MAX_TEXT_CHARS: usize = 10_000;
const FOCUS_PATIENCE: Duration = Duration::from_millis(1500);
const TEXT_PATIENCE: Duration = Duration::from_millis(800);

pub struct Typing {
    pub text: String,
    pub field: Option<Aim>,
    pub append: bool,
    pub submit: bool,
}

pub async fn type_text(turn: &Turn, typing: &Typing) -> Result<Reply> {
    let aimed = choose_field(turn, typing).await?;
    let before = aimed.snapshot.clone();
    if turn.phone().companion.current().is_none() {
        adb::input::check_typable(&typing.text)?;
    }
    let (mut settled, channel, verified, place) = match &aimed.item {
        Some(item) => {
            let (snapshot, field) = focus(turn, &aimed, item).await?;
            let (settled, channel, verified) = fill(turn, &snapshot, &field, typing).await?;
            let place = screen::describe(&phoned_proto::v1::Element {
                value: String::new(),
                states: Vec::new(),
                ..field.element
            });
            (settled, channel, verified, place)
        }
        None => {
            let channel = turn.phone().type_keys(&turn.permit()?, "", &typing.text, true).await?;
            (turn.settle(&before).await, channel, false, "a field that is not in the tree".to_owned())
        }
    };

    let mut summary = format!("typed {} characters into {place}", typing.text.chars().count());
    if !verified {
        summary.push_str(", and could not read them back");
    }
    // A field that went away has submitted itself, and Enter would land on whatever came next.
    if typing.submit && (verified || aimed.item.is_none()) {
        let typed = settled.map_or_else(|_| before.clone(), |settled| settled.snapshot);
        turn.check_usable(&typed)?;
        keys::send(turn, &typed, Key::Enter).await?;
        summary.push_str(", then pressed enter");
        settled = turn.settle(&typed).await;
    }
    let done = Done { summary, target: aimed.item.map(|item| item.element), point: None, channel };
    Ok(Reply { verified, ..turn.report(&before, settled, done) })
}

fn is_field(item: &Item) -> bool {
    item.role() == Role::Field
}

/// It has no item when the keyboard is up for a field that the app does not report.
async fn choose_field(turn: &Turn, typing: &Typing) -> Result<Aimed> {
    let no_field = |message: String, hint: &str| Error::new(Reason::NoField, message, hint);
    if let Some(aim) = &typing.field {
        let aimed = turn.aim(aim, is_field).await?;
        return match &aimed.item {
            Some(item) if is_field(item) => Ok(aimed),
            _ => Err(no_field(
                format!("{} is not a text field", aimed.describe()),
                "if it opens one, tap it first, then type",
            )),
        };
    }
    let snapshot = turn.look().await?;
    let screen = &snapshot.screen;
    if let Some(focused) = screen.focused_field() {
        return Ok(Aimed::on(snapshot.clone(), Some(focused.clone())));
    }
    let fields: Vec<_> = screen.items().filter(|item| is_field(item) && !item.is(State::Covered)).collect();
    match fields.as_slice() {
        [only] => turn.aim(&Aim::Ref(only.element.r#ref), is_field).await,
        [] if screen.tree().keyboard().is_none() => {
            Err(no_field("there is no text field on the screen".into(), "tap what opens one"))
        }
        [] if typing.append => Ok(Aimed::on(snapshot.clone(), None)),
        [] => {
            Err(no_field("the app does not report its field, so its text cannot be replaced".into(), "append instead"))
        }
        _ => {
            Err(no_field(format!("no field has focus, and there are several:\n{}", screen::list(&fields)), "name one"))
        }
    }
}

/// The field that has focus once `item` has been tapped. A search bar often hands over to another on a new page.
async fn focus(turn: &Turn, aimed: &Aimed, item: &Item) -> Result<(Arc<Snapshot>, Item)> {
    let earlier = aimed.snapshot.screen.focused_field().map(|field| field.identity);
    if earlier == Some(item.identity) {
        return Ok((aimed.snapshot.clone(), item.clone()));
    }
    touch::send(turn, aimed, Gesture::press(aimed.press_point()?, Gesture::TAP_HOLD)).await?;
    let newly_focused = |screen: &Screen| {
        let is_meant = |field: &&Item| match screen.by_identity(item.identity) {
            Some(_) => field.identity == item.identity,
            None => Some(field.identity) != earlier,
        };
        screen.focused_field().filter(is_meant).cloned()
    };
    let snapshot = turn.settle_on(FOCUS_PATIENCE, |screen| newly_focused(screen).is_some()).await?.snapshot;
    turn.check_usable(&snapshot)?;
    let field = newly_focused(&snapshot.screen).ok_or_else(|| {
        Error::new(
            Reason::NoField,
            format!("{} was tapped and did not take focus; nothing was typed", aimed.describe()),
            "read the screen",
        )
    })?;
    Ok((snapshot, field))
}

/// What a field should hold afterwards.
struct Expected {
    /// Older dumps give an empty field's hint as its text, so after an append there are two right answers.
    texts: Vec<String>,
}

impl Expected {
    fn is_met_by(&self, field: &Node) -> bool {
        let held = contents(field);
        if field.is(Flags::PASSWORD) {
            let units = |text: &str| text.encode_utf16().count();
            self.texts.iter().any(|text| units(text) == units(held) || text.chars().count() == held.chars().count())
        } else {
            // A field that shows its hint reads as empty, even if the hint is just what was typed.
            self.texts.iter().any(|text| text == held || (!text.is_empty() && *text == field.text))
        }
    }
}

fn contents(field: &Node) -> &str {
    if field.is(Flags::SHOWING_HINT) { "" } else { &field.text }
}

async fn fill(
    turn: &Turn,
    before: &Snapshot,
    field: &Item,
    typing: &Typing,
) -> Result<(Result<Settled>, Channel, bool)> {
    let Typing { text, append, .. } = typing;
    let node = before.screen.outline.node(field.node);
    let old = contents(node);
    let may_be_hint = before.is_dump() && node.hint.is_empty();
    let whole = if *append { format!("{old}{text}") } else { text.clone() };
    let expected =
        Expected { texts: [whole.clone()].into_iter().chain((*append && may_be_hint).then(|| text.clone())).collect() };
    let find_again = |screen: &Screen| {
        let same_kind =
            |other: &&Item| other.element.id == field.element.id && screen.package() == before.screen.package();
        screen.by_identity(field.identity).or_else(|| screen.focused_field().filter(same_kind)).cloned()
    };
    let is_met =
        |screen: &Screen| find_again(screen).is_some_and(|now| expected.is_met_by(screen.outline.node(now.node)));

    let mut failure = None;
    for route in [Some(TextRoute::Action), Some(TextRoute::InputConnection), None] {
        let permit = turn.permit()?;
        let channel = match route {
            Some(route) => {
                // After a route that seemed to do nothing, set the whole text: that is right even if it acts late.
                let (text, append) =
                    if failure.is_some() && !node.is(Flags::PASSWORD) { (&whole, false) } else { (text, *append) };
                if !turn.phone().set_text(&permit, field.bounds(), text, append, route).await? {
                    continue;
                }
                Channel::Companion
            }
            None if failure.is_some() => break,
            None => turn.phone().type_keys(&permit, old, text, *append).await?,
        };
        let settled = turn.settle_on(TEXT_PATIENCE, is_met).await;
        let Some((screen, now)) = settled
            .as_ref()
            .ok()
            .and_then(|settled| Some((&settled.snapshot.screen, find_again(&settled.snapshot.screen)?)))
        else {
            return Ok((settled, channel, false));
        };
        let now_node = screen.outline.node(now.node);
        if expected.is_met_by(now_node) {
            return Ok((settled, channel, true));
        }
        // An emptied field shows its hint, which such a dump cannot tell from text.
        if whole.is_empty() && may_be_hint {
            return Ok((settled, channel, false));
        }
        let was_ignored = contents(now_node) == old;
        failure = Some(mismatch(&now));
        if !was_ignored {
            break;
        }
    }
    Err(failure.unwrap_or_else(|| mismatch(field)))
}

fn mismatch(field: &Item) -> Error {
    let value = &field.element.value;
    let message = format!("the text was typed, but the field holds {}", quoted(&clipped(value, 200)));
    Error::new(Reason::TextMismatch, message, "it may limit, filter or reformat its text; decide whether that will do")
        .with("value", value)
}
