//! Schedules are kept by the task service. The daemon keeps what each may do, and lends it a token for that.

use std::sync::Arc;

use futures_util::StreamExt;
use jiff::{SignedDuration, Timestamp};
use phoned_policy::Rule;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::schedule_plan::When;
use phoned_proto::v1::schedule_service_client::ScheduleServiceClient;
use phoned_proto::v1::schedule_service_server::ScheduleService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result, SCHEDULE_HEADER};
use phoned_wire::notifications::Report;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::Channel;
use tonic::{Request, Response};

use super::request::{afar, caller, known, principal, rules, text};
use super::tasks::{MAX_REPLY_BYTES, relayed, vouched};
use super::{Answer, Api, Messages};
use crate::ops::notification_reads::Listen;
use crate::privacy::Matcher;
use crate::store::{Access, Principal, Record, ScheduleTerms, check_name, random_hex};

const MAX_REPORT_CHARS: usize = 2000;
const EXPIRY_IS_NEWS: SignedDuration = SignedDuration::from_hours(24);

impl Api {
    fn schedules(&self) -> Result<ScheduleServiceClient<Channel>> {
        Ok(ScheduleServiceClient::new(self.tasks.channel()?).max_decoding_message_size(MAX_REPLY_BYTES))
    }

    pub(super) fn warning_of_schedules(&self) -> Option<String> {
        let is_stalled = self.tasks.channel().is_err() && !self.stand_ins.tokens().is_empty();
        is_stalled.then(|| "no schedule runs, since `phone-agent serve` is not running".to_owned())
    }

    /// A schedule whose token has expired cannot say so itself.
    pub async fn report_expiry(self, token: Arc<Principal>) {
        // Each start of the daemon finds it expired again.
        let is_news = token.expires.is_some_and(|expires| Timestamp::now().duration_since(expires) < EXPIRY_IS_NEWS);
        for terms in self.stand_ins.of_creator(&token.identity()).into_iter().filter(|_| is_news) {
            let (title, text) = (format!("{}: ended", terms.name), format!("its token, {}, has expired", token.name));
            let _ = self.overlay.report(Report { tag: terms.report_tag(true), title, text, is_failure: true }).await;
        }
    }

    /// Has the owner allow what the plan listens to, unless its caller may do that unasked.
    async fn terms_of(&self, request: &Request<AddScheduleRequest>, plan: &SchedulePlan) -> Result<ScheduleTerms> {
        let (gated, task) = (self.request_without_lease(request)?, plan.task.clone().unwrap_or_default());
        let (view, id) = (gated.view.clone(), random_hex(4));
        let name = if plan.name.is_empty() { id.clone() } else { plan.name.clone() };
        let (allow, creator) = (rules(&task.allow)?, view.token.identity());
        let mut terms = ScheduleTerms { id, name, creator, allow, apps: task.apps, hears: None };
        if let Some(When::Notification(filter)) = &plan.when {
            let matcher = Matcher::new(filter.clone())?;
            // What only the config grants must end when the config no longer does.
            let is_by_config = view.may_listen() && !view.token.grants(Rule::Private);
            terms.hears = (!is_by_config).then(|| matcher.filter.clone());
            terms.apps.extend(filter.apps.iter().filter(|_| !terms.apps.is_empty()).cloned().collect::<Vec<_>>());
            let facts =
                vec![format!("At each, a model is to: {}", task.goal), "For: until the schedule is removed".to_owned()];
            let allowed = self.gate.perform(gated, Listen { matcher, terms: facts, is_for_later: true }).await;
            allowed.map_err(|error| self.control.with_messages(&view.standing.agent, error))?;
        }
        Ok(terms)
    }
}

