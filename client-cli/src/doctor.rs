//! `phonectl doctor`.

use std::process::ExitCode;

use clap::Args;
use phoned_proto::client::{Address, doctor};
use phoned_proto::v1::{DoctorReport, Grade, Part, RunSelfTestRequest, Trial};
use phoned_proto::{Error, Reason, Result};

use crate::cli::Driving;
use crate::driver::Driver;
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
    if arguments.deep {
        let resume_seconds = arguments.resume_timeout.unwrap_or_default();
        let is_ready =
            report.grade_of(Part::CompanionAlive) == Grade::Ok && report.grade_of(Part::Versions) == Grade::Ok;
        let tested = match client.filter(|_| is_ready) {
            Some(client) => {
                let driver = Driver::new(
                    client,
                    &Driving { note: Some("The doctor's self-test".to_owned()), ..driving.clone() },
                    out,
                );
                let tested = self_test(&driver, resume_seconds, &mut report).await;
                // What the owner says is not for the report, which is made to be pasted in public.
                driver.conclude(Ok(()))?;
                tested.map_err(|error| Error {
                    message: error.message.lines().next().unwrap_or_default().to_owned(),
                    ..error
                })
            }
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
    out.show(&report, || report.to_text());
    Ok(if report.healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn self_test(driver: &Driver, resume_seconds: u32, report: &mut DoctorReport) -> Result<()> {
    let Driver { client, out, .. } = driver;
    out.progress("The self-test takes the phone. Let it start, then keep your hands off until it asks for Resume.");
    let granted = driver.acquire().await.map_err(|error| match error.reason {
        // The message may quote the driver's note, which does not belong in the report.
        Reason::Queued => Error { message: "its turn with the phone did not come".to_owned(), ..error },
        _ => error,
    })?;
    let lease = granted.lease.unwrap_or_default().id;
    let testing = async {
        let request = RunSelfTestRequest { lease, resume_seconds };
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
    driver.give_back().await;
    tested
}
