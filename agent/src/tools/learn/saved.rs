//! Tools that save what was learned, and that use it.

use phoned_proto::text::{one_line, quoted};
use phoned_proto::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::drift::{baseline, compare};
use super::field::{self, Field};
use super::page::Page;
use crate::tools::knowledge::{Knowledge, SavedScreen};
use crate::tools::lines::bounded;
use crate::tools::{Context, Output};

const MAX_NAME_CHARS: usize = 40;
const MAX_NOTE_CHARS: usize = 300;

/// The fields that were given, on top of those saved for `screen`.
pub async fn fields_for(context: &Context, page: &mut Page, screen: &str, given: &[String]) -> Result<Vec<Field>> {
    let given = Field::parse_all(given)?;
    if screen.is_empty() {
        return Ok(given);
    }
    let version = page.version(context).await?;
    let mut fields = Field::parse_all(&Knowledge::of(&context.home, page.package())?.screen(screen, &version)?.fields)?;
    fields.retain(|saved| given.iter().all(|field| field.name != saved.name));
    Ok([fields, given].concat())
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Extracting {
    /// A saved screen's name
    screen: String,
    /// Each NAME=#ID, NAME=after:LABEL or NAME=has:WORDS, then maybe " as int", number or bool
    fields: Vec<String>,
}

pub async fn extract(context: Context, extracting: Extracting) -> Result<Output> {
    let mut page = Page::read(&context).await?;
    let text = fields_for(&context, &mut page, &extracting.screen, &extracting.fields).await.and_then(|fields| {
        if fields.is_empty() {
            return Err(Error::invalid("there are no fields to extract", "explore proposes some"));
        }
        let values = field::values(&fields, &page.views);
        let remark = "\n[null: not on the screen, or not of its type; drift says why for a saved screen]";
        let remark = if values.values().any(Value::is_null) { remark } else { "" };
        Ok(one_line(&Value::Object(values).to_string()) + remark)
    });
    page.output(text)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Learning {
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

pub async fn learn(context: Context, learning: Learning) -> Result<Output> {
    let mut page = Page::read(&context).await?;
    let text = save(&context, &mut page, learning).await;
    page.output(text)
}

async fn save(context: &Context, page: &mut Page, learning: Learning) -> Result<String> {
    let (name, note, link) = (learning.screen.trim(), learning.note.trim(), learning.link.trim());
    if name.is_empty() && (!learning.fields.is_empty() || note.is_empty() && link.is_empty()) {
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
    let fields = Field::parse_all(&learning.fields)?;
    if !name.is_empty() {
        page.check_ordinary()?;
    }
    if let Some(broken) = fields.iter().find(|field| field.value(&page.views).is_null()) {
        let message = format!("the field {} finds nothing of its type here, so nothing was saved", broken.name);
        return Err(Error::invalid(message, "explore shows what this screen has"));
    }
    let app_version = page.version(context).await?;
    let path = Knowledge::change(&context.home, page.package(), |known| {
        for (list, entry) in [(&mut known.notes, note), (&mut known.links, link)] {
            if learning.forget && !entry.is_empty() && !list.iter().any(|old| old == entry) {
                return Err(Error::invalid("there is no such note or link to forget", "give its exact text"));
            }
            list.retain(|old| old != entry);
            list.extend((!entry.is_empty() && !learning.forget).then(|| entry.to_owned()));
        }
        if !name.is_empty() {
            // Saving again mends some fields, and keeps the rest.
            let mut kept = known.screen(name, &app_version).map(|old| old.fields.clone()).unwrap_or_default();
            kept.retain(|old| fields.iter().all(|new| old.split('=').next().map(str::trim) != Some(&new.name)));
            let (fields, baseline) = ([kept, learning.fields.clone()].concat(), baseline(&page.views));
            Field::parse_all(&fields)?;
            known.save_screen(SavedScreen { name: name.to_owned(), app_version, fields, baseline });
        }
        Ok(())
    })?;
    Ok(format!("[saved in {}]", path.display()))
}

#[derive(Deserialize, JsonSchema)]
pub struct Checking {
    screen: String,
}

pub async fn drift(context: Context, checking: Checking) -> Result<Output> {
    let mut page = Page::read(&context).await?;
    let text = page.version(&context).await.and_then(|version| {
        page.check_ordinary()?;
        let known = Knowledge::of(&context.home, page.package())?;
        let saved = known.screen(&checking.screen, &version)?;
        let mut lines = compare(&saved.baseline, &Field::parse_all(&saved.fields)?, &page.views);
        let verdict = if lines.is_empty() { "no drift" } else { "drift" };
        lines.insert(
            0,
            format!("[{verdict}; saved at version {}, now {}]", quoted(&saved.app_version), quoted(&version)),
        );
        Ok(bounded(lines, "this may be another screen"))
    });
    page.output(text)
}
