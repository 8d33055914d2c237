//! A run as one HTML page, with no scripts and nothing to fetch. `maud` escapes every text that goes into it.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use phoned_proto::Named;
use phoned_proto::text::{clipped, one_line, printable};
use phoned_proto::v1::{Element, Rect, Role, Screen};

use super::RunRecord;
use super::evidence::Evidence;
use crate::event::{Event, Step};
use crate::screen;

const STYLE: &str = include_str!("report.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// A web page can have thousands.
const MAX_DRAWN: usize = 400;

pub fn page(record: &RunRecord) -> String {
    let start = &record.start;
    let mut screens = record.steps_with_screens().into_iter().map(|(_, before)| before);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Run: " (one_line(&clipped(&start.goal, 80))) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { (printable(&start.goal)) }
                    p.quiet { (start.id) " · " (start.time) " " (start.model) }
                    p {
                        span class={ "label " (record.label().name()) } { (record.label().name()) } " "
                        (record.end().map_or_else(|| record.status().to_owned(), |end| end.totals()))
                    }
                    @if let Some(end) = record.end() { pre.answer { (printable(&end.answer)) } }
                    ul {
                        @for finding in record.verdict().iter().flat_map(|verdict| &verdict.findings) {
                            li {
                                span class={ "label " (finding.label.name()) } { (finding.label.name()) } " "
                                (one_line(&finding.text))
                            }
                        }
                    }
                }
                @for event in &record.events {
                    @match event {
                        Event::Step(step) => (step_section(step, screens.next().flatten())),
                        Event::Words { from, text } => p.words { "The " (from.name()) " says: " (one_line(text)) },
                        Event::Notice { text } => p.quiet { (one_line(text)) },
                        _ => {}
                    }
                }
                @if let Some((step, choice)) = record.unfinished() {
                    p.words { (step) ". " (one_line(&choice.summary)) ": begun, and its outcome is unknown" }
                }
                @if let Some(last) = Evidence::of(&record.events).last {
                    section { (wireframe(last, None)) div { h2 { "The last screen" } pre { (printable(&last.text)) } } }
                }
            }
        }
    };
    page.into_string()
}

fn step_section(step: &Step, before: Option<&Screen>) -> Markup {
    html! {
        section.step {
            @match before {
                Some(screen) => (wireframe(screen, Some(step))),
                None => p.quiet { "The screen was not read." },
            }
            div {
                h2 { (step.step) ". " (one_line(&step.choice.summary)) }
                p {
                    span.label.pass[step.verdict == Step::ALLOWED].fail[step.verdict != Step::ALLOWED] { (step.verdict) }
                    span.quiet { " " (step.candidates.len()) " controls to choose from · " (step.usage.tokens()) " tokens" }
                }
                @if !step.choice.thought.is_empty() { blockquote { (printable(&step.choice.thought)) } }
                p { (one_line(&step.outcome.capsule)) }
                details { summary { "Full result" } pre { (printable(&step.outcome.text)) } }
            }
        }
    }
}

fn wireframe(screen: &Screen, step: Option<&Step>) -> Markup {
    // A refused action has no target in its result, so the ref that was asked for stands in.
    let asked = step.and_then(|step| screen::by_ref(screen, step.choice.arguments["target"].as_str()?));
    // What a scroll found is on the screen after it.
    let acted_on = step.filter(|step| step.choice.tool != "scroll").and_then(|step| step.outcome.target.as_ref());
    html! {
        svg role="img" aria-label="The screen" viewBox={ "0 0 " (screen.width.max(1)) " " (screen.height.max(1)) } {
            @for element in screen::showing(screen).take(MAX_DRAWN) { (drawn(element)) }
            @if let Some(keyboard) = &screen.keyboard { (outline(keyboard, "keyboard")) }
            @if let Some(bounds) = acted_on.or(asked).and_then(|target| target.bounds) { (outline(&bounds, "target")) }
            @if let Some(point) = step.and_then(|step| step.outcome.point) {
                circle.finger cx=(point.x) cy=(point.y) r="26" {}
            }
        }
    }
}

fn drawn(element: &Element) -> Markup {
    let bounds = element.bounds.unwrap_or_default();
    let state = screen::switched(element).map_or("", |is_on| if is_on { " (on)" } else { " (off)" });
    let words = if element.value.is_empty() { &element.label } else { &element.value };
    let (width, height) = size(&bounds);
    html! {
        @if element.role() != Role::Text { (outline(&bounds, &element.role().name())) }
        // An inner viewport clips the text to its element.
        svg x=(bounds.left) y=(bounds.top) width=(width) height=(height) {
            text x="16" y="50%" { (one_line(&clipped(words, 120))) (state) }
        }
    }
}

fn outline(bounds: &Rect, class: &str) -> Markup {
    let (width, height) = size(bounds);
    html! { rect class=(class) x=(bounds.left) y=(bounds.top) width=(width) height=(height) rx="12" {} }
}

fn size(bounds: &Rect) -> (i32, i32) {
    (bounds.right.saturating_sub(bounds.left).max(0), bounds.bottom.saturating_sub(bounds.top).max(0))
}
