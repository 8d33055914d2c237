//! Finds elements by text, id and role.

use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{self, Role, State};
use phoned_proto::{Error, Named, Reason, Result};

use super::label::{SEPARATOR, fold, has_words};
use super::{Item, Screen, advice_for_missing, render};

const MAX_TEXT_CHARS: usize = 1000;

/// How well a text matches. An action takes only the best kind that the screen has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Letters,
    Words,
    Whole,
}

#[derive(Clone, Debug)]
pub struct Selector {
    given: v1::Selector,
    folded_text: String,
}

impl TryFrom<Option<v1::Selector>> for Selector {
    type Error = Error;

    fn try_from(given: Option<v1::Selector>) -> Result<Self> {
        let given = given.unwrap_or_default();
        if given.text.len().max(given.id.len()) > MAX_TEXT_CHARS * 4 {
            return Err(Error::invalid("the selector is too long", format!("use up to {MAX_TEXT_CHARS} characters")));
        }
        if Role::try_from(given.role).is_err() {
            return Err(Error::invalid(format!("there is no role {}", given.role), "use a value of the Role enum"));
        }
        let folded_text = fold(&given.text);
        if folded_text.is_empty() && given.id.is_empty() && given.role() == Role::Unspecified {
            return Err(Error::invalid("the selector is empty", "give a text, an id or a role"));
        }
        Ok(Self { given, folded_text })
    }
}

impl Selector {
    /// Every match, on the screen or off it.
    pub fn find<'a>(&self, screen: &'a Screen) -> Vec<&'a Item> {
        let matches = screen.items.iter().filter(|item| self.fit(item).is_some());
        match self.given.nth {
            0 => matches.collect(),
            nth => matches.skip(nth as usize - 1).take(1).collect(),
        }
    }

    /// The matches that show, as whole words: waiting for "Load" does not end at "Download".
    pub fn showing<'a>(&self, screen: &'a Screen) -> Vec<&'a Item> {
        let matches = screen.items().filter(|item| self.fit(item) >= Some(Fit::Words));
        matches.skip((self.given.nth as usize).saturating_sub(1)).collect()
    }

    /// The one element to act on, among those that `eligible` admits.
    pub fn choose<'a>(&self, screen: &'a Screen, eligible: impl Fn(&Item) -> bool) -> Result<&'a Item> {
        let fits: Vec<_> =
            screen.items().filter(|item| eligible(item)).filter_map(|item| Some((self.fit(item)?, item))).collect();
        let best = fits.iter().map(|(fit, _)| *fit).max().filter(|fit| *fit >= Fit::Words);
        let mut matches: Vec<_> = fits.iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, item)| *item).collect();

        // A heading that repeats its button, a switch named after its row, and a page that lies under another
        // are not real alternatives. What is under the keyboard is one.
        prefer(&mut matches, |item| !item.is(State::Covered) || screen.outline.is_only_under_keyboard(item.node));
        prefer(&mut matches, |item| item.is_control());
        prefer(&mut matches, |item| !item.borrowed_label);
        // What was typed into a search box repeats the result that is wanted.
        prefer(&mut matches, |item| item.role() != Role::Field);
        if !self.folded_text.is_empty() {
            let inner: Vec<_> = matches.iter().skip(1).map(|item| Some(item.node)).chain([None]).collect();
            let mut next = inner.into_iter();
            matches.retain(|item| !next.next().flatten().is_some_and(|next| screen.outline.is_within(next, item.node)));
        }

        match (self.given.nth as usize, matches.as_slice()) {
            (_, []) => Err(self.not_found(screen)),
            (0, [only]) => Ok(only),
            (0, _) => Err(Error::new(
                Reason::TargetAmbiguous,
                format!("{} elements match {self}:\n{}", matches.len(), render::candidates(&matches)),
                "use one's ref, or say which with nth",
            )),
            (nth, _) => matches.get(nth - 1).copied().ok_or_else(|| {
                let message = format!("only {} match {self}, so there is no number {nth}", matches.len());
                Error::new(Reason::TargetNotFound, message, "read the screen again")
            }),
        }
    }

    fn not_found(&self, screen: &Screen) -> Error {
        let near = self.find(screen);
        let mut message = format!("nothing on the screen matches {self}");
        if !near.is_empty() {
            message = format!("{message}; the nearest:\n{}", render::candidates(&near));
        }
        Error::new(
            Reason::TargetNotFound,
            message,
            advice_for_missing(screen, "read the screen, or scroll until it shows"),
        )
    }

    fn fit(&self, item: &Item) -> Option<Fit> {
        let (given, element) = (&self.given, &item.element);
        let id = given.id.split_once(":id/").map_or(given.id.trim_start_matches('#'), |(_, name)| name);
        if (given.role() != Role::Unspecified && given.role != element.role) || (!id.is_empty() && id != element.id) {
            return None;
        }
        if self.folded_text.is_empty() {
            return Some(Fit::Whole);
        }
        let wanted = self.folded_text.as_str();
        let fit_of = |text: &String| {
            let text = fold(text);
            if text == wanted || text.split(SEPARATOR).any(|part| part == wanted) {
                Some(Fit::Whole)
            } else if given.exact {
                None
            } else if has_words(&text, wanted) {
                Some(Fit::Words)
            } else {
                text.contains(wanted).then_some(Fit::Letters)
            }
        };
        fit_of(&element.label).max(fit_of(&element.value))
    }
}

/// Keeps the better matches, if there are any.
fn prefer(matches: &mut Vec<&Item>, is_better: impl Fn(&Item) -> bool) {
    if matches.iter().any(|item| is_better(item)) {
        matches.retain(|item| is_better(item));
    }
}

impl std::fmt::Display for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let given = &self.given;
        let parts = [
            (given.role() != Role::Unspecified).then(|| given.role().name()),
            (!given.text.is_empty()).then(|| quoted(&clipped(&given.text, 60))),
            (!given.id.is_empty()).then(|| format!("id {}", quoted(&clipped(&given.id, 60)))),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}
