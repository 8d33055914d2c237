//! Checks on what callers send.

use std::hash::{DefaultHasher, Hasher};
use std::time::Duration;

use phoned_proto::{AGENT_HEADER, AGENT_HEADER_BIN, Error, Named, Result};
use tonic::Request;

use super::auth::Principal;
use crate::control::Agent;
use crate::gate::Order;

pub const MAX_NAME_CHARS: usize = 64;

pub fn principal<T>(request: &Request<T>) -> Result<&Principal> {
    request.extensions().get().ok_or_else(|| Error::internal("a call got past authentication with no principal"))
}

/// The caller, under the name in its header, which may be empty.
pub fn caller<T>(request: &Request<T>) -> Result<Agent> {
    let binary = request.metadata().get_bin(AGENT_HEADER_BIN).and_then(|value| value.to_bytes().ok());
    let plain = || request.metadata().get(AGENT_HEADER).map(|value| value.as_bytes().to_vec());
    let name = binary.map(Vec::from).or_else(plain).unwrap_or_default();
    Ok(Agent {
        principal: principal(request)?.name.clone(),
        name: text("agent name", &String::from_utf8_lossy(&name), MAX_NAME_CHARS)?,
    })
}

/// Takes the lease and the request id out of an action's request, so that the rest says only what is asked.
pub fn order<T: prost::Message>(
    request: Request<T>,
    common: impl FnOnce(&mut T) -> [&mut String; 2],
) -> Result<(Order, T)> {
    let caller = caller(&request)?;
    let mut message = request.into_inner();
    let [lease, request_id] = common(&mut message).map(std::mem::take);
    let mut digest = DefaultHasher::new();
    digest.write(std::any::type_name::<T>().as_bytes());
    digest.write(&message.encode_to_vec());
    Ok((Order { caller, lease, request_id, digest: digest.finish() }, message))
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
