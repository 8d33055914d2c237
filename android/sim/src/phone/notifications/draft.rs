//! A notification as a test describes it, and what an app posts for that.

use phoned_wire::notifications::{Action, Message, semantic};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::{MESSAGES, Record};
use crate::phone::{Phone, clock};

/// The body of `POST /owner/notify`.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    pub package: String,
    title: String,
    text: String,
    tag: Option<String>,
    sender: Option<String>,
    #[serde(default)]
    conversation: String,
    reply: Option<bool>,
    #[serde(default, deserialize_with = "actions")]
    actions: Vec<Action>,
    #[serde(default)]
    needs_unlock: bool,
    #[serde(default)]
    ongoing: bool,
    pub count: Option<u32>,
}

/// The wire's `Action` ignores unknown keys, which here would hide a test's misspelling.
fn actions<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Action>, D::Error> {
    let known = json!(Action::default());
    let action = |entry| match entry {
        Value::String(title) => Ok(Action { title, ..Action::default() }),
        Value::Object(fields) => match fields.keys().find(|name| known.get(name).is_none()) {
            Some(name) => {
                Err(D::Error::custom(format_args!("unknown field `{name}` in an action, which is as {known}")))
            }
            None => serde_json::from_value(fields.into()).map_err(D::Error::custom),
        },
        _ => Err(D::Error::custom("an action is a title or an object")),
    };
    Vec::<Value>::deserialize(deserializer)?.into_iter().map(action).collect()
}

impl Draft {
    pub(super) fn untagged(package: &str, title: &str, text: &str) -> Self {
        Self {
            package: package.into(),
            title: title.into(),
            text: text.into(),
            tag: Some(String::new()),
            ..Self::default()
        }
    }

    /// One of a burst.
    pub fn numbered(&self, number: u32) -> Self {
        Self { tag: Some(format!("{} {number}", self.tag())), text: format!("{} {number}", self.text), ..self.clone() }
    }

    fn tag(&self) -> &str {
        self.tag.as_ref().unwrap_or(&self.title)
    }

    /// Empty if it is no conversation.
    fn sender(&self) -> &str {
        let is_chat = self.package == MESSAGES || !self.conversation.is_empty();
        self.sender.as_deref().unwrap_or(if is_chat { &self.title } else { "" })
    }

    fn all_actions(&self) -> Vec<Action> {
        let has_reply = self.reply.unwrap_or(self.package == MESSAGES && self.actions.is_empty());
        let reply = Action { title: "Reply".into(), takes_text: true, semantic: semantic::REPLY, ..Action::default() };
        let all = has_reply.then_some(reply).into_iter().chain(self.actions.clone());
        all.map(|action| Action { needs_unlock: action.needs_unlock || self.needs_unlock, ..action }).collect()
    }
}

impl Phone {
    pub fn post_draft(&mut self, draft: &Draft) {
        let mut record = Record::plain(&draft.package, draft.tag(), &draft.title, &draft.text);
        let content = &mut record.content;
        content.actions = draft.all_actions();
        (content.is_ongoing, content.can_dismiss) = (draft.ongoing, !draft.ongoing);
        if !draft.sender().is_empty() {
            if let Some(earlier) = self.notifications.find(&draft.package, draft.tag()) {
                content.messages.clone_from(&earlier.content.messages);
                content.conversation.clone_from(&earlier.content.conversation);
            }
            if !draft.conversation.is_empty() {
                content.conversation.clone_from(&draft.conversation);
            }
            content.is_group_conversation = !content.conversation.is_empty();
            let (sender, text) = (draft.sender().into(), draft.text.clone());
            content.messages.push(Message { sender, text, time_ms: clock::unix_us() / 1000, is_own: false });
        }
        self.post_notification(record);
    }
}
