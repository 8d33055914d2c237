//! The verbs that need no lease.

use std::io::IsTerminal;
use std::path::Path;

use phoned_proto::client::Client;
use phoned_proto::text::one_line;
use phoned_proto::v1::watch_screen_response::Event;
use phoned_proto::v1::*;
use phoned_proto::{Error, Named, Reason, Result};
use serde_json::json;

use crate::cli::Read;
use crate::output::{self, Output};

pub async fn run(client: &Client, command: Read, out: Output) -> Result<()> {
    match command {
        Read::Screen { all, page, .. } => {
            let request =
                ReadScreenRequest { text_only: !out.json, all: all || page.is_some(), page: page.unwrap_or_default() };
            let ReadScreenResponse { screen, owner_messages, pages } =
                client.screen().read_screen(request).await?.into_inner();
            let screen = screen.unwrap_or_default();
            let mut facts = json!(screen);
            if request.all {
                facts["pages"] = pages.into();
            }
            out.show_with(&owner_messages, &facts, || {
                format!("{}\n[read through {}]", screen.text, screen.channel().name())
            });
        }
        Read::Find { label, by } => {
            let request = FindElementsRequest { selector: Some(by.selector(label)) };
            let found = client.screen().find_elements(request).await?.into_inner();
            if found.elements.is_empty() {
                let error = Error::new(
                    Reason::TargetNotFound,
                    format!("nothing matches{}", found.text),
                    "try part of the text, or scroll",
                );
                return Err(output::with_messages(error, &found.owner_messages));
            }
            out.show_with(&found.owner_messages, &found, || found.text.clone());
        }
        Read::Wait { label, by, gone, timeout } => {
            let request = WaitForRequest {
                selector: Some(by.selector(label)),
                gone,
                timeout_seconds: timeout,
                lease: String::new(),
            };
            let ended = client.screen().wait_for(request).await?.into_inner();
            out.show_with(&ended.owner_messages, &ended, || ended.screen.clone().unwrap_or_default().text);
        }
        Read::Screenshot { file, grid, refs, region, max_size, .. } => {
            let overlay = [(grid, Overlay::Grid), (refs, Overlay::Refs)].into_iter().find(|(wanted, _)| *wanted);
            let overlay = overlay.map_or(Overlay::Unspecified, |(_, overlay)| overlay).into();
            let region = region.as_deref().map(Rect::from_word).transpose()?;
            screenshot(
                client,
                TakeScreenshotRequest { overlay, max_size: max_size.unwrap_or_default(), region },
                &file,
                out,
            )
            .await?;
        }
        Read::Watch { after, .. } => watch(client, after.unwrap_or_default(), out).await?,
        Read::Apps { filter } => {
            let listed =
                client.apps().list_apps(ListAppsRequest { filter: filter.unwrap_or_default() }).await?.into_inner();
            let width = listed.apps.iter().map(|app| app.launch_name().len()).max().unwrap_or_default();
            let line = |app: &App| one_line(format!("{:width$}  {}", app.launch_name(), app.label).trim_end());
            out.show_with(&listed.owner_messages, &listed, || {
                listed.apps.iter().map(line).collect::<Vec<_>>().join("\n")
            });
        }
    }
    Ok(())
}

async fn screenshot(client: &Client, request: TakeScreenshotRequest, file: &Path, out: Output) -> Result<()> {
    let to_stdout = file == Path::new("-");
    if to_stdout && std::io::stdout().is_terminal() {
        return Err(Error::invalid("a picture would garble the terminal", "give a file, or pipe the output"));
    }
    let shot = client.screen().take_screenshot(request).await?.into_inner();
    let note = if shot.note.is_empty() { String::new() } else { format!("\n[{}]", shot.note) };
    if to_stdout {
        note.lines().skip(1).for_each(|line| out.progress(line));
        shot.owner_messages.iter().for_each(|message| out.progress(&message.to_text()));
        output::write(&shot.png);
        return Ok(());
    }
    std::fs::write(file, &shot.png).map_err(|error| {
        output::with_messages(
            Error::invalid(format!("cannot write {}: {error}", file.display()), "give another file"),
            &shot.owner_messages,
        )
    })?;
    let TakeScreenshotResponse { width, height, scale, .. } = shot;
    let checkpoint = if shot.checkpoint == 0 { "" } else { "\n[only a person may go on from this screen]" };
    let Rect { left, top, right, bottom } = shot.region.unwrap_or_default();
    let region = json!({ "left": left, "top": top, "right": right, "bottom": bottom });
    let cropped = if request.region.is_some() { format!("; its corner is at {left},{top}") } else { String::new() };
    let facts = json!({ "file": file.to_string_lossy(), "width": width, "height": height, "scale": scale, "region": region, "channel": shot.channel(), "checkpoint": shot.checkpoint(), "note": shot.note });
    let scaled =
        if (scale - 1.0).abs() < 0.001 { String::new() } else { format!("; each pixel is {scale:.2} on the screen") };
    out.show_with(&shot.owner_messages, &facts, || {
        format!("saved {} ({width} by {height}{cropped}{scaled}){checkpoint}{note}", file.display())
    });
    Ok(())
}

async fn watch(client: &Client, after: u64, out: Output) -> Result<()> {
    let mut messages = client.screen().watch_screen(WatchScreenRequest { after, passive: false }).await?.into_inner();
    while let Some(message) = messages.message().await? {
        let number = message.sequence;
        out.show(&message, || match &message.event {
            Some(Event::Snapshot(screen)) if message.gap => {
                format!("[snapshot {number}, after a gap]\n{}", screen.text)
            }
            Some(Event::Snapshot(screen)) => format!("[snapshot {number}]\n{}", screen.text),
            Some(Event::Change(change)) => format!("[change {number}]\n{}", change.text),
            Some(Event::Interruption(why)) => format!("[interrupted: {why}]"),
            None => String::new(),
        });
    }
    Err(Error { hint: "watch again; --after resumes from a number".to_owned(), ..output::stream_ended() })
}
