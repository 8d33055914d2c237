//! Names an element so that it can be found on a later day, when rows have moved and counts have changed.

use std::sync::LazyLock;

use phoned_proto::text::{is_run_of, quoted, words};
use phoned_proto::v1::{Element, Role, Screen, State};
use phoned_proto::{Error, Named, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::screen::{self, SEPARATOR, folded, has_words};
use crate::tools::arguments::named;

/// "Inbox (3)", "Likes: 3", "3 unread" and "41%" have counts. In "Post 3", "3 Main Street", "Book 2 seats" and
/// "Total: 3.00" the number says which thing it is, or how much, and must not be glossed over.
static COUNT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(\()\d+\+?(\))|(: )\d+(?:\.\d[KM]|[KM])?($)|(^|, |\| )\d+(?:\.\d[KM]|[KM+])?(%| \p{Ll})").ok()
});

/// `text` with its counts blanked, and a plural that follows from one dropped.
fn shape(text: &str) -> String {
    let Some(count) = COUNT.as_ref().filter(|count| count.is_match(text)) else { return folded(text) };
    let blanked = folded(&count.replace_all(text, "${1}${3}${5}#${2}${4}${6}"));
    blanked.split(' ').map(|word| word.trim_end_matches('s')).collect::<Vec<_>>().join(" ")
}

/// The texts of a label that can name it: not "Paris", in the row "Paris | Paris Orly", and a repeated one only once.
fn distinct_parts(label: &str) -> Vec<&str> {
    let mut parts: Vec<&str> = Vec::new();
    for part in label.split(SEPARATOR) {
        if !parts.iter().any(|earlier| has_words(earlier, part)) {
            let place = parts.iter().position(|earlier| has_words(part, earlier)).unwrap_or(parts.len());
            parts.retain(|earlier| !has_words(part, earlier));
            parts.insert(place, part);
        }
    }
    parts
}

fn first_part(element: &Element) -> String {
    distinct_parts(&element.label).first().copied().unwrap_or_default().to_owned()
}

/// Whether `text` is the whole label, one of its texts, or several in their order, as an app's description of a row is.
fn is_labelled(element: &Element, text: &str, form: fn(&str) -> String) -> bool {
    let (wanted, parts) = (form(text), distinct_parts(&element.label));
    if form(&element.label) == wanted || parts.iter().any(|part| form(part) == wanted) {
        return true;
    }
    let all: Vec<_> = element.label.split(SEPARATOR).map(form).collect();
    let is_described = || is_run_of(&wanted, &Vec::from_iter(all.iter().map(String::as_str))) && !all.contains(&wanted);
    let is_whole = |label: &str| words(&form(label)) == words(&wanted);
    all.len() > 1
        && (is_whole(&parts.join(SEPARATOR)) || is_whole(&element.label) || !text.contains(SEPARATOR) && is_described())
}

/// In the app's own order, which a new font size or a rotation does not change.
fn in_tree_order(screen: &Screen) -> Vec<&Element> {
    let mut elements: Vec<_> = screen::showing(screen).collect();
    elements.sort_by_key(|element| element.tree_order);
    elements
}

pub fn shows(screen: &Screen, text: &str) -> bool {
    screen::showing(screen).any(|element| is_labelled(element, text, shape))
}

