//! Works out all that a line needs, before any of it runs.

use std::collections::{BTreeMap, BTreeSet};

use phoned_policy::Rule;
use phoned_policy::shell::{self, Access, Input, Judgement, Source, Stdin, Step, When, Writing};
use phoned_proto::v1::EntryKind;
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
    /// Files that hold the line's own capture if the next command runs, and whether they do so in any case.
    captured: Vec<(Located, bool)>,
    private_files: Vec<Located>,
    writes: Writes,
}

impl Found {
    fn has_captured(&self, file: &Located) -> bool {
        self.captured.iter().any(|(captured, _)| captured == file)
    }

    /// To be called before the command's own writes are added.
    async fn add_read(&mut self, run: &Run, file: &Located, access: Access, by_wildcard: bool) -> Result<()> {
        if !shell::is_personal(file.path(), access) {
            return Ok(());
        }
        // What a wildcard matches tells which names there are.
        let is_private = if by_wildcard || self.writes.was_moved_to(file) {
            true
        } else if self.has_captured(file) {
            false
        } else {
            let found = run.view().describe_if_present(file).await?;
            let is_made_by_line = found.is_none() && self.writes.own.contains(file);
            !is_made_by_line && run.is_private(file.path(), found.as_ref(), access)
        };
        self.private_files.extend(is_private.then(|| file.clone()));
        Ok(())
    }
}

/// The journal has no line's arguments, but it does name the owner's files that one reads.
pub fn journal_reads(run: &Run, files: &[Located]) {
    const NAMED: usize = 10;
    for file in files.iter().take(NAMED) {
        run.journal_as(EntryKind::Read, &format!("read {} in a shell line", file.shown()));
    }
    if files.len() > NAMED {
        run.journal_as(EntryKind::Read, &format!("read {} more files in that line", files.len() - NAMED));
    }
}

pub async fn plan(shell: &RunShell, run: &Run) -> Result<Plan<Line>> {
    let Judgement { steps, forbidden, opaque_rules, uses_ui_automation, stdin, .. } = shell.judged.clone();
    if let Some(why) = forbidden {
        return Err(Error::new(Reason::Forbidden, why, "leave the companion to the daemon"));
    }
    run.device().check_user(shell.user)?;
    if shell.user == User::Daemon && !run.view().permissions().termux_shell {
        let message = "a command as Termux's user is the owner's own access";
        return Err(Error::new(
            Reason::Forbidden,
            message,
            "run it as the phone's shell user, or leave it to the owner",
        ));
    }
    // Before the paths are looked up, which runs commands too.
    let reading_slot = run.view().reading_slot()?;
    let understood = match steps {
        _ if shell.user == User::Daemon => Err("it runs as Termux's user".to_owned()),
        Ok(steps) => find_needs(shell, run, &steps).await?.map(|found| (steps, found)),
        Err(why) => Err(why),
    };
    let (steps, Found { mut rules, free_captures, private_files, writes, .. }, mut why) = match understood {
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
    if !private_files.is_empty() {
        rules.insert(Rule::Private);
        "it reads files of the owner's".clone_into(&mut why);
    }
    if !free_captures.is_empty() {
        run.view().check_visible()?;
    }
    if !writes.lost.is_empty() {
        rules.insert(Rule::Delete);
        REPLACES_OWNERS_FILE.clone_into(&mut why);
    }
    let relies_on_standing_private = rules.contains(&Rule::Private) && run.may_read_private();
    let drives = rules.iter().any(|rule| *rule != Rule::Private)
        || steps.iter().any(|step| matches!(step.source, Source::Input(_)));
    if drives && run.may_read_private() {
        rules.remove(&Rule::Private);
    }
    let mut deletes_by_shell = false;
    // It could do all of these with `sh -c`.
    let has_shell = run.lease_allows(Rule::Shell) && !run.view().standing.is_background();
    if !rules.is_empty() && (drives || !run.may_read_private()) && has_shell {
        deletes_by_shell = rules.contains(&Rule::Delete);
        rules.retain(|rule| matches!(rule, Rule::Sms | Rule::Call));
        rules.insert(Rule::Shell);
    }
    let takes_input = steps.iter().any(|step| matches!(&step.source, Source::Run(run) if run.stdin != Stdin::Ignored));
    let mut facts = vec![format!("Command: {}", shell.line)];
    facts.extend(takes_input.then(|| "It may be given input that is not shown here".to_owned()));
    facts.extend(writes.lost.iter().map(|file| format!("It replaces: {}", file.path())));
    // Inputs journal themselves, and a free read is not journalled.
    let doing = if rules.is_empty() { String::new() } else { shell.intent() };
    // Clearing or removing an app closes it.
    let disturbs_screen =
        steps.iter().any(|step| matches!(&step.source, Source::Run(run) if run.rule.is_some() && !run.apps.is_empty()));
    Needs { drives, rules, doing, why, facts, deletes_by_shell, disturbs_screen, ..Needs::default() }.of(Line {
        steps,
        free_captures,
        own_files: writes.own,
        private_files,
        relies_on_standing_private,
        _reading_slot: reading_slot,
    })
}

/// The inner error says why the line is opaque after all.
async fn find_needs(shell: &RunShell, run: &Run, steps: &[Step]) -> Result<Result<Found, String>> {
    let (view, mut found) = (run.view(), Found::default());
    for step in steps {
        let mut commands = Vec::new();
        found.captured.retain(|(_, is_sure)| *is_sure || step.when == When::AfterSuccess);
        match &step.source {
            Source::Run(command) if view.could_disguise_secret(command, step.filter.as_ref()) => {
                return Ok(Err("it could cut up or encode a secret in a file; pipe `cat FILE` into it".to_owned()));
            }
            Source::Run(command) => commands.push(command),
            Source::Input(Input::Launch { package, activity: Some(activity) }) => {
                if !view.open(run.device().is_first_activity(package, activity).await?)? {
                    return Ok(Err("it starts an activity other than the app's first".to_owned()));
                }
            }
            Source::Input(input) => drop(actions::of(input)?),
            Source::Capture { file: None, .. } => view.check_visible()?,
            Source::Capture { kind, file: Some(file), .. } => {
                view.check_visible()?;
                let file = capture::locate(view, file).await?;
                if matches!(step.when, When::Always | When::AfterSuccess) {
                    found.captured.push((file.clone(), step.when == When::Always));
                }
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
    for path in &command.paths {
        words.entry((path.access, path.writing, path.has_wildcard)).or_default().push(&path.word);
    }
    for ((access, writing, has_wildcard), words) in words {
        let located = run.view().locate_words(&words, access).await?;
        for file in &located {
            if matches!(access, Access::Read | Access::ReadTree | Access::Move)
                && writing.is_none()
                && !found.has_captured(file)
            {
                shell.captures.check_not_anothers(run.view(), file).await?;
            }
            found.add_read(run, file, access, has_wildcard).await?;
        }
        files.extend(located.into_iter().map(|file| Used { file, access, writing }));
    }
    let with = |wanted| files.iter().filter(move |used| used.access == wanted);
    for (from, to) in
        with(Access::Move).flat_map(|from| with(Access::Write).map(move |to| (from, to))).collect::<Vec<_>>()
    {
        let rule = shell::rule_to_move(from.file.path(), to.file.path());
        found.rules.insert(rule);
        // What goes to the scratch folder can be read there.
        if rule == Rule::Delete && from.writing.is_none() {
            found.add_read(run, &from.file, Access::ReadTree, false).await?;
        }
    }
    found.writes.add_command(run, &files).await?;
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
