//! Asks the policy about each input. What is judged is worked out from the input itself, which the permit then carries.

use std::collections::BTreeSet;
use std::time::Duration;

use phoned_policy::{Act, Fact, FactKind, Rule, Sight, Verdict};
use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{App, Channel, Key};
use phoned_proto::{Error, Named, Reason, Result};
use phoned_wire::frame::{HiddenField, ViewAction};
use phoned_wire::{Flags, Point};

use super::Driver;
use super::approval::{Case, Demand, squeeze};
use super::background::Loan;
use super::private::check_not_withheld;
use super::receipt::Due;
use super::run::Sending;
use super::view_action::act_on;
use crate::device::{Focus, Gesture, Input, JudgedScreen, Permit, Strokes, TextInput, TextRoute};
use crate::privacy::Snapshot;
use crate::screen::{Item, Screen};
use crate::store::secret_names;

/// An input as the policy and the owner know it.
struct ProposedInput<'a> {
    act: Act<'a>,
    /// Completes "NAME wants to ...", before the target's name.
    verb: String,
    /// What the field will hold, with secrets masked.
    draft: Option<String>,
    /// The owner's text that it would replace or cut into.
    replaces: Option<&'a str>,
    /// The secrets that it would type where they are not bound.
    loose_secrets: BTreeSet<String>,
    /// It does `act` twice, with no read in between.
    is_double: bool,
    loan: Option<Loan>,
}

/// What is to be typed.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    /// With its secrets filled in.
    pub text: &'a str,
    pub secrets: &'a BTreeSet<String>,
    pub append: bool,
}

impl<'a> ProposedInput<'a> {
    fn of(input: &'a Input, screen: &Screen) -> Result<Self> {
        let (act, verb) = match *input {
            Input::Touch { gesture: Gesture { from, to, hold, .. }, .. } => {
                match (from == to, hold > Gesture::TAP_HOLD) {
                    (true, false) => (Act::Tap(from), press_verb(hold).to_owned()),
                    (true, true) => (Act::LongPress(from), press_verb(hold).to_owned()),
                    (false, false) => (Act::Swipe { from, to }, "swipe".to_owned()),
                    (false, true) => (Act::Drag { from, to }, "drag".to_owned()),
                }
            }
            Input::Strokes { ref strokes, .. } => match strokes {
                Strokes::DoubleTap(at) => (Act::Tap(*at), "double-tap".to_owned()),
                Strokes::Pinch { fingers, .. } => (Act::Pinch(*fingers), "pinch".to_owned()),
                Strokes::Path { points, .. } => (Act::Path(points), "trace a path on".to_owned()),
            },
            Input::View { ref view, ref action } => {
                let verb = match action {
                    ViewAction::Named(_) => "choose",
                    ViewAction::Link { .. } => "tap",
                    ViewAction::SetRange { .. } => "set",
                };
                (act_on(screen, view, action)?, verb.to_owned())
            }
            Input::Key { key: Key::Enter, .. } => (Act::Enter, "press enter on".to_owned()),
            Input::Key { key, .. } => {
                (if leaves_screen(key) { Act::Leave } else { Act::Key }, format!("press {}", key.name()))
            }
            Input::Launch { ref app, .. } => (Act::Leave, format!("launch {}", describe_app(app))),
            Input::Stop(ref app) => (Act::Leave, format!("stop {}", describe_app(app))),
            Input::OpenLink { ref url, .. } => (Act::Link(url), format!("open {}", describe_link(url))),
            Input::Borrowing(ref start) => return Self::of(start, screen),
            Input::OpenTestScreen(_) => (Act::Leave, "open the test screen".to_owned()),
        };
        let is_double = matches!(input, Input::Strokes { strokes: Strokes::DoubleTap(_), .. });
        Ok(Self { act, verb, draft: None, replaces: None, loose_secrets: BTreeSet::new(), is_double, loan: None })
    }
}

