//! Tools that drive the phone. Each returns the settled screen.

use phoned_proto::Result;
use phoned_proto::v1::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tools::arguments::named;
use crate::tools::{Context, ToolOutput};

pub fn target(word: &str) -> Option<Target> {
    (!word.trim().is_empty()).then(|| Target::from_word(word))
}

pub fn selector(text: &str) -> Selector {
    Selector { text: text.to_owned(), ..Selector::default() }
}

/// Models write "none" where they mean to leave it out.
pub fn effect(name: &str) -> Result<i32> {
    let is_unset = ["", "none"].contains(&name.trim().to_lowercase().as_str());
    Ok(if is_unset { Rule::Unspecified } else { named("effect", name)? }.into())
}

#[derive(Deserialize, JsonSchema)]
pub struct TargetArgs {
    /// A ref, a label, or X,Y
    target: String,
    /// What it commits to, if anything: send, pay, delete, account, permission or social
    #[serde(default)]
    effect: String,
}

pub async fn tap(context: Context, args: TargetArgs) -> Result<ToolOutput> {
    let request = TapRequest {
        lease: context.lease,
        target: target(&args.target),
        effect: effect(&args.effect)?,
        ..Default::default()
    };
    Ok(ToolOutput::of_action(context.client.input().tap(request).await?.into_inner().result))
}

pub async fn long_press(context: Context, args: TargetArgs) -> Result<ToolOutput> {
    let request = LongPressRequest {
        lease: context.lease,
        target: target(&args.target),
        effect: effect(&args.effect)?,
        ..Default::default()
    };
    Ok(ToolOutput::of_action(context.client.input().long_press(request).await?.into_inner().result))
}

#[derive(Deserialize, JsonSchema)]
pub struct TypeArgs {
    text: String,
    /// The field; default the focused one
    #[serde(default)]
    target: String,
    /// Then press Enter
    #[serde(default)]
    submit: bool,
    #[serde(default)]
    append: bool,
    /// As for tap
    #[serde(default)]
    effect: String,
}

pub async fn type_text(context: Context, args: TypeArgs) -> Result<ToolOutput> {
    let TypeArgs { text, target: field, submit, append, effect: declared } = args;
    let (target, effect) = (target(&field), effect(&declared)?);
    let request = TypeTextRequest { lease: context.lease, text, target, submit, append, effect, ..Default::default() };
    Ok(ToolOutput::of_action(context.client.input().type_text(request).await?.into_inner().result))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SwipeArgs {
    /// up, down, left or right
    direction: String,
    target: String,
    /// Where to end, instead of a direction
    to: String,
    /// As for tap
    effect: String,
}

pub async fn swipe(context: Context, args: SwipeArgs) -> Result<ToolOutput> {
    let request = SwipeRequest {
        lease: context.lease,
        from: target(&args.target),
        to: target(&args.to),
        effect: effect(&args.effect)?,
        direction: direction(&args.direction)?,
        ..Default::default()
    };
    Ok(ToolOutput::of_action(context.client.input().swipe(request).await?.into_inner().result))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ScrollArgs {
    until: String,
    /// down (default), up, left or right
    direction: String,
    /// The list, if there are several
    target: String,
}

pub async fn scroll(context: Context, args: ScrollArgs) -> Result<ToolOutput> {
    let request = ScrollRequest {
        lease: context.lease,
        direction: direction(&args.direction)?,
        within: target(&args.target),
        until: (!args.until.is_empty()).then(|| selector(&args.until)),
        ..Default::default()
    };
    Ok(ToolOutput::of_action(context.client.input().scroll(request).await?.into_inner().result))
}

fn direction(name: &str) -> Result<i32> {
    Ok(if name.is_empty() { Direction::Unspecified } else { named("direction", name)? }.into())
}

#[derive(Deserialize, JsonSchema)]
pub struct PressArgs {
    /// back, home, enter, recents, notifications, hide-keyboard, wake...
    key: String,
    /// As for tap
    #[serde(default)]
    effect: String,
}

pub async fn press(context: Context, args: PressArgs) -> Result<ToolOutput> {
    let key = named::<Key>("key", &args.key)?.into();
    let request = PressKeyRequest { lease: context.lease, key, effect: effect(&args.effect)?, ..Default::default() };
    Ok(ToolOutput::of_action(context.client.input().press_key(request).await?.into_inner().result))
}

#[derive(Deserialize, JsonSchema)]
pub struct AppArgs {
    /// Its name or package
    pub app: String,
}

pub async fn launch(context: Context, args: AppArgs) -> Result<ToolOutput> {
    let request = LaunchAppRequest { lease: context.lease, app: args.app, ..Default::default() };
    Ok(ToolOutput::of_action(context.client.apps().launch_app(request).await?.into_inner().result))
}

#[derive(Deserialize, JsonSchema)]
pub struct OpenLinkArgs {
    url: String,
    #[serde(default)]
    app: String,
    /// As for tap
    #[serde(default)]
    effect: String,
}

pub async fn open_link(context: Context, args: OpenLinkArgs) -> Result<ToolOutput> {
    let request = OpenLinkRequest {
        lease: context.lease,
        url: args.url,
        app: args.app,
        effect: effect(&args.effect)?,
        ..Default::default()
    };
    Ok(ToolOutput::of_action(context.client.apps().open_link(request).await?.into_inner().result))
}
