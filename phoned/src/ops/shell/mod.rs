//! Shell lines. All that a line needs is asked for before any of it runs.

mod actions;
mod capture;
pub mod privacy;
mod session;

use std::collections::{BTreeMap, BTreeSet};

use phoned_policy::Rule;
use phoned_policy::shell::{self, Access, Input, Judgement, Run, Source, Stdin, Step, When};
use phoned_proto::{Error, Reason, Result};
pub use session::{Printer, Session};
use tokio::sync::SemaphorePermit;

use super::files::{self, Files, Located};
use crate::gate::{Errand, Order, Pass};
use crate::phone::adb::shell::line as quoted_line;
use crate::phone::place::Place;

/// A caller who may hold no lease, or only a token that reads.
pub struct Caller {
    pub order: Order,
    /// The refusal for one who may only read.
    pub may_drive: Result<()>,
    /// The config or the token grants `private`, so such reads need no lease.
    pub may_read_private: bool,
}

/// A line that has been allowed.
pub struct Plan {
    steps: Vec<Step>,
    as_termux: bool,
    pass: Option<Pass>,
    free_captures: Vec<Located>,
    _reading_slot: Option<SemaphorePermit<'static>>,
}

#[derive(Default)]
struct Needs {
    rules: BTreeSet<Rule>,
    /// Why the line is opaque, if it is.
    why: String,
    /// Files that it replaces or removes with no rule, since they hold nothing but a capture.
    free_captures: Vec<Located>,
}

pub async fn plan(files: &Files, caller: &Caller, line: &str, as_termux: bool) -> Result<Plan> {
    if line.trim().is_empty() || line.len() > shell::MAX_LINE_BYTES || line.contains('\0') {
        let hint = format!("give a command of up to {} bytes; there is no interactive shell", shell::MAX_LINE_BYTES);
        return Err(Error::invalid("that cannot be a shell line", hint));
    }
    let judged = shell::judge(line);
    let programs = if judged.programs.is_empty() { "a script".to_owned() } else { judged.programs.join(", ") };
    let doing = format!("run {programs}{}", if as_termux { " in Termux" } else { "" });
    let refuse = |error: Error| match error.reason {
        Reason::Forbidden | Reason::AppDenied | Reason::RateLimited => files.gate.refuse(&caller.order, &doing, error),
        _ => error,
    };
    let (steps, Needs { mut rules, why, free_captures }) =
        choose_steps(files, caller, line, judged, as_termux).await.map_err(refuse)?;

    if caller.may_read_private {
        rules.remove(&Rule::Private);
    }
    if rules.is_empty() && !steps.iter().any(|step| matches!(step.source, Source::Input(_))) {
        return Ok(Plan {
            steps,
            as_termux,
            pass: None,
            free_captures,
            _reading_slot: files.reading_slot(&caller.order)?,
        });
    }
    caller.may_drive.clone().map_err(refuse)?;
    // It could do all of these with `sh -c`.
    if !rules.is_empty() && files.gate.lease_allows(&caller.order, Rule::Shell) {
        rules.retain(|rule| matches!(rule, Rule::Sms | Rule::Call));
        rules.insert(Rule::Shell);
    }
    let takes_input = steps.iter().any(|step| matches!(&step.source, Source::Run(run) if run.stdin != Stdin::Ignored));
    let mut facts = vec![format!("Command: {line}")];
    facts.extend(takes_input.then(|| "It may be given input that is not shown here".to_owned()));
    let pass = files.gate.admit(&caller.order, Errand { doing, rules, why, facts }).await?;
    Ok(Plan { steps, as_termux, pass: Some(pass), free_captures, _reading_slot: None })
}

