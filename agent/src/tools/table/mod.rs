//! Tools that are one RPC each. The schema of the arguments and the layout of the result come from the API's descriptor.

mod descriptor;
mod render;

use phoned_proto::client::Client;
use phoned_proto::v1::OwnerMessage;
use phoned_proto::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Context, Effect, Tool, ToolOutput};

/// One row of a pack: `row!("name", Effect, service.rpc(Request), "Description.")`. Protobuf has no required fields,
/// so those that a model must give follow the request: `service.rpc(Request: path, to)`.
macro_rules! row {
    ($name:literal, $effect:ident, $service:ident.$rpc:ident($request:ident $(: $($required:ident),+)?), $description:literal) => {
        $crate::tools::table::tool(
            $name,
            $crate::tools::Effect::$effect,
            $description,
            &[$($(stringify!($required)),+)?],
            |client, request: $request| async move { Ok(client.$service().$rpc(request).await?.into_inner()) },
        )
    };
}
pub(super) use row;

pub fn tool<Q, R, F>(
    name: &'static str,
    effect: Effect,
    description: &'static str,
    required: &'static [&'static str],
    rpc: fn(Client, Q) -> F,
) -> Tool
where
    Q: DeserializeOwned + Send + 'static,
    R: Serialize + Send,
    F: Future<Output = Result<R>> + Send + 'static,
{
    let tool = Tool::with_schema(
        name,
        effect,
        description,
        || descriptor::schema(&descriptor::fields_of::<Q>(), required),
        move |context: Context, given| async move {
            let call = |lease: String| {
                let request = descriptor::request(&given, &lease, &context.request_id)
                    .map(|request| rpc(context.client.clone(), request));
                async { output(&request?.await?) }
            };
            context.with_lease(call).await
        },
    );
    Tool { is_off_screen: effect == Effect::Read, ..tool.with_request_id() }
}

/// A response as a model reads it.
pub fn output<R: Serialize>(response: &R) -> Result<ToolOutput> {
    let mut json = serde_json::to_value(response).map_err(Error::internal)?;
    let messages = json.get_mut("ownerMessages").map_or(Value::Array(Vec::new()), Value::take);
    let messages: Vec<OwnerMessage> = serde_json::from_value(messages).map_err(Error::internal)?;
    Ok(ToolOutput::text(render::response(&descriptor::fields_of::<R>(), &json)).with_messages(messages))
}
