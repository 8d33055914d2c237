//! The verbs about the daemon and the phone themselves.

use std::process::ExitCode;
use std::time::Duration;

use futures_util::future::join_all;
use phoned_proto::client::{Address, Client};
use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use serde_json::json;

use crate::approvals;
use crate::output::{Output, caller_name, exit_code};

/// One phone that is away must not hold up the rest for long.
const PATIENCE: Duration = Duration::from_secs(5);

pub async fn status(client: &Client, out: Output) -> Result<()> {
    let status = client.device().get_status(GetStatusRequest {}).await?.into_inner();
    out.show_with(&status.owner_messages, &status, || describe(&status, client.agent()));
    Ok(())
}

/// For a call to one of several phones.
pub async fn in_time<T>(call: impl Future<Output = Result<T>>) -> Result<T> {
    let silent =
        |_| Error::new(Reason::DaemonUnreachable, "the daemon does not answer", "check the phone and the network");
    tokio::time::timeout(PATIENCE, call).await.map_err(silent)?
}

async fn of_phone(address: &Address, agent: &str) -> Result<GetStatusResponse> {
    Ok(Client::connect(address, agent).await?.device().get_status(GetStatusRequest {}).await?.into_inner())
}

/// Ends with the code of the first phone that could not be asked.
pub async fn of_all(phones: Vec<(String, Address)>, agent: &str, out: Output) -> ExitCode {
    let statuses = join_all(phones.iter().map(|(_, address)| in_time(of_phone(address, agent)))).await;
    let named = || phones.iter().map(|(name, _)| name).zip(&statuses);
    let listed = named().map(|(name, status)| match status {
        Ok(status) => json!({ "name": name, "status": status }),
        Err(error) => json!({ "name": name, "error": error.to_json()["error"] }),
    });
    let blocks = named().map(|(name, status)| {
        let failed = |error: &Error| {
            table(&[("error", format!("{}: {error}", error.reason_name())), ("hint", error.hint.clone())])
        };
        format!("{:10} {}\n{}", "PHONE", one_line(name), status.as_ref().map_or_else(failed, |it| describe(it, agent)))
    });
    out.show(&json!({ "phones": Vec::from_iter(listed) }), || match phones.is_empty() {
        true => "no daemon runs here, and no phone has been added".to_owned(),
        false => Vec::from_iter(blocks).join("\n\n"),
    });
    statuses.iter().find_map(|status| status.as_ref().err()).map_or(ExitCode::SUCCESS, |error| exit_code(error).into())
}

fn describe(status: &GetStatusResponse, agent: &str) -> String {
    let sharing = status.sharing.clone().unwrap_or_default();
    let link = |link: &Option<Link>| match link.clone().unwrap_or_default() {
        Link { connected: true, detail, .. } => detail,
        Link { detail, hint, .. } => format!("{detail}\n           hint: {hint}"),
    };
    let driver = |driver: &Driver| {
        let you = if driver.agent == agent { " (you)" } else { "" };
        let note = if driver.note.is_empty() { String::new() } else { format!(": {}", quoted(&driver.note)) };
        let asking = if driver.awaits_answer { " (it waits for an answer)" } else { "" };
        format!("{}{you}, for {} s{note}{asking}", one_line(&caller_name(&driver.token, &driver.agent)), driver.seconds)
    };
    let mut rows = vec![
        ("daemon", format!("phoned {} on {}", status.version, status.listening.join(", "))),
        ("adb", link(&status.adb)),
        ("companion", link(&status.companion)),
        ("driver", sharing.holder.as_ref().map_or_else(|| "nobody".to_owned(), driver)),
    ];
    let waiting = |(place, waiter): (u32, &Driver)| ("waiting", format!("{place}. {}", driver(waiter)));
    rows.extend((1..).zip(&sharing.queue).map(waiting));
    rows.extend(match (&sharing.background_holder, sharing.background_left_by.as_str()) {
        (Some(holder), _) => Some(("background", driver(holder))),
        (None, "") => (!sharing.background_queue.is_empty()).then(|| ("background", "nobody".to_owned())),
        (None, agent) => Some(("background", format!("{} has left a page there for the owner", one_line(agent)))),
    });
    rows.extend((1..).zip(&sharing.background_queue).map(waiting));
    let reader = |Reader { agent, token, seconds }: &Reader| {
        format!("{}, for {seconds} s", one_line(&caller_name(token, agent)))
    };
    rows.extend(status.readers.iter().map(|it| ("reading", reader(it))));
    rows.extend(status.listeners.iter().map(|it| ("listening", reader(it))));
    let pause = if sharing.paused { "paused by the owner" } else { "not paused" };
    let busy = format!("; the owner is busy for {} s more", sharing.busy_seconds);
    let no_countdown = format!("; no countdowns for {} min more", sharing.no_countdown_seconds.div_ceil(60));
    let notes = [
        (sharing.busy_seconds > 0, busy.as_str()),
        (sharing.no_countdown_seconds > 0, no_countdown.as_str()),
        (sharing.unattended && !sharing.owner_listens, "; unattended, so the owner is asked nothing"),
        (sharing.unattended && sharing.owner_listens, "; unattended, but the owner listens from afar"),
    ];
    rows.push((
        "pause",
        notes.iter().filter(|(applies, _)| *applies).fold(pause.to_owned(), |text, (_, note)| text + note),
    ));
    rows.extend(status.approvals.is_empty().then_some(("asking", sharing.asking)));
    rows.extend(status.approvals.iter().map(|it| ("asking", approvals::describe(it).replace("\n", "\n           "))));
    rows.extend(status.warnings.iter().map(|warning| ("warning", warning.clone())));
    table(&rows)
}

pub async fn device(client: &Client, out: Output) -> Result<()> {
    let facts = client.device().get_device(GetDeviceRequest {}).await?.into_inner();
    let rows = [
        ("model", one_line(&format!("{} {}", facts.manufacturer, facts.model))),
        ("android", one_line(&format!("{} (API {})", facts.android_release, facts.api_level))),
        ("display", format!("{} by {}, {} dpi", facts.width, facts.height, facts.density_dpi)),
        ("time", one_line(format!("{} {}", facts.local_time, facts.time_zone).trim())),
        ("language", one_line(&facts.language)),
        ("serial", one_line(&facts.serial)),
        (
            "companion",
            if facts.companion_version == 0 {
                "none".to_owned()
            } else {
                format!("version {}", facts.companion_version)
            },
        ),
    ];
    out.show_with(&facts.owner_messages, &facts, || table(&rows));
    Ok(())
}

pub async fn stop_daemon(address: &Address, agent: &str, out: Output) -> Result<()> {
    let client = match (Client::connect(address, agent).await, address) {
        (Err(_), Address::Local(_) | Address::LocalOwner(_)) => None,
        (connected, _) => Some(connected?),
    };
    if let Some(client) = &client {
        client.device().stop_daemon(StopDaemonRequest {}).await?;
    }
    out.show(&json!({ "stopped": client.is_some() }), || {
        if client.is_some() { "stopped" } else { "no daemon is running" }.to_owned()
    });
    Ok(())
}

fn table(rows: &[(&str, String)]) -> String {
    rows.iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name:10} {value}"))
        .collect::<Vec<_>>()
        .join("\n")
}
