//! The display process, from its start to the reason for its end.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::background::{self, Said};
use phoned_wire::frame::{self, Call, Outcome, Validity};
use tokio::sync::watch;
use tokio::time::timeout;

use super::{Current, USE_MAIN_SCREEN};
use crate::device::android::Android;
use crate::device::android::adb::apps;
use crate::device::android::companion::process::{Printed, line_to_run};
use crate::device::android::companion::{Connection, accept};
use crate::device::{OpenDisplay, Upkeep, background_unavailable, owner_took_app};

const START_TIMEOUT: Duration = Duration::from_secs(15);
/// How long the process gets, once the connection has ended, to give back what it borrowed and say why it ends.
const LAST_WORDS: Duration = Duration::from_secs(5);

pub struct DisplayProcess {
    id: u32,
    connection: Arc<Connection>,
    /// Set once the process has exited, or has had its time to.
    ending: watch::Receiver<Option<Error>>,
    /// The apps that the last read found on the display.
    pub apps: parking_lot::Mutex<Vec<String>>,
    /// Where the phone keeps this, until it is closed.
    current: Current,
}

impl DisplayProcess {
    pub async fn start(phone: &Android, _: &Upkeep) -> Result<Arc<Self>> {
        let failed = |why: &str| background_unavailable(why, "try again; `phonectl doctor --deep` tests it");
        let starting = async {
            let link = phone.adb.link().await?;
            let apk = apps::path(&link, frame::PACKAGE).await?.ok_or_else(|| failed("the companion has gone"))?;
            // A hang-up must not kill it, since it may have a task of the owner's to give back first.
            let line = format!("trap '' HUP; {}", line_to_run(&apk, background::CLASS)?);
            let mut printed = Printed::new(link.spawn(&line).await?);
            let (greeting, id) = match printed.next(Said::parse).await {
                Some(Said::Refused { why }) => {
                    return Err(background_unavailable(&one_line(&clipped(&why, 300)), USE_MAIN_SCREEN));
                }
                said => said.and_then(Said::greeting).ok_or_else(|| failed("its process ended as it started"))?,
            };
            let connection = phone.companion.connect_to_process(&link, &greeting).await.filter(|_| id != 0);
            Ok((id, connection.ok_or_else(|| failed("its process does not answer"))?, printed))
        };
        let (id, connection, printed) =
            timeout(START_TIMEOUT, starting).await.map_err(|_| failed("its process did not start in time"))??;
        let ((ended, ending), current) = (watch::channel(None), phone.background.clone());
        let process = Arc::new(Self { id, connection: connection.clone(), ending, apps: Vec::new().into(), current });
        *phone.background.lock() = Some(process.clone());
        phone.companion.introduction.background_changes.send_replace(());
        tokio::spawn(async move { ended.send_replace(Some(follow(&connection, printed).await)) });
        Ok(process)
    }

    pub async fn call(&self, call: Call, valid: Option<Validity>) -> Result<Outcome> {
        accept(self.connection.call_on(self.id, call, valid).await?)
    }

    /// A failure that the display's end has caused says why it ended. One whose outcome is unknown goes on saying that.
    pub async fn unless_ended<T>(&self, outcome: Result<T>) -> Result<T> {
        match outcome {
            Err(error) if self.connection.is_closed() && error.reason != Reason::OutcomeUnknown => {
                Err(self.ended().await)
            }
            outcome => outcome,
        }
    }

    /// The service fails a read as "changed" only if the display has gone, which it may learn before the daemon does.
    pub async fn unless_gone<T>(&self, read: Result<T>) -> Result<T> {
        if read.as_ref().is_err_and(|error| error.reason == Reason::ScreenChanged) {
            let _ = timeout(LAST_WORDS, self.connection.closed()).await;
        }
        self.unless_ended(read).await
    }
}

/// Ends when the process does, with what its agent is to be told.
async fn follow(connection: &Connection, mut printed: Printed) -> Error {
    let said = tokio::select! {
        biased;
        said = printed.next(Said::parse) => said,
        () = connection.closed() => timeout(LAST_WORDS, printed.next(Said::parse)).await.ok().flatten(),
    };
    connection.close();
    if said.is_some() {
        let _ = timeout(LAST_WORDS, printed.end()).await;
    }
    let lost = |why: &str| {
        let hint = "acquire a new lease, whose display starts empty, and check what had been done";
        Error::new(Reason::LeaseLost, format!("the background display has gone, because {why}"), hint)
    };
    match said {
        // Android does not say whose tap it was.
        Some(Said::OwnerOpened { package }) => {
            owner_took_app(&format!("{} was opened on the owner's screen", one_line(&clipped(&package, 100))))
        }
        // It is not named, since it may be an app that the agent is denied.
        Some(Said::TookTask { .. }) => {
            owner_took_app("the owner had an app open that this step pulled over, and has it back")
        }
        _ => lost("its process died, or adb was lost"),
    }
}

#[async_trait]
impl OpenDisplay for DisplayProcess {
    fn id(&self) -> u32 {
        self.id
    }

    async fn ended(&self) -> Error {
        let ending = self.ending.clone().wait_for(Option::is_some).await.map(|ending| ending.clone());
        ending.ok().flatten().unwrap_or_else(|| Error::internal("the display process was lost track of"))
    }

    async fn hand_over(&self, _: &Upkeep) -> Result<()> {
        self.call(Call::HandOver {}, None).await.map(drop)
    }

    async fn close(&self, _: &Upkeep) {
        self.current.lock().take_if(|open| open.id == self.id);
        self.connection.close();
        self.ended().await;
    }
}
