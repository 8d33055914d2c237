//! Who calls, and checks on what they send.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;
use std::time::Duration;

use phoned_policy::Rule;
use phoned_proto::{
    AGENT_HEADER, AGENT_HEADER_BIN, APPROVAL_WAIT_HEADER, BACKGROUND, DISPLAY_HEADER, Error, Named, Result, v1,
};
use tokio::time::Instant;
use tonic::Request;

use super::Api;
use crate::gate;
use crate::lease::Place;
use crate::owner::Standing;
use crate::privacy::View;
use crate::store::config::check_packages;
use crate::store::{Access, Agent, Principal};

pub const MAX_NAME_CHARS: usize = 64;
const MAX_PACKAGES: usize = 200;

/// A request that the gate may have to run.
pub trait Gated: prost::Message {
    /// Takes out the lease and the request id, so that the rest says only what is asked.
    fn take_ids(&mut self) -> (String, String);

    fn declared_effect(&self) -> i32 {
        0
    }
}

macro_rules! gated {
    (inputs: $($input:ident)*; changes: $($change:ident)*; private reads: $($read:ident)*) => {
        $(impl Gated for v1::$input {
            fn take_ids(&mut self) -> (String, String) {
                (std::mem::take(&mut self.lease), std::mem::take(&mut self.request_id))
            }

            fn declared_effect(&self) -> i32 {
                self.effect
            }
        })*
        $(impl Gated for v1::$change {
            fn take_ids(&mut self) -> (String, String) {
                (std::mem::take(&mut self.lease), std::mem::take(&mut self.request_id))
            }
        })*
        $(impl Gated for v1::$read {
            fn take_ids(&mut self) -> (String, String) {
                (std::mem::take(&mut self.lease), String::new())
            }
        })*
    };
}

gated! {
    inputs: TapRequest LongPressRequest SwipeRequest DragRequest TypeTextRequest PressKeyRequest OpenLinkRequest
        PressNotificationActionRequest DoubleTapRequest PinchRequest TracePathRequest SetValueRequest PerformActionRequest;
    changes: ScrollRequest LaunchAppRequest StopAppRequest RunShellRequest WriteFileRequest InstallAppRequest EditFileRequest
        MakeFolderRequest MoveFileRequest DeleteFileRequest ClearAppRequest SendSmsRequest PlaceCallRequest
        TakePhotoRequest RecordAudioRequest ListenRequest SpeakRequest SetTorchRequest VibrateRequest SetVolumeRequest
        SetBrightnessRequest NotifyRequest DownloadRequest GrantTermuxApiRequest SetClipboardRequest
        RunStepsRequest ReplyToNotificationRequest OpenNotificationRequest DismissNotificationRequest;
    private reads: ListSmsRequest ListCallsRequest ListContactsRequest GetLocationRequest GetWifiRequest
        GetClipboardRequest ListNotificationsRequest ListFilesRequest FindFilesRequest GrepFilesRequest ReadFileRequest
        WaitForNotificationRequest
}

impl Api {
    pub(super) fn view<T>(&self, request: &Request<T>) -> Result<View> {
        self.view_under(request, "")
    }

    pub(super) fn view_under<T>(&self, request: &Request<T>, lease: &str) -> Result<View> {
        Ok(self.gate.view(principal(request, Access::Read)?, caller(request)?, lease, wants_background(request)?))
    }

    pub(super) fn gate_request<T: Gated>(&self, mut request: Request<T>) -> Result<(gate::Request, T)> {
        let ((lease, id), mut digest) = (request.get_mut().take_ids(), DefaultHasher::new());
        digest.write(std::any::type_name::<T>().as_bytes());
        digest.write(&request.get_ref().encode_to_vec());
        let view = self.view_under(&request, &lease)?;
        // The same request on the other display is no repeat.
        if view.standing.is_background() {
            digest.write(BACKGROUND.as_bytes());
        }
        let effect = effect(request.get_ref().declared_effect())?;
        let (digest, approval_deadline) = (digest.finish(), approval_deadline(&request)?);
        Ok((
            gate::Request { view, lease, id, digest, effect, allow: BTreeSet::new(), approval_deadline },
            request.into_inner(),
        ))
    }

    /// What the caller, or `agent` under its token, has to do with `lease`.
    pub(super) fn standing<T>(&self, request: &Request<T>, agent: &Agent, lease: &str) -> Result<Standing> {
        Ok(self.control.standing(agent, lease, wants_background(request)?))
    }

    /// For a leave that outlasts any lease, and so is never given by one or asked for under one.
    pub(super) fn request_without_lease<T>(&self, request: &Request<T>) -> Result<gate::Request> {
        let mut view = self.view(request)?;
        view.standing.lease = None;
        Ok(gate::Request { approval_deadline: approval_deadline(request)?, ..gate::Request::once(view, String::new()) })
    }
}

/// A misspelt value must not put the call on the main screen.
pub fn wants_background<T>(request: &Request<T>) -> Result<bool> {
    let Some(given) = request.metadata().get(DISPLAY_HEADER) else { return Ok(false) };
    let hint = format!("give \"{BACKGROUND}\", or leave the header out");
    let is_known = given.to_str().is_ok_and(|name| name.trim().eq_ignore_ascii_case(BACKGROUND));
    is_known.then_some(true).ok_or_else(|| Error::invalid(format!("{DISPLAY_HEADER} names no display"), hint))
}

