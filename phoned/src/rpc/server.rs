//! Assembles the services and their layers, and serves them on a listener.

use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use phoned_proto::DESCRIPTORS;
use phoned_proto::v1::app_service_server::AppServiceServer;
use phoned_proto::v1::device_service_server::DeviceServiceServer;
use phoned_proto::v1::input_service_server::InputServiceServer;
use phoned_proto::v1::lease_service_server::LeaseServiceServer;
use phoned_proto::v1::screen_service_server::ScreenServiceServer;
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::Connected;
use tonic_health::ServingStatus;

use super::Api;
use super::auth::AuthLayer;

const MAX_REQUEST_BYTES: usize = 1 << 20;
/// Finds a client that vanished with a stream open or a place in the queue.
const PING_INTERVAL: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Services {
    api: Arc<Api>,
    routes: Routes,
    auth: AuthLayer,
}

impl Services {
    pub async fn new(api: Api, local_token: &str) -> anyhow::Result<Self> {
        let api = Arc::new(api);
        let (health, health_service) = tonic_health::server::health_reporter();
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                // So that grpcurl can print an error's ErrorInfo.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let mut routes = Routes::new(health_service)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);
        macro_rules! serve {
            ($($server:ident),*) => {$(
                routes = routes.add_service($server::from_arc(api.clone()).max_decoding_message_size(MAX_REQUEST_BYTES));
                health.set_service_status(<$server<Api>>::NAME, ServingStatus::Serving).await;
            )*};
        }
        serve!(AppServiceServer, DeviceServiceServer, InputServiceServer, LeaseServiceServer, ScreenServiceServer);
        Ok(Self { api, routes: routes.prepare(), auth: AuthLayer { local_token: local_token.into() } })
    }

    pub async fn serve<C>(
        self,
        connections: impl Stream<Item = std::io::Result<C>>,
    ) -> Result<(), tonic::transport::Error>
    where
        C: AsyncRead + AsyncWrite + Connected + Unpin + Send + 'static,
    {
        Server::builder()
            .http2_keepalive_interval(Some(PING_INTERVAL))
            .layer(self.auth)
            .add_routes(self.routes)
            .serve_with_incoming_shutdown(connections, self.api.stopping.cancelled())
            .await
    }
}
