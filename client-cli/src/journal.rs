//! `log`.

use clap::Args;
use phoned_proto::Result;
use phoned_proto::client::Client;
use phoned_proto::v1::*;

use crate::output::{Output, caller_name, lines, stream_ended};
use crate::time::{self, local_time};

const MOST_ENTRIES: u32 = 10_000;

#[derive(Args)]
pub struct LogArgs {
    /// How many entries, from the newest or from --since [default: 50, or with --since 10000]
    #[arg(short = 'n', long, value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Only this agent's or this token's
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// From this time on: 2h, 09:30 or 2026-03-01
    #[arg(long, value_name = "TIME", value_parser = time::past)]
    since: Option<jiff::Timestamp>,
    /// Only entries with all of these words, such as receipt
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Then print each new entry (owner)
    #[arg(short, long)]
    follow: bool,
}

pub async fn run(client: &Client, LogArgs { limit, by, since, search, follow }: LogArgs, out: Output) -> Result<()> {
    let filter = ReadJournalRequest {
        limit: limit.or(since.map(|_| MOST_ENTRIES)).unwrap_or_default(),
        agent: by.unwrap_or_default(),
        since: since.map(|since| since.to_string()).unwrap_or_default(),
        search: search.unwrap_or_default(),
    };
    if follow {
        let mut updates =
            client.owner().watch_journal(WatchJournalRequest { filter: Some(filter) }).await?.into_inner();
        while let Some(update) = updates.message().await? {
            update.entries.iter().for_each(|entry| out.show(entry, || lines([entry], describe, "")));
        }
        return Err(stream_ended());
    }
    let is_all = filter.agent.is_empty() && filter.since.is_empty() && filter.search.is_empty();
    let journal = client.owner().read_journal(filter).await?.into_inner();
    out.show(&journal, || {
        lines(&journal.entries, describe, if is_all { "the journal is empty" } else { "nothing matches" })
    });
    if limit.is_none() && journal.entries.len() == MOST_ENTRIES as usize {
        out.progress("there may be more; go on with --since and the last entry's time");
    }
    Ok(())
}

fn describe(entry: &JournalEntry) -> String {
    let who = match (entry.kind(), entry.token.as_str()) {
        (EntryKind::Owner, "" | "local") => "OWNER".to_owned(),
        (EntryKind::Owner, token) => format!("OWNER ({token})"),
        (_, token) => caller_name(token, &entry.agent),
    };
    let times = if entry.repeats == 0 { String::new() } else { format!(" ({} times)", u64::from(entry.repeats) + 1) };
    let failure = match (entry.kind(), entry.reason.as_str()) {
        (_, "") => String::new(),
        (EntryKind::Refusal, reason) => format!(", refused: {reason}"),
        (EntryKind::Receipt, _) => "; it may or may not have reached the app".to_owned(),
        (_, reason) => format!(", and after some input: {reason}"),
    };
    format!("{}  {who}  {}{failure}{times}", local_time(&entry.time), entry.text)
}
