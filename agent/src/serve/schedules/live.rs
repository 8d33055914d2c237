//! A keeper's world as it really is: the wall clock, the daemon and the task service.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use phoned_proto::client::Client;
use phoned_proto::v1::watch_notifications_response::Event;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use tokio::time::sleep;

use super::keeper::World;
use super::ledger::Left;
use super::timing;
use crate::config::{DEFAULT_MAX_COST, DEFAULT_MAX_TOKENS};
use crate::serve::{TaskCaller, TaskManager, convert};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(60);
/// The pack with the tools for notifications.
const PACK: &str = "system";

pub struct Live {
    pub id: String,
    pub tasks: Arc<TaskManager>,
    /// With the schedule's own token.
    pub caller: TaskCaller,
    pub client: Client,
}

/// Its name or, where it has none that is known here, its offset.
pub async fn phones_zone(client: &Client) -> Option<String> {
    let device = client.device().get_device(GetDeviceRequest {}).await.ok()?.into_inner();
    let offset = || Some(Pieces::parse(&device.local_time).ok()?.to_numeric_offset()?.to_string());
    [Some(device.time_zone.clone()), offset()].into_iter().flatten().find(|zone| timing::zone(zone).is_ok())
}

impl World for Live {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn phones_zone(&self) -> Option<String> {
        phones_zone(&self.client).await
    }

    fn listen(&self, filter: NotificationFilter) -> BoxStream<'static, WatchNotificationsResponse> {
        let (client, request) =
            (self.client.clone(), WatchNotificationsRequest { filter: Some(filter), after_sequence: 0 });
        let pauses =
            std::iter::successors(Some(Duration::ZERO), |last| Some((*last * 2).clamp(FIRST_RETRY, LAST_RETRY)));
        let attempts = futures_util::stream::iter(pauses).then(move |pause| {
            let (client, request) = (client.clone(), request.clone());
            async move {
                sleep(pause).await;
                match client.notifications().watch_notifications(request).await {
                    Ok(events) => events.into_inner().boxed(),
                    Err(status) => futures_util::stream::iter([Err(status)]).boxed(),
                }
            }
        });
        let interruption = |error: Error| {
            let why = NotificationInterruption { reason: error.reason_name().to_owned(), message: error.message };
            WatchNotificationsResponse { event: Some(Event::Interruption(why)), ..Default::default() }
        };
        attempts.flatten().map(move |told| told.unwrap_or_else(|status| interruption(status.into()))).boxed()
    }

    fn start(&self, mut task: StartTaskRequest, left: Left, causes: Vec<Notification>) -> Result<String> {
        let (budgets, service) = (task.budgets.get_or_insert_default(), &self.tasks.settings);
        budgets.max_tokens =
            Some(budgets.max_tokens.or(service.max_tokens).unwrap_or(DEFAULT_MAX_TOKENS).min(left.tokens));
        budgets.max_cost = Some(budgets.max_cost.or(service.max_cost).unwrap_or(DEFAULT_MAX_COST).min(left.cost));
        task.packs.extend((!causes.is_empty()).then(|| PACK.to_owned()));
        let started = self.tasks.start_for(&self.caller, task, Some((self.id.clone(), causes)))?;
        Ok(started.task.unwrap_or_default().id)
    }

    async fn result_of(&self, task_id: &str) -> TaskResult {
        match self.tasks.find(&self.caller, task_id) {
            Ok(log) => log.until_over().await,
            Err(_) => convert::after_crash(None),
        }
    }

    async fn report(&self, report: ReportRunRequest) {
        let mut pause = FIRST_RETRY;
        // The phone may be away for hours. One that refuses will go on refusing, and the list has the result.
        while let Err(error) = self.client.schedules().report_run(report.clone()).await.map_err(Error::from)
            && !matches!(error.reason, Reason::CompanionRequired | Reason::PhoneFailed | Reason::InvalidArgument)
        {
            sleep(pause).await;
            pause = (pause * 2).min(LAST_RETRY);
        }
    }
}
