//! toybox's programs, with the options of each that are known to do no more than their paths say.

use super::syntax::{Command, Word, quote};
use super::{Access, PathUse, Run, Stdin, Writing};

#[derive(Clone, Copy, PartialEq)]
enum Operands {
    Text,
    None,
    Paths(Access),
    /// The first is a pattern, unless `-e` gave one.
    Search,
    /// The last is where the others go.
    Transfer(Access),
    /// The first is a mode.
    Permissions,
}

/// Names, options without a value, options with one, and what the operands are.
const TOOLS: [(&str, &str, &str, Operands); 26] = [
    ("true false pwd whoami uptime nproc", "", "", Operands::None),
    ("id uname free", "abghkmnrsuvG", "", Operands::None),
    ("sleep which basename dirname printenv pidof", "s", "", Operands::Text),
    ("ps", "AaefZTlwn", "oOpPuUk", Operands::None),
    ("tr", "cds", "", Operands::Text),
    ("ls", "1aAcCdFhHiklLmnpqrRsStuxZ", "", Operands::Paths(Access::List)),
    ("stat", "Lft", "c", Operands::Paths(Access::Names)),
    ("df", "achHkmsx", "d", Operands::Paths(Access::Names)),
    ("du", "achHkmsx", "d", Operands::Paths(Access::ListTree)),
    ("realpath readlink", "efmn", "", Operands::Paths(Access::Names)),
    ("cat", "etuv", "", Operands::Paths(Access::Read)),
    ("head", "qv0123456789", "cn", Operands::Paths(Access::Read)),
    ("tail", "f0123456789", "cn", Operands::Paths(Access::Read)),
    ("wc", "clmw", "", Operands::Paths(Access::Read)),
    ("md5sum sha1sum sha256sum sha512sum", "b", "", Operands::Paths(Access::Read)),
    ("base64", "d", "w", Operands::Paths(Access::Read)),
    ("sort", "bfnru", "kt", Operands::Paths(Access::Read)),
    ("cut", "s", "bcdf", Operands::Paths(Access::Read)),
    // Its second operand is a file to write.
    ("uniq", "cdiu", "", Operands::None),
    ("grep egrep fgrep", "abcEFhHiIlLnoqrsvwxZ", "ABCem", Operands::Search),
    ("mkdir", "p", "", Operands::Paths(Access::Write)),
    ("touch", "c", "", Operands::Paths(Access::Write)),
    ("rm rmdir", "frR", "", Operands::Paths(Access::Remove)),
    ("cp", "fnprR", "", Operands::Transfer(Access::ReadTree)),
    ("mv", "fn", "", Operands::Transfer(Access::Move)),
    ("chmod", "", "", Operands::Permissions),
];

const FIND_FLAGS: [&str; 12] =
    ["-print", "-print0", "-prune", "-empty", "-depth", "-xdev", "-o", "-a", "-not", "!", "(", ")"];
const FIND_TESTS: [&str; 11] =
    ["-name", "-iname", "-path", "-ipath", "-type", "-maxdepth", "-mindepth", "-size", "-mtime", "-mmin", "-printf"];

pub fn run(command: &Command) -> Result<Run, String> {
    let (program, arguments) = (command.program(), command.arguments());
    let literal = Run { line: command.literally(), ..Run::default() };
    match (program, arguments.as_slice()) {
        ("echo", _) => {
            let shown = |word: &Word| {
                if word.has_status && !word.has_wildcard { word.pattern.clone() } else { quote(&word.text) }
            };
            // A wildcard lists names, which only a path's check may allow.
            if command.words.iter().any(|word| word.has_wildcard && (word.has_status || word.text.contains('*'))) {
                return Err("echo has a wildcard".to_owned());
            }
            let line = command.words.iter().map(shown).collect::<Vec<_>>().join(" ");
            return Ok(Run { line, uses_status: !command.is_plain(), ..Run::default() });
        }
        _ if !command.is_plain() => return Err("it has a substitution".to_owned()),
        ("printf", [format, ..]) if !format.starts_with('-') => return Ok(literal),
        ("date", words) if words.iter().all(|word| word.starts_with('+') || *word == "-u") => return Ok(literal),
        // mksh evaluates the operands of `-eq` and its like as arithmetic, which can run commands.
        ("test", [test, _]) | ("[", [test, _, "]"]) if ["-e", "-f", "-d", "-s", "-r", "-L"].contains(test) => {
            return Ok(Run { paths: vec![literal_path(arguments[1], Access::Names)], ..literal });
        }
        ("find", _) => return find(command).ok_or_else(|| "find has an option that may not be a read".to_owned()),
        _ => {}
    }
    let known = TOOLS.iter().find(|(names, ..)| names.split(' ').any(|name| name == program));
    let &(_, flags, valued, kind) = known.ok_or("it has a command that is not known to be a read")?;
    let unknown = || format!("{program} has an argument that is not understood");
    let (options, operands) = split(&command.words[1..], flags, valued).ok_or_else(unknown)?;

    let (files, access) = match (kind, operands.as_slice()) {
        (Operands::Text, _) | (Operands::None, []) => (&[][..], Access::Names),
        (Operands::Paths(Access::List), files) if options.contains('R') => (files, Access::ListTree),
        (Operands::Paths(access), files) => (files, access),
        (Operands::Search, [_, files @ ..]) if !options.contains('e') => (files, search_access(&options)),
        (Operands::Search, files) => (files, search_access(&options)),
        (Operands::Permissions, [_, files @ ..]) => (files, Access::Move),
        (Operands::Transfer(access), [sources @ .., target]) if !operands.iter().any(|word| word.has_wildcard) => {
            // With both `-f` and `-n`, assume the worse: that the file is replaced.
            let keeps = options.contains('n') && !options.contains('f');
            let writing = Some(if keeps { Writing::Adds } else { Writing::Replaces });
            let mut paths = vec![PathUse { writing, ..literal_path(&target.text, Access::Write) }];
            for source in sources {
                let name = source.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
                paths.push(literal_path(&source.text, access));
                paths.push(PathUse { writing, ..literal_path(&format!("{}/{name}", target.text), Access::Move) });
            }
            return Ok(Run { paths, ..literal });
        }
        _ => return Err(unknown()),
    };
    let mut paths: Vec<_> = files.iter().filter(|file| file.text != "-").map(|file| path(file, access)).collect();
    // The shell starts in the root.
    if paths.is_empty() && matches!(access, Access::ReadTree | Access::ListTree) {
        paths.push(literal_path("/", access));
    }
    let is_file = |word: &Word| files.iter().any(|file| std::ptr::eq(*file, word));
    let words = command.words.iter().map(|word| if is_file(word) { word.pattern.clone() } else { quote(&word.text) });
    let reads_stdin = matches!(program, "tr" | "uniq")
        || access == Access::Read && (files.is_empty() || files.iter().any(|file| file.text == "-"));
    Ok(Run {
        line: words.collect::<Vec<_>>().join(" "),
        paths,
        stdin: if reads_stdin { Stdin::ToTheEnd } else { Stdin::Ignored },
        is_endless: program == "tail" && options.contains('f'),
        reshapes: match program {
            "head" | "tail" => options.contains('c'),
            "grep" | "egrep" | "fgrep" => options.contains('o'),
            _ => matches!(program, "base64" | "cut" | "tr"),
        },
        needs_exact_input: program == "base64" || program.ends_with("sum"),
        ..Run::default()
    })
}

