use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, future, stream};
use phoned_proto::v1::shell_service_server::ShellService;
use phoned_proto::v1::*;
use tonic::{Request, Response, Streaming};

use super::request::{number, principal};
use super::{Answer, Api, Messages, streams};
use crate::ops::shell::{self, Printer, Session};
use crate::store::Access;

const DEFAULT_OUTPUT_BYTES: u64 = 16 << 20;

#[tonic::async_trait]
impl ShellService for Api {
    type RunShellStream = Messages<RunShellResponse>;

    async fn run_shell(&self, mut request: Request<Streaming<RunShellRequest>>) -> Answer<Self::RunShellStream> {
        let first = streams::first(&mut request).await?;
        let (token, caller) = (principal(&request, Access::Read)?, self.caller(&request, &first.lease)?);
        let deadline = Duration::from_secs(number("timeout_seconds", first.timeout_seconds, 120, 86_400)?.into());
        let room = if first.max_output_bytes == 0 { DEFAULT_OUTPUT_BYTES } else { first.max_output_bytes };
        let plan = self.told(&caller.order, shell::plan(&self.files, &caller, &first.line, first.as_termux).await)?;

        let later = request.into_inner().map_ok(|message| message.stdin).map_err(|_| streams::cut());
        let stdin = stream::iter([Ok(first.stdin)]).chain(later).try_filter(|bytes| future::ready(!bytes.is_empty()));
        let api = self.clone();
        Ok(Response::new(self.produce(token, move |responses| async move {
            let (order, printer) = (&caller.order, Printer { responses, room, truncated: false });
            let mut session = Session { files: &api.files, order, stdin: Some(stdin.boxed()), printer, status: 0 };
            api.told(order, session.run(&plan, deadline).await)?;
            drop(plan);
            let last = RunShellResponse {
                exit_code: Some(session.status.into()),
                truncated: session.printer.truncated,
                owner_messages: api.messages(order),
                ..RunShellResponse::default()
            };
            let _ = session.printer.responses.send(Ok(last)).await;
            Ok(())
        })))
    }
}
