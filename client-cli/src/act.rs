//! The verbs that drive the phone.

use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use serde_json::json;

use crate::cli::Act;
use crate::driver::Driver;
use crate::target;

/// Far above what the daemon accepts, so that it gives the reason.
const MAX_STDIN_BYTES: u64 = 1 << 18;

pub async fn run(driver: &Driver, command: Act, effect: Rule) -> Result<()> {
    let (result, verified) = perform(driver, command, effect.into()).await?;
    driver.hear(&result.owner_messages);
    let mut report = json!(result);
    if let Some(verified) = verified {
        report["verified"] = verified.into();
    }
    driver.out.show_with(&driver.take_messages(), &report, || result.to_text());
    Ok(())
}

async fn perform(driver: &Driver, command: Act, effect: i32) -> Result<(ActionResult, Option<bool>)> {
    // The request is built first, so that a mistake in it never takes the phone.
    macro_rules! call {
        ($service:ident.$method:ident($request:expr)) => {{
            let mut request = $request;
            request.request_id = driver.request_id();
            let call = async |lease| {
                let mut request = request.clone();
                request.lease = lease;
                driver.client.$service().$method(request).await
            };
            // A repeat needs no lease, and must not queue behind the one that its first attempt left.
            let first_outcome =
                if request.request_id.is_empty() { None } else { Some(call(String::new()).await.map_err(Error::from)) };
            match first_outcome
                .filter(|outcome| !outcome.as_ref().is_err_and(|error| error.reason == Reason::LeaseRequired))
            {
                Some(outcome) => outcome?.into_inner(),
                None => call(driver.lease_for_action().await?).await?.into_inner(),
            }
        }};
    }
    let mut verified = None;
    let result = match command {
        Act::Tap(target) => {
            call!(input.tap(TapRequest { target: Some(target.target()?), effect, ..Default::default() })).result
        }
        Act::LongPress { target, duration } => {
            let request = LongPressRequest {
                target: Some(target.target()?),
                duration_ms: duration.unwrap_or_default(),
                effect,
                ..Default::default()
            };
            call!(input.long_press(request)).result
        }
        Act::Swipe(path) => {
            let ((from, to, direction), duration_ms) = (target::path(&path.words)?, path.duration.unwrap_or_default());
            let request =
                SwipeRequest { from, to, direction: direction.into(), duration_ms, effect, ..Default::default() };
            call!(input.swipe(request)).result
        }
        Act::Drag(path) => {
            let (from, to @ Some(_), _) = target::path(&path.words)? else {
                return Err(Error::invalid("a drag needs a place to drop", "give two targets, or X1 Y1 X2 Y2"));
            };
            let request =
                DragRequest { from, to, duration_ms: path.duration.unwrap_or_default(), effect, ..Default::default() };
            call!(input.drag(request)).result
        }
        Act::Scroll { direction, within, until, max } => {
            let request = ScrollRequest {
                direction: direction.unwrap_or_default().into(),
                within: within.as_deref().map(Target::from_word),
                until: until.map(|text| Selector { text, ..Default::default() }),
                max_scrolls: max.unwrap_or_default(),
                ..Default::default()
            };
            call!(input.scroll(request)).result
        }
        Act::Type { text, into, append, submit, .. } => {
            let (text, target) = (text.map_or_else(read_stdin, Ok)?, into.as_deref().map(Target::from_word));
            let request = TypeTextRequest { text, target, append, submit, effect, ..Default::default() };
            let typed = call!(input.type_text(request));
            verified = Some(typed.verified);
            typed.result
        }
        Act::Press { key } => {
            call!(input.press_key(PressKeyRequest { key: key.into(), effect, ..Default::default() })).result
        }
        Act::Launch { app } => call!(apps.launch_app(LaunchAppRequest { app, ..Default::default() })).result,
        Act::Stop { app } => call!(apps.stop_app(StopAppRequest { app, ..Default::default() })).result,
        Act::Open { url, app } => {
            let request = OpenLinkRequest { url, app: app.unwrap_or_default(), effect, ..Default::default() };
            call!(apps.open_link(request)).result
        }
    };
    Ok((result.unwrap_or_default(), verified))
}

pub fn read_stdin() -> Result<String> {
    let text = std::io::read_to_string(std::io::Read::take(std::io::stdin(), MAX_STDIN_BYTES))
        .map_err(|error| Error::invalid(format!("cannot read the text: {error}"), "give UTF-8 text"))?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
}