async fn choose_steps(
    files: &Files,
    caller: &Caller,
    line: &str,
    judged: Judgement,
    as_termux: bool,
) -> Result<(Vec<Step>, Needs)> {
    let forbidden = |message: &str, hint: &str| Err(Error::new(Reason::Forbidden, message, hint));
    if let Some(why) = judged.forbidden {
        return forbidden(why, "leave the companion to the daemon");
    }
    let why = match (as_termux, &files.termux, judged.steps) {
        (true, None, _) => return Err(files::not_in_termux()),
        (true, Some(termux), _) if !termux.has_shell => {
            return forbidden(
                "a command as Termux's user is the owner's own access",
                "they can set termux_shell in the config",
            );
        }
        (true, ..) => "it runs as Termux's user".to_owned(),
        (false, _, Err(why)) => why,
        (false, _, Ok(steps)) => match needs(files, caller, &steps).await? {
            Ok(needs) => return Ok((steps, needs)),
            Err(why) => why,
        },
    };
    if judged.uses_ui_automation && !matches!(files.observer.phone.service().await, Ok(None)) {
        return forbidden(
            "uiautomator would take down the owner's banner",
            "run a plain `uiautomator dump [FILE]`, which the daemon answers",
        );
    }
    let run = Run { line: line.to_owned(), stdin: judged.stdin, ..Run::default() };
    let step = Step { when: When::Always, source: Source::Run(run), filter: None };
    Ok((vec![step], Needs { rules: judged.opaque_rules.into_iter().collect(), why, ..Needs::default() }))
}

/// The inner error says why the line is opaque after all.
async fn needs(files: &Files, caller: &Caller, steps: &[Step]) -> Result<Result<Needs, String>> {
    let (viewer, mut rules, mut free_captures) = (&caller.order.caller, BTreeSet::new(), Vec::<Located>::new());
    for step in steps {
        let mut runs = Vec::from_iter(&step.filter);
        match &step.source {
            Source::Run(run) => runs.push(run),
            Source::Input(Input::Launch { package, activity: Some(activity) }) => {
                if !actions::is_launcher(&files.observer.phone, package, activity).await? {
                    return Ok(Err("it starts an activity other than the app's first".to_owned()));
                }
            }
            Source::Input(_) | Source::Capture { file: None, .. } => {}
            Source::Capture { kind, file: Some(file), .. } => {
                let file = capture::locate(files, viewer, file).await?;
                if capture::is_free(files, caller, *kind, &file).await? {
                    free_captures.push(file);
                } else {
                    rules.insert(Rule::Files);
                }
            }
        }
        for run in runs {
            privacy::check(viewer, run)?;
            rules.extend(run.rule);
            let paths = resolve(files, run).await?;
            let with = |wanted| paths.iter().filter(move |(access, _)| *access == wanted).map(|(_, path)| path);
            rules.extend(
                with(Access::Move).flat_map(|from| with(Access::Write).map(|to| shell::rule_to_move(from, to))),
            );
            for (access, path) in paths {
                match files.check(viewer, &path, access) {
                    Err(error) if error.reason == Reason::Forbidden => return Ok(Err(error.message)),
                    checked => checked?,
                }
                let is_capture =
                    files.captures.lock().contains_key(&path) || free_captures.iter().any(|free| free.path == path);
                let file = Located { place: adb_shell(files).await?, path };
                if access == Access::Remove && is_capture && capture::spares_all_else(files, &file).await? {
                    free_captures.push(file);
                } else {
                    rules.extend(access.rule(&file.path));
                }
            }
        }
    }
    Ok(Ok(Needs { rules, free_captures, ..Needs::default() }))
}

/// Every path that `run` names, with its wildcards expanded and its links followed by the phone itself.
async fn resolve(files: &Files, run: &Run) -> Result<Vec<(Access, String)>> {
    let mut words = BTreeMap::<Access, Vec<&str>>::new();
    for path in &run.paths {
        words.entry(path.access).or_default().push(&path.word);
    }
    let mut resolved = Vec::new();
    for (access, words) in words {
        let line = format!("{} {} 2>/dev/null", quoted_line(["readlink", "-m", "--"])?, words.join(" "));
        let output = adb_shell(files).await?.start(&line, None)?.collect().await?;
        resolved.extend(String::from_utf8_lossy(&output.stdout).lines().map(|path| (access, path.to_owned())));
        // No check passes an empty path.
        if output.code != 0 && access != Access::Names {
            resolved.push((access, String::new()));
        }
    }
    Ok(resolved)
}

async fn adb_shell(files: &Files) -> Result<Place> {
    files.observer.phone.adb_for("a shell command").await.map(Place::Adb)
}
