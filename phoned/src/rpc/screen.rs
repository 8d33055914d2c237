use std::time::Duration;

use phoned_proto::Error;
use phoned_proto::v1::screen_service_server::ScreenService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::number;
use super::{Answer, Api, Messages, reply};
use crate::privacy::View;
use crate::screen::{self, Item, Selector};

fn elements(items: &[&Item]) -> Vec<Element> {
    items.iter().map(|item| item.element.clone()).collect()
}

impl Api {
    /// A refusal is journalled.
    pub(super) fn reply_to_read<T: reply::Response>(&self, view: &View, read: Result<T, Error>) -> Answer<T> {
        self.reply(view, read.inspect_err(|error| self.gate.note_refusal(view, "read the screen", error)))
    }
}

#[tonic::async_trait]
impl ScreenService for Api {
    async fn read_screen(&self, request: Request<ReadScreenRequest>) -> Answer<ReadScreenResponse> {
        let (view, text_only) = (self.view(&request)?, request.get_ref().text_only);
        let read = view
            .read_screen()
            .await
            .map(|read| if text_only { read.screen.summary(false) } else { read.screen.to_proto(false) });
        self.reply_to_read(&view, read.map(|screen| ReadScreenResponse { screen: Some(screen), ..Default::default() }))
    }

    async fn find_elements(&self, request: Request<FindElementsRequest>) -> Answer<FindElementsResponse> {
        let (view, selector) = (self.view(&request)?, Selector::try_from(request.into_inner().selector)?);
        let found = view.read_screen().await.map(|read| {
            let (screen, found) = (&read.screen, selector.find(&read.screen));
            FindElementsResponse {
                elements: elements(&found),
                text: screen::list(&found) + &screen::checkpoint_remark(screen),
                channel: screen.origin.channel.into(),
                checkpoint: screen.checkpoint_to_proto().into(),
                ..Default::default()
            }
        });
        self.reply_to_read(&view, found)
    }

    async fn wait_for(&self, request: Request<WaitForRequest>) -> Answer<WaitForResponse> {
        let WaitForRequest { selector, gone, timeout_seconds, lease } = request.get_ref().clone();
        let (view, selector) = (self.view_under(&request, &lease)?, Selector::try_from(selector)?);
        let _keeps_lease_alive = view.standing.lease.as_ref().map(|id| self.control.enter(&view.standing, id));
        let timeout = Duration::from_secs(number("timeout_seconds", timeout_seconds, 10, 300)?.into());
        let waited = view.wait_for(&selector, gone, timeout).await.map(|read| WaitForResponse {
            screen: Some(read.screen.to_proto(false)),
            elements: elements(&selector.showing(&read.screen)),
            ..Default::default()
        });
        self.reply_to_read(&view, waited)
    }

    async fn take_screenshot(&self, request: Request<TakeScreenshotRequest>) -> Answer<TakeScreenshotResponse> {
        let (view, TakeScreenshotRequest { overlay, max_size, region }) = (self.view(&request)?, *request.get_ref());
        let overlay = Overlay::try_from(overlay)
            .map_err(|_| Error::invalid("that is not an overlay", "use grid, refs or none"))?;
        let region = region.map(|Rect { left, top, right, bottom }| phoned_wire::Rect::new(left, top, right, bottom));
        self.reply_to_read(&view, view.screenshot(overlay, region, max_size).await)
    }

    type WatchScreenStream = Messages<WatchScreenResponse>;

    async fn watch_screen(&self, request: Request<WatchScreenRequest>) -> Answer<Self::WatchScreenStream> {
        let view = self.view(&request)?;
        Ok(Response::new(self.stream(&view.token.clone(), view.watch(request.get_ref().after).await?)))
    }
}
