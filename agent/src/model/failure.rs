//! Sorts a provider's refusals by what should happen next.

use std::time::Duration;

use phoned_proto::text::{clipped, one_line};
use serde_json::Value;

/// A longer wait than this is a quota, and no run should sit through it.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The request is worth repeating unchanged.
    Transient,
    Key,
    Credit,
    Overflow,
    Tools,
    Images,
    /// The server wants `max_completion_tokens`.
    MaxTokens,
    ParallelCalls,
    ResponseFormat,
    Other,
}

#[derive(Debug)]
pub struct ModelFailure {
    pub kind: FailureKind,
    pub message: String,
    pub retry_after: Option<Duration>,
}

impl ModelFailure {
    pub fn transient(message: impl Into<String>) -> Self {
        Self { kind: FailureKind::Transient, message: message.into(), retry_after: None }
    }

    pub fn permanent(message: impl Into<String>) -> Self {
        Self { kind: FailureKind::Other, ..Self::transient(message) }
    }

    /// `error` is the body's `error`, or the whole body. OpenRouter can fail inside a 200, with the real status there.
    pub fn of(status: u16, error: &Value, retry_after: Option<Duration>) -> Self {
        let inner = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status = if status == 200 { inner.unwrap_or_else(|| status_of_type(&error["type"])) } else { status };
        let whole = error.to_string().to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| whole.contains(word));
        let is_unsupported = says(&["support", "not allowed", "unknown", "unrecognized", "requires", "no endpoints"]);
        let kind = match status {
            _ if says(&["insufficient_quota", "enforced_spend_limit_reached", "credit balance"]) => FailureKind::Credit,
            402 if retry_after.is_none() => FailureKind::Credit,
            401 => FailureKind::Key,
            402 | 408 | 409 | 429 | 502.. => FailureKind::Transient,
            413 => FailureKind::Overflow,
            _ if says(&["exceed_context_size", "context_length", "context length", "prompt is too long"]) => {
                FailureKind::Overflow
            }
            _ if says(&["max_completion_tokens"]) && is_unsupported => FailureKind::MaxTokens,
            _ if says(&["parallel_tool_calls"]) => FailureKind::ParallelCalls,
            _ if says(&["response_format", "json_schema"]) => FailureKind::ResponseFormat,
            _ if says(&["image", "multimodal"]) && (is_unsupported || status == 400) => FailureKind::Images,
            _ if says(&["tool", "function call", "requested parameters"]) && is_unsupported => FailureKind::Tools,
            500.. => FailureKind::Transient,
            _ => FailureKind::Other,
        };
        let said = error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), String::from);
        // OpenRouter's own message is often only "Provider returned error".
        let upstream = error["metadata"]["raw"].as_str().map(|raw| format!(": {raw}")).unwrap_or_default();
        let message = format!("HTTP {status}: {}", one_line(&clipped(&format!("{}{upstream}", said.trim()), 400)));
        match retry_after {
            Some(wait) if kind == FailureKind::Transient && wait > MAX_RETRY_AFTER => {
                Self::permanent(format!("{message} (it asks for a wait of {} s)", wait.as_secs()))
            }
            _ => Self { kind, message, retry_after },
        }
    }
}

/// An error in the middle of one of Anthropic's streams has only a type.
fn status_of_type(kind: &Value) -> u16 {
    match kind.as_str() {
        Some("invalid_request_error") => 400,
        Some("authentication_error") => 401,
        _ => 500,
    }
}

/// Seconds, or a date.
pub fn parse_retry_after(header: &str) -> Option<Duration> {
    match header.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            let date = httpdate::parse_http_date(header.trim()).ok()?;
            Some(date.duration_since(std::time::SystemTime::now()).unwrap_or_default())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(parse_retry_after(" 1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(parse_retry_after("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        for nonsense in ["-1", "NaN", "1e400", "soon"] {
            assert_eq!(parse_retry_after(nonsense), None);
        }
    }
}
