//! `phoned inspect`: a saved dump as an agent would see it.

use std::io::Read;
use std::path::PathBuf;

use phoned_policy::{Act, Rule, Sight};
use phoned_proto::text::{clipped, json_line, one_line, quoted};
use phoned_proto::{Error, Home, Result};
use phoned_wire::{Point, Tree, dump};
use serde_json::json;

use crate::lease::name_rules;
use crate::screen::{self, Origin, Refs, Screen, Selector};
use crate::store::Rulebook;

#[derive(clap::Args)]
pub struct Inspect {
    /// The output of `uiautomator dump`, or - for standard input
    file: PathBuf,
    /// Print JSON, with the typed elements
    #[arg(long)]
    json: bool,
    /// Say what a tap at this point would hit, and how it would be judged
    #[arg(long, value_name = "X,Y", value_parser = parse_point, allow_hyphen_values = true)]
    at: Option<Point>,
    /// List the elements that have this text, in place of the screen
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
}

impl Inspect {
    pub fn run(&self) -> Result<String> {
        let rules = Rulebook::open(Home::from_env()?.rules())?.current();
        let mut screen = Screen::new(self.read()?, Origin::default(), &mut Refs::starting_at(1));
        screen.checkpoint = rules.checkpoint(&screen.outline);
        let display = screen.tree().display();
        if let Some(point) = self.at.filter(|point| !display.contains(*point)) {
            let hint = format!("the screen is {} by {}", display.right, display.bottom);
            return Err(Error::invalid(format!("{point} is off the screen"), hint));
        }
        let hit = self.at.and_then(|point| screen.by_node(screen.outline.hit(point)?.node?));
        let selector = self.find.clone().map(|text| phoned_proto::v1::Selector { text, ..Default::default() });
        let found =
            selector.map(|given| Selector::try_from(Some(given))).transpose()?.map(|selector| selector.find(&screen));

        let judged = self.at.map(|point| {
            let mut verdict = rules.judge(&screen.outline, Act::Tap(point), Sight::Full);
            // The file is the user's own, so its text is shown. The daemon would withhold it, and refuse the tap.
            let private = screen.hosted.iter().find(|it| it.kind.is_private() && it.is_at(&screen.outline, point));
            if let Some(hosted) = private.filter(|_| verdict.rule.is_none()) {
                (verdict.rule, verdict.reason) = (Some(Rule::Private), format!("it is on a {}", hosted.kind.name()));
            }
            (point, verdict, rules.field_at(&screen.outline, point))
        });

        if self.json {
            let checkpoint = screen.checkpoint.map_or("none", |checkpoint| checkpoint.name());
            let mut report = json!({ "screen": screen.to_proto(false), "checkpoint": checkpoint });
            if let Some((_, verdict, field)) = judged {
                let facts: Vec<_> =
                    verdict.facts.iter().map(|fact| json!({ "kind": fact.kind.name(), "text": fact.text })).collect();
                report["at"] = json!({
                    "rule": verdict.rule.map_or("none", |rule| rule.name()),
                    "also": verdict.also.map_or("none", |rule| rule.name()),
                    "field": field.map_or("none", |field| field.name()),
                    "reason": verdict.reason,
                    "forbidden": verdict.forbidden,
                    "facts": facts,
                    "element": hit.map(|item| &item.element),
                });
            }
            if let Some(found) = found {
                report["found"] = found.iter().map(|item| json!(item.element)).collect();
            }
            return Ok(json_line(&report));
        }
        let mut lines = vec![found.map_or_else(|| screen.summary(false).text, |found| screen::list(&found))];
        if let Some((point, verdict, field)) = judged {
            lines.push(format!(
                "[a tap at {point} hits {}]",
                hit.map_or_else(|| "no control".to_owned(), |item| screen::describe(&item.element))
            ));
            lines.push(match (verdict.forbidden, verdict.rule) {
                (Some(why), _) => format!("[it is never allowed: {why}]"),
                (None, Some(rule)) => {
                    let rules = name_rules(&Vec::from_iter([rule].into_iter().chain(verdict.also)));
                    format!("[it needs {rules}: {}]", one_line(&verdict.reason))
                }
                (None, None) => format!("[it needs no rule: {}]", one_line(&verdict.reason)),
            });
            lines.extend(
                verdict
                    .facts
                    .iter()
                    .map(|fact| format!("[{}: {}]", fact.kind.name(), quoted(&clipped(&fact.text, 200)))),
            );
            lines.extend(field.map(|field| format!("[the field is of the kind \"{}\"]", field.name())));
        }
        Ok(lines.join("\n"))
    }

    fn read(&self) -> Result<Tree> {
        let name = self.file.display();
        let unreadable =
            |error: std::io::Error| Error::invalid(format!("cannot read {name}: {error}"), "give the path of a dump");
        let source: Box<dyn Read> = match self.file.to_str() {
            Some("-") => Box::new(std::io::stdin()),
            _ => Box::new(std::fs::File::open(&self.file).map_err(unreadable)?),
        };
        let mut bytes = Vec::new();
        source.take(dump::MAX_DUMP_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        dump::parse(&bytes).map_err(|error| {
            Error::invalid(
                format!("{name}: {error}"),
                "save one with `adb exec-out uiautomator dump /dev/tty > screen.xml`",
            )
        })
    }
}

fn parse_point(text: &str) -> Result<Point, String> {
    let numbers =
        text.split_once(',').and_then(|(x, y)| Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?)));
    numbers.ok_or_else(|| "write it like 540,1200".to_owned())
}
