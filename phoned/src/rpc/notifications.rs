use std::time::Duration;

use phoned_proto::v1::notification_service_server::NotificationService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason};
use tonic::Request;

use super::reply::channel;
use super::request::{check_words, number, rules};
use super::{Answer, Api, Messages};
use crate::gate;
use crate::ops::notification_deeds::{UseNotification, Wish};
use crate::ops::notification_reads::{Listen, WaitForNotification};
use crate::ops::private_read::Private;
use crate::privacy::Matcher;
use crate::store::secret_names;

/// The owner is shown this much of a text when they are asked, less its caption.
const MAX_REPLY_CHARS: usize = 1990;

#[tonic::async_trait]
impl NotificationService for Api {
    type WatchNotificationsStream = Messages<WatchNotificationsResponse>;

    async fn watch_notifications(
        &self,
        request: Request<WatchNotificationsRequest>,
    ) -> Answer<Self::WatchNotificationsStream> {
        let gated = self.request_without_lease(&request)?;
        let (view, WatchNotificationsRequest { filter, after_sequence }) = (gated.view.clone(), request.into_inner());
        let matcher = Matcher::new(filter.unwrap_or_default())?;
        // It connects again and again, and would ask each time.
        if view.token.schedule.is_some() && !view.may_listen() {
            let message = "listening needs the private rule, which is no longer granted";
            return Err(Error::new(Reason::PolicyDenied, message, "remove the schedule, and add it again").into());
        }
        let terms = vec!["For: as long as it stays connected. Stop ends it".to_owned()];
        // Made first, so that a grant which ends meanwhile is not taken for the owner's approval.
        let mut listening = view.listen(matcher.clone(), after_sequence)?;
        let allowed = self.gate.perform(gated, Listen { matcher, terms, is_for_later: false }).await;
        allowed.map_err(|error| self.control.with_messages(&view.standing.agent, error))?;
        let (sender, receiver) = channel();
        let events = sender.clone();
        let withdrawal = listening.withdrawal();
        let telling = async move {
            while events.send(Ok(listening.next().await?)).await.is_ok() {}
            Ok(None)
        };
        let work = async move {
            tokio::select! {
                biased;
                why = withdrawal => Err(why),
                told = telling => told,
            }
        };
        Ok(self.produce(&view.token, (sender, receiver), work).into())
    }

    async fn wait_for_notification(
        &self,
        request: Request<WaitForNotificationRequest>,
    ) -> Answer<WaitForNotificationResponse> {
        let (gated, WaitForNotificationRequest { filter, timeout_seconds, after_sequence, .. }) =
            self.gate_request(request)?;
        let seconds = number("timeout_seconds", timeout_seconds, 60, 3600)?;
        let terms = vec![format!("For: until the first comes, or {seconds} s")];
        let listen = Listen { matcher: Matcher::new(filter.unwrap_or_default())?, terms, is_for_later: false };
        let wait = WaitForNotification { listen, after: after_sequence, patience: Duration::from_secs(seconds.into()) };
        self.perform(gated, wait, |Private((notification, sequence))| WaitForNotificationResponse {
            notification: Some(notification),
            sequence,
            ..Default::default()
        })
        .await
    }

    async fn reply_to_notification(
        &self,
        request: Request<ReplyToNotificationRequest>,
    ) -> Answer<ReplyToNotificationResponse> {
        let (gated, ReplyToNotificationRequest { key, text, action, allow, .. }) = self.gate_request(request)?;
        check_words(&text, MAX_REPLY_CHARS)?;
        if !secret_names(&text).is_empty() {
            return Err(Error::invalid("a secret cannot go into a reply", "leave its placeholder out").into());
        }
        let (gated, wish) = (gate::Request { allow: rules(&allow)?, ..gated }, Wish::Reply { action, text });
        self.perform(gated, UseNotification::new(key, wish), |it| ReplyToNotificationResponse {
            result: Some(it.result),
        })
        .await
    }

    async fn press_notification_action(
        &self,
        request: Request<PressNotificationActionRequest>,
    ) -> Answer<PressNotificationActionResponse> {
        let (gated, PressNotificationActionRequest { key, action, allow, .. }) = self.gate_request(request)?;
        // Its plan has the effect, and no input of its own has to meet it.
        let wish = Wish::Press { action, effect: gated.effect };
        let gated = gate::Request { allow: rules(&allow)?, effect: None, ..gated };
        self.perform(gated, UseNotification::new(key, wish), |it| PressNotificationActionResponse {
            result: Some(it.result),
        })
        .await
    }

    async fn open_notification(&self, request: Request<OpenNotificationRequest>) -> Answer<OpenNotificationResponse> {
        let (gated, OpenNotificationRequest { key, .. }) = self.gate_request(request)?;
        self.perform(gated, UseNotification::new(key, Wish::Open), |it| OpenNotificationResponse {
            result: Some(it.result),
        })
        .await
    }

    async fn dismiss_notification(
        &self,
        request: Request<DismissNotificationRequest>,
    ) -> Answer<DismissNotificationResponse> {
        let (gated, DismissNotificationRequest { key, .. }) = self.gate_request(request)?;
        self.perform(gated, UseNotification::new(key, Wish::Dismiss), |it| DismissNotificationResponse {
            result: Some(it.result),
        })
        .await
    }
}
