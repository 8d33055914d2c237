//! Keys.

use phoned_proto::v1::{Channel, Key};
use phoned_proto::{Named, Result};

use crate::gate::{Done, Reply, Turn};
use crate::observe::{Settled, Snapshot};

pub async fn press(turn: &Turn, key: Key) -> Result<Reply> {
    // These change nothing that the lock protects.
    let works_locked = matches!(key, Key::Wake | Key::Lock);
    let before = if works_locked { turn.look_even_if_locked().await? } else { turn.look().await? };

    // Back hides a keyboard that is up, and leaves the page if it is not.
    if key == Key::HideKeyboard && before.screen.tree().keyboard().is_none() {
        let done = Done { summary: "the keyboard is not up".to_owned(), ..Done::default() };
        return Ok(turn.report(&before, Ok(Settled { snapshot: before.clone(), unsettled: false }), done));
    }
    let channel = send(turn, &before, key).await?;
    let done = Done { summary: format!("pressed {}", key.name()), channel, ..Done::default() };
    Ok(turn.report(&before, turn.settle(&before).await, done))
}

pub async fn send(turn: &Turn, on: &Snapshot, key: Key) -> Result<Channel> {
    turn.phone().press(&turn.permit()?, key, on.screen.focused_field().is_some()).await
}