fn approval_deadline<T>(request: &Request<T>) -> Result<Option<Instant>> {
    let Some(given) = request.metadata().get(APPROVAL_WAIT_HEADER) else { return Ok(None) };
    let milliseconds = given.to_str().ok().and_then(|text| text.trim().parse::<u32>().ok()).ok_or_else(|| {
        Error::invalid(format!("{APPROVAL_WAIT_HEADER} is not a number"), "give whole milliseconds, such as 30000")
    })?;
    Ok(Some(Instant::now() + Duration::from_millis(milliseconds.into())))
}

/// The caller's token, if it has at least `needed`.
pub fn principal<T>(request: &Request<T>, needed: Access) -> Result<Arc<Principal>> {
    let principal = request
        .extensions()
        .get::<Arc<Principal>>()
        .ok_or_else(|| Error::internal("a call got past authentication"))?;
    principal.check(needed).map(|()| principal.clone())
}

/// Fails unless the caller is the owner.
pub fn afar<T>(request: &Request<T>) -> Result<Place> {
    principal(request, Access::Owner).map(|token| Place::Afar(token.name.clone()))
}

pub fn timestamp(field: &str, given: &str) -> Result<Option<jiff::Timestamp>> {
    let wrong = |_| Error::invalid(format!("{field} is not a time"), "write it like 2026-03-01T09:30:00Z");
    (!given.is_empty()).then(|| given.parse().map_err(wrong)).transpose()
}

pub fn local_or_owner<T>(request: &Request<T>) -> Result<()> {
    if principal(request, Access::Read)?.is_local() { Ok(()) } else { principal(request, Access::Owner).map(drop) }
}

/// The caller, under the name in its header, which may be empty.
pub fn caller<T>(request: &Request<T>) -> Result<Agent> {
    let binary = request.metadata().get_bin(AGENT_HEADER_BIN).and_then(|value| value.to_bytes().ok());
    let plain = || request.metadata().get(AGENT_HEADER).map(|value| value.as_bytes().to_vec());
    let name = binary.map(Vec::from).or_else(plain).unwrap_or_default();
    Ok(Agent {
        principal: principal(request, Access::Read)?.name.clone(),
        name: text("agent name", &String::from_utf8_lossy(&name), MAX_NAME_CHARS)?,
    })
}

pub fn rules(numbers: &[i32]) -> Result<BTreeSet<Rule>> {
    let rule =
        |number: &i32| known::<v1::Rule>("rule", *number)?.name().parse().map_err(|_| no_such::<v1::Rule>("rule"));
    numbers.iter().map(rule).collect()
}

pub fn effect(number: i32) -> Result<Option<Rule>> {
    const EFFECTS: [Rule; 6] = [Rule::Send, Rule::Pay, Rule::Account, Rule::Delete, Rule::Permission, Rule::Social];
    if number == 0 {
        return Ok(None);
    }
    let named =
        v1::Rule::try_from(number).ok().and_then(|rule| EFFECTS.into_iter().find(|it| it.name() == rule.name()));
    let hint = || format!("use one of: {}", EFFECTS.map(Rule::name).join(", "));
    named.map(Some).ok_or_else(|| Error::invalid("that is not an effect that an action can have", hint()))
}

pub fn app_filter(filter: Option<v1::AppFilter>) -> Result<v1::AppFilter> {
    let filter = filter.unwrap_or_default();
    if filter.only.len() + filter.deny.len() > MAX_PACKAGES {
        return Err(Error::invalid("the filter lists too many apps", format!("list up to {MAX_PACKAGES}")));
    }
    check_packages(filter.only.iter().chain(&filter.deny)).map(|()| filter)
}

pub fn text(what: &str, text: &str, max_chars: usize) -> Result<String> {
    check_length(what, text.trim(), max_chars).map(|()| text.trim().to_owned())
}

pub fn check_length(what: &str, text: &str, max_chars: usize) -> Result<()> {
    match text.chars().nth(max_chars) {
        None => Ok(()),
        Some(_) => Err(Error::invalid(format!("the {what} is too long"), format!("use up to {max_chars} characters"))),
    }
}

/// Text that is to be sent, shown or spoken.
pub fn check_words(text: &str, max_chars: usize) -> Result<()> {
    if text.trim().is_empty() || text.contains('\0') {
        return Err(Error::invalid("the text is empty, or has a NUL character", "give some plain text"));
    }
    check_length("text", text, max_chars)
}

/// Zero means `default`.
pub fn number(field: &str, given: u32, default: u32, most: u32) -> Result<u32> {
    match given {
        0 => Ok(default),
        _ if given <= most => Ok(given),
        _ => Err(Error::invalid(format!("{field} is {given}, which is too much"), format!("the most is {most}"))),
    }
}

pub fn duration_ms(given: u32, default: u32) -> Result<Duration> {
    number("duration_ms", given, default, 10_000).map(|milliseconds| Duration::from_millis(milliseconds.into()))
}

/// An enum value that this daemon knows. prost's own getters would quietly give the unspecified one.
pub fn known<E: Named>(what: &str, number: i32) -> Result<E> {
    E::try_from(number).map_err(|_| no_such::<E>(what))
}

pub fn no_such<E: Named>(what: &str) -> Error {
    Error::invalid(
        format!("that is not a {what}"),
        format!("use one of: {}", E::all().map(Named::name).collect::<Vec<_>>().join(", ")),
    )
}
