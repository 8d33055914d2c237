use phoned_policy::Rule;
use phoned_proto::Error;
use phoned_proto::v1::system_service_server::SystemService;
use phoned_proto::v1::*;
use tonic::Request;

use super::errands::{answer, page};
use super::request::{check_length, principal};
use super::{Answer, Api};
use crate::gate::Order;
use crate::store::Access;

const MAX_CLIPBOARD_CHARS: usize = 20_000;

#[tonic::async_trait]
impl SystemService for Api {
    async fn get_battery(&self, request: Request<GetBatteryRequest>) -> Answer<GetBatteryResponse> {
        let order = self.reader(&request)?;
        answer!(self, &order, self.hardware.battery().await)
    }

    async fn get_network(&self, request: Request<GetNetworkRequest>) -> Answer<GetNetworkResponse> {
        let order = self.reader(&request)?;
        answer!(self, &order, self.hardware.network().await)
    }

    async fn get_storage(&self, request: Request<GetStorageRequest>) -> Answer<GetStorageResponse> {
        let order = self.reader(&request)?;
        answer!(self, &order, self.hardware.storage().await)
    }

    async fn get_clipboard(&self, request: Request<GetClipboardRequest>) -> Answer<GetClipboardResponse> {
        let caller = self.caller(&request, &request.get_ref().lease)?;
        let read = self.privately(&caller, "read the clipboard", self.hardware.clipboard()).await.map(|whole| {
            let text: String = whole.chars().take(MAX_CLIPBOARD_CHARS).collect();
            GetClipboardResponse { truncated: text.len() < whole.len(), text, ..Default::default() }
        });
        answer!(self, &caller.order, read)
    }

    async fn set_clipboard(&self, request: Request<SetClipboardRequest>) -> Answer<SetClipboardResponse> {
        let SetClipboardRequest { lease, text } = request.get_ref();
        let order = self.driver(&request, lease)?;
        check_length("text", text, MAX_CLIPBOARD_CHARS)?;
        let set = self.adjust(&order, "set the clipboard", self.hardware.set_clipboard(text)).await;
        answer!(self, &order, set.map(|()| SetClipboardResponse::default()))
    }

    async fn list_notifications(
        &self,
        request: Request<ListNotificationsRequest>,
    ) -> Answer<ListNotificationsResponse> {
        let ListNotificationsRequest { lease, query, limit } = request.get_ref();
        let (caller, page) = (self.caller(&request, lease)?, page(query, *limit, 0)?);
        let all = self.privately(&caller, "read the notifications", self.hardware.notifications(&caller.order.caller));
        let found = all.await.map(|all| {
            let (notifications, omitted) = page.of(all, |shown| [&shown.package, &shown.title, &shown.text]);
            ListNotificationsResponse { notifications, omitted, ..Default::default() }
        });
        answer!(self, &caller.order, found)
    }

    async fn get_foreground(&self, request: Request<GetForegroundRequest>) -> Answer<GetForegroundResponse> {
        let order = self.reader(&request)?;
        answer!(self, &order, self.hardware.foreground(&order.caller).await)
    }

    async fn get_capabilities(&self, request: Request<GetCapabilitiesRequest>) -> Answer<GetCapabilitiesResponse> {
        let (token, order) = (principal(&request, Access::Read)?, self.reader(&request)?);
        let lease = self.control.held_by(&order.caller.agent).map(|(id, _)| id);
        let order = Order { lease: lease.unwrap_or_default(), ..order };
        let is_granted = |rule: &Rule| {
            self.allow.contains(rule) || token.allow.contains(rule) || self.gate.lease_allows(&order, *rule)
        };
        let capabilities = GetCapabilitiesResponse {
            rules: Rule::ALL.into_iter().filter(is_granted).map(|rule| rule.name().to_owned()).collect(),
            channels: self.hardware.channels().await,
            may_drive: Some(token.access >= Access::Drive),
            owner_is_asked: Some(self.control.is_attended),
            owner_messages: Vec::new(),
        };
        answer!(self, &order, Ok::<_, Error>(capabilities))
    }

    async fn get_read_stats(&self, request: Request<GetReadStatsRequest>) -> Answer<GetReadStatsResponse> {
        let order = self.reader(&request)?;
        answer!(self, &order, Ok::<_, Error>(self.observer.stats.report()))
    }
}
