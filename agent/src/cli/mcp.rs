//! `phone-agent mcp`.

use std::collections::BTreeMap;
use std::time::Duration;

use phoned_proto::client::{Address, Phones, variable};
use phoned_proto::{Error, Result};

use super::{Globals, Grants, run, terminal};
use crate::config::Settings;
use crate::mcp::entry::{McpClient, Server};
use crate::mcp::http::Listen;
use crate::mcp::{self, McpOptions, Terms};
use crate::task::TaskSpec;

const PRINT_CONFIG: &str = "--print-config";
const IDLE_SECONDS: u32 = 180;
/// Giving that display back closes all that is open on it, and keeping it takes nothing from the owner.
const BACKGROUND_IDLE_SECONDS: u32 = 900;
const TOKEN_PLACEHOLDER: &str = "TOKEN";
/// What the server's own model reads, besides its key.
const MODEL_VARIABLES: [&str; 7] = [
    "PHONE_AGENT_MODEL",
    "PHONE_AGENT_BASE_URL",
    "PHONE_AGENT_PROVIDER",
    "PHONE_AGENT_TOOL_MODE",
    "PHONE_AGENT_MODE",
    "PHONED_AGENT",
    "SSL_CERT_FILE",
];
const REMOTE_VARIABLES: [&str; 3] = ["PHONED_URL", "PHONED_TOKEN", "PHONED_CERT"];
/// What a daemon that the server starts needs to find its phone. Those that loosen its rules are left out, so that no
/// stray variable of one shell becomes lasting.
const DAEMON_VARIABLES: [&str; 9] = [
    "PATH",
    "PHONED_ADB",
    "PHONED_SERIAL",
    "PHONED_COMPANION",
    "ANDROID_SERIAL",
    "ADB_SERVER_SOCKET",
    "ANDROID_ADB_SERVER_ADDRESS",
    "ANDROID_ADB_SERVER_PORT",
    phoned_proto::REAL_ADB_SERVER,
];

#[derive(clap::Args)]
pub struct McpArgs {
    /// Serve HTTP, to clients with a token of phoned's: at a PORT of loopback, or at tailscale[:PORT] too [default: 8768]
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "localhost")]
    listen: Option<String>,
    /// Print the entry for this client's configuration, with the other flags in it, and serve nothing
    #[arg(long, value_name = "CLIENT", ignore_case = true)]
    print_config: Option<McpClient>,
    /// Work on a display of its own, and leave the phone's screen to its owner
    #[arg(long)]
    background: bool,
    #[command(flatten)]
    grants: Grants,
    /// Give the phone back after this long with no call [default: 180, or 900 with --background]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=3600))]
    idle_seconds: Option<u32>,
    /// The longest that a call takes, after which it says how things stand; many clients give up at 60
    #[arg(long, default_value_t = 45, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=3600))]
    wait_seconds: u32,
    #[command(flatten)]
    settings: Settings,
}

impl McpArgs {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let mut grants = TaskSpec { background: self.background, ..TaskSpec::default() };
        let usual_idle = if self.background { BACKGROUND_IDLE_SECONDS } else { IDLE_SECONDS };
        self.grants.add_to(&mut grants);
        let listen = self.listen.as_deref().map(Listen::parse).transpose()?;
        let options = McpOptions {
            home: globals.home.clone(),
            address: Address::choose(globals.phone.as_deref())?,
            agent: run::agent_name(),
            settings: self.settings,
            grants,
            idle: Duration::from_secs(self.idle_seconds.unwrap_or(usual_idle).into()),
            patience: Duration::from_secs(self.wait_seconds.into()),
        };
        if let Some(client) = self.print_config {
            Terms::of(&options)?;
            let server = match listen {
                Some(listen) => Server::Http { url: listen.url()?, token: TOKEN_PLACEHOLDER.to_owned() },
                None => this_program(globals, &options.address)?,
            };
            return print_entry(client, &server, self.wait_seconds);
        }
        let stop = terminal::stop_signal()?;
        if let Some(listen) = listen {
            return mcp::http::serve(options, listen, stop, terminal::result).await;
        }
        mcp::stdio::serve(options, stop.clone()).await?;
        if stop.is_cancelled() {
            // A read of stdin cannot be cancelled, and would keep the runtime from ending.
            std::process::exit(0);
        }
        Ok(())
    }
}

fn print_entry(client: McpClient, server: &Server, wait_seconds: u32) -> Result<()> {
    terminal::result(client.entry(server, wait_seconds)?.trim_end());
    terminal::progress(&format!("add this to {}", client.file()));
    match server {
        Server::Http { .. } => terminal::progress(&format!(
            "in place of {TOKEN_PLACEHOLDER}, put one from `phonectl --owner token create NAME`; keep the server running"
        )),
        Server::Program { env, .. } if env.contains_key("PHONED_TOKEN") => {
            terminal::progress(
                "it holds your token; to keep that out of the file, use `phonectl phone add` and --phone",
            );
        }
        Server::Program { .. } => {}
    }
    Ok(())
}

/// This very command, without the flag that prints it, and with its phone named so that no other can take its place.
fn this_program(globals: &Globals, address: &Address) -> Result<Server> {
    let text = |path: std::io::Result<std::path::PathBuf>| {
        let path = path.map_err(Error::internal)?.into_os_string().into_string();
        path.map_err(|path| Error::invalid(format!("{} is not UTF-8", path.display()), "move it to a path that is"))
    };
    let (mut given, mut args) = (std::env::args().skip(1), Vec::new());
    while let Some(word) = given.next() {
        match word.strip_prefix(PRINT_CONFIG) {
            Some("") => drop(given.next()),
            Some(_) => {}
            None => args.push(word),
        }
    }
    let named = globals.phone.clone().or_else(|| variable("PHONED_PHONE"));
    let phones = Phones::load(&globals.home)?;
    let is_by_url = named.is_none() && variable("PHONED_URL").is_some();
    let (usual, variables) = match address {
        Address::Remote(_) if is_by_url => (None, REMOTE_VARIABLES.to_vec()),
        // Without its token, the server would have all that a local client may do.
        Address::Remote(_) if address.is_local() => {
            (Some(Phones::LOCAL), [&DAEMON_VARIABLES[..], &["PHONED_TOKEN"]].concat())
        }
        Address::Remote(_) => (Some(phones.default_name()), Vec::new()),
        Address::Local(_) | Address::LocalOwner(_) => (Some(Phones::LOCAL), DAEMON_VARIABLES.to_vec()),
    };
    if let Some(name) = named.as_deref().or(usual).filter(|_| globals.phone.is_none()) {
        args.extend(["--phone".to_owned(), name.trim().to_owned()]);
    }
    let set = variables.iter().chain(&MODEL_VARIABLES).filter_map(|name| Some(((*name).to_owned(), variable(name)?)));
    let mut env: BTreeMap<_, _> = set.collect();
    env.insert("PHONED_HOME".to_owned(), text(std::path::absolute(globals.home.folder()))?);
    Ok(Server::Program { command: text(std::env::current_exe())?, args, env })
}
