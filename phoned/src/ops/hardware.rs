//! Changes to the hardware, text messages and calls: the rule that each meets, and what the owner is told.

use async_trait::async_trait;
use phoned_policy::Rule;
use phoned_policy::shell::Access;
use phoned_proto::v1::{CallRecord, Sms};
use phoned_proto::{Error, Named, Reason, Result};

use crate::device::{HardwareChange, HardwareOutcome, Permit, Provided};
use crate::gate::{Needs, Operation, Outcome, Plan, Run, describe_link};

/// A download's path is as its caller gave it.
pub struct ChangeHardware(pub HardwareChange);

impl Outcome for HardwareOutcome {}

fn needs(change: &HardwareChange) -> Needs {
    use HardwareChange::*;
    let (adjust, private) =
        (|doing: &str| Needs::to_change(None, doing), |doing| Needs::to_change(Rule::Private, doing));
    match change {
        TakePhoto { camera } => private(format!("take a photo with camera {camera}")),
        Record { seconds } => private(format!("record the microphone for {seconds} s")),
        Listen => private("listen to the microphone".to_owned()),
        Speak { .. } => adjust("speak aloud"),
        Torch { on } => adjust(if *on { "turn the torch on" } else { "turn the torch off" }),
        Vibrate { .. } => adjust("vibrate"),
        Volume { stream, level } => adjust(&format!("set the {} volume to {level}", stream.name())),
        Brightness(Some(level)) => adjust(&format!("set the brightness to {level}")).disturbing_screen(),
        Brightness(None) => adjust("set the brightness to automatic").disturbing_screen(),
        Notify { .. } => adjust("post a notification"),
        Toast(_) => adjust("show a toast").disturbing_screen(),
        Clipboard(_) => adjust("set the clipboard").disturbing_screen(),
        Download { url, path } => Needs::to_change(Rule::Files, format!("download {}", describe_link(url)))
            .with_facts([format!("From: {url}"), format!("Path: {path}")]),
        GrantPermissions => Needs::to_change(Rule::Permission, "grant Termux:API its permissions").with_facts([
            "Messages, calls, contacts, camera, microphone, location, storage, notifications, settings, overlays"
                .to_owned(),
            "Every program in Termux gets them too".to_owned(),
        ]),
        SendSms { number, text, .. } => Needs::to_change(Rule::Sms, format!("send a text message to {number}"))
            .reaching(number)
            .with_facts([format!("Text: {text}")]),
        Call { number } => Needs::to_change(Rule::Call, format!("call {number}")).reaching(number).disturbing_screen(),
    }
}

#[async_trait]
impl Operation for ChangeHardware {
    type Change = HardwareChange;
    type Output = HardwareOutcome;

    fn intent(&self) -> String {
        needs(&self.0).doing
    }

    async fn plan(&self, run: &Run) -> Result<Plan<HardwareChange>> {
        let (view, mut change) = (run.view(), self.0.clone());
        run.device().check_hardware(&change).await?;
        match &mut change {
            // It would show among the records of an app that may be denied.
            HardwareChange::SendSms { .. } => view.check_provider(Sms::URI)?,
            HardwareChange::Call { .. } => view.check_provider(CallRecord::URI)?,
            HardwareChange::Download { path, .. } => {
                let file = view.locate(path, Access::Write).await?;
                if !file.path().starts_with("/storage/") || view.describe_if_present(&file).await?.is_some() {
                    let hint = "give the path of a new file, such as Download/report.pdf";
                    return Err(Error::invalid("that path is taken, or is outside shared storage", hint));
                }
                file.path().clone_into(path);
            }
            _ => {}
        }
        needs(&change).of(change)
    }

    async fn run(&self, permit: Permit<HardwareChange>, run: &Run) -> Result<HardwareOutcome> {
        let is_capture = matches!(self.0, HardwareChange::TakePhoto { .. } | HardwareChange::Record { .. });
        let (view, outcome) = (run.view(), run.view().open(run.device().change_hardware(permit).await?)?);
        // So that whoever was allowed to take it can fetch it.
        if is_capture
            && let Ok(file) = view.locate(&outcome.path, Access::Read).await
            && let Ok(found) = view.describe(&file).await
        {
            run.note_own_file(&found);
        }
        Ok(outcome)
    }

    /// A text or a call that was cut or paused midway must not read as one to try again.
    fn explain(&self, error: Error) -> Error {
        let reaches_someone = matches!(self.0, HardwareChange::SendSms { .. } | HardwareChange::Call { .. });
        let was_refused = matches!(error.reason, Reason::PhoneFailed | Reason::TermuxApiRequired);
        if !reaches_someone || was_refused || !error.sent_input() {
            return error;
        }
        let hint =
            "look in the sent messages or the call log before trying again, and check that Termux:API is installed";
        Error::new(Reason::OutcomeUnknown, format!("{error}; it may or may not have gone out"), hint).after_input()
    }
}
