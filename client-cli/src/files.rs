//! `phonectl files`, and the verbs that move files and install apps.

use std::path::PathBuf;

use clap::Subcommand;
use phoned_proto::Result;
use phoned_proto::text::one_line;
use phoned_proto::time_zone;
use phoned_proto::v1::*;

use crate::driver::Driver;
use crate::{shell, transfer};

#[derive(Subcommand)]
pub enum FileVerb {
    /// List, read, search and change the phone's files. A path starts in /sdcard, or with '~' in Termux's home
    #[command(subcommand)]
    Files(Files),
    /// Copy a file or a folder to the phone
    Push {
        local: PathBuf,
        #[arg(default_value = "/sdcard/Download/")]
        remote: String,
    },
    /// Copy a file or a folder from the phone
    Pull {
        remote: String,
        #[arg(default_value = ".")]
        local: PathBuf,
    },
    /// Install or update an app
    Install { apk: PathBuf },
    /// Delete all of an app's data
    ClearData { package: String },
}

#[derive(Subcommand)]
pub enum Files {
    /// List a folder, or describe a file
    #[command(visible_alias = "ls")]
    List {
        #[arg(default_value = "/sdcard")]
        path: String,
        /// The most entries [default: 1000]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Print a file, with secrets masked
    #[command(visible_alias = "cat")]
    Read {
        path: String,
        #[arg(long, value_name = "BYTES", default_value_t = 0)]
        offset: u64,
        #[arg(long, value_name = "BYTES", value_parser = clap::value_parser!(u64).range(1..))]
        length: Option<u64>,
    },
    /// Create or replace a file, with TEXT or else the standard input
    Write { path: String, text: Option<String> },
    /// Add TEXT, or else the standard input, to the end of a file
    Append { path: String, text: Option<String> },
    /// Replace a text that occurs once in a file
    Edit {
        path: String,
        old: String,
        new: String,
        /// Replace every occurrence
        #[arg(long)]
        all: bool,
    },
    /// Find files by name: a part of it, or a pattern with * and ?
    Find {
        name: String,
        #[arg(default_value = "/sdcard")]
        path: String,
        #[arg(long, value_name = "N")]
        max_depth: Option<u32>,
        /// The most results [default: 1000]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Find lines in text files, by regular expression
    Grep {
        pattern: String,
        #[arg(default_value = "/sdcard")]
        path: String,
        #[arg(short, long)]
        ignore_case: bool,
        /// The pattern is plain text
        #[arg(short = 'F', long)]
        literal: bool,
        /// The most lines [default: 200]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Make a folder, and those above it
    Mkdir { path: String },
    /// Move or rename a file or a folder
    #[command(visible_alias = "mv")]
    Move {
        path: String,
        to: String,
        /// Replace a file that is there
        #[arg(long)]
        overwrite: bool,
    },
    /// Delete a file or a folder
    #[command(visible_alias = "rm")]
    Delete {
        path: String,
        /// With all that is in it
        #[arg(short, long)]
        recursive: bool,
    },
}

/// Shows a response, with all that the owner has said on the way to it.
macro_rules! show {
    ($driver:expr, $response:ident, $text:expr) => {{
        $driver.hear(&$response.owner_messages);
        $driver.out.show_with(&$driver.take_messages(), &$response, || $text)
    }};
}

pub async fn run(driver: &Driver, verb: FileVerb) -> Result<()> {
    match verb {
        FileVerb::Files(command) => return run_files(driver, command).await,
        FileVerb::Push { local, remote } => report(driver, "pushed", transfer::push(driver, &local, &remote).await?),
        FileVerb::Pull { remote, local } => report(driver, "pulled", transfer::pull(driver, &remote, &local).await?),
        FileVerb::Install { apk } => {
            let installed = transfer::install(driver, &apk).await?;
            show!(driver, installed, "installed".to_owned());
        }
        FileVerb::ClearData { package } => {
            let request = |lease| ClearAppRequest { lease, request_id: driver.request_id(), package: package.clone() };
            let cleared = driver.call(async |lease| driver.client.files().clear_app(request(lease)).await).await?;
            show!(driver, cleared, format!("cleared {package}"));
        }
    }
    Ok(())
}

async fn run_files(driver: &Driver, command: Files) -> Result<()> {
    let files = || driver.client.files();
    match command {
        Files::List { path, limit } => {
            let listed = transfer::list(driver, path, limit.unwrap_or(0)).await?;
            let name = |file: &FileInfo| row(file, file.path.rsplit('/').next().unwrap_or_default());
            show!(driver, listed, lines(listed.files.iter().map(name), listed.truncated));
        }
        Files::Find { name, path, max_depth, limit } => {
            let request = FindFilesRequest {
                path,
                name,
                max_depth: max_depth.unwrap_or(0),
                limit: limit.unwrap_or(0),
                ..Default::default()
            };
            let found = transfer::find(driver, request).await?;
            show!(driver, found, lines(found.files.iter().map(|file| row(file, &file.path)), found.truncated));
        }
        Files::Grep { pattern, path, ignore_case, literal, limit } => {
            let request = GrepFilesRequest {
                path,
                pattern,
                literal,
                ignore_case,
                limit: limit.unwrap_or(0),
                ..Default::default()
            };
            let found = driver
                .call(async |lease| files().grep_files(GrepFilesRequest { lease, ..request.clone() }).await)
                .await?;
            let line = |found: &FileMatch| one_line(&format!("{}:{}:{}", found.path, found.line, found.text));
            show!(driver, found, lines(found.matches.iter().map(line), found.truncated));
        }
        Files::Read { path, offset, length } => {
            let request = ReadFileRequest { path, offset, length: length.unwrap_or(0), ..Default::default() };
            let mut pieces = transfer::read(driver, request).await?;
            while let Some(piece) = pieces.message().await? {
                if driver.out.json {
                    driver.out.show(&piece, String::new);
                } else {
                    driver.hear(&piece.owner_messages);
                    shell::print(&piece.data);
                    if piece.masked {
                        driver.out.progress("a secret of the owner's is masked, so this is not a copy of the file");
                    }
                }
            }
        }
        Files::Write { path, text } => report(driver, "wrote", vec![transfer::write(driver, path, text, false).await?]),
        Files::Append { path, text } => {
            report(driver, "added to", vec![transfer::write(driver, path, text, true).await?])
        }
        Files::Edit { path, old, new, all } => {
            let request = EditFileRequest {
                path,
                old_text: old,
                new_text: new,
                all,
                request_id: driver.request_id(),
                ..Default::default()
            };
            let edited = driver
                .call(async |lease| files().edit_file(EditFileRequest { lease, ..request.clone() }).await)
                .await?;
            show!(driver, edited, format!("replaced {}", edited.replaced));
        }
        Files::Mkdir { path } => {
            let made = driver
                .call(async |lease| {
                    files()
                        .make_folder(MakeFolderRequest { lease, request_id: driver.request_id(), path: path.clone() })
                        .await
                })
                .await?;
            show!(driver, made, format!("made {path}"));
        }
        Files::Move { path, to, overwrite } => {
            let request = |lease| MoveFileRequest {
                lease,
                request_id: driver.request_id(),
                path: path.clone(),
                to: to.clone(),
                overwrite,
            };
            let moved = driver.call(async |lease| files().move_file(request(lease)).await).await?;
            show!(driver, moved, format!("moved to {}", moved.file.as_ref().map_or("", |file| &file.path)));
        }
        Files::Delete { path, recursive } => {
            let request =
                |lease| DeleteFileRequest { lease, request_id: driver.request_id(), path: path.clone(), recursive };
            let deleted = driver.call(async |lease| files().delete_file(request(lease)).await).await?;
            show!(driver, deleted, format!("deleted {path}"));
        }
    }
    Ok(())
}

fn report(driver: &Driver, verb: &str, files: Vec<FileInfo>) {
    let bytes: u64 = files.iter().map(|file| file.size).sum();
    driver.out.show_with(&driver.take_messages(), &serde_json::json!({ "files": files }), || match files.as_slice() {
        [only] => format!("{verb} {} ({bytes} bytes)", one_line(&only.path)),
        _ => format!("{verb} {} files ({bytes} bytes)", files.len()),
    });
}

fn row(file: &FileInfo, name: &str) -> String {
    let time = time_zone::local().to_datetime(jiff::Timestamp::from_second(file.modified_unix).unwrap_or_default());
    let (size, mark) = match file.kind() {
        FileKind::Folder => ("-".to_owned(), "/"),
        FileKind::Link => ("-".to_owned(), "@"),
        _ => (file.size.to_string(), ""),
    };
    format!("{size:>11}  {}  {}{mark}", time.strftime("%F %H:%M"), one_line(name))
}

fn lines(rows: impl Iterator<Item = String>, truncated: bool) -> String {
    let rows: Vec<_> =
        rows.chain(truncated.then(|| "[there is more: narrow it, or raise --limit]".to_owned())).collect();
    if rows.is_empty() { "[nothing]".to_owned() } else { rows.join("\n") }
}
