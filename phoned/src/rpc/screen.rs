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
        let (view, ReadScreenRequest { text_only, all, page }) = (self.view(&request)?, *request.get_ref());
        let read = view.read_screen().await.and_then(|read| {
            let (mut screen, pages) = match (all || page > 0, text_only) {
                (true, _) => screen::page(&read.screen, page.max(1)).map(|page| (page.screen, page.count))?,
                (false, true) => (read.screen.summary(false), 0),
                (false, false) => (read.screen.to_proto(false), 0),
            };
            screen.elements.retain(|_| !text_only);
            Ok(ReadScreenResponse { screen: Some(screen), pages, ..Default::default() })
        });
        self.reply_to_read(&view, read)
    }

    async fn find_elements(&self, request: Request<FindElementsRequest>) -> Answer<FindElementsResponse> {
        let (view, selector) = (self.view(&request)?, Selector::try_from(request.into_inner().selector)?);
        let found = view.read_screen().await.map(|read| {
            let (screen, found) = (&read.screen, selector.find(&read.screen));
            let (mut lines, remarked): (Vec<_>, Vec<_>) = selector.remarks(screen).into_iter().unzip();
            lines.splice(..0, (!found.is_empty()).then(|| screen::list(&found)));
            FindElementsResponse {
                elements: [elements(&found), remarked].concat(),
                text: lines.join("\n") + &screen::checkpoint_remark(screen),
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
            elements: (elements(&selector.showing(&read.screen)).into_iter())
                .chain(selector.remarks(&read.screen).into_iter().map(|(_, element)| element))
                .collect(),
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
        let (view, WatchScreenRequest { after, passive }) = (self.view(&request)?, *request.get_ref());
        Ok(Response::new(self.stream(&view.token.clone(), view.watch(after, passive).await?)))
    }
}
