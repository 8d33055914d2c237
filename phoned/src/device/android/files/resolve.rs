//! Where a path really leads, asked of the phone itself, so that no link can disguise it.

use phoned_proto::{Error, Result};

use crate::device::android::adb::shell;
use crate::device::android::place::Place;
use crate::device::shown_path;

/// `given` is the path as the caller wrote it.
pub async fn path(place: &Place, path: &str, given: &str) -> Result<String> {
    let output = place.ask(&shell::line(["readlink", "-m", path])?).await?;
    // `readlink` fails in silence.
    if output.code != 0 {
        let message = format!("{} goes through a file, a loop of links, or a folder that is closed", shown_path(given));
        return Err(Error::invalid(message, "list the folders on its way"));
    }
    let resolved = str::from_utf8(&output.stdout).ok().and_then(|line| line.strip_suffix('\n'));
    resolved.filter(|path| !path.contains('\n')).map(str::to_owned).ok_or_else(|| {
        let message = format!("{} leads to a name that is not one line of UTF-8", shown_path(given));
        Error::invalid(message, "leave it to the owner")
    })
}

/// The paths that quoted words of a shell line name, and whether that is all of them.
pub async fn words(place: &Place, words: &[&str]) -> Result<(Vec<String>, bool)> {
    let together = lines_of(place, &format!("readlink -m -- {}", words.join(" "))).await?;
    if together.1 {
        return Ok(together);
    }
    let (mut paths, mut is_whole) = (Vec::new(), true);
    for word in words {
        let (found, is_resolved) = lines_of(place, &format!("readlink -m -- {word}")).await?;
        match if is_resolved { None } else { under_a_file(place, word).await? } {
            Some(path) => paths.push(path),
            None => {
                paths.extend(found);
                is_whole &= is_resolved;
            }
        }
    }
    Ok((paths, is_whole))
}

/// `cp a b` may write `b/a`, so that is looked up too. If `b` is a file, toybox will not resolve it.
async fn under_a_file(place: &Place, word: &str) -> Result<Option<String>> {
    let path = shlex::split(word).unwrap_or_default().concat();
    let Some((parent, name)) = path.rsplit_once('/').filter(|(_, name)| !["", ".", ".."].contains(name)) else {
        return Ok(None);
    };
    let (found, _) = lines_of(place, &format!("test -f {0} && readlink -m -- {0}", shell::quote(parent)?)).await?;
    Ok(if let [file] = &found[..] { Some(format!("{file}/{name}")) } else { None })
}

async fn lines_of(place: &Place, line: &str) -> Result<(Vec<String>, bool)> {
    let output = place.start_reading(line)?.collect().await?;
    Ok((String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect(), output.code == 0))
}
