use futures_util::FutureExt;
use phoned_proto::Error;
use phoned_proto::v1::input_service_server::InputService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{check_length, duration_ms, known, no_such, number, order};
use super::{Answer, Api};
use crate::gate::Aim;
use crate::ops::keys;
use crate::ops::scroll::{self, Scroll};
use crate::ops::touch::{self, SwipeEnd};
use crate::ops::typing::{self, Typing};
use crate::phone::Gesture;

#[tonic::async_trait]
impl InputService for Api {
    async fn tap(&self, request: Request<TapRequest>) -> Answer<TapResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let aim = Aim::required(request.target)?;
        let reply =
            self.gate.drive(order, |turn| async move { touch::press(turn, &aim, Gesture::TAP_HOLD).await }.boxed());
        Ok(Response::new(TapResponse { result: Some(reply.await?.result) }))
    }

    async fn long_press(&self, request: Request<LongPressRequest>) -> Answer<LongPressResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let (aim, hold) = (Aim::required(request.target)?, duration_ms(request.duration_ms, 800)?);
        let reply = self.gate.drive(order, move |turn| async move { touch::press(turn, &aim, hold).await }.boxed());
        Ok(Response::new(LongPressResponse { result: Some(reply.await?.result) }))
    }

    async fn swipe(&self, request: Request<SwipeRequest>) -> Answer<SwipeResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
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
        let reply = self
            .gate
            .drive(order, move |turn| async move { touch::swipe(turn, from.as_ref(), &end, travel).await }.boxed());
        Ok(Response::new(SwipeResponse { result: Some(reply.await?.result) }))
    }

    async fn drag(&self, request: Request<DragRequest>) -> Answer<DragResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let (from, to) = (Aim::required(request.from)?, Aim::required(request.to)?);
        let travel = duration_ms(request.duration_ms, 600)?;
        let reply =
            self.gate.drive(order, move |turn| async move { touch::drag(turn, &from, &to, travel).await }.boxed());
        Ok(Response::new(DragResponse { result: Some(reply.await?.result) }))
    }

    async fn scroll(&self, request: Request<ScrollRequest>) -> Answer<ScrollResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let plan = Scroll {
            direction: known("direction", request.direction)?,
            within: Aim::optional(request.within)?,
            until: request.until.map(|until| Some(until).try_into()).transpose()?,
            max_scrolls: number("max_scrolls", request.max_scrolls, 20, 100)?,
        };
        let reply = self.gate.drive(order, |turn| async move { scroll::scroll(turn, &plan).await }.boxed());
        Ok(Response::new(ScrollResponse { result: Some(reply.await?.result) }))
    }

    async fn type_text(&self, request: Request<TypeTextRequest>) -> Answer<TypeTextResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        check_length("text", &request.text, typing::MAX_TEXT_CHARS)?;
        let TypeTextRequest { text, target, append, submit, .. } = request;
        let plan = Typing { text, field: Aim::optional(target)?, append, submit };
        let reply = self.gate.drive(order, |turn| async move { typing::type_text(turn, &plan).await }.boxed()).await?;
        Ok(Response::new(TypeTextResponse { result: Some(reply.result), verified: reply.verified }))
    }

    async fn press_key(&self, request: Request<PressKeyRequest>) -> Answer<PressKeyResponse> {
        let (order, request) = order(request, |r| [&mut r.lease, &mut r.request_id])?;
        let key = Some(known("key", request.key)?)
            .filter(|key| *key != Key::Unspecified)
            .ok_or_else(|| no_such::<Key>("key"))?;
        let reply = self.gate.drive(order, move |turn| keys::press(turn, key).boxed());
        Ok(Response::new(PressKeyResponse { result: Some(reply.await?.result) }))
    }
}
