//! Chooses the channel for each input. On either, the input carries a deadline that the phone checks.

use std::time::Duration;

use phoned_proto::v1::{Channel, Key};
use phoned_proto::{Error, Named, Reason, Result};
use phoned_wire::frame::{self, Call, Failure, GlobalAction, HiddenField, Outcome, Validity};

use super::adb::{apps, input};
use super::companion::{self, Connection};
use super::{Android, settings_links};
use crate::device::permit::SendCheck;
use crate::device::{Focus, Gesture, Input, JudgedScreen, Permit, PhoneTime, TextInput, TextRoute};

/// From this API level Android may drop the companion's gestures on a sensitive view, while reporting success.
pub const DROPS_GESTURES_FROM: u32 = 36;
/// An older companion ignores the flag.
const LAUNCHES_AFRESH_FROM: u32 = 9;
const LONGEST_UNSTOPPABLE: Duration = Duration::from_millis(1500);

impl Android {
    pub(super) async fn send_input(&self, Permit { change: input, check }: Permit<Input>) -> Result<Channel> {
        check_is_for_main(&check)?;
        if let Some(service) = self.companion.current()
            && let Some(call) = self.call_for(&service, &input)?
        {
            if let Some((link, line)) = self.prompt_launch(&input).await {
                return apps::run_am(&link, &check, &line).await.map(|()| Channel::Adb);
            }
            // A key event still reaches an editor that has no action for the companion to ask for.
            let has_fallback = matches!(call, Call::EditorAction { .. }) && self.adb.current().is_some();
            let is_declined = |code| has_fallback && code == Failure::Unsupported;
            if unless_declined(&service, &check, call, input.depends_on_window(), is_declined).await? {
                return Ok(Channel::Companion);
            }
        }
        match &input {
            Input::Touch { gesture, .. } => {
                input::send(&*self.adb_for("a touch").await?, &check, &input::gesture(*gesture)).await
            }
            Input::Strokes { strokes, may_be_sensitive } => {
                return self.send_strokes(strokes, *may_be_sensitive, &check).await;
            }
            Input::View { view, action } => return self.send_to_view(view, action, &check).await,
            Input::Key { key, .. } => {
                let link = self.adb_for(&format!("the {} key", key.name())).await?;
                input::send(&link, &check, &input::key(*key)).await
            }
            Input::Stop(app) => {
                apps::run_am(&*self.adb_for("stopping an app").await?, &check, &apps::stop_line(app)?).await
            }
            Input::Launch { app, fresh } => {
                let link = self.adb_for(if *fresh { "launching this app afresh" } else { "launching" }).await?;
                apps::run_am(&link, &check, &apps::launch_line(&link, app, *fresh).await?).await
            }
            Input::OpenLink { url, package } => {
                let (purpose, line) = match settings_links::line(url)? {
                    Some(line) => ("opening a page of Settings", line),
                    None => ("opening a link", apps::link_line(url, package)?),
                };
                apps::run_am(&*self.adb_for(purpose).await?, &check, &line).await
            }
            Input::OpenTestScreen(_) => Err(companion::unavailable()),
            Input::Borrowing(_) => Err(Error::internal("nothing is borrowed for the main screen")),
        }
        .map(|()| Channel::Adb)
    }

    /// `None` for an input that must go through adb, or that chooses its own channel.
    fn call_for(&self, service: &Connection, input: &Input) -> Result<Option<Call>> {
        let global = |action| Some(Call::Global { action });
        Ok(match *input {
            Input::Touch { gesture: Gesture { from, to, hold, travel }, may_be_sensitive, channel } => {
                let is_dropped = may_be_sensitive && service.welcome.api_level >= DROPS_GESTURES_FROM;
                let by_adb = channel == Channel::Adb || (is_dropped && self.adb.current().is_some());
                if by_adb {
                    check_unstoppable(hold + travel)?;
                }
                (!by_adb).then(|| Call::Gesture {
                    from,
                    to,
                    hold_ms: milliseconds(hold),
                    move_ms: milliseconds(travel),
                })
            }
            Input::Key { key, ref focus } => match key {
                Key::Back | Key::HideKeyboard => global(GlobalAction::Back),
                Key::Home => global(GlobalAction::Home),
                Key::Recents => global(GlobalAction::Recents),
                Key::Notifications => global(GlobalAction::Notifications),
                Key::QuickSettings => global(GlobalAction::QuickSettings),
                Key::Lock => global(GlobalAction::LockScreen),
                Key::Wake => Some(Call::Wake {}),
                Key::Enter if !matches!(focus, Focus::NoField) => Some(Call::EditorAction { hidden: hidden(focus) }),
                _ => None,
            },
            // Android takes no flags from an app that launches in another profile.
            Input::Launch { ref app, fresh: true }
                if app.profile.is_some() || service.welcome.app_version < LAUNCHES_AFRESH_FROM =>
            {
                None
            }
            Input::Launch { ref app, fresh } => Some(Call::Launch {
                fresh,
                package: app.package.clone(),
                activity: app.activity.clone(),
                profile: app.profile,
            }),
            Input::Stop(_) | Input::Strokes { .. } | Input::View { .. } | Input::Borrowing(_) => None,
            Input::OpenLink { ref url, ref package } => settings_links::line(url)?
                .is_none()
                .then(|| Call::OpenLink { url: url.clone(), package: package.clone() }),
            Input::OpenTestScreen(_) => Some(Call::OpenTestScreen {}),
        })
    }

