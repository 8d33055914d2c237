//! What the owner sees and does from afar, with their token.

use std::sync::Arc;

use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{self, AgentName, Answer, ApprovalKind};
use phoned_proto::{Error, Named, Reason, Result};
use phoned_wire::owner::{self, OwnerAct};
use tokio::time::Instant;

use super::state::EVICTED;
use super::{Control, ControlState};
use crate::device::DisplayId;
use crate::lease::{Machine, Place, Waiting, shown_name};
use crate::screen::rect_to_proto;
use crate::store::{Agent, rules_to_proto};

/// The owner is listening for as long as this lasts.
pub struct Listening(Arc<Control>);

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.update(|state, _| state.listeners -= 1);
    }
}

impl Control {
    pub fn listen(self: &Arc<Self>) -> Listening {
        self.update(|state, _| state.listeners += 1);
        Listening(self.clone())
    }

    pub fn approvals(&self) -> Vec<v1::Approval> {
        self.update(|state, now| state.waiting(now).into_iter().map(|waiting| waiting.approval).collect())
    }

    pub fn drivers(&self) -> v1::WatchDriversResponse {
        self.update(|state, now| {
            let (sharing, readers) = (Some(state.sharing(now)), state.readers.list(now));
            let listeners = state.notification_listeners.list(now);
            let background = state.background_id().map(|_| work_on(state.display(now, DisplayId::BACKGROUND)));
            let v1::BackgroundWork { doing, target, message, rules, inputs } =
                work_on(state.display(now, DisplayId::MAIN));
            v1::WatchDriversResponse { sharing, readers, listeners, doing, target, message, rules, inputs, background }
        })
    }

    /// Gives what was answered.
    pub fn answer(&self, id: &str, answer: Answer, text: String, place: &Place) -> Result<v1::Approval> {
        self.update(|state, now| state.answer(now, id, answer, text, place))
    }

    /// Gives the agent that gets it, unless it waits for the next driver.
    pub fn talk(&self, text: String, to: Option<&AgentName>, place: &Place) -> Result<Option<Agent>> {
        self.update(|state, _| {
            let meant = to.map(|name| state.find_agent(name)).transpose()?;
            let found = state.holders().find(|(_, holder)| meant.as_ref().is_none_or(|agent| holder.agent == *agent));
            if meant.is_some() && found.is_none() {
                return Err(Error::new(Reason::NotFound, "that agent does not have the phone", STATUS_HINT));
            }
            let display = found.map_or(DisplayId::MAIN, |(display, _)| display);
            Ok(state.talk(text, None, display, place))
        })
    }

    /// With nobody named, the driver.
    pub fn evict(&self, who: Option<&AgentName>, place: &Place) -> Result<Agent> {
        self.update(|state, now| {
            let nobody = || Error::new(Reason::NotFound, "nobody has the phone", "name an agent that waits");
            let driver = || state.holders().next().map(|(_, holder)| holder.agent.clone()).ok_or_else(nobody);
            let agent = who.map_or_else(driver, |name| state.find_agent(name))?;
            state.evict(now, &agent, place);
            Ok(agent)
        })
    }

    pub fn move_up(&self, who: &AgentName, place: &Place) -> Result<()> {
        self.update(|state, _| {
            let agent = state.find_agent(who)?;
            if !state.displays.values_mut().any(|machine| machine.move_up(&agent)) {
                return Err(Error::new(Reason::NotFound, "that agent is not waiting for the phone", STATUS_HINT));
            }
            state.records.push(place.record(format!("moved {} to the front {place}", one_line(&shown_name(&agent)))));
            Ok(())
        })
    }

    pub fn stop_all(&self, place: &Place) {
        self.update(|state, now| state.owner_did(now, OwnerAct::Stop {}, place));
    }
}

