//! Tools that read and answer notifications. All but `open_notification` leave the screen to its owner.

use std::sync::atomic::Ordering;

use phoned_proto::v1::*;
use phoned_proto::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Effect::{Act, Read};
use super::{Context, Tool, ToolOutput, table};

const WAIT_SECONDS: u32 = 60;
const MAX_WAIT_SECONDS: u32 = 600;

pub fn tools() -> [Tool; 6] {
    [
        Tool::new("notifications", Read, "Current notifications, each with its key.", list).off_screen(),
        Tool::new("wait_notification", Read, "Wait for a new notification or message.", wait).off_screen(),
        Tool::new("reply_notification", Act, "Send a real reply through one.", reply).off_screen().with_request_id(),
        Tool::new("press_notification", Act, "Press another of its actions.", press).off_screen().with_request_id(),
        Tool::new("open_notification", Act, "Open one in its app.", open).with_request_id(),
        Tool::new("dismiss_notification", Act, "Take one away.", dismiss).off_screen().with_request_id(),
    ]
}

/// Without the numbers and times that only a program has use for.
fn shown(mut listed: ListNotificationsResponse) -> Result<ToolOutput> {
    listed.sequence = 0;
    for notification in &mut listed.notifications {
        (notification.news_time, notification.news_sequence) = Default::default();
        notification.messages.iter_mut().for_each(|message| message.time.clear());
    }
    table::output(&listed)
}

/// As a model reads them.
pub fn described(notifications: Vec<Notification>) -> Result<String> {
    shown(ListNotificationsResponse { notifications, ..Default::default() }).map(|output| output.text)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct ListArgs {
    /// Part of the app, title or text
    query: String,
    /// Default 20, most 500
    limit: u32,
}

async fn list(context: Context, ListArgs { query, limit }: ListArgs) -> Result<ToolOutput> {
    let (context, query) = (&context, &query);
    let call = |lease| async move {
        let request = ListNotificationsRequest { lease, query: query.clone(), limit, filter: None };
        let listed = context.client.system().list_notifications(request).await?.into_inner();
        context.last_event.store(listed.sequence, Ordering::Relaxed);
        let remark = if listed.sequence == 0 { "\n[no keys: the owner has not turned the listener on]" } else { "" };
        let output = shown(listed)?;
        Ok(ToolOutput { text: output.text + remark, ..output })
    };
    context.with_lease(call).await
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct WaitArgs {
    /// A package
    app: String,
    /// A whole name
    sender: String,
    /// A regex
    pattern: String,
    /// At most; default 60
    seconds: u32,
}

async fn wait(context: Context, WaitArgs { app, sender, pattern, seconds }: WaitArgs) -> Result<ToolOutput> {
    let timeout_seconds =
        context.seconds_within(if seconds == 0 { WAIT_SECONDS } else { seconds.min(MAX_WAIT_SECONDS) });
    let filter =
        Some(NotificationFilter { apps: Vec::from_iter(Some(app).filter(|app| !app.is_empty())), sender, pattern });
    let (context, filter, after_sequence) = (&context, &filter, context.last_event.load(Ordering::Relaxed));
    let call = |lease| async move {
        let request = WaitForNotificationRequest { lease, filter: filter.clone(), timeout_seconds, after_sequence };
        let came = context.client.notifications().wait_for_notification(request).await.map_err(Error::from);
        let passed = came.as_ref().err().and_then(|error| error.facts.get("sequence")?.parse().ok());
        passed.into_iter().for_each(|sequence| context.last_event.store(sequence, Ordering::Relaxed));
        let came = came?.into_inner();
        context.last_event.store(came.sequence, Ordering::Relaxed);
        Ok(ToolOutput::text(described(Vec::from_iter(came.notification))?).with_messages(came.owner_messages))
    };
    context.with_lease(call).await
}

fn output(result: Option<ActionResult>) -> ToolOutput {
    let fell_short = result.as_ref().is_none_or(|result| !result.screen_error.is_empty());
    ToolOutput { fell_short, ..ToolOutput::of_action(result) }
}

#[derive(Deserialize, JsonSchema)]
struct ReplyArgs {
    key: String,
    text: String,
    /// Only where several take text
    #[serde(default)]
    action: String,
}

async fn reply(context: Context, ReplyArgs { key, text, action }: ReplyArgs) -> Result<ToolOutput> {
    let (request_id, allow) = (context.request_id.clone(), context.allow.clone());
    let context = &context;
    let asked = &ReplyToNotificationRequest { lease: String::new(), request_id, key, text, action, allow };
    let call = |lease| async move {
        let request = ReplyToNotificationRequest { lease, ..asked.clone() };
        Ok(output(context.client.notifications().reply_to_notification(request).await?.into_inner().result))
    };
    context.with_lease(call).await
}

#[derive(Deserialize, JsonSchema)]
struct PressArgs {
    key: String,
    action: String,
}

async fn press(context: Context, PressArgs { key, action }: PressArgs) -> Result<ToolOutput> {
    let (request_id, allow) = (context.request_id.clone(), context.allow.clone());
    let context = &context;
    let asked = &PressNotificationActionRequest { request_id, key, action, allow, ..Default::default() };
    let call = |lease| async move {
        let request = PressNotificationActionRequest { lease, ..asked.clone() };
        Ok(output(context.client.notifications().press_notification_action(request).await?.into_inner().result))
    };
    context.with_lease(call).await
}

#[derive(Deserialize, JsonSchema)]
struct KeyArgs {
    key: String,
}

async fn open(context: Context, KeyArgs { key }: KeyArgs) -> Result<ToolOutput> {
    let request = OpenNotificationRequest { lease: context.lease, request_id: context.request_id, key };
    Ok(output(context.client.notifications().open_notification(request).await?.into_inner().result))
}

async fn dismiss(context: Context, KeyArgs { key }: KeyArgs) -> Result<ToolOutput> {
    let (context, key) = (&context, &key);
    let call = |lease| async move {
        let request = DismissNotificationRequest { lease, request_id: context.request_id.clone(), key: key.clone() };
        Ok(output(context.client.notifications().dismiss_notification(request).await?.into_inner().result))
    };
    context.with_lease(call).await
}