    pub(super) async fn send_text(
        &self,
        Permit { change: typing, check }: Permit<TextInput>,
    ) -> Result<Option<Channel>> {
        check_is_for_main(&check)?;
        let via = match typing.route {
            TextRoute::Action => frame::TextRoute::Action,
            TextRoute::InputConnection => frame::TextRoute::InputConnection,
            TextRoute::Keys => return self.type_keys(&typing, check).await.map(|()| Some(Channel::Adb)),
        };
        let Some(service) = self.companion.current() else { return Ok(None) };
        let TextInput { field, focus, text, append, .. } = typing;
        let call = Call::SetText { field, text, append, via, hidden: hidden(&focus) };
        let is_declined = |code| matches!(code, Failure::Unsupported | Failure::Rejected);
        Ok(unless_declined(&service, &check, call, true, is_declined).await?.then_some(Channel::Companion))
    }

    async fn type_keys(&self, TextInput { old, text, append, .. }: &TextInput, mut check: SendCheck) -> Result<()> {
        let typing = input::text(text)?;
        let link = self.adb_for("typing into this field").await?;
        let preparing = match append {
            true if old.is_empty() => Vec::new(),
            true => vec![input::move_to_end(link.facts.api_level, old.lines().count())],
            false => input::clear(link.facts.api_level, old.encode_utf16().count()),
        };
        for (index, line) in [preparing, typing].concat().into_iter().enumerate() {
            if let Some(screen) = check.screen.as_mut().filter(|_| index > 0) {
                screen.time = self.check_still_in_front(screen).await?;
            }
            input::send(&link, &check, &line).await?;
        }
        Ok(())
    }

    /// Keys go to whatever has focus, and a long text takes long enough for that to change.
    async fn check_still_in_front(&self, judged: &JudgedScreen) -> Result<PhoneTime> {
        let tree = match self.companion.current() {
            Some(service) => service.read().await?,
            None => self.surroundings().await?,
        };
        let is_elsewhere = tree.windows.iter().find(|window| window.focused).is_some_and(|window| {
            window.package != judged.package
                || window.id.zip(judged.focused_window).is_some_and(|(now, then)| now != then)
        });
        if is_elsewhere || tree.locked || tree.screen_off || tree.owner_active {
            let message = "typing stopped partway, because the app lost focus";
            return Err(Error::new(Reason::ScreenChanged, message, "read the screen"));
        }
        Ok(PhoneTime::received_now(tree.uptime_ms))
    }
}

fn check_is_for_main(check: &SendCheck) -> Result<()> {
    if check.display() == 0 { Ok(()) } else { Err(Error::internal("an input was judged on another display")) }
}

/// For a gesture that goes through adb although the owner has a Pause button.
pub fn check_unstoppable(length: Duration) -> Result<()> {
    if length <= LONGEST_UNSTOPPABLE {
        return Ok(());
    }
    let message = "a gesture here must go through adb, where Pause cannot end it, and this one is too long";
    Err(Error::invalid(message, format!("keep it to {} ms", LONGEST_UNSTOPPABLE.as_millis())))
}

pub fn milliseconds(duration: Duration) -> u32 {
    u32::try_from(duration.as_millis()).unwrap_or(u32::MAX)
}

/// As [`companion::accept`], for a call that an older companion does not have.
pub fn accept_newer(outcome: Outcome) -> Result<Outcome> {
    let is_unknown = matches!(outcome, Outcome::Failed { code: Failure::Unsupported, .. });
    companion::accept(outcome).map_err(|error| match is_unknown {
        true => Error::new(Reason::CompanionRequired, error.message, "update the companion with `phonectl setup`"),
        false => error,
    })
}

fn hidden(focus: &Focus) -> Option<HiddenField> {
    if let Focus::Hidden(field) = focus { Some(field.clone()) } else { None }
}

/// As [`by_companion`], but false for a failure after which another route is to be tried.
pub async fn unless_declined(
    service: &Connection,
    check: &SendCheck,
    call: Call,
    depends_on_window: bool,
    is_declined: impl Fn(Failure) -> bool,
) -> Result<bool> {
    let mut was_declined = false;
    let verdict = |outcome| {
        was_declined = matches!(outcome, Outcome::Failed { code, .. } if is_declined(code));
        companion::accept(outcome)
    };
    match by_companion(service, check, call, depends_on_window, verdict).await {
        Err(_) if was_declined => Ok(false),
        sent => sent.map(|_| true),
    }
}

/// Sends a call that changes something. `verdict` turns the companion's failures into errors.
pub async fn by_companion(
    service: &Connection,
    check: &SendCheck,
    call: Call,
    depends_on_window: bool,
    verdict: impl FnOnce(Outcome) -> Result<Outcome>,
) -> Result<Outcome> {
    let Some(screen) = &check.screen else {
        let time = PhoneTime::received_now(service.surroundings().await?.uptime_ms);
        let valid = || Validity { until_ms: time.deadline_ms(), ..Validity::default() };
        return check.send(async { verdict(service.call(call, Some(valid())).await?) }).await;
    };
    let sending =
        async { verdict(service.call_on(screen.display, call, Some(screen.validity(depends_on_window))).await?) };
    check.send(sending).await
}
