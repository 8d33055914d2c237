//! `state/tokens.json`: the tokens that the owner has made, as hashes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use phoned_policy::Rule;
use phoned_proto::{Error, Home, Reason, Result};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::allowance::Allowance;
use super::{GrantLimits, ScheduleTerms, check_name, credentials, load_json, now_rfc3339, save_json, sha256, unstored};

const VERSION: u32 = 2;
const MAX_TOKENS: usize = 1000;
/// A timer stands still while the machine sleeps, and the wall clock may be set.
const EXPIRY_CHECK: Duration = Duration::from_secs(30);
/// The Unix socket, and the two tokens that lie in the daemon's own folder.
pub const LOCAL: &str = "local";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    #[default]
    Read,
    Drive,
    Owner,
}

/// What a token stands for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Principal {
    pub name: String,
    pub access: Access,
    pub allow: BTreeSet<Rule>,
    pub only_apps: Vec<String>,
    pub deny_apps: Vec<String>,
    pub limits: GrantLimits,
    pub created: String,
    pub expires: Option<Timestamp>,
    /// A token has 192 random bits, so a fast hash with no salt is enough.
    pub(super) sha256: String,
    /// Also cancelled when it expires.
    #[serde(skip)]
    pub revoked: CancellationToken,
    #[serde(skip)]
    pub allowance: Allowance,
    /// Set if it stands in for the token of its name, for that schedule.
    #[serde(skip)]
    pub schedule: Option<Arc<ScheduleTerms>>,
}

impl Principal {
    pub fn new(name: &str, access: Access) -> Self {
        Self { name: name.to_owned(), access, ..Self::default() }
    }

    pub fn is_local(&self) -> bool {
        self.name == LOCAL
    }

    pub fn is_owner(&self) -> bool {
        self.access == Access::Owner
    }

