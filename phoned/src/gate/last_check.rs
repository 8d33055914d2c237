//! The gate's part in each send: the check as the bytes are about to leave, and the record of what then became of them.

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use phoned_proto::Result;

use super::receipt::{Begun, Due};
use super::run::{Sending, caller_gone};
use super::{Gate, Run};
use crate::device::LastCheck;

pub struct Check {
    run: Weak<Run>,
    gate: Arc<Gate>,
    sending: Sending,
    /// A change of several sends has one receipt, which goes with the first that reaches the phone.
    due: Mutex<Option<Due>>,
    begun: Mutex<Option<Begun>>,
}

impl Check {
    pub fn new(run: Weak<Run>, gate: Arc<Gate>, sending: Sending, due: Option<Due>) -> Self {
        Self { run, gate, sending, due: Mutex::new(due), begun: Mutex::default() }
    }

    fn settle(&self, was_sent: Option<bool>) {
        let Some(begun) = self.begun.lock().take() else { return };
        self.due.lock().take_if(|_| was_sent != Some(false));
        begun.settle(&self.gate, was_sent);
    }
}

#[async_trait]
impl LastCheck for Check {
    async fn prepare(&self) -> Result<()> {
        let run = self.run.upgrade().ok_or_else(caller_gone)?;
        match self.sending {
            _ if !run.is_leased() && run.unleased().is_none() => Ok(()),
            Sending::DuringPause => Ok(()),
            Sending::Input | Sending::Preparation => self.gate.overlay.confirm().await,
            Sending::Change { .. } => self.gate.overlay.catch_up().await,
        }
    }

    fn begin(&self, counts: bool) -> Result<()> {
        let run = self.run.upgrade().ok_or_else(caller_gone)?;
        // An earlier send under this permit may have been dropped halfway.
        self.settle(None);
        // Ahead of the check, since it waits for the disk, and a Pause in that time must still stop the input.
        let due = self.due.lock().clone().filter(|_| counts);
        *self.begun.lock() = due.map(|due| run.begin_receipt(&due)).transpose()?;
        run.begin_send(self.sending, counts).inspect_err(|_| self.settle(Some(false)))
    }

    fn end(&self, was_sent: Option<bool>) {
        self.settle(was_sent);
        if let Some(run) =
            self.run.upgrade().filter(|_| was_sent == Some(false) && self.sending != Sending::Preparation)
        {
            run.note_unsent();
        }
    }
}

impl Drop for Check {
    /// The send was dropped halfway, as at a Pause.
    fn drop(&mut self) {
        self.settle(None);
    }
}
