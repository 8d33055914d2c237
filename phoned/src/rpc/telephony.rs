use phoned_policy::Rule;
use phoned_proto::v1::telephony_service_server::TelephonyService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};
use tonic::Request;

use super::errands::{answer, check_words, page};
use super::request::check_length;
use super::{Answer, Api};
use crate::gate::{Errand, Order};
use crate::ops::hardware::once;
use crate::ops::hardware::telephony::{self, CALLS, CONTACTS, History, SMS};
use crate::ops::shell::Caller;

/// Ten parts, beyond which carriers refuse or charge as for a picture.
const MAX_SMS_CHARS: usize = 1600;
const MAX_SIM_SLOT: u32 = 3;

impl Api {
    async fn read_provider<T>(
        &self,
        caller: &Caller,
        uri: &str,
        doing: &str,
        read: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let order = &caller.order;
        telephony::check_provider(&order.caller, uri).map_err(|error| self.gate.refuse(order, doing, error))?;
        self.privately(caller, doing, read).await
    }

    /// Something that reaches another person. It would show in the provider at `uri`.
    async fn reach_out(
        &self,
        mut order: Order,
        uri: &str,
        errand: Errand,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        check_length("request id", &order.request_id, 128)?;
        if let Some(outcome) = self.hardware.once.earlier(&order) {
            return outcome;
        }
        // The lease may have been taken under another name.
        let held = self.control.enter(&order.caller.agent.principal, &order.lease);
        order.caller.filters.extend(held.into_iter().flat_map(|call| call.apps.clone()));
        telephony::check_provider(&order.caller, uri)
            .map_err(|error| self.gate.refuse(&order, &errand.doing, error))?;
        let pass = self.gate.admit(&order, errand).await?;
        pass.run(self.hardware.once.run(&order, work)).await.map_err(once::doubted)
    }
}

#[tonic::async_trait]
impl TelephonyService for Api {
    async fn list_sms(&self, request: Request<ListSmsRequest>) -> Answer<ListSmsResponse> {
        let ListSmsRequest { lease, query, limit, offset } = request.get_ref();
        let (caller, page) = (self.caller(&request, lease)?, page(query, *limit, *offset)?);
        let all = self.read_provider(&caller, SMS, "read the text messages", self.hardware.messages()).await;
        let found = all.map(|History { entries, only_newest }| {
            let (messages, omitted) = page.of(entries, |sms| [&sms.number, &sms.text]);
            ListSmsResponse { messages, omitted, only_newest, ..Default::default() }
        });
        answer!(self, &caller.order, found)
    }

    async fn list_calls(&self, request: Request<ListCallsRequest>) -> Answer<ListCallsResponse> {
        let ListCallsRequest { lease, query, limit, offset } = request.get_ref();
        let (caller, page) = (self.caller(&request, lease)?, page(query, *limit, *offset)?);
        let all = self.read_provider(&caller, CALLS, "read the call log", self.hardware.calls()).await;
        let found = all.map(|History { entries, only_newest }| {
            let (calls, omitted) = page.of(entries, |call| [&call.number, &call.name]);
            ListCallsResponse { calls, omitted, only_newest, ..Default::default() }
        });
        answer!(self, &caller.order, found)
    }

    async fn list_contacts(&self, request: Request<ListContactsRequest>) -> Answer<ListContactsResponse> {
        let ListContactsRequest { lease, query, limit, offset } = request.get_ref();
        let (caller, page) = (self.caller(&request, lease)?, page(query, *limit, *offset)?);
        let all = self.read_provider(&caller, CONTACTS, "read the contacts", self.hardware.contacts()).await;
        let found = all.map(|all| page.of(all, |contact| [&contact.name, &contact.number]));
        answer!(
            self,
            &caller.order,
            found.map(|(contacts, omitted)| ListContactsResponse { contacts, omitted, ..Default::default() })
        )
    }

    async fn send_sms(&self, request: Request<SendSmsRequest>) -> Answer<SendSmsResponse> {
        let teller = self.driver(&request, &request.get_ref().lease)?;
        let (order, SendSmsRequest { number, text, sim, .. }) =
            self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let number = telephony::dialable(&number)?;
        check_words(&text, MAX_SMS_CHARS)?;
        if sim.is_some_and(|slot| slot > MAX_SIM_SLOT) {
            return Err(
                Error::invalid("there is no such SIM slot", "the first is 0; leave it out for the default").into()
            );
        }
        let api = self.hardware.termux("sending a text message")?;
        let facts = vec![format!("To: {number}"), format!("Text: {text}")];
        let errand = Errand { facts, ..Errand::new(Rule::Sms, format!("send a text message to {number}")) };
        let sent = self.reach_out(order, SMS, errand, telephony::send(&api, &number, &text, sim)).await;
        answer!(self, &teller, sent.map(|()| SendSmsResponse::default()))
    }

    async fn place_call(&self, request: Request<PlaceCallRequest>) -> Answer<PlaceCallResponse> {
        let teller = self.driver(&request, &request.get_ref().lease)?;
        let (order, asked) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let number = telephony::dialable(&asked.number)?;
        let way = self.hardware.way("placing a call").await?;
        let errand = Errand::new(Rule::Call, format!("call {number}"));
        let dialled = self.reach_out(order, CALLS, errand, telephony::dial(&way, &number)).await;
        answer!(self, &teller, dialled.map(|()| PlaceCallResponse::default()))
    }
}
