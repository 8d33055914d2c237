//! Gets the daemon its phone: the adb server, pairing, connecting, and the wait for the owner's Allow.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::Args;
use phoned_proto::client::Client;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::{GetStatusRequest, GetStatusResponse};
use phoned_proto::{Error, Reason, Result};
use tokio::time::{Instant, sleep};

use super::{Steps, ask, is_at_terminal, is_local};
use crate::guard::{Options, RealServer, shim};

const POLL: Duration = Duration::from_millis(250);
const WAIT_SECONDS: u32 = 30;
/// Long enough to find Developer options for the first time.
const WAIT_SECONDS_AT_TERMINAL: u32 = 600;
const GET_ADB: &str = "install Android's platform tools: `sudo apt install adb`, `brew install android-platform-tools`, \
    or from developer.android.com/tools/releases/platform-tools";
const HOW_TO_ATTACH: &str =
    "On the phone, tap Settings > About phone > Build number seven times, then in Developer options:
  USB:    turn on USB debugging, plug the phone in, and tap Allow
  Wi-Fi:  turn on Wireless debugging, tap \"Pair device with pairing code\", and run
          phonectl setup --pair ADDRESS_UNDER_THE_CODE --connect ADDRESS_ON_THE_PAGE_BEHIND";

#[derive(Args)]
pub struct Wireless {
    /// Pair over Wi-Fi first, at the address that "Pair device with pairing code" shows
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    pair: Option<String>,
    /// That dialog's code [default: asked for]
    #[arg(long, requires = "pair")]
    code: Option<String>,
    /// Connect over Wi-Fi, to the address on the Wireless debugging page, or that of `adb tcpip`
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    connect: Option<String>,
}

fn address(given: &str) -> Result<String, &'static str> {
    let is_host = |host: &str| !host.is_empty() && !host.starts_with('-') && !host.contains([' ', '/']);
    match given.trim().rsplit_once(':') {
        Some((host, port)) if is_host(host) && port.parse::<u16>().is_ok() => Ok(given.trim().to_owned()),
        _ => Err("write it as the phone shows it, like 192.168.1.20:37099"),
    }
}

pub async fn establish(client: &Client, wireless: &Wireless, options: &Options<'_>, steps: &mut Steps) -> Result<()> {
    let first = status(client, options).await?;
    // A server in Termux would hand the shell to every app on the phone.
    let is_own_server =
        first.uses_adb_server && is_local(options.address) && std::env::var_os("TERMUX_VERSION").is_none();
    if !is_own_server && (wireless.pair.is_some() || wireless.connect.is_some()) {
        let message = "--pair and --connect go through this computer's adb server, which this daemon does not use";
        return Err(Error::invalid(message, "run it where the daemon runs, with no `adb` in its config"));
    }
    if is_own_server && RealServer::from_env().connect().await.is_err() {
        let said = adb(&["start-server"], "")?;
        RealServer::from_env()
            .connect()
            .await
            .map_err(|_| failed("the adb server did not start", &said, "try `adb devices`"))?;
        steps.note("started the adb server");
    }
    if let Some(address) = &wireless.pair {
        pair(address, wireless.code.clone())?;
        steps.note(format!("paired with {address}"));
    }
    if let Some(address) = &wireless.connect {
        connect(address)?;
    }
    let guide = match (&wireless.pair, &wireless.connect) {
        (Some(_), None) => {
            "If it does not come by itself, run `phonectl setup --connect ADDRESS_ON_THE_WIRELESS_DEBUGGING_PAGE`."
        }
        (None, None) if is_own_server => HOW_TO_ATTACH,
        // An old adb server lists a phone that is asking its owner as offline.
        (_, Some(_)) => "If the phone asks whether to allow debugging, tap Allow.",
        (None, None) => "",
    };
    steps.note(format!("found {}", await_phone(client, guide, options).await?));
    Ok(())
}

async fn status(client: &Client, options: &Options<'_>) -> Result<GetStatusResponse> {
    let status = client.device().get_status(GetStatusRequest {}).await?.into_inner();
    status.owner_messages.iter().for_each(|message| options.out.progress(&message.to_text()));
    Ok(status)
}

/// The phone's description, once the daemon has it.
async fn await_phone(client: &Client, guide: &str, options: &Options<'_>) -> Result<String> {
    let seconds =
        options.driving.wait.unwrap_or(if is_at_terminal() { WAIT_SECONDS_AT_TERMINAL } else { WAIT_SECONDS });
    let (deadline, mut last_said) = (Instant::now() + Duration::from_secs(seconds.into()), String::new());
    loop {
        let link = status(client, options).await?.adb.unwrap_or_default();
        if link.connected {
            return Ok(link.detail);
        }
        let reason = Reason::from_str_name(&format!("ERROR_REASON_{}", link.reason)).unwrap_or(Reason::NoPhone);
        if link.detail != last_said && reason != Reason::SeveralPhones {
            let advice = if reason == Reason::NoPhone && !guide.is_empty() { guide } else { &link.hint };
            options.out.progress(&format!("waiting: {}\n{advice}", link.detail));
            last_said.clone_from(&link.detail);
        }
        if reason == Reason::SeveralPhones || Instant::now() >= deadline {
            return Err(Error::new(reason, link.detail, link.hint));
        }
        sleep(POLL).await;
    }
}

fn pair(address: &str, code: Option<String>) -> Result<()> {
    let code = code.or_else(|| ask("Pairing code:")).unwrap_or_default().replace(' ', "");
    if code.len() != 6 || !code.bytes().all(|digit| digit.is_ascii_digit()) {
        return Err(Error::invalid("a pairing code has six digits", "give the one that the phone shows, with --code"));
    }
    match adb(&["pair", address], &format!("{code}\n"))? {
        said if said.contains("Successfully paired") => Ok(()),
        said if said.contains("unknown command") => {
            Err(Error::new(Reason::NoPhone, "this adb is too old to pair, which came with version 30", GET_ADB))
        }
        said => {
            let hint = "keep the pairing dialog open, and use its address and code: both change each time";
            Err(failed("pairing failed", &said, hint))
        }
    }
}

/// adb exits 0 either way. It "fails to authenticate" while the phone is asking its owner.
fn connect(address: &str) -> Result<()> {
    let said = adb(&["connect", address], "")?;
    if said.contains("connected to") || said.contains("failed to authenticate") {
        return Ok(());
    }
    let hint =
        "pair first, join the phone's network, and use the port on the Wireless debugging page, not the pairing one";
    Err(failed(&format!("cannot connect to {address}"), &said, hint))
}

fn failed(what: &str, said: &str, hint: &str) -> Error {
    let said = said.trim_start_matches("Enter pairing code:").trim();
    Error::new(Reason::NoPhone, format!("{what}: {}", one_line(&clipped(said, 300))), hint)
}

/// Runs the real adb against the real server, and returns all that it said.
fn adb(arguments: &[&str], input: &str) -> Result<String> {
    let missing = |_| Error::new(Reason::NoPhone, "adb is not installed, and the daemon needs its server", GET_ADB);
    let mut command = Command::new(shim::real_adb().map_err(missing)?);
    command.args(arguments).env("ADB_SERVER_SOCKET", RealServer::from_env().0);
    let mut run = || {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // It may have ended without asking.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    };
    let output = run().map_err(|error| Error::new(Reason::NoPhone, format!("cannot run adb: {error}"), GET_ADB))?;
    Ok(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}
