//! What the accessibility service does for each call.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use phoned_wire::frame::{Call, Failure, GlobalAction, HiddenField, Outcome, TextRoute};
use phoned_wire::{Flags, Node, Point, Rect};

use crate::device::Device;
use crate::gesture::Stroke;
use crate::paint::Picture;
use crate::phone::Phone;
use crate::phone::keys::Key;
use crate::phone::log::Via;

const MAX_GESTURE: Duration = Duration::from_secs(60);
const MAX_STROKES: usize = 20;
const API_WITH_INPUT_CONNECTION: u32 = 33;
pub const DONE: Outcome = Outcome::Done {};

pub fn failed(code: Failure, message: &str) -> Outcome {
    Outcome::Failed { code, message: message.to_owned() }
}

pub fn done_or_failed(result: Result<(), (Failure, &str)>) -> Outcome {
    result.map_or_else(|(code, why)| failed(code, why), |()| DONE)
}

/// Whether an app gets it, which is when `drop_link_after_input` fires.
pub fn reaches_an_app(call: &Call) -> bool {
    use Call::{EditorAction, Gesture, Global, Launch, OpenLink, SetText, Strokes, UseNotification, ViewAction};
    matches!(
        call,
        Gesture { .. }
            | Strokes { .. }
            | ViewAction { .. }
            | Global { .. }
            | SetText { .. }
            | EditorAction { .. }
            | Launch { .. }
            | OpenLink { .. }
            | UseNotification(_)
            | Call::Start { .. }
            | Call::Keys { .. }
    )
}

