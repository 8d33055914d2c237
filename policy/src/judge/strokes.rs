//! Paths, pinches and sliders that are set without a finger. Each is judged as all the swipes that it could be.

use phoned_wire::Point;

use super::touch::operate;
use super::{Judge, Press, companion};
use crate::{NodeId, Rule, Verdict};

const TOO_MUCH: &str = "it may do several risky things, and one approval cannot show them all";

impl Judge<'_> {
    /// The view under the first point keeps the touch wherever it goes, and apps hand a touch on to others too.
    pub(super) fn path(self, points: &[Point]) -> Verdict {
        let (Some(&first), Some(&last)) = (points.first(), points.last()) else {
            return Verdict::needs(Rule::Blind, "an empty path", "the path has no points");
        };
        let from_start = points.iter().skip(1).map(|to| [first, *to]);
        let later_legs = points.windows(2).skip(1).map(|leg| [leg[0], leg[1]]);
        // A slow path picks up what it begins on.
        let dropped = Some(self.touching(last, |end| self.press(end, Press::Short)));
        joined(
            self.legs(from_start.chain(later_legs))
                .into_iter()
                .chain(dropped.filter(|verdict| verdict.rule == Some(Rule::Delete))),
        )
    }

    /// A view that knows no pinch follows one of the fingers, or is clicked by it.
    pub(super) fn pinch(self, fingers: [[Point; 2]; 2]) -> Verdict {
        joined(self.legs(fingers).into_iter())
    }

    pub(super) fn set_range(self, view: NodeId) -> Verdict {
        let page = self.page(view.window);
        let track = page.bounds(view).intersection(page.window().bounds);
        let along = |eighths: i32| match track.width() >= track.height() {
            true => Point::new(track.left.saturating_add(track.width() / 8 * eighths), track.center().y),
            false => Point::new(track.center().x, track.top.saturating_add(track.height() / 8 * eighths)),
        };
        let swipes = self.legs([[1, 7], [7, 1], [4, 7]].map(|leg| leg.map(along))).into_iter();
        let control = page.control(view);
        let own = operate(&page, &control, Press::Short);
        let own = Verdict { forbidden: companion::forbids(&page, Some(&control), own.rule), ..own };
        // All of these are about the one slider, whichever of its parts they name.
        let verdicts: Vec<_> = swipes.chain([own.clone()]).collect();
        if verdicts.iter().any(|verdict| verdict.rule.is_some() || verdict.forbidden.is_some()) {
            gravest(verdicts)
        } else {
            own
        }
    }

    /// A slider follows a finger sideways, however steeply that moves.
    fn legs(self, legs: impl IntoIterator<Item = [Point; 2]>) -> Vec<Verdict> {
        let mut page = None;
        let both_ways = |[from, to]: [Point; 2]| {
            let sideways = Point::new(to.x, from.y);
            [
                self.touching_on(&mut page, from, |touch| self.swipe(touch, to)),
                self.touching_on(&mut page, from, |touch| self.slide_on_checkout(touch, sideways).unwrap_or_default()),
            ]
        };
        legs.into_iter().flat_map(both_ways).collect()
    }
}

/// As [`gravest`], and forbidden where two controls would each do something of their own.
fn joined(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let verdicts: Vec<_> = verdicts.collect();
    let mut stated = verdicts.iter().filter(|verdict| verdict.rule.is_some_and(|rule| rule != Rule::Blind));
    let first = stated.next();
    let is_several = stated.any(|other| first.is_some_and(|first| is_other_control(first, other)));
    let verdict = gravest(verdicts);
    Verdict { forbidden: verdict.forbidden.clone().or(is_several.then(|| TOO_MUCH.to_owned())), ..verdict }
}

/// A thumb, its track and its label are one control.
fn is_other_control(one: &Verdict, other: &Verdict) -> bool {
    one.target.zip(other.target).is_some_and(|(one, other)| !one.overlaps(other))
}

/// The first verdict that has the gravest rule, with what the others add to it. `blind` has no facts, so it comes last.
fn gravest(verdicts: Vec<Verdict>) -> Verdict {
    let mut rules: Vec<_> = verdicts.iter().flat_map(|verdict| verdict.rule.into_iter().chain(verdict.also)).collect();
    rules.sort_by_key(|rule| (*rule == Rule::Blind, std::cmp::Reverse(rule.gravity()), *rule));
    rules.dedup();
    let forbidden = verdicts.iter().find_map(|verdict| verdict.forbidden.clone());
    let leading = |rule: &Rule| verdicts.iter().find(|verdict| verdict.rule == Some(*rule));
    let chosen = rules.iter().find_map(leading).or(verdicts.first()).cloned().unwrap_or_default();
    rules.retain(|rule| Some(*rule) != chosen.rule);
    Verdict {
        also: rules.first().copied(),
        forbidden: forbidden.or((rules.len() > 1).then(|| TOO_MUCH.to_owned())),
        ..chosen
    }
}
