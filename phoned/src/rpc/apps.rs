use phoned_proto::v1::app_service_server::AppService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::text;
use super::{Answer, Api};
use crate::ops::{Action, apps};

const MAX_APP_CHARS: usize = 255;

#[tonic::async_trait]
impl AppService for Api {
    async fn list_apps(&self, request: Request<ListAppsRequest>) -> Answer<ListAppsResponse> {
        let viewer = self.viewer(&request)?;
        let mut apps = apps::list(&self.observer.phone, &request.get_ref().filter).await?;
        apps.retain(|app| !viewer.denies(&app.package));
        Ok(Response::new(ListAppsResponse { apps, owner_messages: self.control.take_messages(&viewer.agent) }))
    }

    async fn launch_app(&self, request: Request<LaunchAppRequest>) -> Answer<LaunchAppResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let action = Action::Launch(text("app's name", &request.app, MAX_APP_CHARS)?);
        Ok(Response::new(LaunchAppResponse { result: Some(self.drive(order, action).await?.result) }))
    }

    async fn stop_app(&self, request: Request<StopAppRequest>) -> Answer<StopAppResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let action = Action::Stop(text("app's name", &request.app, MAX_APP_CHARS)?);
        Ok(Response::new(StopAppResponse { result: Some(self.drive(order, action).await?.result) }))
    }

    async fn open_link(&self, request: Request<OpenLinkRequest>) -> Answer<OpenLinkResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let action = Action::OpenLink {
            url: apps::check_link(&request.url)?,
            app: text("app's name", &request.app, MAX_APP_CHARS)?,
        };
        Ok(Response::new(OpenLinkResponse { result: Some(self.drive(order, action).await?.result) }))
    }
}
