//! What waits for the owner: `approvals`, `approve`, `deny` and `answer`.

use clap::Subcommand;
use phoned_proto::client::Client;
use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::*;
use phoned_proto::{Named, Result};

use crate::output::{Output, caller_name, stream_ended};

#[derive(Subcommand)]
pub enum ApprovalVerb {
    /// List what waits for you, each with its id and its facts (owner)
    Approvals {
        /// Print each as it comes. An unattended phone then asks you, where it would have refused
        #[arg(long)]
        watch: bool,
    },
    /// Allow an action once, or say "Go ahead" to a card (owner)
    Approve {
        id: String,
        /// "Allow for this task"
        #[arg(long, group = "how")]
        for_task: bool,
        /// "Always allow this control in this app"
        #[arg(long, group = "how")]
        always: bool,
        /// For a card: "Don't ask for an hour", which grants no rule
        #[arg(long, group = "how")]
        dont_ask: bool,
    },
    /// Refuse an action, or turn a card's agent away (owner)
    Deny { id: String },
    /// Answer an agent's question (owner)
    Answer { id: String, text: String },
}

pub async fn run(client: &Client, verb: ApprovalVerb, out: Output) -> Result<()> {
    let (id, answer, text) = match verb {
        ApprovalVerb::Approvals { watch: true } => return watch(client, out).await,
        ApprovalVerb::Approvals { watch: false } => {
            let listed = client.approvals().list_approvals(ListApprovalsRequest {}).await?.into_inner();
            let blocks: Vec<_> = listed.approvals.iter().map(describe).collect();
            out.show(
                &listed,
                || if blocks.is_empty() { "nothing waits for you".to_owned() } else { blocks.join("\n") },
            );
            return Ok(());
        }
        ApprovalVerb::Approve { id, for_task: true, .. } => (id, Answer::AllowForTask, None),
        ApprovalVerb::Approve { id, always: true, .. } => (id, Answer::AllowAlways, None),
        ApprovalVerb::Approve { id, dont_ask: true, .. } => (id, Answer::DontAsk, None),
        ApprovalVerb::Approve { id, .. } => (id, Answer::Allow, None),
        ApprovalVerb::Deny { id } => (id, Answer::Deny, None),
        ApprovalVerb::Answer { id, text } => (id, Answer::Reply, Some(text)),
    };
    let request = AnswerApprovalRequest { id, answer: answer.into(), text: text.unwrap_or_default() };
    let answered = client.approvals().answer_approval(request).await?.into_inner();
    let done = match answer {
        Answer::Deny => "denied",
        Answer::Reply => "answered",
        _ => "approved",
    };
    out.show(&answered, || format!("{done}: {}", answered.approval.as_ref().map(headline).unwrap_or_default()));
    Ok(())
}

async fn watch(client: &Client, out: Output) -> Result<()> {
    let mut updates = client.approvals().watch_approvals(WatchApprovalsRequest {}).await?.into_inner();
    let mut known: Vec<Approval> = Vec::new();
    out.progress("listening; Ctrl-C ends it");
    while let Some(update) = updates.message().await? {
        let is_in = |list: &[Approval], approval: &Approval| list.iter().any(|it| it.id == approval.id);
        let gone =
            known.iter().filter(|it| !is_in(&update.approvals, it)).map(|it| format!("{}  no longer waits", it.id));
        let new = update.approvals.iter().filter(|it| !is_in(&known, it)).map(describe);
        out.show(&update, || gone.chain(new).collect::<Vec<_>>().join("\n"));
        known = update.approvals;
    }
    Err(stream_ended())
}

fn headline(approval: &Approval) -> String {
    one_line(&match approval.kind() {
        ApprovalKind::Question => {
            format!("{} asks: {}", caller_name(&approval.token, &approval.agent), quoted(&approval.text))
        }
        _ => approval.text.clone(),
    })
}

/// Its id and what it is on one line, and the rest indented under that.
pub fn describe(approval: &Approval) -> String {
    let verb = |answer| match answer {
        Answer::Allow => "approve".to_owned(),
        Answer::Reply => "answer".to_owned(),
        Answer::Deny => "deny".to_owned(),
        _ => format!("approve --{}", answer.name().trim_start_matches("allow-")),
    };
    let left = approval.seconds_left.map(|seconds| format!(" ({seconds} s left)")).unwrap_or_default();
    let note = (!approval.note.is_empty()).then(|| format!("Its note: {}", quoted(&approval.note)));
    let rules = Vec::from_iter(approval.rules().map(Named::name)).join(", ");
    let rules = (approval.kind() == ApprovalKind::Action).then(|| format!("Needs: {rules}"));
    let answers = (!approval.answers.is_empty()).then(|| Vec::from_iter(approval.answers().map(verb)).join(", "));
    let display = approval.background.then(|| "Where: the background display".to_owned());
    let details = approval
        .facts
        .iter()
        .cloned()
        .chain(display)
        .chain(note)
        .chain(rules)
        .chain(answers.map(|it| format!("[{it}]")));
    let details: String = details.map(|line| format!("\n          {}", one_line(&line))).collect();
    format!("{}  {}{left}{details}", approval.id, headline(approval))
}
