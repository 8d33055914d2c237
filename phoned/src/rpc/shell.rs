use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, future, stream};
use phoned_proto::v1::shell_service_server::ShellService;
use phoned_proto::v1::*;
use tonic::{Request, Streaming};

use super::request::number;
use super::{Answer, Api, Messages, reply, streams};
use crate::device::User;
use crate::ops::shell::{RunShell, Streams};

const DEFAULT_OUTPUT_BYTES: u64 = 16 << 20;

#[tonic::async_trait]
impl ShellService for Api {
    type RunShellStream = Messages<RunShellResponse>;

    async fn run_shell(&self, request: Request<Streaming<RunShellRequest>>) -> Answer<Self::RunShellStream> {
        let (mut first, later) = streams::split(request).await?;
        let stdin = std::mem::take(&mut first.get_mut().stdin);
        let (request, first) = self.gate_request(first)?;
        let timeout = Duration::from_secs(number("timeout_seconds", first.timeout_seconds, 120, 86_400)?.into());
        let max_output_bytes = if first.max_output_bytes == 0 { DEFAULT_OUTPUT_BYTES } else { first.max_output_bytes };
        let later = later.map_ok(|message| message.stdin).map_err(|_| streams::cut());
        let stdin = stream::iter([Ok(stdin)]).chain(later).try_filter(|bytes| future::ready(!bytes.is_empty()));
        let (channel, user) = (reply::channel(), if first.as_termux { User::Daemon } else { User::Shell });
        let streams = Streams {
            stdin: Some(stdin.boxed()).into(),
            responses: channel.0.clone(),
            max_output_bytes,
            timeout,
            exact: first.exact,
        };
        let shell = RunShell::new(first.line, user, self.captures.clone(), streams)?;
        self.perform_streaming(request, shell, channel, |api, agent, ended| {
            let last = RunShellResponse {
                exit_code: Some(ended.status.into()),
                truncated: ended.truncated,
                ..Default::default()
            };
            api.with_messages(agent, Ok(last)).map(Some)
        })
        .await
    }
}
