//! The phone's side of `adb pair`: BoringSSL's variant of SPAKE2, which no crate has, and then the client's key.

use anyhow::{Context, anyhow, ensure};
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use ring::{aead, digest, hkdf};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;

use super::{Keys, keys};

const VERSION: u8 = 1;
const KEY_SHARE: u8 = 0;
const PEER_INFO: u8 = 1;
const PEER_INFO_BYTES: usize = 8192;
/// The points with which the client and the phone hide their shares.
const CLIENT_POINT: &str = "5ada7e4bf6ddd9adb6626d32131c6b5c51a1e347a3478f53cfcf441b88eed12e";
const PHONE_POINT: &str = "10e3df0ae37d8e7a99b5fe74b44672103dbddcbd06af680d71329a11693bc778";

type Stream = TlsStream<TcpStream>;

pub async fn serve(mut stream: Stream, code: &str, keys: &Keys) -> anyhow::Result<()> {
    let of_session = stream.get_ref().1.export_keying_material([0; 64], b"adb-label\0", None)?;
    let their_share = receive(&mut stream, KEY_SHARE).await?;
    let (our_share, key) = agree(&[code.as_bytes(), &of_session].concat(), &their_share)?;
    send(&mut stream, KEY_SHARE, &our_share).await?;

    // Each side seals one message, so each nonce is the first.
    let nonce = || aead::Nonce::assume_unique_for_key([0; 12]);
    let mut sealed = receive(&mut stream, PEER_INFO).await?;
    let theirs = key.open_in_place(nonce(), aead::Aad::empty(), &mut sealed).map_err(|_| anyhow!("wrong code"))?;
    let public_key = String::from_utf8_lossy(theirs.get(1..).unwrap_or_default());
    keys.pair(keys::parse_public_key(public_key.trim_end_matches('\0')).context("no key")?);

    let mut ours = b"\x01adb-simphone".to_vec();
    ours.resize(PEER_INFO_BYTES, 0);
    key.seal_in_place_append_tag(nonce(), aead::Aad::empty(), &mut ours).map_err(|_| anyhow!("cannot seal"))?;
    send(&mut stream, PEER_INFO, &ours).await
}

fn agree(password: &[u8], their_share: &[u8]) -> anyhow::Result<([u8; 32], aead::LessSafeKey)> {
    let point = |bytes: &[u8]| CompressedEdwardsY::from_slice(bytes)?.decompress().context("not a point");
    let hash: [u8; 64] = digest::digest(&digest::SHA512, password).as_ref().try_into()?;
    // BoringSSL makes both scalars multiples of eight, which clears a point's component of small order.
    let eighth = Scalar::from_bytes_mod_order_wide(&hash) * Scalar::from(8_u8).invert();
    let mask = |fixed| anyhow::Ok(point(&hex::decode(fixed)?)?.mul_by_cofactor() * eighth);
    let secret = Scalar::from_bytes_mod_order(rand::random());
    let our_share = (EdwardsPoint::mul_base(&secret).mul_by_cofactor() + mask(PHONE_POINT)?).compress().0;
    let shared = ((point(their_share)? - mask(CLIENT_POINT)?).mul_by_cofactor() * secret).compress().0;

    let mut transcript = digest::Context::new(&digest::SHA512);
    for part in [&b"adb pair client\0"[..], b"adb pair server\0", their_share, &our_share, &shared, &hash] {
        transcript.update(&(part.len() as u64).to_le_bytes());
        transcript.update(part);
    }
    let material = hkdf::Salt::new(hkdf::HKDF_SHA256, &[]).extract(transcript.finish().as_ref());
    let key =
        material.expand(&[b"adb pairing_auth aes-128-gcm key"], &aead::AES_128_GCM).map_err(|_| anyhow!("no key"))?;
    Ok((our_share, aead::LessSafeKey::new(key.into())))
}

async fn receive(stream: &mut Stream, kind: u8) -> anyhow::Result<Vec<u8>> {
    let (header, length) = ([stream.read_u8().await?, stream.read_u8().await?], stream.read_u32().await? as usize);
    ensure!(header == [VERSION, kind] && length <= 2 * PEER_INFO_BYTES, "not a pairing message");
    let mut payload = vec![0; length];
    stream.read_exact(&mut payload).await?;
    Ok(payload)
}

async fn send(stream: &mut Stream, kind: u8, payload: &[u8]) -> anyhow::Result<()> {
    stream.write_all(&[&[VERSION, kind][..], &(payload.len() as u32).to_be_bytes(), payload].concat()).await?;
    Ok(stream.flush().await?)
}
