//! Wireless debugging: adbd behind TLS on a port that is new each time, and a second port for pairing.

use std::io;
use std::sync::Arc;

use rsa::RsaPublicKey;
use rsa::pkcs8::DecodePublicKey;
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{DigitallySignedStruct, DistinguishedName, ServerConfig, SignatureScheme};
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::packet::Packet;
use super::{Connection, Keys, pairing};
use crate::accept_forever;
use crate::device::Device;

const TLS_PROTOCOL: u32 = 0x0100_0000;

/// What Settings shows the owner.
#[derive(Serialize)]
pub struct Shown {
    port: u16,
    pairing_port: u16,
    code: String,
}

pub async fn switch_on(device: Arc<Device>, keys: Arc<Keys>) -> anyhow::Result<Shown> {
    let (main, pairing) = (TcpListener::bind("127.0.0.1:0").await?, TcpListener::bind("127.0.0.1:0").await?);
    let code = format!("{:06}", rand::random_range(0..1_000_000));
    let shown =
        Shown { port: main.local_addr()?.port(), pairing_port: pairing.local_addr()?.port(), code: code.clone() };
    let (tls, switched_off) = (acceptor()?, CancellationToken::new());
    *device.wireless_debugging.lock() = Some(switched_off.clone().drop_guard());
    tokio::spawn(switched_off.run_until_cancelled_owned(async move {
        let connect = |socket| serve(device.clone(), keys.clone(), tls.clone(), socket);
        let pair = |socket| {
            let (keys, accepting, code) = (keys.clone(), tls.accept(socket), code.clone());
            async move { drop(async { pairing::serve(accepting.await?, &code, &keys).await }.await) }
        };
        tokio::join!(accept_forever(main, connect), accept_forever(pairing, pair))
    }));
    Ok(shown)
}

async fn serve(device: Arc<Device>, keys: Arc<Keys>, tls: TlsAcceptor, mut socket: TcpStream) {
    let link = device.adb_link();
    let serving = async {
        let hello = Packet::read(&mut socket).await?;
        socket.write_all(&Packet::new(b"STLS", TLS_PROTOCOL, 0, &[]).encode(true)).await?;
        if (&hello.command, &Packet::read(&mut socket).await?.command) != (b"CNXN", b"STLS") {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let stream = tls.accept(socket).await?;
        let key = stream.get_ref().1.peer_certificates().and_then(|chain| key_of(chain.first()?));
        if !key.is_some_and(|key| keys.trusts_over_tls(&key)) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let (reader, writer) = tokio::io::split(stream);
        Connection::new(device, reader).carry(&hello, writer).await
    };
    link.run_until_cancelled(serving).await;
}

fn key_of(certificate: &CertificateDer<'_>) -> Option<RsaPublicKey> {
    RsaPublicKey::from_public_key_der(&ParsedCertificate::try_from(certificate).ok()?.subject_public_key_info()).ok()
}

fn acceptor() -> anyhow::Result<TlsAcceptor> {
    #[allow(deprecated, reason = "the daemon has to use this provider, and one build serves both")]
    let provider = rustls::crypto::ring::default_provider();
    let (made, anyone) = (rcgen::generate_simple_self_signed([])?, AnyKey(provider.signature_verification_algorithms));
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_client_cert_verifier(Arc::new(anyone))
        .with_single_cert(vec![made.cert.into()], PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()).into())?;
    Ok(Arc::new(config).into())
}

/// The client must hold its certificate's key. Whether the phone knows that key is asked afterwards.
#[derive(Debug)]
struct AnyKey(WebPkiSupportedAlgorithms);

impl ClientCertVerifier for AnyKey {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
