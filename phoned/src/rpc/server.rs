//! Assembles the services and their layers, and serves them on a listener.

use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use phoned_proto::DESCRIPTORS;
use phoned_proto::v1::app_service_server::AppServiceServer;
use phoned_proto::v1::approval_service_server::ApprovalServiceServer;
use phoned_proto::v1::device_service_server::DeviceServiceServer;
use phoned_proto::v1::doctor_service_server::DoctorServiceServer;
use phoned_proto::v1::driver_service_server::DriverServiceServer;
use phoned_proto::v1::file_service_server::FileServiceServer;
use phoned_proto::v1::hardware_service_server::HardwareServiceServer;
use phoned_proto::v1::input_service_server::InputServiceServer;
use phoned_proto::v1::lease_service_server::LeaseServiceServer;
use phoned_proto::v1::notification_service_server::NotificationServiceServer;
use phoned_proto::v1::owner_service_server::OwnerServiceServer;
use phoned_proto::v1::schedule_service_server::ScheduleServiceServer;
use phoned_proto::v1::screen_service_server::ScreenServiceServer;
use phoned_proto::v1::shell_service_server::ShellServiceServer;
use phoned_proto::v1::system_service_server::SystemServiceServer;
use phoned_proto::v1::task_host_service_server::TaskHostServiceServer;
use phoned_proto::v1::task_service_server::TaskServiceServer;
use phoned_proto::v1::telephony_service_server::TelephonyServiceServer;
use phoned_proto::v1::view_service_server::ViewServiceServer;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, UnixListener};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic::transport::server::{Connected, TcpIncoming};
use tonic::transport::{Error, Identity, Server, ServerTlsConfig};
use tonic_health::ServingStatus;

use super::Api;
use super::layers::{Authenticate, Layer, Trace};
use super::limit::{Limit, MAX_REQUEST_BYTES};
use crate::store::credentials::Certificate;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_STREAMS_PER_CONNECTION: u32 = 1024;
/// Finds a client that vanished with a stream open or a place in the queue.
const PING_INTERVAL: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Services {
    api: Arc<Api>,
    routes: Routes,
    limit: Limit,
}

impl Services {
    pub async fn new(api: Api) -> anyhow::Result<Self> {
        let api = Arc::new(api);
        let (health, health_service) = tonic_health::server::health_reporter();
        let mut routes = Routes::new(health_service);
        // Named one by one, since the API also describes what the daemon calls and does not serve.
        let mut names = vec!["grpc.health.v1.Health"];
        macro_rules! serve {
            ($($server:ident),*) => {$(
                routes = routes.add_service($server::from_arc(api.clone()).max_decoding_message_size(MAX_REQUEST_BYTES));
                names.push(<$server<Api>>::NAME);
                health.set_service_status(<$server<Api>>::NAME, ServingStatus::Serving).await;
            )*};
        }
        serve!(
            AppServiceServer,
            ApprovalServiceServer,
            DeviceServiceServer,
            DoctorServiceServer,
            DriverServiceServer,
            FileServiceServer,
            HardwareServiceServer,
            InputServiceServer,
            LeaseServiceServer,
            NotificationServiceServer,
            OwnerServiceServer,
            ScheduleServiceServer,
            ScreenServiceServer,
            ShellServiceServer,
            SystemServiceServer,
            TaskHostServiceServer,
            TaskServiceServer,
            TelephonyServiceServer,
            ViewServiceServer
        );
        let reflection = |own| {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                // So that grpcurl can print an error's ErrorInfo.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET);
            names.iter().chain([&own]).fold(builder, |builder, name| builder.with_service_name(*name))
        };
        let routes = routes
            .add_service(reflection("grpc.reflection.v1.ServerReflection").build_v1()?)
            .add_service(reflection("grpc.reflection.v1alpha.ServerReflection").build_v1alpha()?);
        Ok(Self { api, routes: routes.prepare(), limit: Limit::default() })
    }

    pub async fn serve_unix(self, listener: UnixListener) -> Result<(), Error> {
        self.serve(Server::builder(), UnixListenerStream::new(listener)).await
    }

    pub async fn serve_tcp(self, listener: TcpListener, certificate: Option<&Certificate>) -> Result<(), Error> {
        let mut server = Server::builder();
        if let Some(Certificate { pem, key_pem }) = certificate {
            server = server.tls_config(
                ServerTlsConfig::new().identity(Identity::from_pem(pem, key_pem)).timeout(HANDSHAKE_TIMEOUT),
            )?;
        }
        self.serve(server, TcpIncoming::from(listener).with_nodelay(Some(true))).await
    }

    async fn serve<C>(self, server: Server, connections: impl Stream<Item = std::io::Result<C>>) -> Result<(), Error>
    where
        C: AsyncRead + AsyncWrite + Connected + Unpin + Send + 'static,
    {
        // Outermost first: refusals are traced too, and a call with a wrong token never takes one of the limit's slots.
        server
            .http2_keepalive_interval(Some(PING_INTERVAL))
            .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
            .layer(Layer(Trace))
            .layer(Layer(Authenticate(self.api.clone())))
            .layer(Layer(self.limit))
            .add_routes(self.routes)
            .serve_with_incoming_shutdown(connections, self.api.stopping.cancelled())
            .await
    }
}
