//! Tools that drive the phone. Each returns the settled screen.

use phoned_proto::Result;
use phoned_proto::v1::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tools::arguments::named;
use crate::tools::{Context, Output};

pub fn target(word: &str) -> Option<Target> {
    (!word.trim().is_empty()).then(|| Target::from_word(word))
}

pub fn selector(text: &str) -> Selector {
    Selector { text: text.to_owned(), ..Selector::default() }
}

#[derive(Deserialize, JsonSchema)]
pub struct Aim {
    /// A ref, a label, or X,Y
    target: String,
}

pub async fn tap(context: Context, aim: Aim) -> Result<Output> {
    let request = TapRequest { lease: context.lease, target: target(&aim.target), ..Default::default() };
    Ok(Output::of_action(context.client.input().tap(request).await?.into_inner().result))
}

pub async fn long_press(context: Context, aim: Aim) -> Result<Output> {
    let request = LongPressRequest { lease: context.lease, target: target(&aim.target), ..Default::default() };
    Ok(Output::of_action(context.client.input().long_press(request).await?.into_inner().result))
}

#[derive(Deserialize, JsonSchema)]
pub struct Typing {
    text: String,
    /// The field; default the focused one
    #[serde(default)]
    target: String,
    /// Then press Enter
    #[serde(default)]
    submit: bool,
    #[serde(default)]
    append: bool,
}

pub async fn type_text(context: Context, typing: Typing) -> Result<Output> {
    let Typing { text, target: field, submit, append } = typing;
    let request =
        TypeTextRequest { lease: context.lease, text, target: target(&field), submit, append, ..Default::default() };
    Ok(Output::of_action(context.client.input().type_text(request).await?.into_inner().result))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Swiping {
    /// up, down, left or right
    direction: String,
    target: String,
    /// Where to end, instead of a direction
    to: String,
}

pub async fn swipe(context: Context, swiping: Swiping) -> Result<Output> {
    let request = SwipeRequest {
        lease: context.lease,
        from: target(&swiping.target),
        to: target(&swiping.to),
        direction: direction(&swiping.direction)?,
        ..Default::default()
    };
    Ok(Output::of_action(context.client.input().swipe(request).await?.into_inner().result))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scrolling {
    until: String,
    /// down (default), up, left or right
    direction: String,
    /// The list, if there are several
    target: String,
}

pub async fn scroll(context: Context, scrolling: Scrolling) -> Result<Output> {
    let request = ScrollRequest {
        lease: context.lease,
        direction: direction(&scrolling.direction)?,
        within: target(&scrolling.target),
        until: (!scrolling.until.is_empty()).then(|| selector(&scrolling.until)),
        ..Default::default()
    };
    Ok(Output::of_action(context.client.input().scroll(request).await?.into_inner().result))
}

fn direction(name: &str) -> Result<i32> {
    Ok(if name.is_empty() { Direction::Unspecified } else { named("direction", name)? }.into())
}

#[derive(Deserialize, JsonSchema)]
pub struct Pressing {
    /// back, home, enter, recents, notifications, hide-keyboard, wake...
    key: String,
}

pub async fn press(context: Context, pressing: Pressing) -> Result<Output> {
    let key = named::<Key>("key", &pressing.key)?.into();
    let request = PressKeyRequest { lease: context.lease, key, ..Default::default() };
    Ok(Output::of_action(context.client.input().press_key(request).await?.into_inner().result))
}

#[derive(Deserialize, JsonSchema)]
pub struct AppName {
    /// Its name or package
    pub app: String,
}

pub async fn launch(context: Context, name: AppName) -> Result<Output> {
    let request = LaunchAppRequest { lease: context.lease, app: name.app, ..Default::default() };
    Ok(Output::of_action(context.client.apps().launch_app(request).await?.into_inner().result))
}

#[derive(Deserialize, JsonSchema)]
pub struct Linking {
    url: String,
    #[serde(default)]
    app: String,
}

pub async fn open_link(context: Context, link: Linking) -> Result<Output> {
    let request = OpenLinkRequest { lease: context.lease, url: link.url, app: link.app, ..Default::default() };
    Ok(Output::of_action(context.client.apps().open_link(request).await?.into_inner().result))
}