    /// The owner needs no leave to read what is theirs.
    pub fn grants(&self, rule: Rule) -> bool {
        self.allow.contains(&rule) || rule == Rule::Private && self.is_owner()
    }

    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Timestamp::now())
    }

    /// What its calls fail with once it is revoked or has expired.
    pub fn ended(&self) -> Error {
        let message = if self.has_expired() { "the token has expired" } else { "the token has been revoked" };
        Error::new(Reason::Unauthenticated, message, "ask the phone's owner for a new one")
    }

    fn with_owners_room(self) -> Self {
        if self.is_owner() { Self { allowance: Allowance::for_owner(), ..self } } else { self }
    }

    /// Fails unless the token has at least `needed`.
    pub fn check(&self, needed: Access) -> Result<()> {
        let (message, hint) = match needed {
            _ if self.access >= needed => return Ok(()),
            Access::Owner => ("only the owner may do this", "ask the phone's owner to do it"),
            _ => ("this token may only read", "ask the owner for one that may drive"),
        };
        Err(Error::new(Reason::Forbidden, message, hint))
    }

    /// Tells tokens apart for good. A name does not: two local tokens share one, and a revoked one's can be used again.
    pub fn identity(&self) -> String {
        match (self.is_local(), self.access) {
            (true, Access::Owner) => "owner".to_owned(),
            (true, _) => LOCAL.to_owned(),
            (false, _) => format!("{}-{}", self.name, self.sha256.get(..12).unwrap_or_default()),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct File {
    tokens: Vec<Principal>,
}

pub struct Tokens {
    path: PathBuf,
    local_driver: Arc<Principal>,
    local_owner: Arc<Principal>,
    made: Mutex<Vec<Arc<Principal>>>,
    changed: watch::Sender<()>,
}

impl Tokens {
    pub fn open(home: &Home) -> anyhow::Result<Self> {
        let local = |file: PathBuf, access| {
            let principal =
                Principal { allowance: Allowance::shared(), ..Principal::new(LOCAL, access) }.with_owners_room();
            credentials::token_file(&file).map(|token| Arc::new(Principal { sha256: sha256(&token), ..principal }))
        };
        let path = home.state("tokens.json");
        let made = load_json::<File>(&path, VERSION)?
            .unwrap_or_default()
            .tokens
            .into_iter()
            .map(Principal::with_owners_room)
            .map(Arc::new)
            .collect();
        let (local_driver, local_owner) =
            (local(home.token(), Access::Drive)?, local(home.owner_token(), Access::Owner)?);
        Ok(Self { path, local_driver, local_owner, made: Mutex::new(made), changed: watch::Sender::new(()) })
    }

    pub fn local_driver(&self) -> Arc<Principal> {
        self.local_driver.clone()
    }

    /// It may have [expired](Principal::has_expired).
    pub fn identify(&self, token: &str) -> Option<Arc<Principal>> {
        let (given, made) = (sha256(token), self.made.lock());
        let mut all = [&self.local_driver, &self.local_owner].into_iter().chain(made.iter());
        let found = all.find(|known| known.sha256.as_bytes().ct_eq(given.as_bytes()).into());
        found.filter(|known| !known.revoked.is_cancelled() || known.has_expired()).cloned()
    }

    pub fn by_identity(&self, identity: &str) -> Option<Arc<Principal>> {
        let made = self.made.lock();
        let mut all = [&self.local_driver, &self.local_owner].into_iter().chain(made.iter());
        all.find(|token| token.identity() == identity).cloned()
    }

    /// Waits until a token expires, ends its calls, and gives it. It stays listed.
    pub async fn next_expired(&self) -> Arc<Principal> {
        let mut changes = self.changes();
        loop {
            let in_force = self.list().into_iter().filter(|token| !token.revoked.is_cancelled());
            let next = in_force.filter_map(|token| Some((token.expires?, token))).min_by_key(|(expires, _)| *expires);
            let left = match next {
                Some((_, token)) if token.has_expired() => {
                    token.revoked.cancel();
                    return token;
                }
                next => next.map(|(expires, _)| Timestamp::now().duration_until(expires).unsigned_abs()),
            };
            tokio::select! {
                _ = changes.changed() => {}
                () = tokio::time::sleep(left.unwrap_or_default().min(EXPIRY_CHECK)), if left.is_some() => {}
            }
        }
    }

    pub fn list(&self) -> Vec<Arc<Principal>> {
        self.made.lock().clone()
    }

    /// The [identity](Principal::identity) of every token.
    pub fn identities(&self) -> Vec<String> {
        let made = self.made.lock();
        [&self.local_driver, &self.local_owner].into_iter().chain(made.iter()).map(|token| token.identity()).collect()
    }

    /// Signalled when a token has been made, or revoked for good.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// The token itself, which is not kept.
    pub fn create(&self, principal: Principal) -> Result<String> {
        let principal = principal.with_owners_room();
        check_name(&principal.name)?;
        let mut made = self.made.lock();
        if principal.is_local() || made.iter().any(|known| known.name == principal.name) {
            return Err(Error::invalid(
                format!("the name {} is taken", principal.name),
                "choose another, or revoke that token, even if it has expired",
            ));
        }
        if made.len() >= MAX_TOKENS {
            return Err(Error::new(
                Reason::Overloaded,
                format!("there are {MAX_TOKENS} tokens already"),
                "revoke some",
            ));
        }
        let token = credentials::new_token();
        let with_new =
            [made.as_slice(), &[Arc::new(Principal { sha256: sha256(&token), created: now_rfc3339(), ..principal })]]
                .concat();
        self.save(&with_new)?;
        *made = with_new;
        self.changed.send_replace(());
        Ok(token)
    }

    /// The token stops working at once. If that cannot be stored it stays listed, so that the owner can try again.
    pub fn revoke(&self, name: &str) -> Result<()> {
        let mut made = self.made.lock();
        let missing = || Error::new(Reason::NotFound, "there is no token of that name", "`token list` lists them");
        made.iter().find(|known| known.name == name).ok_or_else(missing)?.revoked.cancel();
        let others: Vec<_> = made.iter().filter(|known| known.name != name).cloned().collect();
        self.save(&others).map_err(|error| Error {
            message: format!("the token is not revoked for good, and would work again after a restart: {error}"),
            ..error
        })?;
        *made = others;
        self.changed.send_replace(());
        Ok(())
    }

    fn save(&self, tokens: &[Arc<Principal>]) -> Result<()> {
        save_json(&self.path, VERSION, File { tokens: tokens.iter().map(|token| (**token).clone()).collect() })
            .map_err(unstored)
    }
}
