//! The daemon's own credentials, made on first use.

use std::path::{Path, PathBuf};

use anyhow::Context;
use phoned_proto::Home;
use rsa::RsaPrivateKey;
use rsa::pkcs8::{EncodePrivateKey, LineEnding};

use super::{read_if_present, write_private};

/// Names the token's format, and lets secret scanners find a leaked one.
const TOKEN_PREFIX: &str = "phoned1_";

pub fn random_hex(bytes: usize) -> String {
    hex::encode(rand::random_iter::<u8>().take(bytes).collect::<Vec<_>>())
}

pub fn new_token() -> String {
    format!("{TOKEN_PREFIX}{}", random_hex(24))
}

/// A token that is kept in the clear, for this machine's user to read.
pub fn token_file(path: &Path) -> anyhow::Result<String> {
    let stored = read_if_present(path).with_context(|| format!("cannot read {}", path.display()))?;
    let stored = stored.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned());
    if let Some(token) = stored.filter(|token| !token.is_empty()) {
        return Ok(token);
    }
    let token = new_token();
    write_private(path, token.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(token)
}

/// The key that the owner is asked to trust once. adb_client would make a new one for each connection.
pub fn adb_key(home: &Home) -> anyhow::Result<PathBuf> {
    let path = home.state("adbkey");
    if !path.exists() {
        let pem = RsaPrivateKey::new(&mut rsa::rand_core::OsRng, 2048)?.to_pkcs8_pem(LineEnding::LF)?;
        write_private(&path, pem.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(path)
}

/// The daemon's own certificate. Clients pin it, so it names no host and the daemon may change its address.
#[derive(Clone)]
pub struct Certificate {
    pub pem: String,
    pub key_pem: String,
}

pub fn certificate(home: &Home) -> anyhow::Result<Certificate> {
    let (path, key_path) = (home.state("cert.pem"), home.state("key.pem"));
    if !path.exists() {
        let made = rcgen::generate_simple_self_signed([phoned_proto::client::TLS_NAME.to_owned()])?;
        write_private(&key_path, made.signing_key.serialize_pem().as_bytes())?;
        write_private(&path, made.cert.pem().as_bytes())?;
    }
    let read = |path: &Path| std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
    Ok(Certificate { pem: read(&path)?, key_pem: read(&key_path)? })
}
