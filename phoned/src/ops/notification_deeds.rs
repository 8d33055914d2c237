//! Replying to a notification, pressing its other actions, opening it and dismissing it.

use std::collections::BTreeSet;

use async_trait::async_trait;
use parking_lot::Mutex;
use phoned_policy::{Fact, FactKind, Rule};
use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{ActionResult, Channel};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::notifications::{Action, Deed, Notification, Use, semantic};

use crate::device::{Permit, needs_unlock};
use crate::gate::{Done, Driver, Needs, OffScreen, Operation, Plan, Reply, Run, ScreenAction, WAKE_PATIENCE};
use crate::privacy::Found;

pub enum Wish {
    /// `action` may be empty if only one takes text.
    Reply {
        action: String,
        text: String,
    },
    Press {
        action: String,
        effect: Option<Rule>,
    },
    Open,
    Dismiss,
}

pub struct UseNotification {
    key: String,
    wish: Wish,
    /// What the latest plan was for.
    planned: Mutex<Planned>,
}

#[derive(Default)]
struct Planned {
    posted: Notification,
    summary: String,
    takes_screen: bool,
}

/// What a wish comes to on one notification.
struct Step {
    deed: Deed,
    needs: Needs,
    /// "reply to" and "replied to".
    verbs: (String, String),
    needs_unlock: bool,
}

impl UseNotification {
    pub fn new(key: String, wish: Wish) -> Self {
        Self { key, wish, planned: Mutex::default() }
    }

    fn step(&self, run: &Run, found: &Found) -> Result<Step> {
        let plain = |deed, verbs: (&str, &str), takes_screen| Step {
            deed,
            needs: Needs { takes_screen, ..Needs::default() },
            verbs: (verbs.0.to_owned(), verbs.1.to_owned()),
            needs_unlock: false,
        };
        let cannot =
            |what: &str| Error::invalid(format!("that notification cannot be {what}"), "launch its app instead");
        match &self.wish {
            Wish::Open if !found.posted.can_open => Err(cannot("opened")),
            Wish::Open => Ok(plain(Deed::Open {}, ("open", "opened"), true)),
            Wish::Dismiss if !found.posted.can_dismiss => Err(cannot("dismissed")),
            Wish::Dismiss => Ok(plain(Deed::Dismiss {}, ("dismiss", "dismissed"), false)),
            Wish::Reply { action, text } => {
                let (index, Action { title, takes_screen, needs_unlock, .. }) = choose(found, action, true)?;
                let deed =
                    Deed::Reply { index, action: title.clone(), text: text.clone(), may_take_screen: takes_screen };
                let mut step = Step { needs_unlock, ..plain(deed, ("reply to", "replied to"), takes_screen) };
                let fact = |kind, text: &str| Fact { kind, text: text.to_owned() };
                step.needs.stakes =
                    vec![fact(FactKind::Recipient, &found.shown.recipient), fact(FactKind::Draft, text)];
                step.needs.rules = [Rule::Send].into();
                // A field may be for a sum to pay, or a comment, and only its action's name says so.
                let (rules, ..) = judge(run, found, &title, [""; 2])?;
                step.needs.rules.extend(rules.into_iter().filter(|rule| rule.gravity() > Rule::Send.gravity()));
                step.needs.facts = vec![format!("By its button: {}", found.shown.actions[index as usize].title)];
                Ok(step)
            }
            Wish::Press { action, effect } => {
                let (index, Action { title, takes_screen, needs_unlock, semantic, .. }) = choose(found, action, false)?;
                let name = quoted(&clipped(&found.shown.actions[index as usize].title, 60));
                let (mut rules, stakes, why) = judge(run, found, &title, [&found.shown.title, &found.shown.text])?;
                rules.extend(effect.iter().copied().chain(rule_of(semantic)));
                let deed = Deed::Press { index, action: title, may_take_screen: takes_screen };
                let verbs = (format!("press {name} on"), format!("pressed {name} on"));
                let facts = vec![format!("The notification says: {} | {}", found.shown.title, found.shown.text)];
                let needs = Needs { rules, stakes, why, facts, takes_screen, ..Needs::default() };
                Ok(Step { deed, needs, verbs, needs_unlock })
            }
        }
    }
}

fn judge(run: &Run, found: &Found, action: &str, said: [&str; 2]) -> Result<(BTreeSet<Rule>, Vec<Fact>, String)> {
    let verdict = run.view().rules().judge_notification_action(&found.posted.package, said, action);
    if let Some(checkpoint) = verdict.forbidden {
        let message = format!("that notification is {checkpoint}");
        return Err(Error::new(Reason::HumanRequired, message, "only a person may answer it: tell the owner"));
    }
    let mut stakes = verdict.facts;
    // The notification is shown whole. Its title is no dialog's question, and may be anybody's words.
    stakes.retain(|fact| matches!(fact.kind, FactKind::Amount | FactKind::Price));
    let why = if verdict.rule.is_some() { verdict.reason } else { String::new() };
    Ok((verdict.rule.into_iter().chain(verdict.also).collect(), stakes, why))
}

