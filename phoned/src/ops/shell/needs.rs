//! Works out all that a line needs, before any of it runs.

use std::collections::{BTreeMap, BTreeSet};

use phoned_policy::Rule;
use phoned_policy::shell::{self, Access, Input, Judgement, Source, Stdin, Step, When, Writing};
use phoned_proto::{Error, Reason, Result};

use super::writes::{Used, Writes};
use super::{Line, RunShell, actions, capture};
use crate::device::User;
use crate::gate::{Needs, Operation, Plan, Run};
use crate::ops::files::REPLACES_OWNERS_FILE;
use crate::privacy::Located;

#[derive(Default)]
struct Found {
    rules: BTreeSet<Rule>,
    free_captures: Vec<Located>,
    writes: Writes,
}

pub async fn plan(shell: &RunShell, run: &Run) -> Result<Plan<Line>> {
    let Judgement { steps, forbidden, opaque_rules, uses_ui_automation, stdin, .. } = shell.judged.clone();
    if let Some(why) = forbidden {
        return Err(Error::new(Reason::Forbidden, why, "leave the companion to the daemon"));
    }
    run.device().check_user(shell.user)?;
    let understood = match steps {
        _ if shell.user == User::Daemon => Err("it runs as Termux's user".to_owned()),
        Ok(steps) => find_needs(shell, run, &steps).await?.map(|found| (steps, found)),
        Err(why) => Err(why),
    };
    let (steps, Found { mut rules, free_captures, writes }, mut why) = match understood {
        Ok((steps, found)) => (steps, found, String::new()),
        Err(why) => {
            if uses_ui_automation {
                run.device().check_ui_automation().await?;
            }
            let whole =
                shell::Run { line: shell.line.clone(), rule: Some(Rule::Shell), stdin, ..shell::Run::default() };
            let step = Step { when: When::Always, source: Source::Run(whole), filter: None };
            (vec![step], Found { rules: opaque_rules.into_iter().collect(), ..Found::default() }, why)
        }
    };
    if !writes.lost.is_empty() {
        rules.insert(Rule::Delete);
        REPLACES_OWNERS_FILE.clone_into(&mut why);
    }
    let drives = rules.iter().any(|rule| *rule != Rule::Private)
        || steps.iter().any(|step| matches!(step.source, Source::Input(_)));
    if drives && run.may_read_private() {
        rules.remove(&Rule::Private);
    }
    // It could do all of these with `sh -c`.
    if !rules.is_empty() && (drives || !run.may_read_private()) && run.lease_allows(Rule::Shell) {
        rules.retain(|rule| matches!(rule, Rule::Sms | Rule::Call));
        rules.insert(Rule::Shell);
    }
    let takes_input = steps.iter().any(|step| matches!(&step.source, Source::Run(run) if run.stdin != Stdin::Ignored));
    let mut facts = vec![format!("Command: {}", shell.line)];
    facts.extend(takes_input.then(|| "It may be given input that is not shown here".to_owned()));
    facts.extend(writes.lost.iter().map(|file| format!("It replaces: {}", file.path())));
    // Inputs journal themselves, and a free read is not journalled.
    let doing = if rules.is_empty() { String::new() } else { shell.intent() };
    let reading_slot = if drives { None } else { run.view().reading_slot()? };
    Needs { drives, rules, doing, why, facts, ..Needs::default() }.of(Line {
        steps,
        free_captures,
        own_files: writes.own,
        _reading_slot: reading_slot,
    })
}

/// The inner error says why the line is opaque after all.
async fn find_needs(shell: &RunShell, run: &Run, steps: &[Step]) -> Result<Result<Found, String>> {
    let (view, mut found) = (run.view(), Found::default());
    for step in steps {
        let mut commands = Vec::new();
        match &step.source {
            Source::Run(command) => commands.push(command),
            Source::Input(Input::Launch { package, activity: Some(activity) }) => {
                if !view.open(run.device().is_first_activity(package, activity).await?)? {
                    return Ok(Err("it starts an activity other than the app's first".to_owned()));
                }
            }
            Source::Input(input) => drop(actions::of(input)?),
            Source::Capture { file: None, .. } => {}
            Source::Capture { kind, file: Some(file), .. } => {
                let file = capture::locate(view, file).await?;
                if shell.captures.is_free(run, *kind, &file).await? {
                    found.free_captures.push(file);
                } else {
                    found.rules.insert(Rule::Files);
                    let used = Used { file, access: Access::Write, writing: Some(Writing::Replaces) };
                    found.writes.add_command(run, &[used]).await?;
                }
            }
        }
        for command in commands.into_iter().chain(&step.filter) {
            view.check_command(command)?;
            found.rules.extend(command.rule);
            match add_paths(shell, run, command, &mut found).await {
                Err(error) if error.reason == Reason::Forbidden => return Ok(Err(error.message)),
                added => added?,
            }
        }
    }
    Ok(Ok(found))
}

async fn add_paths(shell: &RunShell, run: &Run, command: &shell::Run, found: &mut Found) -> Result<()> {
    let (mut words, mut files) = (BTreeMap::<_, Vec<&str>>::new(), Vec::new());
    command.paths.iter().for_each(|path| words.entry((path.access, path.writing)).or_default().push(&path.word));
    for ((access, writing), words) in words {
        let located = run.view().locate_words(&words, access).await?;
        files.extend(located.into_iter().map(|file| Used { file, access, writing }));
    }
    found.writes.add_command(run, &files).await?;
    let with = |wanted| files.iter().filter(move |used| used.access == wanted).map(|used| used.file.path());
    found.rules.extend(with(Access::Move).flat_map(|from| with(Access::Write).map(|to| shell::rule_to_move(from, to))));
    for Used { file, access, .. } in files {
        let is_capture = shell.captures.has(&file) || found.free_captures.contains(&file);
        if access == Access::Remove && is_capture && shell.captures.spares_all_else(run.view(), &file).await? {
            found.free_captures.push(file);
        } else {
            found.rules.extend(access.rule(file.path()));
        }
    }
    Ok(())
}
