//! The overlay's windows: where each is, and what it says and offers.

use std::sync::Arc;

use phoned_wire::owner::{Approval, Banner, Card, Readers};
use phoned_wire::{Point, Rect};
use tokio::time::Instant;

use super::seconds_until;
use crate::phone::layout::DESIGN_WIDTH;
use crate::phone::scene::{STATUS_BAR_HEIGHT, Scene};
use crate::phone::{MAIN_DISPLAY, Phone};

const BANNER_HEIGHT: i32 = 220;
const BUTTON_HEIGHT: i32 = 76;
const READER_MARK_WIDTH: i32 = 720;
const READER_MARK_HEIGHT: i32 = 144;
const PADDING: i32 = 12;
const DIALOG_WIDTH: i32 = 960;
const DIALOG_LINE_HEIGHT: i32 = 60;
/// How many characters fit on a line of the card or the approval, and how many lines either may have.
const DIALOG_COLUMNS: usize = 42;
const DIALOG_LINES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Go,
    DontAsk,
    Busy,
    Pause,
    Resume,
    Stop,
    Talk,
    SendTalk,
    CloseTalk,
    AllowOnce,
    AllowForTask,
    AllowAlways,
    Deny,
    OpenLiveView,
    CloseLiveView,
    TalkToBackground,
    Bring,
}

impl Button {
    pub fn label(self) -> &'static str {
        match self {
            Self::Go => "Go ahead",
            Self::DontAsk => "Don't ask for an hour",
            Self::Busy => "I'm busy, don't control",
            Self::Pause => "Pause",
            Self::Resume => "Resume",
            Self::Stop => "Stop",
            Self::Talk | Self::TalkToBackground => "Talk",
            Self::SendTalk => "Send",
            Self::CloseTalk => "Cancel",
            Self::AllowOnce => "Allow once",
            Self::AllowForTask => "Allow for this task",
            Self::AllowAlways => "Always allow this control in this app",
            Self::Deny => "Deny",
            Self::OpenLiveView => "Watch",
            Self::CloseLiveView => "Hide",
            Self::Bring => "Bring it to my screen",
        }
    }
}

pub struct Panel {
    pub bounds: Rect,
    pub lines: Vec<(String, Rect)>,
    pub buttons: Vec<(Button, Rect)>,
    pub inset: Option<Inset>,
}

/// A small picture of the background display.
pub struct Inset {
    pub bounds: Rect,
    pub scene: Arc<Scene>,
    /// What is outlined in it, in that display's coordinates.
    pub target: Option<Rect>,
}

impl Panel {
    /// All of a mark is its one button.
    pub fn button_at(&self, point: Point) -> Option<Button> {
        match self.buttons[..] {
            [(button @ (Button::Pause | Button::OpenLiveView), _)] => Some(button),
            _ => self.buttons.iter().find(|(_, bounds)| bounds.contains(point)).map(|(button, _)| *button),
        }
    }

    pub(super) fn move_to(&mut self, top: i32) {
        let down = top - self.bounds.top;
        let lines = self.lines.iter_mut().map(|(_, bounds)| bounds);
        let buttons = self.buttons.iter_mut().map(|(_, bounds)| bounds);
        let inset = self.inset.iter_mut().map(|inset| &mut inset.bounds);
        for bounds in lines.chain(buttons).chain(inset).chain([&mut self.bounds]) {
            (bounds.top, bounds.bottom) = (bounds.top + down, bounds.bottom + down);
        }
    }
}

impl Phone {
    /// Topmost first.
    pub(in crate::phone) fn panels(&self) -> Vec<Panel> {
        if !self.companion_bound() {
            return Vec::new();
        }
        let (controls, shown) = (&self.controls, &self.controls.shown);
        let mut banner = shown.banner.as_ref().map(|banner| self.banner(banner));
        let mut approval = shown.approval.as_ref().map(|approval| self.approval(approval));
        if let Some(approval) = &mut approval {
            self.clear_the_mark(banner.as_mut(), approval);
        }
        let above = banner.as_ref().map(|banner| banner.bounds);
        let mark = self.marked().map(|(readers, doing)| self.reader_mark(readers, doing, above));
        let above = mark.as_ref().map(|mark| mark.bounds).or(above);
        let background = shown.background.as_ref();
        let panels = [
            controls.paused.then(|| self.resume()),
            controls.talk.as_deref().map(|draft| self.talk_box(draft)),
            approval,
            shown.card.as_ref().map(|card| self.card(card)),
            banner,
            mark,
            background.map(|background| self.background_mark(&background.banner, above)),
            background.filter(|_| controls.is_live_view_open).map(|background| self.live_view(background)),
        ];
        panels.into_iter().flatten().collect()
    }

