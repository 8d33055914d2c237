use std::time::Duration;

use phoned_proto::Error;
use phoned_proto::v1::screen_service_server::ScreenService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{caller, number, principal};
use super::{Answer, Api, Messages};
use crate::screen::{self, Item, Selector};
use crate::store;

fn elements(items: &[&Item]) -> Vec<Element> {
    items.iter().map(|item| item.element.clone()).collect()
}

#[tonic::async_trait]
impl ScreenService for Api {
    async fn read_screen(&self, request: Request<ReadScreenRequest>) -> Answer<ReadScreenResponse> {
        let viewer = self.viewer(&request)?;
        let screen = &self.observer.read_for(&viewer).await?.screen;
        let screen = if request.get_ref().text_only { screen.summary(false) } else { screen.to_proto(false) };
        Ok(Response::new(ReadScreenResponse {
            screen: Some(screen),
            owner_messages: self.control.take_messages(&viewer.agent),
        }))
    }

    async fn find_elements(&self, request: Request<FindElementsRequest>) -> Answer<FindElementsResponse> {
        let viewer = self.viewer(&request)?;
        let selector = Selector::try_from(request.into_inner().selector)?;
        let screen = &self.observer.read_for(&viewer).await?.screen;
        let found = selector.find(screen);
        Ok(Response::new(FindElementsResponse {
            elements: elements(&found),
            text: screen::list(&found) + &screen::checkpoint_remark(screen),
            channel: screen.origin.channel.into(),
            checkpoint: screen.checkpoint_to_proto().into(),
            owner_messages: self.control.take_messages(&viewer.agent),
        }))
    }

    async fn wait_for(&self, request: Request<WaitForRequest>) -> Answer<WaitForResponse> {
        let WaitForRequest { selector, gone, timeout_seconds, lease } = request.get_ref().clone();
        let agent = self.control.agent_of(&caller(&request)?, &lease);
        let held = self.control.held_by(&agent);
        let _keeps_lease_alive = held.and_then(|(id, _)| self.control.enter(&agent.principal, &id).ok());
        let mut viewer = self.viewer_as(&*principal(&request, store::Access::Read)?, agent.clone());
        viewer.agent = caller(&request)?;

        let selector = Selector::try_from(selector)?;
        let timeout = Duration::from_secs(number("timeout_seconds", timeout_seconds, 10, 300)?.into());
        let waited = self.observer.wait_for(&viewer, &selector, gone, timeout).await;
        let screen = &waited.map_err(|error| self.with_messages(error, &agent))?.screen;
        Ok(Response::new(WaitForResponse {
            screen: Some(screen.to_proto(false)),
            elements: elements(&selector.showing(screen)),
            owner_messages: self.control.take_messages(&agent),
        }))
    }

    async fn take_screenshot(&self, request: Request<TakeScreenshotRequest>) -> Answer<TakeScreenshotResponse> {
        let (viewer, TakeScreenshotRequest { overlay, max_size }) = (self.viewer(&request)?, *request.get_ref());
        let overlay = Overlay::try_from(overlay)
            .map_err(|_| Error::invalid("that is not an overlay", "use grid, refs or none"))?;
        let taken = self.observer.screenshot(&viewer, overlay, max_size).await?;
        Ok(Response::new(TakeScreenshotResponse { owner_messages: self.control.take_messages(&viewer.agent), ..taken }))
    }

    type WatchScreenStream = Messages<WatchScreenResponse>;

    async fn watch_screen(&self, request: Request<WatchScreenRequest>) -> Answer<Self::WatchScreenStream> {
        let (api, principal, agent) = (self.clone(), principal(&request, store::Access::Read)?, caller(&request)?);
        let token = principal.clone();
        // Asked for each message, since the watcher may take a lease with a filter of its own.
        let messages =
            self.watchers.watch(request.get_ref().after, move || api.viewer_as(&token, agent.clone())).await?;
        Ok(Response::new(self.stream(&principal, messages)))
    }
}
