//! Programs that take a file a chunk at a time: `cat`, `head`, `tail`, `wc`, `sha256sum` and `yes`.

use ring::digest;

use super::Arguments;
use crate::phone::files::{FileError, MAX_FILE_BYTES};
use crate::shell::{CHUNK_BYTES, Shell, Source, Status, length_of_lines};

/// The status of a program that SIGPIPE has ended.
const BROKEN_PIPE: Status = 141;

#[derive(Clone, Copy)]
enum Amount {
    Bytes(usize),
    Lines(usize),
}

#[derive(Clone, Copy)]
enum Job<'a> {
    Copy,
    Head(Amount),
    Tail(Amount),
    /// `tail` with a `+`.
    Skip(Amount),
    Count(&'a Arguments<'a>),
    Hash {
        bare: bool,
    },
}

pub async fn cat(shell: &Shell, arguments: &[&str]) -> Status {
    run(shell, "cat", &Arguments::parse(arguments, &[]).operands, Job::Copy).await
}

pub async fn head(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &["-n", "-c"]);
    let Some((amount, _)) = amount(&arguments) else { return shell.fail(1, "head: not integer") };
    run(shell, "head", &arguments.operands, Job::Head(amount)).await
}

pub async fn tail(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &["-n", "-c"]);
    let job = match amount(&arguments) {
        Some((amount, false)) => Job::Tail(amount),
        Some((Amount::Bytes(first), true)) => Job::Skip(Amount::Bytes(first.saturating_sub(1))),
        Some((Amount::Lines(first), true)) => Job::Skip(Amount::Lines(first.saturating_sub(1))),
        None => return shell.fail(1, "tail: not integer"),
    };
    run(shell, "tail", &arguments.operands, job).await
}

pub async fn wc(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    run(shell, "wc", &arguments.operands, Job::Count(&arguments)).await
}

pub async fn sha256sum(shell: &Shell, arguments: &[&str]) -> Status {
    let arguments = Arguments::parse(arguments, &[]);
    run(shell, "sha256sum", &arguments.operands, Job::Hash { bare: arguments.has_letter('b') }).await
}

pub async fn yes(shell: &Shell, arguments: &[&str]) -> Status {
    let line = if arguments.is_empty() { "y".into() } else { arguments.join(" ") } + "\n";
    copy(shell, &Source::repeating(line.as_bytes()))
        .await
        .map_or_else(|error| write_failed(shell, "yes", error), |()| 0)
}

pub fn write_failed(shell: &Shell, program: &str, error: FileError) -> Status {
    if error == FileError::BrokenPipe { BROKEN_PIPE } else { shell.fail(1, format_args!("{program}: write: {error}")) }
}

/// The amount that `-c N`, `-n N` or `-N` names, and whether it has a `+`.
fn amount(arguments: &Arguments) -> Option<(Amount, bool)> {
    let bare = arguments.options.iter().map(|(name, _)| *name).find(|name| name.parse::<i64>().is_ok());
    let text = arguments.value("-c").or(arguments.value("-n")).or(bare).unwrap_or("10");
    let digits = text.trim_end_matches(['k', 'K', 'm', 'M', 'g', 'G']);
    let unit = match &text[digits.len()..] {
        "" => 1,
        "k" | "K" => 1 << 10,
        "m" | "M" => 1 << 20,
        _ => 1 << 30,
    };
    let count = digits.trim_start_matches('-').parse::<usize>().ok()?.checked_mul(unit)?;
    Some((if arguments.has("-c") { Amount::Bytes(count) } else { Amount::Lines(count) }, text.starts_with('+')))
}

/// Does `job` to each named file, or to stdin if none is named.
async fn run(shell: &Shell, program: &str, paths: &[&str], job: Job<'_>) -> Status {
    let mut status = 0;
    for path in if paths.is_empty() { &["-"] } else { paths } {
        match shell.open(path) {
            Ok(input) => {
                if let Err(error) = perform(shell, path, &input, job).await {
                    return write_failed(shell, program, error);
                }
            }
            Err(error) => status = shell.fail(1, format_args!("{program}: {path}: {error}")),
        }
    }
    status
}

async fn perform(shell: &Shell, path: &str, input: &Source, job: Job<'_>) -> Result<(), FileError> {
    match job {
        Job::Copy => copy(shell, input).await?,
        Job::Head(mut left) => {
            while let Some(chunk) = take(input, &mut left).await {
                shell.stream(chunk).await?;
            }
        }
        Job::Skip(mut left) => {
            while take(input, &mut left).await.is_some() {}
            copy(shell, input).await?;
        }
        Job::Tail(amount) => copy(shell, &Source::of(last(input, amount).await.into())).await?,
        Job::Count(arguments) => {
            let counts = "lwc".chars().zip(count(input).await);
            let wanted = counts.filter(|(letter, _)| arguments.options.is_empty() || arguments.has_letter(*letter));
            let words = wanted.map(|(_, count)| count.to_string()).chain((path != "-").then(|| path.to_owned()));
            shell.say(Vec::from_iter(words).join(" "));
        }
        Job::Hash { bare } => {
            let mut hash = digest::Context::new(&digest::SHA256);
            while let Some(chunk) = input.next_chunk().await {
                hash.update(&chunk);
            }
            let hash = hex::encode(hash.finish());
            shell.say(if bare { hash } else { format!("{hash}  {path}") });
        }
    }
    Ok(())
}

async fn copy(shell: &Shell, input: &Source) -> Result<(), FileError> {
    while let Some(chunk) = input.next_chunk().await {
        shell.stream(chunk).await?;
    }
    Ok(())
}

/// The next chunk of what is `left`, which it counts down.
async fn take(input: &Source, left: &mut Amount) -> Option<Vec<u8>> {
    match left {
        Amount::Bytes(0) | Amount::Lines(0) => None,
        Amount::Bytes(left) => input.next(|_| *left).await.inspect(|chunk| *left -= chunk.len()),
        Amount::Lines(left) => {
            input.next(|bytes| length_of_lines(bytes, *left)).await.inspect(|chunk| *left -= line_breaks(chunk))
        }
    }
}

async fn last(input: &Source, amount: Amount) -> Vec<u8> {
    let trim = |kept: &mut Vec<u8>| {
        let length = match amount {
            Amount::Bytes(count) => count,
            Amount::Lines(count) => {
                kept.split_inclusive(|byte| *byte == b'\n').rev().take(count).map(<[u8]>::len).sum()
            }
        };
        kept.drain(..kept.len().saturating_sub(length.min(MAX_FILE_BYTES)));
    };
    // Trimmed only when it has doubled, so that no byte is moved often.
    let (mut kept, mut limit) = (Vec::new(), CHUNK_BYTES);
    while let Some(chunk) = input.next_chunk().await {
        kept.extend(chunk);
        if kept.len() > limit {
            trim(&mut kept);
            limit = 2 * kept.len() + CHUNK_BYTES;
        }
    }
    trim(&mut kept);
    kept
}

/// Lines, words and bytes.
async fn count(input: &Source) -> [usize; 3] {
    let (mut lines, mut words, mut bytes, mut in_word) = (0, 0, 0, false);
    while let Some(chunk) = input.next_chunk().await {
        (lines, bytes) = (lines + line_breaks(&chunk), bytes + chunk.len());
        for is_letter in chunk.iter().map(|byte| !byte.is_ascii_whitespace()) {
            words += usize::from(is_letter && !in_word);
            in_word = is_letter;
        }
    }
    [lines, words, bytes]
}

fn line_breaks(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte == b'\n').count()
}
