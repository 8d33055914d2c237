//! How the daemon and the companion prove to each other that they know the token, without sending it.

use ring::hmac;

/// Who is proving knowledge of the token. The name is part of the proof, so one cannot be replayed as the other.
#[derive(Clone, Copy, Debug)]
pub enum Prover {
    Daemon,
    Companion,
}

/// The two nonces of one handshake, and the token as the phone printed it.
#[derive(Clone, Copy)]
pub struct Handshake<'a> {
    pub token: &'a str,
    pub daemon_nonce: &'a str,
    pub companion_nonce: &'a str,
}

impl Handshake<'_> {
    /// HMAC-SHA256 of `PROVER:DAEMON_NONCE:COMPANION_NONCE`, keyed with the token's text, in hex.
    pub fn prove(self, prover: Prover) -> String {
        hex::encode(hmac::sign(&self.key(), self.message(prover).as_bytes()))
    }

    pub fn verify(self, prover: Prover, mac: &str) -> bool {
        hex::decode(mac).is_ok_and(|mac| hmac::verify(&self.key(), self.message(prover).as_bytes(), &mac).is_ok())
    }

    fn key(self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, self.token.as_bytes())
    }

    fn message(self, prover: Prover) -> String {
        let name = match prover {
            Prover::Daemon => "daemon",
            Prover::Companion => "companion",
        };
        format!("{name}:{}:{}", self.daemon_nonce, self.companion_nonce)
    }
}
