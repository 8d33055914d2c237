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
use crate::screen::{Item, Screen};

const PATIENCE: Duration = Duration::from_millis(800);
const MAX_MOVES: usize = 3;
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
}

impl Filling<'_> {
    pub async fn run(&self) -> Result<Filled> {
        let (masking, node, package) = (self.driver.masking(), self.node(), self.before.screen.package());
        let old = contents(node);
        let whole = if self.typed.append { format!("{old}{}", self.typed.text) } else { self.typed.text.to_owned() };
        // A password reads as dots and a secret as its mask, so neither can be written back.
        let is_old_known = !node.is(Flags::PASSWORD | Flags::MASKED);
        let is_met = |screen: &Screen| {
            self.find_again(screen).is_some_and(|now| self.is_right(screen.outline.node(now.node), &whole))
        };

        let mut expected = whole.clone();
        let has_secret = masking.secrets.mask(&mut expected) || (self.typed.append && node.is(Flags::MASKED));
        masking.fields.expect(package, node, expected, has_secret);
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
            let settled = self.driver.settle_on(PATIENCE, is_met).await;
            let screen = settled.as_ref().ok().map(|settled| &settled.snapshot.screen);
            let Some(now) = screen.and_then(|screen| Some((self.find_again(screen)?, screen))) else {
                return Ok(Filled { settled, channel, verified: false });
            };
            let (now, now_node, screen) = (now.0, now.1.outline.node(now.0.node), now.1);
            let verified = self.is_right(now_node, &whole);
            if verified {
                masking.fields.confirm(package, node);
            }
            // An emptied field shows its hint, which an older dump cannot tell from text.
            if verified || (whole.is_empty() && self.may_show_hint_as_text()) {
                return Ok(Filled { settled, channel, verified });
            }
            // The owner may have paused meanwhile, to type there themselves.
            self.driver.view().check_screen(screen)?;
            failure = Some(mismatch(now));
            // A field for tags or scanned codes takes its text and empties itself. That shows somewhere, if only for
            // a moment, and the text must not go in again.
            let (field, after) = (now.clone(), settled?.snapshot);
            if after.unchanged_since >= sent || after.screen.fingerprint != self.before.screen.fingerprint {
                break;
            }
            latest = Some((after, field));
        }
        Err(failure.unwrap_or_else(|| mismatch(self.field)))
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

    /// If the old text may have been a hint, an append has two right answers.
    fn is_right(&self, field: &Node, whole: &str) -> bool {
        let held = contents(field);
        let mut answers =
            [whole].into_iter().chain((self.typed.append && self.may_show_hint_as_text()).then_some(self.typed.text));
        answers.any(|answer| {
            if field.is(Flags::PASSWORD) {
                answer.encode_utf16().count() == held.encode_utf16().count()
                    || answer.chars().count() == held.chars().count()
            } else {
                let answer = self.driver.view().secrets().masked(answer.to_owned());
                // A dump takes text that equals the hint for the hint.
                answer == held || (self.before.is_dump() && answer == field.text)
            }
        })
    }
}

fn mismatch(field: &Item) -> Error {
    let value = &field.element.value;
    let message = format!("the text was typed, but the field holds {}", quoted(&clipped(value, 200)));
    let hint = "it may limit, filter or reformat its text; decide whether that will do";
    Error::new(Reason::TextMismatch, message, hint).with("value", value)
}

fn contents(field: &Node) -> &str {
    if field.is(Flags::SHOWING_HINT) { "" } else { &field.text }
}
