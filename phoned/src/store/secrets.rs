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

/// The token with which this machine's user reaches the TCP port.
pub fn local_token(path: &Path) -> anyhow::Result<String> {
    let stored = read_if_present(path).with_context(|| format!("cannot read {}", path.display()))?;
    let stored = stored.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned());
    if let Some(token) = stored.filter(|token| !token.is_empty()) {
        return Ok(token);
    }
    let token = format!("{TOKEN_PREFIX}{}", random_hex(24));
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
