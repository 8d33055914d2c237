//! Tools that only read.

use std::time::Duration;

use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::act::selector;
use crate::tools::arguments::{NoArgs, named};
use crate::tools::{Context, ToolOutput};

const SCREENSHOT_SIZE: u32 = 1024;
const MAX_LISTED_APPS: usize = 200;
const WAIT_SECONDS: u32 = 30;
const MAX_WAIT_SECONDS: u32 = 300;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LookArgs {
    page: u32,
}

pub async fn look(context: Context, LookArgs { page }: LookArgs) -> Result<ToolOutput> {
    if page == 0 {
        return context.look().await;
    }
    let request = ReadScreenRequest { all: true, page, ..Default::default() };
    let read = context.client.screen().read_screen(request).await?.into_inner();
    // A page is not the screen as it shows, so it counts as a search does.
    let screen = read.screen.unwrap_or_default();
    let checkpoint = screen.checkpoint();
    Ok(ToolOutput { text: screen.text, checkpoint, found: screen.elements, ..ToolOutput::default() }
        .with_messages(read.owner_messages))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FindArgs {
    text: String,
    id: String,
    /// button, field, switch, list...
    role: String,
}

pub async fn find(context: Context, args: FindArgs) -> Result<ToolOutput> {
    let role = if args.role.is_empty() { Role::Unspecified } else { named("role", &args.role)? };
    let selector = Some(Selector { text: args.text, id: args.id, role: role.into(), ..Selector::default() });
    let found = context.client.screen().find_elements(FindElementsRequest { selector }).await?.into_inner();
    let checkpoint = found.checkpoint();
    let text =
        if found.elements.is_empty() { "[nothing matches; a list may hold more: scroll]".into() } else { found.text };
    Ok(ToolOutput { text, checkpoint, found: found.elements, ..ToolOutput::default() }
        .with_messages(found.owner_messages))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WaitArgs {
    text: String,
    gone: bool,
    /// At most; default 30
    seconds: u32,
}

pub async fn wait(context: Context, args: WaitArgs) -> Result<ToolOutput> {
    let seconds = if args.seconds == 0 { WAIT_SECONDS } else { args.seconds.min(MAX_WAIT_SECONDS) };
    let seconds = context.seconds_within(seconds);
    if !args.text.is_empty() {
        return wait_for(&context, selector(&args.text), args.gone, seconds).await;
    }
    let before = context.look().await?;
    let spins = before.screen.iter().flat_map(|screen| &screen.elements).any(|shown| shown.role() == Role::Progress);
    if spins {
        wait_for(&context, Selector { role: Role::Progress.into(), ..Selector::default() }, true, seconds).await
    } else {
        // With no spinner to watch, what was meant is a pause.
        tokio::time::sleep(Duration::from_secs(args.seconds.clamp(1, seconds).into())).await;
        context.look().await
    }
}

async fn wait_for(context: &Context, selector: Selector, gone: bool, timeout_seconds: u32) -> Result<ToolOutput> {
    let request = WaitForRequest { selector: Some(selector), gone, timeout_seconds, lease: context.lease.clone() };
    let ended = context.client.screen().wait_for(request).await?.into_inner();
    Ok(ToolOutput::of_screen(ended.screen).with_messages(ended.owner_messages))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ScreenshotArgs {
    refs: bool,
    /// left,top,right,bottom
    region: String,
}

pub async fn screenshot(context: Context, args: ScreenshotArgs) -> Result<ToolOutput> {
    let (overlay, legend) = match args.refs {
        true => (Overlay::Refs, "the number on each box is its ref"),
        false => (Overlay::Grid, "the numbers on its grid are the X,Y to tap"),
    };
    let region = (!args.region.trim().is_empty()).then(|| Rect::from_word(&args.region)).transpose()?;
    let request = TakeScreenshotRequest { overlay: overlay.into(), max_size: SCREENSHOT_SIZE, region };
    let taken = context.client.screen().take_screenshot(request).await?.into_inner();
    let note = if taken.note.is_empty() { legend } else { &taken.note };
    let part = region.map(|Rect { left, top, right, bottom }| format!(" from {left},{top} to {right},{bottom}"));
    let text = format!("[a screenshot{}; {note}]", part.unwrap_or_default());
    let checkpoint = taken.checkpoint();
    Ok(ToolOutput { text, checkpoint, png: Some(taken.png), ..ToolOutput::default() }
        .with_messages(taken.owner_messages))
}

#[derive(Deserialize, JsonSchema)]
pub struct ListAppsArgs {
    #[serde(default)]
    filter: String,
}

pub async fn list_apps(context: Context, args: ListAppsArgs) -> Result<ToolOutput> {
    let listed = context.client.apps().list_apps(ListAppsRequest { filter: args.filter }).await?.into_inner();
    let line = |app: &App| format!("{} {}", quoted(&app.label), one_line(app.launch_name()));
    let mut lines: Vec<_> = listed.apps.iter().take(MAX_LISTED_APPS).map(line).collect();
    match listed.apps.len() {
        0 => lines.push("[no app matches]".to_owned()),
        count if count > lines.len() => lines.push(format!("[{} more; use a filter]", count - lines.len())),
        _ => {}
    }
    Ok(ToolOutput::text(lines.join("\n")).with_messages(listed.owner_messages))
}

pub async fn device(context: Context, _: NoArgs) -> Result<ToolOutput> {
    let device = context.client.device().get_device(GetDeviceRequest {}).await?.into_inner();
    let GetDeviceResponse { manufacturer, model, android_release, api_level, width, height, density_dpi, .. } = &device;
    let text = format!(
        "{manufacturer} {model}, Android {android_release} (API {api_level}), {width}x{height} at {density_dpi} dpi"
    );
    let known = [("time", &device.local_time), ("zone", &device.time_zone), ("language", &device.language)];
    let known = known.into_iter().filter(|(_, value)| !value.is_empty());
    let text = known.fold(text, |text, (name, value)| format!("{text}; {name} {value}"));
    Ok(ToolOutput::text(one_line(&text)).with_messages(device.owner_messages))
}

pub async fn diagnose(context: Context, _: NoArgs) -> Result<ToolOutput> {
    let status = context.client.device().get_status(GetStatusRequest {}).await?.into_inner();
    let mut lines = Vec::new();
    for (name, link) in [("adb", status.adb), ("companion", status.companion)] {
        let Link { connected, detail, hint, .. } = link.unwrap_or_default();
        lines.push(if connected { format!("{name}: connected") } else { format!("{name}: down: {detail}; {hint}") });
    }
    let sharing = status.sharing.unwrap_or_default();
    let driver = sharing.holder.map_or_else(|| "nobody".to_owned(), |holder| quoted(&holder.agent));
    lines.push(format!("driving: {driver}; you are {}", quoted(context.client.agent())));
    lines.extend(sharing.background_holder.map(|holder| format!("in the background: {}", quoted(&holder.agent))));
    lines.extend(sharing.paused.then(|| "the owner has paused the phone".to_owned()));
    lines.extend(
        (sharing.unattended && !sharing.owner_listens)
            .then(|| "unattended: what needs the owner's approval is refused".to_owned()),
    );
    lines.extend(status.warnings);
    let mut read = context.look().await;
    lines.push(match read.as_ref().map(|read| read.screen.as_ref()) {
        Ok(Some(screen)) if screen.screen_off => "screen: off; press wake".to_owned(),
        Ok(Some(screen)) if screen.locked => "screen: locked".to_owned(),
        Ok(Some(screen)) if screen.unreadable => "screen: has no text; take a screenshot".to_owned(),
        Ok(_) => "screen: readable".to_owned(),
        Err(Error { message, hint, .. }) => format!("screen: {message}; {hint}"),
    });
    // A caller that may only read is not told the names.
    if let Ok(listed) = context.client.owner().list_secrets(ListSecretsRequest {}).await {
        let names: Vec<_> = listed.into_inner().secrets.into_iter().map(|secret| secret.name).collect();
        lines.push(format!("secrets: {}", if names.is_empty() { "none".to_owned() } else { names.join(", ") }));
    }
    let text = lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n");
    let mut output = ToolOutput::text(text).with_messages(status.owner_messages);
    output.words.extend(read.iter_mut().flat_map(|read| std::mem::take(&mut read.words)));
    Ok(output)
}
