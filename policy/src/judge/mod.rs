//! Judges an act, by whichever route it reaches a control.

mod companion;
mod debugging;
mod keys;
mod label;
mod layers;
mod likeness;
mod lookalike;
mod named;
pub mod notification;
mod situation;
mod social;
mod strokes;
mod swipe;
mod touch;

use phoned_wire::{Point, Rect, WindowKind};

use crate::read::{Page, exists};
use crate::text::is_invisible;
use crate::words::{Finding, Link, Strength};
use crate::{Act, Fact, FactKind, NodeId, Outline, Rule, Rules, Sight, Verdict};

/// One screen, as far as it is known.
#[derive(Clone, Copy)]
struct Judge<'a> {
    rules: &'a Rules,
    outline: &'a Outline,
    sight: Sight,
}

/// Where a finger comes down.
struct Touch<'a> {
    page: Page<'a>,
    point: Point,
    receiver: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Press {
    Short,
    Long,
}

pub fn judge(rules: &Rules, outline: &Outline, act: Act, sight: Sight) -> Verdict {
    let judge = Judge { rules, outline, sight };
    match act {
        Act::Leave => Verdict::harmless("", "leaving a screen is always allowed"),
        Act::Key => Verdict::harmless("", "the key presses nothing"),
        Act::Link(link) => judge_link(rules, link),
        _ if sight == Sight::Unread => Verdict::needs(Rule::Blind, "an unread screen", "the screen could not be read"),
        Act::Tap(point) => judge.touching(point, |touch| judge.press(touch, Press::Short)),
        Act::LongPress(point) => judge.touching(point, |touch| judge.press(touch, Press::Long)),
        Act::Swipe { from, to } => judge.touching(from, |touch| judge.swipe(touch, to)),
        Act::Drag { from, to } => judge.touching(from, |touch| judge.drag(touch, to)),
        Act::Path(points) => judge.path(points),
        Act::Pinch(fingers) => judge.pinch(fingers),
        Act::SetRange(view) | Act::Named { view, .. } if !exists(outline, view) => {
            Verdict::needs(Rule::Blind, "an unknown view", "the view is not on the screen")
        }
        Act::SetRange(view) => judge.set_range(view),
        Act::Named { view, name } => judge.named(view, name),
        Act::Type { field } => judge.typing(field),
        Act::Enter => judge.enter(),
    }
}

impl<'a> Judge<'a> {
    fn page(self, window: usize) -> Page<'a> {
        Page::new(self.rules, self.outline, window)
    }

    fn touching(self, point: Point, in_app: impl FnOnce(&Touch<'a>) -> Verdict) -> Verdict {
        self.touching_on(&mut None, point, in_app)
    }

    /// `kept` is the page of the last touch, which has worked out much of what the next one on it asks.
    fn touching_on(
        self,
        kept: &mut Option<(usize, Page<'a>)>,
        point: Point,
        in_app: impl FnOnce(&Touch<'a>) -> Verdict,
    ) -> Verdict {
        let Some(hit) = self.outline.hit(point) else {
            return blind_at(point, "no window is known at this point");
        };
        let page = kept
            .take()
            .filter(|(window, _)| *window == hit.window)
            .map_or_else(|| self.page(hit.window), |(_, page)| page);
        let touch = Touch { page, point, receiver: hit.node };
        let verdict =
            if touch.page.window().kind == WindowKind::Keyboard { self.keyboard(&touch) } else { in_app(&touch) };
        *kept = Some((hit.window, touch.page));
        Verdict { target: verdict.target.or(Some(spot(point))), ..verdict }
    }
}

fn spot(point: Point) -> Rect {
    Rect::new(point.x, point.y, point.x.saturating_add(1), point.y.saturating_add(1))
}

fn blind_at(point: Point, reason: &str) -> Verdict {
    Verdict { target: Some(spot(point)), ..Verdict::needs(Rule::Blind, format!("the point {point}"), reason) }
}

fn judge_link(rules: &Rules, text: &str) -> Verdict {
    let shown: String = text.trim().chars().filter(|c| !is_invisible(*c) && !c.is_control()).collect();
    let facts = vec![Fact { kind: FactKind::Link, text: shown.clone() }];
    let Some(link) = Link::parse(text) else {
        return Verdict { facts, ..Verdict::needs(Rule::Blind, shown, "the link is malformed") };
    };
    let forbidden = (!link.is_web()).then(|| companion::forbids_link(&shown)).flatten();
    let lexicons = std::iter::once(&rules.built_in).chain(rules.owner.iter().map(|rule| &rule.lexicon));
    match Finding::gravest(lexicons.filter_map(|words| words.link(&link).rule(Strength::Loose))) {
        Some(finding) => Verdict { facts, forbidden, ..Verdict::needs(finding.rule, shown, finding.reason) },
        None => Verdict { forbidden, ..Verdict::harmless(shown, "the link only opens a page") },
    }
}