    pub(super) fn px(&self, size: i32) -> i32 {
        let display = self.display();
        size * display.right.min(display.bottom) / DESIGN_WIDTH
    }

    /// As near `top` as the display allows; by default just under the status bar. It includes the marks under it.
    pub(super) fn banner_at(&self, top: Option<i32>) -> Rect {
        let (display, height) =
            (self.display(), self.px(BANNER_HEIGHT) + self.reader_mark_height() + self.background_mark_height());
        let top = top.unwrap_or(0).min(display.bottom - height).max(self.px(STATUS_BAR_HEIGHT));
        Rect { top, bottom: top + height, ..display }
    }

    fn banner(&self, banner: &Banner) -> Panel {
        let with_mark = self.banner_at(self.controls.banner_top);
        let bounds = Rect { bottom: with_mark.top + self.px(BANNER_HEIGHT), ..with_mark };
        let waiting = if banner.waiting == 0 { String::new() } else { format!(" ({} waiting)", banner.waiting) };
        if banner.handed_back {
            let said = [joined(&banner.agent, ": ", &banner.note), banner.message.clone()];
            let lines = ["Over to you".to_owned()].into_iter().chain(said.into_iter().filter(|_| !self.locked));
            return self.panel(bounds, lines.collect(), &[Button::Pause]);
        }
        if self.locked {
            let call =
                if banner.needs_owner.is_empty() && banner.message.is_empty() { "" } else { "Unlock to read more" };
            let lines = vec![format!("An agent has this phone{waiting}"), call.into()];
            return self.panel(bounds, lines, &[Button::Pause, Button::Stop]);
        }
        let lines = vec![
            joined(&format!("{}{waiting}", banner.agent), ": ", &banner.note),
            banner.doing.clone(),
            joined(&banner.needs_owner, " - ", &banner.message),
        ];
        self.panel(bounds, lines, &[Button::Pause, Button::Talk, Button::Stop])
    }

    /// Beside the banner, on the side that has room.
    fn talk_box(&self, draft: &str) -> Panel {
        let banner = self.banner_at(self.controls.banner_top);
        let is_low = banner.center().y > self.display().center().y;
        let top = if is_low { banner.top - banner.height() } else { banner.bottom };
        let prompt = if self.is_outbox_full() { "Not sent: too many are waiting" } else { "Message to the agent:" };
        let hidden = draft.chars().count().saturating_sub(DIALOG_COLUMNS);
        let lines = vec![prompt.into(), draft.chars().skip(hidden).chain(['_']).collect()];
        self.panel(Rect { top, bottom: top + banner.height(), ..banner }, lines, &[Button::CloseTalk, Button::SendTalk])
    }

    /// Whom the readers' mark names, and what they do. Listeners are there only if no notification can name them.
    pub(super) fn marked(&self) -> Option<(&Readers, &'static str)> {
        let shown = &self.controls.shown;
        let listeners = shown.listeners.as_ref().filter(|_| !self.companion_may_post());
        shown
            .readers
            .as_ref()
            .map(|readers| (readers, "reading"))
            .or(listeners.map(|listeners| (listeners, "listening")))
    }

    /// Under the banner, with which it moves, or else at the top in the middle.
    fn reader_mark(&self, Readers { names, count }: &Readers, doing: &str, banner: Option<Rect>) -> Panel {
        let (middle, half) = (self.display().center().x, self.px(READER_MARK_WIDTH) / 2);
        let above = banner.unwrap_or(Rect::new(middle - half, 0, middle + half, self.px(STATUS_BAR_HEIGHT)));
        let bounds = Rect { top: above.bottom, bottom: above.bottom + self.reader_mark_height(), ..above };
        let who = names.first().filter(|_| !self.locked).map_or("An agent", String::as_str);
        let others = if *count > 1 { format!(" +{}", count - 1) } else { String::new() };
        self.panel(bounds, vec![format!("{who}{others} is {doing}")], &[Button::Pause])
    }

    fn reader_mark_height(&self) -> i32 {
        self.marked().map_or(0, |_| self.px(READER_MARK_HEIGHT))
    }

    fn resume(&self) -> Panel {
        let display = self.display();
        let (right, bottom) = (display.right - self.px(24), display.bottom - self.px(BANNER_HEIGHT + 24));
        let bounds = Rect::new(right - self.px(260), bottom - self.px(BUTTON_HEIGHT + 2 * PADDING), right, bottom);
        self.panel(bounds, Vec::new(), &[Button::Resume])
    }

