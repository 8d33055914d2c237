use phoned_proto::v1::approval_service_server::ApprovalService;
use phoned_proto::v1::{self, *};
use tonic::{Request, Response};

use super::reply::on_change;
use super::request::{afar, known, principal};
use super::{Answer, Api, Messages};
use crate::store::Access;

#[tonic::async_trait]
impl ApprovalService for Api {
    async fn list_approvals(&self, request: Request<ListApprovalsRequest>) -> Answer<ListApprovalsResponse> {
        principal(&request, Access::Owner)?;
        Ok(Response::new(ListApprovalsResponse { approvals: self.control.approvals() }))
    }

    type WatchApprovalsStream = Messages<WatchApprovalsResponse>;

    async fn watch_approvals(&self, request: Request<WatchApprovalsRequest>) -> Answer<Self::WatchApprovalsStream> {
        let token = principal(&request, Access::Owner)?;
        let (control, listening) = (self.control.clone(), self.control.listen());
        let look = move || {
            let _kept = &listening;
            WatchApprovalsResponse { approvals: control.approvals() }
        };
        let ids = |list: WatchApprovalsResponse| Vec::from_iter(list.approvals.into_iter().map(|it| it.id));
        Ok(Response::new(self.stream(&token, on_change(self.control.changes(), look, ids))))
    }

    async fn answer_approval(&self, request: Request<AnswerApprovalRequest>) -> Answer<AnswerApprovalResponse> {
        let (place, AnswerApprovalRequest { id, answer, text }) = (afar(&request)?, request.into_inner());
        let answer = known("kind of answer", answer)?;
        let text = if answer == v1::Answer::Reply { self.owners_words(&text)? } else { String::new() };
        self.overlay.hear_phone_first().await;
        let approval = self.control.answer(&id, answer, text, &place)?;
        Ok(Response::new(AnswerApprovalResponse { approval: Some(approval) }))
    }
}
