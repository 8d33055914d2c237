//! The crate's front door: the loaded rules, and the questions that they answer.

use phoned_wire::Point;

use crate::read::{self, Page};
use crate::words::{self, Lexicon, OwnerRule};
use crate::{Act, Checkpoint, Fact, FieldKind, NodeId, Outline, Rule, RulesError, Sight, Verdict, judge};

#[derive(Clone, Debug)]
pub struct Rules {
    pub(crate) built_in: Lexicon,
    /// Kept apart, so that nothing an owner writes can make an exception to a built-in rule.
    pub(crate) owner: Vec<OwnerRule>,
}

impl Rules {
    pub fn built_in() -> Self {
        let built_in = words::load_built_in().expect("the embedded rule files are valid, as every test shows");
        Self { built_in, owner: Vec::new() }
    }

    /// The built-in rules and those in `text`, the content of the owner's file.
    pub fn with_owner_rules(text: &str) -> Result<Self, RulesError> {
        let owner = words::load_owner(text)?;
        Ok(Self { owner, ..Self::built_in() })
    }

    pub fn judge(&self, outline: &Outline, act: Act, sight: Sight) -> Verdict {
        judge::judge(self, outline, act, sight)
    }

    /// The action of that name, on a notification of `package` with that title and text. It is `forbidden`
    /// where the notification is a checkpoint, and that names its kind.
    pub fn judge_notification_action(&self, package: &str, title_and_text: [&str; 2], action: &str) -> Verdict {
        judge::notification::judge(self, package, title_and_text, action)
    }

    /// What the screen in front shows of a payment or a message, for an act whose control says nothing of it.
    pub fn stakes(&self, outline: &Outline, rule: Rule) -> Vec<Fact> {
        read::front_windows(outline).flat_map(|window| Page::new(self, outline, window).stakes(rule)).collect()
    }

    /// Whether what a field holds is worth nothing once it is replaced, as a search or a web address is.
    pub fn is_query(&self, outline: &Outline, field: NodeId) -> bool {
        read::exists(outline, field) && Page::new(self, outline, field.window).is_search_box(field)
    }

    /// A node that is not in `outline` is plain.
    pub fn field(&self, outline: &Outline, field: NodeId) -> FieldKind {
        if read::exists(outline, field) {
            Page::new(self, outline, field.window).field_kind(field)
        } else {
            FieldKind::Plain
        }
    }

    /// `None` if there is no field at `point`.
    pub fn field_at(&self, outline: &Outline, point: Point) -> Option<FieldKind> {
        let hit = outline.hit(point)?;
        let page = Page::new(self, outline, hit.window);
        page.field_at(point, hit.node).map(|field| page.field_kind(field))
    }

    pub fn checkpoint(&self, outline: &Outline) -> Option<Checkpoint> {
        read::front_windows(outline).filter_map(|window| Page::new(self, outline, window).checkpoint()).min()
    }
}
