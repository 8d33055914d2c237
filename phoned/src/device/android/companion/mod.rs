//! The companion channel: the app's accessibility service, and its reader that runs as the shell user.

mod connection;
pub mod install;
pub mod listener;
mod overlay;
pub mod process;
mod reader;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

pub use connection::{Connection, accept, unexpected};
use connection::{DialError, Introduction};
use parking_lot::Mutex;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{self, App, Call, Outcome};
pub use reader::{Code, ShellReader};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep};

use super::adb::{Adb, Link};
use crate::store::StateFile;

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(2);
/// Android takes a moment to bind a service again.
const REBIND_ATTEMPTS: u32 = 4;

/// `None` when the companion is not enabled on the phone.
type Attempt = Result<Option<Arc<Connection>>>;

pub struct Companion {
    adb: Adb,
    /// Where it can be reached without adb.
    direct: Option<String>,
    state: Arc<StateFile>,
    pub(super) introduction: Introduction,
    connection: Mutex<Option<Arc<Connection>>>,
    /// Held during an attempt to connect. Those who waited through one that met a silent phone do not wait again.
    last_failure: tokio::sync::Mutex<Option<(Instant, Error)>>,
    connected: Notify,
    labels: Mutex<HashMap<String, String>>,
}

impl Companion {
    /// `changes` is signalled when the screen changes.
    pub fn start(adb: Adb, direct: Option<String>, state: Arc<StateFile>, changes: watch::Sender<()>) -> Arc<Self> {
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let (daemon_id, daemon_name) = (state.get().daemon_id, format!("phoned on {host}"));
        let introduction = Introduction { daemon_id, daemon_name, changes, background_changes: watch::Sender::new(()) };
        let companion = Arc::new(Self {
            adb,
            direct,
            state,
            introduction,
            connection: Mutex::default(),
            last_failure: tokio::sync::Mutex::default(),
            connected: Notify::new(),
            labels: Mutex::default(),
        });
        tokio::spawn(companion.clone().stay_connected());
        companion
    }

    /// Whether this daemon has ever had the token of an enabled companion.
    pub fn has_served(&self) -> bool {
        self.state.get().companion_token.is_some()
    }

    /// Once the app has been removed, the daemon is as it was before setup.
    pub fn forget(&self) {
        if let Some(connection) = self.connection.lock().take() {
            connection.close();
        }
        // If this cannot be stored, the next setup after a restart needs the owner.
        let _ = self.state.update(|state| state.companion_token = None);
    }

    pub fn current(&self) -> Option<Arc<Connection>> {
        self.connection.lock().clone().filter(|connection| !connection.is_closed())
    }

    /// The connection, made now if need be. `None` means that the phone has just said that it is not enabled.
    pub async fn get(&self) -> Attempt {
        if let Some(connection) = self.current() {
            return Ok(Some(connection));
        }
        let asked = Instant::now();
        let mut last = self.last_failure.lock().await;
        match (&*last, self.current()) {
            (_, Some(connection)) => return Ok(Some(connection)),
            (Some((ended, error)), _) if *ended >= asked && error.reason == Reason::PhoneUnresponsive => {
                return Err(error.clone());
            }
            _ => {}
        }
        let attempt = self.connect().await;
        if let Ok(Some(connection)) = &attempt {
            tracing::info!("companion: connected, version {}", connection.welcome.app_version);
            *self.connection.lock() = Some(connection.clone());
            self.connected.notify_one();
            self.introduction.changes.send_replace(());
            self.introduction.background_changes.send_replace(());
        }
        *last = attempt.clone().err().map(|error| (Instant::now(), error));
        attempt
    }

