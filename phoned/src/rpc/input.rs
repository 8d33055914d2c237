use phoned_proto::Error;
use phoned_proto::v1::input_service_server::InputService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{check_length, duration_ms, known, no_such, number};
use super::{Answer, Api};
use crate::gate::Aim;
use crate::ops::Action;
use crate::ops::scroll::Scroll;
use crate::ops::touch::SwipeEnd;
use crate::ops::typing::{self, Typing};
use crate::phone::Gesture;

#[tonic::async_trait]
impl InputService for Api {
    async fn tap(&self, request: Request<TapRequest>) -> Answer<TapResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let action = Action::Press { aim: Aim::required(request.target)?, hold: Gesture::TAP_HOLD };
        Ok(Response::new(TapResponse { result: Some(self.drive(order, action).await?.result) }))
    }

    async fn long_press(&self, request: Request<LongPressRequest>) -> Answer<LongPressResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let action =
            Action::Press { aim: Aim::required(request.target)?, hold: duration_ms(request.duration_ms, 800)? };
        Ok(Response::new(LongPressResponse { result: Some(self.drive(order, action).await?.result) }))
    }

    async fn swipe(&self, request: Request<SwipeRequest>) -> Answer<SwipeResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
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
        Ok(Response::new(SwipeResponse {
            result: Some(self.drive(order, Action::Swipe { from, end, travel }).await?.result),
        }))
    }

    async fn drag(&self, request: Request<DragRequest>) -> Answer<DragResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let (from, to) = (Aim::required(request.from)?, Aim::required(request.to)?);
        let action = Action::Drag { from, to, travel: duration_ms(request.duration_ms, 600)? };
        Ok(Response::new(DragResponse { result: Some(self.drive(order, action).await?.result) }))
    }

    async fn scroll(&self, request: Request<ScrollRequest>) -> Answer<ScrollResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let action = Action::Scroll(Scroll {
            direction: known("direction", request.direction)?,
            within: Aim::optional(request.within)?,
            until: request.until.map(|until| Some(until).try_into()).transpose()?,
            max_scrolls: number("max_scrolls", request.max_scrolls, 20, 100)?,
        });
        Ok(Response::new(ScrollResponse { result: Some(self.drive(order, action).await?.result) }))
    }

    async fn type_text(&self, request: Request<TypeTextRequest>) -> Answer<TypeTextResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        check_length("text", &request.text, typing::MAX_TEXT_CHARS)?;
        let TypeTextRequest { text, target, append, submit, .. } = request;
        let reply =
            self.drive(order, Action::Type(Typing { text, field: Aim::optional(target)?, append, submit })).await?;
        Ok(Response::new(TypeTextResponse { result: Some(reply.result), verified: reply.verified }))
    }

    async fn press_key(&self, request: Request<PressKeyRequest>) -> Answer<PressKeyResponse> {
        let (order, request) = self.order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let key = Some(known("key", request.key)?)
            .filter(|key| *key != Key::Unspecified)
            .ok_or_else(|| no_such::<Key>("key"))?;
        Ok(Response::new(PressKeyResponse { result: Some(self.drive(order, Action::Key(key)).await?.result) }))
    }
}
