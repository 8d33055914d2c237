//! What a model is told before it sees the screen. It is said once, after the fixed system prompt, so no cache is spoilt.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::{
    AcquireLeaseRequest, GetCapabilitiesRequest, GetDeviceRequest, GetDeviceResponse, GetStatusRequest, Notification,
    Rule,
};
use phoned_proto::{Named, Result, time_zone};
use tokio::time::Instant;

use super::background;
use super::conversation::{Kind, Observation};
use super::runner::Runner;
use crate::config::Mode;
use crate::event::{Event, Step};
use crate::notes::Notes;
use crate::record::RunRecord;
use crate::tools::{NEED_TERMUX, PLAN, notifications};

const CLOCK: &str = "%A %F %R";
const LEAVE_SCREEN: &str = "The owner may be using the phone, and you have not taken it. The notification tools work \
    without it, so prefer them. Any tool that reads or drives the screen takes the phone.";
const LEAVE_BACKGROUND: &str = "The notification tools work with no display, so prefer them.";

impl Runner {
    /// `apps` are those that the run is kept to, if any.
    pub async fn brief(&mut self, apps: &[String], earlier: Option<&RunRecord>) -> Result<()> {
        // A phone that cannot be reached is reported by the first read.
        let device = self.context.client.device().get_device(GetDeviceRequest {}).await;
        let device = device.map(tonic::Response::into_inner);
        let (time, clock) = clock(device.as_ref().unwrap_or(&GetDeviceResponse::default()));
        self.clock = Some((time, Instant::now()));
        let mut sentences = vec![clock, self.rules(apps).await];
        sentences.extend(self.is_in_background().then(|| background::BRIEFING.to_owned()));
        if device.is_ok_and(|device| device.outside_termux) && self.session.is_some() {
            sentences.push(format!("Here {NEED_TERMUX} do not work: use an app."));
        }
        self.conversation.add_rule(&sentences.join(" "));
        // A model wrote them, perhaps at a screen's bidding, so they are data.
        let notes: Vec<_> = Notes::of(&self.context.home).all()?.iter().map(|note| quoted(note)).collect();
        if !notes.is_empty() {
            self.conversation.add(Observation::remark("Notes from earlier runs", notes.join("; ")));
        }
        let Some(earlier) = earlier else { return Ok(()) };
        let mut chain = Vec::new();
        let mut before = earlier.start.resumes.clone();
        while let Some(record) =
            before.and_then(|id| RunRecord::find(&self.context.home, &id).ok()).filter(|_| chain.len() < 20)
        {
            before = record.start.resumes.clone();
            chain.push(record);
        }
        chain.iter().rev().chain([earlier]).for_each(|record| self.add_earlier_run(record));
        self.conversation.add_rule("The run stopped there and has been resumed. Do not repeat what is already done.");
        if self.is_in_background() {
            self.conversation.add_rule(background::EMPTY_AGAIN);
        }
        self.conversation.shrink();
        Ok(())
    }

    fn add_earlier_run(&mut self, record: &RunRecord) {
        for event in &record.events {
            match event {
                Event::Words { from, text } => self.conversation.add_words(*from, text),
                Event::Step(step) => {
                    let heading = format!("{}. {}", step.step, step.choice.summary);
                    let told = Observation::remark(&heading, step.outcome.capsule.clone());
                    let kind = match (&*step.choice.tool, &*step.verdict) {
                        ("remember", _) => Kind::Note,
                        (PLAN, Step::ALLOWED) => Kind::Plan,
                        _ => Kind::Other,
                    };
                    self.conversation.add(Observation { kind, ..told });
                    self.context.results.lock().insert(step.step, step.outcome.text.clone());
                    self.earlier_steps = step.step;
                }
                _ => {}
            }
        }
        if let Some((step, choice)) = record.unfinished() {
            let heading = format!("{step}. {}", choice.summary);
            self.conversation.add(Observation::remark(&heading, "[begun; it may or may not have happened]".to_owned()));
            self.earlier_steps = step;
        }
    }

    /// Ends the line on the budget. A run may wait for people for hours.
    pub fn time_of_day(&self) -> String {
        let Some((then, when)) = self.clock else { return String::new() };
        let now = then.checked_add(when.elapsed()).unwrap_or(then);
        format!(". It is {}", now.strftime(if now.date() == then.date() { "%R" } else { CLOCK }))
    }