/// The page's heading: its first text, unless that scrolls with a list.
pub fn title(screen: &Screen) -> Option<&str> {
    let before_lists = screen::showing(screen).take_while(|element| !matches!(element.role(), Role::List | Role::Web));
    let mut texts = before_lists.filter(|element| element.role() == Role::Text).map(|element| element.label.as_str());
    // A clock or a date would never match again.
    texts.next().filter(|text| text.chars().count() <= 60 && text.starts_with(char::is_alphabetic))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Locator {
    /// The whole label, or one whole text of a row.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// Of several alike, the one that directly follows this text.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after: String,
    /// Of several alike, which, from 1.
    pub nth: Option<usize>,
    /// No count may differ either.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
}

impl Locator {
    /// The least that tells `element` from the rest of `screen`.
    pub fn of(element: &Element, screen: &Screen) -> Self {
        let role = element.role().name();
        // A field's label is often its hint, which goes when it has text.
        let by_id = !element.id.is_empty() && (element.label.is_empty() || element.role() == Role::Field);
        let first = first_part(element);
        let plain = if by_id {
            Self { id: element.id.clone(), role, ..Self::default() }
        } else {
            Self { text: first, role, ..Self::default() }
        };
        let is_it = |other: &Element| {
            (other.bounds, other.role, &other.label) == (element.bounds, element.role, &element.label)
        };
        let earlier = in_tree_order(screen)
            .into_iter()
            .take_while(|other| !is_it(other))
            .filter(|other| other.role() != Role::Link);
        let anchor = earlier.filter(|other| !other.label.is_empty() && other.label != element.label).last();
        let after = anchor.map(first_part).unwrap_or_default();
        let nth = plain.matches(screen).iter().position(|other| is_it(other)).map(|index| index + 1);
        let choices = [
            plain.clone(),
            Self { text: element.label.clone(), ..plain.clone() },
            Self { id: element.id.clone(), ..plain.clone() },
            Self { after, ..plain.clone() },
        ];
        let singles_out = |locator: &Self| matches!(locator.matches(screen)[..], [only] if is_it(only));
        choices.into_iter().find(singles_out).unwrap_or(Self { nth, ..plain })
    }

    /// All that is known of `element`, for when its screen is not, and any of it may be what told it apart.
    pub fn whole(element: &Element) -> Self {
        let plain = Self::of(element, &Screen::default());
        let text = if plain.text.is_empty() { String::new() } else { element.label.clone() };
        Self { text, id: element.id.clone(), ..plain }
    }

    pub fn validate(&self) -> Result<()> {
        if self.text.is_empty() && self.id.is_empty() && self.role.is_empty() {
            return Err(Error::invalid("its target is empty", "give a text, an id or a role"));
        }
        if self.nth == Some(0) {
            return Err(Error::invalid("nth is 0", "count from 1"));
        }
        if self.role.is_empty() { Ok(()) } else { named::<Role>("role", &self.role).map(drop) }
    }

    /// The exact matches, or if there are none, those that differ only in a count.
    pub fn matches<'a>(&self, screen: &'a Screen) -> Vec<&'a Element> {
        let mut found = self.matches_as(screen, folded);
        if found.is_empty() && !self.exact {
            found = self.matches_as(screen, shape);
        }
        // A heading that repeats its button, and a page that lies under a dialog, are not real alternatives.
        let preferences: [fn(&&Element) -> bool; 2] = [
            |element| !screen::has(element, State::Covered),
            |element| !matches!(element.role(), Role::Text | Role::Progress),
        ];
        for is_better in preferences {
            if found.iter().any(is_better) {
                found.retain(is_better);
            }
        }
        match self.nth {
            Some(nth) => found.into_iter().skip(nth.saturating_sub(1)).take(1).collect(),
            None => found,
        }
    }

    fn matches_as<'a>(&self, screen: &'a Screen, form: fn(&str) -> String) -> Vec<&'a Element> {
        let role = Role::from_name(&self.role);
        let (mut found, mut follows_anchor) = (Vec::new(), false);
        for element in in_tree_order(screen) {
            let fits = role
                .is_none_or(|role| role == element.role() || (role, element.role()) == (Role::List, Role::Picker))
                && (self.id.is_empty() || self.id == element.id)
                && (self.text.is_empty() || is_labelled(element, &self.text, form));
            if fits && (self.after.is_empty() || follows_anchor) {
                found.push(element);
            }
            // A link is only a piece of the text before it.
            if fits || !element.label.is_empty() && element.role() != Role::Link {
                follows_anchor = !fits && !self.after.is_empty() && is_labelled(element, &self.after, form);
            }
        }
        found
    }
}

