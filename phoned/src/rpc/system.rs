use phoned_policy::Rule;
use phoned_proto::v1::system_service_server::SystemService;
use phoned_proto::v1::*;
use tonic::Request;

use super::paging::Paging;
use super::request::check_length;
use super::{Answer, Api};
use crate::device::HardwareChange;
use crate::ops::hardware::ChangeHardware;
use crate::ops::notification_reads::ListNotifications;
use crate::ops::private_read::{Private, PrivateRead};
use crate::privacy::Matcher;
use crate::store::Access;

const MAX_CLIPBOARD_CHARS: usize = 20_000;

#[tonic::async_trait]
impl SystemService for Api {
    async fn get_battery(&self, request: Request<GetBatteryRequest>) -> Answer<GetBatteryResponse> {
        let view = self.view(&request)?;
        self.reply(&view, self.device.battery().await.and_then(|battery| view.open(battery)))
    }

    async fn get_network(&self, request: Request<GetNetworkRequest>) -> Answer<GetNetworkResponse> {
        let view = self.view(&request)?;
        self.reply(&view, self.device.network().await.and_then(|network| view.open(network)))
    }

    async fn get_storage(&self, request: Request<GetStorageRequest>) -> Answer<GetStorageResponse> {
        let view = self.view(&request)?;
        self.reply(&view, self.device.storage().await.and_then(|storage| view.open(storage)))
    }

    async fn get_clipboard(&self, request: Request<GetClipboardRequest>) -> Answer<GetClipboardResponse> {
        // Someone who pauses to sign in may paste their password.
        let read = PrivateRead::new("read the clipboard", |device| device.clipboard()).hidden_with_screen();
        self.perform(self.gate_request(request)?.0, read, |Private(whole)| {
            let text: String = whole.chars().take(MAX_CLIPBOARD_CHARS).collect();
            GetClipboardResponse { truncated: text.len() < whole.len(), text, ..Default::default() }
        })
        .await
    }

    async fn set_clipboard(&self, request: Request<SetClipboardRequest>) -> Answer<SetClipboardResponse> {
        let (gated, SetClipboardRequest { text, .. }) = self.gate_request(request)?;
        check_length("text", &text, MAX_CLIPBOARD_CHARS)?;
        self.perform(gated, ChangeHardware(HardwareChange::Clipboard(text)), |_| SetClipboardResponse::default()).await
    }

    async fn list_notifications(
        &self,
        request: Request<ListNotificationsRequest>,
    ) -> Answer<ListNotificationsResponse> {
        let (gated, ListNotificationsRequest { query, limit, filter, .. }) = self.gate_request(request)?;
        let paging = Paging::new(&query, limit, 0)?;
        let list = ListNotifications(Matcher::new(filter.unwrap_or_default())?);
        self.perform(gated, list, |Private((all, sequence))| {
            let (notifications, omitted) = paging.of(all, |it| [&it.package, &it.app_label, &it.title, &it.text]);
            ListNotificationsResponse { notifications, omitted, sequence, ..Default::default() }
        })
        .await
    }

    async fn get_foreground(&self, request: Request<GetForegroundRequest>) -> Answer<GetForegroundResponse> {
        let view = self.view(&request)?;
        self.reply(&view, view.foreground().await)
    }

    async fn get_capabilities(&self, request: Request<GetCapabilitiesRequest>) -> Answer<GetCapabilitiesResponse> {
        let view = self.view(&request)?;
        let call = view.standing.lease.as_ref().and_then(|id| self.control.enter(&view.standing, id).ok());
        let is_granted =
            |rule: &Rule| view.is_granted(*rule) || call.as_ref().is_some_and(|call| call.is_allowed(*rule));
        let capabilities = view.open(self.device.channels().await).map(|channels| GetCapabilitiesResponse {
            rules: Rule::ALL.into_iter().filter(is_granted).map(|rule| rule.name().to_owned()).collect(),
            channels,
            may_drive: Some(view.token.access >= Access::Drive),
            owner_is_asked: Some(self.control.can_ask()),
            ..Default::default()
        });
        self.reply(&view, capabilities)
    }

    async fn get_read_stats(&self, request: Request<GetReadStatsRequest>) -> Answer<GetReadStatsResponse> {
        let view = self.view(&request)?;
        self.reply(&view, Ok(view.read_stats()))
    }
}
