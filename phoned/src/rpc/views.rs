use phoned_proto::v1::view_service_server::ViewService;
use phoned_proto::v1::{ReadViewsRequest, ReadViewsResponse, View};
use phoned_wire::{Flags, Node, Rect};
use tonic::Request;

use super::{Answer, Api};
use crate::screen::{front_window, rect_to_proto};

const MAX_VIEWS: usize = 10_000;

fn to_proto(node: &Node, display: Rect) -> View {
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
        let view = self.view(&request)?;
        let views = view.read_screen().await.map(|read| {
            let (screen, tree) = (&read.screen, read.screen.tree());
            let nodes = front_window(tree).map_or(&[][..], |window| &window.nodes);
            ReadViewsResponse {
                views: nodes.iter().take(MAX_VIEWS).map(|node| to_proto(node, tree.display())).collect(),
                truncated: nodes.len() > MAX_VIEWS || tree.truncated,
                screen: Some(screen.to_proto(false)),
                ..Default::default()
            }
        });
        self.reply_to_read(&view, views)
    }
}
