//! Tasks that start by the clock or by a notification.
//!
//! Invariants: a schedule reaches the daemon only with the token that the daemon has lent it, which is never written
//! down; a caller finds only its own schedules, unless it is the owner; and a notification is never part of a goal.

mod book;
mod keeper;
mod ledger;
mod live;
#[cfg(test)]
mod tests;
mod timing;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use book::Book;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use jiff::Timestamp;
use ledger::Ledger;
use live::Live;
use parking_lot::Mutex;
use phoned_proto::client::{Address, Client};
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::schedule_plan::When;
use phoned_proto::v1::{Schedule, SchedulePlan, WatchLeaseRequest};
use phoned_proto::{Error, Reason, Result};
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tokio_util::task::AbortOnDropHandle;

use super::{TaskCaller, TaskManager, admission, drive};
use crate::{files, folders};

const MAX_PER_CALLER: usize = 32;
/// Adding a trigger waits this long for it to be listening, so that the very next notification counts.
const LISTEN_PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_secs(1);
const NO_TOKEN: &str = "its token was revoked, or has expired";

struct Kept {
    book: Arc<Book>,
    keeper: Option<AbortOnDropHandle<()>>,
}

pub struct Schedules {
    tasks: Arc<TaskManager>,
    folder: PathBuf,
    /// Oldest first.
    all: Mutex<Vec<Kept>>,
    changed: watch::Sender<()>,
}

impl Schedules {
    /// None runs until the daemon has lent its token.
    pub fn open(tasks: Arc<TaskManager>, on_skipped: impl Fn(Error)) -> Result<Self> {
        let (folder, changed) = (folders::schedules(&tasks.home), watch::Sender::new(()));
        let paths = files::list(&folder, book::EXTENSION)?.into_iter();
        let books = paths.filter_map(|path| Book::open(&path, changed.clone()).map_err(&on_skipped).ok());
        let mut all = Vec::from_iter(books.map(|book| Kept { book: Arc::new(book), keeper: None }));
        all.sort_by_cached_key(|kept| kept.book.ledger().created);
        Ok(Self { tasks, folder, all: Mutex::new(all), changed })
    }

    /// Keeps each schedule that has one of `tokens`, which are by id, from now on with that one.
    pub fn take_up(&self, mut tokens: HashMap<String, String>) {
        for Kept { book, keeper } in self.all.lock().iter_mut() {
            let token = tokens.remove(&book.ledger().id);
            book.stand(|standing| standing.cut_off = if token.is_some() { "" } else { NO_TOKEN }.to_owned());
            *keeper = token.map(|token| self.keep(book, Address::Local(self.tasks.home.clone()).with_token(token)));
        }
    }

    /// Starts no more runs.
    pub fn close(&self) {
        self.all.lock().iter_mut().for_each(|kept| kept.keeper = None);
    }

    /// With no `id`, the plan is only checked. With one, `caller` has the schedule's own token.
    pub async fn add(&self, caller: &TaskCaller, mut plan: SchedulePlan, id: Option<String>) -> Result<Schedule> {
        if id.as_ref().is_some_and(|id| id.is_empty() || !id.bytes().all(|c| c.is_ascii_hexdigit())) {
            return Err(Error::new(Reason::Unauthenticated, "the call did not come through phoned", "call phoned"));
        }
        let task = plan.task.get_or_insert_default();
        task.request_id.clear();
        admission::job(task, &self.tasks.settings)?;
        (plan.zone, plan.name) = (
            plan.zone.trim().to_owned(),
            Some(plan.name).filter(|name| !name.is_empty()).or(id.clone()).unwrap_or_default(),
        );
        let (zone, listens) = (zone_of(&plan, caller).await?, matches!(plan.when, Some(When::Notification(_))));
        let ledger =
            Ledger::new(id.clone().unwrap_or_default(), caller.identity.clone(), plan, zone, Timestamp::now())?;
        let book = Arc::new(Book::new(&self.folder, ledger.clone(), self.changed.clone())?);
        {
            let mut all = self.all.lock();
            check_room(&all, &ledger)?;
            if id.is_none() {
                return Ok(book.to_proto(Timestamp::now()));
            }
            book.save(&ledger)?;
            all.push(Kept { keeper: Some(self.keep(&book, caller.address.clone())), book: book.clone() });
        }
        self.changed.send_replace(());
        let mut changes = self.changed.subscribe();
        let is_ready = |_: &()| !listens || book.ledger().heard_until.is_some();
        let _ = tokio::time::timeout(LISTEN_PATIENCE, changes.wait_for(is_ready)).await;
        Ok(book.to_proto(Timestamp::now()))
    }

    pub fn list(&self, caller: &TaskCaller, of_all: bool) -> Result<Vec<Schedule>> {
        if of_all && !caller.is_owner {
            return Err(Error::new(
                Reason::Forbidden,
                "only the owner may list every token's schedules",
                "list this token's own",
            ));
        }
        let all = self.all.lock();
        let listed = all.iter().filter(|kept| of_all || kept.book.ledger().caller == caller.identity);
        Ok(listed.map(|kept| kept.book.to_proto(Timestamp::now())).collect())
    }