fn work_on(Machine { holder, inputs, .. }: &Machine) -> v1::BackgroundWork {
    let notices = holder.as_ref().map(|holder| holder.notices.clone()).unwrap_or_default();
    let rules = rules_to_proto(holder.iter().flat_map(|holder| holder.allowed.keys()));
    let (doing, target, message) = (notices.doing, notices.target.map(rect_to_proto), notices.message);
    v1::BackgroundWork { doing, target, message, rules, inputs: *inputs }
}

const STATUS_HINT: &str = "`phonectl status` shows who drives and who waits";

impl ControlState {
    fn waiting(&self, now: Instant) -> Vec<Waiting> {
        let machines = self.displays.values().flat_map(|machine| machine.waiting(now));
        self.requests.waiting(now).chain(machines).chain(self.waiting_questions()).collect()
    }

    fn answer(&mut self, now: Instant, id: &str, answer: Answer, text: String, place: &Place) -> Result<v1::Approval> {
        let found = self.waiting(now).into_iter().find(|it| it.approval.id.eq_ignore_ascii_case(id.trim()));
        let Waiting { approval, agent, number } = found.ok_or_else(|| {
            let message = format!(
                "no request {} waits on this phone, so nothing was done: it was answered, changed or ran out",
                quoted(&clipped(id, 40))
            );
            Error::new(Reason::NotFound, message, "`phonectl approvals` lists what waits, and `log` what was answered")
        })?;
        if !approval.answers().any(|offered| offered == answer) {
            let hint = match approval.answers.is_empty() {
                true => "only someone at the phone can deal with it",
                false => "`phonectl approvals` shows the answers that it takes",
            };
            return Err(Error::invalid(format!("that {} does not take that answer", approval.kind().name()), hint));
        }
        let on_action = |answer| OwnerAct::Answer { approval: number, answer };
        let act = match (approval.kind(), answer) {
            (ApprovalKind::Action, Answer::Allow) => on_action(owner::Answer::AllowOnce),
            (ApprovalKind::Action, Answer::AllowForTask) => on_action(owner::Answer::AllowForTask),
            (ApprovalKind::Action, Answer::AllowAlways) => on_action(owner::Answer::AllowAlways),
            (ApprovalKind::Action, _) => on_action(owner::Answer::Deny),
            (_, Answer::Allow) => OwnerAct::Go { card: number },
            (_, Answer::DontAsk) => OwnerAct::DontAsk { card: number },
            (kind, Answer::Reply) => {
                let question = (kind == ApprovalKind::Question).then_some(number);
                OwnerAct::Talk { text, question, background: approval.background }
            }
            _ => {
                self.evict(now, &agent, place);
                return Ok(approval);
            }
        };
        self.owner_did(now, act, place);
        Ok(approval)
    }

    /// Without the bar, a client that takes the lease by itself would have the phone back at its next command.
    fn evict(&mut self, now: Instant, agent: &Agent, place: &Place) {
        self.evicted.insert(agent.clone(), now + EVICTED);
        self.records.push(place.record(format!("evicted {} {place}", one_line(&shown_name(agent)))));
        self.displays.values_mut().for_each(|machine| machine.evict(now, agent));
    }

    fn find_agent(&self, AgentName { agent: name, token }: &AgentName) -> Result<Agent> {
        let (name, token) = (name.trim(), token.trim());
        let is_meant = |agent: &&Agent| match token {
            "" => agent.name == name || format!("{}: {}", agent.principal, agent.name) == name,
            _ => agent.name == name && agent.principal == token,
        };
        let claimants = self.displays.values().flat_map(Machine::claims).map(|claim| &claim.agent);
        let mut found =
            claimants.chain(self.requests.askers()).chain(self.notification_listeners.agents()).filter(is_meant);
        let name = quoted(&clipped(name, 120));
        let missing =
            || Error::new(Reason::NotFound, format!("no agent named {name} drives, waits or listens"), STATUS_HINT);
        let first = found.next().ok_or_else(missing)?;
        match found.find(|other| *other != first) {
            None => Ok(first.clone()),
            Some(_) => Err(Error::invalid(format!("several agents are named {name}"), "write it as 'TOKEN: NAME'")),
        }
    }
}
