//! The lease between commands. The daemon knows it by the agent's name, so nothing is kept on this side.

use std::process::ExitCode;

use phoned_proto::client::{Client, Session};
use phoned_proto::v1::{
    AcquireLeaseRequest, AcquireLeaseResponse, Lease, OwnerMessage, ReleaseLeaseRequest, TellOwnerRequest,
};
use phoned_proto::{Error, Named, Reason, Result, unix};

use crate::cli::Driving;
use crate::output::{self, Output};

/// A model may think for 90 s between two commands.
const IDLE_SECONDS: u32 = 180;
const WAIT_SECONDS: u32 = 30;

fn request(driving: &Driving) -> AcquireLeaseRequest {
    AcquireLeaseRequest {
        note: driving.note.clone().unwrap_or_default(),
        ttl_seconds: driving.ttl.unwrap_or_default(),
        wait_seconds: driving.wait,
        allow: driving.rules(),
        apps: Some(driving.app_filter()),
        ..Default::default()
    }
}

pub async fn acquire(client: &Client, driving: &Driving, out: Output) -> Result<AcquireLeaseResponse> {
    let ask = async |request| {
        client.lease().acquire_lease(request).await.map(|granted| granted.into_inner()).map_err(Error::from)
    };
    // A short wait first, so that a long one can be explained.
    let wait = driving.wait.unwrap_or(WAIT_SECONDS);
    let mut granted = match ask(AcquireLeaseRequest { wait_seconds: Some(wait.min(1)), ..request(driving) }).await {
        Err(queued) if queued.reason == Reason::Queued && wait > 1 => {
            out.progress(&format!("waiting: {queued}"));
            ask(AcquireLeaseRequest { wait_seconds: Some(wait - 1), ..request(driving) }).await?
        }
        outcome => outcome?,
    };
    // Only a new lease gets the default, so that an earlier --ttl holds.
    if !granted.already_held && driving.ttl.is_none() {
        let longer =
            ask(AcquireLeaseRequest { ttl_seconds: IDLE_SECONDS, wait_seconds: Some(0), ..request(driving) }).await;
        let longer = longer.map_err(|error| output::with_messages(error, &granted.owner_messages))?;
        granted.lease = longer.lease;
        granted.owner_messages.extend(longer.owner_messages);
    }
    Ok(granted)
}

pub async fn for_action(
    client: &Client,
    driving: &Driving,
    out: Output,
    messages: &mut Vec<OwnerMessage>,
) -> Result<Lease> {
    let granted = acquire(client, driving, out).await?;
    messages.extend(granted.owner_messages);
    if granted.others_drove {
        return Err(Error::new(
            Reason::LeaseLost,
            "your lease lapsed and someone else has driven the phone since, so nothing was done",
            "the phone is yours again; read the screen, then go on",
        ));
    }
    Ok(granted.lease.unwrap_or_default())
}

/// Shows `text` on the banner, and waits up to `wait_seconds` for a reply.
pub async fn tell_owner(
    client: &Client,
    driving: &Driving,
    text: String,
    wait_seconds: u32,
    out: Output,
) -> Result<()> {
    let mut earlier = Vec::new();
    let told = async {
        let lease = for_action(client, driving, out, &mut earlier).await?.id;
        let reply = client.lease().tell_owner(TellOwnerRequest { lease, text, wait_seconds }).await?.into_inner();
        if wait_seconds > 0 && reply.owner_messages.is_empty() {
            let hint = "the question stays on the banner, and a reply comes with a later command";
            return Err(Error::new(
                Reason::WaitTimeout,
                format!("the owner did not reply within {wait_seconds} s"),
                hint,
            ));
        }
        Ok(reply)
    };
    let reply = told.await.map_err(|error| output::with_messages(error, &earlier))?;
    earlier.extend(reply.owner_messages.iter().cloned());
    out.show_with(&earlier, &reply, || "[shown on the banner]".to_owned());
    Ok(())
}

pub async fn lock(
    client: &Client,
    driving: &Driving,
    command: &[String],
    phone: Option<&str>,
    out: Output,
) -> Result<ExitCode> {
    let Some((program, arguments)) = command.split_first() else {
        let granted = acquire(client, driving, out).await?;
        let Lease { agent, ttl_seconds, .. } = granted.lease.clone().unwrap_or_default();
        let allowed = &granted.lease.clone().unwrap_or_default().allowed;
        let mut lines = vec![format!("{agent} has the phone, until `phonectl unlock` or {ttl_seconds} idle seconds")];
        lines.extend(driving.allow.iter().map(|rule| match allowed.contains(&i32::from(*rule)) {
            true => format!("the {} rule is granted", rule.name()),
            false => {
                format!("the {} rule is not granted: an action that meets it needs the owner's approval", rule.name())
            }
        }));
        lines.extend(
            granted.others_drove.then(|| "someone else has driven since your last lease; read the screen".to_owned()),
        );
        out.show_with(&granted.owner_messages, &granted, || lines.join("\n"));
        return Ok(ExitCode::SUCCESS);
    };
    let session =
        Session::start(client, request(driving), |queued| out.progress(&format!("waiting: {queued}"))).await?;
    let mut child = std::process::Command::new(program);
    child.args(arguments).env("PHONED_AGENT", client.agent()).envs(phone.map(|phone| ("PHONED_PHONE", phone)));
    let ran = unix::run_in_foreground(child).await;
    // Should this fail, the lease lapses by itself, and the command's own outcome matters more.
    for message in session.end().await.unwrap_or_default() {
        out.progress(&message.to_text());
    }
    ran.map_err(|error| Error::invalid(format!("cannot run {program}: {error}"), "check the command after --"))
}

pub async fn unlock(client: &Client, out: Output) -> Result<()> {
    let released = client.lease().release_lease(ReleaseLeaseRequest::default()).await?.into_inner();
    let agent = client.agent();
    out.show_with(&released.owner_messages, &released, || {
        if released.released { "released".to_owned() } else { format!("{agent} did not have the phone") }
    });
    Ok(())
}
