//! The schedules' calls on the task service's private socket.

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use phoned_proto::SCHEDULE_HEADER;
use phoned_proto::v1::schedule_host_service_server::ScheduleHostService;
use phoned_proto::v1::schedule_service_server::ScheduleService;
use phoned_proto::v1::*;
use tonic::{Request, Response, Status};

use super::rpc::{RpcResult, TaskRpcs};

#[tonic::async_trait]
impl ScheduleService for TaskRpcs {
    async fn add_schedule(&self, request: Request<AddScheduleRequest>) -> RpcResult<AddScheduleResponse> {
        let id = request.metadata().get(SCHEDULE_HEADER).and_then(|id| id.to_str().ok()).unwrap_or_default().to_owned();
        let (caller, AddScheduleRequest { plan, dry_run }) = self.open(request)?;
        let schedule = self.schedules.add(&caller, plan.unwrap_or_default(), (!dry_run).then_some(id)).await?;
        Ok(Response::new(AddScheduleResponse { schedule: Some(schedule) }))
    }

    async fn list_schedules(&self, request: Request<ListSchedulesRequest>) -> RpcResult<ListSchedulesResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(ListSchedulesResponse { schedules: self.schedules.list(&caller, request.all)? }))
    }

    type WatchSchedulesStream = BoxStream<'static, Result<WatchSchedulesResponse, Status>>;

    async fn watch_schedules(&self, request: Request<WatchSchedulesRequest>) -> RpcResult<Self::WatchSchedulesStream> {
        let (caller, request) = self.open(request)?;
        let lists = self.schedules.clone().watch(caller, request.all)?;
        Ok(Response::new(lists.map(|schedules| WatchSchedulesResponse { schedules }).map(Ok).boxed()))
    }

    async fn remove_schedule(&self, request: Request<RemoveScheduleRequest>) -> RpcResult<RemoveScheduleResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(RemoveScheduleResponse {
            schedule: Some(self.schedules.remove(&caller, &request.schedule).await?),
        }))
    }

    async fn report_run(&self, _: Request<ReportRunRequest>) -> RpcResult<ReportRunResponse> {
        Err(Status::unimplemented("the daemon serves this itself"))
    }
}

#[tonic::async_trait]
impl ScheduleHostService for TaskRpcs {
    async fn lend_tokens(&self, request: Request<LendTokensRequest>) -> RpcResult<LendTokensResponse> {
        self.schedules.take_up(request.into_inner().tokens);
        Ok(Response::new(LendTokensResponse {}))
    }
}
