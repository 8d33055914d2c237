//! The web port: the live page, the phone's true state, and the controls that tests use.

mod notifications;
mod owner;

#[cfg(test)]
mod notification_tests;

use std::io;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, RawQuery, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use phoned_wire::Tree;
use phoned_wire::dump::MAX_DUMP_BYTES;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tokio::net::TcpListener;
use url::Url;

use crate::adbd::Keys;
use crate::device::Device;
use crate::paint::Picture;
use crate::phone::companion::Automation;
use crate::phone::scene::Scene;
use crate::phone::{MAIN_DISPLAY, Phone, Replay};

#[derive(Clone)]
struct Web {
    device: Arc<Device>,
    keys: Arc<Keys>,
}

type Refusal = (StatusCode, String);
type Reply = Result<Json<Value>, Refusal>;

pub async fn serve(listener: TcpListener, device: Arc<Device>, keys: Arc<Keys>) -> io::Result<()> {
    let page = ([(header::X_FRAME_OPTIONS, "DENY")], Html(include_str!("page.html")));
    let routes = Router::new()
        .route("/", get(page))
        .route("/pictures", get(pictures))
        .route("/tree", get(tree))
        .route("/state", get(state))
        .route("/faults", post(set_faults))
        .route("/uptime", post(set_uptime))
        .route("/replay", post(start_replay).delete(end_replay))
        .route("/owner/{action}", post(owner::act))
        // Room for a dump that is over the daemon's limit.
        .layer(DefaultBodyLimit::max(2 * MAX_DUMP_BYTES))
        .layer(middleware::from_fn(refuse_other_sites))
        .with_state(Web { device, keys });
    axum::serve(listener.tap_io(|socket| _ = socket.set_nodelay(true)), routes).await
}

/// Any page in the user's browser can send requests here, directly or by pointing its own name at this address.
async fn refuse_other_sites(request: Request, next: Next) -> Response {
    if is_from_own_page(request.headers()) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "simphone answers only its own page, addressed by IP or as localhost\n").into_response()
    }
}

fn is_from_own_page(headers: &HeaderMap) -> bool {
    let value = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let own_origin = format!("http://{}", value(header::HOST).unwrap_or_default());
    // An address, unlike a name, cannot be pointed here by someone else.
    let is_own_host = Url::parse(&own_origin).is_ok_and(|url| url.domain().is_none_or(|name| name == "localhost"));
    is_own_host && value(header::ORIGIN).is_none_or(|origin| origin == own_origin)
}

fn bad_request(error: impl std::fmt::Display) -> Refusal {
    (StatusCode::BAD_REQUEST, format!("{error}\n"))
}

fn conflict(reason: String) -> Refusal {
    (StatusCode::CONFLICT, reason + "\n")
}

fn not_found(message: String) -> Refusal {
    (StatusCode::NOT_FOUND, message + "\n")
}

/// Whatever the content type, so that a bare `curl -d` works.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(body).map_err(bad_request)
}

/// The main display's, or with `?display=background`, that one's.
fn asked_scene(phone: &Phone, query: Option<String>) -> Result<Arc<Scene>, Refusal> {
    let display = match query.as_deref() {
        None => Some(MAIN_DISPLAY),
        Some("display=background") => phone.background.as_ref().map(|background| background.display),
        Some(_) => return Err(bad_request("the only query is display=background")),
    };
    display
        .and_then(|display| phone.scene_of(display))
        .ok_or_else(|| not_found("there is no background display".into()))
}

/// The main display's, and the background display's if there is one.
async fn pictures(State(web): State<Web>) -> Json<Vec<Picture>> {
    let background = web.device.phone().on_background(|phone| phone.screen.scene.clone());
    Json([web.device.scene()].iter().chain(&background).map(|scene| Picture::of(scene)).collect())
}

async fn tree(State(web): State<Web>, RawQuery(query): RawQuery) -> Result<Json<Tree>, Refusal> {
    let phone = web.device.phone();
    Ok(Json(Tree { uptime_ms: phone.uptime_ms(), ..asked_scene(&phone, query)?.tree.clone() }))
}

