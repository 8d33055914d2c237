//! What waits for the owner, as an owner who is afar is told of it.

use phoned_proto::v1::{self, Answer, ApprovalKind};
use tokio::time::Instant;

use super::machine::Machine;
use super::{OpenQuestion, seconds, shown_name};
use crate::screen::rect_to_proto;
use crate::store::{Agent, rules_to_proto, sha256};

const ID_CHARS: usize = 8;

pub struct Waiting {
    pub approval: v1::Approval,
    pub agent: Agent,
    /// The number by which the phone knows it.
    pub number: u64,
}

impl Waiting {
    /// `salt` must be random, such as a lease's id. The id is a hash of it and of all that is shown, so no id fits a
    /// request that has changed, or one of another phone or from before a restart.
    pub fn new(salt: &str, number: u64, agent: &Agent, shown: v1::Approval) -> Self {
        let mut id = sha256(&format!("{salt} {number} {:?}", (shown.kind, &shown.note, &shown.text, &shown.facts)));
        id.truncate(ID_CHARS);
        let approval = v1::Approval { id, agent: agent.name.clone(), token: agent.principal.clone(), ..shown };
        Self { approval, agent: agent.clone(), number }
    }
}

fn offered(answers: impl IntoIterator<Item = (Answer, bool)>) -> Vec<i32> {
    answers.into_iter().filter(|(_, is_offered)| *is_offered).map(|(answer, _)| answer.into()).collect()
}

impl OpenQuestion {
    pub fn for_afar(&self, now: Instant, salt: &str, agent: &Agent, note: &str) -> Waiting {
        let asked = &self.asked;
        let shown = v1::Approval {
            kind: ApprovalKind::Action.into(),
            note: note.to_owned(),
            text: asked.text.clone(),
            facts: asked.facts.clone(),
            rules: rules_to_proto(&asked.rules),
            target: asked.target.map(rect_to_proto),
            seconds_left: Some(seconds(self.ends.saturating_duration_since(now))),
            answers: offered([
                (Answer::Allow, true),
                (Answer::AllowForTask, asked.offers_task),
                (Answer::AllowAlways, asked.offers_always),
                (Answer::Deny, true),
            ]),
            ..v1::Approval::default()
        };
        Waiting::new(salt, self.id, agent, shown)
    }
}

impl Machine {
    pub fn waiting(&self, now: Instant) -> impl Iterator<Item = Waiting> + use<> {
        let mut all = [self.waiting_action(now), self.waiting_card(now), self.waiting_sign_in(now)];
        all.iter_mut().flatten().for_each(|waiting| waiting.approval.background = self.is_background);
        all.into_iter().flatten()
    }

    fn waiting_action(&self, now: Instant) -> Option<Waiting> {
        let (open, holder) = self.open_question().zip(self.holder.as_ref())?;
        Some(open.for_afar(now, &holder.id, &holder.agent, &holder.note))
    }

    fn waiting_card(&self, now: Instant) -> Option<Waiting> {
        let ((card, waiter), words) = self
            .shown_card()
            .filter(|(card, _)| card.needs_unlock || self.countdown != Some(std::time::Duration::ZERO))
            .zip(self.card_for_overlay(now))?;
        let standing = words.standing.iter().map(|grant| format!("You already let it: {grant}"));
        let grants = words.grants.iter().map(|grant| format!("“Go ahead” also lets it: {grant}"));
        let (kind, wish) = match card.needs_unlock {
            true => (ApprovalKind::SignIn, "waits for someone to unlock the phone"),
            false if self.is_background => (ApprovalKind::Card, "wants to work in the background"),
            false => (ApprovalKind::Card, "wants to use the phone"),
        };
        let shown = v1::Approval {
            kind: kind.into(),
            note: words.note.clone(),
            text: format!("{} {wish}", words.agent),
            facts: standing.chain(grants).collect(),
            rules: rules_to_proto(&card.offer.grants),
            seconds_left: (!card.needs_unlock).then(|| u32::try_from(words.remaining_ms / 1000).unwrap_or(u32::MAX)),
            answers: offered([
                (Answer::Allow, !card.needs_unlock),
                (Answer::DontAsk, !card.needs_unlock),
                (Answer::Deny, true),
            ]),
            ..v1::Approval::default()
        };
        Some(Waiting::new(&waiter.id, card.id, &waiter.agent, shown))
    }

    fn waiting_sign_in(&self, now: Instant) -> Option<Waiting> {
        let (salt, agent, note, need, ends) = match (&self.holder, &self.parting) {
            (Some(holder), _) => (&holder.id, &holder.agent, &holder.note, &holder.notices.needs_owner, None),
            (None, Some(left)) => (&left.id, &left.agent, &left.banner.note, &left.banner.message, Some(left.ends)),
            (None, None) => return None,
        };
        let shown = || v1::Approval {
            kind: ApprovalKind::SignIn.into(),
            note: note.clone(),
            text: format!("{} needs someone at the phone", shown_name(agent)),
            facts: vec![format!("Why: {need}")],
            seconds_left: ends.map(|ends| seconds(ends.saturating_duration_since(now))),
            answers: offered([(Answer::Reply, self.holder.is_some())]),
            ..v1::Approval::default()
        };
        (!need.is_empty()).then(|| Waiting::new(salt, 0, agent, shown()))
    }
}
