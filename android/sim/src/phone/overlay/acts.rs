//! What pressing the controls does, and who may press them.

use phoned_wire::doctor::ResumeButton;
use phoned_wire::owner::{Answer, OwnerAct, OwnerEvent};

use super::background_banner;
use super::panels::Button;
use crate::phone::keys::Key;
use crate::phone::log::Via;
use crate::phone::{Phone, clock};

/// With this many events waiting, Talk is refused, and the oldest event of another kind makes room for a new one.
const OUTBOX_LIMIT: usize = 200;
/// From this API level a finger no longer cancels a service's gesture.
const API_KEEPING_GESTURES: u32 = 37;

impl Phone {
    pub fn set_paused(&mut self, paused: bool) {
        if paused && !self.controls.paused {
            self.controls.paused_unix_us = clock::unix_us();
            self.end_gestures();
        }
        self.controls.paused = paused;
    }

    fn end_gestures(&mut self) {
        self.end_gesture();
        self.on_background(Self::end_gesture);
    }

    fn end_gesture(&mut self) {
        self.screen.gesture_epoch += 1;
        self.cancel_touch_from(Via::Companion);
    }

    /// The owner presses `button` wherever it is. The error says why they cannot.
    pub fn press_as_owner(&mut self, button: Button) -> Result<(), String> {
        let shown = &self.controls.shown;
        let anything_up = shown.card.is_some()
            || shown.banner.is_some()
            || shown.approval.is_some()
            || shown.background.is_some()
            || self.marked().is_some();
        let offered = self.screen.scene.buttons().any(|(offered, _)| offered == button);
        if button == Button::Pause && anything_up || offered && self.screen_on {
            return self.press_button(button, Via::Finger);
        }
        let reason = match () {
            () if !self.companion_bound() => "the companion is not running",
            () if !self.screen_on => "the screen is off",
            () if self.locked => "the phone is locked, or nothing that has it is up",
            () => "nothing that has it is up",
        };
        Err(format!("{:?} is not on the screen: {reason}", button.label()))
    }

    pub fn describe_resume(&self) -> ResumeButton {
        let shown = self.screen.scene.buttons().find(|(button, _)| *button == Button::Resume);
        let ignored = self.controls.resumes_ignored;
        shown.map(|(_, bounds)| ResumeButton { bounds, armed: true, ignored }).unwrap_or_default()
    }

    /// With an `id`, only if that is the approval that shows: the owner has read it, and another may have come since.
    pub fn answer_as_owner(&mut self, button: Button, id: Option<u64>) -> Result<(), String> {
        match id.filter(|id| self.controls.shown.approval.as_ref().is_none_or(|asked| asked.id != *id)) {
            Some(id) => Err(format!("approval {id} is not up")),
            None => self.press_as_owner(button),
        }
    }

    /// Presses `button`, after opening the live view if that is what it takes.
    pub fn reach_as_owner(&mut self, button: Button) -> Result<(), String> {
        let is_offered = self.screen.scene.buttons().any(|(offered, _)| offered == button);
        if !is_offered && self.press_as_owner(Button::OpenLiveView).is_ok() {
            self.refresh();
        }
        self.press_as_owner(button)
    }

    /// Opens Talk with `button`, writes `text` in it and sends it.
    pub fn talk(&mut self, button: Button, text: &str) -> Result<(), String> {
        if button == Button::Talk { self.press_as_owner(button) } else { self.reach_as_owner(button) }?;
        self.controls.talk = Some(text.to_owned());
        self.send_talk()
    }

    /// Puts a finger on a bare part of the banner, or lifts it.
    pub fn rest_finger(&mut self, down: bool) -> Result<(), String> {
        if down && self.controls.shown.banner.is_none() {
            return Err("the banner is not on the screen".into());
        }
        if down && self.identity.api < API_KEEPING_GESTURES {
            self.end_gesture();
        }
        self.controls.finger_resting = down;
        Ok(())
    }

