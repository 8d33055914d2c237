//! One read of the views, and of which app has them.

use std::collections::BTreeMap;

use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{Checkpoint, GetForegroundRequest, OwnerMessage, ReadViewsRequest, Rect, Screen, View};
use phoned_proto::{Error, Reason, Result};

use crate::screen;
use crate::tools::{Context, ToolOutput};

/// Stands for the version where there is no adb to tell it.
const UNKNOWN_VERSION: &str = "unknown";

pub struct ViewTree {
    /// A view of no size has its text and state removed.
    pub views: Vec<View>,
    pub screen: Screen,
    pub messages: Vec<OwnerMessage>,
    pub is_partial: bool,
}

impl ViewTree {
    pub async fn read(context: &Context) -> Result<Self> {
        let mut read = context.client.views().read_views(ReadViewsRequest {}).await?.into_inner();
        // A parent of no size stays, since the depths of what follows depend on it.
        let is_hidden =
            |view: &View| bounds(view).right <= bounds(view).left || bounds(view).bottom <= bounds(view).top;
        read.views
            .iter_mut()
            .filter(|view| is_hidden(view))
            .for_each(|view| (view.text, view.checked) = (String::new(), None));
        let screen = read.screen.unwrap_or_default();
        Ok(Self { views: read.views, screen, messages: read.owner_messages, is_partial: read.truncated })
    }

    pub fn package(&self) -> &str {
        screen::package(&self.screen)
    }

    pub async fn version(&mut self, context: &Context) -> Result<String> {
        let front = context.client.system().get_foreground(GetForegroundRequest {}).await?.into_inner();
        self.messages.extend(front.owner_messages);
        let is_same = front.app.is_some_and(|app| app.package == self.package());
        Ok(if is_same && !front.version.is_empty() { front.version } else { UNKNOWN_VERSION.to_owned() })
    }

    /// A sign-in page would look like an app that had changed all its ids.
    pub fn check_ordinary(&self) -> Result<()> {
        if self.screen.checkpoint() == Checkpoint::Unspecified {
            return Ok(());
        }
        Err(Error::new(Reason::HumanRequired, "this screen is for a person to get past", "look, and ask them"))
    }

    pub fn output(self, text: Result<String>) -> Result<ToolOutput> {
        let remark = if self.is_partial { "\n[the screen was too large to read whole]" } else { "" };
        let output = ToolOutput { checkpoint: self.screen.checkpoint(), ..ToolOutput::text(text? + remark) };
        Ok(output.with_messages(self.messages))
    }
}

pub fn bounds(view: &View) -> Rect {
    view.bounds.unwrap_or_default()
}

pub fn has_value(view: &View) -> bool {
    !view.text.is_empty() || view.checked.is_some()
}

/// The views that hold a value, by id. Those with none are under "".
pub fn by_id(views: &[View]) -> BTreeMap<&str, Vec<&View>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    views.iter().filter(|view| has_value(view)).for_each(|view| groups.entry(view.id.as_str()).or_default().push(view));
    groups
}

pub fn shown_id(id: &str) -> String {
    if id.is_empty() { "(no id)".to_owned() } else { format!("#{}", one_line(&clipped(id, 80)).replace(' ', "\\ ")) }
}

pub fn shown_value(view: &View) -> String {
    let state = view.checked.map_or("", |is_on| if is_on { " on" } else { " off" });
    format!("{}{state}", quoted(&clipped(&view.text, 80)))
}
