//! The owner's hold on agents from afar: `talk`, `evict`, `move-up` and `tasks`.

use clap::Subcommand;
use phoned_proto::client::Client;
use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::task_event::Detail;
use phoned_proto::v1::*;
use phoned_proto::{Named, Result};

use crate::output::{Output, caller_name, lines};

#[derive(Subcommand)]
pub enum SteeringVerb {
    /// Send the driver a message, as Talk on the banner does (owner)
    Talk {
        text: String,
        /// NAME or 'TOKEN: NAME', as `status` shows it [default: the driver, or else the agent in the background]
        #[arg(long, value_name = "AGENT")]
        to: Option<String>,
    },
    /// Take the phone from its driver, or drop a waiter, and turn that agent down for a minute (owner)
    Evict {
        /// NAME or 'TOKEN: NAME', as `status` shows it [default: the driver, or else the agent in the background]
        #[arg(value_name = "AGENT")]
        who: Option<String>,
        /// As Stop on the banner: every agent, for five minutes
        #[arg(long, conflicts_with = "who")]
        all: bool,
    },
    /// Move a waiter to the front of the queue (owner)
    MoveUp {
        #[arg(value_name = "AGENT")]
        who: String,
    },
    /// List, watch and stop every token's delegated tasks (owner)
    Tasks {
        #[command(subcommand)]
        command: Option<TaskCommand>,
        /// How many of the latest to list, besides all that are going
        #[arg(short = 'n', long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
        limit: u32,
    },
}

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Print a task's steps until it ends
    Watch { id: String },
    /// Stop a task
    Stop { id: String },
}

pub async fn run(client: &Client, verb: SteeringVerb, out: Output) -> Result<()> {
    let (mut drivers, named) = (client.drivers(), |agent| AgentName { agent, token: String::new() });
    let shown = |name: &AgentName| one_line(&caller_name(&name.token, &name.agent));
    match verb {
        SteeringVerb::Talk { text, to } => {
            let sent = drivers.talk(TalkRequest { text, to: to.map(named) }).await?.into_inner();
            out.show(&sent, || match &sent.to {
                Some(to) => format!("sent to {}", shown(to)),
                None => "nobody has the phone; the next driver gets it".to_owned(),
            });
        }
        SteeringVerb::Evict { all: true, .. } => {
            let stopped = drivers.stop_all(StopAllRequest {}).await?;
            out.show(stopped.get_ref(), || "all agents are turned down for five minutes, or until `resume`".to_owned());
        }
        SteeringVerb::Evict { who, .. } => {
            let evicted = drivers.evict(EvictRequest { who: who.map(named) }).await?.into_inner();
            out.show(&evicted, || format!("evicted {}", evicted.who.as_ref().map(shown).unwrap_or_default()));
        }
        SteeringVerb::MoveUp { who } => {
            let moved = drivers.move_up(MoveUpRequest { who: Some(named(who)) }).await?;
            out.show(moved.get_ref(), || "it is next".to_owned());
        }
        SteeringVerb::Tasks { command: None, limit } => {
            let listed = client.tasks().list_tasks(ListTasksRequest { limit, all: true }).await?.into_inner();
            out.show(&listed, || lines(&listed.tasks, describe, "there are no tasks"));
        }
        SteeringVerb::Tasks { command: Some(TaskCommand::Stop { id }), .. } => {
            let stopped = client.tasks().stop_task(StopTaskRequest { task_id: id }).await?.into_inner();
            out.show(&stopped, || lines(&stopped.task, describe, ""));
        }
        SteeringVerb::Tasks { command: Some(TaskCommand::Watch { id }), .. } => {
            let mut events = client.tasks().watch_task(WatchTaskRequest { task_id: id, after: 0 }).await?.into_inner();
            while let Some(event) = events.message().await?.and_then(|message| message.event) {
                out.show(&event, || match &event.detail {
                    Some(Detail::Result(result)) => format!("{}\n{}", one_line(&event.text), quoted(&result.answer)),
                    _ => one_line(&event.text),
                });
            }
        }
    }
    Ok(())
}

fn describe(task: &Task) -> String {
    let status = task.result.as_ref().map_or_else(|| task.state().name(), |result| result.outcome().name());
    let (caller, goal) = (caller_name(&task.token, &task.agent), quoted(&clipped(&task.goal, 80)));
    let display = if task.background { "  (background)" } else { "" };
    format!("{}  {status}  step {}  {caller}  {goal}{display}", task.id, task.steps)
}
