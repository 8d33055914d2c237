//! `lock`, `unlock`, `say` and `ask`.

use std::process::ExitCode;

use phoned_proto::client::{Client, Session};
use phoned_proto::v1::{GetStatusRequest, Lease, ReleaseLeaseRequest, TellOwnerRequest};
use phoned_proto::{Error, Named, Reason, Result, unix};

use crate::cli::Driving;
use crate::driver::Driver;
use crate::output::Output;

/// Shows `text` on the banner, and waits up to `wait_seconds` for a reply.
pub async fn tell_owner(driver: &Driver, text: String, wait_seconds: u32) -> Result<()> {
    let request = TellOwnerRequest { lease: driver.lease_for_action().await?, text, wait_seconds, yields: false };
    let tell = async || driver.client.lease().tell_owner(request.clone()).await.map(tonic::Response::into_inner);
    let mut reply = tell().await?;
    // What the owner said before the question is no answer to it.
    if wait_seconds > 0 && reply.owner_messages.last().is_some_and(|last| driver.has_heard(last)) {
        reply = tell().await?;
    }
    if wait_seconds > 0 && reply.owner_messages.is_empty() {
        let hint = "the question stays on the banner, and a reply comes with a later command";
        return Err(Error::new(Reason::WaitTimeout, format!("the owner did not reply within {wait_seconds} s"), hint));
    }
    driver.hear(&reply.owner_messages);
    driver.out.show_with(&driver.take_messages(), &reply, || "[shown on the banner]".to_owned());
    Ok(())
}

pub async fn lock(driver: &Driver, driving: &Driving, command: &[String], phone: Option<&str>) -> Result<ExitCode> {
    let (client, out) = (&driver.client, driver.out);
    let Some((program, arguments)) = command.split_first() else {
        let granted = driver.acquire().await?;
        let Lease { agent, ttl_seconds, background, .. } = granted.lease.clone().unwrap_or_default();
        let allowed = &granted.lease.clone().unwrap_or_default().allowed;
        let what = if background { "the background display" } else { "the phone" };
        let mut lines = vec![format!("{agent} has {what}, until `phonectl unlock` or {ttl_seconds} idle seconds")];
        if background && !granted.already_held {
            lines.push("it is empty: launch an app. All that is open on it closes with the lease".to_owned());
        }
        lines.extend(driving.allow.iter().map(|rule| match allowed.contains(&i32::from(*rule)) {
            true => format!("the {} rule is granted", rule.name()),
            false => {
                format!("the {} rule is not granted: an action that meets it needs the owner's approval", rule.name())
            }
        }));
        if granted.others_drove && !background {
            lines.push("someone else has driven since your last lease; read the screen".to_owned());
        }
        out.show_with(&driver.take_messages(), &granted, || lines.join("\n"));
        return Ok(ExitCode::SUCCESS);
    };
    let session = Session::start(client, driving.lease_request(), |queued| out.waiting(queued)).await?;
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
    let sharing = client.device().get_status(GetStatusRequest {}).await.map(|status| status.into_inner().sharing);
    let namesake_drives = sharing.ok().flatten().unwrap_or_default().holders().any(|holder| holder.agent == agent);
    out.show_with(&released.owner_messages, &released, || match (released.released, namesake_drives) {
        (true, false) => "released".to_owned(),
        (true, true) => format!("released, but another program that is also named {agent} has the phone"),
        (false, _) => format!("{agent} did not have the phone"),
    });
    Ok(())
}
