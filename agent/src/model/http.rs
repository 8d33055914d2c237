//! One request to a model, within a deadline.

use std::time::Duration;

use phoned_proto::{Error, Result};
use reqwest::header::{HeaderValue, RETRY_AFTER};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::failure::{ModelFailure, parse_retry_after};
use super::stream;
use crate::config::Provider;

const MAX_BODY_BYTES: usize = 16 << 20;
const PROPS_DEADLINE: Duration = Duration::from_secs(3);

pub struct Http {
    client: reqwest::Client,
    deadline: Duration,
}

impl Http {
    pub fn new(endpoint: &Endpoint, deadline: Duration) -> Result<Self> {
        // The roots are bundled, because the platform's verifier needs a JVM on Android.
        let mut roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
        roots.add_parsable_certificates(own_roots()?);
        #[allow(deprecated, reason = "the provider that rustls now prefers does not cross-build for the phone")]
        let tls = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .map_err(Error::internal)?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let builder = reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            // A redirect would carry the key and the screens to an address that nobody named.
            .redirect(reqwest::redirect::Policy::none())
            .user_agent(concat!("phone-agent/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(15));
        #[cfg(target_env = "musl")]
        let builder = super::resolver::Resolver::of_termux()?
            .into_iter()
            .fold(builder, |builder, resolver| builder.dns_resolver(resolver));
        let builder = if endpoint.is_loopback() { builder.no_proxy() } else { builder };
        Ok(Self { client: builder.build().map_err(Error::internal)?, deadline })
    }

    /// The reply's body, with a stream joined into the form of a plain reply.
    pub async fn post(&self, endpoint: &Endpoint, body: &Value) -> Result<Value, ModelFailure> {
        // The deadline is on the whole exchange: some providers send blank lines for as long as they are busy.
        let request = authorized(self.client.post(endpoint.chat_url()), endpoint).timeout(self.deadline).json(body);
        let response = request.send().await.map_err(|error| self.broken(error))?;
        let status = response.status().as_u16();
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|wait| parse_retry_after(wait.to_str().ok()?));
        parse(status, endpoint.redact(&self.text(response).await?), retry_after)
    }

    async fn text(&self, mut response: reqwest::Response) -> Result<String, ModelFailure> {
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))? {
            bytes.extend(chunk);
            if bytes.len() > MAX_BODY_BYTES {
                return Err(ModelFailure::permanent(format!("the reply is larger than {} MiB", MAX_BODY_BYTES >> 20)));
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// llama.cpp drops the tools without a word when its chat template has no place for them.
    pub async fn is_known_to_drop_tools(&self, endpoint: &Endpoint) -> bool {
        let request = authorized(self.client.get(endpoint.props_url()), endpoint).timeout(PROPS_DEADLINE);
        let Ok(response) = request.send().await else { return false };
        let props = self.text(response).await.ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
        props.is_some_and(|props| props["chat_template_caps"]["supports_tools"] == false)
    }

    fn broken(&self, error: reqwest::Error) -> ModelFailure {
        if error.is_timeout() && !error.is_connect() {
            return ModelFailure::transient(format!("no reply within {} s", self.deadline.as_secs()));
        }
        let error = error.without_url();
        let first: &dyn std::error::Error = &error;
        let cause = std::iter::successors(Some(first), |error| error.source()).last().unwrap_or(first);
        ModelFailure::transient(format!("the connection failed: {cause}"))
    }
}

pub fn parse(status: u16, text: String, retry_after: Option<Duration>) -> Result<Value, ModelFailure> {
    let is_success = (200..300).contains(&status);
    let reply = match serde_json::from_str::<Value>(&text) {
        Ok(reply) => reply,
        Err(_) if !is_success => Value::String(text),
        Err(_) => stream::join(&text)?,
    };
    match &reply["error"] {
        Value::Null if is_success => Ok(reply),
        Value::Null => Err(ModelFailure::of(status, &reply, retry_after)),
        error => Err(ModelFailure::of(status, error, retry_after)),
    }
}

/// Those of a company's proxy, or of a server with an authority of its own.
fn own_roots() -> Result<Vec<CertificateDer<'static>>> {
    let Some(path) = std::env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) else { return Ok(Vec::new()) };
    CertificateDer::pem_file_iter(&path).and_then(Iterator::collect).map_err(|error| {
        Error::invalid(
            format!("cannot read {}: {error}", path.display()),
            "set SSL_CERT_FILE to a PEM file, or unset it",
        )
    })
}

fn authorized(request: reqwest::RequestBuilder, endpoint: &Endpoint) -> reqwest::RequestBuilder {
    let key = endpoint.key.as_deref();
    if endpoint.provider != Provider::Anthropic {
        return key.into_iter().fold(request, reqwest::RequestBuilder::bearer_auth);
    }
    let request = request.header("anthropic-version", "2023-06-01");
    let Some(mut key) = key.and_then(|key| HeaderValue::from_str(key).ok()) else { return request };
    key.set_sensitive(true);
    request.header("x-api-key", key)
}
