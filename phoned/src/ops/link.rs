//! Links in a text that takes taps itself. A finger there follows the link, and also ticks the box or presses the text.

use phoned_proto::v1::Role;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Flags;
use phoned_wire::frame::ViewAction;

use crate::device::Input;
use crate::gate::{Aimed, Done, Driver, Reply, address_of, links_in};

/// Follows the link with no finger. `None` if `aimed` is no such link.
pub async fn follow(driver: &Driver<'_>, aimed: &Aimed) -> Result<Option<Reply>> {
    let (screen, outline) = (&aimed.snapshot.screen, &aimed.snapshot.screen.outline);
    let link = aimed.item.as_ref().filter(|item| item.role() == Role::Link && aimed.given_point().is_none());
    let takes_taps = |text: &_| outline.node(*text).is(Flags::CHECKABLE | Flags::CLICKABLE);
    let Some((link, text)) = link.and_then(|link| Some((link, outline.parent(link.node).filter(takes_taps)?))) else {
        return Ok(None);
    };
    aimed.press_point()?;
    let node = outline.node(link.node);
    let can_ask = driver.display().abilities().has_companion && !node.is(Flags::SENSITIVE | Flags::MASKED);
    let nth = links_in(screen, text, &node.text).position(|other| other == link.node);
    let Some((view, nth)) = address_of(screen, text).zip(nth).filter(|_| can_ask) else {
        let message = format!("a finger on {} would also press the text around it", aimed.describe());
        return Err(Error::new(
            Reason::TargetCovered,
            message,
            format!("if that will do, tap {}", link.bounds().center()),
        ));
    };
    let action = ViewAction::Link { text: node.text.clone(), nth: nth as u32 };
    let channel = driver.send(&aimed.snapshot, Input::View { view, action }).await?;
    let done = Done {
        summary: format!("tapped {}", aimed.describe()),
        target: Some(link.element.clone()),
        point: None,
        channel,
    };
    Ok(Some(driver.report(&aimed.snapshot, driver.settle(&aimed.snapshot).await, done)))
}
