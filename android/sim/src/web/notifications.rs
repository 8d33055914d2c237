//! The routes by which apps post and cancel notifications, and the owner switches the listener.

use axum::Json;
use phoned_wire::notifications::LISTENER;
use serde::Deserialize;
use serde_json::json;

use super::{Reply, bad_request, conflict, not_found, parse};
use crate::device::Device;
use crate::phone::notifications::Draft;

const MAX_BURST: u32 = 100_000;
/// Few enough that a link which keeps up hears of each.
const POSTS_AT_ONCE: u32 = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Address {
    package: String,
    tag: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Switch {
    on: bool,
}

/// Answers with the key and time of the last one posted.
pub async fn notify(device: &Device, body: &[u8]) -> Reply {
    let draft: Draft = parse(body)?;
    match draft.count {
        _ if draft.package.is_empty() => return Err(bad_request("the package is empty")),
        None => device.update(|phone| phone.post_draft(&draft)),
        Some(count @ 1..=MAX_BURST) => post_burst(device, &draft, count).await,
        Some(_) => return Err(bad_request(format_args!("count must be from 1 to {MAX_BURST}"))),
    }
    let phone = device.phone();
    let last = phone.notifications.showing.iter().map(|record| &record.content).rfind(|it| it.package == draft.package);
    Ok(Json(json!({"key": last.map(|it| &it.key), "posted_ms": last.map(|it| it.posted_ms)})))
}

async fn post_burst(device: &Device, draft: &Draft, count: u32) {
    for first in (1..=count).step_by(POSTS_AT_ONCE as usize) {
        tokio::task::yield_now().await;
        let numbers = first..=count.min(first + POSTS_AT_ONCE - 1);
        device.update(|phone| numbers.for_each(|number| phone.post_draft(&draft.numbered(number))));
    }
}

pub fn cancel(device: &Device, body: &[u8]) -> Reply {
    let Address { package, tag } = parse(body)?;
    let cancelled = device.update(|phone| phone.cancel_notification(&package, &tag));
    cancelled.ok_or_else(|| not_found(format!("{package} shows no notification with the tag {tag:?}")))?;
    Ok(Json(json!({})))
}

pub fn switch_listener(device: &Device, body: &[u8]) -> Reply {
    let Switch { on } = parse(body)?;
    if !device.phone().companion_installed() {
        return Err(conflict("the companion is not installed".into()));
    }
    device.update(|phone| phone.allow_listener(LISTENER, on));
    Ok(Json(json!({})))
}
