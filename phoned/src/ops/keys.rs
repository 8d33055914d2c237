//! Keys.

use phoned_policy::Act;
use phoned_proto::v1::{Channel, Key};
use phoned_proto::{Named, Result};

use crate::gate::{Deed, Done, Reply, Turn, WAKE_PATIENCE, is_awake};
use crate::observe::{Settled, Snapshot};

pub async fn press(turn: &Turn, key: Key) -> Result<Reply> {
    let before = match (key, act(key)) {
        // These change nothing that the lock protects.
        (Key::Wake | Key::Lock, _) => turn.look_even_if_locked().await?,
        (_, Act::Leave) => turn.look_to_leave().await?,
        _ => turn.look().await?,
    };
    // Back hides a keyboard that is up, and leaves the page if it is not.
    if key == Key::HideKeyboard && before.screen.tree().keyboard().is_none() {
        let done = Done { summary: "the keyboard is not up".to_owned(), ..Done::default() };
        return Ok(turn.report(&before, Ok(Settled { snapshot: before.clone(), unsettled: false }), done));
    }
    let channel = send(turn, &before, key).await?;
    let settled = match key {
        Key::Wake => turn.settle_on(WAKE_PATIENCE, |screen| is_awake(screen.tree()) || screen.tree().secure_lock).await,
        _ => turn.settle(&before).await,
    };
    Ok(turn.report(&before, settled, Done { summary: format!("pressed {}", key.name()), channel, ..Done::default() }))
}

pub async fn send(turn: &Turn, on: &Snapshot, key: Key) -> Result<Channel> {
    let verb = if key == Key::Enter { "press enter on".to_owned() } else { format!("press {}", key.name()) };
    let permit = turn.permit(on, &Deed::new(act(key), verb))?;
    turn.phone().press(&permit, key, on.screen.focused_field().is_some()).await
}

fn act(key: Key) -> Act<'static> {
    match key {
        Key::Enter => Act::Enter,
        Key::Back
        | Key::Home
        | Key::Recents
        | Key::Notifications
        | Key::QuickSettings
        | Key::HideKeyboard
        | Key::Lock
        | Key::Wake => Act::Leave,
        _ => Act::Key,
    }
}
