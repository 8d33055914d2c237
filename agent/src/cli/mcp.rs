//! `phone-agent mcp`.

use std::time::Duration;

use phoned_proto::Result;
use phoned_proto::client::Address;

use super::{Globals, Grants, run, terminal};
use crate::config::Settings;
use crate::mcp::{self, McpOptions};
use crate::task::TaskSpec;

#[derive(clap::Args)]
pub struct McpArgs {
    #[command(flatten)]
    grants: Grants,
    /// Give the phone back after this long with no call
    #[arg(long, default_value_t = 180, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=3600))]
    idle_seconds: u32,
    /// How long a call waits for the phone or a task before it says how things stand; many clients give up at 60
    #[arg(long, default_value_t = 45, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=3600))]
    wait_seconds: u32,
    #[command(flatten)]
    settings: Settings,
}

impl McpArgs {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let mut grants = TaskSpec::default();
        self.grants.add_to(&mut grants);
        let options = McpOptions {
            home: globals.home.clone(),
            address: Address::choose(globals.phone.as_deref())?,
            agent: run::agent_name(),
            settings: self.settings,
            grants,
            idle: Duration::from_secs(self.idle_seconds.into()),
            patience: Duration::from_secs(self.wait_seconds.into()),
        };
        let stop = terminal::stop_signal()?;
        mcp::serve(options, stop.clone()).await?;
        if stop.is_cancelled() {
            // A read of stdin cannot be cancelled, and would keep the runtime from ending.
            std::process::exit(0);
        }
        Ok(())
    }
}
