//! Reads rule files, and checks each entry against its own examples.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::lexicon::{Lexicon, Role, Source};
use super::link::{Link, LinkPattern};
use super::topic::{Cue, Topic};
use crate::Rule;
use crate::text::{Folded, Pattern, suggest};

const VERSION: i64 = 1;

const BUILT_IN: &[&str] = &[
    include_str!("../../rules/send.toml"),
    include_str!("../../rules/pay.toml"),
    include_str!("../../rules/account.toml"),
    include_str!("../../rules/delete.toml"),
    include_str!("../../rules/permission.toml"),
    include_str!("../../rules/social.toml"),
    include_str!("../../rules/checkout.toml"),
    include_str!("../../rules/links.toml"),
    include_str!("../../rules/controls.toml"),
    include_str!("../../rules/fields.toml"),
    include_str!("../../rules/checkpoints.toml"),
    include_str!("../../rules/languages/bn.toml"),
    include_str!("../../rules/languages/fa.toml"),
    include_str!("../../rules/languages/he.toml"),
    include_str!("../../rules/languages/it.toml"),
    include_str!("../../rules/languages/nl.toml"),
    include_str!("../../rules/languages/pl.toml"),
    include_str!("../../rules/languages/th.toml"),
    include_str!("../../rules/languages/tr.toml"),
    include_str!("../../rules/languages/uk.toml"),
    include_str!("../../rules/languages/vi.toml"),
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct RulesError {
    /// From 1.
    pub line: usize,
    pub problem: String,
}

/// One entry of the owner's file.
#[derive(Clone, Debug)]
pub struct OwnerRule {
    apps: Vec<String>,
    pub lexicon: Lexicon,
}

impl OwnerRule {
    pub fn applies_to(&self, package: &str) -> bool {
        self.apps.is_empty() || self.apps.iter().any(|app| app.eq_ignore_ascii_case(package))
    }
}

type Texts = Vec<Spanned<String>>;

#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default)]
    entry: Vec<Spanned<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    rule: Option<Rule>,
    cue: Option<Spanned<Cue>>,
    reason: String,
    apps: Texts,
    labels: Texts,
    loose: Texts,
    except: Texts,
    ids: Texts,
    except_ids: Texts,
    questions: Texts,
    links: Texts,
    matches: Texts,
    does_not_match: Texts,
}

/// What is wrong, and at which bytes of the file.
struct Fault(Range<usize>, String);

impl Fault {
    fn locate(self, text: &str) -> RulesError {
        let line = 1 + text.bytes().take(self.0.start).filter(|byte| *byte == b'\n').count();
        RulesError { line, problem: self.1 }
    }
}

pub fn load_built_in() -> Result<Lexicon, RulesError> {
    let mut lexicon = Lexicon::default();
    let mut examples = Vec::new();
    for text in BUILT_IN {
        for entry in parse(text).map_err(|fault| fault.locate(text))? {
            examples.push((text, add(&mut lexicon, entry).map_err(|fault| fault.locate(text))?));
        }
    }
    lexicon.finish();
    for (text, examples) in examples {
        examples.check(&lexicon).map_err(|fault| fault.locate(text))?;
    }
    Ok(lexicon)
}

pub fn load_owner(text: &str) -> Result<Vec<OwnerRule>, RulesError> {
    let text = text.trim_start_matches('\u{feff}');
    let load = || {
        check_version(text)?;
        parse(text)?.into_iter().map(owner_rule).collect::<Result<_, _>>()
    };
    load().map_err(|fault| fault.locate(text))
}

/// Before the keys are checked, since a later version may have others.
fn check_version(text: &str) -> Result<(), Fault> {
    match toml::from_str::<Header>(text).map_err(explain)?.version {
        Some(version) if *version.get_ref() == VERSION => Ok(()),
        Some(version) => Err(Fault(version.span(), format!("this phoned reads version {VERSION}, not {version}"))),
        None => parse(text).and(Err(Fault(0..0, format!("the file must begin with `version = {VERSION}`")))),
    }
}

fn parse(text: &str) -> Result<Vec<Spanned<Entry>>, Fault> {
    Ok(toml::from_str::<File>(text).map_err(explain)?.entry)
}

/// Serde lists every right key after a wrong one; the nearest is more use.
fn explain(error: toml::de::Error) -> Fault {
    let message = error.message();
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).filter(|key| *key != "cue").collect();
    let problem = match quoted.split_first() {
        Some((wrong, keys)) if message.starts_with("unknown field") => {
            format!("there is no key `{}`; {}", wrong.escape_debug(), suggest(wrong, keys))
        }
        _ => message.replace("a sequence", "a list in square brackets"),
    };
    Fault(error.span().unwrap_or_default(), problem)
}

