//! Keys.

use phoned_proto::v1::{Channel, Key};
use phoned_proto::{Named, Result};

use crate::device::Input;
use crate::gate::{Done, Driver, Reply, WAKE_PATIENCE, focus_on, is_awake, leaves_screen};
use crate::privacy::{Settled, Snapshot};

pub async fn press(driver: &Driver<'_>, key: Key) -> Result<Reply> {
    let before = match key {
        // These change nothing that the lock protects.
        Key::Wake | Key::Lock => driver.look_even_if_locked().await?,
        Key::HideKeyboard => driver.look_after_animations().await?,
        _ if leaves_screen(key) => driver.look_to_leave().await?,
        _ => driver.look().await?,
    };
    // Back hides a keyboard that is up, and leaves the page if it is not.
    if key == Key::HideKeyboard && before.screen.tree().keyboard().is_none() {
        let done = Done { summary: "the keyboard is not up".to_owned(), ..Done::default() };
        return Ok(driver.report(&before, Ok(Settled { snapshot: before.clone(), unsettled: false }), done));
    }
    let channel = send(driver, &before, key).await?;
    let settled = match key {
        Key::Wake => {
            driver.settle_on(WAKE_PATIENCE, |screen| is_awake(screen.tree()) || screen.tree().secure_lock).await
        }
        _ => driver.settle(&before).await,
    };
    Ok(driver.report(&before, settled, Done { summary: format!("pressed {}", key.name()), channel, ..Done::default() }))
}

pub async fn send(driver: &Driver<'_>, on: &Snapshot, key: Key) -> Result<Channel> {
    driver.send(on, Input::Key { key, focus: focus_on(&on.screen) }).await
}
