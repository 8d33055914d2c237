use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use phoned_proto::Error;
use phoned_proto::v1::screen_service_server::ScreenService;
use phoned_proto::v1::*;
use tonic::{Request, Response, Status};

use super::request::{caller, number};
use super::{Answer, Api};
use crate::screen::{self, Item, Selector};

fn elements(items: &[&Item]) -> Vec<Element> {
    items.iter().map(|item| item.element.clone()).collect()
}

#[tonic::async_trait]
impl ScreenService for Api {
    async fn read_screen(&self, request: Request<ReadScreenRequest>) -> Answer<ReadScreenResponse> {
        let viewer = caller(&request)?;
        let screen = &self.observer.current().await?.screen;
        self.observer.scenes.saw(&viewer, Some(screen.scene()));
        let screen = if request.get_ref().text_only { screen.summary(false) } else { screen.to_proto(false) };
        Ok(Response::new(ReadScreenResponse { screen: Some(screen) }))
    }

    async fn find_elements(&self, request: Request<FindElementsRequest>) -> Answer<FindElementsResponse> {
        let viewer = caller(&request)?;
        let selector = Selector::try_from(request.into_inner().selector)?;
        let screen = &self.observer.current().await?.screen;
        self.observer.scenes.saw(&viewer, Some(screen.scene()));
        let found = selector.find(screen);
        let channel = screen.origin.channel.into();
        Ok(Response::new(FindElementsResponse { elements: elements(&found), text: screen::list(&found), channel }))
    }

    async fn wait_for(&self, request: Request<WaitForRequest>) -> Answer<WaitForResponse> {
        let viewer = caller(&request)?;
        let WaitForRequest { selector, gone, timeout_seconds, lease } = request.into_inner();
        let selector = Selector::try_from(selector)?;
        let timeout = Duration::from_secs(number("timeout_seconds", timeout_seconds, 10, 300)?.into());
        let _keeps_lease_alive = self.control.enter(&viewer.principal, &lease).ok();
        let screen = &self.observer.wait_for(&selector, gone, timeout).await?.screen;
        self.observer.scenes.saw(&viewer, Some(screen.scene()));
        Ok(Response::new(WaitForResponse {
            screen: Some(screen.to_proto(false)),
            elements: elements(&selector.showing(screen)),
        }))
    }

    async fn take_screenshot(&self, request: Request<TakeScreenshotRequest>) -> Answer<TakeScreenshotResponse> {
        let TakeScreenshotRequest { overlay, max_size } = *request.get_ref();
        let overlay = Overlay::try_from(overlay)
            .map_err(|_| Error::invalid("that is not an overlay", "use grid, refs or none"))?;
        Ok(Response::new(self.observer.screenshot(&caller(&request)?, overlay, max_size).await?))
    }

    type WatchScreenStream = BoxStream<'static, Result<WatchScreenResponse, Status>>;

    async fn watch_screen(&self, request: Request<WatchScreenRequest>) -> Answer<Self::WatchScreenStream> {
        let messages = self.watchers.watch(request.get_ref().after).await?;
        Ok(Response::new(messages.map(Ok).take_until(self.stopping.clone().cancelled_owned()).boxed()))
    }
}
