//! Names a view so that the phone finds that very one again, and finds what such a name stands for.

use phoned_policy::{Act, NodeId};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Flags;
use phoned_wire::frame::{ViewAction, ViewAddress};

use crate::screen::Screen;

const MAX_TEXTS: usize = 6;
/// The companion cuts a long text short, and compares only beginnings.
const MAX_TEXT_CHARS: usize = 100;

/// `None` on a read that gives its windows no ids, as a dump does.
pub fn address_of(screen: &Screen, view: NodeId) -> Option<ViewAddress> {
    // The phone does not have these as the daemon does, and a secret must not travel back to it.
    let is_unlike = Flags::MASKED | Flags::WITHHELD | Flags::PASSWORD | Flags::SENSITIVE | Flags::LINK;
    let (outline, node) = (&screen.outline, screen.outline.node(view));
    let inner = outline.subtree(view).map(|id| outline.node(id)).filter(|inner| !inner.is(is_unlike));
    let texts = inner.flat_map(|inner| [&inner.text, &inner.description]).filter(|text| !text.is_empty());
    Some(ViewAddress {
        window: outline.window(view).id?,
        bounds: node.bounds,
        class: node.class.clone(),
        id: node.id.clone(),
        texts: texts.take(MAX_TEXTS).map(|text| text.chars().take(MAX_TEXT_CHARS).collect()).collect(),
    })
}

/// The links in a view's text that say `text`.
pub fn links_in(screen: &Screen, view: NodeId, text: &str) -> impl Iterator<Item = NodeId> {
    screen.outline.children(view).filter(move |id| {
        let link = screen.outline.node(*id);
        link.is(Flags::LINK) && !link.is(Flags::LINK_CONTINUED) && link.text == text
    })
}

/// What the policy is to judge for `action` on the view that has `address`.
pub(super) fn act_on<'a>(screen: &Screen, address: &ViewAddress, action: &'a ViewAction) -> Result<Act<'a>> {
    let outline = &screen.outline;
    let is_meant = |id: &NodeId| {
        let node = outline.node(*id);
        let offers = match action {
            ViewAction::Named(named) => node.actions.contains(named),
            ViewAction::Link { text, nth } => links_in(screen, *id, text).nth(*nth as usize).is_some(),
            ViewAction::SetRange { .. } => node.is(Flags::SETS_RANGE),
        };
        offers && node.bounds == address.bounds && address_of(screen, *id).as_ref() == Some(address)
    };
    let mut views = (0..screen.tree().windows.len()).flat_map(|window| outline.nodes(window)).filter(is_meant);
    match (views.next(), views.next(), action) {
        (Some(view), None, ViewAction::Named(named)) => Ok(Act::Named { view, name: &named.name }),
        (Some(view), None, ViewAction::SetRange { .. }) => Ok(Act::SetRange(view)),
        (Some(view), None, ViewAction::Link { text, nth }) => {
            let link = links_in(screen, view, text).nth(*nth as usize).unwrap_or(view);
            outline.clear_point(link).map(Act::Tap).map_err(|_| Error::internal("a link that was clear is covered"))
        }
        _ => {
            let message = "the view cannot be told from another in the same place";
            Err(Error::new(Reason::TargetAmbiguous, message, "use a tap or a swipe instead"))
        }
    }
}
