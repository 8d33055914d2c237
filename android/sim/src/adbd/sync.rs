//! The `sync:` service, version 1: push, pull, stat and list. A request is a four-letter id and a length.

use std::io;
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

use crate::device::Device;
use crate::phone::files::{self, Entry, FileError, MAX_FILE_BYTES};

const MAX_CHUNK: usize = 64 << 10;

pub async fn serve(device: Arc<Device>, mut pipe: DuplexStream) -> io::Result<()> {
    loop {
        let (id, length) = read_header(&mut pipe).await?;
        let path = String::from_utf8_lossy(&read_body(&mut pipe, length).await?).into_owned();
        let reply = match &id {
            b"STAT" => message(b"STAT", &device.phone().files.own_entry(&path).map_or([0; 3], stat), &[]),
            b"LIST" => list(&device, &path),
            b"RECV" => pull(&device, &path, &mut pipe).await?,
            b"SEND" => push(&device, &path, &mut pipe).await?,
            _ => return Ok(()),
        };
        pipe.write_all(&reply).await?;
    }
}

async fn read_header(pipe: &mut DuplexStream) -> io::Result<([u8; 4], u32)> {
    Ok((pipe.read_u32_le().await?.to_le_bytes(), pipe.read_u32_le().await?))
}

async fn read_body(pipe: &mut DuplexStream, length: u32) -> io::Result<Vec<u8>> {
    if length as usize > MAX_CHUNK {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length as usize];
    pipe.read_exact(&mut body).await?;
    Ok(body)
}

fn message(id: &[u8; 4], words: &[u32], body: &[u8]) -> Vec<u8> {
    let words: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    [id, &words[..], body].concat()
}

fn failure(text: String) -> Vec<u8> {
    message(b"FAIL", &[text.len() as u32], text.as_bytes())
}

fn stat(entry: &Entry) -> [u32; 3] {
    [entry.mode(), entry.size() as u32, entry.modified]
}

fn list(device: &Device, path: &str) -> Vec<u8> {
    let mut reply = Vec::new();
    for (name, entry) in device.phone().files.list(path) {
        let [mode, size, modified] = stat(entry);
        reply.extend(message(b"DENT", &[mode, size, modified, name.len() as u32], name.as_bytes()));
    }
    [reply, message(b"DONE", &[0; 4], &[])].concat()
}

/// Sends the data, and returns the last message.
async fn pull(device: &Device, path: &str, pipe: &mut DuplexStream) -> io::Result<Vec<u8>> {
    let data = match device.phone().files.read(path) {
        Ok(data) => data,
        Err(error) => return Ok(failure(format!("open failed: {error}"))),
    };
    for chunk in data.chunks(MAX_CHUNK) {
        pipe.write_all(&message(b"DATA", &[chunk.len() as u32], chunk)).await?;
    }
    Ok(message(b"DONE", &[0], &[]))
}

async fn push(device: &Device, path_and_mode: &str, pipe: &mut DuplexStream) -> io::Result<Vec<u8>> {
    let (path, mode) = path_and_mode.rsplit_once(',').ok_or(io::ErrorKind::InvalidData)?;
    // adbd reads the mode as C does, so a leading zero means octal.
    let mode = u32::from_str_radix(mode, if mode.starts_with('0') { 8 } else { 10 }).unwrap_or(0o644);
    let mut data = Vec::new();
    let modified = loop {
        match read_header(pipe).await? {
            (id, length) if &id == b"DATA" => data.extend(read_body(pipe, length).await?),
            (id, modified) if &id == b"DONE" => break modified,
            _ => return Err(io::ErrorKind::InvalidData.into()),
        }
        // One byte over is enough to tell, once the rest has been read, that it did not fit.
        data.truncate(MAX_FILE_BYTES + 1);
    };
    let store = &mut device.phone().files;
    let stored = if data.len() > MAX_FILE_BYTES { Err(FileError::Full) } else { Ok(()) }
        .and_then(|()| store.make_directories(files::parent(path)))
        .and_then(|()| store.write(path, data.into()))
        .and_then(|()| store.entry_mut(path))
        .map(|entry| (entry.permissions, entry.modified) = (mode & 0o777, modified));
    Ok(stored.map_or_else(|error| failure(format!("couldn't create file: {error}")), |()| message(b"OKAY", &[0], &[])))
}
