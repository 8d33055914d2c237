//! Judges lines for the phone's shell, and the paths that they name.
//!
//! A line is proved only if every part of it is on an allow-list. What then runs is written anew from the parsed words,
//! so that mksh cannot read it differently from the parser. Everything else is opaque, and needs the `shell` rule.

mod android;
mod inputs;
mod reach;
mod syntax;
mod tools;

#[cfg(test)]
mod tests;

pub use android::is_package;
pub use inputs::Input;
pub use reach::{Access, Reach, SCRATCH, is_personal, is_scratch, reach, rule_to_move};
pub use syntax::When;
use syntax::{Command, Pipeline};

use crate::Rule;

pub const MAX_LINE_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    /// The programs' names with none of their arguments, for the journal.
    pub programs: Vec<String>,
    /// The steps, or why the line is opaque.
    pub steps: Result<Vec<Step>, String>,
    /// What the line needs if it is run as it stands: `shell`, and `sms` or `call` where it shows such a purpose.
    pub opaque_rules: Vec<Rule>,
    /// Why it may never run.
    pub forbidden: Option<&'static str>,
    /// Run as it stands, it would unbind the companion.
    pub uses_ui_automation: bool,
    pub stdin: Stdin,
}

/// What a line does with its standard input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stdin {
    #[default]
    Ignored,
    Maybe,
    ToTheEnd,
    Bytes(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub when: When,
    pub source: Source,
    /// The rest of the pipeline, and where its output goes.
    pub filter: Option<Run>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Run(Run),
    Input(Input),
    /// `uiautomator dump` or `screencap`, which the daemon answers itself. With no file, to the standard output.
    Capture {
        kind: Capture,
        file: Option<String>,
        is_quiet: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capture {
    Dump,
    Picture,
}

/// Commands whose every effect is listed here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub line: String,
    /// Beyond what its paths need.
    pub rule: Option<Rule>,
    pub paths: Vec<PathUse>,
    /// Packages that it reads or changes.
    pub apps: Vec<String>,
    pub shows: Shows,
    /// It tells what is on the screen: which app, which window, or which field has focus.
    pub tells_of_screen: bool,
    pub stdin: Stdin,
    /// It has `$?` in it.
    pub uses_status: bool,
    /// It may go on until it is killed.
    pub is_endless: bool,
    /// It can cut up or encode what it reads, so that a secret in it would no longer be known.
    pub reshapes: bool,
    /// What it prints stands for the very bytes that it reads, as a checksum does.
    pub needs_exact_input: bool,
}

impl Run {
    /// Whether this filter does nothing but write its input to a file.
    pub fn is_redirection(&self) -> bool {
        (self.line.starts_with("cat > ") || self.line.starts_with("cat >> ")) && !self.line.contains('|')
    }

    /// Whether all of its output can be waited for: it is not endless, and wants no input.
    pub fn ends_by_itself(&self) -> bool {
        !self.is_endless && self.stdin == Stdin::Ignored
    }

    pub fn reads_files(&self) -> bool {
        self.paths.iter().any(|path| matches!(path.access, Access::Read | Access::ReadTree))
    }

    /// One line in which this filter gets the output of `source`.
    pub fn after(&self, source: &str) -> String {
        match self.line.strip_prefix("cat ").filter(|_| self.is_redirection()) {
            Some(redirection) => format!("{{ {source}; }} {redirection}"),
            None => format!("{source} | {}", self.line),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PathUse {
    /// As a word for the shell, so possibly a pattern.
    pub word: String,
    pub access: Access,
    /// Set if the command puts contents there.
    pub writing: Option<Writing>,
    pub has_wildcard: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writing {
    /// What was there stays.
    Adds,
    Replaces,
}

/// Whose data is in a read's output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shows {
    #[default]
    NoApp,
    /// In indented blocks that each begin with an activity's name.
    Activities,
    /// In records that each name their package.
    Notifications,
    /// That of apps whose packages have one of these words in them.
    AppsLike(&'static [&'static str]),
    AnyApp,
}

pub fn judge(line: &str) -> Judgement {
    let parsed = syntax::parse(line);
    let commands = || parsed.iter().flatten().flat_map(|pipeline| &pipeline.commands);
    let is_name =
        |name: &&str| name.len() <= 32 && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-[".contains(c));
    let mut programs: Vec<_> = commands().map(Command::program).filter(is_name).map(str::to_owned).take(8).collect();
    programs.dedup();

    // These only catch a purpose that is not disguised. Whoever has the `shell` rule can disguise one.
    let bare = line.to_lowercase().replace(['\'', '"', '\\'], "").split_whitespace().collect::<Vec<_>>().join(" ");
    let mentions = |signs: &[&str]| signs.iter().any(|sign| bare.contains(sign));
    let texts = mentions(&["call isms", "termux-sms-send", "smssend", "respond_via_message", "sms_body"])
        || mentions(&[" sms:", " smsto:", " mms:", " mmsto:"]);
    let calls = mentions(&["action.call", "call phone", "call telecom", "termux-telephony-call", "keycode_call"])
        || mentions(&["telephonycall", " tel:"])
        || bare.split([';', '&', '|']).any(|part| {
            part.split_once("keyevent ").is_some_and(|(_, keys)| keys.split(' ').any(|key| key == "5" || key == "call"))
        });
    let steps = parsed.as_ref().map_err(String::clone).and_then(|pipelines| pipelines.iter().map(step).collect());
    let wants_token = bare.contains("content://") && bare.contains(&format!("{}/token", phoned_wire::frame::PACKAGE));
    Judgement {
        programs,
        steps,
        opaque_rules: [(texts, Rule::Sms), (calls, Rule::Call), (true, Rule::Shell)]
            .into_iter()
            .filter_map(|(applies, rule)| applies.then_some(rule))
            .collect(),
        forbidden: wants_token.then_some("the companion's token is never given out"),
        uses_ui_automation: mentions(&["uiautomator"]),
        stdin: commands().next().map_or(Stdin::Maybe, opaque_stdin),
    }
}

fn opaque_stdin(first: &Command) -> Stdin {
    let words = first.arguments();
    let size = words.windows(2).find(|pair| pair[0] == "-S").and_then(|pair| pair[1].parse().ok());
    match (first.program(), words.as_slice(), size) {
        ("pm" | "cmd", _, Some(size)) => Stdin::Bytes(size),
        ("sh" | "cat", [] | ["-" | "-s"], _) | ("tee", ..) => Stdin::ToTheEnd,
        ("dd", ..) if !words.iter().any(|word| word.starts_with("if=")) => Stdin::ToTheEnd,
        _ => Stdin::Maybe,
    }
}

fn step(pipeline: &Pipeline) -> Result<Step, String> {
    let (first, rest) = pipeline.commands.split_first().ok_or("it is empty")?;
    let mut filters = rest.iter().map(tools::filter).collect::<Result<Vec<_>, _>>()?;
    let (program, arguments) = android::canonical(first);
    let source = if let Some(input) = inputs::read(program, &arguments).filter(|_| first.is_plain()) {
        if !rest.is_empty() || first.output_file().is_some() {
            return Err("it redirects an input's output".to_owned());
        }
        Source::Input(input)
    } else if let Some((kind, file)) = android::capture(program, &arguments).filter(|_| first.is_plain()) {
        filters.splice(0..0, tools::sink(first));
        Source::Capture { kind, file, is_quiet: first.discards_output() }
    } else {
        let mut run = android::run(first).map_or_else(|| tools::run(first), Ok)?;
        // Through the daemon, so that a file never gets the data of an app that is denied.
        filters.splice(0..0, tools::sink(first));
        run.line += &first.stream_redirections();
        Source::Run(run)
    };
    let filter = filters.into_iter().reduce(|mut all, next| {
        all.line = format!("{} | {}", all.line, next.line);
        all.paths.extend(next.paths);
        all.reshapes |= next.reshapes;
        all.needs_exact_input |= next.needs_exact_input;
        all
    });
    Ok(Step { when: pipeline.when, source, filter })
}
