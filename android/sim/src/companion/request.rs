//! A request as the companion takes it in: by the name of its call first, so that even an unknown one is guarded.

use phoned_wire::frame::{Call, Failure, Validity};
use serde::Deserialize;
use serde_json::Value;

use crate::phone::{MAIN_DISPLAY, Phone};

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
        "ping" | "read" | "screenshot" | "list_apps" | "describe_packages" | "follow_notifications" | "plan_start" => {
            (Kind::Read, Lane::Immediate)
        }
        "get_clipboard" | "describe_resume" => (Kind::Read, Lane::Inputs),
        "show" | "sync" | "ack" | "set_paused" | "report" => (Kind::OwnerControl, Lane::Immediate),
        "move_banner" | "close_test_screen" | "hand_over" => (Kind::OwnerControl, Lane::Inputs),
        _ => (Kind::Input, Lane::Inputs),
    }
}

type Refusal = (Failure, String);

pub struct Request {
    pub id: u64,
    pub kind: Kind,
    pub lane: Lane,
    pub display: u32,
    call: Result<Call, Refusal>,
    valid: Result<Validity, Refusal>,
}

impl Request {
    /// None if there is no id to answer.
    pub fn parse(body: &[u8], knows_displays: bool) -> Option<Self> {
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
        let named = Some(&request["display"]).filter(|display| knows_displays && !display.is_null());
        let (display, call) = match named.map_or(Ok(MAIN_DISPLAY), u32::deserialize) {
            Ok(display) => (display, call),
            Err(_) => (MAIN_DISPLAY, Err((Failure::BadRequest, "`display` is malformed".into()))),
        };
        Some(Self { id: request["id"].as_u64()?, kind, lane, display, call, valid: parse_validity(&request["valid"]) })
    }

    /// The call, if it may be made now.
    pub fn admit(self, phone: &mut Phone) -> Result<Call, Refusal> {
        if self.kind == Kind::Input {
            phone.input_refusal().map_or(Ok(()), Err).map_err(owned)?;
            let start = match &self.call {
                Ok(Call::Gesture { from, .. }) => Some(*from),
                Ok(Call::Strokes { strokes }) => strokes.first().and_then(|stroke| stroke.points.first().copied()),
                Ok(Call::Check { at }) => *at,
                _ => None,
            };
            let checked = match &self.call {
                _ if self.display == MAIN_DISPLAY => phone.check_validity(self.valid?, start),
                Ok(call) if !is_taken_in_background(call) => Err((Failure::Unsupported, "it acts on the main display")),
                call => {
                    let needs_window = !matches!(call, Ok(Call::Check { .. }));
                    phone.check_background_validity(self.display, self.valid?, start, needs_window)
                }
            };
            checked.map_err(owned)?;
        }
        self.call
    }

    /// The same for the display process, which sees neither the windows nor the owner's controls.
    pub fn admit_to_display(self, phone: &mut Phone, own_display: u32) -> Result<Call, Refusal> {
        if self.display != own_display || !phone.has_background(own_display) {
            return Err((Failure::WindowChanged, "the request is for another display".into()));
        }
        if self.kind == Kind::Input {
            let valid = self.valid?;
            phone.check_awake().and_then(|()| phone.check_deadline(valid)).map_err(owned)?;
        }
        self.call
    }
}

fn owned((code, message): (Failure, &str)) -> Refusal {
    (code, message.to_owned())
}

fn is_taken_in_background(call: &Call) -> bool {
    use Call::{Check, EditorAction, Gesture, SetText, Strokes, ViewAction};
    matches!(
        call,
        Gesture { .. } | Strokes { .. } | ViewAction { .. } | SetText { .. } | EditorAction { .. } | Check { .. }
    )
}

fn parse_validity(valid: &Value) -> Result<Validity, Refusal> {
    if valid.is_null() {
        return Err((Failure::Unsupported, "the call is not a read, so its request needs `valid`".into()));
    }
    // The companion holds the deadline in a signed number.
    let parsed = Validity::deserialize(valid).ok().filter(|valid| i64::try_from(valid.until_ms).is_ok());
    parsed.ok_or_else(|| (Failure::BadRequest, "`valid` is malformed".into()))
}