/// The call has been admitted.
pub async fn perform(device: &Arc<Device>, display: u32, call: Call) -> Outcome {
    let on_display = |work: &dyn Fn(&mut Phone) -> Outcome| device.update_on(display, work).unwrap_or_else(no_display);
    match call {
        Call::PlanStart(_) | Call::Start { .. } | Call::CloseApp { .. } | Call::Keys { .. } | Call::HandOver {} => {
            failed(Failure::Unsupported, "only the display process serves this call")
        }
        Call::Check { .. } if !device.phone().companion_knows_displays() => {
            failed(Failure::Unsupported, "unknown call")
        }
        Call::Check { at } => at.and_then(|at| refusal(device, display, &[Stroke::tap(at)])).unwrap_or(DONE),
        Call::Ping {} | Call::Read { .. } => failed(Failure::Internal, "the session answers this call"),
        Call::Show(overlay) => {
            device.update(|phone| phone.show(overlay));
            DONE
        }
        Call::Sync {} => {
            let controls = &device.phone().controls;
            let events = controls.outbox.iter().map(|(_, event)| event.clone()).collect();
            Outcome::Owner { paused: controls.paused, events }
        }
        Call::Ack { id } => {
            device.update(|phone| phone.controls.acknowledge(&id));
            DONE
        }
        Call::SetPaused { paused } => {
            device.update(|phone| phone.set_paused(paused));
            DONE
        }
        Call::MoveBanner { avoid } => done_or_failed(device.update(|phone| phone.move_banner(&avoid))),
        Call::FollowNotifications {} => {
            device.update(Phone::follow_notifications);
            DONE
        }
        Call::UseNotification(asked) => done_or_failed(device.update(|phone| phone.use_notification(&asked))),
        Call::Report(report) => done_or_failed(device.update(|phone| phone.report(&report))),
        Call::Wake {} => device.update(|phone| {
            phone.wake();
            phone.dismiss_keyguard();
            DONE
        }),
        Call::Gesture { from, to, hold_ms, move_ms } => {
            straight_gesture(device, display, [from, to], [hold_ms, move_ms], Via::Companion).await
        }
        Call::Strokes { strokes: asked } => {
            let strokes: Option<Vec<_>> = asked.iter().map(Stroke::from_wire).collect();
            let Some(strokes) = strokes.filter(|strokes| (1..=MAX_STROKES).contains(&strokes.len())) else {
                return failed(Failure::BadRequest, "a gesture has 1 to 20 strokes, each with a point and a duration");
            };
            if let Some(refusal) = refusal(device, display, &strokes) {
                return refusal;
            }
            device.update_on(display, |phone| {
                let package = phone.foreground_package().to_owned();
                phone.log.strokes(&asked, &package);
            });
            play(device, display, strokes, Via::Companion).await
        }
        Call::ViewAction { view, action } => device
            .update_on(display, |phone| phone.act_on_view(&view, &action))
            .flatten()
            .map_or(failed(Failure::NotFound, "not exactly one such view offers this"), |()| DONE),
        Call::Global { action } => {
            device.update(|phone| phone.press(key_for(action), Via::Companion));
            DONE
        }
        Call::SetText { field, text, append, via, hidden } => on_display(&|phone| {
            phone.raise_keyboard_if_worst_moment();
            set_text(phone, field, &text, append, via, hidden.as_ref())
        }),
        Call::EditorAction { hidden } => on_display(&|phone| {
            if focused_field(phone, hidden.as_ref()).is_none() {
                return not_focused();
            }
            phone.press(Key::Named("ENTER"), Via::Companion);
            DONE
        }),
        Call::Screenshot { under_overlay } => screenshot(device, display, under_overlay),
        Call::GetClipboard {} => Outcome::Text { text: device.phone().clipboard.clone() },
        Call::SetClipboard { text } => {
            device.phone().clipboard = text;
            DONE
        }
        Call::Launch { package, activity, profile, fresh } => device.update(|phone| {
            let icon = phone.find_icon(&package, &activity, profile);
            let launched = icon.map(|icon| phone.launch_icon(&icon, Via::Companion, fresh && profile.is_none()));
            launched.map_or(failed(Failure::NotFound, "no such app"), |()| DONE)
        }),
        Call::OpenLink { url, .. } if !url.contains(':') => failed(Failure::BadRequest, "the link has no scheme"),
        Call::OpenLink { url, package } => device.update(|phone| {
            let opened = phone.link_handler(&url, &package).map(|app| phone.open_link(app, &url, Via::Companion));
            opened.map_or(failed(Failure::NotFound, "no app opens this link"), |()| DONE)
        }),
        Call::DescribePackages {} => Outcome::Packages { packages: device.phone().describe_packages() },
        Call::DescribeResume {} => Outcome::Resume(device.phone().describe_resume()),
        Call::OpenTestScreen {} => {
            if !device.phone().drops_launch(Via::Companion) {
                device.update(|phone| phone.open_test_screen(Via::Companion));
            }
            DONE
        }
        Call::CloseTestScreen {} => {
            device.update(Phone::close_test_screen);
            DONE
        }
        Call::ListApps {} => Outcome::Apps { apps: device.phone().icons().map(|icon| icon.to_wire()).collect() },
    }
}

pub fn no_display() -> Outcome {
    failed(Failure::WindowChanged, "there is no such display")
}

pub async fn straight_gesture(
    device: &Arc<Device>,
    display: u32,
    [from, to]: [Point; 2],
    hold_and_move_ms: [u32; 2],
    via: Via,
) -> Outcome {
    let [hold, travel] = hold_and_move_ms.map(|millis| Duration::from_millis(millis.into()));
    let strokes = vec![Stroke::straight(from, to, hold, travel)];
    match refusal(device, display, &strokes) {
        Some(refusal) => refusal,
        None => play(device, display, strokes, via).await,
    }
}

