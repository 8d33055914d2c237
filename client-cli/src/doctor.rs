//! `phonectl doctor`.

use std::process::ExitCode;

use clap::Args;
use phoned_proto::client::{Address, Client, doctor};
use phoned_proto::v1::{DoctorReport, Grade, OwnerMessage, Part, ReleaseLeaseRequest, RunSelfTestRequest, Trial};
use phoned_proto::{Error, Reason, Result};

use crate::cli::Driving;
use crate::lease;
use crate::output::Output;

#[derive(Args)]
pub struct DoctorArgs {
    /// Install, update, enable or revive the companion, and exempt it from Doze, where that is what is wrong
    #[arg(long)]
    fix: bool,
    /// Also read, tap and type on the companion's test screen, with timings. It ends in a Pause, for you to resume
    #[arg(long)]
    deep: bool,
    /// How long --deep waits for you to press Resume [default: 60]
    #[arg(long, value_name = "SECONDS", requires = "deep", value_parser = clap::value_parser!(u32).range(1..=600))]
    resume_timeout: Option<u32>,
}

pub async fn run(
    address: Result<Address>,
    agent: &str,
    arguments: DoctorArgs,
    driving: &Driving,
    out: Output,
) -> Result<ExitCode> {
    let (mut report, client) = doctor::diagnose(address, agent, arguments.fix).await?;
    let mut messages = Vec::new();
    if arguments.deep {
        let resume_seconds = arguments.resume_timeout.unwrap_or_default();
        let is_ready =
            report.grade_of(Part::CompanionAlive) == Grade::Ok && report.grade_of(Part::Versions) == Grade::Ok;
        let tested = match client.filter(|_| is_ready) {
            Some(client) => self_test(&client, resume_seconds, driving, out, &mut report, &mut messages).await,
            None => Err(Error::new(
                Reason::CompanionRequired,
                "it needs a companion that answers and is up to date",
                "mend what is named above",
            )),
        };
        if let Err(error) = tested {
            let detail = format!("it did not finish: {error}; {}", error.hint);
            report.note_trial(Trial {
                step: "self-test".to_owned(),
                grade: Grade::Fail.into(),
                detail,
                ..Trial::default()
            });
        }
    }
    // Not in the report, which is made to be pasted in public.
    messages.iter().for_each(|message| out.progress(&message.to_text()));
    out.show(&report, || report.to_text());
    Ok(if report.healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn self_test(
    client: &Client,
    resume_seconds: u32,
    driving: &Driving,
    out: Output,
    report: &mut DoctorReport,
    messages: &mut Vec<OwnerMessage>,
) -> Result<()> {
    out.progress("The self-test takes the phone. Let it start, then keep your hands off until it asks for Resume.");
    let driving = Driving { note: Some("The doctor's self-test".to_owned()), ..driving.clone() };
    let granted = lease::acquire(client, &driving, out).await.map_err(|error| match error.reason {
        // The message may quote the driver's note, which does not belong in the report.
        Reason::Queued => Error { message: "its turn with the phone did not come".to_owned(), ..error },
        _ => error,
    })?;
    messages.extend(granted.owner_messages);
    let lease = granted.lease.unwrap_or_default().id;
    let testing = async {
        let request = RunSelfTestRequest { lease: lease.clone(), resume_seconds };
        let mut news = client.doctor().run_self_test(request).await?.into_inner();
        while let Some(message) = news.message().await? {
            match message.trial {
                Some(trial) => report.note_trial(trial),
                None => out.progress(&message.prompt),
            }
        }
        Ok(())
    };
    let tested = tokio::select! {
        tested = testing => tested,
        // Caught, so that the phone is given back.
        Ok(()) = tokio::signal::ctrl_c() => Err(Error::invalid("interrupted", "if the phone is paused, press Resume")),
    };
    if !granted.already_held
        && let Ok(released) = client.lease().release_lease(ReleaseLeaseRequest { lease, ..Default::default() }).await
    {
        messages.extend(released.into_inner().owner_messages);
    }
    tested
}
