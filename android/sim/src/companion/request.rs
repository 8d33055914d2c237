//! A request as the companion takes it in: by the name of its call first, so that even an unknown one is guarded.

use phoned_wire::frame::{Call, Failure, Validity};
use serde::Deserialize;
use serde_json::Value;

use crate::phone::Phone;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Read,
    OwnerControl,
    Input,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    /// The companion has several such threads, but here nothing on them takes time.
    Immediate,
    Inputs,
}

/// A call that is not listed is an input.
fn kind_and_lane(name: &str) -> (Kind, Lane) {
    match name {
        "ping" | "read" | "screenshot" | "list_apps" | "describe_packages" | "follow_notifications" => {
            (Kind::Read, Lane::Immediate)
        }
        "get_clipboard" | "describe_resume" => (Kind::Read, Lane::Inputs),
        "show" | "sync" | "ack" | "set_paused" | "report" => (Kind::OwnerControl, Lane::Immediate),
        "move_banner" | "close_test_screen" => (Kind::OwnerControl, Lane::Inputs),
        _ => (Kind::Input, Lane::Inputs),
    }
}

type Refusal = (Failure, String);

pub struct Request {
    pub id: u64,
    pub kind: Kind,
    pub lane: Lane,
    call: Result<Call, Refusal>,
    valid: Result<Validity, Refusal>,
}

impl Request {
    /// None if there is no id to answer.
    pub fn parse(body: &[u8]) -> Option<Self> {
        let message: Value = serde_json::from_slice(body).ok()?;
        let request = &message["request"];
        let name = request["call"].as_object().filter(|call| call.len() == 1).and_then(|call| call.keys().next());
        // A call with no name is refused on arrival.
        let (kind, lane) = name.map_or((Kind::Read, Lane::Immediate), |name| kind_and_lane(name));
        let call = Call::deserialize(&request["call"]).map_err(|error| {
            let problem = error.to_string();
            let is_unknown = name.is_some_and(|name| problem.starts_with(&format!("unknown variant `{name}`")));
            (if is_unknown { Failure::Unsupported } else { Failure::BadRequest }, problem)
        });
        Some(Self { id: request["id"].as_u64()?, kind, lane, call, valid: parse_validity(&request["valid"]) })
    }

    /// The call, if it may be made now.
    pub fn admit(self, phone: &mut Phone) -> Result<Call, Refusal> {
        let owned = |(code, message): (Failure, &str)| (code, message.to_owned());
        if self.kind == Kind::Input {
            phone.input_refusal().map_or(Ok(()), Err).map_err(owned)?;
            let start = match &self.call {
                Ok(Call::Gesture { from, .. }) => Some(*from),
                Ok(Call::Strokes { strokes }) => strokes.first().and_then(|stroke| stroke.points.first().copied()),
                _ => None,
            };
            phone.check_validity(self.valid?, start).map_err(owned)?;
        }
        self.call
    }
}

fn parse_validity(valid: &Value) -> Result<Validity, Refusal> {
    if valid.is_null() {
        return Err((Failure::Unsupported, "the call is not a read, so its request needs `valid`".into()));
    }
    // The companion holds the deadline in a signed number.
    let parsed = Validity::deserialize(valid).ok().filter(|valid| i64::try_from(valid.until_ms).is_ok());
    parsed.ok_or_else(|| (Failure::BadRequest, "`valid` is malformed".into()))
}