impl Driver<'_> {
    /// Judges `input` on the read that it was aimed with, and sends it.
    pub async fn send(&self, on: &Snapshot, input: Input) -> Result<Channel> {
        let loan = self.check_for_background(on, &input).await?;
        let input = if loan.is_some() { Input::Borrowing(Box::new(input)) } else { input };
        let again = if input.depends_on_window() { self.picture_before(on, input.touch_point()).await? } else { None };
        let on = again.as_deref().unwrap_or(on);
        let mut proposed = ProposedInput { loan, ..ProposedInput::of(&input, &on.screen)? };
        // Scripts empty a field by pressing it many times over.
        if let (Input::Key { key: Key::Backspace, .. }, Some(field)) = (&input, on.screen.focused_field()) {
            proposed.replaces = self.owners_text(on, field).filter(|_| !self.is_query(on, field));
        }
        // Leaving is all that works on a denied app's screen, or on one that needs a person.
        if !matches!(proposed.act, Act::Leave | Act::Link(_)) {
            self.check_drivable(on)?;
        }
        let due = self.judge(on, &proposed)?;
        self.deliver(on, input, Sending::Input, due).await
    }

    /// Hides the keyboard ahead of an action, which may then still be refused, approved or repeated as a whole.
    pub async fn hide_keyboard_first(&self, on: &Snapshot) -> Result<()> {
        let input = Input::Key { key: Key::HideKeyboard, focus: Focus::NoField };
        self.check_drivable(on)?;
        self.deliver(on, input, Sending::Preparation, None).await?;
        self.run.journal("pressed back, to hide the keyboard");
        Ok(())
    }

    /// Whether `text` may go into `field`. With no field, it goes to whatever has focus.
    pub fn check_text(&self, on: &Snapshot, field: Option<&Item>, Text { text, secrets, append }: Text) -> Result<()> {
        self.check_drivable(on)?;
        let old = field.filter(|_| append).map_or("", |field| &field.element.value);
        let draft = format!("{old}{}", self.view().secrets().masked(text.to_owned()));
        let replaces = field.filter(|_| !append).and_then(|field| {
            let held = self.owners_text(on, field)?;
            (!keeps(&draft, held) && !self.is_query(on, field)).then_some(held)
        });
        // A browser sends what is in a link to whoever is named there, whichever site the secret was meant for.
        let loose_secrets = match has_link(&draft) {
            true => secrets | &secret_names(old),
            false => secrets
                .iter()
                .filter(|it| !self.view().secrets().is_bound_to(it, on.screen.package()))
                .cloned()
                .collect(),
        };
        let act = Act::Type { field: field.map(|field| field.node) };
        let verb = "type".to_owned();
        let typing =
            ProposedInput { act, verb, draft: Some(draft), replaces, loose_secrets, is_double: false, loan: None };
        if let Some(due) = self.judge(on, &typing)? {
            self.run.approvals.lock().typing_due.get_or_insert(Some(due));
        }
        Ok(())
    }

    fn is_query(&self, on: &Snapshot, field: &Item) -> bool {
        self.masking().rulebook.current().is_query(&on.screen.outline, field.node)
    }

    /// What a field holds, if that is a long text which the caller did not type.
    fn owners_text<'s>(&self, on: &'s Snapshot, field: &Item) -> Option<&'s str> {
        let node = on.screen.outline.node(field.node);
        (!node.is(Flags::SHOWING_HINT | Flags::PASSWORD) && self.run.is_owners_text(&node.text)).then_some(&node.text)
    }

    /// Judges `text` as [`Self::check_text`] does, and types it. `None` if the field takes no text by that route.
    pub async fn type_text(
        &self,
        on: &Snapshot,
        field: Option<&Item>,
        typed @ Text { text, append, .. }: Text<'_>,
        route: TextRoute,
    ) -> Result<Option<Channel>> {
        let again = if field.is_none() { self.picture_before(on, None).await? } else { None };
        let on = again.as_deref().unwrap_or(on);
        self.check_text(on, field, typed)?;
        let node = field.map(|field| on.screen.outline.node(field.node));
        let old = node.map_or(String::new(), |node| self.unmasked_contents(node));
        let whole = self.view().secrets().masked(if append { format!("{old}{text}") } else { text.to_owned() });
        let focus = focus_on(&on.screen);
        // A password is drawn as dots.
        if matches!(focus, Focus::Hidden(HiddenField { password: false, .. })) && !secret_names(&whole).is_empty() {
            self.masking().fields.note_hidden(on.screen.tree().focused_window());
        }
        let owners = field.and_then(|field| self.owners_text(on, field));
        if owners.is_none_or(|owners| !keeps(&whole, owners)) {
            self.run.note_own_text(&whole);
        }
        let input = TextInput {
            field: field.map(Item::bounds).unwrap_or_default(),
            focus,
            old,
            text: text.to_owned(),
            append,
            route,
        };
        let (sent, due) = (self.run.sent(), self.run.approvals.lock().typing_due.clone().flatten());
        let permit = self.permit(on, input, None, Sending::Input, due);
        let typed = self.noting_input(self.reader.display.type_text(permit)).await;
        if self.run.sent() > sent {
            self.run.approvals.lock().typing_due.as_mut().map(Option::take);
        }
        typed
    }

    pub(super) async fn deliver(
        &self,
        on: &Snapshot,
        input: Input,
        sending: Sending,
        due: Option<Due>,
    ) -> Result<Channel> {
        let touch = input.touch_point();
        self.noting_input(self.reader.display.send(self.permit(on, input, touch, sending, due))).await
    }

    fn permit<C>(
        &self,
        on: &Snapshot,
        input: C,
        touch: Option<Point>,
        sending: Sending,
        due: Option<Due>,
    ) -> Permit<C> {
        let screen = JudgedScreen::new(on.screen.tree(), on.time, on.screen.package(), touch);
        self.run.permit(input, Some(screen), sending, due)
    }

    /// No read that began before the input ended may stand for the screen after it.
    pub async fn noting_input<T>(&self, sending: impl Future<Output = T>) -> T {
        self.reader.note_input();
        let sent = sending.await;
        self.reader.note_input();
        sent
    }

    fn verdict(&self, on: &Snapshot, act: Act) -> Verdict {
        let screen = &on.screen;
        let sight = match on.unread {
            Some(_) => Sight::Unread,
            None if screen.origin.views_hidden || screen.tree().truncated => Sight::SensitiveViewsHidden,
            None => Sight::Full,
        };
        self.masking().rulebook.current().judge(&screen.outline, act, sight)
    }

    /// Refuses two taps on what one tap would already commit to.
    pub fn check_two_taps(&self, on: &Snapshot, at: Point) -> Result<()> {
        let verdict = self.verdict(on, Act::Tap(at));
        let Some(rule) = verdict.rule.filter(|rule| *rule != Rule::Blind) else { return Ok(()) };
        let message = format!(
            "no agent may double-tap {}: one tap there needs the {rule} rule, and most apps take a double tap for two",
            quoted(&clipped(&verdict.subject, 80))
        );
        Err(Error::new(Reason::Forbidden, message, "tap it once").with("rule", rule))
    }

    fn judge(&self, on: &Snapshot, input: &ProposedInput) -> Result<Option<Due>> {
        self.call.check()?;
        let screen = &on.screen;
        check_not_withheld(self.view(), screen, input.act)?;
        if let (Act::Tap(at), true) = (input.act, input.is_double) {
            self.check_two_taps(on, at)?;
        }
        let verdict = self.verdict(on, input.act);
        // A field with no name of its own is called by what it holds, and this text goes into the journal.
        let is_contents = screen.items().any(|item| {
            !item.element.value.is_empty()
                && squeeze(&item.element.value).starts_with(squeeze(&verdict.subject).trim_end_matches('…'))
        });
        let doing = match input.act {
            Act::Enter | Act::Tap(_) | Act::LongPress(_) | Act::Path(_) | Act::Pinch(_)
                if is_contents && screen.items().all(|item| item.element.label != verdict.subject) =>
            {
                format!("{} a field", input.verb)
            }
            Act::Leave | Act::Key | Act::Link(_) | Act::Type { .. } => input.verb.clone(),
            _ => format!("{} {}", input.verb, clipped(&verdict.subject, 80)).trim_end().to_owned(),
        };
        if let Some(why) = verdict.forbidden {
            let message = format!("no agent may {}: {why}", one_line(&doing));
            return Err(Error::new(Reason::Forbidden, message, "leave that to the owner"));
        }
        let (effect, target) = (self.run.unmet_effect(), verdict.target);
        let needs_rule = verdict.rule.is_some()
            || effect.is_some()
            || input.replaces.is_some()
            || !input.loose_secrets.is_empty()
            || input.loan.is_some();
        let due =
            if needs_rule { self.run.require(self.demand(screen, input, verdict, effect, &doing))? } else { None };
        self.call.notice(|notices| (notices.doing, notices.target) = (doing, target));
        Ok(due)
    }

    /// The policy's rules, and those that the caller's own word, a loss of text and a loan add.
    fn demand(
        &self,
        screen: &Screen,
        input: &ProposedInput,
        verdict: Verdict,
        effect: Option<Rule>,
        doing: &str,
    ) -> Demand {
        let (is_link, is_typing) = (matches!(input.act, Act::Link(_)), input.draft.is_some());
        let mut rules: BTreeSet<_> = verdict.rule.into_iter().chain(verdict.also).collect();
        let mut reasons = Vec::from_iter(verdict.rule.map(|_| verdict.reason));
        let stakes = |rule| {
            let mut facts =
                if is_link { Vec::new() } else { self.masking().rulebook.current().stakes(&screen.outline, rule) };
            facts.retain(|fact| !is_typing || fact.kind != FactKind::Draft);
            facts
        };
        let mut facts = verdict.facts;
        // What cannot be seen may be a Pay or a Send button, so its approval is for every sum and text on the screen.
        if rules.contains(&Rule::Blind) && !is_link {
            let filled = screen.items().filter(|item| !item.element.value.is_empty());
            facts.extend(stakes(Rule::Blind));
            facts.extend(filled.map(|field| Fact { kind: FactKind::Draft, text: field.element.value.clone() }));
        }
        if let Some(draft) = &input.draft {
            facts.retain(|fact| fact.kind != FactKind::Draft);
            facts.push(Fact { kind: FactKind::Draft, text: draft.clone() });
        }
        let mut details = Vec::new();
        if let Some(old) = input.replaces {
            let count = old.chars().count();
            rules.insert(Rule::Delete);
            let (verb, advice) =
                if is_typing { ("replaces", "; appending would keep them") } else { ("cuts into", "") };
            reasons.push(format!("it {verb} {count} characters that this agent did not write{advice}"));
            details.push(format!("It {verb} these {count} characters: {old}"));
        }
        if let Some(loan) = &input.loan {
            rules.insert(Rule::Borrow);
            reasons.push(loan.reason());
            details.extend(loan.terms());
        }
        let package = screen.package().to_owned();
        let link = input.draft.as_deref().filter(|draft| has_link(draft));
        let into = link.unwrap_or(&package);
        let secrets: Vec<_> = input.loose_secrets.iter().map(|name| format!("{name}, into {into}")).collect();
        if !secrets.is_empty() {
            rules.insert(Rule::Secret);
            let place = link.map_or("an app that it is not bound to", |_| "a link");
            let names = Vec::from_iter(input.loose_secrets.iter().map(String::as_str));
            reasons.push(format!("it puts the secret {} into {place}", names.join(", ")));
            details.extend(link.map(|link| format!("Link: {link}")));
        }
        let declared = effect.filter(|rule| rules.insert(*rule)).map(|rule| {
            reasons.push(format!("the agent says that its effect is {rule}"));
            stakes(rule)
        });
        let subject = if is_typing { "" } else { doing }.to_owned();
        let (purpose, heading) = (self.call.purpose(), verdict.heading);
        let app = if screen.origin.app_label.is_empty() { screen.package() } else { &screen.origin.app_label };
        let leaves_app = is_link || input.loan.is_some();
        let mut place = if app.is_empty() || leaves_app { String::new() } else { format!(" in {app}") };
        if self.view().standing.is_background() {
            place += ", in the background";
        }
        let beyond_approval = (input.is_double && rules.contains(&Rule::Blind)).then_some(Rule::Blind);
        if beyond_approval.is_some() {
            reasons.push("two taps there are more than one approval can cover".to_owned());
        }
        Demand {
            deletes_by_shell: false,
            are_views_hidden: screen.origin.views_hidden,
            beyond_approval,
            case: Case { purpose, rules, package, subject, heading, facts, declared, details, secrets, is_typing },
            asked: format!("{doing}{place}"),
            refused: quoted(doing),
            why: reasons.join(", and "),
            target: verdict.target,
            apps: screen.packages().filter(|_| !leaves_app).map(str::to_owned).collect(),
            control: verdict.control,
        }
    }
}

