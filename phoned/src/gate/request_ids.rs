//! Makes a repeated request harmless. An id belongs to its token, whatever name the caller goes by.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::OwnedMutexGuard;

use super::{Outcome, Request};
use crate::store::{RequestKey, RequestLog};

const MAX_ID_BYTES: usize = 128;
const KEPT: usize = 1000;
const KEPT_WHOLE: usize = 8;

struct Entry {
    key: RequestKey,
    digest: u64,
    outcome: Result<Box<dyn Outcome>>,
}

pub struct RequestIds {
    log: RequestLog,
    running: Mutex<HashMap<RequestKey, Weak<tokio::sync::Mutex<()>>>>,
    /// Newest first.
    outcomes: Mutex<VecDeque<Entry>>,
}

fn key(request: &Request) -> Option<RequestKey> {
    (!request.id.is_empty()).then(|| RequestKey::new(&request.view.token, &request.id))
}

pub fn reused_id() -> Error {
    Error::invalid("this request id was used for another action", "give each action an id of its own")
}

impl RequestIds {
    pub fn new(log: RequestLog) -> Self {
        Self { log, running: Mutex::default(), outcomes: Mutex::default() }
    }

    /// Waits until no other request with this id is running, and keeps the others waiting in turn.
    pub async fn reserve(&self, request: &Request) -> Result<Option<OwnedMutexGuard<()>>> {
        if request.id.len() > MAX_ID_BYTES {
            return Err(Error::invalid("the request id is too long", format!("use up to {MAX_ID_BYTES} bytes")));
        }
        let Some(key) = key(request) else { return Ok(None) };
        let lock = {
            let mut running = self.running.lock();
            running.retain(|_, lock| lock.strong_count() > 0);
            let lock = running.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            running.insert(key, Arc::downgrade(&lock));
            lock
        };
        Ok(Some(lock.lock_owned().await))
    }

    /// The outcome that this id has had, if it has had one.
    pub fn earlier<T: Outcome + Clone>(&self, request: &Request) -> Option<Result<T>> {
        let key = key(request)?;
        if self.log.has(&request.view.token, &request.view.caller.name, &request.id) {
            let message =
                "a request with this id may have reached the phone before the daemon restarted; it was not repeated";
            let hint = "look at the phone to see what happened; to do it anyway, use a new id";
            return Some(Err(Error::new(Reason::OutcomeUnknown, message, hint).after_input()));
        }
        let outcomes = self.outcomes.lock();
        let entry = outcomes.iter().find(|entry| entry.key == key)?;
        Some(match &entry.outcome {
            _ if entry.digest != request.digest => Err(reused_id()),
            Ok(first) => (&**first as &dyn Any).downcast_ref().cloned().ok_or_else(reused_id),
            Err(error) => Err(error.clone()),
        })
    }

    /// Comes before the request's first send, since a crash is just when a client repeats a request.
    pub fn store(&self, request: &Request) -> Result<()> {
        key(request).map_or(Ok(()), |key| self.log.add(&key))
    }

    pub fn remember<T: Outcome + Clone>(&self, request: &Request, outcome: &Result<T>) {
        let Some(key) = key(request) else { return };
        let mut outcomes = self.outcomes.lock();
        outcomes.push_front(Entry {
            key,
            digest: request.digest,
            outcome: outcome.clone().map(|output| Box::new(output) as _),
        });
        outcomes.truncate(KEPT);
        if let Some(Entry { outcome: Ok(older), .. }) = outcomes.get_mut(KEPT_WHOLE) {
            older.shrink();
        }
    }
}
