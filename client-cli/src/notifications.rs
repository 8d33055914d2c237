//! `phonectl notifications`: list, watch, wait, and answer without taking the screen.

use clap::{Args, Subcommand};
use phoned_proto::text::{not_blank, one_line};
use phoned_proto::v1::watch_notifications_response::Event;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};
use serde::Serialize;

use crate::cli::Driving;
use crate::driver::Driver;
use crate::output::stream_ended;

/// As many as the daemon gives.
const LIST_LIMIT: u32 = 500;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct NotificationsArgs {
    #[command(subcommand)]
    pub verb: Option<Verb>,
    /// Print those that show, then each one that is posted, changed or removed
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    which: Which,
}

#[derive(Args)]
pub struct Which {
    /// Only from the sender of this whole name. --app keeps to an app
    #[arg(long, value_name = "NAME", value_parser = not_blank)]
    sender: Option<String>,
    /// Only where this regular expression is found, in any case
    #[arg(long, value_name = "REGEX", value_parser = not_blank)]
    pattern: Option<String>,
    /// Go on from the event with this number
    #[arg(long, value_name = "NUMBER")]
    after: Option<u64>,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Wait for one that brings news, and print it
    Wait {
        #[command(flatten)]
        which: Which,
        #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
        timeout: u32,
    },
    /// Send a reply through one. It needs the send rule
    Reply {
        key: String,
        text: String,
        /// The action's title, where several take text
        #[arg(long, value_name = "TITLE")]
        action: Option<String>,
    },
    /// Press one of its other actions, such as "Mark as read"
    Press { key: String, action: String },
    /// Open one as a tap would. This takes the screen, and so the lease
    Open { key: String },
    /// Take one away
    Dismiss { key: String },
}

impl Which {
    fn filter(&self, driving: &Driving) -> Result<NotificationFilter> {
        if !driving.deny_apps.is_empty() {
            let hint = "name the apps that you want with --app, or give it to `phonectl lock` first";
            return Err(Error::invalid("--deny-app applies to a lease, and listening takes none", hint));
        }
        let [sender, pattern] = [&self.sender, &self.pattern].map(|given| given.clone().unwrap_or_default());
        Ok(NotificationFilter { apps: driving.apps.clone(), sender, pattern })
    }
}

pub async fn run(driver: &Driver, arguments: NotificationsArgs, driving: &Driving) -> Result<()> {
    match arguments.watch {
        true => watch(driver, arguments.which.filter(driving)?, arguments.which.after).await,
        false => driver.run(once(driver, arguments, driving)).await,
    }
}

