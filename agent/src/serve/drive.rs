//! One run of a task, with its caller as the operator.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use phoned_proto::client::Client;
use phoned_proto::text::clipped;
use phoned_proto::v1::task_event::Detail;
use phoned_proto::v1::{TaskOutcome, TaskResult, TaskState, WatchLeaseRequest};
use phoned_proto::{Error, Home, Reason, Result};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::log::{TaskLog, TaskLogHeader};
use super::{TaskCaller, convert};
use crate::event::Event;
use crate::operator::{Operator, OperatorQuestion};
use crate::run::Job;
use crate::speaker::Speaker;

/// However the run goes, the log gets its end.
pub async fn carry_out(
    job: Job,
    caller: TaskCaller,
    home: Home,
    log: Arc<TaskLog>,
    stop: oneshot::Receiver<&'static str>,
    closing: CancellationToken,
) {
    let ran = async {
        let client = Client::connect(&caller.address, &lease_name(&log.header)).await?;
        let interrupt = CancellationToken::new();
        let mut run = tokio::spawn(job.run(client.clone(), home, log.clone(), interrupt.clone()));
        let (outcome, why) = tokio::select! {
            // A run that is cut off also fails by itself, and the cause says more than its error.
            biased;
            Ok(why) = stop => (TaskOutcome::Stopped, why),
            () = closing.cancelled() => (TaskOutcome::Interrupted, "the task service stopped"),
            lost = until_cut_off(&client) => match lost {
                Err(error) if error.reason == Reason::Unauthenticated => (TaskOutcome::Stopped, "its token was revoked, or has expired"),
                _ => (TaskOutcome::Interrupted, "the daemon stopped"),
            },
            record = &mut run => return Ok(convert::result(&record.map_err(Error::internal)??)),
        };
        interrupt.cancel();
        let result = convert::result(&run.await.map_err(Error::internal)??);
        let had_ended = !matches!(result.outcome(), TaskOutcome::Interrupted | TaskOutcome::Error);
        Ok(if had_ended { result } else { convert::cut_short(result, outcome, why) })
    };
    log.end(ran.await.unwrap_or_else(|error: Error| TaskResult {
        outcome: TaskOutcome::Error.into(),
        answer: format!("{error} ({})", error.reason_name()),
        hint: error.hint,
        ..TaskResult::default()
    }));
}

/// Each task has a name of its own, so that the owner can tell two of one caller apart, and Talk reaches the right one.
fn lease_name(TaskLogHeader { id, caller, agent, .. }: &TaskLogHeader) -> String {
    let name = if agent.is_empty() { caller } else { agent };
    format!("{} task {}", clipped(name, 40), id.split_once('-').map_or(id.as_str(), |(_, time)| time))
}

/// A task that waits for its model or for a reply makes no calls, and would not notice that its token is gone. The
/// daemon ends this stream when that happens, and when it stops.
pub async fn until_cut_off(client: &Client) -> Result<()> {
    let watch = async || {
        let mut updates = client.lease().watch_lease(WatchLeaseRequest::default()).await?.into_inner();
        while updates.message().await?.is_some() {}
        Ok(())
    };
    loop {
        match watch().await {
            // The run itself finds out whether that ends it.
            Err(error) if client.may_be_stall(&error) => tokio::time::sleep(Duration::from_secs(1)).await,
            ended => return ended,
        }
    }
}

impl Operator for TaskLog {
    fn show(&self, event: &Event) {
        let (state, detail) = match event {
            Event::Seen { .. } if self.task().state() == TaskState::Queued => (Some(TaskState::Running), None),
            Event::Intent { step, choice } => {
                (Some(TaskState::Running), Some(Detail::StepBegun(convert::begun(*step, choice))))
            }
            Event::Step(step) => (None, Some(Detail::StepEnded(convert::ended(step)))),
            Event::Words { from: Speaker::Owner, text } => (None, Some(Detail::OwnerSaid(text.clone()))),
            Event::Words { from: Speaker::Operator, text } => (None, Some(Detail::CallerSaid(text.clone()))),
            Event::Notice { text } => (None, Some(Detail::Notice(text.clone()))),
            _ => return,
        };
        self.push(state, event.to_text().unwrap_or_default(), detail);
    }

    fn ask<'a>(&'a self, question: &'a OperatorQuestion) -> BoxFuture<'a, Option<String>> {
        Box::pin(match question {
            OperatorQuestion::Open(text) => self.put_question(text, false),
            OperatorQuestion::Confirm(action) => self.put_question(action, true),
        })
    }
}
