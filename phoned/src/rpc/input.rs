use phoned_proto::v1::input_service_server::InputService;
use phoned_proto::v1::*;
use tonic::Request;

use super::actions::{self, ActionRequest};
use super::reply::Response;
use super::{Answer, Api};
use crate::gate::Reply;

impl Api {
    async fn act<T: Response>(
        &self,
        request: Request<impl ActionRequest>,
        respond: impl FnOnce(Reply) -> T,
    ) -> Answer<T> {
        let (gated, request) = self.gate_request(request)?;
        self.perform(gated, request.action()?, respond).await
    }
}

#[tonic::async_trait]
impl InputService for Api {
    async fn tap(&self, request: Request<TapRequest>) -> Answer<TapResponse> {
        self.act(request, |reply| TapResponse { result: Some(reply.result) }).await
    }

    async fn long_press(&self, request: Request<LongPressRequest>) -> Answer<LongPressResponse> {
        self.act(request, |reply| LongPressResponse { result: Some(reply.result) }).await
    }

    async fn double_tap(&self, request: Request<DoubleTapRequest>) -> Answer<DoubleTapResponse> {
        self.act(request, |reply| DoubleTapResponse { result: Some(reply.result) }).await
    }

    async fn swipe(&self, request: Request<SwipeRequest>) -> Answer<SwipeResponse> {
        self.act(request, |reply| SwipeResponse { result: Some(reply.result) }).await
    }

    async fn drag(&self, request: Request<DragRequest>) -> Answer<DragResponse> {
        self.act(request, |reply| DragResponse { result: Some(reply.result) }).await
    }

    async fn pinch(&self, request: Request<PinchRequest>) -> Answer<PinchResponse> {
        self.act(request, |reply| PinchResponse { result: Some(reply.result) }).await
    }

    async fn trace_path(&self, request: Request<TracePathRequest>) -> Answer<TracePathResponse> {
        self.act(request, |reply| TracePathResponse { result: Some(reply.result) }).await
    }

    async fn scroll(&self, request: Request<ScrollRequest>) -> Answer<ScrollResponse> {
        self.act(request, |reply| ScrollResponse { result: Some(reply.result) }).await
    }

    async fn type_text(&self, request: Request<TypeTextRequest>) -> Answer<TypeTextResponse> {
        self.act(request, |reply| TypeTextResponse { result: Some(reply.result), verified: reply.verified }).await
    }

    async fn press_key(&self, request: Request<PressKeyRequest>) -> Answer<PressKeyResponse> {
        self.act(request, |reply| PressKeyResponse { result: Some(reply.result) }).await
    }

    async fn set_value(&self, request: Request<SetValueRequest>) -> Answer<SetValueResponse> {
        self.act(request, |Reply { result, verified, value, .. }| SetValueResponse {
            result: Some(result),
            verified,
            value,
        })
        .await
    }

    async fn perform_action(&self, request: Request<PerformActionRequest>) -> Answer<PerformActionResponse> {
        self.act(request, |reply| PerformActionResponse { result: Some(reply.result) }).await
    }

    async fn run_steps(&self, request: Request<RunStepsRequest>) -> Answer<RunStepsResponse> {
        let (gated, request) = self.gate_request(request)?;
        let steps = actions::steps(request.steps)?;
        self.perform(gated, steps, |done| RunStepsResponse { result: Some(done.whole), steps: done.each }).await
    }
}
