//! The daemons' streams, passed on to the page as lines of JSON. They are open only while a page is, so the owner
//! counts as listening only then.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use phoned_proto::client::Client;
use phoned_proto::v1::watch_screen_response::Event;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};
use serde::Serialize;
use serde_json::{Value, json};
use tonic::{Status, Streaming};

use super::calls::failure;
use super::{Console, Phone};
use crate::output::stream_ended;

const RETRY: Duration = Duration::from_secs(1);
const JOURNAL_ENTRIES: u32 = 200;
const TASKS: u32 = 50;

type Messages = BoxStream<'static, Result<Value>>;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Topic {
    Approvals,
    Drivers,
    Journal,
    Tasks,
    Schedules,
    Screen,
    /// The background display's. It has a response of its own, in which the page knows it as the screen.
    #[serde(rename = "screen")]
    Background,
}

impl Topic {
    async fn open(self, client: &Client) -> Result<Messages, Status> {
        fn as_json<T: Serialize + 'static>(messages: tonic::Response<Streaming<T>>) -> Messages {
            messages.into_inner().map_ok(|message| json!(message)).map_err(Error::from).boxed()
        }
        Ok(match self {
            Self::Approvals => as_json(client.approvals().watch_approvals(WatchApprovalsRequest {}).await?),
            Self::Drivers => as_json(client.drivers().watch_drivers(WatchDriversRequest {}).await?),
            Self::Journal => {
                let filter = Some(ReadJournalRequest { limit: JOURNAL_ENTRIES, ..Default::default() });
                as_json(client.owner().watch_journal(WatchJournalRequest { filter }).await?)
            }
            Self::Tasks => {
                let filter = Some(ListTasksRequest { limit: TASKS, all: true });
                as_json(client.tasks().watch_tasks(WatchTasksRequest { filter }).await?)
            }
            Self::Schedules => as_json(client.schedules().watch_schedules(WatchSchedulesRequest { all: true }).await?),
            Self::Screen => changes_of_screen(client).await?,
            Self::Background => changes_of_screen(&client.onlooker_of_background().await?).await?,
        })
    }

    /// Never ends. Each time that the stream fails the page is told why, and it is opened again.
    fn follow(self, phone: Arc<Phone>) -> BoxStream<'static, Value> {
        let name = phone.name.clone();
        let attempt = move |number: usize| {
            let phone = phone.clone();
            let opening = async move {
                tokio::time::sleep(if number == 0 { Duration::ZERO } else { RETRY }).await;
                Ok::<_, Error>(self.open(phone.client().await?).await?)
            };
            let messages = stream::once(opening).try_flatten().chain(stream::iter([Err(stream_ended())]));
            let until_failure = |has_failed: &mut bool, message: Result<Value>| {
                std::future::ready((!std::mem::replace(has_failed, message.is_err())).then_some(message))
            };
            messages.scan(false, until_failure)
        };
        let event = move |message: Result<Value>| match message {
            Ok(message) => json!({ "phone": name, "topic": self, "message": message }),
            Err(error) => json!({ "phone": name, "topic": self, "error": error.to_json()["error"] }),
        };
        stream::iter(0..).flat_map(attempt).map(event).boxed()
    }
}

/// The page only needs to hear that it should take another picture.
async fn changes_of_screen(client: &Client) -> Result<Messages, Status> {
    let changes = client.screen().watch_screen(WatchScreenRequest { after: 0, passive: true }).await?;
    let brief = |change: WatchScreenResponse| match change.event {
        Some(Event::Interruption(why)) => json!({ "interruption": why }),
        _ => json!({ "interruption": "" }),
    };
    Ok(changes.into_inner().map_ok(brief).map_err(Error::from).boxed())
}

fn respond(events: impl futures_util::Stream<Item = Value> + Send + 'static) -> Response {
    let lines = events.map(|event| Ok::<_, Infallible>(format!("{event}\n")));
    ([("content-type", "application/x-ndjson")], Body::from_stream(lines)).into_response()
}

/// One response for all of them, since a browser keeps only six connections to a host. The first line names the phones.
pub async fn of_all_phones(State(console): State<Arc<Console>>) -> Response {
    let names = json!({ "phones": Vec::from_iter(console.phones.iter().map(|phone| &phone.name)) });
    let topics = [Topic::Approvals, Topic::Drivers, Topic::Journal, Topic::Tasks, Topic::Schedules];
    let all = console.phones.iter().flat_map(|phone| topics.map(|topic| topic.follow(phone.clone())));
    respond(stream::iter([names]).chain(stream::select_all(all)))
}

/// Apart from the rest, so that a phone is read only while its screen is being looked at.
pub async fn of_screen(State(console): State<Arc<Console>>, Path(phone): Path<String>) -> Response {
    console.phone(&phone).map_or_else(|error| failure(&error), |phone| respond(Topic::Screen.follow(phone.clone())))
}

pub async fn of_background(State(console): State<Arc<Console>>, Path(phone): Path<String>) -> Response {
    console.phone(&phone).map_or_else(|error| failure(&error), |phone| respond(Topic::Background.follow(phone.clone())))
}