/// A later command of a pipeline, which may only work on its input.
pub fn filter(command: &Command) -> Result<Run, String> {
    let mut run = run(command)?;
    if !run.paths.is_empty() || run.uses_status {
        return Err("a later command of a pipeline names a file".to_owned());
    }
    run.line += &command.stream_redirections();
    if let Some(sink) = sink(command) {
        (run.line, run.paths) = (format!("{} | {}", run.line, sink.line), sink.paths);
    }
    Ok(run)
}

/// A command that writes its input where `command` redirects its output.
pub fn sink(command: &Command) -> Option<Run> {
    let (file, appends) = command.output_file()?;
    let line = format!("cat {} {}", if *appends { ">>" } else { ">" }, quote(file));
    let writing = Some(if *appends { Writing::Adds } else { Writing::Replaces });
    Some(Run { line, paths: vec![PathUse { writing, ..literal_path(file, Access::Write) }], ..Run::default() })
}

fn search_access(options: &str) -> Access {
    if options.contains('r') { Access::ReadTree } else { Access::Read }
}

fn path(word: &Word, access: Access) -> PathUse {
    let access = if word.has_wildcard && access == Access::Names { Access::List } else { access };
    PathUse { word: word.pattern.clone(), access, writing: None, has_wildcard: word.has_wildcard }
}

fn literal_path(text: &str, access: Access) -> PathUse {
    PathUse { word: quote(text), access, writing: None, has_wildcard: false }
}

/// The letters of the options, and the operands. `None` if an option is not listed, or follows an operand, where one
/// program takes it for an option and another for a file.
fn split<'a>(words: &'a [Word], flags: &str, valued: &str) -> Option<(String, Vec<&'a Word>)> {
    let (mut options, mut operands, mut words) = (String::new(), Vec::new(), words.iter());
    while let Some(word) = words.next() {
        match word.text.strip_prefix('-').filter(|letters| !letters.is_empty()) {
            None => operands.push(word),
            Some(_) if !operands.is_empty() => return None,
            Some("-") => operands.extend(&mut words),
            Some(letters) => {
                for (at, letter) in letters.char_indices() {
                    options.push(letter);
                    if valued.contains(letter) {
                        if at + 1 == letters.len() {
                            words.next()?;
                        }
                        break;
                    }
                    flags.contains(letter).then_some(())?;
                }
            }
        }
    }
    Some((options, operands))
}

fn find(command: &Command) -> Option<Run> {
    let arguments = command.arguments();
    let roots = arguments.iter().take_while(|word| !word.starts_with(['-', '!', '('])).count();
    let mut tests = arguments[roots..].iter();
    while let Some(test) = tests.next() {
        (FIND_FLAGS.contains(test) || FIND_TESTS.contains(test) && tests.next().is_some()).then_some(())?;
    }
    let (roots, tests) = command.words[1..].split_at(roots);
    let words = roots.iter().map(|root| root.pattern.clone()).chain(tests.iter().map(|test| quote(&test.text)));
    let paths = match roots {
        [] => vec![literal_path("/", Access::ListTree)],
        _ => roots.iter().map(|root| path(root, Access::ListTree)).collect(),
    };
    Some(Run { line: format!("find {}", words.collect::<Vec<_>>().join(" ")), paths, ..Run::default() })
}