    async fn granted_in_advance(&self, request: &AcquireLeaseRequest) -> Vec<i32> {
        let capabilities = self.context.client.system().get_capabilities(GetCapabilitiesRequest {}).await;
        let granted = capabilities.map(|it| it.into_inner().rules).unwrap_or_default();
        request.allow().filter(|rule| granted.contains(&rule.name())).map(i32::from).collect()
    }

    /// Whoever wrote them has no say in the run, so they are data.
    pub fn brief_on_schedule(&mut self, causes: &[Notification]) -> Result<()> {
        let leave = match (self.context.leaves_screen, self.is_in_background()) {
            (false, _) => "",
            (true, false) => LEAVE_SCREEN,
            (true, true) => LEAVE_BACKGROUND,
        };
        self.conversation.add_rule(&format!("A schedule started this run. Its owner is shown your answer. {leave}"));
        if !self.context.allow.contains(&Rule::Send.into()) {
            self.conversation
                .add_rule("The owner is shown each reply to approve before it is sent, so do not ask first.");
        }
        if !causes.is_empty() && !self.context.allow.contains(&Rule::Private.into()) {
            self.conversation.add_rule("You may be shown only the notifications that the schedule listens for.");
        }
        for cause in causes {
            let heading = match cause.news_time.is_empty() && !cause.messages.is_empty() {
                true => "A notification that started this run; this phone's last message crossed the one before it",
                false => "A notification that started this run",
            };
            self.notice(format!("started by a notification of {}", one_line(&cause.package)));
            let told = Observation::remark(heading, notifications::described(vec![cause.clone()])?);
            self.conversation.add(Observation { kind: Kind::Note, ..told });
        }
        Ok(())
    }

    async fn rules(&self, apps: &[String]) -> String {
        let allowed = match (&self.session, &self.deferred_lease) {
            (Some(session), _) => session.lease().allowed.clone(),
            (None, Some(request)) => self.granted_in_advance(request).await,
            (None, None) => return "This run is read-only: you can read the screen and change nothing.".to_owned(),
        };
        let granted = allowed.iter().filter_map(|rule| Rule::try_from(*rule).ok()).map(Named::name);
        let granted = granted.collect::<Vec<_>>().join(", ");
        let status = self.context.client.device().get_status(GetStatusRequest {}).await;
        let is_unattended =
            status.is_ok_and(|status| status.into_inner().sharing.is_some_and(|it| it.unattended && !it.owner_listens));
        let mut sentences = vec![format!(
            "Rules granted to this run: {}. Only an effect such as send or pay, a tool that reads the owner's data \
             (private) and a tap on a screen with no text (blind) need one. Just make the call: if it lacks its rule, it {}.",
            if granted.is_empty() { "none" } else { &granted },
            if is_unattended { "is refused, and does nothing" } else { "is put to the owner for approval" },
        )];
        sentences.extend((!apps.is_empty()).then(|| format!("You may use only these apps: {}.", apps.join(", "))));
        sentences.extend((self.settings.mode() == Mode::Ask).then(|| "A person confirms each change.".to_owned()));
        sentences.join(" ")
    }
}

/// The time, and a sentence that gives it.
fn clock(device: &GetDeviceResponse) -> (DateTime, String) {
    // These go into a sentence of the agent's own, so nothing but a name may pass.
    let name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "/_+-".contains(c)) && !text.is_empty();
    let phones = Pieces::parse(&device.local_time)
        .ok()
        .and_then(|time| Some((time.date().to_datetime(time.time()?), time.to_numeric_offset()?)));
    let Some((time, offset)) = phones else {
        let now = Timestamp::now().to_zoned_datetime(time_zone::local());
        return (
            now.datetime(),
            format!("By this computer's clock it is {} (UTC{}).", now.strftime(CLOCK), now.offset()),
        );
    };
    let zone = if name(&device.time_zone) { format!("{}, ", device.time_zone) } else { String::new() };
    let language =
        if name(&device.language) { format!(", and its language is {}", device.language) } else { String::new() };
    (time, format!("On the phone it is {} ({zone}UTC{offset}){language}.", time.strftime(CLOCK)))
}
