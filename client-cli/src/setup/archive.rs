//! Places the phone's release archive where Termux can unpack it.

use std::fs;
use std::path::{Path, PathBuf};

use phoned_proto::client::Client;
use phoned_proto::text::one_line;
use phoned_proto::v1::{Rule, RunShellRequest};
use phoned_proto::{Error, Reason, Result};

use crate::cli::Driving;
use crate::driver::Driver;
use crate::guard::Options;
use crate::transfer;

const FOLDER: &str = "/sdcard/Download";
const ENDING: &str = "-aarch64-unknown-linux-musl.tar.gz";

/// One whose name and checksum have been checked.
pub struct Archive {
    file: PathBuf,
    /// It needs no quoting in a shell.
    name: String,
    sha256: String,
}

impl Archive {
    pub fn open(file: &Path) -> Result<Self> {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let version = name.strip_prefix("phoned-").and_then(|rest| rest.strip_suffix(ENDING)).unwrap_or_default();
        if version.is_empty() || !version.chars().all(|c| c.is_ascii_alphanumeric() || ".+-".contains(c)) {
            let message = format!("{} is not the phone's archive", one_line(&name));
            return Err(Error::invalid(message, format!("give phoned-VERSION{ENDING}, under that name")));
        }
        let read = |path: &Path| {
            let hint = "download the archive, and its .sha256 file beside it";
            fs::read(path).map_err(|error| Error::invalid(format!("cannot read {}: {error}", path.display()), hint))
        };
        let sha256 = hex::encode(ring::digest::digest(&ring::digest::SHA256, &read(file)?));
        let listed = read(&file.with_file_name(format!("{name}.sha256")))?;
        let listed = String::from_utf8_lossy(&listed);
        let listed = listed.trim_start_matches('\u{feff}').split_whitespace().next().unwrap_or_default();
        if !listed.eq_ignore_ascii_case(&sha256) {
            return Err(Error::invalid(format!("{name} does not match its .sha256 file"), "download both again"));
        }
        Ok(Self { file: file.to_owned(), name, sha256 })
    }

    /// Like any change to the phone's files, it takes the lease and the files rule.
    pub async fn place(&self, client: &Client, options: &Options<'_>) -> Result<String> {
        let note = Some("Copy phoned to the Download folder".to_owned());
        let driving = Driving { note, allow: vec![Rule::Files], request_id: None, ..options.driving.clone() };
        let driver = Driver::new(client.clone(), &driving, options.out);
        driver.acquire().await?;
        let copied = self.copy(&driver).await.map_err(|error| match error.reason {
            Reason::PolicyDenied => Error {
                hint: "tap Go ahead or Allow on the phone; an unattended daemon needs allow = [\"files\"]".to_owned(),
                ..error
            },
            _ => error,
        });
        driver.give_back().await;
        driver.conclude(copied)
    }

    async fn copy(&self, driver: &Driver) -> Result<String> {
        let path = format!("{FOLDER}/{}", self.name);
        transfer::push(driver, &self.file, &path).await?;
        let mut shell =
            driver.shell(RunShellRequest { line: format!("sha256sum {path}"), ..Default::default() }).await?;
        let mut said = Vec::new();
        while let Some(piece) = shell.responses.message().await? {
            driver.hear(&piece.owner_messages);
            said.extend(piece.stdout);
        }
        if !said.starts_with(self.sha256.as_bytes()) {
            return Err(Error::new(Reason::PhoneFailed, format!("{path} differs from the archive"), "run this again"));
        }
        Ok(format!("placed {path}, and checked its checksum there"))
    }

    pub fn line_to_paste(&self) -> String {
        let (name, folder) = (&self.name, self.name.trim_end_matches(".tar.gz"));
        format!(
            r#"termux-setup-storage; tar -xzf {FOLDER}/{name} -C "$TMPDIR" && bash "$TMPDIR"/{folder}/bootstrap.sh"#
        )
    }
}
