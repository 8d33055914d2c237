//! What a search of files looks for.

use phoned_proto::v1::GrepFilesRequest;
use phoned_proto::{Error, Result};
use regex::Regex;

use super::shown_path;

/// The pattern's text includes its flags, so it says all that is looked for.
pub fn grep_pattern(request: &GrepFilesRequest) -> Result<Regex> {
    let refused = |cause: &str| {
        let message = format!("{} is not a pattern: {cause}", shown_path(&request.pattern));
        Error::invalid(message, "escape its punctuation, or search literally")
    };
    if request.pattern.is_empty() || request.pattern.contains('\n') {
        return Err(refused("it must be one line, and not empty"));
    }
    let source = if request.literal { regex::escape(&request.pattern) } else { request.pattern.clone() };
    Regex::new(&format!("{}{source}", if request.ignore_case { "(?i)" } else { "" })).map_err(|error| {
        // The lines before the last repeat the pattern.
        refused(error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: "))
    })
}
