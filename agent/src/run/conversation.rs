//! The conversation, which only grows between one shrinking and the next, so that prompt caches keep working.
//!
//! Shrinking rewrites all of it as one user message. No assistant message survives that, and so neither does any
//! reasoning that a provider has bound to the text before it.

use phoned_proto::text::{clipped, one_line};

use super::prompt;
use crate::model::{AssistantMessage, Message};
use crate::speaker::Speaker;

/// A batch ends after this many results, or sooner if they are long.
const BATCH_RESULTS: usize = 6;
const BATCH_BYTES: usize = 24_000;
const KEPT_WHOLE: usize = 2;
/// When the prompt did not fit.
const TIGHT_CAPSULES: usize = 12;
const TIGHT_CHARS: usize = 2400;

pub struct Observation {
    /// Such as `3. tap "Wi-Fi"`.
    pub heading: String,
    pub text: String,
    pub capsule: String,
    pub png: Option<Vec<u8>>,
    pub is_screen: bool,
    pub is_note: bool,
    /// The reply that asked for it.
    pub said: Option<AssistantMessage>,
}

impl Observation {
    pub fn remark(heading: &str, text: String) -> Self {
        let capsule = one_line(&text);
        Self { heading: heading.to_owned(), text, capsule, png: None, is_screen: false, is_note: true, said: None }
    }
}

enum ConversationEntry {
    Words(String),
    /// A correction or a warning, which is dropped once it is old.
    Notice(String),
    Prose(AssistantMessage),
    Observation(Observation),
}

#[derive(Default)]
pub struct Conversation {
    entries: Vec<ConversationEntry>,
    /// How many entries have been shrunk.
    shrunk: usize,
    is_tight: bool,
}

impl Conversation {
    pub fn add_words(&mut self, from: Speaker, text: &str) {
        self.entries.push(ConversationEntry::Words(prompt::words(from, text)));
    }

    /// One of the agent's own sentences that holds for the whole run.
    pub fn add_rule(&mut self, text: &str) {
        self.entries.push(ConversationEntry::Words(prompt::notice(text)));
    }

    pub fn add_notice(&mut self, text: &str) {
        self.entries.push(ConversationEntry::Notice(prompt::notice(text)));
    }

    pub fn add_prose(&mut self, said: AssistantMessage) {
        self.entries.push(ConversationEntry::Prose(said));
    }

    pub fn add(&mut self, observation: Observation) {
        self.entries.push(ConversationEntry::Observation(observation));
    }

    pub fn shrink_if_due(&mut self) {
        let sizes: Vec<_> = observations(&self.entries[self.shrunk..]).map(|(_, seen)| seen.text.len()).collect();
        if sizes.len() > BATCH_RESULTS || (sizes.len() > KEPT_WHOLE && sizes.iter().sum::<usize>() > BATCH_BYTES) {
            self.shrink();
        }
    }

    pub fn shrink(&mut self) {
        self.shrunk = self.entries.len();
    }

    pub fn is_just_shrunk(&self) -> bool {
        self.shrunk > 0 && self.shrunk == self.entries.len()
    }

    /// Shrinks as far as it can. False if it was that small already.
    pub fn tighten(&mut self) -> bool {
        let had_room = !self.is_tight || self.shrunk < self.entries.len();
        self.is_tight = true;
        self.shrink();
        had_room
    }

    pub fn messages(&self, with_images: bool) -> Vec<Message> {
        let mut messages = self.shrunk_messages(with_images);
        for entry in &self.entries[self.shrunk..] {
            match entry {
                ConversationEntry::Words(text) | ConversationEntry::Notice(text) => {
                    messages.push(Message::User(text.clone()))
                }
                ConversationEntry::Prose(said) => messages.push(Message::Assistant(said.raw.clone())),
                ConversationEntry::Observation(seen) => {
                    messages.extend(seen.said.iter().map(|said| Message::Assistant(said.raw.clone())));
                    let text = prompt::data(&format!("{}\n{}", seen.heading, seen.text));
                    match seen.said.as_ref().and_then(|said| said.ids.split_first()) {
                        None => messages.push(Message::User(text)),
                        Some((id, others)) => {
                            messages.push(Message::Result { id: id.clone(), text });
                            // They were chosen for a screen that the first call may have changed.
                            let text = prompt::notice("Not run: call one tool at a time.");
                            messages
                                .extend(others.iter().map(|id| Message::Result { id: id.clone(), text: text.clone() }));
                        }
                    }
                    messages.extend(picture(seen, with_images));
                }
            }
        }
        messages
    }

    fn shrunk_messages(&self, with_images: bool) -> Vec<Message> {
        let entries = &self.entries[..self.shrunk];
        let nth_last = |count: usize| observations(entries).rev().take(count).last().map_or(0, |(index, _)| index);
        let whole_from = nth_last(if self.is_tight { 1 } else { KEPT_WHOLE });
        let capsules_from = if self.is_tight { nth_last(TIGHT_CAPSULES) } else { 0 };
        let last_screen = observations(entries).rfind(|(_, seen)| seen.is_screen).map(|(index, _)| index);

        let (mut messages, mut capsules) = (Vec::new(), Vec::new());
        let flush = |messages: &mut Vec<Message>, capsules: &mut Vec<String>| {
            if !capsules.is_empty() {
                messages.push(Message::User(prompt::data(&std::mem::take(capsules).join("\n"))));
            }
        };
        for (index, entry) in entries.iter().enumerate() {
            match entry {
                ConversationEntry::Observation(seen) if index >= whole_from || Some(index) == last_screen => {
                    flush(&mut messages, &mut capsules);
                    let text = clipped(&seen.text, if self.is_tight { TIGHT_CHARS } else { usize::MAX });
                    messages.push(Message::User(prompt::data(&format!("{}\n{text}", seen.heading))));
                    messages.extend(picture(seen, with_images).filter(|_| index >= nth_last(1)));
                }
                ConversationEntry::Observation(seen) if index >= capsules_from || seen.is_note => {
                    capsules.push(format!("{} → {}", seen.heading, seen.capsule));
                }
                ConversationEntry::Notice(_) if index < nth_last(1) => {}
                ConversationEntry::Words(text) | ConversationEntry::Notice(text) => {
                    flush(&mut messages, &mut capsules);
                    messages.push(Message::User(text.clone()));
                }
                ConversationEntry::Observation(_) | ConversationEntry::Prose(_) => {}
            }
        }
        flush(&mut messages, &mut capsules);
        messages
    }
}

fn observations(entries: &[ConversationEntry]) -> impl DoubleEndedIterator<Item = (usize, &Observation)> {
    entries.iter().enumerate().filter_map(|(index, entry)| match entry {
        ConversationEntry::Observation(seen) => Some((index, seen)),
        _ => None,
    })
}

fn picture(seen: &Observation, with_images: bool) -> Option<Message> {
    let png = seen.png.as_ref()?;
    let blind = || Message::User(prompt::notice("You cannot see pictures. Work from the text, or hand_back."));
    Some(if with_images { Message::Image(png.clone()) } else { blind() })
}
