//! The first version of adb's file protocol, which every client knows. A message is four letters and a number.

use std::io;

use phoned_proto::v1::*;
use phoned_proto::{Error, Reason};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};

use super::Guard;
use super::wire::{self, OKAY, Socket};
use crate::driver::{Driver, PIECE_BYTES};
use crate::transfer::{self, MAX_ENTRIES};

const MAX_DATA_BYTES: usize = 64 << 10;
const KIND_BITS: u32 = 0o170_000;
const LINK: u32 = 0o120_000;

type Client = BufReader<Socket>;

pub async fn serve(guard: &Guard, client: Socket) -> io::Result<()> {
    let (driver, mut client) = (&guard.driver, BufReader::with_capacity(PIECE_BYTES, client));
    client.write_all(OKAY).await?;
    loop {
        let (id, length) = read_header(&mut client).await?;
        let Ok(path) = String::from_utf8(read_body(&mut client, length).await?) else {
            return client.write_all(&failure(&Error::invalid("the path is not UTF-8", "rename the file"))).await;
        };
        // adbd's paths start at the root.
        let path = format!("/{}", path.trim_start_matches('/'));
        let reply = match &id {
            b"STAT" => Ok(stat(driver, &path).await),
            b"LIST" => Ok(list(driver, path).await?),
            b"RECV" => pull(driver, &mut client, path).await?,
            b"SEND" => push(driver, &mut client, &path).await?,
            _ => return Ok(()),
        };
        client.write_all(&reply.unwrap_or_else(|error| failure(&driver.failure(error)))).await?;
    }
}

async fn read_header(client: &mut Client) -> io::Result<([u8; 4], u32)> {
    Ok((client.read_u32_le().await?.to_le_bytes(), client.read_u32_le().await?))
}

async fn read_body(client: &mut Client, length: u32) -> io::Result<Vec<u8>> {
    if length as usize > MAX_DATA_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length as usize];
    client.read_exact(&mut body).await.map(|_| body)
}

fn message(id: &[u8; 4], numbers: &[u32], body: &[u8]) -> Vec<u8> {
    [id, &numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>()[..], body].concat()
}

fn failure(error: &Error) -> Vec<u8> {
    let text = wire::describe(error);
    message(b"FAIL", &[text.len() as u32], text.as_bytes())
}

fn numbers(file: &FileInfo) -> [u32; 3] {
    let kind = match file.kind() {
        FileKind::File => 0o100_000,
        FileKind::Folder => 0o040_000,
        FileKind::Link => LINK,
        FileKind::Unspecified => 0o020_000,
    };
    [kind | file.mode, file.size as u32, file.modified_unix as u32]
}

/// STAT has no way to fail, so a refusal is told on the guard's own standard error.
fn complain(driver: &Driver, error: &Error) {
    if error.reason != Reason::NotFound {
        driver.out.progress(&wire::describe(error));
    }
}

async fn stat(driver: &Driver, path: &str) -> Vec<u8> {
    let file = transfer::stat(driver, path).await.inspect_err(|error| complain(driver, error));
    message(b"STAT", &file.map_or([0; 3], |file| numbers(&file)), &[])
}

/// LIST has no way to fail either, and adb would take an empty list for a folder that it has pulled. So a refusal
/// ends the connection.
async fn list(driver: &Driver, path: String) -> io::Result<Vec<u8>> {
    let listed = match transfer::list(driver, path, MAX_ENTRIES).await {
        Err(error) if error.reason == Reason::NotFound => ListFilesResponse::default(),
        listed => listed.inspect_err(|error| complain(driver, error)).map_err(io::Error::other)?,
    };
    driver.hear(&listed.owner_messages);
    if listed.truncated {
        complain(
            driver,
            &Error::invalid(format!("only {MAX_ENTRIES} entries of the folder are listed"), "pull its parts"),
        );
    }
    let entry = |file: &FileInfo| {
        let ([mode, size, time], name) = (numbers(file), file.path.rsplit('/').next().unwrap_or_default());
        message(b"DENT", &[mode, size, time, name.len() as u32], name.as_bytes())
    };
    Ok(listed.files.iter().flat_map(entry).chain(message(b"DONE", &[0; 4], &[])).collect())
}

/// The outer error is the client's going away.
async fn pull(driver: &Driver, client: &mut Client, path: String) -> io::Result<Result<Vec<u8>, Error>> {
    let mut pieces = match transfer::read(driver, ReadFileRequest { path, exact: true, ..Default::default() }).await {
        Ok(pieces) => pieces,
        Err(error) => return Ok(Err(error)),
    };
    loop {
        let piece = match pieces.message().await {
            Ok(Some(piece)) => piece,
            Ok(None) => return Ok(Ok(message(b"DONE", &[0], &[]))),
            Err(status) => return Ok(Err(status.into())),
        };
        driver.hear(&piece.owner_messages);
        for data in piece.data.chunks(MAX_DATA_BYTES) {
            client.write_all(&message(b"DATA", &[data.len() as u32], data)).await?;
        }
    }
}

async fn push(driver: &Driver, client: &mut Client, path_and_mode: &str) -> io::Result<Result<Vec<u8>, Error>> {
    let (path, mode) = path_and_mode.rsplit_once(',').ok_or(io::ErrorKind::InvalidData)?;
    // adbd reads the mode as C does, so a leading zero means octal.
    let mode = u32::from_str_radix(mode, if mode.starts_with('0') { 8 } else { 10 }).unwrap_or(0);
    let mut upload = match mode & KIND_BITS {
        LINK => Err(Error::invalid("a link cannot be pushed", "push the file that it leads to")),
        _ => driver.write(WriteFileRequest { path: path.to_owned(), mode: mode & 0o777, ..Default::default() }).await,
    };
    // After a refusal the rest is still read, since a client listens only once it has sent everything.
    let mut data = Vec::new();
    let modified = loop {
        match read_header(client).await? {
            (id, length) if &id == b"DATA" => data.extend_from_slice(&read_body(client, length).await?),
            (id, modified) if &id == b"DONE" => break modified,
            _ => return Err(io::ErrorKind::InvalidData.into()),
        }
        if data.len() >= PIECE_BYTES {
            let piece = WriteFileRequest { data: std::mem::take(&mut data), ..Default::default() };
            if let Ok(exchange) = &mut upload
                && let Err(error) = exchange.send(piece).await
            {
                upload = Err(error);
            }
        }
    };
    let last = WriteFileRequest { data, last: true, modified_unix: modified.into(), ..Default::default() };
    let written = async { upload?.finish(last).await }.await;
    Ok(written.inspect(|written| driver.hear(&written.owner_messages)).map(|_| message(b"OKAY", &[0], &[])))
}