/// What an app says of its own action, in whatever language it is named.
fn rule_of(semantic: u32) -> Option<Rule> {
    match semantic {
        semantic::REPLY | semantic::CALL => Some(Rule::Send),
        semantic::DELETE => Some(Rule::Delete),
        semantic::THUMBS_UP | semantic::THUMBS_DOWN => Some(Rule::Social),
        _ => None,
    }
}

/// The one action with that title, as the caller was shown it, with its place among them all.
fn choose(Found { posted, shown }: &Found, title: &str, takes_text: bool) -> Result<(u32, Action)> {
    let of_kind = || (0..).zip(&shown.actions).filter(|(_, action)| action.takes_text == takes_text);
    let title = title.trim().to_lowercase();
    let mut fitting =
        of_kind().filter(|(_, it)| it.title.trim().to_lowercase() == title || takes_text && title.is_empty());
    let names = Vec::from_iter(of_kind().map(|(_, action)| quoted(&clipped(&action.title, 60)))).join(", ");
    let (reason, message) = match (fitting.next(), fitting.next()) {
        (Some((index, _)), None) => return Ok((index, posted.actions[index as usize].clone())),
        (Some(_), Some(_)) => (Reason::TargetAmbiguous, "several of that notification's actions fit"),
        _ if takes_text => (Reason::TargetNotFound, "that notification has no such action that takes a reply"),
        _ => (Reason::TargetNotFound, "that notification has no such action to press"),
    };
    let is_for_text =
        !takes_text && shown.actions.iter().any(|it| it.takes_text && it.title.trim().to_lowercase() == title);
    let hint = match names.is_empty() {
        _ if is_for_text => "that one takes text, so use reply".to_owned(),
        true => "open it instead".to_owned(),
        false => format!("name one of: {names}"),
    };
    Err(Error::new(reason, message, hint))
}

#[async_trait]
impl Operation for UseNotification {
    type Change = Use;
    type Output = Reply;

    fn intent(&self) -> String {
        let verb = match self.wish {
            Wish::Reply { .. } => "reply to",
            Wish::Press { .. } => "press an action of",
            Wish::Open => "open",
            Wish::Dismiss => "dismiss",
        };
        format!("{verb} a notification")
    }

    async fn plan(&self, run: &Run) -> Result<Plan<Use>> {
        let found = run.view().find_notification(&self.key).await?;
        let Step { deed, mut needs, verbs, needs_unlock: is_guarded } = self.step(run, &found)?;
        // So that the owner is not asked for what the phone would then refuse.
        if is_guarded && !needs.takes_screen && run.device().is_locked().await? {
            return Err(needs_unlock());
        }
        let Found { posted, shown } = found;
        let app = one_line(&clipped(if shown.app_label.is_empty() { &shown.package } else { &shown.app_label }, 60));
        needs.rules.extend((!run.view().may_listen()).then_some(Rule::Private));
        (needs.drives, needs.off_screen) = (needs.takes_screen, (!needs.takes_screen).then_some(OffScreen::Change));
        needs.doing = format!("{} a notification of {app}", verbs.0);
        needs.place = Some((shown.package, shown.key));
        let change = Use { key: posted.key.clone(), posted_ms: posted.posted_ms, title: posted.title.clone(), deed };
        let summary = format!("{} a notification of {app}", verbs.1);
        *self.planned.lock() = Planned { posted, summary, takes_screen: needs.takes_screen };
        needs.of(change)
    }

    async fn run(&self, permit: Permit<Use>, run: &Run) -> Result<Reply> {
        let Planned { posted, summary, takes_screen } = std::mem::take(&mut *self.planned.lock());
        match &self.wish {
            Wish::Reply { text, .. } => run.view().note_use_of(&posted, text),
            Wish::Press { .. } => run.view().note_use_of(&posted, ""),
            Wish::Open | Wish::Dismiss => {}
        }
        if takes_screen {
            return run.act(&Opening { permit: Mutex::new(Some(permit)), package: posted.package, summary }).await;
        }
        run.uninterrupted(run.device().use_notification(permit)).await?;
        run.journal(&summary);
        let result = ActionResult { summary, channel: Channel::Companion.into(), ..ActionResult::default() };
        Ok(Reply { result, ..Reply::default() })
    }
}

/// A use that has been judged already, and that leaves whatever is on the screen for the notification's app.
struct Opening {
    permit: Mutex<Option<Permit<Use>>>,
    package: String,
    summary: String,
}

#[async_trait]
impl ScreenAction for Opening {
    fn intent(&self) -> String {
        "open a notification".to_owned()
    }

    async fn run(&self, driver: &Driver<'_>) -> Result<Reply> {
        let before = driver.look_to_leave().await?;
        let permit =
            self.permit.lock().take().ok_or_else(|| Error::internal("a notification was to be opened twice"))?;
        driver.noting_input(driver.device().use_notification(permit)).await?;
        let has_come = |screen: &_| before.has_reaction_in(screen) && screen.package() == self.package;
        let after = driver.settle_on(WAKE_PATIENCE, has_come).await;
        let done = Done { summary: self.summary.clone(), channel: Channel::Companion, ..Done::default() };
        Ok(driver.report(&before, after, done))
    }
}
