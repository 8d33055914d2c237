//! Changes to files that bring no new contents, and clearing an app's data.

use async_trait::async_trait;
use phoned_policy::Rule;
use phoned_policy::shell::{Access, rule_to_move};
use phoned_proto::v1::{FileInfo, FileKind};
use phoned_proto::{Error, Reason, Result};

use crate::device::{FileChange, Permit, shown_path};
use crate::gate::{LONG_TEXT_CHARS, Needs, Operation, Outcome, Plan, Run};
use crate::privacy::Located;
use crate::store::config::check_packages;

const MAX_EDIT_BYTES: usize = 4 << 20;

/// Paths are as the caller gave them.
pub enum ChangeFiles {
    MakeFolder(String),
    Move { from: String, to: String, overwrite: bool },
    Delete { path: String, recursive: bool },
    ClearApp(String),
}

pub struct Edit {
    pub path: String,
    pub old: String,
    pub new: String,
    pub all: bool,
}

impl Outcome for Option<FileInfo> {}
impl Outcome for u32 {}

/// What `verb` needs on `file`.
pub fn needs(verb: &str, file: &Located, access: Access) -> Needs {
    Needs::to_change(access.rule(file.path()), format!("{verb} {}", file.shown()))
        .with_facts([format!("Path: {}", file.path())])
}

/// Why a write or a move needs `delete`.
pub const REPLACES_OWNERS_FILE: &str = "it replaces a file that this token is not known to have written";

/// The owner is told when a file is to be replaced, so an approval does not hold for one that appears later.
pub fn replacing(mut needs: Needs, run: &Run, old: Option<&FileInfo>) -> Needs {
    if let Some(old) = old {
        needs.facts.push("It replaces the file that is there".to_owned());
        if run.is_owners_file(old) {
            needs.rules.insert(Rule::Delete);
            REPLACES_OWNERS_FILE.clone_into(&mut needs.why);
        }
    }
    needs
}

#[async_trait]
impl Operation for ChangeFiles {
    type Change = FileChange;
    /// Where a file has been moved to.
    type Output = Option<FileInfo>;

    fn intent(&self) -> String {
        match self {
            Self::MakeFolder(path) | Self::Move { from: path, .. } | Self::Delete { path, .. } => {
                format!("change {}", shown_path(path))
            }
            Self::ClearApp(package) => format!("delete all the data of {package}"),
        }
    }

    async fn plan(&self, run: &Run) -> Result<Plan<FileChange>> {
        let view = run.view();
        match self {
            Self::MakeFolder(path) => {
                let folder = view.locate(path, Access::Write).await?;
                needs("make", &folder, Access::Write).of(FileChange::MakeFolder(folder.path().to_owned()))
            }
            Self::Move { from, to, overwrite } => plan_move(run, from, to, *overwrite).await,
            Self::Delete { path, recursive } => {
                let (file, recursive) = (view.locate(path, Access::Remove).await?, *recursive);
                let is_folder = view.describe(&file).await?.kind() == FileKind::Folder;
                if is_folder && !recursive && view.find_files(&file, "", 1, 0).await?.1 {
                    return Err(Error::invalid(format!("{} is not empty", shown_path(path)), "delete it recursively"));
                }
                let verb = if is_folder && recursive { "delete all of" } else { "delete" };
                needs(verb, &file, Access::Remove).of(FileChange::Delete {
                    path: file.path().to_owned(),
                    is_folder,
                    recursive,
                })
            }
            Self::ClearApp(package) => {
                check_packages([package])?;
                if run.device().is_essential(package) {
                    return Err(Error::new(
                        Reason::Forbidden,
                        format!("phoned needs {package}"),
                        "leave that to the owner",
                    ));
                }
                view.check_app(package)?;
                if !view.open(run.device().has_package(package).await?)? {
                    return Err(Error::new(
                        Reason::AppNotFound,
                        format!("there is no app {package}"),
                        "`phonectl apps` lists them",
                    ));
                }
                Needs::to_change(Rule::Delete, self.intent())
                    .disturbing_screen()
                    .of(FileChange::ClearApp(package.clone()))
            }
        }
    }

    async fn run(&self, permit: Permit<FileChange>, run: &Run) -> Result<Option<FileInfo>> {
        let FileChange::Move { from, to, .. } = permit.change().clone() else {
            return run.device().change_files(permit, None).await.map(|()| None);
        };
        let describe = async |path| run.view().describe(&run.view().locate(path, Access::Move).await?).await;
        let was_owners = run.is_owners_file(&describe(&from).await?);
        run.device().change_files(permit, None).await?;
        let moved = describe(&to).await?;
        if !was_owners && moved.kind() == FileKind::File {
            run.note_own_file(&moved);
        }
        Ok(Some(moved))
    }
}

