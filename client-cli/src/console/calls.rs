//! The calls that the page may make, as protobuf JSON. It can neither drive the phone nor make a token.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use phoned_proto::client::Client;
use phoned_proto::{Error, Reason, Result};
use serde_json::{Value, json};

use super::{Console, Phone};

impl Console {
    pub(super) fn phone(&self, name: &str) -> Result<&Arc<Phone>> {
        let missing = || Error::new(Reason::NotFound, "the console has no such phone", "reload the page");
        self.phones.iter().find(|phone| phone.name == name).ok_or_else(missing)
    }
}

pub fn failure(error: &Error) -> Response {
    (StatusCode::CONFLICT, Json(error.to_json())).into_response()
}

pub async fn relay(
    State(console): State<Arc<Console>>,
    Path((phone, name)): Path<(String, String)>,
    body: Bytes,
) -> Response {
    respond(async { call(console.phone(&phone)?.client().await?, &name, &body).await }.await)
}

/// For reading and picturing the background display.
pub async fn relay_to_background(
    State(console): State<Arc<Console>>,
    Path((phone, name)): Path<(String, String)>,
    body: Bytes,
) -> Response {
    let called = async {
        let client = console.phone(&phone)?.client().await?.onlooker_of_background().await?;
        call(&client, &name, &body).await
    };
    respond(called.await)
}

fn respond(called: Result<Value>) -> Response {
    called.map_or_else(|error| failure(&error), |reply| Json(reply).into_response())
}

async fn call(client: &Client, name: &str, body: &[u8]) -> Result<Value> {
    let malformed = |error: serde_json::Error| Error::invalid(error.to_string(), "send the call's request as JSON");
    macro_rules! calls {
        ($($name:literal => $service:ident.$method:ident,)*) => {
            match name {
                $($name => json!(client.$service().$method(request_of(body).map_err(malformed)?).await?.into_inner()),)*
                _ => return Err(Error::new(Reason::NotFound, "the console does not make that call", "use phonectl")),
            }
        };
    }
    Ok(calls! {
        "AnswerApproval" => approvals.answer_approval,
        "Talk" => drivers.talk,
        "Evict" => drivers.evict,
        "MoveUp" => drivers.move_up,
        "StopAll" => drivers.stop_all,
        "Pause" => owner.pause,
        "Resume" => owner.resume,
        "ReadJournal" => owner.read_journal,
        "ListTokens" => owner.list_tokens,
        "RevokeToken" => owner.revoke_token,
        "InspectRun" => tasks.inspect_run,
        "StopTask" => tasks.stop_task,
        "RemoveSchedule" => schedules.remove_schedule,
        "ReadScreen" => screen.read_screen,
        "TakeScreenshot" => screen.take_screenshot,
    })
}

fn request_of<T: serde::de::DeserializeOwned>(body: &[u8]) -> serde_json::Result<tonic::Request<T>> {
    serde_json::from_slice(body).map(tonic::Request::new)
}