/// The phone has turned to that display.
fn describe_background(phone: &Phone) -> Value {
    let app = phone.top_task().map(|_| phone.app());
    json!({
        "display": phone.screen.id,
        "foreground": app.map(|_| phone.foreground_package()),
        "page": app.map(|app| app.page_name()),
        "state": app.map(|app| &app.state),
        "borrowed": phone.borrowed_packages(),
    })
}

async fn state(State(web): State<Web>) -> Json<Value> {
    let phone = &mut *web.device.phone();
    let background = phone.on_background(|phone| describe_background(phone));
    let apps: Map<_, _> = phone.apps.iter().map(|app| (app.spec.package.clone(), app.state.clone().into())).collect();
    let reader_running = phone.companion.automation == Some(Automation::Reader);
    let controls = &phone.controls;
    Json(json!({
        "foreground": phone.foreground_package(),
        "page": phone.app().page_name(),
        "background": background,
        "displays_ended_unix_us": phone.displays_ended_unix_us,
        "keyboard": phone.screen.scene.tree.keyboard().is_some(),
        "screen_on": phone.screen_on,
        "locked": phone.locked,
        "rotation": phone.rotation(),
        "moving": phone.is_moving(),
        "volume": phone.volume,
        "hardware": phone.hardware,
        "apps": apps,
        "settings": phone.settings,
        "companion": {
            "installed": phone.companion_installed(),
            "version": phone.companion_version(),
            "enabled": phone.companion_enabled(),
            "connected": phone.companion.client.is_some(),
            "reader_running": reader_running,
            "listener": phone.is_listener_bound(),
            "may_post": phone.companion_installed() && phone.companion_may_post(),
            "token": phone.companion.token,
        },
        "overlay": {
            "card": controls.shown.card,
            "banner": controls.shown.banner,
            "approval": controls.shown.approval,
            "readers": controls.shown.readers,
            "listeners": controls.shown.listeners,
            "background": controls.shown.background,
            "live_view": controls.is_live_view_open,
            "paused": controls.paused,
            "bounds": phone.screen.scene.tree.overlay,
            "mark": phone.screen.scene.mark.map(|mark| mark.bounds),
            "talking": controls.talk.is_some(),
            "outbox": controls.outbox.len(),
            "vibrations": controls.vibrations,
            "cards_shown": controls.cards_shown,
            "approvals_shown": controls.approvals_shown,
            "paused_unix_us": controls.paused_unix_us,
        },
        "notifications_used": phone.notifications.used,
        "reports": phone.reports(),
        "running_commands": phone.processes.running().saturating_sub(usize::from(reader_running) + usize::from(phone.background.is_some())),
        "shell_lines": phone.processes.lines,
        "battery": phone.battery,
        "battery_exempt": phone.battery_exempt,
        "started": phone.started,
        "keys_waiting": web.keys.waiting(),
        "counters": phone.counters,
        "faults": phone.faults,
        "clipboard": phone.clipboard,
        "last_stall": phone.last_stall,
        "last_event_unix_us": phone.last_event_unix_us,
        "rest_unix_us": phone.rest_unix_us,
    }))
}

async fn set_faults(State(web): State<Web>, body: Bytes) -> Reply {
    let changes = parse(&body)?;
    web.device.update(|phone| phone.faults.merge(changes)).map_err(bad_request)?;
    let faults = web.device.phone().faults.clone();
    if faults.offline {
        web.device.stop_adbd();
    }
    Ok(Json(json!(faults)))
}

/// The body is as `/proc/uptime` has it.
async fn set_uptime(State(web): State<Web>, body: String) -> Reply {
    let seconds: f64 = body.split_whitespace().next().unwrap_or_default().parse().map_err(bad_request)?;
    web.device.update(|phone| phone.set_uptime((seconds.min(1e12) * 1000.0) as u64));
    Ok(Json(json!({})))
}

async fn start_replay(State(web): State<Web>, body: Bytes) -> Json<Value> {
    let (replay, error) = Replay::new(body.into());
    web.device.update(|phone| phone.screen.replay = Some(replay));
    Json(json!({"unreadable": error.map(|error| error.to_string())}))
}

async fn end_replay(State(web): State<Web>) -> Json<Value> {
    web.device.update(|phone| phone.screen.replay = None);
    Json(json!({}))
}
