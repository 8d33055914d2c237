//! The doctor's checks that only a client can make, joined to the daemon's.

use std::net::Ipv4Addr;

use tonic::transport::Uri;

use super::search_path::{has_real_adb, is_shim, search_path};
use super::{Address, Client, Remote};
use crate::v1::{DiagnoseRequest, DoctorReport, Finding, Part};
use crate::{Error, Home, Named, Reason, Result, build_name};

/// Every check but the model's. A link that is down is a finding; the only error is a `fix` that is not allowed.
pub async fn diagnose(address: Result<Address>, agent: &str, fix: bool) -> Result<(DoctorReport, Option<Client>)> {
    let mut report = DoctorReport { client: build_name(), ..DoctorReport::default() };
    let asked = match address {
        Ok(address) => ask(&address, agent, fix, &mut report).await.map_err(|error| (Some(address), error)),
        Err(error) => Err((None, error)),
    };
    let client = match asked {
        Ok(client) => Some(client),
        Err((_, error)) if error.reason == Reason::Forbidden => return Err(error),
        Err((address, error)) => {
            let why = "the daemon could not be asked";
            Part::all().filter(|part| *part != Part::Model).for_each(|part| report.note(part.skipped(why)));
            explain(address.as_ref(), error).into_iter().for_each(|finding| report.note(finding));
            None
        }
    };
    report.note(guard());
    Ok((report, client))
}

async fn ask(address: &Address, agent: &str, fix: bool, report: &mut DoctorReport) -> Result<Client> {
    let client = Client::connect_or_start(address, agent).await?;
    let request = DiagnoseRequest { fix, client_version: env!("CARGO_PKG_VERSION").to_owned() };
    let answer = client.doctor().diagnose(request).await?.into_inner();
    (report.daemon, report.phone) = (answer.daemon, answer.phone);
    answer.findings.into_iter().for_each(|finding| report.note(finding));
    Ok(client)
}

/// Names the link at which the way to the daemon broke.
fn explain(address: Option<&Address>, Error { reason, message, hint, .. }: Error) -> Vec<Finding> {
    let answers = Part::Daemon.ok("it answers");
    let is_about_a_file =
        |home: &Home| [home.config(), home.rules()].iter().any(|file| message.contains(&*file.to_string_lossy()));
    match (reason, address) {
        (_, None) | (Reason::InvalidArgument, _) => vec![Part::Config.fail(message, hint)],
        (Reason::Unauthenticated, _) => {
            let mend =
                "on the daemon's machine run `phonectl --owner token create NAME`, and here the line that it prints";
            vec![answers, Part::Token.fail(message, mend)]
        }
        (Reason::VersionMismatch, _) => {
            let mend = "update phoned, then run `phonectl stop-daemon` on its machine";
            vec![answers, Part::Versions.fail("the daemon is older than this client", mend)]
        }
        (_, Some(Address::Local(home) | Address::LocalOwner(home))) if is_about_a_file(home) => {
            vec![Part::Config.fail(message, hint)]
        }
        (_, Some(Address::Remote(remote))) => {
            let tailscale = tailnet_host(remote).map(|host| {
                let mend = format!("turn Tailscale on at both ends, and try `tailscale ping {host}`");
                Part::Tailscale.fail(format!("nothing answers at {host}"), mend)
            });
            let mend = format!("{hint}: `phonectl status` there starts it, and says where it listens");
            [Part::Daemon.fail(message, mend)].into_iter().chain(tailscale).collect()
        }
        _ => vec![Part::Daemon.fail(message, hint)],
    }
}

fn tailnet_host(remote: &Remote) -> Option<String> {
    let host = remote.full_url().parse::<Uri>().ok()?.host()?.to_owned();
    let is_in_range = host.parse::<Ipv4Addr>().is_ok_and(|ip| matches!(ip.octets(), [100, 64..128, ..]));
    (is_in_range || host.ends_with(".ts.net")).then_some(host)
}

/// Whether a shell with this `PATH` would run the guard for `adb`.
pub fn guard() -> Finding {
    let path = search_path();
    let own_folder = Home::from_env().ok().map(|home| home.folder().join("bin"));
    let guarded = path.iter().chain(&own_folder).find(|folder| is_shim(&folder.join("adb")));
    let first = path.iter().find(|folder| has_real_adb(folder) || Some(*folder) == guarded);
    match (guarded, first) {
        (Some(guarded), Some(first)) if guarded == first => {
            Part::Guard.ok(format!("{} comes first on PATH", guarded.join("adb").display()))
        }
        (Some(guarded), _) => {
            let quoted = guarded.to_string_lossy().replace('\'', r"'\''");
            Part::Guard.fail(
                format!("{} is installed, and is not the first adb on PATH", guarded.join("adb").display()),
                format!("end your shell's start-up file with `export PATH='{quoted}':\"$PATH\"`"),
            )
        }
        (None, Some(_)) => Part::Guard.warn(
            "it is not installed, so an agent that runs adb goes around the lease and the rules",
            "`phonectl guard install`",
        ),
        (None, None) => Part::Guard.skipped("there is no adb on PATH to guard"),
    }
}
