use phoned_proto::Error;
use phoned_proto::v1::input_service_server::InputService;
use phoned_proto::v1::*;
use tonic::Request;

use super::request::{check_length, duration_ms, known, no_such, number};
use super::{Answer, Api};
use crate::device::Gesture;
use crate::gate::Aim;
use crate::ops::Action;
use crate::ops::scroll::Scroll;
use crate::ops::touch::SwipeEnd;
use crate::ops::typing::{self, Typing};

#[tonic::async_trait]
impl InputService for Api {
    async fn tap(&self, request: Request<TapRequest>) -> Answer<TapResponse> {
        let (gated, request) = self.gate_request(request)?;
        let action = Action::Press { aim: Aim::required(request.target)?, hold: Gesture::TAP_HOLD };
        self.perform(gated, action, |reply| TapResponse { result: Some(reply.result) }).await
    }

    async fn long_press(&self, request: Request<LongPressRequest>) -> Answer<LongPressResponse> {
        let (gated, request) = self.gate_request(request)?;
        let action =
            Action::Press { aim: Aim::required(request.target)?, hold: duration_ms(request.duration_ms, 800)? };
        self.perform(gated, action, |reply| LongPressResponse { result: Some(reply.result) }).await
    }

    async fn swipe(&self, request: Request<SwipeRequest>) -> Answer<SwipeResponse> {
        let (gated, request) = self.gate_request(request)?;
        let (from, travel) = (Aim::optional(request.from)?, duration_ms(request.duration_ms, 300)?);
        let end = match (&from, Aim::optional(request.to)?, known("direction", request.direction)?) {
            (Some(_), Some(to), Direction::Unspecified) => SwipeEnd::Target(to),
            (_, None, direction) if direction != Direction::Unspecified => SwipeEnd::Direction(direction),
            _ => {
                return Err(
                    Error::invalid("a swipe has no clear path", "give a direction, or else both from and to").into()
                );
            }
        };
        self.perform(gated, Action::Swipe { from, end, travel }, |reply| SwipeResponse { result: Some(reply.result) })
            .await
    }

    async fn drag(&self, request: Request<DragRequest>) -> Answer<DragResponse> {
        let (gated, request) = self.gate_request(request)?;
        let (from, to) = (Aim::required(request.from)?, Aim::required(request.to)?);
        let action = Action::Drag { from, to, travel: duration_ms(request.duration_ms, 600)? };
        self.perform(gated, action, |reply| DragResponse { result: Some(reply.result) }).await
    }

    async fn scroll(&self, request: Request<ScrollRequest>) -> Answer<ScrollResponse> {
        let (gated, request) = self.gate_request(request)?;
        let action = Action::Scroll(Scroll {
            direction: known("direction", request.direction)?,
            within: Aim::optional(request.within)?,
            until: request.until.map(|until| Some(until).try_into()).transpose()?,
            max_scrolls: number("max_scrolls", request.max_scrolls, 20, 100)?,
        });
        self.perform(gated, action, |reply| ScrollResponse { result: Some(reply.result) }).await
    }

    async fn type_text(&self, request: Request<TypeTextRequest>) -> Answer<TypeTextResponse> {
        let (gated, request) = self.gate_request(request)?;
        check_length("text", &request.text, typing::MAX_TEXT_CHARS)?;
        let TypeTextRequest { text, target, append, submit, .. } = request;
        let action = Action::Type(Typing { text, field: Aim::optional(target)?, append, submit });
        self.perform(gated, action, |reply| TypeTextResponse { result: Some(reply.result), verified: reply.verified })
            .await
    }

    async fn press_key(&self, request: Request<PressKeyRequest>) -> Answer<PressKeyResponse> {
        let (gated, request) = self.gate_request(request)?;
        let key = Some(known("key", request.key)?)
            .filter(|key| *key != Key::Unspecified)
            .ok_or_else(|| no_such::<Key>("key"))?;
        self.perform(gated, Action::Key(key), |reply| PressKeyResponse { result: Some(reply.result) }).await
    }
}
