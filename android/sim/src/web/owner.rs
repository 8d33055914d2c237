//! What the person holding the phone can do.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use phoned_wire::Point;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Refusal, Reply, Web, bad_request, conflict, not_found, notifications, parse};
use crate::adbd::wireless;
use crate::device::Device;
use crate::gesture::Stroke;
use crate::phone::keys::Key;
use crate::phone::log::Via;
use crate::phone::overlay::panels::Button;
use crate::phone::{MAIN_DISPLAY, Phone};

/// A list in the state is laid out in full, so its size is bounded.
const MAX_SETTING_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Setting {
    package: String,
    key: String,
    value: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    package: String,
    page: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = r#"expected {"x": X, "y": Y} or {"text": LABEL}"#)]
enum Target {
    Point(Point),
    Label { text: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Swipe {
    x: i32,
    y: i32,
    to_x: i32,
    to_y: i32,
    #[serde(default)]
    hold_ms: u16,
    move_ms: Option<u16>,
}

pub async fn act(State(Web { device, keys }): State<Web>, Path(action): Path<String>, body: Bytes) -> Reply {
    let text = String::from_utf8_lossy(&body);
    let press = |button| device.update(|phone| phone.press_as_owner(button)).map_err(conflict);
    let reach = |button| device.update(|phone| phone.reach_as_owner(button)).map_err(conflict);
    let answer =
        |button| device.update(|phone| phone.answer_as_owner(button, text.trim().parse().ok())).map_err(conflict);
    match action.as_str() {
        "tap" => _ = device.stroke(MAIN_DISPLAY, Stroke::tap(locate(&device, parse(&body)?)?), Via::Finger).await,
        "swipe" => {
            let Swipe { x, y, to_x, to_y, hold_ms, move_ms } = parse(&body)?;
            let [hold, travel] = [hold_ms, move_ms.unwrap_or(300)].map(|millis| Duration::from_millis(millis.into()));
            device
                .stroke(
                    MAIN_DISPLAY,
                    Stroke::straight(Point::new(x, y), Point::new(to_x, to_y), hold, travel),
                    Via::Finger,
                )
                .await;
        }
        "type" => device.update(|phone| phone.type_text(&text, Via::Finger)),
        "key" => {
            let key = Key::parse(text.trim()).ok_or_else(|| bad_request(format_args!("no key is named {text:?}")))?;
            device.update(|phone| phone.press(key, Via::Finger));
        }
        "launch" => {
            let app = device.phone().launchable().find(|spec| spec.package == text.trim() || spec.label == text.trim());
            let app = app.ok_or_else(|| not_found(format!("no app is named {text:?}")))?;
            device.update(|phone| phone.launch(app, Via::Finger));
        }
        "set" if body.len() > MAX_SETTING_BYTES => return Err(bad_request("the value is too large")),
        "set" => {
            let Setting { package, key, value } = parse(&body)?;
            let set = device.update(|phone| {
                phone.apps.iter_mut().find(|app| app.spec.package == package).map(|app| app.set(&key, value))
            });
            set.ok_or_else(|| not_found(format!("no app is named {package:?}")))?;
        }
        "show" => {
            let Place { package, page } = parse(&body)?;
            let app = device.phone().launchable().find(|spec| spec.package == package);
            let app = app.ok_or_else(|| not_found(format!("no app is named {package:?}")))?;
            let no_page = || not_found(format!("{package} has only the pages {:?}", app.pages.keys()));
            device.update(|phone| phone.show_page(app, &page)).ok_or_else(no_page)?;
        }
        "notify" => return notifications::notify(&device, &body).await,
        "cancel" => return notifications::cancel(&device, &body),
        "listener" => return notifications::switch_listener(&device, &body),
        "rotate" => device.update(Phone::rotate),
        "lock" => device.update(Phone::lock),
        "unlock" => device.update(Phone::unlock),
        "kill-display" if device.update(Phone::kill_display) => {}
        "kill-display" => return Err(conflict("there is no background display".into())),
        "reboot" => device.reboot(),
        "wireless-debugging" => return Ok(Json(json!(wireless::switch_on(device, keys).await.map_err(bad_request)?))),
        "allow" => {
            let allowed = keys.allow_waiting();
            answer(Button::AllowOnce).or_else(|refusal| if allowed > 0 { Ok(()) } else { Err(refusal) })?;
            return Ok(Json(json!({"allowed": allowed})));
        }
        "allow-task" => answer(Button::AllowForTask)?,
        "allow-always" => answer(Button::AllowAlways)?,
        "deny" => answer(Button::Deny)?,
        "go" => press(Button::Go)?,
        "dont-ask" => press(Button::DontAsk)?,
        "busy" => press(Button::Busy)?,
        "pause" => press(Button::Pause)?,
        "resume" => press(Button::Resume)?,
        "stop" => reach(Button::Stop)?,
        "background-open" => press(Button::OpenLiveView)?,
        "background-close" => press(Button::CloseLiveView)?,
        "bring" => reach(Button::Bring)?,
        "talk-open" => press(Button::Talk)?,
        "talk-close" => press(Button::CloseTalk)?,
        "talk" | "talk-background" if text.trim().is_empty() => {
            return Err(bad_request("the body is the message, and it is empty"));
        }
        "talk" => device.update(|phone| phone.talk(Button::Talk, &text)).map_err(conflict)?,
        "talk-background" => device.update(|phone| phone.talk(Button::TalkToBackground, &text)).map_err(conflict)?,
        "finger-down" => device.update(|phone| phone.rest_finger(true)).map_err(conflict)?,
        "finger-up" => device.update(|phone| phone.rest_finger(false)).map_err(conflict)?,
        _ => return Err(not_found(format!("the owner cannot {action:?}"))),
    }
    Ok(Json(json!({})))
}

/// The owner goes by what is drawn, so finds views that accessibility does not.
fn locate(device: &Device, target: Target) -> Result<Point, Refusal> {
    let label = match target {
        Target::Point(point) => return Ok(point),
        Target::Label { text } => text,
    };
    let scene = device.scene();
    if let Some((_, bounds)) = scene.buttons().find(|(button, _)| button.label() == label) {
        return Ok(bounds.center());
    }
    let mut nodes = scene.layers.iter().flat_map(|layer| &layer.views).map(|view| &view.node);
    let node = nodes.find(|node| !label.is_empty() && [&node.text, &node.description, &node.hint].contains(&&label));
    node.map(|node| node.bounds.center()).ok_or_else(|| not_found(format!("nothing on the screen says {label:?}")))
}
