//! The `adb` that stands ahead of the real one: a script that runs `phonectl guard adb`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use phoned_proto::atomic::Draft;
use phoned_proto::client::search_path::{GUARD_MARK, has_real_adb, is_shim, search_path};
use phoned_proto::{Error, Home, Named, Reason, Result};
use serde_json::{Value, json};

use super::named_server::NamedServer;
use super::{Options, RealServer};
use crate::output::Output;

pub fn real_adb() -> Result<PathBuf> {
    let sdk = std::env::var_os("ANDROID_HOME").map(|sdk| Path::new(&sdk).join("platform-tools"));
    let folder = search_path().into_iter().chain(sdk).find(|folder| has_real_adb(folder));
    let missing =
        || Error::invalid("there is no real adb on PATH", "install Android's platform tools, or use `phonectl shell`");
    folder.map(|folder| folder.join("adb")).ok_or_else(missing)
}

/// Leaves out `-H`, `-P` and `-L`, so that adb goes by the environment, and refuses them if they name another server.
/// The rest is for adb to parse.
pub fn without_other_servers(arguments: Vec<OsString>, guarded: &RealServer) -> Result<Vec<OsString>> {
    let (mut kept, mut arguments, mut named) = (Vec::new(), arguments.into_iter(), NamedServer::default());
    while let Some(argument) = arguments.next() {
        match &*argument.to_string_lossy() {
            word if ["-H", "-P", "-L"].iter().any(|option| word.starts_with(option)) => {
                let (option, attached) = word.split_at(2);
                let next = || arguments.next().unwrap_or_default().to_string_lossy().into_owned();
                named.set(option, Some(attached.to_owned()).filter(|value| !value.is_empty()).unwrap_or_else(next));
            }
            "-s" | "-t" | "--one-device" | "--reply-fd" => {
                kept.extend([argument.clone()].into_iter().chain(arguments.next()))
            }
            word @ ("emu" | "server" | "nodaemon" | "fork-server") => {
                let message = format!("the guard refuses `adb {word}`, which would go around it");
                return Err(Error::new(Reason::Forbidden, message, "leave that to the phone's owner"));
            }
            word if word.starts_with('-') || word.starts_with("wait-for-") => kept.push(argument.clone()),
            _ => kept.extend([argument.clone()].into_iter().chain(&mut arguments)),
        }
    }
    named.check(guarded).map(|()| kept)
}

pub fn write(folder: &Path, options: &Options) -> io::Result<()> {
    let driving = options.driving;
    let mut words = vec![std::env::current_exe()?.to_string_lossy().into_owned()];
    words.extend(options.phone.map(|phone| format!("--phone={phone}")));
    words.extend(driving.allow.iter().map(|rule| format!("--allow={}", rule.name())));
    words.extend(driving.apps.iter().map(|package| format!("--app={package}")));
    words.extend(driving.deny_apps.iter().map(|package| format!("--deny-app={package}")));
    words.extend(driving.note.iter().map(|note| format!("--note={note}")));
    words.extend(["guard".to_owned(), "adb".to_owned(), format!("--server={}", RealServer::from_env().0)]);
    let command = shlex::try_join(words.iter().map(String::as_str)).map_err(io::Error::other)?;
    let shell = if Path::new("/bin/sh").exists() { "/bin/sh" } else { "/system/bin/sh" };

    std::fs::create_dir_all(folder)?;
    let draft = Draft::create(&folder.join("adb"), 0o755)?;
    writeln!(draft.file(), "#!{shell}\n{GUARD_MARK}\nexec {command} -- \"$@\"")?;
    draft.commit()
}

fn own_folder() -> Result<PathBuf> {
    Ok(Home::from_env()?.folder().join("bin"))
}

/// What was done, as JSON and in words.
pub fn install(folder: Option<PathBuf>, options: &Options) -> Result<(Value, String)> {
    let real = real_adb()?;
    let ahead: Vec<_> = search_path().into_iter().take_while(|folder| !has_real_adb(folder)).collect();
    let home = std::env::home_dir().unwrap_or_default();
    let is_usable =
        |folder: &&PathBuf| rustix::fs::access(*folder, rustix::fs::Access::WRITE_OK).is_ok() && folder.is_dir();
    let preferred = [home.join(".local/bin"), home.join("bin"), PathBuf::from("/usr/local/bin")];
    let found = || preferred.iter().filter(|folder| ahead.contains(folder)).chain(&ahead).find(is_usable).cloned();
    let folder = folder.or_else(found).map_or_else(own_folder, Ok)?;
    let unusable =
        |error| Error::invalid(format!("cannot write to {}: {error}", folder.display()), "name a folder with --dir");
    let folder = std::path::absolute(&folder).map_err(unusable)?;
    let file = folder.join("adb");
    if file.symlink_metadata().is_ok() && !is_shim(&file) {
        return Err(Error::invalid(
            format!("{} is not the guard's, and stays", file.display()),
            "name another folder with --dir",
        ));
    }
    write(&folder, options).map_err(unusable)?;
    let is_first = ahead.contains(&folder);
    let quoted = shlex::try_quote(&folder.to_string_lossy()).unwrap_or_default().into_owned();
    let next = match is_first {
        true => "a shell that is open may need `hash -r`".to_owned(),
        false => format!("it guards nothing until your shell's start-up file has:\nexport PATH={quoted}:\"$PATH\""),
    };
    let words = format!("installed {}, for {}; {next}", file.display(), real.display());
    Ok((json!({ "installed": file, "realAdb": real, "onPath": is_first }), words))
}

pub fn uninstall(folder: Option<PathBuf>, out: Output) -> Result<()> {
    let mut removed = Vec::new();
    for file in search_path().into_iter().chain(folder).chain([own_folder()?]).map(|folder| folder.join("adb")) {
        if is_shim(&file) {
            let stuck =
                |error| Error::invalid(format!("cannot remove {}: {error}", file.display()), "remove it by hand");
            std::fs::remove_file(&file).map_err(stuck)?;
            removed.push(file);
        }
    }
    out.show(&json!({ "removed": removed }), || match removed.is_empty() {
        true => "the guard was not installed".to_owned(),
        false => removed.iter().map(|file| format!("removed {}\n", file.display())).collect(),
    });
    Ok(())
}
