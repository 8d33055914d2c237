//! The companion's reader, run as the adb shell user. From Android 14 it sees views that are hidden from the service.
//! Unlike `uiautomator`, it leaves accessibility services running.
//!
//! It holds Android's one UiAutomation slot, so it is started by a read and ended when reads stop.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::Result;
use phoned_wire::frame::{self, ReaderGreeting};
use tokio::time::{Instant, sleep_until, timeout};

use super::install::APK;
use super::process::{Printed, line_to_run};
use super::{Companion, Connection};
use crate::device::Upkeep;
use crate::device::android::adb::{Link, apps};
use crate::device::android::leftovers::{Leftover, scratch_path};
use crate::device::android::place::Place;

const START_TIMEOUT: Duration = Duration::from_secs(6);
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const RETRY_AFTER_FAILURE: Duration = Duration::from_secs(30);

/// Which copy of the APK it is run from.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    Installed,
    /// The daemon's own, which is on the phone only while the reader starts.
    Pushed(&'a Upkeep),
}

#[derive(Default)]
struct State {
    connection: Option<Arc<Connection>>,
    retry_at: Option<Instant>,
}

pub struct ShellReader {
    companion: Arc<Companion>,
    state: tokio::sync::Mutex<State>,
    last_used: Arc<parking_lot::Mutex<Instant>>,
}

impl ShellReader {
    pub fn new(companion: Arc<Companion>) -> Self {
        Self { companion, state: tokio::sync::Mutex::default(), last_used: Arc::new(Instant::now().into()) }
    }

    /// `None` if it cannot be started; reads then go on without it.
    pub async fn get(&self, link: &Arc<Link>, code: Code<'_>) -> Option<Arc<Connection>> {
        let mut state = self.state.lock().await;
        *self.last_used.lock() = Instant::now();
        state.connection.take_if(|connection| connection.is_closed());
        if state.connection.is_none() && state.retry_at.is_none_or(|retry_at| Instant::now() >= retry_at) {
            state.connection = timeout(START_TIMEOUT, self.start(link, code)).await.ok().flatten();
            if state.connection.is_none() && !link.is_lost() {
                tracing::warn!("the shell reader did not start, and will be tried again");
                state.retry_at = Some(Instant::now() + RETRY_AFTER_FAILURE);
            }
        }
        state.connection.clone()
    }

    /// Ends it, and forgets a failure to start it.
    pub async fn reset(&self) {
        if let Some(connection) = std::mem::take(&mut *self.state.lock().await).connection {
            connection.close();
        }
    }

    async fn start(&self, link: &Arc<Link>, code: Code<'_>) -> Option<Arc<Connection>> {
        let mut pushed = None;
        let apk = match code {
            Code::Installed => apps::path(link, frame::PACKAGE).await.ok()??,
            Code::Pushed(upkeep) => pushed.insert(push(link, upkeep).await.ok()?).path.clone(),
        };
        let mut output = Printed::new(link.spawn(&line_to_run(&apk, frame::READER_CLASS).ok()?).await.ok()?);
        let connection = self.companion.connect_to_process(link, &output.next(ReaderGreeting::parse).await?).await?;
        let (running, last_used) = (connection.clone(), self.last_used.clone());
        tokio::spawn(async move {
            tokio::select! {
                () = output.end() => {}
                () = idle(&last_used) => running.retire(),
                () = running.closed() => {}
            }
            // The reader exits when its daemon hangs up.
            running.close();
        });
        Some(connection)
    }
}

async fn push(link: &Arc<Link>, _: &Upkeep) -> Result<Leftover> {
    let apk = Leftover::new(&Place::Adb(link.clone()), scratch_path("apk"));
    link.upload(APK, &apk.path).await?;
    // From Android 14 the runtime may refuse code that can be written to.
    link.run(&format!("chmod 400 {}", apk.path)).await.map(|_| apk)
}

async fn idle(last_used: &parking_lot::Mutex<Instant>) {
    loop {
        let ends = *last_used.lock() + IDLE_TIMEOUT;
        if Instant::now() >= ends {
            return;
        }
        sleep_until(ends).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn each_use_puts_off_the_end() {
        let started = Instant::now();
        let last_used = parking_lot::Mutex::new(started);
        let use_once = async {
            sleep_until(started + IDLE_TIMEOUT / 2).await;
            *last_used.lock() = Instant::now();
        };
        tokio::join!(idle(&last_used), use_once);
        assert_eq!(started.elapsed(), IDLE_TIMEOUT * 3 / 2);
    }
}
