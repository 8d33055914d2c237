use phoned_proto::Error;
use phoned_proto::v1::telephony_service_server::TelephonyService;
use phoned_proto::v1::*;
use tonic::Request;

use super::paging::Paging;
use super::request::check_words;
use super::{Answer, Api};
use crate::device::{HardwareChange, Provided, Records};
use crate::ops::hardware::ChangeHardware;
use crate::ops::private_read::{Private, PrivateRead};
use crate::ops::telephony::dialable;

/// Ten parts, beyond which carriers refuse or charge as for a picture.
const MAX_SMS_CHARS: usize = 1600;
const MAX_SIM_SLOT: u32 = 3;

#[tonic::async_trait]
impl TelephonyService for Api {
    async fn list_sms(&self, request: Request<ListSmsRequest>) -> Answer<ListSmsResponse> {
        let (gated, ListSmsRequest { query, limit, offset, .. }) = self.gate_request(request)?;
        let paging = Paging::new(&query, limit, offset)?;
        let read = PrivateRead::new("read the text messages", |device| device.messages()).of_provider(Sms::URI);
        self.perform(gated, read, |Private(Records { entries, only_newest })| {
            let (messages, omitted) = paging.of(entries, |sms| [&sms.number, &sms.text]);
            ListSmsResponse { messages, omitted, only_newest, ..Default::default() }
        })
        .await
    }

    async fn list_calls(&self, request: Request<ListCallsRequest>) -> Answer<ListCallsResponse> {
        let (gated, ListCallsRequest { query, limit, offset, .. }) = self.gate_request(request)?;
        let paging = Paging::new(&query, limit, offset)?;
        let read = PrivateRead::new("read the call log", |device| device.calls()).of_provider(CallRecord::URI);
        self.perform(gated, read, |Private(Records { entries, only_newest })| {
            let (calls, omitted) = paging.of(entries, |call| [&call.number, &call.name]);
            ListCallsResponse { calls, omitted, only_newest, ..Default::default() }
        })
        .await
    }

    async fn list_contacts(&self, request: Request<ListContactsRequest>) -> Answer<ListContactsResponse> {
        let (gated, ListContactsRequest { query, limit, offset, .. }) = self.gate_request(request)?;
        let paging = Paging::new(&query, limit, offset)?;
        let read = PrivateRead::new("read the contacts", |device| device.contacts()).of_provider(Contact::URI);
        self.perform(gated, read, |Private(Records { entries, .. })| {
            let (contacts, omitted) = paging.of(entries, |contact| [&contact.name, &contact.number]);
            ListContactsResponse { contacts, omitted, ..Default::default() }
        })
        .await
    }

    async fn send_sms(&self, request: Request<SendSmsRequest>) -> Answer<SendSmsResponse> {
        let (gated, SendSmsRequest { number, text, sim, .. }) = self.gate_request(request)?;
        let number = dialable(&number)?;
        check_words(&text, MAX_SMS_CHARS)?;
        if sim.is_some_and(|slot| slot > MAX_SIM_SLOT) {
            return Err(
                Error::invalid("there is no such SIM slot", "the first is 0; leave it out for the default").into()
            );
        }
        self.perform(gated, ChangeHardware(HardwareChange::SendSms { number, text, sim }), |_| {
            SendSmsResponse::default()
        })
        .await
    }

    async fn place_call(&self, request: Request<PlaceCallRequest>) -> Answer<PlaceCallResponse> {
        let (gated, request) = self.gate_request(request)?;
        let call = HardwareChange::Call { number: dialable(&request.number)? };
        self.perform(gated, ChangeHardware(call), |_| PlaceCallResponse::default()).await
    }
}