async fn once(driver: &Driver, arguments: NotificationsArgs, driving: &Driving) -> Result<()> {
    let (service, request_id, allow) = (|| driver.client.notifications(), driver.request_id(), driving.rules());
    let acts = arguments.verb.as_ref().is_some_and(|verb| !matches!(verb, Verb::Wait { .. }));
    // Only a lease holds an action to these, so the caller who gives them gets one.
    if acts && driving.app_filter() != AppFilter::default() {
        driver.acquire().await?;
    }
    match arguments.verb {
        None => list(driver, &arguments.which, driving).await?,
        Some(Verb::Wait { which, timeout }) => {
            let (filter, after_sequence) = (Some(which.filter(driving)?), which.after.unwrap_or_default());
            let asked =
                WaitForNotificationRequest { lease: String::new(), filter, timeout_seconds: timeout, after_sequence };
            let call = async |lease| {
                service().wait_for_notification(WaitForNotificationRequest { lease, ..asked.clone() }).await
            };
            let came = driver.call(call).await?;
            driver.hear(&came.owner_messages);
            driver.out.show_with(&driver.take_messages(), &came, || {
                came.notification.iter().map(Notification::to_text).collect()
            });
        }
        Some(Verb::Reply { key, text, action }) => {
            let asked = ReplyToNotificationRequest {
                lease: String::new(),
                request_id,
                key,
                text,
                action: action.unwrap_or_default(),
                allow,
            };
            let done = driver
                .call(async |lease| {
                    service().reply_to_notification(ReplyToNotificationRequest { lease, ..asked.clone() }).await
                })
                .await?;
            show(driver, &done, &done.result);
        }
        Some(Verb::Press { key, action }) => {
            let effect = driving.effect.unwrap_or_default().into();
            let asked = PressNotificationActionRequest { lease: String::new(), request_id, key, action, allow, effect };
            let done = driver
                .call(async |lease| {
                    service().press_notification_action(PressNotificationActionRequest { lease, ..asked.clone() }).await
                })
                .await?;
            show(driver, &done, &done.result);
        }
        Some(Verb::Open { key }) => {
            let asked = OpenNotificationRequest { lease: String::new(), request_id, key };
            let done = driver
                .call(async |lease| {
                    service().open_notification(OpenNotificationRequest { lease, ..asked.clone() }).await
                })
                .await?;
            show(driver, &done, &done.result);
        }
        Some(Verb::Dismiss { key }) => {
            let asked = DismissNotificationRequest { lease: String::new(), request_id, key };
            let done = driver
                .call(async |lease| {
                    service().dismiss_notification(DismissNotificationRequest { lease, ..asked.clone() }).await
                })
                .await?;
            show(driver, &done, &done.result);
        }
    }
    Ok(())
}

fn show(driver: &Driver, response: &impl Serialize, result: &Option<ActionResult>) {
    result.iter().for_each(|result| driver.hear(&result.owner_messages));
    driver.out.show_with(&driver.take_messages(), response, || result.iter().map(ActionResult::to_text).collect());
}

async fn list(driver: &Driver, which: &Which, driving: &Driving) -> Result<()> {
    if which.after.is_some() {
        return Err(Error::invalid("--after is for a watch or a wait", "add --watch"));
    }
    let asked =
        ListNotificationsRequest { limit: LIST_LIMIT, filter: Some(which.filter(driving)?), ..Default::default() };
    let call = async |lease| {
        driver.client.system().list_notifications(ListNotificationsRequest { lease, ..asked.clone() }).await
    };
    let listed = driver.call(call).await?;
    if listed.sequence == 0 {
        driver.out.progress("the listener is off, so these have no keys; `phonectl setup --notifications` turns it on");
    }
    driver.hear(&listed.owner_messages);
    driver.out.show_with(&driver.take_messages(), &listed, || all(&listed.notifications));
    Ok(())
}

fn all(notifications: &[Notification]) -> String {
    let blocks = Vec::from_iter(notifications.iter().map(Notification::to_text));
    if blocks.is_empty() { "no notifications".to_owned() } else { blocks.join("\n") }
}

async fn watch(driver: &Driver, filter: NotificationFilter, after: Option<u64>) -> Result<()> {
    let request = WatchNotificationsRequest { filter: Some(filter), after_sequence: after.unwrap_or_default() };
    // Only at its start is an approval its own.
    let mut events =
        driver.noting_approvals(driver.client.notifications().watch_notifications(request)).await?.into_inner();
    while let Some(told) = events.message().await? {
        let number = told.sequence;
        driver.out.show(&told, || match &told.event {
            Some(Event::Showing(showing)) => {
                let gap = if told.gap { ", after a gap" } else { "" };
                format!("[{number}: showing{gap}]\n{}", all(&showing.notifications))
            }
            Some(Event::Posted(shown)) => format!("[{number}: posted]\n{}", shown.to_text()),
            Some(Event::Changed(shown)) => format!("[{number}: changed]\n{}", shown.to_text()),
            Some(Event::Removed(key)) => format!("[{number}: removed {}]", one_line(key)),
            Some(Event::Interruption(why)) => one_line(&format!("[{}: {}]", why.reason, why.message)),
            None => String::new(),
        });
    }
    Err(stream_ended())
}
