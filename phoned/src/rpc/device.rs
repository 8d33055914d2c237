use phoned_proto::Error;
use phoned_proto::v1::device_service_server::DeviceService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{caller, local_or_owner, principal};
use super::{Answer, Api};
use crate::ops::{device, setup};
use crate::store::{self, Record};

#[tonic::async_trait]
impl DeviceService for Api {
    async fn get_status(&self, request: Request<GetStatusRequest>) -> Answer<GetStatusResponse> {
        let (adb, companion) = device::links(&self.observer.phone).await;
        Ok(Response::new(GetStatusResponse {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            adb: Some(adb),
            companion: Some(companion),
            sharing: Some(self.control.sharing()),
            listening: self.addresses.all(),
            uses_adb_server: self.doctor.setting.uses_adb_server,
            warnings: self.observer.rulebook.problem().into_iter().collect(),
            owner_messages: self.control.take_messages(&caller(&request)?),
        }))
    }

    async fn get_device(&self, request: Request<GetDeviceRequest>) -> Answer<GetDeviceResponse> {
        let facts = device::facts(&self.observer.phone).await?;
        Ok(Response::new(GetDeviceResponse { owner_messages: self.control.take_messages(&caller(&request)?), ..facts }))
    }

    async fn set_up_companion(&self, request: Request<SetUpCompanionRequest>) -> Answer<SetUpCompanionResponse> {
        local_or_owner(&request)?;
        let is_owner = principal(&request, store::Access::Owner).is_ok();
        let phone = self.observer.phone.clone();
        // In a task of its own, so that Ctrl-C never leaves the app uninstalled.
        let steps =
            tokio::spawn(async move { setup::set_up(&phone, is_owner).await }).await.map_err(Error::internal)??;
        self.control.journal.write(Record::new(
            EntryKind::Action,
            Some(&caller(&request)?),
            format!("ran setup: {}", steps.join("; ")),
        ));
        Ok(Response::new(SetUpCompanionResponse { steps }))
    }

    async fn stop_daemon(&self, request: Request<StopDaemonRequest>) -> Answer<StopDaemonResponse> {
        local_or_owner(&request)?;
        let caller = caller(&request)?;
        let is_anothers = self.control.sharing().holder.is_some() && self.control.held_by(&caller).is_none();
        if is_anothers && principal(&request, store::Access::Owner).is_err() {
            return Err(Error::new(
                ErrorReason::Forbidden,
                "another agent has the phone",
                "wait for it, or add --owner at a terminal",
            )
            .into());
        }
        self.control.journal.write(Record::new(EntryKind::Action, Some(&caller), "stopped the daemon"));
        self.stopping.cancel();
        Ok(Response::new(StopDaemonResponse {}))
    }
}
