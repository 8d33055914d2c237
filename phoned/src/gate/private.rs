//! What the `private` rule and the app filters keep from a caller, besides what its view does not show it.

use phoned_policy::shell::{Access, is_personal};
use phoned_policy::{Act, Rule};
use phoned_proto::v1::{FileInfo, FileKind};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Point;

use super::Run;
use crate::device::Strokes;
use crate::privacy::View;
use crate::screen::{Hosted, Screen, Withholding};

impl Run {
    /// Whether the owner has granted `private` in advance, so that such reads need no lease.
    pub fn may_read_private(&self) -> bool {
        self.view().is_granted(Rule::Private)
    }

    /// Whether reading `path` in that way needs `private`. `found` is what is there.
    pub fn is_private(&self, path: &str, found: Option<&FileInfo>, access: Access) -> bool {
        is_personal(path, access)
            && match found {
                Some(folder) if folder.kind() == FileKind::Folder => true,
                // To describe one file is to tell the caller the name that it gave.
                _ if access.only_names() => false,
                Some(file) => !self.gate.own_files.has(&self.view().token, file),
                // It may be there by the time that it is read.
                None => true,
            }
    }

    /// The rule that a change needs if it would also let the caller read `file`.
    pub fn rule_to_expose(&self, file: &FileInfo) -> Option<Rule> {
        (!self.may_read_private() && self.is_private(&file.path, Some(file), Access::ReadTree)).then_some(Rule::Private)
    }
}

/// What is withheld from a caller is not driven by it either: a notification's buttons can reply, or approve a payment.
pub fn check_not_withheld(view: &View, screen: &Screen, act: Act) -> Result<()> {
    let touched = touched_points(act);
    if view.unread_heads_up(screen).is_some_and(|area| touched.iter().any(|at| area.contains(*at))) {
        let message = "a notification may be over that point, and without the companion it cannot be read";
        return Err(Error::new(Reason::ScreenChanged, message, "wait a few seconds for it to go, and try again"));
    }
    let is_reached = |hosted: &Hosted| match act {
        Act::Tap(_) | Act::LongPress(_) | Act::Drag { .. } | Act::Path(_) | Act::Pinch(_) => {
            touched.iter().any(|at| hosted.is_at(&screen.outline, *at))
        }
        // The list around the notifications may offer to clear them all.
        Act::SetRange(view) | Act::Named { view, .. } => {
            view.window == hosted.node.window && screen.outline.node(view).bounds.overlaps(hosted.bounds)
        }
        Act::Swipe { from, to } => hosted.is_at(&screen.outline, from) && !hosted.is_scrolled_by(from, to),
        Act::Enter | Act::Key | Act::Type { field: None } => hosted.has_focus,
        Act::Type { .. } | Act::Leave | Act::Link(_) => false,
    };
    let Some((hosted, why)) = screen.withheld.iter().find(|(hosted, _)| is_reached(hosted)) else { return Ok(()) };
    let message = format!("that is on a {} which is withheld: {}", hosted.kind.name(), why.describe());
    Err(match why {
        Withholding::NeedsPrivate => {
            let hint = "launch its app instead, or ask for the rule when you take the lease (--allow private)";
            Error::new(Reason::PolicyDenied, message, hint).with("rule", Rule::Private)
        }
        Withholding::AppDenied | Withholding::AppUnknown => Error::new(Reason::AppDenied, message, "leave it alone"),
    })
}

/// Where a finger lands or, for a path and a pinch, all that it passes.
fn touched_points(act: Act) -> Vec<Point> {
    const SPACING: f64 = 8.0;
    let passed = |leg: &[Point]| std::iter::once(leg[0]).chain(Strokes::along([leg[0], leg[1]], SPACING));
    match act {
        Act::Tap(at) | Act::LongPress(at) | Act::Drag { from: at, .. } | Act::Swipe { from: at, .. } => vec![at],
        Act::Path(points) => points.windows(2).flat_map(passed).collect(),
        Act::Pinch(fingers) => fingers.iter().flat_map(|leg| passed(leg)).collect(),
        _ => Vec::new(),
    }
}