    fn card(&self, card: &Card) -> Panel {
        let mut texts = vec!["An agent wants to use this phone".to_owned()];
        if !self.locked {
            let wish = if card.is_background { "work in the background" } else { "use this phone" };
            texts = vec![format!("{} wants to {wish}", card.agent), card.note.clone()];
            texts.extend(card.standing.iter().map(|grant| format!("You already let it {grant}")));
            texts.extend(card.grants.iter().map(|grant| format!("Go ahead also lets it {grant}")));
        }
        let status = match card.needs_unlock {
            true => "Unlock the phone to let it start".into(),
            false => countdown("Starting in", self.controls.card_ends),
        };
        let hides_grants = self.locked && !(card.grants.is_empty() && card.standing.is_empty());
        let dialog =
            self.dialog(&texts, status, if hides_grants { &[Button::Busy] } else { &[Button::Busy, Button::Go] });
        if self.locked || card.needs_unlock { dialog } else { self.with_row(dialog, Button::DontAsk) }
    }

    fn approval(&self, approval: &Approval) -> Panel {
        let status = countdown("Refused in", self.controls.approval_ends);
        if self.locked {
            return self.dialog(
                &["An agent asks for approval. Unlock to see what for.".into()],
                status,
                &[Button::Deny],
            );
        }
        let texts = [std::slice::from_ref(&approval.question), &approval.facts].concat();
        let buttons: &[_] = match approval.is_for_once {
            true => &[Button::Deny, Button::AllowOnce],
            false => &[Button::Deny, Button::AllowForTask, Button::AllowOnce],
        };
        let mut dialog = self.dialog(&texts, status, buttons);
        if approval.display != MAIN_DISPLAY {
            self.add_inset(&mut dialog, approval.display, approval.target);
            dialog.move_to(self.display().center().y - dialog.bounds.height() / 2);
        }
        if approval.offers_always { self.with_row(dialog, Button::AllowAlways) } else { dialog }
    }

    /// For a button whose label needs a row of its own.
    pub(super) fn with_row(&self, mut dialog: Panel, button: Button) -> Panel {
        let row = self.px(BUTTON_HEIGHT + PADDING);
        dialog.bounds.bottom += row;
        dialog.buttons.extend(self.panel(dialog.bounds, Vec::new(), &[button]).buttons);
        dialog.move_to(dialog.bounds.top - row / 2);
        dialog
    }

    fn dialog(&self, texts: &[String], status: String, buttons: &[Button]) -> Panel {
        let lines: Vec<_> = texts.iter().flat_map(|text| wrapped(text)).take(DIALOG_LINES).chain([status]).collect();
        let height = self.px(lines.len() as i32 * DIALOG_LINE_HEIGHT + BUTTON_HEIGHT + 4 * PADDING);
        let (centre, width) = (self.display().center(), self.px(DIALOG_WIDTH));
        let (left, top) = (centre.x - width / 2, centre.y - height / 2);
        self.panel(Rect::new(left, top, left + width, top + height), lines, buttons)
    }

    /// The lines share the height above one row of buttons, each as wide as its label needs.
    pub(super) fn panel(&self, bounds: Rect, lines: Vec<String>, buttons: &[Button]) -> Panel {
        let gap = self.px(PADDING);
        let (mut left, right, bottom) = (bounds.left + gap, bounds.right - gap, bounds.bottom - gap);
        let top = bottom - self.px(BUTTON_HEIGHT);
        let line_height = (top - bounds.top - gap / 2) / lines.len().max(1) as i32;
        let line_at = |row: i32| {
            let top = bounds.top + gap / 2 + row * line_height;
            Rect::new(bounds.left + gap, top, right, top + line_height)
        };
        let weight = |button: &Button| button.label().len() as i32 + 4;
        let (room, total) = (right + gap - left, buttons.iter().map(weight).sum::<i32>());
        let place = |button: &Button| {
            let width = room * weight(button) / total;
            left += width;
            (*button, Rect::new(left - width, top, left - gap, bottom))
        };
        Panel {
            bounds,
            lines: lines.into_iter().zip((0..).map(line_at)).collect(),
            buttons: buttons.iter().map(place).collect(),
            inset: None,
        }
    }
}

fn countdown(words: &str, end: Option<Instant>) -> String {
    format!("{words} {} s", end.map_or(0, seconds_until))
}

pub(super) fn joined(first: &str, separator: &str, second: &str) -> String {
    [first, if first.is_empty() || second.is_empty() { "" } else { separator }, second].concat()
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < DIALOG_COLUMNS) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
