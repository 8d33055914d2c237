use phoned_proto::Error;
use phoned_proto::v1::device_service_server::DeviceService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::{Answer, Api};
use crate::ops::{device, setup};

#[tonic::async_trait]
impl DeviceService for Api {
    async fn get_status(&self, _: Request<GetStatusRequest>) -> Answer<GetStatusResponse> {
        let (adb, companion) = device::links(&self.observer.phone).await;
        Ok(Response::new(GetStatusResponse {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            adb: Some(adb),
            companion: Some(companion),
            sharing: Some(self.control.sharing()),
            listening: self.listening.clone(),
        }))
    }

    async fn get_device(&self, _: Request<GetDeviceRequest>) -> Answer<GetDeviceResponse> {
        Ok(Response::new(device::facts(&self.observer.phone).await?))
    }

    async fn set_up_companion(&self, _: Request<SetUpCompanionRequest>) -> Answer<SetUpCompanionResponse> {
        let phone = self.observer.phone.clone();
        // In a task of its own, so that Ctrl-C never leaves the app uninstalled.
        let steps = tokio::spawn(async move { setup::set_up(&phone).await }).await.map_err(Error::internal)??;
        Ok(Response::new(SetUpCompanionResponse { steps }))
    }

    async fn stop_daemon(&self, _: Request<StopDaemonRequest>) -> Answer<StopDaemonResponse> {
        self.stopping.cancel();
        Ok(Response::new(StopDaemonResponse {}))
    }
}