async fn plan_move(run: &Run, from: &str, to: &str, overwrite: bool) -> Result<Plan<FileChange>> {
    let view = run.view();
    let source = view.locate(from, Access::Move).await?;
    let moved = view.describe(&source).await?;
    let named = view.locate(to, Access::Write).await?;
    let is_folder = to.ends_with('/')
        || view.describe_if_present(&named).await?.is_some_and(|file| file.kind() == FileKind::Folder);
    let name = source.path().rsplit('/').next().unwrap_or_default();
    let target =
        view.locate(&if is_folder { format!("{}/{name}", named.path()) } else { to.to_owned() }, Access::Move).await?;
    let old = view.describe_if_present(&target).await?;
    if old.as_ref().is_some_and(|old| !overwrite || old.kind() == FileKind::Folder) {
        let hint = "choose another name, or for a file ask to overwrite it";
        return Err(Error::invalid(format!("{} exists already", target.shown()), hint));
    }
    let (from, to) = (source.path().to_owned(), target.path().to_owned());
    let mut needs =
        Needs::to_change(rule_to_move(&from, &to), format!("move {} to {}", source.shown(), target.shown()))
            .with_facts([format!("From: {from}"), format!("To: {to}")]);
    if needs.rules.contains(&Rule::Delete) {
        needs.rules.extend(run.rule_to_expose(&moved));
        "what is in the scratch folder can be read and removed unasked".clone_into(&mut needs.why);
    }
    replacing(needs, run, old.as_ref()).of(FileChange::Move { from, to, overwrite: old.is_some() })
}

impl Edit {
    async fn characters_cut(&self, run: &Run, file: &Located) -> Result<usize> {
        let (old, new) = (self.old.chars().count(), self.new.chars().count());
        let each = if old >= LONG_TEXT_CHARS && !self.new.contains(&self.old) { old } else { old.saturating_sub(new) };
        if !self.all || each == 0 {
            return Ok(each);
        }
        let contents = run.view().read_start(file, 0).await?;
        Ok(each * String::from_utf8_lossy(&contents).matches(&self.old).count())
    }

    fn too_large(&self) -> Error {
        Error::invalid(format!("{} is too large to edit", shown_path(&self.path)), "pull it, and push it back")
    }
}

#[async_trait]
impl Operation for Edit {
    type Change = Located;
    /// How many were replaced.
    type Output = u32;

    fn intent(&self) -> String {
        format!("change {}", shown_path(&self.path))
    }

    async fn plan(&self, run: &Run) -> Result<Plan<Located>> {
        if self.old.is_empty() {
            return Err(Error::invalid("there is no text to replace", "give the old text, or append instead"));
        }
        let file = run.view().locate(&self.path, Access::Write).await?;
        let found = run.view().describe_plain_file(&file).await?;
        if found.size > MAX_EDIT_BYTES as u64 {
            return Err(self.too_large());
        }
        let mut needs = needs("edit", &file, Access::Write);
        // Whether an edit works tells what the file says.
        needs.rules.extend(run.rule_to_expose(&found));
        if run.is_owners_file(&found) && self.characters_cut(run, &file).await? >= LONG_TEXT_CHARS {
            needs.rules.insert(Rule::Delete);
            "it cuts a long text from a file that this token is not known to have written".clone_into(&mut needs.why);
            needs.facts.push(format!("It replaces: {}", self.old));
        }
        needs.of(file)
    }

    async fn run(&self, permit: Permit<Located>, run: &Run) -> Result<u32> {
        let allow = |count: usize| match count {
            2.. if !self.all => {
                let message = format!("{} has that text {count} times", shown_path(&self.path));
                Err(Error::invalid(message, "give more of what is around it, or replace all"))
            }
            _ if count.saturating_mul(self.new.len()) > MAX_EDIT_BYTES => Err(self.too_large()),
            _ => Ok(()),
        };
        let file = permit.change();
        let edit = |contents| run.view().replace_text((file, contents), (&self.old, &self.new), allow);
        let was_owners = run.is_owners_file(&run.view().describe(file).await?);
        let count = run.device().edit_file(permit.for_step(file.path().to_owned()), &edit).await?;
        if let (false, Ok(edited)) = (was_owners, run.view().describe(file).await) {
            run.note_own_file(&edited);
        }
        Ok(count)
    }
}
