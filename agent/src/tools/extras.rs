//! Ways of driving that few tasks need.

use phoned_proto::Result;
use phoned_proto::v1::{DragRequest, StopAppRequest};
use schemars::JsonSchema;
use serde::Deserialize;

use super::core::act::{AppArgs, effect, target};
use super::{Context, Effect, Pack, Tool, ToolOutput};

pub fn pack() -> Pack {
    let tools = vec![
        Tool::new("drag", Effect::Act, "Hold something, move it and drop it.", drag),
        Tool::new("stop_app", Effect::Act, "Force-stop an app, so that it starts afresh.", stop_app),
    ];
    Pack { name: "extras", description: "Drag and drop, and stopping an app", tools }
}

#[derive(Deserialize, JsonSchema)]
struct DragArgs {
    /// A ref, a label, or X,Y
    target: String,
    /// Where to drop it
    to: String,
    /// As for tap
    #[serde(default)]
    effect: String,
}

async fn drag(context: Context, args: DragArgs) -> Result<ToolOutput> {
    let (from, to) = (target(&args.target), target(&args.to));
    let request = DragRequest { lease: context.lease, from, to, effect: effect(&args.effect)?, ..Default::default() };
    Ok(ToolOutput::of_action(context.client.input().drag(request).await?.into_inner().result))
}

async fn stop_app(context: Context, args: AppArgs) -> Result<ToolOutput> {
    let request = StopAppRequest { lease: context.lease, app: args.app, ..Default::default() };
    Ok(ToolOutput::of_action(context.client.apps().stop_app(request).await?.into_inner().result))
}
