//! The lease between commands. The daemon knows it by the agent's name, so nothing is kept on this side.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitCode;

use phoned_proto::client::{Client, Session};
use phoned_proto::v1::{AcquireLeaseRequest, AcquireLeaseResponse, Lease, ReleaseLeaseRequest};
use phoned_proto::{Error, Reason, Result};
use tokio::signal::unix::{SignalKind, signal};

use crate::cli::Driving;
use crate::output::Output;

/// A model may think for 90 s between two commands.
const IDLE_SECONDS: u32 = 180;

fn request(driving: &Driving) -> AcquireLeaseRequest {
    AcquireLeaseRequest {
        note: driving.note.clone().unwrap_or_default(),
        ttl_seconds: driving.ttl.unwrap_or_default(),
        wait_seconds: driving.wait,
        ..Default::default()
    }
}

async fn acquire(client: &Client, driving: &Driving) -> Result<AcquireLeaseResponse> {
    let mut granted = client.lease().acquire_lease(request(driving)).await?.into_inner();
    // Only a new lease gets the default, so that an earlier --ttl holds.
    if !granted.already_held && driving.ttl.is_none() {
        let longer = AcquireLeaseRequest { ttl_seconds: IDLE_SECONDS, ..request(driving) };
        granted.lease = client.lease().acquire_lease(longer).await?.into_inner().lease;
    }
    Ok(granted)
}

pub async fn for_action(client: &Client, driving: &Driving) -> Result<Lease> {
    let granted = acquire(client, driving).await?;
    if granted.others_drove {
        return Err(Error::new(
            Reason::LeaseLost,
            "your lease lapsed and someone else has driven the phone since, so nothing was done",
            "the phone is yours again; read the screen, then go on",
        ));
    }
    Ok(granted.lease.unwrap_or_default())
}

pub async fn lock(client: &Client, driving: &Driving, command: &[String], out: Output) -> Result<ExitCode> {
    let Some((program, arguments)) = command.split_first() else {
        let granted = acquire(client, driving).await?;
        let Lease { agent, ttl_seconds, .. } = granted.lease.clone().unwrap_or_default();
        out.show(&granted, || format!("{agent} has the phone, until `phonectl unlock` or {ttl_seconds} idle seconds"));
        return Ok(ExitCode::SUCCESS);
    };
    let session =
        Session::start(client, request(driving), |queued| out.progress(&format!("waiting: {queued}"))).await?;
    let ran = run_child(program, arguments, client.agent()).await;
    // Should this fail, the lease lapses by itself, and the command's own outcome matters more.
    let _ = session.end().await;
    ran.map_err(|error| Error::invalid(format!("cannot run {program}: {error}"), "check the command after --"))
}

async fn run_child(program: &str, arguments: &[String], agent: &str) -> std::io::Result<ExitCode> {
    // Ctrl-C reaches the child from the terminal. Catching it here leaves time to give the phone back.
    let (_interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut child = tokio::process::Command::new(program).args(arguments).env("PHONED_AGENT", agent).spawn()?;
    let status = tokio::select! {
        status = child.wait() => status?,
        _ = terminate.recv() => {
            child.start_kill()?;
            child.wait().await?
        }
    };
    let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
    Ok(ExitCode::from(u8::try_from(code).unwrap_or(1)))
}

pub async fn unlock(client: &Client, out: Output) -> Result<()> {
    let released = client.lease().release_lease(ReleaseLeaseRequest::default()).await?.into_inner();
    let agent = client.agent();
    out.show(&released, || {
        if released.released { "released".to_owned() } else { format!("{agent} did not have the phone") }
    });
    Ok(())
}
