//! `phone-agent runs prune`.

use std::path::Path;
use std::time::{Duration, SystemTime};

use clap::ArgGroup;
use phoned_proto::text::quoted;
use phoned_proto::{Error, Result};

use super::{Globals, terminal};
use crate::record::{RunRecord, prune};
use crate::{files, folders, serve};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("which").required(true).multiple(true))]
pub struct PruneArgs {
    /// Those that began longer ago than this, such as 12h, 30d or 8w
    #[arg(long, value_name = "AGE", group = "which", value_parser = parse_age)]
    older_than: Option<Duration>,
    /// Those of this token's tasks, by its name or as `runs` shows it; "local" is this machine's
    #[arg(long, value_name = "NAME", group = "which")]
    caller: Option<String>,
    /// List them, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

impl PruneArgs {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let all = RunRecord::list_with_callers(&globals.home)?;
        let is_callers = |path: &Path| self.caller.as_ref().is_none_or(|name| folders::is_of_caller(path, name.trim()));
        if let Some(name) = self.caller.as_ref().filter(|_| !all.iter().any(|path| is_callers(path))) {
            return Err(Error::invalid(
                format!("{} has no runs", quoted(name)),
                "`phone-agent runs` shows each run's caller",
            ));
        }
        let cutoff = self.older_than.map(|age| SystemTime::now().checked_sub(age).unwrap_or(SystemTime::UNIX_EPOCH));
        let paths = prune::removable(&all, |path| {
            is_callers(path) && cutoff.is_none_or(|time| prune::began_before(path, time))
        });
        let ids: Vec<_> = paths.iter().map(|path| files::stem(path)).collect();
        if !self.dry_run {
            paths.iter().try_for_each(|path| prune::remove(path))?;
            serve::remove_logs_of(&globals.home, &ids.iter().map(String::as_str).collect())?;
            folders::remove_empty_callers(&globals.home);
        }
        if globals.json {
            terminal::json(&serde_json::json!({ "runs": ids, "removed": !self.dry_run }));
        } else {
            ids.iter().filter(|_| self.dry_run).for_each(|id| terminal::result(id));
            let verb = if self.dry_run { "would remove" } else { "removed" };
            terminal::result(&format!("{verb} {} of {} runs", ids.len(), all.len()));
        }
        Ok(())
    }
}

fn parse_age(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text.trim()).map_err(|error| format!("{error}; write it like 12h, 30d or 8w"))
}
