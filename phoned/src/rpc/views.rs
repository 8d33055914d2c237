use phoned_proto::v1::view_service_server::ViewService;
use phoned_proto::v1::{ReadViewsRequest, ReadViewsResponse, View};
use phoned_wire::{Flags, Node, Rect};
use tonic::{Request, Response};

use super::{Answer, Api};
use crate::screen::{front_window, rect_to_proto};

const MAX_VIEWS: usize = 10_000;

fn view(node: &Node, display: Rect) -> View {
    let text = match node.text.trim() {
        _ if node.is(Flags::PASSWORD | Flags::SHOWING_HINT) => "",
        "" => node.description.trim(),
        text => text,
    };
    View {
        depth: node.depth.into(),
        class: node.class_name().to_owned(),
        id: node.id_name().to_owned(),
        text: text.to_owned(),
        bounds: Some(rect_to_proto(node.bounds.intersection(display))),
        scrollable: node.is(Flags::SCROLLABLE),
        checked: node.is(Flags::CHECKABLE).then(|| node.is(Flags::CHECKED)),
    }
}

#[tonic::async_trait]
impl ViewService for Api {
    async fn read_views(&self, request: Request<ReadViewsRequest>) -> Answer<ReadViewsResponse> {
        let viewer = self.viewer(&request)?;
        let screen = &self.observer.read_for(&viewer).await?.screen;
        let (nodes, display) =
            (front_window(screen.tree()).map_or(&[][..], |window| &window.nodes), screen.tree().display());
        Ok(Response::new(ReadViewsResponse {
            views: nodes.iter().take(MAX_VIEWS).map(|node| view(node, display)).collect(),
            truncated: nodes.len() > MAX_VIEWS || screen.tree().truncated,
            screen: Some(screen.to_proto(false)),
            owner_messages: self.control.take_messages(&viewer.agent),
        }))
    }
}