    pub(in crate::phone) fn press_button(&mut self, button: Button, via: Via) -> Result<(), String> {
        let is_finger = via == Via::Finger || button == Button::Resume && self.faults.resume_trusts_injection;
        if !is_finger && !matches!(button, Button::Pause | Button::Stop | Button::Busy | Button::Deny) {
            self.controls.resumes_ignored += u32::from(button == Button::Resume);
            return Err("that needs a finger".into());
        }
        let shown = &self.controls.shown;
        let answer = |answer| shown.approval.as_ref().map(|asked| OwnerAct::Answer { approval: asked.id, answer });
        let act = match button {
            Button::Go => shown.card.as_ref().map(|card| OwnerAct::Go { card: card.id }),
            Button::DontAsk => shown.card.as_ref().map(|card| OwnerAct::DontAsk { card: card.id }),
            Button::Busy => Some(OwnerAct::Busy {}),
            Button::AllowOnce => answer(Answer::AllowOnce),
            Button::AllowForTask => answer(Answer::AllowForTask),
            Button::AllowAlways => answer(Answer::AllowAlways),
            Button::Deny => answer(Answer::Deny),
            Button::Pause | Button::Resume => {
                self.set_paused(button == Button::Pause);
                Some(if button == Button::Pause { OwnerAct::Pause {} } else { OwnerAct::Resume {} })
            }
            Button::Stop => {
                self.end_gestures();
                self.controls.stopped_by = Some(self.emit(OwnerAct::Stop {}));
                None
            }
            Button::OpenLiveView | Button::CloseLiveView => {
                self.controls.is_live_view_open = button == Button::OpenLiveView;
                None
            }
            Button::Bring => shown.background.as_ref().map(|it| OwnerAct::BringToScreen { display: it.display }),
            Button::Talk | Button::TalkToBackground => {
                let is_background = button == Button::TalkToBackground;
                if self.controls.talk.is_none() || self.controls.talk_is_background != is_background {
                    let banner = if is_background { background_banner(shown) } else { shown.banner.as_ref() };
                    self.controls.talk_question = banner.and_then(|banner| banner.question);
                    self.controls.talk_is_background = is_background;
                }
                self.controls.talk.get_or_insert_default();
                None
            }
            Button::CloseTalk => {
                self.controls.talk = None;
                None
            }
            Button::SendTalk => return self.send_talk(),
        };
        if let Some(act) = act {
            self.emit(act);
        }
        Ok(())
    }

    pub(super) fn is_outbox_full(&self) -> bool {
        self.controls.outbox.len() >= OUTBOX_LIMIT
    }

    fn send_talk(&mut self) -> Result<(), String> {
        if self.is_outbox_full() {
            return Err("too many messages are waiting for the daemon".into());
        }
        let text = self.controls.talk.take_if(|text| !text.trim().is_empty()).ok_or("the message is empty")?;
        self.emit(OwnerAct::Talk {
            text,
            question: self.controls.talk_question,
            background: self.controls.talk_is_background,
        });
        Ok(())
    }

    /// Returns the event's id.
    fn emit(&mut self, act: OwnerAct) -> String {
        let is_full = self.is_outbox_full();
        let controls = &mut self.controls;
        let is_expendable = |(_, event): &(u64, OwnerEvent)| !matches!(event.act, OwnerAct::Talk { .. });
        if is_full && let Some(oldest) = controls.outbox.iter().position(is_expendable) {
            controls.outbox.remove(oldest);
        }
        let id = hex::encode(rand::random::<[u8; 16]>());
        controls.events_made += 1;
        controls.outbox.push((controls.events_made, OwnerEvent { id: id.clone(), act }));
        id
    }

    /// Talk is on the main display, and gets no key that is sent to another.
    pub(in crate::phone) fn talk_draft(&mut self) -> Option<&mut String> {
        self.controls.talk.as_mut().filter(|_| self.screen.is_main())
    }

    /// False if Talk does not have focus.
    pub(in crate::phone) fn type_in_talk(&mut self, text: &str, via: Via) -> bool {
        let Some(draft) = self.talk_draft() else { return false };
        *draft += text;
        self.log.overlay_text("text", text, via);
        true
    }

    /// False if the key is not Talk's: it is closed, or the owner pressed one of the phone's own buttons.
    pub(in crate::phone) fn press_in_talk(&mut self, key: Key, via: Via) -> bool {
        let Some(draft) = self.talk_draft() else { return false };
        match key {
            Key::Character(character) => draft.push(character.to_ascii_lowercase()),
            Key::Named("SPACE") => draft.push(' '),
            Key::Named("DEL") => _ = draft.pop(),
            // A refusal leaves Talk open, and it says why.
            Key::Named("ENTER") => _ = self.press_button(Button::SendTalk, via),
            Key::Named("BACK") => _ = self.press_button(Button::CloseTalk, via),
            Key::Named("POWER" | "SLEEP" | "HOME" | "APP_SWITCH") if via == Via::Finger => return false,
            Key::Named(_) => {}
        }
        self.log.overlay_text("key", &key.name(), via);
        true
    }
}
