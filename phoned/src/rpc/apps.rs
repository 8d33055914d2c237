use futures_util::FutureExt;
use phoned_proto::v1::app_service_server::AppService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{order, text};
use super::{Answer, Api};
use crate::ops::apps;

const MAX_APP_CHARS: usize = 255;

#[tonic::async_trait]
impl AppService for Api {
    async fn list_apps(&self, request: Request<ListAppsRequest>) -> Answer<ListAppsResponse> {
        Ok(Response::new(ListAppsResponse { apps: apps::list(&self.observer.phone, &request.get_ref().filter).await? }))
    }

    async fn launch_app(&self, request: Request<LaunchAppRequest>) -> Answer<LaunchAppResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let app = text("app's name", &request.app, MAX_APP_CHARS)?;
        let reply = self.gate.drive(order, |turn| async move { apps::launch(turn, &app).await }.boxed());
        Ok(Response::new(LaunchAppResponse { result: Some(reply.await?.result) }))
    }

    async fn stop_app(&self, request: Request<StopAppRequest>) -> Answer<StopAppResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let app = text("app's name", &request.app, MAX_APP_CHARS)?;
        let reply = self.gate.drive(order, |turn| async move { apps::stop(turn, &app).await }.boxed());
        Ok(Response::new(StopAppResponse { result: Some(reply.await?.result) }))
    }

    async fn open_link(&self, request: Request<OpenLinkRequest>) -> Answer<OpenLinkResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let (url, app) = (apps::check_link(&request.url)?, text("app's name", &request.app, MAX_APP_CHARS)?);
        let reply = self.gate.drive(order, |turn| async move { apps::open_link(turn, &url, &app).await }.boxed());
        Ok(Response::new(OpenLinkResponse { result: Some(reply.await?.result) }))
    }
}
