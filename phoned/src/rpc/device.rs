use phoned_proto::Error;
use phoned_proto::v1::device_service_server::DeviceService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::local_or_owner;
use super::{Answer, Api};
use crate::gate;
use crate::ops::maintenance::{SetUp, UndoSetup};
use crate::store::{self, Record};

#[tonic::async_trait]
impl DeviceService for Api {
    async fn get_status(&self, request: Request<GetStatusRequest>) -> Answer<GetStatusResponse> {
        let view = self.view(&request)?;
        let status = view.open(self.device.status().await).map(|links| GetStatusResponse {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            sharing: Some(self.control.sharing()),
            listening: self.addresses.all(),
            warnings: [self.masking.rulebook.problem(), self.masking.config.warning(), self.warning_of_schedules()]
                .into_iter()
                .flatten()
                .collect(),
            readers: self.control.readers(),
            listeners: self.control.listeners(),
            caller: view.token.identity(),
            approvals: if view.token.is_owner() { self.control.approvals() } else { Vec::new() },
            ..links
        });
        self.reply(&view, status)
    }

    async fn get_device(&self, request: Request<GetDeviceRequest>) -> Answer<GetDeviceResponse> {
        let view = self.view(&request)?;
        self.reply(&view, self.device.facts().await.and_then(|facts| view.open(facts)))
    }

    async fn set_up_companion(&self, request: Request<SetUpCompanionRequest>) -> Answer<SetUpCompanionResponse> {
        local_or_owner(&request)?;
        let set_up = SetUp { listens: request.get_ref().notifications };
        let steps = self.gate.perform(gate::Request::once(self.view(&request)?, String::new()), set_up).await?;
        Ok(Response::new(SetUpCompanionResponse { steps }))
    }

    async fn remove_companion(&self, request: Request<RemoveCompanionRequest>) -> Answer<RemoveCompanionResponse> {
        let steps = self.gate.perform(gate::Request::once(self.view(&request)?, String::new()), UndoSetup).await?;
        Ok(Response::new(RemoveCompanionResponse { steps }))
    }

    async fn stop_daemon(&self, request: Request<StopDaemonRequest>) -> Answer<StopDaemonResponse> {
        local_or_owner(&request)?;
        let view = self.view(&request)?;
        let Sharing { holder, background_holder, .. } = self.control.sharing();
        let is_anothers = holder.iter().chain(&background_holder).count() > view.standing.lease.iter().count();
        if is_anothers && view.token.access < store::Access::Owner {
            return Err(
                Error::new(ErrorReason::Forbidden, "another agent has the phone", "wait for it to finish").into()
            );
        }
        self.control.journal.write(Record::new(EntryKind::Action, Some(&view.caller), "stopped the daemon"));
        self.stopping.cancel();
        Ok(Response::new(StopDaemonResponse {}))
    }
}