fn refusal(device: &Device, display: u32, strokes: &[Stroke]) -> Option<Outcome> {
    let Some(scene) = device.phone().scene_of(display) else { return Some(no_display()) };
    let display = Rect::new(0, 0, scene.tree.width, scene.tree.height);
    let crosses_overlay = |stroke: &Stroke| scene.tree.overlay.iter().any(|window| stroke.crosses(*window));
    if !strokes.iter().all(|stroke| stroke.lies_within(display)) {
        Some(failed(Failure::BadRequest, "the gesture leaves the display"))
    } else if strokes.iter().any(|stroke| stroke.end() > MAX_GESTURE) {
        Some(failed(Failure::BadRequest, "a gesture cannot last over 60 s"))
    } else if strokes.iter().any(crosses_overlay) {
        Some(failed(Failure::OnOverlay, "the gesture touches the owner's controls"))
    } else {
        None
    }
}

async fn play(device: &Arc<Device>, display: u32, strokes: Vec<Stroke>, via: Via) -> Outcome {
    match device.gesture(display, strokes, via).await {
        true => DONE,
        false => failed(Failure::Cancelled, "the owner or another touch cut the gesture short"),
    }
}

fn key_for(action: GlobalAction) -> Key {
    Key::Named(match action {
        GlobalAction::Back => "BACK",
        GlobalAction::Home => "HOME",
        GlobalAction::Recents => "APP_SWITCH",
        GlobalAction::Notifications | GlobalAction::QuickSettings => "NOTIFICATION",
        GlobalAction::LockScreen => "SLEEP",
    })
}

fn not_focused() -> Outcome {
    failed(Failure::NotFocused, "the field does not have input focus")
}

/// A field that is hidden from the service is reached only if the daemon has said so, and has described it rightly.
/// That takes the input connection, which only the main display has.
fn focused_field<'a>(phone: &'a Phone, hidden: Option<&HiddenField>) -> Option<&'a Node> {
    let field = phone.screen.scene.focused_field()?;
    let is_it = |HiddenField { package, password }: &HiddenField| {
        ["", phone.foreground_package()].contains(&package.as_str()) && (!password || field.is(Flags::PASSWORD))
    };
    (!field.is(Flags::SENSITIVE) || phone.screen.is_main() && hidden.is_some_and(is_it)).then_some(field)
}

fn set_text(
    phone: &mut Phone,
    bounds: Rect,
    text: &str,
    append: bool,
    route: TextRoute,
    hidden: Option<&HiddenField>,
) -> Outcome {
    if route == TextRoute::InputConnection && phone.identity.api < API_WITH_INPUT_CONNECTION {
        return failed(Failure::Unsupported, "the input connection needs Android 13");
    }
    if route == TextRoute::InputConnection && !phone.screen.is_main() {
        return failed(Failure::Unsupported, "the input connection leads to the main display");
    }
    let is_meant = |field: &&Node| field.is(Flags::SENSITIVE) || field.bounds == bounds;
    let Some(field) = focused_field(phone, hidden).filter(is_meant) else { return not_focused() };
    let is_stubborn = phone.app().focus.as_ref().is_some_and(|focus| focus.field.stubborn);
    match route {
        TextRoute::Action if field.is(Flags::SENSITIVE) => {
            return failed(Failure::Unsupported, "a hidden field takes no action");
        }
        TextRoute::Action if append && field.is(Flags::PASSWORD) => {
            return failed(Failure::Unsupported, "a password cannot be read, so cannot be added to");
        }
        TextRoute::Action if is_stubborn => {}
        _ => phone.set_text(text, append, Via::Companion),
    }
    DONE
}

fn screenshot(device: &Device, display: u32, under_overlay: bool) -> Outcome {
    let Some(scene) = device.phone().scene_of(display) else { return no_display() };
    device.phone().counters.screenshots += 1;
    let is_app_secure = device.phone().faults.secure_window;
    let capture = if under_overlay { Picture::under_overlay } else { Picture::captured };
    match capture(&scene, is_app_secure).png() {
        Ok(png) => Outcome::Png { base64: BASE64_STANDARD.encode(png) },
        Err(error) => failed(Failure::Internal, &error.to_string()),
    }
}
