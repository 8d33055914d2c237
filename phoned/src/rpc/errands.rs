//! How the calls on the phone's hardware pass the gate and answer.

use phoned_policy::Rule;
use phoned_proto::v1::EntryKind;
use phoned_proto::{Error, Result};

use super::Api;
use super::request::{check_length, number};
use crate::control;
use crate::gate::{Errand, Order};
use crate::ops::hardware::Page;
use crate::ops::shell::Caller;
use crate::store::Record;

/// The response, with the owner's messages; or the failure, with them too.
macro_rules! answer {
    ($api:expr, $order:expr, $outcome:expr) => {{
        let mut response = $api.told($order, $outcome)?;
        response.owner_messages = $api.messages($order);
        Ok(tonic::Response::new(response))
    }};
}
pub(super) use answer;

pub fn page(query: &str, limit: u32, offset: u32) -> Result<Page> {
    check_length("query", query, 200)?;
    Ok(Page { query: query.to_owned(), limit: number("limit", limit, 20, 500)? as usize, offset: offset as usize })
}

/// Text that is to be sent, shown or spoken.
pub fn check_words(text: &str, max_chars: usize) -> Result<()> {
    if text.trim().is_empty() || text.contains('\0') {
        return Err(Error::invalid("the text is empty, or has a NUL character", "give some plain text"));
    }
    check_length("text", text, max_chars)
}

impl Api {
    /// A read under the `private` rule, which needs no lease where the rule is a standing grant.
    pub(super) async fn privately<T>(
        &self,
        caller: &Caller,
        doing: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        if caller.may_read_private {
            self.journal(&caller.order, format!("began to {doing} (private)"));
            return work.await;
        }
        caller.may_drive.clone().map_err(|error| self.gate.refuse(&caller.order, doing, error))?;
        self.errand(&caller.order, Errand::new(Rule::Private, doing), work).await
    }

    /// Reads go on through a Pause, but not those that put a radio to work.
    pub(super) fn check_unpaused(&self, order: &Order, doing: &str) -> Result<()> {
        if self.gate.is_paused() { Err(self.gate.refuse(order, doing, control::paused())) } else { Ok(()) }
    }

    /// A change that meets no rule, and needs only the lease.
    pub(super) async fn adjust<T>(
        &self,
        order: &Order,
        doing: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let pass = self.gate.admit(order, Errand { doing: doing.to_owned(), ..Errand::default() }).await?;
        self.journal(order, format!("began to {doing}"));
        pass.run(work).await
    }

    pub(super) async fn errand<T>(
        &self,
        order: &Order,
        errand: Errand,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.gate.admit(order, errand).await?.run(work).await
    }

    fn journal(&self, order: &Order, text: String) {
        let agent = self.control.agent_of(&order.caller.agent, &order.lease);
        self.control.journal.write(Record::new(EntryKind::Action, Some(&agent), text));
    }
}
