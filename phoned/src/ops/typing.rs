//! Puts text into a field: chooses it, gives it focus, fills it and, if asked, presses Enter.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::v1::{Channel, Key, Role, State};
use phoned_proto::{Error, Reason, Result};

use super::fill::{Filled, Filling};
use super::{keyboard, keys, touch};
use crate::device::{Focus, Gesture, TextRoute};
use crate::gate::{Aim, Aimed, Done, Driver, Reply, Text, focus_on};
use crate::privacy::Snapshot;
use crate::screen::{self, Item, Screen};
use crate::store::secret_names;

pub const MAX_TEXT_CHARS: usize = 10_000;
const FOCUS_PATIENCE: Duration = Duration::from_millis(1500);

pub struct Typing {
    /// As the agent gave it, with placeholders for secrets.
    pub text: String,
    pub field: Option<Aim>,
    pub append: bool,
    pub submit: bool,
}

impl Typing {
    /// For the journal, which never has the text.
    pub fn describe(&self) -> String {
        let names = Vec::from_iter(secret_names(&self.text));
        let plural = if names.len() == 1 { "" } else { "s" };
        let secrets =
            if names.is_empty() { String::new() } else { format!(" with the secret{plural} {}", names.join(", ")) };
        format!("{} characters{secrets}", self.text.chars().count())
    }
}

pub async fn type_text(driver: &Driver<'_>, typing: &Typing) -> Result<Reply> {
    let aimed = choose_field(driver, typing).await?;
    let before = aimed.snapshot.clone();
    let (text, secrets) = (driver.view().secrets().fill_in(&typing.text)?, secret_names(&typing.text));
    driver.display().check_typable(&text)?;
    let text = Text { text: &text, secrets: &secrets, append: typing.append };
    // Judged before the tap that gives focus, so that a refusal leaves the screen as it was.
    driver.check_text(&before, aimed.item.as_ref(), text)?;

    let (filled, place) = match &aimed.item {
        Some(item) => {
            let (snapshot, field) = focus(driver, &aimed, item).await?;
            driver.check_text(&snapshot, Some(&field), text)?;
            let filling = Filling { driver, before: &snapshot, field: &field, typed: text };
            (filling.run().await?, screen::describe(&field.element))
        }
        None => {
            let channel = type_blind(driver, &before, text).await?;
            (
                Filled { settled: driver.settle(&before).await, channel, verified: false, reshaped: String::new() },
                "a field that is not in the tree".to_owned(),
            )
        }
    };
    let Filled { mut settled, channel, verified, reshaped } = filled;

    let mut summary = format!("typed {} into {place}", typing.describe());
    if !verified {
        summary.push_str(", and could not read them back");
    }
    // A field that went away has submitted itself, and Enter would land on whatever came next.
    if typing.submit && (verified || aimed.item.is_none()) {
        let typed = settled.map_or_else(|_| before.clone(), |settled| settled.snapshot);
        keys::send(driver, &typed, Key::Enter)
            .await
            .map_err(|error| Error { message: format!("the text was typed, but for Enter: {error}"), ..error })?;
        summary.push_str(", then pressed enter");
        settled = driver.settle(&typed).await;
    }
    let done = Done { summary, target: aimed.item.map(|item| item.element), point: None, channel };
    Ok(Reply { verified, unjournalled: reshaped, ..driver.report(&before, settled, done) })
}

/// Into a field that is not in the tree. A line break is left to the keys, which refuse it, since it might send.
async fn type_blind(driver: &Driver<'_>, on: &Snapshot, text: Text<'_>) -> Result<Channel> {
    if matches!(focus_on(&on.screen), Focus::Hidden(_))
        && !text.text.contains(char::is_control)
        && let Some(channel) = driver.type_text(on, None, text, TextRoute::InputConnection).await?
    {
        return Ok(channel);
    }
    Ok(driver.type_text(on, None, text, TextRoute::Keys).await?.unwrap_or_default())
}

fn is_field(item: &Item) -> bool {
    item.role() == Role::Field
}

/// It has no item when the keyboard is up for a field that the app does not report.
async fn choose_field(driver: &Driver<'_>, typing: &Typing) -> Result<Aimed> {
    let no_field = |message: String, hint: &str| Error::new(Reason::NoField, message, hint);
    if let Some(aim) = &typing.field {
        let aimed = driver.aim(aim, is_field).await?;
        return match &aimed.item {
            Some(item) if is_field(item) => Ok(aimed),
            _ => Err(no_field(
                format!("{} is not a text field", aimed.describe()),
                "if it opens one, tap it first, then type",
            )),
        };
    }
    let snapshot = driver.look().await?;
    let screen = &snapshot.screen;
    if let Some(focused) = screen.focused_field() {
        return Ok(Aimed::on(snapshot.clone(), Some(focused.clone())));
    }
    // If the keyboard is up for a field that is hidden, one that shows is not the one that is meant.
    let is_hidden = matches!(focus_on(screen), Focus::Hidden(_));
    let is_candidate = |item: &&Item| !is_hidden && is_field(item) && !item.is(State::Covered);
    let fields: Vec<_> = screen.items().filter(is_candidate).collect();
    match fields.as_slice() {
        [only] => driver.aim(&Aim::Ref(only.element.r#ref), is_field).await,
        [] if screen.tree().keyboard().is_none() => {
            Err(no_field("there is no text field on the screen".into(), "tap what opens one"))
        }
        [] if typing.append => Ok(Aimed::on(snapshot.clone(), None)),
        [] => Err(no_field(
            "the app does not report its field, so its text cannot be replaced".into(),
            "append instead, or name another field",
        )),
        _ => {
            Err(no_field(format!("no field has focus, and there are several:\n{}", screen::list(&fields)), "name one"))
        }
    }
}

/// The field that has focus once `item` has been tapped. A search bar often hands over to another on a new page.
async fn focus(driver: &Driver<'_>, aimed: &Aimed, item: &Item) -> Result<(Arc<Snapshot>, Item)> {
    let earlier = aimed.snapshot.screen.focused_field().map(|field| field.identity);
    if earlier == Some(item.identity) {
        return Ok((aimed.snapshot.clone(), item.clone()));
    }
    let aimed = &keyboard::uncover(driver, aimed.clone(), &Aim::Ref(item.element.r#ref)).await?;
    touch::send(driver, aimed, Gesture::press(aimed.press_point()?, Gesture::TAP_HOLD)).await?;
    let newly_focused = |screen: &Screen| {
        let is_meant = |field: &&Item| match screen.by_identity(item.identity) {
            Some(_) => field.identity == item.identity,
            None => Some(field.identity) != earlier,
        };
        screen.focused_field().filter(is_meant).cloned()
    };
    let settled = driver.settle_on(FOCUS_PATIENCE, |screen| newly_focused(screen).is_some()).await?;
    let snapshot = keyboard::wait_for_arrival(driver, aimed, settled).await?.snapshot;
    driver.check_drivable(&snapshot)?;
    let field = newly_focused(&snapshot.screen).ok_or_else(|| {
        Error::new(
            Reason::NoField,
            format!("{} was tapped and did not take focus; nothing was typed", aimed.describe()),
            "read the screen",
        )
    })?;
    Ok((snapshot, field))
}
