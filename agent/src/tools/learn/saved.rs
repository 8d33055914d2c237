//! Tools that save what was learned, and that use it.

use phoned_proto::text::{one_line, quoted};
use phoned_proto::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::drift::{baseline, compare};
use super::field::{self, DataField};
use super::view_tree::ViewTree;
use crate::tools::knowledge::{Knowledge, SavedScreen};
use crate::tools::lines::bounded;
use crate::tools::{Context, ToolOutput};

const MAX_NAME_CHARS: usize = 40;
const MAX_NOTE_CHARS: usize = 300;

/// The fields that were given, on top of those saved for `screen`.
pub async fn fields_for(
    context: &Context,
    tree: &mut ViewTree,
    screen: &str,
    given: &[String],
) -> Result<Vec<DataField>> {
    let given = DataField::parse_all(given)?;
    if screen.is_empty() {
        return Ok(given);
    }
    let version = tree.version(context).await?;
    let mut fields =
        DataField::parse_all(&Knowledge::of(&context.home, tree.package())?.screen(screen, &version)?.fields)?;
    fields.retain(|saved| given.iter().all(|field| field.name != saved.name));
    Ok([fields, given].concat())
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExtractArgs {
    /// A saved screen's name
    screen: String,
    /// Each NAME=#ID, NAME=after:LABEL or NAME=has:WORDS, then maybe " as int", number or bool
    fields: Vec<String>,
}

pub async fn extract(context: Context, args: ExtractArgs) -> Result<ToolOutput> {
    let mut tree = ViewTree::read(&context).await?;
    let text = fields_for(&context, &mut tree, &args.screen, &args.fields).await.and_then(|fields| {
        if fields.is_empty() {
            return Err(Error::invalid("there are no fields to extract", "explore proposes some"));
        }
        let values = field::values(&fields, &tree.views);
        let remark = "\n[null: not on the screen, or not of its type; drift says why for a saved screen]";
        let remark = if values.values().any(Value::is_null) { remark } else { "" };
        Ok(one_line(&Value::Object(values).to_string()) + remark)
    });
    tree.output(text)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LearnArgs {
    /// A name for this screen
    screen: String,
    /// As for extract
    fields: Vec<String>,
    note: String,
    /// A deep link
    link: String,
    /// Remove that note or link instead
    forget: bool,
}

pub async fn learn(context: Context, args: LearnArgs) -> Result<ToolOutput> {
    let mut tree = ViewTree::read(&context).await?;
    let text = save(&context, &mut tree, args).await;
    tree.output(text)
}

async fn save(context: &Context, tree: &mut ViewTree, args: LearnArgs) -> Result<String> {
    let (name, note, link) = (args.screen.trim(), args.note.trim(), args.link.trim());
    if name.is_empty() && (!args.fields.is_empty() || note.is_empty() && link.is_empty()) {
        return Err(Error::invalid(
            "there is nothing to save",
            "give a screen's name with its fields, a note or a link",
        ));
    } else if name.chars().count() > MAX_NAME_CHARS
        || [note, link].iter().any(|text| text.chars().count() > MAX_NOTE_CHARS)
    {
        let hint = format!("a name has up to {MAX_NAME_CHARS} characters, and a note or link {MAX_NOTE_CHARS}");
        return Err(Error::invalid("that is too long to save", hint));
    } else if !link.is_empty() && url::Url::parse(link).is_err() {
        return Err(Error::invalid("that is not a link", "give it with its scheme, such as https://example.org/inbox"));
    }
    let fields = DataField::parse_all(&args.fields)?;
    if !name.is_empty() {
        tree.check_ordinary()?;
    }
    if let Some(broken) = fields.iter().find(|field| field.value(&tree.views).is_null()) {
        let message = format!("the field {} finds nothing of its type here, so nothing was saved", broken.name);
        return Err(Error::invalid(message, "explore shows what this screen has"));
    }
    let app_version = tree.version(context).await?;
    let path = Knowledge::change(&context.home, tree.package(), |known| {
        for (list, entry) in [(&mut known.notes, note), (&mut known.links, link)] {
            if args.forget && !entry.is_empty() && !list.iter().any(|old| old == entry) {
                return Err(Error::invalid("there is no such note or link to forget", "give its exact text"));
            }
            list.retain(|old| old != entry);
            list.extend((!entry.is_empty() && !args.forget).then(|| entry.to_owned()));
        }
        if !name.is_empty() {
            // Saving again mends some fields, and keeps the rest.
            let mut kept = known.screen(name, &app_version).map(|old| old.fields.clone()).unwrap_or_default();
            kept.retain(|old| fields.iter().all(|new| old.split('=').next().map(str::trim) != Some(&new.name)));
            let (fields, baseline) = ([kept, args.fields.clone()].concat(), baseline(&tree.views));
            DataField::parse_all(&fields)?;
            known.save_screen(SavedScreen { name: name.to_owned(), app_version, fields, baseline });
        }
        Ok(())
    })?;
    Ok(format!("[saved in {}]", path.display()))
}

#[derive(Deserialize, JsonSchema)]
pub struct DriftArgs {
    screen: String,
}

pub async fn drift(context: Context, args: DriftArgs) -> Result<ToolOutput> {
    let mut tree = ViewTree::read(&context).await?;
    let text = tree.version(&context).await.and_then(|version| {
        tree.check_ordinary()?;
        let known = Knowledge::of(&context.home, tree.package())?;
        let saved = known.screen(&args.screen, &version)?;
        let mut lines = compare(&saved.baseline, &DataField::parse_all(&saved.fields)?, &tree.views);
        let verdict = if lines.is_empty() { "no drift" } else { "drift" };
        lines.insert(
            0,
            format!("[{verdict}; saved at version {}, now {}]", quoted(&saved.app_version), quoted(&version)),
        );
        Ok(bounded(lines, "this may be another screen"))
    });
    tree.output(text)
}
