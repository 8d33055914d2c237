//! Sets a focused field's text by the first route that it heeds, and reads it back.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::Channel;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::{Flags, Node};

use tokio::time::Instant;

use crate::device::TextRoute;
use crate::gate::{Driver, Text};
use crate::privacy::{Settled, Snapshot};
use crate::screen::entry::{boxes_from, contents, joined, says_the_same};
use crate::screen::{Item, Screen};

const PATIENCE: Duration = Duration::from_millis(800);
const MAX_MOVES: usize = 3;
const MAX_QUOTED_CHARS: usize = 200;
const ROUTES: [TextRoute; 3] = [TextRoute::Action, TextRoute::InputConnection, TextRoute::Keys];

pub struct Filling<'a> {
    pub driver: &'a Driver<'a>,
    pub before: &'a Snapshot,
    pub field: &'a Item,
    pub typed: Text<'a>,
}

pub struct Filled {
    pub settled: Result<Settled>,
    pub channel: Channel,
    pub verified: bool,
    /// For the summary: what the field holds, if the app laid the text out in its own way.
    pub reshaped: String,
}

impl Filling<'_> {
    pub async fn run(&self) -> Result<Filled> {
        let (masking, node, package) = (self.driver.masking(), self.node(), self.before.screen.package());
        let old = contents(node);
        let whole = if self.typed.append { format!("{old}{}", self.typed.text) } else { self.typed.text.to_owned() };
        // A password reads as dots and a secret as its mask, so neither can be written back.
        let is_old_known = !node.is(Flags::PASSWORD | Flags::MASKED);
        let is_met = |screen: &Screen| self.read_back(screen, &whole).is_some();

        let mut expected = whole.clone();
        let has_secret = masking.secrets.mask(&mut expected) || (self.typed.append && node.is(Flags::MASKED));
        let filled_in = (self.typed.append && node.is(Flags::MASKED)).then(|| masking.secrets.fill_in(old).ok());
        let unmasked = filled_in.flatten().map_or_else(|| whole.clone(), |old| old + self.typed.text);
        masking.fields.expect(package, node, unmasked, expected, has_secret);
        // Each route is judged on the latest read.
        let (mut failure, mut latest) = (None, None);
        for route in ROUTES {
            let sent = Instant::now();
            let typed = match (route, &failure) {
                (TextRoute::Keys, Some(_)) => break,
                // After a route that seemed to do nothing, set the whole text: that is right even if it acts late.
                (_, Some(_)) if is_old_known => Text { text: &whole, append: false, ..self.typed },
                // Nothing would show whether it did act, and a second try would then add the text twice.
                (_, Some(_)) if self.typed.append => break,
                _ => self.typed,
            };
            let Some(channel) = self.send(&mut latest, typed, route).await? else { continue };
            let mut settled = self.driver.settle_on(PATIENCE, is_met).await;
            // The rest of a secret would not be known for one, and so would not be masked.
            if !has_secret {
                settled = self.fill_boxes(settled, &whole, route).await?;
            }
            let screen = settled.as_ref().ok().map(|settled| &settled.snapshot.screen);
            let Some((now, screen)) = screen.and_then(|screen| Some((self.find_again(screen)?, screen))) else {
                return Ok(Filled { settled, channel, verified: false, reshaped: String::new() });
            };
            let reshaped = self.read_back(screen, &whole);
            let verified = reshaped.is_some();
            if verified {
                masking.fields.confirm(package, node);
            }
            // An emptied field shows its hint, which an older dump cannot tell from text.
            if verified || (whole.is_empty() && self.may_show_hint_as_text()) {
                return Ok(Filled { settled, channel, verified, reshaped: reshaped.unwrap_or_default() });
            }
            // The owner may have paused meanwhile, to type there themselves.
            self.driver.view().check_screen(screen)?;
            failure = Some(mismatch(screen, now, &whole));
            // A field for tags or scanned codes takes its text and empties itself. That shows somewhere, if only for
            // a moment, and the text must not go in again.
            let (field, after) = (now.clone(), settled?.snapshot);
            if after.unchanged_since >= sent || after.screen.fingerprint != self.before.screen.fingerprint {
                break;
            }
            latest = Some((after, field));
        }
        Err(failure.unwrap_or_else(|| mismatch(&self.before.screen, self.field, &whole)))
    }

    /// Boxes that cut a pasted code short and pass focus on take the rest one box at a time.
    async fn fill_boxes(&self, mut settled: Result<Settled>, whole: &str, route: TextRoute) -> Result<Result<Settled>> {
        let mut done = 0;
        while let Ok(Settled { snapshot, .. }) = &settled
            && let Some((next, held)) = self.next_box(&snapshot.screen)
            && let Some(rest) = whole.strip_prefix(&held).filter(|rest| !rest.is_empty() && held.len() > done)
        {
            let rest = Text { text: rest, append: false, ..self.typed };
            if self.driver.type_text(snapshot, Some(next), rest, route).await?.is_none() {
                break;
            }
            done = held.len();
            settled = self.driver.settle(snapshot).await;
        }
        Ok(settled)
    }

    /// The first empty box after the field, if the app has given it focus, and what those before it hold.
    fn next_box<'s>(&self, screen: &'s Screen) -> Option<(&'s Item, String)> {
        let (field, focused) = (self.find_again(screen)?.node, screen.focused_field()?);
        let nodes = &screen.outline.window(field).nodes;
        let boxes = boxes_from(nodes, field.index);
        let full = boxes.iter().position(|place| contents(&nodes[*place]).is_empty())?;
        ((focused.node.window, focused.node.index) == (field.window, boxes[full]))
            .then(|| (focused, joined(nodes, &boxes[..full])))
    }

    /// The phone knows the field by its bounds, and types nothing if the keyboard has moved it since the read. It is
    /// then found again, provided that the very same field still has focus.
    async fn send(
        &self,
        latest: &mut Option<(Arc<Snapshot>, Item)>,
        typed: Text<'_>,
        route: TextRoute,
    ) -> Result<Option<Channel>> {
        let mut moves = 0;
        loop {
            let (on, field) = latest.as_ref().map_or((self.before, self.field), |(on, field)| (on, field));
            let refusal = match self.driver.type_text(on, Some(field), typed, route).await {
                Err(error) if error.reason == Reason::NoField && moves < MAX_MOVES => error,
                sent => return sent,
            };
            let now = self.driver.settle_on(PATIENCE, |_| true).await?.snapshot;
            let is_same =
                |other: &&Item| other.identity == field.identity && other.element.value == field.element.value;
            let moved = now.screen.focused_field().filter(is_same).cloned().ok_or(refusal)?;
            (*latest, moves) = (Some((now, moved)), moves + 1);
        }
    }

    fn node(&self) -> &Node {
        self.before.screen.outline.node(self.field.node)
    }

    fn may_show_hint_as_text(&self) -> bool {
        self.before.is_dump() && self.node().hint.is_empty()
    }

    fn find_again<'s>(&self, screen: &'s Screen) -> Option<&'s Item> {
        let is_same_kind = |other: &&Item| {
            other.element.id == self.field.element.id && screen.package() == self.before.screen.package()
        };
        screen.by_identity(self.field.identity).or_else(|| screen.focused_field().filter(is_same_kind))
    }

    /// What the field may rightly hold.
    fn answers(&self, whole: &str) -> Vec<String> {
        let (mut answers, old) = (vec![whole.to_owned()], contents(self.node()));
        // The old text may have been a hint.
        if self.typed.append && self.may_show_hint_as_text() {
            answers.push(self.typed.text.to_owned());
        }
        // The commas of a number move as it grows.
        let digits = old.replace(',', "");
        if self.typed.append && digits != old && says_the_same(&digits, old) {
            answers.push(digits + self.typed.text);
        }
        answers
    }

    /// `None` unless the field holds the text. Then [`Filled::reshaped`].
    fn read_back(&self, screen: &Screen, whole: &str) -> Option<String> {
        let id = self.find_again(screen)?.node;
        let (field, nodes) = (screen.outline.node(id), &screen.outline.window(id).nodes);
        let held = contents(field);
        let spread = if held.is_empty() { String::new() } else { joined(nodes, &boxes_from(nodes, id.index)) };
        let saying = |who: &str, text: &str| Some(format!("; {who} {}", quoted(&clipped(text, MAX_QUOTED_CHARS))));
        self.answers(whole).into_iter().find_map(|answer| {
            if field.is(Flags::PASSWORD) {
                let is_as_long = |held: &str| {
                    answer.encode_utf16().count() == held.encode_utf16().count()
                        || answer.chars().count() == held.chars().count()
                };
                return (is_as_long(held) || is_as_long(&spread)).then(String::new);
            }
            let answer = self.driver.view().secrets().masked(answer);
            // A dump takes text that equals the hint for the hint.
            if answer == held || (self.before.is_dump() && answer == field.text) {
                Some(String::new())
            } else if field.is(Flags::MASKED) {
                // A field that held the secret in any form would have been given its placeholder.
                None
            } else if says_the_same(&answer, held) {
                saying("the field holds", held)
            } else {
                saying("the boxes hold", &spread).filter(|_| says_the_same(&answer, &spread))
            }
        })
    }
}

fn mismatch(screen: &Screen, field: &Item, whole: &str) -> Error {
    let nodes = &screen.outline.window(field.node).nodes;
    let boxes = boxes_from(nodes, field.node.index);
    let spread = joined(nodes, &boxes);
    let is_open = boxes.iter().all(|place| !nodes[*place].is(Flags::PASSWORD | Flags::MASKED));
    let value =
        if is_open && !spread.is_empty() && whole.starts_with(&spread) { &spread } else { &field.element.value };
    let message = format!("the text was typed, but the field holds {}", quoted(&clipped(value, MAX_QUOTED_CHARS)));
    let hint = "it may limit, filter or reformat its text; decide whether that will do";
    Error::new(Reason::TextMismatch, message, hint).with("value", value)
}
