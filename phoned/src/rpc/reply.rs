//! The one way out of a handler. It attaches what the owner has said, to a response or to an error.

use std::sync::Arc;

use futures_util::{Stream, StreamExt};
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::{ReceiverStream, WatchStream};

use super::{Answer, Api, Messages};
use crate::gate::{self, Operation};
use crate::privacy::View;
use crate::store::{Agent, Principal};

pub trait Response {
    fn owner_messages(&mut self) -> &mut Vec<OwnerMessage>;
}

macro_rules! responses {
    (actions: $($action:ident)*; others: $($other:ident)*) => {
        $(impl Response for $action {
            fn owner_messages(&mut self) -> &mut Vec<OwnerMessage> {
                &mut self.result.get_or_insert_default().owner_messages
            }
        })*
        $(impl Response for $other {
            fn owner_messages(&mut self) -> &mut Vec<OwnerMessage> {
                &mut self.owner_messages
            }
        })*
    };
}

responses! {
    actions: TapResponse LongPressResponse SwipeResponse DragResponse ScrollResponse TypeTextResponse PressKeyResponse
        LaunchAppResponse StopAppResponse OpenLinkResponse DoubleTapResponse PinchResponse TracePathResponse
        SetValueResponse PerformActionResponse RunStepsResponse ReplyToNotificationResponse
        PressNotificationActionResponse OpenNotificationResponse DismissNotificationResponse;
    others: ReadScreenResponse FindElementsResponse WaitForResponse TakeScreenshotResponse ReadViewsResponse
        ListAppsResponse GetStatusResponse GetDeviceResponse AcquireLeaseResponse RenewLeaseResponse ReleaseLeaseResponse
        RunShellResponse StatFileResponse ListFilesResponse FindFilesResponse GrepFilesResponse ReadFileResponse
        WriteFileResponse InstallAppResponse EditFileResponse MakeFolderResponse MoveFileResponse DeleteFileResponse
        ClearAppResponse ListSmsResponse ListCallsResponse ListContactsResponse SendSmsResponse PlaceCallResponse
        ListCamerasResponse TakePhotoResponse RecordAudioResponse ListenResponse SpeakResponse GetLocationResponse
        ReadSensorsResponse SetTorchResponse VibrateResponse GetVolumeResponse SetVolumeResponse SetBrightnessResponse
        NotifyResponse GetWifiResponse GetCellularResponse DownloadResponse GrantTermuxApiResponse GetBatteryResponse
        GetNetworkResponse GetStorageResponse GetClipboardResponse SetClipboardResponse ListNotificationsResponse
        GetForegroundResponse GetCapabilitiesResponse GetReadStatsResponse WaitForNotificationResponse
}

impl Api {
    pub(super) fn with_messages<T: Response>(&self, agent: &Agent, outcome: Result<T>) -> Result<T> {
        let mut response = outcome.map_err(|error| self.control.with_messages(agent, error))?;
        *response.owner_messages() = self.control.messages_for_reply(agent);
        Ok(response)
    }

    pub(super) fn reply<T: Response>(&self, view: &View, outcome: Result<T>) -> Answer<T> {
        Ok(self.with_messages(&view.standing.agent, outcome)?.into())
    }

    /// Has the gate run `operation`, and answers with what `respond` makes of its output.
    pub(super) async fn perform<O: Operation, T: Response>(
        &self,
        request: gate::Request,
        operation: O,
        respond: impl FnOnce(O::Output) -> T,
    ) -> Answer<T> {
        let agent = request.view.standing.agent.clone();
        Ok(self.with_messages(&agent, self.gate.perform(request, operation).await.map(respond))?.into())
    }

    /// As [`Self::perform`], for a call that streams. It answers once the operation has been allowed, so a client that
    /// waits for that uploads nothing in vain. What the operation sends comes first, and `finish` makes the last message.
    pub(super) async fn perform_streaming<O: Operation, T: Send + 'static>(
        &self,
        request: gate::Request,
        operation: O,
        channel: Channel<T>,
        finish: impl FnOnce(&Self, &Agent, O::Output) -> Result<Option<T>> + Send + 'static,
    ) -> Answer<Messages<T>> {
        let (api, token, agent) = (self.clone(), request.view.token.clone(), request.view.standing.agent.clone());
        let running =
            self.gate.start(request, operation).await.map_err(|error| self.control.with_messages(&agent, error))?;
        let last = async move {
            finish(&api, &agent, running.await.map_err(|error| api.control.with_messages(&agent, error))?)
        };
        Ok(self.produce(&token, channel, last).into())
    }

    /// Streams what is sent into `channel` while `work` runs, and then what `work` ends with. `work` is dropped when the
    /// caller goes away, the token is revoked or the daemon stops, even if the caller has stopped reading.
    pub(super) fn produce<T: Send + 'static>(
        &self,
        token: &Arc<Principal>,
        (sender, receiver): Channel<T>,
        work: impl Future<Output = Result<Option<T>>> + Send + 'static,
    ) -> Messages<T> {
        let (token, stopping) = (token.clone(), self.stopping.clone());
        tokio::spawn(async move {
            let last = tokio::select! {
                biased;
                () = sender.closed() => return,
                () = token.revoked.cancelled() => Err(token.ended()),
                () = stopping.cancelled() => Err(Error::new(Reason::DaemonUnreachable, "the daemon is stopping", "start it again")),
                last = work => last,
            };
            if let Some(last) = last.transpose() {
                let _ = sender.send(last).await;
            }
        });
        ReceiverStream::new(receiver).map(|message| Ok(message?)).boxed()
    }

    /// Ends a stream when the daemon stops and, with an error, when its token is revoked.
    pub(super) fn stream<T: Send + 'static>(
        &self,
        token: &Arc<Principal>,
        messages: impl Stream<Item = T> + Send + 'static,
    ) -> Messages<T> {
        let (until_revoked, token) =
            (messages.map(Ok).take_until(token.revoked.clone().cancelled_owned()), token.clone());
        let last =
            futures_util::stream::once(async move { token.revoked.is_cancelled().then(|| Err(token.ended().into())) });
        until_revoked
            .chain(last.filter_map(std::future::ready))
            .take_until(self.stopping.clone().cancelled_owned())
            .boxed()
    }
}

/// What `look` gives, at once and after each of `changes` that makes it another thing. `essence` leaves out what is no
/// news, such as the time that has passed.
pub fn on_change<T: Clone, E: PartialEq>(
    changes: watch::Receiver<()>,
    look: impl Fn() -> T,
    essence: impl Fn(T) -> E,
) -> impl Stream<Item = T> {
    let mut last = None;
    WatchStream::new(changes).filter_map(move |()| {
        let now = look();
        let news = Some(essence(now.clone()));
        std::future::ready((news != last).then(|| {
            last = news;
            now
        }))
    })
}

pub type Channel<T> = (mpsc::Sender<Result<T>>, mpsc::Receiver<Result<T>>);

/// Short, so that a caller who reads slowly slows its own command and fills no memory.
pub fn channel<T>() -> Channel<T> {
    mpsc::channel(2)
}