fn owner_rule(entry: Spanned<Entry>) -> Result<OwnerRule, Fault> {
    if let Some(cue) = &entry.get_ref().cue {
        return Err(Fault(cue.span(), "cues are built in; an entry of yours names a `rule`".into()));
    }
    let is_package = |app: &str| !app.is_empty() && app.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    let apps = &entry.get_ref().apps;
    if let Some(app) = apps.iter().find(|app| !is_package(app.get_ref()) || !app.get_ref().contains('.')) {
        return Err(Fault(app.span(), format!("{:?} is not a package name such as com.example.shop", app.get_ref())));
    }
    let apps = apps.iter().map(|app| app.get_ref().clone()).collect();
    let mut lexicon = Lexicon::default();
    let examples = add(&mut lexicon, entry)?;
    lexicon.finish();
    examples.check(&lexicon)?;
    Ok(OwnerRule { apps, lexicon })
}

fn add(lexicon: &mut Lexicon, entry: Spanned<Entry>) -> Result<Examples, Fault> {
    let span = entry.span();
    let lacks = |what: &str| Err(Fault(span.clone(), format!("this entry needs {what}")));
    let entry = entry.into_inner();
    let places_call = entry.cue.as_ref().is_some_and(|cue| *cue.get_ref() == Cue::Call);
    let topic = match (entry.rule, entry.cue) {
        (Some(rule), _) => Topic::Rule(rule),
        (None, Some(cue)) => Topic::Cue(cue.into_inner()),
        (None, None) => return lacks("a `rule`, such as `rule = \"pay\"`"),
    };
    if matches!(topic, Topic::Rule(_)) && entry.reason.trim().is_empty() {
        return lacks("a `reason`, which is shown when it refuses something");
    }
    if [&entry.labels, &entry.loose, &entry.ids, &entry.questions, &entry.links].iter().all(|list| list.is_empty()) {
        return lacks("patterns in `labels`, `ids`, `questions` or `links`");
    }
    if entry.matches.is_empty() || entry.does_not_match.is_empty() {
        return lacks("at least one example in `matches` and one in `does_not_match`");
    }
    lexicon.begin_entry(topic, entry.reason, places_call);
    let refuse = |text: &Spanned<String>, why| Fault(text.span(), format!("bad pattern {:?}: {why}", text.get_ref()));
    let lists = [
        (&entry.labels, Source::Label, Role::Sure),
        (&entry.loose, Source::Label, Role::Loose),
        (&entry.except, Source::Label, Role::Except),
        (&entry.ids, Source::Id, Role::Sure),
        (&entry.except_ids, Source::Id, Role::Except),
        (&entry.questions, Source::Question, Role::Sure),
    ];
    for (list, source, role) in lists {
        for text in list {
            lexicon.add(source, role, Pattern::parse(text.get_ref()).map_err(|why| refuse(text, why))?);
        }
    }
    for text in &entry.links {
        lexicon.add_link(LinkPattern::parse(text.get_ref()).map_err(|why| refuse(text, why))?);
    }
    Ok(Examples { topic, matches: entry.matches, does_not_match: entry.does_not_match })
}

struct Examples {
    topic: Topic,
    matches: Texts,
    does_not_match: Texts,
}

impl Examples {
    fn check(&self, lexicon: &Lexicon) -> Result<(), Fault> {
        let fault = |example: &Spanned<String>, what| Fault(example.span(), format!("{:?} {what}", example.get_ref()));
        if let Some(example) = self.matches.iter().find(|example| !self.fits(lexicon, example.get_ref())) {
            return Err(fault(example, "is listed in `matches`, but the patterns do not match it"));
        }
        match self.does_not_match.iter().find(|example| self.fits(lexicon, example.get_ref())) {
            Some(example) => Err(fault(example, "is listed in `does_not_match`, but a pattern matches it")),
            None => Ok(()),
        }
    }

    fn fits(&self, lexicon: &Lexicon, example: &str) -> bool {
        let meaning = match example.split_once(':') {
            Some(("id", id)) => lexicon.id(id, self.topic),
            Some(("link", link)) => Link::parse(link).map(|link| lexicon.link(&link)).unwrap_or_default(),
            Some(("question", text)) => lexicon.read(Source::Question, &Folded::new(text), self.topic.into()),
            _ => lexicon.label(&Folded::new(example), self.topic),
        };
        meaning.has(self.topic)
    }
}
