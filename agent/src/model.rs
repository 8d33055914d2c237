//! A client for OpenAI-compatible chat completions.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use phoned_proto::text::clipped;
use serde_json::{Value, json};

const DEADLINE: Duration = Duration::from_secs(180);
pub const OPENROUTER: &str = "https://openrouter.ai/api/v1";

pub struct Model {
    http: reqwest::Client,
    url: String,
    name: String,
    key: Option<String>,
}

impl Model {
    pub fn new(base_url: &str, name: &str) -> anyhow::Result<Self> {
        // A provider's key goes only to that provider.
        let own_key = [(OPENROUTER, "OPENROUTER_API_KEY"), ("https://api.openai.com/v1", "OPENAI_API_KEY")];
        let own_key =
            own_key.into_iter().find(|(url, _)| *url == base_url.trim_end_matches('/')).map(|(_, variable)| variable);
        let read = |variable: &str| std::env::var(variable).ok().filter(|key| !key.is_empty());
        let key = read("PHONE_AGENT_API_KEY").or_else(|| own_key.and_then(read));
        if let (None, Some(variable)) = (&key, own_key) {
            bail!("there is no key for {base_url}\nhint: set {variable}, or name another endpoint with --base-url");
        }
        // The roots are bundled, because the platform's verifier needs a JVM on Android.
        let roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
        #[allow(deprecated, reason = "the provider that rustls now prefers does not cross-build for the phone")]
        let tls = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let http = reqwest::Client::builder().tls_backend_preconfigured(tls).timeout(DEADLINE).build()?;
        Ok(Self {
            http,
            url: format!("{}/chat/completions", base_url.trim_end_matches('/')),
            name: name.to_owned(),
            key,
        })
    }

    /// The assistant's message exactly as it came, since providers want their reasoning fields back.
    pub async fn reply(&self, messages: &[Value], tools: &Value) -> anyhow::Result<Value> {
        let mut request =
            self.http.post(&self.url).json(&json!({ "model": self.name, "messages": messages, "tools": tools }));
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.context("cannot reach the model")?;
        let (status, body) = (response.status(), response.text().await.context("the model's reply was cut off")?);
        let mut reply: Value = serde_json::from_str(&body).unwrap_or_default();
        let message = reply.pointer_mut("/choices/0/message").map(Value::take).unwrap_or_default();
        ensure!(
            status.is_success() && message.is_object(),
            "the model answered {status}: {}",
            clipped(body.trim(), 400)
        );
        Ok(message)
    }
}
