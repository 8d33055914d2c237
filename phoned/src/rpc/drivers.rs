use phoned_proto::Result;
use phoned_proto::v1::driver_service_server::DriverService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::lease::without_clocks;
use super::reply::on_change;
use super::request::{afar, check_words, principal};
use super::{Answer, Api, Messages};
use crate::store::{Access, Agent};

const MAX_TALK_CHARS: usize = 2000;

impl Api {
    /// They are stored, and go to a model and into its record.
    pub(super) fn owners_words(&self, text: &str) -> Result<String> {
        check_words(text, MAX_TALK_CHARS).map(|()| self.masking.secrets.masked(text.trim().to_owned()))
    }
}

fn name_of(Agent { principal: token, name: agent }: Agent) -> AgentName {
    AgentName { agent, token }
}

#[tonic::async_trait]
impl DriverService for Api {
    type WatchDriversStream = Messages<WatchDriversResponse>;

    async fn watch_drivers(&self, request: Request<WatchDriversRequest>) -> Answer<Self::WatchDriversStream> {
        let (token, control) = (principal(&request, Access::Owner)?, self.control.clone());
        let essence = |mut drivers: WatchDriversResponse| {
            drivers.readers.iter_mut().chain(&mut drivers.listeners).for_each(|reader| reader.seconds = 0);
            WatchDriversResponse { sharing: drivers.sharing.map(without_clocks), ..drivers }
        };
        let updates = on_change(control.changes(), move || control.drivers(), essence);
        Ok(Response::new(self.stream(&token, updates)))
    }

    async fn talk(&self, request: Request<TalkRequest>) -> Answer<TalkResponse> {
        let (place, TalkRequest { text, to }) = (afar(&request)?, request.into_inner());
        let to = self.control.talk(self.owners_words(&text)?, to.as_ref(), &place)?;
        self.control.save_after("the message was sent").await?;
        Ok(Response::new(TalkResponse { to: to.map(name_of) }))
    }

    async fn evict(&self, request: Request<EvictRequest>) -> Answer<EvictResponse> {
        let who = self.control.evict(request.get_ref().who.as_ref(), &afar(&request)?)?;
        Ok(Response::new(EvictResponse { who: Some(name_of(who)) }))
    }

    async fn move_up(&self, request: Request<MoveUpRequest>) -> Answer<MoveUpResponse> {
        let place = afar(&request)?;
        self.control.move_up(&request.into_inner().who.unwrap_or_default(), &place)?;
        Ok(Response::new(MoveUpResponse {}))
    }

    async fn stop_all(&self, request: Request<StopAllRequest>) -> Answer<StopAllResponse> {
        self.control.stop_all(&afar(&request)?);
        self.control.save_after("all agents are stopped").await?;
        Ok(Response::new(StopAllResponse {}))
    }
}
