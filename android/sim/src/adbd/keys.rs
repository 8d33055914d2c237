//! The adb keys that the owner has allowed, and those that wait for an answer.

use base64::prelude::{BASE64_STANDARD, Engine};
use rsa::{BigUint, Pkcs1v15Sign, RsaPublicKey};
use sha1::Sha1;
use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum KeyPolicy {
    /// Accept it, as though the owner tapped Allow
    Allow,
    /// Leave it unauthorised until POST /owner/allow
    Ask,
}

#[derive(Default)]
struct Lists {
    allowed: Vec<RsaPublicKey>,
    waiting: Vec<RsaPublicKey>,
    /// Some phones still ask about a paired key when it comes without TLS, and so does this one.
    paired: Vec<RsaPublicKey>,
}

pub struct Keys {
    policy: KeyPolicy,
    lists: watch::Sender<Lists>,
}

impl Keys {
    pub fn new(policy: KeyPolicy) -> Self {
        Self { policy, lists: watch::Sender::default() }
    }

    pub fn accepts(&self, token: &[u8], signature: &[u8]) -> bool {
        self.lists.borrow().allowed.iter().any(|key| signed_by(key, token, signature))
    }

    pub fn pair(&self, key: RsaPublicKey) {
        self.lists.send_modify(|lists| lists.paired.push(key));
    }

    pub fn trusts_over_tls(&self, key: &RsaPublicKey) -> bool {
        let lists = self.lists.borrow();
        lists.paired.contains(key) || lists.allowed.contains(key)
    }

    /// Puts `key` to the owner, and returns once it is allowed. The question outlives the caller.
    pub async fn ask(&self, key: RsaPublicKey) {
        self.lists.send_modify(|lists| {
            if !lists.waiting.contains(&key) {
                lists.waiting.push(key.clone());
            }
        });
        if self.policy == KeyPolicy::Allow {
            self.allow_waiting();
        }
        let _ = self.lists.subscribe().wait_for(|lists| lists.allowed.contains(&key)).await;
    }

    /// Returns how many keys were waiting.
    pub fn allow_waiting(&self) -> usize {
        let count = self.waiting();
        self.lists.send_modify(|lists| lists.allowed.append(&mut lists.waiting));
        count
    }

    pub fn waiting(&self) -> usize {
        self.lists.borrow().waiting.len()
    }
}

/// adb signs the token as though it were a SHA-1 digest.
fn signed_by(key: &RsaPublicKey, token: &[u8], signature: &[u8]) -> bool {
    key.verify(Pkcs1v15Sign::new::<Sha1>(), token, signature).is_ok()
}

/// Android's own format, in base64 and followed by a name: two words, the modulus, a helper value and the exponent.
pub fn parse_public_key(text: &str) -> Option<RsaPublicKey> {
    let bytes = BASE64_STANDARD.decode(text.split(' ').next()?).ok()?;
    RsaPublicKey::new(BigUint::from_bytes_le(bytes.get(8..264)?), BigUint::from_bytes_le(bytes.get(520..524)?)).ok()
}