    async fn stay_connected(self: Arc<Self>) {
        let mut delay = FIRST_RETRY;
        let mut complaint = None;
        loop {
            let link = self.adb.current();
            let retry = match self.get().await {
                Ok(Some(connection)) => {
                    connection.closed().await;
                    tracing::info!("companion: disconnected");
                    (delay, complaint) = (FIRST_RETRY, None);
                    true
                }
                // Each read asks again, so there is nothing to poll for.
                Ok(None) => false,
                Err(error) => {
                    let is_own_fault = self.direct.is_some() || self.adb.current().is_some();
                    if is_own_fault && complaint.replace(error.message.clone()).as_ref() != Some(&error.message) {
                        tracing::info!("companion: {error}");
                    }
                    delay = (delay * 2).min(LAST_RETRY);
                    is_own_fault
                }
            };
            tokio::select! {
                () = sleep(delay), if retry => {}
                () = self.adb.new_link(link.as_ref()), if !retry => {}
                () = self.connected.notified(), if !retry => {}
            }
        }
    }

    async fn connect(&self) -> Attempt {
        let mut token = self.state.get().companion_token;
        if let Some(token) = &token {
            match self.dial_directly(token).await {
                Ok(connection) => return Ok(Some(connection)),
                Err(DialError::Refused(error)) => return Err(error),
                Err(DialError::Unreachable | DialError::WrongToken) => {}
            }
        }
        let link = self.adb.link().await?;
        let mut is_fresh = false;
        for attempt in 0..REBIND_ATTEMPTS {
            if !install::is_enabled(&link).await? {
                return Ok(None);
            }
            let known = match token.take() {
                Some(known) => known,
                None => {
                    is_fresh = true;
                    let fetched = install::fetch_token(&link).await?.ok_or_else(unavailable)?;
                    // If it cannot be stored, it is fetched again after a restart.
                    let _ = self.state.update(|state| state.companion_token = Some(fetched.clone()));
                    fetched
                }
            };
            match self.dial(&link, &known).await {
                Ok(connection) => return Ok(Some(connection)),
                Err(DialError::Refused(error)) => return Err(error),
                // A reinstalled app has a new token.
                Err(DialError::WrongToken) if !is_fresh => {}
                Err(DialError::WrongToken) => return Err(impostor()),
                Err(DialError::Unreachable) => {
                    token = Some(known);
                    sleep(FIRST_RETRY * attempt).await;
                }
            }
        }
        Err(unavailable())
    }

    async fn dial(&self, link: &Link, token: &str) -> Result<Arc<Connection>, DialError> {
        match self.dial_directly(token).await {
            Err(DialError::Unreachable) => {
                let tunnel = link.tunnel(frame::PORT).await.map_err(DialError::Refused)?;
                Connection::open(tunnel.ok_or(DialError::Unreachable)?, token, &self.introduction).await
            }
            outcome => outcome,
        }
    }

    async fn dial_directly(&self, token: &str) -> Result<Arc<Connection>, DialError> {
        Connection::dial(self.direct.as_ref().ok_or(DialError::Unreachable)?, token, &self.introduction).await
    }

    pub async fn apps(&self, connection: &Connection) -> Result<Vec<App>> {
        let Outcome::Apps { apps } = connection.ask(Call::ListApps {}).await? else {
            return Err(connection::unexpected());
        };
        // The last label stays, which is that of the user's own first icon where there is one.
        let (own, others): (Vec<_>, Vec<_>) = apps.iter().rev().partition(|app| app.profile.is_none());
        self.labels.lock().extend(others.into_iter().chain(own).map(|app| (app.package.clone(), app.label.clone())));
        Ok(apps)
    }

    /// Empty for an app with no launcher icon. The phone is asked once for each package.
    pub async fn label(&self, package: &str) -> String {
        let known = self.labels.lock().get(package).cloned();
        if let (None, Some(connection)) = (&known, self.current()) {
            let _ = self.apps(&connection).await;
            return self.labels.lock().entry(package.to_owned()).or_default().clone();
        }
        known.unwrap_or_default()
    }
}

pub fn unavailable() -> Error {
    Error::new(
        Reason::CompanionUnavailable,
        "the companion is enabled and does not answer",
        "unlock the phone if it has just restarted; else `phonectl setup` restarts the companion",
    )
}

fn impostor() -> Error {
    Error::new(
        Reason::CompanionUnavailable,
        format!("what answers on the phone's port {} does not know the companion's token", frame::PORT),
        "stop the app that has taken that port, then run `phonectl setup`",
    )
}
