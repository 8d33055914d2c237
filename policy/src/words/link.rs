//! Links, and the patterns for them: `upi:` for a scheme, `paypal.com/paypalme` for a site and the start of a path.

use url::Url;

use crate::text::is_invisible;

#[derive(Debug)]
pub struct Link {
    scheme: String,
    host: String,
    path: String,
}

impl Link {
    /// `None` if no app could be expected to make sense of it.
    pub fn parse(link: &str) -> Option<Self> {
        let link: String = link.chars().filter(|c| !is_invisible(*c) && !c.is_whitespace()).collect();
        let url = match Url::parse(&link) {
            Err(url::ParseError::RelativeUrlWithoutBase) => Url::parse(&format!("https://{link}")),
            parsed => parsed,
        };
        let url = url.ok()?;
        let host = url.host_str().unwrap_or_default().trim_end_matches('.').to_lowercase();
        Some(Self { scheme: url.scheme().to_owned(), host, path: url.path().to_lowercase() })
    }

    pub fn is_web(&self) -> bool {
        matches!(self.scheme.as_str(), "http" | "https")
    }
}

#[derive(Clone, Debug)]
pub enum LinkPattern {
    Scheme(String),
    /// A host with its subdomains, and the start of a path.
    Site(String, String),
}

impl LinkPattern {
    pub fn parse(source: &str) -> Result<Self, &'static str> {
        let source = source.trim().to_lowercase();
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let (host, path) = source.split_at(source.find('/').unwrap_or(source.len()));
        match source.strip_suffix(':') {
            Some(scheme) if is_name(scheme) => Ok(Self::Scheme(scheme.to_owned())),
            None if is_name(host) && host.contains('.') => Ok(Self::Site(host.to_owned(), path.to_owned())),
            _ => Err("write a scheme such as `upi:`, or a site such as `example.com/pay`"),
        }
    }

    pub fn matches(&self, link: &Link) -> bool {
        match self {
            Self::Scheme(scheme) => link.scheme == *scheme,
            Self::Site(host, path) => {
                let subdomain = link.host.strip_suffix(host.as_str());
                subdomain.is_some_and(|rest| rest.is_empty() || rest.ends_with('.')) && link.path.starts_with(path)
            }
        }
    }
}