    pub fn watch(self: Arc<Self>, caller: TaskCaller, of_all: bool) -> Result<BoxStream<'static, Vec<Schedule>>> {
        self.list(&caller, of_all)?;
        let (changes, closing) = (WatchStream::new(self.changed.subscribe()), self.tasks.closing.clone());
        let lists = changes.map(move |()| self.list(&caller, of_all).unwrap_or_default());
        Ok(lists.take_until(closing.cancelled_owned()).boxed())
    }

    pub async fn remove(&self, caller: &TaskCaller, id_or_name: &str) -> Result<Schedule> {
        let book = {
            let mut all = self.all.lock();
            let place = find(&all, caller, id_or_name.trim())?;
            all[place].book.remove()?;
            all.remove(place).book
        };
        self.changed.send_replace(());
        let running = book.ledger().last_run.filter(|run| run.result.is_none());
        if let Some(log) = running.and_then(|run| self.tasks.find(caller, &run.task_id).ok()) {
            log.stop("its schedule was removed").await;
        }
        Ok(book.to_proto(Timestamp::now()))
    }

    /// The tokens that have schedules here.
    pub fn callers(&self) -> BTreeSet<String> {
        self.all.lock().iter().map(|kept| kept.book.ledger().caller).collect()
    }

    /// Removes those of a token that has been revoked.
    pub fn forget(&self, identity: &str) {
        for Kept { book, .. } in self.all.lock().extract_if(.., |kept| kept.book.ledger().caller == identity) {
            book.remove().unwrap_or_else(|error| eprintln!("warning: {error}"));
        }
        self.changed.send_replace(());
    }

    fn keep(&self, book: &Arc<Book>, address: Address) -> AbortOnDropHandle<()> {
        let (book, tasks, Ledger { id, caller, plan, .. }) = (book.clone(), self.tasks.clone(), book.ledger());
        let caller =
            TaskCaller { identity: caller, is_owner: false, agent: format!("schedule {}", plan.name), address };
        let keeping = async move {
            // A daemon that has stopped lends new tokens when it is back, and this task is then dropped.
            while !keep_until_cut_off(&book, &id, &tasks, &caller)
                .await
                .is_err_and(|error| error.reason == Reason::Unauthenticated)
            {
                tokio::time::sleep(RETRY).await;
            }
            book.stand(|standing| NO_TOKEN.clone_into(&mut standing.cut_off));
            let running = book.ledger().last_run.filter(|run| run.result.is_none());
            if let Some(log) = running.and_then(|run| tasks.find(&caller, &run.task_id).ok()) {
                let result = log.until_over().await;
                book.note(|ledger| ledger.end_run(&result));
            }
        };
        AbortOnDropHandle::new(tokio::spawn(keeping))
    }
}

async fn keep_until_cut_off(book: &Book, id: &str, tasks: &Arc<TaskManager>, caller: &TaskCaller) -> Result<()> {
    let client = Client::connect(&caller.address, &caller.agent).await?;
    // Nothing may start before the token is known to work, or a run that was missed would be spent on a refusal.
    client.lease().watch_lease(WatchLeaseRequest::default()).await?;
    let world = Live { id: id.to_owned(), tasks: tasks.clone(), caller: caller.clone(), client };
    tokio::select! {
        biased;
        ended = drive::until_cut_off(&world.client) => ended,
        () = keeper::keep(book, &world) => Ok(()),
    }
}

async fn zone_of(plan: &SchedulePlan, caller: &TaskCaller) -> Result<String> {
    if !plan.zone.is_empty() {
        return Ok(plan.zone.clone());
    }
    let needs_one = match &plan.when {
        Some(When::At(time)) => time.parse::<Timestamp>().is_err() && time.contains(':'),
        when => matches!(when, Some(When::Cron(_))),
    };
    let of_phone = live::phones_zone(&Client::connect(&caller.address, &caller.agent).await?).await;
    of_phone.or((!needs_one).then(|| "UTC".to_owned())).ok_or_else(|| {
        Error::invalid("the phone does not say what its time zone is", "connect it over adb, or name one with --zone")
    })
}

fn check_room(all: &[Kept], new: &Ledger) -> Result<()> {
    let own = Vec::from_iter(all.iter().map(|kept| kept.book.ledger()).filter(|ledger| ledger.caller == new.caller));
    if own.iter().any(|ledger| ledger.plan.name.eq_ignore_ascii_case(&new.plan.name)) {
        let message = format!("there is a schedule named {} already", new.plan.name);
        return Err(Error::invalid(message, "choose another name, or remove that one first"));
    } else if let Some(twin) =
        own.iter().find(|it| (&it.plan.when, &it.plan.task, &it.zone) == (&new.plan.when, &new.plan.task, &new.zone))
    {
        // As when a call whose answer was lost is made again. Both would send every message.
        return Err(Error::invalid(
            format!("the schedule {} does just that already", twin.plan.name),
            "remove it first",
        ));
    } else if own.len() >= MAX_PER_CALLER {
        let message = format!("this token has {MAX_PER_CALLER} schedules already");
        return Err(Error::new(Reason::Overloaded, message, "remove some; those that have ended count too"));
    }
    Ok(())
}

fn find(all: &[Kept], caller: &TaskCaller, wanted: &str) -> Result<usize> {
    let is_meant = |place: &usize| {
        let Ledger { id, caller: identity, plan, .. } = all[*place].book.ledger();
        (caller.is_owner || identity == caller.identity)
            && [id, plan.name].iter().any(|it| it.eq_ignore_ascii_case(wanted))
    };
    let (name, mut found) = (quoted(&clipped(wanted, 64)), (0..all.len()).filter(is_meant));
    match (found.next(), found.next()) {
        (Some(place), None) => Ok(place),
        (Some(_), Some(_)) => Err(Error::invalid(format!("several schedules are named {name}"), "give its id")),
        (None, _) => Err(Error::new(
            Reason::NotFound,
            format!("this token has no schedule {name}"),
            "`phone-agent schedule list` lists them",
        )),
    }
}
