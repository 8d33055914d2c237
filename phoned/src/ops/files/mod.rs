//! Files on the phone. The same few commands serve as the adb shell user and in Termux's home.

mod apps;
mod change;
mod home;
mod read;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use change::Writing;
pub use home::{TermuxHome, not_in_termux};
use parking_lot::Mutex;
use phoned_policy::shell::{Access, Reach, reach};
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::FileInfo;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::gate::{Errand, Gate, Order, Pass};
use crate::observe::{Observer, Viewer};
use crate::phone::adb::{Output, shell};
use crate::phone::place::Place;

/// adbd's own limit, with room for a temporary name.
const MAX_PATH_BYTES: usize = 960;
/// Half of the commands that can run at once, so that readers never shut out whoever holds the lease.
const MAX_READS: usize = 12;

static READS: Semaphore = Semaphore::const_new(MAX_READS);

pub struct Files {
    pub observer: Arc<Observer>,
    pub gate: Arc<Gate>,
    pub termux: Option<TermuxHome>,
    /// Dumps and screenshots as the daemon left them for a shell line. Until they change, a reader may replace or
    /// remove them.
    pub captures: Mutex<BTreeMap<String, FileInfo>>,
}

/// A path that has been resolved and may be used.
#[derive(Clone)]
pub struct Located {
    pub place: Place,
    pub path: String,
}

impl Files {
    pub fn new(observer: Arc<Observer>, gate: Arc<Gate>, termux: Option<TermuxHome>) -> Arc<Self> {
        Arc::new(Self { observer, gate, termux, captures: Mutex::default() })
    }

    /// To be kept for as long as a read runs on the phone.
    pub fn reading_slot(&self, order: &Order) -> Result<Option<SemaphorePermit<'static>>> {
        if self.gate.is_holder(order) {
            return Ok(None);
        }
        READS.try_acquire().map(Some).map_err(|_| {
            Error::new(Reason::Overloaded, format!("{MAX_READS} reads are running already"), "try again shortly")
        })
    }

    /// As [`Self::resolve`], with a refusal journalled.
    pub async fn locate(&self, order: &Order, path: &str, access: Access) -> Result<Located> {
        self.resolve(&order.caller, path, access).await.map_err(|error| match error.reason {
            Reason::Forbidden | Reason::AppDenied => {
                let verb = if access.changes() { "change" } else { "read" };
                self.gate.refuse(order, &format!("{verb} {}", shown(path)), error)
            }
            _ => error,
        })
    }

    pub async fn resolve(&self, viewer: &Viewer, given: &str, access: Access) -> Result<Located> {
        if given.len() > MAX_PATH_BYTES || given.contains(['\0', '\n', '\r']) || given.is_empty() && access.changes() {
            let hint = format!("give a path of up to {MAX_PATH_BYTES} bytes, on one line");
            return Err(Error::invalid(format!("{} cannot be a path", shown(given)), hint));
        }
        let in_home = given.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let path = match (in_home, &self.termux) {
            (Some(rest), Some(termux)) => format!("{}{rest}", termux.path.display()),
            (Some(_), None) => return Err(home::not_in_termux()),
            _ if given.starts_with('/') => given.to_owned(),
            _ => format!("/sdcard/{given}"),
        };
        let phone = &self.observer.phone;
        let place = match &self.termux {
            // With no adb, Termux's own access to shared storage serves.
            Some(termux) if termux.holds(&path) || phone.adb.current().is_none() => Place::Termux(termux.path.clone()),
            _ => Place::Adb(phone.adb_for("reaching files").await?),
        };
        // Moving or removing a link acts on the link.
        let (followed, name) = match path.trim_end_matches('/').rsplit_once('/') {
            Some((folder, name)) if access.changes() && access.is_deep() && !["", ".", ".."].contains(&name) => {
                (format!("{folder}/"), Some(name))
            }
            _ => (path.clone(), None),
        };
        let output = succeeded(place.ask(&shell::line(["readlink", "-m", &followed])?).await?, given)?;
        let resolved = String::from_utf8(output.stdout).map_err(|_| unresolved(given))?;
        let resolved =
            resolved.strip_suffix('\n').filter(|path| !path.contains('\n')).ok_or_else(|| unresolved(given))?;
        let path =
            name.map_or_else(|| resolved.to_owned(), |name| format!("{}/{name}", resolved.trim_end_matches('/')));
        self.check(viewer, &path, access).map(|()| Located { place, path })
    }

    /// `path` has its links resolved.
    pub fn check(&self, viewer: &Viewer, path: &str, access: Access) -> Result<()> {
        let in_termux = self.termux.as_ref().and_then(|termux| termux.reach(path, access));
        match in_termux.unwrap_or_else(|| reach(path, access)) {
            Reach::Open => Ok(()),
            Reach::OfApp(package) => {
                viewer.check_app(&package).map_err(|error| Error { hint: "leave its files alone".to_owned(), ..error })
            }
            Reach::Closed(why) => Err(Error::new(
                Reason::Forbidden,
                format!("{} is out of reach: {why}", shown(path)),
                "use a path in shared storage, such as /sdcard/Download, or leave this to the owner",
            )),
        }
    }

    async fn admit(&self, order: &Order, verb: &str, file: &Located, access: Access) -> Result<Pass> {
        let rules = access.rule(&file.path).into_iter().collect();
        let facts = vec![format!("Path: {}", file.path)];
        self.gate
            .admit(order, Errand { doing: format!("{verb} {}", shown(&file.path)), rules, facts, ..Errand::default() })
            .await
    }
}

fn shown(path: &str) -> String {
    quoted(&clipped(path, 200))
}

fn unresolved(path: &str) -> Error {
    Error::invalid(format!("{} leads to a name that is not one line of UTF-8", shown(path)), "leave it to the owner")
}

fn missing(path: &str) -> Error {
    Error::new(Reason::NotFound, format!("there is no {}", shown(path)), "list its folder to see what is there")
}

fn succeeded(output: Output, path: &str) -> Result<Output> {
    match output.code {
        0 => Ok(output),
        _ if output.text().contains("No such file") => Err(missing(path)),
        _ => Err(Error::new(
            Reason::PhoneFailed,
            format!("{}: {}", shown(path), output.excerpt()),
            "check the path, its permissions and the free space",
        )),
    }
}