#[tonic::async_trait]
impl ScheduleService for Api {
    async fn add_schedule(&self, mut request: Request<AddScheduleRequest>) -> Answer<AddScheduleResponse> {
        let (creator, agent) = (principal(&request, Access::Read)?, caller(&request)?);
        let view = self.view(&request)?;
        let plan = request.get_mut().plan.get_or_insert_default();
        plan.name = plan.name.trim().to_owned();
        Some(&plan.name).filter(|name| !name.is_empty()).map_or(Ok(()), |name| check_name(name))?;
        known::<MissedRuns>("way to treat missed runs", plan.missed)?;
        self.admit_task(&view, plan.task.get_or_insert_default())?;
        if let Some(When::Notification(filter)) = &mut plan.when {
            // It sees no other app, and its listing should say so.
            if filter.apps.is_empty() {
                filter.apps = plan.task.iter().flat_map(|task| task.apps.clone()).collect();
            }
            [&mut filter.sender, &mut filter.pattern].into_iter().for_each(|text| _ = self.masking.secrets.mask(text));
            Matcher::new(filter.clone())?;
        }
        let (plan, is_dry) = (plan.clone(), request.get_ref().dry_run);
        let copy = |dry_run| {
            let asked = AddScheduleRequest { plan: Some(plan.clone()), dry_run };
            vouched(Request::from_parts(request.metadata().clone(), request.extensions().clone(), asked))
        };
        // First, so that the owner is not asked about a plan that would then be refused.
        let tried = self.schedules()?.add_schedule(copy(true)?).await.map_err(relayed)?.into_inner();
        if is_dry {
            if let Some(When::Notification(filter)) = plan.when {
                view.check_can_hear(&Matcher::new(filter)?).await?;
            }
            return Ok(Response::new(tried));
        }
        let terms = self.terms_of(&request, &plan).await?;
        let mut forwarded = copy(false)?;
        let (id, text) = (terms.id.clone(), format!("added the schedule {}", terms.name));
        let mut bearer: AsciiMetadataValue =
            format!("Bearer {}", self.stand_ins.add(&creator, terms)?).parse().map_err(Error::internal)?;
        bearer.set_sensitive(true);
        forwarded.metadata_mut().insert("authorization", bearer);
        forwarded.metadata_mut().insert(SCHEDULE_HEADER, id.parse().map_err(Error::internal)?);
        // In a task of its own, so that a caller who goes away leaves no leave without a schedule, and none unjournalled.
        let api = self.clone();
        let adding = tokio::spawn(async move {
            let added = async { api.schedules()?.add_schedule(forwarded).await.map_err(relayed) }.await;
            match &added {
                Ok(_) => api.control.journal.write(Record::new(EntryKind::Action, Some(&agent), text)),
                Err(_) => drop(api.stand_ins.remove(&id)),
            }
            added
        });
        Ok(Response::new(adding.await.map_err(Error::internal)??.into_inner()))
    }

    async fn list_schedules(&self, request: Request<ListSchedulesRequest>) -> Answer<ListSchedulesResponse> {
        Ok(Response::new(self.schedules()?.list_schedules(vouched(request)?).await.map_err(relayed)?.into_inner()))
    }

    type WatchSchedulesStream = Messages<WatchSchedulesResponse>;

    async fn watch_schedules(&self, request: Request<WatchSchedulesRequest>) -> Answer<Self::WatchSchedulesStream> {
        let principal = principal(&request, Access::Read)?;
        let lists = self.schedules()?.watch_schedules(vouched(request)?).await.map_err(relayed)?.into_inner();
        Ok(Response::new(self.stream(&principal, lists).map(|list| list?.map_err(relayed)).boxed()))
    }

    async fn remove_schedule(&self, request: Request<RemoveScheduleRequest>) -> Answer<RemoveScheduleResponse> {
        let (place, agent) = (afar(&request).ok(), caller(&request)?);
        let removed = self.schedules()?.remove_schedule(vouched(request)?).await.map_err(relayed)?.into_inner();
        if let Some(Schedule { id, plan, token, .. }) = &removed.schedule {
            let text = format!("removed the schedule {} of {token}", plan.as_ref().map_or(id, |plan| &plan.name));
            self.control.journal.write(match place {
                Some(place) => place.record(format!("{text} {place}")),
                None => Record::new(EntryKind::Action, Some(&agent), text),
            });
            self.stand_ins.remove(id)?;
        }
        Ok(Response::new(removed))
    }

    async fn report_run(&self, request: Request<ReportRunRequest>) -> Answer<ReportRunResponse> {
        let (token, agent) = (principal(&request, Access::Read)?, caller(&request)?);
        let refused = || Error::new(Reason::Forbidden, "only a schedule reports its runs", "use TellOwner");
        let (terms, ReportRunRequest { outcome, text: answer, failed, notice }) =
            (token.schedule.as_ref().ok_or_else(refused)?, request.into_inner());
        let title =
            format!("{}: {}", terms.name, one_line(&self.masking.secrets.masked(text("outcome", &outcome, 40)?)));
        let text = clipped(&self.masking.secrets.masked(answer), MAX_REPORT_CHARS).into_owned();
        self.overlay
            .report(Report { tag: terms.report_tag(notice), title: title.clone(), text, is_failure: failed })
            .await?;
        self.control.journal.write(Record::new(EntryKind::Action, Some(&agent), format!("told the owner of {title}")));
        Ok(Response::new(ReportRunResponse {}))
    }
}