pub fn focus_on(screen: &Screen) -> Focus {
    let hidden = |password| Focus::Hidden(HiddenField { package: screen.package().to_owned(), password });
    match screen.focused_field().map(|field| screen.outline.node(field.node)) {
        Some(field) if field.is(Flags::SENSITIVE) => hidden(field.is(Flags::PASSWORD)),
        Some(_) => Focus::Field,
        None if screen.origin.views_hidden && screen.tree().keyboard().is_some() => hidden(false),
        None => Focus::NoField,
    }
}

/// Whether a browser could take a word of it, with a secret in it, for an address. A mail address is none.
fn has_link(text: &str) -> bool {
    let is_address = |word: &str| {
        let has_host = word.split('.').skip(1).any(|after| after.starts_with(char::is_alphabetic));
        word.contains('.') && word.contains(['/', '?']) || has_host && !word.contains('@')
    };
    // A secret's name may have dots in it.
    let unnamed =
        secret_names(text).iter().fold(text.to_owned(), |text, name| text.replace(&format!("{name}}}}}"), "}}"));
    text.contains("://") || unnamed.split_whitespace().any(|word| word.contains("{{") && is_address(word))
}

/// Whether `old` still stands in `new`, however the two are spaced.
fn keeps(new: &str, old: &str) -> bool {
    squeeze(new).contains(&squeeze(old))
}

/// Whether the key acts on the system, and not on the app in front.
pub fn leaves_screen(key: Key) -> bool {
    use Key::{Back, HideKeyboard, Home, Lock, Notifications, QuickSettings, Recents, Wake};
    matches!(key, Back | HideKeyboard | Home | Lock | Notifications | QuickSettings | Recents | Wake)
}

pub fn press_verb(hold: Duration) -> &'static str {
    if hold > Gesture::TAP_HOLD { "long-press" } else { "tap" }
}

pub fn describe_app(app: &App) -> String {
    one_line(&if app.label.is_empty() {
        app.launch_name().to_owned()
    } else {
        format!("{} ({})", clipped(&app.label, 60), app.launch_name())
    })
}

/// Only the scheme and the host, since the rest of a link may be a secret.
pub fn describe_link(url: &str) -> String {
    match url::Url::parse(url) {
        Ok(link) if link.scheme().starts_with("http") => format!("a link to {}", link.host_str().unwrap_or_default()),
        Ok(link) => format!("a {}: link", clipped(link.scheme(), 30)),
        Err(_) => "a link".to_owned(),
    }
}