impl std::fmt::Display for Locator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let part = |lead: &str, text: &str| (!text.is_empty()).then(|| format!("{lead}{}", quoted(text)));
        let role = Some(self.role.clone()).filter(|role| !role.is_empty());
        let nth = self.nth.map(|nth| format!("number {nth}"));
        let parts = [role, part("", &self.text), part("with id ", &self.id), part("after ", &self.after), nth];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buttons(labels: &[&str]) -> Screen {
        let button = |(number, label): (u32, &&str)| Element {
            r#ref: number,
            role: Role::Button.into(),
            label: (*label).to_owned(),
            bounds: Some(phoned_proto::v1::Rect { top: number as i32, ..Default::default() }),
            ..Element::default()
        };
        Screen { elements: (1..).zip(labels).map(button).collect(), ..Screen::default() }
    }

    fn found_again(then: &[&str], index: usize, now: &[&str]) -> Vec<u32> {
        let then = buttons(then);
        Locator::of(&then.elements[index], &then).matches(&buttons(now)).iter().map(|found| found.r#ref).collect()
    }

    #[test]
    fn a_count_may_change_and_a_name_or_an_amount_may_not() {
        for (then, now) in [("Inbox (3)", "Inbox (12)"), ("1 comment", "1.2K comments"), ("Likes: 0", "Likes: 7")] {
            assert_eq!(found_again(&[then], 0, &["Other", now]), [2], "{then}");
        }
        for (then, now) in [("Post 3", "Post 4"), ("3 Main Street", "4 Main Street"), ("Pay $3 now", "Pay $9 now")] {
            assert!(found_again(&[then], 0, &[now]).is_empty(), "{then}");
        }
    }

    #[test]
    fn a_row_is_found_by_its_description_or_by_its_texts_less_those_that_repeat() {
        let rows =
            buttons(&["Home | 1 | Away | 1", "Wi-Fi | Connected", "Paris | Paris Orly", "Paris", "Ada | 5 | Paid"]);
        let found = |text: &str| {
            let locator = Locator { text: text.to_owned(), ..Locator::default() };
            Vec::from_iter(locator.matches(&rows).iter().map(|found| found.r#ref))
        };
        assert_eq!(["Home | 1 | Away", "Wi-Fi, Connected", "Paris Orly", "Paris"].map(found), [[1], [2], [3], [4]]);
        for other in ["Ada | 5", "-5", "Home | 2 | Away", "Wi-Fi, Not connected", "Connected | Wi-Fi", "Paid Ada"] {
            assert!(found(other).is_empty(), "{other}");
        }
    }

    #[test]
    fn a_target_whose_screen_is_not_known_keeps_its_whole_label() {
        let locator = Locator::whole(&buttons(&["Visa | 4242"]).elements[0]);
        assert!(locator.matches(&buttons(&["Visa | 1881"])).is_empty());
        assert_eq!(locator.matches(&buttons(&["Visa | 1881", "Visa | 4242"]))[0].r#ref, 2);
    }

    #[test]
    fn nth_and_after_count_in_the_apps_own_order() {
        let mut screen = buttons(&["Like", "Sam", "Like", "Ada"]);
        screen.elements.iter_mut().for_each(|element| element.tree_order = 5 - element.r#ref);
        let like = Locator { text: "Like".to_owned(), ..Locator::default() };
        assert_eq!(Locator { nth: Some(1), ..like.clone() }.matches(&screen)[0].r#ref, 3);
        assert_eq!(Locator { after: "Sam".to_owned(), ..like }.matches(&screen)[0].r#ref, 1);
    }

    #[test]
    fn a_button_that_each_row_repeats_follows_its_row() {
        let then = ["Ada", "Remove", "Sam", "Remove"];
        assert_eq!(found_again(&then, 3, &["Sam", "Remove", "Ada", "Remove"]), [2]);
        assert!(found_again(&then, 3, &["Sam", "Ada", "Remove"]).is_empty());
    }

    #[test]
    fn counts_may_change_and_quantities_and_amounts_may_not() {
        for (then, now) in [("Inbox (3)", "Inbox (12)"), ("Likes: 3", "Likes: 1.2K"), ("1 message", "3 messages")] {
            assert_eq!(shape(then), shape(now));
        }
        for (then, now) in
            [("Book 2 tickets", "Book 20 tickets"), ("Amount: 5.00", "Amount: 5,000.00"), ("5.50 euros", "550 euros")]
        {
            assert_ne!(shape(then), shape(now));
        }
    }
}
