//! Tokens between the API's form and the store's.

use base64::Engine;
use phoned_proto::v1::*;
use phoned_proto::{Error, Named, Result};

use super::Api;
use super::request::{app_filter, known, rules, timestamp};
use crate::privacy::View;
use crate::store::{self, GrantLimits, Principal, rules_to_proto};

const ACCESS: [(Access, store::Access); 3] =
    [(Access::Read, store::Access::Read), (Access::Drive, store::Access::Drive), (Access::Owner, store::Access::Owner)];
const MAX_MODEL_CHARS: usize = 24;

pub fn from_proto(token: Token) -> Result<Principal> {
    let asked: Access = known("kind of access", token.access)?;
    let (_, access) = ACCESS.into_iter().find(|(access, _)| *access == asked).unwrap_or(ACCESS[1]);
    let (mut made, apps) = (Principal::new(&token.name, access), app_filter(token.apps)?);
    (made.allow, made.only_apps, made.deny_apps) = (rules(&token.allow)?, apps.only, apps.deny);
    made.limits = GrantLimits::from_proto(token.limits.unwrap_or_default())?;
    made.expires = timestamp("expires", &token.expires)?;
    if made.has_expired() {
        return Err(Error::invalid("the token would have expired already", "check the time, and the phone's clock"));
    }
    if made.is_owner() && made.limits != GrantLimits::default() {
        let message = "an owner's token can approve its own actions, so no limit would hold it";
        return Err(Error::invalid(message, "give the limits to a token that may only drive"));
    }
    Ok(made)
}

fn access_of(token: &Principal) -> Access {
    ACCESS.into_iter().find(|(_, access)| *access == token.access).map_or(Access::Unspecified, |(access, _)| access)
}

/// For the journal.
pub fn describe(token: &Principal) -> String {
    let limits = token.limits.to_proto().terms();
    let terms = [access_of(token).name()].into_iter().chain(token.allow.iter().map(|rule| rule.name().to_owned()));
    let terms = terms.chain(limits).chain(token.expires.map(|expires| format!("until {expires:.0}")));
    format!("{} ({})", token.name, terms.collect::<Vec<_>>().join(", "))
}

impl Api {
    pub(super) fn token_to_proto(&self, token: &Principal) -> Token {
        Token {
            name: token.name.clone(),
            access: access_of(token).into(),
            allow: rules_to_proto(&token.allow),
            apps: Some(AppFilter { only: token.only_apps.clone(), deny: token.deny_apps.clone() }),
            created: token.created.clone(),
            limits: Some(token.limits.to_proto()),
            expires: token.expires.map(|expires| expires.to_string()).unwrap_or_default(),
            spent: self.gate.spending.spent_by(&token.identity()).iter().map(ToString::to_string).collect(),
        }
    }

    /// All that a client needs besides its secret.
    pub(super) async fn how_to_connect(&self, view: &View) -> Result<CreateTokenResponse> {
        let (url, loopback_only) = self.addresses.furthest_url();
        let pem = self.addresses.certificate.as_ref().map_or("", |certificate| &certificate.pem);
        let base64: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
        let certificate = base64::prelude::BASE64_STANDARD.decode(base64).map_err(Error::internal)?;
        let facts = self.device.facts().await.and_then(|facts| view.open(facts)).unwrap_or_default();
        let phone_name = phone_name(&facts.model, &self.daemon_id);
        Ok(CreateTokenResponse { url, certificate, loopback_only, phone_name, ..Default::default() })
    }
}

/// It goes unquoted into a shell line. A hash of the daemon's id tells two phones of one model apart.
fn phone_name(model: &str, daemon_id: &str) -> String {
    let model: String = model.to_lowercase().chars().take(MAX_MODEL_CHARS).collect();
    let words = Vec::from_iter(model.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()));
    format!("{}-{:.4}", if words.is_empty() { "phone".to_owned() } else { words.join("-") }, store::sha256(daemon_id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phones_name_is_safe_in_a_shell_line_and_differs_between_daemons() {
        assert_eq!(phone_name("Pixel 8 $(reboot); é", "a"), "pixel-8-reboot-ca97");
        assert_eq!(phone_name("", "b"), "phone-3e23");
    }
}
